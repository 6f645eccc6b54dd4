//! The gallery's headings, each with its examples from the simplest on.

pub const GROUPS: &[(&str, &[&str])] = &[
    ("First steps", &["bit-pattern", "id-colours", "dispatch-3d", "ripples", "blur"]),
    (
        "Threads that work together",
        &["blur-shared-tile", "reduction", "prefix-sum", "histogram", "bitonic-sort", "matrix-product"],
    ),
    ("Simulations and pictures", &["life", "boids", "slime-mould", "path-tracer", "toys-fireflies"]),
    ("What code costs", &["divergent-branch", "unrolled-loop"]),
    ("Unity", &["unity-template", "unity-ids", "unity-groupshared", "unity-append", "unity-particles"]),
    (
        "Transform feedback",
        &["feedback-square-roots", "feedback-two-outputs", "feedback-fountain", "feedback-image-filter"],
    ),
    ("Mesh shaders", &["mesh-triangle", "mesh-lines", "mesh-grass"]),
    (
        "Models and meshlets",
        &[
            "mesh-meshlets",
            "mesh-culling",
            "mesh-detail",
            "mesh-skinning",
            "mesh-index-buffer",
            "mesh-d3d-meshlets",
            "mesh-d3d-culling",
            "mesh-d3d-detail",
        ],
    ),
];

//! Mistakes in a mesh shader's output.

use threadlens_plan::FindingKind;

use crate::harness::*;

const TRIANGLE: &str = include_str!("../../../../shaders/mesh-triangle.wgsl");

/// The one finding of the example with this change must have this kind and count, on the line with `blamed`.
#[track_caller]
fn check(right: &str, wrong: &str, (kind, count, blamed): (FindingKind, u64, &str)) {
    let text = TRIANGLE.replace(right, wrong);
    let line = text.lines().position(|line| line.contains(blamed)).unwrap() as u32 + 1;
    let found: Vec<_> =
        findings(&text).iter().map(|finding| (finding.kind, finding.count, lines(&text, finding))).collect();
    assert_eq!(found, [(kind, Some(count), vec![line])]);
}

#[test]
fn indices_past_the_vertex_count() {
    check("vec3(0, 1, 2)", "vec3(0, 3, 4)", (FindingKind::MeshIndex, 2, "vec3(0, 3, 4)"));
}

#[test]
fn counts_past_the_declared_maximum() {
    check("vertex_count = 3", "vertex_count = 4", (FindingKind::MeshCount, 1, "vertex_count = 4"));
    check("triangle_count = 1", "triangle_count = 2", (FindingKind::MeshCount, 1, "triangle_count = 2"));
}

#[test]
fn vertices_and_primitives_that_no_thread_wrote() {
    check("@workgroup_size(3)", "@workgroup_size(1)", (FindingKind::MeshUnwritten, 2, "vertex_count = 3"));
    check(
        "output.triangles[0].corners = vec3(0, 1, 2);",
        "",
        (FindingKind::MeshUnwritten, 1, "triangle_count = 1"),
    );
}

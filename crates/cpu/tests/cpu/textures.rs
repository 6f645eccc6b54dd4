//! Texel formats, against `Format`'s own arithmetic, and sampling, against wgpu.

use threadlens_plan::{Format, SampleKind};

use crate::harness::Built;

#[test]
fn every_format_stores_and_loads_as_it_is_defined() {
    for &format in Format::ALL {
        let (name, scalar, fill) = match format.kind() {
            SampleKind::Float => (format.name(), "f32", "range -1.2 1.2"),
            SampleKind::Uint => (format.name(), "u32", "range 0 400"),
            SampleKind::Sint => (format.name(), "i32", "range -200 200"),
        };
        let built = Built::new(&format!(
            "//! size image 7 5\n//! dispatch main 1\n//! fill colours random 1 {fill}
            @group(0) @binding(0) var<storage, read_write> loaded: array<vec4<{scalar}>, 35>;
            @group(0) @binding(1) var<storage> colours: array<vec4<{scalar}>, 35>;
            @group(0) @binding(2) var image: texture_storage_2d<{name}, read_write>;
            @compute @workgroup_size(8, 8) fn main(@builtin(local_invocation_id) id: vec3u) {{
                textureStore(image, id.xy, colours[id.y * 7 + id.x]);
                if id.x < 7 {{ loaded[id.y * 7 + id.x] = textureLoad(image, id.xy); }}
            }}"
        ));
        let contents = built.on_cpu(1);
        let mut texels = vec![0; 35 * format.texel_bytes()];
        for (colour, texel) in contents[1].chunks(16).zip(texels.chunks_mut(format.texel_bytes())) {
            format.encode(bytemuck::pod_read_unaligned(colour), texel);
        }
        assert_eq!(contents[2], texels, "{name}");
        let decoded: Vec<_> =
            texels.chunks(format.texel_bytes()).flat_map(|texel| format.read(texel)).collect();
        assert_eq!(built.numbers(&contents, 0), decoded, "{name}");
    }
}

/// `p` runs from -1 to 2 along each axis, and `n` from 0 to 3.
fn compare(texture: &str, size: &str, sampler: &str, expressions: &[&str]) {
    let lines: String = (0..)
        .zip(expressions)
        .map(|(row, text)| format!("results[{row} * 256 + i] = vec4f({text});\n"))
        .collect();
    let built = Built::new(&format!(
        "//! dispatch 1\n//! size image {size}\n//! fill image random\n//! fill points random 5 range -1 2\n//! sampler how {sampler}
        @group(0) @binding(0) var<storage, read_write> results: array<vec4f, {}>;
        @group(0) @binding(1) var<storage> points: array<vec3f, 256>;
        @group(0) @binding(2) var image: {texture}<f32>;
        @group(0) @binding(3) var how: sampler;
        @compute @workgroup_size(256) fn main(@builtin(local_invocation_index) i: u32) {{ let p = points[i]; let n = i % 4; {lines} }}",
        256 * expressions.len()
    ));
    let (ours, theirs) = (built.numbers(&built.on_cpu(1), 0), built.numbers(&built.on_gpu(1), 0));
    for (text, (ours, theirs)) in expressions.iter().zip(ours.chunks(1024).zip(theirs.chunks(1024))) {
        // A GPU's filter weights have eight bits, so it may also take the other texel at a boundary.
        let differing =
            ours.iter().zip(theirs).filter(|(ours, theirs)| (*ours - *theirs).abs() > 0.012).count();
        assert!(differing <= 12, "{differing} numbers differ in `{text}` of {texture} with {sampler}");
    }
}

#[test]
fn two_dimensions_sample_as_on_a_gpu() {
    for sampler in ["nearest clamp", "linear clamp", "nearest repeat", "linear repeat", "linear mirror"] {
        let expressions = [
            "textureSampleLevel(image, how, p.xy, 0)",
            "textureSampleLevel(image, how, p.xy, 0, vec2(2, -1))",
            "textureSampleGrad(image, how, p.xy, vec2(0.01), vec2(0.01))",
            "textureSampleBaseClampToEdge(image, how, p.xy)",
            "textureGather(1, image, how, p.xy)",
            "textureLoad(image, vec2(i % 7, n), 0)",
            "vec2f(textureDimensions(image)), f32(textureNumLevels(image)), 0",
        ];
        compare("texture_2d", "7 5", sampler, &expressions);
    }
}

#[test]
fn other_dimensions_sample_as_on_a_gpu() {
    compare(
        "texture_1d",
        "9",
        "linear clamp",
        &["textureLoad(image, i % 9, 0)", "f32(textureDimensions(image))"],
    );
    let layers = [
        "textureSampleLevel(image, how, p.xy, n, 0)",
        "textureLoad(image, vec2(n), i % 3, 0)",
        "f32(textureNumLayers(image))",
    ];
    compare("texture_2d_array", "7 5 3", "linear repeat", &layers);
    compare(
        "texture_3d",
        "7 5 4",
        "linear mirror",
        &["textureSampleLevel(image, how, p, 0)", "textureLoad(image, vec3(n), 0)"],
    );
    for sampler in ["nearest clamp", "linear clamp"] {
        compare("texture_cube", "8 8", sampler, &["textureSampleLevel(image, how, p - 0.5, 0)"]);
    }
}

use pollster::block_on;
use threadlens_plan::{Compiler, Engine, Format, SampleKind};

use crate::{Rig, one_thread};

/// What the specification says a channel of `format` holds once `value` is stored in it.
fn stored(format: Format, channel: usize, value: f64) -> f64 {
    let Some(&bits) = format.channel_bits().get(channel) else { return f64::from(channel == 3) };
    let (name, span) = (format.name(), 2f64.powi(bits.into()));
    let level = |low: f64, steps: f64| (value.clamp(low, 1.0) * steps).round() / steps;
    match (format.kind(), bits) {
        (SampleKind::Uint, _) => value.min(span - 1.0),
        (SampleKind::Sint, _) => value.clamp(-span / 2.0, span / 2.0 - 1.0),
        _ if name.ends_with("unorm") => level(0.0, span - 1.0),
        _ if name.ends_with("snorm") => level(-1.0, span / 2.0 - 1.0),
        (_, 10 | 11) => value.max(0.0),
        _ => value,
    }
}

fn check_format(rig: &mut Rig, format: Format, access: &str) {
    // Floats that every float format holds exactly. Drivers differ on integers that do not fit.
    let (scalar, values) = match format.kind() {
        SampleKind::Float => ("f32", [0.3125, 1.5, -0.625, 0.75]),
        SampleKind::Uint => ("u32", [200.0, 7.0, 255.0, 2.0]),
        SampleKind::Sint => ("i32", [-128.0, 7.0, -1.0, 127.0]),
    };
    let name = format.name();
    let text = format!(
        "//! size image 3 2\n//! dispatch store 1\n//! swap image seen\n//! dispatch load 1
@group(0) @binding(0) var image: texture_storage_2d<{name}, {access}>;
@group(0) @binding(1) var seen: texture_storage_2d<{name}, {}>;
@group(0) @binding(2) var<storage, read_write> out: array<vec4f, 2>;
@compute @workgroup_size(1) fn store() {{
  textureStore(image, vec2(2, 1), vec4<{scalar}>({}, {}, {}, {}));
  textureStore(image, vec2(3, 0), vec4<{scalar}>(1));
}}
@compute @workgroup_size(1) fn load() {{
  out = array(vec4f(textureLoad(seen, vec2u(2, 1))), vec4f(textureLoad(seen, vec2(0, 1))));
}}",
        if access == "write" { "read" } else { access },
        values[0],
        values[1],
        values[2],
        values[3]
    );
    rig.load(&text, false);
    rig.run(1);
    let (loaded, bytes) = (rig.floats("out"), rig.bytes("seen"));
    let read_back = format.read(&bytes[5 * format.texel_bytes()..]);
    for (channel, value) in values.into_iter().enumerate() {
        let expected = stored(format, channel, value);
        for got in [loaded[channel].into(), read_back[channel]] {
            assert!(
                (got - expected).abs() < 1e-6,
                "{name} {access} channel {channel}: {got}, not {expected}"
            );
        }
        assert_eq!(
            f64::from(loaded[4 + channel]),
            stored(format, channel, 0.0),
            "{name} {access}, unwritten"
        );
    }
}

#[test]
fn every_format_is_written_and_read() {
    let mut rig = Rig::new();
    Format::ALL.iter().for_each(|&format| check_format(&mut rig, format, "write"));
}

#[test]
fn every_format_is_read_and_written_at_once() {
    let mut rig = Rig::new();
    Format::ALL.iter().for_each(|&format| check_format(&mut rig, format, "read_write"));
}

#[test]
fn each_store_to_a_buffer_backed_texture_rounds() {
    let declaration =
        "//! size image 1 1\n@group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, read_write>;";
    let body = "for (var i = 0; i < 10; i++) {
        textureStore(image, vec2(0), textureLoad(image, vec2(0)) + vec4(0.4, 0.6, 1.4, 300) / 255);
    }";
    assert_eq!(Rig::after(&one_thread(1, declaration, body), 2).bytes("image"), [0, 20, 20, 255]);
}

#[test]
fn every_dimension_is_written_directly_and_through_a_buffer() {
    for access in ["write", "read_write"] {
        for (shape, size, place, third) in [
            ("1d", [70, 1, 1], "id.x", "1"),
            ("2d", [70, 3, 1], "id.xy", "1"),
            ("2d_array", [5, 3, 4], "id.xy, id.z", "textureNumLayers(image)"),
            ("3d", [5, 3, 4], "id", "textureDimensions(image).z"),
        ] {
            let ([x, y, z], width) = (size, if shape == "1d" { "" } else { ".x" });
            let text = format!(
                "//! size image {x} {y} {z}
@group(0) @binding(0) var image: texture_storage_{shape}<rgba8uint, {access}>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {{
  textureStore(image, {place}, vec4(id, textureDimensions(image){width} + {third}));
}}"
            );
            let texel =
                |index: u32| [index % x, index / x % y, index / x / y, x + z].map(|value| value as u8);
            let (rig, expected) = (Rig::after(&text, 1), (0..x * y * z).flat_map(texel).collect::<Vec<_>>());
            assert_eq!(rig.bytes("image"), expected, "{shape} {access}");
            assert_eq!(block_on(rig.gpu.read(0, 23..131)).unwrap(), expected[23..131]);
        }
    }
}

#[test]
fn a_buffer_backed_texture_is_passed_to_functions_and_sampled_later() {
    let text = "//! size image 2 1\n//! dispatch paint 1\n//! swap image seen\n//! dispatch look 1
alias Canvas = texture_storage_2d<rgba16float, read_write>;
@group(0) @binding(0) var image: Canvas;
@group(0) @binding(1) var seen: texture_2d<f32>;
@group(0) @binding(2) var blend: sampler;
@group(0) @binding(3) var<storage, read_write> out: f32;
fn add(to: Canvas, x: i32, value: f32) { textureStore(to, vec2(x, 0), textureLoad(to, vec2(x, 0)) + value); }
@compute @workgroup_size(1) fn paint() { add(image, 0, 1); add(image, 1, 2); textureBarrier(); add(image, 1, 4); }
@compute @workgroup_size(1) fn look() { out = textureSampleLevel(seen, blend, vec2(0.5), 0).x; }";
    let mut rig = Rig::new();
    rig.device.compiler = Compiler::Browser;
    rig.load(text, false);
    rig.run(1);
    assert_eq!(rig.floats("out"), [3.5]);
}

#[test]
fn atomic_textures_count_every_thread() {
    let text = "//! size bins 2 1\n//! dispatch 4
@group(0) @binding(0) var bins: texture_storage_2d<r32uint, atomic>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  textureAtomicAdd(bins, vec2(0, 0), 1u);
  textureAtomicMax(bins, vec2(1, 0), id.x);
}";
    assert_eq!(Rig::after(text, 2).words("bins"), [512, 255]);
}

const SAMPLED: &str = "//! size image 2 1\n//! format image r32float\n//! fill image values 10 30
@group(0) @binding(1) var image: texture_2d<f32>;\n@group(0) @binding(2) var how: sampler;";

fn sampling(setting: &str) -> String {
    let body = "out[0] = u32(textureSampleLevel(image, how, vec2(0.375, 0.5), 0).x);
                out[1] = u32(textureSampleLevel(image, how, vec2(1.25, 0.5), 0).x);
                out[2] = u32(textureSampleLevel(image, how, vec2(1.75, 0.5), 0).x);";
    one_thread(3, &format!("//! sampler how {setting}\n{SAMPLED}"), body)
}

#[test]
fn samplers_filter_and_wrap() {
    for (setting, expected) in
        [("nearest", [10, 30, 30]), ("linear repeat", [15, 10, 30]), ("trilinear mirror", [15, 30, 10])]
    {
        assert_eq!(Rig::after(&sampling(setting), 1).words("out"), expected, "{setting}");
    }
}

#[test]
fn floats_that_the_device_cannot_filter_are_filtered_on_the_cpu() {
    let mut rig = Rig::new();
    rig.device.filters_f32 = false;
    assert!(rig.cpu_reason(&sampling("linear")).contains("filter"));
    rig.fit(&sampling("nearest"));
}

#[test]
fn cubes_are_sampled_by_direction() {
    let declarations = "//! size sky 1\n//! format sky r32float\n//! fill sky index
@group(0) @binding(1) var sky: texture_cube<f32>;\n@group(0) @binding(2) var how: sampler;\n//! sampler how nearest";
    let rig = Rig::after(
        &one_thread(1, declarations, "out[0] = u32(textureSampleLevel(sky, how, vec3(0, -1, 0), 0).x);"),
        1,
    );
    assert_eq!(rig.words("out"), [3]);
}

use pollster::block_on;
use threadlens_plan::{Channels, Engine, Tone, View, Window};

use crate::Rig;

/// The device and the CPU must draw every view of `shown` alike, to within rounding.
fn check(declaration: &str, size: &str, body: &str) {
    let text = format!(
        "//! size shown {size}\n//! fill shown random 1 range -20 90\n//! dispatch 1
@group(0) @binding(0) {declaration};\n@compute @workgroup_size(1) fn main() {{ {body} }}"
    );
    check_sketch(&text, "shown");
}

fn check_sketch(text: &str, name: &str) {
    let rig = Rig::after(text, 1);
    let (id, form) = rig.resource(name);
    let extent = form.extent();
    for channels in [Channels::Rgb, Channels::Rgba, Channels::Only(1), Channels::Only(3)] {
        for range in [None, Some([-3.0, 40.0])] {
            let whole = View::whole(id, extent, extent[2] - 1, Tone { channels, range });
            let window = Window { origin: [1, extent[1] / 4], size: [3, extent[1].div_ceil(4)], step: 2 };
            for view in [whole, View { window, ..whole }] {
                let expected = view.picture(form, &block_on(rig.gpu.read(id, view.bytes(form))).unwrap()).0;
                let drawn = block_on(rig.gpu.picture(view)).unwrap();
                assert_eq!((drawn.width, drawn.height), (expected.width, expected.height));
                let worst = drawn.rgba.iter().zip(&expected.rgba).map(|(a, b)| a.abs_diff(*b)).max();
                assert!(worst <= Some(1), "{view:?} differs by {worst:?} in\n{text}");
            }
        }
    }
}

#[test]
fn textures_are_drawn_as_the_cpu_draws_them() {
    for (ty, size) in [
        ("texture_storage_2d<rgba8unorm, write>", "9 8"),
        ("texture_storage_2d<rg16float, read_write>", "9 8"),
        ("texture_storage_1d<r32uint, write>", "9"),
        ("texture_storage_2d_array<rgba16sint, write>", "9 8 3"),
        ("texture_storage_3d<r32float, write>", "9 8 2"),
        ("texture_cube<f32>", "8"),
    ] {
        check(&format!("var shown: {ty}"), size, "_ = shown;");
    }
}

#[test]
fn buffers_are_drawn_as_the_cpu_draws_them() {
    check("var<storage> shown: array<i32>", "9 8 2", "_ = shown[0];");
    check("var<storage> shown: array<vec3f>", "9 8", "_ = shown[0];");
    let structs = "var<storage> shown: All;\nstruct One { a: u32, b: vec2f, c: i32, d: f32 }\nstruct All { n: vec4f, items: array<One> }";
    check(structs, "9 8", "_ = shown.n;");
}

#[test]
fn values_that_are_not_finite_are_drawn_alike() {
    let body = "let inf = 1 / (shown[0].x - shown[0].x); shown[10] = vec4(inf, -inf, bitcast<f32>(bitcast<u32>(inf) + 1), inf);";
    check("var<storage, read_write> shown: array<vec4f>", "9 8", body);
}

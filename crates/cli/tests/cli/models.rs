use serde_json::{Value, json};

use crate::{ENGINES, Folder};

const SQUARE: &str = "v 0 0 0\nv 6 0 0\nv 6 8 0\nv 0 8 0\nf 1 2 3 4\n";
const COUNTER: &str = "//! model my square.obj
//! meshlets 3 1
//! fill indices model indices
//! fill meshlets model meshlets
//! size out 2
struct Meshlet { sphere: vec4f, cone: vec4f, runs: vec4u }
@group(0) @binding(0) var<storage> indices: array<u32>;
@group(0) @binding(1) var<storage> meshlets: array<Meshlet>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(2)
fn main(@builtin(global_invocation_id) id: vec3u) {
  out[id.x] = 100 * arrayLength(&indices) + 10 * arrayLength(&meshlets) + meshlets[id.x].runs.z;
}
";

/// Gives clip x, y and w of the point (1, 2, 0), the two eyes, and how far the origin is inside three planes.
const VIEWER: &str = "//! camera 0 0 5
//! set camera camera
//! set eye eye
//! set planes cull-planes
//! set cull_eye cull-eye
struct View { camera: mat4x4f, planes: array<vec4f, 6>, eye: vec3f, cull_eye: vec3f }
@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read_write> out: array<vec3f, 4>;
@group(0) @binding(2) var image: texture_storage_2d<rgba8unorm, write>;
//! size image 2 1
//! dispatch 1
@compute @workgroup_size(1)
fn main() {
  let inside = vec3(view.planes[2].w, view.planes[4].w, view.planes[5].w);
  out = array((view.camera * vec4f(1, 2, 0, 1)).xyw, view.eye, view.cull_eye, inside);
  textureStore(image, vec2(0), vec4f(1));
}
";

fn only_error(sketch: &str, model: &str) -> (Value, String) {
    let answer = Folder::with("a.wgsl", sketch).and("my square.obj", model).json("run a.wgsl", 1);
    let errors: Vec<_> =
        answer["findings"].as_array().unwrap().iter().filter(|own| own["severity"] == "error").collect();
    assert_eq!(errors.len(), 1, "{errors:#?}");
    (errors[0]["lines"][0].clone(), errors[0]["message"].as_str().unwrap().to_owned())
}

#[test]
fn a_model_beside_the_sketch_fills_and_sizes_buffers() {
    let folder = Folder::with("a.wgsl", COUNTER).and("my square.obj", SQUARE);
    for engine in ENGINES {
        assert_eq!(
            folder.json(&format!("run a.wgsl --engine {engine}"), 0)["buffers"]["out"],
            json!([620, 621])
        );
    }
    assert!(folder.call("link a.wgsl").errors.contains("cannot carry `my square.obj`"));
}

#[test]
fn each_mistake_with_a_model_gets_one_error_on_its_line() {
    for (sketch, model, line, expected) in [
        (COUNTER.to_owned(), "v 0 0 0\nf 1 2 3", 1, "`my square.obj` cannot be used."),
        (COUNTER.replace("my square", "lost"), SQUARE, 1, "no file `lost.obj`"),
        (COUNTER.replace("meshlets 3 1", "meshlets 300 1"), SQUARE, 2, "vertices from 3 to 256"),
        (
            COUNTER.replace("cone: vec4f, ", ""),
            SQUARE,
            4,
            "has 32 bytes, but one of a model's meshlets has 48",
        ),
        (COUNTER.replace("size out", "size indices"), SQUARE, 3, "takes no `size` setting"),
    ] {
        let (found, message) = only_error(&sketch, model);
        assert!(found == line && message.contains(expected), "{found}: {message}");
    }
}

#[test]
fn freezing_moves_only_the_culling_camera() {
    let (sin, cos) = 22.5_f64.to_radians().sin_cos();
    for (line, [x, z]) in [("", [0.0, 5.0]), ("//! freeze 90 0 2\n", [2.0, 0.0])] {
        let answer = Folder::with("a.wgsl", format!("{line}{VIEWER}")).json("run a.wgsl", 0);
        let found: Vec<f64> = serde_json::from_value(answer["buffers"]["out"].clone()).unwrap();
        let clip = [cos / sin / 2.0, 2.0 * cos / sin, 5.0];
        let expected = [clip, [0.0, 0.0, 5.0], [x, 0.0, z], [(x + z) * sin, x + z - 0.05, 200.0 - x - z]];
        let is_close = |(found, expected): (&f64, &f64)| (found - expected).abs() < 1e-4;
        assert!(found.len() == 12 && found.iter().zip(expected.as_flattened()).all(is_close), "{found:?}");
    }
}

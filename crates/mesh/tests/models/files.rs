use base64::Engine as _;
use glam::Vec3;
use threadlens_mesh::models::{self, Mesh};
use threadlens_sketch::{Cut, Model, Recipe};

use crate::{normal, triangles};

const SQUARE: &str = "mtllib absent.mtl\nv 0 0 0\nv 6 0 0\nv 6 8 0\nv 0 8 0\nusemtl red\nf 1 2 3 4\n";
const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 4.0, 0.0];

fn load(name: &str, bytes: &[u8]) -> Result<Mesh, String> {
    let files = |asked: &str| match asked {
        "a b.bin" => Some(bytemuck::cast_slice(&TRIANGLE).to_vec()),
        _ => (asked == name).then(|| bytes.to_vec()),
    };
    Mesh::load(&Model::File(name.to_owned()), &files)
}

/// One triangle, shown as it is and mirrored.
fn gltf(uri: &str) -> String {
    format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],
        "nodes":[{{"mesh":0,"children":[1]}},{{"mesh":0,"scale":[-1,1,1]}}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}}}}]}}],
        "accessors":[{{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[3,4,0]}}],
        "bufferViews":[{{"buffer":0,"byteLength":36}}],"buffers":[{{{uri}"byteLength":36}}]}}"#
    )
}

fn glb() -> Vec<u8> {
    let json = gltf("");
    let json = format!("{json:0$}", json.len().next_multiple_of(4));
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(64 + json.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), &word(36), b"BIN\0", bytemuck::cast_slice(&TRIANGLE)].concat()
}

#[test]
fn an_obj_is_triangulated_fitted_and_given_normals() {
    let mesh = load("a.obj", SQUARE.as_bytes()).unwrap();
    assert_eq!(mesh.positions, [[-0.6, -0.8, 0.0], [0.6, -0.8, 0.0], [0.6, 0.8, 0.0], [-0.6, 0.8, 0.0]]);
    assert!(mesh.normals.iter().all(|&normal| Vec3::Z.abs_diff_eq(normal.into(), 1e-6)));
    assert_eq!(mesh.indices, [0, 1, 2, 0, 2, 3]);
    let as_saved = format!("\u{feff}{}", SQUARE[18..].replace('\n', "\r\n").replace(' ', "\u{a0}"));
    assert_eq!(load("A.OBJ", as_saved.as_bytes()), Ok(mesh));
}

#[test]
fn gltf_nodes_place_their_meshes_wherever_the_buffer_is() {
    let mesh = load("a.glb", &glb()).unwrap();
    let both = triangles(&mesh, &mesh.indices);
    assert_eq!(both.len(), 2);
    // The bounds are 6 by 4, so the radius was the root of 13.
    assert!(both.iter().all(|&own| normal(own).abs_diff_eq(Vec3::Z * 12.0 / 13.0, 1e-5)));
    let data = base64::engine::general_purpose::STANDARD.encode(bytemuck::cast_slice(&TRIANGLE));
    for uri in ["a%20b.bin".to_owned(), format!("data:application/octet-stream;base64,{data}")] {
        assert_eq!(load("a.gltf", gltf(&format!(r#""uri":"{uri}","#)).as_bytes()).as_ref(), Ok(&mesh));
    }
}

#[test]
fn a_damaged_file_is_explained() {
    let sound = gltf(r#""uri":"a b.bin","#);
    for (name, text, expected) in [
        ("a.obj", "v 0 0 0\nf 1 2 3".to_owned(), "names a vertex that the file does not have"),
        ("a.obj", "v 0 zero 0".to_owned(), "does not have three numbers"),
        ("a.obj", "<html>".to_owned(), "no triangles"),
        ("a.obj", SQUARE.replace("6 8", "nan 8"), "not a number"),
        ("a.gltf", sound[..90].to_owned(), "damaged"),
        ("a.gltf", sound.replace("a b.bin", "lost.bin"), "`lost.bin`. Attach that too"),
        ("a.gltf", sound.replace(r#""count":3"#, r#""count":6"#), "cut short"),
        ("a.gltf", sound.replace(r#""count":3"#, r#""count":900000000"#), "2 million triangles"),
        ("a.gltf", sound.replace(r#""children":[1]"#, r#""children":[0]"#), "inside itself"),
    ] {
        let message = load(name, text.as_bytes()).unwrap_err();
        assert!(
            message.starts_with(&format!("`{name}` cannot be used.")) && message.contains(expected),
            "{message}"
        );
    }
}

#[test]
fn no_change_to_one_byte_causes_a_panic() {
    for (name, sound) in [("a.glb", glb()), ("a.obj", SQUARE.into())] {
        let (recipe, mut refused) = (Recipe { model: Model::File(name.to_owned()), cut: Cut::DEFAULT }, 0);
        for (at, byte) in
            (0..sound.len()).flat_map(|at| [0, b'0', b'1', b'2', b'9', b'-', 0xff].map(|byte| (at, byte)))
        {
            let mut bytes = sound.clone();
            bytes[at] = byte;
            refused += usize::from(models::assets(&recipe, &|_| Some(bytes.clone()), &mut |_| {}).is_err());
        }
        assert!(refused > sound.len());
    }
}

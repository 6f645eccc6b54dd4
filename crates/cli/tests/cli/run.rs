use serde_json::json;

use crate::{ENGINES, Folder, SQUARES};

#[test]
fn frames_run_on_either_engine_and_by_default_on_the_cpu() {
    let folder = Folder::with("a.wgsl", SQUARES);
    for engine in ENGINES {
        let answer = folder.json(&format!("run a.wgsl --engine {engine} --frames 3"), 0);
        assert_eq!(
            (&answer["buffers"], &answer["engine"]),
            (&json!({"out": [0, 3, 12, 27]}), &json!(engine))
        );
        assert!(answer["milliseconds"].as_f64().unwrap() > 0.0);
    }
    assert!(folder.call("run a.wgsl").output.starts_with("out: 0 1 4 9\nRan 1 frame on the CPU"));
}

#[test]
fn json_has_every_scalar_in_its_own_type_and_no_padding() {
    let text = "struct Item { a: i32, b: vec3f, c: u32 }
@group(0) @binding(0) var<storage, read_write> items: array<Item, 1>;
@compute @workgroup_size(1) fn main() { items[0] = Item(-7, vec3(0.1, 2, bitcast<f32>(items[0].c + 0x7f800000)), 4294967295); }";
    let output = Folder::with("a.wgsl", text).call("run a.wgsl --json").output;
    assert!(output.contains(r#""items":[-7,0.1,2.0,null,4294967295]"#), "{output}");
}

#[test]
fn a_picture_is_saved_and_unitys_has_its_first_row_at_the_bottom() {
    let wgsl = "//! size image 2 2\n@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(2, 2) fn main(@builtin(global_invocation_id) id: vec3u) { textureStore(image, id.xy, vec4f(vec3f(id), 0)); }";
    let hlsl = "//! size image 2 2\nRWTexture2D<float4> image;
[numthreads(2, 2, 1)] void Main(uint3 id : SV_DispatchThreadID) { image[id.xy] = float4(id, 0); }";
    let folder = Folder::with("a.wgsl", wgsl).and("a.COMPUTE", hlsl);
    for (file, top_right) in [("a.wgsl", [255, 0, 0, 255]), ("a.COMPUTE", [255, 255, 0, 255])] {
        for engine in ENGINES {
            folder.json(&format!("run {file} --engine {engine} --png out.png"), 0);
            let picture = image::open(folder.0.path().join("out.png")).unwrap().into_rgba8();
            assert_eq!((picture.dimensions(), picture.get_pixel(1, 0).0), ((2, 2), top_right));
        }
    }
}

#[test]
fn an_endless_loop_gives_a_finding_and_no_result() {
    let folder = Folder::with("a.wgsl", SQUARES.replace("out[id.x] +=", "while out[0] == 0 {} out[id.x] +="));
    for engine in ENGINES {
        let answer = folder.json(&format!("run a.wgsl --engine {engine} --png out.png"), 1);
        let finding = &answer["findings"][0];
        assert_eq!(
            (&finding["kind"], &finding["lines"], &answer["buffers"]),
            (&json!("endless-loop"), &json!([5]), &json!({}))
        );
        assert!(!folder.0.path().join("out.png").exists());
    }
}

#[test]
fn a_kernel_that_the_gpu_cannot_take_runs_on_the_cpu_and_says_so() {
    let text = SQUARES
        .replace("size(4)", "size(4, 1024)")
        .replace("out[id.x] += id.x * id.x;", "workgroupBarrier(); out[1] = 5;");
    let answer = Folder::with("a.wgsl", format!("//! dispatch 1\n{text}")).json("run a.wgsl --engine gpu", 0);
    assert_eq!((&answer["engine"], &answer["buffers"]["out"][1]), (&json!("cpu"), &json!(5)));
    assert!(answer["findings"].to_string().contains("This ran on the CPU."));
}

#[test]
fn a_wrong_call_has_status_2_and_no_output() {
    let folder = Folder::with("a.wgsl", SQUARES).and("huge.wgsl", " ".repeat(3 << 20));
    for call in [
        "",
        "run",
        "run b.wgsl --json",
        "run .",
        "run a.wgsl --frames 0",
        "run a.wgsl --engine tpu",
        "run a.wgsl --png no/a.png",
        "check huge.wgsl",
    ] {
        let answer = folder.call(call);
        assert!(answer.status == 2 && answer.output.is_empty() && !answer.errors.is_empty(), "{call}");
    }
}

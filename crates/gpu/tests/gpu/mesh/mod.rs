//! Mesh shaders, against real mesh shading and against answers worked out by hand.

mod reference;

use std::fs;
use std::path::Path;

use threadlens_plan::mesh::{BACKGROUND, PALETTE, Summary};
use threadlens_plan::sketch::apply;
use threadlens_plan::{FindingKind, Severity};

use self::reference::Reference;
use crate::Rig;

/// The WGSL examples that have a mesh shader, each by its name and text.
fn examples() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shaders");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let named = paths.filter(|path| path.extension().is_some_and(|end| end == "wgsl")).map(|path| {
        (path.file_stem().unwrap().to_string_lossy().into_owned(), fs::read_to_string(&path).unwrap())
    });
    named.filter(|(_, text)| text.contains("@mesh(")).collect()
}

fn example(name: &str) -> String {
    examples().into_iter().find(|(known, _)| known == name).unwrap().1
}

impl Rig {
    fn summary(&self) -> Summary {
        Summary::read(&self.bytes("mesh_tasks"))
    }

    fn pixels(&self) -> Vec<[u8; 4]> {
        self.bytes("picture").as_chunks().0.to_vec()
    }
}

#[test]
fn every_example_matches_real_mesh_shading() {
    let (reference, examples) = (Reference::new(), examples());
    assert!(examples.len() >= 3);
    for (name, text) in examples.into_iter().filter(|(_, text)| !text.contains("//! discard on")) {
        let rig = Rig::after(&text.replace("//! colour ", "// colour "), 2);
        let (lowered, real) = (rig.pixels(), reference.picture(&rig));
        let is_same = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).all(|(a, b)| a.abs_diff(*b) <= 1);
        let same = lowered.iter().zip(real.as_chunks().0).filter(is_same).count();
        let drawn = lowered.iter().filter(|&&pixel| pixel != BACKGROUND).count();
        println!("{name}: {same} of {} pixels match, and {drawn} are drawn on", lowered.len());
        assert!(same * 1000 >= lowered.len() * 995 && drawn * 20 > lowered.len(), "{name}");
    }
}

#[test]
fn culling_changes_the_counts_and_not_the_picture() {
    let switched: Vec<_> =
        examples().into_iter().filter(|(_, text)| text.contains("//! set cull 1")).collect();
    assert!(!switched.is_empty());
    for (name, text) in switched {
        let [culled, whole] =
            [text.clone(), text.replace("//! set cull 1", "//! set cull 0")].map(|text| Rig::after(&text, 1));
        assert!(culled.summary().mesh_groups < whole.summary().mesh_groups, "{name}");
        assert!(culled.summary().drawn < whole.summary().drawn, "{name}");
        assert!(culled.pixels() == whole.pixels(), "{name}");
    }
}

/// Task group `t` launches `t` × 2 × 3 mesh groups, each of which notes its IDs and payload.
const FAMILIES: &str = "//! size seen 4096
//! discard on
enable wgpu_mesh_shader;
struct Payload { task: u32, is_odd: bool, squares: array<u32, 5>, spare: u32 }
struct Vertex { @builtin(position) position: vec4f }
struct Triangle { @builtin(triangle_indices) corners: vec3u }
struct Output {
  @builtin(vertices) vertices: array<Vertex, 3>, @builtin(primitives) triangles: array<Triangle, 1>,
  @builtin(vertex_count) vertex_count: u32, @builtin(primitive_count) triangle_count: u32,
}
var<task_payload> payload: Payload;
var<workgroup> output: Output;
@group(0) @binding(0) var<storage, read_write> seen: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> counts: vec3u;
@task @payload(payload) @workgroup_size(5)
fn launch(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) i: u32) -> @builtin(mesh_task_size) vec3u {
  payload.squares[i] = i * i;
  if i > 0 { return vec3(9); }
  payload.task = group.x;
  payload.is_odd = group.x % 2 == 1;
  return vec3(group.x, 2, 3);
}
@mesh(output) @payload(payload) @workgroup_size(2)
fn build(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(global_invocation_id) id: vec3u) {
  if id.x % 2 == 0 { return; }
  seen[payload.task * 64 + group.z * 16 + group.y * 8 + group.x] = vec4(id.x, groups.x, u32(payload.is_odd), payload.squares[4]);
}
";

fn families(tasks: u32) -> Vec<u32> {
    let seen = |slot: u32| {
        let [task, z, x] = [slot / 64, slot / 16 % 4, slot % 8];
        if task < tasks && z < 3 && x < task { [2 * x + 1, task, task % 2, 16] } else { [0; 4] }
    };
    (0..4096).flat_map(seen).collect()
}

#[test]
fn mesh_groups_get_their_own_ids_and_their_task_s_payload() {
    for launch in ["//! dispatch 5", "//! fill counts values 5 1 1\n//! dispatch launch indirect counts"] {
        let rig = Rig::after(&format!("{launch}\n{FAMILIES}"), 2);
        assert_eq!(rig.words("seen"), families(5));
        assert_eq!((rig.summary().task_groups, rig.summary().mesh_groups), (5, 60));
    }
}

#[test]
fn output_that_outgrows_its_buffer_stops_the_run_and_the_fix_makes_room() {
    let (mut rig, text) = (Rig::new(), format!("//! dispatch 5\n//! size mesh_groups 59\n{FAMILIES}"));
    rig.load(&text, false);
    let (finding, line) = rig.stop();
    assert!(finding.message.starts_with("60 mesh groups were launched") && line.starts_with("fn launch"));
    assert_eq!(Rig::after(&apply(&text, &finding.fix.unwrap().edits), 1).words("seen"), families(5));

    rig.load(&text.replace("vec3(group.x, 2, 3)", "vec3(65536, 65536, group.x)"), false);
    assert!(rig.stop().0.message.starts_with("Too many groups"));
}

#[test]
fn a_culled_primitive_and_one_with_a_bad_index_are_not_drawn() {
    let text = example("mesh-triangle");
    let culled = (text.replace("corners: vec3u,", "corners: vec3u, @builtin(cull_primitive) cull: bool,"))
        .replace("output.triangle_count = 1;", "output.triangle_count = 1; output.triangles[0].cull = true;");
    for text in [culled, text.replace("vec3(0, 1, 2)", "vec3(0, 1, 3)")] {
        let rig = Rig::after(&text, 2);
        assert_eq!((rig.summary().primitives, rig.summary().drawn), (1, 0));
        assert!(rig.pixels().iter().all(|&pixel| pixel == BACKGROUND));
    }
}

#[test]
fn a_primitive_can_be_coloured_by_the_thread_that_made_it() {
    let text = example("mesh-triangle").replace("thread == 0", "thread == 2");
    let rig = Rig::after(&format!("//! colour thread\n{text}"), 1);
    assert_eq!(rig.pixels()[256 * 512 + 256][..3], PALETTE[2]);
}

#[test]
fn an_endless_loop_in_a_fragment_shader_is_stopped() {
    let endless =
        "var red = vertex.colour.r;\n  while red >= 0 { red = fract(red + 0.1); }\n  return vec4(red);";
    let mut rig = Rig::new();
    rig.load(&example("mesh-triangle").replace("return vec4(vertex.colour, 1);", endless), false);
    let (finding, line) = rig.stop();
    assert!(finding.kind == FindingKind::EndlessLoop && line.contains("while red"), "{finding:?}");
}

#[test]
fn sizes_past_direct3d_s_limits_get_a_warning_each() {
    let text =
        (FAMILIES.replace("@workgroup_size(2)", "@workgroup_size(129)").replace("<u32, 5>", "<u32, 4100>"))
            .replace("<Vertex, 3>", "<Vertex, 257>")
            .replace("<Triangle, 1>", "<Triangle, 300>");
    let findings = Rig::new().build(&text).findings;
    for claim in ["129 threads", "257 vertices", "300 primitives", "16,412 bytes"] {
        let warns = findings
            .iter()
            .any(|finding| finding.severity == Severity::Warning && finding.message.contains(claim));
        assert!(warns, "{claim}: {findings:#?}");
    }
}

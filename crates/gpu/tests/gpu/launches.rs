use threadlens_plan::{Compiler, FindingKind, Severity};

use crate::Rig;

/// Each thread stores all its IDs at the place that its global ID gives.
fn reporting(dispatch: &str, size: [u32; 3], groups: [u32; 3]) -> String {
    let [width, height, depth] = [0, 1, 2].map(|axis| size[axis] * groups[axis]);
    format!(
        "{dispatch}\n//! size out {}\n//! fill counts values {} {} {}
struct Ids {{ @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32 }}
@group(0) @binding(0) var<storage, read_write> out: array<array<u32, 10>>;
@group(0) @binding(1) var<storage> counts: vec3u;
override WIDTH = {}u;
@compute @workgroup_size(WIDTH, {}, {})
fn main(ids: Ids, @builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) l: vec3u, @builtin(num_workgroups) n: vec3u) {{
  let at = (id.z * {height} + id.y) * {width} + id.x;
  out[at] = array(ids.group.x, ids.group.y, ids.group.z, l.x, l.y, l.z, ids.index, n.x, n.y, n.z + out[at][9]);
}}",
        width * height * depth,
        groups[0], groups[1], groups[2], size[0], size[1], size[2]
    )
}

fn check_ids(
    rig: &mut Rig,
    is_indirect: bool,
    size @ [sx, sy, sz]: [u32; 3],
    groups @ [gx, gy, gz]: [u32; 3],
) {
    let dispatch = if is_indirect {
        "//! dispatch indirect counts".to_owned()
    } else {
        format!("//! dispatch {gx} {gy} {gz}")
    };
    rig.load(&reporting(&dispatch, size, groups), false);
    rig.run(1);
    let mut expected = Vec::new();
    for (x, y, z) in
        (0..sz * gz).flat_map(|z| (0..sy * gy).flat_map(move |y| (0..sx * gx).map(move |x| (x, y, z))))
    {
        expected.extend([
            x / sx,
            y / sy,
            z / sz,
            x % sx,
            y % sy,
            z % sz,
            (z % sz * sy + y % sy) * sx + x % sx,
            gx,
            gy,
            gz,
        ]);
    }
    assert!(rig.words("out") == expected, "{groups:?} groups of {size:?}");
}

#[test]
fn threads_have_their_true_ids() {
    check_ids(&mut Rig::new(), false, [3, 4, 5], [2, 3, 2]);
}

#[test]
fn groups_larger_than_the_device_are_split_with_the_same_ids() {
    let mut rig = Rig::new();
    for size in [[32, 32, 1], [7, 11, 13], [1, 1, 100], [2047, 1, 1]] {
        check_ids(&mut rig, false, size, [2, 3, 2]);
    }
    check_ids(&mut rig, true, [32, 32, 1], [3, 1, 2]);
    let warning = &rig.build(&reporting("//! dispatch 1", [32, 32, 1], [1; 3])).findings[0];
    assert_eq!((warning.kind, warning.severity), (FindingKind::Limit, Severity::Warning));
}

#[test]
fn more_groups_than_the_device_allows_are_dispatched_in_chunks() {
    let mut rig = Rig::new();
    check_ids(&mut rig, false, [1; 3], [70_000, 1, 1]);
    rig.device.limits.groups_per_axis = 5;
    check_ids(&mut rig, false, [2, 1, 2], [11, 6, 7]);
    check_ids(&mut rig, false, [20, 20, 1], [6, 1, 7]);
}

#[test]
fn linear_indices_survive_splitting() {
    let text = "//! dispatch 3 2\n//! size out 6144
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(32, 32)
fn main(@builtin(global_invocation_index) at: u32, @builtin(workgroup_index) group: u32) { out[at] = group; }";
    for compiler in [Compiler::Naga, Compiler::Browser] {
        let mut rig = Rig::new();
        rig.device.compiler = compiler;
        rig.load(text, false);
        rig.run(1);
        assert!(rig.words("out").into_iter().eq((0..6144).map(|at| at / 96 / 32 * 3 + at % 96 / 32)));
    }
}

#[test]
fn a_large_group_that_works_together_goes_to_the_cpu() {
    let text =
        reporting("//! dispatch 1", [32, 32, 1], [1; 3]).replace("let at", "workgroupBarrier(); let at");
    assert!(Rig::new().cpu_reason(&text).contains("32 × 32"));
}

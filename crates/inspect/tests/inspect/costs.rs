use threadlens_plan::Sketch;

use crate::harness::*;

const TEXT: &str = "//! dispatch 2
@group(0) @binding(0) var<storage, read_write> out: array<u32, 4096>;
var<workgroup> tile: array<u32, 2112>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
  out[id.x] = tile[0];
  out[id.x * 32] = tile[t * 32];
  out[id.x * 2] = tile[t * 33];
  if (t % 4 == 0) {
    out[id.x + 4] = tile[t * 16];
  }
}";

/// Each line's number, wave runs, thread runs, share of lanes, and each access's mean and ideal.
fn table(lanes: u32) -> Vec<String> {
    let (mut inspector, sketch) = (inspector(TEXT), Sketch::parse(TEXT));
    let row = |line: threadlens_plan::inspection::LineCost| {
        let accesses: String = line
            .accesses
            .iter()
            .map(|access| format!(" {} {}/{}", access.name, access.mean, access.ideal))
            .collect();
        format!(
            "{}: {} {} {}{accesses}",
            sketch.locate(line.span.start).line,
            line.waves,
            line.threads,
            line.active
        )
    };
    ready(|| inspector.costs(lanes)).into_iter().map(row).collect()
}

#[test]
fn strides_cost_segments_and_bank_conflicts() {
    let expected = [
        "6: 4 128 1 out 1/1 tile 1/1",
        "7: 4 128 1 out 32/1 tile 32/1",
        "8: 4 128 1 out 2/1 tile 1/1",
        "9: 4 128 1",
        "10: 4 32 0.25 out 2/1 tile 8/1",
    ];
    assert_eq!(table(32), expected);
}

#[test]
fn a_wave_wider_than_the_group_has_idle_lanes() {
    assert_eq!(table(128)[0], "6: 2 128 0.5 out 2/2 tile 1/1");
}

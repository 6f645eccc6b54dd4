//! Writers are observed: they need not be the threads whose IDs match the cells.

use threadlens_plan::inspection::{Answer, Measure, TouchKind, Touches};
use threadlens_plan::{Inputs, Sketch};

use crate::harness::*;

fn rows(text: &str, touches: &Touches) -> Vec<String> {
    let sketch = Sketch::parse(text);
    let row = |touch: &threadlens_plan::inspection::Touch| {
        format!(
            "{:?} {} by {} line {}: {}",
            touch.kind,
            touch.place,
            touch.id,
            sketch.locate(touch.span.start).line,
            touch.value
        )
    };
    touches.listed.iter().map(row).collect()
}

const TRANSPOSE: &str = "//! size image 16 16
@group(0) @binding(0) var image: texture_storage_2d<rg32float, write>;
@compute @workgroup_size(8, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x == 15) { return; }
  textureStore(image, id.yx, vec4f(vec2f(id.xy), 0, 1));
}";

#[test]
fn a_transposed_texel_names_the_thread_that_stored_it() {
    let mut inspector = inspector(TRANSPOSE);
    let history = ready(|| inspector.history(0, 3 * 16 + 10));
    assert_eq!(rows(TRANSPOSE, &history), ["Write image(10, 3) by (3, 10) line 5: (3.0, 10.0)"]);
    assert_eq!(ready(|| inspector.history(0, 15 * 16)).writes, 0);
    let map = ready(|| inspector.map(0, Measure::Writer));
    for (cell, &value) in (0..).zip(&map.values) {
        let writer = map.writer(value).map(|(launch, thread)| launch.global(thread));
        assert_eq!(writer, (cell / 16 < 15).then_some([cell / 16, cell % 16, 0]));
    }
    assert!(matches!(inspector.history(0, 256), Answer::Unavailable(_)));
}

const SCATTER: &str = "//! dispatch 2
@group(0) @binding(0) var<storage, read_write> out: array<u32, 16>;
@group(0) @binding(1) var<storage, read_write> next: atomic<u32>;
var<workgroup> tile: array<array<u32, 2>, 2>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
  tile[t / 2][t % 2] = id.x;
  let slot = atomicAdd(&next, 2);
  for (var k = 0u; k <= t; k++) { out[15 - slot] = k; }
  out[id.x + 16] = 0;
}";

#[test]
fn a_thread_in_a_later_group_sees_what_earlier_groups_left() {
    let mut inspector = inspector(SCATTER);
    threadlens_inspect::check(inspector.subject()).unwrap();
    let footprint = ready(|| inspector.footprint(thread(1, 1)));
    let expected = [
        "Write tile[0][1] by 5 line 6: 5",
        "Update next by 5 line 7: 10 → 12",
        "Write out[5] by 5 line 8: 0",
        "Write out[5] by 5 line 8: 1",
        "Write out[21] by 5 line 9: out of bounds",
    ];
    assert_eq!(rows(SCATTER, &footprint.touches), expected);
    let areas: Vec<_> =
        footprint.areas.iter().map(|area| (area.name.as_str(), &area.read[..], &area.written[..])).collect();
    assert_eq!(areas, [("out", &[][..], &[5][..]), ("next", &[0], &[0]), ("tile", &[], &[1])]);
    assert_eq!(rows(SCATTER, &ready(|| inspector.history(0, 5))), expected[2..4]);
    assert_eq!(
        ready(|| inspector.map(0, Measure::Writes)).values,
        [0, 4, 0, 3, 0, 2, 0, 1, 0, 4, 0, 3, 0, 2, 0, 1]
    );
    let instructions = ready(|| inspector.map(0, Measure::Instructions)).values;
    let a_turn = instructions[5] - instructions[7];
    assert!(
        a_turn > 0 && instructions[1] == instructions[7] + 3 * a_turn && instructions[0] == 0,
        "{instructions:?}"
    );
}

const PING_PONG: &str = "//! dispatch seed 1 once
//! dispatch step 1
//! swap now next
@group(0) @binding(0) var<storage, read_write> now: array<u32, 4>;
@group(0) @binding(1) var<storage, read_write> next: array<u32, 4>;
@compute @workgroup_size(4) fn seed(@builtin(local_invocation_index) t: u32) { now[t] = t; }
@compute @workgroup_size(4) fn step(@builtin(local_invocation_index) t: u32) { next[t] = now[3 - t] + 10; }";

#[test]
fn swapped_resources_go_by_their_names_at_the_end_of_the_frame() {
    let mut first = inspector(PING_PONG);
    assert_eq!(rows(PING_PONG, &ready(|| first.history(0, 1))), ["Write next[1] by 1 line 7: 12"]);
    let passes: Vec<_> =
        ready(|| first.history(1, 1)).listed.iter().map(|touch| (touch.kind, touch.thread.pass)).collect();
    assert_eq!(passes, [(TouchKind::Write, 0), (TouchKind::Read, 1)]);

    let state = [100_u32, 200, 300, 400].map(u32::to_le_bytes).concat();
    let mut later = threadlens_inspect::Inspector::new(
        first.subject().resumed([&state[..], &[0; 16]], Inputs::at_frame(9)),
    );
    assert_eq!(rows(PING_PONG, &ready(|| later.history(0, 1))), ["Write next[1] by 1 line 7: 310"]);
    assert!(matches!(later.footprint(thread(0, 0)), Answer::Unavailable(_)));
}

#[test]
fn a_frame_too_large_to_log_still_has_histories() {
    let text = "//! dispatch 256
@group(0) @binding(0) var<storage, read> from_here: array<vec4u, 64>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4u, 65536>;
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = vec4u(id.x);
  for (var k = 0; k < 64; k++) { sum += from_here[k]; }
  out[65535 - id.x] = sum;
}";
    let mut inspector = inspector(text);
    assert_eq!(
        rows(text, &ready(|| inspector.history(1, 0))),
        ["Write out[0] by 65535 line 7: (65535, 65535, 65535, 65535)"]
    );
    let read = ready(|| inspector.history(0, 63));
    assert_eq!((read.reads, read.writes, read.listed.len()), (65536, 0, 100));
}

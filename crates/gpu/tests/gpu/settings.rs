use threadlens_plan::{Asset, FindingKind, Picture, Route};

use crate::{Rig, one_thread};

const COUNTERS: &str = "
@group(0) @binding(0) var<storage, read_write> n: array<u32, 1>;
@compute @workgroup_size(1) fn seed() { n[0] += 100; }
@compute @workgroup_size(1) fn double() { n[0] *= 2; }
@compute @workgroup_size(1) fn add() { n[0] += 1; }";

const PING_PONG: &str = "
@group(0) @binding(0) var<storage> a: array<u32, 1>;
@group(0) @binding(1) var<storage, read_write> b: array<u32, 1>;
@compute @workgroup_size(1) fn main() { b[0] = a[0] * 3 + 1; }";

#[test]
fn entry_points_run_in_source_order_by_default() {
    assert_eq!(Rig::after(COUNTERS, 2).words("n"), [((100 * 2 + 1) + 100) * 2 + 1]);
}

#[test]
fn passes_run_in_order_once_or_repeated() {
    let text =
        format!("//! dispatch seed 1 once\n//! dispatch add 1 repeat 3\n//! dispatch double 1{COUNTERS}");
    assert_eq!(Rig::after(&text, 2).words("n"), [((100 + 3) * 2 + 3) * 2]);
}

#[test]
fn a_pass_of_no_groups_does_nothing() {
    assert_eq!(Rig::after(&format!("//! dispatch seed 0\n//! dispatch add 1{COUNTERS}"), 1).words("n"), [1]);
}

#[test]
fn swaps_exchange_names_after_a_frame_or_a_repeat() {
    let rig = Rig::after(&format!("//! dispatch 1\n//! swap a b{PING_PONG}"), 3);
    assert_eq!([rig.words("a"), rig.words("b")], [[13], [4]]);
    let rig = Rig::after(&format!("//! dispatch 1 repeat 5 swap a b{PING_PONG}"), 1);
    assert_eq!([rig.words("a"), rig.words("b")], [[121], [40]]);
}

#[test]
fn a_set_between_passes_takes_effect_there() {
    let text = "//! set digit 1\n//! set scale 10\n//! dispatch 1\n//! set digit 2\n//! dispatch 1
//! set digit 3\n//! set scale 100\n//! dispatch 1
override scale: u32;
@group(0) @binding(0) var<storage, read_write> n: u32;
@group(0) @binding(1) var<uniform> digit: u32;
@compute @workgroup_size(1) fn main() { n = n * scale + digit; }";
    assert_eq!(Rig::after(text, 1).words("n"), [1203]);
}

#[test]
fn live_values_follow_the_frame_and_the_repeat() {
    let text = "//! dispatch 1 repeat 3\n//! size out 3\n//! set t time\n//! set f frame\n//! set r repeat\n//! set size resolution
struct Live { t: f32, f: u32, r: u32, size: vec2u }
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<uniform> u: Live;
@compute @workgroup_size(1) fn main() { out[u.r] = u32(u.t * 600 + 0.5) * 1000 + u.f * 100 + u.r * 10 + u.size.x; }";
    assert_eq!(Rig::after(text, 5).words("out"), [40_403, 40_413, 40_423]);
}

#[test]
fn fills_give_first_contents() {
    let filled = |fill: &str| {
        let mut rig = Rig::new();
        rig.assets.insert("t.csv".into(), Asset::Numbers(vec![9.0, 8.0, 7.0, 6.0]));
        rig.assets.insert("t.bin".into(), Asset::Bytes((1..=16).collect()));
        rig.assets
            .insert("t.png".into(), Asset::Picture(Picture { width: 1, height: 1, rgba: vec![1, 2, 3, 4] }));
        rig.load(&one_thread(4, &format!("//! fill out {fill}"), "out[0] += 1;"), false);
        rig.run(1);
        rig.words("out")
    };
    assert_eq!(filled("zero"), [1, 0, 0, 0]);
    assert_eq!(filled("index"), [1, 1, 2, 3]);
    assert_eq!(filled("values 5 6 7"), [6, 6, 7, 5]);
    assert_eq!(filled("data t.csv"), [10, 8, 7, 6]);
    assert_eq!(filled("data t.bin"), [0x0403_0202, 0x0807_0605, 0x0c0b_0a09, 0x100f_0e0d]);
    assert_eq!(filled("image t.png"), [0x0403_0202, 0x0403_0201, 0x0403_0201, 0x0403_0201]);
    assert!(filled("random 3 range 10 20").iter().all(|value| (10..=21).contains(value)));
}

const INDIRECT: &str = "//! dispatch main indirect counts
@group(0) @binding(0) var<storage, read_write> counts: array<atomic<u32>, 4>;
@compute @workgroup_size(4) fn main() { atomicAdd(&counts[3], 1); }";

#[test]
fn a_pass_may_write_the_buffer_that_launches_it() {
    let rig = Rig::after(&format!("//! fill counts values 2 3 5 0\n{INDIRECT}"), 2);
    assert_eq!(rig.words("counts"), [2, 3, 5, 2 * (2 * 3 * 5 * 4)]);
}

#[test]
fn absurd_indirect_counts_stop_the_run_on_their_line() {
    for counts in ["60000", "70000 1 1 0"] {
        let mut rig = Rig::new();
        rig.load(&format!("//! fill counts values {counts}\n{INDIRECT}"), false);
        let (finding, line) = rig.stop();
        assert_eq!((finding.kind, line.as_str()), (FindingKind::Limit, "//! dispatch main indirect counts"));
    }
}

#[test]
fn the_engine_setting_and_errors_decide_the_route() {
    let rig = Rig::new();
    assert!(rig.cpu_reason(&format!("//! engine cpu{COUNTERS}")).contains("engine cpu"));
    for mistake in ["//! size m 4", "//! dispatch add x", "const c: u32 = 1.5;"] {
        assert_eq!(rig.build(&format!("{mistake}{COUNTERS}")).route, Route::Nowhere, "{mistake}");
    }
}

#[test]
fn what_only_naga_objects_to_goes_to_a_browser() {
    let mut rig = Rig::new();
    rig.device.compiler = threadlens_plan::Compiler::Browser;
    let build = rig.build(&one_thread(1, "", "out[0] = noSuchFunction();"));
    assert!(matches!(build.route, Route::GpuIfAccepted(_)));
}

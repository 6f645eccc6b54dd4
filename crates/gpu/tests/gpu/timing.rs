use pollster::block_on;
use threadlens_gpu::Clock;
use threadlens_plan::{Halt, Inputs};

use crate::Rig;

const PASSES: &str =
    "//! dispatch seed 1 once\n//! dispatch count 1 repeat 2\n//! dispatch count 4\n//! dispatch count 0
@group(0) @binding(0) var<storage, read_write> n: atomic<u32>;
@compute @workgroup_size(1) fn seed() { atomicStore(&n, 1000); }
@compute @workgroup_size(64) fn count() { atomicAdd(&n, 1); }";

#[test]
fn each_pass_of_the_frame_is_timed_without_disturbing_the_run() {
    let mut rig = Rig::after(PASSES, 1);
    let by_device = block_on(rig.gpu.time(&Inputs::at_frame(1))).unwrap();
    let by_wall = block_on(rig.gpu.time_by_wall_clock(&Inputs::at_frame(1))).unwrap();
    assert_eq!((by_device.clock == Clock::Wall, by_wall.clock), (!rig.device.has_timestamps, Clock::Wall));
    for timing in [by_device, by_wall] {
        assert_eq!(timing.passes.iter().map(Option::is_some).collect::<Vec<_>>(), [false, true, true, false]);
        for time in timing.passes.into_iter().flatten() {
            assert!(time.samples >= 3 && time.median > 0.0 && (time.low..=time.high).contains(&time.median));
        }
    }
    rig.run(1);
    assert_eq!(rig.words("n"), [1000 + 2 * 6 * 64]);
}

#[test]
fn an_endless_pass_has_no_time() {
    let mut rig = Rig::new();
    rig.load(&PASSES.replace("atomicStore(&n, 1000);", "while atomicLoad(&n) == 0 {}"), false);
    assert!(matches!(block_on(rig.gpu.time(&Inputs::at_frame(0))), Err(Halt::Stopped(_))));
}

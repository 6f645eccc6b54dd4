use pollster::block_on;
use threadlens_plan::{Asset, Engine, Halt, Inputs, Severity};

use crate::Rig;

const SIMULATION: &str = "//! dispatch 1\n//! swap a b\n//! fill a values 5\n//! set step 1
@group(0) @binding(0) var<storage> a: u32;
@group(0) @binding(1) var<storage, read_write> b: u32;
@group(0) @binding(2) var<storage, read_write> marks: array<u32, 2>;
@group(0) @binding(3) var<uniform> step: u32;
@compute @workgroup_size(1) fn main() {
  b = a + step;
  marks[0] = 1;
}";

#[test]
fn an_edit_keeps_the_state_but_clears_pure_outputs() {
    let mut rig = Rig::after(SIMULATION, 3);
    rig.load(&SIMULATION.replace("a + step", "a * 10").replace("marks[0]", "marks[1]"), true);
    rig.run(1);
    assert_eq!([rig.words("a"), rig.words("marks")], [vec![80], vec![0, 1]]);
}

#[test]
fn a_new_layout_a_fresh_load_and_a_reset_start_again() {
    let mut rig = Rig::after(SIMULATION, 3);
    rig.load(&SIMULATION.replace("u32, 2", "u32, 3"), true);
    rig.run(1);
    assert_eq!(rig.words("a"), [6]);
    rig.load(SIMULATION, false);
    assert_eq!([rig.words("a"), rig.words("b")], [[5], [0]]);
    rig.run(3);
    rig.gpu.reset();
    rig.run(2);
    assert_eq!(rig.words("a"), [7]);
}

#[test]
fn a_replaced_file_is_used() {
    let (mut rig, text) = (Rig::new(), SIMULATION.replace("values 5", "data a.csv"));
    for value in [1, 2] {
        rig.assets.insert("a.csv".into(), Asset::Numbers(vec![value.into()]));
        rig.load(&text, false);
        assert_eq!(rig.words("a"), [value]);
    }
}

#[test]
fn uniforms_counts_and_comments_build_nothing() {
    let text = SIMULATION.replace("marks[0] = 1;", "for (var k = 0u; k < step; k++) { marks[0] = k; }");
    let mut rig = Rig::after(&text, 1);
    let builds = rig.gpu.builds();
    for (old, new) in [
        ("step 1", "step 25"),
        ("dispatch 1", "dispatch 12 3 repeat 2"),
        ("a + step;", "a /* 説明 */ + step; // why\n\n  // more"),
        ("//! swap", "//! budget 3\n//! swap"),
    ] {
        rig.load(&text.replace(old, new), true);
        rig.run(1);
        assert_eq!(rig.gpu.builds(), builds, "{new}");
    }
}

#[test]
fn refused_code_leaves_the_earlier_program_as_it_was() {
    for keep_state in [true, false] {
        let mut rig = Rig::after(SIMULATION, 3);
        let (plan, mut fitted) = rig.fit(SIMULATION);
        fitted.unguarded = fitted.unguarded.replace("a + step", "a + stop");
        for _ in 0..2 {
            rig.gpu.load(plan.clone(), fitted.clone(), &rig.assets, keep_state);
            let Err(Halt::Refused(findings)) = rig.step() else { panic!("accepted") };
            assert_eq!(
                (findings[0].severity, &SIMULATION[findings[0].spans[0].range()]),
                (Severity::Error, "step")
            );
        }
        assert_eq!([rig.words("a"), rig.words("marks")], [vec![8], vec![1, 0]]);
        rig.run(1);
        assert_eq!(rig.words("a"), [9]);
    }
}

#[test]
fn a_half_typed_loop_does_not_cost_the_state() {
    let mut rig = Rig::after(SIMULATION, 3);
    rig.load(&SIMULATION.replace("marks[0] = 1;", "while step > 0 { b++; }"), true);
    rig.stop();
    rig.load(SIMULATION, true);
    assert_eq!([rig.words("a"), rig.words("b")], [[8], [7]]);
}

#[test]
fn a_stop_in_a_later_frame_leaves_nothing_to_go_on_from() {
    let mut rig = Rig::after(&SIMULATION.replace("marks[0] = 1;", "while a == 7 { b++; }"), 2);
    rig.stop();
    rig.load(SIMULATION, true);
    assert_eq!(rig.words("a"), [5]);
}

#[test]
fn a_fork_goes_its_own_way() {
    let rig = Rig::after(SIMULATION, 3);
    let fork = block_on(rig.gpu.fork()).unwrap();
    let (plan, fitted) = rig.fit(&SIMULATION.replace("step 1", "step 100"));
    fork.load(plan, fitted, &rig.assets, true);
    block_on(fork.run(&Inputs::at_frame(3))).unwrap();
    assert_eq!(block_on(fork.read(0, 0..4)).unwrap(), 108u32.to_le_bytes());
    assert_eq!([rig.words("a"), rig.words("b")], [[8], [7]]);
}

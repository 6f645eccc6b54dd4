use threadlens_plan::sketch::{Groups, Value, apply};
use threadlens_plan::*;

use crate::plan;

const CODE: &str = "const WIDE = 8u; override high = 4;
@group(0) @binding(0) var<storage, read_write> cells: array<f32>;
@group(0) @binding(1) var<uniform> gain: f32;
@compute @workgroup_size(WIDE, high) fn first() { cells[0] = gain; }
@compute @workgroup_size(2) fn second() { cells[1] = gain; }";

fn edited(text: &str, edit: impl FnOnce(&Sketch, &Plan) -> Vec<TextEdit>) -> String {
    apply(text, &edit(&Sketch::parse(text), &plan(text)))
}

#[test]
fn a_group_size_is_changed_where_it_is_defined() {
    let resized = |text: &str, kernel: usize, axis| {
        edited(text, |sketch, plan| {
            vec![edits::group_size(sketch, &plan.kernels[kernel].entry.group_size, axis, 5)]
        })
    };
    assert_eq!(resized(CODE, 0, 0), CODE.replace("8u", "5u"));
    assert_eq!(resized(CODE, 0, 1), CODE.replace("high = 4", "high = 5"));
    assert_eq!(resized(&format!("//! set high 2\n{CODE}"), 0, 1), format!("//! set high 5\n{CODE}"));
    assert_eq!(resized(CODE, 1, 2), CODE.replace("size(2)", "size(2, 1, 5)"));
}

#[test]
fn changing_one_default_pass_writes_down_the_others() {
    let text = edited(CODE, |sketch, plan| {
        edits::pass(sketch, plan, 1, |pass| pass.groups = Groups::Counts([7, 1, 1]))
    });
    assert_eq!(text, format!("//! dispatch first\n//! dispatch second 7 1 1\n{CODE}"));
}

#[test]
fn a_control_rewrites_its_own_line() {
    let value = Value::Numbers { values: vec![0.25], range: None };
    let text = edited(&format!("//! set gain 1\n{CODE}"), |sketch, plan| {
        vec![edits::control(sketch, &plan.controls[0], value)]
    });
    assert_eq!(text, format!("//! set gain 0.25\n{CODE}"));
}

#[test]
fn writing_every_guess_down_changes_no_launch() {
    let mut text = CODE.to_owned();
    for _ in &plan(CODE).guesses {
        text = edited(&text, |sketch, plan| edits::write_down(sketch, &plan.guesses[0]));
    }
    let launches = |plan: Plan| plan.passes.iter().map(|pass| plan.launch(pass)).collect::<Vec<_>>();
    assert_eq!((plan(&text).guesses, launches(plan(&text))), (vec![], launches(plan(CODE))));
}

use threadlens_feedback::twin::{compare, trial};
use threadlens_plan::{Route, Sketch, sketch::apply};

use crate::{examples, recipe, sketch};

fn twin_plan(wgsl: &str) -> threadlens_plan::Plan {
    let twin = Sketch::parse(wgsl);
    let build = threadlens_wgsl::build(&twin, threadlens_wgsl::translate(&twin), None, &[]);
    assert_ne!(build.route, Route::Nowhere, "{:#?}", build.findings);
    build.plan.unwrap()
}

#[test]
fn each_example_has_a_twin_for_all_its_outputs() {
    for example in examples() {
        let trial = trial(&example, &[], 32).unwrap();
        let draw = recipe(&Sketch::parse(trial.glsl)).draw;
        assert_eq!((draw.count(), draw.picture, draw.captured.len()), (1024, None, trial.outputs.len()));
        let plan = twin_plan(&trial.wgsl);
        assert_eq!(plan.launch(&plan.passes[0]).unwrap().thread_count(), 1024);
    }
}

#[test]
fn an_outline_is_a_twin_whose_results_can_be_compared() {
    let alone =
        sketch("//! capture interleaved n v", "in mat2 m;\nuniform bool on;\nout vec3 v;\nflat out int n;");
    let outline = threadlens_feedback::twin::outline(&recipe(&alone));
    let trial =
        trial(&Sketch::parse(apply(&alone.text, &[alone.put_file("twin.wgsl", &outline)])), &[], 1).unwrap();
    let (draw, plan) = (recipe(&Sketch::parse(trial.glsl)).draw, twin_plan(&trial.wgsl));
    let form = &plan.resources[plan.find("v").unwrap()].form;

    let bytes = |values: [f32; 4]| values.map(f32::to_le_bytes).concat();
    let against = |twin| compare(&draw.captured[1], &bytes([9.0, 1.0, 2048.0, f32::NAN]), form, &bytes(twin));
    assert_eq!(against([1.0, 2048.0, f32::NAN, 5.0]), Ok(0.0));
    assert_eq!(against([1.0, 2047.0, f32::NAN, 5.0]), Ok(1.0 / 2048.0));
    assert_eq!(
        against([1.5, 2048.0, 0.0, 0.0]).unwrap_err(),
        "`v[0]` has 1.0 from the vertex shader, but 1.5 from the twin."
    );
    assert!(against([1.0, 2048.0, 0.0, 0.0]).is_err());
}

use threadlens_plan::*;

use crate::{plan, planned};

const CODE: &str = "
struct Params { speed: f32, count: u32, time: f32 }
@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var<storage, read_write> cells: array<u32>;
@group(0) @binding(2) var<storage, read_write> pair: array<u32, 2>;
@group(0) @binding(3) var<uniform> params: Params;
@compute @workgroup_size(64) fn line() { cells[0] = pair[0] + params.count; }
@compute @workgroup_size(8, 8) fn square() { cells[0] = 1; }
@compute @workgroup_size(10, 8) fn paint() { textureStore(image, vec2(0), vec4f(f32(cells[0]))); }";

fn groups(plan: &Plan) -> Vec<[u32; 3]> {
    plan.passes.iter().map(|pass| plan.launch(pass).unwrap().groups).collect()
}

/// Links depend on these.
#[test]
fn the_defaults_never_change() {
    let plan = plan(CODE);
    assert_eq!([0, 1].map(|id| plan.resources[id].form.extent()), [[256, 256, 1], [65_536, 1, 1]]);
    assert_eq!(groups(&plan), [[1024, 1, 1], [32, 32, 1], [26, 32, 1]]);
    assert_eq!((plan.show, plan.animates, plan.budget, plan.schedule.subgroup_size), (Some(0), true, 1, 32));
}

#[test]
fn settings_replace_the_defaults() {
    let plan = plan(&format!(
        "//! size image 100 60\n//! dispatch paint cover image\n//! dispatch square 3 2\n//! show pair{CODE}"
    ));
    assert_eq!((groups(&plan), plan.show, plan.animates), (vec![[10, 8, 1], [3, 2, 1]], Some(2), false));
}

#[test]
fn uniforms_hold_what_is_set_and_the_rest_is_pointed_out() {
    let (plan, findings) = planned(&format!("//! set speed 1.5 range 0 2{CODE}"));
    let mut bytes = [0xff; 12];
    plan.write_uniform(&plan.passes[0].uniforms[0], &Inputs::at_frame(120), 0, &mut bytes);
    assert_eq!(bytes.as_slice(), [1.5f32, 0.0, 2.0].map(f32::to_le_bytes).as_flattened());
    assert_eq!(plan.controls[0].range, Some([0.0, 2.0]));
    assert!(findings[0].severity == Severity::Note && findings[0].message.contains("`count`"));
}

#[test]
fn a_wrong_setting_is_an_error_on_its_line() {
    for (setting, says) in [
        ("size cell 4", "Did you mean `cells`?"),
        ("dispatch pain", "Did you mean `paint`?"),
        ("set sped 1", "Did you mean `speed`?"),
        ("set count -1", "whole numbers from 0"),
        ("set speed 1 2", "takes 1 number"),
        ("size pair 3", "declared with 2 elements"),
        ("size image 4 4 4", "no depth"),
        ("format image r32float", "does not allow"),
        ("fill pair values 1 2 3", "room for 2 values"),
        ("fill cells.x zero", "no field `x`"),
        ("fill image image cat.png", "not attached"),
        ("swap cells image", "must be alike"),
        ("dispatch line indirect pair", "fewer than 12 bytes"),
        ("size image 9000 1", "8,192"),
        ("size cells 4294967295 4294967295 4294967295", "128 MiB"),
        ("dispatch square 65535 65535", "too many to run"),
        ("dispatch line 1 repeat 10001", "10,000"),
    ] {
        let (_, findings) = planned(&format!("//! {setting}{CODE}"));
        let is_it = |finding: &Finding| {
            finding.severity == Severity::Error
                && finding.message.contains(says)
                && finding.spans[0].end as usize <= setting.len() + 4
        };
        assert!(findings.iter().any(is_it), "{setting}: {findings:#?}");
    }
}

#[test]
fn an_unportable_launch_is_a_warning_with_its_numbers() {
    let (_, findings) = planned("@compute @workgroup_size(32, 32) fn main() {}");
    assert_eq!((findings[0].kind, findings[0].severity), (FindingKind::Limit, Severity::Warning));
    assert!(findings[0].message.contains("32 × 32 = 1,024") && findings[0].message.contains("256"));
}

#[test]
fn state_continues_until_the_layout_or_a_fill_changes() {
    let before = plan(CODE);
    for (setting, continues) in [
        ("set speed 2", true),
        ("dispatch line 9", true),
        ("size cells 9", false),
        ("fill pair index", false),
    ] {
        assert_eq!(plan(&format!("//! {setting}{CODE}")).continues(&before), continues, "{setting}");
    }
    assert_eq!([0, 1].map(|id| before.is_pure_output(id)), [true, false]);
}

#[test]
fn no_mixture_of_settings_panics() {
    let names =
        ["image", "cells", "pair", "params", "params.speed", "cells[1]", "line", "square", "paint", "."];
    let numbers = ["0", "1", "2", "3", "65536", "4294967295", "-1", "0.5"];
    let forms = [
        "size N D",
        "size N D D D",
        "dispatch N D D",
        "dispatch N D D D repeat D",
        "dispatch N cover N swap N N",
        "dispatch N indirect N once",
        "swap N N",
        "show N",
        "set N D D",
        "set N mouse",
        "fill N values D D",
        "fill N random D",
        "fill N image rings",
        "format N r8unorm",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    let translation = threadlens_wgsl::translate(&Sketch::parse(CODE)).translation.unwrap();
    let mut runnable = 0;
    for _ in 0..3000 {
        let mut text = String::new();
        for _ in 0..random.usize(1..4) {
            let words = random.choice(forms).unwrap().split(' ').map(|word| match word {
                "N" => random.choice(names).unwrap(),
                "D" => random.choice(numbers).unwrap(),
                word => word,
            });
            text += &format!("//! {}\n", words.collect::<Vec<_>>().join(" "));
        }
        let (plan, findings) = resolve(&Sketch::parse(text), &translation, &Limits::WEBGPU, &[]);
        if !has_errors(&findings) {
            runnable += usize::from(!Playhead::default().next_frame(&plan).is_empty());
        }
    }
    assert!(runnable > 100);
}

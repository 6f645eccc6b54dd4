use threadlens_plan::sketch::{CaptureMode, apply};
use threadlens_plan::{Assets, Launch, Sketch, Stream, edits};

use crate::{built, error, examples, recipe, sketch};

const PAIR: &str = "in vec3 p;\nin float m;\nout vec3 q;\nout float n;\nvoid main() { q = p; n = m; }";

fn layout(streams: &[Stream]) -> Vec<(usize, u32, u32)> {
    streams.iter().map(|stream| (stream.resource, stream.offset, stream.stride)).collect()
}

#[test]
fn outputs_are_packed_in_the_order_of_capture() {
    let draw = |settings| recipe(&sketch(settings, PAIR)).draw;
    assert_eq!(layout(&draw("").captured), [(2, 0, 12), (3, 0, 4)]);
    assert_eq!(layout(&draw("//! capture interleaved").captured), [(2, 0, 16), (2, 12, 16)]);
    assert_eq!(layout(&draw("//! capture interleaved n q").captured), [(2, 0, 16), (2, 4, 16)]);
    assert_eq!(draw("//! capture n").uncaptured, ["q"]);
    assert_eq!(recipe(&sketch("", "out mat3 m;")).draw.mode, CaptureMode::Interleaved);
}

#[test]
fn the_same_swaps_and_fills_serve_both_modes() {
    let first_inputs = |mode: &str| {
        let settings =
            format!("//! capture {mode}\n//! swap p q\n//! swap n m\n//! fill m values 7\n//! size p 5");
        let recipe = recipe(&sketch(&settings, PAIR));
        let read = |stream: &Stream| {
            let bytes = recipe.plan.resources[stream.resource].initial_bytes(&Assets::new()).unwrap();
            bytes[stream.bytes(4).start as usize..stream.bytes(4).end as usize].to_vec()
        };
        assert_eq!(recipe.draw.vertices, 5);
        assert_eq!(recipe.draw.captured[0].after_frame, recipe.draw.attributes[0].resource);
        (recipe.plan.passes[0].swaps_after.len(), recipe.draw.attributes.iter().map(read).collect::<Vec<_>>())
    };
    let (separate, interleaved) = (first_inputs("separate"), first_inputs("interleaved"));
    assert_eq!((separate.0, interleaved.0), (2, 1));
    assert_eq!(separate.1, interleaved.1);
    assert_eq!(separate.1[1], 7f32.to_le_bytes());
}

#[test]
fn instances_are_groups_and_buffers_are_as_long_as_the_draw() {
    let plan = recipe(&sketch("//! vertices 6\n//! instances 5\n//! divisor m 2", PAIR)).plan;
    let lengths: Vec<_> = plan.resources.iter().map(|resource| resource.form.extent()[0]).collect();
    assert_eq!(lengths, [6, 3, 30, 30]);
    assert_eq!(plan.launch(&plan.passes[0]), Some(Launch { size: [6, 1, 1], groups: [5, 1, 1] }));
}

#[test]
fn a_size_gives_the_count_and_the_shape() {
    let recipe = recipe(&sketch("//! size q 640 480", PAIR));
    assert_eq!(recipe.draw.vertices, 307_200);
    assert!(recipe.plan.resources.iter().all(|resource| resource.form.extent() == [640, 480, 1]));
    assert!(built(&sketch("//! vertices 1000000", PAIR)).findings.is_empty());
}

#[test]
fn mistakes_are_named_on_their_lines() {
    let five = "out float a, b, c, d, e;";
    for (settings, code, expected) in [
        ("//! capture q nn", PAIR, "1: The vertex shader has no output called `nn`. Did you mean `n`?"),
        ("//! capture p q", PAIR, "1: `p` is an input."),
        ("//! capture q q", PAIR, "1: `q` is captured twice."),
        ("//! capture a b", "out float a, b[2];", "1: `b` cannot be captured"),
        (
            "//! capture separate",
            five,
            "1: 5 outputs are captured into separate buffers. WebGL2 guarantees 4",
        ),
        ("//! capture separate", "out mat3 m;", "1: `m` has 9 components, in a separate buffer."),
        (
            "//! capture interleaved",
            "out mat4 a, b, c, d, e;",
            "1: The interleaved outputs have 80 components.",
        ),
        ("//! vertices 10\n//! size n 9", PAIR, "2: The output buffer `n` is too small: it has 9 elements"),
        ("//! vertices 10\n//! size m 9", PAIR, "2: The input buffer `m` is too small"),
        ("//! capture q into p", PAIR, "1: `p` cannot be both input and output"),
        ("//! swap p p", PAIR, "1: `p` cannot be both input and output"),
        (
            "//! primitive triangles\n//! vertices 10",
            PAIR,
            "2: The vertex count, 10, does not make whole triangles",
        ),
        (
            "//! vertices 4000000000\n//! instances 4000000000",
            PAIR,
            "1: A draw has 16,000,000,000,000,000,000 vertices",
        ),
        ("//! dispatch 4", PAIR, "1: A vertex shader has no groups."),
        ("//! divisor z 1", PAIR, "1: The vertex shader has no attribute called `z`."),
        ("//! format t bgra8unorm", "uniform sampler2D t;\nout float o;", "1: `t` cannot be `bgra8unorm`"),
        ("", "void main() {}", "3: There is nothing to capture."),
    ] {
        let found = error(&sketch(settings, code));
        assert!(found.starts_with(expected), "{found}");
    }
}

#[test]
fn each_offered_fix_leaves_a_sketch_that_runs() {
    for (settings, code) in [
        ("//! capture q nn", PAIR),
        ("//! capture separate", "out mat3 m;"),
        ("//! vertices 10\n//! size n 9", PAIR),
        ("//! primitive lines\n//! vertices 9", PAIR),
    ] {
        let broken = sketch(settings, code);
        let fix = built(&broken).findings.remove(0).fix.unwrap();
        recipe(&Sketch::parse(apply(&broken.text, &fix.edits)));
    }
}

#[test]
fn writing_down_every_guess_changes_nothing() {
    let code = format!("uniform mat4 mvp;\nuniform float u_time;\nuniform sampler2D t;\n{PAIR}");
    let mut text = sketch("", &code);
    let first = recipe(&text).plan;
    assert!(first.animates);
    assert_eq!(first.controls[0].values.iter().step_by(5).sum::<f64>(), 4.0);
    while let Some(guess) = recipe(&text).plan.guesses.first() {
        text = Sketch::parse(apply(&text.text, &edits::write_down(&text, guess)));
        assert!(text.settings.len() < 20);
    }
    let last = recipe(&text).plan;
    assert!(last.continues(&first));
    assert_eq!((&last.draw, &last.passes[0].uniforms), (&first.draw, &first.passes[0].uniforms));
}

#[test]
fn the_examples_have_nothing_to_be_said_against_them() {
    for example in examples() {
        assert_eq!(built(&example).findings, [], "{:?}", example.title());
    }
}

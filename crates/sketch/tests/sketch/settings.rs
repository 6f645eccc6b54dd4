use threadlens_sketch::*;

/// Each as it is written back.
const CANONICAL: &[&str] = &[
    "dispatch 32 16 1",
    "dispatch blur",
    "dispatch blur cover image once",
    "dispatch step indirect counts repeat 4 swap a b swap c d",
    "dispatch cover 2 1 1",
    "dispatch cover cover cover",
    "size image 640 480",
    "size x 3",
    "format image rgba16float",
    "fill a zero",
    "fill a index",
    "fill items.speed random 7 range -1 1.5",
    "fill a values 1 -2.5 0.001",
    "fill a image my photo.png",
    "fill a data 数据.csv",
    "set lights[2].colour 1 0.5 0 range 0 1",
    "set t time",
    "set d drag-start",
    "swap a b",
    "show a",
    "sampler s trilinear mirror",
    "file Noise Library.hlsl",
    "watch n",
    "keyword FOG_ON",
    "budget 10",
    "wave 64",
    "order reverse",
    "order shuffle 3",
    "engine cpu",
    "language compute.toys",
    "vertices 1000",
    "instances 3",
    "capture interleaved",
    "capture separate a gl_Position into b c",
    "primitive triangles",
    "discard off",
    "divisor offset 2",
];

fn written_back(text: &str) -> Vec<String> {
    let sketch = Sketch::parse(text);
    assert_eq!(sketch.problems, [], "{text}");
    sketch.directives().map(Directive::to_string).collect()
}

#[test]
fn settings_are_written_back_as_they_were_read() {
    for line in CANONICAL.iter().map(|setting| format!("//! {setting}")) {
        assert_eq!(written_back(&line), [line]);
    }
}

#[test]
fn a_dispatch_has_its_parts() {
    let sketch = Sketch::parse("\n  //! dispatch blur 3 4 once repeat 5 // why");
    let Directive::Dispatch(dispatch) = &sketch.settings[0].directive else { panic!() };
    assert_eq!((&dispatch.groups, dispatch.once, dispatch.repeat), (&Groups::Counts([3, 4, 1]), true, 5));
    assert_eq!(&sketch.text[dispatch.entry.as_ref().unwrap().span.range()], "blur");
    assert_eq!(&sketch.text[sketch.settings[0].span.range()], "//! dispatch blur 3 4 once repeat 5");
}

#[test]
fn people_may_spell_a_setting_in_many_ways() {
    for text in [
        "//!DISPATCH 8,4",
        "//! Dispatch 8x4",
        "//! dispatch 8 x 4 X 1",
        "//! dispatch 8 × 4",
        "//! dispatch 8u, 0x4, 1.0",
        "//! dispatch 8，4",
        "\u{feff}//! dispatch\u{a0}8\t4\r\n",
    ] {
        assert_eq!(written_back(text), ["//! dispatch 8 4 1"]);
    }
    assert_eq!(written_back("//! set v true, −2, 1_000, .5f, 1e2"), ["//! set v 1 -2 1000 0.5 100"]);
}

#[test]
fn a_mistake_is_an_error_on_its_word() {
    for (setting, word) in [
        ("dispatch 1.5", "1.5"),
        ("dispatch -1", "-1"),
        ("dispatch 1 2 3 4", "4"),
        ("dispatch 4294967296", "4294967296"),
        ("dispatch main repeat 0", "0"),
        ("size a 0", "0"),
        ("size a", "a"),
        ("fill a ones", "ones"),
        ("set a 1 range 5 2", "2"),
        ("set a 1e999", "1e999"),
        ("wave 48", "48"),
        ("show a b", "b"),
    ] {
        let sketch = Sketch::parse(format!("//! {setting}"));
        let [Problem { span, is_hint: false, .. }] = sketch.problems[..] else {
            panic!("{setting}: {:?}", sketch.problems)
        };
        assert_eq!((&sketch.text[span.range()], sketch.settings.len()), (word, 0));
    }
}

#[test]
fn other_lines_are_comments_with_a_hint_for_a_near_miss() {
    assert_eq!(written_back("//! A blur.\n//!\n// //! size a 1\n/// size a 1"), [""; 0]);
    for text in ["//! dispach 4", "let a = 1; //! size a 4"] {
        let sketch = Sketch::parse(text);
        assert!(sketch.settings.is_empty() && sketch.problems[0].is_hint, "{text}");
    }
    assert_eq!(written_back("let a = 1; //! watch a"), ["//! watch a"]);
}

#[test]
fn any_jumble_parses_and_what_it_says_survives_writing_back() {
    let odd = [
        "x", "2x", "x3", "×", ",", "\"", "//", "//!", "\n//!", "\r", "é", "😀", "\u{feff}", "-", "0x",
        "1e30", ".",
    ];
    let words: Vec<&str> = CANONICAL.iter().flat_map(|setting| setting.split(' ')).chain(odd).collect();
    let (mut random, mut understood) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..30_000 {
        let mut parts: Vec<&str> = random.choice(CANONICAL).unwrap().split(' ').collect();
        for _ in 0..random.usize(1..3) {
            let at = random.usize(..parts.len());
            parts.splice(at..at + random.usize(..2), [*random.choice(&words).unwrap()]);
        }
        let sketch = Sketch::parse(format!("//! {}", parts.join(if random.u8(..8) == 0 { "" } else { " " })));
        let spans = sketch
            .problems
            .iter()
            .map(|problem| problem.span)
            .chain(sketch.settings.iter().map(|setting| setting.span));
        for span in spans {
            assert!(
                sketch.text.get(span.range()).is_some() && sketch.locate(span.start).line > 0,
                "{:?}",
                sketch.text
            );
        }
        for line in sketch.directives().map(Directive::to_string) {
            let again: Vec<_> = Sketch::parse(&line).directives().map(Directive::to_string).collect();
            assert_eq!(again, [line], "{:?}", sketch.text);
            understood += 1;
        }
    }
    assert!(understood > 3000);
}

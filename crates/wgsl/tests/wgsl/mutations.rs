//! Half-typed and mangled text must never cause a panic, nor a span outside the text.

use threadlens_plan::Sketch;
use threadlens_wgsl::{assist, for_naga, lower, translate};

const PIECES: [&str; 24] = [
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    ";",
    ",",
    ".",
    "@",
    "&",
    "*",
    "--",
    "\"",
    "/*",
    "\n#define x ",
    "\n//! ",
    "é",
    "\u{a0}",
    ".xy",
    "fn ",
    "loop {",
];

const TOY: &str = "#include <string>\n#define N 4\n#calcdefine M N^2\n#storage cells array<vec2f, M>\n#dispatch_count main N
const K = mix(1, bitcast<f32>(1u), 0.5); override size = 2;
struct In { @builtin(workgroup_index) i: u32 }
fn put(p: ptr<storage, vec2f, read_write>) -> f32 { let q = &p[0]; p.yx = vec2(K); loop { return *q; } }
@compute @workgroup_size(N, size) fn main(in: In) { put(&cells[in.i]); _ = \"hi\".len; _ = custom.a; storageBarrier(); }";

fn mutated(text: &str, random: &mut fastrand::Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..3) {
        let words: Vec<_> = text.split_inclusive(|character: char| !character.is_alphanumeric()).collect();
        let (place, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
        let word = other.trim_end_matches(|last: char| !last.is_alphanumeric());
        let (new, kept) = match random.usize(..6) {
            0 => (PIECES[random.usize(..PIECES.len())].to_owned(), place),
            1 => (" ".to_owned(), place + 1),
            2 => (" ".to_owned(), words.len()),
            _ => (format!("{word} {}", words[place].trim_start_matches(char::is_alphanumeric)), place + 1),
        };
        text = [words[..place].concat(), new, words[kept..].concat()].concat();
    }
    text
}

#[test]
fn no_text_causes_a_panic() {
    let barriers =
        format!("{}loop {{ put(&x, i); if sync_if(x) {{ break; }} }} }}", include_str!("uniformity.wgsl"));
    let mut random = fastrand::Rng::with_seed(1);
    for original in [TOY, &barriers].repeat(400) {
        let text = mutated(original, &mut random);
        let translated = translate(&Sketch::parse(&text));
        let spans = translated.findings.iter().flat_map(|finding| &finding.spans);
        spans.for_each(|span| assert!(text.get(span.range()).is_some(), "{text}"));
        if let Some(translation) = &translated.translation {
            assert!(lower(translation).is_ok() || !translated.findings.is_empty(), "{text}");
            for_naga(&translation.wgsl);
        }
        let offset = random.usize(..text.len() + 2);
        assert!(text.is_char_boundary(assist::complete(&text, offset).from as usize));
        assert!(assist::hover(&text, offset).is_none_or(|hover| text.get(hover.span.range()).is_some()));
    }
}

//! No text may cause a panic, run long, or give WGSL that is not valid.

use threadlens_hlsl::assist::{complete, hover};
use threadlens_plan::*;

use crate::programs;

/// wasm has this much. Unoptimised frames are several times larger than those of the site's build.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 4 << 20 } else { 1 << 20 };

#[track_caller]
fn refused(text: String, words: &str) {
    let translate = move || threadlens_hlsl::translate(&Sketch::parse(text));
    let translated =
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(translate).unwrap().join().unwrap();
    assert!(translated.translation.is_none());
    assert!(
        translated.findings.iter().any(|finding| finding.message.contains(words)),
        "{:#?}",
        translated.findings
    );
}

fn kernel(globals: &str, body: &str) -> String {
    format!(
        "RWStructuredBuffer<int> Out;\n{globals}\n[numthreads(1, 1, 1)] void Main(uint id : SV_GroupIndex) {{ {body} }}"
    )
}

fn chain(count: usize, link: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|index| link(index, index - 1)).collect()
}

#[test]
fn macro_and_include_bombs() {
    let doubling = chain(40, |this, last| format!("#define M{this} M{last} M{last}\n"));
    refused(kernel(&format!("#define M0 ;\n{doubling}"), "M40"), "tokens");
    refused(kernel("#define D(x) x x", &format!("{};{}", "D(".repeat(40), ")".repeat(40))), "tokens");
    refused(kernel("#define F(x) x", &format!("{}1{}", "F(".repeat(2000), ")".repeat(2000))), "nested");
    refused(
        kernel("#define P(x) x##x\n#define Q(x) P(x)", &format!("{}a{}", "Q(".repeat(20), ")".repeat(20))),
        "bytes",
    );
    refused("#include \"a\"\n//! file a\n#include \"a\"".to_owned(), "include itself");
    let files =
        chain(30, |this, last| format!("//! file f{this}\n#include \"f{last}\"\n#include \"f{last}\"\n"));
    refused(format!("#include \"f30\"\n{files}//! file f0\n{}", ";".repeat(1000)), "tokens");
}

#[test]
fn deep_nesting() {
    for (open, close) in
        [("(", ")"), ("-", ""), ("(int)", ""), ("abs(", ")"), ("Out[", "]"), ("id ? 1 : ", ""), ("id = ", "")]
    {
        refused(
            kernel("", &format!("Out[0] = {} 1 {};", format!("{open} ").repeat(5000), close.repeat(5000))),
            "nested",
        );
    }
    for open in ["{", "if (id) ", "for (;;) ", "if (id) {} else ", "struct S {"] {
        refused(kernel("", &open.repeat(10_000)), "nested");
    }
    refused(kernel("", &format!("Out[0] = id{};", " + id".repeat(20_000))), "operators");
    let calls = chain(500, |this, last| format!("int f{this}() {{ return f{last}(); }}\n"));
    refused(kernel(&format!("int f0() {{ return 1; }}\n{calls}"), "f500();"), "nested");
    let structs = chain(100, |this, last| format!("struct S{this} {{ S{last} a; }};\n"));
    refused(kernel(&format!("struct S0 {{ int a; }};\n{structs}"), ""), "nested");
}

#[test]
fn output_that_grows_beyond_the_text() {
    refused(kernel("", "float list[100000][100000];"), "numbers");
    refused(kernel("struct S { int a[1000000]; };", "S s = (S)id;"), "expressions");
    let falling = (0..12).fold("Out[0]++;".to_owned(), |inner, _| {
        format!("switch (id) {{ case 0: id++; case 1: id++; case 2: id++; case 3: {inner} }}")
    });
    refused(kernel("", &falling), "longer than");
    refused(" ".repeat(3 << 20), "longer than");
}

/// Cuts, copies and exchanges words within the test programs. For a longer run, set
/// `THREADLENS_FUZZ` to a first seed and a count, as in `5000..90000`.
#[test]
fn mutated_programs() {
    let seeds = std::env::var("THREADLENS_FUZZ").unwrap_or("0..1500".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let programs = programs();
    let pieces: Vec<Vec<&str>> = programs.iter().map(|(_, text)| pieces(text)).collect();
    let (mut valid, mut invalid) = (0, Vec::new());
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut random = fastrand::Rng::with_seed(seed);
        let constness = if random.bool() { "\nstatic const int zero = 0;" } else { "\nint zero;" };
        let text = mutate(&pieces, &mut random).replace("\nint zero;", constness);
        let offset = random.usize(..=text.len());
        let outcome = std::panic::catch_unwind(|| {
            let _ = (seed % 4 == 0).then(|| (complete(&text, offset), hover(&text, offset)));
            threadlens_hlsl::translate(&Sketch::parse(&text))
        });
        let Translated { translation, findings } = outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}"));
        assert_eq!(translation.is_none(), has_errors(&findings), "seed {seed}:\n{text}");
        assert!(
            findings.iter().flat_map(|finding| &finding.spans).all(|span| text.get(span.range()).is_some()),
            "seed {seed}"
        );
        let is_within_limits = |translation: &Translation| {
            translation.entries.iter().all(|entry| volume(entry.group_size.value) <= 1024)
        };
        if let Some(translation) = translation.filter(is_within_limits) {
            valid += 1;
            if let Err(findings) = threadlens_wgsl::lower(&translation) {
                let place = findings[0].spans.first().map(|span| &text[span.range()]);
                invalid.push(format!("seed {seed}: {} at {place:?}", findings[0].message));
            }
        }
    }
    assert!(invalid.is_empty(), "{}", invalid.join("\n"));
    assert!(valid > 50, "the mutations leave too little to translate");
}

/// Runs of word characters, and other characters one by one.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    text.as_bytes()
        .chunk_by(|a, b| is_word(a) && is_word(b))
        .map(|piece| str::from_utf8(piece).unwrap())
        .collect()
}

fn mutate(programs: &[Vec<&str>], random: &mut fastrand::Rng) -> String {
    const KINDS: [&[&str]; 5] = [
        &[
            "float", "int", "uint", "bool", "float2", "int3", "uint4", "bool2", "float2x2", "float3x1",
            "int2x2", "float4x4", "float3", "float4",
        ],
        &["0", "1", "2", "3", "4", "31", "32", "4294967295", "1e38", "true", "zero"],
        &["+", "-", "*", "/", "%", "&", "|", "^", "<", ">", "<<", "&&", "==", "=", "+=", ","],
        &[
            "F",
            "I",
            "U",
            "abs",
            "sign",
            "log",
            "normalize",
            "asuint",
            "asfloat",
            "any",
            "transpose",
            "firstbithigh",
            "WaveActiveSum",
            "",
            "-",
            "!",
            "~",
        ],
        &[
            "#",
            "##",
            "\n#if ",
            "\n#else\n",
            "\n#endif\n",
            "\n#define ",
            "\\\n",
            "/*",
            "\"",
            "é",
            "::",
            "{",
            "}",
            "(",
            ")",
            "[",
            "]",
            ";",
            ".",
        ],
    ];
    let mut pieces = programs[random.usize(..programs.len())].clone();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..pieces.len());
        let other = &programs[random.usize(..programs.len())];
        let from = random.usize(..other.len());
        match random.u8(..10) {
            0 => drop(pieces.drain(at..(at + random.usize(1..6)).min(pieces.len()))),
            1 => drop(pieces.splice(at..at, other[from..].iter().copied().take(random.usize(1..12)))),
            2 => pieces.insert(at, random.choice(KINDS[4]).unwrap()),
            // The next word of a known kind becomes another of that kind, which often still compiles.
            _ => {
                let kind = KINDS[random.usize(..4)];
                let word = pieces[at..].iter_mut().find(|piece| kind.contains(piece));
                word.into_iter().for_each(|word| *word = random.choice(kind).unwrap());
            }
        }
    }
    pieces.concat()
}

//! Completions and hovers, on text that may be half typed. Offsets are bytes.

mod members;
mod outline;

use bumpalo::Bump;
use threadlens_plan::{Completion, CompletionKind, Completions, Hover};
use threadlens_plan::{Sketch, Span};
use threadlens_sketch::MAX_TEXT_BYTES;

use crate::check::SEMANTICS;
use crate::intrinsics::{self, Intrinsic};
use crate::lex::{self, Token, is_word_byte};
use crate::parse::{self, KEYWORDS, MODIFIERS};
use crate::preprocess::Preprocessor;
use crate::types::{Class, OBJECTS};
use outline::Outline;

/// Something that can stand at a place.
struct Choice {
    label: String,
    kind: CompletionKind,
    code: String,
    about: String,
}

impl Choice {
    fn new(label: &str, kind: CompletionKind, code: impl Into<String>, about: &str) -> Self {
        Self { label: label.to_owned(), kind, code: code.into(), about: about.to_owned() }
    }

    fn of_intrinsic(Intrinsic { name, parameters, about, .. }: &Intrinsic) -> Self {
        Self::new(name, CompletionKind::Function, format!("{name}({parameters})"), about)
    }
}

/// Nothing fits in a comment or a number.
pub fn complete(text: &str, offset: usize) -> Completions {
    let from = word_at(text, offset).start;
    let mut seen = rustc_hash::FxHashSet::default();
    let distinct =
        choices(text, from as usize).into_iter().filter(|choice| seen.insert(choice.label.clone()));
    let items = distinct.map(|Choice { label, kind, code, .. }| Completion { label, kind, detail: code });
    Completions { from, items: items.collect() }
}

pub fn hover(text: &str, offset: usize) -> Option<Hover> {
    let span = word_at(text, offset);
    let word = Some(&text[span.range()]).filter(|word| !word.is_empty())?;
    let is_meant = |choice: &Choice| {
        choice.label == word || (choice.label.starts_with("SV_") && choice.label.eq_ignore_ascii_case(word))
    };
    let matches: Vec<Choice> = choices(text, span.start as usize).into_iter().filter(is_meant).collect();
    let first = matches.first().filter(|first| !first.code.is_empty())?;
    let shown = if first.kind == CompletionKind::Function { 8 } else { 1 };
    let mut overloads: Vec<&str> = matches.iter().take(shown).map(|choice| choice.code.as_str()).collect();
    overloads.dedup();
    Some(Hover { span, code: overloads.join("\n"), text: first.about.clone() })
}

fn word_at(text: &str, offset: usize) -> Span {
    let (before, after) = text.as_bytes().split_at(text.floor_char_boundary(offset));
    let length = |bytes: &mut dyn Iterator<Item = &u8>| bytes.take_while(|&&byte| is_word_byte(byte)).count();
    Span::new(before.len() - length(&mut before.iter().rev()), before.len() + length(&mut after.iter()))
}

/// What can stand in a word that begins at `from`, the nearest scope first.
fn choices(text: &str, from: usize) -> Vec<Choice> {
    if text.len() > MAX_TEXT_BYTES || text[from..].starts_with(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    // A letter there is a token of its own unless it is in a comment or a number.
    let probe = format!("{}z", &text[..from]);
    let mut before = lex::tokens(&probe, Some(0));
    let Some(own) = before.pop().filter(|last| last.text == "z") else { return Vec::new() };
    let line = if own.starts_line {
        &[]
    } else {
        &before[before.iter().rposition(|token| token.starts_line).unwrap_or(0)..]
    };
    let words = |words: &[&str]| {
        words.iter().map(|word| Choice::new(word, CompletionKind::Keyword, "", "")).collect()
    };
    match line.iter().map(|token| token.text).collect::<Vec<_>>()[..] {
        ["#"] => {
            return words(&[
                "pragma", "define", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "undef",
            ]);
        }
        ["#", "pragma"] => return words(&["kernel", "multi_compile", "once"]),
        ["["] => return attributes(),
        _ if expects_semantic(&before) => return semantics(),
        _ => {}
    }

    let (sketch, arena) = (Sketch::parse(text), Bump::new());
    let mut preprocessor = Preprocessor::new(&sketch, &arena).lenient();
    let pragmas = preprocessor.pragmas().unwrap_or_default();
    let defines =
        [&pragmas.defines[..], pragmas.kernels.first().map_or(&[], |kernel| &kernel.defines)].concat();
    let items = parse::items(&preprocessor.run(&defines).unwrap_or_default(), &arena).0;
    let outline = Outline::at(&items, text, from as u32);
    if let [object @ .., Token { text: ".", .. }] = &before[..] {
        return outline.members(object, &text[word_at(text, from).range()]);
    }
    let mut macros: Vec<_> = preprocessor.definitions().collect();
    macros.sort();
    let mut choices = outline.names();
    choices
        .extend(macros.into_iter().map(|(name, line)| Choice::new(name, CompletionKind::Constant, line, "")));
    choices.extend(intrinsics::all().map(Choice::of_intrinsic).chain(types()).chain(keywords()));
    choices
}

/// Whether the tokens end with `TYPE NAME :`.
fn expects_semantic(before: &[Token]) -> bool {
    matches!(before, [.., ty, _, colon] if colon.text == ":" && crate::types::numeric(ty.text).is_some())
}

fn semantics() -> Vec<Choice> {
    let choice = |&(name, _, length, about)| {
        Choice::new(
            name,
            CompletionKind::Constant,
            format!("{} {name}", if length == 3 { "uint3" } else { "uint" }),
            about,
        )
    };
    SEMANTICS.iter().map(choice).collect()
}

fn attributes() -> Vec<Choice> {
    let about =
        "How many threads a group has along x, y and z. Direct3D allows 1,024 in all, and 64 along z.";
    let hints = ["unroll", "loop", "branch", "flatten"].map(|name| {
        Choice::new(
            name,
            CompletionKind::Keyword,
            format!("[{name}]"),
            "A hint to the compiler, which changes no result.",
        )
    });
    [Choice::new("numthreads", CompletionKind::Keyword, "[numthreads(x, y, z)]", about)]
        .into_iter()
        .chain(hints)
        .collect()
}

fn types() -> impl Iterator<Item = Choice> {
    let shapes = |scalar| ["", "2", "3", "4"].map(|length| format!("{scalar}{length}"));
    let numbers = ["float", "int", "uint", "bool", "half"].into_iter().flat_map(shapes);
    let others = ["float2x2", "float3x3", "float3x4", "float4x4", "void"].map(str::to_owned);
    let objects = OBJECTS.iter().map(|&(name, class)| {
        let about = match (class, name.starts_with("RW")) {
            (Class::Buffer, true) => {
                "An array that threads read and write. Its elements are packed with no padding."
            }
            (Class::Buffer, false) => {
                "An array that threads only read. Its elements are packed with no padding."
            }
            (Class::Bytes, _) => "Raw 32-bit words, at addresses that count bytes.",
            (Class::Append, _) => "An array to whose end threads add, in no fixed order.",
            (Class::Consume, _) => "An array from whose end threads take, in no fixed order.",
            (Class::Texture(_), true) => {
                "A texture that threads read and write. `//! format` chooses what a texel holds."
            }
            (Class::Texture(_) | Class::Combined(_), _) => "A texture that threads only read or sample.",
            (Class::Sampler, _) => {
                "How a texture is filtered and wrapped, by words in its name, as in `linearClampSampler`."
            }
        };
        Choice::new(name, CompletionKind::Type, name, about)
    });
    numbers.chain(others).map(|name| Choice::new(&name, CompletionKind::Type, "", "")).chain(objects)
}

fn keywords() -> impl Iterator<Item = Choice> {
    KEYWORDS.into_iter().chain(MODIFIERS).chain(["true", "false"]).map(|word| {
        let about = match word {
            "groupshared" => "One copy for each group, which all its threads share. It holds nothing until a thread writes it.",
            "static" => "Before a global: it is no uniform, and each thread has its own.",
            "inout" => "The argument is copied in at the call, and back out when the function returns.",
            "out" => "The parameter is copied to the argument when the function returns.",
            _ => "",
        };
        Choice::new(word, CompletionKind::Keyword, if about.is_empty() { "" } else { word }, about)
    })
}

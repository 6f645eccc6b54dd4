//! Completion and hover for WGSL and compute.toys, and variables for the debugger.
//!
//! Offsets count bytes, and may be anywhere. The text may be half-typed.

mod names;
mod settings;
mod variables;
mod vocabulary;

use std::borrow::Cow;

use threadlens_plan::{Completion, CompletionKind, Completions, Format, Hover, Language, Sketch, Span};

pub use settings::{SettingNames, complete_setting, hover_setting};
pub use variables::{ScopedVariable, VariableKind, variables};
use vocabulary::{Section, plain};

use crate::syntax::lexer::{is_word_character, word_length};
use crate::syntax::{KEYWORDS, Tree, parse};
use crate::toys;

pub fn complete(text: &str, offset: usize) -> Completions {
    let word = word_at(text, offset);
    let whole = with_given_names(text);
    let tree = parse(&whole);
    complete_setting(text, offset, &names::for_settings(&tree, word.start))
        .unwrap_or_else(|| Completions { from: word.start, items: complete_code(&tree, word) })
}

pub fn hover(text: &str, offset: usize) -> Option<Hover> {
    let span = word_at(text, offset);
    let whole = with_given_names(text);
    let tree = parse(&whole);
    let word = Some(tree.slice(span)).filter(|word| !word.is_empty())?;
    let sections: &[Section] = match context(&tree, span) {
        Context::Comment => return hover_setting(text, offset),
        Context::Only(section) => &[section],
        Context::Member | Context::NewName => &[],
        _ => &[Section::Functions, Section::Types, Section::AddressSpaces],
    };
    names::hover(&tree, span).or_else(|| sections.iter().find_map(|section| section.hover(word, span)))
}

/// The text, followed by declarations of all that compute.toys gives a shader in that dialect.
fn with_given_names(text: &str) -> Cow<'_, str> {
    match Sketch::parse(text).language() {
        Language::ComputeToys => format!("{text}\n{}", toys::given_names(text)).into(),
        _ => text.into(),
    }
}

fn word_at(text: &str, offset: usize) -> Span {
    let offset = text.floor_char_boundary(offset);
    Span::new(text[..offset].trim_end_matches(is_word_character).len(), offset + word_length(&text[offset..]))
}

enum Context {
    Comment,
    Only(Section),
    Member,
    NewName,
    Extension,
    TexelFormat,
    Code,
}

/// What may stand at `word`, going by what is just before it.
fn context(tree: &Tree, word: Span) -> Context {
    let holds = |comment: &Span| {
        let last = if tree.slice(*comment).starts_with("//") { comment.end } else { comment.end - 1 };
        comment.start < word.start && word.start <= last
    };
    if tree.comments.iter().any(holds) {
        return Context::Comment;
    }
    let before = tree.text[..word.start as usize].trim_end();
    let last_word = |text| str::rsplit(str::trim_end(text), |character| !is_word_character(character)).next();
    let bracket = before.rfind(['(', ')', '<', '>', ';', '{', '\n']).map(|at| before.split_at(at));
    match (before.as_bytes().last(), bracket.and_then(|(head, list)| Some((last_word(head)?, list)))) {
        (Some(b'@'), _) => Context::Only(Section::Attributes),
        (Some(b'#'), _) => Context::Only(Section::Directives),
        (Some(b'.'), _) if before.len() == word.start as usize => Context::Member,
        (_, Some(("builtin", "("))) => Context::Only(Section::BuiltInValues),
        (_, Some(("ptr", "<"))) => Context::Only(Section::AddressSpaces),
        (_, Some((name, "<"))) if name.starts_with("texture_storage") => Context::TexelFormat,
        (_, Some((name, list)))
            if list.starts_with('<') && (name == "var" || name.starts_with("texture_storage")) =>
        {
            Context::Only(Section::AddressSpaces)
        }
        _ => match last_word(before) {
            Some("let" | "var" | "const" | "override" | "fn" | "struct" | "alias") => Context::NewName,
            Some("enable") => Context::Extension,
            _ => Context::Code,
        },
    }
}

fn complete_code(tree: &Tree, word: Span) -> Vec<Completion> {
    if tree.slice(word).starts_with(|first: char| first.is_ascii_digit()) {
        return Vec::new();
    }
    match context(tree, word) {
        Context::Comment | Context::NewName => Vec::new(),
        Context::Only(section) => section.completions(),
        Context::Member => names::after_dot(tree, word.start),
        Context::Extension => plain(&["f16", "subgroups"], CompletionKind::Keyword),
        Context::TexelFormat => plain(
            &Format::ALL.iter().map(|format| format.name()).collect::<Vec<_>>(),
            CompletionKind::Constant,
        ),
        Context::Code => {
            let mut items = names::in_scope(tree, word.start);
            let mut built_in = [Section::Functions.completions(), Section::Types.completions()].concat();
            built_in.retain(|word| items.iter().all(|own| own.label != word.label));
            items.extend(built_in);
            items.extend(plain(&KEYWORDS, CompletionKind::Keyword));
            items
        }
    }
}

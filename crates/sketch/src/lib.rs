//! The document. A sketch is its text: shader code, and `//!` comment lines that say how to run it.
//!
//! Every position in Threadlens is a byte offset into that one text, also where `//! file` lines
//! divide it into several files.

pub mod bundle;
mod capture;
mod edit;
mod files;
mod language;
pub mod link;
mod model;
mod parse;
mod setting;
mod span;
mod words;

pub use capture::{Capture, CaptureMode, Primitive};
pub use edit::{TextEdit, apply};
pub use files::{File, Location, included_name};
pub use language::Language;
pub use model::{Cut, Model, ModelPart, Orbit, Recipe, Solid};
pub use setting::*;
pub use span::{Span, Utf16Offsets};

/// The longest text that is compiled, in bytes.
pub const MAX_TEXT_BYTES: usize = 2 << 20;

/// A text with its settings read. Any text is a sketch; what is wrong with it is in `problems`.
#[derive(Clone, Debug)]
pub struct Sketch {
    pub text: String,
    /// In the order of the text.
    pub settings: Vec<Setting>,
    /// Never empty. The first is the main file, and has no name.
    pub files: Vec<File>,
    pub problems: Vec<Problem>,
}

/// A `//!` line that could not be read, or a comment that looks like a mistyped setting.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub span: Span,
    pub message: String,
    /// A hint does not keep the sketch from running.
    pub is_hint: bool,
}

impl Sketch {
    pub fn parse(text: impl Into<String>) -> Self {
        let text = text.into();
        let (settings, problems) = parse::settings(&text);
        let files = files::divide(&text, &settings);
        Self { text, settings, files, problems }
    }

    pub fn directives(&self) -> impl DoubleEndedIterator<Item = &Directive> {
        self.settings.iter().map(|setting| &setting.directive)
    }
}

/// The candidate that `word` is probably a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let tolerance = if word.len() > 6 { 2 } else { 1 };
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

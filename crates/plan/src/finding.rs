use serde::{Deserialize, Serialize};

use crate::{Span, TextEdit, Thread};

/// Anything that Threadlens has to say about a sketch, from a syntax error to a race.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    /// Plain text in whole sentences. Backticks enclose code.
    pub message: String,
    /// Places in the sketch's text, the main one first.
    pub spans: Vec<Span>,
    pub resource: Option<String>,
    pub count: Option<u64>,
    /// One example of the threads involved.
    pub threads: Vec<ThreadRef>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Compile,
    EndlessLoop,
    DivergentBarrier,
    Limit,
    Race,
    OutOfBounds,
    Uninitialised,
    Uncovered,
    UnsignedWrap,
    Invisible,
    NotFinite,
    MeshIndex,
    MeshCount,
    MeshUnwritten,
}

/// The most severe sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// One thread of one dispatch in a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ThreadRef {
    pub pass: usize,
    pub repeat: u32,
    pub thread: Thread,
}

/// A change to the text that the user can accept with one click.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub label: String,
    pub edits: Vec<TextEdit>,
}

impl Finding {
    pub fn new(kind: FindingKind, severity: Severity, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            kind,
            severity,
            message,
            spans: Vec::new(),
            resource: None,
            count: None,
            threads: Vec::new(),
            fix: None,
        }
    }

    pub fn compile_error(message: impl Into<String>) -> Self {
        Self::new(FindingKind::Compile, Severity::Error, message)
    }

    pub fn compile_note(message: impl Into<String>) -> Self {
        Self::new(FindingKind::Compile, Severity::Note, message)
    }

    /// Adds a place. `None` is accepted, because generated code has no place in the sketch.
    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.spans.extend(span.into());
        self
    }

    pub fn about(self, resource: impl Into<String>) -> Self {
        Self { resource: Some(resource.into()), ..self }
    }

    pub fn counting(self, count: u64) -> Self {
        Self { count: Some(count), ..self }
    }

    pub fn with_fix(self, label: impl Into<String>, edits: Vec<TextEdit>) -> Self {
        Self { fix: Some(Fix { label: label.into(), edits }), ..self }
    }
}

pub fn has_errors(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.severity == Severity::Error)
}

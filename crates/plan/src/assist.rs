//! What the editor asks of a language: completions and hovers.

use serde::{Deserialize, Serialize};

use crate::Span;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Completions {
    /// The byte offset at which the word under the cursor begins.
    pub from: u32,
    /// Everything that fits there, the nearest scope first. The editor filters by what is typed.
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// One line: a declaration or a signature. It may be empty.
    pub detail: String,
}

/// Named as CodeMirror names its completion types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CompletionKind {
    Variable,
    Constant,
    Function,
    Type,
    Property,
    Keyword,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hover {
    /// The word that it explains.
    pub span: Span,
    /// A declaration or a signature.
    pub code: String,
    /// Plain text, which may be empty. Backticks enclose code.
    pub text: String,
}

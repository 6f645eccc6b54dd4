//! The built-in words. Each line of the table is `names|what follows the name|a sentence`.

use threadlens_plan::{Completion, CompletionKind, Hover, Span};

const TABLE: &str = include_str!("vocabulary.txt");

/// In the order of the table's sections.
#[derive(Clone, Copy)]
pub(super) enum Section {
    Functions,
    Types,
    Attributes,
    BuiltInValues,
    AddressSpaces,
    Settings,
    Directives,
}

impl Section {
    fn words(self) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
        let section = TABLE.split("\n# ").nth(self as usize).unwrap_or_default();
        let rows = section.lines().filter_map(|line| {
            let (names, rest) = line.split_once('|')?;
            Some((names, rest.split_once('|')?))
        });
        rows.flat_map(|(names, (rest, sentence))| names.split(' ').map(move |name| (name, rest, sentence)))
    }

    pub fn completions(self) -> Vec<Completion> {
        let kind = match self {
            Self::Functions => CompletionKind::Function,
            Self::Types => CompletionKind::Type,
            Self::BuiltInValues => CompletionKind::Constant,
            _ => CompletionKind::Keyword,
        };
        let detail = |name, rest: &str| if rest.is_empty() { String::new() } else { format!("{name}{rest}") };
        self.words()
            .map(|(name, rest, _)| Completion { label: name.to_owned(), kind, detail: detail(name, rest) })
            .collect()
    }

    pub fn hover(self, word: &str, span: Span) -> Option<Hover> {
        let (name, rest, sentence) = self.words().find(|(name, ..)| *name == word)?;
        let prefix = match self {
            Self::Functions => "fn ",
            Self::Attributes => "@",
            Self::Settings => "//! ",
            Self::Directives => "#",
            _ => "",
        };
        Some(Hover { span, code: format!("{prefix}{name}{rest}"), text: sentence.to_owned() })
    }
}

pub(super) fn plain(words: &[&str], kind: CompletionKind) -> Vec<Completion> {
    words.iter().map(|&word| Completion { label: word.to_owned(), kind, detail: String::new() }).collect()
}

use threadlens_plan::{Finding, FindingKind, Severity, Span, TextEdit};

pub type Result<T> = std::result::Result<T, Error>;

/// Boxed, so that the results that every recursive step returns stay small.
#[derive(Clone, Debug)]
pub struct Error(Box<(Finding, Cause)>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Mistake,
    /// Valid HLSL that cannot be translated. It matters only in code that a kernel reaches.
    Unsupported,
    /// A stated limit was passed, so there is no point in going on.
    Limit,
    /// It follows from an error that has been reported.
    Echo,
}

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self::because(Cause::Mistake, span, message.into())
    }

    /// `what` is the subject of the sentence, such as "`double`".
    pub fn unsupported(span: Span, what: &str, why: &str) -> Self {
        Self::because(Cause::Unsupported, span, format!("{what} is not supported: {why}."))
    }

    pub fn limit(span: Span, message: String) -> Self {
        Self::because(Cause::Limit, span, message)
    }

    pub fn echo() -> Self {
        Self::because(Cause::Echo, Span::default(), String::new())
    }

    fn because(cause: Cause, span: Span, message: String) -> Self {
        Self(Box::new((Finding::compile_error(message).at(written(span)), cause)))
    }

    /// Offers the candidate that `word`, which is the error's place, is probably a misspelling of.
    pub fn suggesting<'a>(mut self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let finding = &mut self.0.0;
        if let Some(near) = threadlens_sketch::nearest(word, candidates).filter(|&near| near != word) {
            finding.message += &format!(" Did you mean `{near}`?");
            // A word that came out of a macro is not what the place holds.
            if let Some(&span) = finding.spans.first().filter(|span| span.range().len() == word.len()) {
                *finding = finding
                    .clone()
                    .with_fix(format!("Change to {near}"), vec![TextEdit::replace(span, near)]);
            }
        }
        self
    }

    pub fn cause(&self) -> Cause {
        self.0.1
    }

    pub fn into_finding(self) -> Finding {
        self.0.0
    }
}

pub fn warning(span: Span, message: String) -> Finding {
    Finding::new(FindingKind::Compile, Severity::Warning, message).at(written(span))
}

/// The span, unless it is the empty one that code from a stand-in include has.
pub fn written(span: Span) -> Option<Span> {
    (!span.is_empty()).then_some(span)
}

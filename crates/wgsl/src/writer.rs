//! Builds a text out of pieces of another, for rewrites that copy or reorder code.

use threadlens_plan::{Segment, SourceMap, Span, TextEdit};

/// Begins the names that rewrites declare, which views leave out.
pub(crate) const GENERATED: &str = "threadlens_";

#[derive(Default)]
pub(crate) struct Writer<'a> {
    source: &'a str,
    pub text: String,
    segments: Vec<Segment>,
}

impl<'a> Writer<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, text: String::new(), segments: Vec::new() }
    }

    /// Text that stands for nothing in the source.
    pub fn generate(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn copy(&mut self, source: Span) {
        self.push(source, &self.source[source.range()], true);
    }

    /// Text that stands for `source`.
    pub fn replace(&mut self, source: Span, text: &str) {
        self.push(source, text, false);
    }

    /// Copies `source` with edits that lie within it. One that overlaps an earlier one is dropped.
    pub fn copy_edited(&mut self, source: Span, mut edits: Vec<TextEdit>) {
        edits.sort_by_key(|edit| edit.span);
        let mut start = source.start;
        for edit in edits {
            if edit.span.start < start {
                continue;
            }
            self.copy(Span { start, end: edit.span.start });
            self.replace(edit.span, &edit.insert);
            start = edit.span.end;
        }
        self.copy(Span { start, end: source.end });
    }

    fn push(&mut self, source: Span, text: &str, verbatim: bool) {
        let output = Span::new(self.text.len(), self.text.len() + text.len());
        self.text.push_str(text);
        match self.segments.last_mut() {
            _ if text.is_empty() => {}
            Some(last)
                if verbatim
                    && last.verbatim
                    && (last.source.end, last.output.end) == (source.start, output.start) =>
            {
                (last.source.end, last.output.end) = (source.end, output.end);
            }
            _ => self.segments.push(Segment { output, source, verbatim }),
        }
    }

    pub fn finish(self) -> (String, SourceMap) {
        (self.text, SourceMap::new(self.segments))
    }
}

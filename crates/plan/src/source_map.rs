//! Leads from generated code back to the text that the user wrote.

use serde::{Deserialize, Serialize};

use crate::{Span, TextEdit};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub output: Span,
    pub source: Span,
    /// The output is a copy of the source, so places within it map byte for byte.
    pub verbatim: bool,
}

/// The default map is the identity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceMap {
    /// One list for each rewrite, the earliest first. Each is sorted outermost first.
    stages: Vec<Vec<Segment>>,
}

impl SourceMap {
    /// Segments may nest but not cross. Output that none covers is generated, and maps to nothing.
    pub fn new(mut segments: Vec<Segment>) -> Self {
        segments.sort_by_key(|segment| (segment.output.start, std::cmp::Reverse(segment.output.end)));
        Self { stages: vec![segments] }
    }

    /// Applies edits that do not overlap. A replacement maps to what it replaced. An insertion maps
    /// to its place, except at the very end of the text, where it is generated code.
    pub fn rewrite(text: &str, mut edits: Vec<TextEdit>) -> (String, Self) {
        edits.sort_by_key(|edit| edit.span);
        let (mut segments, mut read, mut written) = (Vec::new(), 0, 0);
        let mut emit = |source: Span, length: usize, verbatim| {
            let output = Span::new(written, written + length);
            written += length;
            if length > 0 && (source.start as usize) < text.len() {
                segments.push(Segment { output, source, verbatim });
            }
        };
        for edit in &edits {
            let kept = Span { start: read, end: edit.span.start };
            emit(kept, kept.range().len(), true);
            emit(edit.span, edit.insert.len(), false);
            read = edit.span.end;
        }
        emit(Span::new(read as usize, text.len()), text.len() - read as usize, true);
        (crate::sketch::apply(text, &edits), Self { stages: vec![segments] })
    }

    /// This map, followed by the map of a further rewrite of its output.
    pub fn then(mut self, later: SourceMap) -> Self {
        self.stages.extend(later.stages);
        self
    }

    /// Where `output` came from, or `None` for generated code.
    pub fn source(&self, output: Span) -> Option<Span> {
        self.stages.iter().rev().try_fold(output, |span, stage| step_back(stage, span))
    }

    /// Where `source` went: its first copy, or `None` if it was dropped.
    pub fn output(&self, source: Span) -> Option<Span> {
        self.stages.iter().try_fold(source, |span, stage| step_forward(stage, span))
    }
}

fn step_forward(stage: &[Segment], span: Span) -> Option<Span> {
    let place = |segments: &[Segment], offset: u32| {
        let byte = Span { start: offset, end: offset + 1 };
        let holders = || segments.iter().enumerate().filter(|(_, segment)| segment.source.contains(byte));
        let (index, segment) =
            holders().find(|(_, segment)| segment.verbatim).or_else(|| holders().next())?;
        let start = segment.output.start + offset - segment.source.start;
        Some((index, if segment.verbatim { Span { start, end: start + 1 } } else { segment.output }))
    };
    let (index, first) = place(stage, span.start)?;
    Some(place(&stage[index..], span.end.saturating_sub(1)).map_or(first, |(_, last)| first.join(last)))
}

fn step_back(stage: &[Segment], span: Span) -> Option<Span> {
    let innermost = |span: Span| {
        let candidates = &stage[..stage.partition_point(|segment| segment.output.start <= span.start)];
        let segment = candidates.iter().rfind(|segment| segment.output.contains(span))?;
        let shift = |offset: u32| offset - segment.output.start + segment.source.start;
        Some(if segment.verbatim {
            Span { start: shift(span.start), end: shift(span.end) }
        } else {
            segment.source
        })
    };
    innermost(span).or_else(|| {
        let first = innermost(Span { start: span.start, end: span.start + 1 })?;
        let last = innermost(Span { start: span.end.saturating_sub(1), end: span.end });
        Some(last.map_or(first, |last| first.join(last)))
    })
}

mod reflection;
mod syntax;

use threadlens_plan::{Sketch, Span, Translation};
use threadlens_wgsl::translate;

/// The translation of a text that must have no findings.
#[track_caller]
fn translation(text: &str) -> Translation {
    let translated = translate(&Sketch::parse(text));
    assert_eq!(translated.findings, [], "{text}");
    translated.translation.expect("a translation")
}

/// The first finding's message, and the text that it points at.
#[track_caller]
fn first_finding(text: &str) -> (String, &str) {
    let finding = translate(&Sketch::parse(text)).findings.into_iter().next().expect(text);
    (finding.message, finding.spans.first().map_or("", |&span| at(text, span)))
}

fn at(text: &str, span: Span) -> &str {
    &text[span.range()]
}

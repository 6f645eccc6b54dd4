//! Findings, for people and for programs.

use std::fmt::Write;

use serde::Serialize;
use threadlens_plan::{Finding, FindingKind, Severity, Span};

use crate::source::Source;

/// A longer line is cut down to the part around the finding.
const WIDEST_LINE: usize = 160;

#[derive(Serialize)]
pub struct Record<'a> {
    kind: FindingKind,
    severity: Severity,
    message: &'a str,
    /// The file of the first line.
    file: String,
    lines: Vec<u32>,
    resource: Option<&'a str>,
    count: Option<u64>,
}

pub fn for_programs<'a>(source: &Source, findings: &'a [Finding]) -> Vec<Record<'a>> {
    let record = |finding: &'a Finding| {
        let places: Vec<_> = finding.spans.iter().map(|span| source.sketch.locate(span.start)).collect();
        let mut lines = Vec::new();
        for place in &places {
            lines.extend((!lines.contains(&place.line)).then_some(place.line));
        }
        Record {
            kind: finding.kind,
            severity: finding.severity,
            message: &finding.message,
            file: source.path_of(places.first().map_or("", |place| place.file)).display().to_string(),
            lines,
            resource: finding.resource.as_deref(),
            count: finding.count,
        }
    };
    findings.iter().map(record).collect()
}

/// Writes to standard error.
pub fn for_people(source: &Source, findings: &[Finding]) {
    for finding in findings {
        let kind = serde_json::to_value(finding.kind).unwrap_or_default();
        let mut text = format!(
            "{}[{}]: {}\n",
            finding.severity.word(),
            kind.as_str().unwrap_or_default(),
            finding.message
        );
        if finding.spans.is_empty() {
            let _ = writeln!(text, " --> {}", source.path.display());
        }
        finding.spans.iter().for_each(|&span| text += &excerpt(source, span));
        if let Some(fix) = &finding.fix {
            let written: Vec<_> = fix
                .edits
                .iter()
                .map(|edit| edit.insert.trim())
                .filter(|text| text.starts_with("//!"))
                .collect();
            let how =
                if written.is_empty() { String::new() } else { format!(": `{}`", written.join("`, `")) };
            let _ = writeln!(text, "  = help: {}{how}", fix.label);
        }
        eprintln!("{}", printable(&text));
    }
}

/// The span's first line, with the span underlined.
fn excerpt(source: &Source, span: Span) -> String {
    let (place, text) = (source.sketch.locate(span.start), &source.sketch.text);
    let (before, after) = text.split_at(text.floor_char_boundary(span.start as usize));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(WIDEST_LINE / 2))..];
    let after = after.lines().next().unwrap_or_default().trim_end();
    let after = &after[..after.floor_char_boundary(WIDEST_LINE - before.len())];
    let [before, marked, after] = [before, &after[..after.floor_char_boundary(span.range().len())], after]
        .map(|part| part.replace('\t', "    "));
    let width = |part: &str| unicode_width::UnicodeWidthStr::width(part);
    let (line, margin) = (place.line, " ".repeat(place.line.to_string().len()));
    format!(
        "{margin}--> {}:{line}:{}\n{margin} |\n{line} | {before}{after}\n{margin} | {}{}\n",
        source.path_of(place.file).display(),
        place.column,
        " ".repeat(width(&before)),
        "^".repeat(width(&marked).max(1))
    )
}

/// Keeps a shader's text from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

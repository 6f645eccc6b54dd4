//! The list below the editor: findings, then the defaults that were guessed.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::{Finding, Fix, Sketch, counted, edits};

use crate::app::App;
use crate::widgets::{button, element, live, nothing, prose, text};

/// More would only be the echoes of the first.
const MOST_ROWS: usize = 50;

pub fn view(app: App) -> AnyView {
    let findings = live(move || {
        let report = app.runtime.report.read();
        let severities = [
            threadlens_plan::Severity::Error,
            threadlens_plan::Severity::Warning,
            threadlens_plan::Severity::Note,
        ];
        let by_severity = severities
            .iter()
            .flat_map(|&severity| report.findings.iter().filter(move |finding| finding.severity == severity));
        let more = report.findings.len().saturating_sub(MOST_ROWS);
        let more = (more > 0)
            .then(|| text("li", "muted", format!("and {}", counted(more as u64, "further finding"))));
        element(
            "ul",
            "",
            by_severity.take(MOST_ROWS).map(|finding| row(app, &report.sketch, finding)).chain(more),
        )
    });
    view! { <div class="findings" role="log" aria-label="Findings" tabindex="0">{findings}{guesses(app)}</div> }.into_any()
}

fn row(app: App, sketch: &Arc<Sketch>, finding: &Finding) -> AnyView {
    // Spans are good only for the text that they were found in.
    let if_current = |action: Box<dyn Fn(&Sketch) + Send + Sync>| {
        let sketch = sketch.clone();
        move || {
            if Arc::ptr_eq(&sketch, &app.sketch.get_untracked()) {
                action(&sketch);
            }
        }
    };
    let place = finding.spans.first().map(|&span| {
        let location = sketch.locate(span.start);
        let label =
            format!("{} {}", if location.file.is_empty() { "line" } else { location.file }, location.line);
        button(label, if_current(Box::new(move |sketch| app.editor.reveal(&sketch.text, span))))
            .class("link")
            .view()
    });
    let fix = finding.fix.clone().map(|Fix { label, edits }| {
        button(label, if_current(Box::new(move |_| app.edit(|_| edits.clone())))).view()
    });
    let severity = finding.severity.word();
    let body = element("p", "", place.into_iter().chain([prose(&finding.message)]).chain(fix));
    element("li", severity, [text("b", "", severity), body])
}

fn guesses(app: App) -> AnyView {
    let messages = Memo::new(move |_| {
        let messages = app.runtime.with_plan(|plan| {
            Some(plan.guesses.iter().map(|guess| guess.message.clone()).collect::<Vec<_>>())
        });
        messages.filter(|_| !app.runtime.is_unplanned()).unwrap_or_default()
    });
    let row = move |message: String| {
        let shown = prose(&message);
        let write = move || {
            let message = message.clone();
            app.edit_plan(move |sketch, plan| {
                plan.guesses
                    .iter()
                    .filter(|guess| guess.message == message)
                    .flat_map(|guess| edits::write_down(sketch, guess))
                    .collect()
            });
        };
        element(
            "li",
            "guess",
            [
                text("b", "", "guess"),
                element("p", "", [shown, button("Write it down", write).class("link").view()]),
            ],
        )
    };
    live(move || {
        if messages.read().is_empty() {
            nothing()
        } else {
            element("ul", "", messages.get().into_iter().map(row))
        }
    })
}

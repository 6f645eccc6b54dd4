//! The list below the editor: findings, then the defaults that were guessed.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::{Finding, Fix, Severity, Sketch, counted, edits};

use crate::app::App;
use crate::runtime::Report;
use crate::widgets::{button, element, live, live_text, nothing, prose, text};

/// More would only be the echoes of the first.
const MOST_ROWS: usize = 50;

pub fn view(app: App) -> AnyView {
    let findings = live(move || {
        let (built, checked) = (app.runtime.report.read(), app.inspector.report.read());
        let mut all = merged(&built, checked.as_ref());
        let more = all.split_off(all.len().min(MOST_ROWS)).len();
        let more = (more > 0)
            .then(|| text("li", "muted", format!("and {}", counted(more as u64, "further finding"))));
        element("ul", "", all.into_iter().map(|(sketch, finding)| row(app, sketch, finding)).chain(more))
    });
    let status = element("p", "check-status", [live_text(move || app.inspector.status.get())]);
    view! { <div class="findings" role="log" aria-label="Findings" tabindex="0">{findings}{guesses(app)}</div>{status} }.into_any()
}

/// The compiler's and the engine's findings with the checker's, the most severe first, each with its text.
pub fn merged<'a>(built: &'a Report, checked: Option<&'a Report>) -> Vec<(&'a Arc<Sketch>, &'a Finding)> {
    let mut all = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        for report in [built].into_iter().chain(checked) {
            let is_new =
                |finding: &&Finding| std::ptr::eq(report, built) || !built.findings.contains(finding);
            let findings =
                report.findings.iter().filter(|finding| finding.severity == severity).filter(is_new);
            all.extend(findings.map(|finding| (&report.sketch, finding)));
        }
    }
    all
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
        button(label.replace('`', ""), if_current(Box::new(move |_| app.edit(|_| edits.clone())))).view()
    });
    // A race has two threads, each with its own place, and the first of either is the main one.
    let threads = finding.threads.iter().enumerate().map(|(index, &thread)| {
        let mut spans = finding.spans.clone();
        spans.rotate_left(index.min(finding.spans.len().saturating_sub(1)));
        let debug = if_current(Box::new(move |_| app.inspector.debug(app, thread, spans.clone())));
        button(if index == 0 { "Debug" } else { "Debug the other thread" }, debug).class("link").view()
    });
    let severity = finding.severity.word();
    let body = element("p", "", place.into_iter().chain([prose(&finding.message)]).chain(fix).chain(threads));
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

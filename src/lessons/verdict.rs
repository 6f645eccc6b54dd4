//! What checking an answer came to.

use leptos::prelude::*;
use threadlens_exercise::{Fault, Grade, Mismatch, Writer};
use threadlens_plan::{Language, Span, Tone, View, counted};

use crate::app::App;
use crate::board::fold_width;
use crate::browser::put_picture;
use crate::widgets::{button, effect, element, prose, text};

const WRONG: [u8; 4] = [213, 94, 0, 255];
const RIGHT: [u8; 4] = [128, 128, 128, 48];

pub fn view(app: App, grade: &Grade) -> AnyView {
    match grade {
        Grade::Passed { trials } => {
            text("p", "passed", format!("✓ Correct, on {} of inputs.", counted(*trials as u64, "set")))
        }
        Grade::Broken(why) => {
            element("p", "failed", [prose(&format!("This exercise cannot be checked. {why}"))])
        }
        Grade::Failed { trial, fault } => {
            let opening = if trial.is_empty() {
                "Not yet.".to_owned()
            } else {
                format!("Right for these inputs, but not with `{trial}`.")
            };
            let Fault { finding, mismatch } = &**fault;
            let finding = finding.iter().map(|finding| {
                let despite = (mismatch.is_none() && finding.severity != threadlens_plan::Severity::Error)
                    .then(|| {
                        text("span", "", " The output is right here, but another GPU may get it wrong.")
                    });
                element(
                    "p",
                    "",
                    finding
                        .spans
                        .first()
                        .map(|&span| line(app, span))
                        .into_iter()
                        .chain([prose(&finding.message)])
                        .chain(despite),
                )
            });
            let mismatch = mismatch
                .iter()
                .map(|(mismatch, writer)| wrong_output(app, mismatch, writer, trial.is_empty()));
            element(
                "div",
                "stack",
                [element("p", "failed", [prose(&opening)])].into_iter().chain(mismatch).chain(finding),
            )
        }
    }
}

/// A verdict is dropped when the text changes, so its spans always hold.
fn line(app: App, span: Span) -> AnyView {
    let sketch = app.sketch.get_untracked();
    button(format!("line {}", sketch.locate(span.start).line), move || app.editor.reveal(&sketch.text, span))
        .class("link")
        .view()
}

fn wrong_output(app: App, mismatch: &Mismatch, writer: &Writer, is_on_screen: bool) -> AnyView {
    let first =
        mismatch.wrong.first().map(|&cell| format!(" {} ", mismatch.describe(cell))).unwrap_or_default();
    let mut words = vec![prose(&format!("{}{first}", mismatch.summary()))];
    match writer.clone() {
        Writer::Thread { thread, id, span } => {
            let choose = move || {
                app.threads.choose_pass(thread.pass);
                app.threads.choose_thread(thread.thread);
            };
            let name = format!("Thread {id}");
            let who =
                if is_on_screen { button(name, choose).class("link").view() } else { text("span", "", name) };
            words.extend([who, text("span", "", "wrote it, on "), line(app, span)]);
        }
        Writer::Nobody => words.push(text("span", "", "No thread wrote it.")),
        Writer::Unknown => {}
    }
    element("div", "stack", [element("p", "", words), pictures(app, mismatch)])
}

/// The target, the answer and where they differ, in the layer of the first wrong cell.
fn pictures(app: App, Mismatch { form, extent, target, actual, wrong, .. }: &Mismatch) -> AnyView {
    let width = if extent[1..] == [1, 1] { fold_width(extent[0], 1) } else { extent[0] };
    let extent = [width, (extent[0] * extent[1]).div_ceil(width), extent[2]];
    let layer_cells = u64::from(extent[0]) * u64::from(extent[1]);
    let layer = wrong.first().map_or(0, |first| first / layer_cells);
    let mut view = View::whole(0, extent, layer as u32, Tone::default());
    let bytes = view.bytes(form);
    let [target, actual] = [target, actual].map(|all| &all[bytes.start as usize..bytes.end as usize]);
    let (target, range) = view.picture(form, target);
    view.tone.range = Some(range);
    let (actual, mut marks) = (view.picture(form, actual).0, target.clone());
    for (pixel, cell) in
        marks.rgba.as_chunks_mut().0.iter_mut().zip(layer * layer_cells..).filter(|(pixel, _)| pixel[3] > 0)
    {
        *pixel = if wrong.binary_search(&cell).is_ok() { WRONG } else { RIGHT };
    }
    let is_y_up = app.sketch.get_untracked().language() == Language::Hlsl && form.extent()[1] > 1;
    let figure = |(caption, mut picture): (&'static str, threadlens_plan::Picture)| {
        if is_y_up {
            picture.flip_vertically();
        }
        let canvas = NodeRef::<leptos::html::Canvas>::new();
        effect(move || canvas.get().iter().for_each(|canvas| put_picture(canvas, &picture)));
        element(
            "figure",
            "",
            [
                view! { <canvas node_ref=canvas role="img" aria-label=caption /> }.into_any(),
                text("figcaption", "muted", caption),
            ],
        )
    };
    element("div", "compared", [("Target", target), ("Yours", actual), ("Wrong", marks)].map(figure))
}

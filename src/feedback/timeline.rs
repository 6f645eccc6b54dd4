//! Where the time goes between inputs and outputs on the CPU, with three ways to wait for the GPU.

use leptos::prelude::*;
use threadlens_protocol::glsl::Measure;

use super::{NEEDS_RESULT, block, duration, has_result};
use crate::app::App;
use crate::browser::spawn;
use crate::widgets::{button, effect, element, live, nothing, prose, text};

const STEPS: [&str; 4] = ["upload", "draw", "wait", "read-back"];
const WAIT: usize = 2;
const FENCE: usize = 2;
/// Each way to wait, and what to look for in its bar.
const WAYS: [(&str, &str); 3] = [
    ("flush", "`flush` only sends the commands, so the read-back blocks until the GPU is done."),
    ("finish", "`finish` should block until the GPU is done, but some browsers treat it as a flush."),
    (
        "fence",
        "A fence is polled, so the thread is free while it waits (hatched) and the read-back only copies.",
    ),
];

#[derive(Clone)]
enum State {
    Unmeasured,
    Measuring,
    Measured(Result<[[f64; 4]; 3], String>),
}

pub fn view(app: App) -> AnyView {
    let state = RwSignal::new(State::Unmeasured);
    effect(move || {
        app.runtime.loaded.track();
        state.set(State::Unmeasured);
    });
    let measure = move || match state.get_untracked() {
        State::Measuring => {}
        _ if !has_result(app) => state.set(State::Measured(Err(NEEDS_RESULT.to_owned()))),
        _ => {
            app.runtime.pause();
            state.set(State::Measuring);
            spawn(async move {
                let measured = app.runtime.ask_webgl(&Measure).await;
                if matches!(state.try_get_untracked(), Some(State::Measuring)) {
                    state.set(State::Measured(measured));
                }
            });
        }
    };
    let status = live(move || match state.get() {
        State::Unmeasured => {
            text("span", "muted", "Times one frame, from its inputs on the CPU to its outputs on the CPU.")
        }
        State::Measuring => text("span", "muted", "Measuring…"),
        State::Measured(Ok(_)) => {
            text("span", "muted", "Mean times on the calling thread. Only the fence leaves it free.")
        }
        State::Measured(Err(reason)) => prose(&reason),
    });
    let status = view! { <span role="status">{status}</span> }.into_any();
    let result =
        live(move || if let State::Measured(Ok(times)) = state.get() { table(times) } else { nothing() });
    element("div", "timeline", [element("div", "row", [button("Measure", measure).view(), status]), result])
}

fn table(times: [[f64; 4]; 3]) -> AnyView {
    let longest = times.iter().map(|steps| steps.iter().sum()).fold(f64::MIN_POSITIVE, f64::max);
    let row = |(way, steps): (usize, [f64; 4])| {
        let is_free = |step: usize| (way, step) == (FENCE, WAIT);
        let segment = |step: usize| {
            let class = format!("hue-{step}{}", if is_free(step) { " free" } else { "" });
            block(
                class,
                steps[step] / longest,
                format!("{}: {}", STEPS[step], duration(steps[step])),
                nothing(),
            )
        };
        let blocked = (0..4).filter(|&step| !is_free(step)).map(|step| steps[step]).sum();
        let bar = element("td", "lane", [element("div", "blocks", (0..4).map(segment))]);
        let cells = steps.into_iter().chain([blocked]).map(|time| text("td", "", duration(time)));
        element("tr", "", [text("th", "", WAYS[way].0), bar].into_iter().chain(cells))
    };
    let swatches = ["swatch hue-0", "swatch hue-1", "swatch hue-2", "swatch hue-3"];
    let steps = swatches
        .into_iter()
        .zip(STEPS)
        .map(|(class, step)| element("th", "", [element("i", class, []), text("span", "", step)]));
    let headings = [text("th", "", "with"), text("th", "", "timeline")]
        .into_iter()
        .chain(steps)
        .chain([text("th", "", "blocked")]);
    let head = element("thead", "", [element("tr", "", headings)]);
    let table = element("table", "", [head, element("tbody", "", times.into_iter().enumerate().map(row))]);
    element(
        "div",
        "",
        [table, element("ul", "muted", WAYS.map(|(_, lesson)| element("li", "", [prose(lesson)])))],
    )
}

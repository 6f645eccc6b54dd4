//! The vertex shader beside a WGSL kernel that does the same work.

use leptos::prelude::*;
use threadlens_plan::{thousands, volume};
use threadlens_protocol::glsl::{OutlineTwin, Twin};

use super::comparison::{CPU, ENGINES, Row, compare};
use super::{NEEDS_RESULT, chart, duration, has_result};
use crate::app::App;
use crate::browser::spawn;
use crate::shell::Topic;
use crate::widgets::{button, effect, element, live, nothing, prose, text, when};

#[derive(Clone, Default)]
struct Comparison {
    /// Tells a comparison that another has replaced it.
    number: u32,
    rows: Vec<Row>,
    is_running: bool,
    failure: Option<String>,
}

pub fn view(app: App) -> AnyView {
    let has_twin = move || app.sketch.read().twin_file().is_some();
    element(
        "div",
        "twin",
        [when(has_twin, move || comparison(app)), when(move || !has_twin(), move || invitation(app))],
    )
}

fn invitation(app: App) -> AnyView {
    let add = move || {
        spawn(async move {
            match app.runtime.ask_webgl(&OutlineTwin).await {
                Ok(kernel) => app.edit(|sketch| vec![sketch.put_file("twin.wgsl", &kernel)]),
                Err(reason) => app.notices.show(Topic::Opening, reason),
            }
        });
    };
    let words = "A twin is a WGSL kernel that does the same work, with buffers named as the attributes and outputs are. \
                 It goes at the end of this sketch, to be checked and timed against the vertex shader.";
    element("div", "row", [button("Add a twin", add).view(), element("p", "muted", [prose(words)])])
}

fn comparison(app: App) -> AnyView {
    let state = RwSignal::new(Comparison::default());
    let clear = move || {
        state.update(|state| *state = Comparison { number: state.number + 1, ..Comparison::default() })
    };
    effect(move || {
        app.sketch.track();
        clear();
    });
    let start = move || {
        clear();
        if !has_result(app) {
            return state.update(|state| state.failure = Some(NEEDS_RESULT.to_owned()));
        }
        app.runtime.pause();
        state.update(|state| state.is_running = true);
        let number = state.read_untracked().number;
        let amend = move |change: &dyn Fn(&mut Comparison)| {
            state.try_update(|state| (state.number == number).then(|| change(state))).flatten().is_some()
        };
        spawn(async move {
            let outcome = compare(app, |row| amend(&|state| state.rows.push(row.clone()))).await;
            amend(&|state| (state.is_running, state.failure) = (false, outcome.clone().err()));
        });
    };
    let status = live(move || prose(&summary(&state.read())));
    let status = view! { <p role="status" class="grow">{status}</p> }.into_any();
    let open = button("Open the twin by itself", move || spawn(open_twin(app))).class("link").view();
    let results = live(move || match state.read().rows.as_slice() {
        [] => nothing(),
        rows => {
            let charts = [chart::view("Without read-back", rows, 0), chart::view("With read-back", rows, 1)];
            element("div", "results", charts.into_iter().chain([table(rows)]))
        }
    });
    element("div", "", [element("div", "row", [button("Compare", start).view(), status, open]), results])
}

async fn open_twin(app: App) {
    let cells = untrack(|| volume(app.threads.grid.get().launch.threads()));
    let call = Twin {
        text: app.sketch.get_untracked().text.clone(),
        side: (cells as u32).isqrt().max(1),
        loads: false,
    };
    match app.runtime.ask_webgl(&call).await {
        Ok(trial) => crate::document::open_file(
            app,
            "twin.wgsl".to_owned(),
            &trial.wgsl,
            app.document.attachments.files.get_untracked(),
        ),
        Err(reason) => app.notices.show(Topic::Opening, reason),
    }
}

fn summary(Comparison { rows, is_running, failure, .. }: &Comparison) -> String {
    if let Some(failure) = failure {
        return failure.clone();
    } else if *is_running {
        return "Comparing…".to_owned();
    } else if rows.is_empty() {
        return "Runs the vertex shader and its twin on 256 to 1,048,576 threads, and checks that they agree.".to_owned();
    }
    let agreement = match rows.iter().map(|row| row.difference).fold(0.0, f64::max) {
        0.0 => "exactly".to_owned(),
        worst => format!("to {} digits", -worst.log10() as u32),
    };
    let verdict = |engine: usize| {
        if rows[0].times[engine].is_none() {
            return format!("{} cannot run it here.", ENGINES[engine]);
        }
        let ahead = match [0, 1].map(|which| lead(rows, engine, which).map(thousands)) {
            [None, None] => "never stays ahead of the CPU".to_owned(),
            [Some(from), None] => format!("beats the CPU from {from} threads, but not with read-back"),
            [None, Some(from)] => format!("beats the CPU only with read-back, from {from} threads"),
            [Some(from), Some(with)] => {
                format!("beats the CPU from {from} threads, or {with} with read-back")
            }
        };
        format!("{} {ahead}.", ENGINES[engine])
    };
    format!("The results agree {agreement}. {} {}", verdict(0), verdict(1))
}

/// From which size on an engine stays ahead of the CPU, among the sizes that both ran.
fn lead(rows: &[Row], engine: usize, which: usize) -> Option<u32> {
    let races =
        rows.iter().filter_map(|row| Some((row.threads, row.times[engine]?[which] < row.times[CPU]?[which])));
    races.rev().take_while(|&(_, wins)| wins).last().map(|(threads, _)| threads)
}

fn table(rows: &[Row]) -> AnyView {
    let cell = |times: Option<[f64; 2]>| {
        text("td", "", times.map_or("–".to_owned(), |times| times.map(duration).join(" / ")))
    };
    let row = |row: &Row| {
        element("tr", "", [text("th", "", thousands(row.threads))].into_iter().chain(row.times.map(cell)))
    };
    let headings = ["threads"].into_iter().chain(ENGINES).map(|heading| text("th", "", heading));
    let parts = [
        text("caption", "", "Without / with read-back, as the page waits for it"),
        element("thead", "", [element("tr", "", headings)]),
        element("tbody", "", rows.iter().map(row)),
    ];
    element("table", "", parts)
}

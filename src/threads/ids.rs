//! The chosen thread's IDs, with each formula worked in its numbers.

use leptos::prelude::*;
use threadlens_plan::{Launch, Thread};

use super::grids::triple;
use super::naming::{Names, Naming};
use super::{Colouring, Grid, waves};
use crate::app::App;
use crate::board::{Cell, is_within};
use crate::widgets::{choice, element, live, select, text, when};

pub fn ids_panel(app: App) -> AnyView {
    let threads = &app.threads;
    let colour = live(move || {
        let Names { group, local, index, global, .. } = threads.naming.get().names();
        let options = ["nothing", group, local, index, global, "SIMD wave"].map(str::to_owned).to_vec();
        select(
            "Colour by",
            options,
            move || threads.colouring.get() as usize,
            move |index| threads.colouring.set(Colouring::ALL[index]),
        )
    });
    let is_by_wave = move || threads.colouring.get() == Colouring::Wave;
    let controls = [
        choice("Names", Naming::ALL, threads.naming),
        colour,
        when(is_by_wave, move || choice("Lanes", waves::LANES, threads.lanes)),
        crate::projector::tools(app),
    ];
    let worked = live(move || {
        worked(threads.grid.get(), threads.chosen.get(), &threads.naming.get().names(), threads.cell_noun())
    });
    let worked = view! { <div aria-live="polite" aria-atomic="true">{worked}</div> }.into_any();
    element(
        "div",
        "ids",
        [element("div", "row", controls), worked, when(is_by_wave, move || waves::view(app))],
    )
}

fn worked(Grid { launch, target, .. }: Grid, global: Cell, names: &Names, noun: &str) -> AnyView {
    let thread = launch.thread_at(global);
    if !launch.contains(thread) {
        let needed = [0, 1, 2].map(|axis| launch.groups[axis].max(thread.group[axis] + 1));
        let message = format!(
            "No thread has the ID {}, so this {noun} is left out. It would belong to group {}, which takes {} groups; the dispatch has {}.",
            triple(global),
            triple(thread.group),
            triple(needed),
            triple(launch.groups)
        );
        return text("p", "key left-out", message);
    }
    let (group, local, plain) = (
        |words: String| text("span", "group", words),
        |words: String| text("span", "local", words),
        |words: &str| text("span", "", words),
    );
    let global_sum = |[id, size, offset]: [String; 3]| {
        vec![group(id), plain(" × "), plain(&size), plain(" + "), local(offset)]
    };
    let formula = |parts: Vec<AnyView>| element("span", "formula", [plain("= ")].into_iter().chain(parts));
    let note = |words: String| vec![text("span", "muted", words)];
    let rows = [
        (names.groups, "", triple(launch.groups), note("groups in the dispatch".to_owned())),
        (names.group, "group", triple(thread.group), note("which group".to_owned())),
        (
            names.local,
            "local",
            triple(thread.local),
            note(format!("where in that group, whose {} is {}", names.size, triple(launch.size))),
        ),
        (
            names.global,
            "",
            triple(global),
            vec![
                formula(global_sum([thread.group, launch.size, thread.local].map(triple))),
                formula(global_sum([names.group, names.size, names.local].map(str::to_owned))),
            ],
        ),
        (
            names.index,
            "",
            launch.local_index(thread).to_string(),
            index_sums(&launch, thread).into_iter().map(formula).collect(),
        ),
    ];
    let row = |(name, class, value, working): (&str, &'static str, String, Vec<AnyView>)| {
        element(
            "tr",
            "",
            [text("th", class, name), text("td", "value", value), element("td", "working", working)],
        )
    };
    let is_spare = target.is_some_and(|target| !is_within(global, target));
    let spare = is_spare.then(|| {
        text("p", "key spare", format!("This thread is spare: it runs, but there is no {noun} at its ID."))
    });
    element("div", "", spare.into_iter().chain([element("table", "", [element("tbody", "", rows.map(row))])]))
}

/// The flattened index in numbers, then in letters.
fn index_sums(launch: &Launch, thread: Thread) -> [Vec<AnyView>; 2] {
    let sum = |[x, y, z]: [String; 3], [width, height]: [String; 2]| {
        let local = |words| text("span", "local", words);
        vec![
            local(z),
            text("span", "", format!(" × {width} × {height} + ")),
            local(y),
            text("span", "", format!(" × {width} + ")),
            local(x),
        ]
    };
    let numbers =
        sum(thread.local.map(|along| along.to_string()), [0, 1].map(|axis| launch.size[axis].to_string()));
    [numbers, sum(["x", "y", "z"].map(str::to_owned), ["width", "height"].map(str::to_owned))]
}

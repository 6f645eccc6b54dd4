//! The group's threads with their values and masks, and its shared memory.

use leptos::prelude::*;
use threadlens_plan::Thread;
use threadlens_plan::inspection::{Lane, Motion, SharedVariable, Stop};

use super::Debugger;
use crate::board::{Cell, Scene};
use crate::inspector::cells::{Cells, legend};
use crate::inspector::frame::line_name;
use crate::widgets::{element, live, live_text, nothing, select, text, when};

const TAKEN: [u8; 4] = [0, 158, 115, 150];
const NOT_TAKEN: [u8; 4] = [230, 159, 0, 90];

pub(super) fn threads(debugger: Debugger) -> AnyView {
    let app = debugger.app;
    let cells = Cells::new(move || debugger.stop().map_or([1; 3], |stop| stop.launch.size));
    let chosen = move || debugger.stop().map_or([0; 3], |stop| stop.position.thread.thread.local);
    let choose = move |local| app.threads.choose_thread(Thread { local, ..untrack(|| app.threads.thread()) });
    let draw = move |scene: &mut Scene| {
        let Some(stop) = debugger.stop() else { return };
        draw_lanes(scene, cells, &stop, app.layout.is_dark.get());
        scene.ring(chosen(), [1; 3], scene.palette.local);
    };
    let field = view! {
        <input
            type="text"
            spellcheck="false"
            autocapitalize="off"
            aria-label="Expression shown for all threads"
            placeholder=move || debugger.stop().map(|stop| stop.shown.clone())
            prop:value=move || debugger.shown.get()
            on:change=move |event| {
                debugger.shown.set(event_target_value(&event));
                debugger.go(Motion::Stay);
            }
        />
    };
    let readout = move || {
        let (stop, index) = (debugger.stop()?, cells.index(cells.hovered.get()?));
        let state = match stop.lanes.get(index)? {
            Lane::Active => "active",
            Lane::Taken => "takes the branch",
            Lane::NotTaken => "skips the branch",
            Lane::Masked => "masked off",
            Lane::Absent => "its wave is not here",
        };
        Some(text("span", "", format!("Thread {index}, {state}: {}", stop.values.get(index)?)))
    };
    let key = move || debugger.stop().map_or_else(nothing, |stop| legend(&stop.heat.range));
    let parts = [
        element(
            "div",
            "caption",
            [text("h3", "", "All threads"), field.into_any(), live(move || readout().unwrap_or_else(key))],
        ),
        cells.view(app, "The threads of the group", chosen, choose, draw),
    ];
    element("section", "lanes", parts)
}

fn draw_lanes(scene: &mut Scene, cells: Cells, stop: &Stop, is_dark: bool) {
    let lane = |cell| stop.lanes.get(cells.index(cell)).copied().unwrap_or(Lane::Absent);
    if stop.lanes.iter().any(|lane| matches!(lane, Lane::Taken | Lane::NotTaken))
        && stop.heat.shades.is_empty()
    {
        scene.cells(&|cell| match lane(cell) {
            Lane::Taken => TAKEN,
            Lane::NotTaken => NOT_TAKEN,
            _ => [0; 4],
        });
    }
    cells.draw_values(scene, &stop.heat, &stop.values);
    let veil = if is_dark { [24, 28, 37, 205] } else { [255, 255, 255, 205] };
    scene.cells(&|cell| if matches!(lane(cell), Lane::Masked | Lane::Absent) { veil } else { [0; 4] });
    scene.borders([1; 3], stop.launch.size, "#80808040", 1.0);
}

pub(super) fn shared(debugger: Debugger) -> AnyView {
    let names = Memo::new(move |_| {
        let stop = debugger.stop();
        stop.iter().flat_map(|stop| &stop.shared).map(|variable| variable.name.clone()).collect::<Vec<_>>()
    });
    when(move || !names.read().is_empty(), move || shared_board(debugger, names))
}

fn shared_board(debugger: Debugger, names: Memo<Vec<String>>) -> AnyView {
    let (app, which, picked) = (debugger.app, RwSignal::new(0), RwSignal::new([0; 3]));
    let with = move |read: &mut dyn FnMut(&Stop, &SharedVariable)| {
        if let Some(stop) = debugger.stop() {
            stop.shared.get(which.get()).or(stop.shared.first()).inspect(|variable| read(&stop, variable));
        }
    };
    let cells = Cells::new(move || {
        let mut extent = [1; 3];
        with(&mut |_, variable| extent = variable.extent);
        extent
    });
    let draw = move |scene: &mut Scene| {
        with(&mut |stop, variable| {
            cells.draw_values(scene, &variable.heat, &variable.values);
            let own = stop.launch.local_index(stop.position.thread.thread);
            let written = variable
                .writers
                .iter()
                .enumerate()
                .filter(|(_, write)| write.is_some_and(|write| write.local_index == own));
            written
                .take(64)
                .for_each(|(index, _)| scene.ring(cells.cell(index), [1; 3], scene.palette.local));
        })
    };
    let readout = move || {
        let mut words = String::new();
        with(&mut |_, variable| {
            words = describe(debugger, variable, cells.index(cells.hovered.get().unwrap_or(picked.get())))
        });
        words
    };
    let title = live(move || match names.get() {
        names if names.len() == 1 => text("code", "", &names[0]),
        names => element(
            "span",
            "unlabelled",
            [select("Shared variable", names, move || which.get(), move |index| which.set(index))],
        ),
    });
    let choose = move |cell: Cell| picked.set(cell);
    let parts = [
        element(
            "div",
            "caption",
            [text("h3", "", "Shared"), title, element("span", "", [live_text(readout)])],
        ),
        cells.view(app, "Shared memory", move || picked.get(), choose, draw),
    ];
    element("section", "shared", parts)
}

fn describe(debugger: Debugger, variable: &SharedVariable, index: usize) -> String {
    let Some(value) = variable.values.get(index) else { return String::new() };
    match variable.writers[index] {
        Some(write) => format!(
            "[{index}] = {value}, by thread {} on {}{}",
            write.local_index,
            line_name(debugger.app, write.span),
            if write.is_recent { ", no barrier since" } else { "" }
        ),
        None => format!("[{index}] is not written yet"),
    }
}

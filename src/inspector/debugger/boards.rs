//! The group's threads with their values and masks, and its shared memory.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::inspection::{Lane, Motion, SharedVariable, Stop};
use threadlens_plan::{Thread, unflatten};

use super::Debugger;
use super::grid::{Grid, Value};
use crate::inspector::frame::line_name;
use crate::inspector::heat::legend;
use crate::widgets::{element, live, live_text, nothing, select, text, when};

fn own_index(stop: &Stop) -> u32 {
    stop.launch.local_index(stop.position.thread.thread)
}

/// Its class, and the same in words.
fn state(lane: Lane) -> (&'static str, &'static str) {
    match lane {
        Lane::Active => ("", "active"),
        Lane::Taken => ("taken", "the condition is true"),
        Lane::NotTaken => ("not-taken", "the condition is false"),
        Lane::Masked => ("masked", "masked off"),
        Lane::Absent => ("masked", "its whole wave skips this"),
    }
}

pub(super) fn threads(debugger: Debugger) -> AnyView {
    let threads = &debugger.app.threads;
    let grid = Grid {
        label: "The threads of the group",
        extent: Memo::new(move |_| debugger.stop().map_or([1; 3], |stop| stop.launch.size)),
        chosen: Memo::new(move |_| debugger.stop().map_or(0, |stop| own_index(&stop) as usize)),
        hovered: RwSignal::new(None),
    };
    let choose = move |index: usize| {
        let local = unflatten(index as u64, grid.extent.get_untracked());
        threads.choose_thread(Thread { local, ..untrack(|| threads.thread()) });
    };
    let values = move || {
        let Some(stop) = debugger.stop() else { return Vec::new() };
        let shade = |index: usize| stop.heat.shades.get(index).copied().unwrap_or(0);
        let value = |(index, (text, &lane)): (usize, (&String, _))| Value {
            text: text.clone(),
            shade: shade(index),
            class: state(lane).0,
        };
        stop.values.iter().zip(&stop.lanes).enumerate().map(value).collect()
    };
    let field = view! {
        <input
            type="text"
            spellcheck="false"
            autocapitalize="off"
            aria-label="Expression shown for all threads"
            placeholder=move || debugger.stop().map(|stop| if stop.shown.is_empty() { "the condition".to_owned() } else { stop.shown.clone() })
            prop:value=move || debugger.shown.get()
            on:change=move |event| {
                debugger.shown.set(event_target_value(&event));
                debugger.go(Motion::Stay);
            }
        />
    };
    let readout = move || {
        let (stop, index) = (debugger.stop()?, grid.hovered.get().unwrap_or(grid.chosen.get()));
        let active = stop.lanes.iter().filter(|lane| !matches!(lane, Lane::Masked | Lane::Absent)).count();
        Some(format!(
            "{active} of {} active. Index {index}: {}.",
            stop.lanes.len(),
            state(*stop.lanes.get(index)?).1
        ))
    };
    let key = live(move || debugger.stop().map_or_else(nothing, |stop| legend(&stop.heat.range)));
    let parts = [
        element("div", "caption", [text("h3", "", "All threads"), field.into_any(), key]),
        grid.view(values, choose),
        element("output", "", [live_text(move || readout().unwrap_or_default())]),
    ];
    element("section", "lanes", parts)
}

pub(super) fn shared(debugger: Debugger) -> AnyView {
    let names = Memo::new(move |_| {
        let stop = debugger.stop();
        stop.iter().flat_map(|stop| &stop.shared).map(|variable| variable.name.clone()).collect::<Vec<_>>()
    });
    when(move || !names.read().is_empty(), move || shared_grid(debugger, names))
}

fn shared_grid(debugger: Debugger, names: Memo<Vec<String>>) -> AnyView {
    let (which, picked) = (RwSignal::new(0), RwSignal::new(0));
    let current = move || -> Option<(Arc<Stop>, usize)> {
        let stop = debugger.stop()?;
        let index = which.get().min(stop.shared.len().checked_sub(1)?);
        Some((stop, index))
    };
    let grid = Grid {
        label: "The cells of shared memory",
        extent: Memo::new(move |_| current().map_or([1; 3], |(stop, index)| stop.shared[index].extent)),
        chosen: Memo::new(move |_| picked.get()),
        hovered: RwSignal::new(None),
    };
    let values = move || {
        let Some((stop, index)) = current() else { return Vec::new() };
        let SharedVariable { values, heat, writers, .. } = &stop.shared[index];
        let class = |cell: usize| match writers[cell] {
            None => "masked",
            Some(write) if write.local_index == own_index(&stop) => "own",
            Some(_) => "",
        };
        values
            .iter()
            .enumerate()
            .map(|(cell, text)| Value { text: text.clone(), shade: heat.shades[cell], class: class(cell) })
            .collect()
    };
    let readout = move || {
        let ((stop, index), cell) = (current()?, grid.hovered.get().unwrap_or(picked.get()));
        Some(match stop.shared[index].writers.get(cell)? {
            Some(write) => {
                let since = if write.is_recent { ", no barrier since" } else { "" };
                format!(
                    "[{cell}] by index {} on {}{since}.",
                    write.local_index,
                    line_name(debugger.app, write.span)
                )
            }
            None => format!("[{cell}] is not written yet."),
        })
    };
    let title = live(move || match names.get() {
        names if names.len() == 1 => text("code", "", &names[0]),
        names => {
            let choose = move |index| {
                which.set(index);
                picked.set(0);
            };
            element("span", "unlabelled", [select("Shared variable", names, move || which.get(), choose)])
        }
    });
    let key =
        live(move || current().map_or_else(nothing, |(stop, index)| legend(&stop.shared[index].heat.range)));
    let parts = [
        element("div", "caption", [text("h3", "", "Shared"), title, key]),
        grid.view(values, move |cell| picked.set(cell)),
        element("output", "", [live_text(move || readout().unwrap_or_default())]),
    ];
    element("section", "shared", parts)
}

//! The contents of buffers and textures: as a table, a plot or a diagram of their layout.

mod canvas;
mod export;
mod layout;
mod part;
mod plot;
mod table;

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::{Form, ResourceId};

use self::part::Part;
use crate::app::App;
use crate::browser::{now, sleep};
use crate::runtime::Activity;
use crate::widgets::{button, element, keyed, live, nothing, select, text, when};

/// While a sketch plays, a view rests at least this long between reads.
const LEAST_REST_MILLISECONDS: f64 = 100.0;
/// It also rests this many times as long as its last read took.
const REST_FACTOR: f64 = 9.0;
const MOST_REST_MILLISECONDS: f64 = 1000.0;
const NAP_MILLISECONDS: i32 = 25;

/// The choices that outlast the panel.
#[derive(Default)]
pub struct Data {
    /// The row that the user picked in the table.
    pub chosen: RwSignal<Option<Chosen>>,
    /// The label of the part that is shown.
    part: RwSignal<String>,
    mode: RwSignal<usize>,
}

/// A texel or element of a resource of the loaded plan.
#[derive(Clone, Copy, PartialEq)]
pub struct Chosen {
    pub resource: ResourceId,
    /// Its flat index in its array or texture.
    pub element: u64,
    /// Its first byte in the resource, which tells the arrays of one struct apart.
    pub offset: u64,
}

impl Data {
    pub fn forget_selection(&self) {
        self.chosen.set(None);
        self.part.set(String::new());
    }
}

type Mode = (&'static str, fn(App, Arc<Part>) -> AnyView);

const LAYOUT: usize = 3;
const MODES: [Mode; 4] = [
    ("Table", table::view),
    ("Line plot", plot::line),
    ("Scatter plot", plot::scatter),
    ("Layout", layout::view),
];

pub fn panel(app: App) -> AnyView {
    let parts = Memo::new(move |_| {
        app.runtime.loaded.get().map(|loaded| Part::all(&loaded.plan)).unwrap_or_default()
    });
    let position = move || {
        let (parts, label) = (parts.read(), app.data.part.get());
        let loaded = app.runtime.loaded.get();
        let shown = loaded.as_ref().and_then(|loaded| loaded.plan.show);
        let is_output =
            |part: &Part| loaded.as_ref().is_some_and(|loaded| loaded.plan.changes(part.resource));
        let find = |is_it: &dyn Fn(&Part) -> bool| parts.iter().position(|part| is_it(part));
        let is_array = |part: &Part| matches!(part.form, Form::Buffer { .. }) && part.rows() > 1;
        (find(&|part| part.label == label))
            .or_else(|| find(&|part| is_array(part) && Some(part.resource) == shown))
            .or_else(|| find(&|part| is_array(part) && is_output(part)))
            .or_else(|| find(&is_array))
            .or_else(|| find(&|part| Some(part.resource) == shown))
            .unwrap_or_default()
    };
    let part = Memo::new(move |_| parts.read().get(position()).cloned());
    let is_uniform = move || part.get().is_some_and(|part| !part.form.holds_data());
    let mode = move || if is_uniform() { LAYOUT } else { app.data.mode.get() };

    let labels = move || parts.read().iter().map(|part| part.label.clone()).collect::<Vec<_>>();
    let choose = move |index: usize| app.data.part.set(untrack(labels).swap_remove(index));
    let resources = keyed(
        move || labels().join("\n"),
        move || element("span", "unlabelled", [select("Data of", labels(), position, choose)]),
    );
    let modes = when(
        move || !is_uniform(),
        move || {
            let tab = |(index, (name, _)): (usize, Mode)| {
                button(name, move || app.data.mode.set(index))
                    .pressed(move || app.data.mode.get() == index)
                    .view()
            };
            let show = move || {
                let name = part.get_untracked().map(|part| part.resource_name.clone());
                app.threads.shown_choice.set(name);
            };
            element(
                "span",
                "row",
                [
                    element("span", "segments", MODES.into_iter().enumerate().map(tab)),
                    button("Show as image", show).view(),
                ],
            )
        },
    );
    let identity = move || format!("{} {}", mode(), part.get().map_or(0, |part| Arc::as_ptr(&part).addr()));
    let body = keyed(identity, move || {
        let (part, (_, view)) = (part.get(), MODES[mode()]);
        part.map_or_else(
            || text("p", "muted", "There is no data yet: nothing has run."),
            |part| view(app, part),
        )
    });
    let exports = live(move || {
        part.get().filter(|part| part.form.holds_data()).map_or_else(nothing, |part| export::view(app, part))
    });
    let has_parts = move || part.read().is_some();
    let stopped = when(
        move || app.runtime.activity.get() == Activity::Stopped,
        || text("b", "unset", "The run was stopped, so this is no result"),
    );
    let bar =
        element("div", "row data-bar", [resources, modes, stopped, element("span", "grow", []), exports]);
    view! { <div class=move || if has_parts() { "data" } else { "data empty" }>{bar}{body}</div> }.into_any()
}

/// Leaves an animation most of the time after a read that began at `began`, unless the user is waiting.
async fn rest(app: App, began: f64, is_awaited: &dyn Fn() -> bool) {
    let end = now() + ((now() - began) * REST_FACTOR).clamp(LEAST_REST_MILLISECONDS, MOST_REST_MILLISECONDS);
    while now() < end && app.runtime.player.is_playing.get_untracked() && !is_awaited() {
        sleep(NAP_MILLISECONDS).await;
    }
}

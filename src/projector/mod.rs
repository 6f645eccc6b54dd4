//! For the front of the room: a large, plain layout, keys that step through threads, and figures.

mod figures;
mod filling;

use std::cell::RefCell;

use leptos::prelude::*;
use send_wrapper::SendWrapper;
use threadlens_plan::{Thread, flatten, unflatten, volume};
use web_sys::{Element, KeyboardEvent};

pub use self::figures::Figure;
pub use self::filling::cover_waiting_groups;
use crate::app::App;
use crate::board::Cell;
use crate::browser::{later_action, later_view, listen};
use crate::shell::Mode;
use crate::widgets::{Icon, button, changing_button, dialog, element, text, when};

pub struct Projector {
    /// The group that the animation has got to, while it runs.
    filling: RwSignal<Option<Cell>>,
    figures: SendWrapper<RefCell<Vec<&'static Figure>>>,
}

impl Default for Projector {
    fn default() -> Self {
        Self { filling: RwSignal::new(None), figures: SendWrapper::new(RefCell::default()) }
    }
}

impl Projector {
    /// For the grids that live as long as the page.
    pub fn offer(&self, figure: Figure) {
        self.figures.borrow_mut().push(Box::leak(Box::new(figure)));
    }
}

/// The buttons beside the thread's IDs.
pub fn tools(app: App) -> AnyView {
    let is_filling = Memo::new(move |_| app.projector.filling.read().is_some());
    let animate = changing_button(move || {
        let (label, icon) =
            if is_filling.get() { ("Stop the groups", Icon::Pause) } else { ("Group by group", Icon::Play) };
        button(label, move || later_action!(filling::toggle)(app)).icon(icon).class("quiet")
    });
    let is_saving = RwSignal::new(false);
    let parts = [
        when(move || is_filling.get(), || text("span", "muted", "A GPU runs many at once, in any order.")),
        animate,
        button("Figures", move || is_saving.set(true)).icon(Icon::Download).class("quiet").view(),
        dialog("Figures for slides", is_saving, move || later_view!(figures::view)(app)),
    ];
    element("div", "row tools", parts)
}

/// The line of key hints, and the keys themselves.
pub fn bar(app: App) -> AnyView {
    let is_on = move || app.layout.mode.get() == Mode::Projector;
    listen(&window(), "keydown", move |event: KeyboardEvent| {
        let is_taken = event.default_prevented() || event.ctrl_key() || event.meta_key() || event.alt_key();
        let is_typing = || {
            matches!(
                event_target::<Element>(&event).closest("input, select, textarea, dialog, .editor"),
                Ok(Some(_))
            )
        };
        if untrack(is_on) && !is_taken && !is_typing() && untrack(|| key(app, &event)) {
            event.prevent_default();
        }
    });
    when(is_on, move || {
        let hints =
            text("span", "muted grow", "← → thread   Shift + ← → group   ↑ ↓ lesson   G group by group");
        element(
            "div",
            "bar projecting",
            [
                hints,
                button("Leave the projector view", move || app.layout.mode.set(Mode::Full))
                    .class("quiet")
                    .view(),
            ],
        )
    })
}

/// Whether the key is one of the projector's.
fn key(app: App, event: &KeyboardEvent) -> bool {
    match event.key().as_str() {
        "ArrowRight" => step(app, 1, event.shift_key()),
        "ArrowLeft" => step(app, -1, event.shift_key()),
        "ArrowDown" | "PageDown" => later_action!(next_lesson)(app),
        "ArrowUp" | "PageUp" => later_action!(previous_lesson)(app),
        "g" | "G" => later_action!(filling::toggle)(app),
        "Escape" => app.layout.mode.set(Mode::Full),
        _ => return false,
    }
    true
}

fn next_lesson(app: App) {
    crate::lessons::step(app, 1);
}

fn previous_lesson(app: App) {
    crate::lessons::step(app, -1);
}

/// In the order of `local_invocation_index`, and on into the next group.
fn step(app: App, direction: i128, by_group: bool) {
    let (launch, Thread { group, local }) = (app.threads.grid.get().launch, app.threads.thread());
    let (size, total) = (volume(launch.size) as i128, launch.thread_count() as i128);
    let position = i128::from(flatten(group, launch.groups)).saturating_mul(size)
        + i128::from(flatten(local, launch.size));
    if let Some(next) = (position + direction * if by_group { size } else { 1 }).checked_rem_euclid(total) {
        let [group, local] = [(next / size, launch.groups), (next % size, launch.size)]
            .map(|(index, extent)| unflatten(index as u64, extent));
        app.threads.choose_thread(Thread { group, local });
    }
}

//! Who wrote and read a texel or element, and all that a thread wrote and read.

mod overlay;

use leptos::prelude::*;
use threadlens_plan::inspection::{Area, Footprint, Touch, TouchKind, Touches};
use threadlens_plan::{ResourceId, counted, flatten, unflatten, volume};
use threadlens_protocol::inspector::{Follow, History};

pub use self::overlay::Overlay;
use self::overlay::Overlays;
use super::frame::{Asked, chosen_thread, draw_over_picture, framed, line_name};
use crate::app::App;
use crate::board::{Cell, Scene, is_within};
use crate::widgets::{button, element, nothing, text, when};

const READ: &str = "#56b4e9";
const WRITTEN: &str = "#e69f00";
/// More cells than this are tinted, since their rings would run together.
const MOST_RINGS: usize = 64;

pub fn panel(app: App) -> AnyView {
    let cell = Memo::new(move |_| cell_in_question(app));
    let history = Asked::following(app, move || cell.get().map(|(resource, cell)| History(resource, cell)));
    let footprint = Asked::following(app, move || Some(Follow(chosen_thread(app))));
    let overlays = Overlays::new(app);
    draw_over_picture(app, move |scene, resource, extent| {
        overlays.draw(scene, extent);
        if let Some(footprint) = footprint.answer.try_get().flatten() {
            light_up(scene, &footprint, resource, extent);
        }
        if let Some((_, cell)) = app.inspector.cell.get().filter(|&(picked, _)| picked == resource) {
            scene.ring(unflatten(cell, extent), [1; 3], scene.palette.text);
        }
    });
    let columns = [
        element("section", "history", [history.view(move |touches| history_view(app, touches))]),
        element("section", "footprint", [footprint.view(move |footprint| footprint_view(app, footprint))]),
    ];
    framed(app, "writers", [overlays.view(), element("div", "columns", columns)])
}

/// For the data table: a way to the writers of the row that is chosen there.
pub fn of_chosen_row(app: App) -> AnyView {
    let is_inspectable = move || app.data.chosen.read().is_some() && app.inspector.subject.read().is_some();
    when(is_inspectable, move || {
        button("Who wrote it?", move || app.layout.panel.set(super::WRITERS)).class("link").view()
    })
}

/// The resource in the picture, and the shape that it has there.
fn shown(app: App) -> Option<(ResourceId, Cell)> {
    let plan = &app.inspector.subject.get()?.built.plan;
    let resource = app.threads.shown(plan)?;
    Some((resource, plan.folded_extent(resource)))
}

fn cell_in_question(app: App) -> Option<(ResourceId, u64)> {
    let plan = &app.inspector.subject.get()?.built.plan;
    let exists = |&(resource, cell): &(ResourceId, u64)| {
        let form = plan.resources.get(resource).map(|resource| &resource.form);
        form.is_some_and(|form| form.holds_data() && u128::from(cell) < volume(form.extent()))
    };
    app.inspector.cell.get().filter(exists).or_else(|| {
        let ((resource, extent), chosen) = (shown(app)?, app.threads.chosen.get());
        let own = is_within(chosen, extent).then(|| (resource, flatten(chosen, extent)));
        own.filter(exists).or(Some((resource, 0)))
    })
}

fn light_up(scene: &mut Scene, footprint: &Footprint, resource: ResourceId, extent: Cell) {
    let Some(area) = footprint.areas.iter().find(|area| area.resource == Some(resource)) else { return };
    for (cells, colour, tint) in
        [(&area.read, READ, [86, 180, 233, 200]), (&area.written, WRITTEN, [230, 159, 0, 200])]
    {
        if cells.len() <= MOST_RINGS {
            cells.iter().for_each(|&cell| scene.ring(unflatten(cell.into(), extent), [1; 3], colour));
        } else {
            let is_touched = |cell| {
                is_within(cell, extent) && cells.binary_search(&(flatten(cell, extent) as u32)).is_ok()
            };
            scene.cells(&|cell| if is_touched(cell) { tint } else { [0; 4] });
        }
    }
}

fn heading(touches: &Touches) -> AnyView {
    let counts = format!("{}, {}", counted(touches.writes, "write"), counted(touches.reads, "read"));
    element("div", "row", [text("h3", "", &touches.subject), text("span", "muted", counts)])
}

fn history_view(app: App, touches: &Touches) -> AnyView {
    let unwritten = (touches.writes == 0).then(|| text("p", "", "No thread wrote it in this frame."));
    let who = |touch: &Touch| {
        let thread = touch.thread;
        let pass = app.runtime.with_plan(|plan| {
            let pass = plan.passes.get(thread.pass)?;
            let repeat = if pass.repeat > 1 { format!(", repeat {}", thread.repeat) } else { String::new() };
            (plan.passes.len() > 1 || pass.repeat > 1)
                .then(|| format!(" in pass {} ({}{repeat})", thread.pass + 1, plan.entry(pass).name))
        });
        let choose = move || {
            // The list stays on this cell, which may be far from the thread's own.
            app.inspector.cell.set(untrack(|| cell_in_question(app)));
            app.inspector.choose(app, thread);
        };
        let link = button(format!("thread {}", touch.id), choose).class("link").view();
        let part = touch
            .place
            .strip_prefix(&touches.subject)
            .filter(|part| !part.is_empty())
            .map(|part| text("code", "", format!(" {part}")));
        element("td", "", [link].into_iter().chain(pass.map(|pass| text("span", "muted", pass))).chain(part))
    };
    element("div", "", [heading(touches)].into_iter().chain(unwritten).chain([table(app, touches, &who)]))
}

fn footprint_view(app: App, Footprint { touches, areas }: &Footprint) -> AnyView {
    let place = |touch: &Touch| match touch.cell {
        Some((resource, cell)) => element(
            "td",
            "",
            [button(&touch.place, move || app.inspector.cell.set(Some((resource, cell))))
                .class("link code")
                .view()],
        ),
        None => element("td", "", [text("code", "", &touch.place)]),
    };
    element(
        "div",
        "",
        [
            heading(touches),
            element("div", "row areas", areas.iter().map(area_view)),
            table(app, touches, &place),
        ],
    )
}

/// A row for each access. Its line opens the debugger there.
fn table(app: App, touches: &Touches, subject: &dyn Fn(&Touch) -> AnyView) -> AnyView {
    let row = |touch: &Touch| {
        let (class, verb) = match touch.kind {
            TouchKind::Read => ("read", "read"),
            TouchKind::Write => ("written", "write"),
            TouchKind::Update => ("written", "atomic"),
        };
        let (thread, span) = (touch.thread, touch.span);
        let line = button(line_name(app, span), move || app.inspector.debug(app, thread, vec![span]))
            .class("link")
            .view();
        element(
            "tr",
            "",
            [
                text("td", class, verb),
                subject(touch),
                element("td", "", [line]),
                text("td", "value", &touch.value),
            ],
        )
    };
    let is_cut = (touches.listed.len() as u64) < touches.reads.max(touches.writes);
    let more = if is_cut {
        text("p", "muted", format!("Only {} are listed.", touches.listed.len()))
    } else {
        nothing()
    };
    element("div", "", [element("table", "", [element("tbody", "", touches.listed.iter().map(row))]), more])
}

/// A small map of one resource or shared variable, with the touched cells marked.
fn area_view(area: &Area) -> AnyView {
    let [width, height, _] = area.extent;
    // A mark is at least a pixel or two wide, however large the resource is.
    let [across, down] = [(width, if height > 1 { 16 } else { 64 }), (height, 8)]
        .map(|(length, marks)| length.div_ceil(marks).max(1));
    let path = |cells: &[u32]| {
        let mut marks: Vec<_> =
            cells.iter().map(|cell| (cell / width % height / down, cell % width / across)).collect();
        marks.sort_unstable();
        marks.dedup();
        marks.iter().map(|(y, x)| format!("M{x} {y}h1v1h-1z")).collect::<String>()
    };
    let size = format!("0 0 {} {}", width.div_ceil(across), height.div_ceil(down));
    let map = view! {
        <svg viewBox=size preserveAspectRatio="none" class={if height > 1 { "tall" } else { "" }} aria-hidden="true">
            <path d=path(&area.read) fill=READ />
            <path d=path(&area.written) fill=WRITTEN />
        </svg>
    };
    element("span", "field", [text("code", "", &area.name), map.into_any()])
}

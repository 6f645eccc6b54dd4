//! The picture, with all threads laid over it.

mod camera;
mod image;
mod inputs;
mod readout;
mod record;
mod toolbar;

use leptos::prelude::*;
use threadlens_plan::{ResourceId, Tone, flatten};

use crate::app::App;
use crate::board::{
    Arrangement, Board, BoardView, Cell, Paint, Scene, Viewport, fold_width, is_within, slice_control,
    zoom_buttons,
};
use crate::projector::Figure;
use crate::runtime::Activity;
use crate::threads::draw_all_threads;
use crate::widgets::{button, effect, element, live, nothing, text};

/// Past this many times the picture's size, fitting the view leaves most spare threads off screen.
const MOST_SPARE_FITTED: u32 = 8;

/// The resource on screen.
#[derive(Clone, Copy, PartialEq)]
struct Shown {
    resource: ResourceId,
    /// A flat array has the shape in which a pass covers it.
    extent: Cell,
}

#[derive(Clone, Copy)]
struct Picture {
    app: App,
    shown: Memo<Option<Shown>>,
    viewport: Viewport,
    /// The chosen thread's cell, or a cell of the picture's own where no threads lie over it.
    chosen: Memo<Cell>,
    hovered: RwSignal<Option<Cell>>,
    tone: RwSignal<Tone>,
    has_borders: RwSignal<bool>,
}

pub fn view(app: App) -> AnyView {
    let threads = &app.threads;
    let shown = Memo::new(move |_| {
        let loaded = app.runtime.loaded.get()?;
        let resource = threads.shown(&loaded.plan)?;
        Some(Shown { resource, extent: loaded.plan.folded_extent(resource) })
    });
    // An old picture keeps the new launch over it, since that is what the controls are changing.
    let has_threads = Memo::new(move |_| {
        app.runtime.is_old.get() || shown.get().is_none_or(|shown| matches_pass(app, shown))
    });
    let own_cell = RwSignal::new([0; 3]);
    let chosen = Memo::new(move |_| if has_threads.get() { threads.chosen.get() } else { own_cell.get() });
    let choose = move |cell| {
        let own = shown
            .get_untracked()
            .filter(|shown| !has_threads.get_untracked() && is_within(cell, shown.extent));
        app.inspector.cell.set(own.map(|shown| (shown.resource, flatten(cell, shown.extent))));
        if own.is_some_and(|shown| crate::mesh::draws_into(app, shown.resource)) {
            app.layout.panel.set(crate::mesh::PANEL);
        }
        if has_threads.get_untracked() { threads.choose(cell) } else { own_cell.set(cell) }
    };
    let viewport =
        Viewport::new(app, Memo::new(move |_| board(app, shown.get(), has_threads.get(), chosen.get()[2])));
    let picture = Picture {
        app,
        shown,
        viewport,
        chosen,
        hovered: RwSignal::new(None),
        tone: RwSignal::default(),
        has_borders: RwSignal::new(true),
    };

    effect(move || {
        app.opened.track();
        picture.tone.set(Tone::default());
        own_cell.set([0; 3]);
    });

    let draw = move |scene: &mut Scene| {
        if shown.read().is_none() {
            scene.fill([0; 3], scene.board.extent, Paint::Solid("#80808028"));
        }
        if has_threads.get() {
            draw_all_threads(app, scene, picture.has_borders.get());
        }
        if let Some((layer, shown)) = app.inspector.layer.get().zip(shown.get()) {
            layer(scene, shown.resource, shown.extent);
        }
        if is_within(chosen.get(), scene.board.extent) {
            scene.ring(chosen.get(), [1; 3], scene.palette.local);
        }
        scene.rulers();
    };
    let wanted = Memo::new(move |_| image::wanted_view(picture));
    app.projector.offer(Figure { title: "Result", viewport, draw: Box::new(draw), picture: Some(wanted) });
    let board = BoardView {
        label: "The result, with all threads",
        viewport,
        chosen,
        choose: Box::new(choose),
        hovered: picture.hovered,
        draw: Box::new(draw),
        keeps_still: Box::new(move || inputs::wants_drags(app)),
    };
    let stage = element(
        "div",
        "stage-of-picture",
        [inputs::wrap(picture, board.view(app, image::view(picture, wanted))), status(app)],
    );
    let footer = element("div", "bar", [readout::view(picture), zoom_buttons(viewport, chosen)]);
    element(
        "section",
        "card result",
        [
            toolbar::view(picture),
            stage,
            slice_control("Slice of the result", viewport, chosen, choose),
            footer,
        ],
    )
}

/// Whether the loaded plan lays the chosen pass over something of the picture's shape.
fn matches_pass(app: App, shown: Shown) -> bool {
    let target =
        app.runtime.loaded.get().and_then(|loaded| loaded.plan.passes.get(app.threads.pass.get())?.target);
    target.is_some_and(|target| target.extent == shown.extent)
}

fn board(app: App, shown: Option<Shown>, has_threads: bool, z: u32) -> Board {
    let grid = app.threads.grid.get();
    let content = shown.map(|shown| shown.extent).or(grid.target).unwrap_or(grid.extent());
    let extent = if has_threads {
        std::array::from_fn(|axis| grid.extent()[axis].max(content[axis]))
    } else {
        content
    };
    let arrangement = match extent {
        [_, 1, 1] => {
            // A row holds whole groups, but an instance may have far too many vertices for one.
            let group = grid.launch.size[0];
            let is_too_long = crate::feedback::applies(app) && group > 2 * content[0].isqrt();
            Arrangement::Folded(fold_width(content[0], if has_threads && !is_too_long { group } else { 1 }))
        }
        _ => Arrangement::Slice(z.min(extent[2] - 1)),
    };
    let is_too_wide = |axis: usize| extent[axis] > content[axis].max(64).saturating_mul(MOST_SPARE_FITTED);
    let focus =
        std::array::from_fn(
            |axis| if is_too_wide(axis) { content[axis] + content[axis] / 4 } else { extent[axis] },
        );
    Board { focus, ..Board::new(extent, arrangement, app.threads.y_up.get()) }
}

/// Says when the picture is not the finished result of the present text.
fn status(app: App) -> AnyView {
    let runtime = app.runtime;
    let has_picture = Memo::new(move |_| runtime.loaded.read().is_some());
    let is_old = Memo::new(move |_| runtime.is_old.get());
    let status = live(move || match runtime.activity.get() {
        Activity::Held(reason) => {
            let again = button("Run it again", move || runtime.restart()).view();
            element(
                "div",
                "curtain",
                [
                    text("b", "", "Not running"),
                    text("p", "", format!("{reason} It waits for you to edit it or run it again.")),
                    again,
                ],
            )
        }
        Activity::Stopped => element(
            "div",
            "curtain",
            [
                text("b", "", "Stopped"),
                text(
                    "p",
                    "",
                    "The run was cut short, so there is no result. The message below the code says why.",
                ),
            ],
        ),
        _ if let Some(share) = runtime.modelling.get() => {
            text("p", "flag working", format!("Building meshlets: {}%", (share * 100.0) as u32))
        }
        _ if is_old.get() => text(
            "p",
            "flag",
            if has_picture.get() {
                "Old picture: the present code cannot run"
            } else {
                "No picture: this code cannot run"
            },
        ),
        Activity::Working(share) => {
            text("p", "flag working", format!("Running on the CPU: {}%", (share * 100.0) as u32))
        }
        Activity::Idle => nothing(),
    });
    view! { <div role="status">{status}</div> }.into_any()
}

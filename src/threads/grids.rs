//! The three linked views: the dispatch's groups, one group's threads, and all threads.

use leptos::prelude::*;
use threadlens_plan::{Thread, flatten, product, volume};

use super::colouring::distinct;
use super::{Colouring, Grid};
use crate::app::App;
use crate::board::{
    Arrangement, Board, BoardView, Cell, Paint, Scene, Viewport, fold_width, is_within, slice_control,
    zoom_buttons,
};
use crate::projector::{Figure, cover_waiting_groups};
use crate::widgets::{Icon, button, element, live_text, nothing, when};

/// Colours stay pale enough for the labels on them, and paler still until the user asks for them.
const TINT: u8 = 70;
const COLOUR: u8 = 150;

/// One of the two small views.
struct Card {
    title: &'static str,
    noun: &'static str,
    /// Its title where the threads are vertices, and their ID.
    of_draw: [&'static str; 2],
    class: &'static str,
    extent: fn(&Grid) -> Cell,
    /// The part of a thread's ID that this view shows.
    part: fn(&mut Thread) -> &mut Cell,
    draw: fn(App, &mut Scene),
}

pub fn groups_view(app: App) -> AnyView {
    let card = &Card {
        title: "Groups",
        noun: "group",
        of_draw: ["Instances", "gl_InstanceID"],
        class: "group",
        extent: |grid| grid.launch.groups,
        part: |thread| &mut thread.group,
        draw: draw_groups,
    };
    card.view(app)
}

pub fn group_view(app: App) -> AnyView {
    let card = &Card {
        title: "One group",
        noun: "thread",
        of_draw: ["Vertices", "gl_VertexID"],
        class: "local",
        extent: |grid| grid.launch.size,
        part: |thread| &mut thread.local,
        draw: draw_group,
    };
    card.view(app)
}

impl Card {
    fn view(&'static self, app: App) -> AnyView {
        let threads = &app.threads;
        let extent = Memo::new(move |_| (self.extent)(&threads.grid.get()));
        let chosen = Memo::new(move |_| *(self.part)(&mut threads.thread()));
        let (is_exploded, hovered) = (RwSignal::new(true), RwSignal::new(None));
        let viewport = Viewport::new(
            app,
            Memo::new(move |_| {
                let arrangement = match extent.get() {
                    [length, 1, 1] => Arrangement::Folded(fold_width(length.max(1), 1)),
                    [_, _, depth] if depth > 1 && is_exploded.get() => Arrangement::Exploded,
                    [_, _, depth] => Arrangement::Slice(chosen.get()[2].min(depth.saturating_sub(1))),
                };
                Board::new(extent.get(), arrangement, threads.y_up.get())
            }),
        );
        let choose = move |cell| {
            let mut thread = untrack(|| threads.thread());
            *(self.part)(&mut thread) = cell;
            threads.choose_thread(thread);
        };
        let draw = Box::new(move |scene: &mut Scene| (self.draw)(app, scene));
        app.projector.offer(Figure { title: self.title, viewport, draw: draw.clone(), picture: None });
        let board = BoardView {
            label: self.title,
            viewport,
            chosen,
            choose: Box::new(choose),
            hovered,
            draw,
            keeps_still: Box::new(|| false),
        };

        let explode = button("Exploded view", move || is_exploded.update(|on| *on = !*on))
            .icon_only(Icon::Layers)
            .pressed(move || is_exploded.get());
        let explode = StoredValue::new(explode);
        let explode = when(move || extent.get()[2] > 1, move || explode.get_value().view());
        let size = move || product(extent.get());
        let is_draw = move || crate::feedback::applies(app);
        let title = move || if is_draw() { self.of_draw[0] } else { self.title }.to_owned();
        let readout = move || match hovered.get().unwrap_or_else(|| chosen.get()) {
            cell if is_draw() => format!("{} {}", self.of_draw[1], flatten(cell, extent.get())),
            cell => format!("{} {}", self.noun, triple(cell)),
        };
        let parts = [
            element(
                "div",
                "bar",
                [
                    element("h2", self.class, [live_text(title)]),
                    element("span", "readout muted", [live_text(size)]),
                    explode,
                ],
            ),
            board.view(app, nothing()),
            when(move || !is_exploded.get(), move || slice_control(self.title, viewport, chosen, choose)),
            element(
                "div",
                "bar",
                [element("span", "readout", [live_text(readout)]), zoom_buttons(viewport, chosen)],
            ),
        ];
        element("section", "card grid", parts)
    }
}

pub fn triple([x, y, z]: Cell) -> String {
    format!("({x}, {y}, {z})")
}

/// As many axes as the grid has.
pub fn short(cell: Cell, extent: Cell) -> String {
    let axes = extent.iter().rposition(|&length| length > 1).unwrap_or(0) + 1;
    cell[..axes].iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

fn with_alpha([r, g, b]: [u8; 3], alpha: u8) -> [u8; 4] {
    [r, g, b, alpha]
}

fn draw_groups(app: App, scene: &mut Scene) {
    let (Grid { launch, target, .. }, thread) = (app.threads.grid.get(), app.threads.thread());
    if volume(launch.groups) == 0 {
        return;
    }
    match app.threads.colouring.get() {
        colouring @ (Colouring::Group | Colouring::Global) => {
            scene.cells(&|group| {
                with_alpha(colouring.of(&launch, Thread { group, local: [0; 3] }, 1), COLOUR)
            });
        }
        _ => {
            scene.cells(&|[x, y, _]| with_alpha(distinct(0), if (x ^ y) % 2 == 0 { TINT } else { TINT + 40 }))
        }
    }
    if let Some(target) = target {
        scene.fill_beyond(
            [0, 1, 2].map(|axis| target[axis] / launch.size[axis]),
            launch.groups,
            Paint::Spare,
        );
    }
    cover_waiting_groups(app, scene, [1; 3]);
    scene.borders([1; 3], launch.groups, scene.palette.surface, 1.0);
    scene.labels(launch.groups, false, &|group| [short(group, launch.groups), String::new()]);
    scene.ring(thread.group, [1; 3], scene.palette.group);
    scene.rulers();
}

fn draw_group(app: App, scene: &mut Scene) {
    let (Grid { launch, target, .. }, chosen, lanes) =
        (app.threads.grid.get(), app.threads.thread(), app.threads.lanes.get());
    let thread = |local| Thread { local, ..chosen };
    let (colouring, alpha) = match app.threads.colouring.get() {
        Colouring::None => (Colouring::Local, TINT),
        colouring => (colouring, COLOUR),
    };
    if launch.contains(chosen) {
        scene.cells(&|local| with_alpha(colouring.of(&launch, thread(local), lanes), alpha));
        let corner = launch.global(thread([0; 3]));
        target.inspect(|target| {
            scene.fill_beyond(
                [0, 1, 2].map(|axis| target[axis].saturating_sub(corner[axis])),
                launch.size,
                Paint::Spare,
            )
        });
    } else {
        scene.fill([0; 3], launch.size, Paint::LeftOut);
    }
    scene.borders([1; 3], launch.size, scene.palette.surface, 1.0);
    if launch.contains(chosen) {
        let position =
            |local| if launch.size[1..] == [1, 1] { String::new() } else { short(local, launch.size) };
        scene.labels(launch.size, false, &|local| {
            [launch.local_index(thread(local)).to_string(), position(local)]
        });
    }
    scene.ring(chosen.local, [1; 3], scene.palette.local);
    scene.rulers();
}

/// Draws over the picture.
pub fn draw_all_threads(app: App, scene: &mut Scene, has_borders: bool) {
    let (Grid { launch, target, .. }, chosen) = (app.threads.grid.get(), app.threads.thread());
    let (threads, colouring) = (launch.threads(), app.threads.colouring.get());
    if colouring != Colouring::None {
        let lanes = app.threads.lanes.get();
        scene.cells(&|global| {
            if is_within(global, threads) {
                with_alpha(colouring.of(&launch, launch.thread_at(global), lanes), 235)
            } else {
                [0; 4]
            }
        });
    }
    if let Some(target) = target {
        scene.fill_beyond(target, threads, Paint::Spare);
        scene.fill_beyond(threads, target, Paint::LeftOut);
    }
    cover_waiting_groups(app, scene, launch.size);
    // From afar the borders would only veil an animation.
    let is_close = scene.cell_size() >= 5.0;
    if has_borders && (is_close || !app.runtime.player.is_playing.get()) {
        scene.borders([1; 3], threads, "#80808040", 1.0);
        // A group that is folded over several rows has no border between them.
        if !matches!(scene.board.arrangement, Arrangement::Folded(width) if width < launch.size[0]) {
            // Dark lines with a light core show on any picture.
            scene.borders(
                launch.size,
                threads,
                if is_close { "#000000a0" } else { "#00000050" },
                if is_close { 3.0 } else { 1.0 },
            );
            scene.borders(launch.size, threads, if is_close { "#fff" } else { "#ffffff28" }, 1.0);
        }
        if scene.cell_size() >= 40.0 {
            scene.labels(threads, true, &|global| [short(global, threads), String::new()]);
        }
    }
    if launch.contains(chosen) {
        scene.ring(launch.global(Thread { local: [0; 3], ..chosen }), launch.size, scene.palette.group);
    }
}

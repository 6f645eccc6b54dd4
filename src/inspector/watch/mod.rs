//! What each `//! watch` recorded: a heat map of all threads, and a table of the chosen group's.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::inspection::Watched;
use threadlens_plan::{Thread, ThreadRef, flatten, unflatten};
use threadlens_protocol::inspector::Watch;

use super::frame::{Asked, chosen_thread, draw_over_picture, framed, line_link, line_name};
use super::heat::{heat_colour, legend};
use crate::app::App;
use crate::board::{Arrangement, Board, BoardView, Cell, Scene, Viewport, fold_width, is_within};
use crate::threads::short;
use crate::widgets::{button, checkbox, element, live, nothing, prose, select, text};

/// The table holds this many threads, around the chosen one.
const MOST_ROWS: usize = 128;

pub fn panel(app: App) -> AnyView {
    let group = Memo::new(move |_| {
        let chosen = chosen_thread(app);
        ThreadRef { thread: Thread { local: [0; 3], ..chosen.thread }, ..chosen }
    });
    let watches = Asked::following(app, move || Some(Watch(group.get())));
    let (which, is_over_picture) = (RwSignal::new(0), RwSignal::new(false));
    let current = move || -> Option<(Arc<Vec<Watched>>, usize)> {
        let all = watches.answer.try_get()??;
        let index = which.get().min(all.len().checked_sub(1)?);
        Some((all, index))
    };
    let paint = move |scene: &mut Scene| {
        let Some((all, index)) = current() else { return };
        let Watched { heat, extent, .. } = &all[index];
        scene.cells(&|cell| {
            let shade = heat.shades.get(flatten(cell, *extent) as usize).filter(|_| is_within(cell, *extent));
            heat_colour(shade.copied().unwrap_or(0), 255)
        });
    };
    draw_over_picture(app, move |scene, _, _| {
        if is_over_picture.try_get() == Some(true) {
            paint(scene);
        }
    });

    let heading = live(move || {
        let Some((all, index)) = current() else { return text("span", "muted", watches.remark.get()) };
        let names =
            all.iter().map(|watch| format!("{}, {}", watch.name, line_name(app, watch.span))).collect();
        let watch = &all[index];
        let title = match all.len() {
            1 => element("span", "field", [text("code", "", &watch.name), line_link(app, watch.span)]),
            _ => select("Watch", names, move || index, move |index| which.set(index)),
        };
        element(
            "span",
            "row",
            [title, legend(&watch.heat.range), element("span", "muted", [prose(&watch.summary)])],
        )
    });
    let over = checkbox("Over the picture", move || is_over_picture.get(), move |on| is_over_picture.set(on));
    let map =
        board(app, Memo::new(move |_| current().map_or([1; 3], |(all, index)| all[index].extent)), paint);
    let rows = live(move || current().map_or_else(nothing, |(all, index)| table(app, &all[index])));
    let columns = [element("section", "", [map]), element("section", "scrolls", [rows])];
    framed(app, "watch", [element("div", "row spread", [heading, over]), element("div", "columns", columns)])
}

/// All threads of the dispatch.
fn board(app: App, extent: Memo<Cell>, paint: impl Fn(&mut Scene) + 'static) -> AnyView {
    let threads = &app.threads;
    let board = Memo::new(move |_| {
        let arrangement = match extent.get() {
            // The panel is much wider than it is tall.
            [length, 1, 1] => Arrangement::Folded((2 * fold_width(length.max(1), 1)).min(length.max(1))),
            [_, _, depth] => Arrangement::Slice(threads.chosen.get()[2].min(depth.saturating_sub(1))),
        };
        Board::new(extent.get(), arrangement, threads.y_up.get())
    });
    let draw = move |scene: &mut Scene| {
        paint(scene);
        scene.ring(threads.chosen.get(), [1; 3], scene.palette.local);
        scene.rulers();
    };
    let board = BoardView {
        label: "The watched value in every thread",
        viewport: Viewport::new(app, board),
        chosen: threads.chosen,
        choose: Box::new(move |cell| threads.choose(cell)),
        hovered: RwSignal::new(None),
        draw: Box::new(draw),
        keeps_still: Box::new(|| false),
    };
    board.view(app, nothing())
}

/// The chosen thread first, and then those of its group.
fn table(app: App, watch: &Watched) -> AnyView {
    let (launch, chosen) = (app.threads.grid.get().launch, app.threads.thread());
    let own = launch.local_index(chosen) as usize;
    let row = |index: usize, class| {
        let thread = Thread { local: unflatten(index as u64, launch.size), ..chosen };
        let name = format!("thread {}", short(launch.global(thread), launch.threads()));
        let link = button(name, move || app.threads.choose_thread(thread)).class("link").view();
        let values = watch.rows.get(index).filter(|values| !values.is_empty());
        let values = values
            .map_or_else(|| text("td", "muted", "does not get here"), |values| text("td", "value", values));
        element("tr", class, [element("th", "", [link]), values])
    };
    let first = own - own % MOST_ROWS;
    let others = (first..watch.rows.len().min(first + MOST_ROWS)).map(|index| row(index, ""));
    element("table", "", [element("thead", "", [row(own, "fresh")]), element("tbody", "", others)])
}

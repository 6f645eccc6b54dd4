//! An animation of the dispatch filling its target, group by group.

use leptos::prelude::*;
use threadlens_plan::{Launch, Thread, unflatten, volume};

use crate::app::App;
use crate::board::{Cell, Paint, Scene};
use crate::browser::{next_animation_frame, now, spawn};

/// The first groups come slowly enough to follow, and the pace then grows so that any number ends in time.
const FIRST_GROUPS_A_SECOND: f64 = 3.0;
const LONGEST_SECONDS: f64 = 10.0;

pub fn toggle(app: App) {
    let (current, threads) = (app.projector.filling, &app.threads);
    if current.get_untracked().is_some() {
        return current.set(None);
    }
    let (launch, chosen, start) = (threads.grid.get_untracked().launch, untrack(|| threads.thread()), now());
    current.set(Some([0; 3]));
    spawn(async move {
        while let Some(group) = group_at((now() - start) / 1000.0, &launch)
            .filter(|_| threads.grid.get_untracked().launch == launch)
        {
            match current.get_untracked() {
                None => return,
                Some(shown) if shown != group => current.set(Some(group)),
                Some(_) => {}
            }
            threads.choose_thread(Thread { group, ..chosen });
            next_animation_frame().await;
        }
        current.set(None);
        threads.choose_thread(chosen);
    });
}

/// `None` once all have run.
fn group_at(seconds: f64, launch: &Launch) -> Option<Cell> {
    let total = volume(launch.groups) as f64;
    let rush =
        (total - FIRST_GROUPS_A_SECOND * LONGEST_SECONDS).max(0.0) * (seconds / LONGEST_SECONDS).powi(5);
    let done = FIRST_GROUPS_A_SECOND * seconds + rush;
    (done < total).then(|| unflatten(done as u64, launch.groups))
}

/// Hides the groups that have not had their turn, on a board where each takes `size` cells.
pub fn cover_waiting_groups(app: App, scene: &mut Scene, size: Cell) {
    let Some([x, y, z]) = app.projector.filling.get() else { return };
    let groups @ [across, down, _] = app.threads.grid.get().launch.groups;
    let cells = |groups: Cell| std::array::from_fn(|axis| groups[axis].saturating_mul(size[axis]));
    for (low, high) in [
        ([x + 1, y, z], [across, y + 1, z + 1]),
        ([0, y + 1, z], [across, down, z + 1]),
        ([0, 0, z + 1], groups),
    ] {
        scene.fill(cells(low), cells(high), Paint::Solid(scene.palette.surface));
        scene.fill(cells(low), cells(high), Paint::Solid("#80808028"));
    }
}

//! The chosen group, cut into SIMD waves.

use leptos::prelude::*;
use threadlens_plan::{counted, thousands, volume};

use super::colouring::distinct;
use crate::app::App;
use crate::widgets::{element, live, text};

pub const LANES: &[(u32, &str)] = &[(4, "4"), (8, "8"), (16, "16"), (32, "32"), (64, "64")];

/// Of more waves, only the first, the chosen and the last are drawn.
const MOST_WAVES_DRAWN: u128 = 16;

pub fn view(app: App) -> AnyView {
    live(move || {
        let (launch, lanes) = (app.threads.grid.get().launch, app.threads.lanes.get());
        let (index, (waves, idle)) = (launch.local_index(app.threads.thread()), launch.waves(lanes));
        let own = u128::from(index / lanes);
        let wave = |wave: u128| {
            let [r, g, b] = distinct(wave as u32);
            let lane = |lane: u32| match wave * u128::from(lanes) + u128::from(lane) {
                position if position >= volume(launch.size) => "idle",
                position if position == index.into() => "chosen",
                _ => "",
            };
            let cells: Vec<_> = (0..lanes).map(|position| element("i", lane(position), [])).collect();
            view! { <span class="wave" style=format!("--wave:rgb({r} {g} {b})") aria-hidden="true">{cells}</span> }.into_any()
        };
        let mut drawn: Vec<u128> =
            if waves <= MOST_WAVES_DRAWN { (0..waves).collect() } else { vec![0, own, waves - 1] };
        drawn.dedup();
        let waste = if idle == 0 {
            "no lane is idle".to_owned()
        } else {
            format!("{} of {} lanes are idle", thousands(idle), thousands(waves * u128::from(lanes)))
        };
        let summary = format!(
            "This is lane {} of wave {own}. The group takes {} of {lanes} lanes, and {waste}.",
            index % lanes,
            counted(waves, "wave")
        );
        element("div", "waves", [text("p", "", summary), element("div", "row", drawn.into_iter().map(wave))])
    })
}

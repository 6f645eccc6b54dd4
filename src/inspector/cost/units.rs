//! A small, imagined GPU, at the moment when the chosen group is running on it.

use leptos::prelude::*;
use threadlens_plan::{Launch, Thread, byte_size, counted, flatten, thousands, unflatten, volume};

use crate::app::App;
use crate::threads::{Colouring, short};
use crate::widgets::{button, element, live, slider, text};

const UNITS: u64 = 4;
/// What one compute unit can hold at a time.
const WAVE_SLOTS: u64 = 16;
const GROUP_SLOTS: u64 = 8;
const LOCAL_MEMORY: u64 = 32 << 10;

/// How groups are dealt out, if all take equally long.
#[derive(Clone, Copy, PartialEq)]
struct Deal {
    launch: Launch,
    lanes: u32,
    shared_bytes: u64,
}

impl Deal {
    fn waves(&self) -> u64 {
        self.launch.waves(self.lanes).0 as u64
    }

    /// The groups that fit in a unit, and what keeps out another.
    fn resident(&self) -> (u64, String) {
        let limits = [
            (WAVE_SLOTS / self.waves(), format!("room for {WAVE_SLOTS} waves")),
            (LOCAL_MEMORY / self.shared_bytes.max(1), format!("{} of local memory", byte_size(LOCAL_MEMORY))),
            (GROUP_SLOTS, format!("room for {GROUP_SLOTS} groups")),
        ];
        let (groups, reason) = limits.into_iter().min_by_key(|&(groups, _)| groups).unwrap_or_default();
        (groups.max(1), reason)
    }

    fn at_once(&self) -> u64 {
        self.resident().0 * UNITS
    }

    fn groups(&self) -> u64 {
        volume(self.launch.groups) as u64
    }
}

pub(super) fn view(app: App) -> AnyView {
    let threads = &app.threads;
    let deal = Memo::new(move |_| Deal {
        launch: threads.grid.get().launch,
        lanes: threads.lanes.get(),
        shared_bytes: threads.with_pass(|plan, pass| Some(plan.entry(pass).shared_bytes.into())).unwrap_or(0),
    });
    let round = move || flatten(threads.thread().group, deal.get().launch.groups) / deal.get().at_once();
    let heading = live(move || {
        let deal = deal.get();
        let ((resident, reason), rounds) = (deal.resident(), deal.groups().div_ceil(deal.at_once()).max(1));
        let go = move |round: f64| choose_group(app, &deal, round as u64 * deal.at_once());
        let words = format!(
            "A group is cut into {}. A unit has {reason}, so it holds {}. {} take {}.",
            counted(deal.waves(), "wave"),
            counted(resident, "group"),
            counted(deal.groups(), "group"),
            counted(rounds, "round")
        );
        let scrub = slider("Round".to_owned(), [0.0, (rounds - 1) as f64, 1.0], move || round() as f64, go);
        let label = live(move || text("span", "", format!("Round {}", thousands(round() + 1))));
        element("div", "row spread", [text("span", "", words), element("span", "field", [label, scrub])])
    });
    let units =
        live(move || element("div", "units", (0..UNITS).map(|index| unit(app, deal.get(), round(), index))));
    element("div", "", [heading, units])
}

fn choose_group(app: App, deal: &Deal, number: u64) {
    if number < deal.groups() {
        let thread = untrack(|| app.threads.thread());
        app.threads.choose_thread(Thread { group: unflatten(number, deal.launch.groups), ..thread });
    }
}

fn unit(app: App, deal: Deal, round: u64, index: u64) -> AnyView {
    let numbers = (0..deal.resident().0).map(|slot| round * deal.at_once() + slot * UNITS + index);
    let groups =
        numbers.take_while(|&number| number < deal.groups()).map(|number| resident_group(app, deal, number));
    let titles = ["group", "waves", "memory"].map(|title| text("span", "muted", title));
    let heading = element(
        "div",
        "",
        [text("h3", "", format!("Compute unit {index}")), element("div", "resident", titles)],
    );
    element("div", "unit", [heading].into_iter().chain(groups))
}

/// A group's name, its waves with their idle lanes, and its share of the unit's local memory.
fn resident_group(app: App, deal: Deal, number: u64) -> AnyView {
    let Deal { launch, lanes, shared_bytes } = deal;
    let group = unflatten(number, launch.groups);
    let [r, g, b] = Colouring::Group.of(&launch, Thread { group, local: [0; 3] }, 1);
    let filled = |class: &'static str, part: u64, whole: u64| {
        view! { <i class=class style=format!("--share:{}%", (part * 100).div_ceil(whole).min(100)) /> }
            .into_any()
    };
    let wave = |wave: u64| filled("", volume(launch.size) as u64 - wave * u64::from(lanes), lanes.into());
    let is_chosen = app.threads.thread().group == group;
    let parts = [
        button(short(group, launch.groups), move || choose_group(app, &deal, number))
            .class("link")
            .pressed(move || is_chosen)
            .view(),
        element("span", "cut", (0..deal.waves().min(64)).map(wave)),
        filled("memory", shared_bytes, LOCAL_MEMORY),
    ];
    view! { <div class="resident" style=format!("--wave:rgb({r} {g} {b})")>{Vec::from(parts)}</div> }
        .into_any()
}

//! The launch as a sum: groups × size = threads, and what is spare or left out.

use leptos::prelude::*;
use threadlens_plan::{Coverage, FindingKind, counted, product, thousands};

use crate::app::App;
use crate::threads::Grid;
use crate::widgets::{element, live, nothing, prose, text};

pub fn view(app: App) -> AnyView {
    let limits = Memo::new(move |_| {
        let report = app.runtime.report.read();
        report
            .findings
            .iter()
            .find(|finding| finding.kind == FindingKind::Limit)
            .map(|finding| finding.message.clone())
    });
    let broken_limit = live(move || {
        limits.get().map_or_else(nothing, |message| element("p", "broken-limit", [prose(&message)]))
    });
    element("div", "", [live(move || sum(app.threads.grid.get(), app.threads.cell_noun())), broken_limit])
}

fn sum(grid: Grid, noun: &str) -> AnyView {
    let launch = grid.launch;
    let threads = match launch.threads() {
        [_, 1, 1] => thousands(launch.thread_count()),
        extent => format!("{} = {}", product(extent), thousands(launch.thread_count())),
    };
    let plain = |words: &str| text("span", "", words);
    let mut parts = vec![
        text("b", "group", product(launch.groups)),
        plain(if launch.groups == [1; 3] { " group × " } else { " groups × " }),
        text("b", "local", product(launch.size)),
        plain(" in each = "),
        text("b", "", threads),
        plain(if launch.thread_count() == 1 { " thread" } else { " threads" }),
    ];
    match grid.coverage() {
        Some(Coverage { spare: 0, left_out: 0 }) => {
            parts.push(text("span", "fits", format!(" one for each {noun}")))
        }
        Some(Coverage { spare, left_out }) => {
            parts.extend(
                (spare > 0).then(|| text("span", "key spare", format!(" {} spare", thousands(spare)))),
            );
            parts.extend(
                (left_out > 0)
                    .then(|| text("span", "key left-out", format!(" {} left out", counted(left_out, noun)))),
            );
        }
        None => {}
    }
    element("p", "arithmetic", parts)
}

//! What each line costs in a model of a GPU, and how groups are dealt to its compute units.

mod units;

use leptos::prelude::*;
use threadlens_plan::inspection::{AccessCost, LineCost, TouchKind};
use threadlens_plan::{Span, counted, thousands};
use threadlens_protocol::inspector::Cost;

use super::frame::{Asked, framed, line_link, present_text};
use crate::app::App;
use crate::editor::CostMark;
use crate::threads::LANES;
use crate::widgets::{button, choice, effect, element, live, text};

pub fn panel(app: App) -> AnyView {
    let costs = Asked::following(app, move || Some(Cost(app.threads.lanes.get())));
    effect(move || {
        if let Some(sketch) = present_text(app).filter(|_| costs.answer.read().is_some()) {
            app.editor.mark_costs(
                &sketch.text,
                costs.answer.get().iter().flat_map(|lines| lines.iter()).map(mark).collect(),
            );
        } else {
            costs.answer.track();
            app.editor.mark_costs("", Vec::new());
        }
    });
    on_cleanup(move || app.editor.mark_costs("", Vec::new()));

    let shows_units = RwSignal::new(false);
    let switch = |label, units: bool| {
        button(label, move || shows_units.set(units)).pressed(move || shows_units.get() == units).view()
    };
    let controls = [
        element("span", "steps", [switch("Lines", false), switch("Compute units", true)]),
        choice("Lanes in a wave", LANES, app.threads.lanes),
        text("span", "muted hint", "A model: 128-byte segments, 32 banks of 4 bytes, no caches."),
    ];
    let body = live(move || {
        if shows_units.get() {
            untrack(|| units::view(app))
        } else {
            costs.view(move |lines| table(app, lines))
        }
    });
    framed(app, "cost", [element("div", "row", controls), element("div", "scrolls", [body])])
}

fn percent(share: f32) -> String {
    // Only a wave that is truly full reads as 100%.
    format!("{}%", ((share * 100.0).round() as u32).min(if share < 1.0 { 99 } else { 100 }))
}

fn mark(line: &LineCost) -> CostMark {
    let label = match line.threads {
        runs @ ..10_000 => runs.to_string(),
        runs @ ..10_000_000 => format!("{}k", (runs + 500) / 1000),
        runs => format!("{}M", (runs + 500_000) / 1_000_000),
    };
    let title = format!(
        "Run {} by threads, with {} of the lanes active",
        counted(line.threads, "time"),
        percent(line.active)
    );
    CostMark { span: line.span, label, share: line.active, title }
}

fn table(app: App, lines: &[LineCost]) -> AnyView {
    let subject = app.inspector.subject.get_untracked();
    let code = |span: Span| {
        subject.as_ref().and_then(|subject| subject.built.sketch.text.get(span.range())).unwrap_or_default()
    };
    let row = |line: &LineCost| {
        let bar = view! { <td class="share" style=format!("--share:{}", percent(line.active))>{percent(line.active)}</td> };
        let cells = [
            element("th", "", [line_link(app, line.span)]),
            text("td", "statement", code(line.span)),
            text("td", "number", thousands(line.threads)),
            text("td", "number", thousands(line.waves)),
            bar.into_any(),
            element("td", "", line.accesses.iter().map(access)),
        ];
        element("tr", "", cells)
    };
    let titles = [
        ("", "Line"),
        ("", "Statement"),
        ("number", "Thread runs"),
        ("number", "Wave runs"),
        ("", "Lanes active"),
        ("", "Memory, for one wave"),
    ];
    let head = element("tr", "", titles.map(|(class, title)| text("th", class, title)));
    element("table", "", [element("thead", "", [head]), element("tbody", "", lines.iter().map(row))])
}

fn access(cost: &AccessCost) -> AnyView {
    let [mean, ideal] = [cost.mean, cost.ideal].map(|number| match (number * 10.0).round() as u32 {
        tenths if tenths % 10 == 0 => (tenths / 10).to_string(),
        tenths => format!("{}.{}", tenths / 10, tenths % 10),
    });
    let verb = match cost.kind {
        TouchKind::Read => "read",
        TouchKind::Write => "write",
        TouchKind::Update => "atomic on",
    };
    let words = match (cost.is_shared, mean == ideal) {
        (true, true) => "no bank conflict".to_owned(),
        (true, false) => format!("bank conflict, {mean} turns where {ideal} would do"),
        (false, true) => format!("{mean} segment{}", if mean == "1" { "" } else { "s" }),
        (false, false) => format!("{mean} segments where {ideal} would do"),
    };
    let class = if cost.mean > cost.ideal * 1.9 { "access wasteful" } else { "access" };
    element(
        "span",
        class,
        [
            text("span", "", format!("{verb} ")),
            text("code", "", &cost.name),
            text("span", "", format!(": {words}")),
        ],
    )
}

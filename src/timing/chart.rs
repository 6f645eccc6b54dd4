//! Times as bars, each with its spread.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_gpu::PassTime;
use threadlens_plan::{Sketch, counted};

use super::Session;
use crate::widgets::{button, element, nothing, prose, text, when};

#[derive(Default)]
pub struct Chart {
    pub title: String,
    pub bars: Vec<Bar>,
    /// Sentences below the bars.
    pub remarks: Vec<String>,
}

#[derive(Default)]
pub struct Bar {
    pub label: String,
    pub time: Option<PassTime>,
    pub note: String,
    pub is_present: bool,
    /// Its output is not that of the present size.
    pub differs: bool,
    /// The sketch as it would be with this size.
    pub sketch: Option<Arc<Sketch>>,
}

/// To three significant digits.
fn duration(milliseconds: f64) -> String {
    let (value, unit) = match milliseconds {
        ..0.9995 => (milliseconds * 1000.0, "µs"),
        999.5.. => (milliseconds / 1000.0, "s"),
        _ => (milliseconds, "ms"),
    };
    let scale = match value {
        ..10.0 => 100.0,
        ..100.0 => 10.0,
        _ => 1.0,
    };
    format!("{} {unit}", (value * scale).round() / scale)
}

pub(super) fn view(session: Session, chart: &Chart) -> AnyView {
    let longest = chart
        .bars
        .iter()
        .filter_map(|bar| bar.time)
        .fold(f64::MIN_POSITIVE, |longest, time| longest.max(time.high));
    let title = (!chart.title.is_empty()).then(|| element("h3", "", [prose(&chart.title)]));
    let table =
        element("table", "", [element("tbody", "", chart.bars.iter().map(|bar| row(session, bar, longest)))]);
    let legend = if chart.bars.is_empty() {
        ""
    } else {
        "A bar is the median, and its whisker runs from the fastest sample to the slowest. "
    };
    let remarks = element("p", "muted", [prose(&format!("{legend}{}", chart.remarks.join(" ")))]);
    element("div", "chart", title.into_iter().chain([table, remarks]))
}

fn row(session: Session, bar: &Bar, longest: f64) -> AnyView {
    let (app, label) = (session.app, text("th", "", &bar.label));
    let Some(time) = bar.time else {
        let note = view! { <td class="muted" colspan="4">{prose(&bar.note)}</td> }.into_any();
        return element("tr", "", [label, note]);
    };
    let [median, low, high] = [time.median, time.low, time.high].map(|value| (value / longest * 95.0) as f32);
    let (style, title) =
        (format!("--median:{median}%;--low:{low}%;--high:{high}%"), counted(time.samples, "sample"));
    let drawing = view! { <td class="drawing" style=style title=title><i /><b /></td> }.into_any();
    let apply = bar.sketch.clone().map_or_else(nothing, |sketch| {
        let label = format!("Use {}", bar.label);
        when(
            move || session.is_current(),
            move || {
                let sketch = sketch.clone();
                button(&label, move || {
                    app.edit(|present| present.become_text(&sketch.text).into_iter().collect())
                })
                .class("link")
                .view()
            },
        )
    });
    let verdict =
        if bar.differs { text("b", "unset", "output changes") } else { text("span", "muted", &bar.note) };
    let class = if bar.differs {
        "differs"
    } else if bar.is_present {
        "present"
    } else {
        ""
    };
    let spread = format!("{} to {}", duration(time.low), duration(time.high));
    element(
        "tr",
        class,
        [
            label,
            drawing,
            text("td", "median", duration(time.median)),
            text("td", "spread muted", spread),
            element("td", "", [apply, verdict]),
        ],
    )
}

//! Everything that goes into a run: values, resources, files, and the CPU engine's schedule.

mod attached;
mod fill;
mod resources;
mod schedule;
mod values;

use leptos::prelude::*;

pub use self::fill::put_to_use;
use crate::app::App;
use crate::widgets::{element, text, when};

pub const PANEL: &str = "inputs";
const MOST_ROWS: usize = 128;

pub fn panel(app: App) -> AnyView {
    let planned = element("div", "stack", [values::view(app), resources::view(app)]);
    let schedule = when(move || !crate::feedback::applies(app), move || schedule::view(app));
    let parts = [values::keywords(app), while_planned(app, planned), attached::view(app), schedule];
    element("div", "stack settings", parts)
}

/// Controls that edit by way of the plan, and so are off while the text is too broken to have one.
pub fn while_planned(app: App, controls: AnyView) -> AnyView {
    view! { <fieldset disabled=move || app.runtime.is_unplanned()>{controls}</fieldset> }.into_any()
}

/// As many of `rows` as a panel can keep up to date, and a word on any others.
pub fn limited(mut rows: impl Iterator<Item = AnyView>) -> Vec<AnyView> {
    let mut shown: Vec<_> = rows.by_ref().take(MOST_ROWS).collect();
    shown.extend(rows.next().map(|_| {
        text("p", "muted", format!("These are the first {MOST_ROWS}. Set the others in the text."))
    }));
    shown
}

/// A heading and its rows, or nothing where there are no rows.
fn section(title: &str, rows: Vec<AnyView>) -> AnyView {
    if rows.is_empty() {
        return crate::widgets::nothing();
    }
    element("section", "", [text("h3", "", title)].into_iter().chain(rows))
}

/// A name and its type, with the controls beside them.
fn row(name: &str, detail: AnyView, controls: Vec<AnyView>) -> AnyView {
    let label = element("div", "subject", [text("code", "", name), element("span", "muted", [detail])]);
    element("div", "setting", [label, element("div", "row", controls)])
}

fn spell(numbers: &[f64]) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(" ")
}

/// `None` unless it is one or more finite numbers.
fn read_numbers(list: &str) -> Option<Vec<f64>> {
    let words = list.split([' ', ',']).filter(|word| !word.is_empty());
    let numbers: Option<Vec<f64>> =
        words.map(|word| word.parse().ok().filter(|number: &f64| number.is_finite())).collect();
    numbers.filter(|numbers| !numbers.is_empty())
}

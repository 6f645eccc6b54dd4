//! Time against threads for each engine, on two logarithmic axes.

use leptos::prelude::*;

use super::comparison::{ENGINES, Row, SIDES};
use super::duration;
use crate::widgets::{element, text};

const LEFT: f64 = 46.0;
const RIGHT: f64 = 236.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 100.0;
/// The names of every other size.
const SIZES: [&str; 4] = ["256", "4K", "64K", "1M"];
/// The height that an engine's name takes.
const LABEL: f64 = 11.0;

/// `which` is a position within a row's times. Both charts share one scale.
pub fn view(title: &'static str, rows: &[Row], which: usize) -> AnyView {
    let powers = rows.iter().flat_map(|row| row.times).flatten().flatten().map(f64::log10);
    let low = powers.clone().fold(0.0, f64::min).floor().max(-3.0);
    let high = powers.fold(1.0, f64::max).ceil();
    let x = |index: usize| LEFT + (RIGHT - LEFT) * index as f64 / (SIDES.len() - 1) as f64;
    let y = |power: f64| BOTTOM - (BOTTOM - TOP) * (power.max(low) - low) / (high - low);

    let mut shapes = Vec::new();
    for power in low as i32..=high as i32 {
        let level = y(power.into());
        shapes.push(path("rule".to_owned(), format!("M{LEFT} {level}H{RIGHT}")));
        shapes.push(label("end".to_owned(), [LEFT - 5.0, level + 3.0], duration(10f64.powi(power))));
    }
    for (index, name) in SIZES.into_iter().enumerate() {
        shapes.push(label("middle".to_owned(), [x(2 * index), BOTTOM + 13.0], name.to_owned()));
    }
    let mut ends = Vec::new();
    for engine in 0..ENGINES.len() {
        let point = |(index, row): (usize, &Row)| Some([x(index), y(row.times[engine]?[which].log10())]);
        let points: Vec<_> = rows.iter().enumerate().filter_map(point).collect();
        let Some(&[_, last]) = points.last() else { continue };
        let list: String = points.iter().map(|[x, y]| format!("{x} {y} ")).collect();
        shapes.push(path(format!("series engine-{engine}"), format!("M{list}h0")));
        ends.push((last as i32, engine));
    }
    ends.sort_unstable();
    let mut above = f64::MIN;
    for (level, engine) in ends {
        above = f64::from(level + 3).max(above + LABEL);
        shapes.push(label(format!("engine-{engine}"), [RIGHT + 6.0, above], ENGINES[engine].to_owned()));
    }
    let chart = view! { <svg viewBox="0 0 290 120" role="img" aria-label=title>{shapes}</svg> }.into_any();
    element("figure", "", [text("figcaption", "", title), chart])
}

fn path(class: String, data: String) -> AnyView {
    view! { <path class=class d=data /> }.into_any()
}

fn label(class: String, [x, y]: [f64; 2], words: String) -> AnyView {
    leptos::svg::text().class(class).attr("x", x.to_string()).attr("y", y.to_string()).child(words).into_any()
}

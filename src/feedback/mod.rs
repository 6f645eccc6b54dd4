//! The controls and panels of a vertex shader that runs as transform feedback.

mod capture;
mod chart;
mod comparison;
mod controls;
mod layout;
mod timeline;
mod twin;
mod vertex;

use leptos::prelude::*;
use threadlens_plan::Draw;

pub use self::capture::view as capture_panel;
pub use self::controls::view as launch_controls;
pub use self::timeline::view as timeline_panel;
pub use self::twin::view as twin_panel;
pub use self::vertex::view as vertex_panel;
use crate::app::App;
use crate::browser::later::ViewFn;
use crate::runtime::Activity;
use crate::widgets::live;

/// Whether the newest plan is a vertex shader's.
pub fn applies(app: App) -> bool {
    app.runtime.with_plan(|plan| plan.draw.as_ref().map(drop)).is_some()
}

/// One view for compute shaders, and another in its place for vertex shaders.
pub fn either(app: App, compute: ViewFn, vertex: ViewFn) -> AnyView {
    let is_vertex = Memo::new(move |_| applies(app));
    live(move || {
        let view = if is_vertex.get() { vertex } else { compute };
        untrack(|| view(app))
    })
}

/// The newest plan's draw.
fn draw(app: App) -> Memo<Option<Draw>> {
    Memo::new(move |_| app.runtime.with_plan(|plan| plan.draw.clone()))
}

/// Whether the present text has run to its end, so that it can be measured or exported.
fn has_result(app: App) -> bool {
    let runtime = app.runtime;
    runtime.loaded.read().is_some() && !runtime.is_old.get() && runtime.activity.get() == Activity::Idle
}

const NEEDS_RESULT: &str = "The sketch must run first. The messages below the code say why it does not.";

/// With three digits at most, in the unit that suits it.
fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..0.9995 => format!("{} µs", (milliseconds * 1000.0).round() as u32),
        ..9.995 => format!("{} ms", (milliseconds * 100.0).round() / 100.0),
        ..99.95 => format!("{} ms", (milliseconds * 10.0).round() / 10.0),
        _ => format!("{} ms", milliseconds.round()),
    }
}

/// A block of a bar, as wide as its `share` of the whole.
fn block(class: String, share: f64, title: String, content: AnyView) -> AnyView {
    view! { <span class=class style=format!("width:{}%", share * 100.0) title=title>{content}</span> }
        .into_any()
}

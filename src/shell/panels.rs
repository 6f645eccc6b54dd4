//! The tabs below the picture.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::Mode;
use crate::app::App;
use crate::browser::later_view;
use crate::feedback;
use crate::inspector;
use crate::widgets::{element, live, when};

pub struct Panel {
    /// Its name in links.
    pub id: &'static str,
    title: &'static str,
    view: fn(App) -> AnyView,
    /// Read reactively. A panel with nothing to say about this sketch has no tab.
    applies: fn(App) -> bool,
}

pub const PANELS: &[Panel] = &[
    Panel {
        id: "ids",
        title: "Thread IDs",
        view: |app| feedback::either(app, crate::threads::ids_panel, later_view!(feedback::vertex_panel)),
        applies: |_| true,
    },
    Panel {
        id: crate::mesh::PANEL,
        title: "Mesh",
        view: later_view!(crate::mesh::panel),
        applies: crate::mesh::applies,
    },
    Panel {
        id: inspector::WRITERS,
        title: "Writers",
        view: later_view!(inspector::writers::panel),
        applies: is_compute,
    },
    Panel {
        id: inspector::DEBUGGER,
        title: "Debugger",
        view: later_view!(inspector::debugger::panel),
        applies: is_compute,
    },
    Panel {
        id: inspector::WATCH,
        title: "Watch",
        view: later_view!(inspector::watch::panel),
        applies: |app| is_compute(app) && inspector::has_watches(app),
    },
    Panel { id: "cost", title: "Cost", view: later_view!(inspector::cost::panel), applies: is_compute },
    Panel {
        id: crate::inputs::PANEL,
        title: "Inputs",
        view: later_view!(crate::inputs::panel),
        applies: |_| true,
    },
    Panel { id: "passes", title: "Passes", view: later_view!(crate::passes::panel), applies: is_compute },
    Panel { id: "data", title: "Data", view: later_view!(crate::data::panel), applies: |_| true },
    Panel { id: "timing", title: "Timing", view: later_view!(crate::timing::panel), applies: is_compute },
    Panel {
        id: "capture",
        title: "Capture",
        view: later_view!(feedback::capture_panel),
        applies: feedback::applies,
    },
    Panel {
        id: "timeline",
        title: "Timeline",
        view: later_view!(feedback::timeline_panel),
        applies: feedback::applies,
    },
    Panel {
        id: "twin",
        title: "Compute twin",
        view: later_view!(feedback::twin_panel),
        applies: feedback::applies,
    },
];

fn is_compute(app: App) -> bool {
    !feedback::applies(app)
}

pub fn view(app: App) -> AnyView {
    let chosen = app.layout.panel;
    let shown = Memo::new(move |_| {
        let is_shown = |panel: &Panel| panel.id == chosen.get() && (panel.applies)(app);
        PANELS.iter().position(is_shown).filter(|_| app.layout.mode.get() == Mode::Full).unwrap_or_default()
    });
    let tab = move |(index, panel): (usize, &'static Panel)| {
        let tab = move || {
            view! {
                <button
                    type="button"
                    role="tab"
                    aria-selected=move || (shown.get() == index).to_string()
                    tabindex=move || if shown.get() == index { "0" } else { "-1" }
                    on:click=move |_| chosen.set(panel.id)
                >
                    {panel.title}
                </button>
            }
            .into_any()
        };
        when(move || (panel.applies)(app), tab)
    };
    let tabs: Vec<_> = PANELS.iter().enumerate().map(tab).collect();
    let body = live(move || {
        let panel = &PANELS[shown.get()];
        view! { <div class="panel" role="tabpanel" tabindex="0" aria-label=panel.title>{untrack(|| (panel.view)(app))}</div> }.into_any()
    });
    element(
        "section",
        "card panels",
        [
            view! { <div class="tabs" role="tablist" on:keydown=move_between_tabs>{tabs}</div> }.into_any(),
            body,
        ],
    )
}

fn move_between_tabs(event: KeyboardEvent) {
    let tab: HtmlElement = event_target(&event);
    let neighbour = match event.key().as_str() {
        "ArrowLeft" => tab.previous_element_sibling(),
        "ArrowRight" => tab.next_element_sibling(),
        _ => None,
    };
    if let Some(neighbour) = neighbour.map(JsCast::unchecked_into::<HtmlElement>) {
        neighbour.click();
        drop(neighbour.focus());
    }
}

//! The top bar, and the dialogs that it opens.

mod engine;
mod recent;
mod share;

use leptos::prelude::*;

pub use self::engine::cpu_switch;
use crate::app::App;
use crate::browser::{address_with, later_action, later_view};
use crate::document::files;
use crate::gallery;
use crate::shell::Mode;
use crate::widgets::{Button, Icon, button, dialog, effect, element, live, live_text, text};

pub fn view(app: App) -> AnyView {
    let is_embedded = Memo::new(move |_| app.layout.mode.get() == Mode::Embed);
    live(move || if is_embedded.get() { embedded(app) } else { untrack(|| full(app)) })
}

fn embedded(app: App) -> AnyView {
    let address = move || {
        app.sketch.track();
        address_with(&crate::document::link(app).to_string())
    };
    let link = view! { <a class="embedded" target="_blank" href=address>"Open in Threadlens"</a> };
    element("header", "top", [engine::badge(app), link.into_any()])
}

fn full(app: App) -> AnyView {
    let title =
        Memo::new(move |_| app.sketch.read().title().map_or_else(|| app.document.name.get(), str::to_owned));
    effect(move || {
        let title = title.get();
        document().set_title(&if title.is_empty() {
            "Threadlens".to_owned()
        } else {
            format!("{title} – Threadlens")
        });
    });
    let quiet = |button: Button, icon| button.icon(icon).class("quiet").view();
    let opener = |label, is_open: RwSignal<bool>| button(label, move || is_open.set(true));
    let [examples, recent, share] = [(); 3].map(|()| RwSignal::new(false));
    effect(move || {
        app.opened.track();
        examples.set(false);
    });
    let parts = [
        text("h1", "", "Threadlens"),
        element("span", "title muted grow", [live_text(move || title.get())]),
        engine::badge(app),
        quiet(opener("Lessons", app.layout.shows_lessons), Icon::Book),
        quiet(opener("Examples", examples), Icon::Layers),
        quiet(opener("Recent", recent), Icon::Clock),
        quiet(button("Open", move || files::choose(app)), Icon::Open),
        quiet(button("Download", move || later_action!(files::download_sketch)(app)), Icon::Download),
        button("Projector view", move || app.layout.mode.set(Mode::Projector))
            .icon(Icon::Projector)
            .class("icon-only wide-only")
            .view(),
        button("Dark theme", move || app.layout.toggle_theme()).icon_only(Icon::Theme).view(),
        opener("Share", share).icon(Icon::Link).class("primary").view(),
        dialog("Lessons", app.layout.shows_lessons, move || later_view!(crate::lessons::contents)(app)),
        dialog("Examples", examples, move || later_view!(gallery::view)(app)),
        dialog("Recent sketches", recent, move || recent::view(app, recent)),
        dialog("Share", share, move || later_view!(share::view)(app)),
    ];
    element("header", "top", parts)
}

//! Lays the panels out.

mod notices;
mod offline;
mod panels;

use leptos::prelude::*;
use threadlens_plan::sketch::link::Link;
use wasm_bindgen::JsValue;

pub use self::notices::{Notices, Topic};
use self::panels::PANELS;
use crate::app::App;
use crate::browser::{later_action, later_view, listen, recall, remember};
use crate::widgets::{Direction, effect, element, splitter};
use crate::{feedback, findings, header, launch, lessons, projector, result, threads, translation};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Full,
    Projector,
    /// The compact view for a frame in another page.
    Embed,
}

impl Mode {
    /// Its name in links and styles.
    pub fn word(self) -> &'static str {
        ["full", "projector", "embed"][self as usize]
    }
}

pub struct Layout {
    pub mode: RwSignal<Mode>,
    pub is_dark: RwSignal<bool>,
    /// The Lessons dialog is open.
    pub shows_lessons: RwSignal<bool>,
    /// The id of the open tab.
    pub panel: RwSignal<&'static str>,
}

impl Layout {
    /// The theme follows the system's until the user chooses one.
    pub fn new() -> Self {
        let system = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let is_dark = RwSignal::new(false);
        let follow = {
            let system = system.clone();
            move || {
                is_dark.set(
                    recall("theme").map_or(system.as_ref().is_some_and(|query| query.matches()), |theme| {
                        theme == "dark"
                    }),
                )
            }
        };
        follow();
        system.inspect(|query| listen(query, "change", move |_: JsValue| follow()));
        let mode = RwSignal::new(Mode::Full);
        effect(move || {
            for (name, value) in [("data-theme", theme_name(is_dark.get())), ("data-mode", mode.get().word())]
            {
                document().document_element().map(|root| root.set_attribute(name, value));
            }
        });
        Self { mode, is_dark, shows_lessons: RwSignal::new(false), panel: RwSignal::new(PANELS[0].id) }
    }

    pub fn toggle_theme(&self) {
        self.is_dark.update(|is_dark| *is_dark = !*is_dark);
        remember("theme", theme_name(self.is_dark.get_untracked()));
    }

    pub fn describe_view(&self, link: &mut Link) {
        if self.panel.get_untracked() != PANELS[0].id {
            link.view.push(("panel".to_owned(), self.panel.get_untracked().to_owned()));
        }
    }

    pub fn adopt_view(&self, link: &Link) {
        [Mode::Projector, Mode::Embed]
            .into_iter()
            .find(|mode| link.get("mode") == Some(mode.word()))
            .inspect(|&mode| self.mode.set(mode));
        PANELS
            .iter()
            .find(|panel| link.get("panel") == Some(panel.id))
            .inspect(|panel| self.panel.set(panel.id));
    }
}

fn theme_name(is_dark: bool) -> &'static str {
    if is_dark { "dark" } else { "light" }
}

pub fn view(app: App) -> AnyView {
    app.after_first_frame(later_action!(crate::inspector::checking::start));
    app.after_first_frame(later_action!(offline::start));
    let code = translation::around(app, vec![lessons::pane(app), app.editor.view(), findings::view(app)]);
    let views =
        element("div", "views", [result::view(app), threads::groups_view(app), threads::group_view(app)]);
    let below = splitter("views-height", "Height of the picture", Direction::Down, 66);
    let launch = feedback::either(app, launch::view, later_view!(feedback::launch_controls));
    let output =
        element("div", "output", [element("div", "stage", [launch, views]), below, panels::view(app)]);
    let beside = splitter("code-width", "Width of the code", Direction::Across, 37);
    element(
        "div",
        "shell",
        [
            header::view(app),
            projector::bar(app),
            app.notices.view(),
            element("main", "", [code, beside, output]),
            crate::board::help(),
            crate::document::files::chooser(app),
        ],
    )
}

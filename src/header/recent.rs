//! The list of drafts.

use leptos::prelude::*;
use threadlens_plan::{Sketch, counted};
use wasm_bindgen::JsValue;

use crate::app::App;
use crate::browser::later_action;
use crate::document::{self, Draft};
use crate::widgets::{Icon, button, element, live, text};

pub fn view(app: App, is_open: RwSignal<bool>) -> AnyView {
    let drafts = Draft::all();
    if drafts.is_empty() {
        return text(
            "p",
            "muted",
            "Every sketch that you edit is kept here, in this browser. There are none yet.",
        );
    }
    on_cleanup(move || later_action!(document::attachments::sweep)(app));
    element("ul", "recent", drafts.into_iter().map(|draft| row(app, draft, is_open)))
}

/// A deleted draft keeps its row while the list is open, so that a slip can be undone.
fn row(app: App, draft: Draft, is_open: RwSignal<bool>) -> AnyView {
    let sketch = Sketch::parse(draft.text.as_str());
    let title =
        [draft.name.as_str(), sketch.title().unwrap_or_default()].into_iter().find(|title| !title.is_empty());
    let title = title.unwrap_or("Untitled").to_owned();
    let saved =
        String::from(js_sys::Date::new(&draft.saved.into()).to_locale_string("default", &JsValue::UNDEFINED));
    let facts = format!("{}, {saved}", counted(draft.text.lines().count() as u64, "line"));
    let (is_current, is_deleted) = (untrack(|| app.document.is_draft(&draft.id)), RwSignal::new(false));
    let draft = StoredValue::new(draft);
    let open = move || {
        document::open_draft(app, draft.get_value());
        is_open.set(false);
    };
    let delete = move || {
        Draft::delete(&draft.read_value().id);
        is_deleted.set(true);
    };
    let restore = move || is_deleted.set(draft.read_value().save().is_err());
    live(move || {
        if is_deleted.get() {
            return element("li", "row", [text("s", "muted grow", &title), button("Undo", restore).view()]);
        }
        let last = if is_current {
            text("span", "muted", "open now")
        } else {
            button("Delete", delete).icon_only(Icon::Close).view()
        };
        element(
            "li",
            "row",
            [button(&title, open).class("link").view(), text("span", "muted grow", &facts), last],
        )
    })
}

//! The list of attached files.

use leptos::prelude::*;
use threadlens_plan::{Asset, byte_size, counted, thousands};

use super::section;
use crate::app::App;
use crate::document::attachments::{self, Attached};
use crate::document::files;
use crate::widgets::{Icon, button, element, live, text};

pub(super) fn view(app: App) -> AnyView {
    let list = live(move || {
        element("ul", "attached", app.document.attachments.files.read().iter().map(|file| row(app, file)))
    });
    let hint = format!(
        "Or drop pictures, models, CSV, binary files and includes on the page. {}",
        attachments::limits()
    );
    let actions = [
        button("Attach files", move || files::choose(app)).icon(Icon::Plus).view(),
        button("Open a folder", move || files::choose_folder(app)).icon(Icon::Open).view(),
        text("span", "muted hint", hint),
    ];
    section("Files", vec![list, element("div", "row", actions)])
}

fn row(app: App, file: &Attached) -> AnyView {
    let contents = match app.runtime.assets.read().get(&file.name) {
        Some(Asset::Picture(picture)) => {
            format!("{} × {} pixels", thousands(picture.width), thousands(picture.height))
        }
        Some(Asset::Numbers(numbers)) => counted(numbers.len() as u64, "number"),
        Some(Asset::Bytes(_)) => byte_size(file.size()),
        None => "not read".to_owned(),
    };
    let is_used = attachments::is_used(&app.sketch.read(), &file.name);
    let name = file.name.clone();
    let remove =
        button(format!("Remove {name}"), move || attachments::remove(app, &name)).icon_only(Icon::Close);
    let facts = contents + if is_used { "" } else { ", not used: choose it as a resource's fill" };
    element("li", "row", [text("code", "", &file.name), text("span", "muted", facts), remove.view()])
}

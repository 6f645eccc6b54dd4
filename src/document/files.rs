//! Opening, dropping and downloading files.

use leptos::prelude::*;
use threadlens_plan::sketch::bundle;
use web_sys::{DragEvent, HtmlInputElement};

use super::heap::Heap;
use super::opening;
use crate::app::App;
use crate::browser::{blob, create, download, later, later_view, listen, spawn};
use crate::shell::Topic;
use crate::widgets::{Icon, button, dialog, element, nothing, prose};

pub fn accept_drops(app: App) {
    let has_files =
        |event: &DragEvent| event.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0));
    listen(&window(), "dragover", move |event: DragEvent| {
        has_files(&event).inspect(|_| event.prevent_default());
    });
    listen(&window(), "drop", move |event: DragEvent| {
        if let Some(data) = has_files(&event) {
            event.prevent_default();
            receive(app, Heap::dropped(&data), None);
        }
    });
}

pub fn choose(app: App) {
    pick(app, "multiple", None);
}

pub fn choose_folder(app: App) {
    pick(app, "webkitdirectory", None);
}

/// Attaches a file, and fills the resource of this name with it.
pub fn choose_for(app: App, resource: String) {
    pick(app, "multiple", Some(resource));
}

fn pick(app: App, attribute: &str, target: Option<String>) {
    let input: HtmlInputElement = create("input");
    input.set_type("file");
    drop(input.set_attribute(attribute, ""));
    listen(&input, "change", move |event: web_sys::Event| {
        if let Some(files) =
            event_target::<HtmlInputElement>(&event).files().filter(|files| files.length() > 0)
        {
            receive(app, Heap::picked(&files), target.clone());
        }
    });
    input.click();
}

fn receive(app: App, heap: Heap, target: Option<String>) {
    spawn(async move {
        match later!(opening::receive as fn(App, Heap, Option<String>)).await {
            Some(receive) => receive(app, heap, target),
            None => app.notices.show(Topic::Opening, later::NOT_DOWNLOADED.to_owned()),
        }
    });
}

pub fn chooser(app: App) -> AnyView {
    dialog("Choose a shader", app.document.undecided.is_open, move || later_view!(opening::chooser)(app))
}

/// What the sketch's downloads are called, without an extension.
pub fn stem(app: App) -> String {
    let name = app.document.name.get_untracked();
    let sketch = app.sketch.get_untracked();
    let title = sketch
        .title()
        .unwrap_or_default()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let from_title = title.take(6).collect::<Vec<_>>().join("-").to_ascii_lowercase();
    let from_name = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    [from_name, &from_title].into_iter().find(|stem| !stem.is_empty()).unwrap_or("sketch").to_owned()
}

/// One file, with the pictures and data that the sketch uses inside it.
pub fn download_sketch(app: App) {
    let sketch = app.sketch.get_untracked();
    let name = format!("{}.{}", stem(app), sketch.language().extension());
    let files = app.document.attachments.in_use(&sketch);
    download_text(&name, &bundle::pack(&sketch.text, files.iter().map(|file| &**file)));
}

pub fn download_text(name: &str, text: &str) {
    download(name, &blob(text.as_bytes(), "application/octet-stream"));
}

/// Names the files that a link leaves out, if there are any, and offers the download that has them.
pub fn link_caveat(app: App) -> AnyView {
    let files = app.document.attachments.in_use(&app.sketch.get_untracked());
    if files.is_empty() {
        return nothing();
    }
    let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
    let message = format!(
        "A link cannot carry files, so whoever opens this one will lack `{}`. The download has everything in one file.",
        names.join("`, `")
    );
    let offer = button("Download with files", move || download_sketch(app)).icon(Icon::Download).view();
    element("p", "notice caveat", [prose(&message), offer])
}

//! Opening, dropping and downloading files.

use leptos::prelude::*;
use threadlens_plan::sketch::{MAX_TEXT_BYTES, apply};
use threadlens_plan::{Sketch, byte_size};
use wasm_bindgen::JsValue;
use web_sys::{DragEvent, File, FileList, FileReader, HtmlInputElement};

use crate::app::App;
use crate::browser::{blob, create, download, listen, spawn, wait};
use crate::shell::Topic;

pub fn accept_drops(app: App) {
    let has_files =
        |event: &DragEvent| event.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0));
    listen(&window(), "dragover", move |event: DragEvent| {
        has_files(&event).inspect(|_| event.prevent_default());
    });
    listen(&window(), "drop", move |event: DragEvent| {
        if let Some(files) = has_files(&event).and_then(|data| data.files()) {
            event.prevent_default();
            open(app, &files);
        }
    });
}

pub fn choose(app: App) {
    let input: HtmlInputElement = create("input");
    input.set_type("file");
    input.set_multiple(true);
    listen(&input, "change", move |event: web_sys::Event| {
        event_target::<HtmlInputElement>(&event).files().inspect(|files| open(app, files));
    });
    input.click();
}

fn open(app: App, files: &FileList) {
    let files: Vec<File> = (0..files.length()).filter_map(|index| files.get(index)).collect();
    spawn(async move {
        match join(&files).await {
            Ok(Some((name, text))) => super::open_file(app, name, &text),
            Ok(None) => {}
            Err(message) => app.notices.show(Topic::Opening, message),
        }
    });
}

/// The first file, with the others as further files of its sketch.
async fn join(files: &[File]) -> Result<Option<(String, String)>, String> {
    let Some((main, others)) = files.split_first() else { return Ok(None) };
    let mut text = read_text(main).await?;
    for other in others {
        let contents = read_text(other).await?;
        text = apply(&text, &[Sketch::parse(text.as_str()).put_file(&other.name(), &contents)]);
    }
    Ok(Some((main.name(), text)))
}

async fn read_text(file: &File) -> Result<String, String> {
    let name = file.name();
    if file.size() > MAX_TEXT_BYTES as f64 {
        return Err(format!(
            "`{name}` is larger than {}, the most that a sketch may have.",
            byte_size(MAX_TEXT_BYTES as u64)
        ));
    }
    // Unlike `Blob.text`, a reader goes by the byte-order mark, and so reads UTF-16 too.
    let read = async || -> Result<JsValue, JsValue> {
        let reader = FileReader::new()?;
        reader.read_as_text(file)?;
        wait(&|wake| reader.set_onloadend(Some(wake))).await;
        reader.result()
    };
    let text = read()
        .await
        .ok()
        .and_then(|result| result.as_string())
        .ok_or_else(|| format!("`{name}` could not be read."))?;
    if text.contains('\0') { Err(format!("`{name}` is not a text file.")) } else { Ok(text) }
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

pub fn download_sketch(app: App) {
    let sketch = app.sketch.get_untracked();
    let name = format!("{}.{}", stem(app), sketch.language().extension());
    download(&name, &blob(sketch.text.as_bytes(), "application/octet-stream"));
}

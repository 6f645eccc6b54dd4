//! The pictures and data that belong to the open sketch. Its draft lists them, and the store has their bytes.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::sketch::bundle::Attachment;
use threadlens_plan::sketch::{Directive, Fill, Model};
use threadlens_plan::{Assets, Sketch, byte_size, thousands};

use super::drafts::{self, Draft};
use super::{decode, store};
use crate::app::App;
use crate::browser::{later, spawn};
use crate::shell::Topic;

pub const MOST_BYTES: u64 = 128 << 20;
const MOST_FILES: usize = 32;

#[derive(Default)]
pub struct Attachments {
    pub files: RwSignal<Vec<Attached>>,
    /// Counts opened sketches, so that a file which is slow to read never joins a later one.
    sketch: StoredValue<u32>,
}

#[derive(Clone)]
pub struct Attached {
    pub name: String,
    /// In the store.
    pub key: String,
    /// `None` until it has come back from the store.
    pub content: Option<Arc<Attachment>>,
}

impl Attached {
    pub fn new(file: Attachment) -> Self {
        Self { name: file.name.clone(), key: drafts::new_id(), content: Some(Arc::new(file)) }
    }

    pub fn size(&self) -> u64 {
        self.content.as_ref().map_or(0, |file| file.bytes.len() as u64)
    }
}

impl PartialEq for Attached {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Attachments {
    /// Tells, whenever it is asked, whether the sketch that is open now still is.
    pub fn watch_sketch(&'static self) -> impl Fn() -> bool {
        let sketch = self.sketch.get_value();
        move || sketch == self.sketch.get_value()
    }

    /// The files that the text names.
    pub fn in_use(&self, sketch: &Sketch) -> Vec<Arc<Attachment>> {
        let files = self.files.get_untracked().into_iter();
        files.filter(|file| is_used(sketch, &file.name)).filter_map(|file| file.content).collect()
    }
}

/// Whether the sketch needs this file. A glTF file may keep its triangles in any `.bin`.
pub fn is_used(sketch: &Sketch, file: &str) -> bool {
    let has_buffers = sketch.model_file().is_some_and(|model| decode::has_extension(model, &["gltf"]));
    named_in(sketch).any(|name| name == file) || (has_buffers && decode::has_extension(file, &["bin"]))
}

/// The pictures and files that settings name.
pub fn named_in(sketch: &Sketch) -> impl Iterator<Item = &str> {
    sketch.directives().filter_map(|directive| match directive {
        Directive::Fill(_, Fill::Image(name) | Fill::Data(name)) | Directive::Model(Model::File(name)) => {
            Some(name.as_str())
        }
        _ => None,
    })
}

pub fn limits() -> String {
    let (bytes, side) = (byte_size(MOST_BYTES), thousands(decode::MOST_PICTURE_SIDE));
    format!("A sketch may have {MOST_FILES} files of {bytes} in all, and a picture {side} pixels a side.")
}

/// Refuses files of these sizes as a sketch's whole set.
pub fn check_limits(sizes: &[u64]) -> Result<(), String> {
    if sizes.len() <= MOST_FILES && sizes.iter().sum::<u64>() <= MOST_BYTES {
        return Ok(());
    }
    Err(format!("That is too much to attach. {}", limits()))
}

/// Replaces the files with those of the sketch that is about to be loaded, which waits for them.
pub(super) fn open(app: App, files: Vec<Attached>) {
    let attachments = &app.document.attachments;
    attachments.sketch.update_value(|count| *count += 1);
    let (has_files, is_open) = (!files.is_empty(), attachments.watch_sketch());
    attachments.files.set(files);
    app.runtime.forget_assets(has_files);
    if has_files {
        spawn(async move {
            match later!(read_all as fn(App)).await {
                _ if !is_open() => {}
                Some(read_all) => read_all(app),
                None => {
                    app.notices.show(Topic::Opening, later::NOT_DOWNLOADED.to_owned());
                    app.runtime.set_assets(Assets::new());
                }
            }
        });
    }
}

fn read_all(app: App) {
    let attachments = &app.document.attachments;
    let (files, is_open) = (attachments.files.get_untracked(), attachments.watch_sketch());
    spawn(async move {
        let mut assets = Assets::new();
        for file in files {
            let asset = restore(app, &file).await;
            match asset {
                _ if !is_open() => return,
                Ok(asset) => drop(assets.insert(file.name, asset)),
                Err(message) => app.notices.show(Topic::Opening, message),
            }
        }
        // What was attached meanwhile is newer.
        assets.extend(Assets::clone(&app.runtime.assets.get_untracked()));
        app.runtime.set_assets(assets);
    });
}

async fn restore(app: App, file: &Attached) -> Result<threadlens_plan::Asset, String> {
    if let Some(content) = &file.content {
        return decode::asset(app, content).await;
    }
    let missing = || format!("This browser no longer has `{}`. Attach it again.", file.name);
    let bytes = store::get(&file.key).await.ok_or_else(missing)?;
    let content = Arc::new(Attachment { name: file.name.clone(), bytes });
    app.document.attachments.files.update(|files| {
        files
            .iter_mut()
            .filter(|listed| *listed == file)
            .for_each(|listed| listed.content = Some(content.clone()))
    });
    decode::asset(app, &content).await
}

/// Attaches all of `added` or none, each in place of any file with its name.
pub async fn add(app: App, added: Vec<Attachment>) -> Result<(), String> {
    let attachments = &app.document.attachments;
    let (is_open, mut decoded) = (attachments.watch_sketch(), Assets::new());
    for file in &added {
        decoded.insert(file.name.clone(), decode::asset(app, file).await?);
    }
    if !is_open() {
        return Err("Another sketch was opened meanwhile, so nothing was attached.".to_owned());
    }
    let added: Vec<_> = added.into_iter().map(Attached::new).collect();
    let mut files = attachments.files.get_untracked();
    files.retain(|file| !decoded.contains_key(&file.name));
    files.extend(added.iter().cloned());
    check_limits(&files.iter().map(Attached::size).collect::<Vec<_>>())?;
    let mut assets = Assets::clone(&app.runtime.assets.get_untracked());
    assets.extend(decoded);
    change(app, files, assets);
    added.into_iter().for_each(|file| save(app, file));
    Ok(())
}

pub fn remove(app: App, name: &str) {
    let mut files = app.document.attachments.files.get_untracked();
    let mut assets = Assets::clone(&app.runtime.assets.get_untracked());
    files.retain(|file| file.name != name);
    assets.remove(name);
    change(app, files, assets);
}

fn change(app: App, files: Vec<Attached>, assets: Assets) {
    app.document.attachments.files.set(files);
    app.runtime.set_assets(assets);
    super::keep(app);
    sweep(app);
}

/// A draft must list the file first, or another tab could sweep it away.
fn save(app: App, Attached { name, key, content }: Attached) {
    spawn(async move {
        let Some(content) = content else { return };
        if store::put(&key, &content.bytes).await.is_err() {
            let message = format!(
                "This browser's storage is full or turned off, so `{name}` will be gone after a reload. Download the sketch to keep it."
            );
            app.notices.show(Topic::Saving, message);
        }
    });
}

/// For a sketch that came with files, and for a draft that was deleted with its files and is saved again.
pub(super) fn save_all(app: App) {
    app.document.attachments.files.get_untracked().into_iter().for_each(|file| save(app, file));
}

/// Deletes from the store what no draft lists.
pub fn sweep(app: App) {
    spawn(async move {
        let keys = store::keys().await;
        let mut listed = app.document.attachments.files.get_untracked();
        listed.extend(Draft::all().into_iter().flat_map(|draft| draft.files));
        for key in keys.iter().filter(|&key| listed.iter().all(|file| file.key != *key)) {
            store::delete(key).await;
        }
    });
}

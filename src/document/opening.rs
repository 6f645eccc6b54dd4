//! Decides what picked or dropped files are for: a sketch of their own, or additions to the open one.

use std::sync::Arc;

use js_sys::Uint8Array;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use threadlens_plan::sketch::bundle::{self, Attachment};
use threadlens_plan::sketch::{MAX_TEXT_BYTES, apply};
use threadlens_plan::{Sketch, byte_size};

use super::attachments::{self, Attached, check_limits, named_in};
use super::decode::{self, has_extension};
use super::gather::{self, Source};
use super::heap::{Heap, Item};
use crate::app::App;
use crate::browser::spawn;
use crate::shell::Topic;
use crate::widgets::{button, element, text};

const SHADERS: &[&str] = &["wgsl", "compute", "hlsl", "hlsli", "cginc", "glsl", "vert", "frag", "inc", "h"];
const INCLUDES: &[&str] = &["hlsli", "cginc", "inc", "h"];
/// A sketch's text, and its files in base64.
const MOST_BUNDLE_BYTES: u64 = 2 * MAX_TEXT_BYTES as u64 + attachments::MOST_BYTES / 3 * 4;

/// Files, sorted into shader text and the rest.
#[derive(Default)]
pub struct Sorted {
    sources: Vec<Source>,
    others: Vec<Item>,
    has_folders: bool,
}

/// A folder with several sketches in it, until the user has chosen one.
#[derive(Default)]
pub struct Undecided {
    pub is_open: RwSignal<bool>,
    files: StoredValue<Option<Arc<SendWrapper<Sorted>>>>,
}

/// Runs a step of opening, and shows why it failed.
fn attempt(app: App, step: impl Future<Output = Result<(), String>> + 'static) {
    app.notices.clear(Topic::Opening);
    spawn(async move {
        if let Err(message) = step.await {
            app.notices.show(Topic::Opening, message);
        }
    });
}

/// `target` is the resource that a picture or data is to fill, where the user has said.
pub fn receive(app: App, heap: Heap, target: Option<String>) {
    let is_open = app.document.attachments.watch_sketch();
    attempt(app, async move {
        let sorted = sort(heap.items().await?).await?;
        if is_open() { decide(app, sorted, target).await } else { Ok(()) }
    });
}

async fn sort(items: Vec<Item>) -> Result<Sorted, String> {
    let mut sorted = Sorted { has_folders: !items.iter().all(Item::is_loose), ..Sorted::default() };
    for item in items {
        let is_shader = has_extension(&item.path, SHADERS);
        // People also save shaders as `.txt`, or under any name.
        let may_be_shader =
            item.is_loose() && !decode::is_picture(&item.path) && item.file.size() <= MAX_TEXT_BYTES as f64;
        let read = if is_shader || may_be_shader { Some(read_source(&item).await) } else { None };
        match read {
            Some(Ok(text)) if is_shader || gather::has_entry_point(&text) => {
                sorted.sources.push(Source { path: item.path, text })
            }
            Some(Err(message)) if is_shader && item.is_loose() => return Err(message),
            _ => sorted.others.push(item),
        }
    }
    Ok(sorted)
}

fn too_long(subject: &str) -> String {
    format!("{subject} is larger than {}, the most that a sketch may have.", byte_size(MAX_TEXT_BYTES as u64))
}

async fn read_source(Item { path, file }: &Item) -> Result<String, String> {
    if file.size() > MOST_BUNDLE_BYTES as f64 {
        return Err(too_long(&format!("`{path}`")));
    }
    let text = decode::text(file).await.ok_or_else(|| format!("`{path}` could not be read."))?;
    if text.contains('\0') {
        Err(format!("`{path}` is not a text file."))
    } else {
        Ok(text.replace("\r\n", "\n"))
    }
}

async fn decide(app: App, sorted: Sorted, target: Option<String>) -> Result<(), String> {
    let (sketch, mains) = (app.sketch.get_untracked(), gather::mains(&sorted.sources));
    let (extended, lacked) =
        (extend(&sketch, &sorted), sorted.named(&sketch, &app.document.attachments.files.get_untracked()));
    let is_included = |&main: &usize| gather::is_included(&extended, &sorted.sources[main]);
    let fills_gap = extended != sketch.text || !lacked.is_empty();
    match (mains.as_slice(), sorted.sources.as_slice()) {
        _ if extended != sketch.text && mains.iter().all(is_included) => {}
        _ if fills_gap && sorted.has_folders => {}
        (&[main], _) => return open(app, &sorted, main).await,
        ([_, _, ..], _) => {
            let undecided = &app.document.undecided;
            undecided.files.set_value(Some(Arc::new(SendWrapper::new(sorted))));
            undecided.is_open.set(true);
            return Ok(());
        }
        ([], _) if sorted.has_folders => {
            return Err("That folder has no shader with an entry point, and nothing that this sketch lacks."
                .to_owned());
        }
        ([], [only]) if sketch.find_file(&only.path).is_some() => {}
        ([], [only]) if !has_extension(&only.path, INCLUDES) => return open(app, &sorted, 0).await,
        ([], [first, ..]) => {
            return Err(format!("`{}` has no entry point, and this sketch does not include it.", first.path));
        }
        ([], []) if sorted.others.is_empty() => {
            return Err("A `.meta` file holds no shader. Open the file that it describes.".to_owned());
        }
        ([], []) => {}
    }
    if extended.len() > MAX_TEXT_BYTES {
        return Err(too_long("The sketch with those files"));
    }
    app.edit(|sketch| sketch.become_text(&extended).into_iter().collect());
    let files = sorted.read_attachments(&Sketch::parse(extended), &[]).await?;
    let names: Vec<String> = files.iter().map(|file| file.name.clone()).collect();
    if !files.is_empty() {
        attachments::add(app, files).await?;
        crate::inputs::put_to_use(app, &names, target);
    }
    Ok(())
}

/// The sketch with the files that it lacks, and with newer versions of those that it has.
fn extend(sketch: &Sketch, sorted: &Sorted) -> String {
    let newer = sorted.sources.iter().filter(|_| !sorted.has_folders);
    let replaced =
        newer.filter_map(|source| Some(sketch.put_file(&sketch.find_file(&source.path)?.name, &source.text)));
    let mut replaced: Vec<_> = replaced.collect();
    replaced.dedup_by_key(|edit| edit.span);
    gather::complete(&apply(&sketch.text, &replaced), "", &sorted.sources)
}

async fn open(app: App, sorted: &Sorted, main: usize) -> Result<(), String> {
    let Source { path, text } = &sorted.sources[main];
    let (text, embedded) = bundle::unpack(text);
    let text =
        if text.len() > MAX_TEXT_BYTES { text } else { gather::complete(&text, path, &sorted.sources) };
    if text.len() > MAX_TEXT_BYTES {
        return Err(too_long(&format!("`{path}`")));
    }
    let mut files: Vec<_> = embedded.into_iter().map(Attached::new).collect();
    let beside = sorted.read_attachments(&Sketch::parse(text.as_str()), &files).await?;
    files.extend(beside.into_iter().map(Attached::new));
    check_limits(&files.iter().map(Attached::size).collect::<Vec<_>>())?;
    super::open_file(app, path.rsplit('/').next().unwrap_or_default().to_owned(), &text, files);
    attachments::save_all(app);
    Ok(())
}

impl Sorted {
    /// The files that the sketch's settings name, under those names, except those that it has.
    fn named(&self, sketch: &Sketch, has: &[Attached]) -> Vec<(String, &Item)> {
        let paths: Vec<&str> = self.others.iter().map(|item| item.path.as_str()).collect();
        let mut named: Vec<(String, &Item)> = Vec::new();
        for name in named_in(sketch).filter(|name| has.iter().all(|file| file.name != *name)) {
            let found =
                gather::resolve(&paths, name, "").filter(|_| named.iter().all(|(known, _)| known != name));
            named.extend(found.map(|index| (name.to_owned(), &self.others[index])));
        }
        named
    }

    /// Those that the sketch names, and all that were picked one by one.
    async fn read_attachments(&self, sketch: &Sketch, has: &[Attached]) -> Result<Vec<Attachment>, String> {
        let mut wanted = self.named(sketch, has);
        for item in self.others.iter().filter(|item| item.is_loose()) {
            let name = attachment_name(&item.path);
            if wanted.iter().all(|(_, known)| known.path != item.path)
                && has.iter().all(|file| file.name != name)
            {
                wanted.push((name, item));
            }
        }
        check_limits(&wanted.iter().map(|(_, item)| item.file.size() as u64).collect::<Vec<_>>())?;
        let mut files = Vec::new();
        for (name, item) in wanted {
            let buffer =
                item.file.array_buffer().await.map_err(|_| format!("`{name}` could not be read."))?;
            files.push(Attachment { name, bytes: Uint8Array::new(&buffer).to_vec() });
        }
        Ok(files)
    }
}

/// A name that a setting and a downloaded sketch can both spell.
fn attachment_name(file: &str) -> String {
    let name = file.replace(['"', '\n', '\r'], "_");
    let name = name.trim_matches(|c: char| c.is_whitespace() || c == ',' || c == '.');
    if name.contains('.') { name.to_owned() } else { format!("{name}.bin") }
}

/// Asks which of several sketches to open.
pub fn chooser(app: App) -> AnyView {
    let Undecided { is_open, files } = app.document.undecided;
    let Some(sorted) = files.write_value().take() else { return crate::widgets::nothing() };
    let mut mains: Vec<usize> = Vec::new();
    for main in gather::mains(&sorted.sources) {
        mains.insert(
            mains.partition_point(|&other| sorted.sources[other].path < sorted.sources[main].path),
            main,
        );
    }
    let row = |main: usize| {
        let (path, sorted) = (&sorted.sources[main].path, sorted.clone());
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let choose = move || {
            let sorted = sorted.clone();
            is_open.set(false);
            attempt(app, async move { open(app, &sorted, main).await });
        };
        element("li", "row", [button(name, choose).class("link").view(), text("span", "muted", folder)])
    };
    element("ul", "recent", mains.into_iter().map(row))
}

//! The files that were picked or dropped, with those inside folders.

use js_sys::Array;
use threadlens_plan::thousands;
use wasm_bindgen::JsCast;
use web_sys::{DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

use super::decode::has_extension;
use crate::browser::wait;

const MOST_FILES: usize = 20_000;
/// Unity's caches, and the like.
const SKIPPED_FOLDERS: [&str; 5] = ["Library", "Temp", "obj", "node_modules", "target"];

#[derive(Default)]
pub struct Heap {
    files: Vec<File>,
    /// Dropped folders, which have yet to be read.
    entries: Vec<FileSystemEntry>,
}

pub struct Item {
    /// With the folders that lead to it from what was picked.
    pub path: String,
    pub file: File,
}

impl Item {
    pub fn is_loose(&self) -> bool {
        !self.path.contains('/')
    }
}

/// What the user picked is wanted whatever its name, except Unity's `.meta` files.
fn is_wanted(path: &str) -> bool {
    let is_skipped = |part: &str| part.starts_with('.') || SKIPPED_FOLDERS.contains(&part);
    !has_extension(path, &["meta"]) && !path.split('/').skip(1).any(is_skipped)
}

impl Heap {
    pub fn picked(files: &FileList) -> Self {
        Self {
            files: (0..files.length()).filter_map(|index| files.get(index)).collect(),
            entries: Vec::new(),
        }
    }

    /// A drop can be asked for its contents only during its event.
    pub fn dropped(data: &DataTransfer) -> Self {
        let (listed, mut heap) = (data.items(), Self::default());
        for item in (0..listed.length()).filter_map(|index| listed.get(index)) {
            match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
                Some(folder) => heap.entries.push(folder),
                None => heap.files.extend(item.get_as_file().ok().flatten()),
            }
        }
        heap
    }

    pub async fn items(mut self) -> Result<Vec<Item>, String> {
        let item = |file: File| {
            let path = js_sys::Reflect::get(&file, &"webkitRelativePath".into())
                .ok()
                .and_then(|path| path.as_string());
            Item { path: path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()), file }
        };
        let mut items: Vec<_> =
            self.files.into_iter().map(item).filter(|item| is_wanted(&item.path)).collect();
        while items.len() + self.entries.len() <= MOST_FILES {
            let Some(entry) = self.entries.pop() else { return Ok(items) };
            if entry.is_directory() {
                self.entries.extend(children(entry.unchecked_ref()).await);
                continue;
            }
            let entry: &FileSystemFileEntry = entry.unchecked_ref();
            let file = wait(&|wake| entry.file_with_callback_and_callback(wake, wake)).await;
            items.extend(file.dyn_into().ok().map(|file| Item { path: path_of(entry), file }));
        }
        Err(format!(
            "That folder has more than {} files. Choose the one that holds the shaders.",
            thousands(MOST_FILES as u64)
        ))
    }
}

fn path_of(entry: &FileSystemEntry) -> String {
    entry.full_path().trim_start_matches('/').to_owned()
}

async fn children(folder: &FileSystemDirectoryEntry) -> Vec<FileSystemEntry> {
    let (reader, mut children) = (folder.create_reader(), Vec::new());
    loop {
        let batch = wait(&|wake| drop(reader.read_entries_with_callback_and_callback(wake, wake))).await;
        let Some(batch) = batch.dyn_ref::<Array>().filter(|batch| batch.length() > 0) else {
            return children;
        };
        children.extend(
            batch.iter().map(FileSystemEntry::unchecked_from_js).filter(|entry| is_wanted(&path_of(entry))),
        );
    }
}

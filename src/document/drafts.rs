//! Drafts in the browser's storage. None is ever deleted unless the user asks.
//!
//! Each is a JSON object under `threadlens.draft.ID`, with `format` (1), `saved` (milliseconds since
//! 1970), `name`, `text`, and optionally `files`: a name and a key in the store for each attached file.

use js_sys::{Array, Date, JSON, Object, Reflect};
use wasm_bindgen::{JsCast, JsValue};

use super::attachments::Attached;
use crate::browser::{local_storage, tuple};

const PREFIX: &str = "threadlens.draft.";

#[derive(Clone, PartialEq)]
pub struct Draft {
    pub id: String,
    pub saved: f64,
    /// The file that it was opened from, or empty.
    pub name: String,
    pub text: String,
    pub files: Vec<Attached>,
    /// The link to the lesson that it answers, or empty.
    pub lesson: String,
}

#[derive(Clone, Copy)]
pub enum Unsaved {
    StorageOff,
    StorageFull,
}

pub fn new_id() -> String {
    format!("{}-{}", Date::now() as u64, (js_sys::Math::random() * 1e9) as u32)
}

pub fn key(id: &str) -> String {
    format!("{PREFIX}{id}")
}

impl Draft {
    /// Dated now, under `id` or else a new one.
    pub fn of_text(id: Option<String>, name: String, text: String) -> Self {
        Self {
            id: id.unwrap_or_else(new_id),
            saved: Date::now(),
            name,
            text,
            files: Vec::new(),
            lesson: String::new(),
        }
    }

    pub fn load(id: &str) -> Option<Self> {
        let record = JSON::parse(&local_storage()?.get_item(&key(id)).ok()??).ok()?;
        let field = |name: &str| Reflect::get(&record, &name.into()).unwrap_or_default();
        let name = field("name").as_string().unwrap_or_default();
        let file = |pair: JsValue| {
            let pair: Array = pair.dyn_into().ok()?;
            Some(Attached { name: pair.get(0).as_string()?, key: pair.get(1).as_string()?, content: None })
        };
        Some(Self {
            id: id.to_owned(),
            saved: field("saved").as_f64()?,
            name,
            lesson: field("lesson").as_string().unwrap_or_default(),
            text: field("text").as_string()?,
            files: field("files").dyn_into::<Array>().unwrap_or_default().iter().filter_map(file).collect(),
        })
    }

    /// The newest first.
    pub fn all() -> Vec<Self> {
        let keys = local_storage().map(|storage| Object::keys(&storage)).unwrap_or_default();
        let mut drafts: Vec<Self> = Vec::new();
        for draft in keys.iter().filter_map(|key| Self::load(key.as_string()?.strip_prefix(PREFIX)?)) {
            drafts.insert(drafts.partition_point(|newer| newer.saved > draft.saved), draft);
        }
        drafts
    }

    pub fn save(&self) -> Result<(), Unsaved> {
        let fields = tuple![
            tuple!["format", 1],
            tuple!["saved", self.saved],
            tuple!["name", &self.name],
            tuple!["text", &self.text],
            tuple!["lesson", &self.lesson],
            tuple!["files", self.files.iter().map(|file| tuple![&file.name, &file.key]).collect::<Array>()]
        ];
        let storage = local_storage().ok_or(Unsaved::StorageOff)?;
        let write = || -> Result<(), JsValue> {
            let record = JSON::stringify(&Object::from_entries(&fields)?.into())?;
            storage.set_item(&key(&self.id), &String::from(record))
        };
        write().map_err(|_| Unsaved::StorageFull)
    }

    pub fn delete(id: &str) {
        local_storage().map(|storage| storage.remove_item(&key(id)));
    }
}

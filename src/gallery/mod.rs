//! The examples.

use leptos::prelude::*;

use crate::app::App;
use crate::document;
use crate::widgets::{button, element, text};

pub struct Example {
    pub file: &'static str,
    title: &'static str,
    summary: &'static str,
}

const EXAMPLES: &[Example] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

impl Example {
    fn name(&self) -> &'static str {
        self.file.split('.').next().unwrap_or_default()
    }
}

pub fn find(name: &str) -> Option<&'static Example> {
    EXAMPLES.iter().find(|example| example.name() == name)
}

pub fn view(app: App, is_open: RwSignal<bool>) -> AnyView {
    let entry = |example: &'static Example| {
        let open = move || {
            is_open.set(false);
            document::open_example(app, example.name());
        };
        element(
            "li",
            "row",
            [button(example.title, open).class("link").view(), text("span", "muted", example.summary)],
        )
    };
    element("ul", "recent", EXAMPLES.iter().map(entry))
}

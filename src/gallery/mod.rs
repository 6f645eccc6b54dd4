//! The examples.

mod groups;

use leptos::prelude::*;

use self::groups::GROUPS;
use crate::app::App;
use crate::document;
use crate::widgets::{element, text};

pub struct Example {
    pub file: &'static str,
    title: &'static str,
    summary: &'static str,
    has_thumbnail: bool,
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

/// The examples that no group lists come last.
pub fn view(app: App) -> AnyView {
    let is_listed = |example: &Example| GROUPS.iter().any(|(_, names)| names.contains(&example.name()));
    let listed =
        GROUPS.iter().map(|&(title, names)| (title, names.iter().filter_map(|name| find(name)).collect()));
    let others: Vec<_> = EXAMPLES.iter().filter(|example| !is_listed(example)).collect();
    let group = |(title, examples): (&str, Vec<&'static Example>)| {
        let cards =
            element("ul", "", examples.into_iter().map(|example| element("li", "", [card(app, example)])));
        element("section", "", [text("h3", "", title), cards])
    };
    element(
        "div",
        "gallery",
        listed.chain([("More", others)]).filter(|(_, examples)| !examples.is_empty()).map(group),
    )
}

fn card(app: App, example: &'static Example) -> AnyView {
    let thumbnail = example.has_thumbnail.then(|| format!("shaders/thumbnails/{}.png", example.name()));
    view! {
        <button type="button" aria-label=example.title on:click=move |_| document::open_example(app, example.name())>
            <img src=thumbnail alt="" loading="lazy" />
            {text("b", "", example.title)}
            {element("span", "muted", [crate::widgets::prose(example.summary)])}
        </button>
    }
    .into_any()
}

//! The course, and those that teachers write.

mod author;
mod markdown;
mod pane;
mod place;
mod quiz;
mod runner;
mod verdict;

use leptos::prelude::*;
use threadlens_plan::sketch::link::Link;

use self::place::Place;
use crate::app::App;
use crate::browser::later::NOT_DOWNLOADED;
use crate::browser::{later, later_view, spawn};
use crate::document;
use crate::widgets::{button, element, live, text, when};

pub fn pane(app: App) -> AnyView {
    when(move || !app.document.lesson.read().is_empty(), move || later_view!(pane::view)(app))
}

/// Follows a link to a built-in lesson, or to a text that is a course.
pub fn open(app: App, link: Link) {
    let is_still_wanted = app.document.reserve();
    spawn(async move {
        let open = later!(open_now as fn(App, &Link) -> Result<(), String>).await;
        if is_still_wanted()
            && let Err(message) = open.map_or(Err(NOT_DOWNLOADED.to_owned()), |open| open(app, &link))
        {
            document::refuse_link(app, message);
        }
    });
}

fn open_now(app: App, link: &Link) -> Result<(), String> {
    Place::of_link(link)?.enter(app);
    app.adopt_view(link);
    Ok(())
}

/// Goes to a neighbouring lesson, if there is one.
pub fn step(app: App, by: isize) {
    let Some(place) = untrack(|| Place::current(app)) else { return };
    if let Some(index) =
        place.index.checked_add_signed(by).filter(|&index| index < place.course.lessons.len())
    {
        place.at(index).go(app);
    }
}

/// The Lessons dialog.
pub fn contents(app: App) -> AnyView {
    let (is_writing, close) = (RwSignal::new(false), move || app.layout.shows_lessons.set(false));
    let list = move |title: &str, course: Place| {
        let row = |index| {
            let place = course.at(index);
            let (title, is_passed) = (place.lesson().title.clone(), place.is_passed());
            let open = move || {
                close();
                place.go(app);
            };
            element(
                "li",
                "",
                [
                    button(title, open).class("link").view(),
                    text("span", "passed", if is_passed { " ✓ done" } else { "" }),
                ],
            )
        };
        element(
            "div",
            "",
            [text("h3", "", title), element("ol", "contents", (0..course.course.lessons.len()).map(row))],
        )
    };
    live(move || {
        if is_writing.get() {
            return untrack(|| author::view(app, close));
        }
        let current = untrack(|| Place::current(app));
        let own = current.clone().filter(|place| !place.is_built_in).map(|place| list("This course", place));
        let adapt = current.map(|place| {
            let adapt = move || {
                author::begin(&place.course);
                is_writing.set(true);
            };
            button("Adapt the open course", adapt).view()
        });
        let write = element(
            "div",
            "row",
            [button("Write your own", move || is_writing.set(true)).view()].into_iter().chain(adapt),
        );
        element(
            "div",
            "stack",
            own.into_iter().chain([list("Compute shaders, thread by thread", Place::built_in()), write]),
        )
    })
}

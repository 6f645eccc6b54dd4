//! Which lesson is open. A link says it all, so that is what drafts and the address hold.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_exercise::{Course, Lesson, Version};
use threadlens_plan::Language;
use threadlens_plan::sketch::link::{Link, Target};

use crate::app::App;
use crate::browser::{recall, remember};
use crate::document;

/// The name and the file of each built-in lesson, in order.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/lessons.rs"));
const LANGUAGE: &str = "lesson-language";

#[derive(Clone, PartialEq)]
pub struct Place {
    pub course: Arc<Course>,
    pub is_built_in: bool,
    pub index: usize,
    pub version: usize,
}

impl Place {
    pub fn built_in() -> Self {
        let lessons =
            BUILT_IN.iter().filter_map(|(_, file)| Course::parse(file)).flat_map(|course| course.lessons);
        Self { is_built_in: true, ..Self::first_of(Course { lessons: lessons.collect() }) }
    }

    pub fn first_of(course: Course) -> Self {
        Self { course: Arc::new(course), is_built_in: false, index: 0, version: 0 }.at(0)
    }

    pub fn of_link(link: &Link) -> Result<Self, String> {
        let place = match &link.target {
            Target::Lesson(name) => {
                let index = BUILT_IN.iter().position(|(known, _)| known == name);
                Self::built_in().at(index.ok_or_else(|| {
                    format!("There is no lesson called `{name}`. The link may be cut short.")
                })?)
            }
            Target::Text(text) => {
                let number = link.get("lesson").and_then(|number| number.parse::<usize>().ok()).unwrap_or(1);
                Self::first_of(Course::parse(text).ok_or("This file begins like a lesson, but holds none.")?)
                    .at(number.saturating_sub(1))
            }
            Target::Example(_) => return Err("This link is not to a lesson.".to_owned()),
        };
        let asked = link.get("in").and_then(Language::from_word);
        Ok(Self {
            version: asked.map_or(place.version, |language| place.lesson().version_for(language)),
            ..place
        })
    }

    pub fn link(&self) -> Link {
        let mut link = match self.is_built_in {
            true => Link { target: Target::Lesson(BUILT_IN[self.index].0.to_owned()), view: Vec::new() },
            false => Link {
                target: Target::Text(self.course.to_string()),
                view: vec![("lesson".to_owned(), (self.index + 1).to_string())],
            },
        };
        link.view.push(("in".to_owned(), self.version().language().word().to_owned()));
        link
    }

    /// Another lesson of the course, in the language that the user last chose.
    pub fn at(&self, index: usize) -> Self {
        let index = index.min(self.course.lessons.len() - 1);
        let language = recall(LANGUAGE).and_then(|word| Language::from_word(&word)).unwrap_or(Language::Wgsl);
        Self { index, version: self.course.lessons[index].version_for(language), ..self.clone() }
    }

    pub fn lesson(&self) -> &Lesson {
        &self.course.lessons[self.index]
    }

    pub fn version(&self) -> &Version {
        &self.lesson().versions[self.version]
    }

    pub fn is_last(&self) -> bool {
        self.index + 1 == self.course.lessons.len()
    }

    /// Opens it with the user's answer so far, or else the starter.
    pub fn enter(&self, app: App) {
        if self.lesson().versions.len() > 1 {
            remember(LANGUAGE, self.version().language().word());
        }
        document::open_lesson(app, self.link().to_string(), &self.lesson().title, &self.version().starter);
    }

    /// [`Place::enter`], leaving what was open where the Back button finds it.
    pub fn go(&self, app: App) {
        document::push_history(app, "#");
        self.enter(app);
    }

    pub fn current(app: App) -> Option<Self> {
        Self::of_link(&Link::parse(&app.document.lesson.get())?.ok()?).ok()
    }

    fn progress_key(&self) -> String {
        format!("passed.{}.{}", self.course.lessons[0].title, self.lesson().title)
    }

    pub fn is_passed(&self) -> bool {
        recall(&self.progress_key()).is_some()
    }

    pub fn mark_passed(&self) {
        remember(&self.progress_key(), "");
    }
}

//! A form in which teachers write lessons. The course is kept as a draft on every keystroke.

use leptos::prelude::*;
use threadlens_exercise::{Course, Grade, Lesson, Version, grade};

use super::Place;
use super::runner::PageRunner;
use crate::app::App;
use crate::browser::{blob, download, recall, remember, spawn};
use crate::document::Draft;
use crate::widgets::{button, element, keyed, live, prose, select, text};

/// The preference that names the draft of the course being written.
const OWN_DRAFT: &str = "course-draft";
/// Parts hints in their one field.
const BETWEEN_HINTS: &str = "\n\n";

type Setter = Box<dyn Fn(&mut Lesson, String) + Send + Sync>;

#[derive(Clone, Copy)]
struct Form {
    app: App,
    course: RwSignal<Course>,
    index: RwSignal<usize>,
    /// Counts the changes that the fields did not make, and so must be refilled after.
    revision: RwSignal<u32>,
    message: RwSignal<String>,
}

/// Starts a new draft with this course, so that the one written before stays under Recent.
pub fn begin(course: &Course) {
    remember(OWN_DRAFT, "");
    _ = save(course);
}

fn save(course: &Course) -> Result<(), ()> {
    let id = recall(OWN_DRAFT).filter(|id| !id.is_empty());
    let draft = Draft::of_text(id, format!("Course: {}", course.lessons[0].title), course.to_string());
    remember(OWN_DRAFT, &draft.id);
    draft.save().map_err(drop)
}

fn blank(app: App) -> Lesson {
    let code = app.sketch.get_untracked().text.clone();
    Lesson {
        title: "A new lesson".to_owned(),
        versions: vec![Version { starter: code.clone(), solution: code }],
        ..Lesson::default()
    }
}

pub fn view(app: App, close: impl Fn() + Copy + Send + Sync + 'static) -> AnyView {
    let saved = recall(OWN_DRAFT).and_then(|id| Course::parse(&Draft::load(&id)?.text));
    let course = RwSignal::new(saved.unwrap_or_else(|| Course { lessons: vec![blank(app)] }));
    let form = Form {
        app,
        course,
        index: RwSignal::new(0),
        revision: RwSignal::new(0),
        message: RwSignal::default(),
    };
    let open = move || {
        let place = Place::first_of(course.get_untracked()).at(form.index.get_untracked());
        close();
        place.go(app);
    };
    let save_file = move || {
        download(
            "course.wgsl",
            &blob(course.get_untracked().to_string().as_bytes(), "application/octet-stream"),
        )
    };
    let start_anew = move || {
        remember(OWN_DRAFT, "");
        form.rearrange(|lessons, _| {
            *lessons = vec![blank(app)];
            0
        });
    };
    let actions = [
        button("Open it as a learner", open).class("primary").view(),
        button("Test it", move || spawn(form.test())).view(),
        button("Download the course", save_file).view(),
        button("Start a new course", start_anew).class("quiet").view(),
    ];
    let parts = [
        form.lesson_chooser(),
        keyed(move || format!("{} {}", form.index.get(), form.revision.get()), move || form.fields()),
        element("div", "row", actions),
        view! { <p role="status">{live(move || prose(&form.message.get()))}</p> }.into_any(),
        text(
            "p",
            "muted",
            "To share the course, open it as a learner and press Share. The link holds the solutions too.",
        ),
    ];
    element("div", "stack author", parts)
}

impl Form {
    fn change(self, change: impl FnOnce(&mut Vec<Lesson>)) {
        self.course.update(|course| change(&mut course.lessons));
        let unsaved = save(&self.course.read_untracked())
            .err()
            .map(|()| "This browser cannot store the course. Download it before you close this form.");
        self.message.set(unsaved.unwrap_or_default().to_owned());
    }

    /// `change` gives the position of the lesson to show next.
    fn rearrange(self, change: impl FnOnce(&mut Vec<Lesson>, usize) -> usize) {
        self.change(|lessons| self.index.set(change(lessons, self.index.get_untracked())));
        *self.revision.write() += 1;
    }

    fn lesson_chooser(self) -> AnyView {
        let titles = move || {
            self.course
                .read()
                .lessons
                .iter()
                .zip(1..)
                .map(|(lesson, number)| format!("{number}. {}", lesson.title))
                .collect()
        };
        let chooser = live(move || {
            select("Lesson", titles(), move || self.index.get(), move |index| self.index.set(index))
        });
        let add = move |lessons: &mut Vec<Lesson>, index: usize| {
            lessons.insert(index + 1, blank(self.app));
            index + 1
        };
        let move_up = |lessons: &mut Vec<Lesson>, index: usize| {
            lessons.swap(index, index.saturating_sub(1));
            index.saturating_sub(1)
        };
        let remove = move |lessons: &mut Vec<Lesson>, index: usize| {
            // The course with that lesson still in it stays under Recent.
            remember(OWN_DRAFT, "");
            lessons.remove(index);
            lessons.extend(lessons.is_empty().then(|| blank(self.app)));
            index.saturating_sub(1)
        };
        let buttons = [
            button("Add a lesson", move || self.rearrange(add)),
            button("Move up", move || self.rearrange(move_up)),
            button("Remove", move || self.rearrange(remove)),
        ];
        element("div", "row", [chooser].into_iter().chain(buttons.map(|button| button.view())))
    }

    fn fields(self) -> AnyView {
        let (index, lesson) = (
            self.index.get_untracked(),
            self.course.read_untracked().lessons[self.index.get_untracked()].clone(),
        );
        let field = move |label: &'static str, rows: &'static str, value: String, set: Setter| {
            let typed =
                move |event| self.change(|lessons| set(&mut lessons[index], event_target_value(&event)));
            view! { <label><span>{label}</span><textarea rows=rows spellcheck="false" prop:value=value on:input=typed /></label> }.into_any()
        };
        let pieces = |text: String, between| {
            text.split(between).map(str::trim).filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
        };
        let mut parts = vec![
            field("Title", "1", lesson.title, Box::new(|lesson, title| lesson.title = title)),
            field(
                "Text and task, in Markdown",
                "5",
                lesson.text,
                Box::new(|lesson, text| lesson.text = text),
            ),
        ];
        for (position, version) in lesson.versions.into_iter().enumerate() {
            let code = |label, value, part: fn(&mut Version) -> &mut String| {
                let take = move |lessons: &mut Vec<Lesson>, index: usize| {
                    part(&mut lessons[index].versions[position])
                        .clone_from(&self.app.sketch.get_untracked().text);
                    index
                };
                let field = field(
                    label,
                    "9",
                    value,
                    Box::new(move |lesson, code| *part(&mut lesson.versions[position]) = code),
                );
                element(
                    "div",
                    "",
                    [
                        field,
                        button(format!("{label} from the editor"), move || self.rearrange(take))
                            .class("link")
                            .view(),
                    ],
                )
            };
            let pair = [
                code("Starter", version.starter, |version| &mut version.starter),
                code("Solution", version.solution, |version| &mut version.solution),
            ];
            parts.push(element("div", "pair", pair));
        }
        parts.extend([
            field("Hints, with an empty line between them", "3", lesson.hints.join(BETWEEN_HINTS), Box::new(move |lesson, hints| lesson.hints = pieces(hints, BETWEEN_HINTS))),
            field(
                "Further inputs, a set on each line, such as: size image 100 60; set k 2. With none, seeds and sizes are varied for you",
                "2",
                lesson.trials.join("\n"),
                Box::new(move |lesson, trials| lesson.trials = pieces(trials, "\n")),
            ),
        ]);
        element("div", "stack", parts)
    }

    /// An exercise is sound if its solution passes and its starter does not.
    async fn test(self) {
        self.message.set("Testing…".to_owned());
        let (course, mut runner, mut problems) =
            (self.course.get_untracked(), PageRunner::new(self.app), Vec::new());
        for (lesson, number) in course.lessons.iter().zip(1..) {
            for version in lesson.versions.iter().filter(|version| !version.solution.trim().is_empty()) {
                let problem = match grade(&mut runner, lesson, version, &version.solution).await {
                    Grade::Broken(why) => why,
                    Grade::Failed { fault, .. } => {
                        format!("The solution does not give the same result twice. {}", fault.summary())
                    }
                    Grade::Passed { .. } => match grade(&mut runner, lesson, version, &version.starter).await
                    {
                        Grade::Passed { .. } => "The starter already passes.".to_owned(),
                        _ => continue,
                    },
                };
                problems.push(format!("Lesson {number}: {problem}"));
            }
        }
        self.message.try_set(if problems.is_empty() {
            "Every solution passes, and every starter fails.".to_owned()
        } else {
            problems.join(" ")
        });
    }
}

//! The lesson above the editor: its text, hints, questions and the check.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_exercise::{Grade, grade};
use threadlens_plan::{Sketch, Span, TextEdit};

use super::runner::PageRunner;
use super::{Place, markdown, quiz, verdict};
use crate::app::App;
use crate::browser::spawn;
use crate::document;
use crate::widgets::{Icon, button, effect, element, live, nothing, select, text, when};

/// What is shown below the lesson's text.
#[derive(Clone)]
enum Response {
    Nothing,
    Checking,
    Verdict(Arc<Sketch>, Arc<Grade>),
    /// The how-manieth.
    Question(usize),
}

pub fn view(app: App) -> AnyView {
    // One runner for all lessons, so that its worker starts once, and before the first check.
    let runner = StoredValue::new_local(PageRunner::new(app));
    live(move || Place::current(app).map_or_else(nothing, |place| untrack(|| lesson(app, place, runner))))
}

fn lesson(app: App, place: Place, runner: StoredValue<PageRunner, LocalStorage>) -> AnyView {
    let (hints_shown, response, is_passed) =
        (RwSignal::new(0), RwSignal::new(Response::Nothing), RwSignal::new(place.is_passed()));
    let (hint_count, has_task, is_last) =
        (place.lesson().hints.len(), !place.version().solution.is_empty(), place.is_last());
    let (heading, words) =
        (heading(app, &place, is_passed), markdown::view(app, &place.lesson().text, place.version));
    let place = StoredValue::new(place);

    let check = move || {
        if matches!(response.get_untracked(), Response::Checking) {
            return;
        }
        response.set(Response::Checking);
        let (sketch, place, mut runner) = (app.sketch.get_untracked(), place.get_value(), runner.get_value());
        spawn(async move {
            let grade = grade(&mut runner, place.lesson(), place.version(), &sketch.text).await;
            if matches!(grade, Grade::Passed { .. }) {
                place.mark_passed();
                is_passed.try_set(true);
            }
            response.try_set(Response::Verdict(sketch, Arc::new(grade)));
        });
    };
    let asked = StoredValue::new(0);
    let ask = move || {
        response.set(Response::Question(asked.get_value()));
        *asked.write_value() += 1;
    };
    let put = move |code: fn(&Place) -> &String| {
        move || {
            app.edit(|sketch| {
                vec![TextEdit::replace(Span::new(0, sketch.text.len()), code(&place.read_value()))]
            })
        }
    };
    let actions = [
        when(move || has_task, move || button("Check", check).class("primary").view()),
        when(
            move || hints_shown.get() < hint_count,
            move || button("Hint", move || *hints_shown.write() += 1).view(),
        ),
        when(
            move || has_task && hints_shown.get() == hint_count,
            move || button("Show the solution", put(|place| &place.version().solution)).view(),
        ),
        button("Quiz me", ask).view(),
        button("Start over", put(|place| &place.version().starter)).class("quiet").view(),
        when(
            move || (is_passed.get() || !has_task) && !is_last,
            move || button("Next lesson", move || super::step(app, 1)).view(),
        ),
    ];

    let hints = live(move || {
        let place = place.read_value();
        element(
            "div",
            "hints",
            place.lesson().hints[..hints_shown.get()]
                .iter()
                .map(|hint| markdown::view(app, hint, place.version)),
        )
    });
    let shown = live(move || match response.get() {
        Response::Checking => text("p", "muted", "Checking…"),
        Response::Verdict(sketch, grade) if Arc::ptr_eq(&sketch, &app.sketch.get()) => {
            verdict::view(app, &grade)
        }
        Response::Question(turn) => quiz::view(app, turn),
        Response::Verdict(..) | Response::Nothing => nothing(),
    });
    let body = NodeRef::<leptos::html::Div>::new();
    effect(move || {
        let has_more = hints_shown.get() > 0 || !matches!(response.get(), Response::Nothing);
        spawn(async move {
            crate::browser::next_animation_frame().await;
            body.try_get_untracked()
                .flatten()
                .filter(|_| has_more)
                .inspect(|body| body.set_scroll_top(body.scroll_height()));
        });
    });
    let body = view! { <div class="lesson-body" tabindex="0" node_ref=body>{words}<div aria-live="polite">{hints}<div class="response">{shown}</div></div></div> };
    view! { <section class="lesson" aria-label="Lesson">{heading}{body}{element("div", "bar actions", actions)}</section> }.into_any()
}

fn heading(app: App, place: &Place, is_passed: RwSignal<bool>) -> AnyView {
    let (title, count) = (&place.lesson().title, place.course.lessons.len());
    let title = if count > 1 { format!("{}. {title}", place.index + 1) } else { title.clone() };
    let languages: Vec<_> = place
        .lesson()
        .versions
        .iter()
        .map(|version| version.language().word().to_ascii_uppercase())
        .collect();
    let (own, version) = (place.clone(), place.version);
    let switch = (languages.len() > 1).then(|| {
        element(
            "span",
            "unlabelled",
            [select(
                "Language",
                languages,
                move || version,
                move |version| Place { version, ..own.clone() }.go(app),
            )],
        )
    });
    let turn = |label, icon, by: isize, is_possible: bool| {
        is_possible.then(|| button(label, move || super::step(app, by)).icon_only(icon).view())
    };
    let parts = [
        Some(text("h2", "", title)),
        Some(element("span", "passed grow", [when(move || is_passed.get(), || text("span", "", "✓ done"))])),
        switch,
        turn("Previous lesson", Icon::Previous, -1, place.index > 0),
        turn("Skip to the next lesson", Icon::Next, 1, !place.is_last()),
        Some(button("Leave the lesson", move || document::leave_lesson(app)).icon_only(Icon::Close).view()),
    ];
    element("div", "bar", parts.into_iter().flatten())
}

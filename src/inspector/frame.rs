//! What the inspector's panels share: the frame that they are about, and the way to ask about it.

use std::sync::Arc;

use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use threadlens_plan::inspection::Answer;
use threadlens_plan::{Inputs, Span, ThreadRef, View};
use threadlens_protocol::Call;
use threadlens_protocol::inspector::{Resume, Show};

use super::{Layer, Subject, checking};
use crate::app::App;
use crate::board::{Cell, Scene};
use crate::browser::{create, follow, next_animation_frame, put_picture, spawn};
use crate::widgets::{
    Numbers, Shared, button, effect, element, live, live_text, nothing, number_field, text, when,
};

/// The latest answer to a question that follows the page's state.
pub struct Asked<T: Shared> {
    pub answer: RwSignal<Option<Arc<T>>>,
    /// Progress, or why there is no answer.
    pub remark: RwSignal<String>,
}

impl<T: Shared> Clone for Asked<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Shared> Copy for Asked<T> {}

impl<T: Shared> Asked<T> {
    pub fn empty() -> Self {
        Self { answer: RwSignal::new(None), remark: RwSignal::default() }
    }

    /// Asks anew whenever the subject, or what `question` reads, changes.
    pub fn following<C: Call<Reply = Answer<T>> + 'static>(
        app: App,
        question: impl Fn() -> Option<C> + 'static,
    ) -> Self {
        let (asked, latest) = (Self::empty(), StoredValue::new(0_u32));
        follow(move || {
            let question = app.inspector.subject.get().and_then(|_| question());
            latest.update_value(|number| *number += 1);
            let number = latest.get_value();
            Some(Box::pin(async move {
                match question {
                    Some(question) => {
                        drop(asked.ask(app, &question, &|| latest.try_get_value() == Some(number)).await)
                    }
                    None => drop(asked.answer.try_set(None)),
                }
            }))
        });
        asked
    }

    /// Keeps asking for as long as the work lasts and `is_wanted` holds.
    pub async fn ask<C: Call<Reply = Answer<T>>>(
        self,
        app: App,
        question: &C,
        is_wanted: &dyn Fn() -> bool,
    ) -> Option<Arc<T>> {
        let subject = app.inspector.subject.get_untracked()?;
        loop {
            let reply = app.inspector.worker.call(question).await;
            let (answer, remark, is_working) = match reply {
                _ if !checking::holds(app, &subject) || self.remark.is_disposed() => return None,
                Ok(Answer::Ready(answer)) => (Some(Arc::new(answer)), String::new(), false),
                Ok(Answer::Working(share)) => {
                    (None, format!("Running the frame on the CPU: {}%", (share * 100.0) as u32), true)
                }
                Ok(Answer::Unavailable(reason)) => (None, reason, false),
                Err(crash) => (None, format!("The inspector {}", crash.describe()), false),
            };
            if answer.is_some() || self.answer.read_untracked().is_some() {
                self.answer.set(answer.clone());
            }
            self.remark.set(remark);
            if !is_working || !is_wanted() {
                return answer;
            }
        }
    }

    /// The answer as `draw` shows it, or else the remark.
    pub fn view(self, draw: impl Fn(&T) -> AnyView + Shared) -> AnyView {
        live(move || {
            self.answer
                .get()
                .map_or_else(|| text("p", "muted", self.remark.get()), |answer| untrack(|| draw(&answer)))
        })
    }
}

/// The chosen thread, in the chosen repeat of the chosen pass.
pub fn chosen_thread(app: App) -> ThreadRef {
    let repeat = app.inspector.repeat.get().min(repeats(app) - 1);
    ThreadRef { pass: app.threads.pass.get(), repeat, thread: app.threads.thread() }
}

fn repeats(app: App) -> u32 {
    app.threads.with_pass(|_, pass| Some(pass.repeat.max(1))).unwrap_or(1)
}

/// The subject's text, unless the editor's has moved on and its spans no longer fit.
pub fn present_text(app: App) -> Option<Arc<threadlens_plan::Sketch>> {
    let sketch = app.sketch.get_untracked();
    Arc::ptr_eq(&app.inspector.subject.get_untracked()?.built.sketch, &sketch).then_some(sketch)
}

/// Such as "line 12".
pub fn line_name(app: App, span: Span) -> String {
    let Some(subject) = app.inspector.subject.get_untracked() else { return String::new() };
    let sketch = &subject.built.sketch;
    let place = sketch.locate(span.start);
    format!("{} {}", if place.file.is_empty() { "line" } else { place.file }, place.line)
}

pub fn line_link(app: App, span: Span) -> AnyView {
    let reveal =
        move || present_text(app).into_iter().for_each(|sketch| app.editor.reveal(&sketch.text, span));
    button(line_name(app, span), reveal).class("link").view()
}

/// Draws over the picture while the calling panel is open and the picture shows the inspected frame.
pub fn draw_over_picture(app: App, draw: impl Fn(&mut Scene, usize, Cell) + Shared) {
    let layer: Layer = Arc::new(move |scene, resource, extent| {
        if on_screen(app).is_some() {
            draw(scene, resource, extent);
        }
    });
    app.inspector.layer.set(Some(layer.clone()));
    // The next panel may be built before this one is cleaned up.
    on_cleanup(move || app.inspector.layer.update(|now| drop(now.take_if(|now| Arc::ptr_eq(now, &layer)))));
}

/// A panel's content, under a line that says which frame it is about where that needs saying.
pub fn framed(app: App, class: &'static str, content: impl IntoIterator<Item = AnyView>) -> AnyView {
    let inspector = &app.inspector;
    let label = move || match (inspector.subject.get(), on_screen(app)) {
        (None, _) => "There is nothing to inspect until the sketch has run.".to_owned(),
        (Some(_), _) if app.runtime.is_old.get() => "This is about the last code that ran.".to_owned(),
        (Some(subject), None) => {
            format!("This is about frame {}, and the picture has moved on.", subject.frame)
        }
        (Some(subject), _) if subject.is_resumed => {
            format!(
                "Frame {}, run on the CPU from the paused state. The picture shows this run.",
                subject.frame
            )
        }
        _ => String::new(),
    };
    let label = Memo::new(move |_| label());
    let has_repeats = Memo::new(move |_| repeats(app) > 1);
    let banner = move || {
        let next = when(
            move || {
                inspector.subject.read().is_some() && !label.read().is_empty() && !app.runtime.is_old.get()
            },
            move || {
                button("Inspect the next frame", move || {
                    spawn(async move { _ = inspect_next_frame(app).await })
                })
                .class("link")
                .view()
            },
        );
        let repeat = live(move || if has_repeats.get() { repeat_field(app) } else { nothing() });
        element("div", "row frame-label", [live_text(move || label.get()), next, repeat])
    };
    let banner = when(move || !label.read().is_empty() || has_repeats.get(), banner);
    element("div", "inspection", [banner, element("div", class, content)])
}

fn repeat_field(app: App) -> AnyView {
    let field = number_field(
        "Repeat".to_owned(),
        Numbers::WholeFrom(0),
        move || chosen_thread(app).repeat.into(),
        move |repeat| app.inspector.repeat.set(repeat as u32),
    );
    element("span", "field", [text("span", "", "Repeat of this pass"), field])
}

/// Pauses, hands the engine's state to the inspector, and has both run one more frame from it.
async fn inspect_next_frame(app: App) -> Option<()> {
    let (runtime, inspector) = (app.runtime, &app.inspector);
    let built = inspector.subject.get_untracked()?.built.clone();
    runtime.pause();
    let (before, mut state) = (runtime.player.inputs.get_untracked(), Vec::new());
    for (id, resource) in built.plan.resources.iter().enumerate() {
        let form = &resource.form;
        state.push(
            if form.holds_data() { runtime.read(id, 0..form.byte_size()).await? } else { Vec::new() }.into(),
        );
    }
    // The frames that were in flight make room for another only once they have reported back.
    next_animation_frame().await;
    let frame = || runtime.player.inputs.get_untracked().frame;
    let is_undisturbed =
        frame() == before.frame && Arc::ptr_eq(&inspector.subject.get_untracked()?.built, &built);
    is_undisturbed.then(|| runtime.step())?;
    let inputs: Inputs = runtime.player.inputs.get_untracked();
    (inputs.frame > before.frame).then_some(())?;
    drop(inspector.worker.call(&Resume { state, inputs }));
    checking::check(app, Subject { built, frame: inputs.frame, is_resumed: true });
    Some(())
}

/// The subject, while the picture shows that very frame.
fn on_screen(app: App) -> Option<Arc<Subject>> {
    let player = &app.runtime.player;
    let is_shown = |subject: &Arc<Subject>| {
        let is_loaded = app.runtime.loaded.get().is_some_and(|loaded| Arc::ptr_eq(&loaded, &subject.built));
        is_loaded && !player.is_playing.get() && player.inputs.get().frame == subject.frame
    };
    app.inspector.subject.get().filter(is_shown)
}

/// Two engines may order atomics differently, so a resumed frame's picture is the inspector's own.
pub fn take_over_picture(app: App) {
    let is_wanted = Memo::new(move |_| on_screen(app).is_some_and(|subject| subject.is_resumed));
    effect(move || app.inspector.painter.set(is_wanted.get().then_some(paint)));
}

fn paint(app: App, view: View) -> LocalBoxFuture<'static, Option<web_sys::HtmlCanvasElement>> {
    Box::pin(async move {
        while app.inspector.painter.get_untracked().is_some() {
            match app.inspector.worker.call(&Show(view)).await.ok()? {
                Answer::Ready((picture, _)) => {
                    let canvas = create("canvas");
                    put_picture(&canvas, &picture);
                    return Some(canvas);
                }
                Answer::Working(_) => {}
                Answer::Unavailable(_) => return app.runtime.image(view).await,
            }
        }
        None
    })
}

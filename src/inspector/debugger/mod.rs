//! Steps through one group's run, seen from the chosen thread.

mod boards;
mod breakpoints;
mod grid;
mod timeline;
mod variables;

use std::collections::VecDeque;
use std::sync::Arc;

use leptos::ev::keydown;
use leptos::prelude::*;
use threadlens_plan::inspection::{Motion, Position, Stop};
use threadlens_protocol::inspector::Move;

use super::frame::{Asked, chosen_thread, framed, line_name, present_text};
use crate::app::App;
use crate::browser::spawn;
use crate::widgets::{Icon, button, effect, element, live, prose, text, when};

#[derive(Clone, Copy)]
struct Debugger {
    app: App,
    stop: Asked<Stop>,
    /// What the user chose to see for all threads.
    shown: RwSignal<String>,
    position: StoredValue<Option<Position>>,
    /// Each motion starts where the one before it ended. The first is under way.
    queue: StoredValue<VecDeque<Motion>>,
}

pub fn panel(app: App) -> AnyView {
    let debugger = Debugger {
        app,
        stop: Asked::empty(),
        shown: RwSignal::default(),
        position: StoredValue::new(None),
        queue: StoredValue::default(),
    };
    debugger.follow_page();
    debugger.mark_editor();
    debugger.listen_to_keys();
    let body = move || {
        let columns = [variables::view(debugger), boards::threads(debugger), boards::shared(debugger)];
        element("div", "stopped", [element("div", "columns", columns), timeline::view(debugger)])
    };
    let has_stop = move || debugger.stop.answer.read().is_some();
    framed(app, "debugger", [debugger.toolbar(), breakpoints::view(app), when(has_stop, body)])
}

impl Debugger {
    fn stop(self) -> Option<Arc<Stop>> {
        self.stop.answer.try_get().flatten()
    }

    fn go(self, motion: Motion) {
        self.queue.update_value(|queue| queue.push_back(motion));
        if self.queue.with_value(VecDeque::len) == 1 {
            spawn(async move {
                while let Some(motion) = self.queue.try_with_value(|queue| queue.front().cloned()).flatten() {
                    self.make(motion).await;
                    self.queue.try_update_value(VecDeque::pop_front);
                }
            });
        }
    }

    async fn make(self, motion: Motion) {
        let app = self.app;
        let chosen = untrack(|| chosen_thread(app));
        let here = self.position.get_value().filter(|_| !matches!(motion, Motion::Begin(_)));
        let from = here.unwrap_or(Position { thread: chosen, step: 0 });
        let question = Move { from, motion, shown: self.shown.get_untracked() };
        // A long search gives way to whatever is asked for next.
        let is_wanted = || self.queue.with_value(VecDeque::len) == 1;
        let stop = self.stop.ask(app, &question, &is_wanted).await;
        let Some(position) = stop.map(|stop| stop.position) else { return };
        self.position.set_value(Some(position));
        if position.thread != chosen && untrack(|| chosen_thread(app)) == chosen {
            app.inspector.choose(app, position.thread);
        }
    }

    /// Keeps up with the chosen thread, new code, and requests from other parts of the page.
    fn follow_page(self) {
        let (app, inspector) = (self.app, &self.app.inspector);
        let seen = StoredValue::new(std::sync::Weak::new());
        effect(move || {
            let Some(subject) = inspector.subject.get() else { return self.stop.answer.set(None) };
            let is_new = !seen.get_value().ptr_eq(&Arc::downgrade(&subject));
            seen.set_value(Arc::downgrade(&subject));
            let chosen = chosen_thread(app);
            if let Some((thread, spans)) = inspector.goal.get() {
                inspector.goal.update_untracked(|goal| *goal = None);
                self.position.set_value(Some(Position { thread, step: 0 }));
                return self.go(Motion::ToCode(thread, spans));
            }
            let is_there = self.stop.answer.read_untracked().is_some() || !self.queue.read_value().is_empty();
            match self.position.get_value() {
                Some(position) if !is_new && position.thread == chosen && is_there => {}
                Some(_) if !is_new => self.go(Motion::ToThread(chosen)),
                // Steps count differently in other code, so the debugger starts again, at any breakpoint.
                _ => self.begin(),
            }
        });
    }

    fn begin(self) {
        self.go(Motion::Begin(self.app.inspector.breakpoints.get_untracked()));
    }

    fn resume(self) {
        self.go(Motion::Continue(self.app.inspector.breakpoints.get_untracked()));
    }

    fn mark_editor(self) {
        let app = self.app;
        effect(move || {
            app.sketch.track();
            let (stop, sketch) = (self.stop(), present_text(app));
            let place = sketch.as_ref().zip(stop.as_ref().and_then(|stop| stop.span));
            app.editor.mark_statement(place.map(|(sketch, span)| (sketch.text.as_str(), span)));
            app.inspector.peek.set(stop.filter(|_| sketch.is_some()).map(variables::peek));
        });
        on_cleanup(move || {
            app.editor.mark_statement(None);
            app.inspector.peek.set(None);
        });
    }

    fn listen_to_keys(self) {
        let listener = window_event_listener(keydown, move |event| {
            match (event.key().as_str(), event.shift_key()) {
                ("F7", _) => self.resume(),
                ("F10", false) => self.go(Motion::Over),
                ("F10", true) => self.go(Motion::Back),
                ("F11", false) => self.go(Motion::Into),
                ("F11", true) => self.go(Motion::Out),
                _ => return,
            }
            event.prevent_default();
        });
        on_cleanup(move || listener.remove());
    }

    fn toolbar(self) -> AnyView {
        let step = |label, icon, motion: Motion| {
            button(label, move || self.go(motion.clone())).icon_only(icon).view()
        };
        let buttons = [
            step("Restart the thread", Icon::Reset, Motion::Begin(Vec::new())),
            step("Step back (Shift+F10)", Icon::Back, Motion::Back),
            step("Step over (F10)", Icon::Over, Motion::Over),
            step("Step into (F11)", Icon::Into, Motion::Into),
            step("Step out (Shift+F11)", Icon::Out, Motion::Out),
            step("Run to the next barrier", Icon::Step, Motion::ToBarrier),
            button("Continue to a breakpoint (F7)", move || self.resume()).icon_only(Icon::Play).view(),
        ];
        let summary = live(move || {
            let Some(stop) = self.stop() else { return text("span", "muted", self.stop.remark.get()) };
            let line = stop.span.map(|span| text("b", "", format!("{}: ", line_name(self.app, span))));
            let remark = (!stop.remark.is_empty()).then(|| element("span", "remark", [prose(&stop.remark)]));
            element("span", "", line.into_iter().chain([prose(&stop.summary)]).chain(remark))
        });
        let summary = view! { <p class="summary" aria-live="polite">{summary}</p> }.into_any();
        element("div", "controls", [element("span", "steps", buttons), summary])
    }
}

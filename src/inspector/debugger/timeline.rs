//! The group's run from left to right: a row for each wave, and a line for each barrier.

use leptos::prelude::*;
use threadlens_plan::inspection::{Motion, Timeline};

use super::Debugger;
use crate::widgets::{element, live, slider, text};

pub(super) fn view(debugger: Debugger) -> AnyView {
    let timeline = Memo::new(move |_| debugger.stop().map(|stop| stop.timeline.clone()).unwrap_or_default());
    let step = move || debugger.stop().map_or(0.0, |stop| stop.position.step.into());
    let track = live(move || {
        let timeline = timeline.get();
        let last = f64::from(timeline.steps.max(1) - 1);
        let scrub = move |step: f64| {
            // Of the places that a drag passes through, only the latest matters.
            debugger.queue.update_value(|queue| queue.truncate(1));
            debugger.go(Motion::ToStep(step as u32));
        };
        element(
            "div",
            "track",
            [picture(&timeline), slider("Timeline of the group".to_owned(), [0.0, last, 1.0], step, scrub)],
        )
    });
    let key = [
        text("span", "full", "whole wave"),
        text("span", "partial", "part of it"),
        text("span", "barrier", "barrier"),
    ];
    element("div", "timeline", [text("span", "muted", "Waves"), track].into_iter().chain(key))
}

fn picture(timeline: &Timeline) -> AnyView {
    let turns = |is_divergent: bool| {
        let turns = timeline.turns.iter().filter(|turn| turn.is_divergent == is_divergent);
        turns.map(|turn| format!("M{} {}H{}v.9H{0}z", turn.start, turn.wave, turn.end)).collect::<String>()
    };
    let barriers: String =
        timeline.barriers.iter().map(|step| format!("M{step} 0V{}", timeline.waves)).collect();
    let size = format!("0 0 {} {}", timeline.steps.max(1), timeline.waves.max(1));
    view! {
        <svg viewBox=size preserveAspectRatio="none" aria-hidden="true">
            <path class="full" d=turns(false) />
            <path class="partial" d=turns(true) />
            <path class="barrier" d=barriers />
        </svg>
    }
    .into_any()
}

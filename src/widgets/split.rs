//! The handle between two panes.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent, PointerEvent};

use super::effect;
use crate::browser::{recall, remember};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Across,
    Down,
}

/// Sets the CSS variable `--{name}` on its parent to the first pane's share, in per cent.
pub fn splitter(name: &'static str, label: &'static str, direction: Direction, default: i32) -> AnyView {
    let share = RwSignal::new(recall(name).and_then(|saved| saved.parse().ok()).unwrap_or(default));
    let handle = NodeRef::<leptos::html::Div>::new();
    let parent = move || handle.get()?.parent_element().map(JsCast::unchecked_into::<HtmlElement>);
    effect(move || {
        drop(parent().map(|parent| {
            HtmlElement::style(&parent).set_property(&format!("--{name}"), &format!("{}%", share.get()))
        }))
    });
    let set = move |value: i32| {
        share.set(value.clamp(15, 85));
        remember(name, &share.get_untracked().to_string());
    };
    let drag = move |event: PointerEvent| {
        let is_held =
            handle.get_untracked().is_some_and(|handle| handle.has_pointer_capture(event.pointer_id()));
        let Some(area) = untrack(parent).filter(|_| is_held).map(|parent| parent.get_bounding_client_rect())
        else {
            return;
        };
        let fraction = match direction {
            Direction::Across => (f64::from(event.client_x()) - area.left()) / area.width(),
            Direction::Down => (f64::from(event.client_y()) - area.top()) / area.height(),
        };
        set((fraction * 100.0).round() as i32);
    };
    let grab = move |event: PointerEvent| {
        event.prevent_default();
        handle.get_untracked().map(|handle| handle.set_pointer_capture(event.pointer_id()));
    };
    let nudge = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => set(share.get_untracked() - 2),
        "ArrowRight" | "ArrowDown" => set(share.get_untracked() + 2),
        _ => {}
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if direction == Direction::Across { "vertical" } else { "horizontal" }
            aria-valuenow=move || share.get().to_string()
            node_ref=handle
            on:pointerdown=grab
            on:pointermove=drag
            on:keydown=nudge
            on:dblclick=move |_| set(default)
        />
    }
    .into_any()
}

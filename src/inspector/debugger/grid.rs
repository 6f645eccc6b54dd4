//! A table of short values, which keeps its elements from step to step.

use leptos::prelude::*;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{Element, HtmlElement, KeyboardEvent, MouseEvent};

use crate::board::Cell;
use crate::browser::create;
use crate::inspector::heat::heat_colour;
use crate::widgets::{Shared, effect};

/// Pale enough to read on, in either theme.
const OPACITY: u8 = 35;

#[derive(Clone, Default, PartialEq)]
pub struct Value {
    pub text: String,
    pub shade: u8,
    pub class: &'static str,
}

/// The cells are known by their flat indices.
#[derive(Clone, Copy)]
pub struct Grid {
    pub label: &'static str,
    pub extent: Memo<Cell>,
    pub chosen: Memo<usize>,
    pub hovered: RwSignal<Option<usize>>,
}

/// A row that is too long is folded.
fn columns(extent: Cell) -> usize {
    match extent {
        [length @ ..=128, 1, 1] => length.min(8) as usize,
        [_, 1, 1] => 16,
        [width, ..] => width as usize,
    }
}

impl Grid {
    pub fn view(
        self,
        values: impl Fn() -> Vec<Value> + 'static,
        choose: impl Fn(usize) + Copy + Shared,
    ) -> AnyView {
        let node = NodeRef::<leptos::html::Div>::new();
        let shown = StoredValue::new_local(([0; 3], Vec::<(HtmlElement, Value)>::new()));
        effect(move || {
            let (Some(table), extent, values, chosen) =
                (node.get(), self.extent.get(), values(), self.chosen.get())
            else {
                return;
            };
            shown.update_value(|(known, cells)| {
                if (*known, cells.len()) != (extent, values.len()) {
                    (*known, *cells) = (extent, build(&table, extent, values.len()));
                }
                for (index, ((element, old), new)) in cells.iter_mut().zip(values).enumerate() {
                    if *old != new {
                        show(element, &new);
                        *old = new;
                    }
                    if index == chosen {
                        mark(&table, element);
                    }
                }
            });
        });
        let index =
            |event: &MouseEvent| event_target::<Element>(event).get_attribute("data-index")?.parse().ok();
        let key = move |event: KeyboardEvent| {
            let row = columns(self.extent.get_untracked()) as isize;
            let moves = [("ArrowLeft", -1), ("ArrowRight", 1), ("ArrowUp", -row), ("ArrowDown", row)];
            if let Some((_, by)) = moves.into_iter().find(|(name, _)| *name == event.key()) {
                event.prevent_default();
                let count = shown.with_value(|(_, cells)| cells.len());
                self.chosen.get_untracked().checked_add_signed(by).filter(|&to| to < count).map(choose);
            }
        };
        view! {
            <div
                class="value-grid"
                role="application"
                tabindex="0"
                aria-label=format!("{}. The arrow keys choose one.", self.label)
                node_ref=node
                on:click=move |event| index(&event).into_iter().for_each(choose)
                on:mouseover=move |event| self.hovered.set(index(&event))
                on:mouseleave=move |_| self.hovered.set(None)
                on:keydown=key
            />
        }
        .into_any()
    }
}

/// Each row begins with its first index, or with its y.
fn build(table: &HtmlElement, extent: Cell, count: usize) -> Vec<(HtmlElement, Value)> {
    let columns = columns(extent).max(1);
    table.set_text_content(None);
    HtmlElement::style(table).set_property("--columns", &columns.to_string()).unwrap_throw();
    let add =
        |tag| table.append_child(&create::<Element>(tag)).unwrap_throw().unchecked_into::<HtmlElement>();
    let cell = |index: usize| {
        if index.is_multiple_of(columns) {
            let label = if extent[1] == 1 { index } else { index / columns % extent[1] as usize };
            add("b").set_text_content(Some(&label.to_string()));
        }
        let element = add("span");
        element.set_attribute("data-index", &index.to_string()).unwrap_throw();
        (element, Value::default())
    };
    (0..count).map(cell).collect()
}

fn show(element: &HtmlElement, Value { text, shade, class }: &Value) {
    let [r, g, b, alpha] = heat_colour(*shade, OPACITY);
    element.set_text_content(Some(text));
    element.set_class_name(class);
    HtmlElement::style(element).set_property("--shade", &format!("rgb({r} {g} {b}/{alpha}%)")).unwrap_throw();
}

/// Scrolls only the table, and only for a new choice.
fn mark(table: &HtmlElement, chosen: &HtmlElement) {
    if chosen.has_attribute("aria-current") {
        return;
    }
    table.query_selector("[aria-current]").ok().flatten().map(|old| old.remove_attribute("aria-current"));
    chosen.set_attribute("aria-current", "true").unwrap_throw();
    let reveal = |scrolled: i32, room: i32, start: i32, size: i32| {
        scrolled.min(start - 2 * size).max(start + 2 * size - room)
    };
    table.set_scroll_top(reveal(
        table.scroll_top(),
        table.client_height(),
        chosen.offset_top(),
        chosen.offset_height(),
    ));
    table.set_scroll_left(reveal(
        table.scroll_left(),
        table.client_width(),
        chosen.offset_left(),
        chosen.offset_width(),
    ));
}

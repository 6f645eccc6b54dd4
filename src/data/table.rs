//! A table of any length. Only the rows in view are read and drawn.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::{Scalar, counted, thousands, unflatten};
use wasm_bindgen::prelude::*;
use web_sys::{Element, KeyboardEvent, MouseEvent, WheelEvent};

use super::{Chosen, Part, rest};
use crate::app::App;
use crate::browser::{follow, listen, now, on_resize};
use crate::widgets::{Numbers, effect, element, live, number_field, text};

/// As in the style sheet.
const ROW_PIXELS: i32 = 22;
/// Browsers cap an element's height, Firefox at about 17 million pixels before zoom. A longer table
/// spreads its rows over this much of a scroll bar.
const MOST_SCROLL_PIXELS: u64 = 2_000_000;
const MOST_COLUMNS: usize = 64;

#[derive(Clone, Copy)]
struct Table {
    app: App,
    part: StoredValue<Arc<Part>>,
    rows: u64,
    /// The top row in view. The scroll bar follows it, since a pixel of that may be many rows.
    first: RwSignal<u64>,
    /// How many whole rows fit.
    fitting: RwSignal<u64>,
}

impl Table {
    fn last_first(self) -> u64 {
        self.rows.saturating_sub(self.fitting.get())
    }

    fn scroll_pixels(self) -> u64 {
        (self.last_first() * ROW_PIXELS as u64).min(MOST_SCROLL_PIXELS)
    }

    fn scroll_to(self, first: u64) {
        self.first.set(first.min(untrack(|| self.last_first())));
    }

    fn row_at(self, scroll_top: i32) -> u64 {
        let share = f64::from(scroll_top.max(0)) / self.scroll_pixels().max(1) as f64;
        (share * self.last_first() as f64).round() as u64
    }

    fn cell(self, element: u64) -> Chosen {
        let part = self.part.read_value();
        Chosen { resource: part.resource, element, offset: part.offset + element * part.stride() }
    }

    fn chosen(self) -> Option<u64> {
        self.app
            .data
            .chosen
            .get()
            .filter(|&chosen| chosen == self.cell(chosen.element))
            .map(|chosen| chosen.element)
    }

    fn choose(self, row: u64) {
        self.app.data.chosen.set(Some(self.cell(row.min(self.rows - 1))));
    }

    fn reveal(self, row: u64) {
        let lowest = (row + 1).saturating_sub(self.fitting.get_untracked());
        self.scroll_to(self.first.get_untracked().clamp(lowest, row));
    }
}

pub(super) fn view(app: App, part: Arc<Part>) -> AnyView {
    let columns = match part.columns() {
        Ok(columns) => columns,
        Err(why) => return text("p", "muted", why),
    };
    let table = Table {
        app,
        rows: part.rows().max(1),
        part: StoredValue::new(part.clone()),
        first: RwSignal::new(0),
        fitting: RwSignal::new(1),
    };
    let mut facts = counted(table.rows, part.form.cell_noun());
    if columns.len() > MOST_COLUMNS {
        facts += &format!(", {MOST_COLUMNS} of {} shown", counted(columns.len() as u64, "column"));
    }
    let go_to = move |row: f64| {
        table.choose(row as u64);
        table.scroll_to(row as u64);
    };
    let go_to = number_field(
        "Go to index".to_owned(),
        Numbers::WholeFrom(0),
        move || table.chosen().unwrap_or_default() as f64,
        go_to,
    );
    let side = element(
        "div",
        "data-side",
        [
            element("label", "field", [text("span", "", "index"), go_to]),
            text("span", "muted", facts),
            crate::inspector::writers::of_chosen_row(table.app),
        ],
    );

    let headings = ["index".to_owned()].into_iter().chain(columns.into_iter().take(MOST_COLUMNS));
    let head = element("thead", "", [element("tr", "", headings.map(|heading| text("th", "", heading)))]);
    let grid = element("div", "data-window", [element("table", "", [head, body(table, part)])]);
    let scroller = NodeRef::<leptos::html::Div>::new();
    effect(move || {
        scroller.get().into_iter().for_each(|scroller| untrack(|| attach(table, scroller.into())))
    });
    let height = move || format!("height:calc(100% + {}px)", table.scroll_pixels());
    let scroller = view! {
        <div class="data-table" role="group" aria-label="Rows. The arrow keys choose one." tabindex="0" node_ref=scroller>
            <div style=height>{grid}</div>
        </div>
    };
    element("div", "data-body", [scroller.into_any(), side])
}

fn body(table: Table, part: Arc<Part>) -> AnyView {
    // The first row that was read, and the bytes from it on.
    let (app, window) = (table.app, RwSignal::new((0, Vec::new())));
    let reader = part.clone();
    follow(move || {
        app.runtime.contents.track();
        let (first, part) = (table.first.get(), reader.clone());
        let rows = first..(first + table.fitting.get() + 1).min(table.rows);
        Some(Box::pin(async move {
            let began = now();
            if let Some(bytes) = part.read(app, rows).await {
                window.try_set((first, bytes));
            }
            rest(app, began, &|| table.first.try_get_untracked() != Some(first)).await;
        }))
    });
    live(move || {
        let (window, chosen) = (window.read(), table.chosen());
        let row = |(bytes, index): (&[u8], u64)| {
            let spell = |(scalar, value): (Scalar, f64)| text("td", "", scalar.spell(value));
            let cells = part.form.read_cell(bytes).into_iter().take(MOST_COLUMNS).map(spell);
            element(
                "tr",
                if chosen == Some(index) { "chosen" } else { "" },
                [text("th", "", place(&part, index))].into_iter().chain(cells),
            )
        };
        element("tbody", "", window.1.chunks_exact(part.stride() as usize).zip(window.0..).map(row))
    })
}

fn place(part: &Part, index: u64) -> String {
    let extent = part.form.extent();
    let [x, y, z] = unflatten(index, extent);
    match extent {
        [_, 1, 1] => thousands(index),
        [_, _, 1] => format!("{} ({x}, {y})", thousands(index)),
        _ => format!("{} ({x}, {y}, {z})", thousands(index)),
    }
}

fn attach(table: Table, scroller: Element) {
    follow_size(table, &scroller);
    tie_scroll_bar(table, &scroller);
    effect(move || table.chosen().into_iter().for_each(|row| table.reveal(row)));
    let area = scroller.clone();
    // A live table replaces its rows too often for a click to begin and end on the same one.
    listen(&scroller, "mousedown", move |event: MouseEvent| {
        if event_target::<Element>(&event) == area {
            return;
        }
        let line = (event.client_y() - area.get_bounding_client_rect().top() as i32 - area.client_top())
            / ROW_PIXELS;
        let row = u64::try_from(line - 1).map(|line| table.first.get_untracked() + line);
        row.ok().filter(|&row| row < table.rows).into_iter().for_each(|row| table.choose(row));
    });
    listen(&scroller, "keydown", move |event: KeyboardEvent| {
        let (from, page) = (
            untrack(|| table.chosen()).unwrap_or(table.first.get_untracked()),
            table.fitting.get_untracked(),
        );
        table.choose(match event.key().as_str() {
            "ArrowUp" => from.saturating_sub(1),
            "ArrowDown" => from + 1,
            "PageUp" => from.saturating_sub(page),
            "PageDown" => from + page,
            "Home" => 0,
            "End" => table.rows,
            _ => return,
        });
        event.prevent_default();
    });
}

fn follow_size(table: Table, scroller: &Element) {
    let measured = scroller.clone();
    let measure = move || {
        if table.fitting.try_set((measured.client_height() / ROW_PIXELS - 1).max(1) as u64).is_none() {
            table.scroll_to(table.first.get_untracked());
        }
    };
    measure();
    on_resize(scroller, measure);
}

fn tie_scroll_bar(table: Table, scroller: &Element) {
    // Where this code last put the bar, so that it can tell its own scrolling from the user's.
    let placed = StoredValue::new(0);
    let bar = scroller.clone();
    effect(move || {
        if table.row_at(bar.scroll_top()) != table.first.get() {
            let share = table.first.get() as f64 / table.last_first().max(1) as f64;
            bar.set_scroll_top((share * table.scroll_pixels() as f64).round() as i32);
            placed.set_value(bar.scroll_top());
        }
    });
    let bar = scroller.clone();
    listen(scroller, "scroll", move |_: JsValue| {
        if placed.try_get_value().is_some_and(|placed| placed != bar.scroll_top()) {
            placed.set_value(bar.scroll_top());
            table.scroll_to(untrack(|| table.row_at(bar.scroll_top())));
        }
    });
    // On a squeezed scroll bar, a notch of the wheel would jump over rows.
    let leftover = StoredValue::new(0.0);
    listen(scroller, "wheel", move |event: WheelEvent| {
        let is_vertical =
            event.delta_y().abs() > event.delta_x().abs() && !event.shift_key() && !event.ctrl_key();
        if is_vertical && untrack(|| table.scroll_pixels()) == MOST_SCROLL_PIXELS {
            event.prevent_default();
            let unit =
                if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { ROW_PIXELS.into() } else { 1.0 };
            let rows: f64 = leftover.get_value() + event.delta_y() / unit;
            leftover.set_value(rows.fract());
            table.scroll_to(table.first.get_untracked().saturating_add_signed(rows as i64));
        }
    });
}

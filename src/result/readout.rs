//! The exact values of the texel or element under the pointer, or else of the chosen one.

use leptos::prelude::*;
use threadlens_plan::{flatten, volume};

use super::Picture;
use crate::board::is_within;
use crate::browser::follow;
use crate::runtime::Activity;
use crate::widgets::{element, live_text};

/// An element that is a large struct is read in the data table.
const MOST_SCALARS: usize = 8;

pub(super) fn view(Picture { app, shown, chosen, hovered, .. }: Picture) -> AnyView {
    let (runtime, reading) = (app.runtime, RwSignal::new(String::new()));
    follow(move || {
        let (cell, is_hovered) = hovered.get().map_or((chosen.get(), false), |cell| (cell, true));
        // An animation is read back only while the user points at it.
        let is_wanted =
            (is_hovered || !runtime.player.is_playing.get()) && runtime.activity.get() != Activity::Stopped;
        let source = runtime.loaded.get().zip(shown.get()).filter(|_| is_wanted);
        if source.is_some() {
            runtime.contents.track();
        }
        Some(Box::pin(async move {
            let Some((loaded, shown)) = source else { return reading.set(String::new()) };
            let Some(form) = loaded.plan.resources.get(shown.resource).map(|resource| &resource.form) else {
                return;
            };
            let index = flatten(cell, shown.extent);
            let place = match form.extent() {
                [_, 1, 1] if is_within(cell, shown.extent) => format!("[{index}]"),
                [_, _, 1] if cell[2] == 0 => format!("({}, {})", cell[0], cell[1]),
                _ => format!("({}, {}, {})", cell[0], cell[1], cell[2]),
            };
            if !is_within(cell, shown.extent) || u128::from(index) >= volume(form.extent()) {
                return reading.set(format!("{place} has no {}", form.cell_noun()));
            }
            let Some(bytes) = runtime.read(shown.resource, form.cell_bytes(index..index + 1)).await else {
                return;
            };
            let scalars = form.read_cell(&bytes);
            let values: Vec<_> =
                scalars.iter().take(MOST_SCALARS).map(|&(scalar, value)| scalar.spell(value)).collect();
            reading.set(format!(
                "{place} = {}{}",
                values.join(", "),
                if scalars.len() > MOST_SCALARS { ", …" } else { "" }
            ));
        }))
    });
    // New text costs a layout and a paint, which is more than all the rest of a frame.
    let clock = Memo::new(move |last: Option<&(u32, u32)>| {
        let (inputs, is_playing) = (runtime.player.inputs.get(), runtime.player.is_playing.get());
        let tenths = (inputs.time * 10.0) as u32;
        last.copied()
            .filter(|&(frame, shown)| is_playing && frame > 0 && shown / 5 == tenths / 5)
            .unwrap_or((inputs.frame, tenths))
    });
    let clock = move || match clock.get() {
        (0, _) => String::new(),
        (frame, tenths) => format!("frame {frame}, {}.{} s", tenths / 10, tenths % 10),
    };
    let reading = element("output", "readout", [live_text(move || reading.get())]);
    element("div", "readings", [reading, element("span", "readout muted clock", [live_text(clock)])])
}

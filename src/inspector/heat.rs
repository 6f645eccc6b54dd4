//! The colours of heat maps.

use leptos::prelude::*;

use crate::widgets::{element, nothing, text};

/// From dark blue to yellow, rising in lightness throughout. `inspector.css` has the same ramp.
const RAMP: [[u8; 3]; 4] = [[20, 40, 120], [0, 130, 170], [110, 195, 120], [255, 230, 80]];

/// Clear for shade 0, which stands for no value.
pub fn heat_colour(shade: u8, alpha: u8) -> [u8; 4] {
    let Some(level) = usize::from(shade).checked_sub(1) else { return [0; 4] };
    let (band, within) = (level / 85, level % 85);
    let [r, g, b] = [0, 1, 2].map(|channel| {
        let [low, high] = [band, band + 1].map(|end| usize::from(RAMP[end][channel]));
        ((low * (85 - within) + high * within) / 85) as u8
    });
    [r, g, b, alpha]
}

pub fn legend([low, high]: &[String; 2]) -> AnyView {
    if low == high {
        return nothing();
    }
    element("span", "legend", [text("span", "", low), element("i", "", []), text("span", "", high)])
}

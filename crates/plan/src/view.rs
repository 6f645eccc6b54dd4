//! The part of a resource that a view has on screen.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Form, Picture, ResourceId, Tone, volume};

/// `size` pixels, made of every `step`-th texel or element from `origin` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    pub origin: [u32; 2],
    pub size: [u32; 2],
    pub step: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub resource: ResourceId,
    /// The resource's own extent, or for a flat one the shape into which it is folded.
    pub extent: [u32; 3],
    pub layer: u32,
    pub window: Window,
    pub tone: Tone,
}

/// A layer with more cells takes its automatic range from the window alone, to stay quick.
const MOST_CELLS_FOR_RANGE: u64 = 1 << 20;

impl View {
    /// One whole layer, a pixel for each cell.
    pub fn whole(resource: ResourceId, extent: [u32; 3], layer: u32, tone: Tone) -> Self {
        let window = Window { origin: [0; 2], size: [extent[0], extent[1]], step: 1 };
        Self { resource, extent, layer, window, tone }
    }

    /// The bytes to read for [`View::picture`].
    pub fn bytes(&self, form: &Form) -> Range<u64> {
        let bound = |layer: u32| (u64::from(layer) * self.layer_cells()).min(volume(form.extent()) as u64);
        form.cell_bytes(bound(self.layer)..bound(self.layer + 1))
    }

    /// The window's picture, and the values that it shows as black and as full.
    pub fn picture(&self, form: &Form, layer: &[u8]) -> (Picture, [f32; 2]) {
        let picked = (self.window != Self::whole(self.resource, self.extent, 0, self.tone).window)
            .then(|| self.pick_cells(form, layer));
        let shown = picked.as_deref().unwrap_or(layer);
        let mut tone = self.tone;
        if tone.range.is_none() && !form.holds_colour() {
            let measured = if self.range_window() == self.window { shown } else { layer };
            tone.range = Some(form.value_range(measured, tone.channels));
        }
        (form.picture(shown, self.window.size[0], tone), tone.range.unwrap_or([0.0, 1.0]))
    }

    /// The cells from which an automatic range is taken.
    pub fn range_window(&self) -> Window {
        let whole = Self::whole(self.resource, self.extent, self.layer, self.tone);
        if self.layer_cells() > MOST_CELLS_FOR_RANGE { self.window } else { whole.window }
    }

    fn layer_cells(&self) -> u64 {
        u64::from(self.extent[0]) * u64::from(self.extent[1])
    }

    fn pick_cells(&self, form: &Form, layer: &[u8]) -> Vec<u8> {
        let Window { origin, size, step } = self.window;
        let first = form.cell_bytes(0..1);
        let cell = (first.end - first.start) as usize;
        let along = |axis: usize| (0..size[axis]).map(move |index| (origin[axis] + index * step) as usize);
        let mut picked = Vec::with_capacity(size[0] as usize * size[1] as usize * cell);
        for y in along(1) {
            for x in along(0) {
                let start = (y * self.extent[0] as usize + x) * cell;
                picked.extend_from_slice(layer.get(start..start + cell).unwrap_or_default());
            }
        }
        picked
    }
}

//! Colours each texel of the picture by what was observed of its writers.

use leptos::prelude::*;
use threadlens_plan::inspection::{CellMap, Measure};
use threadlens_plan::{flatten, thousands};
use threadlens_protocol::inspector::Map;

use crate::app::App;
use crate::board::{Cell, Scene, is_within};
use crate::inspector::frame::Asked;
use crate::inspector::heat::{heat_colour, legend};
use crate::threads::Colouring;
use crate::widgets::{choice, element, live, nothing, text};

const MARKED: [u8; 4] = [255, 70, 200, 255];
const DIMMED: [u8; 4] = [20, 24, 32, 170];

#[derive(Clone, Copy, PartialEq)]
pub enum Overlay {
    None,
    Group,
    Local,
    NeverWritten,
    Overwritten,
    Instructions,
}

impl Overlay {
    const ALL: &[(Self, &str)] = &[
        (Self::None, "none"),
        (Self::Group, "writer's group"),
        (Self::Local, "writer's local ID"),
        (Self::NeverWritten, "never written"),
        (Self::Overwritten, "written more than once"),
        (Self::Instructions, "instructions run"),
    ];

    /// Its name in links.
    pub fn word(self) -> &'static str {
        ["none", "group", "local", "unwritten", "overwritten", "instructions"][self as usize]
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().map(|&(overlay, _)| overlay).find(|overlay| overlay.word() == word)
    }

    fn measure(self) -> Option<Measure> {
        match self {
            Self::None => None,
            Self::Group | Self::Local => Some(Measure::Writer),
            Self::NeverWritten | Self::Overwritten => Some(Measure::Writes),
            Self::Instructions => Some(Measure::Instructions),
        }
    }

    fn marks(self, writes: u32) -> bool {
        if self == Self::NeverWritten { writes == 0 } else { writes > 1 }
    }
}

#[derive(Clone, Copy)]
pub struct Overlays {
    chosen: RwSignal<Overlay>,
    map: Asked<CellMap>,
    /// The least and the greatest value of a cell that was written.
    range: Memo<[u32; 2]>,
}

impl Overlays {
    pub fn new(app: App) -> Self {
        let chosen = app.inspector.overlay;
        let map = Asked::following(app, move || Some(Map(super::shown(app)?.0, chosen.get().measure()?)));
        let range = Memo::new(move |_| {
            let map = map.answer.get();
            let written = map.iter().flat_map(|map| &map.values).filter(|&&value| value > 0);
            written.fold([u32::MAX, 0], |[low, high], &value| [low.min(value), high.max(value)])
        });
        Self { chosen, map, range }
    }

    pub fn draw(self, scene: &mut Scene, extent: Cell) {
        let Some(map) = self.map.answer.try_get().flatten() else { return };
        // The answer follows the choice, and the two must be drawn together.
        let (overlay, [low, high]) = (self.chosen.get_untracked(), self.range.get());
        let colour = |value: u32| match overlay {
            Overlay::NeverWritten | Overlay::Overwritten if overlay.marks(value) => MARKED,
            Overlay::Instructions if value > 0 => {
                heat_colour(1 + (u64::from(value - low) * 254 / u64::from((high - low).max(1))) as u8, 255)
            }
            Overlay::Group | Overlay::Local => map.writer(value).map_or(DIMMED, |(launch, thread)| {
                let colouring = if overlay == Overlay::Group { Colouring::Group } else { Colouring::Local };
                let [r, g, b] = colouring.of(&launch, thread, 1);
                [r, g, b, 255]
            }),
            _ => DIMMED,
        };
        scene.cells(&|cell| {
            let value = map.values.get(flatten(cell, extent) as usize).filter(|_| is_within(cell, extent));
            value.map_or([0; 4], |&value| colour(value))
        });
    }

    pub fn view(self) -> AnyView {
        let key = live(move || {
            let Some(map) = self.map.answer.get() else {
                return text("span", "muted", self.map.remark.get());
            };
            match (self.chosen.get_untracked(), self.range.get()) {
                (overlay @ (Overlay::NeverWritten | Overlay::Overwritten), _) => {
                    let marked = map.values.iter().filter(|&&writes| overlay.marks(writes)).count();
                    text(
                        "span",
                        "marked",
                        format!("{} of {}", thousands(marked as u64), thousands(map.values.len() as u64)),
                    )
                }
                (Overlay::Instructions, [low, high]) if low == high => {
                    text("span", "muted", format!("{} in every writer", thousands(low)))
                }
                (Overlay::Instructions, range) if range[0] < range[1] => legend(&range.map(thousands)),
                _ => nothing(),
            }
        });
        let hint = text("span", "muted hint", "Click the picture for a texel, or a grid for a thread.");
        element("div", "row", [choice("Overlay", Overlay::ALL, self.chosen), key, hint])
    }
}

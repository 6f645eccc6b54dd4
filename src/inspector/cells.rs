//! Small boards of values, and the colours of heat maps.

use leptos::prelude::*;
use threadlens_plan::inspection::Heat;
use threadlens_plan::{flatten, unflatten, volume};

use crate::app::App;
use crate::board::{Arrangement, Board, BoardView, Cell, Scene, Viewport};
use crate::widgets::{Shared, element, nothing, text};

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

/// Cells that are known by their flat index, which `extent` folds into rows.
#[derive(Clone, Copy)]
pub struct Cells {
    pub extent: Memo<Cell>,
    pub hovered: RwSignal<Option<Cell>>,
}

impl Cells {
    pub fn new(extent: impl Fn() -> Cell + Shared) -> Self {
        Self {
            extent: Memo::new(move |_| extent().map(|length| length.max(1))),
            hovered: RwSignal::new(None),
        }
    }

    pub fn index(self, cell: Cell) -> usize {
        flatten(cell, self.extent.get()) as usize
    }

    pub fn cell(self, index: usize) -> Cell {
        unflatten(index as u64, self.extent.get())
    }

    /// Shades the cells, pale enough to read `values` on them where there is room for those.
    pub fn draw_values(self, scene: &mut Scene, heat: &Heat, values: &[String]) {
        let (extent, alpha) = (self.extent.get(), if scene.cell_size() < 14.0 { 230 } else { 110 });
        let index = |cell| flatten(cell, extent) as usize;
        scene.cells(&|cell| match heat.shades.get(index(cell)) {
            Some(0) => [128, 128, 128, 30],
            shade => heat_colour(shade.copied().unwrap_or(0), alpha),
        });
        scene.borders([1; 3], extent, scene.palette.surface, 1.0);
        // A board sizes its labels by its last, so all are padded to the longest.
        let width = values.iter().map(String::len).max().unwrap_or(0);
        scene.labels(extent, false, &|cell| {
            let value = values.get(index(cell)).map_or("", String::as_str);
            let padding = " ".repeat((width - value.len()).div_ceil(2));
            [format!("{padding}{value}{padding}"), String::new()]
        });
    }

    pub fn view(
        self,
        app: App,
        label: &'static str,
        chosen: impl Fn() -> Cell + Shared,
        choose: impl Fn(Cell) + 'static,
        draw: impl Fn(&mut Scene) + 'static,
    ) -> AnyView {
        let chosen = Memo::new(move |_| chosen());
        let viewport = Viewport::new(
            app,
            Memo::new(move |_| {
                let extent = self.extent.get();
                let arrangement = match extent {
                    [_, 1, 1] => Arrangement::Folded(wide_fold(volume(extent) as u32)),
                    _ => Arrangement::Slice(chosen.get()[2].min(extent[2] - 1)),
                };
                Board::new(extent, arrangement, app.threads.y_up.get())
            }),
        );
        let board = BoardView {
            label,
            viewport,
            chosen,
            choose: Box::new(choose),
            hovered: self.hovered,
            draw: Box::new(move |scene| {
                draw(scene);
                scene.rulers();
            }),
            keeps_still: Box::new(|| false),
        };
        board.view(app, nothing())
    }
}

/// The panel is much wider than it is tall, and so are the boards in it.
fn wide_fold(length: u32) -> u32 {
    (length.saturating_mul(2).isqrt().next_power_of_two().max(8)).min(length).min(1 << 16)
}

//! Where the cells of a 1D, 2D or 3D grid lie on the screen. Points are in device pixels.

use std::ops::Range;

pub type Point = [f64; 2];
pub type Cell = [u32; 3];
/// Columns and rows of a sheet.
pub type Area = [Range<u32>; 2];

/// An exploded slice is seen from above at a slant: each row moves this far left, and this far down.
const SLANT: Point = [-0.4, 0.6];
/// Zooming out stops before exploded slices come closer, which bounds how many can be on screen.
const LEAST_SLICE_PITCH: f64 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrangement {
    /// One z slice, face on.
    Slice(u32),
    /// A single row, wrapped at this width.
    Folded(u32),
    /// Every z slice, stacked like the floors of a building.
    Exploded,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Board {
    /// No length is zero.
    pub extent: Cell,
    pub arrangement: Arrangement,
    pub y_up: bool,
    /// The part, from the first cell on, that fitting the view shows.
    pub focus: Cell,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Pixels along a cell.
    pub scale: f64,
    pub offset: Point,
}

/// One plane of cells, placed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sheet {
    pub z: u32,
    pub size: [u32; 2],
    /// The corner of the first cell.
    pub origin: Point,
    /// From one column to the next. Rows are always level.
    pub column: f64,
    pub row: Point,
}

/// A width at which a row of `length` cells wraps into a rough square, in which each `unit` of cells
/// is part of one row or some whole rows.
pub fn fold_width(length: u32, unit: u32) -> u32 {
    let side = length.isqrt().max(8).next_power_of_two();
    let unit = if unit.is_multiple_of(side) { side } else { unit };
    let units = length.isqrt().div_ceil(unit).next_power_of_two();
    if length <= 8 {
        length
    } else {
        unit.saturating_mul(units).min(length.next_multiple_of(unit)).min(1 << 16)
    }
}

impl Board {
    pub fn new(extent: Cell, arrangement: Arrangement, y_up: bool) -> Self {
        let extent = extent.map(|length| length.max(1));
        Self {
            extent,
            arrangement,
            y_up: y_up && !matches!(arrangement, Arrangement::Folded(_)),
            focus: extent,
        }
    }

    /// Columns and rows of a sheet that holds `extent`.
    pub fn flat(&self, extent: Cell) -> [u32; 2] {
        match self.arrangement {
            Arrangement::Folded(width) => [width.min(extent[0]), extent[0].div_ceil(width)],
            _ => [extent[0], extent[1]],
        }
    }

    /// The column and row of a cell on its sheet.
    pub fn position(&self, [x, y, _]: Cell) -> [u32; 2] {
        match self.arrangement {
            Arrangement::Folded(width) => [x % width, x / width],
            _ => [x, y],
        }
    }

    pub fn cell(&self, z: u32, [column, row]: [u32; 2]) -> Option<Cell> {
        let cell = match self.arrangement {
            Arrangement::Folded(width) if column < width => {
                [row.checked_mul(width)?.checked_add(column)?, 0, z]
            }
            Arrangement::Folded(_) => return None,
            _ => [column, row, z],
        };
        is_within(cell, self.extent).then_some(cell)
    }

    /// The areas that the box from `low` up to `high` takes on the sheet at `z`.
    pub fn areas(&self, z: u32, low: Cell, high: Cell) -> Vec<Area> {
        if !(low[2]..high[2]).contains(&z) || !is_within(low, high) {
            return Vec::new();
        }
        let Arrangement::Folded(width) = self.arrangement else {
            return vec![[low[0]..high[0], low[1]..high[1]]];
        };
        let ([left, top], [right, bottom]) = (self.position(low), self.position([high[0] - 1, 0, 0]));
        match (left, right + 1) {
            (left, right) if top == bottom || (left, right) == (0, width) => {
                vec![[left..right, top..bottom + 1]]
            }
            (left, right) => {
                vec![[left..width, top..top + 1], [0..width, top + 1..bottom], [0..right, bottom..bottom + 1]]
            }
        }
    }

    /// The distance between exploded slices, and how many stand in one stack.
    fn stacks(&self) -> (Point, u32) {
        let [width, height, depth] = self.extent.map(f64::from);
        let size = [width - SLANT[0] * height, SLANT[1] * height];
        let pitch = [size[0] * 1.25, size[1] + (size[1] * 0.2).max(size[0] * 0.06)];
        let stacks = (depth * pitch[1] / pitch[0]).sqrt().round().clamp(1.0, depth);
        (pitch, (depth / stacks).ceil() as u32)
    }

    /// The width and height that `extent` takes at a scale of 1.
    fn measure(&self, extent: Cell) -> Point {
        if self.arrangement != Arrangement::Exploded {
            return self.flat(extent).map(f64::from);
        }
        let (pitch, floors) = self.stacks();
        [pitch[0] * (f64::from(extent[2].div_ceil(floors)) - 0.2), pitch[1] * f64::from(floors)]
    }

    pub fn sheet(&self, camera: &Camera, z: u32) -> Sheet {
        let size = self.flat(self.extent);
        let rows = f64::from(size[1]);
        let (mut corner, mut row) = ([0.0; 2], [0.0, 1.0]);
        if self.arrangement == Arrangement::Exploded {
            let (pitch, floors) = self.stacks();
            (corner, row) = (
                [f64::from(z / floors) * pitch[0] - SLANT[0] * rows, f64::from(z % floors) * pitch[1]],
                SLANT,
            );
        }
        if self.y_up {
            (corner, row) = ([0, 1].map(|axis| corner[axis] + row[axis] * rows), row.map(|step| -step));
        }
        let origin = [0, 1].map(|axis| camera.offset[axis] + corner[axis] * camera.scale);
        Sheet { z, size, origin, column: camera.scale, row: row.map(|step| step * camera.scale) }
    }

    /// The sheets that reach into a view of this size.
    pub fn sheets(&self, camera: &Camera, view: Point) -> Vec<Sheet> {
        let slices = match self.arrangement {
            Arrangement::Slice(z) => vec![z],
            Arrangement::Folded(_) => vec![0],
            Arrangement::Exploded => {
                let (pitch, floors) = self.stacks();
                let seen = |axis: usize, count: u32| {
                    let at = |pixel: f64| (pixel - camera.offset[axis]) / (pitch[axis] * camera.scale);
                    at(0.0) as u32..(at(view[axis]).ceil() as u32).min(count)
                };
                let stacks = seen(0, self.extent[2].div_ceil(floors));
                stacks
                    .flat_map(|stack| {
                        seen(1, floors).map(move |floor| (stack * floors).saturating_add(floor))
                    })
                    .collect()
            }
        };
        slices.into_iter().filter(|&z| z < self.extent[2]).map(|z| self.sheet(camera, z)).collect()
    }

    pub fn pick(&self, camera: &Camera, view: Point, point: Point) -> Option<Cell> {
        self.sheets(camera, view).iter().find_map(|sheet| {
            let position = sheet.locate(point);
            position
                .iter()
                .all(|&along| along >= 0.0)
                .then(|| self.cell(sheet.z, position.map(|along| along as u32)))?
        })
    }

    pub fn centre_of(&self, camera: &Camera, cell: Cell) -> Point {
        self.sheet(camera, cell[2]).point(self.position(cell).map(|along| f64::from(along) + 0.5))
    }

    /// The scale at which `extent` fills a view, less `margin` at its top and left.
    fn scale_to_fit(&self, extent: Cell, view: Point, margin: Point) -> f64 {
        let size = self.measure(extent);
        let along = |axis: usize| (view[axis] - margin[axis] * 1.3).max(16.0) / size[axis];
        let least = if self.arrangement == Arrangement::Exploded {
            LEAST_SLICE_PITCH / self.stacks().0[1]
        } else {
            0.0
        };
        along(0).min(along(1)).max(least)
    }

    pub fn least_scale(&self, view: Point, margin: Point) -> f64 {
        let whole = self.scale_to_fit(self.extent, view, margin);
        if self.arrangement == Arrangement::Exploded { whole } else { whole / 2.0 }
    }

    /// `is_even` gives up size for cells that are all equally wide.
    pub fn fit(&self, view: Point, margin: Point, largest_scale: f64, is_even: bool) -> Camera {
        let scale = self.scale_to_fit(self.focus, view, margin).min(largest_scale);
        let scale = if is_even { snap(scale) } else { scale };
        let (size, whole) = (self.measure(self.focus), self.measure(self.extent));
        let mut offset = [0, 1].map(|axis| {
            margin[axis] + ((view[axis] - margin[axis] * 1.3 - size[axis] * scale) / 2.0).max(0.0)
        });
        if self.y_up {
            // The first row and the ruler are at the bottom.
            offset[1] = view[1] - offset[1] - whole[1] * scale;
        }
        Camera { scale, offset: offset.map(f64::round) }
    }

    /// `camera`, moved as little as will keep part of the board in the middle half of the view.
    pub fn keep_in_view(&self, camera: Camera, view: Point) -> Camera {
        let size = self.measure(self.extent);
        let offset = [0, 1].map(|axis| {
            camera.offset[axis].max(view[axis] * 0.25 - size[axis] * camera.scale).min(view[axis] * 0.75)
        });
        Camera { offset, ..camera }
    }
}

/// Cells of a pixel or more take a whole number of them, so that all are equally wide.
fn snap(scale: f64) -> f64 {
    if scale >= 1.0 { scale.floor() } else { scale }
}

pub fn is_within(cell: Cell, extent: Cell) -> bool {
    (0..3).all(|axis| cell[axis] < extent[axis])
}

impl Camera {
    /// At `scale`, with what lies under `anchor` staying there.
    pub fn zoomed(&self, scale: f64, anchor: Point) -> Self {
        let scale = snap(scale);
        Self {
            scale,
            offset: [0, 1].map(|axis| anchor[axis] - (anchor[axis] - self.offset[axis]) * scale / self.scale),
        }
    }

    pub fn moved(&self, by: Point) -> Self {
        Self { offset: [0, 1].map(|axis| self.offset[axis] + by[axis]), ..*self }
    }
}

impl Sheet {
    pub fn point(&self, [column, row]: Point) -> Point {
        [self.origin[0] + column * self.column + row * self.row[0], self.origin[1] + row * self.row[1]]
    }

    /// The fractional column and row under `point`.
    pub fn locate(&self, [x, y]: Point) -> Point {
        let row = (y - self.origin[1]) / self.row[1];
        [(x - self.origin[0] - row * self.row[0]) / self.column, row]
    }

    pub fn corners(&self, [columns, rows]: &Area) -> [Point; 4] {
        let corners = [
            [columns.start, rows.start],
            [columns.end, rows.start],
            [columns.end, rows.end],
            [columns.start, rows.end],
        ];
        corners.map(|corner| self.point(corner.map(f64::from)))
    }

    /// The cells that reach into a view of this size, and one more on each side.
    pub fn visible(&self, [width, height]: Point) -> Area {
        let corners =
            [[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]].map(|corner| self.locate(corner));
        [0, 1].map(|axis| {
            let [low, high] = [f64::min, f64::max]
                .map(|extreme| corners.iter().map(|corner| corner[axis]).reduce(extreme).unwrap_or_default());
            ((low - 1.0) as u32).min(self.size[axis])..((high + 2.0) as u32).min(self.size[axis])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIEW: Point = [600.0, 400.0];

    #[test]
    fn the_centre_of_each_cell_picks_that_cell() {
        let cases = [
            ([5, 3, 4], Arrangement::Exploded),
            ([5, 3, 4], Arrangement::Slice(0)),
            ([60, 1, 1], Arrangement::Folded(8)),
        ];
        for ((extent, arrangement), y_up) in cases.into_iter().flat_map(|case| [(case, false), (case, true)])
        {
            let board = Board::new(extent, arrangement, y_up);
            let camera = board.fit(VIEW, [20.0; 2], 100.0, true);
            let count = if arrangement == Arrangement::Slice(0) { 15 } else { 60 };
            for cell in (0..count).map(|index| threadlens_plan::unflatten(index, extent)) {
                assert_eq!(
                    board.pick(&camera, VIEW, board.centre_of(&camera, cell)),
                    Some(cell),
                    "{board:?}"
                );
            }
            assert_eq!(board.pick(&camera, VIEW, [1.0, 1.0]), None);
        }
    }

    #[test]
    fn only_what_is_on_screen_counts_as_visible() {
        let board = Board::new([65_535; 3], Arrangement::Slice(7), false);
        let camera = Camera { scale: 10.0, offset: [-300_000.0, -500_000.0] };
        assert_eq!(board.sheet(&camera, 7).visible(VIEW), [29_999..30_062, 49_999..50_042]);

        let exploded = Board { arrangement: Arrangement::Exploded, ..board };
        assert!(exploded.sheets(&exploded.fit(VIEW, [0.0; 2], 100.0, true), VIEW).len() < 300);
    }

    #[test]
    fn folding_keeps_groups_rectangular() {
        assert_eq!(
            [(128, 64), (65_536, 64), (1000, 48), (6, 64)].map(|(length, unit)| fold_width(length, unit)),
            [16, 256, 48, 6]
        );
    }

    #[test]
    fn a_run_of_folded_cells_wraps_into_rows() {
        let board = Board::new([100, 1, 1], Arrangement::Folded(16), false);
        assert_eq!(board.areas(0, [10, 0, 0], [52, 1, 1]), [[10..16, 0..1], [0..16, 1..3], [0..4, 3..4]]);
        assert_eq!(board.cell(0, [3, 6]), Some([99, 0, 0]));
        assert_eq!(board.cell(0, [4, 6]), None);
    }
}

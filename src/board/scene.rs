//! A board as a list of shapes. Only what is on screen goes in, so a grid's size costs nothing.

use threadlens_plan::Picture;

use super::geometry::{Area, Arrangement, Board, Camera, Cell, Point, Sheet};

pub type Colour = &'static str;

pub enum Shape {
    Fill {
        corners: [Point; 4],
        paint: Paint,
    },
    Lines {
        paths: Vec<Vec<Point>>,
        colour: Colour,
        width: f64,
    },
    /// A picture whose pixels are parallelograms with these two sides.
    Cells {
        picture: Picture,
        origin: Point,
        sides: [Point; 2],
    },
    /// Centred on `at`. A halo keeps it legible over any picture.
    Label {
        at: Point,
        text: String,
        size: f64,
        colour: Colour,
        halo: Option<Colour>,
    },
}

/// The patterns differ in shape as well as in hue.
#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Solid(Colour),
    /// Orange stripes: threads outside the texture.
    Spare,
    /// Blue dots on dark: texels outside the dispatch.
    LeftOut,
}

#[derive(Clone, Copy)]
pub struct Palette {
    pub surface: Colour,
    pub text: Colour,
    pub muted: Colour,
    pub group: Colour,
    pub local: Colour,
}

impl Palette {
    /// The same colours as `static/theme.css`, which a canvas cannot read.
    pub fn new(is_dark: bool) -> Self {
        let [surface, text, muted, group, local] = if is_dark {
            ["#181c25", "#e3e7ef", "#9aa4b7", "#6cbdf0", "#f0a0cd"]
        } else {
            ["#fff", "#1b2230", "#586174", "#00629b", "#a83c7c"]
        };
        Self { surface, text, muted, group, local }
    }
}

/// Lines that would come closer than this many CSS pixels are left out.
const LEAST_LINE_GAP: f64 = 5.0;
/// A digit's width in a monospaced font, as a share of its size.
const DIGIT_WIDTH: f64 = 0.62;

pub struct Scene {
    pub board: Board,
    pub palette: Palette,
    pub shapes: Vec<Shape>,
    view: Point,
    /// Device pixels in a CSS pixel, grown with the page's type size.
    unit: f64,
    sheets: Vec<(Sheet, Area)>,
}

impl Scene {
    pub fn new(board: Board, camera: &Camera, view: Point, unit: f64, palette: Palette) -> Self {
        let sheets = board.sheets(camera, view).into_iter().map(|sheet| (sheet, sheet.visible(view)));
        let sheets = sheets.filter(|(_, visible)| visible.iter().all(|range| !range.is_empty())).collect();
        Self { board, palette, shapes: Vec::new(), view, unit, sheets }
    }

    /// A cell's width in CSS pixels.
    pub fn cell_size(&self) -> f64 {
        self.sheets.first().map_or(0.0, |(sheet, _)| sheet.column / self.unit)
    }

    /// The visible parts of the box from `low` up to `high`.
    fn parts(&self, low: Cell, high: Cell) -> Vec<(Sheet, Area)> {
        let mut parts = Vec::new();
        for (sheet, visible) in &self.sheets {
            for area in self.board.areas(sheet.z, low, high) {
                let area = [0, 1].map(|axis| {
                    area[axis].start.max(visible[axis].start)..area[axis].end.min(visible[axis].end)
                });
                parts.extend(area.iter().all(|range| !range.is_empty()).then_some((*sheet, area)));
            }
        }
        parts
    }

    /// Gives each cell a colour. Where cells are smaller than a pixel, one stands for its neighbours.
    pub fn cells(&mut self, colour: &dyn Fn(Cell) -> [u8; 4]) {
        for (sheet, visible) in &self.sheets {
            let step = ((self.unit / sheet.column).ceil() as u32).min(1 << 30).next_power_of_two();
            let step = if sheet.column >= 1.0 { 1 } else { step };
            let [columns, rows] = visible
                .clone()
                .map(|range| (range.start - range.start % step..range.end).step_by(step as usize));
            let mut picture =
                Picture { width: columns.len() as u32, height: rows.len() as u32, rgba: Vec::new() };
            let first =
                [columns.clone(), rows.clone()].map(|mut along| f64::from(along.next().unwrap_or_default()));
            for row in rows {
                for column in columns.clone() {
                    picture
                        .rgba
                        .extend_from_slice(&self.board.cell(sheet.z, [column, row]).map_or([0; 4], colour));
                }
            }
            let sides =
                [[sheet.column, 0.0], sheet.row].map(|side| side.map(|length| length * f64::from(step)));
            self.shapes.push(Shape::Cells { picture, origin: sheet.point(first), sides });
        }
    }

    pub fn fill(&mut self, low: Cell, high: Cell, paint: Paint) {
        let fills = self
            .parts(low, high)
            .into_iter()
            .map(|(sheet, area)| Shape::Fill { corners: sheet.corners(&area), paint });
        self.shapes.extend(fills);
    }

    /// Fills the cells that are within `outer` and not within `inner`.
    pub fn fill_beyond(&mut self, inner: Cell, outer: Cell, paint: Paint) {
        let [x, y, z] = [0, 1, 2].map(|axis| inner[axis].min(outer[axis]));
        self.fill([x, 0, 0], [outer[0], y, z], paint);
        self.fill([0, y, 0], [outer[0], outer[1], z], paint);
        self.fill([0, 0, z], outer, paint);
    }

    /// Borders round each block of `period` cells, as far as `extent`.
    pub fn borders(&mut self, period: Cell, extent: Cell, colour: Colour, width: f64) {
        let mut paths = Vec::new();
        for (sheet, [columns, rows]) in self.parts([0; 3], extent) {
            let period = match self.board.arrangement {
                Arrangement::Folded(width) => [period[0].min(width), period[0].div_ceil(width)],
                _ => [period[0], period[1]],
            };
            let gaps = [sheet.column * f64::from(period[0]), sheet.row[1].abs() * f64::from(period[1])];
            let multiples = |axis: usize, range: &std::ops::Range<u32>| {
                // Thin blocks keep the borders along their length, but small ones lose both.
                let is_drawn = gaps[axis] >= LEAST_LINE_GAP * self.unit;
                let all = (u64::from(range.start).next_multiple_of(period[axis].into())..=range.end.into())
                    .step_by(period[axis] as usize);
                all.take(if is_drawn { usize::MAX } else { 0 }).map(|along| along as f64)
            };
            let [left, right, top, bottom] =
                [columns.start, columns.end, rows.start, rows.end].map(f64::from);
            paths.extend(
                multiples(0, &columns).map(|x| vec![sheet.point([x, top]), sheet.point([x, bottom])]),
            );
            paths.extend(multiples(1, &rows).map(|y| vec![sheet.point([left, y]), sheet.point([right, y])]));
        }
        self.shapes.push(Shape::Lines { paths, colour, width: (width * self.unit).round().max(1.0) });
    }

    /// Rings a box, on a rim that sets it off from any background. A tiny box gets a ring that can be seen.
    pub fn ring(&mut self, low: Cell, size: Cell, colour: Colour) {
        let high = [0, 1, 2].map(|axis| low[axis].saturating_add(size[axis]));
        let outline = |(sheet, area): (Sheet, Area)| {
            let mut corners = sheet.corners(&area);
            let [first, _, opposite, _] = corners;
            for corner in &mut corners {
                for axis in 0..2 {
                    let (middle, reach) =
                        ((first[axis] + opposite[axis]) / 2.0, (first[axis] - opposite[axis]).abs() / 2.0);
                    let outwards = if sheet.row[0] == 0.0 {
                        (2.0 * self.unit - reach).max(0.0) + self.unit * 0.5
                    } else {
                        0.0
                    };
                    corner[axis] += (corner[axis] - middle).signum() * outwards;
                }
            }
            corners.iter().chain(&corners[..2]).copied().collect()
        };
        let paths: Vec<Vec<Point>> = self.parts(low, high).into_iter().map(outline).collect();
        for (colour, width) in [(self.palette.surface, 4.0), (colour, 2.0)] {
            self.shapes.push(Shape::Lines {
                paths: paths.clone(),
                colour,
                width: (width * self.unit).round(),
            });
        }
    }

    /// Writes in each cell within `extent`: the first text where it fits, and the second below it where both do.
    pub fn labels(&mut self, extent: Cell, needs_halo: bool, texts: &dyn Fn(Cell) -> [String; 2]) {
        let (colour, halo) = (self.palette.text, needs_halo.then_some(self.palette.surface));
        for (sheet, [columns, rows]) in self.parts([0; 3], extent) {
            let Some(last) = self.board.cell(sheet.z, [columns.end - 1, rows.end - 1]) else { continue };
            let height = sheet.row[1].abs();
            let largest = |text: &String, share: f64| {
                (sheet.column * 0.84 / (text.len() as f64 * DIGIT_WIDTH))
                    .min(height * share)
                    .min(17.0 * self.unit)
            };
            let longest = texts(if self.sheets.len() > 1 { extent.map(|length| length - 1) } else { last });
            let is_legible = |size: f64| size >= 8.5 * self.unit;
            let sizes = [largest(&longest[0], 0.36), largest(&longest[1], 0.27) * 0.95];
            let lines: &[(f64, f64)] = match largest(&longest[0], 0.6) {
                _ if !longest[1].is_empty() && sizes.into_iter().all(is_legible) => {
                    &[(sizes[0], -0.55 * sizes[1]), (sizes[1].min(sizes[0] * 0.85), 0.6 * sizes[0])]
                }
                size if is_legible(size) => &[(size.min((height * 0.42).max(10.0 * self.unit)), 0.0)],
                _ => continue,
            };
            for position in rows.flat_map(|row| columns.clone().map(move |column| [column, row])) {
                let Some(cell) = self.board.cell(sheet.z, position) else { continue };
                let [x, y] = sheet.point(position.map(|along| f64::from(along) + 0.5));
                let label = |(text, &(size, shift)): (String, &(f64, f64))| Shape::Label {
                    at: [x, y + shift],
                    text,
                    size,
                    colour,
                    halo,
                };
                self.shapes.extend(texts(cell).into_iter().zip(lines).map(label));
            }
        }
    }

    /// Numbers the columns and rows, or names each exploded slice. They stay at the view's edge when panning.
    pub fn rulers(&mut self) {
        let (size, colour, halo) = (10.0 * self.unit, self.palette.muted, None);
        for (sheet, [columns, rows]) in self.sheets.clone() {
            let is_flat = self.board.arrangement != Arrangement::Exploded;
            let row_number = |row: u32| match self.board.arrangement {
                Arrangement::Folded(width) => row.saturating_mul(width),
                _ => row,
            };
            let width_of = |number: u32| f64::from(number.max(1).ilog10() + 1) * DIGIT_WIDTH * size;
            // Where the cells reach the view's edge, the numbers get a strip of their own.
            let [across, down] = self.view;
            let (side, strip) = (width_of(row_number(rows.end - 1)) + 3.0 * self.unit, size * 1.4);
            let strip = if self.board.y_up { [down - strip, down] } else { [0.0, strip] };
            for [left, right, top, bottom] in
                [[0.0, side, 0.0, down], [0.0, across, strip[0], strip[1]]].into_iter().filter(|_| is_flat)
            {
                let corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
                self.shapes.push(Shape::Fill { corners, paint: Paint::Solid(self.palette.surface) });
            }
            let mut label =
                |at: Point, text: String| self.shapes.push(Shape::Label { at, text, size, colour, halo });
            let top = if self.board.y_up { f64::from(sheet.size[1]) } else { 0.0 };
            let corner = sheet.point([0.0, top]);
            if !is_flat {
                if sheet.row[1].abs() * f64::from(sheet.size[1]) > size {
                    let text = format!("z={}", sheet.z);
                    label(
                        [
                            corner[0] - (text.len() as f64 * DIGIT_WIDTH / 2.0 + 0.9) * size,
                            corner[1] + size / 2.0,
                        ],
                        text,
                    );
                }
                continue;
            }
            let ticks = |range: &std::ops::Range<u32>, room: f64| {
                let step = ((room / sheet.column).ceil() as u32).clamp(1, 1 << 31).next_power_of_two();
                (range.start - range.start % step..range.end).step_by(step as usize)
            };
            let edge = if self.board.y_up {
                (sheet.origin[1] + size).min(self.view[1] - size * 0.7)
            } else {
                (corner[1] - size * 0.85).max(size * 0.7)
            };
            for column in ticks(&columns, width_of(columns.end) + size * 0.8) {
                label([sheet.point([f64::from(column) + 0.5, 0.0])[0], edge], column.to_string());
            }
            for row in ticks(&rows, size * 1.8) {
                let number = row_number(row);
                let half = width_of(number) / 2.0;
                label(
                    [
                        (corner[0] - half - size * 0.5).max(half + 2.0),
                        sheet.point([0.0, f64::from(row) + 0.5])[1],
                    ],
                    number.to_string(),
                );
            }
        }
    }
}

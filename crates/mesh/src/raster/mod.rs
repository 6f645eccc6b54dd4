//! Finds the pixels that a point, a line or a triangle covers, by WebGPU's rules.

mod clip;

use std::ops::Range;

/// A vertex in clip space.
pub type Position = [f32; 4];

/// Vertices snap to this many steps a pixel, as on a GPU.
const STEPS: i64 = 256;

/// A picture with row 0 at the top, and the part of it that is wanted.
#[derive(Clone, Debug)]
pub struct Viewport {
    pub size: [u32; 2],
    pub scissor: [Range<u32>; 2],
}

/// A vertex in the picture.
#[derive(Clone, Copy)]
struct Point {
    /// In [`STEPS`].
    at: [i64; 2],
    depth: f64,
}

impl Viewport {
    pub fn whole(size: [u32; 2]) -> Self {
        Self { size, scissor: size.map(|length| 0..length) }
    }

    /// Calls `visit` with each covered pixel and the depth there. Gives the number of pixels that it tested.
    pub fn cover(&self, corners: &[Position], mut visit: impl FnMut([u32; 2], f32)) -> u64 {
        let clipped = clip::to_view(corners);
        let point = |index: usize| self.project(clipped.as_slice()[index]);
        match (corners.len(), clipped.as_slice().len()) {
            (_, 0) => 0,
            (1, _) => self.dot(point(0).at.map(|at| (at - 1).div_euclid(STEPS)), point(0).depth, &mut visit),
            (2, count) => self.line(point(0), point(count - 1), &mut visit),
            (_, count) => {
                (2..count).map(|last| self.triangle([0, last - 1, last].map(point), &mut visit)).sum()
            }
        }
    }

    fn project(&self, [x, y, z, w]: [f64; 4]) -> Point {
        let place = |ratio: f64, length: u32| {
            ((ratio.clamp(-1.0, 1.0) + 1.0) / 2.0 * f64::from(length) * STEPS as f64).round() as i64
        };
        Point { at: [place(x / w, self.size[0]), place(-y / w, self.size[1])], depth: z / w }
    }

    /// The wanted pixels along an axis whose centres lie from `low` to `high`.
    fn centres(&self, axis: usize, low: i64, high: i64) -> Range<i64> {
        let Range { start, end } = self.scissor[axis];
        (low + STEPS / 2 - 1).div_euclid(STEPS).max(start.into())
            ..(high + STEPS / 2).div_euclid(STEPS).min(end.into())
    }

    fn dot(&self, pixel: [i64; 2], depth: f64, visit: &mut impl FnMut([u32; 2], f32)) -> u64 {
        let pixel = pixel.map(|at| at as u32);
        if self.scissor[0].contains(&pixel[0]) && self.scissor[1].contains(&pixel[1]) {
            visit(pixel, depth as f32);
        }
        1
    }

    /// One pixel for each step along the longer axis.
    fn line(&self, from: Point, to: Point, visit: &mut impl FnMut([u32; 2], f32)) -> u64 {
        let extent = [0, 1].map(|axis| to.at[axis] - from.at[axis]);
        let long = usize::from(extent[1].abs() > extent[0].abs());
        let (low, high) = (from.at[long].min(to.at[long]), from.at[long].max(to.at[long]));
        let step = |along: i64| {
            let share = (along * STEPS + STEPS / 2 - from.at[long]) as f64 / extent[long] as f64;
            let across = from.at[1 - long] + (share * extent[1 - long] as f64) as i64;
            let mut pixel = [(across - 1).div_euclid(STEPS); 2];
            pixel[long] = along;
            self.dot(pixel, from.depth + share * (to.depth - from.depth), visit)
        };
        self.centres(long, low, high - 1).map(step).sum()
    }

    fn triangle(&self, mut points: [Point; 3], visit: &mut impl FnMut([u32; 2], f32)) -> u64 {
        let side = |from: Point, to: Point, [x, y]: [i64; 2]| {
            (to.at[0] - from.at[0]) * (y - from.at[1]) - (to.at[1] - from.at[1]) * (x - from.at[0])
        };
        let area = side(points[0], points[1], points[2].at);
        if area == 0 {
            return 0;
        } else if area < 0 {
            points.swap(1, 2);
        }
        let edges = [(1, 2), (2, 0), (0, 1)].map(|(from, to)| (points[from], points[to]));
        // A centre that lies on an edge belongs to the triangle whose top or left edge that is.
        let least = edges.map(|(from, to)| i64::from((to.at[1], from.at[0]) >= (from.at[1], to.at[0])));
        let [columns, rows] = [0, 1].map(|axis| {
            let [a, b, c] = points.map(|point| point.at[axis]);
            self.centres(axis, a.min(b).min(c), a.max(b).max(c))
        });
        for y in rows.clone() {
            for x in columns.clone() {
                let weights = edges.map(|(from, to)| side(from, to, [x, y].map(|at| at * STEPS + STEPS / 2)));
                if (0..3).all(|corner| weights[corner] >= least[corner]) {
                    let rise =
                        |corner: usize| weights[corner] as f64 * (points[corner].depth - points[0].depth);
                    visit(
                        [x as u32, y as u32],
                        (points[0].depth + (rise(1) + rise(2)) / area.abs() as f64) as f32,
                    );
                }
            }
        }
        rows.count() as u64 * columns.count() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covered(primitives: &[&[Position]]) -> [[u8; 4]; 4] {
        let mut counts = [[0; 4]; 4];
        for corners in primitives {
            Viewport::whole([4, 4]).cover(corners, |[x, y], _| counts[y as usize][x as usize] += 1);
        }
        counts
    }

    #[test]
    fn triangles_that_share_an_edge_cover_each_pixel_once() {
        let [a, b, c, d] =
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| [x, y, 0.5, 1.0]);
        assert_eq!(covered(&[&[a, b, c], &[a, d, c]]), [[1; 4]; 4]);
    }

    #[test]
    fn what_is_before_the_near_plane_is_cut_off() {
        let slope = [[-1.0, -3.0, -1.0, 1.0], [-1.0, 3.0, -1.0, 1.0], [9.0, 0.0, 9.0, 1.0]];
        assert_eq!(covered(&[&slope]), [[0, 0, 1, 1]; 4]);
    }

    #[test]
    fn a_line_takes_one_pixel_a_step() {
        let line = [[-3.0, 0.75, 0.0, 1.0], [0.5, 0.75, 0.0, 1.0]];
        assert_eq!(covered(&[&line]), [[1, 1, 1, 0], [0; 4], [0; 4], [0; 4]]);
    }

    #[test]
    fn corners_that_are_no_place_draw_nothing() {
        for bad in [[f32::NAN; 4], [f32::INFINITY; 4], [0.0; 4]] {
            assert_eq!(covered(&[&[bad, [1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]]]), [[0; 4]; 4]);
        }
    }
}

//! Cuts a primitive down to the part that is in view.

use super::Position;

type Corner = [f64; 4];

/// Each of the six planes adds at most one corner to a triangle.
const MOST_CORNERS: usize = 9;

#[derive(Default)]
pub(super) struct Outline {
    corners: [Corner; MOST_CORNERS],
    count: usize,
}

impl Outline {
    pub fn as_slice(&self) -> &[Corner] {
        &self.corners[..self.count]
    }

    fn push(&mut self, corner: Corner) {
        if self.count < MOST_CORNERS {
            self.corners[self.count] = corner;
            self.count += 1;
        }
    }

    fn cut(&self, plane: usize, is_closed: bool) -> Self {
        let (mut kept, corners) = (Self::default(), self.as_slice());
        for (index, &from) in corners.iter().enumerate() {
            let to = *corners.get(index + 1).unwrap_or(if is_closed { &corners[0] } else { &from });
            let [before, after] = [from, to].map(|corner| distances(corner)[plane]);
            if before >= 0.0 {
                kept.push(from);
            }
            if (before >= 0.0) != (after >= 0.0) {
                kept.push(std::array::from_fn(|axis| {
                    from[axis] + (to[axis] - from[axis]) * before / (before - after)
                }));
            }
        }
        kept
    }
}

/// How far a corner is inside each plane.
fn distances([x, y, z, w]: Corner) -> [f64; 6] {
    [z, w - z, w + x, w - x, w + y, w - y]
}

pub(super) fn to_view(corners: &[Position]) -> Outline {
    let mut outline = Outline::default();
    if corners.as_flattened().iter().all(|value| value.is_finite()) {
        corners.iter().for_each(|corner| outline.push(corner.map(f64::from)));
    }
    for plane in 0..6 {
        if outline.as_slice().iter().any(|&corner| distances(corner)[plane] < 0.0) {
            outline = outline.cut(plane, corners.len() > 2);
        }
    }
    if outline.as_slice().iter().all(|corner| corner[3] > 0.0) { outline } else { Outline::default() }
}

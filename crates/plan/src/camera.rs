//! The orbit camera. It is right-handed with y up, and clip z runs from 0 to 1.

use serde::{Deserialize, Serialize};
use threadlens_sketch::{Directive, Live, Orbit};

use crate::{Inputs, Language, Plan, Sketch};

/// One over the tangent of half the vertical field of view, which is 45°.
const FOCAL_LENGTH: f32 = 2.414_213_7;
const NEAR: f32 = 0.05;
const FAR: f32 = 200.0;
const STEEPEST_PITCH: f32 = 89.0;

type Row = [f32; 4];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    pub start: Orbit,
    /// Where the culling camera stays, if it does not follow the view.
    pub frozen: Option<Orbit>,
}

impl Camera {
    pub const VALUES: [Live; 4] = [Live::Camera, Live::Eye, Live::CullPlanes, Live::CullEye];

    pub fn of(sketch: &Sketch) -> Self {
        let unset = Self { start: Orbit::DEFAULT, frozen: None };
        sketch.directives().fold(unset, |camera, directive| match *directive {
            Directive::Camera(start) => Self { start, ..camera },
            Directive::Freeze(orbit) => Self { frozen: Some(orbit), ..camera },
            _ => camera,
        })
    }

    /// Where dragging and the wheel have taken it.
    pub fn orbit(&self, inputs: &Inputs) -> Orbit {
        Orbit {
            yaw: (self.start.yaw + inputs.turn[0]) % 360.0,
            pitch: (self.start.pitch + inputs.turn[1]).clamp(-STEEPEST_PITCH, STEEPEST_PITCH),
            distance: (self.start.distance / inputs.zoom).clamp(NEAR, FAR),
        }
    }

    /// Turns it by these degrees of yaw and pitch, and no further than it can go.
    pub fn turn(&self, inputs: &mut Inputs, [yaw, pitch]: [f32; 2]) {
        inputs.turn = [inputs.turn[0] + yaw, inputs.turn[1] + pitch];
        inputs.turn[1] = self.orbit(inputs).pitch - self.start.pitch;
    }
}

impl Plan {
    /// The scalars of one of [`Camera::VALUES`].
    pub fn view(&self, source: Live, inputs: &Inputs) -> Vec<f32> {
        let ([width, height, _], camera) = (self.resolution(), &self.camera);
        let frozen = camera.frozen.filter(|_| matches!(source, Live::CullPlanes | Live::CullEye));
        let (eye, rows) = look(frozen.unwrap_or(camera.orbit(inputs)), width as f32 / height as f32);
        match source {
            // HLSL's uniform matrices are set row by row.
            Live::Camera if self.language == Language::Hlsl => rows.as_flattened().to_vec(),
            Live::Camera => (0..16).map(|index| rows[index % 4][index / 4]).collect(),
            Live::CullPlanes => planes(rows).as_flattened().to_vec(),
            _ => eye.to_vec(),
        }
    }

    /// The same, before anybody has moved the camera.
    pub fn starting_view(&self, source: Live) -> Vec<f32> {
        self.view(source, &Inputs::at_frame(0))
    }
}

/// The eye, and the rows of the view-projection matrix.
fn look(Orbit { yaw, pitch, distance }: Orbit, aspect: f32) -> (Row, [Row; 4]) {
    let ((sin_yaw, cos_yaw), (sin_pitch, cos_pitch)) =
        (yaw.to_radians().sin_cos(), pitch.to_radians().sin_cos());
    let [x, y, z] = [sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch];
    let right = [cos_yaw, 0.0, -sin_yaw, 0.0];
    let up = [-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch, 0.0];
    let rows = [
        scaled(right, FOCAL_LENGTH / aspect),
        scaled(up, FOCAL_LENGTH),
        scaled([-x, -y, -z, distance - NEAR], FAR / (FAR - NEAR)),
        [-x, -y, -z, distance],
    ];
    ([x * distance, y * distance, z * distance, 1.0], rows)
}

/// Left, right, bottom, top, near and far, each with a unit normal that points inwards.
fn planes([x, y, z, w]: [Row; 4]) -> [Row; 6] {
    let side = |row: Row, sign: f32| std::array::from_fn(|lane| w[lane] + sign * row[lane]);
    // `w - z` would lose most of its digits.
    let far = [-w[0], -w[1], -w[2], FAR - w[3]];
    [side(x, 1.0), side(x, -1.0), side(y, 1.0), side(y, -1.0), z, far]
        .map(|plane @ [a, b, c, _]| scaled(plane, (a * a + b * b + c * c).sqrt().recip()))
}

fn scaled(row: Row, factor: f32) -> Row {
    row.map(|lane| lane * factor)
}

//! Texture sampling and gathering, as arithmetic around texel loads.

use naga::{Expression, SampleLevel};
use threadlens_plan::sketch::{Filter, Sampler, Wrap};
use threadlens_plan::{Dimension, Form};

use super::math::formula;
use super::operators::SIGN_BIT;
use super::texture::{Image, Level};
use super::{Result, Translator, Values};
use crate::builder::Builder;
use crate::ir::Value;
use crate::machine::AluOp::{self, *};

/// Where to sample, at whichever level.
struct Point {
    image: Image,
    sampler: Sampler,
    /// From 0 to 1 along each axis that is filtered.
    coordinates: Vec<Value>,
    /// In texels.
    offsets: Option<Values>,
    layer: Value,
    face: Option<Face>,
}

/// The face of a cube that a direction meets.
#[derive(Clone, Copy)]
struct Face {
    is_y: Value,
    is_z: Value,
    /// The sign bit of the direction's largest component.
    sign: Value,
}

/// The texels along one axis that a sample takes, and the share of the second, if there are two.
type Taps = (Vec<Value>, Value);

impl Translator<'_> {
    pub(super) fn sample(&mut self, expression: &Expression) -> Result<Values> {
        let Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref: None,
            clamp_to_edge,
        } = *expression
        else {
            return self.refuse("depth comparisons");
        };
        let (image, sampler) = (self.image(image)?, self.handle(sampler)?);
        let Form::Sampler(mut sampler) = self.request.plan.resources[sampler].form else {
            return self.refuse("this sampler");
        };
        let is_cube = matches!(image.texture.dimension, Dimension::Cube | Dimension::CubeArray);
        let mut layer = array_index.map_or(Ok(self.b.word(0)), |layer| self.scalar(layer))?;
        let layers = image.texture.extent[2] / if is_cube { 6 } else { 1 };
        layer = formula!(&mut self.b, IMin(IMax(layer, 0u32), { layers.saturating_sub(1) }));
        let mut coordinates = self.values(coordinate)?.to_vec();
        let detail = self.level_of_detail(&image, level, &coordinates)?;
        let mut face = None;
        if is_cube {
            let (within, met) = self.b.cube_face([0, 1, 2].map(|axis| coordinates[axis]));
            (coordinates, face) = (within.into(), Some(met));
        }
        if clamp_to_edge {
            sampler.wrap = Wrap::Clamp;
        }
        let offsets = offset.map(|offset| self.values(offset)).transpose()?;
        let point = Point { image, sampler, coordinates, offsets, layer, face };
        Ok(match gather {
            Some(channel) => self.gather(&point, channel as usize),
            None => self.across_levels(&point, detail),
        }
        .into())
    }

    fn level_of_detail(&mut self, image: &Image, level: SampleLevel, coordinates: &[Value]) -> Result<Value> {
        let detail = match level {
            _ if image.texture.levels == 1 => self.b.word(0),
            SampleLevel::Exact(level) => self.scalar(level)?,
            SampleLevel::Gradient { x, y } => {
                let mut extent = image.texture.extent.map(|length| self.b.float(length as f32));
                if matches!(image.texture.dimension, Dimension::Cube | Dimension::CubeArray) {
                    let sizes: Vec<_> = coordinates.iter().map(|&axis| self.b.abs(axis)).collect();
                    let major = self.b.fold(FMax, &sizes);
                    extent = [formula!(&mut self.b, FDiv({ extent[0] }, FAdd(major, major))); 3];
                }
                let [along_x, along_y] = [self.values(x)?, self.values(y)?].map(|gradient| {
                    let texels = self.b.zip(FMul, &gradient, &extent[..gradient.len()]);
                    self.b.length(&texels)
                });
                formula!(&mut self.b, Log2(FMax(along_x, along_y)))
            }
            SampleLevel::Zero | SampleLevel::Auto | SampleLevel::Bias(_) => self.b.word(0),
        };
        Ok(self.b.clamp_float(detail, 0.0, (image.texture.levels - 1) as f32))
    }

    fn across_levels(&mut self, point: &Point, detail: Value) -> Vec<Value> {
        let b = &mut self.b;
        let (upper, lower) = (formula!(b, FToI(Floor(detail))), formula!(b, FToI(Ceil(detail))));
        if point.sampler.filter != Filter::Trilinear || upper == lower {
            let nearest = formula!(b, FToI(Ceil(FSub(detail, 0.5))));
            return self.within_level(point, nearest);
        }
        let share = formula!(b, FSub(detail, Floor(detail)));
        let [upper, lower] = [upper, lower].map(|level| self.within_level(point, level));
        self.b.blend(&upper, &lower, share)
    }

    fn within_level(&mut self, point: &Point, number: Value) -> Vec<Value> {
        let level = self.level(&point.image.texture, number);
        let taps = self.taps(point, level, point.sampler.filter != Filter::Nearest);
        let position = [self.b.word(0), self.b.word(0), point.layer];
        self.filter(point, level, &taps, position)
    }

    /// Blends along the last axis what filtering along the others gives.
    fn filter(&mut self, point: &Point, level: Level, taps: &[Taps], mut position: [Value; 3]) -> Vec<Value> {
        let Some(((places, share), inner)) = taps.split_last() else {
            return self.tap(point, level, position);
        };
        let mut colours = Vec::new();
        for &place in places {
            position[inner.len()] = place;
            let colour = self.filter(point, level, inner, position);
            colours = if colours.is_empty() { colour } else { self.b.blend(&colours, &colour, *share) };
        }
        colours
    }

    fn gather(&mut self, point: &Point, channel: usize) -> Vec<Value> {
        let top = self.b.word(0);
        let level = self.level(&point.image.texture, top);
        let taps = self.taps(point, level, true);
        let corners = [(0, 1), (1, 1), (1, 0), (0, 0)];
        corners
            .map(|(x, y)| self.tap(point, level, [taps[0].0[x], taps[1].0[y], point.layer])[channel])
            .into()
    }

    fn tap(&mut self, point: &Point, level: Level, position: [Value; 3]) -> Vec<Value> {
        let position = point.face.map_or(position, |face| self.b.cube_texel(face, position, level.extent[0]));
        let texel = self.texel(&point.image, level, position);
        self.fetch(point.image.texture.format, &texel)
    }

    fn taps(&mut self, point: &Point, level: Level, is_linear: bool) -> Vec<Taps> {
        let b = &mut self.b;
        let along = |(axis, &coordinate): (usize, &Value)| {
            let size = b.unary(IToF, level.extent[axis]);
            let offset = point.offsets.as_ref().map_or(b.word(0), |offsets| offsets[axis]);
            let centring: f32 = if is_linear { 0.5 } else { 0.0 };
            let exact = formula!(b, FAdd(FMul(coordinate, size), FSub(IToF(offset), centring)));
            let first = b.unary(Floor, exact);
            let places = (0..=u8::from(is_linear)).map(|step| {
                let place = b.with_float(FAdd, first, step.into());
                if point.face.is_some() { place } else { b.wrap(point.sampler.wrap, place, size) }
            });
            (places.collect(), b.binary(FSub, exact, first))
        };
        point.coordinates.iter().enumerate().map(along).collect()
    }
}

impl Builder {
    fn blend(&mut self, from: &[Value], to: &[Value], share: Value) -> Vec<Value> {
        from.iter()
            .zip(to)
            .map(|(&from, &to)| formula!(self, FAdd(from, FMul(FSub(to, from), share))))
            .collect()
    }

    /// From a whole number, as a float, to the integer coordinate of a texel that exists.
    fn wrap(&mut self, wrap: Wrap, place: Value, size: Value) -> Value {
        let period = if wrap == Wrap::Mirror { self.binary(FAdd, size, size) } else { size };
        let repeated = formula!(self, FSub(place, FMul(Floor(FDiv(place, period)), period)));
        let place = match wrap {
            Wrap::Clamp => place,
            Wrap::Repeat => repeated,
            Wrap::Mirror => formula!(self, FMin(repeated, FSub(FSub(period, 1.0), repeated))),
        };
        formula!(self, FToI(FMin(FMax(place, 0.0), FSub(size, 1.0))))
    }

    /// Where a direction meets a cube, from 0 to 1 within the face.
    fn cube_face(&mut self, [x, y, z]: [Value; 3]) -> ([Value; 2], Face) {
        let [size_x, size_y, size_z] = [x, y, z].map(|axis| self.abs(axis));
        let is_z = formula!(self, FLe(FMax(size_x, size_y), size_z));
        let is_y = formula!(self, And(Not(is_z), FLe(size_x, size_y)));
        let major = formula!(self, Select(is_z, z, Select(is_y, y, x)));
        let sign = self.with_word(And, major, SIGN_BIT);
        let across = formula!(self, Select(is_y, x, Xor(Select(is_z, x, Xor(z, SIGN_BIT)), sign)));
        let down = formula!(self, Select(is_y, Xor(z, sign), Xor(y, SIGN_BIT)));
        let within =
            [across, down].map(|axis| formula!(self, FAdd(FMul(FDiv(axis, Xor(major, sign)), 0.5), 0.5)));
        (within, Face { is_y, is_z, sign })
    }

    /// The texel of one of an array's cubes at `x` and `y`, which are floats. Just past the face's edge it
    /// is the next face's, so that filtering leaves no seam.
    fn cube_texel(
        &mut self,
        Face { is_y, is_z, sign }: Face,
        [x, y, cube]: [Value; 3],
        side: Value,
    ) -> [Value; 3] {
        let side = self.unary(IToF, side);
        let [across, down] =
            [x, y].map(|place| formula!(self, FSub(FDiv(FAdd(FMul(place, 2.0), 1.0), side), 1.0)));
        let (major, signed_across) = (self.with_float(Or, sign, 1.0), self.binary(Xor, across, sign));
        let direction = [
            formula!(self, Select(is_y, across, Select(is_z, signed_across, major))),
            formula!(self, Select(is_y, major, Xor(down, SIGN_BIT))),
            formula!(self, Select(is_y, Xor(down, sign), Select(is_z, major, Xor(signed_across, SIGN_BIT)))),
        ];
        let (within, Face { is_y, is_z, sign }) = self.cube_face(direction);
        let [x, y] = within.map(|axis| {
            let place = self.binary(FMul, axis, side);
            self.wrap(Wrap::Clamp, place, side)
        });
        [
            x,
            y,
            formula!(
                self,
                IAdd(IMul(cube, 6u32), Or(Or(And(is_z, 4u32), And(is_y, 2u32)), UShr(sign, 31u32)))
            ),
        ]
    }
}

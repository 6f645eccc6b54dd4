//! Texel loads, stores and atomics, and the sizes of textures.

use std::rc::Rc;

use naga::{AtomicFunction, ImageQuery, TypeInner};
use threadlens_plan::{Dimension, Form, Format, SampleKind, Scalar, Texture};

use super::math::formula;
use super::packing::{Encoding, Packing};
use super::pointer::{Pointer, Step};
use super::{Expr, Result, Translator, Values};
use crate::AccessKind;
use crate::ir::{NOWHERE, Op, Region, Value};
use crate::machine::AluOp;

/// A texture in the code.
pub struct Image {
    pub texture: Texture,
    /// To its first byte.
    pub pointer: Pointer,
}

/// One mip level, which may differ from lane to lane. One that does not exist has no texels.
#[derive(Clone, Copy)]
pub struct Level {
    pub extent: [Value; 3],
    first_texel: Value,
}

pub struct Texel {
    /// With its one step.
    pub pointer: Pointer,
    pub position: [Value; 3],
    pub extent: [Value; 3],
}

/// The fields of each of a texel's words.
fn packings(format: Format) -> impl Iterator<Item = Packing<'static>> {
    let encoding = match format.kind() {
        SampleKind::Uint => Encoding::Uint,
        SampleKind::Sint => Encoding::Sint,
        SampleKind::Float if !format.is_normalised() => Encoding::Float,
        SampleKind::Float if format.name().ends_with("snorm") => Encoding::Snorm,
        SampleKind::Float => Encoding::Unorm,
    };
    let fields_a_word = format.channels() / format.texel_bytes().div_ceil(4);
    format.channel_bits().chunks(fields_a_word).map(move |widths| Packing(encoding, widths))
}

fn in_memory_order(format: Format, mut channels: Vec<Value>) -> Vec<Value> {
    if format == Format::Bgra8Unorm {
        channels.swap(0, 2);
    }
    channels
}

impl Texel {
    fn step(&self) -> Step {
        self.pointer.steps[0]
    }

    fn region(&self) -> Region {
        let bytes = self.step().stride as u8;
        self.pointer.region(self.step(), 0, bytes.div_ceil(4), bytes.min(4))
    }
}

impl Translator<'_> {
    pub(super) fn image(&mut self, expression: Expr) -> Result<Image> {
        let id = self.handle(expression)?;
        let resource = &self.request.plan.resources[id];
        let Form::Texture(texture) = resource.form else { return self.refuse("this kind of texture") };
        let is_constant = match *self.type_of(expression) {
            TypeInner::Image { class: naga::ImageClass::Storage { access, .. }, .. } => {
                access == naga::StorageAccess::LOAD
            }
            _ => true,
        };
        let name = resource.declared.wgsl_name.as_str().into();
        Ok(Image { texture, pointer: Pointer::new(self.resource_root(id, is_constant), name) })
    }

    pub(super) fn level(&mut self, texture: &Texture, number: Value) -> Level {
        let describe = |level| {
            let [width, height, depth] = texture.level_extent(level);
            [
                width,
                height,
                depth,
                (texture.level_bytes(level).start / texture.format.texel_bytes() as u64) as u32,
            ]
        };
        let [width, height, depth, first_texel] = match self.b.constant(number) {
            Some(level) => {
                if level < texture.levels { describe(level) } else { [0; 4] }.map(|word| self.b.word(word))
            }
            None => {
                let rows = (0..texture.levels).flat_map(describe).map(|word| self.b.word(word)).collect();
                let step = Step { index: number, stride: 16, count: texture.levels, is_signed: false };
                let region = self.table(&rows).region(step, 0, 4, 4);
                let first = self.b.load(region, number, true);
                [first, first + 1, first + 2, first + 3]
            }
        };
        Level { extent: [width, height, depth], first_texel }
    }

    pub(super) fn texel(&mut self, image: &Image, level: Level, position: [Value; 3]) -> Texel {
        let (b, [x, y, z], [width, height, depth]) = (&mut self.b, position, level.extent);
        let mut index = formula!(b, Cell(x, y, Or(width, Shl(height, 16u32))));
        if b.constant(z) != Some(0) || b.constant(level.first_texel) != Some(0) {
            let start = formula!(b, IAdd(IMul(z, IMul(width, height)), { level.first_texel }));
            index = formula!(b, Or(IAdd(index, start), Or(IEq(index, NOWHERE), ULe(depth, z))));
        }
        let stride = image.texture.format.texel_bytes() as u32;
        let steps = vec![Step { index, stride, count: image.pointer.root.size / stride, is_signed: false }];
        Texel { pointer: Pointer { steps, ..image.pointer.clone() }, position, extent: level.extent }
    }

    fn texel_at(
        &mut self,
        image: &Image,
        coordinate: Expr,
        layer: Option<Expr>,
        level: Option<Expr>,
    ) -> Result<Texel> {
        self.report_wrapped_index(coordinate)?;
        let mut position = [self.b.word(0); 3];
        position.iter_mut().zip(&*self.values(coordinate)?).for_each(|(axis, &value)| *axis = value);
        let number = level.map_or(Ok(self.b.word(0)), |level| self.scalar(level))?;
        if let Some(layer) = layer {
            position[2] = self.scalar(layer)?;
        }
        let level = self.level(&image.texture, number);
        let mut texel = self.texel(image, level, position);
        texel.pointer.steps[0].is_signed = self.kind(coordinate) == Scalar::I32;
        Ok(texel)
    }

    /// Absent colours are 0, and an absent alpha is 1.
    pub(super) fn fetch(&mut self, format: Format, texel: &Texel) -> Vec<Value> {
        let first = self.b.load(texel.region(), texel.step().index, texel.pointer.root.is_constant);
        let mut channels: Vec<_> =
            packings(format).zip(first..).flat_map(|(packing, word)| self.b.unpack(packing, word)).collect();
        let one = if format.kind() == SampleKind::Float { 1f32.to_bits() } else { 1 };
        channels.extend([0, 0, 0, one][channels.len()..].iter().map(|&word| self.b.word(word)));
        let channels = in_memory_order(format, channels);
        self.report_texel(AccessKind::Load, format, texel, &channels);
        channels
    }

    pub(super) fn texture_load(
        &mut self,
        image: Expr,
        coordinate: Expr,
        layer: Option<Expr>,
        level: Option<Expr>,
    ) -> Result<Values> {
        let image = self.image(image)?;
        let texel = self.texel_at(&image, coordinate, layer, level)?;
        Ok(self.fetch(image.texture.format, &texel).into())
    }

    pub(super) fn texture_store(
        &mut self,
        image: Expr,
        coordinate: Expr,
        layer: Option<Expr>,
        value: Expr,
    ) -> Result<()> {
        let (image, values) = (self.image(image)?, self.values(value)?);
        let (texel, format) = (self.texel_at(&image, coordinate, layer, None)?, image.texture.format);
        let (mut channels, mut arguments) =
            (&in_memory_order(format, values.to_vec())[..], vec![texel.step().index]);
        for packing in packings(format) {
            arguments.push(self.b.pack(packing, channels));
            channels = &channels[packing.1.len()..];
        }
        self.b.push(Op::Store(texel.region()), &arguments);
        self.report_texel(AccessKind::Store, format, &texel, &values);
        Ok(())
    }

    pub(super) fn texture_atomic(
        &mut self,
        image: Expr,
        coordinate: Expr,
        layer: Option<Expr>,
        function: AtomicFunction,
        value: Expr,
    ) -> Result<()> {
        let (image, (op, operands)) = (self.image(image)?, self.atomic_op(function, value)?);
        let texel = self.texel_at(&image, coordinate, layer, None)?;
        let old = self.update(&texel.pointer, op, &operands);
        self.report_texel(AccessKind::AtomicUpdate, image.texture.format, &texel, &[old + 1, old]);
        Ok(())
    }

    pub(super) fn texture_query(&mut self, image: Expr, query: ImageQuery, result: Expr) -> Result<Values> {
        let texture = self.image(image)?.texture;
        let count = match query {
            ImageQuery::Size { level } => {
                let number = level.map_or(Ok(self.b.word(0)), |level| self.scalar(level))?;
                let axes = self.types.length(self.type_of(result)) as usize;
                return Ok(self.level(&texture, number).extent[..axes].into());
            }
            ImageQuery::NumLevels => texture.levels,
            ImageQuery::NumLayers if texture.dimension == Dimension::CubeArray => texture.extent[2] / 6,
            ImageQuery::NumLayers => texture.extent[2],
            ImageQuery::NumSamples => 1,
        };
        Ok(Rc::new([self.b.word(count)]))
    }
}

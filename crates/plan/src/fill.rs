//! What resources hold before the first frame. Links depend on these values, so they never change.

use threadlens_sketch::Fill;

use crate::image::linear_from_srgb;
use crate::{
    Asset, Assets, Form, Picture, PlannedResource, SampleKind, Scalar, Texture, Type, pictures, unflatten,
};

impl PlannedResource {
    /// All of a buffer's or texture's bytes, or `None` where they are all zero.
    pub fn initial_bytes(&self, assets: &Assets) -> Option<Vec<u8>> {
        if self.fills.iter().all(|(_, fill)| *fill == Fill::Zero) {
            return None;
        }
        let mut bytes = vec![0; self.form.byte_size() as usize];
        for (path, fill) in &self.fills {
            let asset = match fill {
                Fill::Image(name) | Fill::Data(name) => assets.get(name),
                _ => None,
            };
            let filler = Filler { fill, asset, extent: self.form.extent(), is_bottom_up: self.is_bottom_up };
            match (&self.form, asset) {
                (_, Some(Asset::Bytes(raw))) => {
                    bytes.iter_mut().zip(raw).for_each(|(byte, raw)| *byte = *raw)
                }
                (Form::Buffer { ty, .. }, _) => filler.buffer(&ty.select(path)?, &mut bytes),
                (Form::Texture(texture), _) => filler.texture(texture, &mut bytes),
                _ => {}
            }
        }
        if let Form::Texture(texture) = &self.form {
            (1..texture.levels).for_each(|level| average_down(texture, level, &mut bytes));
        }
        Some(bytes)
    }
}

struct Filler<'a> {
    fill: &'a Fill,
    asset: Option<&'a Asset>,
    extent: [u32; 3],
    is_bottom_up: bool,
}

impl Filler<'_> {
    fn buffer(&self, ty: &Type, bytes: &mut [u8]) {
        if let Fill::Image(name) = self.fill {
            let elements = ty.elements();
            let scalars = elements.element.scalars();
            for index in 0..elements.length {
                let element =
                    &mut bytes[elements.offset as usize + index as usize * elements.stride as usize..];
                write_colour(self.colour(name, index.into()), &scalars, element);
            }
        } else {
            let mut index = 0;
            ty.for_each_scalar(0, &mut |offset, scalar| {
                scalar.write(self.number(index, scalar), &mut bytes[offset..]);
                index += 1;
            });
        }
    }

    fn texture(&self, texture: &Texture, bytes: &mut [u8]) {
        let format = texture.format;
        let texels = bytes[..texture.level_bytes(0).end as usize].chunks_exact_mut(format.texel_bytes());
        for (texel, index) in texels.zip(0u64..) {
            let values = match self.fill {
                Fill::Image(name) => {
                    let [r, g, b, a] = self.colour(name, index);
                    match format.kind() {
                        SampleKind::Float if texture.is_linear_colour => {
                            [linear_from_srgb(r), linear_from_srgb(g), linear_from_srgb(b), a]
                        }
                        SampleKind::Float => [r, g, b, a],
                        _ => [r, g, b, a].map(|level| (level * 255.0).round()),
                    }
                }
                _ => [0, 1, 2, 3].map(|channel| {
                    self.number(index * format.channels() as u64 + channel, format.kind().scalar())
                }),
            };
            format.write(values, texel);
        }
    }

    /// The value of the scalar at `index`.
    #[inline]
    fn number(&self, index: u64, scalar: Scalar) -> f64 {
        match (self.fill, self.asset) {
            (Fill::Index, _) => index as f64,
            (Fill::Values(values), _) => values[(index % values.len() as u64) as usize],
            (Fill::Random { seed, range }, _) => random(hash(index as u32 ^ hash(*seed)), scalar, *range),
            (_, Some(Asset::Numbers(numbers))) => numbers.get(index as usize).copied().unwrap_or(0.0),
            _ => 0.0,
        }
    }

    /// The picture's colour at a cell, stretched over each layer.
    fn colour(&self, name: &str, index: u64) -> [f64; 4] {
        let [x, y, _] = unflatten(index, self.extent);
        let y = if self.is_bottom_up { self.extent[1] - 1 - y } else { y };
        let centre = |position: u32, length: u32| (f64::from(position) + 0.5) / f64::from(length);
        let (u, v) = (centre(x, self.extent[0]), centre(y, self.extent[1]));
        match self.asset {
            Some(Asset::Picture(Picture { width, height, rgba })) => {
                let pixel =
                    (v * f64::from(*height)) as usize * *width as usize + (u * f64::from(*width)) as usize;
                std::array::from_fn(|channel| f64::from(rgba[pixel * 4 + channel]) / 255.0)
            }
            _ => pictures::colour(name, u, v).unwrap_or_default(),
        }
    }
}

/// One integer takes the colour packed as `pack4x8unorm` does, and one float its brightness.
fn write_colour(colour @ [r, g, b, _]: [f64; 4], scalars: &[(usize, Scalar)], element: &mut [u8]) {
    let levels = colour.map(|level| (level * 255.0).round());
    match *scalars {
        [(offset, scalar)] if scalar.is_float() => {
            scalar.write(0.2126 * r + 0.7152 * g + 0.0722 * b, &mut element[offset..])
        }
        [(offset, _)] => element[offset..offset + 4].copy_from_slice(&levels.map(|level| level as u8)),
        _ => {
            for (channel, &(offset, scalar)) in scalars.iter().take(4).enumerate() {
                scalar.write(
                    if scalar.is_float() { colour[channel] } else { levels[channel] },
                    &mut element[offset..],
                );
            }
        }
    }
}

/// Floats lie in [low, high), by default [0, 1). Integers lie in [low, high], by default anywhere.
#[inline]
fn random(bits: u32, scalar: Scalar, range: Option<[f64; 2]>) -> f64 {
    // With no more bits than the type's significand holds, rounding cannot reach 1.
    let unit = |digits: u32| f64::from(bits >> (32 - digits)) / (1u64 << digits) as f64;
    let [low, high] = range.unwrap_or([0.0, 1.0]);
    match (scalar, range) {
        (Scalar::F32, _) => low + unit(24) * (high - low),
        (Scalar::F16, _) => low + unit(11) * (high - low),
        (Scalar::U32, None) => bits.into(),
        (Scalar::I32, None) => (bits as i32).into(),
        _ => (low.ceil() + unit(32) * (high.floor() - low.ceil() + 1.0)).floor(),
    }
}

/// A bijection in which every input bit affects every output bit.
#[inline]
pub(crate) fn hash(value: u32) -> u32 {
    let mix = |value: u32, shift: u32, factor: u32| (value ^ (value >> shift)).wrapping_mul(factor);
    mix(mix(mix(value.wrapping_add(0x9e37_79b9), 16, 0x7feb_352d), 15, 0x846c_a68b), 16, 1)
}

/// Makes a mip level from the one above it, each texel the mean of four.
fn average_down(texture: &Texture, level: u32, bytes: &mut [u8]) {
    let (format, extent, larger) =
        (texture.format, texture.level_extent(level), texture.level_extent(level - 1));
    let (above, below) = bytes.split_at_mut(texture.level_bytes(level).start as usize);
    let above = &above[texture.level_bytes(level - 1).start as usize..];
    for (texel, index) in below.chunks_exact_mut(format.texel_bytes()).zip(0..crate::volume(extent) as u64) {
        let [x, y, z] = unflatten(index, extent);
        let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| {
            let corner =
                [(2 * x + dx).min(larger[0] - 1), (2 * y + dy).min(larger[1] - 1), z * larger[2] / extent[2]];
            format.read(&above[crate::flatten(corner, larger) as usize * format.texel_bytes()..])
        });
        format.write(
            std::array::from_fn(|channel| corners.iter().map(|corner| corner[channel]).sum::<f64>() / 4.0),
            texel,
        );
    }
}

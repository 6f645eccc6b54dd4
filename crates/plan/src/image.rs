//! Turns a texture's or buffer's bytes into something to look at.

use serde::{Deserialize, Serialize};

use crate::{Form, Format, SampleKind, Texture};

/// 8-bit sRGB with straight alpha, top row first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    #[serde(with = "serde_bytes")]
    pub rgba: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Channels {
    /// Opaque, because many first kernels write alpha 0. A single channel is shown as grey.
    #[default]
    Rgb,
    Rgba,
    /// One channel as grey, by its index.
    Only(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tone {
    pub channels: Channels,
    /// The values shown as black and as full. `None` is 0 to 1 where the form [`Form::holds_colour`],
    /// and otherwise the data's own range.
    pub range: Option<[f32; 2]>,
}

impl Picture {
    pub fn flip_vertically(&mut self) {
        self.rgba = self.rgba.rchunks_exact(self.width as usize * 4).flatten().copied().collect();
    }
}

impl Form {
    pub fn holds_colour(&self) -> bool {
        matches!(self, Self::Texture(texture) if texture.format.kind() == SampleKind::Float)
    }

    /// How many of a cell's scalars a picture shows.
    pub fn channel_count(&self) -> usize {
        match self {
            Self::Uniform(ty) | Self::Buffer { ty, .. } => {
                ty.elements().element.scalar_count().min(4) as usize
            }
            Self::Texture(texture) => texture.format.channels(),
            Self::Sampler(_) => 0,
        }
    }

    /// Calls `visit` with the first four scalars of each texel or element in `bytes`.
    fn for_each_cell(&self, bytes: &[u8], mut visit: impl FnMut([f32; 4])) {
        let cell = self.cell_bytes(0..1);
        let cells = bytes.chunks_exact((cell.end - cell.start).max(1) as usize);
        match self {
            Self::Texture(Texture { format, .. }) => {
                cells.for_each(|cell| visit(format.read(cell).map(|value| value as f32)))
            }
            Self::Uniform(ty) | Self::Buffer { ty, .. } => {
                let scalars = ty.elements().element.scalars();
                for cell in cells {
                    let channel = |index| {
                        scalars.get(index).map(|&(offset, scalar): &(usize, crate::Scalar)| {
                            scalar.read(&cell[offset..]) as f32
                        })
                    };
                    visit(std::array::from_fn(|index| channel(index).unwrap_or(f32::from(index == 3))));
                }
            }
            Self::Sampler(_) => {}
        }
    }

    /// The least and the greatest finite value in the channels shown, widened to take in zero.
    pub fn value_range(&self, bytes: &[u8], channels: Channels) -> [f32; 2] {
        let shown = match channels {
            Channels::Only(channel) => usize::from(channel)..usize::from(channel) + 1,
            _ => 0..self.channel_count().min(3),
        };
        let [mut low, mut high] = [0f32; 2];
        self.for_each_cell(bytes, |cell| {
            for &value in cell[shown.clone()].iter().filter(|value| value.is_finite()) {
                [low, high] = [low.min(value), high.max(value)];
            }
        });
        [low, if high > low { high } else { low + 1.0 }]
    }

    /// A picture of the whole cells in `bytes`, `width` to a row. A short last row ends transparent.
    pub fn picture(&self, bytes: &[u8], width: u32, tone: Tone) -> Picture {
        let mut rgba = match self {
            Self::Texture(Texture { format: Format::Rgba8Unorm, is_linear_colour: false, .. })
                if tone == Tone::default() =>
            {
                bytes.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b, u8::MAX]).collect()
            }
            _ => self.toned(bytes, tone),
        };
        let row = width as usize * 4;
        rgba.resize(rgba.len().next_multiple_of(row), 0);
        Picture { width, height: (rgba.len() / row) as u32, rgba }
    }

    fn toned(&self, bytes: &[u8], Tone { channels, range }: Tone) -> Vec<u8> {
        let [low, high] = range.unwrap_or_else(|| {
            if self.holds_colour() { [0.0, 1.0] } else { self.value_range(bytes, channels) }
        });
        let is_linear = matches!(self, Self::Texture(texture) if texture.is_linear_colour);
        let is_grey = self.channel_count() == 1;
        let byte = |level: f32| (level * 255.0 + 0.5) as u8;
        let colour = |value: f32| {
            let level = (value - low) / (high - low);
            byte(if is_linear { srgb_from_linear(level) } else { level })
        };
        let mut rgba = Vec::new();
        self.for_each_cell(bytes, |cell @ [r, g, b, a]| {
            let [r, g, b] = match channels {
                Channels::Only(channel) => [colour(cell[usize::from(channel)]); 3],
                _ if is_grey => [colour(r); 3],
                _ => [r, g, b].map(colour),
            };
            rgba.extend([r, g, b, if channels == Channels::Rgba { byte(a) } else { u8::MAX }]);
        });
        rgba
    }
}

fn srgb_from_linear(level: f32) -> f32 {
    if level <= 0.003_130_8 { level * 12.92 } else { 1.055 * level.powf(1.0 / 2.4) - 0.055 }
}

pub(crate) fn linear_from_srgb(level: f64) -> f64 {
    if level <= 0.040_45 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
}

//! Texture formats, and how a texel's four shader values become bytes and back.

use half::f16;
use serde::{Deserialize, Serialize};

use crate::Scalar;

/// What a shader reads from a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SampleKind {
    Float,
    Uint,
    Sint,
}

impl SampleKind {
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Float => Scalar::F32,
            Self::Uint => Scalar::U32,
            Self::Sint => Scalar::I32,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Unorm,
    Snorm,
    Uint,
    Sint,
    Float,
}

macro_rules! formats {
    ($($variant:ident $name:literal $encoding:ident $bits:expr;)*) => {
        /// Every storage format that WGSL names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Format { $($variant,)* }

        impl Format {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// As WGSL spells it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The width of each channel, from the lowest bits up.
            #[inline]
            pub fn channel_bits(self) -> &'static [u8] {
                match self { $(Self::$variant => &$bits,)* }
            }

            #[inline]
            fn encoding(self) -> Encoding {
                match self { $(Self::$variant => Encoding::$encoding,)* }
            }
        }
    };
}

formats! {
    Rgba8Unorm "rgba8unorm" Unorm [8; 4];
    Rgba8Snorm "rgba8snorm" Snorm [8; 4];
    Rgba8Uint "rgba8uint" Uint [8; 4];
    Rgba8Sint "rgba8sint" Sint [8; 4];
    Bgra8Unorm "bgra8unorm" Unorm [8; 4];
    Rgba16Unorm "rgba16unorm" Unorm [16; 4];
    Rgba16Snorm "rgba16snorm" Snorm [16; 4];
    Rgba16Uint "rgba16uint" Uint [16; 4];
    Rgba16Sint "rgba16sint" Sint [16; 4];
    Rgba16Float "rgba16float" Float [16; 4];
    Rgba32Uint "rgba32uint" Uint [32; 4];
    Rgba32Sint "rgba32sint" Sint [32; 4];
    Rgba32Float "rgba32float" Float [32; 4];
    Rg8Unorm "rg8unorm" Unorm [8; 2];
    Rg8Snorm "rg8snorm" Snorm [8; 2];
    Rg8Uint "rg8uint" Uint [8; 2];
    Rg8Sint "rg8sint" Sint [8; 2];
    Rg16Unorm "rg16unorm" Unorm [16; 2];
    Rg16Snorm "rg16snorm" Snorm [16; 2];
    Rg16Uint "rg16uint" Uint [16; 2];
    Rg16Sint "rg16sint" Sint [16; 2];
    Rg16Float "rg16float" Float [16; 2];
    Rg32Uint "rg32uint" Uint [32; 2];
    Rg32Sint "rg32sint" Sint [32; 2];
    Rg32Float "rg32float" Float [32; 2];
    R8Unorm "r8unorm" Unorm [8];
    R8Snorm "r8snorm" Snorm [8];
    R8Uint "r8uint" Uint [8];
    R8Sint "r8sint" Sint [8];
    R16Unorm "r16unorm" Unorm [16];
    R16Snorm "r16snorm" Snorm [16];
    R16Uint "r16uint" Uint [16];
    R16Sint "r16sint" Sint [16];
    R16Float "r16float" Float [16];
    R32Uint "r32uint" Uint [32];
    R32Sint "r32sint" Sint [32];
    R32Float "r32float" Float [32];
    Rgb10a2Unorm "rgb10a2unorm" Unorm [10, 10, 10, 2];
    Rgb10a2Uint "rgb10a2uint" Uint [10, 10, 10, 2];
    Rg11b10Ufloat "rg11b10ufloat" Float [11, 11, 10];
}

impl Format {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name().eq_ignore_ascii_case(name))
    }

    #[inline]
    pub fn channels(self) -> usize {
        self.channel_bits().len()
    }

    #[inline]
    pub fn texel_bytes(self) -> usize {
        self.channel_bits().iter().map(|&bits| usize::from(bits)).sum::<usize>() / 8
    }

    #[inline]
    pub fn kind(self) -> SampleKind {
        match self.encoding() {
            Encoding::Uint => SampleKind::Uint,
            Encoding::Sint => SampleKind::Sint,
            _ => SampleKind::Float,
        }
    }

    /// Whether it holds only values from 0, or from -1, to 1.
    pub fn is_normalised(self) -> bool {
        matches!(self.encoding(), Encoding::Unorm | Encoding::Snorm)
    }

    /// What `textureStore` does. `texel` holds the bits of four `f32`, `u32` or `i32`.
    #[inline]
    pub fn encode(self, texel: [u32; 4], bytes: &mut [u8]) {
        let (mut packed, mut shift) = (0u128, 0);
        for (&bits, value) in self.channel_bits().iter().zip(self.memory_order(texel)) {
            packed |= u128::from(self.encoding().encode(value, bits.into()) & mask(bits.into())) << shift;
            shift += usize::from(bits);
        }
        bytes[..shift / 8].copy_from_slice(&packed.to_le_bytes()[..shift / 8]);
    }

    /// What `textureLoad` gives: absent colours are 0, and an absent alpha is 1.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> [u32; 4] {
        let mut padded = [0; 16];
        padded[..self.texel_bytes()].copy_from_slice(&bytes[..self.texel_bytes()]);
        let mut packed = u128::from_le_bytes(padded);
        let mut texel = [0, 0, 0, if self.kind() == SampleKind::Float { 1f32.to_bits() } else { 1 }];
        for (&bits, value) in self.channel_bits().iter().zip(&mut texel) {
            *value = self.encoding().decode(packed as u32 & mask(bits.into()), bits.into());
            packed >>= bits;
        }
        self.memory_order(texel)
    }

    /// [`Format::decode`], as numbers.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> [f64; 4] {
        self.decode(bytes).map(|bits| self.kind().scalar().read(&bits.to_le_bytes()))
    }

    /// [`Format::encode`], from numbers.
    #[inline]
    pub fn write(self, values: [f64; 4], bytes: &mut [u8]) {
        let bits = |value| {
            let mut word = [0; 4];
            self.kind().scalar().write(value, &mut word);
            u32::from_le_bytes(word)
        };
        self.encode(values.map(bits), bytes);
    }

    #[inline]
    fn memory_order(self, [r, g, b, a]: [u32; 4]) -> [u32; 4] {
        if self == Self::Bgra8Unorm { [b, g, r, a] } else { [r, g, b, a] }
    }
}

#[inline]
fn mask(bits: u32) -> u32 {
    u32::MAX >> (32 - bits)
}

impl Encoding {
    #[inline]
    fn encode(self, value: u32, bits: u32) -> u32 {
        let (float, signed_max) = (f32::from_bits(value), (mask(bits) >> 1) as i32);
        match (self, bits) {
            (Self::Unorm, _) => (float.clamp(0.0, 1.0) * mask(bits) as f32).round_ties_even() as u32,
            (Self::Snorm, _) => (float.clamp(-1.0, 1.0) * signed_max as f32).round_ties_even() as i32 as u32,
            (Self::Uint, _) => value.min(mask(bits)),
            (Self::Sint, _) => (value as i32).clamp(-signed_max - 1, signed_max) as u32,
            (Self::Float, 32) => value,
            (Self::Float, 16) => f16::from_f32(float).to_bits().into(),
            // The 10- and 11-bit floats are an f16 without its sign and its lowest bits.
            (Self::Float, _) => {
                u32::from(f16::from_f32(if float < 0.0 { 0.0 } else { float }).to_bits()) >> (15 - bits)
            }
        }
    }

    #[inline]
    fn decode(self, stored: u32, bits: u32) -> u32 {
        let signed = (stored << (32 - bits)) as i32 >> (32 - bits);
        match (self, bits) {
            (Self::Unorm, _) => (stored as f32 / mask(bits) as f32).to_bits(),
            (Self::Snorm, _) => (signed as f32 / (mask(bits) >> 1) as f32).max(-1.0).to_bits(),
            (Self::Uint, _) | (Self::Float, 32) => stored,
            (Self::Sint, _) => signed as u32,
            (Self::Float, _) => {
                f16::from_bits((stored << 15u32.saturating_sub(bits)) as u16).to_f32().to_bits()
            }
        }
    }
}

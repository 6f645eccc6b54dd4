//! Numbers packed into the bits of a word, for the `pack` built-ins and for texels.

use crate::builder::Builder;
use crate::ir::Value;
use crate::machine::AluOp::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Unorm,
    Snorm,
    Float,
    /// These two saturate.
    Uint,
    Sint,
    /// The lowest bits, whatever is lost.
    Bits,
}

/// The fields of one word, by their widths, from the lowest bits up.
#[derive(Clone, Copy)]
pub struct Packing<'a>(pub Encoding, pub &'a [u8]);

pub const HALVES: Packing = Packing(Encoding::Float, &[16; 2]);

fn mask(bits: u32) -> u32 {
    u32::MAX >> (32 - bits)
}

impl Builder {
    pub(super) fn pack(&mut self, Packing(encoding, widths): Packing, values: &[Value]) -> Value {
        let (mut word, mut shift) = (self.word(0), 0);
        for (&bits, &value) in widths.iter().zip(values) {
            let field = self.encode(encoding, bits.into(), value);
            // No bits overlap, and a multiplication and an addition fuse into one instruction.
            let placed = self.with_word(IMul, field, 1 << shift);
            word = self.binary(IAdd, word, placed);
            shift += bits;
        }
        word
    }

    pub(super) fn unpack(&mut self, Packing(encoding, widths): Packing, word: Value) -> Vec<Value> {
        let mut end = 0;
        let decode = |&bits: &u8| {
            end += u32::from(bits);
            self.decode(encoding, bits.into(), word, end)
        };
        widths.iter().map(decode).collect()
    }

    /// `value` within two bounds, and the lower of them for a NaN.
    pub(super) fn clamp_float(&mut self, value: Value, low: f32, high: f32) -> Value {
        let raised = self.with_float(FMax, value, low);
        self.with_float(FMin, raised, high)
    }

    /// The result has no bits outside the field.
    fn encode(&mut self, encoding: Encoding, bits: u32, value: Value) -> Value {
        /// Adding this leaves a small float's nearest whole number in the lowest bits.
        const ROUNDER: f32 = 12_582_912.0;
        let signed_most = mask(bits) >> 1;
        let field = match encoding {
            _ if bits == 32 => value,
            Encoding::Unorm | Encoding::Snorm => {
                let (low, most) =
                    if encoding == Encoding::Unorm { (0.0, mask(bits)) } else { (-1.0, signed_most) };
                let unit = self.clamp_float(value, low, 1.0);
                let scaled = self.with_float(FMul, unit, most as f32);
                self.with_float(FAdd, scaled, ROUNDER)
            }
            Encoding::Float if bits == 16 => return self.unary(FToHalf, value),
            // The 10- and 11-bit floats are an f16 without its sign and its lowest bits.
            Encoding::Float => {
                let (is_negative, zero) = (self.with_word(FLt, value, 0), self.word(0));
                let positive = self.select(is_negative, zero, value);
                let half = self.unary(FToHalf, positive);
                self.with_word(UShr, half, 15 - bits)
            }
            Encoding::Uint => return self.with_word(UMin, value, mask(bits)),
            Encoding::Sint => {
                let raised = self.with_word(IMax, value, !signed_most);
                self.with_word(IMin, raised, signed_most)
            }
            Encoding::Bits => value,
        };
        self.with_word(And, field, mask(bits))
    }

    /// The field is the `bits` bits below bit `end`.
    fn decode(&mut self, encoding: Encoding, bits: u32, word: Value, end: u32) -> Value {
        let field = if matches!(encoding, Encoding::Snorm | Encoding::Sint) {
            let raised = self.with_word(Shl, word, 32 - end);
            self.with_word(IShr, raised, 32 - bits)
        } else {
            let lowered = self.with_word(UShr, word, end - bits);
            if end == 32 { lowered } else { self.with_word(And, lowered, mask(bits)) }
        };
        match encoding {
            Encoding::Unorm => {
                let level = self.unary(IToF, field);
                self.with_float(FDiv, level, mask(bits) as f32)
            }
            Encoding::Snorm => {
                let level = self.unary(IToF, field);
                let unit = self.with_float(FDiv, level, (mask(bits) >> 1) as f32);
                self.with_float(FMax, unit, -1.0)
            }
            Encoding::Float if bits < 32 => {
                let half = self.with_word(Shl, field, 15u32.saturating_sub(bits));
                self.unary(HalfToF, half)
            }
            _ => field,
        }
    }
}

//! The operations that work on each lane by itself.

use bytemuck::cast;
use wide::{f32x4, f32x16 as F, i32x16 as I, u32x16 as U};

use super::numerics::*;
use super::registers::{Active, Mask, Register, Registers};
use crate::ir::NOWHERE;

#[derive(Clone, Copy)]
pub struct Alu {
    pub op: AluOp,
    /// Inactive lanes of the target must keep their values.
    pub is_masked: bool,
    pub target: Register,
    pub sources: [Register; 3],
}

/// Each line has a name, a cost for each chunk in about nanoseconds, and the work as a closure.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $cost:literal |$($source:ident: $ty:ty),+| $body:expr;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum AluOp { $($(#[$doc])* $name,)* }

        impl AluOp {
            pub fn cost(self) -> u8 {
                match self { $(Self::$name => $cost,)* }
            }
        }

        impl Alu {
            #[inline(always)]
            pub fn run(&self, registers: &mut Registers, active: &Active) {
                match self.op {
                    $(AluOp::$name => {
                        let work = |[$($source),+]: [U; _]| -> U {
                            $(let $source: $ty = cast($source);)+
                            cast($body)
                        };
                        if $cost == 1 {
                            self.map(registers, active, work)
                        } else {
                            self.map_apart(registers, active, work)
                        }
                    })*
                }
            }
        }
    };
}

operations! {
    Move 1 |a: U| a;
    Not 1 |a: U| !a;
    And 1 |a: U, b: U| a & b;
    Or 1 |a: U, b: U| a | b;
    Xor 1 |a: U, b: U| a ^ b;
    Select 1 |condition: U, a: U, b: U| condition.bitselect(a, b);

    IAdd 1 |a: U, b: U| a + b;
    ISub 1 |a: U, b: U| a - b;
    IMul 1 |a: U, b: U| a * b;
    IMulAdd 1 |a: U, b: U, c: U| a * b + c;
    UDiv 8 |a: U, b: U| unsigned_quotient(a, b);
    URem 8 |a: U, b: U| remainder(a, b, unsigned_quotient(a, b));
    IDiv 8 |a: I, b: I| signed_quotient(a, b);
    IRem 8 |a: I, b: I| remainder(cast(a), cast(b), signed_quotient(a, b));
    IAbs 1 |a: I| a.abs();
    UMin 1 |a: U, b: U| a.min(b);
    UMax 1 |a: U, b: U| a.max(b);
    IMin 1 |a: I, b: I| a.min(b);
    IMax 1 |a: I, b: I| a.max(b);
    Shl 6 |a: U, b: U| lanewise(a, b, u32::wrapping_shl);
    UShr 6 |a: U, b: U| lanewise(a, b, u32::wrapping_shr);
    IShr 6 |a: U, b: U| lanewise(a, b, |a, b| (a as i32).wrapping_shr(b) as u32);
    /// These three are for a count that is the same in all lanes, the only kind that wasm has.
    ShlAll 1 |a: U, b: U| a << (b.as_array()[0] & 31);
    UShrAll 1 |a: U, b: U| a >> (b.as_array()[0] & 31);
    IShrAll 1 |a: I, b: U| a >> (b.as_array()[0] & 31);
    LeadingZeros 6 |a: U| lanewise(a, a, |a, _| a.leading_zeros());
    TrailingZeros 6 |a: U| lanewise(a, a, |a, _| a.trailing_zeros());
    CountOnes 6 |a: U| lanewise(a, a, |a, _| a.count_ones());
    ReverseBits 8 |a: U| lanewise(a, a, |a, _| a.reverse_bits());
    /// The flat index of (x, y) in a grid whose width and height are the halves of the third operand.
    Cell 2 |x: U, y: U, grid: U| {
        let (width, height) = (grid & U::splat(0xffff), grid >> 16u32);
        (x.simd_lt(width) & y.simd_lt(height)).bitselect(y * width + x, U::splat(NOWHERE))
    };

    IEq 1 |a: U, b: U| a.simd_eq(b);
    INe 1 |a: U, b: U| !a.simd_eq(b);
    ULt 1 |a: U, b: U| a.simd_lt(b);
    ULe 1 |a: U, b: U| a.simd_le(b);
    ILt 1 |a: I, b: I| a.simd_lt(b);
    ILe 1 |a: I, b: I| a.simd_le(b);
    FEq 1 |a: F, b: F| a.simd_eq(b);
    FNe 1 |a: F, b: F| !a.simd_eq(b);
    FLt 1 |a: F, b: F| a.simd_lt(b);
    FLe 1 |a: F, b: F| a.simd_le(b);

    FAdd 1 |a: F, b: F| a + b;
    FSub 1 |a: F, b: F| a - b;
    FMul 1 |a: F, b: F| a * b;
    /// These three round twice, so fusing changes no result.
    FMulAdd 1 |a: F, b: F, c: F| a * b + c;
    FMulSub 1 |a: F, b: F, c: F| a * b - c;
    FSubMul 1 |a: F, b: F, c: F| c - a * b;
    FDiv 3 |a: F, b: F| a / b;
    FMin 1 |a: F, b: F| a.min(b);
    FMax 1 |a: F, b: F| a.max(b);
    Floor 2 |a: F| a.floor();
    Ceil 2 |a: F| a.ceil();
    Trunc 2 |a: F| a.trunc();
    Round 2 |a: F| a.round_ties_even();
    Sqrt 4 |a: F| a.sqrt();
    Sin 8 |a: F| sin(a);
    Cos 8 |a: F| cos(a);
    Exp2 8 |a: F| exp2(a);
    Log2 8 |a: F| log2(a);
    Asin 24 |a: F| by_fours(a, a, |a, _| a.asin());
    Acos 24 |a: F| by_fours(a, a, |a, _| a.acos());
    Atan2 32 |y: F, x: F| by_fours(y, x, f32x4::atan2);

    IToF 1 |a: I| F::from_i32x16(a);
    UToF 2 |a: U| F::from_i32x16(cast(a >> 16u32)) * 65536.0 + F::from_i32x16(cast(a & U::splat(0xffff)));
    FToI 3 |a: F| to_signed(a);
    FToU 4 |a: F| to_unsigned(a);
    /// To and from the bits of an `f16`.
    FToHalf 5 |a: U| to_half(a);
    HalfToF 3 |a: U| from_half(a);
}

impl Alu {
    #[inline(always)]
    fn map<const N: usize>(&self, registers: &mut Registers, active: &Active, work: impl Fn([U; N]) -> U) {
        let Self { is_masked, target, sources, .. } = *self;
        for chunk in target.chunks(active) {
            let mut result = work(std::array::from_fn(|source| registers.get(sources[source], chunk)));
            if is_masked {
                result = active.selector(chunk).bitselect(result, registers.get(target, chunk));
            }
            registers.set(target, chunk, result);
        }
    }

    /// Keeps long operations out of the interpreter's loop.
    #[inline(never)]
    fn map_apart<const N: usize>(
        &self,
        registers: &mut Registers,
        active: &Active,
        work: impl Fn([U; N]) -> U,
    ) {
        self.map(registers, active, work);
    }
}

impl AluOp {
    /// Folds constants with the very code that would otherwise run.
    pub fn evaluate(self, [a, b, c]: [u32; 3]) -> u32 {
        let sources = [0, 1, 2].map(|chunk| Register::new(chunk, false));
        let alu = Alu { op: self, is_masked: false, target: sources[0], sources };
        let mut chunks = [a, b, c].map(U::splat);
        super::run_alone(alu, &mut chunks, Active::new(Mask::first(1)));
        chunks[0].as_array()[0]
    }
}

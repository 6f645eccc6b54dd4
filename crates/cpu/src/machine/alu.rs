//! The operations that work on each lane by itself.

use bytemuck::cast;
use wide::{f32x4, f32x16 as F, i32x16 as I, u32x16 as U};

use super::numerics::*;
use super::registers::{Active, Cells, Mask, Register, Registers, SPARE_CHUNKS, Window};
use crate::ir::NOWHERE;

/// The form of an instruction that has no loop of its own.
const GENERAL: u8 = 8;

#[derive(Clone, Copy)]
pub struct Alu {
    op: AluOp,
    /// A bit for each source that varies, or [`GENERAL`].
    form: u8,
    /// Inactive lanes of the target must keep their values.
    is_masked: bool,
    target: Register,
    sources: [Register; 3],
}

/// Each line has a name, a cost for each chunk in about nanoseconds, and the work as a closure.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $cost:tt |$($source:ident: $ty:ty),+| $body:expr;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum AluOp { $($(#[$doc])* $name,)* }

        impl AluOp {
            pub fn cost(self) -> u8 {
                match self { $(Self::$name => $cost,)* }
            }

            }

        impl Alu {
            /// In wasm, two jump tables and a direct call take less time than a call through a pointer.
            #[inline(always)]
fn run(&self, registers: &mut Registers, active: &Active) {
                match self.op {
                    $(AluOp::$name => {
                        struct Lanewise;
                        impl Operation for Lanewise {
                            const SOURCES: usize = [$(stringify!($source)),+].len();

                            #[inline(always)]
                            fn apply([$($source),+, ..]: [U; 3]) -> U {
                                $(let $source: $ty = cast($source);)+
                                cast($body)
                            }
                        }
                        forms!(self.run::<Lanewise>(registers, active), $cost $($source)+)
                    })*
                }
            }
        }
    };
}

/// A cheap operation spends its time on loads, so it gets a loop for each mix of uniform and varying sources.
macro_rules! forms {
    ($alu:ident.run::<$op:ty>$with:tt, 1 $a:ident) => { forms!($alu.run::<$op>$with, [0 1]) };
    ($alu:ident.run::<$op:ty>$with:tt, 1 $a:ident $b:ident) => { forms!($alu.run::<$op>$with, [0 1 2 3]) };
    ($alu:ident.run::<$op:ty>$with:tt, 1 $($abc:ident)*) => { forms!($alu.run::<$op>$with, [0 1 2 3 4 5 6 7]) };
    ($alu:ident.run::<$op:ty>$with:tt, [$($form:literal)*]) => {
        match $alu.form {
            $($form => $alu.in_form::<$op, $form>$with,)*
            _ => $alu.in_general::<$op>$with,
        }
    };
    ($alu:ident.run::<$op:ty>$with:tt, $($dear:tt)*) => { $alu.in_general::<$op>$with };
}

trait Operation {
    const SOURCES: usize;

    fn apply(sources: [U; 3]) -> U;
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
    UDiv 14 |a: U, b: U| unsigned_quotient(a, b);
    URem 14 |a: U, b: U| remainder(a, b, unsigned_quotient(a, b));
    IDiv 14 |a: I, b: I| signed_quotient(a, b);
    IRem 14 |a: I, b: I| remainder(cast(a), cast(b), signed_quotient(a, b));
    IAbs 1 |a: I| a.abs();
    UMin 1 |a: U, b: U| a.min(b);
    UMax 1 |a: U, b: U| a.max(b);
    IMin 1 |a: I, b: I| a.min(b);
    IMax 1 |a: I, b: I| a.max(b);
    IClamp 1 |a: I, low: I, high: I| a.max(low).min(high);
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
    Cell 1 |x: U, y: U, grid: U| {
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
    /// These seven round at each step, so fusing changes no result.
    FMulAdd 1 |a: F, b: F, c: F| a * b + c;
    FMulSub 1 |a: F, b: F, c: F| a * b - c;
    FSubMul 1 |a: F, b: F, c: F| c - a * b;
    FMulMul 1 |a: F, b: F, c: F| a * b * c;
    TwoSquares 1 |a: F, b: F| a * a + b * b;
    ThreeSquares 1 |a: F, b: F, c: F| a * a + b * b + c * c;
    Mix 1 |a: F, b: F, share: F| a * (F::ONE - share) + b * share;
    FDiv 4 |a: F, b: F| a / b;
    FMin 1 |a: F, b: F| a.min(b);
    FMax 1 |a: F, b: F| a.max(b);
    /// These three are for bounds that are not NaN.
    AtLeast 1 |a: F, low: F| larger(low, a);
    AtMost 1 |a: F, high: F| smaller(high, a);
    Between 1 |a: F, low: F, high: F| smaller(high, larger(low, a));
    Floor 2 |a: F| a.floor();
    Ceil 2 |a: F| a.ceil();
    Trunc 2 |a: F| a.trunc();
    Round 2 |a: F| a.round_ties_even();
    Sqrt 6 |a: F| a.sqrt();
    Sin 18 |a: F| sin(a);
    Cos 18 |a: F| cos(a);
    Exp2 18 |a: F| exp2(a);
    Log2 18 |a: F| log2(a);
    Asin 36 |a: F| by_fours(a, a, |a, _| a.asin());
    Acos 36 |a: F| by_fours(a, a, |a, _| a.acos());
    Atan2 48 |y: F, x: F| by_fours(y, x, f32x4::atan2);

    IToF 1 |a: I| F::from_i32x16(a);
    UToF 2 |a: U| F::from_i32x16(cast(a >> 16u32)) * 65536.0 + F::from_i32x16(cast(a & U::splat(0xffff)));
    FToI 3 |a: F| to_signed(a);
    FToU 4 |a: F| to_unsigned(a);
    /// To and from the bits of an `f16`.
    FToHalf 5 |a: U| to_half(a);
    HalfToF 3 |a: U| from_half(a);
}

impl Alu {
    /// Sources past those that `op` takes must be uniform.
    pub fn new(op: AluOp, target: Register, sources: [Register; 3], is_masked: bool) -> Self {
        let form = sources.iter().rev().fold(0, |form, source| form << 1 | u8::from(source.is_varying()));
        let is_plain = !is_masked && target.is_varying() == (form != 0);
        Self { op, form: if is_plain { form } else { GENERAL }, is_masked, target, sources }
    }

    #[inline(never)]
    pub fn run_all(alus: &[Self], registers: &mut Registers, active: &Active) {
        for alu in alus {
            alu.run(registers, active);
        }
    }

    #[inline(never)]
    fn in_form<O: Operation, const FORM: u8>(&self, registers: &mut Registers, active: &Active) {
        let cells = registers.cells();
        let (target, [a, b, c]) = (cells.window(self.target), self.windows::<O>(cells));
        let uniforms = [a.uniform(), b.uniform(), c.uniform()];
        if FORM == 0 {
            return target.set(0, O::apply(uniforms));
        }
        for chunk in active.chunks {
            let source = |number: usize, window: Window| {
                if FORM >> number & 1 == 1 { window.get(chunk) } else { uniforms[number] }
            };
            target.set(chunk, O::apply([source(0, a), source(1, b), source(2, c)]));
        }
    }

    #[inline(never)]
    fn in_general<O: Operation>(&self, registers: &mut Registers, active: &Active) {
        let (cells, Self { is_masked, sources: [x, y, z], .. }) = (registers.cells(), *self);
        let (target, [a, b, c]) = (cells.window(self.target), self.windows::<O>(cells));
        for chunk in self.target.chunks(active) {
            let result = O::apply([a.get(x.within(chunk)), b.get(y.within(chunk)), c.get(z.within(chunk))]);
            target.set(
                chunk,
                if is_masked { active.selector(chunk).bitselect(result, target.get(chunk)) } else { result },
            );
        }
    }

    #[inline(always)]
    fn windows<'a, O: Operation>(&self, cells: Cells<'a>) -> [Window<'a>; 3] {
        let window = |source: usize| cells.window(self.sources[source.min(O::SOURCES - 1)]);
        [window(0), window(1), window(2)]
    }
}

impl AluOp {
    /// Folds constants with the very code that would otherwise run.
    pub fn evaluate(self, words: [u32; 3]) -> u32 {
        let sources = [0, 1, 2].map(|chunk| Register::new(chunk, false));
        let mut chunks = [U::splat(0); 3 + SPARE_CHUNKS];
        chunks[..3].copy_from_slice(&words.map(U::splat));
        Alu::run_all(
            &[Alu::new(self, sources[0], sources, false)],
            &mut Registers(&mut chunks),
            &Active::new(Mask::first(1)),
        );
        chunks[0].as_array()[0]
    }
}

//! The built-in functions on numbers.

use std::f32::consts::{LN_2, LOG2_E, PI};

use naga::{MathFunction as F, TypeInner};
use threadlens_plan::Scalar;

use super::operators::{SIGN_BIT, by_kind};
use super::packing::{Encoding, HALVES, Packing};
use super::{Expr, Result, Translator, Values};
use crate::builder::Builder;
use crate::ir::{TRUE, Value};
use crate::machine::AluOp::{self, *};

/// Builds nested operations, as in `formula!(b, FAdd(FMul(x, y), 1.0))`. A literal is a float or a word.
macro_rules! formula {
    ($b:expr, $op:ident($($operand:tt $(($($inner:tt)*))?),+)) => {{
        let operands = [$(formula!($b, $operand $(($($inner)*))?)),+];
        $b.apply(AluOp::$op, &operands)
    }};
    ($b:expr, $leaf:expr) => {
        $crate::translate::math::Operand::value($leaf, &mut *$b)
    };
}
pub(super) use formula;

pub trait Operand {
    fn value(self, b: &mut Builder) -> Value;
}

impl Operand for Value {
    fn value(self, _: &mut Builder) -> Value {
        self
    }
}

impl Operand for f32 {
    fn value(self, b: &mut Builder) -> Value {
        b.float(self)
    }
}

impl Operand for u32 {
    fn value(self, b: &mut Builder) -> Value {
        b.word(self)
    }
}

const MAGNITUDE: u32 = !SIGN_BIT;

impl Translator<'_> {
    pub(super) fn math(
        &mut self,
        function: F,
        first: Expr,
        others: [Option<Expr>; 3],
        result: Expr,
    ) -> Result<Values> {
        let (x, scalar) = (self.values(first)?, self.kind(first));
        let mut arguments = [x.clone(), x.clone(), x.clone(), x];
        for (argument, other) in arguments[1..].iter_mut().zip(others) {
            if let Some(other) = other {
                *argument = self.values(other)?;
            }
        }
        let rows = if let TypeInner::Matrix { rows, .. } = *self.type_of(first) { rows as usize } else { 1 };
        let values = match self.b.on_whole_values(function, scalar, rows, &arguments) {
            Some(values) => Some(values),
            None => (0..arguments[0].len())
                .map(|index| {
                    let components = arguments.each_ref().map(|values| values[index % values.len()]);
                    self.b.on_components(function, scalar, components)
                })
                .collect(),
        };
        let Some(values) = values else { return self.refuse("this function") };
        Ok(self.rounded(values, self.kind(result)))
    }
}

impl Builder {
    pub(super) fn apply(&mut self, op: AluOp, operands: &[Value]) -> Value {
        match *operands {
            [a] => self.unary(op, a),
            [a, b] => self.binary(op, a, b),
            [condition, a, b] if op == Select => self.select(condition, a, b),
            _ => self.alu(op, operands),
        }
    }

    fn on_components(&mut self, function: F, scalar: Scalar, [x, y, z, w]: [Value; 4]) -> Option<Value> {
        let (min, max) = (by_kind(scalar, [FMin, IMin, UMin]), by_kind(scalar, [FMax, IMax, UMax]));
        Some(match (function, scalar) {
            (F::Abs, Scalar::U32) => x,
            (F::Abs, Scalar::I32) => self.unary(IAbs, x),
            (F::Abs, _) => self.abs(x),
            (F::Min, _) => self.binary(min, x, y),
            (F::Max, _) => self.binary(max, x, y),
            (F::Clamp, _) => {
                let raised = self.binary(max, x, y);
                self.binary(min, raised, z)
            }
            (F::Sign, Scalar::I32) => formula!(self, IMin(IMax(x, TRUE), 1u32)),
            (F::Sign, _) => formula!(self, And(FNe(x, 0.0), Or(And(x, SIGN_BIT), 1.0))),
            (_, Scalar::I32 | Scalar::U32) => self.on_bits(function, scalar == Scalar::I32, [x, y, z, w])?,
            _ => self.on_floats(function, [x, y, z]).or_else(|| self.transcendental(function, x, y))?,
        })
    }

    fn on_floats(&mut self, function: F, [x, y, z]: [Value; 3]) -> Option<Value> {
        Some(match function {
            F::Saturate => self.clamp_float(x, 0.0, 1.0),
            F::Radians => self.with_float(FMul, x, PI / 180.0),
            F::Degrees => self.with_float(FMul, x, 180.0 / PI),
            F::Ceil => self.unary(Ceil, x),
            F::Floor => self.unary(Floor, x),
            F::Round => self.unary(Round, x),
            F::Trunc => self.unary(Trunc, x),
            F::Fract => formula!(self, FSub(x, Floor(x))),
            F::Fma => formula!(self, FAdd(FMul(x, y), z)),
            F::Mix => self.alu(Mix, &[x, y, z]),
            F::Step => formula!(self, And(FLe(x, y), 1.0)),
            F::SmoothStep => {
                let t = formula!(self, FMin(FMax(FDiv(FSub(z, x), FSub(y, x)), 0.0), 1.0));
                formula!(self, FMul(FMul(t, t), FSub(3.0, FMul(2.0, t))))
            }
            F::Sqrt => self.unary(Sqrt, x),
            F::InverseSqrt => formula!(self, FDiv(1.0, Sqrt(x))),
            F::QuantizeToF16 => self.round_to_half(x),
            F::Ldexp => {
                // Two factors, as one float cannot span the whole range of exponents.
                let exponent = formula!(self, IMin(IMax(y, { -252i32 as u32 }), 254u32));
                let half = formula!(self, IShr(exponent, 1u32));
                let factors = [half, self.binary(ISub, exponent, half)];
                factors
                    .into_iter()
                    .fold(x, |x, power| formula!(self, FMul(x, Shl(IAdd(power, 127u32), 23u32))))
            }
            _ => return None,
        })
    }

    fn transcendental(&mut self, function: F, x: Value, y: Value) -> Option<Value> {
        Some(match function {
            F::Sin => self.unary(Sin, x),
            F::Cos => self.unary(Cos, x),
            F::Tan => formula!(self, FDiv(Sin(x), Cos(x))),
            F::Asin => self.unary(Asin, x),
            F::Acos => self.unary(Acos, x),
            F::Atan => formula!(self, Atan2(x, 1.0)),
            F::Atan2 => self.binary(Atan2, x, y),
            F::Exp => formula!(self, Exp2(FMul(x, LOG2_E))),
            F::Exp2 => self.unary(Exp2, x),
            F::Log => formula!(self, FMul(Log2(x), LN_2)),
            F::Log2 => self.unary(Log2, x),
            // GPU compilers multiply these out, and shaders count on that for a negative base.
            F::Pow
                if let Some(count) =
                    (1..=4).find(|&count| self.constant(y) == Some((count as f32).to_bits())) =>
            {
                self.fold(FMul, &[x; 4][..count])
            }
            F::Pow => formula!(self, Exp2(FMul(y, Log2(x)))),
            F::Sinh | F::Cosh => {
                let half_rising = formula!(self, Exp2(FSub(FMul(x, LOG2_E), 1.0)));
                let half_falling = formula!(self, Exp2(FSub(FMul(x, { -LOG2_E }), 1.0)));
                self.binary(if function == F::Sinh { FSub } else { FAdd }, half_rising, half_falling)
            }
            F::Tanh => formula!(self, FSub(1.0, FDiv(2.0, FAdd(Exp2(FMul(x, { 2.0 * LOG2_E })), 1.0)))),
            F::Asinh => {
                let size =
                    formula!(self, FMul(Log2(FAdd(And(x, MAGNITUDE), Sqrt(FAdd(FMul(x, x), 1.0)))), LN_2));
                formula!(self, Xor(size, And(x, SIGN_BIT)))
            }
            F::Acosh => formula!(self, FMul(Log2(FAdd(x, Sqrt(FSub(FMul(x, x), 1.0)))), LN_2)),
            F::Atanh => formula!(self, FMul(Log2(FDiv(FAdd(1.0, x), FSub(1.0, x))), { LN_2 / 2.0 })),
            _ => return None,
        })
    }

    fn on_bits(&mut self, function: F, is_signed: bool, [x, y, z, w]: [Value; 4]) -> Option<Value> {
        Some(match function {
            F::CountLeadingZeros => self.unary(LeadingZeros, x),
            F::CountTrailingZeros => self.unary(TrailingZeros, x),
            F::CountOneBits => self.unary(CountOnes, x),
            F::ReverseBits => self.unary(ReverseBits, x),
            F::FirstTrailingBit => formula!(self, Or(TrailingZeros(x), IEq(x, 0u32))),
            F::FirstLeadingBit => {
                let bits = if is_signed { formula!(self, Xor(x, IShr(x, 31u32))) } else { x };
                formula!(self, ISub(31u32, LeadingZeros(bits)))
            }
            F::ExtractBits => {
                let (offset, count) = self.bit_field(y, z);
                let raised = formula!(self, Shl(x, ISub(ISub(32u32, offset), count)));
                let drop = formula!(self, ISub(32u32, count));
                let field = self.binary(if is_signed { IShr } else { UShr }, raised, drop);
                formula!(self, And(field, INe(count, 0u32)))
            }
            F::InsertBits => {
                let (offset, count) = self.bit_field(z, w);
                let mask = formula!(self, And(Shl(UShr(TRUE, ISub(32u32, count)), offset), INe(count, 0u32)));
                formula!(self, Or(And(Shl(y, offset), mask), And(x, Not(mask))))
            }
            _ => return None,
        })
    }

    /// An offset and a count, cut to lie within a word.
    fn bit_field(&mut self, offset: Value, count: Value) -> (Value, Value) {
        let offset = self.with_word(UMin, offset, 32);
        (offset, formula!(self, UMin(count, ISub(32u32, offset))))
    }

    /// `None` for the functions that work component by component.
    fn on_whole_values(
        &mut self,
        function: F,
        scalar: Scalar,
        rows: usize,
        arguments: &[Values; 4],
    ) -> Option<Vec<Value>> {
        let [x, y, ..] = arguments;
        if let Some(packing) = packing(function) {
            return Some(if x.len() > 1 { vec![self.pack(packing, x)] } else { self.unpack(packing, x[0]) });
        }
        Some(match function {
            F::Dot if !scalar.is_float() => vec![self.integer_dot(x, y)],
            F::Dot4I8Packed | F::Dot4U8Packed => {
                let packing = Packing(
                    if function == F::Dot4I8Packed { Encoding::Sint } else { Encoding::Uint },
                    &[8; 4],
                );
                let (x, y) = (self.unpack(packing, x[0]), self.unpack(packing, y[0]));
                vec![self.integer_dot(&x, &y)]
            }
            F::Modf => {
                let wholes: Vec<_> = x.iter().map(|&x| self.unary(Trunc, x)).collect();
                [self.zip(FSub, x, &wholes), wholes].concat()
            }
            F::Frexp => {
                let (fractions, exponents): (Vec<_>, Vec<_>) = x.iter().map(|&x| self.frexp(x)).unzip();
                [fractions, exponents].concat()
            }
            F::Transpose => (0..rows).flat_map(|row| x[row..].iter().step_by(rows).copied()).collect(),
            F::Determinant => vec![self.determinant(x, rows)],
            _ => return self.geometric(function, arguments),
        })
    }

    fn geometric(&mut self, function: F, [x, y, z, _]: &[Values; 4]) -> Option<Vec<Value>> {
        Some(match function {
            F::Dot => vec![self.dot(x, y)],
            F::Length => vec![self.length(x)],
            F::Distance => {
                let difference = self.zip(FSub, x, y);
                vec![self.length(&difference)]
            }
            F::Normalize => {
                let length = self.length(x);
                let scale = formula!(self, FDiv(1.0, length));
                self.zip(FMul, x, &[scale])
            }
            F::Cross => [(1, 2), (2, 0), (0, 1)]
                .map(|(i, j)| formula!(self, FSub(FMul({ x[i] }, { y[j] }), FMul({ x[j] }, { y[i] }))))
                .into(),
            F::FaceForward => {
                let facing = self.dot(y, z);
                let flip = formula!(self, And(Not(FLt(facing, 0.0)), SIGN_BIT));
                self.zip(Xor, x, &[flip])
            }
            F::Reflect => {
                let along = self.dot(x, y);
                x.iter()
                    .zip(&**y)
                    .map(|(&x, &y)| formula!(self, FSub(x, FMul(FAdd(along, along), y))))
                    .collect()
            }
            F::Refract => {
                let (along, eta) = (self.dot(x, y), z[0]);
                let k = formula!(self, FSub(1.0, FMul(FMul(eta, eta), FSub(1.0, FMul(along, along)))));
                let bend = formula!(self, FAdd(FMul(eta, along), Sqrt(k)));
                let refract =
                    |(&x, &y)| formula!(self, And(Not(FLt(k, 0.0)), FSub(FMul(eta, x), FMul(bend, y))));
                x.iter().zip(&**y).map(refract).collect()
            }
            _ => return None,
        })
    }

    pub(super) fn length(&mut self, vector: &[Value]) -> Value {
        if let [scalar] = *vector {
            return self.abs(scalar);
        }
        let square = self.dot(vector, vector);
        self.unary(Sqrt, square)
    }

    fn integer_dot(&mut self, a: &[Value], b: &[Value]) -> Value {
        let products = self.zip(IMul, a, b);
        self.fold(IAdd, &products)
    }

    /// A subnormal number counts as zero.
    fn frexp(&mut self, x: Value) -> (Value, Value) {
        let biased = formula!(self, And(UShr(x, 23u32), 0xffu32));
        let is_normal = self.with_word(INe, biased, 0);
        let fraction = formula!(self, And(Or(And(x, 0x807f_ffffu32), 0.5), is_normal));
        (fraction, formula!(self, And(ISub(biased, 126u32), is_normal)))
    }

    /// By minors of the first column.
    fn determinant(&mut self, matrix: &[Value], size: usize) -> Value {
        if size == 1 {
            return matrix[0];
        }
        (0..size).fold(self.word(0), |sum, row| {
            let others = (size..matrix.len()).filter(|index| index % size != row);
            let minor = self.determinant(&others.map(|index| matrix[index]).collect::<Vec<_>>(), size - 1);
            let term = self.binary(FMul, matrix[row], minor);
            self.binary(if row % 2 == 0 { FAdd } else { FSub }, sum, term)
        })
    }
}

fn packing(function: F) -> Option<Packing<'static>> {
    Some(match function {
        F::Pack4x8snorm | F::Unpack4x8snorm => Packing(Encoding::Snorm, &[8; 4]),
        F::Pack4x8unorm | F::Unpack4x8unorm => Packing(Encoding::Unorm, &[8; 4]),
        F::Pack2x16snorm | F::Unpack2x16snorm => Packing(Encoding::Snorm, &[16; 2]),
        F::Pack2x16unorm | F::Unpack2x16unorm => Packing(Encoding::Unorm, &[16; 2]),
        F::Pack2x16float | F::Unpack2x16float => HALVES,
        F::Pack4xI8 | F::Pack4xU8 => Packing(Encoding::Bits, &[8; 4]),
        F::Pack4xI8Clamp | F::Unpack4xI8 => Packing(Encoding::Sint, &[8; 4]),
        F::Pack4xU8Clamp | F::Unpack4xU8 => Packing(Encoding::Uint, &[8; 4]),
        _ => return None,
    })
}

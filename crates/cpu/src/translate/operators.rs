//! Operators and conversions.

use std::rc::Rc;

use naga::{BinaryOperator as Operator, RelationalFunction, TypeInner, UnaryOperator};
use threadlens_plan::Scalar;

use super::{Expr, Result, Translator, Values};
use crate::builder::Builder;
use crate::ir::Value;
use crate::machine::AluOp::{self, *};

pub const SIGN_BIT: u32 = 1 << 31;

/// Picks the operation for a kind of number. Booleans count as unsigned.
pub fn by_kind<T>(scalar: Scalar, [float, signed, unsigned]: [T; 3]) -> T {
    match scalar {
        Scalar::F32 | Scalar::F16 => float,
        Scalar::I32 => signed,
        Scalar::U32 | Scalar::Bool => unsigned,
    }
}

impl Builder {
    /// Component by component, where a scalar stands for a vector of it.
    pub(super) fn zip(&mut self, op: AluOp, a: &[Value], b: &[Value]) -> Vec<Value> {
        (0..a.len().max(b.len()))
            .map(|index| self.binary(op, a[index % a.len()], b[index % b.len()]))
            .collect()
    }

    pub(super) fn fold(&mut self, op: AluOp, values: &[Value]) -> Value {
        values[1..].iter().fold(values[0], |total, &value| self.binary(op, total, value))
    }

    pub(super) fn dot(&mut self, a: &[Value], b: &[Value]) -> Value {
        match a.len() {
            2 if a == b => self.alu(TwoSquares, a),
            3 if a == b => self.alu(ThreeSquares, a),
            _ => {
                let products = self.zip(FMul, a, b);
                self.fold(FAdd, &products)
            }
        }
    }

    pub(super) fn round_to_half(&mut self, value: Value) -> Value {
        let half = self.unary(FToHalf, value);
        self.unary(HalfToF, half)
    }

    pub(super) fn abs(&mut self, value: Value) -> Value {
        self.with_word(And, value, !SIGN_BIT)
    }
}

impl Translator<'_> {
    /// Arithmetic on `f16` is done in `f32`, and each result is then rounded.
    pub(super) fn rounded(&mut self, values: Vec<Value>, scalar: Scalar) -> Values {
        values
            .into_iter()
            .map(|value| if scalar == Scalar::F16 { self.b.round_to_half(value) } else { value })
            .collect()
    }

    pub(super) fn negate(&mut self, value: Value, scalar: Scalar) -> Value {
        let zero = self.b.word(0);
        if scalar.is_float() {
            self.b.with_word(Xor, value, SIGN_BIT)
        } else {
            self.b.binary(ISub, zero, value)
        }
    }

    pub(super) fn unary(&mut self, operator: UnaryOperator, operand: Expr) -> Result<Values> {
        let (values, scalar) = (self.values(operand)?, self.kind(operand));
        let apply = |&value: &Value| match operator {
            UnaryOperator::Negate => self.negate(value, scalar),
            UnaryOperator::LogicalNot | UnaryOperator::BitwiseNot => self.b.unary(Not, value),
        };
        Ok(values.iter().map(apply).collect())
    }

    pub(super) fn binary(&mut self, operator: Operator, left: Expr, right: Expr) -> Result<Values> {
        let (a, b, scalar) = (self.values(left)?, self.values(right)?, self.kind(left));
        let mut compare = |ops, a, b| Ok(self.b.zip(by_kind(scalar, ops), a, b).into());
        let ops = match operator {
            Operator::Equal => return compare([FEq, IEq, IEq], &a, &b),
            Operator::NotEqual => return compare([FNe, INe, INe], &a, &b),
            Operator::Less => return compare([FLt, ILt, ULt], &a, &b),
            Operator::LessEqual => return compare([FLe, ILe, ULe], &a, &b),
            Operator::Greater => return compare([FLt, ILt, ULt], &b, &a),
            Operator::GreaterEqual => return compare([FLe, ILe, ULe], &b, &a),
            Operator::Multiply if let Some(product) = self.matrix_product(left, right, &a, &b) => {
                return Ok(self.rounded(product, scalar));
            }
            Operator::Modulo if scalar.is_float() => {
                let quotients = self.b.zip(FDiv, &a, &b);
                let wholes: Vec<_> =
                    quotients.iter().map(|&quotient| self.b.unary(Trunc, quotient)).collect();
                let multiples = self.b.zip(FMul, &wholes, &b);
                let remainders = self.b.zip(FSub, &a, &multiples);
                return Ok(self.rounded(remainders, scalar));
            }
            Operator::Add => [FAdd, IAdd, IAdd],
            Operator::Subtract => [FSub, ISub, ISub],
            Operator::Multiply => [FMul, IMul, IMul],
            Operator::Divide => [FDiv, IDiv, UDiv],
            Operator::Modulo => [IRem, IRem, URem],
            Operator::And | Operator::LogicalAnd => [And; 3],
            Operator::InclusiveOr | Operator::LogicalOr => [Or; 3],
            Operator::ExclusiveOr => [Xor; 3],
            Operator::ShiftLeft => [Shl; 3],
            Operator::ShiftRight => [IShr, IShr, UShr],
        };
        let results = self.b.zip(by_kind(scalar, ops), &a, &b);
        Ok(self.rounded(results, scalar))
    }

    /// `None` where the product is component by component. Matrices are held column after column.
    fn matrix_product(&mut self, left: Expr, right: Expr, a: &[Value], b: &[Value]) -> Option<Vec<Value>> {
        let rows = match (self.type_of(left), self.type_of(right)) {
            (&TypeInner::Matrix { rows, .. }, TypeInner::Matrix { .. } | TypeInner::Vector { .. }) => {
                rows as usize
            }
            (TypeInner::Vector { .. }, TypeInner::Matrix { .. }) => 1,
            _ => return None,
        };
        let mut product = Vec::new();
        for column in b.chunks(a.len() / rows) {
            for row in 0..rows {
                let row: Vec<_> = a[row..].iter().step_by(rows).copied().collect();
                product.push(self.b.dot(&row, column));
            }
        }
        Some(product)
    }

    pub(super) fn relational(&mut self, function: RelationalFunction, argument: Expr) -> Result<Values> {
        let values = self.values(argument)?;
        let is_infinite = |b: &mut Builder, value| {
            let size = b.abs(value);
            b.with_float(FEq, size, f32::INFINITY)
        };
        Ok(match function {
            RelationalFunction::All => Rc::new([self.b.fold(And, &values)]),
            RelationalFunction::Any => Rc::new([self.b.fold(Or, &values)]),
            RelationalFunction::IsNan => self.b.zip(FNe, &values, &values).into(),
            RelationalFunction::IsInf => {
                values.iter().map(|&value| is_infinite(&mut self.b, value)).collect()
            }
        })
    }

    pub(super) fn convert(&mut self, operand: Expr, to: Scalar) -> Result<Values> {
        let (values, from) = (self.values(operand)?, self.kind(operand));
        let convert = |&value: &Value| match (from, to) {
            _ if from == to => value,
            (_, Scalar::Bool) => self.b.with_word(by_kind(from, [FNe, INe, INe]), value, 0),
            (Scalar::Bool, _) => self.b.with_word(And, value, by_kind(to, [1f32.to_bits(), 1, 1])),
            _ if from.is_float() == to.is_float() => value,
            (Scalar::I32, _) => self.b.unary(IToF, value),
            (Scalar::U32, _) => self.b.unary(UToF, value),
            (_, Scalar::I32) => self.b.unary(FToI, value),
            _ => self.b.unary(FToU, value),
        };
        let converted = values.iter().map(convert).collect();
        Ok(self.rounded(converted, to))
    }

    pub(super) fn bitcast(&mut self, operand: Expr, to: Scalar) -> Result<Values> {
        let values = self.values(operand)?;
        Ok(match (self.kind(operand) == Scalar::F16, to == Scalar::F16) {
            (true, false) => values.chunks(2).map(|pair| self.b.pack(super::packing::HALVES, pair)).collect(),
            (false, true) => {
                values.iter().flat_map(|&word| self.b.unpack(super::packing::HALVES, word)).collect()
            }
            _ => values,
        })
    }
}

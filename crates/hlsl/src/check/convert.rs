//! Conversions, and taking values apart and putting them together.

use threadlens_plan::{Span, counted};

use super::Checker;
use crate::error::{Error, Result};
use crate::ir::{Expr, Op};
use crate::parts::{change_scalar, part, resize};
use crate::types::{Scalar, Type};

/// What an implicit conversion that changes only the kind of number costs at most.
pub const SAME_SHAPE: u32 = 63;

/// How far an implicit conversion is from none, or `None` where HLSL has none.
pub fn distance(from: &Type, to: &Type) -> Option<u32> {
    if from == to {
        return Some(0);
    }
    let shape = match (from, to) {
        (Type::Array(a, m), Type::Array(b, n)) if m == n => {
            return distance(a, b).filter(|&cost| cost <= SAME_SHAPE);
        }
        (Type::Vector(_, m), Type::Vector(_, n)) if m == n => 0,
        (Type::Matrix(_, a, b), Type::Matrix(_, c, d)) if (a, b) == (c, d) => 0,
        _ if from.scalar().is_none() || to.scalar().is_none() => return None,
        _ if from.scalar_count() == 1 => 64,
        _ if from.is_matrix() != to.is_matrix() && from.scalar_count() == to.scalar_count() => 64,
        _ if to.scalar_count() == 1 => 8192,
        (Type::Vector(_, m), Type::Vector(_, n)) if m > n => 4096 + 1024 * u32::from(m - n),
        (Type::Matrix(_, a, b), Type::Matrix(_, c, d)) if a >= c && b >= d => 4096,
        _ => return None,
    };
    let kind = match (from.scalar()?, to.scalar()?) {
        (a, b) if a == b => 0,
        (Scalar::Int | Scalar::Uint, Scalar::Int | Scalar::Uint) | (Scalar::Bool, Scalar::Int) => 1,
        (_, Scalar::Float) | (Scalar::Bool, _) => 2,
        (_, Scalar::Int) => 3,
        (_, Scalar::Uint) => 4,
        (_, Scalar::Bool) => 5,
    };
    Some(shape + kind)
}

/// The type at which the operands of an operator or intrinsic meet: scalars spread, and longer
/// vectors are cut to the shortest.
pub fn common_type(operands: &[Expr]) -> Result<Type> {
    operands.iter().try_fold(Type::BOOL, |common, operand| {
        let ty = &operand.ty;
        let needs_number =
            || Error::new(operand.span, format!("A number, vector or matrix is needed here, not `{ty}`."));
        let scalar = ty.scalar().ok_or_else(needs_number)?.max(common.scalar().unwrap_or(Scalar::Bool));
        let shape = match (&common, ty) {
            _ if ty.scalar_count() == 1 => common,
            _ if common.is_scalar() => ty.clone(),
            (Type::Vector(_, m), Type::Vector(_, n)) => Type::Vector(scalar, *m.min(n)),
            (Type::Matrix(_, a, b), Type::Matrix(_, c, d)) => Type::Matrix(scalar, *a.min(c), *b.min(d)),
            _ if common.scalar_count() == ty.scalar_count() => common,
            _ => {
                let message = format!("`{common}` and `{ty}` do not match. For a matrix product, use `mul`.");
                return Err(Error::new(operand.span, message));
            }
        };
        Ok(shape.with_scalar(scalar))
    })
}

impl Checker<'_, '_> {
    /// An implicit conversion.
    pub(super) fn convert(&mut self, expr: Expr, to: &Type) -> Result<Expr> {
        if expr.ty == *to {
            return Ok(expr);
        }
        if distance(&expr.ty, to).is_none() {
            return Err(mismatch(&expr, to));
        }
        self.cast(expr, to)
    }

    /// An explicit one, which may also go through the scalars of structs and arrays.
    pub(super) fn cast(&mut self, expr: Expr, to: &Type) -> Result<Expr> {
        let span = expr.span;
        match (&expr.ty, to) {
            (from, to) if from == to => Ok(expr),
            (&Type::Vector(_, 1), &Type::Vector(scalar, length)) => {
                Ok(resize(change_scalar(expr, scalar), length))
            }
            (&Type::Vector(_, from), &Type::Vector(scalar, length)) if from >= length => {
                Ok(change_scalar(resize(expr, length), scalar))
            }
            (_, to) if to.scalar_count() == 0 => Err(mismatch(&expr, to)),
            _ if expr.number() == Some(0.0) => Ok(Expr::leaf(Op::Zero, to.clone(), span)),
            (from, _) if from.scalar_count() == 1 && !from.is_scalar() => {
                let whole = self.share(expr);
                self.cast(part(&whole, 0), to)
            }
            (Type::Vector(_, 1), _) => {
                let scalar = self.share(expr);
                self.build(to, span, |checker, index| checker.cast(scalar.clone(), &to.part(index)))
            }
            (Type::Matrix(_, a, b), Type::Matrix(_, c, d)) if a >= c && b >= d => {
                let matrix = self.share(expr);
                self.build(to, span, |checker, row| checker.cast(part(&matrix, row), &to.part(row)))
            }
            (from, _) if from.scalar_count() >= to.scalar_count() => self.take(to, &mut vec![expr], span),
            _ => Err(mismatch(&expr, to)),
        }
    }

    /// A value of `ty`, part by part.
    pub(super) fn build(
        &mut self,
        ty: &Type,
        span: Span,
        mut make: impl FnMut(&mut Self, u32) -> Result<Expr>,
    ) -> Result<Expr> {
        self.spend(ty.part_count() as usize + ty.scalar_count() as usize / 16, span)?;
        let mut parts = (0..ty.part_count()).map(|index| make(self, index)).collect::<Result<Vec<_>>>()?;
        Ok(parts
            .pop_if(|_| ty.is_scalar())
            .unwrap_or_else(|| Expr::new(Op::Construct, parts, ty.clone(), span)))
    }

    /// A constructor or an initialiser in braces: the pieces' scalars fill the type in order.
    pub(super) fn assemble(&mut self, ty: &Type, mut pieces: Vec<Expr>, span: Span) -> Result<Expr> {
        if let Some(empty) = pieces.iter().find(|piece| piece.ty.scalar_count() == 0) {
            return Err(mismatch(empty, ty));
        }
        let given: u64 = pieces.iter().map(|piece| u64::from(piece.ty.scalar_count())).sum();
        if given != ty.scalar_count().into() || given == 0 {
            return Err(Error::new(
                span,
                format!("`{ty}` takes {}, not {given}.", counted(ty.scalar_count(), "number")),
            ));
        }
        // Taking a piece apart evaluates it ahead of the others.
        if !matches!(ty, Type::Vector(..)) && pieces.iter().any(|piece| piece.has_effects) {
            pieces.iter_mut().for_each(|piece| self.save_in_place(piece));
        }
        pieces.reverse();
        Ok(Expr { span, ..self.take(ty, &mut pieces, span)? })
    }

    /// Makes a value of `ty` from the end of `pieces`, which hold scalars enough.
    fn take(&mut self, ty: &Type, pieces: &mut Vec<Expr>, span: Span) -> Result<Expr> {
        let Type::Vector(scalar, length) = *ty else {
            while pieces.last().is_some_and(|next| next.ty != *ty && next.ty.depth() > ty.depth()) {
                self.split_last(pieces)?;
            }
            return match pieces.pop_if(|next| next.ty == *ty) {
                Some(whole) => Ok(whole),
                None => self.build(ty, span, |checker, index| checker.take(&ty.part(index), pieces, span)),
            };
        };
        let (mut parts, mut missing) = (Vec::new(), u32::from(length));
        while missing > 0 && !pieces.is_empty() {
            match pieces
                .pop_if(|next| matches!(next.ty, Type::Vector(..)) && next.ty.scalar_count() <= missing)
            {
                Some(piece) => {
                    missing -= piece.ty.scalar_count();
                    parts.push(change_scalar(piece, scalar));
                }
                None => self.split_last(pieces)?,
            }
        }
        let is_whole = parts.len() == 1;
        Ok(parts.pop_if(|_| is_whole).unwrap_or_else(|| Expr::new(Op::Construct, parts, ty.clone(), span)))
    }

    fn split_last(&mut self, pieces: &mut Vec<Expr>) -> Result<()> {
        if let Some(piece) = pieces.pop() {
            self.spend(piece.ty.part_count() as usize, piece.span)?;
            let whole = self.share(piece);
            pieces.extend((0..whole.ty.part_count()).rev().map(|index| part(&whole, index)));
        }
        Ok(())
    }

    /// Applies something that WGSL has only for vectors to each row, where the operands are matrices.
    pub(super) fn by_rows(
        &mut self,
        operands: Vec<Expr>,
        span: Span,
        apply: &dyn Fn(&mut Self, Vec<Expr>) -> Result<Expr>,
    ) -> Result<Expr> {
        let Some(shape) = operands.iter().map(|operand| operand.ty.clone()).find(Type::is_matrix) else {
            return apply(self, operands);
        };
        let shared: Vec<Expr> = operands.into_iter().map(|operand| self.share(operand)).collect();
        let row_of =
            |operand: &Expr, row| if operand.ty.is_matrix() { part(operand, row) } else { operand.clone() };
        let rows = (0..shape.part_count())
            .map(|row| apply(self, shared.iter().map(|operand| row_of(operand, row)).collect()))
            .collect::<Result<Vec<_>>>()?;
        let ty = shape.with_scalar(rows[0].ty.scalar().unwrap_or(Scalar::Float));
        Ok(Expr::new(Op::Construct, rows, ty, span))
    }
}

fn mismatch(expr: &Expr, to: &Type) -> Error {
    let hint = match (&expr.ty, to) {
        (Type::Vector(_, have), Type::Vector(_, need)) => {
            format!(" It has {have} numbers, and {need} are needed.")
        }
        (Type::Void, _) => " The function returns nothing.".to_owned(),
        _ => String::new(),
    };
    Error::new(expr.span, format!("`{}` cannot be converted to `{to}`.{hint}", expr.ty))
}

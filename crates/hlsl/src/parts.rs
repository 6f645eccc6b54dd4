//! Expressions for the parts of a value.

use threadlens_plan::Span;

use crate::constant;
use crate::ir::{Expr, Op};
use crate::types::{Scalar, Type};

/// Changes the kind of number in a scalar or vector.
pub fn change_scalar(expr: Expr, to: Scalar) -> Expr {
    let (Some(from), ty, span) =
        (expr.ty.scalar().filter(|&from| from != to), expr.ty.with_scalar(to), expr.span)
    else {
        return expr;
    };
    let is_written_out = expr.op == Op::Literal
        || (expr.op == Op::Construct && expr.operands.iter().all(|part| part.op == Op::Literal));
    match &expr.value {
        Some(value) if is_written_out => Expr::literal(
            &value.iter().map(|&lane| constant::convert(lane, from, to)).collect::<Vec<_>>(),
            ty,
            span,
        ),
        _ => Expr::new(Op::Construct, vec![expr], ty, span),
    }
}

/// Lanes of a scalar or vector.
pub fn swizzle(base: Expr, lanes: &[u8], span: Span) -> Expr {
    let ty = Type::Vector(base.ty.scalar().unwrap_or(Scalar::Float), lanes.len() as u8);
    if ty == base.ty && lanes.iter().zip(0..).all(|(&lane, position)| lane == position) {
        return Expr { span, ..base };
    }
    if base.ty.is_scalar() {
        return Expr::new(Op::Construct, vec![base], ty, span);
    }
    let mut chosen = [0; 4];
    chosen[..lanes.len()].copy_from_slice(lanes);
    match base.op {
        Op::Swizzle(inner) => {
            Expr::new(Op::Swizzle(chosen.map(|lane| inner[usize::from(lane)])), base.operands, ty, span)
        }
        _ => Expr::new(Op::Swizzle(chosen), vec![base], ty, span),
    }
}

/// Cuts or spreads a scalar or vector.
pub fn resize(expr: Expr, length: u8) -> Expr {
    let span = expr.span;
    let lanes = if expr.ty.is_scalar() { [0; 4] } else { [0, 1, 2, 3] };
    swizzle(expr, &lanes[..usize::from(length)], span)
}

/// A lane, row, element or field.
pub fn part(base: &Expr, index: u32) -> Expr {
    let (ty, span) = (base.ty.part(index), base.span);
    if let Some(value) = &base.value {
        return Expr::literal(
            &value[base.ty.part_start(index) as usize..][..ty.scalar_count() as usize],
            ty,
            span,
        );
    }
    match base.ty {
        Type::Vector(..) => swizzle(base.clone(), &[index as u8], span),
        Type::Struct(_) => Expr::new(Op::Field(index), vec![base.clone()], ty, span),
        _ => Expr::new(Op::Index, vec![base.clone(), Expr::spread(index.into(), &Type::INT, span)], ty, span),
    }
}

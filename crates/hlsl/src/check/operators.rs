//! Unary, binary and conditional operators.

use threadlens_plan::{Finding, Span};

use super::convert::common_type;
use super::expressions::pair_of;
use super::{Captured, Checker};
use crate::ast::{self, BinaryOp, ExprKind, UnaryOp};
use crate::error::{Error, Result, written};
use crate::ir::{Expr, Op, Statement, StatementKind};
use crate::parts::change_scalar;
use crate::types::{Scalar, Type};

impl<'a> Checker<'_, 'a> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &'a ast::Expr<'a>, span: Span) -> Result<Expr> {
        let value = self.expression(operand)?;
        let ty = common_type(std::slice::from_ref(&value))?;
        let scalar = match (op, ty.scalar()) {
            (UnaryOp::Not, _) => Scalar::Bool,
            (UnaryOp::Complement, Some(Scalar::Float)) => return Err(needs_integers("~", span)),
            (_, scalar) => scalar.unwrap_or(Scalar::Int).max(Scalar::Int),
        };
        let value = self.convert(value, &ty.with_scalar(scalar))?;
        self.by_rows(vec![value], span, &|_, mut operands| {
            let (ty, is_literal) = (operands[0].ty.clone(), operands[0].op == Op::Literal);
            let result = match (op, scalar) {
                (UnaryOp::Plus, _) => operands.remove(0),
                (UnaryOp::Negate, Scalar::Uint) if operands[0].number() == Some(2_147_483_648.0) => {
                    Expr::spread(i32::MIN.into(), &Type::INT, span)
                }
                (UnaryOp::Negate, Scalar::Uint) => {
                    operands.insert(0, Expr::spread(0.0, &Type::UINT, span));
                    Expr::new(Op::Binary(BinaryOp::Subtract), operands, ty, span)
                }
                _ => Expr::new(Op::Unary(op), operands, ty, span),
            };
            Ok(match &result.value {
                Some(value) if is_literal && op == UnaryOp::Negate => Expr::literal(value, result.ty, span),
                _ => result,
            })
        })
    }

    /// Walks down the left side in a loop, because long sums lean that way.
    pub(super) fn chain(&mut self, mut expr: &'a ast::Expr<'a>) -> Result<Expr> {
        let mut steps = Vec::new();
        while let ExprKind::Binary(op, sides) = &expr.kind {
            steps.push((*op, &sides[1], expr.span));
            expr = &sides[0];
        }
        let mut left = self.expression(expr)?;
        for (op, right, span) in steps.into_iter().rev() {
            let right = self.capture(right)?;
            left = if op.is_logical() && left.ty.is_scalar() && right.value.ty.is_scalar() {
                self.logical(op, left, right, span)?
            } else {
                let right = self.sequence(std::slice::from_mut(&mut left), right, false);
                self.binary(op, left, right, span)?
            };
        }
        Ok(left)
    }

    /// Unity's compiler evaluates both sides. Where that cannot show, the right one is skipped all the
    /// same, so that `i < n && data[i] > 0` is not reported as reading out of range.
    fn logical(&mut self, op: BinaryOp, mut left: Expr, right: Captured, span: Span) -> Result<Expr> {
        if right.has_effects() {
            self.note_eagerness(op.symbol(), span);
            let right = self.sequence(std::slice::from_mut(&mut left), right, false);
            return self.binary(op, left, right, span);
        }
        let [left, value] = [left, right.value].map(|side| change_scalar(side, Scalar::Bool));
        if right.prelude.is_empty() {
            return Ok(Expr::new(Op::Binary(op), vec![left, value], Type::BOOL, span));
        }
        let settled = Captured {
            value: Expr::spread((op == BinaryOp::Or).into(), &Type::BOOL, span),
            prelude: Vec::new(),
            changes_things: false,
        };
        let right = Captured { value, ..right };
        self.branch(
            left,
            if op == BinaryOp::And { [right, settled] } else { [settled, right] },
            Type::BOOL,
            span,
        )
    }

    fn note_eagerness(&mut self, symbol: &str, span: Span) {
        let message = format!(
            "Unity's compiler evaluates every side of `{symbol}`, so what this changes is changed whatever the condition. Use `if` to choose."
        );
        self.add_finding(Finding::compile_note(message).at(written(span)));
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let sides = vec![left, right];
        let common = common_type(&sides)?;
        let scalar = match common.scalar().unwrap_or(Scalar::Int) {
            _ if op.is_logical() => Scalar::Bool,
            Scalar::Float if op.is_bitwise() || op.is_shift() => {
                return Err(needs_integers(op.symbol(), span));
            }
            _ if op.is_shift() => sides[0].ty.scalar().unwrap_or(Scalar::Int).max(Scalar::Int),
            Scalar::Bool
                if matches!(
                    op,
                    BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::BitAnd | BinaryOp::BitOr
                ) =>
            {
                Scalar::Bool
            }
            scalar => scalar.max(Scalar::Int),
        };
        let mut converted = Vec::with_capacity(2);
        for side in sides {
            let shape = if op.is_arithmetic() && side.ty.is_scalar() { &Type::INT } else { &common };
            let scalar = if op.is_shift() && !converted.is_empty() { Scalar::Uint } else { scalar };
            converted.push(self.convert(side, &shape.with_scalar(scalar))?);
        }
        let has_scalar = converted.iter().any(|side| side.ty.is_scalar());
        let is_native = match op {
            BinaryOp::Add | BinaryOp::Subtract => !has_scalar,
            _ => op == BinaryOp::Multiply && has_scalar,
        };
        if is_native && common.is_native_matrix() {
            return Ok(Expr::new(Op::Binary(op), converted, common, span));
        }
        self.by_rows(converted, span, &|_, sides| on_vectors(op, pair_of(sides), span))
    }

    pub(super) fn conditional(&mut self, parts: &'a [ast::Expr<'a>; 3], span: Span) -> Result<Expr> {
        let condition = self.expression(&parts[0])?;
        let sides = [self.capture(&parts[1])?, self.capture(&parts[2])?];
        let has_effects = sides.iter().any(Captured::has_effects);
        if has_effects {
            self.note_eagerness("?:", span);
        }
        let is_plain = |side: &Captured| {
            side.prelude.is_empty() && !side.value.is_risky && !self.is_in_memory(&side.value)
        };
        let is_numeric = sides.iter().all(|side| side.value.ty.scalar().is_some());
        if condition.ty.scalar_count() == 1 && !has_effects && !(is_numeric && sides.iter().all(is_plain)) {
            let ty = result_type(&sides[0].value, &sides[1].value, span)?;
            let condition = self.convert(condition, &Type::BOOL)?;
            return self.branch(condition, sides, ty, span);
        }
        let mut operands = vec![condition];
        for side in sides {
            let value = self.sequence(&mut operands, side, false);
            operands.push(value);
        }
        self.select(operands, span)
    }

    /// Evaluates a condition and two values, and picks lane by lane.
    pub(super) fn select(&mut self, mut operands: Vec<Expr>, span: Span) -> Result<Expr> {
        if operands.iter().any(|operand| operand.has_effects) {
            operands.iter_mut().for_each(|operand| self.save_in_place(operand));
        }
        let condition = operands.remove(0);
        let mut ty = result_type(&operands[0], &operands[1], span)?;
        let Some(scalar) = ty.scalar() else {
            let condition = self.convert(condition, &Type::BOOL)?;
            let sides =
                pair_of(operands).map(|value| Captured { value, prelude: Vec::new(), changes_things: false });
            return self.branch(condition, sides, ty, span);
        };
        ty = common_type(&[Expr::leaf(Op::Literal, ty, span), condition.clone()])?.with_scalar(scalar);
        let mask = if condition.ty.is_scalar() { Type::BOOL } else { ty.with_scalar(Scalar::Bool) };
        let [accepted, rejected] = pair_of(operands);
        let operands =
            vec![self.convert(rejected, &ty)?, self.convert(accepted, &ty)?, self.convert(condition, &mask)?];
        self.by_rows(operands, span, &|_, operands| {
            let ty = operands[0].ty.clone();
            Ok(Expr::new(Op::BuiltIn("select"), operands, ty, span))
        })
    }

    /// Evaluates only the side that is chosen.
    fn branch(&mut self, condition: Expr, sides: [Captured; 2], ty: Type, span: Span) -> Result<Expr> {
        let [accepted, rejected] = sides;
        if let Some(holds) = condition.number() {
            let chosen = if holds != 0.0 { accepted } else { rejected };
            self.frame.block.extend(chosen.prelude);
            return self.convert(chosen.value, &ty);
        }
        self.frame.changes += usize::from(condition.has_effects);
        let result = self.temporary(ty, None, span);
        let mut block = |side: Captured| -> Result<Vec<Statement>> {
            let ((), block) = self.collect(|checker| {
                checker.frame.block = side.prelude;
                let value = checker.convert(side.value, &result.ty)?;
                let span = value.span;
                checker.push(StatementKind::Assign(result.clone(), value), span);
                Ok(())
            })?;
            Ok(block)
        };
        let kind = StatementKind::If(condition, block(accepted)?, block(rejected)?);
        self.push(kind, span);
        Ok(result)
    }
}

impl Captured {
    fn has_effects(&self) -> bool {
        self.changes_things || self.value.has_effects
    }
}

fn result_type(accepted: &Expr, rejected: &Expr, span: Span) -> Result<Type> {
    match (&accepted.ty, &rejected.ty) {
        (Type::Object(_), _) => {
            Err(Error::unsupported(span, "Choosing a resource with `?:`", "use `if`, and name each one"))
        }
        (Type::Void, _) => Err(Error::new(span, "The sides of `?:` must be values.")),
        (a, b) if a == b => Ok(a.clone()),
        _ => {
            common_type(&[accepted, rejected].map(|side| Expr::leaf(Op::Literal, side.ty.clone(), side.span)))
        }
    }
}

fn on_vectors(op: BinaryOp, [left, mut right]: [Expr; 2], span: Span) -> Result<Expr> {
    let ty = if left.ty.is_scalar() && op.is_arithmetic() { right.ty.clone() } else { left.ty.clone() };
    let lanes = right.value.clone().unwrap_or_default();
    if matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
        && ty.scalar() != Some(Scalar::Float)
        && lanes.contains(&0.0)
    {
        return Err(Error::new(span, "This divides a whole number by zero."));
    }
    if op.is_shift() && lanes.iter().any(|&bits| bits > 31.0) {
        right =
            Expr::literal(&lanes.iter().map(|bits| bits % 32.0).collect::<Vec<_>>(), right.ty, right.span);
    }
    let (op, ty) = match op {
        BinaryOp::And => (BinaryOp::BitAnd, ty),
        BinaryOp::Or => (BinaryOp::BitOr, ty),
        _ if op.is_comparison() => (op, ty.with_scalar(Scalar::Bool)),
        _ => (op, ty),
    };
    Ok(Expr::new(Op::Binary(op), vec![left, right], ty, span))
}

fn needs_integers(symbol: &str, span: Span) -> Error {
    Error::new(span, format!("`{symbol}` works on `int` and `uint`, not on `float`."))
}

//! Assignment, and everything else that writes to a place.

use threadlens_plan::Span;

use super::{Checker, is_place};
use crate::ast::{self, ExprKind};
use crate::error::{Error, Result};
use crate::ir::{Expr, GlobalKind, Op, StatementKind};
use crate::parts::{part, swizzle};
use crate::types::Type;

impl<'a> Checker<'_, 'a> {
    /// `=`, `+=` and its like, `++` or `--`. The result is void unless it `is_used`.
    pub(super) fn assignment(&mut self, expr: &'a ast::Expr<'a>, is_used: bool) -> Result<Expr> {
        let span = expr.span;
        let (op, mut target, mut value, yields_old) = match &expr.kind {
            ExprKind::Step { op, is_prefix, target } => (
                Some(*op),
                self.expression(target)?,
                Expr::spread(1.0, &Type::INT, span),
                !is_prefix && is_used,
            ),
            ExprKind::Assign(op, sides) => {
                let (mut target, value) = (self.expression(&sides[0])?, self.capture(&sides[1])?);
                self.pin_indices(&mut target, value.changes_things || value.value.has_effects);
                (*op, target, self.sequence(&mut [], value, false), false)
            }
            _ => return self.expression(expr),
        };
        self.pin_indices(&mut target, false);
        if let Some(ty) = self.primitive_values(&target).filter(|_| op.is_none()) {
            return self.store_primitive(&target, value, &ty, span);
        }
        let mut result = None;
        if let Some(op) = op {
            if value.has_effects {
                value = self.save(value);
            }
            let old =
                if yields_old { result.insert(self.save(target.clone())).clone() } else { target.clone() };
            value = self.binary(op, old, value, span)?;
        }
        value = self.convert(value, &target.ty)?;
        if is_used && !yields_old {
            value = result.insert(self.save(value)).clone();
        }
        self.store(target, value, span)?;
        Ok(result.unwrap_or_else(|| Expr::void(span)))
    }

    /// Saves the indices within a place, so that it means the same each time it is written out: those
    /// that change or read anything, or `all` of them.
    pub(super) fn pin_indices(&mut self, place: &mut Expr, all: bool) {
        let indices = match place.op {
            Op::Texel(_) => &mut place.operands[..],
            Op::Construct => return place.operands.iter_mut().for_each(|cell| self.pin_indices(cell, all)),
            _ if place.is_step() => {
                let (base, indices) = place.operands.split_at_mut(1);
                self.pin_indices(&mut base[0], all);
                indices
            }
            _ => return,
        };
        for index in indices.iter_mut().filter(|index| all || index.has_effects || index.is_risky) {
            self.save_in_place(index);
        }
        place.has_effects = place.operands.iter().any(|operand| operand.has_effects);
    }

    /// Converts `value` and stores it.
    pub(super) fn store_converted(&mut self, mut target: Expr, value: Expr, span: Span) -> Result<()> {
        self.pin_indices(&mut target, false);
        let value = self.convert(value, &target.ty)?;
        self.store(target, value, span)
    }

    /// `value` has the type of `target`, whose indices are pinned.
    pub(super) fn store(&mut self, mut target: Expr, value: Expr, span: Span) -> Result<()> {
        if target.op == Op::Construct
            && target.operands.len() > 1
            && target.operands.iter().all(is_matrix_cell)
        {
            return self.store_lanes(target.operands, value, span);
        }
        self.mark_written(&target)?;
        if target.is_step() && matches!(target.root().op, Op::Texel(_)) {
            return self.store_in_texel(target, value, span);
        }
        let base = target.operands.first();
        let is_buffer_row = target.op == Op::Index
            && base.is_some_and(|base| base.ty.is_matrix())
            && target.root().ty.object().is_some();
        if (matches!(target.op, Op::Swizzle(_)) || is_buffer_row) && !target.ty.is_scalar() {
            if let Op::Swizzle(lanes) = target.op
                && (1..target.ty.part_count() as usize).any(|lane| lanes[..lane].contains(&lanes[lane]))
            {
                return Err(Error::new(target.span, "A swizzle that is assigned to cannot repeat a letter."));
            }
            let has_computed_index = target.operands[0].is_risky && !self.is_in_memory(&target);
            self.pin_indices(&mut target, has_computed_index);
            let lanes = (0..target.ty.part_count()).map(|lane| part(&target, lane)).collect();
            return self.store_lanes(lanes, value, span);
        }
        if target.op == Op::Index && base.is_some_and(|base| matches!(base.op, Op::Swizzle(_))) {
            return Err(Error::unsupported(
                target.span,
                "Assigning to a computed lane of a swizzle",
                "index the vector itself",
            ));
        }
        self.push(StatementKind::Assign(target, value), span);
        Ok(())
    }

    fn store_lanes(&mut self, lanes: Vec<Expr>, value: Expr, span: Span) -> Result<()> {
        let value = self.save(value);
        lanes.into_iter().zip(0..).try_for_each(|(lane, index)| self.store(lane, part(&value, index), span))
    }

    /// A texel is stored whole, so a part of one is changed in a copy.
    fn store_in_texel(&mut self, mut target: Expr, value: Expr, span: Span) -> Result<()> {
        let value = self.save(value);
        let texel = target.root().clone();
        let copy = self.temporary(texel.ty.clone(), Some(texel.clone()), span);
        let mut root = &mut target;
        while root.is_step() {
            root = &mut root.operands[0];
        }
        *root = copy.clone();
        self.store(target, value, span)?;
        self.store(texel, copy, span)
    }

    /// Fails unless `place` can be written to.
    pub(super) fn mark_written(&mut self, place: &Expr) -> Result<()> {
        let refuse = |message: String| Err(Error::new(place.span, message));
        self.frame.changes += 1;
        if let Op::Local(id) = place.root().op {
            let local = &mut self.frame.locals[id];
            local.is_assigned = true;
            return if local.is_const {
                refuse(format!("`{}` is `const`, so it cannot be changed.", local.name))
            } else {
                Ok(())
            };
        }
        let Some(global) = place.global().map(|id| &self.program.module.globals[id]) else {
            return refuse("This is a value, not a variable, so it cannot be assigned to.".to_owned());
        };
        self.frame.has_effects = true;
        match (&global.kind, global.ty.object()) {
            (GlobalKind::Constant { .. } | GlobalKind::Static { is_const: true, .. }, _) => {
                refuse(format!("`{}` is `const`, so it cannot be changed.", global.name))
            }
            (_, Some(_)) if place.ty.object().is_some() => {
                Err(Error::unsupported(place.span, "Assigning a whole resource", "write to its elements"))
            }
            (_, Some(object)) if !object.is_writable => refuse(format!(
                "`{}` can only be read. To write to it, declare it as `RW{}`.",
                global.name, object.name
            )),
            _ => Ok(()),
        }
    }

    /// Stores the lanes of `values`, one after another, in the `out` arguments of an intrinsic or method.
    pub(super) fn store_each(&mut self, targets: Vec<Expr>, values: Vec<Expr>, span: Span) -> Result<Expr> {
        let mut lanes = Vec::new();
        for value in values {
            let value = if value.ty.is_scalar() { value } else { self.save(value) };
            lanes.extend((0..value.ty.part_count() as u8).map(|lane| swizzle(value.clone(), &[lane], span)));
        }
        targets
            .into_iter()
            .zip(lanes)
            .try_for_each(|(target, lane)| self.store_converted(target, lane, span))?;
        Ok(Expr::void(span))
    }
}

/// Whether it is a part of what a swizzle such as `_m00_m11` makes.
fn is_matrix_cell(cell: &Expr) -> bool {
    let row = if cell.op == Op::Index { Some(cell) } else { cell.operands.first() };
    is_place(cell) && row.is_some_and(|row| row.op == Op::Index && row.operands[0].ty.is_matrix())
}

//! Follows `u32` values that have gone below zero.
//!
//! Beside its scalars an expression may have marks: booleans that say where the true result is negative.
//! Only adding and subtracting keep a mark. They are ordinary code, so those that reach no index and no
//! remainder are pruned, and cost nothing.

use naga::{BinaryOperator, Expression, TypeInner};
use threadlens_plan::Scalar;

use super::math::formula;
use super::pointer::{Pointer, Root};
use super::types::Layout;
use super::{Expr, Result, Translator, Values};
use crate::SiteKind;
use crate::ir::{LocalId, Memory, Op, Value};
use crate::machine::AluOp;
use crate::machine::Probe;

/// Longer variables lose their marks.
const LONGEST_MARKED_LOCAL: u32 = 16;

impl Translator<'_> {
    /// `None` where no lane can be marked.
    pub(super) fn marks(&self, expression: Expr) -> Option<Values> {
        self.frame.marks.get(&expression).cloned()
    }

    fn marks_or_clear(&mut self, expression: Expr) -> Result<Values> {
        let length = self.types.length(self.type_of(expression)) as usize;
        Ok(self.marks(expression).unwrap_or_else(|| vec![self.b.word(0); length].into()))
    }

    /// For an expression that has just been emitted.
    pub(super) fn track_wraps(&mut self, handle: Expr) -> Result<()> {
        if !self.request.probes.wraps {
            return Ok(());
        }
        let is_marked = |operand: &Expr| self.frame.marks.contains_key(operand);
        let expression = &self.frame.function.expressions[handle];
        let marks = match *expression {
            Expression::Binary { op, left, right } if self.kind(handle) == Scalar::U32 => {
                self.through_operator(op, left, right, handle)?
            }
            Expression::Load { pointer } => {
                let pointer = self.pointer(pointer)?;
                self.read_marks(&pointer, self.type_of(handle))?
            }
            Expression::Compose { components: ref operands, .. } if !operands.iter().any(is_marked) => None,
            Expression::Select { accept, reject, .. } if ![accept, reject].iter().any(is_marked) => None,
            Expression::Splat { value: operand, .. }
            | Expression::Swizzle { vector: operand, .. }
            | Expression::AccessIndex { base: operand, .. }
                if !is_marked(&operand) =>
            {
                None
            }
            Expression::Compose { .. }
            | Expression::Select { .. }
            | Expression::Splat { .. }
            | Expression::Swizzle { .. }
            | Expression::AccessIndex { .. } => Some(self.arrange(expression, Self::marks_or_clear)?),
            _ => None,
        };
        let marks = marks.filter(|marks| marks.iter().any(|&mark| self.b.constant(mark) != Some(0)));
        self.frame.marks.extend(marks.map(|marks| (handle, marks)));
        Ok(())
    }

    fn through_operator(
        &mut self,
        op: BinaryOperator,
        left: Expr,
        right: Expr,
        result: Expr,
    ) -> Result<Option<Values>> {
        let operands = [
            self.values(left)?,
            self.values(right)?,
            self.marks_or_clear(left)?,
            self.marks_or_clear(right)?,
        ];
        let mut marks = Vec::new();
        for (index, &result) in self.values(result)?.iter().enumerate() {
            let [a, b, is_a_below, is_b_below] =
                operands.each_ref().map(|values| values[index % values.len()]);
            let builder = &mut self.b;
            marks.push(match op {
                BinaryOperator::Add => {
                    let has_no_carry = formula!(builder, ULe(a, result));
                    formula!(
                        builder,
                        Or(And(is_a_below, is_b_below), And(Or(is_a_below, is_b_below), has_no_carry))
                    )
                }
                BinaryOperator::Subtract => {
                    formula!(builder, Select(Xor(is_a_below, is_b_below), is_a_below, ULt(a, b)))
                }
                BinaryOperator::Modulo => {
                    let matters = formula!(builder, And(is_a_below, INe(And(b, ISub(b, 1u32)), 0u32)));
                    self.report_wrap(SiteKind::Remainder, matters, a);
                    continue;
                }
                _ => return Ok(None),
            });
        }
        Ok(Some(marks.into()))
    }

    pub(super) fn report_wrapped_index(&mut self, index: Expr) -> Result<()> {
        let Some(marks) = self.marks(index) else { return Ok(()) };
        let (mut any, mut below_zero) = (self.b.word(0), self.b.word(0));
        for (&mark, &value) in marks.iter().zip(&*self.values(index)?) {
            (any, below_zero) = (self.b.binary(AluOp::Or, any, mark), self.b.select(mark, value, below_zero));
        }
        self.report_wrap(SiteKind::Index, any, below_zero);
        Ok(())
    }

    fn report_wrap(&mut self, kind: SiteKind, mark: Value, value: Value) {
        if self.b.constant(mark) != Some(0) {
            let site = self.site(kind);
            self.b.push(Op::Probe(Probe::Wrap, site), &[mark, value]);
        }
    }

    pub(super) fn declare_marks(&mut self, local: LocalId, ty: &TypeInner) {
        let length = self.b.ir.locals[local].length;
        if self.request.probes.wraps
            && length <= LONGEST_MARKED_LOCAL
            && self.types.scalars(ty, Layout::Packed(1)).iter().any(|&(_, scalar)| scalar == Scalar::U32)
        {
            let shadow = self.b.local(length, false);
            self.b.declare(shadow, None);
            self.shadows.insert(local, shadow);
        }
    }

    fn shadow(&self, pointer: &Pointer) -> Option<Pointer> {
        let Memory::Local(local) = pointer.root.memory else { return None };
        let root = Root { memory: Memory::Local(*self.shadows.get(&local)?), ..pointer.root };
        Some(Pointer { root, ..pointer.clone() })
    }

    pub(super) fn read_marks(&mut self, pointer: &Pointer, ty: &TypeInner) -> Result<Option<Values>> {
        self.shadow(pointer).map(|shadow| self.read(&shadow, ty)).transpose()
    }

    pub(super) fn write_marks(&mut self, pointer: &Pointer, ty: &TypeInner, value: Expr) {
        if let Some(shadow) = self.shadow(pointer)
            && let Ok(marks) = self.marks_or_clear(value)
        {
            self.write(&shadow, ty, &marks);
        }
    }
}

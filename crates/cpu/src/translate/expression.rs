//! Expressions: finding their values, and taking composites apart and putting them together.

use std::rc::Rc;

use naga::{Expression, Literal};
use threadlens_plan::{ResourceId, Scalar};

use super::pointer::Pointer;
use super::types::{self, Layout};
use super::{Expr, Item, Result, Translator, Values};
use crate::ir::{TRUE, Value};
use crate::machine::AluOp::*;

impl Translator<'_> {
    pub(super) fn emit(&mut self, expression: Expr) -> Result<()> {
        self.span = self.frame.function.expressions.get_span(expression);
        let item = self.evaluate(expression)?;
        self.define(expression, item)?;
        self.track_wraps(expression)
    }

    pub(super) fn define(&mut self, expression: Expr, item: Item) -> Result<()> {
        self.keep_named(expression, &item)?;
        self.frame.items[expression.index()] = Some(item);
        self.check_size(0)
    }

    /// Constants, parameters and variables are never emitted, so they are worked out where they are used.
    pub(super) fn item(&mut self, expression: Expr) -> Result<Item> {
        match &self.frame.items[expression.index()] {
            Some(item) => Ok(item.clone()),
            None => self.evaluate(expression),
        }
    }

    pub(super) fn values(&mut self, expression: Expr) -> Result<Values> {
        match self.item(expression)? {
            Item::Values(values) if !values.is_empty() => Ok(values),
            _ => self.refuse("this expression"),
        }
    }

    pub(super) fn scalar(&mut self, expression: Expr) -> Result<Value> {
        Ok(self.values(expression)?[0])
    }

    pub(super) fn pointer(&mut self, expression: Expr) -> Result<Pointer> {
        match self.item(expression)? {
            Item::Pointer(pointer) => Ok(pointer),
            _ => self.refuse("this kind of pointer"),
        }
    }

    pub(super) fn handle(&mut self, expression: Expr) -> Result<ResourceId> {
        match self.item(expression)? {
            Item::Resource(resource) => Ok(resource),
            _ => self.refuse("this kind of resource"),
        }
    }

    pub(super) fn kind(&self, expression: Expr) -> Scalar {
        types::component(self.type_of(expression))
    }

    fn evaluate(&mut self, handle: Expr) -> Result<Item> {
        if self.type_of(handle).scalar().is_some_and(|scalar| types::scalar(scalar).is_none()) {
            return self.refuse("64-bit numbers or 16-bit integers");
        }
        let expression = &self.frame.function.expressions[handle];
        Ok(Item::Values(match *expression {
            Expression::FunctionArgument(index) => return Ok(self.frame.arguments[index as usize].clone()),
            Expression::LocalVariable(local) => {
                return Ok(Item::Pointer(self.frame.locals[local.index()].clone()));
            }
            Expression::GlobalVariable(global) => {
                return self
                    .globals
                    .get(&global)
                    .cloned()
                    .map_or_else(|| self.refuse("this kind of variable"), Ok);
            }
            Expression::Access { base, index } => return self.access(base, index),
            Expression::AccessIndex { base, index } if self.type_of(base).pointer_space().is_some() => {
                return self.access_member(base, index).map(Item::Pointer);
            }
            Expression::Load { pointer } => self.load(pointer)?,
            Expression::ArrayLength(pointer) => self.array_length(pointer)?,
            Expression::Unary { op, expr } => self.unary(op, expr)?,
            Expression::Binary { op, left, right } => self.binary(op, left, right)?,
            Expression::Relational { fun, argument } => self.relational(fun, argument)?,
            Expression::As { expr, .. } => self.convert(expr, self.kind(handle))?,
            Expression::Bitcast { expr, .. } => self.bitcast(expr, self.kind(handle))?,
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                self.math(fun, arg, [arg1, arg2, arg3], handle)?
            }
            Expression::ImageLoad { image, coordinate, array_index, level, .. } => {
                self.texture_load(image, coordinate, array_index, level)?
            }
            Expression::ImageQuery { image, query } => self.texture_query(image, query, handle)?,
            Expression::ImageSample { .. } => self.sample(expression)?,
            _ => self.arrange(expression, Self::values)?,
        }))
    }

    /// The value of one of the module's own expressions.
    pub(super) fn constant(&mut self, expression: Expr) -> Result<Values> {
        if let Some(values) = self.constants.get(&expression) {
            return Ok(values.clone());
        }
        let values = self.arrange(&self.module.global_expressions[expression], Self::constant)?;
        self.constants.insert(expression, values.clone());
        Ok(values)
    }

    /// The expressions that do no arithmetic. `operand` gives the scalars to arrange.
    pub(super) fn arrange(
        &mut self,
        expression: &Expression,
        operand: fn(&mut Self, Expr) -> Result<Values>,
    ) -> Result<Values> {
        Ok(match *expression {
            Expression::Literal(literal) => Rc::new([self.literal(literal)?]),
            Expression::Constant(constant) => self.constant(self.module.constants[constant].init)?,
            Expression::ZeroValue(ty) => {
                vec![self.b.word(0); self.length(self.types.get(ty))? as usize].into()
            }
            Expression::Compose { ty, ref components } => {
                let mut values = Vec::with_capacity(self.length(self.types.get(ty))? as usize);
                for &component in components {
                    values.extend_from_slice(&operand(self, component)?);
                }
                values.into()
            }
            Expression::Splat { size, value } => vec![operand(self, value)?[0]; size as usize].into(),
            Expression::Swizzle { size, vector, pattern } => {
                let values = operand(self, vector)?;
                pattern[..size as usize].iter().map(|&component| values[component as usize]).collect()
            }
            Expression::AccessIndex { base, index } => {
                let (ty, layout) = (self.type_of(base), Layout::Packed(1));
                let (start, length) = match self.types.elements(ty, layout) {
                    Some(elements) => (index * elements.stride, elements.stride),
                    None => {
                        let member = self.types.members(ty, layout).swap_remove(index as usize);
                        (member.offset, self.types.length(&member.ty))
                    }
                };
                operand(self, base)?[start as usize..][..length as usize].into()
            }
            Expression::Select { condition, accept, reject } => {
                let (conditions, accept, reject) =
                    (self.values(condition)?, operand(self, accept)?, operand(self, reject)?);
                let sides = accept.iter().zip(&*reject).zip(conditions.iter().cycle());
                sides
                    .map(|((&accept, &reject), &condition)| self.b.select(condition, accept, reject))
                    .collect()
            }
            _ => return self.refuse("this expression"),
        })
    }

    fn literal(&mut self, literal: Literal) -> Result<Value> {
        Ok(self.b.word(match literal {
            Literal::F32(number) => number.to_bits(),
            Literal::F16(number) => number.to_f32().to_bits(),
            Literal::AbstractFloat(number) => (number as f32).to_bits(),
            Literal::U32(number) => number,
            Literal::I32(number) => number as u32,
            Literal::AbstractInt(number) => number as u32,
            Literal::Bool(truth) => TRUE * u32::from(truth),
            _ => return self.refuse("64-bit numbers or 16-bit integers"),
        }))
    }

    fn access(&mut self, base: Expr, index: Expr) -> Result<Item> {
        self.report_wrapped_index(index)?;
        let (position, is_signed) = (self.scalar(index)?, self.kind(index) == Scalar::I32);
        let values = match self.item(base)? {
            Item::Values(values) => values,
            Item::Pointer(pointer) => {
                return self.element(pointer, base, position, is_signed).map(Item::Pointer);
            }
            Item::Resource(_) => return self.refuse("arrays of resources"),
        };
        let is_constant = values.iter().all(|&value| self.b.constant(value).is_some());
        let ty = self.type_of(base);
        let Some(elements) = self.types.elements(ty, Layout::Packed(1)) else {
            return self.refuse("this index");
        };
        let held = if is_constant { self.table(&values) } else { self.temporary(ty, Some(&values))? };
        let pointer = self.element(held, base, position, is_signed)?;
        if is_constant || values.len() > 4 * elements.stride as usize {
            return self.load_from(&pointer, &elements.ty).map(Item::Values);
        }
        // Choosing among a few registers is faster than indexing them lane by lane.
        self.report_load(&pointer, &elements.ty, &[]);
        let mut chosen = vec![self.b.word(0); elements.stride as usize];
        for (candidate, number) in values.chunks(chosen.len()).zip(0..) {
            let is_chosen = self.b.with_word(IEq, position, number);
            for (chosen, &value) in chosen.iter_mut().zip(candidate) {
                *chosen = self.b.select(is_chosen, value, *chosen);
            }
        }
        Ok(Item::Values(chosen.into()))
    }
}

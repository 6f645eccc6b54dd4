//! Arrays of buffers. WebGPU has none, so each is one buffer in equal slices.

use threadlens_plan::{Finding, Span};

use super::{Checker, Symbol};
use crate::ast::{self, BinaryOp, ExprKind};
use crate::error::{Error, Result};
use crate::ir::{Expr, GlobalId};
use crate::types::{Class, Type};

impl<'a> Checker<'_, 'a> {
    /// The type of each buffer and their number, if this declares an array of read-only buffers.
    pub(super) fn buffer_array(&mut self, variable: &'a ast::Variable<'a>) -> Result<Option<(Type, f64)>> {
        let [Some(length)] = &variable.lengths[..] else { return Ok(None) };
        let ty = self.named_type(&variable.ty)?;
        if !ty
            .object()
            .is_some_and(|own| matches!(own.class, Class::Buffer | Class::Bytes) && !own.is_writable)
        {
            return Ok(None);
        }
        match self.constant_number(length, "An array's length")? {
            ..1.0 => Err(Error::new(length.span, "An array needs at least one element.")),
            count => Ok(Some((ty, count))),
        }
    }

    pub(super) fn symbol_of(&mut self, variable: &'a ast::Variable<'a>, id: GlobalId) -> Result<Symbol> {
        let Some((_, count)) = self.buffer_array(variable)? else { return Ok(Symbol::Global(id)) };
        let name = variable.name.text;
        let message =
            format!("WebGPU has no arrays of buffers, so `{name}` is one buffer in {count} equal slices.");
        self.add_finding(Finding::compile_note(message).at(variable.name.span));
        Ok(Symbol::Slices(id, count as u32))
    }

    /// For `buffers[i]`: the one buffer, and the element or byte at which slice `i` starts.
    pub(super) fn slice(&mut self, expr: &'a ast::Expr<'a>) -> Result<Option<(Expr, Expr)>> {
        let ExprKind::Index(pair) = &expr.kind else { return Ok(None) };
        let (ExprKind::Name(name), span) = (&pair[0].kind, expr.span) else { return Ok(None) };
        let Some(Symbol::Slices(id, count)) = self.local_symbol(name).or_else(|| self.global_symbol(name))
        else {
            return Ok(None);
        };
        let (buffer, uint) =
            (self.global_expr(id, span), |number: u32| Expr::spread(number.into(), &Type::UINT, span));
        let mut length =
            self.binary(BinaryOp::Divide, self.sizes(&buffer, None, span).remove(0), uint(count), span)?;
        if buffer.ty.object().is_some_and(|own| own.class == Class::Bytes) {
            length = self.binary(BinaryOp::Multiply, length, uint(4), span)?;
        }
        let number = self.expression(&pair[1]).and_then(|number| self.convert(number, &Type::UINT))?;
        let start = self.binary(BinaryOp::Multiply, number, length, span)?;
        Ok(Some((buffer, self.save(start))))
    }

    pub(super) fn within_slice(&mut self, start: Expr, index: Expr, span: Span) -> Result<Expr> {
        let index = self.convert(index, &Type::UINT)?;
        self.binary(BinaryOp::Add, start, index, span)
    }
}

use threadlens_plan::Span;

use super::Checker;
use crate::ast::{self, StatementKind as Written};
use crate::error::{Error, Result};
use crate::ir::{self, Case, Expr, Loop, Op, Statement, StatementKind};
use crate::types::{Scalar, Type};

impl<'a> Checker<'_, 'a> {
    /// Reports each statement's error and goes on.
    pub(super) fn statements(&mut self, statements: &'a [ast::Statement<'a>]) {
        let mut reachable = None;
        for statement in statements {
            if self.program.is_abandoned {
                break;
            }
            if let Err(error) = self.nested(statement.span, |checker| checker.statement(statement)) {
                self.report(error);
            }
            reachable = reachable.or_else(|| ir::leaves(&self.frame.block).then_some(self.frame.block.len()));
        }
        self.frame.block.truncate(reachable.unwrap_or(usize::MAX));
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Vec<Statement>)> {
        let outer_start = std::mem::replace(&mut self.frame.scope_start, self.frame.scope.len());
        let outcome = self.collect(check);
        self.frame.scope.truncate(self.frame.scope_start);
        self.frame.scope_start = outer_start;
        outcome
    }

    fn body(&mut self, statement: &'a ast::Statement<'a>) -> Result<Vec<Statement>> {
        let statements = match &statement.kind {
            Written::Block(inner) => inner,
            _ => std::slice::from_ref(statement),
        };
        let ((), block) = self.scoped(|checker| {
            checker.statements(statements);
            Ok(())
        })?;
        Ok(block)
    }

    fn statement(&mut self, statement: &'a ast::Statement<'a>) -> Result<()> {
        let span = statement.span;
        let kind = match &statement.kind {
            Written::Declare(items) => {
                return items.iter().map(|item| self.local_item(item)).fold(Ok(()), Result::and);
            }
            Written::Expr(expr) => return self.effect(expr),
            Written::Block(_) => StatementKind::Block(self.body(statement)?),
            Written::If(branches, otherwise) => return self.branches(branches, otherwise.as_deref(), span),
            Written::Loop(written) => StatementKind::Loop(self.repetition(written, span)?),
            Written::Switch(selector, cases) => self.switch(selector, cases, span)?,
            Written::Return(value) => StatementKind::Return(self.returned(value.as_ref(), span)?),
            Written::Break if self.frame.in_loop || self.frame.in_switch => StatementKind::Break,
            Written::Break => {
                return Err(Error::new(span, "`break` can stand only in a loop or a `switch`."));
            }
            Written::Continue if self.frame.in_loop => StatementKind::Continue,
            Written::Continue => return Err(Error::new(span, "`continue` can stand only in a loop.")),
            Written::Discard => return self.discard_pixel(span),
        };
        self.push(kind, span);
        Ok(())
    }

    fn returned(&mut self, value: Option<&'a ast::Expr<'a>>, span: Span) -> Result<Option<Expr>> {
        match (value.map(|value| self.expression(value)).transpose()?, self.frame.result.clone()) {
            (None, Type::Void) => Ok(None),
            (None, ty) => Err(Error::new(span, format!("This function must return a `{ty}`."))),
            (Some(value), Type::Void) if value.ty == Type::Void => {
                self.discard(value);
                Ok(None)
            }
            (Some(_), Type::Void) => Err(Error::new(span, "A `void` function cannot return a value.")),
            (Some(value), ty) => self.convert(value, &ty).map(Some),
        }
    }

    fn condition(&mut self, expr: &'a ast::Expr<'a>) -> Result<Expr> {
        let value = self.expression(expr)?;
        if value.ty.scalar().is_some() && value.ty.scalar_count() > 1 {
            let message = format!(
                "A condition must be a single value, not a `{}`. Use `any(…)` or `all(…)`.",
                value.ty
            );
            return Err(Error::new(expr.span, message));
        }
        self.convert(value, &Type::BOOL)
    }

    fn branches(
        &mut self,
        branches: &'a [(ast::Expr<'a>, ast::Statement<'a>)],
        otherwise: Option<&'a ast::Statement<'a>>,
        span: Span,
    ) -> Result<()> {
        let [(condition, accepted), rest @ ..] = branches else { return Ok(()) };
        let (condition, accepted) = (self.condition(condition)?, self.body(accepted)?);
        let rejected = match (rest, otherwise) {
            ([], None) => Vec::new(),
            ([], Some(otherwise)) => self.body(otherwise)?,
            ([(next, _), ..], _) => {
                let span = Span { start: next.span.start.min(span.end), ..span };
                self.nested(span, |checker| {
                    checker.collect(|checker| checker.branches(rest, otherwise, span))
                })?
                .1
            }
        };
        self.push(StatementKind::If(condition, accepted, rejected), span);
        Ok(())
    }

    fn repetition(&mut self, written: &'a ast::Loop<'a>, span: Span) -> Result<Box<Loop>> {
        let first_own = self.frame.scope.len();
        let outer = (
            std::mem::replace(&mut self.frame.scope_start, first_own),
            std::mem::replace(&mut self.frame.in_loop, true),
        );
        let outcome = self.loop_parts(written, span);
        (self.frame.scope_start, self.frame.in_loop) = outer;
        self.frame.scope[first_own..].iter_mut().for_each(|binding| binding.has_leaked = true);
        outcome
    }

    fn loop_parts(&mut self, written: &'a ast::Loop<'a>, span: Span) -> Result<Box<Loop>> {
        let ((), start) =
            self.collect(|checker| written.start.iter().try_for_each(|start| checker.statement(start)))?;
        let (condition, prelude) = self.collect(|checker| match &written.condition {
            Some(condition) => checker.condition(condition),
            None => Ok(Expr::spread(1.0, &Type::BOOL, span)),
        })?;
        let ((), step) =
            self.collect(|checker| written.step.iter().try_for_each(|step| checker.effect(step)))?;
        let body = self.body(&written.body)?;
        Ok(Box::new(Loop { start, prelude, condition, body, step, tests_last: written.tests_last }))
    }

    fn switch(
        &mut self,
        selector: &'a ast::Expr<'a>,
        written: &'a [ast::Case<'a>],
        span: Span,
    ) -> Result<StatementKind> {
        let selector = self.expression(selector)?;
        let scalar = if selector.ty.scalar() == Some(Scalar::Uint) { Scalar::Uint } else { Scalar::Int };
        let selector = self.convert(selector, &Type::Vector(scalar, 1))?;
        let outer = std::mem::replace(&mut self.frame.in_switch, true);
        let outcome = self.scoped(|checker| {
            let mut seen = rustc_hash::FxHashSet::default();
            let mut cases = Vec::new();
            for case in written {
                let mut labels = Vec::new();
                for label in &case.labels {
                    let number =
                        label.as_ref().map(|label| checker.constant_number(label, "A `case`")).transpose()?;
                    let number = number.map(|number| crate::constant::convert(number, Scalar::Int, scalar));
                    if !seen.insert(number.map(f64::to_bits)) {
                        return Err(Error::new(
                            label.as_ref().map_or(span, |label| label.span),
                            "This `switch` has the same label twice.",
                        ));
                    }
                    labels.push(number);
                }
                cases.push(Case { labels, body: checker.case_body(&case.body)? });
            }
            Ok(cases)
        });
        self.frame.in_switch = outer;
        let (cases, declarations) = outcome?;
        self.frame.block.extend(declarations);
        Ok(StatementKind::Switch(selector, cases))
    }

    /// Later cases can see this one's variables, so these are declared ahead of the `switch`.
    fn case_body(&mut self, statements: &'a [ast::Statement<'a>]) -> Result<Vec<Statement>> {
        let ((), mut body) = self.collect(|checker| {
            checker.statements(statements);
            Ok(())
        })?;
        for statement in &mut body {
            let StatementKind::Declare(id, value) = &mut statement.kind else { continue };
            let (id, span) = (*id, statement.span);
            let local = &mut self.frame.locals[id];
            if local.type_name.is_some() {
                local.is_assigned = true;
                let [target, zero] =
                    [Op::Local(id), Op::Zero].map(|op| Expr::leaf(op, local.ty.clone(), span));
                statement.kind = StatementKind::Assign(target, value.take().unwrap_or(zero));
                self.push(StatementKind::Declare(id, None), span);
            }
        }
        Ok(body)
    }
}

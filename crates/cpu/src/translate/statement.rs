//! Statements and control flow.

use naga::{Barrier, Block, Expression, Statement, SwitchCase, SwitchValue};

use super::{Expr, Item, Result, Translator};
use crate::ir::{Op, TRUE, Value};
use crate::machine::AluOp::*;
use crate::machine::Probe;
use crate::{SiteKind, Spaces};

/// The right side of `&&` or `||` is worked out in all lanes if it has at most this many expressions.
const LONGEST_SPECULATION: usize = 24;

impl Translator<'_> {
    fn block(&mut self, block: &Block) -> Result<()> {
        self.statements(block, block.len())
    }

    /// Translates the first `count` statements, and reports the others too.
    pub(super) fn statements(&mut self, block: &Block, count: usize) -> Result<()> {
        self.depth += 1;
        let mut starts = self.source_statements(block).into_iter().peekable();
        for (index, (statement, &span)) in block.span_iter().enumerate() {
            self.statements += 1;
            self.check_size(0)?;
            if let Some((_, whole)) = starts.next_if(|&(start, _)| start == index) {
                self.report_statement(whole);
            }
            self.span = span;
            if index < count {
                self.statement(statement)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match *statement {
            Statement::Emit(ref range) => range.clone().try_for_each(|expression| self.emit(expression))?,
            Statement::Block(ref block) => self.block(block)?,
            Statement::If { condition, ref accept, ref reject } => self.if_else(condition, accept, reject)?,
            Statement::Switch { selector, ref cases } => self.switch(selector, cases)?,
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(body, continuing, break_if)?
            }
            Statement::Break => self.leave(self.frame.break_block),
            Statement::Continue => self.leave(self.frame.continue_block),
            Statement::Return { value } => {
                self.set_result(value)?;
                self.leave(self.frame.return_block);
            }
            Statement::Call { function, ref arguments, result } => self.call(function, arguments, result)?,
            Statement::Store { pointer, value } => match self.frame.function.expressions[pointer] {
                Expression::LocalVariable(variable) if self.is_declaration(variable) => {
                    self.redeclare(variable, value)?
                }
                _ => self.store(pointer, value)?,
            },
            Statement::Atomic { pointer, fun, value, result } => self.atomic(pointer, fun, value, result)?,
            Statement::ImageStore { image, coordinate, array_index, value } => {
                self.texture_store(image, coordinate, array_index, value)?
            }
            Statement::ImageAtomic { image, coordinate, array_index, fun, value } => {
                self.texture_atomic(image, coordinate, array_index, fun, value)?
            }
            Statement::ControlBarrier(flags) => self.barrier(flags, flags != Barrier::SUB_GROUP),
            Statement::MemoryBarrier(flags) => self.barrier(flags, false),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.barrier(Barrier::WORK_GROUP, true);
                let values = self.load(pointer)?;
                self.barrier(Barrier::WORK_GROUP, true);
                self.define(result, Item::Values(values))?;
            }
            _ => self.subgroup(statement)?,
        }
        Ok(())
    }

    fn is_declaration(&self, variable: naga::Handle<naga::LocalVariable>) -> bool {
        let variables = &self.frame.function.local_variables;
        variables[variable].name.is_some()
            && self.span.is_defined()
            && variables.get_span(variable) == self.span
    }

    fn leave(&mut self, block: usize) {
        let always = self.b.word(TRUE);
        self.b.exit(block, always);
    }

    fn if_else(&mut self, expression: Expr, accept: &Block, reject: &Block) -> Result<()> {
        let condition = self.scalar(expression)?;
        self.report_branch(expression, condition);
        if let Some((variable, otherwise)) = self.short_circuit(accept, reject) {
            self.redeclare(variable, otherwise)?;
            return self.right_side(condition, accept, otherwise);
        }
        match (self.sole_exit(accept), self.sole_exit(reject)) {
            (Some(block), _) if !self.request.probes.flow => {
                self.b.exit(block, condition);
                self.block(reject)
            }
            // This is also how naga writes a loop's condition, whose `break` is no statement of the user's.
            (_, Some(block)) if accept.is_empty() => {
                let fails = self.b.unary(Not, condition);
                self.b.exit(block, fails);
                Ok(())
            }
            _ => {
                self.b.begin(Op::If, &[condition]);
                self.block(accept)?;
                if !reject.is_empty() {
                    self.b.otherwise();
                    self.block(reject)?;
                }
                self.b.end();
                Ok(())
            }
        }
    }

    /// The block that these statements leave, if they do nothing else.
    fn sole_exit(&self, statements: &Block) -> Option<usize> {
        match statements[..] {
            [Statement::Break] => Some(self.frame.break_block),
            [Statement::Continue] => Some(self.frame.continue_block),
            [Statement::Return { value: None }] => Some(self.frame.return_block),
            _ => None,
        }
    }

    /// naga writes `&&` and `||` as an `if` whose two sides end by storing to a variable with no name.
    /// This gives that variable, and its value where the right side is skipped.
    pub(super) fn short_circuit(
        &self,
        accept: &Block,
        reject: &Block,
    ) -> Option<(naga::Handle<naga::LocalVariable>, Expr)> {
        let function = self.frame.function;
        let (&Statement::Store { pointer: first, .. }, &[Statement::Store { pointer, value }]) =
            (accept.last()?, &reject[..])
        else {
            return None;
        };
        let Expression::LocalVariable(variable) = function.expressions[pointer] else { return None };
        (first == pointer && function.local_variables[variable].name.is_none()).then_some((variable, value))
    }

    fn right_side(&mut self, condition: Value, right: &Block, otherwise: Expr) -> Result<()> {
        let Some(&Statement::Store { pointer, value }) = right.last() else { return Ok(()) };
        let is_speculated = self.speculation_cost(right).is_some_and(|cost| cost <= LONGEST_SPECULATION);
        if !is_speculated {
            self.b.begin(Op::If, &[condition]);
        }
        self.depth += 1;
        for (statement, &span) in right.span_iter().take(right.len() - 1) {
            self.check_size(0)?;
            self.span = span;
            self.statement(statement)?;
        }
        self.depth -= 1;
        let (mut result, pointer) = (self.scalar(value)?, self.pointer(pointer)?);
        if is_speculated {
            let otherwise = self.scalar(otherwise)?;
            result = self.b.select(condition, result, otherwise);
        }
        self.write(&pointer, self.type_of(value), &[result]);
        if !is_speculated {
            self.b.end();
        }
        Ok(())
    }

    /// `None` where running a right side in all lanes would be noticed, by the code or by an observer.
    fn speculation_cost(&self, right: &Block) -> Option<usize> {
        let (probes, expressions) = (self.request.probes, &self.frame.function.expressions);
        let is_silent = |expression: Expr| match expressions[expression] {
            Expression::Access { .. } | Expression::ImageLoad { .. } | Expression::ImageSample { .. } => {
                false
            }
            Expression::Binary { op: naga::BinaryOperator::Modulo, .. } => !probes.wraps,
            Expression::Load { pointer } => {
                !probes.memory || matches!(expressions[pointer], Expression::LocalVariable(_))
            }
            _ => true,
        };
        let costs = right[..right.len() - 1].iter().map(|statement| match statement {
            Statement::Emit(range) => range.clone().all(is_silent).then(|| range.clone().count()),
            Statement::If { accept, reject, .. } if !probes.flow => {
                self.short_circuit(accept, reject).and_then(|_| self.speculation_cost(accept))
            }
            _ => None,
        });
        costs.sum()
    }

    fn switch(&mut self, expression: Expr, cases: &[SwitchCase]) -> Result<()> {
        let (selector, never) = (self.scalar(expression)?, self.b.word(0));
        let matches: Vec<Option<Value>> = (cases.iter())
            .map(|case| match case.value {
                SwitchValue::I32(value) => Some(self.b.with_word(IEq, selector, value as u32)),
                SwitchValue::U32(value) => Some(self.b.with_word(IEq, selector, value)),
                SwitchValue::Default => None,
            })
            .collect();
        let any = matches.iter().flatten().fold(never, |any, &matched| self.b.binary(Or, any, matched));
        let none = self.b.unary(Not, any);
        let outer = std::mem::replace(&mut self.frame.break_block, self.b.begin(Op::Block, &[]));
        let mut falling = never;
        for (case, matched) in cases.iter().zip(matches) {
            let enters = self.b.binary(Or, falling, matched.unwrap_or(none));
            falling = if case.fall_through { enters } else { never };
            if !case.body.is_empty() {
                self.report_branch(expression, enters);
                self.b.begin(Op::If, &[enters]);
                let ends_in_break = !case.fall_through && matches!(case.body.last(), Some(Statement::Break));
                self.statements(&case.body, case.body.len() - usize::from(ends_in_break))?;
                self.b.end();
            }
        }
        self.b.end();
        self.frame.break_block = outer;
        Ok(())
    }

    fn repeat(&mut self, body: &Block, continuing: &Block, break_if: Option<Expr>) -> Result<()> {
        let (site, outer) = (self.site(SiteKind::Loop), (self.frame.break_block, self.frame.continue_block));
        self.frame.break_block = self.b.begin(Op::Block, &[]);
        self.b.begin(Op::Loop, &[]);
        self.frame.continue_block = self.b.begin(Op::Block, &[]);
        self.block(body)?;
        self.b.end();
        self.block(continuing)?;
        if let Some(expression) = break_if {
            let condition = self.scalar(expression)?;
            self.report_branch(expression, condition);
            self.b.exit(self.frame.break_block, condition);
        }
        self.b.repeat(site);
        self.b.end();
        (self.frame.break_block, self.frame.continue_block) = outer;
        Ok(())
    }

    fn barrier(&mut self, flags: Barrier, waits: bool) {
        let site = self.site(SiteKind::Barrier(Spaces {
            workgroup: flags.contains(Barrier::WORK_GROUP),
            storage: flags.contains(Barrier::STORAGE),
            texture: flags.contains(Barrier::TEXTURE),
        }));
        let source = self.out.info.sites[site].source;
        let is_fence = source
            .is_some_and(|at| self.fences.iter().any(|fence| fence.contains(at) || at.contains(*fence)));
        if waits && !is_fence {
            self.b.push(Op::Barrier(site), &[]);
        } else if self.request.probes.memory || self.request.probes.flow {
            self.b.push(Op::Probe(Probe::Fence, site), &[]);
        }
    }
}

use threadlens_plan::{Access, NoteKind, ResourceKind, Span, TextureClass};

use super::Writer;
use crate::ir::{self, Barrier, Case, Expr, LocalId, Loop, Op, Statement, StatementKind};
use crate::types::{Scalar, Type};

impl Writer<'_> {
    pub(super) fn line(&mut self, source: Span, write: impl FnOnce(&mut Self)) {
        self.text.extend(std::iter::repeat_n("    ", self.indent));
        self.mapped(source, write);
        self.push("\n");
    }

    pub(super) fn braced(&mut self, write: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        self.push("{\n");
        self.indent += 1;
        write(self);
        self.indent -= 1;
        self.text.extend(std::iter::repeat_n("    ", self.indent));
        self.push("}");
        self.leave_scope(outer);
    }

    pub(super) fn leave_scope(&mut self, outer: usize) {
        self.scope.drain(outer..).for_each(|name| self.names.release(&name));
    }

    /// No name hides another, so a temporary can go anywhere.
    pub(super) fn scoped_name(&mut self, wanted: &str) -> String {
        let name = self.names.declare(wanted);
        self.scope.push(name.clone());
        name
    }

    pub(super) fn declare_local(&mut self, id: LocalId) {
        let local = &self.locals[id];
        let name = self.scoped_name(&local.name);
        match &local.type_name {
            Some(type_name) => self.declared_name(&name, &local.name, local.ty.spell(type_name), local.span),
            None => self.push(&name),
        }
        self.local_names[id] = name;
    }

    fn block(&mut self, statements: &[Statement]) {
        self.braced(|writer| writer.statements(statements));
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            if self.is_full() {
                return;
            }
            match &statement.kind {
                StatementKind::Assign(target, value) => self.assignment(target, value, statement.span),
                StatementKind::Loop(parts) => self.repetition(parts, statement.span),
                StatementKind::Barrier(barrier) => self.barrier(*barrier, statement.span),
                _ => self.line(statement.span, |writer| writer.statement(statement)),
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Block(inner) => self.block(inner),
            StatementKind::If(condition, accepted, rejected) => {
                self.push("if ");
                self.expr(condition);
                self.push(" ");
                self.block(accepted);
                self.push(if rejected.is_empty() { "" } else { " else " });
                match &rejected[..] {
                    [] => {}
                    [next @ Statement { kind: StatementKind::If(..), .. }] => {
                        self.mapped(next.span, |writer| writer.statement(next));
                    }
                    _ => self.block(rejected),
                }
            }
            StatementKind::Switch(selector, cases) => self.switch(selector, cases),
            StatementKind::CompareExchange(operands) => self.compare_exchange(operands),
            _ => {
                self.clause(statement);
                self.push(";");
            }
        }
    }

    /// A statement of one line, without its semicolon.
    fn clause(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare(id, value) => {
                let local = &self.locals[*id];
                // naga sees through a `let`, and would refuse a zero divisor or a far index even in a branch not taken.
                let looks_constant = matches!(local.ty.scalar(), Some(Scalar::Int | Scalar::Uint))
                    && !local.is_const
                    && value.as_ref().is_some_and(|value| value.value.is_some());
                let is_variable = local.is_assigned
                    || value.is_none()
                    || looks_constant
                    || matches!(local.ty, Type::Array(..));
                self.push(if is_variable { "var " } else { "let " });
                self.declare_local(*id);
                match value {
                    Some(value) => {
                        self.push(" = ");
                        self.expr(value);
                    }
                    None => self.push(&format!(": {}", self.type_name(&local.ty))),
                }
            }
            StatementKind::Assign(target, value) => self.plain_assignment(target, value),
            StatementKind::Evaluate(value) => {
                self.push(if matches!(value.op, Op::Call(_) | Op::Atomic(_)) { "" } else { "_ = " });
                self.expr(value);
            }
            StatementKind::Return(Some(value)) => {
                self.push("return ");
                self.expr(value);
            }
            StatementKind::Return(None) => match self.mesh_groups {
                Some(groups) => self.text.extend(["return ", &self.globals[groups].name]),
                None => self.push("return"),
            },
            StatementKind::Discard => self.push("discard"),
            StatementKind::Continue => self.push("continue"),
            _ => self.push("break"),
        }
    }

    fn repetition(&mut self, parts: &Loop, span: Span) {
        let Loop { start, prelude, condition, body, step, tests_last } = parts;
        let fits_header = |clauses: &[Statement]| match clauses {
            [Statement { kind: StatementKind::Declare(id, _), .. }] => !self.locals[*id].outlives_loop,
            [Statement { kind: StatementKind::Assign(target, value), .. }] => {
                matches!(target.root().op, Op::Local(_)) && !value.has_effects
            }
            _ => clauses.is_empty(),
        };
        let is_for = !tests_last
            && prelude.is_empty()
            && fits_header(step)
            && !matches!(step[..], [Statement { kind: StatementKind::Declare(..), .. }]);
        let (before, first): (&[Statement], &[Statement]) =
            if is_for && fits_header(start) { (&[], start) } else { (start, &[]) };
        self.statements(before);
        let outer = self.scope.len();
        self.line(span, |writer| {
            if !is_for {
                return writer.general_loop(parts);
            }
            let is_while = first.is_empty() && step.is_empty();
            let clauses = |writer: &mut Self, clauses: &[Statement]| {
                for clause in clauses {
                    writer.mapped(clause.span, |writer| writer.clause(clause));
                }
            };
            writer.push(if is_while { "while " } else { "for (" });
            clauses(writer, first);
            writer.push(if is_while { "" } else { "; " });
            writer.expr(condition);
            writer.push(if is_while { "" } else { "; " });
            clauses(writer, step);
            writer.push(if is_while { " " } else { ") " });
            writer.block(body);
        });
        self.leave_scope(outer);
    }

    fn general_loop(&mut self, Loop { prelude, condition, body, step, tests_last, .. }: &Loop) {
        let test = |writer: &mut Self, before: &str, after: &str| {
            writer.statements(prelude);
            writer.line(condition.span, |writer| {
                writer.push(before);
                writer.operand(condition);
                writer.push(after);
            });
        };
        self.push("loop ");
        self.braced(|writer| {
            if !tests_last {
                test(writer, "if !", " { break; }");
            }
            writer.statements(body);
            if *tests_last || !step.is_empty() {
                writer.line(Span::default(), |writer| {
                    writer.push("continuing ");
                    writer.braced(|writer| {
                        if *tests_last { test(writer, "break if !", ";") } else { writer.statements(step) }
                    });
                });
            }
        });
    }

    /// WGSL has no fall-through, so each case repeats those that it runs into.
    fn switch(&mut self, selector: &Expr, cases: &[Case]) {
        self.push("switch ");
        self.expr(selector);
        self.push(" ");
        self.braced(|writer| {
            for (index, case) in cases.iter().enumerate() {
                writer
                    .line(Span::default(), |writer| writer.case(&selector.ty, &case.labels, &cases[index..]));
            }
            if !cases.iter().any(|case| case.labels.contains(&None)) {
                writer.line(Span::default(), |writer| writer.push("default: {}"));
            }
        });
    }

    fn case(&mut self, ty: &Type, labels: &[Option<f64>], from_here: &[Case]) {
        self.push(if labels == [None] { "" } else { "case " });
        for (index, label) in labels.iter().enumerate() {
            self.push(if index == 0 { "" } else { ", " });
            match label {
                Some(number) => self.literal(&[*number], ty),
                None => self.push("default"),
            }
        }
        self.push(": ");
        self.braced(|writer| {
            for Case { body, .. } in from_here {
                let ends_with_break = body.last().is_some_and(|last| last.kind == StatementKind::Break);
                writer.statements(&body[..body.len() - usize::from(ends_with_break)]);
                if ir::leaves(body) || writer.is_full() {
                    break;
                }
            }
        });
    }

    fn barrier(&mut self, Barrier { group, device, waits }: Barrier, span: Span) {
        let writes_textures = self.resources.iter().any(|resource| match resource.kind {
            ResourceKind::Texture(texture) => !matches!(
                texture.class,
                TextureClass::Sampled(_) | TextureClass::Storage { access: Access::Read, .. }
            ),
            _ => false,
        });
        let calls = [
            (group, "workgroupBarrier();"),
            (device, "storageBarrier();"),
            (device && writes_textures, "textureBarrier();"),
        ];
        for (_, call) in calls.into_iter().filter(|&(is_needed, _)| is_needed) {
            self.line(span, |writer| match waits {
                true => writer.push(call),
                false => writer.noted(NoteKind::FenceOnly, |writer| writer.push(call)),
            });
        }
    }

    /// WGSL's may fail though the values are equal, and then has to be tried again.
    fn compare_exchange(&mut self, [place, expected, value, original]: &[Expr; 4]) {
        self.push("loop ");
        self.braced(|writer| {
            let attempt = writer.scoped_name("attempt");
            writer.line(Span::default(), |writer| {
                writer.push(&format!("let {attempt} = atomicCompareExchangeWeak(&"));
                writer.reference(place);
                for operand in [expected, value] {
                    writer.push(", ");
                    writer.expr(operand);
                }
                writer.push(");");
            });
            writer.line(Span::default(), |writer| {
                writer.expr(original);
                writer.push(&format!(" = {attempt}.old_value;"));
            });
            writer.line(Span::default(), |writer| {
                writer.push(&format!("if {attempt}.exchanged || {attempt}.old_value != "));
                writer.expr(expected);
                writer.push(" { break; }");
            });
        });
    }
}

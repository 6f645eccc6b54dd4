//! Inlines functions, and declares their variables.

use std::rc::Rc;

use naga::{Expression, Function, Handle, LocalVariable, Statement, TypeInner};

use super::pointer::{Pointer, Root};
use super::{Expr, Frame, Item, Result, Translator, Values, VariableKey, name_of};
use crate::ir::{LocalId, Memory, Op, TRUE, Value};
use crate::machine::Probe;
use crate::{SiteKind, VariableKind};

/// A function's result, and its marks.
type Returned = Option<(Values, Option<Values>)>;

impl Translator<'_> {
    pub(super) fn call(
        &mut self,
        handle: Handle<Function>,
        arguments: &[Expr],
        result: Option<Expr>,
    ) -> Result<()> {
        let function = &self.module.functions[handle];
        let site = self.site(SiteKind::Call { callee: name_of(&function.name) });
        let mut frame = Frame::new(function, &self.request.code.info[handle], Some(site));
        frame.arguments = arguments.iter().map(|&argument| self.item(argument)).collect::<Result<_>>()?;
        for (parameter, expression) in function.expressions.iter().take(arguments.len()) {
            if let Expression::FunctionArgument(index) = *expression {
                frame.marks.extend(self.marks(arguments[index as usize]).map(|marks| (parameter, marks)));
            }
        }
        self.report_flow(Probe::Call, site);
        let caller = std::mem::replace(&mut self.frame, frame);
        let returned = self.function_body()?;
        self.frame = caller;
        if let (Some(result), Some((values, marks))) = (result, returned) {
            self.define(result, Item::Values(values))?;
            self.frame.marks.extend(marks.map(|marks| (result, marks)));
        }
        self.report_flow(Probe::Return, site);
        Ok(())
    }

    pub(super) fn function_body(&mut self) -> Result<Returned> {
        let function = self.frame.function;
        self.keep_what_is_never_emitted()?;
        for (handle, variable) in function.local_variables.iter() {
            let initial = variable.init.map(|init| self.values(init)).transpose()?;
            let pointer = self.local_variable(handle, initial.as_deref())?;
            self.frame.locals.push(pointer);
        }
        let result_type = function.result.as_ref().map(|result| self.types.get(result.ty));
        if let Some(ty) = result_type {
            self.frame.result = Some(self.temporary(ty, None)?);
        }
        self.frame.return_block = self.b.begin(Op::Block, &[]);
        let (body, last) = match function.body.last() {
            Some(&Statement::Return { value }) => (function.body.len() - 1, value),
            _ => (function.body.len(), None),
        };
        self.statements(&function.body, body)?;
        if !self.b.is_exited(self.frame.return_block) {
            self.b.end();
            return last.map(|value| Ok((self.values(value)?, self.marks(value)))).transpose();
        }
        self.set_result(last)?;
        self.b.end();
        let (Some(pointer), Some(ty)) = (self.frame.result.clone(), result_type) else { return Ok(None) };
        Ok(Some((self.read(&pointer, ty)?, self.read_marks(&pointer, ty)?)))
    }

    pub(super) fn set_result(&mut self, value: Option<Expr>) -> Result<()> {
        let (Some(value), Some(pointer)) = (value, self.frame.result.clone()) else { return Ok(()) };
        let (values, ty) = (self.values(value)?, self.type_of(value));
        self.write(&pointer, ty, &values);
        self.write_marks(&pointer, ty, value);
        Ok(())
    }

    /// naga declares all of a function's variables at its start. Declaring one anew where the source does
    /// shows that nothing before that point matters to it.
    pub(super) fn redeclare(&mut self, handle: Handle<LocalVariable>, value: Expr) -> Result<()> {
        let values = self.values(value)?;
        let pointer = self.local_variable(handle, Some(&values))?;
        self.write_marks(&pointer, self.type_of(value), value);
        self.mark_declared(VariableKey::Local(handle.index()));
        self.frame.locals[handle.index()] = pointer;
        Ok(())
    }

    fn local_variable(
        &mut self,
        handle: Handle<LocalVariable>,
        initial: Option<&[Value]>,
    ) -> Result<Pointer> {
        let variable = &self.frame.function.local_variables[handle];
        let ty = self.types.get(variable.ty);
        self.span = self.frame.function.local_variables.get_span(handle);
        match variable.name {
            Some(_) => self.variable(
                name_of(&variable.name),
                VariableKind::Var,
                VariableKey::Local(handle.index()),
                ty,
                initial,
            ),
            None => self.temporary(ty, initial),
        }
    }

    pub(super) fn variable(
        &mut self,
        name: Rc<str>,
        kind: VariableKind,
        key: VariableKey,
        ty: &TypeInner,
        initial: Option<&[Value]>,
    ) -> Result<Pointer> {
        let local = match self.keep(&name, kind, key, ty)? {
            Some(local) => local,
            None => self.b.local(self.length(ty)?, false),
        };
        self.mark_declared(key);
        Ok(self.declare(local, name, ty, initial))
    }

    pub(super) fn temporary(&mut self, ty: &TypeInner, initial: Option<&[Value]>) -> Result<Pointer> {
        let local = self.b.local(self.length(ty)?, false);
        Ok(self.declare(local, Rc::default(), ty, initial))
    }

    fn declare(
        &mut self,
        local: LocalId,
        name: Rc<str>,
        ty: &TypeInner,
        initial: Option<&[Value]>,
    ) -> Pointer {
        self.b.declare(local, initial);
        self.declare_marks(local, ty);
        let size = self.b.ir.locals[local].length;
        Pointer::new(Root { memory: Memory::Local(local), start: 0, size, is_constant: false }, name)
    }

    fn mark_declared(&mut self, key: VariableKey) {
        if let Some(kept) = self.kept.get(&(self.frame.name.clone(), key)) {
            let (local, yes) = (kept.is_declared, self.b.word(TRUE));
            self.b.declare(local, Some(&[yes]));
        }
    }
}

//! Declaring functions, and checking their bodies.

use std::rc::Rc;

use threadlens_plan::Span;

use super::declarations::declared_local;
use super::{Checker, Frame, Symbol, intern, too_many_declarations};
use crate::ast::{self, Name};
use crate::error::{Error, Result};
use crate::ir::{self, Expr, Function, FunctionId, GlobalId, Local, LocalId, Op, Statement, StatementKind};
use crate::limits;
use crate::types::Type;

pub struct Overload<'a> {
    /// The first declaration, and the position from which it can be called.
    pub declaration: &'a ast::Function<'a>,
    pub position: usize,
    pub definition: Option<(&'a ast::Function<'a>, usize)>,
    pub signature: Result<Rc<Signature>>,
    pub is_checked: bool,
}

pub struct Signature {
    /// The struct whose method it is.
    pub owner: Option<Type>,
    pub parameters: Vec<Type>,
    pub result: Type,
}

pub fn is_output(parameter: &ast::Variable) -> bool {
    parameter.ty.has("out") || parameter.ty.has("inout")
}

/// Whether two declarations spell their parameters' types alike, so that they differ not even as `half` and `float` do.
fn spelled_alike(a: &ast::Function, b: &ast::Function) -> bool {
    a.parameters.iter().zip(&b.parameters).all(|(a, b)| a.ty.name.text == b.ty.name.text)
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn declare_function(&mut self, function: &'a ast::Function<'a>) {
        let position = self.frame.position;
        let signature = self.signature(function).map_err(|error| match self.broken(error) {
            Symbol::Broken(error) => error,
            _ => Error::echo(),
        });
        let definition = function.body.as_ref().map(|_| (function, position));
        let siblings = self.functions.entry(function.name.text).or_default();
        let same = siblings.iter().copied().find(|&index| {
            let known = &self.overloads[index];
            let has_same_types =
                matches!((&known.signature, &signature), (Ok(a), Ok(b)) if a.parameters == b.parameters);
            let is_supplied = known.declaration.span.is_empty();
            has_same_types
                && (is_supplied || known.definition.is_none() || spelled_alike(known.declaration, function))
        });
        let overload = Overload { declaration: function, position, definition, signature, is_checked: false };
        match same.map(|index| &mut self.overloads[index]) {
            Some(known) if known.declaration.span.is_empty() => {
                *known = Overload { position: known.position, ..overload }
            }
            Some(known) if known.definition.is_none() => known.definition = definition,
            Some(_) if definition.is_none() => {}
            Some(_) => {
                let message = format!("`{}` is already defined with these parameters.", function.name.text);
                self.report(Error::new(function.name.span, message));
            }
            None => {
                siblings.push(self.overloads.len());
                self.overloads.push(overload);
                if self.overloads.len() > limits::DECLARATIONS {
                    self.report(too_many_declarations(function.name.span));
                }
            }
        }
    }

    fn signature(&mut self, function: &'a ast::Function<'a>) -> Result<Rc<Signature>> {
        let outer = function.name.text.rsplit_once("::").filter(|_| !function.result.has("static"));
        let owner = match outer.and_then(|(outer, _)| self.global_symbol(outer)) {
            Some(Symbol::Type(owner)) => Some(owner),
            Some(Symbol::Broken(error)) => return Err(error),
            _ => None,
        };
        let result = self.named_type(&function.result)?;
        if result.object().is_some() {
            return Err(Error::unsupported(
                function.name.span,
                "Returning a resource",
                "name it where it is used",
            ));
        }
        let parameters =
            function.parameters.iter().map(|parameter| self.value_type(parameter)).collect::<Result<_>>()?;
        Ok(Rc::new(Signature { owner, parameters, result }))
    }

    /// The function for one overload, where its resource parameters stand for these globals.
    pub(super) fn instance(
        &mut self,
        overload: usize,
        resources: Vec<GlobalId>,
        call: Span,
    ) -> Result<FunctionId> {
        let key = (overload, resources);
        match self.instances.get(&key) {
            Some(Some(function)) => return Ok(*function),
            Some(None) => {
                let name = self.overloads[overload].declaration.name.text;
                return Err(Error::new(
                    call,
                    format!("`{name}` calls itself, which a shader cannot do. Use a loop."),
                ));
            }
            None => self.instances.insert(key.clone(), None),
        };
        let outcome = self.check_body(overload, call, |checker, definition, signature| {
            checker.bind_parameters(definition, signature, &key.1)
        });
        match outcome {
            Ok(function) => self.instances.insert(key, Some(function)),
            Err(_) => self.instances.remove(&key),
        };
        outcome
    }

    /// `bind` declares the parameters, and gives those that the WGSL function has.
    pub(super) fn check_body(
        &mut self,
        overload: usize,
        call: Span,
        bind: impl FnOnce(&mut Self, &'a ast::Function<'a>, &Signature) -> Result<Vec<LocalId>>,
    ) -> Result<FunctionId> {
        let overload = &mut self.overloads[overload];
        overload.is_checked = true;
        let signature = overload.signature.clone()?;
        let (definition, position) = (overload.definition).ok_or_else(|| {
            Error::new(call, format!("`{}` is declared but has no body.", overload.declaration.name.text))
        })?;
        let inner = Frame {
            path: definition.name.text,
            position,
            result: signature.result.clone(),
            ..Frame::default()
        };
        let outer = std::mem::replace(&mut self.frame, inner);
        let outcome = bind(self, definition, &signature).and_then(|parameters| {
            let body = definition.body.as_deref().unwrap_or_default();
            self.frame.scope_start = self.frame.scope.len();
            self.statements(body);
            if signature.result != Type::Void && !ir::leaves(&self.frame.block) {
                self.end_with_zero(definition);
            }
            self.finish_function(definition.name, definition.span, parameters)
        });
        self.frame = outer;
        outcome
    }

    /// WGSL wants a `return` at the end even where a loop or `switch` always returns first.
    fn end_with_zero(&mut self, definition: &ast::Function) {
        let is_clean = !self.is_unreached && !threadlens_plan::has_errors(&self.program.findings);
        if is_clean && !may_return(&self.frame.block) {
            let message = format!(
                "`{}` must return a `{}`, but has no `return`.",
                definition.name.text, self.frame.result
            );
            self.report(Error::new(definition.name.span, message));
        }
        let end = Span { start: definition.span.end.saturating_sub(1), ..definition.span };
        self.push(StatementKind::Return(Some(Expr::leaf(Op::Zero, self.frame.result.clone(), end))), end);
    }

    fn bind_parameters(
        &mut self,
        definition: &'a ast::Function<'a>,
        signature: &Signature,
        resources: &[GlobalId],
    ) -> Result<Vec<LocalId>> {
        let (mut locals, mut resources) = (Vec::new(), resources.iter());
        if let Some(owner) = &signature.owner {
            let this =
                self.add_local(Local { name: "this".to_owned(), ty: owner.clone(), ..Local::default() });
            self.bind(Name { text: "this", ..definition.name }, Symbol::Local(this))?;
            self.frame.this = Some(this);
            locals.push(this);
        }
        for (parameter, ty) in definition.parameters.iter().zip(&signature.parameters) {
            let symbol = match ty.object().and_then(|_| resources.next()) {
                Some(&resource) => Symbol::Global(resource),
                None => {
                    let (is_pointer, is_const) = (is_output(parameter), parameter.ty.has("const"));
                    locals.push(self.add_local(Local {
                        is_pointer,
                        is_const,
                        ..declared_local(parameter, ty.clone())
                    }));
                    Symbol::Local(locals[locals.len() - 1])
                }
            };
            self.bind(parameter.name, symbol)?;
        }
        Ok(locals)
    }

    /// Makes a function of what the frame holds.
    pub(super) fn finish_function(
        &mut self,
        name: Name,
        span: Span,
        parameters: Vec<LocalId>,
    ) -> Result<FunctionId> {
        let Frame { result, this, mut locals, block, has_effects, .. } = std::mem::take(&mut self.frame);
        if let Some(this) = this {
            locals[this].is_pointer = locals[this].is_assigned;
        }
        let function = Function {
            name_span: name.span,
            span,
            name: name.text.replace("::", "_"),
            result,
            parameters,
            locals,
            body: block,
            has_effects,
        };
        intern(&mut self.program.module.functions, function, name.span)
    }

    /// Looks for mistakes in the functions within `file` that no kernel calls.
    pub fn check_unreached(&mut self, file: Span) {
        self.is_unreached = true;
        for index in 0..self.overloads.len() {
            let Overload {
                definition: Some((function, _)), signature: Ok(signature), is_checked: false, ..
            } = &self.overloads[index]
            else {
                continue;
            };
            let takes_resource = signature.parameters.iter().any(|ty| ty.object().is_some());
            if !function.span.is_empty()
                && file.contains(function.span)
                && !takes_resource
                && !self.program.is_abandoned
                && let Err(error) = self.instance(index, Vec::new(), function.name.span)
            {
                self.report(error);
            }
        }
    }
}

fn may_return(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| match &statement.kind {
        StatementKind::Return(_) => true,
        StatementKind::Block(inner) => may_return(inner),
        StatementKind::If(_, accepted, rejected) => may_return(accepted) || may_return(rejected),
        StatementKind::Loop(repetition) => may_return(&repetition.body),
        StatementKind::Switch(_, cases) => cases.iter().any(|case| may_return(&case.body)),
        _ => false,
    })
}

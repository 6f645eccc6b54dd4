//! Entry points: their group size and their thread IDs.

use threadlens_plan::{Finding, GroupAxis, GroupSize, Span, TextEdit};

use super::declarations::declared_local;
use super::functions::Signature;
use super::{Checker, Frame, Symbol};
use crate::ast::{self, ExprKind, Name};
use crate::error::{Error, Result, warning};
use crate::ir::{Expr, GlobalKind, Kernel, Local, LocalId, StatementKind};
use crate::types::{Scalar, Type};

/// Each with WGSL's built-in, the length of its vector, and what it means.
pub const SEMANTICS: [(&str, &str, u8, &str); 4] = [
    (
        "SV_DispatchThreadID",
        "global_invocation_id",
        3,
        "The thread's place in the whole dispatch: `SV_GroupID * numthreads + SV_GroupThreadID`.",
    ),
    (
        "SV_GroupID",
        "workgroup_id",
        3,
        "Which group the thread is in, from 0 to one less than the counts given to `Dispatch`.",
    ),
    (
        "SV_GroupThreadID",
        "local_invocation_id",
        3,
        "The thread's place within its group, from 0 to one less than `numthreads`.",
    ),
    (
        "SV_GroupIndex",
        "local_invocation_index",
        1,
        "`SV_GroupThreadID` as one number, with x running fastest.",
    ),
];

impl<'a> Checker<'_, 'a> {
    /// The functions that have `[numthreads]`.
    pub fn marked_functions(&self) -> Vec<Name<'a>> {
        let definitions = self.overloads.iter().filter_map(|overload| overload.definition);
        definitions
            .filter(|(function, _)| function.attribute("numthreads").is_some())
            .map(|(function, _)| function.name)
            .collect()
    }

    /// Points out the marked functions that no `#pragma kernel` names. New lines go at `place`.
    pub fn note_unlisted(&mut self, listed: &[&str], place: usize) {
        for Name { text, span } in
            self.marked_functions().into_iter().filter(|name| !listed.contains(&name.text))
        {
            let note = Finding::compile_note(format!(
                "`{text}` does not run, because no `#pragma kernel` line names it."
            ));
            let edit = TextEdit::replace(Span::at(place), format!("#pragma kernel {text}\n"));
            self.add_finding(note.at(span).with_fix("Add the line", vec![edit]));
        }
    }

    pub fn kernel(&mut self, name: Name<'a>) -> Option<Kernel> {
        let overloads = self.functions.get(name.text).into_iter().flatten();
        let defined = overloads.filter_map(|&index| Some((index, self.overloads[index].definition?)));
        let Some((overload, (function, position))) = defined
            .max_by_key(|(_, (own, _))| (own.name.span == name.span, own.attribute("numthreads").is_some()))
        else {
            let near =
                threadlens_sketch::nearest(name.text, self.marked_functions().iter().map(|name| name.text));
            let hint = near.map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default();
            self.add_finding(warning(
                name.span,
                format!("`#pragma kernel` names `{}`, but there is no such function.{hint}", name.text),
            ));
            return None;
        };
        self.frame = Frame { path: function.name.text, position, ..Frame::default() };
        let kernel = self.group_size(function).and_then(|group_size| {
            let function = self.check_body(overload, name.span, Self::bind_thread_ids)?;
            Ok(Kernel { name: name.text.to_owned(), function, group_size })
        });
        kernel.map_err(|error| self.report(error)).ok()
    }

    fn group_size(&mut self, function: &'a ast::Function<'a>) -> Result<GroupSize> {
        let name = function.name;
        let attribute = function.attribute("numthreads").ok_or_else(|| {
            Error::new(
                name.span,
                format!(
                    "The kernel `{}` needs a group size above it, such as `[numthreads(8, 8, 1)]`.",
                    name.text
                ),
            )
        })?;
        if attribute.arguments.len() != 3 {
            return Err(Error::new(
                attribute.span,
                "`numthreads` takes three numbers, as in `[numthreads(64, 1, 1)]`.",
            ));
        }
        let (mut value, mut axes) = ([1; 3], Vec::new());
        for (argument, length) in attribute.arguments.iter().zip(&mut value) {
            *length = self.constant_number(argument, "A group's size")? as u32;
            if *length == 0 {
                return Err(Error::new(argument.span, "A group needs at least one thread along each axis."));
            }
            let digits = self.digits(argument).unwrap_or(argument.span);
            axes.push(GroupAxis { argument: argument.span, digits, override_name: None });
        }
        Ok(GroupSize { value, span: attribute.span, axes })
    }

    /// The digits of the literal that an expression is or names, through macros and constants.
    pub(super) fn digits(&self, expr: &ast::Expr) -> Option<Span> {
        match &expr.kind {
            ExprKind::Number { text, origin } if !origin.is_empty() && origin.range().len() == text.len() => {
                let suffix = crate::lex::integer(text)?.1;
                Some(Span { end: origin.end - suffix.len() as u32, ..*origin })
            }
            ExprKind::Cast(_, _, inner) => self.digits(inner),
            ExprKind::Name(name) => match self.global_symbol(name)? {
                Symbol::Global(id) => match self.program.module.globals[id].kind {
                    GlobalKind::Constant { digits, .. } => digits,
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }

    fn bind_thread_ids(
        &mut self,
        function: &'a ast::Function<'a>,
        signature: &Signature,
    ) -> Result<Vec<LocalId>> {
        if signature.result != Type::Void {
            return Err(Error::new(
                function.result.name.span,
                "A kernel returns `void`. It gives its results by writing to resources.",
            ));
        }
        // WGSL cannot call an entry point, so it must never be merged with the function of its name.
        self.add_local(Local::default());
        let mut inputs = Vec::new();
        for (parameter, ty) in function.parameters.iter().zip(&signature.parameters) {
            if super::mesh::has_role(parameter) {
                continue;
            }
            let Name { text, span } = parameter.name;
            let value = match (ty, parameter.semantic) {
                (Type::Struct(structure), None) => self.build(ty, span, |checker, index| {
                    let field = &structure.fields[index as usize];
                    checker.thread_id(
                        &field.name,
                        field.semantic.as_deref(),
                        &field.ty,
                        field.span,
                        &mut inputs,
                    )
                })?,
                (_, semantic) => {
                    let (known, place) = (inputs.len(), semantic.map_or(span, |semantic| semantic.span));
                    let value =
                        self.thread_id(text, semantic.map(|semantic| semantic.text), ty, place, &mut inputs)?;
                    if let Some(&input) =
                        inputs.get(known).filter(|&&input| self.frame.locals[input].ty == *ty)
                    {
                        let built_in = self.frame.locals[input].built_in;
                        self.frame.locals[input] =
                            Local { built_in, ..declared_local(parameter, ty.clone()) };
                        self.bind(parameter.name, Symbol::Local(input))?;
                        continue;
                    }
                    value
                }
            };
            let local = self.add_local(declared_local(parameter, ty.clone()));
            self.push(StatementKind::Declare(local, Some(value)), parameter.span);
            self.bind(parameter.name, Symbol::Local(local))?;
        }
        self.bind_mesh(function, signature, &mut inputs)?;
        Ok(inputs)
    }

    /// The ID that a semantic names, as a `ty`. Adds its built-in to `inputs`.
    pub(super) fn thread_id(
        &mut self,
        name: &str,
        semantic: Option<&str>,
        ty: &Type,
        span: Span,
        inputs: &mut Vec<LocalId>,
    ) -> Result<Expr> {
        let known = SEMANTICS
            .iter()
            .find(|(known, ..)| semantic.is_some_and(|semantic| semantic.eq_ignore_ascii_case(known)));
        let &(_, built_in, length, _) = known.ok_or_else(|| {
            let names = SEMANTICS.map(|(name, ..)| name);
            let message = format!(
                "A kernel's parameter such as `{name}` must be followed by one of `: {}`.",
                names.join("`, `: ")
            );
            Error::new(span, message).suggesting(semantic.unwrap_or_default(), names)
        })?;
        let input = inputs
            .iter()
            .copied()
            .find(|&input| self.frame.locals[input].built_in == Some(built_in))
            .unwrap_or_else(|| {
                let ty = Type::Vector(Scalar::Uint, length);
                inputs.push(self.add_local(Local {
                    name: built_in.to_owned(),
                    ty,
                    built_in: Some(built_in),
                    ..Local::default()
                }));
                inputs[inputs.len() - 1]
            });
        self.convert(self.local(input, span), ty)
    }
}

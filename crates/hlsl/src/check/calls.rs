//! Choosing an overload, and passing arguments to it.

use threadlens_plan::Span;

use super::Checker;
use super::convert::{SAME_SHAPE, distance};
use super::functions::is_output;
use crate::ast::{self, Name};
use crate::error::{Error, Result};
use crate::intrinsics;
use crate::ir::{Expr, Op};
use crate::types::Type;

impl<'a> Checker<'_, 'a> {
    pub(super) fn call(
        &mut self,
        name: Name<'a>,
        arguments: &'a [ast::Expr<'a>],
        span: Span,
    ) -> Result<Expr> {
        let overloads =
            self.in_namespaces(name.text, |name| self.visible_overloads(name)).unwrap_or_default();
        let intrinsic = intrinsics::find(name.text);
        if overloads.is_empty() {
            match intrinsic {
                Some(intrinsic) => intrinsic.check_support(self.is_in_pixel_shader, name.span)?,
                None => return Err(self.unknown_function(name)),
            }
        }
        let values = self.operands(arguments, true)?;
        let best = self.best_overload(&overloads, &values);
        // The user's overloads of an intrinsic join it, and win only where they suit at least as well.
        let is_beaten = |&(overload, cost): &(usize, u32)| {
            cost > SAME_SHAPE
                || (cost > 0 && self.overloads[overload].declaration.name.text == self.frame.path)
        };
        match (best, intrinsic.filter(|intrinsic| overloads.is_empty() || intrinsic.takes(values.len()))) {
            (best, Some(intrinsic)) if best.as_ref().is_none_or(is_beaten) => {
                self.intrinsic(intrinsic, values, span)
            }
            (Some((overload, _)), _) => {
                let this = self.frame.this.map(|this| self.local(this, name.span));
                self.call_overload(overload, this, values, span)
            }
            (None, _) => Err(self.no_overload(name, &overloads, &values, span)),
        }
    }

    pub(super) fn call_method(
        &mut self,
        object: Expr,
        name: Name<'a>,
        values: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let overloads = self.functions.get(format!("{}::{}", object.ty, name.text).as_str()).cloned();
        let overloads = overloads.ok_or_else(|| {
            Error::new(name.span, format!("`{}` has no method `{}`.", object.ty, name.text))
        })?;
        match self.best_overload(&overloads, &values) {
            Some((overload, _)) => self.call_overload(overload, Some(object), values, span),
            None => Err(self.no_overload(name, &overloads, &values, span)),
        }
    }

    fn visible_overloads(&self, name: &str) -> Option<Vec<usize>> {
        let is_visible = |&index: &usize| {
            let overload = &self.overloads[index];
            overload.position <= self.frame.position
                || overload.signature.as_ref().is_ok_and(|signature| signature.owner.is_some())
        };
        Some(self.functions.get(name)?.iter().copied().filter(is_visible).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    }

    fn unknown_function(&self, Name { text, span }: Name) -> Error {
        if self.functions.contains_key(text) {
            return Error::new(
                span,
                format!("`{text}` is declared further down. Move it above the function that calls it."),
            );
        }
        match intrinsics::from_other_languages(text) {
            Some(ours) => {
                Error::new(span, format!("There is no function called `{text}`. In HLSL it is `{ours}`."))
            }
            None => self.unknown(text, span, "function", intrinsics::all().map(|intrinsic| intrinsic.name)),
        }
    }

    /// The overload that needs the least conversion, and how much that is.
    fn best_overload(&mut self, overloads: &[usize], values: &[Expr]) -> Option<(usize, u32)> {
        self.program.work += overloads.len() / 8;
        let cost = |index: usize| {
            let overload = &self.overloads[index];
            let (types, written) =
                (&overload.signature.as_ref().ok()?.parameters, &overload.declaration.parameters);
            if !written.get(values.len()..)?.iter().all(|left_out| left_out.initialiser.is_some()) {
                return None;
            }
            let costs = values.iter().zip(types).zip(written).map(|((value, ty), parameter)| {
                match (parameter.ty.has("out"), parameter.ty.has("in")) {
                    (true, false) => distance(ty, &value.ty),
                    _ if is_output(parameter) => Some(distance(ty, &value.ty)? + distance(&value.ty, ty)?),
                    _ => distance(&value.ty, ty),
                }
            });
            // Values are all 32 bits wide, so of overloads that differ only in precision the widest fits.
            let narrow = written.iter().filter(|parameter| {
                parameter.ty.name.text.starts_with(['h', 'm']) || parameter.ty.name.text.starts_with("fixed")
            });
            Some((costs.map(|cost| cost.map(u64::from)).sum::<Option<u64>>()?, narrow.count(), index))
        };
        overloads
            .iter()
            .filter_map(|&index| cost(index))
            .min()
            .map(|(cost, _, index)| (index, cost.min(u32::MAX.into()) as u32))
    }

    fn no_overload(&self, name: Name, overloads: &[usize], values: &[Expr], span: Span) -> Error {
        let list = |types: &mut dyn Iterator<Item = &Type>| {
            format!("({})", types.map(Type::to_string).collect::<Vec<_>>().join(", "))
        };
        let mut accepted = Vec::new();
        for &index in overloads.iter().take(6) {
            match &self.overloads[index].signature {
                Ok(signature) => accepted.push(list(&mut signature.parameters.iter())),
                Err(error) => return error.clone(),
            }
        }
        let given = list(&mut values.iter().map(|value| &value.ty));
        Error::new(span, format!("`{}` takes `{}`, not `{given}`.", name.text, accepted.join("` or `")))
    }

    fn call_overload(
        &mut self,
        overload: usize,
        this: Option<Expr>,
        mut values: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let (declaration, signature) =
            (self.overloads[overload].declaration, self.overloads[overload].signature.clone()?);
        for default in
            declaration.parameters[values.len()..].iter().flat_map(|parameter| &parameter.initialiser)
        {
            // The caller's own variables are out of a default's sight.
            let scope = std::mem::take(&mut self.frame.scope);
            let value = self.expression(default);
            self.frame.scope = scope;
            values.push(value.and_then(|value| self.convert(value, &signature.parameters[values.len()]))?);
        }
        let is_resource = |value: &mut Expr| value.ty.object().is_some();
        let resources = values.extract_if(.., is_resource).filter_map(|resource| resource.global()).collect();
        let id = self.instance(overload, resources, span)?;
        let written =
            declaration.parameters.iter().zip(&signature.parameters).filter(|(_, ty)| ty.object().is_none());
        let mut reads: Vec<bool> =
            written.map(|(parameter, _)| !parameter.ty.has("out") || parameter.ty.has("in")).collect();
        if let Some(owner) = &signature.owner {
            let message = || format!("`{}` is a method, so call it on a `{owner}`.", declaration.name.text);
            values
                .insert(0, this.filter(|this| this.ty == *owner).ok_or_else(|| Error::new(span, message()))?);
            reads.insert(0, true);
        }

        let function = &self.program.module.functions[id];
        let has_effects = function.has_effects;
        let parameters = function.parameters.iter().map(|&id| &function.locals[id]);
        let passing: Vec<Passing> = (parameters.zip(reads))
            .map(|(local, is_read)| Passing { ty: local.ty.clone(), is_read, is_written: local.is_pointer })
            .collect();
        let (arguments, copies) = self.pass(values, &passing)?;
        let mut call = Expr::new(Op::Call(id), arguments, signature.result.clone(), span);
        call.has_effects |= has_effects;
        self.frame.has_effects |= has_effects;
        if call.ty == Type::Void {
            self.discard(std::mem::replace(&mut call, Expr::void(span)));
        } else if !copies.is_empty() {
            call = self.save(call);
        }
        copies.into_iter().try_for_each(|(target, copy)| self.store_converted(target, copy, span))?;
        Ok(call)
    }

    /// HLSL copies `out` and `inout` arguments in and out. A local that is passed once can go by
    /// pointer, since nothing else can see it meanwhile.
    fn pass(&mut self, mut values: Vec<Expr>, passing: &[Passing]) -> Result<(Vec<Expr>, Vec<CopyOut>)> {
        let written_roots: Vec<Op> = (values.iter().zip(passing))
            .filter(|(_, how)| how.is_written)
            .map(|(value, _)| value.root().op)
            .collect();
        let goes_by_pointer = |value: &Expr, how: &Passing| {
            matches!(value.op, Op::Local(_))
                && value.ty == how.ty
                && written_roots.iter().filter(|&&root| root == value.op).count() == 1
        };
        let has_copies =
            values.iter().zip(passing).any(|(value, how)| how.is_written && !goes_by_pointer(value, how));
        let keeps_order = has_copies && values.iter().any(|value| value.has_effects);
        let (mut arguments, mut copies) = (Vec::new(), Vec::new());
        for (mut value, how) in values.drain(..).zip(passing) {
            let span = value.span;
            if !how.is_written {
                let value = self.convert(value, &how.ty)?;
                arguments.push(if keeps_order { self.save(value) } else { value });
                continue;
            }
            if !goes_by_pointer(&value, how) {
                self.pin_indices(&mut value, true);
                let first = how.is_read.then(|| self.convert(value.clone(), &how.ty)).transpose()?;
                let copy = self.temporary(how.ty.clone(), first, span);
                copies.push((std::mem::replace(&mut value, copy.clone()), copy));
            }
            // The change happens in the call, not here.
            self.mark_written(&value)?;
            self.frame.changes -= 1;
            arguments.push(Expr::new(Op::AddressOf, vec![value], how.ty.clone(), span));
        }
        Ok((arguments, copies))
    }
}

/// An argument, and the copy that the function writes to.
type CopyOut = (Expr, Expr);

struct Passing {
    ty: Type,
    is_read: bool,
    is_written: bool,
}

//! Puts probes in the code, and describes their sites and the variables that the debugger shows.

use std::rc::Rc;

use naga::{Block, Expression, Statement, TypeInner};
use threadlens_plan::{Form, Format, Scalar};

use super::pointer::{Pointer, Step};
use super::texture::Texel;
use super::{Expr, Item, Kept, Result, Translator, VariableKey};
use crate::ir::{LocalId, Memory, Op, Region, Value};

use crate::machine::Probe;
use crate::{AccessKind, AccessSite, Place, Site, SiteId, SiteKind, Variable, VariableKind};

impl Translator<'_> {
    /// A new site at the place at hand.
    pub(super) fn site(&mut self, kind: SiteKind) -> SiteId {
        let ((span, source), caller) = (self.spans(), self.frame.caller);
        let sites = &mut self.out.info.sites;
        let (is_generated, source) = (source.is_none(), source.or_else(|| sites[caller?].source));
        sites.push(Site { kind, span, source, is_generated, function: self.frame.name.clone(), caller });
        sites.len() - 1
    }

    pub(super) fn report_flow(&mut self, probe: Probe, site: SiteId) {
        if self.request.probes.flow {
            self.b.push(Op::Probe(probe, site), &[]);
        }
    }

    pub(super) fn report_statement(&mut self, span: naga::Span) {
        self.span = span;
        let site = self.site(SiteKind::Statement);
        self.report_flow(Probe::Statement, site);
    }

    pub(super) fn report_branch(&mut self, expression: Expr, condition: Value) {
        if self.request.probes.flow {
            let own = self.frame.function.expressions.get_span(expression);
            if own.to_range().zip(self.span.to_range()).is_none_or(|(own, whole)| own.start >= whole.start) {
                self.span = own;
            }
            let site = self.site(SiteKind::Branch);
            self.b.push(Op::Probe(Probe::Branch, site), &[condition]);
        }
    }

    /// naga cuts a statement of the source into several. This finds where in a block each begins, with
    /// its span, if anyone is to be told.
    pub(super) fn source_statements(&self, block: &Block) -> Vec<(usize, naga::Span)> {
        let (mut found, mut start, mut pieces) = (Vec::new(), 0, naga::Span::UNDEFINED);
        let function = self.frame.function;
        let is_named = |expression: Expr| function.named_expressions.contains_key(&expression);
        for (index, (statement, &span)) in block.span_iter().enumerate().filter(|_| self.request.probes.flow)
        {
            pieces.subsume(span);
            let whole = match *statement {
                Statement::Block(_) | Statement::Loop { .. } => naga::Span::UNDEFINED,
                Statement::If { ref accept, ref reject, .. }
                    if self.short_circuit(accept, reject).is_some() =>
                {
                    continue;
                }
                Statement::Emit(ref range) if !range.clone().any(is_named) => continue,
                Statement::Call { result: Some(result), .. }
                | Statement::Atomic { result: Some(result), .. }
                | Statement::WorkGroupUniformLoad { result, .. }
                | Statement::SubgroupBallot { result, .. }
                | Statement::SubgroupGather { result, .. }
                | Statement::SubgroupCollectiveOperation { result, .. }
                    if !is_named(result) && self.frame.info[result].ref_count > 0 =>
                {
                    continue;
                }
                _ => pieces,
            };
            found.extend(whole.is_defined().then_some((start, whole)));
            (start, pieces) = (index + 1, naga::Span::UNDEFINED);
        }
        found.extend(pieces.is_defined().then_some((start, pieces)));
        found
    }

    pub(super) fn report_load(&mut self, pointer: &Pointer, ty: &TypeInner, values: &[Value]) {
        let kind = if matches!(ty, TypeInner::Atomic(_)) { AccessKind::AtomicLoad } else { AccessKind::Load };
        self.report_access(kind, pointer, ty, values);
    }

    pub(super) fn report_access(
        &mut self,
        kind: AccessKind,
        pointer: &Pointer,
        ty: &TypeInner,
        values: &[Value],
    ) {
        if !self.request.probes.memory {
            return;
        }
        let mut bounds: Vec<_> = pointer.steps.iter().map(|step| step.index).collect();
        bounds.extend(pointer.steps.iter().map(|step| self.b.word(step.count)));
        let shape = (self.types.size(ty, pointer.layout()), self.types.scalars(ty, pointer.layout()));
        self.report(kind, pointer, shape, values, &bounds);
    }

    pub(super) fn report_texel(&mut self, kind: AccessKind, format: Format, texel: &Texel, values: &[Value]) {
        if self.request.probes.memory {
            let channels = if kind.is_atomic() { 1 } else { 4 };
            let shape = (format.texel_bytes() as u32, vec![(0, format.kind().scalar()); channels]);
            self.report(kind, &texel.pointer, shape, values, [texel.position, texel.extent].as_flattened());
        }
    }

    /// `bounds` are the indices and then their lengths.
    fn report(
        &mut self,
        kind: AccessKind,
        pointer: &Pointer,
        (size, scalars): (u32, Vec<(u32, Scalar)>),
        values: &[Value],
        bounds: &[Value],
    ) {
        let (place, name) = (self.place(pointer), pointer.name.clone());
        let form = if let Some(Place::Resource(id)) = place {
            Some(&self.request.plan.resources[id].form)
        } else {
            None
        };
        // Where no other thread can write, only an index that is out of range is worth an event.
        let is_shared = place.is_some() && !matches!(form, Some(Form::Uniform(_)));
        if !is_shared && bounds.is_empty() {
            return;
        }
        let has_signed_index = pointer.steps.last().is_some_and(|step| step.is_signed);
        let site = self.site(SiteKind::Access(AccessSite {
            kind,
            place,
            name,
            size,
            scalars,
            has_signed_index,
            is_idle: Vec::new(),
        }));
        let Step { index, stride, count, .. } = self.locate(pointer);
        let region = Region {
            memory: pointer.root.memory,
            offset: pointer.offset,
            stride,
            limit: count,
            words: 1,
            width: 1,
        };
        let probe = Probe::Access {
            region,
            axes: bounds.len() / 2,
            is_texel: matches!(form, Some(Form::Texture(_))),
        };
        self.b.push(
            Op::Probe(probe, site),
            &[&[index][..], bounds, if is_shared { values } else { &[] }].concat(),
        );
    }

    fn place(&self, pointer: &Pointer) -> Option<Place> {
        match pointer.root.memory {
            Memory::Resource(id) => Some(Place::Resource(id)),
            Memory::Shared(index) => Some(Place::Shared(index)),
            Memory::Tables | Memory::Local(_) => None,
        }
    }

    /// The local in which the debugger finds the variable at hand, if it is to be shown.
    pub(super) fn keep(
        &mut self,
        name: &Rc<str>,
        kind: VariableKind,
        key: VariableKey,
        ty: &TypeInner,
    ) -> Result<Option<LocalId>> {
        if !self.request.probes.variables {
            return Ok(None);
        }
        let key = (self.frame.name.clone(), key);
        if let Some(kept) = self.kept.get(&key) {
            return Ok(Some(kept.value));
        }
        let ((span, source), function) =
            (self.spans(), Some(key.0.clone()).filter(|_| kind != VariableKind::Private));
        let kept = Kept { value: self.b.local(self.length(ty)?, true), is_declared: self.b.local(1, true) };
        self.out.info.variables.push(Variable {
            name: name.clone(),
            kind,
            function,
            ty: self.types.describe(ty),
            span,
            source,
        });
        self.out.kept.push(kept);
        self.kept.insert(key, kept);
        Ok(Some(kept.value))
    }

    /// Keeps the value of a `let` or a parameter.
    pub(super) fn keep_named(&mut self, expression: Expr, item: &Item) -> Result<()> {
        let function = self.frame.function;
        // naga gives the name "phony" to what is assigned to `_`.
        if self.request.probes.variables
            && let Item::Values(values) = item
            && let Some(name) = function.named_expressions.get(&expression).filter(|name| *name != "phony")
        {
            let is_parameter = matches!(function.expressions[expression], Expression::FunctionArgument(_));
            let kind = if is_parameter { VariableKind::Parameter } else { VariableKind::Let };
            self.span = function.expressions.get_span(expression);
            self.variable(
                name.as_str().into(),
                kind,
                VariableKey::Named(expression.index()),
                self.type_of(expression),
                Some(values),
            )?;
        }
        Ok(())
    }

    /// Keeps the parameters, and each `let` of a constant.
    pub(super) fn keep_what_is_never_emitted(&mut self) -> Result<()> {
        let function = self.frame.function;
        for &expression in function.named_expressions.keys() {
            let is_value = self.type_of(expression).is_constructible(&self.module.types);
            if self.request.probes.variables && is_value && function.expressions[expression].needs_pre_emit()
            {
                let item = self.item(expression)?;
                self.keep_named(expression, &item)?;
            }
        }
        Ok(())
    }
}

//! Replaces calls with constant arguments that naga cannot evaluate by their values.
//!
//! naga evaluates the arguments, in a small module of the declarations that they depend on.

use std::collections::BTreeMap;
use std::fmt::Write;

use naga::{Expression, FastHashSet, Handle, Literal, Module, TypeInner};
use threadlens_plan::{Span, TextEdit};
use threadlens_sketch::{MAX_TEXT_BYTES, apply};

use super::evaluate::{Value, evaluate, is_missing};
use super::{Rewritten, edited};
use crate::lower::read;
use crate::reflect::scalar;
use crate::syntax::{DeclId, DeclKind, ExprId, ExprKind, Tree, parse};
use crate::writer::GENERATED;

struct Folder<'a> {
    tree: &'a Tree<'a>,
    /// The outermost calls whose values are known, by where they start.
    folded: BTreeMap<u32, TextEdit>,
    /// How much more text naga may be given.
    budget: usize,
}

pub(super) fn fold(tree: &Tree) -> Option<Rewritten> {
    let is_constant =
        |decl: DeclId| matches!(tree[decl].kind, DeclKind::Const | DeclKind::Alias | DeclKind::Struct(_));
    let is_wanted = |id: ExprId| {
        tree.builtin_call(id).is_some_and(|(name, _)| is_missing(name))
            && tree.exprs_in(tree[id].span).filter_map(|(part, _)| tree.target(part)).all(is_constant)
    };
    tree.exprs().find(|&(id, _)| is_wanted(id))?;
    let mut folder = Folder { tree, folded: BTreeMap::new(), budget: MAX_TEXT_BYTES };
    for decl in tree.dependency_order().ok()? {
        for (call, expr) in tree.exprs_in(tree[decl].span).filter(|&(id, _)| is_wanted(id)) {
            if let Some(value) = folder.call(call) {
                folder.folded.retain(|_, inner| !expr.span.contains(inner.span));
                folder.folded.insert(expr.span.start, TextEdit::replace(expr.span, value.to_string()));
            }
        }
    }
    edited(tree, folder.folded.into_values().collect())
}

impl Folder<'_> {
    fn call(&mut self, call: ExprId) -> Option<Value> {
        let tree = self.tree;
        let ExprKind::Call { callee, arguments } = &tree[call].kind else { return None };
        let (name, template) = tree.predeclared(*callee)?;
        // A bitcast's target is read from its zero value, and an abstract integer may need all 32 bits.
        let target = template.first().map(|&ty| (ty, "", "()"));
        let mut values = Vec::new();
        for (expr, before, after) in
            target.into_iter().chain(arguments.iter().map(|&argument| (argument, "", "")))
        {
            values.push(self.value(expr, before, after).or_else(|| self.value(expr, "u32(", ")"))?);
        }
        evaluate(name, &values)
    }

    fn value(&mut self, expr: ExprId, before: &str, after: &str) -> Option<Value> {
        let tree = self.tree;
        self.budget = self.budget.checked_sub(1000)?;
        let written = format!("{before}{}{after}", self.text(tree[expr].span));
        let mut text = format!(
            "enable f16; const {GENERATED}constant = {written}; var<private> {GENERATED}value = {written};"
        );
        for decl in self.dependencies(tree[expr].span) {
            _ = write!(text, "{};", self.text(tree[decl].span));
        }
        self.budget = self.budget.saturating_sub(text.len());
        let module = read(&parse(&text)).ok()?;
        let (_, variable) = module.global_variables.iter().next_back()?;
        let inner = &module.types[variable.ty].inner;
        let (columns, rows) = match *inner {
            TypeInner::Vector { size, .. } => (1, size as usize),
            TypeInner::Matrix { columns, rows, .. } => (columns as usize, rows as usize),
            _ => (1, 1),
        };
        // naga keeps no constant of an abstract type.
        let name = format!("{GENERATED}constant");
        let is_abstract = module.constants.iter().all(|(_, constant)| constant.name.as_ref() != Some(&name));
        let lanes = numbers(&module, variable.init?).filter(|lanes| lanes.len() == columns * rows)?;
        Some(Value { scalar: scalar(inner.scalar()?)?, is_abstract, columns, lanes })
    }

    /// Every declaration that the code at `span` depends on, local constants too.
    fn dependencies(&self, span: Span) -> FastHashSet<DeclId> {
        let (mut found, mut waiting) = (FastHashSet::default(), vec![span]);
        while let Some(span) = waiting.pop() {
            let named = self.tree.exprs_in(span).filter_map(|(id, _)| self.tree.target(id));
            waiting.extend(named.filter(|&decl| found.insert(decl)).map(|decl| self.tree[decl].span));
        }
        found
    }

    /// The code at `span` with the known values put in, and locals renamed to stand at module scope.
    fn text(&self, span: Span) -> String {
        let tree = self.tree;
        let uses = tree.exprs_in(span).filter_map(|(id, expr)| Some((tree.target(id)?, expr.span)));
        let locals = uses.chain(tree.decls_in(span).map(|(id, decl)| (id, decl.name)));
        let mut edits: Vec<_> = (locals
            .filter(|&(decl, _)| !tree[decl].is_global && matches!(tree[decl].kind, DeclKind::Const)))
        .map(|(decl, name)| TextEdit::replace(name, format!("{GENERATED}{}", decl.index())))
        .chain(self.folded.range(span.start..span.end).map(|(_, edit)| edit.clone()))
        .filter(|edit| span.contains(edit.span))
        .collect();
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by(|inner, outer| inner.span.start < outer.span.end);
        for edit in &mut edits {
            edit.span = Span { start: edit.span.start - span.start, end: edit.span.end - span.start };
        }
        apply(tree.slice(span), &edits)
    }
}

/// The scalars of an evaluated scalar, vector or matrix.
pub(crate) fn numbers(module: &Module, expression: Handle<Expression>) -> Option<Vec<f64>> {
    Some(match module.global_expressions[expression] {
        Expression::Literal(Literal::Bool(value)) => vec![value.into()],
        Expression::Literal(Literal::U32(value)) => vec![value.into()],
        Expression::Literal(Literal::I32(value)) => vec![value.into()],
        Expression::Literal(Literal::F32(value)) => vec![value.into()],
        Expression::Literal(Literal::F16(value)) => vec![value.into()],
        Expression::Constant(constant) => numbers(module, module.constants[constant].init)?,
        Expression::Splat { size, value } => numbers(module, value)?.repeat(size as usize),
        Expression::Compose { ty, ref components } if module.types[ty].inner.scalar().is_some() => {
            components.iter().map(|&part| numbers(module, part)).collect::<Option<Vec<_>>>()?.concat()
        }
        Expression::ZeroValue(ty) => match module.types[ty].inner {
            TypeInner::Scalar(_) => vec![0.0],
            TypeInner::Vector { size, .. } => vec![0.0; size as usize],
            TypeInner::Matrix { columns, rows, .. } => vec![0.0; columns as usize * rows as usize],
            _ => return None,
        },
        _ => return None,
    })
}

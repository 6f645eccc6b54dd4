//! The variables that a debugger can show.

use threadlens_plan::Span;

use crate::syntax::{DeclKind, parse};
use crate::writer::GENERATED;

#[derive(Clone, Debug, PartialEq)]
pub struct ScopedVariable {
    pub name: String,
    pub kind: VariableKind,
    /// The identifier that declares it.
    pub declaration: Span,
    /// Where it can be named, unless a variable with a smaller scope hides it.
    pub scope: Span,
    /// The function that it belongs to, or `None` at module scope.
    pub function: Option<String>,
    /// Its type, where that is written.
    pub type_name: Option<String>,
    pub initialiser: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Parameter,
    Let,
    Var,
    Const,
    Override,
}

/// In source order, without those that rewrites declare. Given [`crate::Lowered::wgsl`], the spans
/// agree with naga's.
pub fn variables(wgsl: &str) -> Vec<ScopedVariable> {
    let tree = parse(wgsl);
    let own = tree.decls().filter(|&(id, _)| !tree.name(id).starts_with(GENERATED));
    let variables = own.filter_map(|(id, decl)| {
        let kind = match decl.kind {
            DeclKind::Parameter => VariableKind::Parameter,
            DeclKind::Let => VariableKind::Let,
            DeclKind::Var { .. } => VariableKind::Var,
            DeclKind::Const => VariableKind::Const,
            DeclKind::Override => VariableKind::Override,
            _ => return None,
        };
        let function = tree.global_around(decl.name).filter(|_| !decl.is_global);
        Some(ScopedVariable {
            name: tree.name(id).to_owned(),
            kind,
            declaration: decl.name,
            scope: decl.scope,
            function: function.map(|function| tree.name(function).to_owned()),
            type_name: decl.ty.map(|ty| tree.source(ty).to_owned()),
            initialiser: decl.initialiser.map(|value| tree[value].span),
        })
    });
    variables.collect()
}

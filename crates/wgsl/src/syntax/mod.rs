//! WGSL's syntax tree, with byte spans and resolved names.
//!
//! Any text gives a tree: what cannot be read is skipped, and listed in [`Tree::errors`]. Nesting is
//! bounded, so code may recurse over statements and expressions. Rewrites are text edits at the spans.

mod declarations;
mod expressions;
pub mod lexer;
mod nodes;
mod order;
mod parser;
mod statements;

use std::ops::Index;

use threadlens_plan::{Finding, Span};

pub use nodes::*;
pub(crate) use parser::KEYWORDS;
pub use parser::parse;

#[derive(Clone, Debug, Default)]
pub struct Tree<'a> {
    pub text: &'a str,
    pub directives: Vec<Directive>,
    /// The module's declarations, in source order.
    pub globals: Vec<DeclId>,
    pub comments: Vec<Span>,
    /// Byte-order marks, no-break spaces and the like outside comments. They are read as blanks,
    /// which no browser does.
    pub odd_spaces: Vec<Span>,
    /// In the order of the text. Those after the first often follow from it.
    pub errors: Vec<Finding>,
    // Each arena is sorted by where its nodes end, so children come before their parents.
    decls: Vec<Decl>,
    stmts: Vec<Stmt>,
    exprs: Vec<Expr>,
}

macro_rules! arena {
    ($id:ident, $node:ident, $field:ident, $within:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(u32);

        impl $id {
            /// Counts from zero, for tables with one entry a node.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Tree<'_> {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$field[id.index()]
            }
        }

        impl Tree<'_> {
            /// Every such node at any depth, children before their parents.
            pub fn $field(&self) -> impl DoubleEndedIterator<Item = ($id, &$node)> + ExactSizeIterator {
                self.$field.iter().enumerate().map(|(index, node)| ($id(index as u32), node))
            }

            /// Those that lie within `span`, children before their parents.
            pub fn $within(&self, span: Span) -> impl DoubleEndedIterator<Item = ($id, &$node)> {
                let first = self.$field.partition_point(|node| node.span.end < span.start);
                let last = self.$field.partition_point(|node| node.span.end <= span.end);
                (first..last)
                    .map(|index| ($id(index as u32), &self.$field[index]))
                    .filter(move |(_, node)| node.span.start >= span.start)
            }
        }
    };
}

arena!(DeclId, Decl, decls, decls_in);
arena!(StmtId, Stmt, stmts, stmts_in);
arena!(ExprId, Expr, exprs, exprs_in);

impl<'a> Tree<'a> {
    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// The expression as it is written.
    pub fn source(&self, expr: ExprId) -> &'a str {
        self.slice(self[expr].span)
    }

    pub fn name(&self, decl: DeclId) -> &'a str {
        self.slice(self[decl].name)
    }

    pub fn global(&self, name: &str) -> Option<DeclId> {
        self.globals.iter().copied().find(|&decl| self.name(decl) == name)
    }

    /// The module-scope declaration that contains `span`.
    pub fn global_around(&self, span: Span) -> Option<DeclId> {
        let after = self.globals.partition_point(|&decl| self[decl].span.start <= span.start);
        self.globals[..after].last().copied().filter(|&decl| self[decl].span.contains(span))
    }

    pub fn functions(&self) -> impl Iterator<Item = (DeclId, &Function)> {
        self.globals.iter().filter_map(|&decl| Some((decl, self[decl].function()?)))
    }

    pub fn compute_entries(&self) -> impl Iterator<Item = DeclId> {
        self.functions()
            .map(|(decl, _)| decl)
            .filter(|&decl| self.attribute(&self[decl].attributes, "compute").is_some())
    }

    pub fn attribute<'t>(&self, attributes: &'t [Attribute], name: &str) -> Option<&'t Attribute> {
        attributes.iter().find(|attribute| self.slice(attribute.name) == name)
    }

    /// The first argument of a declaration's attribute, such as the value in `@builtin(…)`.
    pub fn attribute_argument(&self, decl: DeclId, name: &str) -> Option<ExprId> {
        self.attribute(&self[decl].attributes, name)?.arguments.first().copied()
    }

    /// The user's declaration that an expression names.
    pub fn target(&self, expr: ExprId) -> Option<DeclId> {
        match self[expr].kind {
            ExprKind::Name { decl, .. } => decl,
            _ => None,
        }
    }

    /// The name and template list of an expression that names nothing of the user's: a built-in
    /// function, type or enumerant, or a mistake.
    pub fn predeclared(&self, expr: ExprId) -> Option<(&'a str, &[ExprId])> {
        match &self[expr].kind {
            ExprKind::Name { name, template, decl: None } => Some((self.slice(*name), template)),
            _ => None,
        }
    }

    /// The name and arguments of a call to a built-in function or constructor.
    pub fn builtin_call(&self, expr: ExprId) -> Option<(&'a str, &[ExprId])> {
        let ExprKind::Call { callee, arguments } = &self[expr].kind else { return None };
        Some((self.predeclared(*callee)?.0, arguments))
    }

    pub fn without_parentheses(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Parenthesised(inner) = self[expr].kind {
            expr = inner;
        }
        expr
    }

    /// The declaration that a place or pointer such as `&(*p).a[i]` starts from.
    pub fn root(&self, expr: ExprId) -> Option<DeclId> {
        match self[expr].kind {
            ExprKind::Parenthesised(base)
            | ExprKind::Index { base, .. }
            | ExprKind::Member { base, .. }
            | ExprKind::Unary(UnaryOp::AddressOf | UnaryOp::Dereference, base) => self.root(base),
            _ => self.target(expr),
        }
    }

    /// The type that a type expression stands for, through aliases.
    pub fn without_aliases(&self, ty: ExprId) -> ExprId {
        let aliased = |&ty: &ExprId| {
            self.target(ty).map(|decl| &self[decl]).filter(|decl| matches!(decl.kind, DeclKind::Alias))?.ty
        };
        std::iter::successors(Some(ty), aliased).take(order::MAX_DEPENDENCY_DEPTH).last().unwrap_or(ty)
    }

    /// The name and template list of the built-in type that a declaration is written with.
    pub fn type_name(&self, decl: DeclId) -> Option<(&'a str, &[ExprId])> {
        self.predeclared(self.without_aliases(self[decl].ty?))
    }

    /// Whether a parameter or a `let` is a pointer. A tree with syntax errors may miss some.
    pub fn is_pointer(&self, decl: DeclId) -> bool {
        self[decl].holds_address || self.type_name(decl).is_some_and(|(name, _)| name == "ptr")
    }

    fn find_pointers(&mut self) {
        for index in 0..self.decls.len() {
            let value =
                self.decls[index].initialiser.map(|value| &self[self.without_parentheses(value)].kind);
            self.decls[index].holds_address = match value {
                Some(ExprKind::Unary(UnaryOp::AddressOf, _)) => true,
                Some(&ExprKind::Name { decl: Some(named), .. }) => self.is_pointer(named),
                _ => false,
            };
        }
    }

    /// The name in each call of a barrier or a subgroup operation.
    pub fn collective_calls(&self) -> impl Iterator<Item = (Collective, Span)> {
        self.exprs.iter().filter_map(|expr| match expr.kind {
            ExprKind::Call { callee, .. } => {
                Some((Collective::of(self.predeclared(callee)?.0)?, self[callee].span))
            }
            _ => None,
        })
    }

    /// The `storage` of `var<storage, read>`.
    pub fn address_space(&self, decl: DeclId) -> Option<&'a str> {
        let DeclKind::Var { template } = &self[decl].kind else { return None };
        template.first().map(|&space| self.source(space))
    }

    /// The statements of a block. Other statements have none.
    pub fn statements(&self, block: StmtId) -> &[StmtId] {
        match &self[block].kind {
            StmtKind::Block(statements) => statements,
            _ => &[],
        }
    }
}

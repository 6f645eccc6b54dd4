//! What each expression's value may depend on, whatever the path through the code.
//!
//! This never makes a finding. It decides whether one may follow only from a guessed setting, whether
//! an output is sparse by design, and whether a barrier can go where a fix would put it.

use std::ops::{BitOr, BitOrAssign};

use threadlens_cpu::{Site, SiteKind};
use threadlens_plan::{Form, Span};
use threadlens_wgsl::syntax::{DeclId, DeclKind, ExprId, ExprKind, StmtId, StmtKind, Tree, UnaryOp, parse};

use super::tally::Witness;
use crate::subject::Source;

/// Chains of assignments that run against the order of the text are followed this far.
const MOST_ROUNDS: usize = 24;

/// The guess that a finding may follow from.
pub enum Doubt {
    Unset(String),
    Unfilled(String),
    Size(String),
    Dispatch,
}

/// The sets have a bit for each of the first 63 members, and one for all the rest.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Influence {
    /// A thread's or a group's ID.
    pub ids: bool,
    /// The contents of a texture, a storage buffer or shared memory.
    pub data: bool,
    uniform: bool,
    /// Controls that nobody has set.
    unset: u64,
    resources: u64,
}

impl BitOr for Influence {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            ids: self.ids | other.ids,
            data: self.data | other.data,
            uniform: self.uniform | other.uniform,
            unset: self.unset | other.unset,
            resources: self.resources | other.resources,
        }
    }
}

impl BitOrAssign for Influence {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

fn bit(index: usize) -> u64 {
    1 << index.min(63)
}

pub struct Influences<'a> {
    source: &'a Source,
    /// Of the text that naga parsed.
    pub tree: Tree<'a>,
    /// A function's is that of its result.
    decls: Vec<Influence>,
    exprs: Vec<Influence>,
    /// By statement: the conditions around it, within its function.
    controls: Vec<Influence>,
}

impl<'a> Influences<'a> {
    pub fn new(source: &'a Source) -> Self {
        let tree = parse(&source.lowered.wgsl);
        let none = |count| vec![Influence::default(); count];
        let (exprs, controls) = (none(tree.exprs().len()), none(tree.stmts().len()));
        let mut this = Self { source, tree, decls: Vec::new(), exprs, controls };
        this.decls = this.tree.decls().map(|(decl, _)| this.origin(decl)).collect();
        for _ in 0..MOST_ROUNDS {
            let before = this.decls.clone();
            this.spread();
            if this.decls == before {
                break;
            }
        }
        this
    }

    fn origin(&self, decl: DeclId) -> Influence {
        let (tree, none) = (&self.tree, Influence::default());
        if let Some(builtin) = tree.attribute_argument(decl, "builtin") {
            return Influence { ids: !tree.source(builtin).starts_with("num_"), ..none };
        }
        if let DeclKind::Parameter = tree[decl].kind {
            // An entry point may take its IDs in a struct.
            let members = tree[decl].ty.and_then(|ty| tree.target(ty)).map(|ty| tree.decls_in(tree[ty].span));
            let ids = members
                .into_iter()
                .flatten()
                .any(|(member, _)| tree.attribute_argument(member, "builtin").is_some());
            return Influence { ids, ..none };
        }
        let (name, resources) = (tree.name(decl), &self.source.plan.resources);
        match resources
            .iter()
            .position(|resource| tree[decl].is_global && resource.declared.wgsl_name == name)
        {
            Some(id) if matches!(resources[id].form, Form::Uniform(_)) => {
                Influence { uniform: true, unset: self.unset(&resources[id].declared.name), ..none }
            }
            Some(id) => Influence { data: true, resources: bit(id), ..none },
            None if matches!(tree[decl].kind, DeclKind::Override) => {
                Influence { unset: self.unset(name), ..none }
            }
            None => Influence { data: tree.address_space(decl) == Some("workgroup"), ..none },
        }
    }

    /// The unset controls whose names end in this one.
    fn unset(&self, name: &str) -> u64 {
        let controls = self.source.plan.controls.iter().enumerate();
        let named =
            controls.filter(|(_, control)| control.is_unset && control.name.rsplit('.').next() == Some(name));
        named.fold(0, |set, (index, _)| set | bit(index))
    }

    /// One pass through the text.
    fn spread(&mut self) {
        let tree = std::mem::take(&mut self.tree);
        for (decl, declared) in tree.decls().filter(|(_, declared)| declared.is_global) {
            match declared.function() {
                Some(function) => self.statement(&tree, decl, function.body, Influence::default()),
                None => declared
                    .initialiser
                    .into_iter()
                    .for_each(|value| self.assign(&tree, Some(decl), value, Influence::default())),
            }
        }
        self.tree = tree;
    }

    fn statement(&mut self, tree: &Tree, function: DeclId, stmt: StmtId, control: Influence) {
        self.controls[stmt.index()] = control;
        let (condition, inner): (Option<ExprId>, Vec<StmtId>) = match &tree[stmt].kind {
            StmtKind::Block(statements) => (None, statements.clone()),
            StmtKind::If { condition, then, otherwise } => {
                (Some(*condition), [*then].into_iter().chain(*otherwise).collect())
            }
            StmtKind::Switch { selector, cases } => {
                (Some(*selector), cases.iter().map(|case| case.body).collect())
            }
            StmtKind::Loop { body } | StmtKind::Continuing { body } => (None, vec![*body]),
            StmtKind::While { condition, body } => (Some(*condition), vec![*body]),
            StmtKind::For { initialiser, condition, update, body, .. } => {
                (*condition, initialiser.iter().chain([body]).chain(update).copied().collect())
            }
            &StmtKind::Declare(decl) => {
                return tree[decl]
                    .initialiser
                    .into_iter()
                    .for_each(|value| self.assign(tree, Some(decl), value, Influence::default()));
            }
            &StmtKind::Assign { target, value, .. } => {
                self.expression(tree, target);
                return self.assign(tree, tree.root(target), value, control);
            }
            &StmtKind::Increment { target, .. } => {
                return self.assign(tree, tree.root(target), target, control);
            }
            &StmtKind::Return(Some(value)) => return self.assign(tree, Some(function), value, control),
            &(StmtKind::Phony(expr) | StmtKind::Call(expr) | StmtKind::BreakIf(expr)) => {
                (Some(expr), Vec::new())
            }
            StmtKind::Return(None) | StmtKind::Break | StmtKind::Continue | StmtKind::Discard => return,
        };
        let control =
            control | condition.map_or_else(Influence::default, |condition| self.expression(tree, condition));
        inner.into_iter().for_each(|inner| self.statement(tree, function, inner, control));
    }

    /// A resource stays what it was: [`Influences::doubt`] follows values from pass to pass.
    fn assign(&mut self, tree: &Tree, target: Option<DeclId>, value: ExprId, control: Influence) {
        let value = self.expression(tree, value)
            | Influence { unset: control.unset, resources: control.resources, ..Default::default() };
        if let Some(target) =
            target.filter(|&target| tree.attribute(&tree[target].attributes, "binding").is_none())
        {
            self.decls[target.index()] |= value;
        }
    }

    fn expression(&mut self, tree: &Tree, expr: ExprId) -> Influence {
        let operands = tree[expr]
            .kind
            .children()
            .fold(Influence::default(), |all, child| all | self.expression(tree, child));
        let influence = match &tree[expr].kind {
            ExprKind::Name { decl: Some(decl), .. } => self.decls[decl.index()],
            ExprKind::Member { name, .. } if operands.uniform => {
                operands | Influence { unset: self.unset(tree.slice(*name)), ..Default::default() }
            }
            ExprKind::Call { callee, arguments } => {
                let function = tree.target(*callee).and_then(|callee| tree[callee].function());
                for (&parameter, &argument) in
                    function.iter().flat_map(|function| &function.parameters).zip(arguments)
                {
                    self.decls[parameter.index()] |= self.exprs[argument.index()];
                    if let (ExprKind::Unary(UnaryOp::AddressOf, _), Some(root)) =
                        (&tree[argument].kind, tree.root(argument))
                    {
                        let left = self.decls[parameter.index()];
                        self.decls[root.index()] |=
                            if tree[root].is_global { Influence::default() } else { left };
                    }
                }
                match tree.predeclared(*callee) {
                    Some((
                        "arrayLength" | "textureDimensions" | "textureNumLayers" | "textureNumLevels",
                        _,
                    )) => Influence::default(),
                    _ => operands,
                }
            }
            _ => operands,
        };
        self.exprs[expr.index()] = influence;
        influence
    }

    /// The statements that contain `span`, the innermost first.
    pub fn statements_around(&self, span: Span) -> Vec<StmtId> {
        let Some(function) = self.tree.global_around(span) else { return Vec::new() };
        let within = self.tree.stmts_in(self.tree[function].span);
        within.filter(|(_, stmt)| stmt.span.contains(span)).map(|(id, _)| id).collect()
    }

    pub fn control(&self, stmt: StmtId) -> Influence {
        self.controls[stmt.index()]
    }

    /// The index or the coordinates of an access, where its own expression shows them.
    pub fn indices(&self, site: &Site) -> Vec<ExprId> {
        let (tree, SiteKind::Access(access)) = (&self.tree, &site.kind) else { return Vec::new() };
        let is_target = |expr| tree.root(expr).is_some_and(|root| *tree.name(root) == *access.name);
        let within = |span| -> Vec<ExprId> {
            let index = |(id, expr): (ExprId, &threadlens_wgsl::syntax::Expr)| match (
                &expr.kind,
                tree.builtin_call(id),
            ) {
                (&ExprKind::Index { base, index }, _) if is_target(base) => Some(index),
                (_, Some((name, &[texture, coordinates, ..])))
                    if name.starts_with("texture") && is_target(texture) =>
                {
                    Some(coordinates)
                }
                _ => None,
            };
            tree.exprs_in(span).filter_map(index).collect()
        };
        let statement = self.statements_around(site.span).first().map(|&stmt| &tree[stmt]);
        match statement.map(|stmt| &stmt.kind) {
            Some(&(StmtKind::Assign { target, .. } | StmtKind::Increment { target, .. }))
                if access.kind.writes() && is_target(target) =>
            {
                within(tree[target].span)
            }
            _ => Some(within(site.span))
                .filter(|found| !found.is_empty())
                .or(statement.map(|stmt| within(stmt.span)))
                .unwrap_or_default(),
        }
    }

    /// What decides which cell an access touches.
    pub fn address(&self, site: &Site) -> Influence {
        let is_pointer = |expr| self.tree.root(expr).is_some_and(|root| !self.tree[root].is_global);
        let through_pointers = self.tree.exprs_in(site.span).filter_map(|(_, expr)| match expr.kind {
            ExprKind::Unary(UnaryOp::Dereference, pointer) if is_pointer(pointer) => Some(pointer),
            _ => None,
        });
        self.joined(self.indices(site).into_iter().chain(through_pointers))
    }

    /// Everything in a site's own expression, or for an index only the indices in it.
    pub fn operands(&self, site: &Site) -> Influence {
        self.joined(self.tree.exprs_in(site.span).filter_map(|(id, expr)| match (&site.kind, &expr.kind) {
            (SiteKind::Index, &ExprKind::Index { index, .. }) => Some(index),
            (SiteKind::Index, _) => {
                self.tree.builtin_call(id).filter(|(name, _)| name.starts_with("texture"))?.1.get(1).copied()
            }
            _ => Some(id),
        }))
    }

    /// What decides the value that a site stores.
    pub fn value(&self, site: &Site) -> Influence {
        let Some(&stmt) = self.statements_around(site.span).first() else { return Influence::default() };
        match self.tree[stmt].kind {
            StmtKind::Assign { op: None, value, .. } => self.exprs[value.index()],
            StmtKind::Call(call) => match self.tree.builtin_call(call) {
                Some(("textureStore" | "atomicStore", &[.., value])) => self.exprs[value.index()],
                _ => self.exprs[call.index()],
            },
            _ => self.operands(site),
        }
    }

    fn joined(&self, exprs: impl Iterator<Item = ExprId>) -> Influence {
        exprs.fold(Influence::default(), |all, expr| all | self.exprs[expr.index()])
    }

    /// An unset uniform, or a resource of which nothing but zeros is known, that has a say in `influence`.
    pub fn doubt(&self, influence: Influence, witness: &Witness) -> Option<Doubt> {
        let plan = &self.source.plan;
        let mut doubts: Vec<Influence> = (plan.resources.iter().enumerate())
            .map(|(id, resource)| {
                // A language that declares its own resources also says that they start as zeros.
                let is_blank = resource.fills.is_empty() && resource.declared.span.is_some();
                Influence { resources: if is_blank { bit(id) } else { 0 }, ..Default::default() }
            })
            .collect();
        let traced = |influence: Influence, doubts: &[Influence]| {
            let read = doubts.iter().enumerate().filter(|&(id, _)| influence.resources & bit(id) != 0);
            read.fold(Influence { unset: influence.unset, ..Default::default() }, |all, (_, &doubt)| {
                all | doubt
            })
        };
        for pass in &plan.passes[..witness.run.pass] {
            let stored = |resource: usize| {
                (resource, traced(self.stored_in(resource, &plan.entry(pass).wgsl_name), &doubts))
            };
            let written: Vec<_> = plan
                .entry(pass)
                .uses
                .iter()
                .filter(|used| used.writes)
                .map(|used| stored(used.resource))
                .collect();
            written.into_iter().for_each(|(resource, doubt)| doubts[resource] = doubt);
            pass.swaps_each_repeat.iter().chain(&pass.swaps_after).for_each(|&(a, b)| doubts.swap(a, b));
        }
        let Influence { unset, resources, .. } = traced(influence, &doubts);
        let unset = plan.controls.get(unset.trailing_zeros() as usize).filter(|_| unset != 0);
        let blank = plan.resources.get(resources.trailing_zeros() as usize).filter(|_| resources != 0);
        unset
            .map(|control| Doubt::Unset(control.name.clone()))
            .or(blank.map(|blank| Doubt::Unfilled(blank.declared.name.clone())))
    }

    /// What goes into the values that an entry point, or any function that is none, assigns to a resource.
    fn stored_in(&self, resource: usize, entry: &str) -> Influence {
        let (tree, name) = (&self.tree, &self.source.plan.resources[resource].declared.wgsl_name);
        let is_target = |expr| tree.root(expr).is_some_and(|root| tree.name(root) == name);
        let others: Vec<_> = tree.compute_entries().filter(|&other| tree.name(other) != entry).collect();
        let own = tree
            .stmts()
            .filter(|(_, stmt)| !others.iter().any(|&other| tree[other].span.contains(stmt.span)));
        self.joined(own.filter_map(|(_, stmt)| match stmt.kind {
            StmtKind::Assign { target, value, .. } if is_target(target) => Some(value),
            StmtKind::Call(call) => match tree.builtin_call(call)? {
                (_, &[target, .., value]) if is_target(target) => Some(value),
                _ => None,
            },
            _ => None,
        }))
    }
}

//! Which module-scope variables each function reads and writes.

use naga::FastHashMap;

use super::Result;
use crate::syntax::{Collective, DeclId, DeclKind, ExprId, ExprKind, StmtKind, Tree, UnaryOp};

pub(super) const READS: u8 = 1;
pub(super) const WRITES: u8 = 2;

pub(super) struct Uses<'a> {
    tree: &'a Tree<'a>,
    /// For each parameter and `let`, what is done through it.
    through: Vec<u8>,
    /// Whether each parameter and `let` stands for memory elsewhere: a pointer or a texture.
    refers: Vec<bool>,
    functions: FastHashMap<DeclId, Direct>,
    current: Direct,
}

/// What a function does itself, without its callees.
#[derive(Default)]
struct Direct {
    variables: Vec<(DeclId, u8)>,
    /// It has a barrier or a subgroup operation.
    waits: bool,
}

impl<'a> Uses<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Result<Self> {
        let mut refers = vec![false; tree.decls().len()];
        for (id, decl) in tree.decls() {
            let copied = decl.initialiser.and_then(|value| tree.target(tree.without_parentheses(value)));
            refers[id.index()] = tree.is_pointer(id)
                || is_texture(tree, id)
                || copied.is_some_and(|named| refers[named.index()] || is_texture(tree, named));
        }
        let through = vec![0; refers.len()];
        let mut uses =
            Self { tree, through, refers, functions: FastHashMap::default(), current: Direct::default() };
        for decl in tree.dependency_order()?.into_iter().filter(|&decl| tree[decl].function().is_some()) {
            // Backwards, so that all uses of a pointer are known when its declaration is reached.
            tree.stmts_in(tree[decl].span).rev().for_each(|(_, statement)| uses.statement(&statement.kind));
            uses.functions.insert(decl, std::mem::take(&mut uses.current));
        }
        Ok(uses)
    }

    /// The variables that a function or its callees name, in source order, and whether any of them waits.
    pub fn of(&self, function: DeclId) -> (Vec<(DeclId, u8)>, bool) {
        let reachable = self.tree.reachable(&[function]);
        let (mut how, mut waits) = (vec![0; self.through.len()], false);
        for direct in reachable.iter().filter_map(|decl| self.functions.get(decl)) {
            direct.variables.iter().for_each(|&(variable, flags)| how[variable.index()] |= flags);
            waits |= direct.waits;
        }
        let variables =
            reachable.into_iter().filter(|&decl| matches!(self.tree[decl].kind, DeclKind::Var { .. }));
        (variables.map(|decl| (decl, how[decl.index()])).collect(), waits)
    }

    fn statement(&mut self, statement: &StmtKind) {
        match *statement {
            StmtKind::Declare(decl) => self.pass(self.tree[decl].initialiser, decl),
            StmtKind::Assign { target, op, value } => {
                self.visit(target, if op.is_some() { READS | WRITES } else { WRITES });
                self.visit(value, READS);
            }
            StmtKind::Increment { target, .. } => self.visit(target, READS | WRITES),
            StmtKind::Phony(value) => self.visit(value, 0),
            StmtKind::Call(value)
            | StmtKind::If { condition: value, .. }
            | StmtKind::Switch { selector: value, .. }
            | StmtKind::For { condition: Some(value), .. }
            | StmtKind::While { condition: value, .. }
            | StmtKind::BreakIf(value)
            | StmtKind::Return(Some(value)) => self.visit(value, READS),
            _ => {}
        }
    }

    /// `value` initialises a local or is passed to a parameter.
    fn pass(&mut self, value: Option<ExprId>, receiver: DeclId) {
        let how = if self.refers[receiver.index()] { self.through[receiver.index()] } else { READS };
        value.into_iter().for_each(|value| self.visit(value, how));
    }

    fn visit(&mut self, expr: ExprId, how: u8) {
        let tree = self.tree;
        match &tree[expr].kind {
            ExprKind::Name { decl: Some(decl), .. } if tree[*decl].is_global => {
                self.current.variables.push((*decl, how))
            }
            ExprKind::Name { decl: Some(decl), .. } => self.through[decl.index()] |= how,
            ExprKind::Parenthesised(base)
            | ExprKind::Member { base, .. }
            | ExprKind::Unary(UnaryOp::AddressOf | UnaryOp::Dereference, base) => self.visit(*base, how),
            ExprKind::Index { base, index } => {
                self.visit(*base, how);
                self.visit(*index, READS);
            }
            ExprKind::Call { callee, arguments } => self.call(*callee, arguments),
            other => other.children().for_each(|child| self.visit(child, READS)),
        }
    }

    fn call(&mut self, callee: ExprId, arguments: &[ExprId]) {
        let tree = self.tree;
        if let Some(function) = tree.target(callee).and_then(|decl| tree[decl].function()) {
            return arguments
                .iter()
                .zip(&function.parameters)
                .for_each(|(&value, &parameter)| self.pass(Some(value), parameter));
        }
        let name = tree.predeclared(callee).map_or("", |(name, _)| name);
        self.current.waits |= Collective::of(name).is_some();
        let first = match name {
            "arrayLength" | "textureDimensions" | "textureNumLayers" | "textureNumLevels" => 0,
            "atomicStore" | "textureStore" => WRITES,
            "atomicLoad" => READS,
            _ if name.starts_with("atomic") || name.starts_with("textureAtomic") => READS | WRITES,
            _ => READS,
        };
        for (index, &argument) in arguments.iter().enumerate() {
            self.visit(argument, if index == 0 { first } else { READS });
        }
    }
}

fn is_texture(tree: &Tree, decl: DeclId) -> bool {
    tree.type_name(decl).is_some_and(|(name, _)| name.starts_with("texture"))
}

//! Estimates the work that code does, in simple operations, and finds the loops that need a guard.
//!
//! Both arms of a branch count, as they may on a GPU. A loop that needs a guard counts as one turn in
//! the code around it, because it pays its own way as it runs.

use super::trips::trips;
use crate::syntax::{Collective, DeclId, ExprId, ExprKind, StmtId, StmtKind, Tree};

/// A nest of loops that is sure to do no more than this goes unguarded.
const SMALL: u32 = 4096;

const TURN: u32 = 2;
const FUNCTION: u32 = 3;
const MEMORY: u32 = 8;
const TEXTURE: u32 = 16;
const BARRIER: u32 = 64;

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    operations: u32,
    barriers: u32,
    /// It has a loop that needs a guard, in itself or in what it calls.
    pub has_long_loop: bool,
}

/// A loop that is not provably small.
pub(super) struct Loop {
    pub function: DeclId,
    pub statement: StmtId,
    pub condition: Option<ExprId>,
    pub body: StmtId,
    /// Of one turn.
    pub cost: Cost,
}

impl Cost {
    fn of(operations: u32) -> Self {
        Self { operations, ..Self::default() }
    }

    pub fn waits(self) -> bool {
        self.barriers > 0
    }

    /// A software device has to switch between all of a group's threads at each barrier.
    pub fn total(self, is_software: bool) -> u32 {
        let barrier = if is_software { 16 * BARRIER } else { BARRIER };
        self.operations.saturating_add(self.barriers.saturating_mul(barrier))
    }

    fn add(&mut self, other: Cost, times: u32) {
        self.has_long_loop |= other.has_long_loop;
        self.operations = self.operations.saturating_add(other.operations.saturating_mul(times));
        self.barriers = self.barriers.saturating_add(other.barriers.saturating_mul(times));
    }
}

/// `functions` must have callees before their callers. Inner loops come before outer ones.
pub(super) fn long_loops(tree: &Tree, functions: &[DeclId]) -> Vec<Loop> {
    survey(tree, functions).loops
}

/// What one call of each function costs outside its guarded loops, by declaration.
pub(super) fn call_costs(tree: &Tree, functions: &[DeclId]) -> Vec<Cost> {
    survey(tree, functions).calls
}

fn survey<'a>(tree: &'a Tree<'a>, functions: &[DeclId]) -> Survey<'a> {
    let mut survey = Survey { tree, calls: vec![Cost::default(); tree.decls().len()], loops: Vec::new() };
    for &function in functions {
        if let Some(declared) = tree[function].function() {
            let mut cost = Cost::default();
            survey.statement(function, declared.body, &mut cost);
            survey.calls[function.index()] = cost;
        }
    }
    survey
}

struct Survey<'a> {
    tree: &'a Tree<'a>,
    /// By declaration.
    calls: Vec<Cost>,
    loops: Vec<Loop>,
}

impl Survey<'_> {
    fn statement(&mut self, function: DeclId, id: StmtId, cost: &mut Cost) {
        let tree = self.tree;
        let (expressions, statements): ([Option<ExprId>; 2], Vec<StmtId>) = match &tree[id].kind {
            StmtKind::Block(statements) => ([None; 2], statements.clone()),
            StmtKind::Continuing { body } => ([None; 2], vec![*body]),
            StmtKind::Declare(decl) => ([tree[*decl].initialiser, None], Vec::new()),
            StmtKind::Assign { target, value, .. } => ([Some(*target), Some(*value)], Vec::new()),
            StmtKind::Phony(value)
            | StmtKind::Call(value)
            | StmtKind::BreakIf(value)
            | StmtKind::Increment { target: value, .. } => ([Some(*value), None], Vec::new()),
            StmtKind::Return(value) => ([*value, None], Vec::new()),
            StmtKind::If { condition, then, otherwise } => {
                ([Some(*condition), None], [*then].into_iter().chain(*otherwise).collect())
            }
            StmtKind::Switch { selector, cases } => {
                ([Some(*selector), None], cases.iter().map(|case| case.body).collect())
            }
            &StmtKind::Loop { body } => return self.repeated(function, id, body, None, None, cost),
            &StmtKind::While { condition, body } => {
                return self.repeated(function, id, body, Some(condition), None, cost);
            }
            &StmtKind::For { initialiser, condition, update, body, .. } => {
                self.repeated(function, id, body, condition, update, cost);
                ([None; 2], initialiser.into_iter().collect())
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Discard => return,
        };
        let is_operation =
            matches!(tree[id].kind, StmtKind::Assign { op: Some(_), .. } | StmtKind::Increment { .. });
        cost.add(Cost::of(1), is_operation.into());
        expressions.into_iter().flatten().for_each(|expr| self.expression(expr, cost));
        statements.into_iter().for_each(|statement| self.statement(function, statement, cost));
    }

    fn repeated(
        &mut self,
        function: DeclId,
        statement: StmtId,
        body: StmtId,
        condition: Option<ExprId>,
        update: Option<StmtId>,
        around: &mut Cost,
    ) {
        let mut cost = Cost::of(TURN);
        condition.into_iter().for_each(|condition| self.expression(condition, &mut cost));
        [body].into_iter().chain(update).for_each(|part| self.statement(function, part, &mut cost));
        match trips(self.tree, statement, SMALL / cost.total(false)) {
            Some(trips) => around.add(cost, trips),
            None => {
                around.add(Cost { has_long_loop: true, ..cost }, 1);
                self.loops.push(Loop { function, statement, condition, body, cost });
            }
        }
    }

    fn expression(&self, whole: ExprId, cost: &mut Cost) {
        let tree = self.tree;
        for (id, expr) in tree.exprs_in(tree[whole].span) {
            let operations = match (&expr.kind, tree.builtin_call(id)) {
                (_, Some((name, _))) if Collective::of(name) == Some(Collective::Barrier) => {
                    cost.add(Cost { barriers: 1, ..Cost::default() }, 1);
                    continue;
                }
                (_, Some((name, _))) if name.starts_with("texture") || name.starts_with("atomic") => TEXTURE,
                (_, Some((name, _))) if name.starts_with("vec") || name.ends_with("32") => 1,
                (_, Some(_)) => FUNCTION,
                (ExprKind::Call { callee, .. }, None) => {
                    tree.target(*callee)
                        .into_iter()
                        .for_each(|callee| cost.add(self.calls[callee.index()], 1));
                    continue;
                }
                (ExprKind::Index { .. }, _) if tree.root(id).is_some_and(|root| tree[root].is_global) => {
                    MEMORY
                }
                (ExprKind::Index { .. } | ExprKind::Unary(..) | ExprKind::Binary(..), _) => 1,
                _ => continue,
            };
            cost.add(Cost::of(operations), 1);
        }
    }
}

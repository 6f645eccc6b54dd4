//! Adds statements to the graph. Each takes the node for control flow before it, and gives the one after.

use threadlens_plan::{Severity, Span};

use super::graph::{Analysis, Join, Node, RESULT, Role, START};
use crate::behaviour::{CONTINUE, NEXT, RETURN, split_loop};
use crate::syntax::{Attribute, Case, DeclId, DeclKind, ExprId, StmtId, StmtKind};

/// A `loop`, or a `for` or `while` seen as one.
struct Loop<'t> {
    whole: StmtId,
    condition: Option<ExprId>,
    body: &'t [StmtId],
    continuing: Option<StmtId>,
}

impl Analysis<'_> {
    /// Obeys any `@diagnostic`, and gives the severity to go back to.
    pub fn enter(&mut self, attributes: &[Attribute]) -> Option<Severity> {
        let (tree, outer) = (self.tree, self.severity);
        for attribute in attributes {
            self.filter(&attribute.arguments.iter().map(|&word| tree[word].span).collect::<Vec<_>>());
        }
        outer
    }

    pub fn statement(&mut self, flow: Node, id: StmtId) -> Node {
        let outer = self.enter(&self.tree[id].attributes);
        let after = self.compound(flow, id).unwrap_or_else(|| self.simple(flow, &self.tree[id].kind));
        self.severity = outer;
        after
    }

    fn compound(&mut self, flow: Node, whole: StmtId) -> Option<Node> {
        let tree = self.tree;
        let (body, condition, (statements, continuing)) = match tree[whole].kind {
            StmtKind::Block(ref statements) => return Some(self.sequence(flow, statements)),
            StmtKind::If { condition, then, otherwise } => {
                return Some(self.choice(flow, whole, condition, &[Some(then), otherwise]));
            }
            StmtKind::Switch { selector, ref cases } => {
                let arms: Vec<_> = cases.iter().map(|Case { body, .. }| Some(*body)).collect();
                return Some(self.choice(flow, whole, selector, &arms));
            }
            StmtKind::Loop { body } => (body, None, split_loop(tree, body)),
            StmtKind::While { condition, body } => (body, Some(condition), (tree.statements(body), None)),
            StmtKind::For { initialiser, condition, update, body, .. } => {
                initialiser.map(|initialiser| self.statement(flow, initialiser));
                (body, condition, (tree.statements(body), update))
            }
            _ => return None,
        };
        self.enter(&tree[body].attributes);
        Some(self.repetition(flow, Loop { whole, condition, body: statements, continuing }))
    }

    fn simple(&mut self, flow: Node, statement: &StmtKind) -> Node {
        match *statement {
            StmtKind::Declare(decl) => self.declare(flow, decl),
            StmtKind::Assign { target, op, value } => self.assign(flow, target, op.is_some(), Some(value)),
            StmtKind::Increment { target, .. } => self.assign(flow, target, true, None),
            StmtKind::Phony(value) | StmtKind::Call(value) => _ = self.value(flow, value),
            StmtKind::Break => self.gather(&self.breaks.last().cloned().unwrap_or_default()),
            StmtKind::Continue => self.gather(&self.continues.last().cloned().unwrap_or_default()),
            StmtKind::BreakIf(condition) => return self.break_if(flow, condition),
            StmtKind::Return(value) => {
                let result = value.map_or(flow, |value| self.value(flow, value));
                self.edge(RESULT, result);
                self.gather(&self.returns.clone());
            }
            _ => {}
        }
        flow
    }

    fn sequence(&mut self, mut flow: Node, statements: &[StmtId]) -> Node {
        for &statement in statements {
            flow = self.statement(flow, statement);
            if self.behaviours.of(statement) & NEXT == 0 {
                break;
            }
        }
        flow
    }

    fn declare(&mut self, flow: Node, decl: DeclId) {
        let initialiser = self.tree[decl].initialiser;
        let value = initialiser.map_or(flow, |value| self.value(flow, value));
        match self.tree[decl].kind {
            DeclKind::Var { .. } => self.contents[decl.index()] = value,
            DeclKind::Let => self.fixed[decl.index()] = value,
            _ => {}
        }
        if let Some(pointee) =
            initialiser.filter(|_| self.tree.is_pointer(decl)).and_then(|value| self.pointee(value))
        {
            self.pointees.insert(decl, pointee);
        }
    }

    fn assign(&mut self, flow: Node, target: ExprId, reads: bool, value: Option<ExprId>) {
        let address = self.address(flow, target);
        let pointee = self.pointee(target);
        let before = pointee.filter(|_| reads).map_or(START, |pointee| self.contents[pointee.root.index()]);
        let value = value.map_or(flow, |value| self.value(flow, value));
        self.store(pointee, &[address, before, value]);
    }

    fn branch(&mut self, flow: Node, condition: ExprId) -> Node {
        let value = self.value(flow, condition);
        self.node(Role::Branch(self.tree[condition].span), &[value])
    }

    fn break_if(&mut self, flow: Node, condition: ExprId) -> Node {
        let branch = self.branch(flow, condition);
        self.gather(&self.breaks.last().cloned().unwrap_or_default());
        branch
    }

    /// An `if` or a `switch`. A missing arm does nothing.
    fn choice(&mut self, flow: Node, whole: StmtId, condition: ExprId, arms: &[Option<StmtId>]) -> Node {
        let branch = self.branch(flow, condition);
        let after = self.new_join(self.tree[whole].span);
        let before: Join =
            after.iter().map(|&(variable, _)| (variable, self.contents[variable.index()])).collect();
        let is_switch = matches!(self.tree[whole].kind, StmtKind::Switch { .. });
        self.breaks.extend(is_switch.then(|| after.clone()));
        let mut ends = Vec::new();
        for &arm in arms {
            self.resume(&before);
            ends.extend(arm.map(|arm| self.statement(branch, arm)));
            if arm.is_none_or(|arm| self.behaviours.of(arm) & NEXT != 0) {
                self.gather(&after);
            }
        }
        self.breaks.pop_if(|_| is_switch);
        self.resume(&after);
        if self.behaviours.of(whole) == NEXT { flow } else { self.join(&ends) }
    }

    fn repetition(&mut self, flow: Node, Loop { whole, condition, body, continuing }: Loop) -> Node {
        let span = self.tree[whole].span;
        let (top, next, after) = (self.new_join(span), self.new_join(span), self.new_join(span));
        let start = self.join(&[flow]);
        self.gather(&top);
        self.resume(&top);
        self.breaks.push(after.clone());
        self.continues.push(next.clone());
        let entered = condition.map_or(start, |condition| self.break_if(start, condition));
        let mut end = self.sequence(entered, body);
        let ways = self.behaviours.of_sequence(body);
        if ways & NEXT != 0 {
            self.gather(&next);
        }
        if ways & (NEXT | CONTINUE) != 0 {
            self.resume(&next);
            end = continuing.map_or(end, |continuing| self.statement(end, continuing));
            self.gather(&top);
            self.edge(start, end);
        }
        self.breaks.pop();
        self.continues.pop();
        self.resume(&after);
        if self.behaviours.of(whole) & RETURN == 0 { flow } else { end }
    }

    /// A node for each variable that the code in `span` could change.
    fn new_join(&mut self, span: Span) -> Join {
        let tree = self.tree;
        let named = tree.exprs_in(span).filter_map(|(id, _)| tree.target(id));
        let roots = named.map(|decl| self.pointees.get(&decl).map_or(decl, |pointee| pointee.root));
        let mut variables: Vec<_> = roots.filter(|&root| self.is_tracked(root)).collect();
        variables.sort();
        variables.dedup();
        variables.into_iter().map(|variable| (variable, self.join(&[]))).collect()
    }

    /// Lets the variables' present values flow into a join.
    pub fn gather(&mut self, join: &Join) {
        for &(variable, node) in join {
            self.edge(node, self.contents[variable.index()]);
        }
    }

    fn resume(&mut self, join: &Join) {
        for &(variable, node) in join {
            self.contents[variable.index()] = node;
        }
    }
}

//! Adds expressions to the graph. Each takes the node for control flow, and gives one for its value.

use threadlens_plan::{Severity, Span};

use super::graph::{Analysis, Demand, Input, Node, Pointee, Role};
use crate::syntax::{Collective, DeclId, DeclKind, ExprId, ExprKind, UnaryOp};

/// The subgroup operations that give all of a subgroup the same result.
const AGREEING: [&str; 12] =
    ["Add", "All", "And", "Any", "Ballot", "Broadcast", "BroadcastFirst", "Max", "Min", "Mul", "Or", "Xor"];

impl Analysis<'_> {
    pub fn value(&mut self, flow: Node, expr: ExprId) -> Node {
        let tree = self.tree;
        match tree[expr].kind {
            ExprKind::Binary(op, left, right) if op.short_circuits() => {
                let first = self.value(flow, left);
                let branch = self.node(Role::Branch(tree[left].span), &[first]);
                self.value(branch, right)
            }
            ExprKind::Binary(_, left, right) => {
                let operands = [self.value(flow, left), self.value(flow, right)];
                self.join(&operands)
            }
            ExprKind::Unary(UnaryOp::Negate | UnaryOp::Not | UnaryOp::Complement, inner)
            | ExprKind::Parenthesised(inner) => self.value(flow, inner),
            ExprKind::Call { callee, ref arguments } => self.call(flow, callee, arguments),
            ExprKind::Unary(UnaryOp::AddressOf, _) => self.address(flow, expr),
            ExprKind::Name { decl: Some(decl), .. } if tree.is_pointer(decl) => self.address(flow, expr),
            _ => {
                let parts = [self.address(flow, expr), self.load(flow, expr)];
                self.join(&parts)
            }
        }
    }

    /// All that a place depends on but the memory in it: its indices, and the pointer or value under them.
    pub fn address(&mut self, flow: Node, expr: ExprId) -> Node {
        match self.tree[expr].kind {
            ExprKind::Name { decl: Some(decl), .. } => self.join(&[flow, self.fixed[decl.index()]]),
            ExprKind::Name { .. } | ExprKind::Literal | ExprKind::Word | ExprKind::Missing => flow,
            ExprKind::Index { base, index } => {
                let parts = [self.address(flow, base), self.value(flow, index)];
                self.join(&parts)
            }
            ExprKind::Member { base, .. }
            | ExprKind::Parenthesised(base)
            | ExprKind::Unary(UnaryOp::AddressOf | UnaryOp::Dereference, base) => self.address(flow, base),
            _ => self.value(flow, expr),
        }
    }

    /// The memory in a place.
    fn load(&mut self, flow: Node, place: ExprId) -> Node {
        let Some(Pointee { root, .. }) = self.pointee(place) else { return flow };
        let tree = self.tree;
        let template = match (&tree[root].kind, tree.type_name(root)) {
            (DeclKind::Var { template }, _) => template,
            (_, Some(("ptr", template))) => template,
            _ => return flow,
        };
        match (
            template.first().map(|&space| tree.source(space)),
            template.last().map(|&access| tree.source(access)),
        ) {
            (Some("private" | "workgroup" | "task_payload"), _) | (Some("storage"), Some("read_write")) => {
                let mention = tree.exprs_in(tree[place].span).next();
                self.varying(mention.map_or(tree[root].name, |(_, name)| name.span))
            }
            _ => self.contents[root.index()],
        }
    }

    /// The variable or pointer parameter that a place lies in.
    pub fn pointee(&self, place: ExprId) -> Option<Pointee> {
        match self.tree[place].kind {
            ExprKind::Name { decl: Some(root), .. } => {
                Some(self.pointees.get(&root).copied().unwrap_or(Pointee { root, is_part: false }))
            }
            ExprKind::Index { base, .. } | ExprKind::Member { base, .. } => {
                Some(Pointee { is_part: true, ..self.pointee(base)? })
            }
            ExprKind::Parenthesised(base)
            | ExprKind::Unary(UnaryOp::AddressOf | UnaryOp::Dereference, base) => self.pointee(base),
            _ => None,
        }
    }

    pub fn is_tracked(&self, root: DeclId) -> bool {
        match self.tree[root].kind {
            DeclKind::Var { .. } => !self.tree[root].is_global,
            DeclKind::Parameter => self.tree.is_pointer(root),
            _ => false,
        }
    }

    /// Writing a part leaves the rest as it was.
    pub fn store(&mut self, pointee: Option<Pointee>, sources: &[Node]) {
        let Some(Pointee { root, is_part }) = pointee.filter(|pointee| self.is_tracked(pointee.root)) else {
            return;
        };
        let stored = self.join(sources);
        if is_part {
            self.edge(stored, self.contents[root.index()]);
        }
        self.contents[root.index()] = stored;
    }

    fn call(&mut self, flow: Node, callee: ExprId, arguments: &[ExprId]) -> Node {
        let (tree, name) = (self.tree, self.tree[callee].span);
        let mut values: Vec<_> = arguments.iter().map(|&argument| self.value(flow, argument)).collect();
        let Some(summary) = tree.target(callee).and_then(|decl| self.summaries.get(&decl)).cloned() else {
            if tree.target(callee).is_none()
                && let Some(result) = self.built_in(flow, name, arguments, &values)
            {
                return result;
            }
            values.push(flow);
            return self.join(&values);
        };
        let loads: Vec<_> = arguments.iter().map(|&argument| self.load(flow, argument)).collect();
        let nodes = |analysis: &mut Self, inputs: &[Input]| {
            let nodes = inputs.iter().flat_map(|&input| match input {
                Input::Start => [None, None],
                Input::Parameter(index) => [values.get(index).copied(), None],
                Input::Contents(index) => [values.get(index).copied(), loads.get(index).copied()],
                Input::Varying(source) => [Some(analysis.varying(source)), None],
            });
            nodes.flatten().collect::<Vec<_>>()
        };
        for &(input, demand) in &summary.demands {
            let required = if input == Input::Start { vec![flow] } else { nodes(self, &[input]) };
            self.demands
                .extend(required.into_iter().map(|node| (node, Demand { through: Some(name), ..demand })));
        }
        for (index, inputs) in &summary.outputs {
            let sources = [nodes(self, inputs), vec![flow]].concat();
            self.store(arguments.get(*index).and_then(|&argument| self.pointee(argument)), &sources);
        }
        let sources = [nodes(self, &summary.result), vec![flow]].concat();
        self.join(&sources)
    }

    /// `None` for a function whose result simply follows from its arguments.
    fn built_in(&mut self, flow: Node, call: Span, arguments: &[ExprId], values: &[Node]) -> Option<Node> {
        let name = self.tree.slice(call);
        let kind = Collective::of(name);
        let severity = if self.scope == Collective::Barrier { Some(Severity::Error) } else { self.severity };
        if let Some(severity) = severity.filter(|_| kind == Some(self.scope)) {
            let demand = Demand { call, severity, is_argument: false, through: None, branch: None };
            let argument = match name {
                "workgroupUniformLoad" => values.first(),
                "subgroupShuffleUp" | "subgroupShuffleDown" | "subgroupShuffleXor" => values.get(1),
                _ => None,
            };
            self.demands.push((flow, demand));
            self.demands.extend(argument.map(|&node| (node, Demand { is_argument: true, ..demand })));
        }
        let agrees = self.scope == Collective::Subgroup
            && name.strip_prefix("subgroup").is_some_and(|rest| AGREEING.contains(&rest));
        match kind {
            Some(Collective::Barrier) => Some(flow),
            Some(Collective::Subgroup) if agrees => None,
            Some(Collective::Subgroup) => Some(self.varying(call)),
            None if name.starts_with("atomic") => Some(self.varying(call)),
            None if name == "textureLoad" && self.is_writable_texture(*arguments.first()?) => {
                Some(self.varying(self.tree[arguments[0]].span))
            }
            None => None,
        }
    }

    fn is_writable_texture(&self, mut texture: ExprId) -> bool {
        let tree = self.tree;
        while let Some(decl) = tree.root(texture) {
            match (tree.type_name(decl), tree[decl].initialiser) {
                (Some((_, template)), _) => {
                    return template.last().is_some_and(|&access| tree.source(access) == "read_write");
                }
                (None, Some(value)) => texture = value,
                (None, None) => break,
            }
        }
        false
    }
}

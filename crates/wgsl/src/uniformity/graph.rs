//! One function's graph, and the summary of it that callers use.

use std::collections::VecDeque;

use naga::FastHashMap;
use threadlens_plan::{Severity, Span};

use crate::behaviour::{Behaviours, NEXT};
use crate::syntax::{Collective, DeclId, DeclKind, Function, Tree};

pub(super) type Node = usize;

/// Control flow as the function begins.
pub(super) const START: Node = 0;
pub(super) const RESULT: Node = 1;

/// What a function's values can depend on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input {
    Start,
    Parameter(usize),
    /// What a pointer parameter points at.
    Contents(usize),
    /// Something, named there, that can differ between threads.
    Varying(Span),
}

#[derive(Clone, Copy, Default)]
pub(super) enum Role {
    #[default]
    Plain,
    Input(Input),
    /// Control flow under the condition there.
    Branch(Span),
}

/// Why something must be uniform.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    /// The name of the barrier or subgroup operation.
    pub call: Span,
    pub severity: Severity,
    /// It is one of its arguments that must be uniform, rather than control flow.
    pub is_argument: bool,
    /// The outermost call that leads to it, where it is in another function.
    pub through: Option<Span>,
    /// The condition that is nearest to the cause.
    pub branch: Option<Span>,
}

pub(super) struct Divergence {
    pub demand: Demand,
    pub source: Span,
}

#[derive(Clone, Default)]
pub(super) struct Summary {
    pub demands: Vec<(Input, Demand)>,
    pub result: Vec<Input>,
    /// For each pointer parameter, what its contents depend on afterwards.
    pub outputs: Vec<(usize, Vec<Input>)>,
}

/// Where a pointer `let` points.
#[derive(Clone, Copy)]
pub(super) struct Pointee {
    pub root: DeclId,
    pub is_part: bool,
}

/// Variables, each with a node that gathers its values from several paths.
pub(super) type Join = Vec<(DeclId, Node)>;

pub(super) struct Analysis<'a> {
    pub tree: &'a Tree<'a>,
    /// Barriers need the whole workgroup to agree, and subgroup operations only the subgroup.
    pub scope: Collective,
    pub behaviours: Behaviours,
    pub summaries: FastHashMap<DeclId, Summary>,
    /// The value of each parameter and `let`. For a pointer, that is its address.
    pub fixed: Vec<Node>,
    /// What each local variable holds now, or each pointer parameter points at.
    pub contents: Vec<Node>,
    pub pointees: FastHashMap<DeclId, Pointee>,
    pub demands: Vec<(Node, Demand)>,
    pub breaks: Vec<Join>,
    pub continues: Vec<Join>,
    pub returns: Join,
    /// How a subgroup operation here is reported, if at all.
    pub severity: Option<Severity>,
    nodes: Vec<(Role, Vec<Node>)>,
}

impl<'a> Analysis<'a> {
    pub fn run(tree: &'a Tree<'a>, scope: Collective) -> Vec<Divergence> {
        let mut analysis = Self {
            tree,
            scope,
            behaviours: Behaviours::new(tree),
            summaries: FastHashMap::default(),
            fixed: vec![START; tree.decls().len()],
            contents: vec![START; tree.decls().len()],
            pointees: FastHashMap::default(),
            demands: Vec::new(),
            breaks: Vec::new(),
            continues: Vec::new(),
            returns: Vec::new(),
            severity: Some(Severity::Error),
            nodes: Vec::new(),
        };
        for directive in &tree.directives {
            analysis.filter(&directive.words);
        }
        let mut divergences = Vec::new();
        for decl in tree.dependency_order().unwrap_or_default() {
            if let Some(function) = tree[decl].function() {
                analysis.function(decl, function);
                let summary = analysis.summarise(function, &mut divergences);
                analysis.summaries.insert(decl, summary);
            }
        }
        divergences
    }

    pub fn node(&mut self, role: Role, edges: &[Node]) -> Node {
        self.nodes.push((role, edges.to_vec()));
        self.nodes.len() - 1
    }

    pub fn join(&mut self, edges: &[Node]) -> Node {
        self.node(Role::Plain, edges)
    }

    pub fn varying(&mut self, source: Span) -> Node {
        self.node(Role::Input(Input::Varying(source)), &[])
    }

    pub fn edge(&mut self, from: Node, to: Node) {
        self.nodes[from].1.push(to);
    }

    /// Obeys `diagnostic(severity, rule)`.
    pub fn filter(&mut self, words: &[Span]) {
        if let [severity, rule] = *words
            && self.tree.slice(rule) == "subgroup_uniformity"
        {
            self.severity = match self.tree.slice(severity) {
                "off" => None,
                "info" => Some(Severity::Note),
                "warning" => Some(Severity::Warning),
                _ => Some(Severity::Error),
            };
        }
    }

    fn function(&mut self, decl: DeclId, function: &Function) {
        let tree = self.tree;
        self.nodes = vec![(Role::Input(Input::Start), Vec::new()), Default::default()];
        self.returns.clear();
        for (index, &parameter) in function.parameters.iter().enumerate() {
            let input = if self.differs(parameter) {
                Input::Varying(tree[parameter].name)
            } else {
                Input::Parameter(index)
            };
            self.fixed[parameter.index()] = self.node(Role::Input(input), &[]);
            if tree.is_pointer(parameter) {
                self.contents[parameter.index()] = self.node(Role::Input(Input::Contents(index)), &[]);
                let output = self.join(&[]);
                self.returns.push((parameter, output));
            }
        }
        // A plain function's struct may carry the attributes of an entry point's inputs.
        if ["compute", "mesh", "task", "fragment"]
            .iter()
            .all(|stage| tree.attribute(&tree[decl].attributes, stage).is_none())
        {
            for (index, &parameter) in function.parameters.iter().enumerate() {
                self.nodes[self.fixed[parameter.index()]].0 = Role::Input(Input::Parameter(index));
            }
        }
        let outer = self.enter(&tree[decl].attributes);
        self.statement(START, function.body);
        self.severity = outer;
        if self.behaviours.of(function.body) & NEXT != 0 {
            self.gather(&self.returns.clone());
        }
    }

    /// Whether an entry point's input can differ between threads. A struct does if any member does.
    fn differs(&self, input: DeclId) -> bool {
        let tree = self.tree;
        let structure = tree[input].ty.and_then(|ty| tree.target(tree.without_aliases(ty)));
        match (tree.attribute_argument(input, "builtin").map(|name| tree.source(name)), structure) {
            (
                Some(
                    "workgroup_id" | "workgroup_index" | "num_workgroups" | "subgroup_size" | "num_subgroups",
                ),
                _,
            ) => false,
            (Some("subgroup_id"), _) => self.scope == Collective::Barrier,
            (None, Some(decl)) if let DeclKind::Struct(members) = &tree[decl].kind => {
                members.iter().any(|&member| self.differs(member))
            }
            _ => true,
        }
    }

    fn summarise(&mut self, function: &Function, divergences: &mut Vec<Divergence>) -> Summary {
        let mut demands = std::mem::take(&mut self.demands);
        demands.sort_by_key(|(_, demand)| demand.severity);
        let (mut summary, mut seen) = (Summary::default(), vec![false; self.nodes.len()]);
        let reported = divergences.len();
        for (node, demand) in demands {
            for (input, branch) in self.inputs(node, &mut seen) {
                let demand = Demand { branch: branch.or(demand.branch), ..demand };
                match input {
                    Input::Varying(source) if divergences.len() == reported => {
                        divergences.push(Divergence { demand, source })
                    }
                    Input::Varying(_) => {}
                    _ => summary.demands.push((input, demand)),
                }
            }
        }
        summary.result = self.sources(RESULT);
        for (index, parameter) in function.parameters.iter().enumerate() {
            let output = self.returns.iter().find(|(pointer, _)| pointer == parameter);
            summary.outputs.extend(output.map(|&(_, output)| (index, self.sources(output))));
        }
        summary
    }

    /// What `node` depends on. One thing that varies says all there is to say.
    fn sources(&self, node: Node) -> Vec<Input> {
        let inputs: Vec<_> = self
            .inputs(node, &mut vec![false; self.nodes.len()])
            .into_iter()
            .map(|(input, _)| input)
            .collect();
        inputs
            .iter()
            .find(|input| matches!(input, Input::Varying(_)))
            .map(|&varying| vec![varying])
            .unwrap_or(inputs)
    }

    /// The inputs not yet seen that `node` leads to, the nearest first, each with the last branch on the way.
    fn inputs(&self, node: Node, seen: &mut [bool]) -> Vec<(Input, Option<Span>)> {
        let (mut found, mut waiting) = (Vec::new(), VecDeque::from([(node, None)]));
        while let Some((node, mut branch)) = waiting.pop_front() {
            if std::mem::replace(&mut seen[node], true) {
                continue;
            }
            match self.nodes[node].0 {
                Role::Input(input) => found.push((input, branch)),
                Role::Branch(condition) => branch = Some(condition),
                Role::Plain => {}
            }
            waiting.extend(self.nodes[node].1.iter().map(|&next| (next, branch)));
        }
        found
    }
}

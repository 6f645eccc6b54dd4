//! Which module-scope declarations depend on which.

use threadlens_plan::{Finding, Span, thousands};

use super::{DeclId, DeclKind, ExprKind, Tree};

/// Chrome's limit on nested types. naga and the engines recurse along every kind of dependency.
pub(super) const MAX_DEPENDENCY_DEPTH: usize = 255;
/// Structs within structs multiply, so a short text could describe more fields than can be visited.
const MAX_FIELDS: u64 = 100_000;

impl Tree<'_> {
    /// The module-scope declarations that the code in `span` names, each with the name's place.
    pub fn globals_named_in(&self, span: Span) -> impl Iterator<Item = (DeclId, Span)> {
        self.exprs_in(span).filter_map(|(_, expr)| match expr.kind {
            ExprKind::Name { name, decl: Some(decl), .. } if self[decl].is_global => Some((decl, name)),
            _ => None,
        })
    }

    /// `roots` and every module-scope declaration that they name, directly or not, in source order.
    pub fn reachable(&self, roots: &[DeclId]) -> Vec<DeclId> {
        let mut is_reached = vec![false; self.decls.len()];
        let mut waiting = roots.to_vec();
        while let Some(decl) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[decl.index()], true) {
                waiting.extend(self.globals_named_in(self[decl].span).map(|(named, _)| named));
            }
        }
        self.globals.iter().copied().filter(|decl| is_reached[decl.index()]).collect()
    }

    /// The module-scope declarations, each after all that it names. A tree with no errors has one.
    pub fn dependency_order(&self) -> Result<Vec<DeclId>, Box<Finding>> {
        let mut walk = Walk { tree: self, states: vec![State::Unseen; self.decls.len()], order: Vec::new() };
        for &decl in &self.globals {
            walk.visit(decl, self[decl].name, 0)?;
        }
        Ok(walk.order)
    }

    pub(super) fn check_dependencies(&self) -> Result<(), Box<Finding>> {
        let (mut fields, mut total) = (vec![0; self.decls.len()], 0u64);
        for decl in self.dependency_order()? {
            let own = match &self[decl].kind {
                DeclKind::Struct(members) => members.len() as u64,
                DeclKind::Alias | DeclKind::Var { .. } => 0,
                _ => continue,
            };
            let nested = self.globals_named_in(self[decl].span).map(|(named, _)| fields[named.index()]);
            fields[decl.index()] = own + nested.sum::<u64>();
            total += fields[decl.index()];
            if total > MAX_FIELDS {
                let message = format!(
                    "Written out in full, the types have more than {} fields.",
                    thousands(MAX_FIELDS)
                );
                return Err(Finding::compile_error(message).at(self[decl].name).into());
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    Open,
    Done { height: usize },
}

struct Walk<'t> {
    tree: &'t Tree<'t>,
    states: Vec<State>,
    order: Vec<DeclId>,
}

impl Walk<'_> {
    /// Gives the length of the longest chain of declarations that starts at `decl`.
    fn visit(&mut self, decl: DeclId, mention: Span, depth: usize) -> Result<usize, Box<Finding>> {
        let tree = self.tree;
        let refuse = |message: &str| {
            Box::new(Finding::compile_error(format!("`{}` {message}.", tree.name(decl))).at(mention))
        };
        match self.states[decl.index()] {
            State::Open if tree[decl].function().is_some() => {
                Err(refuse("calls itself, directly or through other functions, and WGSL has no recursion"))
            }
            State::Open => Err(refuse("is defined in terms of itself")),
            State::Done { height } if depth + height <= MAX_DEPENDENCY_DEPTH => Ok(height),
            State::Unseen if depth < MAX_DEPENDENCY_DEPTH => {
                self.states[decl.index()] = State::Open;
                let mut height = 1;
                for (named, mention) in tree.globals_named_in(tree[decl].span) {
                    height = height.max(1 + self.visit(named, mention, depth + 1)?);
                }
                self.states[decl.index()] = State::Done { height };
                self.order.push(decl);
                Ok(height)
            }
            _ => Err(refuse(&format!("is in a chain of more than {MAX_DEPENDENCY_DEPTH} declarations"))),
        }
    }
}

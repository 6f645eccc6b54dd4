//! The engine's sites as the statements that the user wrote, and its variables under the user's names.

use std::collections::HashSet;

use threadlens_cpu::{SiteId, SiteKind, VariableId, VariableKind};
use threadlens_plan::{NoteKind, Shape, Span, Type};
use threadlens_wgsl::assist::{ScopedVariable, variables};
use threadlens_wgsl::syntax::{ExprKind, StmtKind, Tree, parse};

use crate::kernel::Kernel;
use crate::subject::Source;

pub struct Statements {
    /// By site. `None` for anything but a statement, or a loop's closing condition.
    sites: Vec<Option<Statement>>,
    variables: Vec<Named>,
}

#[derive(Clone, Copy)]
pub struct Statement {
    /// In the sketch: a whole simple statement, or the condition of a compound one.
    pub span: Span,
    /// The user would see a new statement begin here. Otherwise it is generated, or the rest of one.
    pub is_step: bool,
    /// The same in the lowered text.
    pub lowered: Span,
    /// It has no statements within it.
    pub is_simple: bool,
    /// It is true or false, and threads go two ways after it.
    pub is_condition: bool,
    pub is_barrier: bool,
    /// The operators, calls and subscripts in it, and one for itself.
    pub instructions: u32,
}

pub struct Named {
    pub id: VariableId,
    pub name: String,
    pub type_name: String,
    /// In the lowered text.
    scope: Span,
    pub is_private: bool,
}

impl Statements {
    pub fn new(source: &Source, kernel: &Kernel) -> Self {
        let (tree, mut seen) = (parse(&source.lowered.wgsl), HashSet::new());
        let fences: Vec<_> = source.noted(NoteKind::FenceOnly).collect();
        let barriers = kernel
            .info
            .sites
            .iter()
            .filter(|site| matches!(site.kind, SiteKind::Barrier(_)))
            .map(|site| site.span);
        let barriers: Vec<_> =
            barriers.filter(|barrier| fences.iter().all(|fence| fence.start != barrier.start)).collect();
        let sites = kernel.info.sites.iter().map(|site| {
            let function = tree.global_around(site.span)?;
            let start = Span { end: site.span.start + 1, ..site.span };
            let around = || {
                tree.stmts_in(tree[function].span)
                    .map(|(_, stmt)| stmt)
                    .find(|stmt| stmt.span.contains(start))
            };
            let stmt = matches!(site.kind, SiteKind::Statement | SiteKind::Branch).then(around)??;
            // naga makes no statement of a `break if`.
            if matches!(site.kind, SiteKind::Branch) && !matches!(stmt.kind, StmtKind::BreakIf(_)) {
                return None;
            }
            let condition = match stmt.kind {
                StmtKind::If { condition, .. }
                | StmtKind::While { condition, .. }
                | StmtKind::For { condition: Some(condition), .. } => Some(condition),
                StmtKind::Switch { selector, .. } => Some(selector),
                StmtKind::Block(_)
                | StmtKind::Loop { .. }
                | StmtKind::For { .. }
                | StmtKind::Continuing { .. } => return None,
                _ => None,
            };
            let own = condition.map_or(stmt.span, |condition| tree[condition].span);
            let written = source.lowered.source_map.source(own).filter(|_| !site.is_generated);
            Some(Statement {
                span: written.or(site.source)?,
                is_step: written.is_some() && seen.insert((site.caller, written)),
                lowered: own,
                is_simple: condition.is_none(),
                is_condition: matches!(
                    stmt.kind,
                    StmtKind::If { .. }
                        | StmtKind::While { .. }
                        | StmtKind::For { .. }
                        | StmtKind::BreakIf(_)
                ),
                is_barrier: barriers.iter().any(|barrier| own.contains(*barrier)),
                instructions: 1 + operations(&tree, own),
            })
        });
        let declared = variables(tree.text);
        let variables =
            (0..kernel.info.variables.len()).filter_map(|id| named(source, &declared, kernel, id));
        Self { sites: sites.collect(), variables: variables.collect() }
    }

    #[inline]
    pub fn get(&self, site: SiteId) -> Option<&Statement> {
        self.sites.get(site)?.as_ref()
    }

    #[inline]
    pub fn is_step(&self, site: SiteId) -> bool {
        self.get(site).is_some_and(|statement| statement.is_step)
    }

    /// Where in the lowered text a statement begins.
    pub fn offset(&self, site: SiteId) -> u32 {
        self.get(site).map_or(0, |statement| statement.lowered.start)
    }

    pub fn steps(&self) -> impl Iterator<Item = (SiteId, &Statement)> {
        self.sites.iter().enumerate().filter_map(|(site, statement)| {
            Some((site, statement.as_ref().filter(|statement| statement.is_step)?))
        })
    }

    /// The variables that code at this offset of the lowered text can name, in the order of their
    /// declarations, the private ones first.
    pub fn in_scope(&self, offset: u32) -> Vec<&Named> {
        let mut visible: Vec<_> = self
            .variables
            .iter()
            .filter(|named| named.is_private || (named.scope.start..named.scope.end).contains(&offset))
            .collect();
        visible.sort_by_key(|named| (!named.is_private, named.scope.start));
        let is_hidden =
            |index: usize| visible[index + 1..].iter().any(|later| later.name == visible[index].name);
        (0..visible.len()).filter(|&index| !is_hidden(index)).map(|index| visible[index]).collect()
    }
}

/// As most people write it: `vec3f` for `vec3<f32>`.
fn short_type_name(ty: &Type) -> String {
    let short = |name: String, (long, short)| name.replace(long, short);
    let is_numeric = matches!(ty.shape, Shape::Vector { .. } | Shape::Matrix { .. });
    [("<f32>", "f"), ("<u32>", "u"), ("<i32>", "i"), ("<f16>", "h")]
        .into_iter()
        .filter(|_| is_numeric)
        .fold(ty.name.clone(), short)
}

fn operations(tree: &Tree, span: Span) -> u32 {
    let is_operation = |kind: &ExprKind| {
        matches!(
            kind,
            ExprKind::Binary(..) | ExprKind::Unary(..) | ExprKind::Call { .. } | ExprKind::Index { .. }
        )
    };
    tree.exprs_in(span).filter(|(_, expr)| is_operation(&expr.kind)).count() as u32
}

/// `None` for a variable that the user did not write.
fn named(source: &Source, declared: &[ScopedVariable], kernel: &Kernel, id: VariableId) -> Option<Named> {
    let variable = &kernel.info.variables[id];
    let is_namesake = |known: &&ScopedVariable| {
        *known.name == *variable.name && known.function.as_deref() == variable.function.as_deref()
    };
    // naga knows a `let` by its initialiser, or by the constant that the initialiser names.
    let distance = |known: &&ScopedVariable| {
        let is_within = known.initialiser.is_some_and(|initialiser| initialiser.contains(variable.span));
        (!is_within, known.declaration.start.abs_diff(variable.span.start))
    };
    let known = declared.iter().filter(is_namesake).min_by_key(distance)?;
    let (name, type_name) = match source.users_variable(known.declaration) {
        Some(own) => (own.name.clone(), own.type_name.clone()),
        None if source.is_hlsl() || source.lowered.source_map.source(known.declaration).is_none() => {
            return None;
        }
        None => {
            (known.name.clone(), known.type_name.clone().unwrap_or_else(|| short_type_name(&variable.ty)))
        }
    };
    Some(Named {
        id,
        name,
        type_name,
        scope: known.scope,
        is_private: variable.kind == VariableKind::Private,
    })
}

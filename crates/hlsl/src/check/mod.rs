//! Resolves names, checks types, and lowers the syntax tree to the IR.
//!
//! A function is checked when it is first called, once for each list of resources that it is given,
//! because WGSL cannot pass buffers and storage textures about.

mod assign;
mod calls;
mod convert;
mod declarations;
mod expressions;
mod functions;
mod intrinsics;
mod kernels;
mod mesh;
mod methods;
mod operators;
mod slices;
mod statements;

use rustc_hash::FxHashMap;
use threadlens_plan::{Finding, Span, thousands};

use crate::error::{Cause, Error, Result};
use crate::ir::{Expr, FunctionId, GlobalId, Local, LocalId, Module, Op, Statement, StatementKind};
use crate::types::Type;
use crate::{ast, limits};
use functions::Overload;
pub use kernels::SEMANTICS;

const MOST_FINDINGS: usize = 20;

/// What checking each set of macros adds to.
#[derive(Default)]
pub struct Program {
    pub module: Module,
    pub findings: Vec<Finding>,
    work: usize,
    /// A limit was passed, or there are errors enough.
    pub is_abandoned: bool,
}

pub struct Checker<'p, 'a> {
    program: &'p mut Program,
    /// Each with the position of the item that declares it.
    symbols: FxHashMap<&'a str, (usize, Symbol)>,
    /// Those whose name a constant buffer has taken. Code above it still uses them.
    hidden_types: FxHashMap<&'a str, Type>,
    overloads: Vec<Overload<'a>>,
    functions: FxHashMap<&'a str, Vec<usize>>,
    /// By overload and resources. `None` while it is being checked.
    instances: FxHashMap<(usize, Vec<GlobalId>), Option<FunctionId>>,
    frame: Frame<'a>,
    depth: usize,
    /// The code being checked is none that a kernel reaches.
    is_unreached: bool,
    is_in_pixel_shader: bool,
}

#[derive(Clone)]
enum Symbol {
    Local(LocalId),
    Global(GlobalId),
    Type(Type),
    Output(mesh::Output),
    /// An array of this many buffers.
    Slices(GlobalId, u32),
    /// Its declaration failed. Each use gives this error.
    Broken(Error),
}

/// The state within one function or initialiser.
#[derive(Default)]
struct Frame<'a> {
    /// The item's qualified name, which says what namespaces it is in.
    path: &'a str,
    /// Later items are out of sight.
    position: usize,
    result: Type,
    this: Option<LocalId>,
    locals: Vec<Local>,
    scope: Vec<Binding<'a>>,
    scope_start: usize,
    block: Vec<Statement>,
    /// Counts the statements that change anything of the user's.
    changes: usize,
    has_effects: bool,
    in_loop: bool,
    in_switch: bool,
    mesh: Option<mesh::MeshFrame>,
}

struct Binding<'a> {
    name: &'a str,
    symbol: Symbol,
    /// Its `for` loop has ended. Unity's compiler keeps such a variable in scope.
    has_leaked: bool,
}

/// A value, with the statements that must run before it.
struct Captured {
    value: Expr,
    prelude: Vec<Statement>,
    changes_things: bool,
}

impl<'p, 'a> Checker<'p, 'a> {
    /// Declares every item.
    pub fn new(program: &'p mut Program, items: &'a [ast::Item<'a>]) -> Self {
        let mut checker = Self {
            program,
            symbols: FxHashMap::default(),
            hidden_types: FxHashMap::default(),
            overloads: Vec::new(),
            functions: FxHashMap::default(),
            instances: FxHashMap::default(),
            frame: Frame::default(),
            depth: 0,
            is_unreached: false,
            is_in_pixel_shader: false,
        };
        for (position, item) in items.iter().enumerate() {
            if !checker.program.is_abandoned {
                checker.item(position, item);
            }
        }
        checker
    }

    fn report(&mut self, error: Error) {
        match error.cause() {
            Cause::Echo => {}
            Cause::Unsupported if self.is_unreached => {}
            cause => {
                self.add_finding(error.into_finding());
                self.program.is_abandoned |= cause == Cause::Limit
                    || self.program.findings.len() >= MOST_FINDINGS
                        && threadlens_plan::has_errors(&self.program.findings);
            }
        }
    }

    fn add_finding(&mut self, finding: Finding) {
        let findings = &mut self.program.findings;
        let has_room = findings.len() < MOST_FINDINGS || finding.severity == threadlens_plan::Severity::Error;
        if !self.program.is_abandoned && has_room && !findings.contains(&finding) {
            findings.push(finding);
        }
    }

    fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.program.work += work;
        if self.program.work > limits::EXPRESSIONS {
            let most = thousands(limits::EXPRESSIONS as u64);
            return Err(Error::limit(span, format!("The shader grows to more than {most} expressions.")));
        }
        Ok(())
    }

    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING_THROUGH_CALLS {
            let message =
                format!("Calls, blocks and brackets are nested more than {} deep here.", self.depth);
            return Err(Error::limit(span, message));
        }
        self.spend(1, span)?;
        self.depth += 1;
        let outcome = check(self);
        self.depth -= 1;
        outcome
    }

    /// What `find` gives for `name` in the innermost namespace that has it.
    fn in_namespaces<T>(&self, name: &str, find: impl Fn(&str) -> Option<T>) -> Option<T> {
        let path = self.frame.path;
        let qualified = path.contains(':').then(|| {
            path.rmatch_indices("::").find_map(|(end, _)| find(&format!("{}::{name}", &path[..end])))
        });
        qualified.flatten().or_else(|| find(name))
    }

    fn local_symbol(&mut self, name: &str) -> Option<Symbol> {
        self.program.work += self.frame.scope.len() / 128;
        let matching = || self.frame.scope.iter().rev().filter(|binding| binding.name == name);
        if let Some(binding) = matching().find(|binding| !binding.has_leaked) {
            return Some(binding.symbol.clone());
        }
        let leaked = matching().next().filter(|_| self.global_symbol(name).is_none())?.symbol.clone();
        if let Symbol::Local(local) = leaked {
            self.frame.locals[local].outlives_loop = true;
        }
        Some(leaked)
    }

    fn global_symbol(&self, name: &str) -> Option<Symbol> {
        self.in_namespaces(name, |name| {
            let (position, symbol) = self.symbols.get(name)?;
            (*position <= self.frame.position).then(|| symbol.clone())
        })
    }

    fn unknown(
        &self,
        name: &str,
        span: Span,
        what: &str,
        others: impl Iterator<Item = &'static str>,
    ) -> Error {
        if self.symbols.get(name).is_some_and(|(position, _)| *position > self.frame.position) {
            return Error::new(span, format!("`{name}` is declared further down. Move it above this line."));
        }
        let mut known: Vec<&str> = self.symbols.keys().chain(self.functions.keys()).copied().collect();
        known.sort_unstable();
        let locals = self.frame.scope.iter().rev().map(|binding| binding.name);
        Error::new(span, format!("There is no {what} called `{name}`."))
            .suggesting(name, locals.chain(known).chain(others.map(|name| name as &str)))
    }

    fn bind(&mut self, name: ast::Name<'a>, symbol: Symbol) -> Result<()> {
        let frame = &mut self.frame;
        if frame.scope.len() >= limits::DECLARATIONS {
            return Err(too_many_declarations(name.span));
        }
        if frame.scope[frame.scope_start..]
            .iter()
            .any(|binding| binding.name == name.text && !binding.has_leaked)
        {
            return Err(declared_twice(name));
        }
        frame.scope.push(Binding { name: name.text, symbol, has_leaked: false });
        Ok(())
    }

    fn push(&mut self, kind: StatementKind, span: Span) {
        self.frame.block.push(Statement { kind, span });
    }

    /// Runs `check` with an empty block, and gives what it put there.
    fn collect<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Vec<Statement>)> {
        let outer = std::mem::take(&mut self.frame.block);
        let outcome = check(self);
        let inner = std::mem::replace(&mut self.frame.block, outer);
        Ok((outcome?, inner))
    }

    fn capture(&mut self, expr: &'a ast::Expr<'a>) -> Result<Captured> {
        let before = self.frame.changes;
        let (value, prelude) = self.collect(|checker| checker.expression(expr))?;
        Ok(Captured { value, prelude, changes_things: self.frame.changes != before })
    }

    /// Emits a later operand's prelude, having first saved any earlier operands that it could upset.
    fn sequence(&mut self, earlier: &mut [Expr], later: Captured, keeps_places: bool) -> Expr {
        if !later.prelude.is_empty() && (later.changes_things || earlier.iter().any(|expr| expr.has_effects))
        {
            for expr in earlier {
                match keeps_places && is_place(expr) {
                    true => self.pin_indices(expr, true),
                    false => self.save_in_place(expr),
                }
            }
        }
        self.frame.block.extend(later.prelude);
        later.value
    }

    /// Checks operands from left to right. `keeps_places` leaves variables as they are, for `out`.
    fn operands(&mut self, exprs: &'a [ast::Expr<'a>], keeps_places: bool) -> Result<Vec<Expr>> {
        let (mut values, mut settled) = (Vec::with_capacity(exprs.len()), 0);
        for expr in exprs {
            let captured = self.capture(expr)?;
            let saves_all = captured.changes_things;
            self.spend(
                if captured.prelude.is_empty() { 0 } else { (values.len() - settled) / 64 },
                expr.span,
            )?;
            let value = self.sequence(&mut values[settled..], captured, keeps_places);
            settled = if saves_all { values.len() } else { settled };
            values.push(value);
        }
        Ok(values)
    }

    fn add_local(&mut self, local: Local) -> LocalId {
        self.frame.locals.push(local);
        self.frame.locals.len() - 1
    }

    fn local(&self, id: LocalId, span: Span) -> Expr {
        let local = &self.frame.locals[id];
        Expr { value: local.value.clone(), ..Expr::leaf(Op::Local(id), local.ty.clone(), span) }
    }

    /// Declares a variable that the user does not see.
    fn temporary(&mut self, ty: Type, value: Option<Expr>, span: Span) -> Expr {
        self.frame.changes += usize::from(value.as_ref().is_some_and(|value| value.has_effects));
        let id = self.add_local(Local {
            name: "temp".to_owned(),
            ty,
            is_assigned: value.is_none(),
            ..Local::default()
        });
        self.push(StatementKind::Declare(id, value), span);
        self.local(id, span)
    }

    /// The value as it is now, whatever happens later.
    fn save(&mut self, expr: Expr) -> Expr {
        let is_settled = match expr.op {
            Op::Local(id) => {
                self.frame.locals[id].type_name.is_none()
                    && !self.frame.locals[id].is_assigned
                    && Some(id) != self.frame.this
            }
            _ => expr.ty.scalar_count() == 0,
        };
        match &expr.value {
            Some(value) if !expr.operands.is_empty() => Expr::literal(value, expr.ty, expr.span),
            Some(_) => expr,
            None if is_settled => expr,
            None => {
                let (ty, span) = (expr.ty.clone(), expr.span);
                self.temporary(ty, Some(expr), span)
            }
        }
    }

    fn save_in_place(&mut self, expr: &mut Expr) {
        let taken = std::mem::replace(expr, Expr::void(expr.span));
        *expr = self.save(taken);
    }

    /// An expression that is cheap and harmless to repeat, so long as nothing is assigned meanwhile.
    fn share(&mut self, expr: Expr) -> Expr {
        let is_cheap = matches!(expr.root().op, Op::Local(_) | Op::Global(_))
            && !expr.is_risky
            && !self.is_in_memory(&expr);
        if is_cheap { expr } else { self.save(expr) }
    }

    /// Whether other threads can see it.
    fn is_in_memory(&self, expr: &Expr) -> bool {
        use crate::ir::GlobalKind::{Resource, Shared};
        expr.global().is_some_and(|global| {
            matches!(self.program.module.globals[global].kind, Resource { .. } | Shared)
        })
    }
}

fn is_place(expr: &Expr) -> bool {
    matches!(expr.root().op, Op::Local(_) | Op::Global(_) | Op::Texel(_))
}

fn declared_twice(name: ast::Name) -> Error {
    Error::new(name.span, format!("`{}` is already declared.", name.text))
}

fn too_many_declarations(span: Span) -> Error {
    Error::limit(
        span,
        format!("There are more than {} declarations.", thousands(limits::DECLARATIONS as u64)),
    )
}

/// The index of an equal item, which is added if there is none.
fn intern<T: PartialEq>(items: &mut Vec<T>, item: T, span: Span) -> Result<usize> {
    if let Some(index) = items.iter().position(|known| *known == item) {
        return Ok(index);
    }
    if items.len() == limits::DECLARATIONS {
        return Err(too_many_declarations(span));
    }
    items.push(item);
    Ok(items.len() - 1)
}

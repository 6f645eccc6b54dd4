//! Makes each long loop pay for its turns, and leave when it cannot.
//!
//! A thread has one store of fuel for all its loops, so nesting and calls do not multiply what it may
//! do. Fuel differs from thread to thread, so a loop on which a barrier depends cannot look at it. Such
//! a loop counts turns instead, in a variable that is the same for the whole group and is handed down
//! the calls by pointer.

use threadlens_plan::sketch::apply;
use threadlens_plan::{Span, TextEdit};

use super::costs::{Loop, long_loops};
use super::trips::{Counting, counting};
use super::{Job, append, is_uniform};
use crate::syntax::{DeclId, ExprKind, StmtKind, Tree, parse};

/// Fuel and turns are counted in this many operations.
pub(super) const UNIT: u32 = 8;
/// The most that one turn pays, which keeps the counters from wrapping.
const DEAREST_TURN: u32 = 1 << 20;
/// After so many analyses, the loops still in doubt count turns.
const MOST_ANALYSES: u32 = 24;

const LEAVE: &str = "if tlx_fuel < 0 { break; }";

/// Ordered so that a function is the greatest of its loops and its callees.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Guard {
    None,
    Fuel,
    Turns,
}

pub(super) struct Guards {
    loops: Vec<(Loop, Guard)>,
    /// By declaration.
    functions: Vec<Guard>,
    pub pace: Pace,
}

/// When a thread settles its account and hears whether the run has been stopped.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// Whenever it has used a ration of fuel, because a GPU has thousands of threads under way at once.
    Rations,
    /// A software device pays for a branch even where no thread takes it, so the loops stay bare. With
    /// barriers, it has all of a group's threads under way.
    AroundLoops,
    /// It runs a few threads at a time, each to its end.
    AroundThread,
}

impl Guards {
    pub fn none(tree: &Tree) -> Self {
        Self { loops: Vec::new(), functions: vec![Guard::None; tree.decls().len()], pace: Pace::Rations }
    }

    pub fn place(job: Job, tree: &Tree) -> Self {
        let order = tree.dependency_order().unwrap_or_default();
        let guard = |long: &Loop| if long.cost.waits() { Guard::Turns } else { Guard::Fuel };
        let loops = long_loops(tree, &order).into_iter().map(|long| (guard(&long), long));
        let cooperates = job.translation.entries.iter().any(|entry| entry.cooperates);
        let mut guards = Self {
            loops: loops.map(|(guard, long)| (long, guard)).collect(),
            functions: vec![Guard::None; tree.decls().len()],
            pace: match (job.device.is_software, cooperates) {
                (false, _) => Pace::Rations,
                (true, true) => Pace::AroundLoops,
                (true, false) => Pace::AroundThread,
            },
        };
        if cooperates {
            let fuelled: Vec<_> =
                (0..guards.loops.len()).filter(|&index| guards.loops[index].1 == Guard::Fuel).collect();
            guards.keep_uniform(tree, &fuelled, &mut { MOST_ANALYSES });
        }
        for (long, guard) in &guards.loops {
            guards.functions[long.function.index()] = guards.of(long.function).max(*guard);
        }
        for decl in order {
            let callees = tree.globals_named_in(tree[decl].span).map(|(callee, _)| guards.of(callee));
            guards.functions[decl.index()] = callees.fold(guards.of(decl), Guard::max);
        }
        guards
    }

    /// Finds, by halving, which of these loops a barrier or a subgroup operation depends on.
    fn keep_uniform(&mut self, tree: &Tree, suspects: &[usize], analyses: &mut u32) {
        if suspects.is_empty() {
            return;
        }
        if *analyses > 0 {
            *analyses -= 1;
            let leave = |&index: &usize| opening(tree, &self.loops[index].0, LEAVE.to_owned());
            let edits: Vec<_> =
                suspects.iter().map(leave).chain([append(tree, "var<private> tlx_fuel: i32;")]).collect();
            if is_uniform(&parse(&apply(tree.text, &edits))) {
                return;
            }
        }
        match suspects.split_at(suspects.len() / 2) {
            ([], &[only]) => self.loops[only].1 = Guard::Turns,
            (first, second) => {
                [first, second].into_iter().for_each(|half| self.keep_uniform(tree, half, analyses))
            }
        }
    }

    pub fn of(&self, function: DeclId) -> Guard {
        self.functions[function.index()]
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    pub fn have_turns(&self) -> bool {
        self.loops.iter().any(|(_, guard)| *guard == Guard::Turns)
    }

    /// What comes before each loop's body, in the order of their numbers.
    pub fn keywords(&self, tree: &Tree) -> impl Iterator<Item = Span> {
        self.loops.iter().map(|(long, _)| {
            let head = Span { start: tree[long.statement].span.start, end: tree[long.body].span.start };
            Span::new(head.start as usize, head.start as usize + tree.slice(head).trim_end().len())
        })
    }

    /// The number of a loop to blame where none has been seen to end: one that `entry` can reach.
    pub fn first_suspect(&self, tree: &Tree, entry: DeclId) -> usize {
        let reachable = tree.reachable(&[entry]);
        self.loops.iter().rposition(|(long, _)| reachable.contains(&long.function)).unwrap_or_default()
    }

    pub fn edits(&self, tree: &Tree) -> Vec<TextEdit> {
        let mut edits = Vec::new();
        // Insertions at one place keep their order, and a loop may touch the next or the one around it.
        let mut beginnings = Vec::new();
        for (number, (long, guard)) in self.loops.iter().enumerate() {
            let cost = long.cost.total(self.pace != Pace::Rations).div_ceil(UNIT).min(DEAREST_TURN);
            let (opener, closer) = match cappable(tree, long).filter(|_| *guard == Guard::Fuel) {
                Some(counting) => self.cap(tree, &counting, cost, &mut edits),
                None => {
                    self.meter(tree, long, *guard, cost, &mut edits);
                    Default::default()
                }
            };
            let (listen, settle) = match (guard, self.pace) {
                (Guard::Fuel, Pace::AroundLoops) => ("tlx_listen();", "tlx_must_stop();"),
                _ => ("", ""),
            };
            let Span { start, end } = tree[long.statement].span;
            beginnings.push(TextEdit::insert(
                start,
                format!("{listen} let tlx_before{number} = tlx_left(); {opener}"),
            ));
            edits.push(TextEdit::insert(
                end,
                format!("{closer} tlx_weigh({number}, tlx_before{number}); {settle} "),
            ));
        }
        edits.extend(beginnings);
        self.adapt_functions(tree, &mut edits);
        edits
    }

    /// Has a loop pay as each turn begins.
    fn meter(&self, tree: &Tree, long: &Loop, guard: Guard, cost: u32, edits: &mut Vec<TextEdit>) {
        let leave = match (guard, self.pace, long.condition) {
            (Guard::Turns, ..) => format!("*tlx_turns -= {cost}; if *tlx_turns < 0 {{ break; }}"),
            (_, Pace::Rations, _) => "if tlx_fuel < 0 { if tlx_must_stop() { break; } }".to_owned(),
            (.., None) => LEAVE.to_owned(),
            // A software device tests a longer condition faster than it takes another branch.
            (.., Some(condition)) => {
                let Span { start, end } = tree[condition].span;
                edits.extend([TextEdit::insert(start, "("), TextEdit::insert(end, ") & (tlx_fuel >= 0)")]);
                String::new()
            }
        };
        edits.push(opening(tree, long, format!("tlx_fuel -= {cost}; {leave}")));
    }

    /// Lowers a counting loop's bound to what the thread can afford, and has it pay afterwards, so that its
    /// turns cost no more than they did. Gives the code to put before and after the loop.
    fn cap(
        &self,
        tree: &Tree,
        counting: &Counting,
        cost: u32,
        edits: &mut Vec<TextEdit>,
    ) -> (String, String) {
        let (counter, scalar, declaration) =
            (tree.name(counting.counter), counting.scalar, tree[counting.declaration].span);
        let Span { start, end } = tree[counting.bound].span;
        edits.extend([
            TextEdit::replace(declaration, ""),
            TextEdit::insert(start, "min("),
            TextEdit::insert(end, if counting.is_inclusive { ", tlx_last)" } else { ", tlx_last + 1)" }),
        ]);
        let (again, refuel) = match self.pace {
            Pace::Rations => ("loop", format!("if {counter} <= tlx_last || tlx_must_stop() {{ break; }}")),
            _ => ("", String::new()),
        };
        let afford = format!(
            "let tlx_first = {counter}; let tlx_last = {counter} + {scalar}(max(tlx_fuel, 0) / {cost});"
        );
        (
            format!("{{ {}; {again} {{ {afford} ", tree.slice(declaration)),
            format!(" tlx_fuel -= i32({counter} - tlx_first) * {cost}; {refuel} }} }}"),
        )
    }

    /// Hands the turns down the calls, and gives functions something to return when they are stopped.
    fn adapt_functions(&self, tree: &Tree, edits: &mut Vec<TextEdit>) {
        for (decl, function) in tree.functions().filter(|(decl, _)| self.of(*decl) != Guard::None) {
            if self.of(decl) == Guard::Turns {
                edits.push(TextEdit::insert(
                    function.parentheses.start + 1,
                    "tlx_turns: ptr<function, i32>, ",
                ));
            }
            // A loop that only a `return` used to leave can now be left by its guard.
            let last = tree.statements(function.body).last();
            let returns = last.is_some_and(|&last| matches!(tree[last].kind, StmtKind::Return(_)));
            if let Some(ty) = tree[decl].ty.filter(|_| !returns) {
                let alias = format!("tlx_result{}", decl.index());
                edits
                    .push(TextEdit::insert(tree[function.body].span.end - 1, format!(" return {alias}(); ")));
                edits.push(append(tree, &format!("alias {alias} = {};", tree.source(ty))));
            }
        }
        edits.extend(tree.exprs().filter_map(|(_, expr)| {
            let ExprKind::Call { callee, .. } = expr.kind else { return None };
            tree.target(callee).filter(|&function| self.of(function) == Guard::Turns)?;
            let after = tree[callee].span.end;
            Some(TextEdit::insert(after + 1 + tree.text[after as usize..].find('(')? as u32, "tlx_turns, "))
        }));
    }
}

/// An innermost counting loop that cannot leave without paying, where the user hides no name that is needed.
fn cappable(tree: &Tree, long: &Loop) -> Option<Counting> {
    let returns = tree
        .stmts_in(tree[long.body].span)
        .any(|(_, statement)| matches!(statement.kind, StmtKind::Return(_)));
    let hides =
        || tree.decls_in(tree[long.function].span).any(|(decl, _)| matches!(tree.name(decl), "min" | "max"));
    counting(tree, long.statement).filter(|_| !long.cost.has_long_loop && !returns && !hides())
}

/// Puts `code` first in a loop's body.
fn opening(tree: &Tree, long: &Loop, code: String) -> TextEdit {
    TextEdit::insert(tree[long.body].span.start + 1, format!(" {code} "))
}

//! The specification's behaviour analysis: the ways in which each statement can end.

use crate::syntax::{StmtId, StmtKind, Tree};

pub(crate) const NEXT: u8 = 1;
pub(crate) const RETURN: u8 = 2;
pub(crate) const BREAK: u8 = 4;
pub(crate) const CONTINUE: u8 = 8;

pub(crate) struct Behaviours(Vec<u8>);

/// A loop's body without its `continuing`, and the block of that.
pub(crate) fn split_loop<'t>(tree: &'t Tree, body: StmtId) -> (&'t [StmtId], Option<StmtId>) {
    match tree.statements(body) {
        [before @ .., last] if let StmtKind::Continuing { body } = tree[*last].kind => (before, Some(body)),
        all => (all, None),
    }
}

impl Behaviours {
    pub fn new(tree: &Tree) -> Self {
        let mut table = Self(Vec::with_capacity(tree.stmts().len()));
        for (_, statement) in tree.stmts() {
            table.0.push(table.infer(tree, &statement.kind));
        }
        table
    }

    pub fn of(&self, statement: StmtId) -> u8 {
        self.0[statement.index()]
    }

    pub fn of_sequence(&self, statements: &[StmtId]) -> u8 {
        statements.iter().fold(
            NEXT,
            |so_far, &next| if so_far & NEXT == 0 { so_far } else { so_far & !NEXT | self.of(next) },
        )
    }

    fn infer(&self, tree: &Tree, statement: &StmtKind) -> u8 {
        let breaks_to_next = |ways: u8| if ways & BREAK == 0 { ways } else { ways & !BREAK | NEXT };
        let of_loop = |ways: u8| breaks_to_next(ways & (RETURN | BREAK));
        match *statement {
            StmtKind::Block(ref statements) => self.of_sequence(statements),
            StmtKind::If { then, otherwise, .. } => {
                self.of(then) | otherwise.map_or(NEXT, |other| self.of(other))
            }
            StmtKind::Switch { ref cases, .. } => {
                breaks_to_next(cases.iter().fold(0, |ways, case| ways | self.of(case.body)))
            }
            StmtKind::Loop { body } => {
                let (statements, continuing) = split_loop(tree, body);
                let ways = self.of_sequence(statements);
                of_loop(
                    ways | continuing
                        .filter(|_| ways & (NEXT | CONTINUE) != 0)
                        .map_or(0, |block| self.of(block)),
                )
            }
            StmtKind::For { condition: None, body, .. } => of_loop(self.of(body)),
            StmtKind::For { body, .. } | StmtKind::While { body, .. } => of_loop(self.of(body) | BREAK),
            StmtKind::Break => BREAK,
            StmtKind::BreakIf(_) => BREAK | NEXT,
            StmtKind::Continue => CONTINUE,
            StmtKind::Return(_) => RETURN,
            _ => NEXT,
        }
    }
}

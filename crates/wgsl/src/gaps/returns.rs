//! naga wants a `return` at the end of a function even where no thread can get there.

use threadlens_plan::TextEdit;

use super::{Rewritten, edited};
use crate::behaviour::{Behaviours, NEXT};
use crate::syntax::{StmtId, StmtKind, Tree};

pub(super) fn complete(tree: &Tree) -> Option<Rewritten> {
    let behaviours = Behaviours::new(tree);
    let edits = tree.functions().filter_map(|(decl, function)| {
        let result = tree[decl]
            .ty
            .filter(|_| behaviours.of(function.body) & NEXT == 0 && !ends_in_return(tree, function.body))?;
        Some(TextEdit::insert(tree[function.body].span.end - 1, format!("return {}();", tree.source(result))))
    });
    edited(tree, edits.collect())
}

fn ends_in_return(tree: &Tree, statement: StmtId) -> bool {
    match &tree[statement].kind {
        StmtKind::Return(_) => true,
        StmtKind::Block(statements) => statements.last().is_some_and(|&last| ends_in_return(tree, last)),
        StmtKind::If { then, otherwise: Some(otherwise), .. } => {
            ends_in_return(tree, *then) && ends_in_return(tree, *otherwise)
        }
        StmtKind::Switch { cases, .. } => cases.iter().all(|case| ends_in_return(tree, case.body)),
        _ => false,
    }
}

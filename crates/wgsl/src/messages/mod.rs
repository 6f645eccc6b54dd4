//! Puts naga's errors in plain words, on the code that causes them.

mod parsing;
mod validation;

use threadlens_plan::{Finding, Span};

pub(crate) use parsing::of_parsing;
pub(crate) use validation::of_validation;

use crate::syntax::{DeclKind, ExprKind, Tree};

fn within(tree: &Tree, span: naga::Span) -> Option<Span> {
    span.to_range().filter(|range| tree.text.get(range.clone()).is_some()).map(Span::from)
}

/// Why the place at `span` cannot be assigned to, where its declaration tells.
fn immutable(tree: &Tree, span: Span) -> Option<Finding> {
    let (target, _) = tree.exprs_in(span).next_back()?;
    let root = tree.root(target)?;
    let why = match (&tree[root].kind, tree.address_space(root)) {
        (DeclKind::Let | DeclKind::Const | DeclKind::Override, _) => "cannot change. Declare it with `var`",
        (DeclKind::Parameter, _) => "is a parameter, which cannot change. Copy it to a `var`",
        (_, Some("uniform")) => "is a uniform, which a shader cannot change",
        (_, Some("storage")) => "is read-only. Declare it `var<storage, read_write>`",
        _ => return None,
    };
    Some(Finding::compile_error(format!("`{}` {why}.", tree.name(root))).at(span))
}

/// A capital, a full stop, and none of naga's handles or names for abstract types.
fn sentence(message: &str) -> String {
    let message = message.replace("{AbstractInt}", "integer").replace("{AbstractFloat}", "float");
    let is_handle = |word: &&str| word.trim_start_matches("Some(").starts_with('[') && word.contains(']');
    let words: Vec<_> = message.split_whitespace().filter(|word| !is_handle(word)).collect();
    let mut text = words.join(" ").trim_end_matches(['.', ':']).to_owned() + ".";
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

/// A literal at `span` that fits neither the other operand of its operator nor any conversion of it.
fn mixed_kinds(tree: &Tree, span: Span) -> Option<Finding> {
    tree.exprs().find_map(|(_, expr)| match expr.kind {
        ExprKind::Binary(op, ..) if expr.span.contains(span) => {
            let message = format!(
                "The two sides of `{}` have different types. Convert one of them, as in `f32(…)` or `u32(…)`.",
                op.symbol()
            );
            Some(Finding::compile_error(message).at(expr.span))
        }
        _ => None,
    })
}

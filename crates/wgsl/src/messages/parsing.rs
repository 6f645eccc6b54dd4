//! Errors from naga's front end, which come only as text.

use naga::front::wgsl::ParseError;
use threadlens_plan::{Finding, Span, TextEdit};
use threadlens_sketch::nearest;

use super::{immutable, mixed_kinds, sentence, within};
use crate::syntax::{StmtKind, Tree};

pub(crate) fn of_parsing(error: &ParseError, tree: &Tree) -> Finding {
    let span = error.labels().find_map(|(span, _)| within(tree, span));
    span.and_then(|span| explain(error, tree, span)).unwrap_or_else(|| {
        let note = error.notes().find(|note| !note.contains("http") && !note.ends_with(':'));
        let sentences: Vec<_> = [error.message()].into_iter().chain(note).map(sentence).collect();
        Finding::compile_error(sentences.join(" ")).at(span)
    })
}

fn explain(error: &ParseError, tree: &Tree, span: Span) -> Option<Finding> {
    let message = error.message();
    let says = |start: &str| message.starts_with(start);
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let plain = |message: String, span: Span| Some(Finding::compile_error(sentence(&message)).at(span));
    let mismatch = |expected: &str, found: &str| {
        let advice = if expected.len() == 3 && found.len() == 3 {
            format!(". Convert it with `{expected}(…)`")
        } else {
            String::new()
        };
        plain(
            format!("Expected `{expected}`, but found `{found}`{advice}"),
            assigned_value(tree, span).unwrap_or(span),
        )
    };
    match quoted[..] {
        _ if says("no definition in scope") => Some(undeclared(tree, span)),
        _ if says("invalid left-hand side") => immutable(tree, span),
        _ if says("failed to convert expression") => mixed_kinds(tree, span),
        _ if says("unused return value") => {
            plain(format!("The result of `{}` must be used", tree.slice(span)), span)
        }
        _ if says("direct access to atomic") => plain(
            "An atomic is used only through calls such as `atomicLoad(&a)` and `atomicAdd(&a, 1)`".to_owned(),
            span,
        ),
        [name] if says("invalid field accessor") => {
            plain(format!("This has no field or component `{name}`"), span)
        }
        [found, expected] if says("automatic conversions") => mismatch(expected, found),
        [expected, found] if says("expected `") => mismatch(expected, found),
        [_, expected, found] if says("the type of `") => mismatch(expected, found),
        [function] if message.contains("type passed as argument #") => wrong_argument(error, tree, function),
        _ => None,
    }
}

/// naga blames the place that is assigned to, or the name that is declared, and people the value.
fn assigned_value(tree: &Tree, place: Span) -> Option<Span> {
    tree.stmts().find_map(|(_, statement)| match statement.kind {
        StmtKind::Assign { target, value, .. } if tree[target].span == place => Some(tree[value].span),
        StmtKind::Declare(decl) if tree[decl].name == place => Some(tree[tree[decl].initialiser?].span),
        _ => None,
    })
}

fn wrong_argument(error: &ParseError, tree: &Tree, function: &str) -> Option<Finding> {
    let (span, found) =
        error.labels().find_map(|(span, label)| Some((span, label.split_once("has type ")?.1)))?;
    let allowed = error.notes().filter_map(|note| note.strip_prefix("allowed type: "));
    let usual: Vec<_> =
        allowed.filter(|ty| !["{", "16", "64"].iter().any(|rare| ty.contains(rare))).collect();
    let takes = if usual.is_empty() { String::new() } else { format!(" It takes `{}`", usual.join("`, `")) };
    let message = format!("`{function}` cannot take `{}` here.{takes}", found.trim_matches('`'));
    Some(Finding::compile_error(sentence(&message)).at(within(tree, span)))
}

fn undeclared(tree: &Tree, span: Span) -> Finding {
    let name = tree.slice(span);
    let visible = tree.decls().filter(|(_, decl)| decl.scope.contains(span)).map(|(id, _)| tree.name(id));
    match nearest(name, visible).filter(|_| name.len() > 2) {
        Some(meant) => Finding::compile_error(format!("`{name}` is not declared. Did you mean `{meant}`?"))
            .with_fix(format!("Change to `{meant}`"), vec![TextEdit::replace(span, meant)]),
        None => Finding::compile_error(format!("`{name}` is not declared.")),
    }
    .at(span)
}

//! Assignment to a swizzle such as `v.xy` becomes one to each lane.

use threadlens_plan::{Span, TextEdit};

use super::{Rewritten, edited};
use crate::shapes::{Shape, Shapes, lanes};
use crate::syntax::{ExprId, ExprKind, StmtKind, Tree, UnaryOp};
use crate::writer::GENERATED;

pub(super) fn split(tree: &Tree) -> Option<Rewritten> {
    let (mut shapes, mut edits) = (None, Vec::new());
    for (_, statement) in tree.stmts() {
        let (StmtKind::Assign { target, .. } | StmtKind::Increment { target, .. }) = statement.kind else {
            continue;
        };
        let is_swizzle = |&(base, name): &(ExprId, Span)| {
            lanes(tree.slice(name)).is_some_and(|lanes| lanes.len() > 1)
                && matches!(shapes.get_or_insert_with(|| Shapes::new(tree)).of(base), Shape::Vector(_))
        };
        let swizzles: Vec<_> = members(tree, target).filter(is_swizzle).collect();
        // A `for` header, which has no semicolon, has no room for a block.
        if let Some((vector, lanes)) =
            compose(tree, &swizzles).filter(|_| tree.slice(statement.span).ends_with(';'))
        {
            edits.extend(through_copy(tree, statement.span, vector, swizzles[0].1, &lanes));
        }
    }
    edited(tree, edits)
}

/// Each `base.name` on the way from a place to its root.
fn members(tree: &Tree, place: ExprId) -> impl Iterator<Item = (ExprId, Span)> {
    let steps = std::iter::successors(Some(place), |&step| match tree[step].kind {
        ExprKind::Member { base, .. } | ExprKind::Index { base, .. } | ExprKind::Parenthesised(base) => {
            Some(base)
        }
        _ => None,
    });
    steps.filter_map(|step| match tree[step].kind {
        ExprKind::Member { base, name } => Some((base, name)),
        _ => None,
    })
}

/// The vector under swizzles of swizzles, and the lanes of it that they name, unless one is named twice.
fn compose(tree: &Tree, swizzles: &[(ExprId, Span)]) -> Option<(ExprId, Vec<usize>)> {
    let mut named = vec![0, 1, 2, 3];
    for &(_, name) in swizzles.iter().rev() {
        named =
            lanes(tree.slice(name))?.iter().map(|&lane| named.get(lane).copied()).collect::<Option<_>>()?;
    }
    let is_distinct = (1..named.len()).all(|index| !named[..index].contains(&named[index]));
    Some((swizzles.last()?.0, named)).filter(|_| is_distinct)
}

/// The assignment goes to a copy of the lanes, which gives an abstract value its type.
fn through_copy(
    tree: &Tree,
    statement: Span,
    vector: ExprId,
    swizzle: Span,
    lanes: &[usize],
) -> [TextEdit; 3] {
    let (place, copy) = (format!("{GENERATED}vector"), format!("{GENERATED}lanes"));
    let letter = |lane: usize| &"xyzw"[lane..=lane];
    let letters: String = lanes.iter().map(|&lane| letter(lane)).collect();
    let stores: String = lanes
        .iter()
        .enumerate()
        .map(|(index, &lane)| format!(" (*{place}).{} = {copy}[{index}];", letter(lane)))
        .collect();
    let vector_span = tree[vector].span;
    let (before, after) =
        (Span { end: vector_span.start, ..statement }, Span { start: vector_span.end, end: swizzle.end });
    let still_open =
        tree.slice(before).matches('(').count().saturating_sub(tree.slice(after).matches(')').count());
    let address = if is_pointer(tree, vector) { "" } else { "&" };
    [
        TextEdit::replace(before, format!("{{ let {place} = {address}")),
        TextEdit::replace(
            after,
            format!("; var {copy} = (*{place}).{letters}; {}{copy}", "(".repeat(still_open)),
        ),
        TextEdit::replace(Span { start: statement.end - 1, ..statement }, format!(";{stores} }}")),
    ]
}

/// A place that is not itself a variable, a part or a dereference must be a pointer.
fn is_pointer(tree: &Tree, place: ExprId) -> bool {
    match tree[tree.without_parentheses(place)].kind {
        ExprKind::Unary(op, _) => op == UnaryOp::AddressOf,
        ExprKind::Name { decl: Some(decl), .. } => tree.is_pointer(decl),
        _ => false,
    }
}

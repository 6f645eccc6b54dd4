//! What completion and hover say about declared names.

use naga::FastHashSet;
use threadlens_plan::{Completion, CompletionKind, Hover, Span};

use super::SettingNames;
use super::vocabulary::plain;
use crate::shapes::{Shape, Shapes};
use crate::syntax::{Decl, DeclId, DeclKind, ExprKind, Tree};
use crate::writer::GENERATED;

const MAX_SUMMARY_BYTES: usize = 240;

/// The declarations that can be named at `offset`, the innermost first.
fn visible(tree: &Tree, offset: u32) -> Vec<DeclId> {
    let in_scope =
        tree.decls().filter(|(_, decl)| !decl.is_global && decl.scope.contains(Span::at(offset as usize)));
    let awaits_value = |decl: &Decl| decl.initialiser.is_some_and(|value| tree[value].span.is_empty());
    let locals =
        in_scope.filter(|(_, decl)| !decl.scope.is_empty() && !awaits_value(decl)).map(|(id, _)| id).rev();
    let mut seen = FastHashSet::default();
    let is_offered = |name: &str| !name.is_empty() && !name.starts_with(GENERATED);
    locals
        .chain(tree.globals.iter().copied())
        .filter(|&id| is_offered(tree.name(id)) && seen.insert(tree.name(id)))
        .collect()
}

pub(super) fn in_scope(tree: &Tree, offset: u32) -> Vec<Completion> {
    visible(tree, offset).into_iter().map(|decl| completion(tree, decl)).collect()
}

/// The fields or swizzles that may follow the dot which ends at `offset`.
pub(super) fn after_dot(tree: &Tree, offset: u32) -> Vec<Completion> {
    let base = tree.exprs().find_map(|(_, expr)| match expr.kind {
        ExprKind::Member { base, name } if tree[base].span.end < offset && offset <= name.start => Some(base),
        _ => None,
    });
    let shapes = Shapes::new(tree);
    match base.map_or(Shape::Unknown, |base| shapes.of(base)) {
        Shape::Vector(length) => {
            let length = usize::from(length);
            let swizzles = ["xyzw", "rgba"].into_iter().flat_map(|letters| {
                (0..length)
                    .map(|lane| &letters[lane..=lane])
                    .chain((2..=length).map(|lanes| &letters[..lanes]))
            });
            plain(&swizzles.collect::<Vec<_>>(), CompletionKind::Property)
        }
        Shape::Fields(fields) => plain(&fields, CompletionKind::Property),
        shape => shapes.members(shape).iter().map(|&member| completion(tree, member)).collect(),
    }
}

fn completion(tree: &Tree, decl: DeclId) -> Completion {
    let kind = match tree[decl].kind {
        DeclKind::Const | DeclKind::Override => CompletionKind::Constant,
        DeclKind::Alias | DeclKind::Struct(_) => CompletionKind::Type,
        DeclKind::Member => CompletionKind::Property,
        DeclKind::Function(_) => CompletionKind::Function,
        _ => CompletionKind::Variable,
    };
    Completion { label: tree.name(decl).to_owned(), kind, detail: summary(tree, decl) }
}

/// The declaration on one line, without comments or a function's body.
fn summary(tree: &Tree, id: DeclId) -> String {
    let decl = &tree[id];
    let attributes = decl.attributes.last().filter(|_| decl.is_global);
    let start = attributes.map_or(decl.span.start, |last| last.span.end);
    let end = decl.function().map_or(decl.span.end, |function| tree[function.body].span.start);
    let written = tree.text.get(start as usize..end as usize).unwrap_or_default();
    let shown = &written[..written.floor_char_boundary(MAX_SUMMARY_BYTES)];
    let code = shown.lines().filter_map(|line| line.split("//").next());
    let line = code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    format!("{}{}", line.trim_end_matches(';'), if shown.len() < written.len() { "…" } else { "" })
}

/// The declaration that the word at `span` declares or names.
pub(super) fn hover(tree: &Tree, span: Span) -> Option<Hover> {
    let declared = tree.decls().find(|(_, decl)| decl.name == span).map(|(id, _)| id);
    let named = || {
        tree.exprs().find_map(|(_, expr)| match expr.kind {
            ExprKind::Name { name, decl, .. } if name == span => decl,
            ExprKind::Member { base, name } if name == span => {
                Shapes::new(tree).member(base, tree.slice(name))
            }
            _ => None,
        })
    };
    let decl = declared.or_else(named)?;
    Some(Hover { span, code: summary(tree, decl), text: comment(tree, tree[decl].span) })
}

/// The line comments directly above a declaration, or else the one after it. Settings are none.
fn comment(tree: &Tree, span: Span) -> String {
    let text_of = |line| str::trim(line).strip_prefix("//").filter(|text| !text.starts_with('!'));
    let mut above = tree.text[..span.start as usize].rsplit('\n');
    let begins_line = above.next().is_some_and(|before| before.trim().is_empty());
    let mut lines: Vec<&str> = above.take_while(|_| begins_line).map_while(text_of).collect();
    lines.reverse();
    if lines.is_empty() {
        let after = tree.text[span.end as usize..].lines().next().unwrap_or_default();
        lines.extend(text_of(after.trim_start_matches([';', ','])));
    }
    lines.iter().map(|line| line.trim_start_matches('/').trim()).collect::<Vec<_>>().join(" ")
}

pub(super) fn for_settings<'a>(tree: &'a Tree<'a>, offset: u32) -> SettingNames<'a> {
    let mut names = SettingNames::default();
    let shapes = Shapes::new(tree);
    names.entries.extend(tree.compute_entries().map(|decl| tree.name(decl)));
    for id in visible(tree, offset) {
        let (decl, name) = (&tree[id], tree.name(id));
        match (&decl.kind, tree.address_space(id), decl.ty.map(|ty| shapes.of(ty))) {
            (_, Some("uniform"), Some(shape @ Shape::Struct(_))) => {
                names.values.extend(shapes.members(shape).iter().map(|&member| tree.name(member)));
            }
            (_, Some("uniform"), _) | (DeclKind::Override, ..) => names.values.push(name),
            (DeclKind::Var { .. }, Some("storage") | None, _) if decl.is_global => names.resources.push(name),
            (DeclKind::Var { .. } | DeclKind::Let | DeclKind::Parameter, ..) => names.variables.push(name),
            _ => {}
        }
    }
    names
}

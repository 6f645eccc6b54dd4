//! Built-in values and functions that naga lacks, worked out from those that it has.

use std::fmt::Write;

use threadlens_plan::{Span, TextEdit};

use super::{Rewritten, edited};
use crate::syntax::{Collective, DeclId, DeclKind, ExprKind, Tree, UnaryOp};
use crate::writer::GENERATED;

/// Each with its formula, in which `$` begins another built-in value or the group's `size`.
const LINEAR: [(&str, &str); 2] = [
    (
        "workgroup_index",
        "dot($workgroup_id, vec3u(1, $num_workgroups.x, $num_workgroups.x * $num_workgroups.y))",
    ),
    (
        "global_invocation_index",
        "$global_invocation_id.x + $num_workgroups.x * $size.x * \
         ($global_invocation_id.y + $num_workgroups.y * $size.y * $global_invocation_id.z)",
    ),
];

/// naga has these only in one-dimensional groups. Every thread is active as an entry point begins.
const SUBGROUP: [(&str, &str); 2] = [
    ("subgroup_invocation_id", "subgroupExclusiveAdd(1u)"),
    ("subgroup_id", "subgroupBroadcastFirst($local_invocation_index) / $subgroup_size"),
];

const SOURCES: [&str; 5] =
    ["workgroup_id", "num_workgroups", "global_invocation_id", "local_invocation_index", "subgroup_size"];

pub(super) fn emulate(tree: &Tree) -> Option<Rewritten> {
    let mut edits: Vec<_> =
        tree.compute_entries().filter_map(|entry| rebuild_inputs(tree, entry)).flatten().collect();
    for (member, decl) in tree.decls().filter(|(_, decl)| matches!(decl.kind, DeclKind::Member)) {
        if formula(&LINEAR, built_in(tree, member)).is_some() {
            edits.extend(
                tree.attribute(&decl.attributes, "builtin")
                    .map(|attribute| TextEdit::replace(attribute.span, "")),
            );
        }
    }
    edited(tree, edits)
}

/// naga has no `subgroupElect`, takes a lane only as a `u32`, and reads `a--b` as a decrement.
pub(super) fn respell(tree: &Tree) -> Option<Rewritten> {
    let mut edits = Vec::new();
    for (id, expr) in tree.exprs() {
        match (tree.builtin_call(id), &expr.kind) {
            (Some(("subgroupElect", [])), _) => {
                edits.push(TextEdit::replace(expr.span, "bool(subgroupExclusiveAdd(1u) == 0u)"));
            }
            (Some((name, &[_, lane])), _) if Collective::of(name).is_some() => {
                edits.push(TextEdit::insert(tree[lane].span.start, "u32("));
                edits.push(TextEdit::insert(tree[lane].span.end, ")"));
            }
            (_, ExprKind::Unary(UnaryOp::Negate, _))
                if tree.text[..expr.span.start as usize].ends_with('-') =>
            {
                edits.push(TextEdit::insert(expr.span.start, " "));
            }
            _ => {}
        }
    }
    edited(tree, edits)
}

fn built_in<'a>(tree: &Tree<'a>, input: DeclId) -> &'a str {
    tree.attribute_argument(input, "builtin").map_or("", |name| tree.source(name))
}

fn formula(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == name).map(|&(_, formula)| formula)
}

fn members<'t>(tree: &'t Tree, parameter: DeclId) -> Option<&'t [DeclId]> {
    match &tree[tree.target(tree.without_aliases(tree[parameter].ty?))?].kind {
        DeclKind::Struct(members) => Some(members),
        _ => None,
    }
}

/// Gives an entry point one parameter for each built-in value that it needs, and makes its own `let`s.
fn rebuild_inputs(tree: &Tree, entry: DeclId) -> Option<[TextEdit; 2]> {
    let function = tree[entry].function()?;
    let sides = &tree.attribute(&tree[entry].attributes, "workgroup_size")?.arguments;
    let is_flat = sides.iter().skip(1).all(|&side| matches!(tree.source(side), "1" | "1u" | "1i"));
    let mut is_needed = false;
    let mut inputs: Vec<(&str, &str)> = Vec::new();
    let mut value = |input: DeclId| {
        let name = built_in(tree, input);
        let Some(formula) = formula(&LINEAR, name).or(formula(&SUBGROUP, name).filter(|_| !is_flat)) else {
            inputs.push((name, tree[input].ty.map_or("", |ty| tree.source(ty))));
            return format!("${name}");
        };
        is_needed = true;
        let sources = SOURCES.iter().enumerate().filter(|(_, source)| formula.contains(*source));
        inputs.extend(sources.map(|(index, &source)| (source, if index < 3 { "vec3u" } else { "u32" })));
        formula.to_owned()
    };
    let size: Vec<_> = (0..3)
        .map(|axis| format!("u32({})", sides.get(axis).map_or("1", |&side| tree.source(side))))
        .collect();
    let mut prologue = format!("{{ let {GENERATED}size = vec3u({});", size.join(", "));
    for &parameter in &function.parameters {
        let ty = tree.source(tree[parameter].ty?);
        let values: Vec<_> =
            members(tree, parameter).unwrap_or(&[parameter]).iter().map(|&input| value(input)).collect();
        _ = write!(
            prologue,
            " let {} = {ty}({});",
            tree.name(parameter),
            values.join(", ").replace('$', GENERATED)
        );
    }
    if !is_needed {
        return None;
    }
    inputs.sort_by_key(|&(name, _)| name);
    inputs.dedup_by_key(|&mut (name, _)| name);
    let parameters: String =
        inputs.iter().map(|(name, ty)| format!("@builtin({name}) {GENERATED}{name}: {ty}, ")).collect();
    let brace = tree[function.body].span.start;
    Some([
        TextEdit::replace(function.parentheses, format!("({parameters})")),
        TextEdit::replace(Span { start: brace, end: brace + 1 }, prologue),
    ])
}

//! Takes everything out of the user's text that only the mesh extension knows.

use threadlens_plan::{Span, TextEdit};

use super::EXTENSION;
use super::shaders::{Shaders, name};
use crate::syntax::{Attribute, DeclKind, ExprId, ExprKind, StmtKind, Tree};
use crate::writer::GENERATED;

/// Those that a browser would refuse, on any struct.
const BUILTINS: [&str; 9] = [
    "vertices",
    "primitives",
    "vertex_count",
    "primitive_count",
    "triangle_indices",
    "line_indices",
    "point_index",
    "cull_primitive",
    "primitive_index",
];

pub(super) fn to_plain_wgsl(tree: &Tree, shaders: Option<&Shaders>) -> Vec<TextEdit> {
    let mut edits = Vec::new();
    for directive in tree.directives.iter().filter(|directive| tree.slice(directive.keyword) == "enable") {
        let words = directive.words.iter().map(|&word| tree.slice(word));
        let kept = words.filter(|word| ![EXTENSION, "primitive_index"].contains(word));
        edits.push(TextEdit::replace(
            directive.span,
            kept.map(|word| format!("enable {word};")).collect::<String>(),
        ));
    }
    let remove = |attribute: &Attribute| TextEdit::replace(attribute.span, "");
    for (_, decl) in tree.decls() {
        match &decl.kind {
            DeclKind::Var { template } => {
                let space = template.first().filter(|&&space| tree.source(space) == "task_payload");
                edits.extend(space.map(|&space| TextEdit::replace(tree[space].span, "workgroup")));
            }
            DeclKind::Member => {
                let is_extension = |attribute: &&Attribute| match tree.slice(attribute.name) {
                    "builtin" => {
                        attribute.arguments.iter().any(|&word| BUILTINS.contains(&tree.source(word)))
                    }
                    other => other == "per_primitive",
                };
                edits.extend(decl.attributes.iter().filter(is_extension).map(remove));
            }
            DeclKind::Function(function)
                if ["task", "mesh", "fragment"]
                    .iter()
                    .any(|stage| tree.attribute(&decl.attributes, stage).is_some()) =>
            {
                let of_parameters =
                    function.parameters.iter().flat_map(|&parameter| &tree[parameter].attributes);
                let attributes =
                    decl.attributes.iter().chain(of_parameters).chain(&function.result_attributes);
                edits.extend(
                    attributes.filter(|attribute| tree.slice(attribute.name) != "diagnostic").map(remove),
                );
            }
            _ => {}
        }
    }
    // Each primitive remembers the thread that wrote its indices.
    for (_, statement) in tree.stmts() {
        if let (StmtKind::Assign { target, .. }, Some(shaders)) = (&statement.kind, shaders)
            && let Some(Span { start, end }) =
                primitive_number(shaders, *target, true).map(|index| tree[index].span)
        {
            edits.extend([
                TextEdit::insert(start, format!("{GENERATED}claim(u32(")),
                TextEdit::insert(end, "))"),
            ]);
        }
    }
    edits
}

/// The `i` of `output.primitives[i]`, where `place` is that primitive or is within its indices.
fn primitive_number(shaders: &Shaders, place: ExprId, is_wanted: bool) -> Option<ExprId> {
    let (tree, output) = (shaders.tree, &shaders.pipeline.output);
    let is_primitives = |array: ExprId| match tree[array].kind {
        ExprKind::Member { base, name: member } => {
            tree.slice(member) == name(&shaders.output[output.primitives])
                && tree
                    .target(base)
                    .is_some_and(|decl| tree[decl].is_global && tree.name(decl) == output.wgsl_name)
        }
        _ => false,
    };
    match tree[tree.without_parentheses(place)].kind {
        ExprKind::Index { base, index } if is_primitives(base) => is_wanted.then_some(index),
        ExprKind::Index { base, .. } => primitive_number(shaders, base, false),
        ExprKind::Member { base, name: member } => {
            primitive_number(shaders, base, tree.slice(member) == name(&shaders.primitive[output.indices]))
        }
        _ => None,
    }
}

//! Puts every resource in group 0, at its own index, as something that the device can bind.

use threadlens_plan::*;

use super::{Job, Reason, append, launches, textures};
use crate::syntax::{DeclKind, ExprKind, Tree};

/// The built-in functions that generated code calls and that a sketch might well redefine.
const CALLED: [&str; 9] = ["all", "any", "clamp", "dot", "floor", "max", "min", "round", "select"];

/// See [`Fitted::is_in_buffer`].
pub(super) fn in_buffers(Job { translation, device, .. }: Job, tree: &Tree) -> Vec<bool> {
    let of_itself = |resource: &Resource| match resource.kind {
        ResourceKind::Texture(TextureDeclaration {
            class: TextureClass::Storage { format, access }, ..
        }) => textures::needs_buffer(format, access),
        ResourceKind::Uniform(_) => {
            tree.global(&resource.wgsl_name).and_then(|decl| tree.address_space(decl)) == Some("storage")
        }
        _ => false,
    };
    let mut is_in_buffer: Vec<bool> = translation.resources.iter().map(of_itself).collect();
    for entry in &translation.entries {
        // The controls take one.
        let mut room = device.uniform_buffers - 1;
        for &Use { resource, .. } in &entry.uses {
            if matches!(translation.resources[resource].kind, ResourceKind::Uniform(_))
                && !is_in_buffer[resource]
            {
                is_in_buffer[resource] = room == 0;
                room = room.saturating_sub(1);
            }
        }
    }
    is_in_buffer
}

pub(super) fn rewrite(job: Job, tree: &Tree, is_in_buffer: &[bool]) -> Result<Vec<TextEdit>, Reason> {
    let mut edits = textures::rewrite(job, tree, is_in_buffer)?;
    for (id, resource) in job.translation.resources.iter().enumerate() {
        let Some(decl) = tree.global(&resource.wgsl_name) else { continue };
        match (&resource.kind, &tree[decl].kind) {
            (ResourceKind::Texture(_), _) if is_in_buffer[id] => continue,
            (_, DeclKind::Var { template }) if is_in_buffer[id] => {
                edits.extend(template.first().map(|&space| TextEdit::replace(tree[space].span, "storage")));
            }
            _ => {}
        }
        for (attribute, number) in [("group", 0), ("binding", id)] {
            let written = tree.attribute_argument(decl, attribute);
            edits.extend(written.map(|written| TextEdit::replace(tree[written].span, number.to_string())));
        }
    }
    if textures::in_buffers(job, is_in_buffer).next().is_some() {
        edits.push(append(tree, &launches::controls_declaration(job, is_in_buffer)));
    }
    let renamings = unshadow(tree, &edits);
    edits.extend(renamings);
    Ok(edits)
}

/// Renames the user's own `min` and the like, wherever `edits` leave them standing.
fn unshadow(tree: &Tree, edits: &[TextEdit]) -> Vec<TextEdit> {
    let mut names = Vec::new();
    for decl in CALLED.iter().filter_map(|name| tree.global(name)) {
        // The engine knows overrides and entry points by name.
        if tree[decl].attributes.is_empty() && !matches!(tree[decl].kind, DeclKind::Override) {
            names.push(tree[decl].name);
            names.extend(tree.exprs().filter_map(|(_, expr)| match expr.kind {
                ExprKind::Name { name, decl: named, .. } if named == Some(decl) => Some(name),
                _ => None,
            }));
        }
    }
    names.retain(|&name| !edits.iter().any(|edit| edit.span.contains(name)));
    names.into_iter().map(|name| TextEdit::replace(name, format!("tlx_own_{}", tree.slice(name)))).collect()
}

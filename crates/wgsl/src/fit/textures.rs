//! Stands in for the storage textures that WebGPU lacks: narrow formats, and reading and writing at once.

use threadlens_plan::*;

use super::{Job, Reason, append, texels};
use crate::syntax::{DeclId, DeclKind, ExprId, Tree};

/// A `texture_storage_…` type.
#[derive(Clone, Copy, PartialEq)]
struct Storage<'a> {
    shape: &'a str,
    format: Format,
    access: Access,
}

/// A texture that lives in a buffer.
struct Backed<'a> {
    id: ResourceId,
    decl: DeclId,
    storage: Storage<'a>,
}

pub(super) fn needs_buffer(format: Format, access: Access) -> bool {
    access == Access::Atomic || (access == Access::ReadWrite && format.carrier().channels() > 1)
}

/// The textures that live in buffers, in the order of their extents among the controls.
pub(super) fn in_buffers<'a>(
    job: Job<'a>,
    is_in_buffer: &[bool],
) -> impl Iterator<Item = (ResourceId, &'a Texture)> {
    job.plan.resources.iter().enumerate().filter_map(|(id, resource)| match &resource.form {
        Form::Texture(texture) if is_in_buffer[id] => Some((id, texture)),
        _ => None,
    })
}

pub(super) fn rewrite(job: Job, tree: &Tree, is_in_buffer: &[bool]) -> Result<Vec<TextEdit>, Reason> {
    let (mut edits, mut backed, mut narrowed) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (id, _)) in in_buffers(job, is_in_buffer).enumerate() {
        let Some(decl) = tree.global(&job.translation.resources[id].wgsl_name) else { continue };
        let Some(storage) = storage_of(tree, decl) else { continue };
        // Functions that take the texture are given this number instead.
        edits.push(TextEdit::replace(tree[decl].span, format!("const {} = 0u;", tree.name(decl))));
        edits.push(append(tree, &accessors(id, index, storage)));
        backed.push(Backed { id, decl, storage });
    }
    for (id, expr) in tree.exprs() {
        if let Some((storage, format)) = storage_type(tree, id) {
            if !needs_buffer(storage.format, storage.access) {
                edits.push(TextEdit::replace(tree[format].span, storage.format.carrier().name()));
            } else if !backed.iter().any(|texture| tree[texture.decl].span.contains(expr.span)) {
                edits.push(TextEdit::replace(expr.span, "u32"));
            }
        }
        let Some((name, arguments)) = tree.builtin_call(id) else { continue };
        if name == "textureBarrier" && !backed.is_empty() {
            edits.push(TextEdit::replace(expr.span, "tlx_barrier()"));
        }
        let texture = arguments
            .first()
            .filter(|_| name.starts_with("texture"))
            .and_then(|&first| texture_named(tree, first));
        let Some((decl, storage)) = texture else { continue };
        if needs_buffer(storage.format, storage.access) {
            redirect(tree, id, name, arguments, which(&backed, decl, storage)?, &mut edits);
        }
        if let Some(&value) =
            arguments.last().filter(|_| name == "textureStore" && storage.format.carrier() != storage.format)
        {
            enclose(tree, value, &texels::narrowing_name(storage.format), &mut edits);
            if !narrowed.contains(&storage.format) {
                narrowed.push(storage.format);
                edits.push(append(tree, &texels::narrowing(storage.format)));
            }
        }
    }
    if !backed.is_empty() {
        edits.push(append(tree, "fn tlx_barrier() { textureBarrier(); storageBarrier(); }"));
    }
    Ok(edits)
}

/// The type that an expression spells, and the place of its format.
fn storage_type<'a>(tree: &Tree<'a>, ty: ExprId) -> Option<(Storage<'a>, ExprId)> {
    let (name, &[format, access]) = tree.predeclared(ty)? else { return None };
    let access = match tree.source(access) {
        "read" => Access::Read,
        "read_write" => Access::ReadWrite,
        "atomic" => Access::Atomic,
        _ => Access::Write,
    };
    let shape = name.strip_prefix("texture_storage_")?;
    Some((Storage { shape, format: Format::from_name(tree.source(format))?, access }, format))
}

fn storage_of<'a>(tree: &Tree<'a>, decl: DeclId) -> Option<Storage<'a>> {
    Some(storage_type(tree, tree.without_aliases(tree[decl].ty?))?.0)
}

/// The variable or parameter that an argument names, through any `let`.
fn texture_named<'a>(tree: &Tree<'a>, argument: ExprId) -> Option<(DeclId, Storage<'a>)> {
    let named = |expr| tree.target(tree.without_parentheses(expr));
    let mut decl = named(argument)?;
    while let (DeclKind::Let, Some(value)) = (&tree[decl].kind, tree[decl].initialiser) {
        decl = named(value)?;
    }
    Some((decl, storage_of(tree, decl)?))
}

/// The texture that `decl` is. A parameter is known only where a single texture has its type.
fn which<'a>(backed: &'a [Backed<'a>], decl: DeclId, storage: Storage) -> Result<&'a Backed<'a>, Reason> {
    let mut alike = backed.iter().filter(|texture| texture.storage == storage);
    let only = alike.next().filter(|_| alike.next().is_none());
    backed.iter().find(|texture| texture.decl == decl).or(only).ok_or_else(|| {
        format!(
            "WebGPU cannot pass a function an `{}` texture to both read and write.",
            storage.format.name()
        )
    })
}

/// Turns `textureLoad(t, at)` into `tlx_textureLoad3(t, vec2i(at))`.
fn redirect(
    tree: &Tree,
    call: ExprId,
    name: &str,
    arguments: &[ExprId],
    texture: &Backed,
    edits: &mut Vec<TextEdit>,
) {
    let start = tree[call].span.start as usize;
    edits.push(TextEdit::replace(Span::new(start, start + name.len()), format!("tlx_{name}{}", texture.id)));
    for (&argument, ty) in arguments[1..].iter().zip(coordinate_types(texture.storage.shape)) {
        enclose(tree, argument, ty, edits);
    }
}

fn enclose(tree: &Tree, expr: ExprId, function: &str, edits: &mut Vec<TextEdit>) {
    let Span { start, end } = tree[expr].span;
    edits.extend([TextEdit::insert(start, format!("{function}(")), TextEdit::insert(end, ")")]);
}

fn coordinate_types(shape: &str) -> &'static [&'static str] {
    match shape {
        "1d" => &["i32"],
        "2d" => &["vec2i"],
        "3d" => &["vec3i"],
        _ => &["vec2i", "i32"],
    }
}

/// The buffer of resource `id`, and a function for each built-in that takes the texture.
fn accessors(id: ResourceId, index: usize, Storage { shape, format, access }: Storage) -> String {
    let (place, position, size_type, axes) = match shape {
        "1d" => ("at: i32", "at, 0, 0", "u32", "x"),
        "2d" => ("at: vec2i", "at, 0", "vec2u", "xy"),
        "3d" => ("at: vec3i", "at", "vec3u", "xyz"),
        _ => ("at: vec2i, layer: i32", "at, layer", "vec2u", "xy"),
    };
    let (scalar, extent) = (texels::scalar(format), format!("tlx_controls.extents[{index}]"));
    let texel = format!("tlx_texels{id}[(p.z * {extent}.y + p.y) * {extent}.w + p.x]");
    let accessor = |name: &str, more: &str, body: String| {
        format!(
            "fn tlx_{name}{id}(t: u32, {place}{more} {{ let p = vec3u(vec3i({position})); if all(p < {extent}.xyz) {{ {body} }}"
        )
    };
    let is_atomic = access == Access::Atomic;
    let (element, load, store) = if is_atomic {
        let load = format!("return vec4(atomicLoad(&{texel}), 0, 0, 1);");
        (format!("atomic<{scalar}>"), load, format!("atomicStore(&{texel}, v.x);"))
    } else {
        let codec = texels::Codec::of(format.carrier());
        let load = format!("let w = {texel}; return {};", codec.unpack);
        (codec.words, load, format!("{texel} = {};", codec.pack))
    };
    let mut wgsl = format!(
        "@group(0) @binding({id}) var<storage, read_write> tlx_texels{id}: array<{element}>;
fn tlx_textureDimensions{id}(t: u32) -> {size_type} {{ return {extent}.{axes}; }}
fn tlx_textureNumLayers{id}(t: u32) -> u32 {{ return {extent}.z; }}
{} return vec4<{scalar}>(); }}
{} }}",
        accessor("textureLoad", &format!(") -> vec4<{scalar}>"), load),
        accessor("textureStore", &format!(", v: vec4<{scalar}>)"), store),
    );
    for operation in ["Add", "Min", "Max", "And", "Or", "Xor"].into_iter().filter(|_| is_atomic) {
        let body = format!("atomic{operation}(&{texel}, v);");
        wgsl += &format!(
            "\n{} }}",
            accessor(&format!("textureAtomic{operation}"), &format!(", v: {scalar})"), body)
        );
    }
    wgsl
}

//! wgpu wants arrays and structs in a uniform on 16-byte boundaries, and browsers do not.
//!
//! Such a uniform is bound as plain words, and unpacked into a private variable as an entry point begins.

use naga::common::wgsl::TypeContext;
use naga::{AddressSpace, ArraySize, Handle, Module, Type, TypeInner};
use threadlens_plan::TextEdit;

use super::{Rewritten, edited};
use crate::lower::read;
use crate::syntax::Tree;
use crate::writer::GENERATED;

pub(super) fn unpack(tree: &Tree) -> Option<Rewritten> {
    tree.globals.iter().find(|&&decl| tree.address_space(decl) == Some("uniform"))?;
    let module = read(tree).ok()?;
    let mut edits = Vec::new();
    for (_, variable) in module.global_variables.iter() {
        if variable.space != AddressSpace::Uniform || is_aligned(&module, variable.ty) {
            continue;
        }
        let (name, binding) = (variable.name.as_ref()?, variable.binding?);
        let decl = tree.global(name)?;
        let words = format!("{GENERATED}words_{name}");
        let rows = module.types[variable.ty].inner.try_size(module.to_ctx())?.div_ceil(16);
        let declarations = format!(
            "@group({}) @binding({}) var<uniform> {words}: array<vec4u, {rows}>; var<private> {name}: {}; \
             fn {GENERATED}unpack_{name}() {{ {} }}",
            binding.group,
            binding.binding,
            tree.source(tree[decl].ty?),
            assignments(&module, variable.ty, name, &words, "0u")?,
        );
        edits.push(TextEdit::replace(tree[decl].span, declarations));
        for entry in tree.compute_entries().filter(|&entry| tree.reachable(&[entry]).contains(&decl)) {
            let body = tree[tree[entry].function()?.body].span;
            edits.push(TextEdit::insert(body.start + 1, format!(" {GENERATED}unpack_{name}();")));
        }
    }
    edited(tree, edits)
}

fn is_aligned(module: &Module, ty: Handle<Type>) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { base, stride, .. } => stride % 16 == 0 && is_aligned(module, *base),
        TypeInner::Struct { members, .. } => members.iter().enumerate().all(|(index, member)| {
            let size = match module.types[member.ty].inner {
                TypeInner::Struct { span, .. } => span,
                TypeInner::Array { .. } => 0,
                _ => return true,
            };
            let has_room = members
                .get(index + 1)
                .is_none_or(|next| next.offset - member.offset >= size.next_multiple_of(16));
            member.offset % 16 == 0 && has_room && is_aligned(module, member.ty)
        }),
        _ => true,
    }
}

/// Statements that fill `place` from the bytes of `words` at `offset`.
fn assignments(module: &Module, ty: Handle<Type>, place: &str, words: &str, offset: &str) -> Option<String> {
    let counter = format!("{GENERATED}at_{}", ty.index());
    let each = |count: u32, body: String| {
        format!("for (var {counter} = 0u; {counter} < {count}u; {counter}++) {{ {body} }}")
    };
    let scalar = |kind: naga::Scalar, place: &str, offset: &str| {
        let word = format!("{words}[({offset}) / 16u][({offset}) / 4u % 4u]");
        let mut name = String::new();
        _ = module.to_ctx().write_scalar(kind, &mut name);
        match kind.width {
            2 => format!("{place} = f16(unpack2x16float({word})[({offset}) / 2u % 2u]);"),
            _ => format!("{place} = bitcast<{name}>({word});"),
        }
    };
    let lanes = |kind: naga::Scalar, count: u8, place: &str, offset: &str| -> String {
        (0..count)
            .map(|lane| {
                scalar(kind, &format!("{place}[{lane}]"), &format!("{offset} + {}u", lane * kind.width))
            })
            .collect()
    };
    let element = format!("{place}[{counter}]");
    Some(match module.types[ty].inner {
        TypeInner::Scalar(kind) => scalar(kind, place, offset),
        TypeInner::Vector { size, scalar: kind } => lanes(kind, size as u8, place, offset),
        TypeInner::Matrix { columns, rows, scalar: kind } => {
            let stride = (rows as u8).next_power_of_two() * kind.width;
            each(
                columns as u32,
                lanes(kind, rows as u8, &element, &format!("{offset} + {counter} * {stride}u")),
            )
        }
        TypeInner::Array { base, size: ArraySize::Constant(length), stride } => each(
            length.get(),
            assignments(module, base, &element, words, &format!("{offset} + {counter} * {stride}u"))?,
        ),
        TypeInner::Struct { ref members, .. } => {
            let fields = members.iter().map(|member| {
                let (place, offset) =
                    (format!("{place}.{}", member.name.as_ref()?), format!("{offset} + {}u", member.offset));
                assignments(module, member.ty, &place, words, &offset)
            });
            fields.collect::<Option<_>>()?
        }
        _ => return None,
    })
}

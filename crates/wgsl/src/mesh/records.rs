//! The buffers between the stages, and the code that copies a payload in and out.

use naga::{ArraySize, Binding, BuiltIn, Handle, Module, Scalar, StructMember, Type, TypeInner};
use threadlens_plan::mesh::TOO_MANY;

use super::shaders::{Shaders, members, name};
use super::stages::spread;
use crate::reflect::{scalar, type_name};

/// The members of a vertex or a primitive that a fragment shader can take in.
pub(super) fn attributes(members: &[StructMember]) -> impl Iterator<Item = &StructMember> {
    let is_attribute = |member: &&StructMember| {
        matches!(member.binding, Some(Binding::Location { .. } | Binding::BuiltIn(BuiltIn::PrimitiveIndex)))
    };
    members.iter().filter(is_attribute)
}

pub(super) fn declarations(shaders: &Shaders) -> String {
    let (module, pipeline) = (shaders.module, &shaders.pipeline);
    let mut structs = Vec::new();
    let payload = shaders.payload.map(|payload| {
        collect_structs(module, payload.ty, &mut structs);
        format!(", payload: {}", stored_name(module, payload.ty))
    });
    let field = |member: &StructMember| format!("{}: {}, ", name(member), stored_name(module, member.ty));
    let mut wgsl = format!(
        "
const $HAS_TASK = {};
const $VERTICES = {}u;
const $PRIMITIVES = {}u;
const $CORNERS = {}u;
const $TOO_MANY = {TOO_MANY}u;
struct $Task {{ grid: vec3u, first: u32{} }}
struct $Vertex {{ {}{}}}
struct $Primitive {{ first_vertex_and_thread: u32, {}}}
{}",
        pipeline.has_task,
        pipeline.vertices,
        pipeline.primitives,
        pipeline.corners(),
        payload.unwrap_or_default(),
        field(&shaders.vertex[pipeline.output.position]),
        attributes(shaders.vertex).map(field).collect::<String>(),
        attributes(shaders.primitive).map(field).collect::<String>(),
        include_str!("buffers.wgsl"),
    );
    for ty in structs {
        let fields: String = members(module, ty).iter().map(field).collect();
        wgsl += &format!("struct {} {{ {fields}}}\n", stored_name(module, ty));
    }
    wgsl
}

fn collect_structs(module: &Module, ty: Handle<Type>, structs: &mut Vec<Handle<Type>>) {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => collect_structs(module, *base, structs),
        TypeInner::Struct { members, .. } if !structs.contains(&ty) => {
            structs.push(ty);
            members.iter().for_each(|member| collect_structs(module, member.ty, structs));
        }
        _ => {}
    }
}

/// A type as a buffer holds it: with no atomics, and with `u32` for `bool`.
pub(super) fn stored_name(module: &Module, ty: Handle<Type>) -> String {
    spell(module, ty, |kind| if kind == Scalar::BOOL { Scalar::U32 } else { kind })
}

fn spell(module: &Module, ty: Handle<Type>, convert: fn(Scalar) -> Scalar) -> String {
    let word = |kind: Scalar| scalar(convert(kind)).map_or("u32", type_name);
    match module.types[ty].inner {
        TypeInner::Scalar(kind) | TypeInner::Atomic(kind) => word(kind).to_owned(),
        TypeInner::Vector { size, scalar } => format!("vec{}<{}>", size as u8, word(scalar)),
        TypeInner::Matrix { columns, rows, scalar } => {
            format!("mat{}x{}<{}>", columns as u8, rows as u8, word(scalar))
        }
        TypeInner::Array { base, size, .. } => {
            format!("array<{}, {}>", spell(module, base, convert), length(size))
        }
        _ => format!("$Stored{}", ty.index()),
    }
}

fn length(size: ArraySize) -> u32 {
    if let ArraySize::Constant(length) = size { length.get() } else { 0 }
}

/// Copies the payload between its workgroup variable and its task's record.
pub(super) struct PayloadCopy<'a> {
    pub shaders: &'a Shaders<'a>,
    pub is_store: bool,
    /// An expression for the number of threads that share the work.
    pub threads: &'a str,
}

impl PayloadCopy<'_> {
    pub fn wgsl(&self) -> String {
        let Some(payload) = self.shaders.payload else { return String::new() };
        self.part(payload.name.as_deref().unwrap_or_default(), payload.ty, "", 0)
    }

    /// The threads share the outermost arrays, and the first of them copies the rest.
    fn part(&self, variable: &str, ty: Handle<Type>, path: &str, depth: u32) -> String {
        let module = self.shaders.module;
        let (own, stored) = (format!("{variable}{path}"), format!("$tasks.tasks[$parent].payload{path}"));
        let statement = match (&module.types[ty].inner, self.is_store) {
            (TypeInner::Struct { members, .. }, _) => {
                let member = |member: &StructMember| {
                    self.part(variable, member.ty, &format!("{path}.{}", name(member)), depth)
                };
                return members.iter().map(member).collect();
            }
            (&TypeInner::Array { base, size, .. }, _) => {
                let (index, count) = (format!("$i{depth}"), length(size));
                let body = self.part(variable, base, &format!("{path}[{index}]"), depth + 1);
                return match depth {
                    0 => spread(&index, count, &count.to_string(), self.threads, &body),
                    _ => format!("  for (var {index} = 0u; {index} < {count}; {index}++) {{\n{body}  }}\n"),
                };
            }
            (TypeInner::Atomic(_), true) => format!("{stored} = atomicLoad(&{own});"),
            (TypeInner::Atomic(_), false) => format!("atomicStore(&{own}, {stored});"),
            (_, true) => format!("{stored} = {}({own});", stored_name(module, ty)),
            (_, false) => format!("{own} = {}({stored});", spell(module, ty, |kind| kind)),
        };
        if depth == 0 {
            format!("  if $index == 0 {{ {statement} }}\n")
        } else {
            format!("    {statement}\n")
        }
    }
}

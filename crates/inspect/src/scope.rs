//! What the names mean to one thread, at one place in its code, while the engine is paused.

use std::borrow::Cow;

use threadlens_cpu::{Cpu, Place};
use threadlens_plan::inspection::Binding;
use threadlens_plan::{Form, Inputs, Shape, Thread, Type};
use threadlens_wgsl::syntax::{DeclKind, parse};

use crate::evaluate::Expression;
use crate::kernel::Running;
use crate::statements::{Named, Statements};
use crate::subject::Source;
use crate::value::Value;

/// The names whose values are the same throughout a dispatch.
#[derive(Default)]
pub struct Globals {
    uniforms: Vec<(String, Type, Vec<u8>)>,
    constants: Vec<(String, Value<'static>)>,
}

impl Globals {
    pub fn new(source: &Source, inputs: &Inputs, pass: usize, repeat: u32) -> Self {
        let (plan, mut globals) = (&source.plan, Self::default());
        for block in &plan.passes[pass].uniforms {
            let (resource, mut bytes) = (&plan.resources[block.resource], block.bytes.clone());
            let Form::Uniform(ty) = &resource.form else { continue };
            plan.write_uniform(block, inputs, repeat, &mut bytes);
            match &ty.shape {
                // HLSL names a constant buffer's fields on their own.
                Shape::Struct(fields) if source.is_hlsl() => {
                    globals.uniforms.extend(fields.iter().map(|field| {
                        (field.name.clone(), field.ty.clone(), bytes[field.offset as usize..].to_vec())
                    }))
                }
                _ => globals.uniforms.push((resource.declared.name.clone(), ty.clone(), bytes)),
            }
        }
        let tree = parse(&source.lowered.wgsl);
        for &decl in &tree.globals {
            let name = tree.name(decl);
            let value = match tree[decl].kind {
                DeclKind::Const => tree[decl].initialiser.and_then(|value| {
                    Expression::of(&tree, value)?.evaluate(&|name| globals.constant(name)).ok()
                }),
                DeclKind::Override => plan
                    .controls
                    .iter()
                    .find(|control| control.name == name)
                    .map(|control| Value::Numbers(control.scalar, control.values.clone())),
                _ => None,
            };
            globals.constants.extend(value.map(|value| (name.to_owned(), value)));
        }
        globals
    }

    fn constant(&self, name: &str) -> Option<Value<'static>> {
        self.constants.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone())
    }
}

pub struct Scope<'a> {
    cpu: &'a Cpu,
    run: &'a Running,
    globals: &'a Globals,
    pub locals: Vec<&'a Named>,
}

impl<'a> Scope<'a> {
    /// `offset` is in the lowered text.
    pub fn new(
        cpu: &'a Cpu,
        run: &'a Running,
        statements: &'a Statements,
        globals: &'a Globals,
        offset: u32,
    ) -> Self {
        Self { cpu, run, globals, locals: statements.in_scope(offset) }
    }

    pub fn local(&self, named: &Named, thread: u32) -> Option<Value<'a>> {
        Some(Value::read(
            &self.run.kernel.info.variables[named.id].ty,
            self.cpu.variable(named.id, thread)?.into(),
        ))
    }

    /// `thread` is a local index.
    pub fn look_up(&self, name: &str, thread: u32) -> Option<Value<'a>> {
        if let Some(named) = self.locals.iter().find(|named| named.name == name) {
            return self.local(named, thread);
        }
        let kernel = &self.run.kernel;
        let shared = || {
            let index = (0..kernel.info.shared.len())
                .find(|&index| &*kernel.memory(Place::Shared(index)).name == name)?;
            Some(Value::read(&kernel.info.shared[index].ty, self.cpu.shared(index)?.into()))
        };
        let uniform = || {
            self.globals
                .uniforms
                .iter()
                .find(|(known, ..)| known == name)
                .map(|(_, ty, bytes)| Value::read(ty, Cow::Borrowed(bytes)))
        };
        let buffer = || {
            let memory = kernel.memories.iter().find(|memory| &*memory.name == name)?;
            Some(Value::read(
                memory.ty.as_ref()?,
                self.cpu.read_slot(self.run.slots[memory.resource?]).into(),
            ))
        };
        shared()
            .or_else(uniform)
            .or_else(buffer)
            .or_else(|| self.globals.constant(name))
            .or_else(|| self.id(name, thread))
    }

    /// The IDs go by their built-in names, whether or not the entry point takes them.
    fn id(&self, name: &str, index: u32) -> Option<Value<'a>> {
        let thread @ Thread { group, local } = self.run.local(index).thread;
        Some(match name {
            "global_invocation_id" | "SV_DispatchThreadID" => {
                Value::whole_numbers(&self.run.launch.global(thread))
            }
            "local_invocation_id" | "SV_GroupThreadID" => Value::whole_numbers(&local),
            "workgroup_id" | "SV_GroupID" => Value::whole_numbers(&group),
            "local_invocation_index" | "SV_GroupIndex" => Value::whole_numbers(&[index]),
            "subgroup_invocation_id" => Value::whole_numbers(&[index % self.run.wave_size]),
            _ => return None,
        })
    }

    /// The latest declarations first, and the uniforms last.
    pub fn bindings(&self, function: &str, thread: u32) -> Vec<Binding> {
        let binding = |name: &str, type_name: &str, scope: &str, value: Value| Binding {
            name: name.to_owned(),
            type_name: type_name.to_owned(),
            scope: scope.to_owned(),
            value: value.spell(),
            is_fresh: false,
        };
        let locals = self.locals.iter().rev().filter_map(|named| {
            Some(binding(
                &named.name,
                &named.type_name,
                if named.is_private { "private" } else { function },
                self.local(named, thread)?,
            ))
        });
        let uniforms = self
            .globals
            .uniforms
            .iter()
            .map(|(name, ty, bytes)| binding(name, &ty.name, "uniform", Value::read(ty, bytes.into())));
        locals.chain(uniforms).collect()
    }
}

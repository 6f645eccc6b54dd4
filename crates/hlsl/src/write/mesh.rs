//! What marks a module as mesh WGSL.

use std::rc::Rc;

use super::Writer;
use super::usage::Usage;
use crate::ir::{Function, GlobalId, MeshShader, Payload};
use crate::semantics::{self, Port};
use crate::types::Struct;

impl<'m> Writer<'m> {
    pub(super) fn enable_mesh_shaders(&mut self) {
        let module = self.module;
        let payloads = module.payloads.iter().map(|payload| payload.variable);
        for variable in payloads.chain(module.mesh_shaders.iter().map(|shader| shader.variable)) {
            self.usage.globals[variable].touch.is_mentioned = true;
        }
        if !module.payloads.is_empty() || !module.mesh_shaders.is_empty() {
            self.push("enable wgpu_mesh_shader;\n");
        }
        if !module.pixel_shaders.is_empty() {
            self.push("diagnostic(off, derivative_uniformity);\n");
        }
    }

    /// The keyword of a variable that stages hand on. All of it is copied, also what nobody wrote.
    pub(super) fn handed_on(&self, id: GlobalId) -> Option<&'static str> {
        let is_payload = self.module.payloads.iter().any(|payload| payload.variable == id);
        let is_output = self.module.mesh_shaders.iter().any(|shader| shader.variable == id);
        is_payload.then_some("var<task_payload> ").or(is_output.then_some("var<workgroup> "))
    }

    pub(super) fn member_attributes(&self, structure: &Rc<Struct>, index: usize) -> String {
        let (shaders, field) = (&self.module.mesh_shaders, &structure.fields[index]);
        let of_shader = |MeshShader { outputs, vertex, primitive, .. }: &MeshShader| {
            let is = |role| Rc::ptr_eq(role, structure);
            if is(outputs) {
                Some(format!("@builtin({}) ", field.name))
            } else if is(primitive) && index + 1 == structure.fields.len() {
                Some(format!(
                    "@builtin({}_indices) ",
                    if field.ty.part_count() == 2 { "line" } else { "triangle" }
                ))
            } else {
                let port = is(vertex).then_some(Port::Vertex).or(is(primitive).then_some(Port::Primitive))?;
                semantics::attributes(shaders, field, port).ok()
            }
        };
        shaders.iter().find_map(of_shader).unwrap_or_default()
    }

    /// What makes an entry point an amplification shader: it reaches `DispatchMesh`.
    pub(super) fn dispatched(&self, usage: &Usage) -> Option<Payload> {
        self.module.payloads.iter().copied().find(|payload| usage.globals[payload.groups].touch.writes)
    }

    pub(super) fn stage_attributes(&self, function: &Function, usage: &Usage) -> String {
        let with = |payload: GlobalId| format!(" @payload({})", self.globals[payload].name);
        match self.module.mesh_shaders.iter().find(|shader| shader.span == function.name_span) {
            Some(MeshShader { variable, payload, .. }) => {
                format!("@mesh({}){}", self.globals[*variable].name, payload.map(with).unwrap_or_default())
            }
            None => self
                .dispatched(usage)
                .map_or("@compute".to_owned(), |own| format!("@task{}", with(own.variable))),
        }
    }
}

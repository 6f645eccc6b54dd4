//! Functions and entry points.

use threadlens_plan::{EntryPoint, NoteKind, Use};

use super::Writer;
use super::layout::Rules;
use super::names::{HELPER_PREFIX, Names};
use super::stored::Direction;
use super::usage::Usage;
use crate::ir::{Expr, Function, FunctionId, GlobalKind, Kernel, Statement, StatementKind};
use crate::types::{Class, Type};

impl<'m> Writer<'m> {
    pub(super) fn functions(&mut self, kernel_names: Vec<String>) -> Vec<EntryPoint> {
        let module = self.module;
        let mut is_written = self.usage.functions.clone();
        module.kernels.iter().for_each(|kernel| is_written[kernel.function] = false);
        module.pixel_shaders.iter().for_each(|&shader| is_written[shader] = false);
        for global in &module.globals {
            if let GlobalKind::Static { initialiser: Some(id), .. } = global.kind {
                is_written[id] &= lone_value(&module.functions[id]).is_none();
            }
        }
        let named = module.functions.iter().zip(&is_written);
        self.function_names = named
            .map(
                |(function, &is_written)| {
                    if is_written { self.names.declare(&function.name) } else { String::new() }
                },
            )
            .collect();
        for id in (0..module.functions.len()).filter(|&id| is_written[id]) {
            self.ordinary_function(id);
        }
        let mut names = Names::default();
        let entries = (module.kernels.iter().zip(kernel_names))
            .map(|(kernel, wgsl_name)| self.kernel(kernel, names.unique(kernel.name.clone()), wgsl_name))
            .collect();
        module.pixel_shaders.iter().for_each(|&shader| self.pixel_shader(shader));
        entries
    }

    fn pixel_shader(&mut self, id: FunctionId) {
        let (function, usage) = (&self.module.functions[id], Usage::of(self.module, [id]));
        let name = self.names.declare(&function.name);
        self.gap();
        self.push("@fragment\n");
        self.mapped(function.span, |writer| writer.function(function, &name, Some(&usage)));
        self.push("\n");
    }

    fn ordinary_function(&mut self, id: FunctionId) {
        let (function, name) = (&self.module.functions[id], self.function_names[id].clone());
        self.gap();
        if function.span.is_empty() {
            self.noted(NoteKind::Generated, |writer| writer.function(function, &name, None));
        } else {
            self.mapped(function.span, |writer| writer.function(function, &name, None));
        }
        self.push("\n");
    }

    fn kernel(&mut self, kernel: &Kernel, name: String, wgsl_name: String) -> EntryPoint {
        let function = &self.module.functions[kernel.function];
        let usage = Usage::of(self.module, [kernel.function]);
        let [x, y, z] = kernel.group_size.value;
        self.gap();
        self.mapped(kernel.group_size.span, |writer| {
            writer.push(&format!(
                "{} @workgroup_size({x}, {y}, {z})",
                writer.stage_attributes(function, &usage)
            ))
        });
        self.push("\n");
        self.mapped(function.span, |writer| writer.function(function, &wgsl_name, Some(&usage)));
        self.push("\n");

        let globals = self.module.globals.iter().zip(&usage.globals);
        let shared =
            globals.filter(|(global, used)| global.kind == GlobalKind::Shared && used.touch.is_mentioned);
        let shared_bytes = shared
            .map(|(global, _)| Rules::Natural.layout(&global.ty).size.next_multiple_of(16))
            .fold(0, u32::saturating_add);
        EntryPoint {
            name,
            wgsl_name,
            span: function.name_span,
            group_size: kernel.group_size.clone(),
            uses: self.uses(&usage),
            shared_bytes,
            cooperates: shared_bytes > 0 || usage.has_barrier || usage.uses_waves,
        }
    }

    fn uses(&self, usage: &Usage) -> Vec<Use> {
        let mut uses = Vec::new();
        for ((global, binding), used) in self.module.globals.iter().zip(&self.globals).zip(&usage.globals) {
            let class = global.ty.object().map(|object| object.class);
            let (reads, writes) =
                if class.is_some() { (used.touch.reads, used.touch.writes) } else { (true, false) };
            let is_only_measured = binding.extent.is_some() && !reads && !writes;
            if used.touch.is_mentioned && !is_only_measured {
                uses.extend(binding.resource.map(|resource| Use { resource, reads, writes }));
            }
            if used.has_counter || (matches!(class, Some(Class::Combined(_))) && reads) {
                // The count of a list that is only appended to is an output, and starts afresh with the list.
                let (reads, writes) = (class != Some(Class::Append), used.has_counter);
                uses.extend(binding.companion.map(|resource| Use { resource, reads, writes }));
            }
        }
        uses.sort_by_key(|used| used.resource);
        uses.dedup();
        uses
    }

    /// A kernel comes with what it uses.
    fn function(&mut self, function: &'m Function, name: &str, kernel: Option<&Usage>) {
        self.locals = &function.locals;
        self.local_names = vec![String::new(); function.locals.len()];
        self.in_kernel = kernel.is_some();
        self.mesh_groups = kernel.and_then(|usage| self.dispatched(usage)).map(|payload| payload.groups);
        self.names.restart_numbers();
        self.push("fn ");
        self.mapped(function.name_span, |writer| writer.push(name));
        let copied = self.parameters(function, kernel);
        if self.mesh_groups.is_some() {
            self.push(" -> @builtin(mesh_task_size) vec3u");
        } else if function.result != Type::Void {
            let target = if self.in_kernel { "@location(0) " } else { "" };
            self.push(&format!(" -> {target}{}", self.type_name(&function.result)));
        }
        self.push(" ");
        self.braced(|writer| {
            for (id, input) in copied {
                writer.line(writer.locals[id].span, |writer| {
                    writer.push("var ");
                    writer.declare_local(id);
                    writer.push(&format!(" = {input};"));
                });
            }
            kernel.into_iter().for_each(|usage| writer.prologue(usage));
            writer.statements(&function.body);
            if writer.mesh_groups.is_some() && !crate::ir::leaves(&function.body) {
                writer
                    .statements(&[Statement { kind: StatementKind::Return(None), span: Default::default() }]);
            }
        });
        self.leave_scope(0);
    }

    /// Gives the parameters that the body assigns to, each with the name under which it arrives.
    fn parameters(&mut self, function: &Function, kernel: Option<&Usage>) -> Vec<(usize, String)> {
        let (mut copied, mut separator) = (Vec::new(), "");
        self.push("(");
        for &id in &function.parameters {
            let (local, ty) = (&function.locals[id], self.type_name(&function.locals[id].ty));
            self.push(std::mem::replace(&mut separator, ", "));
            if let Some(built_in) = local.built_in {
                self.push(&format!("@builtin({built_in}) "));
            }
            self.push(&local.attributes);
            if local.is_assigned && !local.is_pointer {
                let input = self.scoped_name(&format!("{}_in", local.name));
                self.push(&input);
                copied.push((id, input));
            } else {
                self.declare_local(id);
            }
            self.push(&if local.is_pointer { format!(": ptr<function, {ty}>") } else { format!(": {ty}") });
        }
        for input in kernel.into_iter().flat_map(|usage| &usage.wave_inputs) {
            self.push(std::mem::replace(&mut separator, ", "));
            self.push(&format!("@builtin({input}) {HELPER_PREFIX}{input}_in: u32"));
        }
        self.push(")");
        copied
    }

    /// Gives each thread's own globals their first values.
    fn prologue(&mut self, usage: &Usage) {
        for input in &usage.wave_inputs {
            self.line(Default::default(), |writer| {
                writer.push(&format!("{HELPER_PREFIX}{input} = {HELPER_PREFIX}{input}_in;"))
            });
        }
        let module = self.module;
        for (id, global) in
            module.globals.iter().enumerate().filter(|&(id, _)| usage.globals[id].touch.is_mentioned)
        {
            let name = self.globals[id].name.clone();
            if let Some((path, stored)) = self.globals[id].source.clone() {
                let value = self.converted(path, &stored, &global.ty, Direction::Unpack);
                self.line(global.span, |writer| writer.push(&format!("{name} = {value};")));
            } else if let GlobalKind::Static { initialiser: Some(function), .. } = global.kind {
                self.line(global.span, |writer| {
                    writer.push(&format!("{name} = "));
                    match lone_value(&module.functions[function]) {
                        Some(value) => writer.expr(value),
                        None => writer.push(&format!("{}()", writer.function_names[function])),
                    }
                    writer.push(";");
                });
            }
        }
    }
}

/// The value of a function that does nothing but return it.
fn lone_value(function: &Function) -> Option<&Expr> {
    match &function.body[..] {
        [Statement { kind: StatementKind::Return(value), .. }] => value.as_ref(),
        _ => None,
    }
}

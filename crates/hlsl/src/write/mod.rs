//! Writes the IR as WGSL, with a source map and all that a [`Translation`] says about it.

mod expressions;
mod functions;
mod layout;
mod mesh;
mod names;
mod places;
mod resources;
mod statements;
mod stored;
mod usage;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use threadlens_plan::{
    KeywordSet, Language, Note, NoteKind, Resource, Segment, Sketch, SourceMap, Span, Translation, Variable,
    byte_size,
};
use threadlens_sketch::Directive;

use crate::error::{Error, Result};
use crate::ir::{Expr, GlobalId, GlobalKind, Local, Module, Op};
use crate::limits;
use crate::types::{Scalar, Struct, Type};
use names::{HELPER_PREFIX, Names};
use resources::Binding;
use stored::Stored;
use usage::Usage;

struct Writer<'m> {
    module: &'m Module,
    sketch: &'m Sketch,
    /// Of all kernels together.
    usage: Usage<'m>,

    text: String,
    indent: usize,
    segments: Vec<Segment>,
    notes: Vec<Note>,
    variables: Vec<Variable>,
    resources: Vec<Resource>,
    implied: Vec<Directive>,

    names: Names,
    /// Each struct's name and its fields' names.
    structs: FxHashMap<*const Struct, (String, Vec<String>)>,
    /// Each with the text of its members.
    stored_structs: Vec<(Rc<Struct>, String, Rc<Stored>)>,
    globals: Vec<Binding>,
    function_names: Vec<String>,
    /// Their names, by the rest of their text.
    helpers: FxHashMap<String, String>,
    helper_text: String,

    /// Those of the function being written.
    locals: &'m [Local],
    /// Also those of the writer's own temporaries, which come after `locals`.
    local_names: Vec<String>,
    /// The names in scope, the innermost last.
    scope: Vec<String>,
    in_kernel: bool,
    /// What the function returns, if it is an amplification shader.
    mesh_groups: Option<GlobalId>,
}

pub fn translation(module: &Module, sketch: &Sketch, keywords: Vec<KeywordSet>) -> Result<Translation> {
    let mut writer = Writer {
        module,
        sketch,
        usage: Usage::of(
            module,
            module.kernels.iter().map(|kernel| kernel.function).chain(module.pixel_shaders.clone()),
        ),
        text: String::new(),
        indent: 0,
        segments: Vec::new(),
        notes: Vec::new(),
        variables: Vec::new(),
        resources: Vec::new(),
        implied: Vec::new(),
        names: Names::default(),
        structs: FxHashMap::default(),
        stored_structs: Vec::new(),
        globals: Vec::new(),
        function_names: Vec::new(),
        helpers: FxHashMap::default(),
        helper_text: String::new(),
        locals: &[],
        local_names: Vec::new(),
        scope: Vec::new(),
        in_kernel: false,
        mesh_groups: None,
    };
    let kernel_names: Vec<String> =
        module.kernels.iter().map(|kernel| writer.names.declare(&kernel.name)).collect();
    writer.name_everything();
    writer.enable_mesh_shaders();
    if writer.usage.uses_waves {
        writer.push("enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n");
    }
    writer.gap();
    writer.declare_structs();
    writer.declare_resources()?;
    writer.declare_stored_structs();
    writer.declare_variables();
    let entries = writer.functions(kernel_names);
    writer.append_helpers();
    if writer.is_full() {
        let message = format!(
            "The WGSL for this shader would be longer than {}.",
            byte_size(limits::WGSL_BYTES as u64)
        );
        return Err(Error::limit(Span::default(), message));
    }
    Ok(Translation {
        language: Language::Hlsl,
        wgsl: writer.text,
        source_map: SourceMap::new(writer.segments),
        resources: writer.resources,
        entries,
        overrides: Vec::new(),
        implied: writer.implied,
        variables: writer.variables,
        notes: writer.notes,
        keywords,
        mesh: None,
    })
}

impl Writer<'_> {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn is_full(&self) -> bool {
        self.text.len() + self.helper_text.len() > limits::WGSL_BYTES
    }

    /// Ends a run of declarations with a blank line.
    fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.push("\n");
        }
    }

    /// Maps what `write` writes to `source`, and gives its place.
    fn mapped(&mut self, source: Span, write: impl FnOnce(&mut Self)) -> Span {
        // Outer segments go first, so that the innermost of two equal ones wins.
        let (start, index) = (self.text.len(), self.segments.len());
        if !source.is_empty() {
            self.segments.push(Segment { output: Span::default(), source, verbatim: false });
        }
        write(self);
        let output = Span::new(start, self.text.len());
        if !source.is_empty() {
            self.segments[index].output = output;
        }
        output
    }

    fn noted(&mut self, kind: NoteKind, write: impl FnOnce(&mut Self)) {
        let span = self.mapped(Span::default(), write);
        self.notes.push(Note { kind, span });
    }

    /// Writes the name in a declaration, and lists it under the user's name and type.
    fn declared_name(&mut self, wgsl: &str, name: &str, type_name: String, source: Span) {
        let declaration = self.mapped(source, |writer| writer.push(wgsl));
        self.variables.push(Variable { name: name.to_owned(), type_name, declaration });
    }

    fn name_everything(&mut self) {
        for global in &self.module.globals {
            let name = match global.kind {
                GlobalKind::Uniform { .. } => String::new(),
                _ => self.names.declare(&global.name),
            };
            self.globals.push(Binding { name, ..Binding::default() });
        }
        for structure in &self.module.structs {
            let mut members = Names::default();
            let fields = structure.fields.iter().map(|field| members.member(&field.name)).collect();
            self.structs.insert(Rc::as_ptr(structure), (self.names.declare(&structure.name), fields));
        }
    }

    fn struct_names(&self, structure: &Rc<Struct>) -> &(String, Vec<String>) {
        &self.structs[&Rc::as_ptr(structure)]
    }

    fn field_name(&self, ty: &Type, index: u32) -> String {
        let Type::Struct(structure) = ty else { return String::new() };
        self.struct_names(structure).1[index as usize].clone()
    }

    fn type_name(&self, ty: &Type) -> String {
        match *ty {
            Type::Vector(Scalar::Bool, 1) => "bool".to_owned(),
            Type::Vector(Scalar::Bool, length) => format!("vec{length}<bool>"),
            Type::Vector(scalar, length) => {
                let names = match scalar {
                    Scalar::Int => ["i32", "vec2i", "vec3i", "vec4i"],
                    Scalar::Uint => ["u32", "vec2u", "vec3u", "vec4u"],
                    _ => ["f32", "vec2f", "vec3f", "vec4f"],
                };
                names[usize::from(length) - 1].to_owned()
            }
            Type::Matrix(_, rows, columns) if ty.is_native_matrix() => format!("mat{rows}x{columns}f"),
            Type::Matrix(..) | Type::Array(..) => {
                format!("array<{}, {}>", self.type_name(&ty.part(0)), ty.part_count())
            }
            Type::Struct(ref structure) => self.struct_names(structure).0.clone(),
            Type::Void | Type::Object(_) => String::new(),
        }
    }

    fn declare_structs(&mut self) {
        for structure in &self.module.structs {
            let (name, members) = self.struct_names(structure).clone();
            self.mapped(structure.span, |writer| {
                writer.push(&format!("struct {name} {{\n"));
                for (index, (field, member)) in structure.fields.iter().zip(members).enumerate() {
                    writer.push("    ");
                    writer.push(&writer.member_attributes(structure, index));
                    writer.mapped(field.span, |writer| {
                        writer.push(&format!("{member}: {},", writer.type_name(&field.ty)))
                    });
                    writer.push("\n");
                }
                writer.push("}");
            });
            self.push("\n\n");
        }
    }

    fn declare_stored_structs(&mut self) {
        for (structure, members, stored) in std::mem::take(&mut self.stored_structs) {
            self.gap();
            self.mapped(structure.span, |writer| {
                writer.push(&format!("struct {} {{\n{members}}}", stored.wgsl))
            });
            self.push("\n");
        }
    }

    /// Constants, statics and group memory.
    fn declare_variables(&mut self) {
        self.gap();
        for (id, global) in self.module.globals.iter().enumerate() {
            let touch = self.usage.globals[id].touch;
            let keyword = match global.kind {
                _ if !touch.is_mentioned => continue,
                GlobalKind::Constant { .. } => "const ",
                GlobalKind::Static { .. } => "var<private> ",
                GlobalKind::Uniform { .. } if touch.writes => "var<private> ",
                GlobalKind::Shared => self.handed_on(id).unwrap_or("var<workgroup> "),
                GlobalKind::Uniform { .. } | GlobalKind::Resource { .. } => continue,
            };
            let span = self.mapped(global.span, |writer| writer.declare_variable(id, keyword));
            if global.kind == GlobalKind::Shared && self.handed_on(id).is_none() {
                self.notes.push(Note { kind: NoteKind::Uninitialised, span });
            }
            self.push("\n");
        }
        for input in self.usage.wave_inputs.clone() {
            self.push(&format!("var<private> {HELPER_PREFIX}{input}: u32;\n"));
        }
    }

    fn declare_variable(&mut self, id: GlobalId, keyword: &str) {
        let (global, Binding { name, stored, .. }) = (&self.module.globals[id], &self.globals[id]);
        let (name, ty) = (
            name.clone(),
            stored.as_ref().map_or_else(|| self.type_name(&global.ty), |stored| stored.wgsl.clone()),
        );
        self.push(keyword);
        self.declared_name(&name, &global.name, global.ty.spell(&global.type_name), global.span);
        self.push(": ");
        self.push(&ty);
        if let GlobalKind::Constant { value, .. } = &global.kind {
            self.push(" = ");
            match &value.value {
                Some(scalars) if !is_arithmetic(value) => self.literal(scalars, &value.ty),
                _ => self.expr(value),
            }
        }
        self.push(";");
    }

    /// The name of the helper with this signature and body, which is added if it is new.
    fn helper(&mut self, name: &str, signature: &str, body: &str) -> String {
        let text = format!("{signature} {{\n    {}\n}}\n", body.replace('\n', "\n    "));
        if let Some(known) = self.helpers.get(&text) {
            return known.clone();
        }
        let words: Vec<&str> = name.split(['<', '>', ',', ' ']).filter(|word| !word.is_empty()).collect();
        let name = self.names.unique(format!("{HELPER_PREFIX}{}", words.join("_")));
        self.helper_text += &format!("\nfn {name}{text}");
        self.helpers.insert(text, name.clone());
        name
    }

    fn append_helpers(&mut self) {
        let helpers = std::mem::take(&mut self.helper_text);
        if !helpers.is_empty() {
            self.noted(NoteKind::Generated, |writer| writer.push(&helpers));
        }
    }
}

/// Whether it needs none of the built-ins that some WGSL compilers cannot evaluate in a `const`.
fn is_arithmetic(expr: &Expr) -> bool {
    let is_simple = match expr.op {
        Op::Literal | Op::Zero | Op::Global(_) | Op::Construct | Op::Unary(_) => true,
        Op::Binary(op) => op.is_arithmetic() && !expr.ty.is_matrix(),
        _ => false,
    };
    is_simple && expr.operands.iter().all(is_arithmetic)
}

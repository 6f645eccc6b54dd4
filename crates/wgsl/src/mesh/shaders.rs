//! Chooses the shaders that make up the pipeline, and checks them against Direct3D's limits.

use naga::{
    Binding, BuiltIn, GlobalVariable, Handle, MeshOutputTopology, Module, ShaderStage, StructMember,
    TypeInner,
};
use threadlens_plan::mesh::{Output, Pipeline, Stage};
use threadlens_plan::sketch::{Colouring, Directive, Primitive};
use threadlens_plan::{Finding, FindingKind, Severity, Sketch, Translation, byte_size, thousands, volume};

use super::Result;
use crate::syntax::{DeclId, Tree};

const PORTABLE_THREADS: u32 = 128;
const PORTABLE_OUTPUTS: u32 = 256;
const PORTABLE_PAYLOAD_BYTES: u32 = 16 << 10;
/// A primitive's record keeps a vertex's number in 16 bits.
const MOST_OUTPUTS: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Shader<'a> {
    pub entry: &'a naga::EntryPoint,
    pub decl: DeclId,
}

/// Spans in its findings are in the tree's text.
pub(super) struct Shaders<'a> {
    pub tree: &'a Tree<'a>,
    pub module: &'a Module,
    pub task: Option<Shader<'a>>,
    pub mesh: Shader<'a>,
    /// Absent where the primitives are drawn in colours that no shader of the user's gives.
    pub fragment: Option<Shader<'a>>,
    pub payload: Option<&'a GlobalVariable>,
    /// The members of the output variable, of one of its vertices and of one of its primitives.
    pub output: &'a [StructMember],
    pub vertex: &'a [StructMember],
    pub primitive: &'a [StructMember],
    pub pipeline: Pipeline,
}

pub(super) fn members(module: &Module, ty: Handle<naga::Type>) -> &[StructMember] {
    if let TypeInner::Struct { members, .. } = &module.types[ty].inner { members } else { &[] }
}

pub(super) fn name(member: &StructMember) -> &str {
    member.name.as_deref().unwrap_or_default()
}

fn find(members: &[StructMember], wanted: fn(BuiltIn) -> bool) -> Option<usize> {
    members
        .iter()
        .position(|member| matches!(member.binding, Some(Binding::BuiltIn(builtin)) if wanted(builtin)))
}

impl<'a> Shaders<'a> {
    /// Takes the shaders that `dispatch` lines name, and else the first that go together. `None` where
    /// there is neither a task nor a mesh shader.
    pub fn choose(
        sketch: &Sketch,
        translation: &Translation,
        tree: &'a Tree<'a>,
        module: &'a Module,
    ) -> Result<Option<Self>> {
        let of_stage = |stage: ShaderStage| {
            let entries = module.entry_points.iter().filter(move |entry| entry.stage == stage);
            entries.filter_map(|entry| Some(Shader { entry, decl: tree.global(&entry.name)? }))
        };
        let is_named = |shader: &Shader| {
            let known = translation.entries.iter().find(|known| known.wgsl_name == shader.entry.name);
            let name = known.map_or(&shader.entry.name, |known| &known.name);
            let names = |line: &Directive| matches!(line, Directive::Dispatch(line) if line.entry.as_ref().is_some_and(|own| own.text == *name));
            sketch.directives().any(names)
        };
        let refuse = |shader: Shader, message: &str| {
            Box::new(Finding::compile_error(message).at(tree[shader.decl].name))
        };
        let shares_payload = |a: &Shader, b: &Shader| a.entry.task_payload == b.entry.task_payload;
        let (tasks, meshes) = (|| of_stage(ShaderStage::Task), || of_stage(ShaderStage::Mesh));

        let named_mesh = meshes().find(is_named);
        let task = match (tasks().find(is_named), named_mesh) {
            (None, Some(mesh)) => tasks().find(|task| shares_payload(task, &mesh)),
            (named, _) => named.or_else(|| tasks().next()),
        };
        let mesh = match (task, named_mesh) {
            (Some(task), _) => {
                (named_mesh.into_iter().chain(meshes()).find(|mesh| shares_payload(mesh, &task))).ok_or_else(
                    || refuse(task, "This task shader needs a mesh shader that takes the same payload."),
                )?
            }
            (None, named) => match named.or_else(|| meshes().next()) {
                Some(mesh) if mesh.entry.task_payload.is_some() => {
                    return Err(refuse(
                        mesh,
                        "This mesh shader takes a payload, but no task shader gives it one.",
                    ));
                }
                Some(mesh) => mesh,
                None => return Ok(None),
            },
        };
        let colouring = sketch.directives().rev().find_map(|line| match line {
            Directive::Colour(colouring) => Some(*colouring),
            _ => None,
        });
        let colouring = colouring.unwrap_or(Colouring::Shader);
        let is_off = sketch.directives().rfind(|line| matches!(line, Directive::Discard(_)))
            == Some(&Directive::Discard(true));
        let fragment =
            of_stage(ShaderStage::Fragment).next().filter(|_| colouring == Colouring::Shader && !is_off);

        let is_usable = |info: &&naga::MeshStageInfo| {
            info.max_vertices_override.or(info.max_primitives_override).is_none()
                && info.max_vertices.max(info.max_primitives) <= MOST_OUTPUTS
        };
        let unusable = || {
            refuse(
                mesh,
                "A mesh shader's arrays of vertices and primitives need constant lengths, of at most 65,536.",
            )
        };
        let info = mesh.entry.mesh_info.as_ref().filter(is_usable).ok_or_else(unusable)?;
        let variable = &module.global_variables[info.output_variable];
        let [output, vertex, primitive] =
            [variable.ty, info.vertex_output_type, info.primitive_output_type].map(|ty| members(module, ty));
        let first = translation.resources.len();
        let pipeline = Pipeline {
            has_task: task.is_some(),
            topology: match info.topology {
                MeshOutputTopology::Points => Primitive::Points,
                MeshOutputTopology::Lines => Primitive::Lines,
                MeshOutputTopology::Triangles => Primitive::Triangles,
            },
            vertices: info.max_vertices,
            primitives: info.max_primitives,
            output: describe(variable, output, vertex, primitive).ok_or_else(unusable)?,
            colouring,
            tasks: first,
            groups: first + 1,
            indices: first + 2,
            picture: (!is_off).then_some(first + 3),
        };
        let payload = mesh.entry.task_payload.map(|payload| &module.global_variables[payload]);
        Ok(Some(Self { tree, module, task, mesh, fragment, payload, output, vertex, primitive, pipeline }))
    }

    pub fn function(&self, stage: Stage) -> Option<Shader<'a>> {
        match stage {
            Stage::Task => self.task,
            Stage::Gather => None,
            Stage::Mesh => Some(self.mesh),
            Stage::Draw => self.fragment,
        }
    }

    pub fn limits(&self, lowered: &Translation) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut warn = |decl: Option<DeclId>, claim: String, allowed: String| {
            let message = format!("{claim}. Direct3D allows {allowed}.");
            findings.push(
                Finding::new(FindingKind::Limit, Severity::Warning, message)
                    .at(decl.map(|decl| self.tree[decl].name)),
            );
        };
        for (stage, word) in [(Stage::Task, "task"), (Stage::Mesh, "mesh")] {
            let entry = lowered.entries.iter().find(|entry| entry.mesh_stage() == Some(stage));
            let threads = entry.map_or(0, |entry| volume(entry.group_size.value));
            if threads > PORTABLE_THREADS.into() {
                let claim = format!("A {word} group has {} threads", thousands(threads));
                warn(self.function(stage).map(|shader| shader.decl), claim, thousands(PORTABLE_THREADS));
            }
        }
        for (count, what) in [(self.pipeline.vertices, "vertices"), (self.pipeline.primitives, "primitives")]
        {
            if count > PORTABLE_OUTPUTS {
                let claim = format!("A mesh group declares {} {what}", thousands(count));
                warn(Some(self.mesh.decl), claim, thousands(PORTABLE_OUTPUTS));
            }
        }
        let bytes = self
            .payload
            .and_then(|payload| self.module.types[payload.ty].inner.try_size(self.module.to_ctx()));
        if let Some(bytes) = bytes.filter(|&bytes| bytes > PORTABLE_PAYLOAD_BYTES) {
            let claim = format!("The payload takes {} bytes", thousands(bytes));
            warn(self.task.map(|task| task.decl), claim, byte_size(PORTABLE_PAYLOAD_BYTES));
        }
        findings
    }
}

fn describe(
    variable: &GlobalVariable,
    output: &[StructMember],
    vertex: &[StructMember],
    primitive: &[StructMember],
) -> Option<Output> {
    use BuiltIn::*;
    Some(Output {
        wgsl_name: variable.name.clone()?,
        vertices: find(output, |builtin| builtin == Vertices)?,
        primitives: find(output, |builtin| builtin == Primitives)?,
        vertex_count: find(output, |builtin| builtin == VertexCount)?,
        primitive_count: find(output, |builtin| builtin == PrimitiveCount)?,
        position: find(vertex, |builtin| matches!(builtin, Position { .. }))?,
        indices: find(primitive, |builtin| matches!(builtin, TriangleIndices | LineIndices | PointIndex))?,
        cull: find(primitive, |builtin| builtin == CullPrimitive),
    })
}

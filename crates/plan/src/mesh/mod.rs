//! Mesh shading, as compute passes that fill three buffers and a pass that draws from them.
//!
//! Every mesh group has a slot of its own in the buffers, in the order of launch. Primitives are thus drawn
//! in the same order in every run, and a primitive's place tells which group made it.

mod geometry;

use serde::{Deserialize, Serialize};
use threadlens_sketch::{Colouring, Primitive};

pub use self::geometry::{Geometry, GroupRecord, MadePrimitive, Summary, TaskRecord};
use crate::{
    EntryPoint, Finding, FindingKind, Language, Pass, Plan, ResourceId, Severity, TextEdit, thousands,
};

/// What the picture holds where nothing is drawn.
pub const BACKGROUND: [u8; 4] = [20, 24, 33, 255];

/// Tells meshlets, groups or threads apart. Neighbours differ in lightness as well as in hue.
pub const PALETTE: [[u8; 3]; 11] = [
    [86, 180, 233],
    [213, 94, 0],
    [240, 228, 66],
    [0, 114, 178],
    [238, 187, 221],
    [0, 158, 115],
    [230, 159, 0],
    [136, 102, 204],
    [187, 238, 204],
    [170, 68, 119],
    [221, 221, 221],
];

/// Counts of groups saturate here. It also stands for a launch that is past Direct3D's limits.
pub const TOO_MANY: u32 = 1 << 30;

/// A mesh pipeline's passes, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Task,
    /// Adds up the groups that have been launched, and writes the counts for the passes after it.
    Gather,
    Mesh,
    /// Its entry point is a fragment shader, and its launch has a thread for each pixel.
    Draw,
}

impl Stage {
    pub fn wgsl_name(self) -> &'static str {
        match self {
            Self::Task => "threadlens_task",
            Self::Gather => "threadlens_gather",
            Self::Mesh => "threadlens_mesh",
            Self::Draw => "threadlens_draw",
        }
    }
}

/// The entry point that feeds [`Stage::Draw`]. It reads [`Pipeline::groups`].
pub const VERTEX_SHADER: &str = "threadlens_vertex";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    pub has_task: bool,
    pub topology: Primitive,
    /// The most that one mesh group may put out.
    pub vertices: u32,
    pub primitives: u32,
    pub output: Output,
    pub colouring: Colouring,
    /// A [`Summary`], then a [`TaskRecord`] for each task group.
    pub tasks: ResourceId,
    /// For each mesh group a [`GroupRecord`], its vertices and its primitives.
    pub groups: ResourceId,
    /// The index buffer. Zero draws nothing. The rest count from one through each group's vertices and
    /// then its primitives, each of which stands for its own first vertex.
    pub indices: ResourceId,
    /// Absent where the rasteriser is off.
    pub picture: Option<ResourceId>,
}

/// The workgroup variable that takes a mesh group's output, and the positions of members in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub wgsl_name: String,
    pub vertices: usize,
    pub primitives: usize,
    pub vertex_count: usize,
    pub primitive_count: usize,
    /// Within a vertex.
    pub position: usize,
    /// Within a primitive.
    pub indices: usize,
    pub cull: Option<usize>,
}

/// A pipeline that a plan launches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub pipeline: Pipeline,
    /// Edits that size the buffers of tasks and of groups to [`TOO_MANY`].
    pub(crate) resizes: [TextEdit; 2],
}

impl Pipeline {
    pub fn stages(&self) -> impl Iterator<Item = Stage> {
        let launching: &[Stage] = if self.has_task {
            &[Stage::Task, Stage::Gather, Stage::Mesh]
        } else {
            &[Stage::Mesh, Stage::Gather]
        };
        launching.iter().copied().chain(self.picture.map(|_| Stage::Draw))
    }

    /// Whether this entry point runs only because another one of the pipeline was launched.
    pub fn follows(&self, entry: &EntryPoint) -> bool {
        entry.mesh_stage().is_some_and(|stage| Some(stage) != self.stages().next())
    }

    /// Whether only generated code uses this buffer.
    pub fn owns(&self, resource: ResourceId) -> bool {
        [self.tasks, self.groups, self.indices].contains(&resource)
    }

    /// The vertices of one primitive.
    pub fn corners(&self) -> u32 {
        match self.topology {
            Primitive::Points => 1,
            Primitive::Lines => 2,
            Primitive::Triangles => 3,
        }
    }

    pub fn primitive_noun(&self) -> &'static str {
        self.topology.word().trim_end_matches('s')
    }
}

/// Whether a vertex or primitive output of this name is drawn where no fragment shader runs.
pub fn names_colour(name: &str) -> bool {
    name.to_ascii_lowercase().contains("colo")
}

impl EntryPoint {
    pub fn mesh_stage(&self) -> Option<Stage> {
        let stages = [Stage::Task, Stage::Gather, Stage::Mesh, Stage::Draw];
        stages.into_iter().find(|stage| stage.wgsl_name() == self.wgsl_name)
    }

    pub fn draws(&self) -> bool {
        self.wgsl_name == Stage::Draw.wgsl_name()
    }
}

impl Plan {
    pub fn mesh_pipeline(&self) -> Option<&Pipeline> {
        self.mesh.as_ref().map(|mesh| &mesh.pipeline)
    }

    pub fn mesh_pass(&self, stage: Stage) -> Option<usize> {
        self.passes.iter().position(|pass| self.entry(pass).mesh_stage() == Some(stage))
    }

    /// Whether a pass has no setting of its own, because it follows a mesh pipeline's launch.
    pub fn follows(&self, pass: &Pass) -> bool {
        self.mesh_pipeline().is_some_and(|pipeline| pipeline.follows(self.entry(pass)))
    }

    /// The pass that launches the mesh pipeline.
    pub fn mesh_launch(&self) -> Option<usize> {
        self.mesh_pass(self.mesh_pipeline()?.stages().next()?)
    }

    /// Whether pictures are shown with row 0 at the bottom, as Unity shows a texture.
    pub fn is_bottom_up(&self) -> bool {
        self.language == Language::Hlsl && self.mesh.is_none()
    }

    /// Why a frame was stopped, if it launched more groups than its buffers hold.
    pub fn mesh_overflow(&self, summary: &Summary) -> Option<Finding> {
        let Mesh { pipeline, resizes } = self.mesh.as_ref()?;
        let demands =
            [(pipeline.tasks, summary.task_groups, "task"), (pipeline.groups, summary.mesh_groups, "mesh")];
        let room = |resource: ResourceId| crate::volume(self.resources[resource].form.extent());
        let ((resource, wanted, stage), resize) = demands
            .into_iter()
            .zip(resizes)
            .find(|&((resource, wanted, _), _)| u128::from(wanted) > room(resource))?;
        let launch = &self.passes[self.mesh_launch()?];
        let stop = |message: &str| {
            Finding::new(FindingKind::Limit, Severity::Error, message).at(self.entry(launch).span)
        };
        if wanted >= TOO_MANY {
            return Some(stop(
                "Too many groups were launched, so the run was stopped. A launch may have 65,535 groups along \
                 an axis, and 4,194,304 in all.",
            ));
        }
        let name = &self.resources[resource].declared.name;
        let message = format!(
            "{} {stage} groups were launched, but `{name}` has room for {}, so the run was stopped.",
            thousands(wanted),
            thousands(room(resource))
        );
        let enough = wanted + wanted / 4;
        let insert = resize.insert.replace(&TOO_MANY.to_string(), &enough.to_string());
        let label = format!("Make room for {}", thousands(enough));
        Some(stop(&message).about(name).with_fix(label, vec![TextEdit::replace(resize.span, insert)]))
    }
}

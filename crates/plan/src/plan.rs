//! Everything that an engine must do, as plain data.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use threadlens_sketch::{Directive, Dispatch, EngineChoice, Fill, Live, Order, Sampler};

use crate::{
    Camera, Dimension, Draw, EntryPoint, Format, KeywordSet, Language, Launch, Resource, ResourceId, Scalar,
    Span, Type,
};

/// Engines may assume that a plan came with no error from [`crate::resolve`]. Views get it either
/// way, so that they can draw a launch that is too large to run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub language: Language,
    pub resources: Vec<PlannedResource>,
    pub kernels: Vec<Kernel>,
    /// Every entry point, also those that no pass runs.
    pub entry_names: Vec<String>,
    pub passes: Vec<Pass>,
    /// The resource that the picture shows.
    pub show: Option<ResourceId>,
    /// It reads a value that changes from frame to frame, or feeds its output back.
    pub animates: bool,
    pub controls: Vec<Control>,
    pub keywords: Vec<KeywordSet>,
    pub guesses: Vec<Guess>,
    /// Multiplies the work allowed before a run is stopped as endless.
    pub budget: u32,
    pub schedule: Schedule,
    pub camera: Camera,
    pub engine: Option<EngineChoice>,
    /// Present where the sketch is a vertex shader.
    pub draw: Option<Draw>,
    /// Present where a pass launches a mesh pipeline.
    pub mesh: Option<crate::mesh::Mesh>,
}

/// How the CPU engine orders threads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub subgroup_size: u32,
    pub order: Order,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlannedResource {
    pub declared: Resource,
    pub form: Form,
    /// Applied in order over zeros. The path selects a field; the empty one is the whole.
    pub fills: Vec<(String, Fill)>,
    /// Its language counts rows from the bottom, so pictures fill it from their last row.
    pub is_bottom_up: bool,
    /// No setting or declaration gave its size.
    pub size_is_guessed: bool,
}

/// What to allocate. Resources that are swapped have equal sizes and formats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// Its bytes come from each pass's [`UniformBlock`].
    Uniform(Type),
    /// `ty` has no runtime length left. `extent` is its array's, as the `size` setting shapes it.
    Buffer {
        ty: Type,
        extent: [u32; 3],
    },
    Texture(Texture),
    Sampler(Sampler),
}

/// As bytes, a texture is its mip levels one after another, each with x fastest and no padding.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texture {
    pub dimension: Dimension,
    pub format: Format,
    /// The third length is the depth, or the number of layers or cube faces.
    pub extent: [u32; 3],
    pub levels: u32,
    pub is_linear_colour: bool,
}

/// An entry point with values for its overrides: one pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub entry: EntryPoint,
    /// By [`crate::Override::key`]. The overrides left out keep their initialisers.
    pub constants: Vec<(String, f64)>,
}

pub type Swap = (ResourceId, ResourceId);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub kernel: usize,
    pub groups: PassGroups,
    pub once: bool,
    pub repeat: u32,
    pub swaps_each_repeat: Vec<Swap>,
    /// These happen in every frame, also where the pass itself runs once.
    pub swaps_after: Vec<Swap>,
    /// One for each uniform that the kernel uses.
    pub uniforms: Vec<UniformBlock>,
    /// What the threads are laid over.
    pub target: Option<Target>,
    /// The pass as a setting, for controls to change and write back.
    pub dispatch: Dispatch,
    /// Where the text has that setting.
    pub span: Option<Span>,
    /// Its counts follow from a default or from a guessed size.
    pub is_guessed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PassGroups {
    Direct([u32; 3]),
    /// The first three `u32` of that buffer, when the pass starts.
    Indirect(ResourceId),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub resource: ResourceId,
    /// A flat array is folded to suit the launch, so its last row may be short.
    pub extent: [u32; 3],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UniformBlock {
    pub resource: ResourceId,
    pub bytes: Vec<u8>,
    /// Written over `bytes` for each dispatch, by [`Plan::write_uniform`].
    pub live: Vec<LiveField>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveField {
    pub source: Live,
    /// The offset and kind of each scalar that takes a part of the value.
    pub scalars: Vec<(usize, Scalar)>,
}

/// A uniform's field or an override, with the value that it has when a frame begins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Control {
    /// The shortest name by which `set` finds it.
    pub name: String,
    pub type_name: String,
    pub scalar: Scalar,
    pub values: Vec<f64>,
    pub range: Option<[f64; 2]>,
    pub live: Option<Live>,
    /// The `set` line that gives exactly this control its value.
    pub setting: Option<Span>,
    /// Nothing gives it a value, so it is zero.
    pub is_unset: bool,
}

/// A default that was applied, and the settings that would say the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guess {
    pub message: String,
    pub settings: Vec<Directive>,
}

impl Plan {
    pub fn find(&self, name: &str) -> Option<ResourceId> {
        self.resources.iter().position(|resource| resource.declared.name == name)
    }

    pub fn entry(&self, pass: &Pass) -> &EntryPoint {
        &self.kernels[pass.kernel].entry
    }

    /// `None` for an indirect pass, whose counts only the engine knows.
    pub fn launch(&self, pass: &Pass) -> Option<Launch> {
        match pass.groups {
            PassGroups::Direct(groups) => Some(Launch { size: self.entry(pass).group_size.value, groups }),
            PassGroups::Indirect(_) => None,
        }
    }

    /// Whether a run of `earlier` can go on under this plan with its resources as they are.
    pub fn continues(&self, earlier: &Plan) -> bool {
        self.state().eq(earlier.state())
    }

    fn state(&self) -> impl Iterator<Item = (ResourceId, &str, &Form, &[(String, Fill)])> {
        let stored = self.resources.iter().enumerate().filter(|(_, resource)| resource.form.holds_data());
        stored.map(|(id, resource)| {
            (id, resource.declared.name.as_str(), &resource.form, resource.fills.as_slice())
        })
    }

    /// Whether a frame can leave `resource` holding something else.
    pub fn changes(&self, resource: ResourceId) -> bool {
        let changes = |pass: &Pass| {
            pass.swaps_each_repeat
                .iter()
                .chain(&pass.swaps_after)
                .any(|&(a, b)| a == resource || b == resource)
                || self.entry(pass).uses.iter().any(|used| used.resource == resource && used.writes)
        };
        let is_mirror =
            self.resources.get(resource).is_some_and(|planned| planned.declared.mirrors.is_some());
        is_mirror || self.passes.iter().any(changes)
    }

    /// Whether nothing reads what the passes write to `resource`. When an edit keeps a simulation's
    /// state these still start afresh, so that what the new code fails to write does not look written.
    pub fn is_pure_output(&self, resource: ResourceId) -> bool {
        let is_fed_back = |pass: &Pass| {
            pass.groups == PassGroups::Indirect(resource)
                || pass
                    .swaps_each_repeat
                    .iter()
                    .chain(&pass.swaps_after)
                    .any(|&(a, b)| a == resource || b == resource)
                || self
                    .entry(pass)
                    .uses
                    .iter()
                    .any(|used| used.resource == resource && (used.reads || pass.once))
        };
        !self.passes.iter().any(is_fed_back)
            && self.resources.iter().all(|other| other.declared.mirrors != Some(resource))
    }
}

impl Form {
    /// Whether it is a buffer or texture: something that is filled, kept and read back.
    pub fn holds_data(&self) -> bool {
        matches!(self, Self::Buffer { .. } | Self::Texture(_))
    }

    /// In texels or array elements.
    pub fn extent(&self) -> [u32; 3] {
        match self {
            Self::Buffer { extent, .. } | Self::Texture(Texture { extent, .. }) => *extent,
            Self::Uniform(_) | Self::Sampler(_) => [1; 3],
        }
    }

    pub fn byte_size(&self) -> u64 {
        match self {
            Self::Uniform(ty) | Self::Buffer { ty, .. } => ty.size,
            Self::Texture(texture) => texture.level_bytes(texture.levels - 1).end,
            Self::Sampler(_) => 0,
        }
    }

    /// What its cells are called: "texel" or "element".
    pub fn cell_noun(&self) -> &'static str {
        if matches!(self, Self::Texture(_)) { "texel" } else { "element" }
    }

    /// The bytes of a run of texels or elements, by their flat indices.
    pub fn cell_bytes(&self, cells: Range<u64>) -> Range<u64> {
        let (offset, stride) = match self {
            Self::Uniform(ty) | Self::Buffer { ty, .. } => {
                (ty.elements().offset, ty.elements().stride.into())
            }
            Self::Texture(texture) => (0, texture.format.texel_bytes() as u64),
            Self::Sampler(_) => (0, 0),
        };
        offset + cells.start * stride..offset + cells.end * stride
    }

    /// The scalars of the one texel or element at the start of `bytes`.
    pub fn read_cell(&self, bytes: &[u8]) -> Vec<(Scalar, f64)> {
        match self {
            Self::Uniform(ty) | Self::Buffer { ty, .. } => {
                let scalars = ty.elements().element.scalars().into_iter();
                scalars.map(|(offset, scalar)| (scalar, scalar.read(&bytes[offset..]))).collect()
            }
            Self::Texture(Texture { format, .. }) => format.read(bytes)[..format.channels()]
                .iter()
                .map(|&value| (format.kind().scalar(), value))
                .collect(),
            Self::Sampler(_) => Vec::new(),
        }
    }
}

impl Texture {
    pub fn level_extent(&self, level: u32) -> [u32; 3] {
        let [width, height, depth] = self.extent.map(|length| (length >> level).max(1));
        [width, height, if self.dimension == Dimension::D3 { depth } else { self.extent[2] }]
    }

    /// Saturates, so that an absurd size is still refused as too large.
    pub fn level_bytes(&self, level: u32) -> Range<u64> {
        let size = |level| crate::volume(self.level_extent(level)) * self.format.texel_bytes() as u128;
        let start: u128 = (0..level).map(size).sum();
        let clamp = |bytes: u128| u64::try_from(bytes).unwrap_or(u64::MAX);
        clamp(start)..clamp(start + size(level))
    }
}

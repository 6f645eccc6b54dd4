//! What every front end produces.

use serde::{Deserialize, Serialize};
use threadlens_sketch::Directive;

use crate::{Finding, Format, Language, SampleKind, Scalar, SourceMap, Span, Type};

/// A front end's answer. A translation that comes with errors is one that naga objects to, but whose
/// declarations could be read: it runs on the GPU if the browser accepts it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Translated {
    pub translation: Option<Translation>,
    pub findings: Vec<Finding>,
}

/// A sketch as one WGSL module, with what engines and views need to know about it.
/// Spans are in the sketch's text unless they say otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Translation {
    pub language: Language,
    /// Readable, and not yet fitted to a device: it has no guards, and may use any format as
    /// `read_write`.
    pub wgsl: String,
    /// From `wgsl` to the sketch's text.
    pub source_map: SourceMap,
    pub resources: Vec<Resource>,
    /// The compute entry points, in source order.
    pub entries: Vec<EntryPoint>,
    pub overrides: Vec<Override>,
    /// Settings that the source language itself makes. The user's own take precedence.
    pub implied: Vec<Directive>,
    /// The variables whose names or types read differently in the user's language.
    pub variables: Vec<Variable>,
    pub notes: Vec<Note>,
    /// HLSL's `multi_compile` lines, for the page's switches.
    pub keywords: Vec<KeywordSet>,
    /// Present once task and mesh shaders have been lowered.
    pub mesh: Option<crate::mesh::Pipeline>,
}

/// Keywords of which at most one is on. A `keyword` setting chooses it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeywordSet {
    pub names: Vec<String>,
    /// With no setting none is on. Otherwise the first is.
    pub may_be_off: bool,
    /// An index into `names`.
    pub active: Option<usize>,
    /// The pragma.
    pub span: Span,
}

/// An index into the resources of a [`Translation`], and of the plan made from it.
pub type ResourceId = usize;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    /// The name in settings and views.
    pub name: String,
    /// The variable's name in the WGSL. Two resources may share a group and binding.
    pub wgsl_name: String,
    pub group: u32,
    pub binding: u32,
    pub kind: ResourceKind,
    /// The declaration, or `None` where the front end supplied the resource.
    pub span: Option<Span>,
    /// Receives a copy of that resource after each dispatch that writes it.
    pub mirrors: Option<ResourceId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ResourceKind {
    Uniform(Type),
    Storage { ty: Type, writable: bool },
    Texture(TextureDeclaration),
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextureDeclaration {
    pub dimension: Dimension,
    pub class: TextureClass,
    /// A sampled texture with a full chain of mip levels.
    pub has_mips: bool,
    /// Holds linear colour, which views convert to sRGB.
    pub is_linear_colour: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    D1,
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum TextureClass {
    Sampled(SampleKind),
    /// Where the language leaves the format open, the front end has applied the `format` setting.
    Storage {
        format: Format,
        access: Access,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
    Atomic,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryPoint {
    pub name: String,
    pub wgsl_name: String,
    /// The function's name.
    pub span: Span,
    pub group_size: GroupSize,
    /// Every resource that it or its callees mention, in declaration order.
    pub uses: Vec<Use>,
    pub shared_bytes: u32,
    /// It uses workgroup memory, a barrier or a subgroup operation, so its groups cannot be split.
    pub cooperates: bool,
}

/// Neither flag is set where the code only asks for a size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Use {
    pub resource: ResourceId,
    pub reads: bool,
    pub writes: bool,
}

/// `@workgroup_size` or `[numthreads]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupSize {
    /// With overrides as the sketch's settings leave them.
    pub value: [u32; 3],
    /// The whole attribute.
    pub span: Span,
    /// The one to three arguments that are written.
    pub axes: Vec<GroupAxis>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupAxis {
    pub argument: Span,
    /// What a new size replaces: the digits of the literal that the argument is or names, through
    /// constants, macros and override defaults, without a suffix. Otherwise the whole argument.
    pub digits: Span,
    /// The override that the argument names.
    pub override_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub name: String,
    /// Its key among pipeline constants: the `@id`, or else the name.
    pub key: String,
    pub scalar: Scalar,
    /// The value when no setting gives one: the initialiser's, or else the front end's guess.
    pub default: f64,
    pub has_initialiser: bool,
    /// A group size or a workgroup array's length depends on it.
    pub shapes_group: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub type_name: String,
    /// The identifier that declares it, in the WGSL.
    pub declaration: Span,
}

/// What the WGSL hides about the source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub kind: NoteKind,
    /// In the WGSL.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoteKind {
    /// The declaration of a variable that WGSL zeroes and the source language does not.
    Uninitialised,
    /// A barrier that stands for a fence, which makes no thread wait.
    FenceOnly,
    /// An atomic load or store that the user wrote as a plain access.
    PlainAccess,
    /// Code that the user did not write. What happens in it belongs to the line that called it.
    Generated,
}

//! What the numbers in events mean: the places in a kernel's code, and its variables.

use std::rc::Rc;

use threadlens_plan::{ResourceId, Scalar, Span, Type};

/// An index into [`DebugInfo::sites`].
pub type SiteId = usize;
/// An index into [`DebugInfo::variables`].
pub type VariableId = usize;

/// One kernel's sites and variables. Indices mean nothing in another kernel's.
#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    pub sites: Vec<Site>,
    /// The workgroup variables that the kernel uses.
    pub shared: Vec<SharedVariable>,
    /// Empty without [`crate::Probes::variables`].
    pub variables: Vec<Variable>,
}

/// A place in the code. Calls are inlined, so a function has a set of sites for each chain of calls that
/// reaches it.
#[derive(Clone, Debug)]
pub struct Site {
    pub kind: SiteKind,
    /// In the text that naga parsed.
    pub span: Span,
    /// In the sketch. Generated code takes the place of the call that led to it.
    pub source: Option<Span>,
    /// The user did not write it, so `source` is its caller's.
    pub is_generated: bool,
    /// The function that it is in, by its name in the WGSL.
    pub function: Rc<str>,
    /// The [`SiteKind::Call`] of that function, or `None` in the entry point.
    pub caller: Option<SiteId>,
}

#[derive(Clone, Debug)]
pub enum SiteKind {
    Statement,
    /// An `if`, a loop's condition, one case of a `switch`, or the left side of `&&` or `||`.
    Branch,
    Loop,
    Call {
        callee: Rc<str>,
    },
    Barrier(Spaces),
    Access(AccessSite),
    /// A `u32` that is used as an index or a texel coordinate.
    Index,
    /// The left side of a `u32` remainder.
    Remainder,
}

/// The memory whose accesses a barrier orders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spaces {
    pub workgroup: bool,
    pub storage: bool,
    pub texture: bool,
}

#[derive(Clone, Debug)]
pub struct AccessSite {
    pub kind: AccessKind,
    /// `None` for a thread's own variable or value, which gives only [`crate::Observer::out_of_range`].
    pub place: Option<Place>,
    /// The variable's name in the WGSL. It is empty for an unnamed value.
    pub name: Rc<str>,
    /// The bytes that one lane touches, padding included.
    pub size: u32,
    /// The offset and kind of each of [`crate::Access::values`]. A texel has four, all at offset 0.
    pub scalars: Vec<(u32, Scalar)>,
    /// The last index is an `i32`.
    pub has_signed_index: bool,
    /// By scalar: it is loaded and never used, or stored back as it was loaded. Empty unless that holds for
    /// some and not for all. Only [`crate::Probes::CHECKS`] works it out.
    pub is_idle: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Load,
    Store,
    AtomicLoad,
    AtomicStore,
    /// Reads, changes and writes in one step.
    AtomicUpdate,
}

impl AccessKind {
    pub fn reads(self) -> bool {
        !matches!(self, Self::Store | Self::AtomicStore)
    }

    pub fn writes(self) -> bool {
        !matches!(self, Self::Load | Self::AtomicLoad)
    }

    pub fn is_atomic(self) -> bool {
        !matches!(self, Self::Load | Self::Store)
    }
}

/// Memory that threads share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    /// By its name in the code. [`crate::Dispatch::slots`] says which bytes that name means now.
    Resource(ResourceId),
    /// An index into [`DebugInfo::shared`].
    Shared(usize),
}

/// Its type has the engine's own layout: four bytes a scalar and no padding, with an `f16` held as `f32`.
#[derive(Clone, Debug)]
pub struct SharedVariable {
    pub name: Rc<str>,
    pub ty: Type,
    /// Its declaration in the text that naga parsed.
    pub span: Span,
    /// Its declaration in the sketch.
    pub source: Option<Span>,
    /// Where it begins in the group's memory. The addresses in events do not include this.
    pub offset: u32,
}

/// Something of which each thread has its own. Its type is laid out as a [`SharedVariable`]'s is.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Rc<str>,
    pub kind: VariableKind,
    /// `None` for a `var<private>`.
    pub function: Option<Rc<str>>,
    pub ty: Type,
    /// In the text that naga parsed: a `var`'s whole declaration, a parameter's name, or a `let`'s
    /// initialiser, as naga keeps no more.
    pub span: Span,
    /// The same in the sketch.
    pub source: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Let,
    Var,
    Parameter,
    Private,
}

impl DebugInfo {
    /// `site`, then the calls that led to it, from the innermost outwards.
    pub fn call_stack(&self, site: SiteId) -> impl Iterator<Item = &Site> {
        std::iter::successors(self.sites.get(site), |site| self.sites.get(site.caller?))
    }
}

//! What a plan for transform feedback says beyond its resources and passes.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use threadlens_sketch::{CaptureMode, Primitive};

use crate::{ResourceId, Type};

/// Each pass is this draw call. Its launch has a group for each instance and a thread for each vertex,
/// so a thread's flat global ID is the place at which its outputs are captured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draw {
    pub vertices: u32,
    pub instances: u32,
    pub primitive: Primitive,
    pub mode: CaptureMode,
    /// What the rasteriser draws into, unless everything is discarded before it.
    pub picture: Option<ResourceId>,
    pub attributes: Vec<Stream>,
    /// In the order of capture.
    pub captured: Vec<Stream>,
    /// The outputs that could be captured as well.
    pub uncaptured: Vec<String>,
}

/// Where an attribute is read from, or an output written to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stream {
    pub name: String,
    pub ty: Type,
    pub resource: ResourceId,
    /// The resource that holds the last draw's buffer once the frame's swaps are done.
    pub after_frame: ResourceId,
    pub offset: u32,
    pub stride: u32,
    /// An attribute moves on after this many instances, or with each vertex where it is 0.
    pub divisor: u32,
}

impl Stream {
    pub fn bytes(&self, element: u64) -> Range<u64> {
        let start = element * u64::from(self.stride) + u64::from(self.offset);
        start..start + self.ty.size
    }

    /// The element that an attribute gives to this vertex.
    pub fn element_read(&self, vertex: u32, instance: u32) -> u32 {
        instance.checked_div(self.divisor).unwrap_or(vertex)
    }
}

impl Draw {
    /// The vertices of all instances.
    pub fn count(&self) -> u64 {
        u64::from(self.vertices) * u64::from(self.instances)
    }

    /// The buffer at each of transform feedback's binding points.
    pub fn targets(&self) -> impl Iterator<Item = &Stream> {
        self.captured.iter().filter(|stream| stream.offset == 0)
    }
}

//! WGSL: its syntax, the WGSL and compute.toys front ends, and fitting code to a device.

pub mod assist;
mod behaviour;
mod build;
mod fit;
mod gaps;
mod lower;
mod mesh;
mod messages;
mod reflect;
mod shapes;
pub mod syntax;
mod toys;
mod translate;
mod uniformity;
mod writer;

pub use build::build;
pub use fit::{Standalone, standalone};
pub use gaps::for_naga;
pub use lower::{Lowered, lower};
pub use mesh::lower_mesh;
pub use translate::translate;
pub use uniformity::uniformity;

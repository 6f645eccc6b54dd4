//! WGSL: its syntax, the WGSL and compute.toys front ends, and fitting code to a device.

mod build;
mod fit;
mod gaps;
mod lower;
mod messages;
mod reflect;
pub mod syntax;
mod translate;
mod writer;

pub use build::build;
pub use gaps::for_naga;
pub use lower::{Lowered, lower};
pub use translate::translate;

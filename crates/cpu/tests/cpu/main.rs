//! The CPU engine, against hand-worked answers and against wgpu.

mod harness;
mod observing;
mod sketches;

//! The CPU engine, against hand-worked answers and against wgpu.

mod frames;
mod generator;
mod harness;
mod mesh;
mod observing;
mod operators;
mod random;
mod schedules;
mod sketches;
mod stops;
mod textures;

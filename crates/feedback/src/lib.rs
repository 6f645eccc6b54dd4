//! Transform feedback: computing with a GLSL ES vertex shader, on a browser's WebGL2.
//!
//! [`build`] reads a sketch's declarations and plans it like any compute sketch, with attributes and
//! captured outputs as its buffers. It needs no browser. [`WebGl`] asks the driver for its verdict and
//! runs the result, on a canvas of its own, so it is at home in a worker.

mod bindings;
mod build;
mod engine;
pub mod export;
mod glsl;
pub mod twin;

pub use build::{Built, Capabilities, Code, Recipe, Watch, build};
pub use engine::{Timeline, WebGl, clock};
pub use glsl::{Shader, Stage, assist, shaders};

//! An engine with no GPU: the fallback, the checker and the debugger in one.
//!
//! Each kernel is lowered once to flat register code, and each instruction then runs across a batch of
//! lanes under a mask, as on a GPU. [`Cpu`] runs frames in slices of bounded work, and tells an
//! [`Observer`] what the threads do.
//!
//! ```text
//! naga IR ─translate─▶ scalar IR ─passes─▶ Program ─schedule, machine─▶ bytes and events
//! ```

mod builder;
mod cpu;
mod debug_info;
mod draw;
mod engine;
mod frame;
mod idle;
mod ir;
mod lower;
mod machine;
mod observer;
mod passes;
mod schedule;
mod stops;
mod translate;

pub use cpu::{Cpu, Status};
pub use debug_info::*;
pub use engine::CpuEngine;
pub use lower::Code;
pub use observer::*;

//! Observers of the CPU engine: what is wrong with a sketch, and what each of its threads does.
//!
//! A [`Subject`] is one frame of a sketch, which can be run any number of times. [`check`] or a [`Checker`]
//! gives its findings. An [`Inspector`] answers the rest: writers, the debugger, watches and costs. The
//! questions and answers are the types of [`threadlens_plan::inspection`].

mod check;
mod cost;
mod debugger;
mod evaluate;
mod group;
mod inspector;
mod job;
mod kernel;
mod memory;
mod scope;
mod statements;
mod subject;
mod value;
mod watch;
mod writers;

pub use check::{Checker, check};
pub use inspector::Inspector;
pub use subject::Subject;

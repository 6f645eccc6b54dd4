//! Lessons, and exercises that check themselves.
//!
//! An answer is graded by running it beside the lesson's solution, on each of several trials. This
//! crate runs nothing itself: the page and the command line each supply a [`Runner`].

mod compare;
mod course;
mod grade;
mod questions;
mod trials;

pub use compare::Mismatch;
pub use course::{Course, Lesson, Version};
pub use grade::{Fault, Grade, Run, Runner, Writer, grade};
pub use questions::{Expected, Question};

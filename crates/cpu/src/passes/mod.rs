//! From the scalar IR to register code. [`crate::lower`] runs these in order.

pub mod allocate;
pub mod emit;
pub mod fuse;
pub mod prune;
pub mod sharing;
pub mod structure;
pub mod uniformity;

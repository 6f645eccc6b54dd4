//! From the scalar IR to register code, in the order in which the passes run.

pub mod prune;

pub mod structure;

pub mod uniformity;

pub mod sharing;

pub mod fuse;

pub mod allocate;

pub mod emit;

//! WGSL: its syntax, the WGSL and compute.toys front ends, and fitting code to a device.

pub mod syntax;

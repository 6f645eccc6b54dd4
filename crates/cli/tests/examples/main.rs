//! Every WGSL example in `shaders/`, run by the command on both engines, against plain Rust.

mod algorithms;
mod gallery;
mod meshlets;
mod pictures;
mod run;
mod simulations;

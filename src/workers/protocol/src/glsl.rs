//! What the GLSL worker serves. It is a compiler and an engine in one, so it also takes the calls of
//! [`crate::compiler`] and of [`crate::cpu`], but for their `Translate` and `Load`.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use threadlens_plan::{Form, ResourceId};

use crate::call;

/// A text that has compiled with no error.
#[derive(Serialize, Deserialize)]
pub struct LoadText {
    pub text: String,
    pub keep_state: bool,
}
call!(LoadText => ());

/// For `flush`, `finish` and a fence: the milliseconds of upload, draw, wait and read-back.
#[derive(Serialize, Deserialize)]
pub struct Measure;
call!(Measure => Result<[[f64; 4]; 3], String>);

/// The loaded sketch's host code.
#[derive(Serialize, Deserialize)]
pub struct Export {
    pub is_c: bool,
}
call!(Export => Result<String, String>);

/// The start of a twin for the loaded sketch.
#[derive(Serialize, Deserialize)]
pub struct OutlineTwin;
call!(OutlineTwin => Result<String, String>);

/// The twin as a sketch of `side` × `side` threads.
#[derive(Serialize, Deserialize)]
pub struct Twin {
    pub text: String,
    pub side: u32,
    /// Also loads the vertex shader at that size, to be timed.
    pub loads: bool,
}
call!(Twin => Result<Trial, String>);

#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub wgsl: String,
    /// The outputs that both have.
    pub outputs: Vec<String>,
    /// The bytes that hold those on the side of the vertex shader.
    pub captured: Vec<(ResourceId, Range<u64>)>,
}

/// The largest relative difference between a twin's buffer and the captured output of that name, or a
/// sentence on where they disagree.
#[derive(Serialize, Deserialize)]
pub struct Check {
    pub output: String,
    pub form: Form,
    pub bytes: ByteBuf,
}
call!(Check => Result<f64, String>);

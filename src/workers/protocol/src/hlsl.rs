//! What the HLSL worker serves beside the calls of any front end.

use serde::{Deserialize, Serialize};

use crate::compiler::Program;
use crate::{Packed, call};

/// The reply is a C# `MonoBehaviour`.
#[derive(Serialize, Deserialize)]
pub struct WriteUnityScript {
    pub program: Packed<Program>,
    pub class_name: String,
}
call!(WriteUnityScript => String);

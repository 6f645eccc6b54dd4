//! What the HLSL worker serves beside the calls of any front end.

use serde::{Deserialize, Serialize};

use crate::compiler::Program;
use crate::{Packed, call};

/// The reply is a C# `MonoBehaviour`. `program` is what `text` compiled to.
#[derive(Serialize, Deserialize)]
pub struct WriteUnityScript {
    pub text: String,
    pub program: Packed<Program>,
    pub class_name: String,
}
call!(WriteUnityScript => String);

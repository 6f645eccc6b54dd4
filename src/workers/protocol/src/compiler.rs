//! What the compiler worker serves, and the HLSL worker for its own language.

use serde::{Deserialize, Serialize};
use threadlens_plan::{AssetInfo, Completions, Device, Finding, Hover, Plan, Route, Translated, Translation};

use crate::{Packed, call};

/// The first screen's text.
pub const FIRST_SKETCH: &str = include_str!("../../../../shaders/bit-pattern.wgsl");
/// The site's file with the [`Compiled`] answer to [`FIRST_SKETCH`] for any GPU.
pub const FIRST_BUILD: &str = "first-build.bin";

/// For the HLSL worker.
#[derive(Serialize, Deserialize)]
pub struct Translate {
    pub text: String,
}
call!(Translate => Packed<Translated>);

#[derive(Serialize, Deserialize)]
pub struct Compile {
    pub text: String,
    /// Given where another worker has the language's front end.
    pub translated: Option<Packed<Translated>>,
    pub device: Option<Device>,
    pub assets: Vec<AssetInfo>,
}
call!(Compile => Compiled);

#[derive(Serialize, Deserialize)]
pub struct Compiled {
    pub findings: Vec<Finding>,
    pub plan: Option<(Plan, Packed<Program>)>,
    pub route: Route,
}

/// What the CPU worker runs or inspects.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    pub text: String,
    pub translation: Translation,
    pub plan: Plan,
}

#[derive(Serialize, Deserialize)]
pub struct Complete {
    pub text: String,
    pub offset: u32,
}
call!(Complete => Completions);

#[derive(Serialize, Deserialize)]
pub struct Describe {
    pub text: String,
    pub offset: u32,
}
call!(Describe => Option<Hover>);

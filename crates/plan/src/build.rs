use serde::{Deserialize, Serialize};

use crate::{Finding, Fitted, Plan, Translation};

/// Everything that follows from a sketch's text and a device, before anything runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Build {
    /// The most severe first.
    pub findings: Vec<Finding>,
    pub translation: Option<Translation>,
    /// Present with any translation, so that views can draw a launch that cannot run.
    pub plan: Option<Plan>,
    pub route: Route,
}

/// Where a build runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Route {
    /// The findings have the errors.
    #[default]
    Nowhere,
    Gpu(Fitted),
    /// Only naga objects: the compile errors among the findings are naga's, and the browser decides.
    GpuIfAccepted(Fitted),
    /// As transform feedback, on a browser's WebGL2.
    WebGl,
    Cpu {
        /// A sentence that says why not on the GPU.
        reason: String,
    },
}

//! What the models worker serves.

use serde::{Deserialize, Serialize};
use threadlens_plan::Assets;
use threadlens_plan::sketch::Recipe;

use crate::call;

/// The reply has the model's parts, or says what is wrong with it. Progress is reported meanwhile.
#[derive(Serialize, Deserialize)]
pub struct BuildModel {
    pub recipe: Recipe,
    pub files: Assets,
}
call!(BuildModel => Result<Assets, String>);

//! Fills from the sketch's model.

use threadlens_sketch::{Fill, ModelPart};

use super::Resolver;
use crate::*;

const NOT_BUILT: &str = "The model has not been built.";

/// Puts why a model could not be built in place of the errors that only say it is missing.
pub fn explain_missing_model(findings: &mut Vec<Finding>, refusal: Finding) {
    findings.retain(|finding| finding.message != NOT_BUILT);
    findings.insert(0, refusal);
}

impl Resolver<'_> {
    /// The model's part as a fill of raw bytes, which is all that engines need to know of it.
    pub(super) fn model_fill(&self, id: ResourceId, path: &str, part: ModelPart) -> Result<Fill, String> {
        let (Resource { name, kind, .. }, word) = (&self.translation.resources[id], part.word());
        let recipe = self.model.as_ref().ok_or("There is no model. Add a line such as `//! model knot`.")?;
        let stride = match kind {
            ResourceKind::Storage {
                ty: Type { shape: Shape::Array { length: None, stride, .. }, .. },
                ..
            } if path.is_empty() => *stride,
            _ => {
                return Err(format!(
                    "A model's {word} fill a whole array with no fixed length, which `{name}{path}` is not."
                ));
            }
        };
        // An array of words can hold anything.
        if stride != part.stride() && stride != 4 {
            let fields = match part {
                ModelPart::Vertices => "a position and a normal of four floats each",
                ModelPart::Meshlets => "a sphere and a cone of four floats each, then four integers",
                ModelPart::Levels => "two integers and a float",
                _ => "one integer",
            };
            let bytes = part.stride();
            return Err(format!(
                "An element of `{name}` has {stride} bytes, but one of a model's {word} has {bytes}: {fields}."
            ));
        }
        let asset = recipe.asset_name(part);
        self.asset(&asset).map(|_| Fill::Data(asset)).ok_or_else(|| NOT_BUILT.to_owned())
    }
}

use std::ops::Range;
use std::pin::Pin;

use serde::{Deserialize, Serialize};

use crate::{Finding, Inputs, ResourceId};

/// Work that has been started. It borrows nothing, so the engine stays usable meanwhile.
pub type Pending<T> = Pin<Box<dyn Future<Output = Result<T, Halt>>>>;

/// Something that runs a [`crate::Plan`]. Loading one is each engine's own affair, because each takes
/// its code in a different form. Calls take effect in the order in which they are made.
pub trait Engine {
    /// Starts the next frame at once, and resolves when it has finished.
    fn run(&self, inputs: &Inputs) -> Pending<Ran>;

    /// Abandons unfinished frames as far as the engine can. They resolve to [`Halt::Cancelled`].
    fn cancel(&self);

    /// Goes back to before the first frame: resources refilled, swaps undone.
    fn reset(&self);

    /// Some of the bytes that a buffer or texture holds after the frames started so far.
    /// [`crate::Form::picture`] makes an image of them.
    fn read(&self, resource: ResourceId, bytes: Range<u64>) -> Pending<Vec<u8>>;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ran {
    /// Execution alone, as well as the engine can tell.
    pub milliseconds: f64,
    /// Warnings and notes that running brought to light.
    pub findings: Vec<Finding>,
}

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Halt {
    /// The code was refused. What was loaded before is in force again, with its state untouched.
    Refused(Vec<Finding>),
    /// The run was cut short, so the resources hold no result.
    Stopped(Box<Finding>),
    Cancelled,
    /// The device or worker is gone, for the reason given. Only a new engine can go on.
    Lost(String),
}

impl Halt {
    pub fn into_findings(self) -> Vec<Finding> {
        match self {
            Self::Refused(findings) => findings,
            Self::Stopped(finding) => vec![*finding],
            Self::Cancelled => Vec::new(),
            Self::Lost(reason) => {
                vec![Finding::compile_error(format!("The engine stopped working: {reason}"))]
            }
        }
    }
}

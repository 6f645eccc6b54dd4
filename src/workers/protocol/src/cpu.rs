//! What the CPU worker serves. Calls take effect in order, except those that say otherwise.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use threadlens_plan::{Assets, Halt, Inputs, Picture, Ran, ResourceId, View};

use crate::compiler::Program;
use crate::{Packed, call};

#[derive(Serialize, Deserialize)]
pub struct Attach(pub Assets);
call!(Attach => ());

/// Code that is refused is reported by the next [`Run`].
#[derive(Serialize, Deserialize)]
pub struct Load {
    pub program: Packed<Program>,
    pub keep_state: bool,
}
call!(Load => ());

/// Reports its progress while it lasts.
#[derive(Serialize, Deserialize)]
pub struct Run(pub Inputs);
call!(Run => Result<Ran, Halt>);

/// Takes effect at once.
#[derive(Serialize, Deserialize)]
pub struct Cancel;
call!(Cancel => ());

#[derive(Serialize, Deserialize)]
pub struct Reset;
call!(Reset => ());

#[derive(Serialize, Deserialize)]
pub struct Read(pub ResourceId, pub std::ops::Range<u64>);
call!(Read => Option<ByteBuf>);

/// While a frame reports progress this does not wait for it, and shows the groups that are done.
#[derive(Serialize, Deserialize)]
pub struct Paint(pub View);
call!(Paint => Option<(Picture, [f32; 2])>);

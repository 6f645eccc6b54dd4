//! What the inspector worker serves. Each call works for a short while at most, so nothing needs
//! cancelling: the page asks again for as long as it wants the answer.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use threadlens_plan::inspection::*;
use threadlens_plan::{Inputs, Picture, ResourceId, ThreadRef, View};

use crate::compiler::Program;
use crate::{Packed, call};

/// Makes a sketch the subject of later calls, at its first frame. [`crate::cpu::Attach`] gives it assets.
#[derive(Serialize, Deserialize)]
pub struct Open(pub Packed<Program>);
call!(Open => ());

/// Moves on to the frame that follows from this state, which has the bytes of each resource.
#[derive(Serialize, Deserialize)]
pub struct Resume {
    pub state: Vec<ByteBuf>,
    pub inputs: Inputs,
}
call!(Resume => ());

#[derive(Serialize, Deserialize)]
pub struct Check;
call!(Check => Checked);

/// All of a resource's bytes, as the check has left them.
#[derive(Serialize, Deserialize)]
pub struct Contents(pub ResourceId);
call!(Contents => Option<ByteBuf>);

/// A resource as the inspected frame leaves it.
#[derive(Serialize, Deserialize)]
pub struct Show(pub View);
call!(Show => Answer<(Picture, [f32; 2])>);

#[derive(Serialize, Deserialize)]
pub struct History(pub ResourceId, pub u64);
call!(History => Answer<Touches>);

#[derive(Serialize, Deserialize)]
pub struct Follow(pub ThreadRef);
call!(Follow => Answer<Footprint>);

#[derive(Serialize, Deserialize)]
pub struct Map(pub ResourceId, pub Measure);
call!(Map => Answer<CellMap>);

#[derive(Serialize, Deserialize)]
pub struct Move {
    pub from: Position,
    pub motion: Motion,
    /// The expression to show for all threads of the group. Empty leaves the choice to the debugger.
    pub shown: String,
}
call!(Move => Answer<Stop>);

/// The watches in this thread's dispatch, with rows for its group.
#[derive(Serialize, Deserialize)]
pub struct Watch(pub ThreadRef);
call!(Watch => Answer<Vec<Watched>>);

/// With waves of this many lanes.
#[derive(Serialize, Deserialize)]
pub struct Cost(pub u32);
call!(Cost => Answer<Vec<LineCost>>);

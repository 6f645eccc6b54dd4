//! How the engine tells others what threads do.
//!
//! Events come in this order, with as many turns and barriers as the code has:
//!
//! ```text
//! dispatch_began
//!   group_began
//!     turn_began  (statement, branch, call, access, …)*  turn_ended     for each wave
//!     barrier
//!     turn_began  …  turn_ended
//!   group_ended
//! dispatch_ended
//! ```
//!
//! One event covers one instruction in one wave, and none is sent for a wave with no lane in it.

use std::ops::Range;
use std::rc::Rc;

use threadlens_plan::Launch;

use crate::{AccessSite, DebugInfo, Place, SiteId, Spaces};

/// The events that [`crate::Cpu::instrument`] builds into the code. Dispatches, groups, turns and barriers
/// are always reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Probes {
    /// [`Observer::access`] and [`Observer::out_of_range`].
    pub memory: bool,
    /// [`Observer::unsigned_wrap`].
    pub wraps: bool,
    /// [`Observer::statement`], [`Observer::branch`], [`Observer::call`] and [`Observer::returned`].
    pub flow: bool,
    /// Keeps every variable for [`crate::Cpu::variable`], and gives each wave a turn of its own.
    pub variables: bool,
}

impl Probes {
    pub const CHECKS: Self = Self { memory: true, wraps: true, flow: false, variables: false };
    pub const ALL: Self = Self { memory: true, wraps: true, flow: true, variables: true };
}

/// Every hook does nothing by default. None may block: to stop, say so in [`Observer::wants_pause`].
#[allow(unused_variables)]
pub trait Observer {
    fn dispatch_began(&mut self, dispatch: &Dispatch) -> Attend {
        Attend::All
    }

    /// Not sent for a dispatch that was skipped or unobserved.
    fn dispatch_ended(&mut self) {}

    /// Groups run one at a time, each with its workgroup memory zeroed.
    fn group_began(&mut self, group: [u32; 3]) {}

    /// The group's variables and memory can still be read in a pause here.
    fn group_ended(&mut self) {}

    /// These waves run until they finish, reach a barrier or yield in a loop that polls an atomic. They
    /// are several, side by side, only where the code cannot tell.
    fn turn_began(&mut self, waves: Range<u32>) {}

    fn turn_ended(&mut self, waves: Range<u32>, why: TurnEnd) {}

    /// The whole group has arrived, and goes on.
    fn barrier(&mut self, site: SiteId, spaces: Spaces) {}

    /// A barrier that makes no other wave wait: an HLSL fence, or `subgroupBarrier`.
    fn fence(&mut self, at: At, spaces: Spaces) {}

    /// A buffer, a texture or workgroup memory has just been accessed. Uniforms are left out.
    fn access(&mut self, access: &Access) {}

    /// Sent once for an access or an indexed value, for the lanes in which any index was out of range.
    fn out_of_range(&mut self, event: &OutOfRange) {}

    /// In these lanes a `u32` went below zero in a subtraction and is still there, as it is used as an
    /// index or divided by other than a power of two. The site's kind says which.
    fn unsigned_wrap(&mut self, at: At, values: Lanes) {}

    /// A statement is about to run.
    fn statement(&mut self, at: At) {}

    /// `taken` are those of `at.lanes` in which the condition holds.
    fn branch(&mut self, at: At, taken: LaneSet) {}

    /// The arguments have been worked out, and the function is about to begin.
    fn call(&mut self, at: At) {}

    /// The last lane has come back from the call at this site.
    fn returned(&mut self, at: At) {}

    /// Asked after the events of each instruction, and after every other hook. On `true` the run returns
    /// [`crate::Status::Paused`], and can go on from that point.
    fn wants_pause(&mut self) -> bool {
        false
    }
}

/// How much of a dispatch to run and observe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attend {
    All,
    /// Runs that group and no other.
    Group([u32; 3]),
    /// Runs it at full speed, with no events.
    Unobserved,
    Skip,
}

#[derive(Clone, Debug)]
pub struct Dispatch<'a> {
    pub pass: usize,
    pub repeat: u32,
    /// An indirect pass's counts have been read.
    pub launch: Launch,
    /// By resource: the slot that holds it, which swaps change.
    pub slots: &'a [usize],
    pub wave_size: u32,
    pub info: &'a Rc<DebugInfo>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnEnd {
    Finished,
    Barrier(SiteId),
    /// In this loop, so that other waves can change the atomic that it polls.
    Yielded(SiteId),
}

/// Where an event happened, and to whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct At {
    pub site: SiteId,
    /// The wave's number within its group.
    pub wave: u32,
    /// The `local_invocation_index` of the wave's lane 0.
    pub first_thread: u32,
    /// The lanes that the event is about. Never empty.
    pub lanes: LaneSet,
}

#[derive(Clone, Copy)]
pub struct Access<'a> {
    /// Its lanes are all the active ones, whether in range or not.
    pub at: At,
    pub what: &'a AccessSite,
    pub place: Place,
    /// The lanes that touched memory. In the others a load gave zero and a store was dropped.
    pub inside: LaneSet,
    /// Bytes from the start of the resource or workgroup variable, for the lanes `inside`.
    pub addresses: Lanes<'a>,
    /// What was loaded or stored, as [`AccessSite::scalars`] lists it. An atomic update has the value that
    /// it left, then the value that it found.
    pub values: Columns<'a>,
}

#[derive(Clone, Copy)]
pub struct OutOfRange<'a> {
    pub at: At,
    pub what: &'a AccessSite,
    /// The first index that was out of range, or a texel's three coordinates.
    pub indices: Columns<'a>,
    /// What each of those must be less than.
    pub lengths: Columns<'a>,
}

/// Lanes of one wave: bit `n` is lane `n`. It iterates over their numbers, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LaneSet(pub u128);

impl LaneSet {
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, lane: u32) -> bool {
        self.0.checked_shr(lane).is_some_and(|bits| bits & 1 == 1)
    }

    /// The lanes as runs of neighbours. Looping over these is faster than looping lane by lane.
    #[inline]
    pub fn runs(self) -> impl Iterator<Item = Range<u32>> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let start = (bits != 0).then(|| bits.trailing_zeros())?;
            let filled = bits | (bits - 1);
            bits &= filled.wrapping_add(1);
            Some(start..filled.trailing_ones())
        })
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u32> {
        self.runs().flatten()
    }
}

/// One 32-bit value in each lane of a wave. An `f16` is held as an `f32`, and `true` is not zero.
#[derive(Clone, Copy)]
pub struct Lanes<'a> {
    /// One word where the value is the same in all lanes.
    pub(crate) words: &'a [u32],
}

impl<'a> Lanes<'a> {
    #[inline]
    pub fn get(self, lane: u32) -> u32 {
        self.words[(lane as usize).min(self.words.len() - 1)]
    }

    /// A word for each lane, or `None` where the engine knows that all lanes have the same.
    #[inline]
    pub fn varying(self) -> Option<&'a [u32]> {
        (self.words.len() > 1).then_some(self.words)
    }
}

/// Several values in each lane of a wave.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub(crate) wave: crate::machine::WaveRegisters<'a>,
    pub(crate) registers: &'a [crate::machine::Register],
}

impl<'a> Columns<'a> {
    pub fn len(self) -> usize {
        self.registers.len()
    }

    pub fn is_empty(self) -> bool {
        self.registers.is_empty()
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Lanes<'a>> {
        self.registers.get(index).map(|&register| self.wave.lanes(register))
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Lanes<'a>> {
        self.registers.iter().map(move |&register| self.wave.lanes(register))
    }
}

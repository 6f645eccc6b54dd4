//! Runs register code across a batch of lanes.
//!
//! A lane that skips some code waits in a numbered mask until the `Join` at which it runs again. When no
//! lane is active, the batch jumps to the next place at which some may be waiting.

mod alu;
mod memory;
mod numerics;
mod probe;
mod registers;
mod subgroup;

use std::rc::Rc;

pub use alu::{Alu, AluOp};
pub use memory::{Atomic, AtomicOp, Bytes, Indexed, Memories, PADDING, Transfer};
pub use probe::{Probe, Report};
pub use registers::{Active, CHUNK_LANES, Chunk, MOST_LANES, Mask, Register, WaveRegisters, read_lane};
pub use subgroup::{Combine, Subgroup, SubgroupOp};

use self::probe::{Audience, Scratch};
use self::registers::{Registers, SPARE_CHUNKS};
use crate::ir::Input;
use crate::{DebugInfo, Observer, SiteId};

/// A kernel, lowered.
#[derive(Default)]
pub struct Program {
    /// Works out, once for a dispatch, what is the same in all its threads.
    pub prologue: Vec<Step>,
    pub code: Vec<Step>,
    pub constants: Vec<(Register, u32)>,
    pub inputs: Vec<(Register, Input)>,
    pub tables: Vec<u8>,
    /// The size of a batch's registers.
    pub chunk_count: usize,
    pub mask_count: usize,
    pub shared_bytes: usize,
    /// The most lanes in a batch.
    pub lanes: u32,
    /// The most groups in a batch.
    pub groups: u32,
    pub wave_size: u32,
    pub info: Rc<DebugInfo>,
    /// By variable: its first slot, and whether it has been declared.
    pub variables: Vec<(Register, Register)>,
}

pub struct Step {
    pub instruction: Instruction,
    /// The work that it takes, in about nanoseconds: this much, and `cost` for each active chunk.
    pub overhead: u32,
    pub cost: u32,
}

impl Step {
    pub fn new(instruction: Instruction, cost: u32) -> Self {
        Self { instruction, overhead: 4, cost }
    }

    /// Takes over the work of the step that follows it, where the two can be one. Otherwise gives it back.
    pub fn absorb(&mut self, next: Self) -> Option<Self> {
        let (Instruction::Alus(ours), Instruction::Alus(theirs)) = (&mut self.instruction, &next.instruction)
        else {
            return Some(next);
        };
        ours.extend_from_slice(theirs);
        (self.overhead, self.cost) = (self.overhead + next.overhead, self.cost + next.cost);
        None
    }
}

/// `to` is a position in the code. Those that change the mask go there if it leaves no lane active.
#[repr(u8)]
pub enum Instruction {
    /// A run of them, with no jump into it.
    Alus(Vec<Alu>),
    Load(Box<Transfer>),
    Store(Box<Transfer>),
    LoadIndexed(Box<Indexed>),
    StoreIndexed(Box<Indexed>),
    Clear(Box<Indexed>),
    Atomic(Box<Atomic>),
    Subgroup(Box<Subgroup>),
    Report(Box<Report>),
    Jump {
        to: u32,
    },
    /// Jumps if a uniform condition equals `when`.
    Branch {
        condition: Register,
        when: bool,
        to: u32,
    },
    /// The lanes in which the condition equals `when` begin to wait.
    Split {
        condition: Register,
        when: bool,
        mask: u32,
        to: u32,
    },
    /// The active lanes and the waiting ones change places.
    Swap {
        mask: u32,
        to: u32,
    },
    Join {
        mask: u32,
        to: u32,
    },
    /// The only jump backwards.
    Repeat {
        to: u32,
        site: SiteId,
        polls: Option<Polled>,
    },
    Barrier(SiteId),
}

/// Where the atomics are whose values a loop uses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Polled {
    Shared,
    Storage,
}

/// Why a batch stopped. It can go on after any but `Finished`.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Finished,
    Barrier(SiteId),
    /// At the end of a loop that polls, or of any loop once the fuel is spent.
    Looping(LoopEnd),
    Paused,
}

#[derive(Clone, Copy, PartialEq)]
pub struct LoopEnd {
    /// Of two nested loops, the outer ends later.
    pub position: usize,
    pub site: SiteId,
    pub polls: Option<Polled>,
}

/// The state of up to [`MOST_LANES`] threads that run side by side.
#[derive(Clone)]
pub struct Batch {
    pub chunks: Vec<Chunk>,
    pub active: Active,
    waiting: Vec<Mask>,
    scratch: Box<Scratch>,
    position: usize,
    /// The `local_invocation_index` of lane 0.
    pub first_thread: u32,
}

impl Batch {
    pub fn new(program: &Program, first_thread: u32) -> Self {
        let mut batch = Self {
            chunks: vec![Chunk::splat(0); program.chunk_count + SPARE_CHUNKS],
            active: Active::new(Mask::first(1)),
            waiting: vec![Mask::NONE; program.mask_count],
            scratch: Box::new([Chunk::splat(0); _]),
            position: 0,
            first_thread,
        };
        for &(register, word) in &program.constants {
            batch.set_uniform(register, word);
        }
        batch
    }

    pub fn set_uniform(&mut self, register: Register, word: u32) {
        Registers(&mut self.chunks).set(register, 0, Chunk::splat(word));
    }

    pub fn set_lane(&mut self, register: Register, lane: u32, word: u32) {
        Registers(&mut self.chunks).set_lane(register, lane, word);
    }

    pub fn restart(&mut self, lanes: u32) {
        self.active = Active::new(Mask::first(lanes));
        self.position = 0;
    }

    /// Runs `code` until it stops, and says how much work that was.
    pub fn run(
        &mut self,
        code: &[Step],
        program: &Program,
        memories: &mut Memories,
        mut observer: Option<&mut (dyn Observer + '_)>,
        fuel: u64,
    ) -> (Stop, u64) {
        let (registers, active) = (&mut Registers(&mut self.chunks), &mut self.active);
        let (mut position, mut work) = (self.position, 0);
        let stop = loop {
            let Some(step) = code.get(position) else { break Stop::Finished };
            position += 1;
            work += u64::from(step.overhead + step.cost * active.chunks.0.count_ones());
            let mut go_on = |active: &mut Active, lanes: Mask, to: u32| {
                *active = Active::new(lanes);
                if active.is_empty() {
                    position = to as usize;
                }
            };
            match step.instruction {
                Instruction::Alus(ref alus) => Alu::run_all(alus, registers, active),
                Instruction::Load(ref transfer) => transfer.load(registers, active, memories),
                Instruction::Store(ref transfer) => transfer.store(registers, active, memories),
                Instruction::LoadIndexed(ref indexed) => indexed.load(registers, active),
                Instruction::StoreIndexed(ref indexed) => indexed.store(registers, active),
                Instruction::Clear(ref indexed) => indexed.clear(registers, active),
                Instruction::Atomic(ref atomic) => atomic.run(registers, active, memories),
                Instruction::Subgroup(ref subgroup) => {
                    subgroup.run(registers, active, program.lanes, program.wave_size)
                }
                Instruction::Report(ref report) => {
                    if let Some(observer) = observer.as_deref_mut()
                        && report.send(
                            Audience { observer, program, first_thread: self.first_thread },
                            registers,
                            active,
                            &mut self.scratch,
                        )
                    {
                        break Stop::Paused;
                    }
                }
                Instruction::Jump { to } => position = to as usize,
                Instruction::Branch { condition, when, to } => {
                    if (registers.lane(condition, 0) != 0) == when {
                        position = to as usize;
                    }
                }
                Instruction::Split { condition, when, mask, to } => {
                    let holding = registers.lanes_where(condition, active);
                    let leaving = if when { holding } else { active.lanes.without(holding) };
                    let waiting = &mut self.waiting[mask as usize];
                    *waiting = waiting.with(leaving);
                    go_on(active, active.lanes.without(leaving), to);
                }
                Instruction::Swap { mask, to } => {
                    let waiting = std::mem::replace(&mut self.waiting[mask as usize], active.lanes);
                    go_on(active, waiting, to);
                }
                Instruction::Join { mask, to } => {
                    let waiting = std::mem::replace(&mut self.waiting[mask as usize], Mask::NONE);
                    go_on(active, active.lanes.with(waiting), to);
                }
                Instruction::Repeat { to, site, polls } => {
                    let end = LoopEnd { position, site, polls };
                    position = to as usize;
                    if polls.is_some() || work >= fuel {
                        break Stop::Looping(end);
                    }
                }
                Instruction::Barrier(site) => break Stop::Barrier(site),
            }
        };
        self.position = position;
        (stop, work)
    }
}

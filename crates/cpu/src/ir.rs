//! A kernel as one list of scalar operations, with every call inlined.
//!
//! Control flow is structured: `If`, `Else`, `Loop` and `Block` each open a construct, which the matching
//! `Else`, `Repeat` or `End` closes. A value is defined once, and is the position of its node. Whatever
//! changes lives in a [`Local`].

use std::ops::Range;

use threadlens_plan::ResourceId;

use crate::SiteId;
use crate::machine::{AluOp, AtomicOp, Probe, SubgroupOp};

/// Thirty-two bits in each lane. `true` is all ones, and an `f16` is held as an `f32`.
pub type Value = usize;
pub type LocalId = usize;

pub const TRUE: u32 = u32::MAX;
/// An index that is out of range of everything.
pub const NOWHERE: u32 = u32::MAX;

#[derive(Default)]
pub struct Ir {
    pub nodes: Vec<Node>,
    pub arguments: Vec<Value>,
    pub locals: Vec<Local>,
    pub cell_count: usize,
}

pub struct Node {
    pub op: Op,
    /// Within [`Ir::arguments`].
    pub arguments: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    Nop,
    Const(u32),
    Input(Input),
    Alu(AluOp),
    /// A further result of the node that is its argument. These follow that node at once.
    Part,
    Get(Slot),
    /// `declares`: no lane has a use for what the slot held before.
    Set {
        slot: Slot,
        declares: bool,
    },
    /// Declares a large local, full of zeros.
    Clear(LocalId),
    /// Takes an index. `is_constant`: nothing writes the memory during a dispatch.
    Load {
        region: Region,
        is_constant: bool,
    },
    /// Takes an index and the words.
    Store(Region),
    /// Takes an index and two operands, and gives the old value and the new.
    Atomic(Region, AtomicOp),
    Subgroup(SubgroupOp),
    Probe(Probe, SiteId),
    Barrier(SiteId),
    If,
    Else,
    Loop,
    /// Goes back to its `Loop`, which only an `Exit` leaves.
    Repeat(SiteId),
    Block,
    /// The lanes in which its argument is true go to the end of the `Block` at this position.
    Exit(usize),
    End,
}

/// What the scheduler supplies. The numbers are axes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    GroupCount(u8),
    /// The ID of the batch's first group.
    FirstGroup(u8),
    /// A lane's group ID less that.
    GroupOffset(u8),
    /// A lane's global ID less that of the first group's first thread.
    GlobalOffset(u8),
    Local(u8),
    LocalIndex,
}

/// Scalars that belong to one thread and can be assigned to.
pub struct Local {
    pub length: u32,
    /// The first of its cells.
    pub cell: usize,
    /// It is indexed at run time, so its slots are one cell, in neighbouring registers.
    pub is_indexed: bool,
    /// The debugger reads it, so it is always up to date. Its slots are one cell too.
    pub is_kept: bool,
}

impl Local {
    pub fn is_whole(&self) -> bool {
        self.is_indexed || self.is_kept
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub local: LocalId,
    pub index: u32,
}

/// An access touches `words` scalars of `width` bytes at `offset + index * stride`, if `index < limit`.
/// All of that lies within the memory. A local counts slots where the others count bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region {
    pub memory: Memory,
    pub offset: u32,
    pub stride: u32,
    pub limit: u32,
    /// From 1 to 4, and 1 unless `width` is 4.
    pub words: u8,
    pub width: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Memory {
    Resource(ResourceId),
    /// The number tells the variables apart. Offsets count from the start of the group's memory.
    Shared(usize),
    /// The kernel's constant arrays.
    Tables,
    Local(LocalId),
}

/// How a node touches a cell: the unit in which locals are analysed and given registers.
#[derive(Clone, Copy, PartialEq)]
pub enum CellUse {
    Read(usize),
    Write(usize),
}

impl Ir {
    pub fn arguments(&self, node: usize) -> &[Value] {
        &self.arguments[self.nodes[node].arguments.clone()]
    }

    pub fn cell(&self, slot: Slot) -> usize {
        let local = &self.locals[slot.local];
        local.cell + if local.is_whole() { 0 } else { slot.index as usize }
    }

    pub fn cell_use(&self, node: usize) -> Option<CellUse> {
        Some(match self.nodes[node].op {
            Op::Get(slot) => CellUse::Read(self.cell(slot)),
            Op::Set { slot, .. } => CellUse::Write(self.cell(slot)),
            Op::Load { region: Region { memory: Memory::Local(local), .. }, .. } => {
                CellUse::Read(self.locals[local].cell)
            }
            Op::Clear(local) | Op::Store(Region { memory: Memory::Local(local), .. }) => {
                CellUse::Write(self.locals[local].cell)
            }
            _ => return None,
        })
    }

    pub fn remove(&mut self, node: usize) {
        self.nodes[node] = Node { op: Op::Nop, arguments: 0..0 };
    }

    pub fn node(&mut self, op: Op, arguments: &[Value]) -> Node {
        let start = self.arguments.len();
        self.arguments.extend_from_slice(arguments);
        Node { op, arguments: start..self.arguments.len() }
    }
}

impl Op {
    /// Whether the active lanes may differ on its two sides.
    pub fn is_control(self) -> bool {
        matches!(
            self,
            Self::If | Self::Else | Self::Loop | Self::Repeat(_) | Self::Block | Self::Exit(_) | Self::End
        )
    }

    pub fn has_result(self) -> bool {
        matches!(
            self,
            Self::Const(_)
                | Self::Input(_)
                | Self::Alu(_)
                | Self::Part
                | Self::Get(_)
                | Self::Load { .. }
                | Self::Atomic(..)
                | Self::Subgroup(_)
        )
    }

    /// How many `Part`s follow it.
    pub fn parts(self) -> usize {
        match self {
            Self::Load { region, .. } => usize::from(region.words) - 1,
            Self::Atomic(..) => 1,
            _ => 0,
        }
    }
}

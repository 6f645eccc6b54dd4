//! Decides whether a kernel could tell that its waves ran side by side, and not in turns.
//!
//! It could if a loop uses the value of an atomic, or if a buffer, texture or workgroup variable is both
//! read and written between two barriers. The exception is a thread that keeps to an element of its own.

use naga::FastHashMap;

use super::structure::Structure;
use super::uniformity::{Class, Uniformity};
use crate::ir::{Input, Ir, Memory, Op, Region, Value};
use crate::machine::{AluOp, Polled};

pub struct Sharing {
    /// By the node that begins a loop.
    pub polls: FastHashMap<usize, Polled>,
    pub can_tell: bool,
}

/// How one memory has been used since the last barrier.
#[derive(Clone, Copy, Default, PartialEq)]
struct Usage {
    is_read: bool,
    is_written: bool,
    is_atomic: bool,
    index: Index,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Index {
    #[default]
    Unused,
    /// Always this value, which differs from thread to thread, with this stride.
    Own(Value, u32),
    Any,
}

impl Usage {
    fn merge(&mut self, other: Self) {
        self.is_read |= other.is_read;
        self.is_written |= other.is_written;
        self.is_atomic |= other.is_atomic;
        self.index = match (self.index, other.index) {
            (Index::Unused, index) | (index, Index::Unused) => index,
            (ours, theirs) if ours == theirs => ours,
            _ => Index::Any,
        };
    }

    fn may_race(self) -> bool {
        let ways = u8::from(self.is_read) + u8::from(self.is_written) + u8::from(self.is_atomic);
        ways > 1 && self.index == Index::Any
    }
}

impl Sharing {
    pub fn analyse(ir: &Ir, structure: &Structure, uniformity: &Uniformity) -> Self {
        let polls = polling_loops(ir, structure);
        Self { can_tell: !polls.is_empty() || may_race(ir, structure, uniformity), polls }
    }
}

fn polling_loops(ir: &Ir, structure: &Structure) -> FastHashMap<usize, Polled> {
    let mut polls = FastHashMap::default();
    for node in (0..ir.nodes.len()).filter(|&node| !matches!(ir.nodes[node].op, Op::Part | Op::Probe(..))) {
        for &value in ir.arguments(node) {
            let Op::Atomic(region, _) = ir.nodes[value].op else { continue };
            let polled =
                if matches!(region.memory, Memory::Shared(_)) { Polled::Shared } else { Polled::Storage };
            for begin in structure.loops_around(value) {
                let known = polls.entry(begin).or_insert(polled);
                *known = polled.max(*known);
            }
        }
    }
    polls
}

/// The values that are built from thread IDs by adding and scaling, which threads seldom have in common.
fn own_values(ir: &Ir, uniformity: &Uniformity) -> Vec<bool> {
    let mut is_own = vec![false; ir.nodes.len()];
    for node in 0..ir.nodes.len() {
        let arguments = ir.arguments(node);
        let is_linear = |&value: &Value| is_own[value] || uniformity.class[value] != Class::Varying;
        is_own[node] = match ir.nodes[node].op {
            Op::Input(input) => !matches!(input, Input::GroupCount(_) | Input::FirstGroup(_)),
            Op::Alu(AluOp::IAdd | AluOp::ISub | AluOp::IMul | AluOp::Shl | AluOp::Cell) => {
                uniformity.varies(node) && arguments.iter().all(is_linear)
            }
            _ => false,
        };
    }
    is_own
}

fn may_race(ir: &Ir, structure: &Structure, uniformity: &Uniformity) -> bool {
    let is_own = own_values(ir, uniformity);
    let mut memories = Vec::new();
    let mut accesses = FastHashMap::default();
    for node in 0..ir.nodes.len() {
        let (region, mut usage): (Region, _) = match ir.nodes[node].op {
            Op::Load { region, is_constant: false } => (region, Usage { is_read: true, ..Usage::default() }),
            Op::Store(region) => (region, Usage { is_written: true, ..Usage::default() }),
            Op::Atomic(region, _) => (region, Usage { is_atomic: true, ..Usage::default() }),
            _ => continue,
        };
        if matches!(region.memory, Memory::Local(_)) {
            continue;
        }
        let index = ir.arguments(node)[0];
        let changes = structure.loops_around(index).next().is_some();
        usage.index = if is_own[index] && !changes { Index::Own(index, region.stride) } else { Index::Any };
        let known = memories.iter().position(|&memory| memory == region.memory);
        accesses.insert(node, (known.unwrap_or(memories.len()), usage));
        memories.extend(known.is_none().then_some(region.memory));
    }
    walk(ir, structure, &accesses, memories.len())
}

/// Follows every path from barrier to barrier, until loops bring nothing new to their beginnings.
fn walk(
    ir: &Ir,
    structure: &Structure,
    accesses: &FastHashMap<usize, (usize, Usage)>,
    memories: usize,
) -> bool {
    let merge = |ours: &mut Vec<Usage>, theirs: &[Usage]| {
        ours.resize(memories, Usage::default());
        ours.iter_mut().zip(theirs).for_each(|(ours, &theirs)| ours.merge(theirs));
    };
    // By node: the usage that arrives there by a jump.
    let mut arriving: FastHashMap<usize, Vec<Usage>> = FastHashMap::default();
    loop {
        let (mut usage, mut is_stale) = (vec![Usage::default(); memories], false);
        for (node, op) in ir.nodes.iter().map(|node| node.op).enumerate() {
            match op {
                Op::Barrier(_) => usage.fill(Usage::default()),
                Op::If => merge(arriving.entry(structure.partner[node]).or_default(), &usage),
                Op::Exit(block) => merge(arriving.entry(structure.partner[block]).or_default(), &usage),
                Op::Repeat(_) => {
                    let at_loop = arriving.entry(structure.partner[node]).or_default();
                    let before = at_loop.clone();
                    merge(at_loop, &usage);
                    is_stale |= *at_loop != before;
                }
                Op::Else | Op::End | Op::Loop => {
                    if op == Op::Else {
                        merge(arriving.entry(structure.partner[node]).or_default(), &usage);
                    }
                    merge(&mut usage, arriving.get(&node).map_or(&[], Vec::as_slice));
                }
                Op::Load { .. } | Op::Store(_) | Op::Atomic(..) => {
                    let Some(&(memory, access)) = accesses.get(&node) else { continue };
                    usage[memory].merge(access);
                    if usage[memory].may_race() {
                        return true;
                    }
                }
                _ => {}
            }
        }
        if !is_stale {
            return false;
        }
    }
}

//! Writes the register code.

use super::allocate::{Allocation, Location};
use super::sharing::Sharing;
use super::structure::Structure;
use super::uniformity::{Class, Uniformity};
use crate::ir::{Ir, LocalId, Memory, Op, Region, Slot, Value};
use crate::machine::{
    Alu, AluOp, Atomic, CHUNK_LANES, Indexed, Instruction, Program, Register, Report, Step, Subgroup,
    Transfer,
};

pub struct Emitter<'a> {
    pub ir: &'a Ir,
    pub structure: &'a Structure,
    pub uniformity: &'a Uniformity,
    pub sharing: &'a Sharing,
    pub allocation: &'a Allocation,
    /// How many chunks a varying register takes.
    pub chunks: usize,
}

impl Emitter<'_> {
    /// Fills in the code and what it needs of a batch.
    pub fn emit(&self, program: &mut Program) {
        // Jumps first name a node, as twice its position, plus one to mean "just after its instruction".
        let mut positions = Vec::with_capacity(2 * self.ir.nodes.len() + 1);
        let mut first_joinable = 0;
        for (node, op) in self.ir.nodes.iter().map(|node| node.op).enumerate() {
            positions.push(program.code.len() as u32);
            match op {
                Op::Const(word) => program.constants.push((self.register(node), word)),
                Op::Input(input) => program.inputs.push((self.register(node), input)),
                _ if op.is_control() => {
                    program.mask_count = program.mask_count.max(self.mask(node) as usize + 1);
                    let cost = 2 * u32::from(
                        self.uniformity.diverges[node]
                            || matches!(op, Op::Exit(block) if self.uniformity.diverges[block]),
                    );
                    program.code.extend(self.control(node).map(|instruction| Step::new(instruction, cost)));
                    first_joinable = program.code.len();
                }
                _ if op.has_result() && self.uniformity.class[node] == Class::Invariant => {
                    program.prologue.extend(self.step(node))
                }
                _ => {
                    let step = match (self.step(node), program.code[first_joinable..].last_mut()) {
                        (Some(step), Some(last)) => last.absorb(step),
                        (step, _) => step,
                    };
                    program.code.extend(step);
                }
            }
            positions.push(program.code.len() as u32);
        }
        positions.push(program.code.len() as u32);
        for step in &mut program.code {
            if let Instruction::Jump { to }
            | Instruction::Branch { to, .. }
            | Instruction::Split { to, .. }
            | Instruction::Swap { to, .. }
            | Instruction::Join { to, .. }
            | Instruction::Repeat { to, .. } = &mut step.instruction
            {
                *to = positions[*to as usize];
            }
        }
        // The last chunk stays zero, for `Clear`.
        program.chunk_count = self.zeros() + 1;
    }

    fn zeros(&self) -> usize {
        self.allocation.uniform_count + self.allocation.varying_count * self.chunks
    }

    fn locate(&self, Location { is_varying, number }: Location) -> Register {
        let chunk = if is_varying { self.allocation.uniform_count + number * self.chunks } else { number };
        Register::new(chunk, is_varying)
    }

    fn register(&self, value: Value) -> Register {
        self.locate(self.allocation.values[value])
    }

    pub fn slot(&self, slot: Slot) -> Register {
        let first = self.locate(self.allocation.cells[self.ir.cell(slot)]);
        first.nth(if self.ir.locals[slot.local].is_whole() { slot.index } else { 0 }, self.chunks as u32)
    }

    /// The registers of some values, made up to `N` with one that is always there.
    fn registers<const N: usize>(&self, values: impl IntoIterator<Item = Value>) -> [Register; N] {
        let mut values = values.into_iter();
        std::array::from_fn(|_| values.next().map_or_else(Register::default, |value| self.register(value)))
    }

    fn step(&self, node: usize) -> Option<Step> {
        let arguments = self.ir.arguments(node);
        let operands = |skipped: usize| arguments[skipped..].iter().copied();
        let (first, target) = (self.registers::<1>(operands(0))[0], self.register(node));
        let is_partial = self.uniformity.is_partial[node];
        let (instruction, cost) = match self.ir.nodes[node].op {
            Op::Alu(op) => {
                let is_masked =
                    self.allocation.does_set[node].is_some_and(|set| self.uniformity.is_partial[set]);
                return Some(alu_step(op, target, self.registers(operands(0)), is_masked));
            }
            Op::Get(slot) => return copy(self.slot(slot), target, false),
            Op::Set { slot, .. } => return copy(first, self.slot(slot), is_partial),
            Op::Clear(local) => {
                let (limit, zeros) = (self.ir.locals[local].length, Register::new(self.zeros(), false));
                let region =
                    Region { memory: Memory::Local(local), offset: 0, stride: 1, limit, words: 1, width: 4 };
                (Instruction::Clear(self.indexed(local, region, [zeros; 2], is_partial)), limit)
            }
            Op::Load { region: region @ Region { memory: Memory::Local(local), .. }, .. } => (
                Instruction::LoadIndexed(self.indexed(local, region, [first, target], false)),
                lanewise(first),
            ),
            Op::Store(region @ Region { memory: Memory::Local(local), .. }) => {
                let indexed = self.indexed(local, region, self.registers(operands(0)), is_partial);
                (Instruction::StoreIndexed(indexed), lanewise(first))
            }
            Op::Load { region, .. } => {
                let words = self.registers(node..node + usize::from(region.words));
                let cost = u32::from(first.is_varying()) * (3 + 2 * u32::from(region.words));
                (Instruction::Load(Box::new(Transfer { region, index: first, words })), cost)
            }
            Op::Store(region) => {
                let transfer = Transfer { region, index: first, words: self.registers(operands(1)) };
                (Instruction::Store(Box::new(transfer)), 4 + 2 * u32::from(region.words))
            }
            Op::Atomic(region, op) => {
                let (operands, new) = (self.registers(operands(1)), self.register(node + 1));
                let atomic = Atomic { op, region, index: first, operands, old: target, new };
                (Instruction::Atomic(Box::new(atomic)), 3 * CHUNK_LANES as u32)
            }
            Op::Subgroup(op) => {
                let subgroup = Subgroup { op, target, sources: self.registers(operands(0)) };
                (Instruction::Subgroup(Box::new(subgroup)), 4 * CHUNK_LANES as u32)
            }
            Op::Probe(probe, site) => {
                let operands = operands(0).map(|value| self.register(value)).collect();
                (Instruction::Report(Box::new(Report { probe, site, operands })), 8)
            }
            Op::Barrier(site) => (Instruction::Barrier(site), 4),
            _ => return None,
        };
        Some(Step::new(instruction, cost))
    }

    fn indexed(
        &self,
        local: LocalId,
        region: Region,
        [index, word]: [Register; 2],
        is_masked: bool,
    ) -> Box<Indexed> {
        let array = self.slot(Slot { local, index: 0 });
        Box::new(Indexed { region, array, chunks: self.chunks as u32, index, word, is_masked })
    }

    fn control(&self, node: usize) -> Option<Instruction> {
        let (diverges, partner) = (&self.uniformity.diverges, self.structure.partner[node]);
        let (at, after) = (|node: usize| 2 * node as u32, |node: usize| 2 * node as u32 + 1);
        let condition = || self.register(self.ir.arguments(node)[0]);
        let rejoin = || {
            let construct = self.structure.around(node).find(|&construct| diverges[construct]);
            at(construct.map_or(self.ir.nodes.len(), |construct| self.structure.partner[construct]))
        };
        Some(match self.ir.nodes[node].op {
            Op::If if diverges[node] => Instruction::Split {
                condition: condition(),
                when: false,
                mask: self.mask(node),
                to: at(partner),
            },
            Op::If => Instruction::Branch { condition: condition(), when: false, to: after(partner) },
            Op::Else if diverges[node] => Instruction::Swap { mask: self.mask(node), to: at(partner) },
            Op::Else => Instruction::Jump { to: after(partner) },
            Op::Exit(block) if diverges[block] => Instruction::Split {
                condition: condition(),
                when: true,
                mask: self.mask(block),
                to: rejoin(),
            },
            Op::Exit(block) => Instruction::Branch {
                condition: condition(),
                when: true,
                to: after(self.structure.partner[block]),
            },
            Op::End if diverges[partner] => Instruction::Join { mask: self.mask(node), to: rejoin() },
            Op::Repeat(site) => Instruction::Repeat {
                to: at(partner),
                site,
                polls: self.sharing.polls.get(&partner).copied(),
            },
            _ => return None,
        })
    }

    /// The mask in which lanes wait for the construct that this node begins or ends.
    fn mask(&self, node: usize) -> u32 {
        self.structure.around(node).count() as u32
    }
}

fn alu_step(op: AluOp, target: Register, sources: [Register; 3], is_masked: bool) -> Step {
    let cost = u32::from(target.is_varying()) * (u32::from(op.cost()) + u32::from(is_masked));
    let step = Step::new(Instruction::Alus(vec![Alu::new(op, target, sources, is_masked)]), cost);
    // The first chunk has no other to overlap with.
    Step { overhead: step.overhead + u32::from(op.cost()) - 1, ..step }
}

fn copy(source: Register, target: Register, is_masked: bool) -> Option<Step> {
    let unused = Register::default();
    (source != target).then(|| alu_step(AluOp::Move, target, [source, unused, unused], is_masked))
}

fn lanewise(index: Register) -> u32 {
    if index.is_varying() { CHUNK_LANES as u32 } else { 2 }
}

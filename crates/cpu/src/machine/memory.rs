//! Loads, stores and atomics. What is out of range loads as zero and is not stored.

use std::array::from_fn;
use std::rc::Rc;

use bytemuck::{bytes_of, cast, pod_read_unaligned};
use wide::u32x4;

use super::registers::{Active, Bits, Chunk, Register, Registers};
use super::subgroup::Combine;
use crate::ir::{Memory, Region};

/// Every memory is this much longer than it seems, so that a load may always take 16 bytes.
pub const PADDING: usize = 16;

/// Shared between clones of the engine until one of them writes.
pub type Bytes = Rc<Vec<u8>>;

pub struct Memories<'a> {
    pub slots: &'a mut [Bytes],
    /// By resource.
    pub bindings: &'a [usize],
    pub shared: &'a mut [u8],
    pub tables: &'a [u8],
}

impl Memories<'_> {
    #[inline(always)]
    fn read(&self, memory: Memory) -> &[u8] {
        match memory {
            Memory::Resource(resource) => &self.slots[self.bindings[resource]],
            Memory::Shared(_) => self.shared,
            Memory::Tables | Memory::Local(_) => self.tables,
        }
    }

    #[inline(always)]
    fn write(&mut self, memory: Memory) -> &mut [u8] {
        match memory {
            Memory::Resource(resource) => {
                Rc::make_mut(&mut self.slots[self.bindings[resource]]).as_mut_slice()
            }
            _ => self.shared,
        }
    }
}

/// A load or a store.
pub struct Transfer {
    pub region: Region,
    pub index: Register,
    pub words: [Register; 4],
}

/// Where one chunk's lanes point.
struct Addresses {
    /// Zero in the lanes that are out of range.
    bytes: Chunk,
    is_inside: Chunk,
}

impl Addresses {
    #[inline(always)]
    fn new(region: Region, index: Chunk) -> Self {
        let is_inside = index.simd_lt(Chunk::splat(region.limit));
        let bytes = (index * Chunk::splat(region.stride) + Chunk::splat(region.offset)) & is_inside;
        Self { bytes, is_inside }
    }

    #[inline(always)]
    fn at(&self, lane: usize) -> usize {
        self.bytes.as_array()[lane % 16] as usize
    }

    /// Whether, in each four lanes, every address is `step` bytes past the one before.
    #[inline(always)]
    fn steps_by(&self, step: u32) -> bool {
        let steps = u32x4::from_array([0, step, 2 * step, 3 * step]);
        let quads: [u32x4; 4] = cast(self.bytes);
        let [a, b, c, d] = quads.map(|quad| quad.simd_eq(quad.shuffle_consts::<0, 0, 0, 0>() + steps));
        (a & b & c & d).all()
    }
}

#[inline(always)]
fn read<T: bytemuck::Pod>(bytes: &[u8], address: usize) -> T {
    pod_read_unaligned(&bytes[address..address + size_of::<T>()])
}

#[inline(always)]
fn write(bytes: &mut [u8], address: usize, data: &[u8]) {
    bytes[address..address + data.len()].copy_from_slice(data);
}

impl Transfer {
    #[inline(never)]
    pub fn load(&self, registers: &mut Registers, active: &Active, memories: &Memories) {
        let (region, bytes) = (self.region, memories.read(self.region.memory));
        let targets = &self.words[..usize::from(region.words).min(4)];
        let kept_bits = u32::MAX >> (32 - 8 * u32::from(region.width));
        if !self.index.is_varying() {
            let index = registers.lane(self.index, 0);
            let address = || (region.offset + index * region.stride) as usize;
            let words: [u32; 4] = if index < region.limit { read(bytes, address()) } else { [0; 4] };
            for (&target, word) in targets.iter().zip(words) {
                registers.set(target, 0, Chunk::splat(word & kept_bits));
            }
        } else if let [target] = *targets {
            for chunk in active.chunks {
                let from = Addresses::new(region, registers.get(self.index, chunk));
                registers.set(target, chunk, gather(bytes, &from) & from.is_inside & Chunk::splat(kept_bits));
            }
        } else {
            for chunk in active.chunks {
                let from = Addresses::new(region, registers.get(self.index, chunk));
                let quads: [[u32x4; 4]; 4] =
                    from_fn(|quad| u32x4::transpose(from_fn(|lane| read(bytes, from.at(4 * quad + lane)))));
                for (word, &target) in targets.iter().enumerate() {
                    registers.set(
                        target,
                        chunk,
                        cast::<_, Chunk>(quads.map(|quad| quad[word])) & from.is_inside,
                    );
                }
            }
        }
    }

    #[inline(never)]
    pub fn store(&self, registers: &Registers, active: &Active, memories: &mut Memories) {
        let bytes = memories.write(self.region.memory);
        match self.region.words * self.region.width {
            1 => self.store_scalars::<1>(registers, active, bytes),
            2 => self.store_scalars::<2>(registers, active, bytes),
            4 => self.store_scalars::<4>(registers, active, bytes),
            8 => self.store_vectors::<8>(registers, active, bytes),
            12 => self.store_vectors::<12>(registers, active, bytes),
            _ => self.store_vectors::<16>(registers, active, bytes),
        }
    }

    #[inline(always)]
    fn storing(&self, registers: &Registers, active: &Active, chunk: u32) -> (Addresses, Bits) {
        let to = Addresses::new(self.region, registers.get(self.index, chunk));
        let lanes = Bits(active.lanes.chunk(chunk).0 & to.is_inside.to_bitmask());
        (to, lanes)
    }

    fn store_scalars<const SIZE: usize>(&self, registers: &Registers, active: &Active, bytes: &mut [u8]) {
        for chunk in active.chunks {
            let (to, lanes) = self.storing(registers, active, chunk);
            let words = registers.get(self.words[0], chunk);
            if SIZE == 4 && lanes.0 == 0xffff && to.steps_by(4) {
                for (quad, words) in cast::<_, [u32x4; 4]>(words).iter().enumerate() {
                    write(bytes, to.at(4 * quad), bytes_of(words));
                }
            } else {
                for lane in lanes.map(|lane| lane as usize % 16) {
                    write(bytes, to.at(lane), &words.as_array()[lane].to_le_bytes()[..SIZE]);
                }
            }
        }
    }

    fn store_vectors<const SIZE: usize>(&self, registers: &Registers, active: &Active, bytes: &mut [u8]) {
        for chunk in active.chunks {
            let (to, lanes) = self.storing(registers, active, chunk);
            let words: [[u32x4; 4]; 4] = self.words.map(|word| cast(registers.get(word, chunk)));
            let quads: [[u32x4; 4]; 4] = from_fn(|quad| u32x4::transpose(words.map(|word| word[quad])));
            for lane in lanes.map(|lane| lane as usize % 16) {
                write(bytes, to.at(lane), &bytes_of(&quads.as_flattened()[lane])[..SIZE]);
            }
        }
    }
}

#[inline(always)]
fn gather(bytes: &[u8], from: &Addresses) -> Chunk {
    if from.steps_by(4) {
        cast::<[u32x4; 4], _>(from_fn(|quad| read(bytes, from.at(4 * quad))))
    } else if from.steps_by(0) {
        cast::<[u32x4; 4], _>(from_fn(|quad| u32x4::splat(read(bytes, from.at(4 * quad)))))
    } else {
        Chunk::from_array(from_fn(|lane| read(bytes, from.at(lane))))
    }
}

/// A load or store of one slot of a thread's own array, which lies in registers.
pub struct Indexed {
    /// Its offset and stride count slots.
    pub region: Region,
    pub array: Register,
    /// How many chunks a varying register takes.
    pub chunks: u32,
    pub index: Register,
    pub word: Register,
    pub is_masked: bool,
}

impl Indexed {
    #[inline(always)]
    fn slot(&self, registers: &Registers, lane: u32) -> Option<Register> {
        let Region { offset, stride, limit, .. } = self.region;
        let index = registers.lane(self.index, lane);
        (index < limit).then(|| self.array.nth(offset + index * stride, self.chunks))
    }

    #[inline(never)]
    pub fn load(&self, registers: &mut Registers, active: &Active) {
        if self.index.is_varying() {
            return active.each_lane(|lane| {
                let word = self.slot(registers, lane).map_or(0, |slot| registers.lane(slot, lane));
                registers.set_lane(self.word, lane, word);
            });
        }
        let slot = self.slot(registers, 0);
        for chunk in self.word.chunks(active) {
            registers.set(self.word, chunk, slot.map_or(Chunk::splat(0), |slot| registers.get(slot, chunk)));
        }
    }

    #[inline(never)]
    pub fn store(&self, registers: &mut Registers, active: &Active) {
        if self.index.is_varying() {
            return active.each_lane(|lane| {
                if let Some(slot) = self.slot(registers, lane) {
                    registers.set_lane(slot, lane, registers.lane(self.word, lane));
                }
            });
        }
        if let Some(slot) = self.slot(registers, 0) {
            self.fill(slot, registers, active);
        }
    }

    /// Stores to every slot.
    #[inline(never)]
    pub fn clear(&self, registers: &mut Registers, active: &Active) {
        for slot in 0..self.region.limit {
            self.fill(self.array.nth(slot, self.chunks), registers, active);
        }
    }

    #[inline(always)]
    fn fill(&self, slot: Register, registers: &mut Registers, active: &Active) {
        for chunk in slot.chunks(active) {
            let mut words = registers.get(self.word, chunk);
            if self.is_masked {
                words = active.selector(chunk).bitselect(words, registers.get(slot, chunk));
            }
            registers.set(slot, chunk, words);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Load,
    Exchange,
    /// Exchanges where the value equals the second operand.
    CompareExchange,
    Combine(Combine),
}

pub struct Atomic {
    pub op: AtomicOp,
    pub region: Region,
    pub index: Register,
    pub operands: [Register; 2],
    pub old: Register,
    pub new: Register,
}

impl Atomic {
    /// The lanes go one after another, the lowest first.
    #[inline(never)]
    pub fn run(&self, registers: &mut Registers, active: &Active, memories: &mut Memories) {
        let (region, bytes) = (self.region, memories.write(self.region.memory));
        active.each_lane(|lane| {
            let (index, mut old, mut new) = (registers.lane(self.index, lane), 0, 0);
            if index < region.limit {
                let address = (region.offset + index * region.stride) as usize;
                let operand = registers.lane(self.operands[0], lane);
                old = read(bytes, address);
                new = match self.op {
                    AtomicOp::Combine(combine) => combine.apply(old, operand),
                    AtomicOp::Exchange => operand,
                    AtomicOp::CompareExchange if old == registers.lane(self.operands[1], lane) => operand,
                    AtomicOp::CompareExchange | AtomicOp::Load => old,
                };
                write(bytes, address, &new.to_le_bytes());
            }
            registers.set_lane(self.old, lane, old);
            registers.set_lane(self.new, lane, new);
        });
    }
}

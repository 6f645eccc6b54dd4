//! Loads, stores and atomics. What is out of range loads as zero and is not stored.

use std::array::from_fn;
use std::rc::Rc;

use bytemuck::{Pod, bytes_of, cast, pod_read_unaligned};
use wide::u32x4;

use super::registers::{Active, CHUNK_LANES, Cells, Chunk, Register, Registers, Window};
use super::subgroup::Combine;
use crate::ir::{Memory, NOWHERE, Region};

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

/// A load or a store. A load of less than a word leaves other bytes in the word's upper bits.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub region: Region,
    pub index: Register,
    pub words: [Register; 4],
}

/// Where one chunk's lanes point, in bytes. Those that are out of range point past any memory.
#[derive(Clone, Copy)]
pub struct Addresses(pub Chunk);

impl Addresses {
    #[inline(always)]
    pub fn new(region: Region, index: Chunk) -> Self {
        let is_outside = Chunk::splat(region.limit).simd_le(index);
        Self((index * Chunk::splat(region.stride) + Chunk::splat(region.offset)) | is_outside)
    }

    /// All ones in the lanes that are in range.
    #[inline(always)]
    pub fn is_inside(self) -> Chunk {
        !self.0.simd_eq(Chunk::splat(NOWHERE))
    }

    #[inline(always)]
    fn at(&self, lane: usize) -> u32 {
        self.0.as_array()[lane % CHUNK_LANES]
    }

    /// Whether, in each four lanes, the addresses are these `steps` past the first.
    #[inline(always)]
    fn follow(self, steps: u32x4) -> bool {
        let strays = |quad: u32x4| (quad - quad.shuffle_consts::<0, 0, 0, 0>()) ^ steps;
        let [a, b, c, d]: [u32x4; 4] = cast(self.0);
        (strays(a) | strays(b) | strays(c) | strays(d)).simd_eq(u32x4::splat(0)).all()
    }
}

/// `wide`'s own goes through memory in wasm.
#[inline(always)]
fn transpose([a, b, c, d]: [u32x4; 4]) -> [u32x4; 4] {
    let [low_ac, low_bd] = [a.interleave_low(c), b.interleave_low(d)];
    let [high_ac, high_bd] = [a.interleave_high(c), b.interleave_high(d)];
    [
        low_ac.interleave_low(low_bd),
        low_ac.interleave_high(low_bd),
        high_ac.interleave_low(high_bd),
        high_ac.interleave_high(high_bd),
    ]
}

const NEIGHBOURS: u32x4 = u32x4::from_array([0, 4, 8, 12]);

/// Zero for an address past the memory, so that one check serves both WGSL and Rust.
#[inline(always)]
fn read<T: Pod>(bytes: &[u8], address: u32) -> T {
    match bytes.len().checked_sub(size_of::<T>()) {
        Some(last) if address as usize <= last => {
            pod_read_unaligned(&bytes[address as usize..][..size_of::<T>()])
        }
        _ => T::zeroed(),
    }
}

#[inline(always)]
fn write(bytes: &mut [u8], address: u32, data: &[u8]) {
    if bytes.len().checked_sub(data.len()).is_some_and(|last| address as usize <= last) {
        bytes[address as usize..][..data.len()].copy_from_slice(data);
    }
}

impl Transfer {
    #[inline(always)]
    pub fn load(&self, registers: &mut Registers, active: &Active, memories: &Memories) {
        let (cells, bytes) = (registers.cells(), memories.read(self.region.memory));
        match self.region.words {
            _ if !self.index.is_varying() => self.load_uniform(cells, bytes),
            1 => self.load_scalars(cells, active, bytes),
            2 => self.load_vectors::<2>(cells, active, bytes),
            3 => self.load_vectors::<3>(cells, active, bytes),
            _ => self.load_vectors::<4>(cells, active, bytes),
        }
    }

    #[inline(never)]
    fn load_uniform(&self, cells: Cells, bytes: &[u8]) {
        let words: [u32; 4] =
            read(bytes, Addresses::new(self.region, cells.window(self.index).uniform()).at(0));
        for (&target, word) in self.words.iter().zip(words).take(self.region.words.into()) {
            cells.window(target).set(0, Chunk::splat(word));
        }
    }

    #[inline(never)]
    fn load_scalars(&self, cells: Cells, active: &Active, bytes: &[u8]) {
        let (region, index, target) = (self.region, cells.window(self.index), cells.window(self.words[0]));
        for chunk in active.chunks {
            let (from, quads) =
                (Addresses::new(region, index.get(chunk)), target.quads(chunk).iter().zip([0, 4, 8, 12]));
            if region.width == 4 && from.follow(NEIGHBOURS) {
                quads.for_each(|(quad, lane)| quad.set(read(bytes, from.at(lane))));
            } else if from.follow(u32x4::splat(0)) {
                quads.for_each(|(quad, lane)| quad.set(u32x4::splat(read(bytes, from.at(lane)))));
            } else {
                quads.for_each(|(quad, lane)| {
                    quad.set(u32x4::from_array(from_fn(|next| read(bytes, from.at(lane + next)))))
                });
            }
        }
    }

    #[inline(never)]
    fn load_vectors<const WORDS: usize>(&self, cells: Cells, active: &Active, bytes: &[u8]) {
        let (region, index) = (self.region, cells.window(self.index));
        let targets: [Window; WORDS] = from_fn(|word| cells.window(self.words[word]));
        for chunk in active.chunks {
            let from = Addresses::new(region, index.get(chunk));
            for quad in 0..4 {
                let words = transpose(from_fn(|lane| read(bytes, from.at(4 * quad + lane))));
                targets.iter().zip(words).for_each(|(target, word)| target.quads(chunk)[quad].set(word));
            }
        }
    }

    #[inline(always)]
    pub fn store(&self, registers: &mut Registers, active: &Active, memories: &mut Memories) {
        let (cells, bytes) = (registers.cells(), memories.write(self.region.memory));
        match self.region.words * self.region.width {
            1 => self.store_scalars::<1>(cells, active, bytes),
            2 => self.store_scalars::<2>(cells, active, bytes),
            4 => self.store_scalars::<4>(cells, active, bytes),
            8 => self.store_vectors::<8>(cells, active, bytes),
            12 => self.store_vectors::<12>(cells, active, bytes),
            _ => self.store_vectors::<16>(cells, active, bytes),
        }
    }

    #[inline(never)]
    fn store_scalars<const SIZE: usize>(&self, cells: Cells, active: &Active, bytes: &mut [u8]) {
        let Self { region, index, words: [word, ..] } = *self;
        let (indices, source) = (cells.window(index), cells.window(word));
        for chunk in active.chunks {
            let to = Addresses::new(region, indices.get(index.within(chunk)));
            let (lanes, words) = (active.lanes.chunk(chunk), source.quads(word.within(chunk)));
            if SIZE == 4 && lanes.0 == 0xffff && to.follow(NEIGHBOURS) {
                words
                    .iter()
                    .zip([0, 4, 8, 12])
                    .for_each(|(quad, lane)| write(bytes, to.at(lane), bytes_of(&quad.get())));
            } else {
                let words = source.get(word.within(chunk));
                for lane in lanes.map(|lane| lane as usize % CHUNK_LANES) {
                    write(bytes, to.at(lane), &words.as_array()[lane].to_le_bytes()[..SIZE]);
                }
            }
        }
    }

    #[inline(never)]
    fn store_vectors<const SIZE: usize>(&self, cells: Cells, active: &Active, bytes: &mut [u8]) {
        let (Self { region, index, words }, indices) = (*self, cells.window(self.index));
        let sources: [Window; 4] = from_fn(|word| cells.window(words[word]));
        for chunk in active.chunks {
            let (to, lanes) =
                (Addresses::new(region, indices.get(index.within(chunk))), active.lanes.chunk(chunk).0);
            for quad in 0..4 {
                let vectors =
                    transpose(from_fn(|word| sources[word].quads(words[word].within(chunk))[quad].get()));
                for (vector, lane) in
                    vectors.iter().zip(4 * quad..).filter(|(_, lane)| lanes >> lane & 1 == 1)
                {
                    write(bytes, to.at(lane), &bytes_of(vector)[..SIZE]);
                }
            }
        }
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
                let address = region.offset + index * region.stride;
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

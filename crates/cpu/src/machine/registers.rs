//! Registers and lane masks. Both are cut into chunks of 16 lanes, and chunks with no active lane are
//! skipped.

use bytemuck::{cast, cast_slice, cast_slice_mut};
use wide::{i16x16, u32x16};

use crate::{LaneSet, Lanes};

pub type Chunk = u32x16;
pub const CHUNK_LANES: usize = 16;
pub const MOST_LANES: usize = 256;

/// Where a value lives. One that is the same in all lanes takes a single chunk, which then stands for
/// every chunk, so that one piece of code serves uniform and varying operands alike.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Register {
    first_chunk: u32,
    /// All ones for a varying value, else zero.
    spread: u32,
}

impl Register {
    pub fn new(first_chunk: usize, is_varying: bool) -> Self {
        Self { first_chunk: first_chunk as u32, spread: if is_varying { u32::MAX } else { 0 } }
    }

    #[inline(always)]
    pub fn is_varying(self) -> bool {
        self.spread != 0
    }

    /// The register `slots` further on in an array, where a varying one takes `chunks` chunks.
    #[inline(always)]
    pub fn nth(self, slots: u32, chunks: u32) -> Self {
        Self { first_chunk: self.first_chunk + slots * (chunks & self.spread).max(1), ..self }
    }

    /// The chunks to work out when writing this register.
    #[inline(always)]
    pub fn chunks(self, active: &Active) -> Bits {
        Bits(active.chunks.0 & self.spread | 1 & !self.spread)
    }

    #[inline(always)]
    fn at(self, chunk: u32) -> usize {
        (self.first_chunk + (chunk & self.spread)) as usize
    }
}

/// A view of one batch's registers.
pub struct Registers<'a>(pub &'a mut [Chunk]);

impl Registers<'_> {
    #[inline(always)]
    pub fn get(&self, register: Register, chunk: u32) -> Chunk {
        self.0[register.at(chunk)]
    }

    #[inline(always)]
    pub fn set(&mut self, register: Register, chunk: u32, value: Chunk) {
        self.0[register.at(chunk)] = value;
    }

    #[inline(always)]
    pub fn lane(&self, register: Register, lane: u32) -> u32 {
        read_lane(self.0, register, lane)
    }

    #[inline(always)]
    pub fn set_lane(&mut self, register: Register, lane: u32, word: u32) {
        cast_slice_mut(self.0)[register.at(0) * CHUNK_LANES + lane as usize] = word;
    }

    /// The active lanes in which `condition` is true.
    #[inline(always)]
    pub fn lanes_where(&self, condition: Register, active: &Active) -> Mask {
        if !condition.is_varying() {
            return if self.lane(condition, 0) != 0 { active.lanes } else { Mask::NONE };
        }
        let mut bits = [0u16; 16];
        for chunk in active.chunks {
            bits[chunk as usize % 16] = self.get(condition, chunk).to_bitmask() as u16;
        }
        Mask(cast::<_, i16x16>(bits) & active.lanes.0)
    }
}

#[inline(always)]
pub fn read_lane(chunks: &[Chunk], register: Register, lane: u32) -> u32 {
    cast_slice(chunks)[register.at(0) * CHUNK_LANES + (lane & register.spread) as usize]
}

/// One wave's part of a batch's registers.
#[derive(Clone, Copy)]
pub struct WaveRegisters<'a> {
    pub words: &'a [u32],
    pub first_lane: usize,
    pub lanes: usize,
}

impl<'a> WaveRegisters<'a> {
    #[inline]
    pub fn lanes(self, register: Register) -> Lanes<'a> {
        let (first, count) = if register.is_varying() { (self.first_lane, self.lanes) } else { (0, 1) };
        Lanes { words: &self.words[register.at(0) * CHUNK_LANES + first..][..count] }
    }
}

/// Iterates over the positions of its set bits.
#[derive(Clone, Copy)]
pub struct Bits(pub u32);

impl Iterator for Bits {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        let position = (self.0 != 0).then(|| self.0.trailing_zeros())?;
        self.0 &= self.0 - 1;
        Some(position)
    }
}

/// A bit for each lane of a batch.
#[derive(Clone, Copy)]
pub struct Mask(i16x16);

impl Mask {
    pub const NONE: Self = Self(i16x16::from_array([0; 16]));

    pub fn first(lanes: u32) -> Self {
        let half = |lanes: u32| u128::MAX.checked_shr(128 - lanes.min(128)).unwrap_or(0);
        Self(cast([half(lanes), half(lanes.saturating_sub(128))]))
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn count(self) -> u32 {
        cast::<_, [u64; 4]>(self.0).iter().map(|bits| bits.count_ones()).sum()
    }

    #[inline(always)]
    pub fn chunk(&self, chunk: u32) -> Bits {
        Bits(u32::from(self.0.as_array()[chunk as usize % 16] as u16))
    }

    /// The wave of `size` lanes, a power of two, that begins at `first_lane`.
    #[inline]
    pub fn wave(self, first_lane: u32, size: u32) -> LaneSet {
        let half = cast::<_, [u128; 2]>(self.0)[first_lane as usize / 128 % 2];
        LaneSet(half >> (first_lane % 128) & u128::MAX >> (128 - size))
    }
}

/// The lanes that run the current instruction.
#[derive(Clone, Copy)]
pub struct Active {
    pub lanes: Mask,
    pub chunks: Bits,
}

impl Active {
    #[inline(always)]
    pub fn new(lanes: Mask) -> Self {
        Self { lanes, chunks: Bits(!lanes.0.simd_eq(Mask::NONE.0).to_bitmask() & 0xffff) }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.chunks.0 == 0
    }

    /// All ones in a chunk's active lanes.
    #[inline(always)]
    pub fn selector(&self, chunk: u32) -> Chunk {
        const LANE_BITS: Chunk =
            Chunk::from_array([1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768]);
        (Chunk::splat(self.lanes.chunk(chunk).0) & LANE_BITS).simd_eq(LANE_BITS)
    }

    #[inline(always)]
    pub fn each_lane(&self, mut visit: impl FnMut(u32)) {
        for chunk in self.chunks {
            self.lanes.chunk(chunk).for_each(|lane| visit(chunk * CHUNK_LANES as u32 + lane));
        }
    }
}

//! Registers and lane masks. Both are cut into chunks of 16 lanes, and chunks with no active lane are
//! skipped.

use std::cell::Cell;

use bytemuck::{cast, cast_ref, cast_slice, cast_slice_mut};
use wide::{i16x16, u32x4, u32x16};

use crate::{LaneSet, Lanes};

pub type Chunk = u32x16;
pub const CHUNK_LANES: usize = 16;
pub const MOST_LANES: usize = 256;
pub const MOST_CHUNKS: usize = MOST_LANES / CHUNK_LANES;
/// A batch has these after its last register, so that every register has a whole [`Window`].
pub const SPARE_CHUNKS: usize = MOST_CHUNKS;

/// Where a value lives. One that is the same in all lanes takes a single chunk, which then stands for
/// every chunk, so that one piece of code serves uniform and varying operands alike.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Register {
    first_chunk: u32,
    /// All ones for a varying value, else zero.
    spread: u32,
}

impl Register {
    pub const fn new(first_chunk: usize, is_varying: bool) -> Self {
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

    /// Which of its own chunks stands for this one of the batch.
    #[inline(always)]
    pub fn within(self, chunk: u32) -> u32 {
        chunk & self.spread
    }

    #[inline(always)]
    fn at(self, chunk: u32) -> usize {
        (self.first_chunk + self.within(chunk)) as usize
    }
}

/// A view of one batch's registers.
pub struct Registers<'a>(pub &'a mut [Chunk]);

/// All of a batch's registers, such that a target and its sources can be held at once.
#[derive(Clone, Copy)]
pub struct Cells<'a>(&'a [Cell<u32x4>]);

/// One register. Its length is fixed, so a loop over its chunks needs no bounds check.
#[derive(Clone, Copy)]
pub struct Window<'a>(&'a [[Cell<u32x4>; 4]; MOST_CHUNKS]);

impl<'a> Cells<'a> {
    #[inline(always)]
    pub fn window(self, register: Register) -> Window<'a> {
        let chunks = self.0.as_chunks().0.get(register.first_chunk as usize..);
        Window(chunks.and_then(<[_]>::first_chunk).expect("spare chunks follow the last register"))
    }
}

impl<'a> Window<'a> {
    /// A chunk, four lanes at a time.
    #[inline(always)]
    pub fn quads(self, chunk: u32) -> &'a [Cell<u32x4>; 4] {
        &self.0[chunk as usize % MOST_CHUNKS]
    }

    #[inline(always)]
    pub fn get(self, chunk: u32) -> Chunk {
        let [a, b, c, d] = self.quads(chunk);
        cast([a.get(), b.get(), c.get(), d.get()])
    }

    /// For a uniform register. It lets the compiler see that the four parts are equal.
    #[inline(always)]
    pub fn uniform(self) -> Chunk {
        cast([self.quads(0)[0].get(); 4])
    }

    #[inline(always)]
    pub fn set(self, chunk: u32, value: Chunk) {
        self.quads(chunk).iter().zip(cast::<_, [u32x4; 4]>(value)).for_each(|(cell, quad)| cell.set(quad));
    }
}

impl Registers<'_> {
    #[inline(always)]
    pub fn cells(&mut self) -> Cells<'_> {
        Cells(Cell::from_mut(cast_slice_mut::<_, u32x4>(self.0)).as_slice_of_cells())
    }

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
        active.filter(|chunk| self.get(condition, chunk))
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
    pub fn wave(&self, first_lane: u32, size: u32) -> LaneSet {
        let (words, word) = (cast_ref::<_, [u64; 4]>(&self.0), first_lane as usize / 64 % 4);
        LaneSet(match size {
            128 => u128::from(words[word | 1]) << 64 | u128::from(words[word]),
            _ => (words[word] >> (first_lane % 64) & u64::MAX >> (64 - size)).into(),
        })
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

    /// The active lanes in which `test` gives all ones.
    #[inline(always)]
    pub fn filter(&self, mut test: impl FnMut(u32) -> Chunk) -> Mask {
        let mut bits = [0u16; MOST_CHUNKS];
        for chunk in self.chunks {
            bits[chunk as usize % MOST_CHUNKS] = test(chunk).to_bitmask() as u16;
        }
        Mask(cast::<_, i16x16>(bits) & self.lanes.0)
    }

    /// All ones in a chunk's active lanes.
    #[inline(always)]
    pub fn selector(&self, chunk: u32) -> Chunk {
        // V8 builds a vector constant anew at each use, so a table is faster than comparing with lane bits.
        static QUADS: [u32x4; 16] = {
            let (mut quads, mut bits) = ([u32x4::splat(0); 16], 0u32);
            while bits < 16 {
                let [a, b, c, d] = [bits & 1, bits >> 1 & 1, bits >> 2 & 1, bits >> 3];
                quads[bits as usize] =
                    u32x4::from_array([a * u32::MAX, b * u32::MAX, c * u32::MAX, d * u32::MAX]);
                bits += 1;
            }
            quads
        };
        let bits = self.lanes.chunk(chunk).0 as usize;
        cast([QUADS[bits & 15], QUADS[bits >> 4 & 15], QUADS[bits >> 8 & 15], QUADS[bits >> 12]])
    }

    #[inline(always)]
    pub fn each_lane(&self, mut visit: impl FnMut(u32)) {
        for chunk in self.chunks {
            self.lanes.chunk(chunk).for_each(|lane| visit(chunk * CHUNK_LANES as u32 + lane));
        }
    }
}

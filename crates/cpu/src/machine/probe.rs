//! The instructions that send events. Code that nobody observes has none.

use bytemuck::cast_slice;

use super::Program;
use super::memory::Addresses;
use super::registers::{Active, Chunk, MOST_CHUNKS, Mask, Register, Registers, WaveRegisters};
use crate::ir::Region;
use crate::{Access, AccessSite, At, Columns, Observer, OutOfRange, SiteId, SiteKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Probe {
    Statement,
    /// Takes the condition.
    Branch,
    Call,
    Return,
    Fence,
    /// Takes the mark and the value.
    Wrap,
    /// Takes the region's index, then `axes` indices as the user wrote them, their lengths, and the values,
    /// if there is to be an event for the access itself.
    Access {
        region: Region,
        axes: usize,
        is_texel: bool,
    },
}

pub struct Report {
    pub probe: Probe,
    pub site: SiteId,
    pub operands: Box<[Register]>,
}

/// Who is told about which batch.
pub struct Audience<'a, 'o> {
    pub observer: &'a mut (dyn Observer + 'o),
    pub program: &'a Program,
    pub first_thread: u32,
}

/// The registers of a [`Scratch`].
const FIRST: Register = Register::new(0, true);
const SECOND: Register = Register::new(MOST_CHUNKS, true);

/// Room for what events have and the code itself never works out.
pub type Scratch = [Chunk; 2 * MOST_CHUNKS];

impl Audience<'_, '_> {
    /// Calls `tell` for each wave that has any of `lanes`, with the number of its first lane in the batch.
    #[inline(always)]
    fn each_wave(&mut self, site: SiteId, lanes: &Mask, mut tell: impl FnMut(&mut dyn Observer, At, u32)) {
        let size = self.program.wave_size;
        for first_lane in (0..self.program.lanes).step_by(size as usize) {
            let (lanes, first_thread) = (lanes.wave(first_lane, size), self.first_thread + first_lane);
            if !lanes.is_empty() {
                let wave = first_thread >> size.trailing_zeros();
                tell(self.observer, At { site, wave, first_thread, lanes }, first_lane);
            }
        }
    }
}

impl Program {
    #[inline(always)]
    fn wave<'a>(&self, chunks: &'a [Chunk], first_lane: u32) -> WaveRegisters<'a> {
        let lanes = self.wave_size.min(self.lanes - first_lane) as usize;
        WaveRegisters { words: cast_slice(chunks), first_lane: first_lane as usize, lanes }
    }
}

impl Report {
    /// Tells the observer about each wave of a batch, and says whether to pause.
    #[inline(never)]
    pub fn send(
        &self,
        mut to: Audience,
        registers: &Registers,
        active: &Active,
        scratch: &mut Scratch,
    ) -> bool {
        let (program, site, all) = (to.program, self.site, &active.lanes);
        let holding = || registers.lanes_where(self.operands[0], active);
        match (self.probe, &program.info.sites[site].kind) {
            (Probe::Statement, _) => to.each_wave(site, all, |observer, at, _| observer.statement(at)),
            (Probe::Call, _) => to.each_wave(site, all, |observer, at, _| observer.call(at)),
            (Probe::Return, _) => to.each_wave(site, all, |observer, at, _| observer.returned(at)),
            (Probe::Fence, &SiteKind::Barrier(spaces)) => {
                to.each_wave(site, all, |observer, at, _| observer.fence(at, spaces))
            }
            (Probe::Branch, _) => {
                let taken = holding();
                to.each_wave(site, all, |observer, at, first| {
                    observer.branch(at, taken.wave(first, program.wave_size))
                });
            }
            (Probe::Wrap, _) => {
                let marked = Active::new(holding());
                if marked.is_empty() {
                    return false;
                }
                to.each_wave(site, &marked.lanes, |observer, at, first| {
                    observer.unsigned_wrap(at, program.wave(registers.0, first).lanes(self.operands[1]))
                });
            }
            (Probe::Access { region, axes, is_texel }, SiteKind::Access(what)) => {
                let (bounds, values) = self.operands[1..].split_at(2 * axes);
                let inside = active.filter(|chunk| {
                    let addresses = Addresses::new(region, registers.get(self.operands[0], chunk));
                    scratch[chunk as usize % MOST_CHUNKS] = addresses.0;
                    addresses.is_inside()
                });
                if let Some(place) = what.place.filter(|_| !values.is_empty()) {
                    to.each_wave(site, all, |observer, at, first| {
                        let (inside, addresses) = (
                            inside.wave(first, program.wave_size),
                            program.wave(scratch, first).lanes(FIRST),
                        );
                        let values = Columns { wave: program.wave(registers.0, first), registers: values };
                        observer.access(&Access { at, what, place, inside, addresses, values });
                    });
                }
                let outside = Active::new(all.without(inside));
                if outside.is_empty() {
                    return to.observer.wants_pause();
                } else if is_texel {
                    self.send_out_of_range(&mut to, what, &outside, registers.0, bounds);
                } else {
                    find_first_out_of_range(registers, &outside, bounds, scratch);
                    self.send_out_of_range(&mut to, what, &outside, scratch, &[FIRST, SECOND]);
                }
            }
            (Probe::Fence | Probe::Access { .. }, _) => {}
        }
        to.observer.wants_pause()
    }

    #[cold]
    fn send_out_of_range(
        &self,
        to: &mut Audience,
        what: &AccessSite,
        outside: &Active,
        chunks: &[Chunk],
        bounds: &[Register],
    ) {
        let (program, (indices, lengths)) = (to.program, bounds.split_at(bounds.len() / 2));
        to.each_wave(self.site, &outside.lanes, |observer, at, first| {
            let [indices, lengths] =
                [indices, lengths].map(|registers| Columns { wave: program.wave(chunks, first), registers });
            observer.out_of_range(&OutOfRange { at, what, indices, lengths });
        });
    }
}

/// Leaves the index in [`FIRST`] and its length in [`SECOND`].
#[cold]
fn find_first_out_of_range(
    registers: &Registers,
    outside: &Active,
    bounds: &[Register],
    scratch: &mut Scratch,
) {
    let ((indices, lengths), mut found) = (bounds.split_at(bounds.len() / 2), Registers(scratch));
    outside.each_lane(|lane| {
        let mut pairs = indices
            .iter()
            .zip(lengths)
            .map(|(&index, &length)| [index, length].map(|register| registers.lane(register, lane)));
        let [index, length] = pairs.find(|[index, length]| index >= length).unwrap_or_default();
        found.set_lane(FIRST, lane, index);
        found.set_lane(SECOND, lane, length);
    });
}

//! The instructions that send events. Code that nobody observes has none.

use bytemuck::cast_slice;

use super::Program;
use super::registers::{Active, Register, Registers, WaveRegisters};
use crate::{Access, At, Columns, Observer, OutOfRange, SiteId, SiteKind};

/// Each takes a condition first, and then the operands that are listed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Probe {
    Statement,
    /// The condition is the branch's.
    Branch,
    Call,
    Return,
    Fence,
    /// The address and the values. The condition is that it is in range.
    Access,
    /// The indices, then as many lengths. It is only for the lanes in which the condition holds.
    OutOfRange,
    /// The value. It is only for the lanes in which the condition holds.
    Wrap,
}

pub struct Report {
    pub probe: Probe,
    pub site: SiteId,
    pub condition: Register,
    pub operands: Box<[Register]>,
}

impl Report {
    /// Tells the observer about each wave of a batch, and says whether to pause.
    #[inline(never)]
    pub fn send(
        &self,
        observer: &mut dyn Observer,
        program: &Program,
        registers: &Registers,
        active: &Active,
        first_thread: u32,
    ) -> bool {
        let holding = registers.lanes_where(self.condition, active);
        let is_filtered = matches!(self.probe, Probe::OutOfRange | Probe::Wrap);
        if is_filtered && Active::new(holding).is_empty() {
            return false;
        }
        let (size, concerned) = (program.wave_size, if is_filtered { holding } else { active.lanes });
        for first_lane in (0..program.lanes).step_by(size as usize) {
            let (lanes, first_thread) = (concerned.wave(first_lane, size), first_thread + first_lane);
            if !lanes.is_empty() {
                let at = At { site: self.site, wave: first_thread / size, first_thread, lanes };
                let wave = WaveRegisters {
                    words: cast_slice(registers.0),
                    first_lane: first_lane as usize,
                    lanes: size.min(program.lanes - first_lane) as usize,
                };
                let kind = &program.info.sites[self.site].kind;
                self.send_wave(observer, kind, at, holding.wave(first_lane, size), wave);
            }
        }
        observer.wants_pause()
    }

    #[inline(always)]
    fn send_wave(
        &self,
        observer: &mut dyn Observer,
        kind: &SiteKind,
        at: At,
        holding: crate::LaneSet,
        wave: WaveRegisters,
    ) {
        let columns = |registers| Columns { wave, registers };
        match (self.probe, kind) {
            (Probe::Statement, _) => observer.statement(at),
            (Probe::Branch, _) => observer.branch(at, holding),
            (Probe::Call, _) => observer.call(at),
            (Probe::Return, _) => observer.returned(at),
            (Probe::Wrap, _) => observer.unsigned_wrap(at, wave.lanes(self.operands[0])),
            (Probe::Fence, &SiteKind::Barrier(spaces)) => observer.fence(at, spaces),
            (Probe::Access, SiteKind::Access(what)) => {
                let Some(place) = what.place else { return };
                let (addresses, values) = (wave.lanes(self.operands[0]), columns(&self.operands[1..]));
                observer.access(&Access { at, what, place, inside: holding, addresses, values });
            }
            (Probe::OutOfRange, SiteKind::Access(what)) => {
                let (indices, lengths) = self.operands.split_at(self.operands.len() / 2);
                let (indices, lengths) = (columns(indices), columns(lengths));
                observer.out_of_range(&OutOfRange { at, what, indices, lengths });
            }
            (Probe::Fence | Probe::Access | Probe::OutOfRange, _) => {}
        }
    }
}

//! Operations across the lanes of a wave.

use super::registers::{Active, Register, Registers};
use crate::LaneSet;

/// How an atomic or a wave joins two values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Combine {
    IAdd,
    IMul,
    FAdd,
    FMul,
    UMin,
    UMax,
    IMin,
    IMax,
    FMin,
    FMax,
    And,
    Or,
    Xor,
}

impl Combine {
    #[inline]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        let (x, y) = (f32::from_bits(a), f32::from_bits(b));
        match self {
            Self::IAdd => a.wrapping_add(b),
            Self::IMul => a.wrapping_mul(b),
            Self::FAdd => (x + y).to_bits(),
            Self::FMul => (x * y).to_bits(),
            Self::UMin => a.min(b),
            Self::UMax => a.max(b),
            Self::IMin => (a as i32).min(b as i32) as u32,
            Self::IMax => (a as i32).max(b as i32) as u32,
            Self::FMin => x.min(y).to_bits(),
            Self::FMax => x.max(y).to_bits(),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }

    fn identity(self) -> u32 {
        match self {
            Self::IAdd | Self::FAdd | Self::UMax | Self::Or | Self::Xor => 0,
            Self::IMul => 1,
            Self::FMul => 1f32.to_bits(),
            Self::UMin | Self::And => u32::MAX,
            Self::IMin => i32::MAX as u32,
            Self::IMax => i32::MIN as u32,
            Self::FMin => f32::INFINITY.to_bits(),
            Self::FMax => f32::NEG_INFINITY.to_bits(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SubgroupOp {
    /// This word of the ballot.
    Ballot(u8),
    First,
    /// From the lane that the second operand names. A lane that is absent or inactive gives zero.
    Shuffle,
    Reduce(Combine),
    InclusiveScan(Combine),
    ExclusiveScan(Combine),
}

pub struct Subgroup {
    pub op: SubgroupOp,
    pub target: Register,
    pub sources: [Register; 2],
}

impl Subgroup {
    #[inline(never)]
    pub fn run(&self, registers: &mut Registers, active: &Active, batch_lanes: u32, wave_size: u32) {
        let mut words = [0; 128];
        for first in (0..batch_lanes).step_by(wave_size as usize) {
            let lanes = active.lanes.wave(first, wave_size);
            for lane in lanes.iter() {
                words[lane as usize] = registers.lane(self.sources[0], first + lane);
            }
            let word = |lane: u32| words[lane as usize];
            let mut total = self.start(lanes, word);
            for lane in lanes.iter() {
                let before = total;
                if let SubgroupOp::InclusiveScan(combine) | SubgroupOp::ExclusiveScan(combine) = self.op {
                    total = combine.apply(total, word(lane));
                }
                let result = match self.op {
                    SubgroupOp::Shuffle => {
                        let from = registers.lane(self.sources[1], first + lane);
                        if lanes.contains(from) { word(from) } else { 0 }
                    }
                    SubgroupOp::ExclusiveScan(_) => before,
                    _ => total,
                };
                registers.set_lane(self.target, first + lane, result);
            }
        }
    }

    /// The result that all lanes get, or what a scan begins with.
    fn start(&self, lanes: LaneSet, word: impl Fn(u32) -> u32) -> u32 {
        match self.op {
            SubgroupOp::Ballot(part) => {
                let votes = lanes.iter().filter(|&lane| word(lane) != 0 && lane / 32 == u32::from(part));
                votes.fold(0, |bits, lane| bits | 1 << (lane % 32))
            }
            SubgroupOp::First | SubgroupOp::Shuffle => lanes.iter().next().map_or(0, word),
            SubgroupOp::Reduce(combine) => {
                lanes.iter().fold(combine.identity(), |total, lane| combine.apply(total, word(lane)))
            }
            SubgroupOp::InclusiveScan(combine) | SubgroupOp::ExclusiveScan(combine) => combine.identity(),
        }
    }
}

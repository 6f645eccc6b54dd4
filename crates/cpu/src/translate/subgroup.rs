//! Subgroup and quad operations.

use naga::{BallotFindBitOrder, CollectiveOperation, GatherMode, Statement, SubgroupOperation};

use super::math::formula;
use super::operators::by_kind;
use super::{Expr, Item, Result, Translator};
use crate::ir::{Input, Op, TRUE, Value};
use crate::machine::AluOp::{self, *};
use crate::machine::{Combine, SubgroupOp};

impl Translator<'_> {
    pub(super) fn subgroup(&mut self, statement: &Statement) -> Result<()> {
        let (result, values) = match *statement {
            Statement::SubgroupBallot { result, predicate } => {
                let vote = predicate.map_or(Ok(self.b.word(TRUE)), |predicate| self.scalar(predicate))?;
                (
                    result,
                    (0..4).map(|word| self.b.push(Op::Subgroup(SubgroupOp::Ballot(word)), &[vote])).collect(),
                )
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let lane = self.source_lane(mode)?;
                let op = if lane.is_some() { SubgroupOp::Shuffle } else { SubgroupOp::First };
                (result, self.across_wave(op, argument, lane)?)
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let combine = by_kind(self.kind(argument), combines(op));
                let op = match collective_op {
                    CollectiveOperation::Reduce => SubgroupOp::Reduce(combine),
                    CollectiveOperation::InclusiveScan => SubgroupOp::InclusiveScan(combine),
                    CollectiveOperation::ExclusiveScan => SubgroupOp::ExclusiveScan(combine),
                };
                (result, self.across_wave(op, argument, None)?)
            }
            Statement::SubgroupBallotFindBit { order, argument, result } => {
                (result, vec![self.find_bit(order, argument)?])
            }
            _ => return self.refuse("this statement"),
        };
        let values = self.rounded(values, self.kind(result));
        self.define(result, Item::Values(values))
    }

    fn across_wave(&mut self, op: SubgroupOp, argument: Expr, lane: Option<Value>) -> Result<Vec<Value>> {
        let values = self.values(argument)?;
        Ok(values
            .iter()
            .map(|&value| self.b.push(Op::Subgroup(op), &[value, lane.unwrap_or(value)]))
            .collect())
    }

    /// `None` for the first active lane.
    fn source_lane(&mut self, mode: GatherMode) -> Result<Option<Value>> {
        let index = self.b.pure(Op::Input(Input::LocalIndex), &[]);
        let own = self.b.with_word(URem, index, self.request.plan.schedule.subgroup_size);
        let (op, from, operand) = match mode {
            GatherMode::BroadcastFirst => return Ok(None),
            GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) => return self.scalar(lane).map(Some),
            GatherMode::ShuffleDown(distance) => (IAdd, own, self.scalar(distance)?),
            GatherMode::ShuffleUp(distance) => (ISub, own, self.scalar(distance)?),
            GatherMode::ShuffleXor(mask) => (Xor, own, self.scalar(mask)?),
            GatherMode::QuadBroadcast(lane) => (IAdd, self.b.with_word(And, own, !3), self.scalar(lane)?),
            GatherMode::QuadSwap(direction) => (Xor, own, self.b.word(direction as u32 + 1)),
        };
        Ok(Some(self.b.binary(op, from, operand)))
    }

    fn find_bit(&mut self, order: BallotFindBitOrder, ballot: Expr) -> Result<Value> {
        let (words, b) = (self.values(ballot)?, &mut self.b);
        let mut found = b.word(TRUE);
        for step in 0..4u32 {
            let number = if order == BallotFindBitOrder::Lsb { 3 - step } else { step };
            let word = words[number as usize];
            let bit = match order {
                BallotFindBitOrder::Lsb => b.unary(TrailingZeros, word),
                BallotFindBitOrder::Msb => formula!(b, ISub(31u32, LeadingZeros(word))),
            };
            found = formula!(b, Select(IEq(word, 0u32), found, IAdd(bit, { 32 * number })));
        }
        Ok(found)
    }
}

fn combines(op: SubgroupOperation) -> [Combine; 3] {
    match op {
        SubgroupOperation::Add => [Combine::FAdd, Combine::IAdd, Combine::IAdd],
        SubgroupOperation::Mul => [Combine::FMul, Combine::IMul, Combine::IMul],
        SubgroupOperation::Min => [Combine::FMin, Combine::IMin, Combine::UMin],
        SubgroupOperation::Max => [Combine::FMax, Combine::IMax, Combine::UMax],
        SubgroupOperation::All | SubgroupOperation::And => [Combine::And; 3],
        SubgroupOperation::Any | SubgroupOperation::Or => [Combine::Or; 3],
        SubgroupOperation::Xor => [Combine::Xor; 3],
    }
}

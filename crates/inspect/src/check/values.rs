//! Values that are seldom meant: NaNs and infinities that are stored, and unsigned numbers below zero.

use std::rc::Rc;

use threadlens_cpu::{Access, At, Lanes, Place, SiteKind};
use threadlens_plan::{Finding, FindingKind, Form, Plan, counted, thousands};

use super::tally::{Judge, Now, Tallies, agreeing};

#[derive(Default)]
pub struct Values {
    /// The example's place and value.
    not_finite: Tallies<(String, f32)>,
    wrapped: Tallies<Wrap>,
}

struct Wrap {
    example: u32,
    /// Some value lies so far below zero that it is no slip, but a hash that is meant to wrap.
    is_hash: bool,
}

/// No array is long enough for a mistaken difference of indices to be lower.
const LOWEST_SLIP: i32 = -(1 << 27);

fn is_finite(word: u32) -> bool {
    f32::from_bits(word).is_finite()
}

impl Values {
    /// Shared memory is left out, where an infinity is the usual start of a search for the least.
    pub fn write(&mut self, now: &Now, plan: &Plan, access: &Access) {
        let Place::Resource(resource) = access.place else { return };
        let kept = match &plan.resources[resource].form {
            Form::Texture(texture) => texture.format.channels(),
            _ => usize::MAX,
        };
        for (&(offset, scalar), column) in access.what.scalars.iter().zip(access.values.iter()).take(kept) {
            let all_finite = || {
                column.varying().map_or(is_finite(column.get(0)), |words| {
                    words.iter().fold(true, |all, &word| all & is_finite(word))
                })
            };
            if !scalar.is_float() || all_finite() {
                continue;
            }
            let mut lanes = access.inside.iter().filter(|&lane| !is_finite(column.get(lane)));
            let Some(first) = lanes.next() else { continue };
            let memory = now.run.kernel.memory(access.place);
            let example = || {
                (
                    memory.path(access.addresses.get(first) + offset, scalar.size() as u32),
                    f32::from_bits(column.get(first)),
                )
            };
            self.not_finite.add(
                now,
                (access.at.site, access.at.first_thread + first),
                &memory.name,
                1 + lanes.count() as u32,
                example,
            );
        }
    }

    pub fn unsigned_wrap(&mut self, now: &Now, at: At, values: Lanes) {
        let Some(first) = at.lanes.iter().next() else { return };
        let fresh = || Wrap { example: values.get(first), is_hash: false };
        if let Some(wrap) =
            self.wrapped.add(now, (at.site, at.first_thread + first), &Rc::default(), at.lanes.len(), fresh)
        {
            wrap.is_hash |=
                at.lanes.iter().any(|lane| !(LOWEST_SLIP..0).contains(&values.get(lane).cast_signed()));
        }
    }

    pub fn findings(&self, judge: &Judge) -> impl Iterator<Item = Finding> {
        self.wrap_findings(judge).chain(self.not_finite_findings(judge))
    }

    fn not_finite_findings(&self, judge: &Judge) -> impl Iterator<Item = Finding> {
        self.not_finite.iter().map(|(name, tally)| {
            let ((path, value), witness) = (&tally.details, &tally.witness);
            let (spelled, causes) = match value.is_nan() {
                true => ("NaN", "0 / 0, `normalize` of a zero vector, or `sqrt`, `log` or `pow` of a negative number"),
                false => ("an infinity", "a division by zero, `log(0)`, or a value that grows without limit"),
            };
            let message = format!(
                "{} stored in `{name}` on {} {} not finite: thread {} puts {spelled} in `{path}`. Look for {causes}.",
                counted(tally.count, "value"),
                judge.line(witness),
                agreeing(tally.count, "is", "are"),
                witness.id(),
            );
            let doubt = judge.influences().doubt(judge.influences().value(witness.site()), witness);
            judge.finding(FindingKind::NotFinite, witness, message, doubt).about(name).counting(tally.count)
        })
    }

    fn wrap_findings(&self, judge: &Judge) -> impl Iterator<Item = Finding> {
        self.wrapped.iter().filter(|(_, tally)| !tally.details.is_hash).map(|(_, tally)| {
            let (word, witness) = (tally.details.example, &tally.witness);
            let (usage, advice) = match witness.site().kind {
                SiteKind::Remainder => ("in `%`", "The remainder is then wrong. Add the size before subtracting, as in `(i + n - 1) % n`."),
                _ => ("as an index", "Test for the edge before subtracting, or work with signed numbers and clamp."),
            };
            let message = format!(
                "{} below zero {} used {usage} on {}. An unsigned number cannot be negative: in thread {}, {} has become {}. {advice}",
                counted(tally.count, "value"),
                agreeing(tally.count, "is", "are"),
                judge.line(witness),
                witness.id(),
                word.cast_signed(),
                thousands(word),
            );
            let doubt = judge.influences().doubt(judge.influences().operands(witness.site()), witness);
            judge.finding(FindingKind::UnsignedWrap, witness, message, doubt).counting(tally.count)
        })
    }
}

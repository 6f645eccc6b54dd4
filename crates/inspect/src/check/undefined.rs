//! Reads of shared memory that nothing has written, in languages that do not zero it.
//!
//! A read is judged at the next barrier. If another thread wrote the word meanwhile, that is a race and
//! is reported as one, whichever of the two ran first.

use threadlens_cpu::{Access, AccessKind, Place, SiteId};
use threadlens_plan::{Finding, FindingKind, counted};

use super::tally::{Judge, Now, Tallies, agreeing};
use crate::kernel::Running;

/// A group that reads this often between two barriers has them judged early.
const MOST_PENDING: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Unwritten,
    /// Since the last barrier, by this thread alone.
    WrittenBy(u32),
    /// Since the last barrier, and only by atomics that built on what was there.
    Updated,
    Written,
}

struct Read {
    site: SiteId,
    thread: u32,
    place: usize,
    word: usize,
}

#[derive(Default)]
pub struct UndefinedReads {
    /// By shared variable. Empty for one that starts as zeros.
    words: Vec<Vec<Word>>,
    pending: Vec<Read>,
    has_recent_writes: bool,
    found: Tallies<String>,
}

impl UndefinedReads {
    pub fn begin_dispatch(&mut self, run: &Running) {
        let words = |(index, variable): (usize, &threadlens_cpu::SharedVariable)| {
            let is_undefined = run.kernel.memory(Place::Shared(index)).starts_undefined;
            vec![Word::Unwritten; if is_undefined { variable.ty.size as usize / 4 } else { 0 }]
        };
        self.words = run.kernel.info.shared.iter().enumerate().map(words).collect();
    }

    #[inline]
    pub fn access(&mut self, now: &Now, access: &Access) {
        if let Place::Shared(place) = access.place
            && !self.words[place].is_empty()
        {
            self.follow(place, access);
            if self.pending.len() > MOST_PENDING {
                self.judge_reads(now);
            }
        }
    }

    fn follow(&mut self, place: usize, access: &Access) {
        let (kind, words) = (access.what.kind, &mut self.words[place]);
        for lane in access.inside.iter() {
            let (thread, first) = (access.at.first_thread + lane, access.addresses.get(lane) as usize / 4);
            let Some(touched) = words.get_mut(first..first + access.what.size as usize / 4) else { continue };
            let unwritten = touched.iter().position(|word| matches!(word, Word::Unwritten | Word::Updated));
            if let Some(offset) = unwritten.filter(|_| kind.reads()) {
                self.pending.push(Read { site: access.at.site, thread, place, word: first + offset });
            }
            for word in touched.iter_mut().filter(|_| kind.writes()) {
                *word = match *word {
                    Word::Unwritten | Word::Updated if kind == AccessKind::AtomicUpdate => Word::Updated,
                    Word::Unwritten | Word::Updated => Word::WrittenBy(thread),
                    Word::WrittenBy(writer) if writer == thread => continue,
                    Word::WrittenBy(_) | Word::Written => Word::Written,
                };
            }
        }
        self.has_recent_writes |= kind.writes();
    }

    fn judge_reads(&mut self, now: &Now) {
        for Read { site, thread, place, word } in self.pending.drain(..) {
            let state = self.words[place][word];
            if matches!(state, Word::Unwritten | Word::Updated) || state == Word::WrittenBy(thread) {
                let memory = now.run.kernel.memory(Place::Shared(place));
                self.found.add(now, (site, thread), &memory.name, 1, || memory.path(word as u32 * 4, 4));
            }
        }
    }

    /// At a barrier.
    pub fn settle(&mut self, now: &Now) {
        self.judge_reads(now);
        if std::mem::take(&mut self.has_recent_writes) {
            self.words
                .iter_mut()
                .flatten()
                .filter(|word| **word != Word::Unwritten)
                .for_each(|word| *word = Word::Written);
        }
    }

    pub fn end_group(&mut self, now: &Now) {
        self.judge_reads(now);
        self.words.iter_mut().for_each(|words| words.fill(Word::Unwritten));
    }

    pub fn findings(&self, judge: &Judge) -> impl Iterator<Item = Finding> {
        self.found.iter().map(|(name, tally)| {
            let message = format!(
                "{} on {} {} memory that no thread has written: thread {} reads `{}`. `groupshared` memory starts with \
                 whatever was left in it. Write it first, then call `GroupMemoryBarrierWithGroupSync()`.",
                counted(tally.count, "read"),
                judge.line(&tally.witness),
                agreeing(tally.count, "takes", "take"),
                tally.witness.id(),
                tally.details
            );
            let (influences, kernel) = (judge.influences(), &tally.witness.run.kernel);
            // An unset count may have kept the threads from a write that was meant to come first.
            let is_write = |site: &&threadlens_cpu::Site| {
                matches!(&site.kind, threadlens_cpu::SiteKind::Access(access) if access.kind.writes() && access.place == tally.witness.access().and_then(|read| read.place))
            };
            let guards = kernel.info.sites.iter().filter(is_write).filter_map(|site| influences.statements_around(site.span).first().copied());
            let influence = guards.fold(influences.address(tally.witness.site()), |all, stmt| all | influences.control(stmt));
            let doubt = influences.doubt(influence, &tally.witness);
            judge.finding(FindingKind::Uninitialised, &tally.witness, message, doubt).about(name).counting(tally.count)
        })
    }
}

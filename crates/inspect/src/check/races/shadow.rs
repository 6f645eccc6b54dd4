//! Who has touched each word of one piece of memory, in a form that never grows with the number of threads.
//!
//! A word has a record for each line and kind of access. An access by an earlier group conflicts with
//! everything that follows, so it is kept. Otherwise only the latest barrier interval matters, and two of
//! its threads are enough: one of them must differ from whichever thread comes next. So the same conflicts
//! are found in whatever order the threads run.

use threadlens_cpu::LaneSet;

/// Counts the groups begun and the barriers passed in a dispatch.
pub type Stamp = u32;

const NOBODY: u16 = u16::MAX;

#[derive(Clone, Copy)]
pub struct Record {
    next: u32,
    pub thread: u32,
    pub stamp: Stamp,
    /// A digest of what was stored.
    value: u32,
    /// Which of the memory's sites.
    pub site: u16,
    /// How far another thread of the same group and interval is from the group's first, in the low bits.
    second: Second,
}

/// A local index, and whether values have differed within the interval and within the dispatch.
#[derive(Clone, Copy)]
struct Second(u16);

impl Second {
    const INDEX: u16 = NOBODY >> 2;
    const VARIES_NOW: u16 = 1 << 14;
    const VARIES_EVER: u16 = 1 << 15;

    fn index(self) -> Option<u32> {
        Some(self.0 & Self::INDEX).filter(|&index| index != Self::INDEX).map(u32::from)
    }
}

/// What decides whether two sites conflict.
#[derive(Clone, Copy)]
pub struct Class {
    /// The same for all sites of one line and kind.
    pub point: u32,
    pub writes: bool,
    /// Its role's bit, and those of the roles that it conflicts with.
    pub role: u8,
    pub opponents: u8,
}

/// The access that is being made, as far as it is the same for a whole wave.
#[derive(Clone, Copy)]
pub struct Visit {
    pub site: u16,
    pub stamp: Stamp,
    /// Earlier stamps are those of other groups.
    pub group_began: Stamp,
    /// Earlier accesses by this group are ordered before this one.
    pub interval_began: Stamp,
    pub group_first_thread: u32,
    /// That of lane 0.
    pub first_thread: u32,
}

/// The words that one access touches, one in each lane.
pub struct Words<'a> {
    pub lanes: LaneSet,
    pub addresses: &'a [u32],
    /// Added to each address, which is then shifted right.
    pub offset: u32,
    pub shift: u32,
    pub values: &'a [u32],
}

pub struct Conflict {
    pub lane: u32,
    pub earlier: Record,
    pub other_thread: u32,
    pub crosses_groups: bool,
    /// Meaningful where both write.
    pub values_differ: bool,
}

#[derive(Default)]
pub struct Shadow {
    /// By word: its latest record. Records count from `forgotten + 1`, so forgetting clears nothing.
    heads: Vec<u32>,
    records: Vec<Record>,
    forgotten: u32,
}

impl Shadow {
    pub fn forget(&mut self) {
        self.forgotten += self.records.len() as u32;
        self.records.clear();
        if self.forgotten > u32::MAX / 2 {
            self.forgotten = 0;
            self.heads.fill(0);
        }
    }

    pub fn bytes(&self) -> usize {
        self.heads.capacity() * size_of::<u32>() + self.records.capacity() * size_of::<Record>()
    }

    /// Makes room for `words` words, taking at most `spare` further bytes.
    pub fn cover(&mut self, words: usize, spare: usize) {
        let length = words.min(self.heads.len() + spare / size_of::<u32>());
        if length > self.heads.len() {
            *self = Self { heads: vec![0; length], ..Self::default() };
        }
    }

    #[inline]
    pub fn has_room(&self, records: usize) -> bool {
        self.records.capacity() - self.records.len() >= records
    }

    /// Moving the records needs their old bytes and their new ones at once, and both count against `spare`.
    pub fn grow(&mut self, records: usize, sites: usize, spare: usize) {
        let wanted = (self.records.len() + records)
            .max(2 * self.records.capacity())
            .max((self.heads.len() * sites.min(2)).min(1 << 22));
        let capacity = wanted.min(spare / size_of::<Record>());
        self.records.reserve_exact(capacity.saturating_sub(self.records.len()));
    }

    /// Notes a wave's access, and lists the earlier ones that it races with. `false` if some had no room.
    pub fn touch(
        &mut self,
        classes: &[Class],
        visit: &Visit,
        words: &Words,
        conflicts: &mut Vec<Conflict>,
    ) -> bool {
        let (forgotten, mut has_fitted) = (self.forgotten, true);
        for run in words.lanes.runs() {
            let lanes = run.start as usize..run.end as usize;
            for ((lane, &address), &value) in
                run.zip(&words.addresses[lanes.clone()]).zip(&words.values[lanes])
            {
                let (word, thread) = (
                    ((address + words.offset) >> words.shift) as usize,
                    visit.first_thread.wrapping_add(lane),
                );
                let Some(&head) = self.heads.get(word) else {
                    has_fitted = false;
                    continue;
                };
                if head > forgotten && self.compare(classes, visit, head, thread, value, conflicts) {
                    continue;
                }
                if self.records.len() == self.records.capacity() {
                    has_fitted = false;
                    continue;
                }
                self.records.push(Record {
                    next: head,
                    thread,
                    stamp: visit.stamp,
                    value,
                    site: visit.site,
                    second: Second(Second::INDEX),
                });
                self.heads[word] = forgotten + self.records.len() as u32;
            }
        }
        has_fitted
    }

    /// Whether one of the word's records now stands for this access too.
    #[inline]
    fn compare(
        &mut self,
        classes: &[Class],
        visit: &Visit,
        mut next: u32,
        thread: u32,
        value: u32,
        conflicts: &mut Vec<Conflict>,
    ) -> bool {
        let (own, mut is_recorded) = (classes[usize::from(visit.site)], false);
        while next > self.forgotten {
            let record = &mut self.records[(next - self.forgotten - 1) as usize];
            let theirs = classes[usize::from(record.site)];
            let crosses_groups = record.stamp < visit.group_began;
            let is_concurrent = crosses_groups || record.stamp >= visit.interval_began;
            if is_concurrent && own.opponents & theirs.role != 0 {
                let second = record.second.index().map(|index| visit.group_first_thread.wrapping_add(index));
                if let Some(other_thread) = Some(record.thread).filter(|&first| first != thread).or(second) {
                    let varies = if crosses_groups { Second::VARIES_EVER } else { Second::VARIES_NOW };
                    let values_differ = record.value != value || record.second.0 & varies != 0;
                    conflicts.push(Conflict {
                        lane: thread.wrapping_sub(visit.first_thread),
                        earlier: *record,
                        other_thread,
                        crosses_groups,
                        values_differ,
                    });
                }
            }
            if theirs.point == own.point {
                is_recorded = true;
                record.absorb(visit, thread, value, is_concurrent);
            }
            next = record.next;
        }
        is_recorded
    }
}

impl Record {
    #[inline]
    fn absorb(&mut self, visit: &Visit, thread: u32, value: u32, is_concurrent: bool) {
        if self.value != value {
            self.second.0 |= Second::VARIES_NOW | Second::VARIES_EVER;
        }
        if !is_concurrent {
            let second = Second(self.second.0 & Second::VARIES_EVER | Second::INDEX);
            *self = Self { next: self.next, thread, stamp: visit.stamp, value, site: visit.site, second };
        } else if self.stamp >= visit.group_began && self.thread != thread {
            self.second.0 =
                self.second.0 & !Second::INDEX | thread.wrapping_sub(visit.group_first_thread) as u16;
        }
    }
}

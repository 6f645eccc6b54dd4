//! Every access to one texel or element.
//!
//! One run logs all accesses of the frame, after which any cell's history is a search. Where they are too
//! many to keep, another run logs those of the cell's neighbourhood, or failing that of the cell alone.

use std::ops::Range;

use threadlens_cpu::{Access, Attend, Dispatch, Observer, Place, Probes};
use threadlens_plan::ResourceId;
use threadlens_plan::inspection::Touches;

use super::{Event, MOST_SCALARS, access_at, count, origin};
use crate::job::{Delay, Job, Latest, Poll};
use crate::kernel::Running;
use crate::memory::Memory;
use crate::subject::{Kernels, Subject};

/// 64 MB, which holds a store to each texel of 1920 × 1080.
const MOST_WORDS: usize = 1 << 24;

/// How many neighbourhoods a resource has.
const NEIGHBOURHOODS: u64 = 8;

/// A slot, and bytes within it.
type Target = (usize, Range<u32>);

#[derive(Default)]
pub struct Histories([Latest<Option<Target>, Job<Log>>; 3]);

struct Log {
    kernels: Kernels,
    only: Option<Target>,
    runs: Vec<Running>,
    entries: Vec<Entry>,
    /// For each lane of each entry: the thread's number, the address and the values.
    words: Vec<u32>,
    has_overflowed: bool,
}

/// One wave's access.
struct Entry {
    run: u32,
    site: u32,
    slot: u32,
    /// All that its lanes touched lies within these.
    bytes: Range<u32>,
    words: Range<u32>,
    words_a_lane: u32,
}

fn overlap(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Histories {
    pub fn of(&mut self, subject: &Subject, resource: ResourceId, cell: u64) -> Poll<Touches> {
        let plan = &subject.source.plan;
        let memory = Memory::of_resource(plan, resource);
        let slot = subject.begin_plainly().playhead().slot(origin(plan, resource));
        let around = |cells: u64| {
            let first = cell - cell % cells;
            let bytes = plan.resources[resource].form.cell_bytes(first..first + cells);
            (slot, bytes.start as u32..bytes.end as u32)
        };
        let widths = [None, Some(around(u64::from(memory.cells).div_ceil(NEIGHBOURHOODS))), Some(around(1))];
        for (latest, only) in self.0.iter_mut().zip(widths) {
            let job = latest.get(only.clone(), || {
                Ok(Job::new(subject.begin(Probes::CHECKS)?, Log::new(subject, only)))
            })?;
            if let log @ Log { has_overflowed: false, .. } = job.complete()? {
                return Ok(log.search(&around(1), memory.cell_name(cell as u32)));
            }
        }
        Err(Delay::Unavailable("Threads touch this one too often to list.".to_owned()))
    }
}

impl Log {
    fn new(subject: &Subject, only: Option<Target>) -> Self {
        Self {
            kernels: subject.kernels(Probes::CHECKS),
            only,
            runs: Vec::new(),
            entries: Vec::new(),
            words: Vec::new(),
            has_overflowed: false,
        }
    }

    fn search(&self, (slot, bytes): &Target, subject: String) -> Touches {
        let mut touches = Touches { subject, ..Touches::default() };
        for entry in
            self.entries.iter().filter(|entry| entry.slot as usize == *slot && overlap(&entry.bytes, bytes))
        {
            let (run, site) = (&self.runs[entry.run as usize], entry.site as usize);
            let Some(access) = access_at(run, site) else { continue };
            for lane in self.words[entry.words.start as usize..entry.words.end as usize]
                .chunks_exact(entry.words_a_lane as usize)
            {
                if overlap(&(lane[1]..lane[1] + access.size), bytes) && count(&mut touches, access.kind) {
                    let event = Event {
                        run,
                        site,
                        thread: run.numbered(lane[0]),
                        address: lane[1],
                        words: &lane[2..],
                    };
                    touches.listed.extend(event.describe(&self.kernels.source.plan));
                }
            }
        }
        touches
    }
}

impl Observer for Log {
    fn dispatch_began(&mut self, dispatch: &Dispatch) -> Attend {
        let plan = &self.kernels.source.plan;
        let uses = &plan.entry(&plan.passes[dispatch.pass]).uses;
        if self
            .only
            .as_ref()
            .is_some_and(|(slot, _)| uses.iter().all(|used| dispatch.slots[used.resource] != *slot))
        {
            return Attend::Unobserved;
        }
        self.runs.push(self.kernels.enter(dispatch));
        Attend::All
    }

    fn group_began(&mut self, group: [u32; 3]) {
        self.runs.last_mut().into_iter().for_each(|run| run.enter_group(group));
    }

    fn access(&mut self, access: &Access) {
        let (Place::Resource(resource), Some(run)) = (access.place, self.runs.last()) else { return };
        let (slot, start, values) =
            (run.slots[resource], self.words.len(), access.values.len().min(MOST_SCALARS));
        if self.has_overflowed || self.only.as_ref().is_some_and(|(only, _)| *only != slot) {
            return;
        }
        if start + self.entries.len() * size_of::<Entry>() / 4 + access.inside.len() as usize * (2 + values)
            > MOST_WORDS
        {
            (self.entries, self.words, self.has_overflowed) = (Vec::new(), Vec::new(), true);
            return;
        }
        // Doubling a large log again and again would leave gaps that wasm's memory never gives back.
        if start > MOST_WORDS / 8 {
            self.words.reserve_exact(MOST_WORDS - start);
        }
        let (mut low, mut high) = (u32::MAX, 0);
        for lane in access.inside.iter() {
            let address = access.addresses.get(lane);
            if self
                .only
                .as_ref()
                .is_none_or(|(_, bytes)| overlap(bytes, &(address..address + access.what.size)))
            {
                (low, high) = (low.min(address), high.max(address + access.what.size));
                self.words.extend([run.number(access.at).wrapping_add(lane), address]);
                self.words.extend(access.values.iter().take(values).map(|column| column.get(lane)));
            }
        }
        if self.words.len() > start {
            self.entries.push(Entry {
                run: self.runs.len() as u32 - 1,
                site: access.at.site as u32,
                slot: slot as u32,
                bytes: low..high,
                words: start as u32..self.words.len() as u32,
                words_a_lane: 2 + values as u32,
            });
        }
    }

    fn wants_pause(&mut self) -> bool {
        self.has_overflowed
    }
}

//! All that one thread reads and writes, from a run of its group.

use std::collections::BTreeMap;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use threadlens_cpu::{Access, At, Observer, OutOfRange};
use threadlens_plan::ThreadRef;
use threadlens_plan::inspection::{Area, Footprint, Touch, Touches};

use super::{Event, MOST_SCALARS, count};
use crate::group::GroupStart;
use crate::job::Job;
use crate::kernel::{Running, touch_kind};
use crate::subject::Source;

pub struct Follower {
    source: Rc<Source>,
    run: Running,
    thread: ThreadRef,
    index: u32,
    touches: Touches,
    /// By memory: the cells read, and those written.
    cells: BTreeMap<usize, [FixedBitSet; 2]>,
    has_ended: bool,
}

impl Follower {
    pub fn start(source: &Rc<Source>, start: &GroupStart, thread: ThreadRef) -> Job<Self> {
        let (run, subject) = (start.run.clone(), format!("Thread {}", start.run.id(thread.thread)));
        let follower = Self {
            source: source.clone(),
            index: run.launch.local_index(thread.thread),
            run,
            thread,
            touches: Touches { subject, ..Touches::default() },
            cells: BTreeMap::new(),
            has_ended: false,
        };
        Job::new(start.cpu.clone(), follower)
    }

    /// `final_slot` gives the slot that a resource's name means once the frame is over, as in the picture.
    pub fn footprint(&self, final_slot: impl Fn(usize) -> usize) -> Footprint {
        let on_screen = |resource: usize| {
            (0..self.run.slots.len())
                .find(|&named| final_slot(named) == self.run.slots[resource])
                .unwrap_or(resource)
        };
        let area = |(&index, cells): (&usize, &[FixedBitSet; 2])| {
            let memory = &self.run.kernel.memories[index];
            let [read, written] =
                cells.each_ref().map(|cells| cells.ones().map(|cell| cell as u32).collect());
            Area {
                name: memory.name.to_string(),
                resource: memory.resource.map(on_screen),
                extent: memory.extent,
                read,
                written,
            }
        };
        let mut touches = self.touches.clone();
        touches
            .listed
            .iter_mut()
            .filter_map(|touch| touch.cell.as_mut())
            .for_each(|(resource, _)| *resource = on_screen(*resource));
        Footprint { touches, areas: self.cells.iter().map(area).collect() }
    }

    fn lane(&self, at: At) -> Option<u32> {
        self.index.checked_sub(at.first_thread).filter(|&lane| at.lanes.contains(lane))
    }
}

impl Observer for Follower {
    fn access(&mut self, access: &Access) {
        let Some(lane) = self.lane(access.at).filter(|&lane| access.inside.contains(lane)) else { return };
        let (address, kind, memory) =
            (access.addresses.get(lane), access.what.kind, self.run.kernel.memory(access.place));
        let sets = self.cells.entry(self.run.kernel.index_of(access.place)).or_default();
        for (set, _) in sets.iter_mut().zip([kind.reads(), kind.writes()]).filter(|&(_, applies)| applies) {
            memory.cells_of(address, access.what.size).for_each(|cell| set.grow_and_insert(cell as usize));
        }
        if count(&mut self.touches, kind) {
            let words: Vec<_> =
                access.values.iter().take(MOST_SCALARS).map(|column| column.get(lane)).collect();
            let event =
                Event { run: &self.run, site: access.at.site, thread: self.thread, address, words: &words };
            self.touches.listed.extend(event.describe(&self.source.plan));
        }
    }

    fn out_of_range(&mut self, event: &OutOfRange) {
        let Some((lane, place)) = self.lane(event.at).zip(event.what.place) else { return };
        if count(&mut self.touches, event.what.kind) {
            let memory = self.run.kernel.memory(place);
            let axes = if memory.ty.is_none() && memory.extent[2] == 1 { 2 } else { 3 };
            let spell = |word: u32| {
                if event.what.has_signed_index { word.cast_signed().to_string() } else { word.to_string() }
            };
            let index = event
                .indices
                .iter()
                .take(axes)
                .map(|column| spell(column.get(lane)))
                .collect::<Vec<_>>()
                .join(", ");
            self.touches.listed.push(Touch {
                kind: touch_kind(event.what.kind),
                thread: self.thread,
                id: self.run.id(self.thread.thread),
                span: self.run.kernel.site(event.at.site).source.unwrap_or_default(),
                place: if memory.ty.is_some() {
                    format!("{}[{index}]", memory.name)
                } else {
                    format!("{}({index})", memory.name)
                },
                cell: None,
                value: "out of bounds".to_owned(),
            });
        }
    }

    fn group_ended(&mut self) {
        self.has_ended = true;
    }

    fn wants_pause(&mut self) -> bool {
        self.has_ended
    }
}

//! Races: two threads touch one word, their roles conflict, and nothing orders them.
//!
//! Only a barrier for that kind of memory orders two threads of a group, and nothing orders two groups.

mod report;
mod roles;
mod shadow;

use std::collections::BTreeMap;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use threadlens_cpu::{Access, AccessSite, Lanes, Place, SiteId, SiteKind, Spaces};
use threadlens_plan::Scalar;

use self::roles::{Role, roles};
use self::shadow::{Class, Conflict, Shadow, Stamp, Visit, Words};
use super::tally::{Now, Witness};
use crate::kernel::{Kernel, Running};
use crate::memory::{Memory, Space};

/// For all shadows together.
const MOST_BYTES: usize = 256 << 20;
/// Each pair of lines keeps a bit for each element, and more pairs than this would tell nobody more.
const MOST_RACES: usize = 200;

#[derive(Default)]
pub struct Races {
    /// By [`Kernel::index_of`].
    tracked: Vec<Tracked>,
    /// By site: its position among those of its memory.
    site_numbers: Vec<u16>,
    kernel: Rc<Kernel>,
    clock: Clock,
    found: Found,
    left_out: Option<Rc<str>>,
    /// Room to work in: addresses, digests and conflicts.
    scratch: (Vec<u32>, Vec<u32>, Vec<Conflict>),
}

/// One memory in the running kernel. It has no sites where it cannot be raced on.
#[derive(Default)]
struct Tracked {
    shadow: Shadow,
    sites: Vec<SiteId>,
    classes: Vec<Class>,
    /// From an address to a word.
    shift: u32,
    /// Every site takes the same number of bytes, so two accesses are the same or do not overlap, and each
    /// can be one word. Otherwise each scalar is.
    is_whole: bool,
}

#[derive(Default)]
struct Clock {
    stamp: Stamp,
    group_began: Stamp,
    /// By [`Space`].
    interval_began: [Stamp; 3],
    last_barrier: Option<SiteId>,
    /// By [`Space`]: a fence since the last barrier.
    fences: [Option<SiteId>; 3],
}

#[derive(Default)]
struct Found {
    races: Vec<Race>,
    by_lines: BTreeMap<(Rc<str>, [u32; 2]), usize>,
    /// A racy access tends to meet the same site again.
    recent: Option<([SiteId; 2], usize)>,
}

/// All conflicts between two lines over one memory.
struct Race {
    memory: Rc<Memory>,
    elements: FixedBitSet,
    /// The first conflict that can do harm, or else the first.
    example: Example,
    is_harmful: bool,
    has_two_writers: bool,
    has_reader: bool,
    is_within_group: bool,
    crosses_groups: bool,
}

struct Example {
    accesses: [Witness; 2],
    path: String,
    /// A barrier of the wrong kind that lay between the two, or a fence that may have been meant to.
    barrier: Option<SiteId>,
    fence: Option<SiteId>,
}

const SPACES: [Space; 3] = [Space::Shared, Space::Buffer, Space::Texture];

impl Races {
    pub fn begin_dispatch(&mut self, run: &Running, wgsl: &str) {
        self.tracked.iter_mut().for_each(|tracked| tracked.shadow.forget());
        (self.clock, self.found.recent) = (Clock::default(), None);
        if !Rc::ptr_eq(&self.kernel, &run.kernel) {
            self.kernel = run.kernel.clone();
            self.classify_sites(wgsl);
            self.make_room();
        }
    }

    fn classify_sites(&mut self, wgsl: &str) {
        let kernel = &self.kernel;
        let mut sites = vec![Vec::new(); kernel.memories.len()];
        self.site_numbers = vec![0; kernel.info.sites.len()];
        for (id, site) in kernel.info.sites.iter().enumerate() {
            if let SiteKind::Access(access @ AccessSite { place: Some(place), .. }) = &site.kind {
                let own = &mut sites[kernel.index_of(*place)];
                self.site_numbers[id] = own.len() as u16;
                own.push((id, access));
            }
        }
        self.tracked.resize_with(sites.len(), Tracked::default);
        for (tracked, sites) in self.tracked.iter_mut().zip(&sites) {
            *tracked =
                Tracked::new(kernel, wgsl, sites, std::mem::take(&mut tracked.shadow)).unwrap_or_default();
        }
    }

    fn make_room(&mut self) {
        for (index, memory) in self.kernel.memories.iter().enumerate() {
            let bytes = memory
                .ty
                .as_ref()
                .map_or(memory.cells as usize * memory.stride as usize, |ty| ty.size as usize);
            let spare = self.spare_bytes() / 2;
            let tracked = &mut self.tracked[index];
            if !tracked.sites.is_empty() {
                tracked.shadow.cover((bytes >> tracked.shift) + 1, spare);
            }
        }
    }

    fn spare_bytes(&self) -> usize {
        MOST_BYTES.saturating_sub(self.tracked.iter().map(|tracked| tracked.shadow.bytes()).sum())
    }

    /// Frees the shadows, once there will be no more events.
    pub fn release(&mut self) {
        self.tracked.clear();
    }

    pub fn are_groups_apart(&self) -> bool {
        let races = &self.found.races;
        self.left_out.is_none()
            && races.len() < MOST_RACES
            && !races.iter().any(|race| race.crosses_groups && race.has_reader)
    }

    /// A memory of which some accesses could not be recorded.
    pub fn left_out(&self) -> Option<&str> {
        self.left_out.as_deref()
    }

    pub fn begin_group(&mut self) {
        let stamp = self.clock.stamp.saturating_add(1);
        self.clock = Clock { stamp, group_began: stamp, interval_began: [stamp; 3], ..Clock::default() };
        self.forget_shared();
    }

    /// A fence takes effect at the next barrier, which supplies the waiting that it lacks.
    pub fn fence(&mut self, site: SiteId, spaces: Spaces) {
        SPACES
            .into_iter()
            .filter(|space| space.is_among(spaces))
            .for_each(|space| self.clock.fences[space as usize] = Some(site));
    }

    pub fn barrier(&mut self, site: SiteId, spaces: Spaces) {
        let clock = &mut self.clock;
        (clock.stamp, clock.last_barrier) = (clock.stamp.saturating_add(1), Some(site));
        for space in SPACES {
            if clock.fences[space as usize].take().is_some() || space.is_among(spaces) {
                clock.interval_began[space as usize] = clock.stamp;
            }
        }
        if clock.interval_began[Space::Shared as usize] == clock.stamp {
            self.forget_shared();
        }
    }

    /// No other group sees shared memory, so nothing before a barrier can matter again.
    fn forget_shared(&mut self) {
        let first = self.kernel.index_of(Place::Shared(0));
        self.tracked[first..].iter_mut().for_each(|tracked| tracked.shadow.forget());
    }

    pub fn access(&mut self, now: &Now, access: &Access) {
        let index = self.kernel.index_of(access.place);
        if self.tracked[index].sites.is_empty() {
            return;
        }
        let most_records = access.inside.len() as usize
            * if self.tracked[index].is_whole { 1 } else { access.what.scalars.len() };
        if !self.tracked[index].shadow.has_room(most_records) {
            let spare = self.spare_bytes();
            let Tracked { shadow, sites, .. } = &mut self.tracked[index];
            shadow.grow(most_records, sites.len(), spare);
        }
        let (memory, clock) = (&self.kernel.memories[index], &self.clock);
        let visit = Visit {
            site: self.site_numbers[access.at.site],
            stamp: clock.stamp,
            group_began: clock.group_began,
            interval_began: clock.interval_began[memory.space as usize],
            group_first_thread: now.run.first_number,
            first_thread: now.run.number(access.at),
        };
        let Tracked { shadow, sites, classes, shift, is_whole } = &mut self.tracked[index];
        let (same_addresses, digests, conflicts) = &mut self.scratch;
        let lanes = (u128::BITS - access.inside.0.leading_zeros()) as usize;
        let addresses = access.addresses.varying().unwrap_or_else(|| {
            same_addresses.clear();
            same_addresses.resize(lanes, access.addresses.get(0));
            same_addresses
        });
        let count = if *is_whole || access.what.kind.is_atomic() { 1 } else { access.what.scalars.len() };
        for part in (0..count).filter(|&part| access.what.is_idle.get(part) != Some(&true)) {
            let (offset, size) = if *is_whole {
                (0, access.what.size)
            } else {
                (access.what.scalars[part].0, access.what.scalars[part].1.size() as u32)
            };
            let columns = if *is_whole { 0..access.values.len() } else { part..part + 1 };
            let values = match access.values.get(part).and_then(Lanes::varying) {
                // Nothing compares what is read.
                _ if !access.what.kind.writes() => addresses,
                Some(values) if columns.len() == 1 => values,
                _ => digest(digests, lanes, columns.filter_map(|column| access.values.get(column))),
            };
            if !shadow.touch(
                classes,
                &visit,
                &Words { lanes: access.inside, addresses, offset, shift: *shift, values },
                conflicts,
            ) {
                self.left_out = Some(memory.name.clone());
            }
            for conflict in conflicts.drain(..) {
                let (theirs, own) = (usize::from(conflict.earlier.site), usize::from(visit.site));
                let meeting = Meeting {
                    sites: [sites[theirs], sites[own]],
                    local_index: access.at.first_thread + conflict.lane,
                    address: addresses[conflict.lane as usize] + offset,
                    size,
                    both_write: classes[theirs].writes && classes[own].writes,
                };
                self.found.add(now, clock, memory, &meeting, &conflict);
            }
        }
    }
}

/// Folds each lane's scalars into one word. A single scalar is its own digest.
fn digest<'a, 'v>(
    digests: &'a mut Vec<u32>,
    lanes: usize,
    columns: impl Iterator<Item = Lanes<'v>>,
) -> &'a [u32] {
    let mix = |digest: &mut u32, word: u32| *digest = digest.wrapping_mul(0x9e37_79b1).rotate_left(15) ^ word;
    digests.clear();
    digests.resize(lanes, 0);
    for column in columns {
        match column.varying() {
            Some(words) => digests.iter_mut().zip(words).for_each(|(digest, &word)| mix(digest, word)),
            None => digests.iter_mut().for_each(|digest| mix(digest, column.get(0))),
        }
    }
    digests
}

impl Tracked {
    /// `None` where no two of the sites conflict.
    fn new(kernel: &Kernel, wgsl: &str, sites: &[(SiteId, &AccessSite)], shadow: Shadow) -> Option<Self> {
        let class = |(&(site, access), role): (&(SiteId, &AccessSite), Role)| Class {
            point: kernel.lines[site] << 8 | u32::from(role.bit()),
            writes: access.kind.writes(),
            role: role.bit(),
            opponents: role.opponents(),
        };
        let classes: Vec<_> = sites.iter().zip(roles(kernel, wgsl, sites)).map(class).collect();
        let present = classes.iter().fold(0, |all, class| all | class.role);
        classes.iter().find(|class| class.opponents & present != 0)?;
        let size = sites[0].1.size.max(1);
        let has_halves =
            sites.iter().flat_map(|(_, access)| &access.scalars).any(|&(_, scalar)| scalar == Scalar::F16);
        let is_whole = sites.iter().all(|(_, access)| access.size == size && access.is_idle.is_empty());
        let shift = if is_whole { size.ilog2() } else { 2 - u32::from(has_halves) };
        Some(Self { shadow, sites: sites.iter().map(|&(site, _)| site).collect(), classes, shift, is_whole })
    }
}

/// The later of two accesses that conflict.
struct Meeting {
    /// The earlier's, then its own.
    sites: [SiteId; 2],
    local_index: u32,
    address: u32,
    size: u32,
    both_write: bool,
}

impl Found {
    #[inline(never)]
    fn add(&mut self, now: &Now, clock: &Clock, memory: &Rc<Memory>, meeting: &Meeting, conflict: &Conflict) {
        let example = || {
            let later = now.witness(meeting.sites[1], meeting.local_index);
            let earlier = Witness {
                site: meeting.sites[0],
                thread: now.run.numbered(conflict.other_thread),
                ..later.clone()
            };
            Example {
                accesses: [earlier, later],
                path: memory.path(meeting.address, meeting.size),
                barrier: clock.last_barrier.filter(|_| conflict.earlier.stamp < clock.stamp),
                fence: clock.fences[memory.space as usize],
            }
        };
        let Some(race) = self.race(now, memory, meeting.sites, &example) else { return };
        let is_harmful = !meeting.both_write || conflict.values_differ;
        if race.example.accesses[0].frame != now.frame {
            if race.is_harmful || !is_harmful {
                return;
            }
            race.elements.clear();
        }
        if is_harmful && !race.is_harmful {
            (race.example, race.is_harmful) = (example(), true);
        }
        let cells = memory.cells_of(meeting.address, meeting.size);
        // A field beside the array counts as an element of its own.
        let beside = cells.is_empty().then(|| memory.cells + meeting.address / 4);
        cells.chain(beside).for_each(|element| race.elements.grow_and_insert(element as usize));
        race.has_two_writers |= meeting.both_write;
        race.has_reader |= !meeting.both_write;
        race.is_within_group |= !conflict.crosses_groups;
        race.crosses_groups |= conflict.crosses_groups;
    }

    fn race(
        &mut self,
        now: &Now,
        memory: &Rc<Memory>,
        sites: [SiteId; 2],
        example: &dyn Fn() -> Example,
    ) -> Option<&mut Race> {
        if self.recent.is_none_or(|(recent, _)| recent != sites) {
            let mut lines = sites.map(|site| now.run.kernel.lines[site]);
            lines.sort_unstable();
            let index = *self.by_lines.entry((memory.name.clone(), lines)).or_insert(self.races.len());
            if index == self.races.len() && index < MOST_RACES {
                self.races.push(Race {
                    memory: memory.clone(),
                    elements: FixedBitSet::with_capacity(memory.cells as usize),
                    example: example(),
                    is_harmful: false,
                    has_two_writers: false,
                    has_reader: false,
                    is_within_group: false,
                    crosses_groups: false,
                });
            }
            self.recent = Some((sites, index));
        }
        self.races.get_mut(self.recent?.1)
    }
}

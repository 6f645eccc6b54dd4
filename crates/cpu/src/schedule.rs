//! One dispatch under way: the order of its groups, and the turns that a group's waves take.

use std::array::from_fn;
use std::ops::Range;
use std::rc::Rc;

use threadlens_plan::sketch::Order;
use threadlens_plan::{Launch, Thread, flatten, unflatten, volume};

use crate::ir::Input;
use crate::machine::{Batch, Bytes, Chunk, LoopEnd, Memories, PADDING, Program, Stop};
use crate::{Observer, SiteId, SiteKind, TurnEnd};

/// The work, in about nanoseconds, of starting a batch or of giving it a turn.
const TURN_COST: u64 = 20;
/// A run that has used up its patience goes on for this fraction of it, to see which loop is to blame.
const PROBATION: u64 = 64;

/// What a dispatch needs of the engine while it runs.
pub struct Context<'a, 'o> {
    pub slots: &'a mut [Bytes],
    pub observer: Option<&'a mut (dyn Observer + 'o)>,
    /// The work left in this slice.
    pub fuel: u64,
    /// The work that may pass without any batch finishing.
    pub patience: u64,
}

pub enum Outcome {
    Finished,
    OutOfFuel,
    Paused,
    Stopped(Fault),
}

/// `thread` counts as [`Run::thread`] does.
pub enum Fault {
    Endless { culprit: LoopEnd, thread: u32 },
    Divergent { site: SiteId, arrived: u32, thread: u32 },
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    BetweenGroups,
    BetweenTurns,
    /// Of this batch.
    InTurn(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ready,
    AtBarrier(SiteId),
    Finished,
}

#[derive(Clone)]
pub struct Run {
    pub program: Rc<Program>,
    pub launch: Launch,
    pub is_observed: bool,
    /// The first of the groups that are running.
    pub group: [u32; 3],
    /// They hold one group between them, or there is one, which holds a tile of groups.
    pub batches: Vec<Batch>,
    pub shared: Vec<u8>,
    states: Vec<State>,
    bindings: Rc<[usize]>,
    order: Order,
    /// The groups that start together, which are neighbours in flat order.
    tile: [u32; 3],
    tiles: [u32; 3],
    remaining: Range<u64>,
    stage: Stage,
    /// The turns taken since the last barrier, and the barriers passed in the whole dispatch.
    turns: u64,
    barriers: u64,
    /// The work since a batch last finished.
    stalled: u64,
    /// The outermost loop that has turned since patience ran out.
    suspect: Option<LoopEnd>,
}

impl Run {
    pub fn new(
        program: Rc<Program>,
        launch: Launch,
        bindings: Rc<[usize]>,
        order: Order,
        slots: &mut [Bytes],
    ) -> Self {
        let mut room = program.groups;
        let tile = launch.groups.map(|groups| {
            let taken = room.min(groups).max(1);
            room = if taken == groups { room / taken } else { 1 };
            taken
        });
        let tiles = from_fn(|axis| launch.groups[axis].div_ceil(tile[axis]));
        let mut run = Self {
            shared: vec![0; program.shared_bytes + PADDING],
            program,
            launch,
            is_observed: false,
            group: [0; 3],
            batches: Vec::new(),
            states: Vec::new(),
            bindings,
            order,
            tile,
            tiles,
            remaining: 0..volume(tiles) as u64,
            stage: Stage::BetweenGroups,
            turns: 0,
            barriers: 0,
            stalled: 0,
            suspect: None,
        };
        for first_thread in (0..run.threads()).step_by(run.program.lanes as usize) {
            let batch = run.prepare_batch(first_thread, slots);
            run.batches.push(batch);
            run.states.push(State::Finished);
        }
        run
    }

    /// Leaves out every group but this one. The code must be observed, so that a tile is one group.
    pub fn keep_only(&mut self, group: [u32; 3]) {
        let index = flatten(group, self.tiles);
        let exists = (0..3).all(|axis| group[axis] < self.tiles[axis]);
        let mut places = self.remaining.clone();
        let place = match self.order {
            _ if !exists => None,
            Order::Forward => Some(index),
            _ => places.find(|&place| permute(self.order, place, self.remaining.end, 0) == index),
        };
        self.remaining = place.map_or(0..0, |place| place..place + 1);
    }

    /// The work that setting it up took.
    pub fn setup_cost(&self) -> u64 {
        (self.batches.len() * (self.program.chunk_count + self.program.prologue.len() + 100) * 4) as u64
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        let started = self.remaining.start.saturating_sub(u64::from(self.stage != Stage::BetweenGroups));
        started as f64 / self.remaining.end.max(1) as f64
    }

    fn threads(&self) -> u32 {
        volume(self.launch.size) as u32
    }

    fn prepare_batch(&mut self, first_thread: u32, slots: &mut [Bytes]) -> Batch {
        let (program, size, threads) = (&*self.program, self.launch.size, self.threads());
        let mut batch = Batch::new(program, first_thread);
        let ids: Vec<_> = (first_thread..first_thread + program.lanes)
            .map(|lane| {
                let (group, index) = (lane / threads, lane % threads);
                (unflatten(group.into(), self.tile), unflatten(index.into(), size), index)
            })
            .collect();
        for &(register, input) in &program.inputs {
            for (lane, &(group, local, index)) in (0..).zip(&ids) {
                let word = match input {
                    Input::GroupOffset(axis) => group[usize::from(axis)],
                    Input::GlobalOffset(axis) => {
                        let axis = usize::from(axis);
                        group[axis] * size[axis] + local[axis]
                    }
                    Input::Local(axis) => local[usize::from(axis)],
                    Input::LocalIndex => index,
                    Input::GroupCount(axis) => {
                        batch.set_uniform(register, self.launch.groups[usize::from(axis)]);
                        break;
                    }
                    Input::FirstGroup(_) => break,
                };
                batch.set_lane(register, lane, word);
            }
        }
        let mut memories =
            Memories { slots, bindings: &self.bindings, shared: &mut self.shared, tables: &program.tables };
        batch.run(&program.prologue, program, &mut memories, None, u64::MAX);
        batch
    }

    pub fn advance(&mut self, context: &mut Context) -> Outcome {
        while context.fuel > 0 {
            let outcome = match self.stage {
                Stage::BetweenGroups => self.begin_group(context),
                Stage::BetweenTurns => self.begin_turn(context),
                Stage::InTurn(batch) => self.continue_turn(batch, context),
            };
            if let Some(outcome) = outcome {
                return outcome;
            }
        }
        Outcome::OutOfFuel
    }

    fn begin_group(&mut self, context: &mut Context) -> Option<Outcome> {
        let count = volume(self.tiles) as u64;
        let Some(place) = self.remaining.next() else { return Some(Outcome::Finished) };
        let tile = unflatten(permute(self.order, place, count, 0), self.tiles);
        self.group = from_fn(|axis| tile[axis] * self.tile[axis]);
        let groups: u32 =
            (0..3).map(|axis| self.tile[axis].min(self.launch.groups[axis] - self.group[axis])).product();
        let (program, lanes) = (&*self.program, groups * self.threads());
        for batch in &mut self.batches {
            batch.restart(program.lanes.min(lanes - batch.first_thread));
            for &(register, input) in &program.inputs {
                if let Input::FirstGroup(axis) = input {
                    batch.set_uniform(register, self.group[usize::from(axis)]);
                }
            }
            for &(_, is_declared) in &program.variables {
                (0..program.lanes).for_each(|lane| batch.set_lane(is_declared, lane, 0));
            }
        }
        self.shared[..program.shared_bytes].fill(0);
        self.states.fill(State::Ready);
        (self.stage, self.turns) = (Stage::BetweenTurns, 0);
        context.spend(TURN_COST + (program.shared_bytes / size_of::<Chunk>()) as u64);
        self.tell(context, |observer| observer.group_began(self.group))
    }

    fn begin_turn(&mut self, context: &mut Context) -> Option<Outcome> {
        let count = self.batches.len() as u64;
        if self.states.contains(&State::Ready) {
            let salt = self.remaining.start ^ self.barriers << 20;
            let batch = loop {
                let batch = permute(self.order, self.turns % count, count, salt) as usize;
                self.turns += 1;
                if self.states[batch] == State::Ready {
                    break batch;
                }
            };
            self.stage = Stage::InTurn(batch);
            return self.tell(context, |observer| observer.turn_began(self.waves(batch)));
        }
        let waiting = self.states.iter().zip(&self.batches).find(|(state, _)| **state != State::Finished);
        let Some((&State::AtBarrier(site), first)) = waiting else {
            self.stage = Stage::BetweenGroups;
            return self.tell(context, |observer| observer.group_ended());
        };
        let here =
            self.states.iter().zip(&self.batches).filter(|(state, _)| **state == State::AtBarrier(site));
        let arrived = here.map(|(_, batch)| batch.active.lanes.count()).sum();
        if arrived < self.threads() {
            return Some(Outcome::Stopped(Fault::Divergent { site, arrived, thread: first_active(first) }));
        }
        self.states.fill(State::Ready);
        (self.turns, self.barriers) = (0, self.barriers + 1);
        let SiteKind::Barrier(spaces) = self.program.info.sites[site].kind else { return None };
        self.tell(context, |observer| observer.barrier(site, spaces))
    }

    fn continue_turn(&mut self, index: usize, context: &mut Context) -> Option<Outcome> {
        let (program, batch) = (&*self.program, &mut self.batches[index]);
        let mut memories = Memories {
            slots: context.slots,
            bindings: &self.bindings,
            shared: &mut self.shared,
            tables: &program.tables,
        };
        let fuel = context.fuel.min(context.patience.saturating_sub(self.stalled));
        let (stop, work) =
            batch.run(&program.code, program, &mut memories, context.observer.as_deref_mut(), fuel);
        context.spend(work + TURN_COST);
        self.stalled += work + TURN_COST;
        let why = match stop {
            Stop::Paused => return Some(Outcome::Paused),
            Stop::Finished => {
                (self.states[index], self.stalled, self.suspect) = (State::Finished, 0, None);
                TurnEnd::Finished
            }
            Stop::Barrier(site) => {
                self.states[index] = State::AtBarrier(site);
                TurnEnd::Barrier(site)
            }
            Stop::Looping(end) => {
                if let Some(culprit) = self.blame(end, context.patience) {
                    let thread = first_active(&self.batches[index]);
                    return Some(Outcome::Stopped(Fault::Endless { culprit, thread }));
                }
                end.polls?;
                TurnEnd::Yielded(end.site)
            }
        };
        self.stage = Stage::BetweenTurns;
        self.tell(context, |observer| observer.turn_ended(self.waves(index), why))
    }

    /// The loop that does not end is the outermost that still turns: those within it end again and again.
    fn blame(&mut self, end: LoopEnd, patience: u64) -> Option<LoopEnd> {
        let overrun = self.stalled.checked_sub(patience)?;
        self.suspect = self.suspect.filter(|suspect| suspect.position > end.position).or(Some(end));
        self.suspect.filter(|_| overrun > patience / PROBATION)
    }

    fn waves(&self, batch: usize) -> Range<u32> {
        let (first, size) = (self.batches[batch].first_thread, self.program.wave_size);
        first / size..(first + self.program.lanes).min(self.threads()).div_ceil(size)
    }

    fn tell(&self, context: &mut Context, hook: impl FnOnce(&mut dyn Observer)) -> Option<Outcome> {
        let observer = context.observer.as_deref_mut().filter(|_| self.is_observed)?;
        hook(observer);
        observer.wants_pause().then_some(Outcome::Paused)
    }

    /// The thread that a lane stands for, where lanes count on from one group of a tile to the next.
    pub fn thread(&self, lane: u32) -> Thread {
        let offset = unflatten((lane / self.threads()).into(), self.tile);
        let local = unflatten((lane % self.threads()).into(), self.launch.size);
        Thread { group: from_fn(|axis| self.group[axis] + offset[axis]), local }
    }
}

impl Context<'_, '_> {
    pub fn spend(&mut self, work: u64) {
        self.fuel = self.fuel.saturating_sub(work);
    }
}

fn first_active(batch: &Batch) -> u32 {
    let mut first = u32::MAX;
    batch.active.each_lane(|lane| first = first.min(lane));
    batch.first_thread.saturating_add(first)
}

/// Which of `count` things comes at `place`. A shuffle takes no memory, however many they are.
fn permute(order: Order, place: u64, count: u64, salt: u64) -> u64 {
    let seed = match order {
        Order::Forward => return place,
        Order::Reverse => return count - 1 - place,
        Order::Shuffle(seed) => u64::from(seed) << 32 ^ salt,
    };
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let bits = count.next_power_of_two().ilog2().max(4);
    let mut shuffled = place;
    // Each round permutes the numbers of `bits` bits, so repeating them comes back below `count`.
    loop {
        let mut key = seed;
        for _ in 0..4 {
            key = (key ^ key >> 29).wrapping_add(1).wrapping_mul(MIXER);
            shuffled = (shuffled ^ key >> 31).wrapping_mul(MIXER) & ((1 << bits) - 1);
            shuffled ^= shuffled >> (bits / 2);
        }
        if shuffled < count {
            return shuffled;
        }
    }
}

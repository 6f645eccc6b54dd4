//! The steps of one group's run. Any of them can be returned to by running the group again.

use std::collections::HashMap;
use std::rc::Rc;

use threadlens_cpu::{Access, At, LaneSet, Observer, Place, SiteId, Spaces, Status};
use threadlens_plan::inspection::{LastWrite, Timeline, Turn};

use crate::group::GroupStart;
use crate::job::{Delay, Job, Poll};

/// A run is cut off here, at about 30 MB.
const MOST_STEPS: usize = 500_000;
/// A timeline is no wider than this on screen.
const TIMELINE_COLUMNS: u32 = 1000;

/// One wave, about to run one statement.
#[derive(Clone, Copy)]
pub struct Step {
    pub at: At,
    /// Where the statement is a branch: the lanes in which its condition holds.
    pub taken: Option<LaneSet>,
}

impl Step {
    /// `thread` is a local index.
    pub fn has(&self, thread: u32) -> bool {
        thread.checked_sub(self.at.first_thread).is_some_and(|lane| self.at.lanes.contains(lane))
    }
}

pub struct Trace {
    pub start: Rc<GroupStart>,
    pub steps: Vec<Step>,
    /// The first step after each barrier.
    pub barriers: Vec<u32>,
    /// Why the run did not get to the group's end.
    pub cut_short: Option<String>,
    has_ended: bool,
}

impl Trace {
    pub fn record(start: Rc<GroupStart>) -> Job<Self> {
        Job::new(
            start.cpu.clone(),
            Self { start, steps: Vec::new(), barriers: Vec::new(), cut_short: None, has_ended: false },
        )
    }

    /// The position after the last step.
    pub fn end(&self) -> u32 {
        self.steps.len() as u32
    }

    pub fn get(&self, step: u32) -> Option<&Step> {
        self.steps.get(step as usize)
    }

    /// The steps from this one on, with their numbers.
    pub fn from(&self, step: u32) -> impl DoubleEndedIterator<Item = (u32, &Step)> {
        self.steps.iter().enumerate().skip(step as usize).map(|(number, step)| (number as u32, step))
    }

    /// The latest step before this one that the thread ran.
    pub fn before(&self, step: u32, thread: u32) -> Option<u32> {
        self.steps
            .iter()
            .take(step as usize)
            .rposition(|earlier| earlier.has(thread))
            .map(|earlier| earlier as u32)
    }

    /// The steps between the two barriers on either side of this one.
    pub fn interval(&self, step: u32) -> std::ops::Range<u32> {
        let next = self.barriers.partition_point(|&first| first <= step);
        self.barriers[..next].last().copied().unwrap_or(0)
            ..self.barriers.get(next).copied().unwrap_or(self.end())
    }

    /// For each wave, the step at which it comes to the same statement for as many times since the last barrier.
    pub fn alongside(&self, step: u32) -> HashMap<u32, u32> {
        let Some(own) = self.get(step) else { return HashMap::new() };
        let interval = self.interval(step);
        let visits = || {
            self.from(interval.start).take(interval.len()).filter(|(_, other)| other.at.site == own.at.site)
        };
        let turn = visits().filter(|&(number, other)| other.at.wave == own.at.wave && number <= step).count();
        let mut counts = HashMap::<u32, usize>::new();
        let is_that_turn = |(_, other): &(u32, &Step)| {
            *counts.entry(other.at.wave).and_modify(|count| *count += 1).or_insert(1) == turn
        };
        visits().filter(is_that_turn).map(|(number, other)| (other.at.wave, number)).collect()
    }

    pub fn timeline(&self) -> Timeline {
        let (run, grain) = (&self.start.run, self.end() / TIMELINE_COLUMNS);
        let waves = run.group_size().div_ceil(run.wave_size);
        let (mut turns, mut latest) = (Vec::<Turn>::new(), vec![usize::MAX; waves as usize]);
        for (number, Step { at, .. }) in self.from(0) {
            let is_divergent = at.lanes.len() < run.wave_size.min(run.group_size() - at.first_thread);
            let joins = |turn: &&mut Turn| {
                number - turn.end <= grain
                    && (turn.is_divergent == is_divergent || turn.end - turn.start <= grain)
            };
            match turns.get_mut(latest[at.wave as usize]).filter(joins) {
                Some(turn) => turn.end = number + 1,
                None => {
                    latest[at.wave as usize] = turns.len();
                    turns.push(Turn { wave: at.wave, start: number, end: number + 1, is_divergent });
                }
            }
        }
        let mut barriers = self.barriers.clone();
        barriers.dedup_by_key(|step| *step / (4 * grain + 1));
        Timeline { steps: self.end() + 1, waves, turns, barriers }
    }
}

impl Job<Trace> {
    /// A run that the engine stops, as at a divergent barrier, can still be stepped through that far.
    pub fn finish(&mut self) -> Poll<&Trace> {
        if !self.observer.has_ended {
            match self.complete() {
                Ok(_) => {}
                Err(Delay::Unavailable(reason)) => {
                    (self.observer.cut_short, self.observer.has_ended) = (Some(reason), true)
                }
                Err(working) => return Err(working),
            }
        }
        Ok(&self.observer)
    }
}

impl Observer for Trace {
    fn statement(&mut self, at: At) {
        if self.steps.len() == MOST_STEPS {
            (self.cut_short, self.has_ended) =
                (Some("The group runs on, but the debugger follows it no further.".to_owned()), true);
        } else if self.start.statements.is_step(at.site) {
            self.steps.push(Step { at, taken: None });
        }
    }

    /// A statement's last branch is its own: those before it are of `&&` and `||`.
    fn branch(&mut self, at: At, taken: LaneSet) {
        self.statement(at);
        let (kernel, statements) = (&self.start.run.kernel, &self.start.statements);
        let own = self
            .steps
            .iter_mut()
            .rev()
            .take_while(|step| step.at.wave == at.wave)
            .find(|step| kernel.depths[step.at.site] <= kernel.depths[at.site]);
        if let Some(step) =
            own.filter(|step| statements.get(step.at.site).is_some_and(|statement| statement.is_condition))
        {
            step.taken = Some(taken);
        }
    }

    fn barrier(&mut self, _: SiteId, _: Spaces) {
        if self.barriers.last() != Some(&self.end()) {
            self.barriers.push(self.end());
        }
    }

    fn group_ended(&mut self) {
        self.has_ended = true;
    }

    fn wants_pause(&mut self) -> bool {
        self.has_ended
    }
}

/// Runs the group again, pausing at chosen steps.
pub struct Replay {
    start: Rc<GroupStart>,
    /// The steps begun, the one at which it is paused included.
    steps: u32,
    goal: u32,
    has_ended: bool,
    /// By shared variable and cell.
    pub writers: Vec<Vec<Option<LastWrite>>>,
    recent: Vec<(usize, u32)>,
}

impl Replay {
    pub fn new(start: &Rc<GroupStart>) -> Job<Self> {
        let kernel = &start.run.kernel;
        let writers = (0..kernel.info.shared.len())
            .map(|index| vec![None; kernel.memory(Place::Shared(index)).cells as usize])
            .collect();
        Job::new(
            start.cpu.clone(),
            Self { start: start.clone(), steps: 0, goal: 0, has_ended: false, writers, recent: Vec::new() },
        )
    }
}

impl Job<Replay> {
    /// Runs on to just before a step, or to the group's end. The trace has shown that this is not far.
    pub fn run_to(&mut self, step: u32) {
        self.observer.goal = step + 1;
        while !self.observer.wants_pause()
            && matches!(self.advance(), Ok(Status::Paused) | Err(Delay::Working(_)))
        {}
    }
}

impl Observer for Replay {
    fn statement(&mut self, at: At) {
        self.steps += u32::from(self.start.statements.is_step(at.site));
    }

    fn branch(&mut self, at: At, _: LaneSet) {
        self.statement(at);
    }

    fn access(&mut self, access: &Access) {
        let (Place::Shared(variable), true) = (access.place, access.what.kind.writes()) else { return };
        let kernel = &self.start.run.kernel;
        let span = kernel.site(access.at.site).source.unwrap_or_default();
        for lane in access.inside.iter() {
            for cell in kernel.memory(access.place).cells_of(access.addresses.get(lane), access.what.size) {
                let write = LastWrite { local_index: access.at.first_thread + lane, span, is_recent: true };
                if self.writers[variable][cell as usize]
                    .replace(write)
                    .is_none_or(|earlier| !earlier.is_recent)
                {
                    self.recent.push((variable, cell));
                }
            }
        }
    }

    fn barrier(&mut self, _: SiteId, spaces: Spaces) {
        for (variable, cell) in self.recent.extract_if(.., |_| spaces.workgroup) {
            self.writers[variable][cell as usize].iter_mut().for_each(|write| write.is_recent = false);
        }
    }

    fn group_ended(&mut self) {
        self.has_ended = true;
    }

    fn wants_pause(&mut self) -> bool {
        self.has_ended || self.steps >= self.goal
    }
}

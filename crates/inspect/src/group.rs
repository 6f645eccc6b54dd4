//! Runs a frame as far as one group, so that the group can be run again and again from there.

use std::rc::Rc;

use threadlens_cpu::{Attend, Cpu, Dispatch, Observer, Place, Probes, Site, SiteKind, Status};
use threadlens_plan::{Thread, ThreadRef};

use crate::job::{Delay, Job, Latest, Poll};
use crate::kernel::Running;
use crate::scope::Globals;
use crate::statements::Statements;
use crate::subject::{Kernels, Subject};

/// The same for all threads of a group.
pub fn group_of(thread: ThreadRef) -> ThreadRef {
    ThreadRef { thread: Thread { local: [0; 3], ..thread.thread }, ..thread }
}

/// A group that has just begun.
pub struct GroupStart {
    /// Clone it to run the group.
    pub cpu: Cpu,
    pub run: Running,
    pub statements: Rc<Statements>,
    pub globals: Rc<Globals>,
}

/// The way to the latest group that was asked for.
#[derive(Default)]
pub struct Groups(Latest<ThreadRef, Approach>);

impl Groups {
    pub fn start(&mut self, subject: &Subject, thread: ThreadRef) -> Poll<Rc<GroupStart>> {
        let start =
            self.0.get(group_of(thread), || Approach::new(subject, group_of(thread)))?.advance(subject)?;
        start
            .run
            .launch
            .contains(thread.thread)
            .then_some(start)
            .ok_or_else(|| Delay::Unavailable(NO_SUCH_THREAD.to_owned()))
    }
}

const NO_SUCH_THREAD: &str = "No thread has this ID. Choose one that runs.";

struct Approach {
    job: Job<Seeker>,
    start: Option<Rc<GroupStart>>,
}

struct Seeker {
    kernels: Kernels,
    wanted: ThreadRef,
    are_groups_apart: bool,
    run: Option<Running>,
    has_arrived: bool,
}

impl Approach {
    fn new(subject: &Subject, wanted: ThreadRef) -> Poll<Self> {
        let seeker = Seeker {
            kernels: subject.kernels(Probes::ALL),
            wanted,
            are_groups_apart: subject.are_groups_apart.get(),
            run: None,
            has_arrived: false,
        };
        Ok(Self { job: Job::new(subject.begin(Probes::ALL)?, seeker), start: None })
    }

    fn advance(&mut self, subject: &Subject) -> Poll<Rc<GroupStart>> {
        if let Some(start) = &self.start {
            return Ok(start.clone());
        }
        let status = self.job.advance()?;
        let Seeker { run, has_arrived, .. } = &self.job.observer;
        let Some(run) = run.clone().filter(|_| status == Status::Paused && *has_arrived) else {
            let reason = if run.is_some() { NO_SUCH_THREAD } else { "This pass does not run in this frame." };
            return Err(Delay::Unavailable(reason.to_owned()));
        };
        let statements = run.kernel.statements(&subject.source);
        let globals = Globals::new(&subject.source, &subject.inputs, run.pass, run.repeat).into();
        Ok(self
            .start
            .insert(Rc::new(GroupStart { cpu: self.job.cpu.clone(), run, statements, globals }))
            .clone())
    }
}

impl Observer for Seeker {
    fn dispatch_began(&mut self, dispatch: &Dispatch) -> Attend {
        if (dispatch.pass, dispatch.repeat) != (self.wanted.pass, self.wanted.repeat) {
            return if self.run.is_some() { Attend::Skip } else { Attend::Unobserved };
        }
        self.run = Some(self.kernels.enter(dispatch));
        // The groups before it matter only if it can read what they wrote.
        let plan = &self.kernels.source.plan;
        let is_atomic = |site: &Site| matches!(&site.kind, SiteKind::Access(access) if access.kind.is_atomic() && matches!(access.place, Some(Place::Resource(_))));
        let sees_others =
            plan.entry(&plan.passes[dispatch.pass]).uses.iter().any(|used| used.reads && used.writes)
                && (!self.are_groups_apart || dispatch.info.sites.iter().any(is_atomic));
        if sees_others && dispatch.launch.contains(self.wanted.thread) {
            Attend::All
        } else {
            Attend::Group(self.wanted.thread.group)
        }
    }

    fn group_began(&mut self, group: [u32; 3]) {
        self.has_arrived = group == self.wanted.thread.group;
        self.run.iter_mut().for_each(|run| run.enter_group(group));
    }

    fn wants_pause(&mut self) -> bool {
        self.has_arrived
    }
}

//! Answers questions about a subject, keeping what it has run for the next question.

use threadlens_plan::inspection::*;
use threadlens_plan::{Picture, ResourceId, ThreadRef, View};

use crate::cost::Costs;
use crate::debugger::Debugger;
use crate::group::{Groups, group_of};
use crate::job::{Delay, Job, Latest, Poll, answer};
use crate::subject::Subject;
use crate::watch::Watcher;
use crate::writers::footprint::Follower;
use crate::writers::history::Histories;
use crate::writers::map::Mapper;

/// Each call does about a millisecond of running. While it answers [`Answer::Working`], call it again.
pub struct Inspector {
    subject: Subject,
    plain: Latest<(), Job<Nobody>>,
    groups: Groups,
    histories: Histories,
    follower: Latest<ThreadRef, Job<Follower>>,
    mapper: Latest<(ResourceId, Measure), Job<Mapper>>,
    debugger: Debugger,
    dispatch_watcher: Latest<(usize, u32), Job<Watcher>>,
    group_watcher: Latest<ThreadRef, Job<Watcher>>,
    costs: Latest<u32, Job<Costs>>,
}

struct Nobody;

impl threadlens_cpu::Observer for Nobody {}

impl Inspector {
    pub fn new(subject: Subject) -> Self {
        Self {
            subject,
            plain: Latest::default(),
            groups: Groups::default(),
            histories: Histories::default(),
            follower: Latest::default(),
            mapper: Latest::default(),
            debugger: Debugger::default(),
            dispatch_watcher: Latest::default(),
            group_watcher: Latest::default(),
            costs: Latest::default(),
        }
    }

    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// A view of a resource as the frame leaves it, with the values that it shows as black and as full.
    pub fn picture(&mut self, view: View) -> Answer<(Picture, [f32; 2])> {
        answer(|| {
            self.require(view.resource, 0)?;
            let job = self.plain.get((), || Ok(Job::new(self.subject.begin_plainly(), Nobody)))?;
            job.advance()?;
            let form = &self.subject.source.plan.resources[view.resource].form;
            let bytes = view.bytes(form);
            Ok(view.picture(
                form,
                job.cpu.read(view.resource).get(bytes.start as usize..bytes.end as usize).unwrap_or_default(),
            ))
        })
    }

    /// Who read and wrote a texel or element, by its flat index. The resource goes by the name that it has
    /// once the frame is over.
    pub fn history(&mut self, resource: ResourceId, cell: u64) -> Answer<Touches> {
        answer(|| {
            self.require(resource, cell).and_then(|()| self.histories.of(&self.subject, resource, cell))
        })
    }

    pub fn footprint(&mut self, thread: ThreadRef) -> Answer<Footprint> {
        answer(|| {
            let start = self.groups.start(&self.subject, thread)?;
            let job =
                self.follower.get(thread, || Ok(Follower::start(&self.subject.source, &start, thread)))?;
            job.complete()?;
            Ok(job.observer.footprint(|resource| job.cpu.playhead().slot(resource)))
        })
    }

    pub fn map(&mut self, resource: ResourceId, measure: Measure) -> Answer<CellMap> {
        answer(|| {
            self.require(resource, 0)?;
            let job =
                self.mapper.get((resource, measure), || Mapper::start(&self.subject, resource, measure))?;
            job.complete().map(|mapper| mapper.map.clone())
        })
    }

    /// `shown` is an expression to work out in all threads of the group. Empty leaves the choice open.
    pub fn debug(&mut self, from: Position, motion: &Motion, shown: &str) -> Answer<Stop> {
        answer(|| self.debugger.go(&self.subject, &mut self.groups, from, motion, shown))
    }

    /// Each `//! watch` in this thread's dispatch, with rows for its group.
    pub fn watches(&mut self, thread: ThreadRef) -> Answer<Vec<Watched>> {
        answer(|| {
            let (subject, start) = (&self.subject, self.groups.start(&self.subject, thread)?);
            let group = self
                .group_watcher
                .get(group_of(thread), || Ok(Watcher::for_group(&subject.source, &start)))?;
            group.record()?;
            let dispatch = self
                .dispatch_watcher
                .get((thread.pass, thread.repeat), || Watcher::for_dispatch(subject, &start))?;
            dispatch.record().map(|()| dispatch.report(group))
        })
    }

    /// Each line that runs, in order, with waves of so many lanes.
    pub fn costs(&mut self, lanes: u32) -> Answer<Vec<LineCost>> {
        answer(|| {
            let job = self.costs.get(lanes, || Costs::start(&self.subject, lanes))?;
            job.complete().map(Costs::lines)
        })
    }

    fn require(&self, resource: ResourceId, cell: u64) -> Poll<()> {
        let form = self.subject.source.plan.resources.get(resource).map(|resource| &resource.form);
        let exists = form.is_some_and(|form| {
            form.holds_data() && u128::from(cell) < threadlens_plan::volume(form.extent())
        });
        exists
            .then_some(())
            .ok_or_else(|| Delay::Unavailable("There is no such texel or element.".to_owned()))
    }
}

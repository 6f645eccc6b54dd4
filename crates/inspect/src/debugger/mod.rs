//! The debugger. It records a group's steps once, so a motion in either direction is a search of that
//! list, and what is shown there comes from running the group again as far as that step.

mod search;
mod stop;
mod trace;

use threadlens_plan::inspection::{Breakpoint, Motion, Position, Stop};
use threadlens_plan::{Span, ThreadRef};

use self::search::{Conditions, Search};
use self::trace::{Step, Trace};
use crate::group::{Groups, group_of};
use crate::job::{Job, Latest, Poll};
use crate::subject::{Source, Subject};

#[derive(Default)]
pub struct Debugger {
    traces: Latest<ThreadRef, Job<Trace>>,
    search: Latest<(ThreadRef, Vec<Breakpoint>), Job<Search>>,
    /// A motion that leads into another group, while that group is being reached.
    underway: Option<(Position, Motion, Destination)>,
    /// The same for a search of the whole frame.
    searching: Option<(Position, Motion, Conditions)>,
}

#[derive(Clone)]
enum Destination {
    /// With a remark, or an empty one.
    Known(Position, String),
    /// Where a thread first runs code at one of these places, or else its start.
    Code(ThreadRef, Vec<Span>),
}

impl Debugger {
    pub fn go(
        &mut self,
        subject: &Subject,
        groups: &mut Groups,
        from: Position,
        motion: &Motion,
        shown: &str,
    ) -> Poll<Stop> {
        let destination = match self.underway.take() {
            Some((start, known, destination)) if (start, &known) == (from, motion) => destination,
            _ => self.destination(subject, groups, from, motion)?,
        };
        self.underway = Some((from, motion.clone(), destination.clone()));
        let (Destination::Known(Position { thread, .. }, _) | Destination::Code(thread, _)) = destination;
        let trace = self.trace(subject, groups, thread)?;
        let (step, remark) = match destination {
            Destination::Known(position, remark) => (position.step.min(trace.end()), remark),
            Destination::Code(_, spans) => {
                (first_at(trace, trace.start.run.launch.local_index(thread.thread), &spans), String::new())
            }
        };
        let stop = stop::describe(&subject.source, trace, Position { thread, step }, shown, remark);
        self.underway = None;
        Ok(stop)
    }

    fn trace(&mut self, subject: &Subject, groups: &mut Groups, thread: ThreadRef) -> Poll<&Trace> {
        let start = groups.start(subject, thread)?;
        self.traces.get(group_of(thread), || Ok(Trace::record(start)))?.finish()
    }

    fn destination(
        &mut self,
        subject: &Subject,
        groups: &mut Groups,
        from: Position,
        motion: &Motion,
    ) -> Poll<Destination> {
        match motion {
            Motion::ToCode(thread, spans) => return Ok(Destination::Code(*thread, spans.clone())),
            Motion::ToThread(thread) if group_of(*thread) != group_of(from.thread) => {
                let trace = self.traces.peek(&group_of(from.thread)).map(|job| &job.observer);
                let here = trace
                    .and_then(|trace| Some(trace.start.statements.get(trace.get(from.step)?.at.site)?.span));
                return Ok(Destination::Code(*thread, here.into_iter().collect()));
            }
            Motion::Begin(breakpoints) | Motion::Continue(breakpoints) => {
                return self.resume(subject, groups, from, motion, breakpoints);
            }
            _ => {}
        }
        let trace = self.trace(subject, groups, from.thread)?;
        let (run, statements) = (&trace.start.run, &trace.start.statements);
        let (index, here) = (run.launch.local_index(from.thread.thread), trace.get(from.step));
        let depth = |step: &Step| run.kernel.depths[step.at.site];
        let next = |first: u32, fits: &dyn Fn(&Step) -> bool| {
            trace
                .from(first)
                .find(|(_, step)| step.has(index) && fits(step))
                .map_or(trace.end(), |(number, _)| number)
        };
        let mut position = from;
        position.step = match motion {
            Motion::Back => trace.before(from.step, index).unwrap_or(from.step),
            Motion::Over => next(from.step + 1, &|step| here.is_some_and(|here| depth(step) <= depth(here))),
            Motion::Into => next(from.step + 1, &|_| true),
            Motion::Out => next(from.step + 1, &|step| here.is_some_and(|here| depth(step) < depth(here))),
            Motion::ToBarrier => next(from.step + 1, &|step| {
                statements.get(step.at.site).is_some_and(|statement| statement.is_barrier)
            }),
            Motion::ToStep(step) => {
                let stranger = trace.get(*step).filter(|step| step.at.wave != index / run.wave_size);
                position.thread = stranger
                    .and_then(|step| Some(run.local(step.at.first_thread + step.at.lanes.iter().next()?)))
                    .unwrap_or(from.thread);
                *step
            }
            Motion::ToThread(thread) => {
                position.thread = *thread;
                beside(trace, from.step, run.launch.local_index(thread.thread))
            }
            _ => from.step,
        };
        Ok(Destination::Known(position, String::new()))
    }

    /// The thread's own next breakpoint comes first, then its group's, then the rest of the frame's.
    fn resume(
        &mut self,
        subject: &Subject,
        groups: &mut Groups,
        from: Position,
        motion: &Motion,
        breakpoints: &[Breakpoint],
    ) -> Poll<Destination> {
        let (source, is_beginning): (&Source, _) = (&subject.source, matches!(motion, Motion::Begin(_)));
        let conditions = match self.searching.take() {
            Some((start, known, conditions)) if (start, &known) == (from, motion) => conditions,
            _ => {
                let (trace, mut conditions) =
                    (self.trace(subject, groups, from.thread)?, Conditions::new(breakpoints));
                let (run, first) = (&trace.start.run, if is_beginning { 0 } else { from.step + 1 });
                let index = run.launch.local_index(from.thread.thread);
                if let Some((step, thread)) = conditions.in_group(source, trace, index, first) {
                    return Ok(Destination::Known(
                        Position { thread: run.local(thread), step },
                        conditions.error.unwrap_or_default(),
                    ));
                }
                conditions.forget_passed(source, trace, index);
                conditions
            }
        };
        let (mut remark, mut found) = (conditions.error.clone(), None);
        if !conditions.is_empty() {
            self.searching = Some((from, motion.clone(), conditions.clone()));
            let key = (from.thread, breakpoints.to_vec());
            let search =
                self.search.get(key, || Search::start(subject, conditions, from.thread))?.finish()?;
            found = search.found.filter(|&found| is_beginning || found != from);
            let nobody =
                search.found.is_none().then(|| "No thread of this frame meets a breakpoint.".to_owned());
            remark = remark.or(search.conditions.error.clone()).or(nobody);
            self.searching = None;
        }
        Ok(match found {
            Some(position) => Destination::Known(position, remark.unwrap_or_default()),
            None if is_beginning => {
                let trace = self.trace(subject, groups, from.thread)?;
                let step = first_at(trace, trace.start.run.launch.local_index(from.thread.thread), &[]);
                Destination::Known(Position { step, ..from }, remark.unwrap_or_default())
            }
            None => Destination::Known(Position { step: u32::MAX, ..from }, remark.unwrap_or_default()),
        })
    }
}

/// The first of the places that the thread gets to, in the order in which they are given.
fn first_at(trace: &Trace, thread: u32, spans: &[Span]) -> u32 {
    let own = || trace.from(0).filter(|(_, step)| step.has(thread));
    let is_at = |step: &Step, span: &Span| {
        trace
            .start
            .statements
            .get(step.at.site)
            .is_some_and(|statement| statement.span.start < span.end && span.start < statement.span.end)
    };
    let found = spans.iter().find_map(|span| own().find(|(_, step)| is_at(step, span)));
    found.or(own().next()).map_or(trace.end(), |(number, _)| number)
}

/// Where another thread's wave is at the same statement, or else at the next that it does run.
fn beside(trace: &Trace, step: u32, thread: u32) -> u32 {
    let Some(here) = trace.get(step) else { return trace.end() };
    trace.alongside(step).get(&(thread / trace.start.run.wave_size)).copied().unwrap_or_else(|| {
        let interval = trace.interval(step);
        let later = trace.from(interval.start).find(|(number, other)| {
            other.has(thread) && (other.at.site >= here.at.site || *number >= interval.end)
        });
        later.map_or(trace.end(), |(number, _)| number)
    })
}

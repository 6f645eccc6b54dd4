//! Finds the threads that meet a breakpoint, in one group or in the whole frame.

use std::rc::Rc;

use threadlens_cpu::{At, Attend, Dispatch, LaneSet, Observer, Probes, Status};
use threadlens_plan::inspection::{Breakpoint, Position};
use threadlens_plan::{Inputs, ThreadRef};

use super::trace::{Replay, Trace};
use crate::evaluate::Expression;
use crate::group::group_of;
use crate::job::{Delay, Job, Poll};
use crate::kernel::Running;
use crate::scope::{Globals, Scope};
use crate::statements::Statements;
use crate::subject::{Kernels, Source, Subject};

const PAUSES_A_SLICE: usize = 64;

#[derive(Clone)]
pub struct Conditions {
    /// By line. With no expression, every thread meets it.
    lines: Vec<(u32, Option<Expression>)>,
    /// Why an expression could not be read, or had no value.
    pub error: Option<String>,
}

impl Conditions {
    pub fn new(breakpoints: &[Breakpoint]) -> Self {
        let mut conditions = Self { lines: Vec::new(), error: None };
        for Breakpoint { line, condition } in breakpoints {
            match Some(condition.trim()).filter(|text| !text.is_empty()).map(Expression::parse).transpose() {
                Ok(expression) => conditions.lines.push((*line, expression)),
                Err(error) => conditions.error = Some(error),
            }
        }
        conditions
    }

    fn at(&self, source: &Source, statements: &Statements, site: usize) -> Option<&Option<Expression>> {
        let line = source.line(Some(statements.get(site)?.span));
        self.lines.iter().find(|&&(known, _)| known == line).map(|(_, expression)| expression)
    }

    /// The local indices of the threads at a step for which the line's condition holds.
    fn met_by(&mut self, condition: &Option<Expression>, scope: &Scope, at: At) -> Vec<u32> {
        let holds = |&thread: &u32| {
            let held = condition
                .as_ref()
                .map_or(Ok(true), |condition| condition.holds(&|name| scope.look_up(name, thread)));
            held.map_err(|error| self.error = Some(error)).unwrap_or(false)
        };
        at.lanes.iter().map(|lane| at.first_thread + lane).filter(holds).collect()
    }

    /// The first step from `first` on at which the thread meets a breakpoint, or failing that another
    /// thread of its group meets a condition.
    pub fn in_group(
        &mut self,
        source: &Source,
        trace: &Trace,
        thread: u32,
        first: u32,
    ) -> Option<(u32, u32)> {
        let (start, mut other) = (&trace.start, None);
        let mut replay = Replay::new(start);
        for (number, step) in trace.from(first) {
            let Some(condition) = self.at(source, &start.statements, step.at.site).cloned() else { continue };
            match condition {
                None if step.has(thread) => return Some((number, thread)),
                Some(_) if other.is_none() || step.has(thread) => replay.run_to(number),
                _ => continue,
            }
            let scope = Scope::new(
                &replay.cpu,
                &start.run,
                &start.statements,
                &start.globals,
                start.statements.offset(step.at.site),
            );
            let met = self.met_by(&condition, &scope, step.at);
            if met.contains(&thread) {
                return Some((number, thread));
            }
            other = other.or(met.first().map(|&first| (number, first)));
        }
        other
    }

    /// Leaves out the plain breakpoints that this thread has passed: those have done their work.
    pub fn forget_passed(&mut self, source: &Source, trace: &Trace, thread: u32) {
        let line = |site| source.line(trace.start.statements.get(site).map(|statement| statement.span));
        let is_passed =
            |wanted: u32| trace.steps.iter().any(|step| step.has(thread) && line(step.at.site) == wanted);
        self.lines.retain(|(line, expression)| expression.is_some() || !is_passed(*line));
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }
}

/// Looks through the whole frame for the first hit after one group, or else the first of all.
pub struct Search {
    kernels: Kernels,
    inputs: Inputs,
    pub conditions: Conditions,
    after: ThreadRef,
    has_passed: bool,
    pub found: Option<Position>,
    is_settled: bool,
    dispatch: Option<(Running, Rc<Statements>, Globals)>,
    /// By site.
    has_breakpoint: Vec<bool>,
    steps: u32,
    due: Option<At>,
}

impl Search {
    pub fn start(subject: &Subject, conditions: Conditions, after: ThreadRef) -> Poll<Job<Self>> {
        let search = Self {
            kernels: subject.kernels(Probes::ALL),
            inputs: subject.inputs,
            conditions,
            after: group_of(after),
            has_passed: false,
            found: None,
            is_settled: false,
            dispatch: None,
            has_breakpoint: Vec::new(),
            steps: 0,
            due: None,
        };
        Ok(Job::new(subject.begin(Probes::ALL)?, search))
    }
}

impl Job<Search> {
    pub fn finish(&mut self) -> Poll<&Search> {
        for _ in 0..PAUSES_A_SLICE {
            if self.observer.is_settled {
                self.release();
                return Ok(&self.observer);
            }
            self.observer.is_settled = self.advance()? == Status::Finished;
            let search = &mut self.observer;
            let (Some(at), Some((run, statements, globals))) = (search.due.take(), &search.dispatch) else {
                continue;
            };
            let condition =
                search.conditions.at(&search.kernels.source, statements, at.site).cloned().flatten();
            let scope = Scope::new(&self.cpu, run, statements, globals, statements.offset(at.site));
            if let Some(&thread) = search.conditions.met_by(&condition, &scope, at).first() {
                (search.found, search.is_settled) =
                    (Some(Position { thread: run.local(thread), step: search.steps - 1 }), search.has_passed);
            }
        }
        Err(Delay::Working(self.cpu.progress()))
    }
}

impl Observer for Search {
    fn dispatch_began(&mut self, dispatch: &Dispatch) -> Attend {
        let (run, source) = (self.kernels.enter(dispatch), &self.kernels.source);
        let statements = run.kernel.statements(source);
        let has_breakpoint =
            |site| statements.is_step(site) && self.conditions.at(source, &statements, site).is_some();
        self.has_breakpoint = (0..run.kernel.info.sites.len()).map(has_breakpoint).collect();
        if !self.has_breakpoint.contains(&true) {
            self.has_passed |= (run.pass, run.repeat) == (self.after.pass, self.after.repeat);
            return Attend::Unobserved;
        }
        self.dispatch =
            Some((run, statements, Globals::new(source, &self.inputs, dispatch.pass, dispatch.repeat)));
        Attend::All
    }

    fn group_began(&mut self, group: [u32; 3]) {
        self.steps = 0;
        self.dispatch.iter_mut().for_each(|(run, ..)| run.enter_group(group));
    }

    fn group_ended(&mut self) {
        self.has_passed |= self.dispatch.as_ref().is_some_and(|(run, ..)| run.local(0) == self.after);
    }

    fn statement(&mut self, at: At) {
        self.steps +=
            u32::from(self.dispatch.as_ref().is_some_and(|(_, statements, _)| statements.is_step(at.site)));
        if self.has_breakpoint[at.site] && (self.has_passed || self.found.is_none()) {
            self.due = Some(at);
        }
    }

    fn branch(&mut self, at: At, _: LaneSet) {
        self.statement(at);
    }

    fn wants_pause(&mut self) -> bool {
        self.due.is_some()
    }
}

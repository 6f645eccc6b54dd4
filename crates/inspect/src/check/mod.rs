//! The checker: one run of the first frames, watched by an analysis for each kind of mistake.

mod bounds;
mod coverage;
mod fixes;
mod influence;
mod mesh;
mod races;
mod tally;
mod undefined;
mod values;

use std::cell::Cell;
use std::rc::Rc;

use threadlens_cpu::{
    Access, At, Attend, Cpu, Dispatch, Lanes, Observer, OutOfRange, Probes, SiteId, Spaces, Status,
};
use threadlens_plan::inspection::{Checked, Progress};
use threadlens_plan::{Finding, FindingKind, Inputs, Severity, counted};

use self::bounds::Bounds;
use self::coverage::Coverage;
use self::mesh::MeshOutputs;
use self::races::Races;
use self::tally::{Judge, Now};
use self::undefined::UndefinedReads;
use self::values::Values;
use crate::job::SLICE;
use crate::subject::{Kernels, Source, Subject};

/// Of an animation. The second frame is the first to see swapped resources, and the third sees them back.
const FRAMES: u32 = 3;
/// Once this many slices have been spent, no further frame is begun.
const SLICES_FOR_MORE_FRAMES: u64 = 1000;
/// Here the check gives up, at a budget of 1.
const MOST_SLICES: u64 = 60_000;

/// Checks a subject in slices of about a millisecond.
pub struct Checker {
    source: Rc<Source>,
    are_groups_apart: Rc<Cell<bool>>,
    cpu: Cpu,
    analyses: Analyses,
    first_frame: u32,
    frames_wanted: u32,
    frames_done: u32,
    slices: u64,
    /// How much of the unfinished frame has run.
    share: f32,
    end: Option<End>,
}

enum End {
    Finished,
    TooLong,
    Stopped(Box<Finding>),
}

/// Passes each event to the analyses that it concerns. Another kind of finding is another field.
struct Analyses {
    kernels: Kernels,
    now: Now,
    threads: u64,
    races: Races,
    bounds: Bounds,
    coverage: Coverage,
    undefined: UndefinedReads,
    values: Values,
    mesh: MeshOutputs,
}

/// Checks a subject to the end.
pub fn check(subject: &Subject) -> Result<Checked, Vec<Finding>> {
    let mut checker = Checker::new(subject)?;
    while checker.advance() {}
    Ok(checker.report())
}

impl Checker {
    /// The error says why the CPU engine cannot run the code.
    pub fn new(subject: &Subject) -> Result<Self, Vec<Finding>> {
        let (source, first_frame) = (subject.source.clone(), subject.inputs.frame);
        let analyses = Analyses {
            kernels: Kernels::new(&source),
            now: Now { frame: first_frame, run: Default::default() },
            threads: 0,
            races: Races::default(),
            bounds: Bounds::default(),
            coverage: Coverage::new(&source.plan),
            undefined: UndefinedReads::default(),
            values: Values::default(),
            mesh: MeshOutputs::default(),
        };
        let frames_wanted = if source.plan.animates && subject.is_first_frame() { FRAMES } else { 1 };
        let cpu = subject.begin(Probes::CHECKS)?;
        Ok(Self {
            source,
            are_groups_apart: subject.are_groups_apart.clone(),
            cpu,
            analyses,
            first_frame,
            frames_wanted,
            frames_done: 0,
            slices: 0,
            share: 0.0,
            end: None,
        })
    }

    /// The engine, which holds the resources as the checked frames have left them.
    pub fn cpu(&self) -> &Cpu {
        &self.cpu
    }

    /// Does one slice of the work, and says whether there is more.
    pub fn advance(&mut self) -> bool {
        if self.end.is_none() {
            self.slices += 1;
            self.end = match self.cpu.observe(SLICE, &mut self.analyses) {
                Err(finding) => Some(End::Stopped(finding)),
                Ok(Status::Finished) => self.next_frame(),
                Ok(Status::Running | Status::Paused) => {
                    self.share = self.cpu.progress();
                    (self.slices >= MOST_SLICES * u64::from(self.source.plan.budget)).then_some(End::TooLong)
                }
            };
            if self.end.is_some() {
                self.are_groups_apart.set(self.frames_done > 0 && self.analyses.races.are_groups_apart());
                self.analyses.races.release();
            }
        }
        self.end.is_none()
    }

    fn next_frame(&mut self) -> Option<End> {
        (self.frames_done, self.share) = (self.frames_done + 1, 0.0);
        if self.frames_done == self.frames_wanted || self.slices > SLICES_FOR_MORE_FRAMES {
            return Some(End::Finished);
        }
        self.analyses.now.frame += 1;
        self.cpu.start_frame(&Inputs::at_frame(self.analyses.now.frame));
        None
    }

    /// What has been found so far.
    pub fn report(&self) -> Checked {
        let Analyses { races, bounds, coverage, undefined, values, mesh, .. } = &self.analyses;
        let judge = &Judge::new(&self.source, self.first_frame);
        let mut findings = Vec::new();
        if let Some(End::Stopped(finding)) = &self.end {
            findings.push(Finding::clone(finding));
        }
        findings.extend(races.findings(judge));
        findings.extend(mesh.findings(judge));
        findings.extend(values.findings(judge));
        findings.extend(bounds.findings(judge));
        findings.extend(undefined.findings(judge));
        if matches!(self.end, Some(End::Finished)) {
            findings.extend(coverage.findings(judge, races, bounds));
        }
        let (progress, coverage) = self.coverage();
        if progress == Progress::Incomplete && !matches!(self.end, Some(End::Stopped(_))) {
            findings.push(Finding::new(FindingKind::Limit, Severity::Note, coverage.clone()));
        }
        findings.sort_by_key(|finding| finding.severity);
        Checked { findings, progress, coverage }
    }

    fn coverage(&self) -> (Progress, String) {
        let frame = self.first_frame + self.frames_done;
        let reached = format!("{}% of frame {frame}", (self.share * 100.0) as u32);
        let frames = match self.frames_done {
            0 | 1 => format!("frame {}", self.first_frame),
            _ => format!("frames {} to {}", self.first_frame, frame - 1),
        };
        let threads = counted(self.analyses.threads, "thread");
        match (&self.end, self.analyses.races.left_out()) {
            (None, _) => (Progress::Running, format!("Checking: {reached} so far.")),
            (Some(End::Finished), None) => (Progress::Complete, format!("Checked {frames}: {threads}.")),
            (Some(End::Finished), Some(name)) => (
                Progress::Incomplete,
                format!(
                    "Checked {frames} in part: `{name}` is too large to look for races in all of it. Try a smaller size."
                ),
            ),
            (Some(End::TooLong), _) => (
                Progress::Incomplete,
                format!(
                    "The check gave up at {reached}, after {threads}. Try a smaller size, or `//! budget 10`."
                ),
            ),
            (Some(End::Stopped(_)), _) => (
                Progress::Incomplete,
                format!("The check is unfinished: the CPU engine stopped at {reached}."),
            ),
        }
    }
}

impl Observer for Analyses {
    fn dispatch_began(&mut self, dispatch: &Dispatch) -> Attend {
        self.now.run = self.kernels.enter(dispatch);
        self.races.begin_dispatch(&self.now.run, &self.kernels.source.lowered.wgsl);
        self.coverage.begin_dispatch(&self.now, &self.kernels.source.plan);
        self.undefined.begin_dispatch(&self.now.run);
        self.mesh.begin_dispatch(&self.now.run, &self.kernels.source.plan);
        Attend::All
    }

    fn group_began(&mut self, group: [u32; 3]) {
        self.now.run.enter_group(group);
        self.threads += u64::from(self.now.run.group_size());
        self.races.begin_group();
    }

    fn group_ended(&mut self) {
        self.undefined.end_group(&self.now);
        self.mesh.end_group(&self.now, &self.kernels.source.plan);
    }

    fn barrier(&mut self, site: SiteId, spaces: Spaces) {
        self.races.barrier(site, spaces);
        self.undefined.settle(&self.now);
    }

    fn fence(&mut self, at: At, spaces: Spaces) {
        self.races.fence(at.site, spaces);
    }

    fn access(&mut self, access: &Access) {
        if self.mesh.is_lowering(access.at.site) {
            // It may be handing a mesh group its payload.
            if !access.what.kind.reads() {
                self.undefined.access(&self.now, access);
            }
            return;
        }
        self.races.access(&self.now, access);
        self.undefined.access(&self.now, access);
        if access.what.kind.writes() {
            self.mesh.write(access);
            self.coverage.write(&self.now, access);
            self.values.write(&self.now, &self.kernels.source.plan, access);
        }
    }

    fn out_of_range(&mut self, event: &OutOfRange) {
        self.bounds.out_of_range(&self.now, &self.kernels.source.plan, event);
    }

    fn unsigned_wrap(&mut self, at: At, values: Lanes) {
        self.values.unsigned_wrap(&self.now, at, values);
    }
}

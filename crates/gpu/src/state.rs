//! Which program is in force.
//!
//! A new program's first frame is submitted before the device has judged it. Until it has, the program
//! is on trial: what was in force before is kept, and any newer program waits its turn.

use std::rc::Rc;

use threadlens_plan::{Finding, Halt};

use crate::Gpu;
use crate::context::{Context, Outcome};
use crate::program::Program;
use crate::stage::{Backup, Stage};

#[derive(Default)]
pub(crate) struct State {
    pub current: Option<Run>,
    /// In force again if `current` is refused.
    earlier: Option<Run>,
    pub trial: Trial,
    pub waiting: Option<Waiting>,
    /// Frames that began before the latest cancellation have a lower count.
    pub cancellations: u64,
    runs: u64,
}

#[derive(Default)]
pub(crate) enum Trial {
    #[default]
    Over,
    /// `current` has not run yet. This is the outcome of building it.
    Due(Outcome),
    Running,
}

pub(crate) struct Run {
    pub stage: Stage,
    /// Equal for runs that continue one another.
    pub lineage: u64,
    /// Further frames would stop in the same way.
    pub stop: Option<Box<Finding>>,
    /// The resources hold a state from which another program can go on.
    pub is_sound: bool,
    /// What the canvas shows of it.
    #[cfg(target_arch = "wasm32")]
    pub shown: Option<threadlens_plan::View>,
}

impl Run {
    fn new(stage: Stage, lineage: u64) -> Self {
        Self {
            stage,
            lineage,
            stop: None,
            is_sound: true,
            #[cfg(target_arch = "wasm32")]
            shown: None,
        }
    }
}

pub(crate) struct Loaded {
    pub program: Rc<Program>,
    pub built: Outcome,
    pub keeps_state: bool,
}

pub(crate) type Call = Box<dyn FnOnce(&Gpu)>;

/// A program that was loaded during a trial, and the calls made since.
pub(crate) struct Waiting {
    pub loaded: Loaded,
    pub calls: Vec<Call>,
}

impl State {
    pub fn newest_program(&self) -> Option<&Program> {
        let waiting = self.waiting.as_ref().map(|waiting| &waiting.loaded.program);
        waiting.or(self.current.as_ref().map(|run| &run.stage.program)).map(|program| &**program)
    }

    pub fn load(&mut self, context: &Context, mut loaded: Loaded) {
        if matches!(self.trial, Trial::Running) {
            // A program that is still waiting will never be seen, so its frames need not run.
            loaded.keeps_state &= self.waiting.take().is_none_or(|passed| passed.loaded.keeps_state);
            self.waiting = Some(Waiting { loaded, calls: Vec::new() });
            return;
        }
        let Loaded { program, built, keeps_state } = loaded;
        let before = self.current.take();
        let kept = before
            .as_ref()
            .filter(|run| keeps_state && run.is_sound && program.plan.continues(run.stage.plan()));
        let (stage, allocated) = context.checked(|| match kept {
            Some(run) => run.stage.continued(program),
            None => Stage::new(context, program, before.as_ref().map_or(&[], |run| &run.stage.slots)),
        });
        let lineage = kept.map(|run| run.lineage).unwrap_or_else(|| self.new_lineage());
        self.current = Some(Run::new(stage, lineage));
        if matches!(self.trial, Trial::Over) {
            self.earlier = before;
        }
        self.trial = Trial::Due(Box::pin(async { built.await.or(allocated.await) }));
    }

    pub fn adopt(&mut self, stage: Stage) {
        self.current = Some(Run::new(stage, self.new_lineage()));
    }

    pub fn stage(&self) -> Option<&Stage> {
        self.current.as_ref().map(|run| &run.stage)
    }

    pub fn reset(&mut self) {
        let lineage = self.new_lineage();
        if let Some(waiting) = &mut self.waiting {
            waiting.loaded.keeps_state = false;
            waiting.calls.clear();
        } else if let Some(run) = &mut self.current {
            run.stage.restart();
            (run.lineage, run.stop, run.is_sound) = (lineage, None, true);
        }
    }

    fn new_lineage(&mut self) -> u64 {
        self.runs += 1;
        self.runs
    }

    /// Ends the trial with this answer.
    pub fn judge(&mut self, is_accepted: bool) {
        let earlier = self.earlier.take();
        if !is_accepted {
            self.current = earlier;
        }
        self.trial = Trial::Over;
    }

    /// Takes note that a frame of `program` was stopped. With a backup, the run can be continued.
    pub fn stop(
        &mut self,
        context: &Context,
        program: &Rc<Program>,
        lineage: u64,
        halt: &Halt,
        backup: Option<Backup>,
    ) {
        let (Halt::Stopped(finding), Some(run)) = (halt, &mut self.current) else { return };
        if run.lineage != lineage || run.stop.is_some() {
            return;
        }
        if !Rc::ptr_eq(&run.stage.program, program) {
            // A newer program has taken over what the stopped frame left.
            return run.stage.restart();
        }
        (run.stop, run.is_sound) = (Some(finding.clone()), backup.is_some());
        if let Some(backup) = backup {
            let mut encoder = context.encoder();
            run.stage.restore(&mut encoder, &backup);
            context.submit(encoder);
        }
    }
}

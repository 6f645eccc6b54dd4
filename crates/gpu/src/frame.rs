//! Running one frame, and acting on how it ends.

use std::rc::Rc;

use threadlens_plan::{Halt, Inputs, Pending, Ran};

use crate::context::Outcome;
use crate::program::Program;
use crate::stage::Backup;
use crate::state::{Trial, Waiting};
use crate::{Gpu, host, verdict};

/// A frame that has been submitted.
struct Frame {
    program: Rc<Program>,
    lineage: u64,
    cancellations: u64,
    /// For a program's first frame, the outcome of building it.
    built: Option<Outcome>,
    submitted: Outcome,
    done: Pending<()>,
    backup: Option<Backup>,
    began: f64,
}

impl Gpu {
    pub(crate) fn run_now(&self, inputs: &Inputs) -> Pending<Ran> {
        match self.submit(inputs) {
            Ok(frame) => host::start(self.share().follow(frame)),
            Err(halt) => Box::pin(std::future::ready(Err(halt))),
        }
    }

    fn submit(&self, inputs: &Inputs) -> Result<Frame, Halt> {
        let context = &self.context;
        context.check_alive()?;
        let state = &mut *self.state.borrow_mut();
        let run = state.current.as_mut().ok_or(Halt::Cancelled)?;
        if let Some(finding) = &run.stop {
            return Err(Halt::Stopped(finding.clone()));
        }
        let built = match std::mem::take(&mut state.trial) {
            Trial::Due(built) => {
                state.trial = Trial::Running;
                Some(built)
            }
            other => {
                state.trial = other;
                None
            }
        };
        let (stage, began) = (&mut run.stage, host::milliseconds());
        let program = stage.program.clone();
        let ((done, backup), submitted) = context.checked(|| {
            let mut encoder = stage.open(context);
            // A half-typed loop must not cost a simulation its state.
            let is_at_risk = built.is_some() && program.report.is_some() && stage.playhead.has_started();
            let backup = is_at_risk.then(|| stage.back_up(context, &mut encoder));
            let commands = stage.next_frame(context, inputs);
            stage.record(context, &mut encoder, &commands, None);
            let report = program.copy_report(context, &mut encoder);
            context.submit(encoder);
            (program.check_report(context, report), backup)
        });
        let (lineage, cancellations) = (run.lineage, state.cancellations);
        Ok(Frame { program, lineage, cancellations, built, submitted, done, backup, began })
    }

    async fn follow(self, frame: Frame) -> Result<Ran, Halt> {
        let Frame { program, lineage, cancellations, built, submitted, done, backup, began } = frame;
        let (context, is_first) = (&self.context, built.is_some());
        let error = match built {
            Some(built) => built.await.or(submitted.await),
            None => submitted.await,
        };
        if let Some(error) = error {
            if is_first {
                context.pipelines.borrow_mut().forget(program.fitted.wgsl());
                self.end_trial(false);
            } else if !self.is_in_force(&program) {
                // It followed a first frame that has been refused, and that one tells why.
                return Err(Halt::Cancelled);
            }
            let findings = verdict::refusal(context, &program, error).await;
            context.check_alive()?;
            return Err(Halt::Refused(findings));
        }

        let may_stop = program.report.is_some();
        if is_first && !may_stop {
            self.end_trial(true);
        }
        let ended = done.await;
        let milliseconds = host::milliseconds() - began;
        if let Err(halt) = &ended {
            self.state.borrow_mut().stop(context, &program, lineage, halt, backup);
        }
        if is_first && may_stop {
            self.end_trial(true);
        }
        ended?;
        if self.state.borrow().cancellations != cancellations {
            return Err(Halt::Cancelled);
        }
        Ok(Ran { milliseconds, findings: Vec::new() })
    }

    fn is_in_force(&self, program: &Rc<Program>) -> bool {
        self.state.borrow().current.as_ref().is_some_and(|run| Rc::ptr_eq(&run.stage.program, program))
    }

    fn end_trial(&self, is_accepted: bool) {
        self.state.borrow_mut().judge(is_accepted);
        #[cfg(target_arch = "wasm32")]
        if !is_accepted {
            self.present_again();
        }
        let Some(Waiting { loaded, calls }) = self.state.borrow_mut().waiting.take() else { return };
        self.state.borrow_mut().load(&self.context, loaded);
        calls.into_iter().for_each(|call| call(self));
    }
}

//! The inspector's worker. Each call works for a few milliseconds at most, and the page calls again.

use std::cell::RefCell;

use threadlens_inspect::{Checker, Inspector, Subject};
use threadlens_plan::inspection::{Answer, Checked, Progress};
use threadlens_plan::{Assets, Finding, Sketch};
use threadlens_protocol::compiler::Program;
use threadlens_protocol::cpu::Attach;
use threadlens_protocol::inspector::*;
use threadlens_protocol::{Envelope, now};

/// Another call, or the next edit, waits this long at most.
const TURN_MILLISECONDS: f64 = 16.0;

#[derive(Default)]
struct Worker {
    assets: Assets,
    /// The error is why the CPU engine cannot run the sketch.
    session: Option<Result<Session, String>>,
}

struct Session {
    inspector: Inspector,
    checker: Checker,
}

fn main() {
    console_error_panic_hook::set_once();
    let worker = RefCell::new(Worker::default());
    Envelope::serve(move |call| worker.borrow_mut().serve(&call));
}

impl Worker {
    fn serve(&mut self, call: &Envelope) {
        call.answer(|Attach(assets)| self.assets = assets);
        call.answer(|Open(program)| {
            // The old one goes first, since both may be large.
            self.session = None;
            let Program { text, translation, plan } = program.unpack();
            self.begin(Subject::new(Sketch::parse(text), translation, plan, &self.assets));
        });
        call.answer(|Resume { state, inputs }| {
            if let Some(Ok(session)) = self.session.take_if(|session| session.is_ok()) {
                let subject =
                    session.inspector.subject().resumed(state.iter().map(|bytes| &bytes[..]), inputs);
                drop(session);
                self.begin(Ok(subject));
            }
        });
        call.answer(|Check| self.check());
        call.answer(|Contents(resource)| {
            Some(self.session().ok()?.checker.cpu().read(resource).to_vec().into())
        });
        call.answer(|Show(view)| self.ask(|inspector| inspector.picture(view)));
        call.answer(|History(resource, cell)| self.ask(|inspector| inspector.history(resource, cell)));
        call.answer(|Follow(thread)| self.ask(|inspector| inspector.footprint(thread)));
        call.answer(|Map(resource, measure)| self.ask(|inspector| inspector.map(resource, measure)));
        call.answer(|Move { from, motion, shown }| {
            self.ask(|inspector| inspector.debug(from, &motion, &shown))
        });
        call.answer(|Watch(thread)| self.ask(|inspector| inspector.watches(thread)));
        call.answer(|Cost(lanes)| self.ask(|inspector| inspector.costs(lanes)));
    }

    fn begin(&mut self, subject: Result<Subject, Vec<Finding>>) {
        let session = subject.and_then(|subject| {
            Ok(Session { checker: Checker::new(&subject)?, inspector: Inspector::new(subject) })
        });
        self.session = Some(session.map_err(|refusals| {
            refusals.into_iter().next().map(|refusal| refusal.message).unwrap_or_default()
        }));
    }

    fn session(&mut self) -> Result<&mut Session, String> {
        match &mut self.session {
            Some(Ok(session)) => Ok(session),
            Some(Err(reason)) => Err(format!("The inspector's engine cannot run this code. {reason}")),
            None => Err("The inspector was restarted. It goes on at the next edit.".to_owned()),
        }
    }

    fn check(&mut self) -> Checked {
        let end = now() + TURN_MILLISECONDS;
        match self.session() {
            Ok(Session { checker, .. }) => {
                while checker.advance() && now() < end {}
                checker.report()
            }
            Err(reason) => Checked {
                findings: Vec::new(),
                progress: Progress::Incomplete,
                coverage: format!("Not checked. {reason}"),
            },
        }
    }

    fn ask<T>(&mut self, mut question: impl FnMut(&mut Inspector) -> Answer<T>) -> Answer<T> {
        let end = now() + TURN_MILLISECONDS;
        loop {
            match self.session().map_or_else(Answer::Unavailable, |session| question(&mut session.inspector))
            {
                Answer::Working(_) if now() < end => {}
                answer => return answer,
            }
        }
    }
}

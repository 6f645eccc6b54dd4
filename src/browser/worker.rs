//! The page's side of a worker: started on first use, and again after a crash.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use futures::channel::oneshot;
use threadlens_protocol::{Call, Envelope, Port, READY, decode, encode};
use wasm_bindgen::prelude::*;

/// Why a call got no reply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crash {
    Unreachable,
    Failed,
    OtherVersion,
}

impl Crash {
    /// Completes a sentence that begins with the worker's name.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Unreachable => "could not be downloaded. Check the connection; the next edit tries again.",
            Self::Failed => "crashed on this sketch, and has been restarted.",
            Self::OtherVersion => "belongs to another version of Threadlens. Reload the page.",
        }
    }
}

#[derive(Clone)]
pub struct Worker(Rc<RefCell<State>>);

struct State {
    name: &'static str,
    worker: Option<web_sys::Worker>,
    /// Calls made before the worker said that it is ready. `None` once it has.
    unsent: Option<Vec<Envelope>>,
    waiting: Vec<Waiting>,
    last_number: u32,
}

struct Waiting {
    number: u32,
    reply: oneshot::Sender<Result<Vec<u8>, Crash>>,
    on_progress: Option<Rc<dyn Fn(f32)>>,
}

impl Worker {
    /// `name` is that of the worker's binary.
    pub fn new(name: &'static str) -> Self {
        Self(Rc::new(RefCell::new(State {
            name,
            worker: None,
            unsent: None,
            waiting: Vec::new(),
            last_number: READY,
        })))
    }

    /// Sends the call at once, whether or not the reply is awaited.
    pub fn call<C: Call>(&self, call: &C) -> impl Future<Output = Result<C::Reply, Crash>> + use<C> {
        self.call_with_progress(call, None)
    }

    pub fn call_with_progress<C: Call>(
        &self,
        call: &C,
        on_progress: Option<Rc<dyn Fn(f32)>>,
    ) -> impl Future<Output = Result<C::Reply, Crash>> + use<C> {
        let reply = self.send(C::NAME, encode(call), on_progress);
        async { decode(&reply.await.unwrap_or(Err(Crash::Failed))?).ok_or(Crash::OtherVersion) }
    }

    fn send(
        &self,
        name: &str,
        bytes: Vec<u8>,
        on_progress: Option<Rc<dyn Fn(f32)>>,
    ) -> oneshot::Receiver<Result<Vec<u8>, Crash>> {
        self.start();
        let state = &mut *self.0.borrow_mut();
        let (reply, receiver) = oneshot::channel();
        state.last_number += 1;
        state.waiting.push(Waiting { number: state.last_number, reply, on_progress });
        state.post(Envelope { number: state.last_number, name: name.to_owned(), bytes });
        receiver
    }

    /// Begins to load the worker, unless it is running.
    pub fn start(&self) {
        let state = &mut *self.0.borrow_mut();
        if state.worker.is_some() {
            return;
        }
        let options = web_sys::WorkerOptions::new();
        options.set_type(web_sys::WorkerType::Module);
        let worker = web_sys::Worker::new_with_options(&format!("{}.js", state.name), &options)
            .expect_throw("workers can be started");
        let weak = Rc::downgrade(&self.0);
        worker
            .unchecked_ref::<Port>()
            .on_message(Box::new(move |envelope| with(&weak, |this| this.receive(envelope))));
        let weak = Rc::downgrade(&self.0);
        super::listen(&worker, "error", move |_: JsValue| with(&weak, |this| this.stop()));
        state.worker = Some(worker);
        state.unsent = Some(Vec::new());
    }

    /// Whether it has loaded, so that a slow reply is its own doing and not the network's.
    pub fn is_ready(&self) -> bool {
        let state = self.0.borrow();
        state.worker.is_some() && state.unsent.is_none()
    }

    /// Ends the worker and fails its open calls. The next call starts a new one.
    pub fn stop(&self) {
        let crash = if self.is_ready() { Crash::Failed } else { Crash::Unreachable };
        let state = &mut *self.0.borrow_mut();
        state.worker.take().inspect(|worker| worker.terminate());
        state.waiting.drain(..).for_each(|waiting| drop(waiting.reply.send(Err(crash))));
    }

    fn receive(&self, Envelope { number, name, bytes }: Envelope) {
        let mut state = self.0.borrow_mut();
        if number == READY {
            return state.unsent.take().into_iter().flatten().for_each(|envelope| state.post(envelope));
        }
        let Some(index) = state.waiting.iter().position(|waiting| waiting.number == number) else { return };
        if name.is_empty() {
            drop(state.waiting.remove(index).reply.send(Ok(bytes)));
        } else if let Some((report, progress)) = state.waiting[index].on_progress.clone().zip(decode(&bytes))
        {
            drop(state);
            report(progress);
        }
    }
}

impl State {
    fn post(&mut self, envelope: Envelope) {
        match (&mut self.unsent, &self.worker) {
            (Some(unsent), _) => unsent.push(envelope),
            (None, Some(worker)) => worker.unchecked_ref::<Port>().send(&envelope),
            (None, None) => {}
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.worker.take().inspect(|worker| worker.terminate());
    }
}

fn with(state: &Weak<RefCell<State>>, action: impl FnOnce(Worker)) {
    state.upgrade().map(Worker).map(action);
}

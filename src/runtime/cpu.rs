//! The CPU engine, by way of its worker.

use std::ops::Range;
use std::rc::Rc;

use threadlens_plan::{Assets, Engine, Halt, Inputs, Pending, Picture, Ran, ResourceId, View};
use threadlens_protocol::Packed;
use threadlens_protocol::compiler::Program;
use threadlens_protocol::cpu::{Attach, Cancel, Load, Paint, Read, Reset, Run};

use crate::browser::{Crash, Worker};

pub struct CpuWorker {
    worker: Worker,
    on_progress: Rc<dyn Fn(f32)>,
}

impl CpuWorker {
    pub fn new(on_progress: impl Fn(f32) + 'static) -> Self {
        Self { worker: Worker::new("cpu"), on_progress: Rc::new(on_progress) }
    }

    /// Begins the download, for when it is clear that it will be needed.
    pub fn warm_up(&self) {
        self.worker.start();
    }

    pub fn load(&self, program: Packed<Program>, assets: Option<Assets>, keep_state: bool) {
        if let Some(assets) = assets {
            drop(self.worker.call(&Attach(assets)));
        }
        drop(self.worker.call(&Load { program, keep_state }));
    }

    pub fn paint(&self, view: View) -> Pending<(Picture, [f32; 2])> {
        let reply = self.worker.call(&Paint(view));
        Box::pin(async { reply.await.map_err(lost)?.ok_or(Halt::Cancelled) })
    }
}

impl Engine for CpuWorker {
    fn run(&self, inputs: &Inputs) -> Pending<Ran> {
        let reply = self.worker.call_with_progress(&Run(*inputs), Some(self.on_progress.clone()));
        Box::pin(async { reply.await.map_err(lost)? })
    }

    fn cancel(&self) {
        drop(self.worker.call(&Cancel));
    }

    fn reset(&self) {
        drop(self.worker.call(&Reset));
    }

    fn read(&self, resource: ResourceId, bytes: Range<u64>) -> Pending<Vec<u8>> {
        let reply = self.worker.call(&Read(resource, bytes));
        Box::pin(async { Ok(reply.await.map_err(lost)?.ok_or(Halt::Cancelled)?.into_vec()) })
    }
}

fn lost(crash: Crash) -> Halt {
    Halt::Lost(format!("The CPU engine {}", crash.describe()))
}

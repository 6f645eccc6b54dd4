//! The CPU engine, by way of its worker. The GLSL worker takes the same calls, but for loading.

use std::ops::Range;
use std::rc::Rc;

use threadlens_plan::{Assets, Engine, Halt, Inputs, Pending, Picture, Ran, ResourceId, View};
use threadlens_protocol::Packed;
use threadlens_protocol::compiler::Program;
use threadlens_protocol::cpu::{Attach, Cancel, Load, Paint, Read, Reset, Run};

use crate::browser::{Crash, Worker};

pub struct CpuWorker {
    worker: Worker,
    name: &'static str,
    on_progress: Rc<dyn Fn(f32)>,
}

impl CpuWorker {
    pub fn new(on_progress: impl Fn(f32) + 'static) -> Self {
        Self { worker: Worker::new("cpu"), name: "CPU", on_progress: Rc::new(on_progress) }
    }

    pub fn webgl(worker: Worker) -> Self {
        Self { worker, name: "WebGL2", on_progress: Rc::new(drop) }
    }

    fn lost(&self) -> impl Fn(Crash) -> Halt + use<> {
        let name = self.name;
        move |crash| Halt::Lost(format!("The {name} engine {}", crash.describe()))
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
        let (reply, lost) = (self.worker.call(&Paint(view)), self.lost());
        Box::pin(async { reply.await.map_err(lost)?.ok_or(Halt::Cancelled) })
    }
}

impl Engine for CpuWorker {
    fn run(&self, inputs: &Inputs) -> Pending<Ran> {
        let (reply, lost) =
            (self.worker.call_with_progress(&Run(*inputs), Some(self.on_progress.clone())), self.lost());
        Box::pin(async { reply.await.map_err(lost)? })
    }

    fn cancel(&self) {
        drop(self.worker.call(&Cancel));
    }

    fn reset(&self) {
        drop(self.worker.call(&Reset));
    }

    fn read(&self, resource: ResourceId, bytes: Range<u64>) -> Pending<Vec<u8>> {
        let (reply, lost) = (self.worker.call(&Read(resource, bytes)), self.lost());
        Box::pin(async { Ok(reply.await.map_err(lost)?.ok_or(Halt::Cancelled)?.into_vec()) })
    }
}

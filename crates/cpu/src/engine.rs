use std::cell::{RefCell, RefMut};
use std::future::ready;
use std::ops::Range;

use threadlens_plan::{Assets, Engine, Halt, Inputs, Pending, Ran, ResourceId};

use crate::Cpu;

/// A [`Cpu`] as an [`Engine`], for callers that may block: each frame has finished when `run` returns.
pub struct CpuEngine {
    cpu: RefCell<Cpu>,
    assets: Assets,
    clock: Box<dyn Fn() -> f64>,
}

impl CpuEngine {
    /// `clock` gives the time in milliseconds, from any start.
    pub fn new(cpu: Cpu, assets: Assets, clock: impl Fn() -> f64 + 'static) -> Self {
        Self { cpu: RefCell::new(cpu), assets, clock: Box::new(clock) }
    }

    pub fn cpu(&self) -> RefMut<'_, Cpu> {
        self.cpu.borrow_mut()
    }
}

impl Engine for CpuEngine {
    fn run(&self, inputs: &Inputs) -> Pending<Ran> {
        let (mut cpu, start) = (self.cpu(), (self.clock)());
        cpu.start_frame(inputs);
        let ran =
            cpu.run(u64::MAX).map(|_| Ran { milliseconds: (self.clock)() - start, findings: Vec::new() });
        Box::pin(ready(ran.map_err(Halt::Stopped)))
    }

    /// No frame is ever unfinished.
    fn cancel(&self) {}

    fn reset(&self) {
        self.cpu().reset(&self.assets);
    }

    fn read(&self, resource: ResourceId, bytes: Range<u64>) -> Pending<Vec<u8>> {
        let cpu = self.cpu();
        let all = cpu.read(resource);
        let [start, end] = [bytes.start, bytes.end].map(|offset| offset.min(all.len() as u64) as usize);
        Box::pin(ready(Ok(all[start.min(end)..end].to_vec())))
    }
}

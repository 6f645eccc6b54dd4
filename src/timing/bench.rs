//! An engine of the panel's own, so that measuring leaves the user's run alone.

use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;

use leptos::prelude::*;
use threadlens_gpu::{Gpu, PassTime};
use threadlens_plan::{Assets, Engine, Halt, Inputs, Plan, Route};

use crate::app::App;
use crate::browser::now;
use crate::runtime::{Built, CpuWorker};

const CPU_SAMPLES: usize = 5;
/// A slow frame gets fewer samples.
const CPU_PATIENCE_MILLISECONDS: f64 = 500.0;
const CHUNK_BYTES: u64 = 4 << 20;

pub enum Bench {
    Gpu(Gpu),
    Cpu(CpuWorker),
}

pub struct Times {
    /// The CPU engine has one time, for the whole frame.
    pub passes: Vec<Option<PassTime>>,
    /// A sentence that says how far they can be trusted.
    pub method: String,
}

pub fn explain(halt: Halt) -> String {
    let finding = halt.into_findings().into_iter().next();
    finding.map_or_else(|| "The sketch changed meanwhile.".to_owned(), |finding| finding.message)
}

impl Bench {
    pub async fn copy_of(app: App, built: &Built) -> Result<Self, String> {
        if let Some(gpu) = app.runtime.gpu_in_use() {
            return gpu.fork().await.map(Self::Gpu).map_err(explain);
        }
        if app.runtime.engine.get_untracked() == Some(crate::runtime::EngineInUse::Gpu) {
            return Err(explain(Halt::Cancelled));
        }
        let cpu = CpuWorker::new(|_| {});
        cpu.load(built.program.clone(), Some(Assets::clone(&app.runtime.assets.get_untracked())), false);
        Ok(Self::Cpu(cpu))
    }

    fn engine(&self) -> &dyn Engine {
        match self {
            Self::Gpu(gpu) => gpu,
            Self::Cpu(cpu) => cpu,
        }
    }

    /// Starts afresh on another build. The error says why this engine cannot take it.
    pub fn load(&self, built: &Built, route: Route, assets: &Assets) -> Result<(), String> {
        match (self, route) {
            (Self::Gpu(gpu), Route::Gpu(fitted) | Route::GpuIfAccepted(fitted)) => {
                gpu.load(Rc::new(built.plan.clone()), fitted, assets, false)
            }
            (Self::Gpu(_), Route::Cpu { reason }) => return Err(reason),
            (Self::Cpu(cpu), _) => cpu.load(built.program.clone(), None, false),
            (Self::Gpu(_), _) => return Err("It cannot run.".to_owned()),
        }
        Ok(())
    }

    /// A hash of every buffer and texture that a pass writes, after the first frame.
    pub async fn first_output(&self, plan: &Plan) -> Result<u64, String> {
        let (engine, mut hasher) = (self.engine(), DefaultHasher::new());
        engine.reset();
        engine.run(&Inputs::at_frame(0)).await.map_err(explain)?;
        for id in (0..plan.resources.len()).filter(|&id| plan.changes(id)) {
            let size = plan.resources[id].form.byte_size();
            for start in (0..size).step_by(CHUNK_BYTES as usize) {
                hasher
                    .write(&engine.read(id, start..(start + CHUNK_BYTES).min(size)).await.map_err(explain)?);
            }
        }
        Ok(hasher.finish())
    }

    /// An animation is timed at the frame after the present one. All else is timed as it first runs.
    pub async fn time(&self, plan: &Plan, inputs: &Inputs) -> Result<Times, String> {
        let Self::Gpu(gpu) = self else { return self.time_frames(plan).await };
        if !plan.animates {
            gpu.reset();
        }
        let mut timing = gpu.time(inputs).await.map_err(explain)?;
        if timing.passes.contains(&None) {
            gpu.reset();
            let first = gpu.time(&Inputs::at_frame(0)).await.map_err(explain)?;
            timing.passes.iter_mut().zip(first.passes).for_each(|(time, first)| *time = time.or(first));
        }
        Ok(Times { passes: timing.passes, method: timing.clock.describe() })
    }

    async fn time_frames(&self, plan: &Plan) -> Result<Times, String> {
        let (engine, mut samples, began) = (self.engine(), Vec::new(), now());
        engine.run(&Inputs::at_frame(0)).await.map_err(explain)?;
        while samples.is_empty() || (samples.len() < CPU_SAMPLES && now() - began < CPU_PATIENCE_MILLISECONDS)
        {
            if !plan.animates {
                engine.reset();
            }
            let frame = if plan.animates { samples.len() as u32 + 1 } else { 0 };
            let sample = engine.run(&Inputs::at_frame(frame)).await.map_err(explain)?.milliseconds;
            samples.insert(samples.partition_point(|&other| other < sample), sample);
        }
        let count = samples.len();
        let time = PassTime {
            median: samples[count / 2],
            low: samples[0],
            high: samples[count - 1],
            samples: count as u32,
            runs: 1,
        };
        Ok(Times {
            passes: vec![Some(time)],
            method: "Each time is of a whole frame, by a clock that browsers round to as much as 1 ms."
                .to_owned(),
        })
    }
}

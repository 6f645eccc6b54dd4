//! Runs the vertex shader and its twin over growing sizes, on engines of their own.

use std::ops::Range;
use std::rc::Rc;

use futures::future::{join, try_join_all};
use leptos::prelude::*;
use threadlens_gpu::Gpu;
use threadlens_plan::*;
use threadlens_protocol::compiler::Compiled;
use threadlens_protocol::cpu::Attach;
use threadlens_protocol::glsl::{Check, Trial, Twin};

use crate::app::App;
use crate::browser::{Worker, now};
use crate::runtime::{CpuWorker, ask};

pub const ENGINES: [&str; 3] = ["WebGL2", "WebGPU", "CPU"];
pub const CPU: usize = 2;
/// Each size is a square, so that a picture keeps its shape.
pub const SIDES: [u32; 7] = [16, 32, 64, 128, 256, 512, 1024];

/// An engine whose run takes more milliseconds than this is spared the larger sizes.
const SLOW: f64 = 150.0;
/// A time is the mean of the runs that fit these milliseconds, since browsers round their clocks.
const PATIENCE: f64 = 40.0;

/// Milliseconds without read-back, and with it.
pub type Times = [f64; 2];

#[derive(Clone)]
pub struct Row {
    pub threads: u32,
    /// For each of [`ENGINES`].
    pub times: [Option<Times>; 3],
    /// The largest relative difference from what the vertex shader captured.
    pub difference: f64,
}

struct Bench {
    app: App,
    text: String,
    assets: std::sync::Arc<Assets>,
    worker: Worker,
    webgl: CpuWorker,
    gpu: Option<Gpu>,
    cpu: Option<CpuWorker>,
}

/// Hands each size's row to `report`, for as long as that returns true. The error is a sentence.
pub async fn compare(app: App, report: impl Fn(Row) -> bool) -> Result<(), String> {
    let (worker, assets) = (Worker::new("glsl"), app.runtime.assets.get_untracked());
    drop(worker.call(&Attach(Assets::clone(&assets))));
    let mut bench = Bench {
        app,
        text: app.sketch.get_untracked().text.clone(),
        assets,
        webgl: CpuWorker::webgl(worker.clone()),
        worker,
        cpu: Some(CpuWorker::new(drop)),
        gpu: Gpu::request().await.ok(),
    };
    for side in SIDES {
        let row = bench.row(side).await?;
        let [is_webgl_slow, is_gpu_slow, is_cpu_slow] =
            row.times.map(|times| times.is_some_and(|[_, all]| all > SLOW));
        bench.gpu.take_if(|_| is_gpu_slow);
        bench.cpu.take_if(|_| is_cpu_slow);
        if !report(row) || is_webgl_slow {
            break;
        }
    }
    Ok(())
}

impl Bench {
    async fn row(&self, side: u32) -> Result<Row, String> {
        let trial = ask(&self.worker, &Twin { text: self.text.clone(), side, loads: true }).await?;
        let (own, _) = time(&self.webgl, &trial.captured).await.map_err(|halt| explain(ENGINES[0], halt))?;
        let mut row = Row { threads: side * side, times: [Some(own), None, None], difference: 0.0 };
        let twin = Sketch::parse(trial.wgsl.as_str());
        if let Some(gpu) = &self.gpu {
            let Compiled { plan, route, .. } = self.compile(&twin, Some(gpu.device().clone())).await?;
            if let (Some((plan, _)), Route::Gpu(fitted)) = (plan, route) {
                gpu.load(Rc::new(plan.clone()), fitted, &self.assets, false);
                self.run_twin(1, gpu, &plan, &trial, &mut row).await?;
            }
        }
        if let Some(cpu) = &self.cpu
            && let Some((plan, program)) = self.compile(&twin, None).await?.plan
        {
            cpu.load(program, (side == SIDES[0]).then(|| Assets::clone(&self.assets)), false);
            self.run_twin(CPU, cpu, &plan, &trial, &mut row).await?;
        }
        Ok(row)
    }

    async fn compile(&self, twin: &Sketch, device: Option<Device>) -> Result<Compiled, String> {
        let compiled = self.app.runtime.compilers.compile(twin, device, AssetInfo::of(&self.assets)).await;
        let Some(error) = compiled.findings.iter().find(|finding| finding.severity == Severity::Error) else {
            return Ok(compiled);
        };
        let line = error.spans.first().map(|span| format!(" on its line {}", twin.locate(span.start).line));
        Err(format!("The twin has an error{}. {}", line.unwrap_or_default(), error.message))
    }

    async fn run_twin(
        &self,
        index: usize,
        engine: &dyn Engine,
        plan: &Plan,
        trial: &Trial,
        row: &mut Row,
    ) -> Result<(), String> {
        let outputs: Vec<_> = trial.outputs.iter().filter_map(|name| plan.find(name)).collect();
        let reads: Vec<_> = outputs.iter().map(|&id| (id, 0..plan.resources[id].form.byte_size())).collect();
        let (times, results) = time(engine, &reads).await.map_err(|halt| explain(ENGINES[index], halt))?;
        row.times[index] = Some(times);
        for (id, bytes) in outputs.into_iter().zip(results) {
            let PlannedResource { declared, form, .. } = &plan.resources[id];
            let check = Check { output: declared.name.clone(), form: form.clone(), bytes: bytes.into() };
            let disagrees = |how| {
                format!(
                    "The results differ at {} threads on {}. {how}",
                    thousands(row.threads),
                    ENGINES[index]
                )
            };
            row.difference = row.difference.max(ask(&self.worker, &check).await.map_err(disagrees)?);
        }
        Ok(())
    }
}

/// The times that the page waits, and the bytes of a first run, which may include compiling.
async fn time(
    engine: &dyn Engine,
    reads: &[(ResourceId, Range<u64>)],
) -> Result<(Times, Vec<Vec<u8>>), Halt> {
    let run = async |reads: &[(ResourceId, Range<u64>)]| {
        let ran = engine.run(&Inputs::at_frame(0));
        let (ran, bytes) =
            join(ran, try_join_all(reads.iter().map(|(id, bytes)| engine.read(*id, bytes.clone())))).await;
        ran.and(bytes)
    };
    let (mut times, results) = (Times::default(), run(reads).await?);
    for (time, reads) in times.iter_mut().zip([&[], reads]) {
        let (began, mut runs) = (now(), 0.0);
        while runs < 2.0 || now() - began < PATIENCE {
            run(reads).await?;
            runs += 1.0;
        }
        *time = (now() - began) / runs;
    }
    Ok((times, results))
}

fn explain(engine: &str, halt: Halt) -> String {
    let reason = halt.into_findings().into_iter().next().map(|finding| finding.message);
    format!("The run on {engine} did not finish. {}", reason.unwrap_or_default())
}

//! Runs one pass in groups of many sizes, over the same threads.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_gpu::PassTime;
use threadlens_plan::sketch::{Groups, apply};
use threadlens_plan::{
    AssetInfo, Inputs, Launch, Limits, Pass, Plan, Route, Severity, Sketch, edits, product, volume,
};

use super::bench::Bench;
use super::chart::Bar;
use super::{Session, pass_name};
use crate::app::App;
use crate::runtime::Built;

const LINES: &[[u32; 3]] = &[
    [1, 1, 1],
    [8, 1, 1],
    [16, 1, 1],
    [32, 1, 1],
    [64, 1, 1],
    [128, 1, 1],
    [256, 1, 1],
    [512, 1, 1],
    [1024, 1, 1],
];
const TILES: &[[u32; 3]] = &[
    [1, 1, 1],
    [2, 2, 1],
    [4, 4, 1],
    [8, 4, 1],
    [8, 8, 1],
    [16, 8, 1],
    [16, 16, 1],
    [32, 8, 1],
    [32, 32, 1],
];
const BRICKS: &[[u32; 3]] = &[[1, 1, 1], [2, 2, 2], [4, 4, 2], [4, 4, 4], [8, 8, 1], [8, 8, 4], [8, 8, 8]];
/// A group of fewer threads leaves lanes idle, and may be slower in proportion.
const WIDEST_WAVE: u128 = 64;
/// Systems reset a GPU that is busy for two seconds.
const LONGEST_PASS_MILLISECONDS: f64 = 1000.0;

struct Trial {
    sketch: Arc<Sketch>,
    output: u64,
    time: Option<PassTime>,
    method: String,
}

struct Sweep<'a> {
    app: App,
    bench: Bench,
    original: &'a Built,
    pass: usize,
}

pub(super) async fn run(session: Session, built: &Built, pass: usize) -> Result<(), String> {
    let launch = built.plan.passes.get(pass).and_then(|pass| built.plan.launch(pass));
    let launch = launch
        .ok_or("This pass reads its counts from a buffer, so another size would not run the same threads.")?;
    let sweep =
        Sweep { app: session.app, bench: Bench::copy_of(session.app, built).await?, original: built, pass };
    let present = sweep.measure(built).await?;
    let is_steady = sweep.bench.first_output(&built.plan).await? == present.output;
    let sizes = sweep.sizes(launch);
    session.show(|chart| {
        chart.title = format!(
            "`{}`, over {} threads",
            pass_name(&built.plan, pass),
            product(grid(&built.plan, &built.plan.passes[pass], launch))
        );
        chart.bars = sizes.iter().map(|&size| Bar { label: product(size), ..Bar::default() }).collect();
        chart.remarks.push(present.method.clone());
        chart.remarks.push(
            if is_steady {
                "Outputs are compared bit for bit, after the first frame."
            } else {
                "The output differs from run to run at the present size, so outputs are not compared."
            }
            .to_owned(),
        );
    });
    // From the largest down, so that each time warns of a smaller size that would hang the GPU.
    let mut last = (launch.size, present.time);
    for (index, &size) in sizes.iter().enumerate().rev() {
        let mut bar = Bar { label: product(size), ..Bar::default() };
        if size == launch.size {
            (bar.time, bar.note, bar.is_present) = (present.time, "present size".to_owned(), true);
        } else if matches!(sweep.bench, Bench::Gpu(_)) && may_hang(size, last) {
            bar.note = "Skipped: it could take long enough for the GPU to be reset.".to_owned();
        } else {
            match sweep.try_size(size).await {
                Ok(trial) => {
                    (bar.time, bar.differs, bar.sketch) =
                        (trial.time, is_steady && trial.output != present.output, Some(trial.sketch))
                }
                Err(why) => bar.note = why,
            }
        }
        last = if bar.time.is_some() { (size, bar.time) } else { last };
        session.show(|chart| chart.bars[index] = bar);
    }
    Ok(())
}

fn may_hang(size: [u32; 3], (known, time): ([u32; 3], Option<PassTime>)) -> bool {
    let [lanes, known_lanes] = [size, known].map(|size| volume(size).min(WIDEST_WAVE) as f64);
    lanes < known_lanes
        && time.is_some_and(|time| time.median * known_lanes / lanes > LONGEST_PASS_MILLISECONDS)
}

/// The threads that a pass is meant to have: what it covers, or else what its counts give.
fn grid(plan: &Plan, pass: &Pass, launch: Launch) -> [u32; 3] {
    match (&pass.dispatch.groups, pass.target) {
        (Groups::Cover(_) | Groups::Default, Some(target)) if plan.launch(pass).is_some() => target.extent,
        _ => launch.threads(),
    }
}

impl Sweep<'_> {
    /// By their number of threads, with the present size among them.
    fn sizes(&self, launch: Launch) -> Vec<[u32; 3]> {
        let limits = if let Bench::Gpu(gpu) = &self.bench { gpu.device().limits } else { Limits::CPU };
        let usual = match launch.threads() {
            [_, 1, 1] => LINES,
            [_, _, 1] => TILES,
            _ => BRICKS,
        };
        let fits =
            |size: &[u32; 3]| volume(*size) <= limits.group_threads.into() && size[0] <= limits.group_size[0];
        let mut sizes: Vec<_> =
            usual.iter().copied().filter(|size| fits(size) && *size != launch.size).collect();
        sizes.insert(sizes.partition_point(|&size| volume(size) < volume(launch.size)), launch.size);
        sizes
    }

    async fn measure(&self, built: &Built) -> Result<Trial, String> {
        let output = self.bench.first_output(&built.plan).await?;
        let inputs = Inputs::at_frame(built.plan.animates.into());
        let times = self.bench.time(&built.plan, &inputs).await?;
        let time = times.passes[self.pass.min(times.passes.len() - 1)];
        Ok(Trial { sketch: built.sketch.clone(), output, time, method: times.method })
    }

    async fn try_size(&self, size: [u32; 3]) -> Result<Trial, String> {
        let Built { sketch, plan, .. } = self.original;
        let resized = edits::group_shape(sketch, &plan.entry(&plan.passes[self.pass]).group_size, size);
        let mut variant = self.compile(apply(&sketch.text, &resized)).await?;
        let Built { sketch, plan: resized, .. } = &variant.0;
        if resized.passes.get(self.pass).is_none_or(|pass| resized.entry(pass).group_size.value != size) {
            return Err("Skipped: the code ties the axes together.".to_owned());
        }
        let (written, recounted) = (edits::dispatches(resized), self.recounted(resized));
        if recounted != written {
            variant = self.compile(apply(&sketch.text, &edits::passes(sketch, &recounted))).await?;
        }
        let (built, route) = variant;
        self.bench.load(&built, route?, &self.app.runtime.assets.get_untracked())?;
        self.measure(&built).await
    }

    /// The passes of `resized`, with counts that give each its old threads where `cover` does not.
    fn recounted(&self, resized: &Plan) -> Vec<threadlens_plan::sketch::Dispatch> {
        let (plan, mut dispatches) = (&self.original.plan, edits::dispatches(resized));
        let own = resized.passes.iter().zip(&plan.passes).filter(|(new, _)| !resized.follows(new));
        for (dispatch, (new, old)) in dispatches.iter_mut().zip(own) {
            if let Some((before, after)) = plan.launch(old).zip(resized.launch(new)) {
                let wanted = Launch::covering(after.size, grid(plan, old, before));
                if wanted != after {
                    dispatch.groups = Groups::Counts(wanted.groups);
                }
            }
        }
        dispatches
    }

    /// A text may have a plan and still have errors, in which case it has no route.
    async fn compile(&self, text: String) -> Result<(Built, Result<Route, String>), String> {
        let (runtime, sketch) = (self.app.runtime, Arc::new(Sketch::parse(text)));
        let device = if let Bench::Gpu(gpu) = &self.bench { Some(gpu.device().clone()) } else { None };
        let compiled =
            runtime.compilers.compile(&sketch, device, AssetInfo::of(&runtime.assets.get_untracked())).await;
        let error = compiled.findings.into_iter().find(|finding| finding.severity == Severity::Error);
        let error = error.map(|finding| finding.message).unwrap_or_default();
        let (plan, program) = compiled.plan.ok_or(error.as_str())?;
        let route = if compiled.route == Route::Nowhere { Err(error) } else { Ok(compiled.route) };
        Ok((Built { sketch, plan, program }, route))
    }
}

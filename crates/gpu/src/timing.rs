//! Measures how long each pass takes on the device.

use std::rc::Rc;

use threadlens_plan::{Command, Halt, Inputs, Pending};
use wgpu::BufferUsages;

use crate::context::{Buffer, Context};
use crate::stage::{Backup, Stage};
use crate::{Gpu, host, verdict};

/// A pass gets the most samples unless they take longer than `PATIENCE` milliseconds.
const SAMPLES: std::ops::RangeInclusive<usize> = 3..=11;
const PATIENCE: f64 = 400.0;
const MOST_DISPATCHES_A_SAMPLE: usize = 2048;
/// Timestamps count as rounded where they move in steps of at least this many milliseconds.
const COARSE_STEP: f64 = 0.01;

#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    pub clock: Clock,
    /// By pass, and `None` for one that the frame does not run or that has no groups.
    pub passes: Vec<Option<PassTime>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clock {
    Timestamps,
    /// The browser rounds timestamps to steps of this many milliseconds.
    RoundedTimestamps(f64),
    /// From submitting work to hearing that it is done, which takes in the driver's share.
    Wall,
}

/// Milliseconds for one pass with all its repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    pub median: f64,
    /// The least and the greatest sample, each widened by the clock's rounding.
    pub low: f64,
    pub high: f64,
    pub samples: u32,
    /// Each sample is the mean of this many runs in a row.
    pub runs: u32,
}

impl Clock {
    /// A sentence that says how far the times can be trusted.
    pub fn describe(self) -> String {
        match self {
            Self::Timestamps => "Measured with the GPU's own timestamps.".to_owned(),
            Self::RoundedTimestamps(step) => format!(
                "The browser rounds timestamps to {} µs, so short passes are timed many times in a row.",
                (step * 1000.0).round() as u32
            ),
            Self::Wall => "This GPU gives no timestamps, so these are upper bounds: they include the wait \
                           for the driver."
                .to_owned(),
        }
    }
}

impl Gpu {
    /// Times the passes of the next frame, on a copy of the run.
    pub fn time(&self, inputs: &Inputs) -> Pending<Timing> {
        self.time_with(inputs, self.device().has_timestamps)
    }

    /// Like [`Gpu::time`], but always by the wall clock.
    pub fn time_by_wall_clock(&self, inputs: &Inputs) -> Pending<Timing> {
        self.time_with(inputs, false)
    }

    fn time_with(&self, inputs: &Inputs, has_timestamps: bool) -> Pending<Timing> {
        let inputs = *inputs;
        self.with_stage(move |Self { context, .. }, stage| {
            let stage = stage.duplicate(context);
            let queries = has_timestamps.then(|| Queries::new(context));
            Box::pin(Bench { context: context.clone(), stage, queries, tick_divisor: 0 }.frame(inputs))
        })
    }
}

struct Queries {
    set: wgpu::QuerySet,
    resolved: Buffer,
}

impl Queries {
    fn new(context: &Context) -> Self {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let resolved = context.buffer(16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        Self { set: context.device.create_query_set(&descriptor), resolved }
    }
}

impl Drop for Queries {
    fn drop(&mut self) {
        self.set.destroy();
    }
}

struct Bench {
    context: Rc<Context>,
    stage: Stage,
    queries: Option<Queries>,
    /// The greatest common divisor of the intervals seen so far.
    tick_divisor: u64,
}

impl Bench {
    async fn frame(mut self, inputs: Inputs) -> Result<Timing, Halt> {
        let context = self.context.clone();
        context.submit(self.stage.open(&context));
        let commands = self.stage.next_frame(&context, &inputs);
        let mut passes = vec![None; self.stage.plan().passes.len()];
        for (pass, commands) in by_pass(&commands) {
            if self.stage.program.fitted.chunks[pass].is_empty() {
                continue;
            }
            let mut encoder = context.encoder();
            let start = self.stage.back_up(&context, &mut encoder);
            context.submit(encoder);
            passes[pass] = Some(self.pass(&start, commands).await?);
            // The next pass starts from what a single run of this one leaves.
            self.sample(&start, commands, 1).await?;
        }
        let step = self.milliseconds(self.tick_divisor);
        let clock = match self.queries {
            None => Clock::Wall,
            Some(_) if step >= COARSE_STEP => Clock::RoundedTimestamps(step),
            Some(_) => Clock::Timestamps,
        };
        if let Clock::RoundedTimestamps(step) = clock {
            for PassTime { low, high, runs, .. } in passes.iter_mut().flatten() {
                let doubt = step / f64::from(*runs);
                (*low, *high) = ((*low - doubt).max(0.0), *high + doubt);
            }
        }
        Ok(Timing { clock, passes })
    }

    async fn pass(&mut self, start: &Backup, commands: &[Command]) -> Result<PassTime, Halt> {
        // The first run may include compiling.
        self.sample(start, commands, 1).await?;
        let mut runs = 1;
        loop {
            let long_enough = if self.queries.is_some() { 3.0 } else { 40.0 };
            let took = self.sample(start, commands, runs).await?;
            let can_grow = 2 * runs * commands.len() <= MOST_DISPATCHES_A_SAMPLE;
            if took < long_enough && can_grow {
                runs *= 2;
            } else if self.tick_divisor == 0 && self.queries.take().is_some() {
                // The device has timestamps that never move.
                runs = 1;
            } else {
                break;
            }
        }
        let (mut samples, began) = (Vec::new(), host::milliseconds());
        while samples.len() < *SAMPLES.start()
            || (samples.len() < *SAMPLES.end() && host::milliseconds() - began < PATIENCE)
        {
            let sample = self.sample(start, commands, runs).await? / runs as f64;
            samples.insert(samples.partition_point(|&other| other < sample), sample);
        }
        let count = samples.len();
        let median = (samples[count / 2] + samples[(count - 1) / 2]) / 2.0;
        Ok(PassTime {
            median,
            low: samples[0],
            high: samples[count - 1],
            samples: count as u32,
            runs: runs as u32,
        })
    }

    /// The milliseconds that `runs` runs in a row take, from the state `start`.
    async fn sample(&mut self, start: &Backup, commands: &[Command], runs: usize) -> Result<f64, Halt> {
        let context = &self.context;
        let mut encoder = context.encoder();
        self.stage.restore(&mut encoder, start);
        context.submit(encoder);
        if self.queries.is_none() {
            context.idle().await?;
        }
        let ((began, done, stamps), outcome) = context.checked(|| {
            let (mut encoder, program) = (context.encoder(), self.stage.program.clone());
            let repeated: Vec<_> = commands.iter().cycle().take(commands.len() * runs).cloned().collect();
            self.stage.record(
                context,
                &mut encoder,
                &repeated,
                self.queries.as_ref().map(|queries| &queries.set),
            );
            let stamps = self.queries.as_ref().map(|Queries { set, resolved }| {
                let copy = context.readback_buffer(resolved.size());
                encoder.resolve_query_set(set, 0..2, resolved, 0);
                encoder.copy_buffer_to_buffer(resolved, 0, &copy, 0, copy.size());
                copy
            });
            let (report, began) = (program.copy_report(context, &mut encoder), host::milliseconds());
            context.submit(encoder);
            (began, program.check_report(context, report), stamps)
        });
        if let Some(error) = outcome.await {
            return Err(Halt::Refused(vec![verdict::objection(error)]));
        }
        done.await?;
        let Some(stamps) = stamps else { return Ok(host::milliseconds() - began) };
        let bytes = context.download(stamps).await?;
        let [before, after] = [0, 1].map(|index| u64::from_le_bytes(bytes.as_chunks().0[index]));
        let ticks = after.saturating_sub(before);
        self.tick_divisor = common_divisor(self.tick_divisor, ticks);
        Ok(self.milliseconds(ticks))
    }

    fn milliseconds(&self, ticks: u64) -> f64 {
        ticks as f64 * f64::from(self.context.queue.get_timestamp_period()) / 1e6
    }
}

/// Each pass's commands: its dispatches, and the copies that follow them.
fn by_pass(commands: &[Command]) -> impl Iterator<Item = (usize, &[Command])> {
    let runs = commands.chunk_by(|_, next| !matches!(next, Command::Dispatch { repeat: 0, .. }));
    runs.filter_map(|run| match run[0] {
        Command::Dispatch { pass, .. } => Some((pass, run)),
        Command::Copy { .. } => None,
    })
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

//! Measures the steps from inputs on the CPU to outputs on the CPU, with three ways to wait.

use threadlens_plan::{Halt, Inputs};

use super::clock::now;
use super::slots::Slot;
use super::stage::Stage;

/// For `flush`, `finish` and a fence: the milliseconds of the upload, the draw calls, the wait and the
/// read-back.
pub type Timeline = [[f64; 4]; 3];

const ROUNDS: std::ops::RangeInclusive<u32> = 2..=40;
/// No round begins after this many milliseconds, beyond the fewest.
const PATIENCE: f64 = 600.0;

#[derive(Clone, Copy)]
enum Wait {
    Flush,
    Finish,
    Fence,
}

/// Browsers round their clocks, so each time is a mean. The ways take turns, and so meet the same load.
pub async fn measure(mut stage: Stage) -> Result<Timeline, Halt> {
    let context = stage.context.clone();
    let was_timed = context.is_timed.replace(true);
    let timeline = rounds(&mut stage).await;
    context.is_timed.set(was_timed);
    timeline
}

async fn rounds(stage: &mut Stage) -> Result<Timeline, Halt> {
    let (recipe, mut inputs) = (stage.recipe.clone(), Vec::new());
    for attribute in &recipe.draw.attributes {
        let planned = &recipe.plan.resources[attribute.resource];
        if inputs.iter().all(|(known, _)| *known != attribute.resource) {
            let zeros = || vec![0; planned.form.byte_size() as usize];
            inputs.push((attribute.resource, planned.initial_bytes(&stage.assets).unwrap_or_else(zeros)));
        }
    }
    sample(stage, &inputs, Wait::Fence).await?;
    let (mut sums, mut rounds, began) = (Timeline::default(), 0, now());
    while rounds < *ROUNDS.start() || (rounds < *ROUNDS.end() && now() - began < PATIENCE) {
        for (sums, wait) in sums.iter_mut().zip([Wait::Flush, Wait::Finish, Wait::Fence]) {
            let steps = sample(stage, &inputs, wait).await?;
            sums.iter_mut().zip(steps).for_each(|(sum, step)| *sum += step);
        }
        rounds += 1;
    }
    Ok(sums.map(|steps| steps.map(|sum| sum / f64::from(rounds))))
}

async fn sample(stage: &mut Stage, inputs: &[(usize, Vec<u8>)], wait: Wait) -> Result<[f64; 4], Halt> {
    let (context, recipe) = (stage.context.clone(), stage.recipe.clone());
    context.fence().await?;
    stage.playhead = Default::default();

    let began = now();
    inputs.iter().for_each(|(resource, bytes)| stage.slots[*resource].write(&context.gl, bytes));
    let uploaded = now();
    stage.frame(&Inputs::at_frame(0), false);
    let copy = |target: &threadlens_plan::Stream| {
        let Slot::Buffer(buffer) = &*stage.slots[stage.playhead.slot(target.after_frame)] else {
            return None;
        };
        Some(context.stage_bytes(buffer, 0..recipe.draw.count() * u64::from(target.stride)))
    };
    let copies: Vec<_> = recipe.draw.targets().filter_map(copy).collect();
    let drawn = now();
    match wait {
        Wait::Flush => context.gl.flush(),
        Wait::Finish => context.gl.finish(),
        Wait::Fence => context.fence().await?,
    }
    let waited = now();
    copies.into_iter().for_each(|copy| drop(copy.take()));
    Ok([uploaded - began, drawn - uploaded, waited - drawn, now() - waited])
}

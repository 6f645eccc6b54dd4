//! Gives guarded loops their budgets, and finds out whether one ran over.

use threadlens_plan::sketch::Primitive;
use threadlens_plan::{Finding, FindingKind, Halt, Pending, Severity, thousands, volume};
use web_sys::WebGl2RenderingContext as Gl;

use super::stage::{Stage, Wiring};
use crate::glsl::MOST_LOOPS;
use crate::{Recipe, Watch};

/// The turns that all of a frame's loops may take, on a GPU and on a driver that runs on the CPU.
const TURNS_A_FRAME: [u64; 2] = [10_000_000_000, 50_000_000];
const TURNS_A_THREAD: [u64; 2] = [64, 1 << 20];
/// llvmpipe silently ends all loops after 65,535 turns, so the guard must come first, whatever the budget.
const TURNS_ON_LLVMPIPE: u64 = 30_000;

impl Stage {
    pub fn set_budgets(&self, draws: usize) {
        if self.reports.is_empty() {
            return;
        }
        let (gl, renderer, plan) = (&self.context.gl, &self.context.capabilities.renderer, &self.recipe.plan);
        let total = TURNS_A_FRAME[usize::from(self.context.capabilities.is_software())];
        let most = if renderer.contains("llvmpipe") { TURNS_ON_LLVMPIPE } else { 1 << 30 };
        let pixels =
            self.recipe.draw.picture.map_or(1, |picture| volume(plan.resources[picture].form.extent()));
        let budgets = [self.recipe.draw.count(), pixels as u64].map(|threads| {
            let share = (total / (threads * draws as u64)).clamp(TURNS_A_THREAD[0], TURNS_A_THREAD[1]);
            (share * u64::from(plan.budget)).min(most) as i32
        });
        for located in &self.programs {
            gl.use_program(located.program.object.get());
            located
                .budgets
                .iter()
                .zip(budgets)
                .for_each(|(location, turns)| gl.uniform1i(location.as_ref(), turns));
        }
    }

    /// Runs the watches on the inputs of the draw that is about to be made.
    pub fn watch(&self, wiring: &Wiring) {
        let gl = &self.context.gl;
        gl.bind_transform_feedback(Gl::TRANSFORM_FEEDBACK, None);
        for (index, (watch, report)) in self.recipe.code.watches.iter().zip(&self.reports).enumerate() {
            report.bind(gl);
            gl.use_program(self.programs[index + 1].program.object.get());
            gl.bind_vertex_array(wiring.inputs[index + 1].get());
            self.draw(if watch.stage == crate::Stage::Vertex {
                Primitive::Points
            } else {
                self.recipe.draw.primitive
            });
        }
    }

    /// Resolves when the latest frame is done, and says whether it was cut short.
    pub fn outcome(&self) -> Pending<()> {
        let reports = self.reports.iter().filter(|_| self.is_watched);
        let reports: Vec<_> = reports.map(|report| report.stage(&self.context)).collect();
        let (fence, recipe) = (self.context.fence(), self.recipe.clone());
        Box::pin(async move {
            fence.await?;
            for (watch, report) in recipe.code.watches.iter().zip(reports) {
                if let Some(&pixel) = report.take().as_chunks().0.iter().find(|pixel| pixel[0] != 0) {
                    return Err(Halt::Stopped(Box::new(stop(&recipe, watch, pixel))));
                }
            }
            Ok(())
        })
    }
}

fn stop(recipe: &Recipe, watch: &Watch, pixel: [u8; 4]) -> Finding {
    let (number, vertex) = (usize::from(pixel[0]), u32::from_le_bytes(pixel) >> 8);
    let place = match watch.stage {
        crate::Stage::Vertex if recipe.draw.vertices <= 1 << 24 => {
            format!(" in vertex {}", thousands(vertex))
        }
        _ => String::new(),
    };
    let message = format!(
        "This loop is endless{place}, or far too long for a draw of this size, so the run was stopped. \
         If you mean it to take this long, raise the budget."
    );
    let span = watch.loops.get(number - 1).filter(|_| number < MOST_LOOPS).copied();
    let finding = Finding::new(FindingKind::EndlessLoop, Severity::Error, message).at(span);
    Finding { fix: Some(recipe.more_budget.clone()), ..finding }
}

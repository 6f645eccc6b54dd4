//! A one-thread kernel that decides on the device how many groups the next dispatch has.
//!
//! It checks counts that come from a buffer, and lets that buffer be bound to the very pass that it
//! launches. Once a run has been stopped it lets nothing more through.

use std::rc::Rc;

use threadlens_plan::{Chunk, Fitted, Limits, PassGroups, Plan, Report, volume};

use crate::context::{Buffer, Context, bytes_of, entry};
use crate::pipelines::{Pipeline, Recipe, binding, storage, uniform};

const REQUEST_BYTES: u64 = 32;

pub(crate) struct Gate {
    pub pipeline: Rc<Pipeline>,
    pub launch: Buffer,
}

/// The shader's `Request` for a chunk that must pass the gate.
pub(crate) fn request(
    context: &Context,
    plan: &Plan,
    fitted: &Fitted,
    pass: usize,
    chunk: &Chunk,
) -> Option<Vec<u8>> {
    let planned = &plan.passes[pass];
    let is_indirect = matches!(planned.groups, PassGroups::Indirect(_));
    (is_indirect || chunk.is_gated).then(|| {
        let [x, y, z] = chunk.groups;
        let threads = volume(plan.entry(planned).group_size.value) as u64 * u64::from(planned.repeat);
        let most_groups = (Limits::THREADS_A_FRAME as f32 / threads as f32).to_bits();
        let (parts, along_axis) =
            (fitted.kernels[planned.kernel].parts, context.description.limits.groups_per_axis);
        bytes_of(&[x, y, z, parts, is_indirect.into(), along_axis, most_groups, pass as u32])
    })
}

impl Gate {
    pub fn new(context: &Context) -> Self {
        let types = [uniform(true), storage(true), storage(false), storage(false)];
        let recipe = Recipe {
            entry: "main".to_owned(),
            constants: vec![("TOO_MANY_GROUPS".to_owned(), Report::TOO_MANY_GROUPS.into())],
            bindings: types.into_iter().enumerate().map(|(number, ty)| binding(number, ty)).collect(),
            draws: None,
        };
        Self {
            pipeline: context.pipelines.borrow_mut().pipeline(
                &context.device,
                include_str!("gate.wgsl"),
                recipe,
            ),
            launch: context.buffer(12, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT),
        }
    }

    pub fn bind(
        &self,
        context: &Context,
        uniforms: &Buffer,
        source: &Buffer,
        report: &Buffer,
    ) -> wgpu::BindGroup {
        let entries = [
            entry(0, uniforms.part(0, REQUEST_BYTES)),
            entry(1, source.part(0, 12)),
            entry(2, report.as_entire_binding()),
            entry(3, self.launch.as_entire_binding()),
        ];
        context.bind_group(&self.pipeline.layout, &entries)
    }
}

//! Turns the launch of a mesh pipeline into its passes, and sizes its buffers.

use threadlens_sketch::{Directive, Dispatch, Groups};

use super::Resolver;
use crate::mesh::{Mesh, Stage, TOO_MANY};
use crate::*;

/// The least room that a buffer gets where only the run can tell how much it needs.
const SPARE_BYTES: u64 = 2 << 20;

impl Resolver<'_> {
    pub(super) fn follows(&self, entry: &EntryPoint) -> bool {
        self.translation.mesh.as_ref().is_some_and(|pipeline| pipeline.follows(entry))
    }

    /// The passes that a line stands for, where it launches this entry point.
    pub(super) fn stages(
        &mut self,
        entry: &EntryPoint,
        line: &Dispatch,
        span: Option<Span>,
    ) -> Vec<(EntryPoint, Dispatch)> {
        let Translation { entries, resources, mesh, .. } = self.translation;
        let Some(pipeline) = mesh.as_ref().filter(|_| entry.mesh_stage().is_some()) else {
            return vec![(entry.clone(), line.clone())];
        };
        if line.repeat != 1 || !line.swaps.is_empty() {
            self.error(
                span,
                "A mesh pipeline is launched once a frame, with no `repeat` or `swap` on its line."
                    .to_owned(),
            );
        }
        let name = |resource: ResourceId| resources[resource].name.as_str().into();
        let stage = |stage: Stage| {
            let entry = entries.iter().find(|entry| entry.mesh_stage() == Some(stage))?;
            let groups = match stage {
                _ if !pipeline.follows(entry) => return Some((entry.clone(), line.clone())),
                Stage::Mesh => Groups::Indirect(name(pipeline.tasks)),
                Stage::Draw => Groups::Cover(name(pipeline.picture?)),
                Stage::Task | Stage::Gather => Groups::Counts([1; 3]),
            };
            Some((entry.clone(), Dispatch { once: line.once, ..Dispatch::new(None, groups) }))
        };
        pipeline.stages().filter_map(stage).collect()
    }

    pub(super) fn plan_mesh(&mut self, sketch: &Sketch, plan: &mut Plan) {
        let Some(pipeline) = &self.translation.mesh else { return };
        let is_launch = |pass: &&Pass| plan.entry(pass).mesh_stage() == pipeline.stages().next();
        let mut launches = plan.passes.iter().filter(is_launch);
        let Some(launch) = launches.next().map(|pass| plan.launch(pass)) else { return };
        if let Some(second) = launches.next() {
            self.error(
                second.span,
                "A sketch launches one mesh pipeline, once a frame. Remove this line.".to_owned(),
            );
        }

        let index_count = u64::from(pipeline.primitives * pipeline.corners());
        let room = |resource: ResourceId, expected: u128, least_stride: u64| {
            let planned = &plan.resources[resource];
            let stride = planned.form.cell_bytes(0..1).count().max(least_stride as usize) as u64;
            let sets_size = |directive: &Directive| matches!(directive, Directive::Size(name, _) if name.text == planned.declared.name);
            if sketch.directives().any(sets_size) {
                return volume(planned.form.extent());
            }
            expected
                .max((SPARE_BYTES / stride).into())
                .min((Limits::WEBGPU.storage_buffer_bytes / stride - 1).into())
        };
        let launched = launch.map(|launch| volume(launch.groups));
        // Most task shaders launch at most one mesh group for each of their threads.
        let (tasks, groups) = match pipeline.has_task {
            true => (
                launched.unwrap_or_else(|| room(pipeline.tasks, 0, 1)),
                room(pipeline.groups, launch.map_or(0, |launch| launch.thread_count()), 4 * index_count),
            ),
            false => (1, launched.unwrap_or_else(|| room(pipeline.groups, 0, 4 * index_count))),
        };
        let indices = groups.max(1).saturating_mul(index_count.into());
        for (resource, length) in
            [(pipeline.tasks, tasks), (pipeline.groups, groups), (pipeline.indices, indices)]
        {
            let (planned, length) = (&mut plan.resources[resource], length.clamp(1, u32::MAX.into()) as u32);
            if let ResourceKind::Storage { ty, .. } = &planned.declared.kind {
                planned.form = Form::Buffer { ty: ty.with_length(length), extent: [length, 1, 1] };
            }
        }
        let resize = |resource: ResourceId| {
            sketch.write(&Directive::Size(
                plan.resources[resource].declared.name.as_str().into(),
                vec![TOO_MANY],
            ))
        };
        plan.mesh =
            Some(Mesh { pipeline: pipeline.clone(), resizes: [pipeline.tasks, pipeline.groups].map(resize) });
    }
}

//! Turns a frame's commands into a command buffer.

use std::rc::Rc;

use threadlens_plan::{Command, Form, PassGroups, ReportBinding};

use crate::context::{Buffer, Context, entry};
use crate::draw::Targets;
use crate::image::Image;
use crate::pipelines::Code;
use crate::program::Program;
use crate::slot::Slot;

const MOST_BIND_GROUPS: usize = 1024;

/// Bind groups, by the slots and fixed offsets that they bind. They suit one program and its slots.
#[derive(Default)]
pub(crate) struct BindGroups(Vec<(Vec<u32>, wgpu::BindGroup)>);

impl BindGroups {
    fn get(&mut self, key: Vec<u32>, make: impl FnOnce() -> wgpu::BindGroup) -> wgpu::BindGroup {
        if let Some((_, group)) = self.0.iter().find(|(known, _)| *known == key) {
            return group.clone();
        }
        let group = make();
        if self.0.len() < MOST_BIND_GROUPS {
            self.0.push((key, group.clone()));
        }
        group
    }
}

enum Step<'a> {
    Dispatch { pipeline: &'a Code, group: wgpu::BindGroup, offsets: Vec<u32>, groups: Groups<'a> },
    Copy(&'a Slot, &'a Slot),
    ToBuffer(&'a Image, &'a Buffer),
    FromBuffer(&'a Image, &'a Buffer),
}

enum Groups<'a> {
    Direct([u32; 3]),
    Indirect(&'a Buffer),
    /// The step is a draw.
    Pixels(Targets<'a>),
}

/// Where a texture's latest contents are.
#[derive(Clone, Copy, PartialEq)]
enum Latest {
    Texture,
    Twin,
    Both,
}

pub(crate) struct Recorder<'a> {
    context: &'a Context,
    program: &'a Program,
    slots: &'a [Rc<Slot>],
    bind_groups: &'a mut BindGroups,
    steps: Vec<Step<'a>>,
    /// By slot.
    latest: Vec<Latest>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        context: &'a Context,
        program: &'a Program,
        slots: &'a [Rc<Slot>],
        bind_groups: &'a mut BindGroups,
    ) -> Self {
        Self {
            context,
            program,
            slots,
            bind_groups,
            steps: Vec::new(),
            latest: vec![Latest::Texture; slots.len()],
        }
    }

    pub fn add(&mut self, command: &Command) {
        match command {
            Command::Dispatch { pass, repeat, slots } => self.dispatch(*pass, *repeat, slots),
            &Command::Copy { from_slot, to_slot } => {
                self.bring(from_slot, Latest::Texture, false);
                self.latest[to_slot] = Latest::Texture;
                self.steps.push(Step::Copy(&self.slots[from_slot], &self.slots[to_slot]));
            }
        }
    }

    /// The timestamps, if asked for, are taken before the first dispatch and after the last.
    pub fn finish(mut self, encoder: &mut wgpu::CommandEncoder, timestamps: Option<&wgpu::QuerySet>) {
        (0..self.slots.len()).for_each(|slot| self.bring(slot, Latest::Texture, false));
        let is_dispatch = |step: &Step| matches!(step, Step::Dispatch { .. });
        let computes = |step: &Step| matches!(step, Step::Dispatch { pipeline: Code::Compute(_), .. });
        let runs = || self.steps.chunk_by(|a, b| computes(a) && computes(b));
        let (mut passes_begun, passes) = (0, runs().filter(|run| is_dispatch(&run[0])).count());
        for run in runs() {
            match run[0] {
                Step::Copy(from, to) => from.copy_to(encoder, to),
                Step::ToBuffer(image, buffer) => image.copy_to_buffer(encoder, buffer),
                Step::FromBuffer(image, buffer) => image.copy_from_buffer(encoder, buffer),
                Step::Dispatch { .. } => {
                    passes_begun += 1;
                    let (is_first, is_last) = (passes_begun == 1, passes_begun == passes);
                    let query_set = timestamps.filter(|_| is_first || is_last);
                    encode(encoder, run, query_set, [is_first.then_some(0), is_last.then_some(1)]);
                }
            }
        }
    }

    fn dispatch(&mut self, index: usize, repeat: u32, slots: &[usize]) {
        let program @ Program { plan, fitted, .. } = self.program;
        let pass = &plan.passes[index];
        let fit = fitted.kernels[pass.kernel];
        for used in &plan.entry(pass).uses {
            let place = if fitted.is_in_buffer[used.resource] { Latest::Twin } else { Latest::Texture };
            self.bring(slots[used.resource], place, used.writes);
        }
        let (group, offsets) = self.bind(index, repeat, slots);
        let stand_in = program.report_texture.as_ref().zip(program.report.as_ref());
        let stand_in = stand_in.filter(|_| fit.report == Some(ReportBinding::Texture));
        let memory = self.slots;
        let drawn = plan.mesh_pipeline().filter(|_| plan.entry(pass).draws()).zip(program.depth.as_ref());
        let drawn = drawn.and_then(|(mesh, depth)| Targets::new(mesh, depth, |id| &memory[slots[id]]));
        let chunks = fitted.chunks[index].iter().zip(&program.uniforms.chunks[index]);
        // A draw cannot be cut into chunks.
        for (chunk, at) in chunks.take(if drawn.is_some() { 1 } else { usize::MAX }) {
            let [x, y, z] = chunk.groups;
            let gated = at.gate.and_then(|request| self.gate(request, pass.groups, slots));
            let offsets =
                offsets.iter().copied().chain((fit.control_bytes > 0).then_some(at.controls)).collect();
            self.steps.extend(stand_in.map(|(image, report)| Step::FromBuffer(image, report)));
            self.steps.push(Step::Dispatch {
                pipeline: &program.pipelines[pass.kernel].code,
                group: group.clone(),
                offsets,
                groups: drawn
                    .map(Groups::Pixels)
                    .or(gated.map(Groups::Indirect))
                    .unwrap_or(Groups::Direct([x, y, z * fit.parts])),
            });
            self.steps.extend(stand_in.map(|(image, report)| Step::ToBuffer(image, report)));
        }
    }

    /// Runs the gate, and gives the buffer in which it leaves its counts.
    fn gate(&mut self, request: u32, groups: PassGroups, slots: &[usize]) -> Option<&'a Buffer> {
        let (context, program) = (self.context, self.program);
        let (gate, report) = program.gate.as_ref().zip(program.report.as_ref())?;
        let slot = match groups {
            PassGroups::Indirect(resource) => Some(slots[resource]),
            PassGroups::Direct(_) => None,
        };
        let source = match slot.map(|slot| &*self.slots[slot]) {
            Some(Slot::Buffer(buffer)) => buffer,
            _ => &context.zeros,
        };
        let key = [u32::MAX].into_iter().chain(slot.map(|slot| slot as u32)).collect();
        let group =
            self.bind_groups.get(key, || gate.bind(context, &program.uniforms.buffer, source, report));
        let (pipeline, groups) = (&gate.pipeline.code, Groups::Direct([1; 3]));
        self.steps.push(Step::Dispatch { pipeline, group, offsets: vec![request], groups });
        Some(&gate.launch)
    }

    /// The dispatch's bind group, and the dynamic offsets of the sketch's own uniforms.
    fn bind(&mut self, pass: usize, repeat: u32, slots: &[usize]) -> (wgpu::BindGroup, Vec<u32>) {
        let (context, program, memory) = (self.context, self.program, self.slots);
        let kernel = program.plan.passes[pass].kernel;
        let pipeline = &program.pipelines[kernel];
        let (mut key, mut offsets) = (vec![kernel as u32], Vec::new());
        for layout in &pipeline.recipe.bindings {
            let id = layout.binding as usize;
            let is_dynamic = matches!(layout.ty, wgpu::BindingType::Buffer { has_dynamic_offset: true, .. });
            key.push(match program.plan.resources.get(id).map(|resource| &resource.form) {
                Some(Form::Uniform(_)) if is_dynamic => {
                    offsets.push(program.uniforms.offset(pass, id, repeat));
                    0
                }
                Some(Form::Uniform(_)) => program.uniforms.offset(pass, id, repeat),
                Some(_) => slots[id] as u32,
                None => 0,
            });
        }
        let group = self.bind_groups.get(key.clone(), || {
            let entries = pipeline.recipe.bindings.iter().zip(&key[1..]).filter_map(|(layout, &place)| {
                let id = layout.binding as usize;
                Some(entry(id, resource(context, program, memory, kernel, id, place)?))
            });
            context.bind_group(&pipeline.layout, &entries.collect::<Vec<_>>())
        });
        (group, offsets)
    }

    /// Makes a texture, or its twin, ready for use.
    fn bring(&mut self, slot: usize, place: Latest, writes: bool) {
        let Slot::Image(image) = &*self.slots[slot] else { return };
        if ![place, Latest::Both].contains(&self.latest[slot]) {
            let step = if place == Latest::Twin { Step::ToBuffer } else { Step::FromBuffer };
            self.steps.push(step(image, image.twin(self.context)));
            self.latest[slot] = Latest::Both;
        }
        if writes {
            self.latest[slot] = place;
        }
    }
}

/// What is bound at `id`. `place` is a slot, or an offset among the uniforms.
fn resource<'a>(
    context: &Context,
    program: &'a Program,
    slots: &'a [Rc<Slot>],
    kernel: usize,
    id: usize,
    place: u32,
) -> Option<wgpu::BindingResource<'a>> {
    use wgpu::BindingResource::{Sampler, TextureView};
    let (fit, uniforms) = (program.fitted.kernels[kernel], &program.uniforms.buffer);
    Some(match program.plan.resources.get(id).map(|resource| &resource.form) {
        Some(Form::Uniform(ty)) => uniforms.part(place.into(), ty.size.next_multiple_of(16)),
        Some(Form::Sampler(_)) => Sampler(program.samplers[id].as_ref()?),
        Some(_) => match &*slots[place as usize] {
            Slot::Buffer(buffer) => buffer.as_entire_binding(),
            Slot::Image(image) if program.fitted.is_in_buffer[id] => image.twin(context).as_entire_binding(),
            Slot::Image(image) => TextureView(&image.view),
            Slot::Empty => return None,
        },
        None if id == program.plan.resources.len() => uniforms.part(0, fit.control_bytes.into()),
        None => match fit.report? {
            ReportBinding::Buffer => program.report.as_ref()?.as_entire_binding(),
            ReportBinding::Texture => TextureView(&program.report_texture.as_ref()?.view),
        },
    })
}

/// Encodes one draw, or a run of dispatches, as a pass with these timestamps at its beginning and end.
fn encode(
    encoder: &mut wgpu::CommandEncoder,
    steps: &[Step],
    query_set: Option<&wgpu::QuerySet>,
    [beginning_of_pass_write_index, end_of_pass_write_index]: [Option<u32>; 2],
) {
    if let [
        Step::Dispatch { pipeline: Code::Render(pipeline), group, offsets, groups: Groups::Pixels(targets) },
    ] = steps
    {
        let timestamps = query_set.map(|query_set| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        });
        return targets.draw(encoder, timestamps, |pass| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, offsets);
        });
    }
    let timestamp_writes = query_set.map(|query_set| wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index,
        end_of_pass_write_index,
    });
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    let mut current = None;
    for step in steps {
        let Step::Dispatch { pipeline: Code::Compute(pipeline), group, offsets, groups } = step else {
            continue;
        };
        if current.replace(pipeline) != Some(pipeline) {
            pass.set_pipeline(pipeline);
        }
        pass.set_bind_group(0, group, offsets);
        match *groups {
            Groups::Direct([x, y, z]) => pass.dispatch_workgroups(x, y, z),
            Groups::Indirect(counts) => pass.dispatch_workgroups_indirect(counts, 0),
            Groups::Pixels(_) => {}
        }
    }
}

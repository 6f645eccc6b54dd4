//! A program with its resources, at some point in a run.

use std::rc::Rc;

use threadlens_plan::mesh::Summary;
use threadlens_plan::{Command, Inputs, Plan, Playhead, Report, ResourceId};

use crate::context::Context;
use crate::program::Program;
use crate::record::{BindGroups, Recorder};
use crate::slot::Slot;

pub(crate) struct Stage {
    pub program: Rc<Program>,
    pub slots: Vec<Rc<Slot>>,
    pub playhead: Playhead,
    /// The resources that get their first contents before the next frame. `None` once one has run.
    opening: Option<Vec<ResourceId>>,
    bind_groups: BindGroups,
}

/// A copy of what a frame may change.
pub(crate) struct Backup(Vec<Option<Slot>>, Playhead);

impl Stage {
    /// A run from the start. It takes over any of `spare` that suit it, but leaves their contents
    /// alone until the device accepts a command buffer that it has opened.
    pub fn new(context: &Context, program: Rc<Program>, spare: &[Rc<Slot>]) -> Self {
        let mut spare = spare.to_vec();
        let slots = program.plan.resources.iter().map(|resource| {
            let known = spare.iter().position(|slot| slot.suits(&resource.form));
            known.map_or_else(|| Rc::new(Slot::new(context, &resource.form)), |index| spare.remove(index))
        });
        let slots: Vec<_> = slots.collect();
        let opening = Some((0..slots.len()).collect());
        Self { program, slots, playhead: Playhead::default(), opening, bind_groups: BindGroups::default() }
    }

    /// This run, going on under a program whose plan [`Plan::continues`] this one's.
    pub fn continued(&self, program: Rc<Program>) -> Self {
        let resources = 0..program.plan.resources.len();
        let is_due = |id: &ResourceId| self.opening.as_ref().is_some_and(|due| due.contains(id));
        let opening = resources.clone().filter(|id| is_due(id) || program.plan.is_pure_output(*id)).collect();
        Self {
            slots: resources
                .map(|id| self.slots.get(id).cloned().unwrap_or_else(|| Rc::new(Slot::Empty)))
                .collect(),
            playhead: self.playhead.clone(),
            opening: Some(opening),
            bind_groups: BindGroups::default(),
            program,
        }
    }

    /// This run as it is now, in memory of its own.
    pub fn duplicate(&self, context: &Context) -> Self {
        let program = Rc::new(self.program.duplicate(context));
        let copy = Self {
            playhead: self.playhead.clone(),
            opening: self.opening.clone(),
            ..Self::new(context, program, &[])
        };
        let mut encoder = context.encoder();
        self.slots.iter().zip(&copy.slots).for_each(|(from, to)| from.copy_to(&mut encoder, to));
        context.submit(encoder);
        copy
    }

    pub fn plan(&self) -> &Plan {
        &self.program.plan
    }

    pub fn restart(&mut self) {
        self.playhead = Playhead::default();
        self.opening = Some((0..self.slots.len()).collect());
    }

    pub fn slot(&self, resource: ResourceId) -> Option<&Slot> {
        self.slots.get(self.playhead.slot(resource)).map(|slot| &**slot)
    }

    /// A command buffer that begins with any fills that are due. The device refuses it whole if it
    /// refuses any of the program's compute pipelines.
    pub fn open(&self, context: &Context) -> wgpu::CommandEncoder {
        let mut encoder = context.encoder();
        let Some(due) = &self.opening else { return encoder };
        let mut pass = encoder.begin_compute_pass(&Default::default());
        self.program.pipelines.iter().for_each(|pipeline| pipeline.set_on(&mut pass));
        drop(pass);
        for &resource in due {
            if let Some(slot) = self.slot(resource) {
                slot.fill(context, &mut encoder, self.program.initials[resource].as_deref());
            }
        }
        self.program.report.iter().for_each(|report| encoder.clear_buffer(report, 0, None));
        encoder
    }

    /// Moves on by a frame, whose commands belong in a command buffer that has just been opened.
    pub fn next_frame(&mut self, context: &Context, inputs: &Inputs) -> Vec<Command> {
        self.opening = None;
        self.program.uniforms.upload(context, &self.program.plan, inputs);
        self.playhead.next_frame(&self.program.plan)
    }

    pub fn record(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        commands: &[Command],
        timestamps: Option<&wgpu::QuerySet>,
    ) {
        self.program.report.iter().for_each(|report| encoder.clear_buffer(report, Report::WORK_OFFSET, None));
        let mut recorder = Recorder::new(context, &self.program, &self.slots, &mut self.bind_groups);
        commands.iter().for_each(|command| recorder.add(command));
        recorder.finish(encoder, timestamps);
        let tasks = self.plan().mesh_pipeline().and_then(|mesh| self.slot(mesh.tasks));
        if let (Some(Slot::Buffer(tasks)), Some(report)) = (tasks, &self.program.report) {
            encoder.copy_buffer_to_buffer(tasks, 0, report, Report::BYTES, Summary::BYTES);
        }
    }

    /// Copies what any frame may change, but for pure outputs.
    pub fn back_up(&self, context: &Context, encoder: &mut wgpu::CommandEncoder) -> Backup {
        let plan = self.plan();
        let mut copies: Vec<Option<Slot>> = self.slots.iter().map(|_| None).collect();
        for id in (0..copies.len()).filter(|&id| plan.changes(id) && !plan.is_pure_output(id)) {
            let (slot, copy) = (self.playhead.slot(id), Slot::new(context, &plan.resources[id].form));
            self.slots[slot].copy_to(encoder, &copy);
            copies[slot] = Some(copy);
        }
        Backup(copies, self.playhead.clone())
    }

    pub fn restore(&mut self, encoder: &mut wgpu::CommandEncoder, Backup(copies, playhead): &Backup) {
        for (slot, copy) in self.slots.iter().zip(copies) {
            copy.iter().for_each(|copy| copy.copy_to(encoder, slot));
        }
        self.playhead = playhead.clone();
    }
}

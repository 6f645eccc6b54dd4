//! One frame under way: its dispatches and copies, in order.

use std::rc::Rc;

use threadlens_plan::mesh::{Stage, Summary};
use threadlens_plan::{
    Command, Finding, Fix, Inputs, Launch, Limits, Pass, PassGroups, Plan, ThreadRef, volume,
};

use crate::draw::Drawing;
use crate::machine::{Bytes, PADDING, Polled, Program};
use crate::schedule::{Context, Fault, Outcome, Run};
use crate::{Attend, Dispatch, Status, stops};

/// What stays the same from one load to the next.
pub struct Loaded {
    pub plan: Plan,
    /// By kernel.
    pub programs: Rc<[Rc<Program>]>,
    pub more_budget: Fix,
}

#[derive(Clone)]
pub struct Frame {
    inputs: Inputs,
    commands: Rc<[Command]>,
    /// The command that is under way, or the next.
    position: usize,
    pub run: Option<Run>,
    drawing: Drawing,
    /// Those launched so far.
    threads: u128,
}

impl Frame {
    pub fn new(inputs: Inputs, commands: Vec<Command>) -> Self {
        Self {
            inputs,
            commands: commands.into(),
            position: 0,
            run: None,
            drawing: Drawing::default(),
            threads: 0,
        }
    }

    pub fn progress(&self, plan: &Plan) -> f32 {
        let threads = |command: &Command| match *command {
            Command::Dispatch { pass, .. } if plan.entry(&plan.passes[pass]).draws() => 1.0,
            Command::Dispatch { pass, .. } => {
                plan.launch(&plan.passes[pass]).map_or(1.0, |launch| launch.thread_count() as f64)
            }
            Command::Copy { .. } => 0.0,
        };
        let done: f64 = self.commands[..self.position].iter().map(threads).sum();
        let current =
            self.run.as_ref().map_or(0.0, |run| run.progress() * threads(&self.commands[self.position]));
        ((done + current) / self.commands.iter().map(threads).sum::<f64>().max(1.0)) as f32
    }

    pub fn advance(
        &mut self,
        loaded: &Loaded,
        observed: &[Rc<Program>],
        context: &mut Context,
    ) -> Result<Status, Box<Finding>> {
        while let Some(command) = self.commands.get(self.position).cloned() {
            if context.fuel == 0 {
                return Ok(Status::Running);
            }
            match (command, &mut self.run) {
                (Command::Copy { from_slot, to_slot }, _) => {
                    context.slots[to_slot] = context.slots[from_slot].clone();
                    self.position += 1;
                }
                (Command::Dispatch { pass, slots, .. }, _)
                    if loaded.plan.entry(&loaded.plan.passes[pass]).draws() =>
                {
                    self.position += usize::from(self.drawing.advance(&loaded.plan, &slots, context));
                }
                (Command::Dispatch { pass, repeat, slots }, None) => {
                    self.run = self.begin_dispatch(loaded, observed, (pass, repeat, slots), context)?;
                    self.position += usize::from(self.run.is_none());
                }
                (Command::Dispatch { pass, repeat, slots }, Some(run)) => {
                    match run.advance(context) {
                        Outcome::Finished => {}
                        Outcome::OutOfFuel => return Ok(Status::Running),
                        Outcome::Paused => return Ok(Status::Paused),
                        Outcome::Stopped(fault) => {
                            return Err(explain(fault, run, loaded, pass, repeat).into());
                        }
                    }
                    if let Some(observer) = context.observer.as_deref_mut().filter(|_| run.is_observed) {
                        observer.dispatch_ended();
                    }
                    if let Some(overflow) = mesh_overflow(&loaded.plan, pass, &slots, context.slots) {
                        return Err(overflow.into());
                    }
                    (self.run, self.position) = (None, self.position + 1);
                }
            }
            if context.observer.as_deref_mut().is_some_and(|observer| observer.wants_pause()) {
                return Ok(Status::Paused);
            }
        }
        Ok(Status::Finished)
    }

    /// `None` where the observer skips it.
    fn begin_dispatch(
        &mut self,
        Loaded { plan, programs, .. }: &Loaded,
        observed: &[Rc<Program>],
        (index, repeat, slots): (usize, u32, Rc<[usize]>),
        context: &mut Context,
    ) -> Result<Option<Run>, Box<Finding>> {
        let pass = &plan.passes[index];
        let launch = self.launch(plan, pass, &slots, context.slots)?;
        let attend = context.observer.as_deref_mut().map_or(Attend::Unobserved, |observer| {
            let (wave_size, info) = (plan.schedule.subgroup_size, &observed[pass.kernel].info);
            observer.dispatch_began(&Dispatch { pass: index, repeat, launch, slots: &slots, wave_size, info })
        });
        let programs = match attend {
            Attend::Skip => return Ok(None),
            Attend::Unobserved => programs,
            Attend::All | Attend::Group(_) => observed,
        };
        for block in &pass.uniforms {
            let bytes = Rc::make_mut(&mut context.slots[slots[block.resource]]);
            bytes.resize(bytes.len().max(block.bytes.len() + PADDING), 0);
            plan.write_uniform(block, &self.inputs, repeat, bytes);
        }
        let mut run =
            Run::new(programs[pass.kernel].clone(), launch, slots, plan.schedule.order, context.slots);
        run.is_observed = attend != Attend::Unobserved;
        if let Attend::Group(group) = attend {
            run.keep_only(group);
        }
        context.spend(run.setup_cost());
        Ok(Some(run))
    }

    fn launch(
        &mut self,
        plan: &Plan,
        pass: &Pass,
        bindings: &[usize],
        slots: &[Bytes],
    ) -> Result<Launch, Box<Finding>> {
        let groups = match pass.groups {
            PassGroups::Direct(groups) => groups,
            PassGroups::Indirect(counts) => bytemuck::pod_read_unaligned(&slots[bindings[counts]][..12]),
        };
        let launch = Launch { size: plan.entry(pass).group_size.value, groups };
        self.threads = self.threads.saturating_add(launch.thread_count());
        let most_groups = Limits::portable(plan.language).1.groups_per_axis;
        let is_too_large =
            groups.iter().any(|&count| count > most_groups) || self.threads > Limits::THREADS_A_FRAME.into();
        if is_too_large && matches!(pass.groups, PassGroups::Indirect(_)) {
            return Err(stops::too_many_groups(groups, most_groups).at(pass.span).into());
        }
        Ok(launch)
    }
}

fn mesh_overflow(plan: &Plan, pass: usize, bindings: &[usize], slots: &[Bytes]) -> Option<Finding> {
    let pipeline = plan.mesh_pipeline().filter(|_| plan.mesh_pass(Stage::Gather) == Some(pass))?;
    plan.mesh_overflow(&Summary::read(&slots[bindings[pipeline.tasks]]))
}

fn explain(fault: Fault, run: &Run, loaded: &Loaded, pass: usize, repeat: u32) -> Finding {
    let (finding, site, lane) = match fault {
        Fault::Divergent { site, arrived, thread } => {
            (stops::divergent_barrier(run.group, arrived, volume(run.launch.size) as u32), site, thread)
        }
        Fault::Endless { culprit, thread } => {
            let is_waiting = culprit.polls == Some(Polled::Storage) && volume(run.launch.groups) > 1;
            let finding = if is_waiting { stops::waiting_for_another_group } else { stops::endless_loop };
            (finding(&loaded.more_budget), culprit.site, thread)
        }
    };
    let threads = vec![ThreadRef { pass, repeat, thread: run.thread(lane) }];
    Finding { threads, ..finding.at(run.program.info.sites[site].source) }
}

//! The engine: resources, lowered kernels, and the frame that is under way.

use std::rc::Rc;

use threadlens_plan::sketch::Directive;
use threadlens_plan::{
    Assets, Command, Finding, Fix, Inputs, Launch, Limits, Pass, PassGroups, Plan, PlannedResource, Playhead,
    ResourceId, Scalar, ThreadRef, volume,
};

use crate::lower::lower;
use crate::machine::{Bytes, CHUNK_LANES, PADDING, Polled, Program, read_lane};
use crate::schedule::{Context, Outcome, Run};
use crate::{Attend, Code, DebugInfo, Dispatch, Observer, Probes, VariableId, stops};

/// The work that may pass with no thread finishing, at a budget of 1.
const PATIENCE: u64 = 700 * Cpu::WORK_A_MILLISECOND;

/// Runs a plan on the processor.
///
/// A clone is a snapshot, of the middle of a frame too. It is cheap: a resource's bytes are copied only when
/// one of the two writes to them.
#[derive(Clone)]
pub struct Cpu {
    loaded: Rc<Loaded>,
    /// By kernel. Empty until [`Cpu::instrument`].
    observed: Rc<[Rc<Program>]>,
    slots: Vec<Bytes>,
    playhead: Playhead,
    frame: Option<Frame>,
}

struct Loaded {
    plan: Plan,
    /// By kernel.
    programs: Rc<[Rc<Program>]>,
    more_budget: Fix,
}

#[derive(Clone)]
struct Frame {
    inputs: Inputs,
    commands: Rc<[Command]>,
    /// The command that is under way, or the next.
    position: usize,
    run: Option<Run>,
    threads: u128,
}

/// Where a slice of work left the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// There is more to do.
    Running,
    /// The observer asked for it.
    Paused,
    Finished,
}

impl Cpu {
    /// About how much work one core does in a millisecond. Callers own the clock: they run small slices
    /// until their time is up.
    pub const WORK_A_MILLISECOND: u64 = 1_000_000;

    /// `plan` must have come with no error from [`threadlens_plan::resolve`] under [`Limits::CPU`].
    pub fn new(code: Code, plan: &Plan, assets: &Assets) -> Result<Self, Vec<Finding>> {
        let loaded = Loaded::new(code, plan)?;
        let slots =
            plan.resources.iter().map(|resource| filled(resource, assets)).collect::<Result<_, _>>()?;
        Ok(Self { loaded, observed: Rc::default(), slots, playhead: Playhead::default(), frame: None })
    }

    /// Takes new code, and drops any unfinished frame and any probes. Where the plan [`Plan::continues`],
    /// the playhead and the resources stay, except for pure outputs. On an error nothing changes.
    pub fn load(&mut self, code: Code, plan: &Plan, assets: &Assets) -> Result<(), Vec<Finding>> {
        if !plan.continues(self.plan()) {
            *self = Self::new(code, plan, assets)?;
            return Ok(());
        }
        let (loaded, mut slots) = (Loaded::new(code, plan)?, self.slots.clone());
        slots.resize(plan.resources.len(), Bytes::default());
        for (id, resource) in plan.resources.iter().enumerate() {
            if !resource.form.holds_data() || plan.is_pure_output(id) {
                slots[self.playhead.slot(id)] = filled(resource, assets)?;
            }
        }
        (self.loaded, self.observed, self.slots, self.frame) = (loaded, Rc::default(), slots, None);
        Ok(())
    }

    /// Lowers the loaded code again with probes in it, for [`Cpu::observe`]. Other runs are as fast as before.
    pub fn instrument(&mut self, code: Code, probes: Probes) -> Result<(), Vec<Finding>> {
        self.observed = lower_all(code, self.plan(), Some(probes))?;
        Ok(())
    }

    /// Goes back to before the first frame.
    pub fn reset(&mut self, assets: &Assets) {
        (self.playhead, self.frame) = (Playhead::default(), None);
        for (slot, resource) in self.slots.iter_mut().zip(&self.loaded.plan.resources) {
            let (bytes, initial) = (Rc::make_mut(slot), resource.initial_bytes(assets).unwrap_or_default());
            bytes[initial.len()..].fill(0);
            bytes[..initial.len()].copy_from_slice(&initial);
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.loaded.plan
    }

    /// Where the run will be once the frame that has been started is over.
    pub fn playhead(&self) -> &Playhead {
        &self.playhead
    }

    /// Goes on from where another engine has got to. Set this first, then [`Cpu::write`] each resource.
    pub fn set_playhead(&mut self, playhead: Playhead) {
        (self.playhead, self.frame) = (playhead, None);
    }

    /// A resource's bytes, under the name that it has at the playhead. In the middle of a frame they show
    /// the groups that have run.
    pub fn read(&self, resource: ResourceId) -> &[u8] {
        self.read_slot(self.playhead.slot(resource))
    }

    /// The bytes in a slot, as [`Dispatch::slots`] numbers them.
    pub fn read_slot(&self, slot: usize) -> &[u8] {
        self.slots.get(slot).map_or(&[], |bytes| &bytes[..bytes.len() - PADDING])
    }

    /// The bytes that [`Cpu::read`] gives, to change.
    pub fn write(&mut self, resource: ResourceId) -> &mut [u8] {
        let Some(bytes) = self.slots.get_mut(self.playhead.slot(resource)).map(Rc::make_mut) else {
            return &mut [];
        };
        let length = bytes.len() - PADDING;
        &mut bytes[..length]
    }

    /// Begins the next frame, in place of any that is unfinished. No work is done until [`Cpu::run`].
    pub fn start_frame(&mut self, inputs: &Inputs) {
        let commands = self.playhead.next_frame(&self.loaded.plan).into();
        self.frame = Some(Frame { inputs: *inputs, commands, position: 0, run: None, threads: 0 });
    }

    /// Abandons the frame. What it has written stays.
    pub fn cancel(&mut self) {
        self.frame = None;
    }

    /// Does about this much of the frame's work, stopping within a group if need be. An error ends the
    /// frame, and the resources then hold no result.
    pub fn run(&mut self, work: u64) -> Result<Status, Box<Finding>> {
        self.advance(work, None)
    }

    /// [`Cpu::run`], telling `observer` what happens. Without [`Cpu::instrument`] it is told nothing.
    pub fn observe(&mut self, work: u64, observer: &mut dyn Observer) -> Result<Status, Box<Finding>> {
        self.advance(work, Some(observer).filter(|_| !self.observed.is_empty()))
    }

    /// How much of the frame is done, from 0 to 1, judged by threads.
    pub fn progress(&self) -> f32 {
        let Some(frame) = &self.frame else { return 1.0 };
        let threads = |command: &Command| match *command {
            Command::Dispatch { pass, .. } => self
                .plan()
                .launch(&self.plan().passes[pass])
                .map_or(1.0, |launch| launch.thread_count() as f64),
            Command::Copy { .. } => 0.0,
        };
        let done: f64 = frame.commands[..frame.position].iter().map(threads).sum();
        let current =
            frame.run.as_ref().map_or(0.0, |run| run.progress() * threads(&frame.commands[frame.position]));
        ((done + current) / frame.commands.iter().map(threads).sum::<f64>().max(1.0)) as f32
    }

    /// The sites and variables of a kernel, once it has been instrumented.
    pub fn debug_info(&self, kernel: usize) -> Option<&Rc<DebugInfo>> {
        self.observed.get(kernel).map(|program| &program.info)
    }

    /// A variable of one thread of the current group, laid out as its [`crate::Variable::ty`] says.
    /// It is `None` until that thread has reached the declaration.
    pub fn variable(&self, variable: VariableId, local_index: u32) -> Option<Vec<u8>> {
        let run = self.frame.as_ref()?.run.as_ref()?;
        let (program, &(first, is_declared)) = (&run.program, run.program.variables.get(variable)?);
        let batch = run.batches.get((local_index / program.lanes) as usize)?;
        let word = |register| read_lane(&batch.chunks, register, local_index % program.lanes);
        (word(is_declared) != 0).then(|| {
            let (mut bytes, chunks) = (Vec::new(), program.lanes.div_ceil(CHUNK_LANES as u32));
            program.info.variables[variable].ty.for_each_scalar(0, &mut |offset, scalar| {
                let word = word(first.nth(offset as u32 / 4, chunks));
                bytes.extend(if scalar == Scalar::Bool { word & 1 } else { word }.to_le_bytes());
            });
            bytes
        })
    }

    /// A workgroup variable of the current group, by its place in [`DebugInfo::shared`].
    pub fn shared(&self, variable: usize) -> Option<&[u8]> {
        let run = self.frame.as_ref()?.run.as_ref()?;
        let variable = run.program.info.shared.get(variable)?;
        run.shared.get(variable.offset as usize..)?.get(..variable.ty.size as usize)
    }

    fn advance(&mut self, work: u64, observer: Option<&mut dyn Observer>) -> Result<Status, Box<Finding>> {
        let Some(frame) = &mut self.frame else { return Ok(Status::Finished) };
        let patience = PATIENCE.saturating_mul(self.loaded.plan.budget.into());
        let mut context = Context { slots: &mut self.slots, observer, fuel: work.max(1), patience };
        let status = frame.advance(&self.loaded, &self.observed, &mut context);
        if matches!(status, Ok(Status::Finished) | Err(_)) {
            self.frame = None;
        }
        status
    }
}

impl Loaded {
    fn new(code: Code, plan: &Plan) -> Result<Rc<Self>, Vec<Finding>> {
        let edits = vec![code.sketch.write(&Directive::Budget(plan.budget.saturating_mul(10)))];
        let more_budget = Fix { label: "Allow 10 times the work".into(), edits };
        Ok(Rc::new(Self { programs: lower_all(code, plan, None)?, plan: plan.clone(), more_budget }))
    }
}

fn lower_all(code: Code, plan: &Plan, probes: Option<Probes>) -> Result<Rc<[Rc<Program>]>, Vec<Finding>> {
    let lowered = plan.kernels.iter().map(|kernel| lower(code, plan, kernel, probes).map(Rc::new));
    lowered.collect::<Result<_, _>>().map_err(|refusal| vec![*refusal])
}

fn filled(resource: &PlannedResource, assets: &Assets) -> Result<Bytes, Vec<Finding>> {
    let size = resource.form.byte_size();
    let mut bytes = bytemuck::try_zeroed_vec(size as usize + PADDING)
        .map_err(|()| vec![stops::out_of_memory(&resource.declared.name, size)])?;
    if let Some(initial) = resource.initial_bytes(assets) {
        bytes[..initial.len()].copy_from_slice(&initial);
    }
    Ok(Rc::new(bytes))
}

impl Frame {
    fn advance(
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
                (Command::Dispatch { pass, repeat, slots }, None) => {
                    self.run = self.begin_dispatch(loaded, observed, (pass, repeat, slots), context)?;
                    self.position += usize::from(self.run.is_none());
                }
                (Command::Dispatch { pass, repeat, .. }, Some(run)) => {
                    match run.advance(context) {
                        Outcome::Finished => {}
                        Outcome::OutOfFuel => return Ok(Status::Running),
                        Outcome::Paused => return Ok(Status::Paused),
                        stopped => return Err(explain(stopped, run, loaded, pass, repeat).into()),
                    }
                    if let Some(observer) = context.observer.as_deref_mut().filter(|_| run.is_observed) {
                        observer.dispatch_ended();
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

fn explain(outcome: Outcome, run: &Run, loaded: &Loaded, pass: usize, repeat: u32) -> Finding {
    let (finding, site, lane) = match outcome {
        Outcome::Divergent { site, arrived, thread } => {
            (stops::divergent_barrier(run.group, arrived, volume(run.launch.size) as u32), site, thread)
        }
        Outcome::Endless { culprit, thread } => {
            let is_waiting = culprit.polls == Some(Polled::Storage) && volume(run.launch.groups) > 1;
            let finding = if is_waiting { stops::waiting_for_another_group } else { stops::endless_loop };
            (finding(&loaded.more_budget), culprit.site, thread)
        }
        Outcome::Finished | Outcome::OutOfFuel | Outcome::Paused => unreachable!(),
    };
    let threads = vec![ThreadRef { pass, repeat, thread: run.thread(lane) }];
    Finding { threads, ..finding.at(run.program.info.sites[site].source) }
}

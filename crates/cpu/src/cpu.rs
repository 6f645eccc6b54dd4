//! The engine: resources, lowered kernels, and the frame that is under way.

use std::rc::Rc;

use threadlens_plan::sketch::Directive;
use threadlens_plan::{Assets, Finding, Fix, Inputs, Plan, PlannedResource, Playhead, ResourceId, Scalar};

use crate::frame::{Frame, Loaded};
use crate::lower::lower;
use crate::machine::{Bytes, CHUNK_LANES, PADDING, Program, read_lane};
use crate::schedule::Context;
use crate::{Code, DebugInfo, Observer, Probes, VariableId, stops};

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
        self.frame = Some(Frame::new(*inputs, self.playhead.next_frame(&self.loaded.plan)));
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
        self.frame.as_ref().map_or(1.0, |frame| frame.progress(self.plan()))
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
    let lowered = plan.kernels.iter().map(|kernel| match kernel.entry.draws() {
        true => Ok(Rc::default()),
        false => lower(code, plan, kernel, probes).map(Rc::new),
    });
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

//! A sketch, ready to have one of its frames run again and again under different observers.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use threadlens_cpu::{Code, Cpu, Dispatch, Probes};
use threadlens_plan::{Assets, Finding, Inputs, Language, NoteKind, Plan, Sketch, Span, Translation};
use threadlens_wgsl::Lowered;

use crate::kernel::{Kernel, Running};

/// One frame of a sketch, with the state from which it starts.
#[derive(Clone)]
pub struct Subject {
    pub(crate) source: Rc<Source>,
    pub(crate) inputs: Inputs,
    /// A check has shown that no group touches what another of its dispatch writes, except with atomics.
    pub(crate) are_groups_apart: Rc<Cell<bool>>,
    /// Before the frame.
    start: Cpu,
    /// The same, for each set of probes that has been asked for.
    instrumented: RefCell<Vec<(Probes, Cpu, Kernels)>>,
}

/// The code, which stays the same from frame to frame.
pub(crate) struct Source {
    pub sketch: Sketch,
    pub translation: Translation,
    pub plan: Plan,
    pub lowered: Lowered,
    line_starts: Vec<u32>,
}

impl Subject {
    /// The first frame. `plan` must have come with no error from [`threadlens_plan::resolve`].
    pub fn new(
        sketch: Sketch,
        translation: Translation,
        plan: Plan,
        assets: &Assets,
    ) -> Result<Self, Vec<Finding>> {
        let lowered = threadlens_wgsl::lower(&translation)?;
        let breaks = sketch.text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        let line_starts = [0].into_iter().chain(breaks).collect();
        let source = Rc::new(Source { sketch, translation, plan, lowered, line_starts });
        let start = Cpu::new(source.code(), &source.plan, assets)?;
        Ok(Self {
            source,
            inputs: Inputs::at_frame(0),
            are_groups_apart: Rc::default(),
            start,
            instrumented: RefCell::default(),
        })
    }

    /// A later frame, which starts from each resource's bytes as some engine has left them.
    pub fn resumed<'a>(&self, state: impl IntoIterator<Item = &'a [u8]>, inputs: Inputs) -> Self {
        let mut start = self.start.clone();
        // Passes that run once must not run again.
        start.start_frame(&inputs);
        start.cancel();
        for (resource, bytes) in state.into_iter().enumerate().filter(|(_, bytes)| !bytes.is_empty()) {
            let held = start.write(resource);
            let length = held.len().min(bytes.len());
            held[..length].copy_from_slice(&bytes[..length]);
        }
        Self {
            source: self.source.clone(),
            inputs,
            are_groups_apart: Rc::default(),
            start,
            instrumented: RefCell::default(),
        }
    }

    pub(crate) fn is_first_frame(&self) -> bool {
        !self.start.playhead().has_started()
    }

    /// An engine at the beginning of the frame, which nobody can observe.
    pub(crate) fn begin_plainly(&self) -> Cpu {
        let mut cpu = self.start.clone();
        cpu.start_frame(&self.inputs);
        cpu
    }

    /// An engine at the beginning of the frame.
    pub(crate) fn begin(&self, probes: Probes) -> Result<Cpu, Vec<Finding>> {
        let mut known = self.instrumented.borrow_mut();
        if let Some((_, cpu, _)) = known.iter().find(|(theirs, ..)| *theirs == probes) {
            return Ok(cpu.clone());
        }
        let mut cpu = self.begin_plainly();
        cpu.instrument(self.source.code(), probes)?;
        known.push((probes, cpu.clone(), Kernels::new(&self.source)));
        Ok(cpu)
    }

    /// For an observer of an engine from [`Subject::begin`].
    pub(crate) fn kernels(&self, probes: Probes) -> Kernels {
        let known = self.instrumented.borrow();
        known
            .iter()
            .find(|(theirs, ..)| *theirs == probes)
            .map_or_else(|| Kernels::new(&self.source), |(.., kernels)| kernels.clone())
    }

    /// An engine at the beginning of the frame, with waves of another size.
    pub(crate) fn begin_with_waves(&self, probes: Probes, lanes: u32) -> Result<Cpu, Vec<Finding>> {
        let (mut plan, mut cpu) = (self.source.plan.clone(), self.start.clone());
        plan.schedule.subgroup_size = lanes;
        cpu.load(self.source.code(), &plan, &Assets::default())?;
        cpu.instrument(self.source.code(), probes)?;
        cpu.start_frame(&self.inputs);
        Ok(cpu)
    }
}

impl Source {
    fn code(&self) -> Code<'_> {
        let Lowered { module, info, source_map, .. } = &self.lowered;
        Code { sketch: &self.sketch, translation: &self.translation, module, info, source_map }
    }

    pub fn is_hlsl(&self) -> bool {
        self.plan.language == Language::Hlsl
    }

    /// Counts from 1 through the whole text. Generated code is on line 0.
    pub fn line(&self, span: Option<Span>) -> u32 {
        span.map_or(0, |span| self.line_starts.partition_point(|&start| start <= span.start) as u32)
    }

    /// "line 12", or "line 3 of Noise.hlsl".
    pub fn line_name(&self, span: Option<Span>) -> String {
        match span.map(|span| self.sketch.locate(span.start)) {
            None => "a generated line".to_owned(),
            Some(place) if place.file.is_empty() => format!("line {}", place.line),
            Some(place) => format!("line {} of {}", place.line, place.file),
        }
    }

    /// The places in the lowered text that have a note of this kind.
    pub fn noted(&self, kind: NoteKind) -> impl Iterator<Item = Span> {
        self.translation
            .notes
            .iter()
            .filter(move |note| note.kind == kind)
            .filter_map(|note| self.lowered.carry(note.span))
    }

    /// The user's name for a function: the last word before the parameters of its declaration.
    pub fn function_name(&self, wgsl_name: &str) -> String {
        let declared = || {
            let start = self.lowered.wgsl.find(&format!("fn {wgsl_name}("))? + "fn ".len();
            let written = self.lowered.source_map.source(Span::new(start, start + wgsl_name.len()))?;
            let mut words = self.sketch.text[written.range()].split('(').next()?.split_whitespace();
            words.next_back().filter(|word| wgsl_name.contains(word))
        };
        declared().unwrap_or(wgsl_name).to_owned()
    }

    /// The user's name and type for the variable that is declared within this span of the lowered text.
    pub fn users_variable(&self, declaration: Span) -> Option<&threadlens_plan::Variable> {
        let is_there = |span| self.lowered.carry(span).is_some_and(|name| declaration.contains(name));
        self.translation.variables.iter().find(|variable| is_there(variable.declaration))
    }
}

/// Describes each kernel once, however often an observer sees it dispatched.
#[derive(Clone)]
pub(crate) struct Kernels {
    pub source: Rc<Source>,
    known: Rc<[OnceCell<Rc<Kernel>>]>,
}

impl Kernels {
    pub fn new(source: &Rc<Source>) -> Self {
        Self { source: source.clone(), known: vec![OnceCell::new(); source.plan.kernels.len()].into() }
    }

    pub fn enter(&self, dispatch: &Dispatch) -> Running {
        let index = self.source.plan.passes[dispatch.pass].kernel;
        let kernel = self.known[index].get_or_init(|| Rc::new(Kernel::new(&self.source, dispatch.info)));
        Running::new(kernel.clone(), dispatch)
    }
}

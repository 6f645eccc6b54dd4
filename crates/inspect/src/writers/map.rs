//! A number for each cell of a resource, for overlays.

use std::rc::Rc;

use threadlens_cpu::{Access, At, Attend, Dispatch, Observer, Place, Probes};
use threadlens_plan::ResourceId;
use threadlens_plan::inspection::{CellMap, Measure};

use super::origin;
use crate::job::{Job, Poll};
use crate::kernel::Running;
use crate::memory::Memory;
use crate::statements::Statements;
use crate::subject::{Kernels, Subject};

pub struct Mapper {
    kernels: Kernels,
    run: Running,
    slot: usize,
    measure: Measure,
    pub map: CellMap,
    threads_before: u32,
    /// For [`Measure::Instructions`]: the running kernel's statements, the count in each thread of the
    /// group, and the cells whose writers those are.
    statements: Option<Rc<Statements>>,
    instructions: Vec<u32>,
    written: Vec<u32>,
}

/// Marks a cell that holds its writer's local index until the group ends.
const UNSETTLED: u32 = 1 << 31;

impl Mapper {
    pub fn start(subject: &Subject, resource: ResourceId, measure: Measure) -> Poll<Job<Self>> {
        let probes = if measure == Measure::Instructions { crate::cost::PROBES } else { Probes::CHECKS };
        let (cpu, plan) = (subject.begin(probes)?, &subject.source.plan);
        let mapper = Self {
            kernels: subject.kernels(probes),
            run: Running::default(),
            slot: cpu.playhead().slot(origin(plan, resource)),
            measure,
            map: CellMap {
                values: vec![0; Memory::of_resource(plan, resource).cells as usize],
                dispatches: Vec::new(),
            },
            threads_before: 0,
            statements: None,
            instructions: Vec::new(),
            written: Vec::new(),
        };
        Ok(Job::new(cpu, mapper))
    }
}

impl Observer for Mapper {
    fn dispatch_began(&mut self, dispatch: &Dispatch) -> Attend {
        let source = &self.kernels.source;
        let uses = &source.plan.entry(&source.plan.passes[dispatch.pass]).uses;
        if !uses.iter().any(|used| used.writes && dispatch.slots[used.resource] == self.slot) {
            return Attend::Unobserved;
        }
        self.run = self.kernels.enter(dispatch);
        self.map.dispatches.push((self.threads_before, dispatch.launch));
        self.statements = (self.measure == Measure::Instructions).then(|| self.run.kernel.statements(source));
        self.instructions = vec![0; self.run.group_size() as usize];
        Attend::All
    }

    fn dispatch_ended(&mut self) {
        self.threads_before = self.threads_before.saturating_add(self.run.launch.thread_count() as u32);
    }

    fn group_began(&mut self, group: [u32; 3]) {
        self.run.enter_group(group);
    }

    fn group_ended(&mut self) {
        for cell in self.written.drain(..) {
            let value = &mut self.map.values[cell as usize];
            *value = self.instructions[(*value & !UNSETTLED) as usize].clamp(1, UNSETTLED - 1);
        }
        self.instructions.fill(0);
    }

    fn statement(&mut self, at: At) {
        let Some(statement) = self.statements.as_ref().and_then(|statements| statements.get(at.site)) else {
            return;
        };
        for run in at.lanes.runs() {
            let counts = &mut self.instructions
                [(at.first_thread + run.start) as usize..(at.first_thread + run.end) as usize];
            counts.iter_mut().for_each(|count| *count = count.saturating_add(statement.instructions));
        }
    }

    fn access(&mut self, access: &Access) {
        if !access.what.kind.writes()
            || !matches!(access.place, Place::Resource(resource) if self.run.slots[resource] == self.slot)
        {
            return;
        }
        let (memory, first) = (
            self.run.kernel.memory(access.place),
            self.threads_before.wrapping_add(self.run.number(access.at)),
        );
        for lane in access.inside.iter() {
            for cell in memory.cells_of(access.addresses.get(lane), access.what.size) {
                let Some(value) = self.map.values.get_mut(cell as usize) else { continue };
                *value = match self.measure {
                    Measure::Writer => first.wrapping_add(lane + 1),
                    Measure::Writes => value.saturating_add(1),
                    Measure::Instructions => {
                        self.written.extend((*value < UNSETTLED).then_some(cell));
                        UNSETTLED | (access.at.first_thread + lane)
                    }
                };
            }
        }
    }
}

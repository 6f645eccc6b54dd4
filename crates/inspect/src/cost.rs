//! What each line costs in a simple model of a GPU: no caches, and textures stored row by row.

use std::collections::BTreeMap;
use std::rc::Rc;

use threadlens_cpu::{Access, At, Attend, Dispatch, LaneSet, Observer, Place, Probes, SiteKind};
use threadlens_plan::Span;
use threadlens_plan::inspection::{AccessCost, LineCost};

use crate::job::{Job, Poll};
use crate::kernel::{Kernel, Running, touch_kind};
use crate::statements::Statements;
use crate::subject::{Kernels, Subject};

pub const PROBES: Probes = Probes { memory: true, wraps: false, flow: true, variables: false };

const SEGMENT_BYTES: u32 = 128;
const BANKS: usize = 32;

pub struct Costs {
    kernels: Kernels,
    run: Running,
    /// Each kernel that has run, with the sums at each of its sites. The running one is last.
    sums: Vec<(Rc<Kernel>, Vec<Sum>)>,
    units: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    waves: u64,
    /// At a statement, the active lanes. At an access, the segments or turns.
    amount: u64,
    ideal: u64,
}

impl Sum {
    fn add(&mut self, other: Sum) {
        *self = Self {
            waves: self.waves + other.waves,
            amount: self.amount + other.amount,
            ideal: self.ideal + other.ideal,
        };
    }
}

#[derive(Default)]
struct Line {
    /// By the statement's span.
    statements: BTreeMap<Span, Sum>,
    accesses: BTreeMap<AccessKey, (AccessCost, Sum)>,
}

/// An access's span, whether it writes, and the name of its memory.
type AccessKey = (Option<Span>, bool, Rc<str>);

impl Costs {
    pub fn start(subject: &Subject, lanes: u32) -> Poll<Job<Self>> {
        let cpu = subject.begin_with_waves(PROBES, lanes.clamp(4, 128).next_power_of_two())?;
        Ok(Job::new(
            cpu,
            Self {
                kernels: Kernels::new(&subject.source),
                run: Running::default(),
                sums: Vec::new(),
                units: Vec::new(),
            },
        ))
    }

    fn add(&mut self, at: At, amount: usize, ideal: usize) {
        if let Some((_, sums)) = self.sums.last_mut() {
            sums[at.site].add(Sum { waves: 1, amount: amount as u64, ideal: ideal as u64 });
        }
    }

    /// The distinct pieces of this size that a wave's access touches, in order.
    fn touched(&mut self, access: &Access, base: u32, unit_bytes: u32) -> &[u32] {
        self.units.clear();
        for address in access.inside.iter().map(|lane| base + access.addresses.get(lane)) {
            for unit in address / unit_bytes..(address + access.what.size).div_ceil(unit_bytes) {
                self.units.extend(Some(unit).filter(|unit| self.units.last() != Some(unit)));
            }
        }
        if !self.units.is_sorted() {
            self.units.sort_unstable();
            self.units.dedup();
        }
        &self.units
    }

    pub fn lines(&self) -> Vec<LineCost> {
        let mut lines = BTreeMap::<u32, Line>::new();
        for (kernel, sums) in &self.sums {
            self.gather(kernel, &kernel.statements(&self.kernels.source), sums, &mut lines);
        }
        let cost = |line: Line| {
            // Of several statements on a line, the one that runs most often stands for it.
            let (&span, busiest) = line.statements.iter().rev().max_by_key(|(_, sum)| sum.waves)?;
            let accesses = line.accesses.into_values().map(|(cost, sum)| {
                let [mean, ideal] =
                    [sum.amount, sum.ideal].map(|total| (total as f64 / sum.waves as f64) as f32);
                AccessCost { mean, ideal, ..cost }
            });
            let active =
                (busiest.amount as f64 / (busiest.waves * u64::from(self.run.wave_size)) as f64) as f32;
            Some(LineCost {
                span,
                waves: busiest.waves,
                threads: busiest.amount,
                active,
                accesses: accesses.collect(),
            })
        };
        lines.into_values().filter_map(cost).collect()
    }

    fn gather(
        &self,
        kernel: &Kernel,
        statements: &Statements,
        sums: &[Sum],
        lines: &mut BTreeMap<u32, Line>,
    ) {
        let source = &self.kernels.source;
        for (id, (site, &sum)) in
            kernel.info.sites.iter().zip(sums).enumerate().filter(|(_, (_, sum))| sum.waves > 0)
        {
            if let Some(statement) = statements.get(id).filter(|statement| statement.is_step) {
                lines
                    .entry(source.line(Some(statement.span)))
                    .or_default()
                    .statements
                    .entry(statement.span)
                    .or_default()
                    .add(sum);
            } else if let SiteKind::Access(access) = &site.kind
                && let Some(place) = access.place
            {
                // A statement that goes on over several lines has all its accesses on the first.
                let around = statements
                    .steps()
                    .map(|(_, statement)| statement.span)
                    .find(|span| site.source.is_some_and(|own| span.contains(own)));
                let name = &kernel.memory(place).name;
                let is_shared = matches!(place, Place::Shared(_));
                let cost = AccessCost {
                    name: name.to_string(),
                    kind: touch_kind(access.kind),
                    is_shared,
                    mean: 0.0,
                    ideal: 0.0,
                };
                let accesses = &mut lines.entry(source.line(around.or(site.source))).or_default().accesses;
                accesses
                    .entry((site.source, access.kind.writes(), name.clone()))
                    .or_insert((cost, Sum::default()))
                    .1
                    .add(sum);
            }
        }
    }
}

impl Observer for Costs {
    fn dispatch_began(&mut self, dispatch: &Dispatch) -> Attend {
        self.run = self.kernels.enter(dispatch);
        let kernel = &self.run.kernel;
        let known = self
            .sums
            .iter()
            .position(|(known, _)| Rc::ptr_eq(known, kernel))
            .map(|index| self.sums.remove(index));
        self.sums
            .push(known.unwrap_or_else(|| (kernel.clone(), vec![Sum::default(); kernel.info.sites.len()])));
        Attend::All
    }

    fn statement(&mut self, at: At) {
        self.add(at, at.lanes.len() as usize, 0);
    }

    fn branch(&mut self, at: At, _: LaneSet) {
        self.statement(at);
    }

    fn access(&mut self, access: &Access) {
        if access.inside.is_empty() {
            return;
        }
        let (amount, ideal) = match access.place {
            // Lanes that read one word share it, and each further word in a bank takes another turn.
            Place::Shared(variable) => {
                let (words, mut banks) =
                    (self.touched(access, self.run.kernel.info.shared[variable].offset, 4), [0; BANKS]);
                words.iter().for_each(|&word| banks[word as usize % BANKS] += 1);
                (banks.into_iter().max().unwrap_or(0), words.len().div_ceil(BANKS))
            }
            Place::Resource(_) => {
                let segments = self.touched(access, 0, SEGMENT_BYTES).len();
                (
                    segments,
                    segments.min((access.inside.len() * access.what.size).div_ceil(SEGMENT_BYTES) as usize),
                )
            }
        };
        self.add(access.at, amount, ideal);
    }
}

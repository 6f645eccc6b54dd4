//! The texels and elements of an output that no thread wrote, and those written with alpha 0.

use std::array::from_fn;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use threadlens_cpu::{Access, Place, SiteKind};
use threadlens_plan::{
    Finding, FindingKind, Form, Launch, PassGroups, Plan, Scalar, Severity, counted, product, thousands,
    unflatten, volume,
};

use super::bounds::Bounds;
use super::influence::Doubt;
use super::races::Races;
use super::tally::{Judge, Now, Witness, agreeing};
use crate::memory::Memory;

/// By slot, so that what is swapped is followed.
pub struct Coverage(Vec<Option<Output>>);

struct Output {
    memory: Rc<Memory>,
    written: FixedBitSet,
    /// In the witness's frame.
    writes: u64,
    /// The first write, or until there is one, a site that could have made it.
    witness: Witness,
    /// Counters and bins are meant to stay zero where nothing is counted.
    is_only_counted_into: bool,
    /// For a texture whose alpha can be seen: the texels in which it was last written as 0.
    transparent: Option<(FixedBitSet, Option<Witness>)>,
}

impl Coverage {
    pub fn new(plan: &Plan) -> Self {
        Self(plan.resources.iter().map(|_| None).collect())
    }

    pub fn begin_dispatch(&mut self, now: &Now, plan: &Plan) {
        for (site, described) in now.run.kernel.info.sites.iter().enumerate() {
            let SiteKind::Access(access) = &described.kind else { continue };
            let Some(place @ Place::Resource(resource)) = access.place.filter(|_| access.kind.writes())
            else {
                continue;
            };
            if plan.mesh_pipeline().is_some_and(|mesh| mesh.owns(resource)) {
                continue;
            }
            let memory = now.run.kernel.memory(place);
            let output = self.0[now.run.slots[resource]].get_or_insert_with(|| {
                let none = FixedBitSet::with_capacity(memory.cells as usize);
                let has_alpha = matches!(&plan.resources[resource].form, Form::Texture(texture)
                    if texture.format.channels() == 4 && texture.format.kind().scalar() == Scalar::F32);
                let is_seen = plan.show == Some(resource) || plan.is_pure_output(resource);
                let transparent = (has_alpha && is_seen).then(|| (none.clone(), None));
                Output {
                    memory: memory.clone(),
                    written: none,
                    writes: 0,
                    witness: now.witness(site, 0),
                    is_only_counted_into: true,
                    transparent,
                }
            });
            output.is_only_counted_into &= access.kind.reads();
        }
    }

    pub fn write(&mut self, now: &Now, access: &Access) {
        let Place::Resource(resource) = access.place else { return };
        let (Some(output), Some(first)) = (&mut self.0[now.run.slots[resource]], access.inside.iter().next())
        else {
            return;
        };
        if output.writes == 0 {
            output.witness = now.witness(access.at.site, access.at.first_thread + first);
        }
        if output.witness.frame == now.frame {
            output.writes += u64::from(access.inside.len());
        }
        let memory = &*output.memory;
        mark(&mut output.written, memory, access);
        let (Some((transparent, witness)), Some(alpha)) = (&mut output.transparent, access.values.get(3))
        else {
            return;
        };
        let is_zero = |word: u32| f32::from_bits(word) == 0.0;
        if witness.is_some() || alpha.varying().is_some() || is_zero(alpha.get(0)) {
            for (lane, cell) in
                access.inside.iter().filter_map(|lane| Some((lane, memory.cell(access.addresses.get(lane))?)))
            {
                transparent.set(cell as usize, is_zero(alpha.get(lane)));
                if witness.is_none() && is_zero(alpha.get(lane)) {
                    *witness = Some(now.witness(access.at.site, access.at.first_thread + lane));
                }
            }
        }
    }

    pub fn findings(&self, judge: &Judge, races: &Races, bounds: &Bounds) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        for output in self.0.iter().flatten() {
            for finding in output.uncovered(judge, races, bounds).into_iter().chain(output.invisible(judge)) {
                // Two slots that take turns under one name have the same to say.
                if !findings
                    .iter()
                    .any(|known| (known.kind, &known.resource) == (finding.kind, &finding.resource))
                {
                    findings.push(finding);
                }
            }
        }
        findings
    }
}

/// Neighbouring lanes mostly write neighbouring cells, so the bits of a block are gathered first.
fn mark(written: &mut FixedBitSet, memory: &Memory, access: &Access) {
    let (Some(addresses), true) = (access.addresses.varying(), access.what.size <= memory.stride) else {
        let cells = access
            .inside
            .iter()
            .flat_map(|lane| memory.cells_of(access.addresses.get(lane), access.what.size));
        return cells.for_each(|cell| written.insert(cell as usize));
    };
    let (blocks, mut block, mut bits) = (written.as_mut_slice(), 0, 0);
    for run in access.inside.runs() {
        for cell in
            addresses[run.start as usize..run.end as usize].iter().filter_map(|&address| memory.cell(address))
        {
            if cell / usize::BITS != block {
                blocks[block as usize] |= bits;
                (block, bits) = (cell / usize::BITS, 0);
            }
            bits |= 1 << (cell % usize::BITS);
        }
    }
    blocks[block as usize] |= bits;
}

impl Output {
    fn invisible(&self, judge: &Judge) -> Option<Finding> {
        let (transparent, Some(witness)) = self.transparent.as_ref()? else { return None };
        let count = Some(transparent.count_ones(..) as u64).filter(|&count| count > 0)?;
        let message = format!(
            "{} of `{}` {} written with alpha 0 on {}. The picture here ignores alpha, but anything that blends shows nothing there. Store 1 as the fourth value.",
            counted(count, "texel"),
            self.memory.name,
            agreeing(count, "is", "are"),
            judge.line(witness)
        );
        let finding = judge.finding(FindingKind::Invisible, witness, message, None);
        Some(Finding { severity: Severity::Note, ..finding.about(&*self.memory.name).counting(count) })
    }

    fn uncovered(&self, judge: &Judge, races: &Races, bounds: &Bounds) -> Option<Finding> {
        let (memory, plan, resource) = (&self.memory, &judge.source.plan, self.memory.resource?);
        let count = u64::from(memory.cells) - self.written.count_ones(..) as u64;
        let is_header_only = self.writes > 0 && self.written.is_clear();
        let is_languages_own =
            plan.resources[resource].declared.span.is_none() && plan.show != Some(resource);
        if count == 0 || self.is_only_counted_into || is_header_only || is_languages_own {
            return None;
        }
        let pass = judge.pass(&self.witness);
        let address = judge.influences().address(self.witness.site());
        let follows_ids = address.ids && !address.data;
        let shortfall =
            self.shortfall().filter(|_| follows_ids && matches!(pass.groups, PassGroups::Direct(_)));
        // Equal values may collide by design, as in a sieve, unless there was exactly one for each cell.
        let has_collided = races
            .collision(judge, resource)
            .is_some_and(|is_harmful| is_harmful || (follows_ids && self.writes == u64::from(memory.cells)));
        let first = memory.cell_name(self.written.zeroes().next()? as u32);
        let (reason, is_mistake) = match &shortfall {
            _ if has_collided => (
                format!(
                    ", starting with `{first}`, while others are written more than once. Check the index."
                ),
                true,
            ),
            Some((reach, groups)) => (format!(": {reach}. Dispatch {} groups.", product(*groups)), true),
            None if bounds.missed(judge, resource) => (
                format!(", starting with `{first}`, while other writes fall outside it. Check the index."),
                true,
            ),
            None if self.writes == 0 => {
                (format!(": no thread stores anything there on {}.", judge.line(&self.witness)), false)
            }
            None => (
                format!(", starting with `{first}`. That is fine for an output that is meant to be sparse."),
                false,
            ),
        };
        let is_warning = is_mistake && plan.is_pure_output(resource);
        let doubt = match shortfall {
            _ if !is_warning => None,
            _ if plan.resources[resource].size_is_guessed => Some(Doubt::Size(memory.name.to_string())),
            Some(_) if pass.is_guessed => Some(Doubt::Dispatch),
            _ => judge.influences().doubt(address, &self.witness),
        };
        let head = format!(
            "{} of `{}` {} never written",
            counted(count, memory.noun()),
            memory.name,
            agreeing(count, "is", "are")
        );
        let mut finding = judge.finding(FindingKind::Uncovered, &self.witness, head + &reason, doubt);
        if let Some((_, groups)) = shortfall.filter(|_| !has_collided) {
            finding.fix = Some(judge.dispatch_fix(self.witness.run.pass, groups));
            finding.spans.splice(0..0, pass.span);
        }
        // No one thread is to blame for what none did.
        let severity = if is_warning { finding.severity } else { Severity::Note };
        Some(Finding { severity, threads: Vec::new(), ..finding.about(&*memory.name).counting(count) })
    }

    /// Where what is written is a solid block that grows with the launch: the sums, and the groups needed.
    fn shortfall(&self) -> Option<(String, [u32; 3])> {
        let Launch { size, groups } = self.witness.run.launch;
        let (extent, threads) = (self.shape(), self.witness.run.launch.threads());
        let (mut low, mut high) = ([u32::MAX; 3], [0; 3]);
        for cell in self.written.ones().map(|cell| unflatten(cell as u64, extent)) {
            (low, high) =
                (from_fn(|axis| low[axis].min(cell[axis])), from_fn(|axis| high[axis].max(cell[axis] + 1)));
        }
        let block: [u32; 3] = from_fn(|axis| high[axis].saturating_sub(low[axis]));
        if self.written.is_clear() || volume(block) != self.written.count_ones(..) as u128 {
            return None;
        }
        let (mut needed, mut sums) = (groups, Vec::new());
        for axis in (0..3).filter(|&axis| block[axis] < extent[axis]) {
            // Another axis of the launch runs along this one in a transpose.
            let is_along = |&along: &usize| {
                block[axis].is_multiple_of(threads[along]) && (along == axis || threads[along] > 1)
            };
            let along = [axis, 0, 1].into_iter().find(is_along)?;
            let each = block[axis] / groups[along];
            needed[along] = extent[axis].div_ceil(each);
            let noun =
                if extent[1..] == [1, 1] { self.memory.noun() } else { ["column", "row", "layer"][axis] };
            sums.push(format!(
                "{} × {} = {} of {}",
                thousands(groups[along]),
                thousands(each),
                counted(block[axis], noun),
                thousands(extent[axis])
            ));
            // A thread that takes a run of cells is rare, and one group that fills a corner is not.
            (each == size[along] || groups[along] > 1).then_some(())?;
        }
        Some((sums.join(", and "), needed))
    }

    /// A flat array under a 2D launch has rows as long as the writes show them to be.
    fn shape(&self) -> [u32; 3] {
        let (cells, [across, down, _]) = (self.memory.cells, self.witness.run.launch.threads());
        if self.memory.extent[1..] != [1, 1] || down == 1 {
            return self.memory.extent;
        }
        let first_gap = self.written.zeroes().next().unwrap_or(0);
        let width = match self.written.ones().find(|&cell| cell > first_gap) {
            Some(second_row) => second_row as u32,
            None if (first_gap as u32).is_multiple_of(down) => first_gap as u32 / down,
            None => across,
        };
        if width > 0 && cells.is_multiple_of(width) { [width, cells / width, 1] } else { self.memory.extent }
    }
}

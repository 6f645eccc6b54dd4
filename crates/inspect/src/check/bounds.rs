//! Accesses past the end of an array or the edge of a texture.

use std::rc::Rc;

use threadlens_cpu::{OutOfRange, Place};
use threadlens_plan::{
    Finding, FindingKind, Fix, Launch, Plan, ResourceId, Severity, counted, flatten, product, thousands,
    volume,
};

use super::influence::Doubt;
use super::tally::{Judge, Now, Tallies, Tally, agreeing};
use crate::kernel::Running;
use crate::memory::Space;

#[derive(Default)]
pub struct Bounds(Tallies<Overrun>);

struct Overrun {
    place: Option<Place>,
    /// The example's index or coordinates, and the lengths that they must be below.
    index: Vec<u32>,
    lengths: Vec<u32>,
    reads: bool,
    writes: bool,
    is_negative: bool,
    /// Some index is far past the end, as it would be were the dispatch meant to be smaller.
    is_far: bool,
    in_first_group: bool,
    /// Threads that have a cell of their own do it too, and not only those past the edge.
    in_needed_threads: bool,
    /// So do whole groups past the edge.
    in_idle_groups: bool,
}

/// The cells that a pass's threads are laid over.
struct Edge {
    extent: [u32; 3],
    cells: u64,
}

impl Edge {
    /// The accessed resource's own where it has the launch's axes, and else that of the pass's target.
    fn of(plan: &Plan, run: &Running, resource: Option<ResourceId>) -> Option<Self> {
        let axes = |extent: [u32; 3]| extent.map(|length| length > 1);
        let target = plan.passes[run.pass].target;
        let own = resource.map(|id| (id, plan.resources[id].form.extent()));
        let own = own.filter(|&(_, extent)| axes(extent) == axes(run.launch.threads()));
        let (resource, extent) = own.or(target.map(|target| (target.resource, target.extent)))?;
        Some(Self { extent, cells: volume(plan.resources[resource].form.extent()) as u64 })
    }

    fn excludes(&self, global: [u32; 3]) -> bool {
        (0..3).any(|axis| global[axis] >= self.extent[axis]) || flatten(global, self.extent) >= self.cells
    }
}

fn resource_of(place: Option<Place>) -> Option<ResourceId> {
    match place? {
        Place::Resource(resource) => Some(resource),
        Place::Shared(_) => None,
    }
}

impl Bounds {
    pub fn out_of_range(
        &mut self,
        now: &Now,
        plan: &Plan,
        &OutOfRange { at, what, indices, lengths }: &OutOfRange,
    ) {
        let (run, Some(first)) = (&now.run, at.lanes.iter().next()) else { return };
        let name: &Rc<str> = what.place.map_or(&what.name, |place| &run.kernel.memory(place).name);
        let fresh = || Overrun {
            place: what.place,
            index: indices.iter().map(|column| column.get(first)).collect(),
            lengths: lengths.iter().map(|column| column.get(first)).collect(),
            reads: false,
            writes: false,
            is_negative: false,
            is_far: false,
            in_first_group: false,
            in_needed_threads: false,
            in_idle_groups: false,
        };
        let Some(overrun) = self.0.add(now, (at.site, at.first_thread + first), name, at.lanes.len(), fresh)
        else {
            return;
        };
        overrun.reads |= what.kind.reads();
        overrun.writes |= what.kind.writes();
        overrun.in_first_group |= run.group == [0; 3];
        for (column, lengths) in indices.iter().zip(lengths.iter()) {
            let furthest = at.lanes.iter().map(|lane| column.get(lane)).max().unwrap_or(0);
            overrun.is_negative |= furthest.cast_signed() < 0;
            overrun.is_far |= furthest.saturating_sub(lengths.get(first)) > 2 * run.group_size();
        }
        let edge = Edge::of(plan, run, resource_of(what.place));
        let is_beyond = |local| {
            edge.as_ref().is_some_and(|edge| edge.excludes(run.launch.global(run.local(local).thread)))
        };
        if is_beyond(0) {
            overrun.in_idle_groups = true;
        } else {
            overrun.in_needed_threads =
                overrun.in_needed_threads || !at.lanes.iter().all(|lane| is_beyond(at.first_thread + lane));
        }
    }

    pub fn findings(&self, judge: &Judge) -> impl Iterator<Item = Finding> {
        self.0.iter().map(|(name, tally)| finding(judge, name, tally))
    }

    /// Whether writes that were meant for a resource missed it, so as to earn a warning.
    pub fn missed(&self, judge: &Judge, resource: ResourceId) -> bool {
        let mut writes = self
            .0
            .iter()
            .filter(|(_, tally)| tally.details.writes && resource_of(tally.details.place) == Some(resource));
        writes.any(|(name, tally)| finding(judge, name, tally).severity == Severity::Warning)
    }
}

fn finding(judge: &Judge, name: &str, tally @ Tally { witness, count, details }: &Tally<Overrun>) -> Finding {
    let space = details.place.map(|place| witness.run.kernel.memory(place).space);
    let is_texture = space == Some(Space::Texture);
    let is_defined = match space {
        Some(Space::Texture) => judge.source.is_hlsl() || !details.reads,
        Some(Space::Buffer) => judge.source.is_hlsl(),
        Some(Space::Shared) | None => false,
    };
    let noun = match (details.reads, details.writes) {
        (true, false) => "read",
        (false, _) => "write",
        (true, true) => agreeing(*count, "access", "accesse"),
    };
    let subject = if name.is_empty() { "an array".to_owned() } else { format!("`{name}`") };
    let head = format!(
        "{} on {} {} outside {subject}.",
        counted(*count, noun),
        judge.line(witness),
        agreeing(*count, "falls", "fall")
    );
    let is_signed = witness.access().is_some_and(|access| access.has_signed_index);
    let spell = |&word: &u32| match word.cast_signed() {
        signed if is_signed && signed < 0 => signed.to_string(),
        // Commas part a texel's coordinates.
        _ if is_texture => word.to_string(),
        _ => thousands(word),
    };
    let example = match (&details.index[..], &details.lengths[..]) {
        (&[x, y, z], &[width, height, depth]) if is_texture => {
            let axes = if depth > 1 || z > 0 { 3 } else { 2 };
            let place = [x, y, z][..axes].iter().map(spell).collect::<Vec<_>>().join(", ");
            format!("Thread {} uses texel ({place}) of {}.", witness.id(), product([width, height, depth]))
        }
        ([index, ..], &[length, ..]) => {
            format!(
                "Thread {} uses index {}, and the last is {}.",
                witness.id(),
                spell(index),
                thousands(length.saturating_sub(1))
            )
        }
        _ => String::new(),
    };
    let outcome = match (is_defined, details.writes) {
        (true, true) => "Such writes are dropped.",
        (true, false) => "Such reads give zero in Direct3D, but not on every platform.",
        (false, true) => "A GPU may drop such a write, or let it land on another element.",
        (false, false) => "What such a read gives differs between GPUs.",
    };
    let (advice, fix) = advice(judge, tally);
    let is_harmless = is_defined && !details.in_needed_threads && !details.in_idle_groups;
    let message = format!("{head} {example} {outcome} {advice}");
    let finding = judge.finding(
        FindingKind::OutOfBounds,
        witness,
        message,
        doubt(judge, tally).filter(|_| !is_harmless),
    );
    let severity = if is_harmless { Severity::Note } else { finding.severity };
    Finding {
        severity,
        fix,
        resource: (!name.is_empty()).then(|| name.to_owned()),
        ..finding.counting(*count)
    }
}

fn advice(judge: &Judge, Tally { witness, details, .. }: &Tally<Overrun>) -> (String, Option<Fix>) {
    let (run, resource) = (&witness.run, resource_of(details.place));
    let edge = Edge::of(&judge.source.plan, run, resource)
        .filter(|_| !details.in_needed_threads && resource.is_some());
    match (edge, resource) {
        (Some(edge), _) if details.in_idle_groups => {
            let needed = Launch::covering(run.launch.size, edge.extent).groups;
            let advice = format!(
                "A dispatch counts groups, not threads: {} groups of {} threads are enough for {}.",
                product(needed),
                product(run.launch.size),
                product(edge.extent)
            );
            (
                advice,
                Some(judge.dispatch_fix(run.pass, needed))
                    .filter(|_| needed != run.launch.groups && !judge.pass(witness).is_guessed),
            )
        }
        (Some(_), Some(resource)) => (
            "These are the spare threads of groups at the edge: let them skip it.".to_owned(),
            judge.add_guard(witness, resource),
        ),
        _ if details.is_negative => {
            ("The index has gone below zero: clamp it, wrap it, or skip the edge.".to_owned(), None)
        }
        _ => ("Check the index against the size first, or clamp it.".to_owned(), None),
    }
}

fn doubt(judge: &Judge, Tally { witness, details, .. }: &Tally<Overrun>) -> Option<Doubt> {
    let influences = judge.influences();
    influences.doubt(influences.address(witness.site()), witness).or_else(|| {
        let resource = resource_of(details.place).filter(|_| !details.is_negative)?;
        let (planned, pass) = (&judge.source.plan.resources[resource], judge.pass(witness));
        if planned.size_is_guessed {
            return Some(Doubt::Size(planned.declared.name.clone()));
        }
        let is_target = pass.target.is_some_and(|target| target.resource == resource);
        let fewer_would_do =
            !details.in_first_group && (details.is_far || details.in_idle_groups || !is_target);
        (pass.is_guessed && fewer_would_do).then_some(Doubt::Dispatch)
    })
}

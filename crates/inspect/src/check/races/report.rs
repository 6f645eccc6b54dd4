//! Races in words, with the likely fix.

use threadlens_plan::{Finding, FindingKind, Fix, ResourceId, Severity, counted};

use super::{Race, Races};
use crate::check::influence::Doubt;
use crate::check::tally::{Judge, Witness};
use crate::kernel::position;
use crate::memory::Space;

/// Where one write races with more lines than this, they are one finding.
const MOST_APART: usize = 2;

impl Races {
    pub fn findings(&self, judge: &Judge) -> Vec<Finding> {
        let mut families: Vec<Vec<(&Race, Finding)>> = Vec::new();
        for race in self.found.by_lines.values().filter_map(|&index| self.found.races.get(index)) {
            let finding = race.finding(judge, self.loses_updates(race));
            let is_kin = |(other, theirs): &(&Race, Finding)| {
                other.memory.name == race.memory.name
                    && other.write_line() == race.write_line()
                    && theirs.severity == finding.severity
            };
            match families.iter_mut().find(|family| is_kin(&family[0])) {
                Some(family) => family.push((race, finding)),
                None => families.push(vec![(race, finding)]),
            }
        }
        families.into_iter().flat_map(fold).collect()
    }

    /// Several threads read an element and then write it, on one line or on two.
    fn loses_updates(&self, race: &Race) -> bool {
        let kin = || {
            self.found.races.iter().filter(|other| {
                other.memory.name == race.memory.name && other.write_line() == race.write_line()
            })
        };
        let on_one_line = |other: &&Race| {
            other.accesses().iter().all(|access| access.run.kernel.lines[access.site] == race.write_line())
        };
        let is_read_first = |other: &Race| {
            other.has_reader
                && (on_one_line(&other) || other.accesses()[1].span() < other.accesses()[0].span())
        };
        kin().any(is_read_first) && kin().filter(on_one_line).any(|other| other.has_two_writers)
    }

    /// Whether two threads stored to one element of a resource, and if so whether that earned a warning.
    pub fn collision(&self, judge: &Judge, resource: ResourceId) -> Option<bool> {
        let races = self
            .found
            .races
            .iter()
            .filter(|race| race.memory.resource == Some(resource) && race.has_two_writers);
        races.map(|race| race.is_harmful && race.doubt(judge, self.loses_updates(race)).is_none()).max()
    }
}

fn fold(family: Vec<(&Race, Finding)>) -> Vec<Finding> {
    if family.len() <= MOST_APART {
        return family.into_iter().map(|(_, finding)| finding).collect();
    }
    let (first, mut folded) = family[0].clone();
    let mut elements = first.elements.clone();
    for (race, finding) in &family[1..] {
        elements.union_with(&race.elements);
        let unseen: Vec<_> = finding.spans.iter().filter(|span| !folded.spans.contains(span)).collect();
        folded.spans.extend(unseen);
    }
    let count = elements.count_ones(..) as u64;
    let rest = folded.message.strip_prefix(&first.headline(first.count())).unwrap_or_default();
    let message = format!(
        "{}{rest} The same write races with {}.",
        first.headline(count),
        counted(family.len() as u64 - 1, "more line")
    );
    vec![Finding { message, ..folded.counting(count) }]
}

fn writes(access: &Witness) -> bool {
    access.access().is_some_and(|access| access.kind.writes())
}

fn is_atomic(access: &Witness) -> bool {
    access.access().is_some_and(|what| what.kind.is_atomic()) && !access.run.kernel.is_plain[access.site]
}

impl Race {
    fn count(&self) -> u64 {
        self.elements.count_ones(..) as u64
    }

    /// A write first, and of two writes the one that comes first in the text.
    fn accesses(&self) -> [&Witness; 2] {
        let mut accesses = self.example.accesses.each_ref();
        accesses.sort_by_key(|access| (!writes(access), access.span()));
        accesses
    }

    fn write_line(&self) -> u32 {
        let [write, _] = self.accesses();
        write.run.kernel.lines[write.site]
    }

    fn doubt(&self, judge: &Judge, loses_updates: bool) -> Option<Doubt> {
        let (influences, [first, second]) = (judge.influences(), self.accesses());
        let address = influences.address(first.site()) | influences.address(second.site());
        match influences.doubt(address, first) {
            // Counting into bins races with any data, not only with zeros.
            Some(Doubt::Unfilled(_)) if loses_updates => None,
            None if !self.is_within_group
                && judge.pass(first).is_guessed
                && !(self.has_reader && address.ids) =>
            {
                Some(Doubt::Dispatch)
            }
            doubt => doubt,
        }
    }

    fn headline(&self, count: u64) -> String {
        let name = &self.memory.name;
        let what = if self.memory.cells == 1 {
            format!("`{name}`")
        } else {
            format!("{} of `{name}`", counted(count, self.memory.noun()))
        };
        if self.is_harmful {
            format!("Threads race on {what}.")
        } else {
            format!("Several threads store the same value in {what}.")
        }
    }

    fn finding(&self, judge: &Judge, loses_updates: bool) -> Finding {
        let [first, second] = self.accesses();
        let (advice, fix) = self.advice(judge, loses_updates);
        let message = format!("{} {} {advice}", self.headline(self.count()), self.story(judge));
        let mut finding = judge.finding(
            FindingKind::Race,
            first,
            message,
            self.doubt(judge, loses_updates).filter(|_| self.is_harmful),
        );
        finding.threads.push(second.thread);
        finding.spans.extend(second.span());
        if second.span() < first.span() {
            finding.threads.reverse();
            finding.spans.reverse();
        }
        finding.spans.dedup();
        // Across a whole buffer, some code is content with a total that is still growing.
        let may_be_meant = is_atomic(first) && is_atomic(second) && self.memory.space != Space::Shared;
        let severity = if self.is_harmful && !may_be_meant { finding.severity } else { Severity::Note };
        Finding { severity, fix, ..finding.about(&*self.memory.name).counting(self.count()) }
    }

    fn story(&self, judge: &Judge) -> String {
        let [first, second] = self.accesses();
        let who = |access: &Witness| match access.thread.thread.group {
            _ if first.thread.thread.group == second.thread.thread.group => access.id(),
            group => format!("{} of group {}", access.id(), position(group, access.run.launch.groups)),
        };
        let manner = |access| if is_atomic(access) { " atomically" } else { "" };
        let deed = match (writes(second), self.is_harmful && !is_atomic(first) && !is_atomic(second)) {
            (true, true) => "writes another value there",
            (true, false) => "writes it too",
            (false, _) => "reads it",
        };
        let (line, other_line) = (judge.line(first), judge.line(second));
        let other_line = if other_line == line { String::new() } else { format!(" on {other_line}") };
        format!(
            "Thread {} writes `{}`{} on {line}, and thread {} {deed}{}{other_line}, in no fixed order.",
            who(first),
            self.example.path,
            manner(first),
            who(second),
            manner(second)
        )
    }

    fn advice(&self, judge: &Judge, loses_updates: bool) -> (String, Option<Fix>) {
        let ([first, second], space) = (self.accesses(), self.memory.space);
        let barrier = judge.barrier_for(space);
        let misplaced =
            self.example.barrier.or(self.example.fence).and_then(|site| first.run.kernel.site(site).source);
        let is_same_line = judge.line(first) == judge.line(second);
        let kind = match space {
            Space::Shared => "shared memory",
            Space::Buffer => "buffers",
            Space::Texture => "textures",
        };
        let advice = match misplaced {
            _ if !self.is_harmful && !loses_updates => {
                "That does no harm as long as the values stay equal.".to_owned()
            }
            _ if loses_updates => {
                let atomic = judge.spelled(
                    "Make it an `atomic<u32>` and use `atomicAdd` or its like",
                    "Use `InterlockedAdd` or its like",
                );
                format!("Updates get lost. {atomic}, or give each thread its own {}.", self.memory.noun())
            }
            Some(wrong) if !self.crosses_groups => {
                let is_fence = self.example.barrier.is_none();
                let fault = if is_fence {
                    "makes no thread wait".to_owned()
                } else {
                    format!("does not order {kind}")
                };
                let advice = format!(
                    "The barrier on {} {fault}: use `{barrier}`.",
                    judge.source.line_name(Some(wrong))
                );
                return (advice, judge.mend_barrier(wrong, space, is_fence));
            }
            _ if self.has_reader && self.crosses_groups && !is_atomic(first) => {
                format!(
                    "No barrier reaches across groups: read from one of two {kind} and write to the other, or use two passes."
                )
            }
            _ if !self.crosses_groups && (self.has_reader || !is_same_line) => match judge
                .add_barrier([first, second], space)
            {
                Some((place, fix)) => return (format!("Put `{barrier}` {place}."), Some(fix)),
                None if is_same_line => format!("Read into a variable, call `{barrier}`, and then write."),
                None => {
                    format!("Put `{barrier}` between the two, where every thread of the group reaches it.")
                }
            },
            _ if is_atomic(first) || is_atomic(second) => "Do the two in separate passes.".to_owned(),
            _ if !self.is_within_group && first.thread.thread.local == second.thread.thread.local => {
                let global = judge.spelled("global_invocation_id", "SV_DispatchThreadID");
                format!("They have the same place in their groups, so the index may need `{global}`.")
            }
            _ if self.memory.cells == 1 => "Let only one thread write it, or use an atomic.".to_owned(),
            _ => "Check the index: each thread needs one of its own.".to_owned(),
        };
        (advice, None)
    }
}

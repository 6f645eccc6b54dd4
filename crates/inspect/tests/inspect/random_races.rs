//! Random programs, whose races are also found by comparing every access with every other.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use threadlens_plan::{FindingKind, Severity};

use crate::harness::{checked, lines};

const HEADER: &str = "\
//! size image 16 1
@group(0) @binding(0) var<storage, read_write> cells: array<u32, 16>;
@group(0) @binding(1) var image: texture_storage_2d<r32uint, read_write>;
@group(0) @binding(2) var<storage, read_write> pairs: array<vec2u, 16>;
var<workgroup> tile: array<u32, 16>;
var<workgroup> flag: u32;
";
const NAMES: [&str; 5] = ["tile", "flag", "cells", "pairs", "image"];
/// By memory: which of `BARRIERS` orders it.
const ORDERED_BY: [usize; 5] = [0, 0, 1, 1, 2];
const BARRIERS: [&str; 3] = ["workgroupBarrier();", "storageBarrier();", "textureBarrier();"];
const SCHEDULES: [&str; 4] =
    ["", "//! order reverse", "//! wave 4\n//! order shuffle 1", "//! wave 8\n//! order shuffle 2"];

/// `(a * thread + b * group + c * turn + d) % modulus`
#[derive(Clone, Copy)]
struct Formula([u32; 4], u32);

impl Formula {
    fn random(rng: &mut Rng, modulus: u32) -> Self {
        Self([0; 4].map(|_| rng.u32(0..6).saturating_sub(2)), modulus)
    }

    fn at(self, [thread, group, turn]: [u32; 3]) -> u32 {
        let Self([a, b, c, d], modulus) = self;
        (a * thread + b * group + c * turn + d) % modulus
    }

    fn code(self) -> String {
        let Self([a, b, c, d], modulus) = self;
        format!("({a}u * t + {b}u * g.x + {c}u * turn + {d}u) % {modulus}u")
    }
}

enum Line {
    Barrier(usize),
    /// Made where the guard is zero. `part` picks one half of a pair.
    Access {
        memory: usize,
        part: Option<u32>,
        guard: Formula,
        index: Formula,
        stores: Option<Formula>,
    },
}

struct Program {
    threads: u32,
    groups: u32,
    turns: u32,
    lines: Vec<Line>,
}

type Numbers = BTreeSet<u32>;

struct Event {
    line: u32,
    memory: usize,
    element: u32,
    part: Option<u32>,
    stored: Option<u32>,
    who: [u32; 2],
    interval: u32,
}

impl Program {
    fn random(rng: &mut Rng) -> Self {
        let memories = [rng.usize(0..5), rng.usize(0..5)];
        let line = |rng: &mut Rng| {
            let (memory, rarity, values) =
                (memories[rng.usize(0..2)], [1, 2, 7, 13][rng.usize(0..4)], [1, 100][rng.usize(0..2)]);
            match rng.u32(0..5) {
                0 => Line::Barrier(ORDERED_BY[memory]),
                1 => Line::Barrier(rng.usize(0..3)),
                _ => Line::Access {
                    memory,
                    part: Some(rng.u32(0..3)).filter(|&part| part < 2 && NAMES[memory] == "pairs"),
                    guard: Formula::random(rng, rarity),
                    index: Formula::random(rng, if NAMES[memory] == "flag" { 1 } else { 16 }),
                    stores: rng.bool().then(|| Formula::random(rng, values)),
                },
            }
        };
        let lines = (0..rng.u32(2..8)).map(|_| line(rng)).collect();
        Self {
            threads: [1, 3, 8, 13, 40][rng.usize(0..5)],
            groups: rng.u32(1..4),
            turns: rng.u32(1..3),
            lines,
        }
    }

    fn first_line() -> u32 {
        HEADER.lines().count() as u32 + 3
    }

    fn text(&self, schedule: &str) -> String {
        let statement = |line: &Line| match *line {
            Line::Barrier(kind) => BARRIERS[kind].to_owned(),
            Line::Access { memory, part, guard, index, stores } => {
                let (name, index, part) =
                    (NAMES[memory], index.code(), part.map_or("", |part| [".x", ".y"][part as usize]));
                let place = if name == "flag" { name.to_owned() } else { format!("{name}[{index}]{part}") };
                let access = match (name, stores.map(Formula::code)) {
                    ("image", None) => format!("let seen = textureLoad(image, vec2u({index}, 0));"),
                    ("image", Some(value)) => {
                        format!("textureStore(image, vec2u({index}, 0), vec4u({value}));")
                    }
                    (_, None) => format!("let seen = {place};"),
                    ("pairs", Some(value)) if part.is_empty() => format!("{place} = vec2u({value});"),
                    (_, Some(value)) => format!("{place} = {value};"),
                };
                format!("if ({} == 0u) {{ {access} }}", guard.code())
            }
        };
        let Self { threads, groups, turns, lines } = self;
        format!(
            "{HEADER}@compute @workgroup_size({threads}) fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) g: vec3u) {{\n\
             for (var turn = 0u; turn < {turns}u; turn++) {{\n{}\n}}}}\n//! dispatch {groups}\n{schedule}",
            lines.iter().map(statement).collect::<Vec<_>>().join("\n")
        )
    }

    fn events(&self) -> Vec<Event> {
        let mut events = Vec::new();
        for (group, thread) in
            (0..self.groups).flat_map(|group| (0..self.threads).map(move |thread| (group, thread)))
        {
            let mut passed = [0; 3];
            for (turn, (line, code)) in (0..self.turns)
                .flat_map(|turn| (Self::first_line()..).zip(&self.lines).map(move |line| (turn, line)))
            {
                let ids = [thread, group, turn];
                match *code {
                    Line::Barrier(kind) => passed[kind] += 1,
                    Line::Access { memory, part, guard, index, stores } if guard.at(ids) == 0 => {
                        let (element, stored) = (index.at(ids), stores.map(|value| value.at(ids)));
                        events.push(Event {
                            line,
                            memory,
                            element,
                            part,
                            stored,
                            who: [group, thread],
                            interval: passed[ORDERED_BY[memory]],
                        });
                    }
                    Line::Access { .. } => {}
                }
            }
        }
        events
    }

    /// By name and pair of lines: the elements raced on, and whether any race is more than equal stores.
    fn races(&self) -> BTreeMap<(&'static str, Numbers), (Numbers, bool)> {
        let (events, mut races) = (self.events(), BTreeMap::<_, (BTreeSet<u32>, bool)>::new());
        for (a, b) in events.iter().flat_map(|a| events.iter().map(move |b| (a, b))) {
            let overlap = (a.memory, a.element) == (b.memory, b.element)
                && a.part.zip(b.part).is_none_or(|(a, b)| a == b);
            let is_ordered = a.who == b.who || (a.who[0] == b.who[0] && a.interval != b.interval);
            let is_apart = ORDERED_BY[a.memory] == 0 && a.who[0] != b.who[0];
            if a.stored.is_some() && overlap && !is_ordered && !is_apart {
                let (elements, is_harmful) =
                    races.entry((NAMES[a.memory], [a.line, b.line].into())).or_default();
                elements.insert(a.element);
                *is_harmful |= a.stored != b.stored;
            }
        }
        races
    }
}

#[test]
fn the_detector_agrees_with_brute_force_under_every_schedule() {
    let mut racy = 0;
    for seed in 0..400 {
        let program = Program::random(&mut Rng::with_seed(seed));
        let expected = program.races();
        racy += u32::from(!expected.is_empty());
        for text in SCHEDULES.map(|schedule| program.text(schedule)) {
            let (mut unreported, mut found) = (expected.clone(), checked(&text).findings);
            found.retain(|finding| finding.kind == FindingKind::Race);
            for finding in found {
                let (lines, is_harmful) =
                    (BTreeSet::from_iter(lines(&text, &finding)), finding.severity == Severity::Warning);
                let is_folded = finding.message.contains("The same write");
                let covered = expected.iter().filter(|((name, pair), (_, harm))| {
                    finding.resource.as_deref() == Some(name)
                        && *harm == is_harmful
                        && if is_folded { pair.is_subset(&lines) } else { *pair == lines }
                });
                let covered = covered.inspect(|(key, _)| _ = unreported.remove(key));
                let elements =
                    BTreeSet::from_iter(covered.flat_map(|(_, (elements, _))| elements)).len() as u64;
                // The lines of a folded finding may also race among themselves, which is another finding.
                let count = finding.count.unwrap();
                assert!(
                    count == elements || (is_folded && count < elements),
                    "seed {seed}: {finding:?}\n{expected:?}\n{text}"
                );
            }
            assert!(unreported.is_empty(), "seed {seed} misses {unreported:?}\n{text}");
        }
    }
    assert!(
        (100..300).contains(&racy),
        "{racy} of 400 programs race, so one of the two answers is hardly tested"
    );
}

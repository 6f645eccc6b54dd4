//! `//! watch NAME`: the value that a line leaves, in every thread.

use std::ops::Range;
use std::rc::Rc;

use threadlens_cpu::{At, Attend, Dispatch, Observer, Probes, SiteId, Status, TurnEnd};
use threadlens_plan::inspection::Watched;
use threadlens_plan::sketch::Directive;
use threadlens_plan::{Span, counted, flatten, thousands, volume};

use crate::evaluate::Expression;
use crate::group::GroupStart;
use crate::job::{Delay, Job, Poll};
use crate::kernel::Running;
use crate::scope::{Globals, Scope};
use crate::statements::Statements;
use crate::subject::{Source, Subject};
use crate::value::{Value, heat};

/// For the heat maps of all watches together.
const MOST_LEVELS: u128 = 1 << 24;
/// For one thread's row.
const MOST_VALUES: u32 = 24;
const READINGS_A_SLICE: usize = 64;

/// Where a watch reads its value.
struct Watch {
    name: String,
    span: Span,
    expression: Result<Expression, String>,
    /// One for each chain of calls that reaches the statement.
    sites: Vec<SiteId>,
    /// It reads once the statement has run. Otherwise it reads just before.
    is_after: bool,
    /// Where in the lowered text its names are looked up.
    offset: u32,
}

/// Runs a dispatch or one group of it, and pauses wherever a watch has a value to read.
pub struct Watcher {
    run: Running,
    statements: Rc<Statements>,
    globals: Rc<Globals>,
    watches: Vec<Watch>,
    is_one_group: bool,
    has_ended: bool,
    /// Watched statements that are under way, and those that have their values now.
    begun: Vec<(usize, At)>,
    due: Vec<(usize, At)>,
    recorded: Vec<Recorded>,
}

#[derive(Default)]
struct Recorded {
    /// For a dispatch: each thread's last, by flattened global ID.
    levels: Vec<f32>,
    /// For a group: each thread's values, and how many they are.
    rows: Vec<(Vec<String>, u32)>,
    readings: u64,
    not_finite: u64,
    is_vector: bool,
    error: Option<String>,
}

fn locate(source: &Source, start: &GroupStart, name: &str, span: Span) -> Watch {
    let steps = || start.statements.steps();
    let previous = steps()
        .map(|(_, statement)| statement)
        .filter(|statement| statement.span.end <= span.start)
        .max_by_key(|statement| statement.span.end);
    let next = steps()
        .map(|(_, statement)| statement)
        .filter(|statement| statement.span.start >= span.end)
        .min_by_key(|statement| statement.span.start);
    let code_between = |from: u32, to: u32| {
        let lines = source.sketch.text[from as usize..to as usize].lines();
        lines.map(|line| line.split("//").next().unwrap_or_default()).collect::<String>()
    };
    // Code that opens or closes a block lies between a watch and the statement of another block or function.
    let previous = previous.filter(|statement| statement.is_simple);
    let adjacent =
        previous.filter(|statement| !code_between(statement.span.end, span.start).contains(['{', '}']));
    let next = next.filter(|statement| !code_between(span.end, statement.span.start).contains('}'));
    let on_this_line =
        previous.filter(|statement| source.line(Some(statement.span)) == source.line(Some(span)));
    let (statement, is_after) = match (adjacent, next) {
        (None, Some(next)) => (Some(next), false),
        (adjacent, _) => (adjacent.or(on_this_line), true),
    };
    let sites: Vec<_> = steps()
        .filter(|(_, other)| statement.is_some_and(|own| own.span == other.span))
        .map(|(site, _)| site)
        .collect();
    let offset = sites
        .first()
        .and_then(|&site| start.statements.get(site))
        .map_or(0, |own| if is_after { own.lowered.end } else { own.lowered.start });
    Watch { name: name.to_owned(), span, expression: Expression::parse(name), sites, is_after, offset }
}

impl Watcher {
    fn new(source: &Source, start: &GroupStart, is_one_group: bool) -> Self {
        let watches = source.sketch.settings.iter().filter_map(|setting| match &setting.directive {
            Directive::Watch(name) => Some(locate(source, start, &name.text, setting.span)),
            _ => None,
        });
        let (watches, run): (Vec<_>, _) = (watches.collect(), start.run.clone());
        let has_room = run.launch.thread_count() * watches.len() as u128 <= MOST_LEVELS;
        let recorded = watches.iter().map(|_| Recorded {
            levels: vec![
                f32::NAN;
                if is_one_group || !has_room { 0 } else { run.launch.thread_count() as usize }
            ],
            rows: vec![Default::default(); if is_one_group { run.group_size() as usize } else { 0 }],
            ..Recorded::default()
        });
        Self {
            recorded: recorded.collect(),
            run,
            statements: start.statements.clone(),
            globals: start.globals.clone(),
            watches,
            is_one_group,
            has_ended: false,
            begun: Vec::new(),
            due: Vec::new(),
        }
    }

    pub fn for_group(source: &Source, start: &GroupStart) -> Job<Self> {
        Job::new(start.cpu.clone(), Self::new(source, start, true))
    }

    /// For the dispatch that the group is in.
    pub fn for_dispatch(subject: &Subject, start: &GroupStart) -> Poll<Job<Self>> {
        Ok(Job::new(subject.begin(Probes::ALL)?, Self::new(&subject.source, start, false)))
    }

    /// Ends the statements of this wave that lie at least so many calls deep.
    fn finish(&mut self, wave: u32, depth: u32) {
        let depths = &self.run.kernel.depths;
        self.due.extend(self.begun.extract_if(.., |(_, at)| at.wave == wave && depths[at.site] >= depth));
    }
}

impl Job<Watcher> {
    pub fn record(&mut self) -> Poll<()> {
        for _ in 0..READINGS_A_SLICE {
            if self.observer.has_ended {
                self.release();
                return Ok(());
            }
            self.observer.has_ended |= self.advance()? == Status::Finished;
            let Watcher { run, statements, globals, watches, due, recorded, .. } = &mut self.observer;
            for (index, at) in due.drain(..) {
                let (watch, recorded) = (&watches[index], &mut recorded[index]);
                let scope = Scope::new(&self.cpu, run, statements, globals, watch.offset);
                for thread in at.lanes.iter().map(|lane| at.first_thread + lane) {
                    match watch
                        .expression
                        .as_ref()
                        .map_err(String::clone)
                        .and_then(|read| read.evaluate(&|name| scope.look_up(name, thread)))
                    {
                        Ok(value) => recorded.add(run, thread, &value),
                        Err(error) => recorded.error = Some(error),
                    }
                }
            }
        }
        Err(Delay::Working(self.cpu.progress()))
    }

    /// Joins a whole dispatch's record with that of one group.
    pub fn report(&self, group: &Self) -> Vec<Watched> {
        let Watcher { run, watches, recorded, .. } = &self.observer;
        let watched = |((watch, all), own): ((&Watch, &Recorded), &Recorded)| Watched {
            name: watch.name.clone(),
            span: watch.span,
            summary: all.summary(watch, run),
            heat: heat(all.levels.iter().map(|&level| level.into())),
            extent: run.launch.threads(),
            rows: own
                .rows
                .iter()
                .map(|(values, count)| {
                    values.join(", ")
                        + &if *count > MOST_VALUES {
                            format!(", … ({count} in all)")
                        } else {
                            String::new()
                        }
                })
                .collect(),
        };
        watches.iter().zip(recorded).zip(&group.observer.recorded).map(watched).collect()
    }
}

impl Recorded {
    fn add(&mut self, run: &Running, thread: u32, value: &Value) {
        let level = value.level().unwrap_or(0.0);
        self.readings += 1;
        self.not_finite += u64::from(!level.is_finite());
        self.is_vector = matches!(value, Value::Numbers(_, numbers) if numbers.len() > 1);
        if let Some((values, count)) = self.rows.get_mut(thread as usize) {
            *count += 1;
            values.extend((*count <= MOST_VALUES).then(|| value.spell()));
        } else if let Some(last) = self
            .levels
            .get_mut(flatten(run.launch.global(run.local(thread).thread), run.launch.threads()) as usize)
        {
            // NaN marks a thread with no value.
            *last = if level.is_nan() { f32::INFINITY } else { level as f32 };
        }
    }

    fn summary(&self, watch: &Watch, run: &Running) -> String {
        let threads = self.levels.iter().filter(|level| !level.is_nan()).count() as u64;
        let parts = match (&self.error, self.readings) {
            (Some(error), 0) => return error.clone(),
            (None, 0) if watch.sites.is_empty() => {
                return "This pass has no statement there. Choose the pass that does, or move the watch."
                    .to_owned();
            }
            (None, 0) => return "No thread gets there.".to_owned(),
            _ if self.levels.is_empty() => return "There are too many threads for a heat map.".to_owned(),
            _ => [
                Some(format!(
                    "{} of {}",
                    thousands(threads),
                    counted(volume(run.launch.threads()), "thread")
                )),
                (self.readings > threads).then(|| "coloured by the last value in each".to_owned()),
                self.is_vector.then(|| "a vector's colour is its length".to_owned()),
                (self.not_finite > 0).then(|| format!("{} not finite", thousands(self.not_finite))),
            ],
        };
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

impl Observer for Watcher {
    fn dispatch_began(&mut self, dispatch: &Dispatch) -> Attend {
        let Running { pass, repeat, .. } = self.run;
        if (dispatch.pass, dispatch.repeat) == (pass, repeat) { Attend::All } else { Attend::Unobserved }
    }

    fn dispatch_ended(&mut self) {
        self.has_ended = true;
    }

    fn group_began(&mut self, group: [u32; 3]) {
        self.run.enter_group(group);
    }

    fn group_ended(&mut self) {
        self.has_ended |= self.is_one_group;
    }

    fn turn_ended(&mut self, waves: Range<u32>, why: TurnEnd) {
        waves.filter(|_| why == TurnEnd::Finished).for_each(|wave| self.finish(wave, 0));
    }

    fn statement(&mut self, at: At) {
        // The rest of a statement, or code that it generated, does not end it.
        if self.statements.is_step(at.site) {
            self.finish(at.wave, self.run.kernel.depths[at.site]);
        }
        for (index, watch) in
            self.watches.iter().enumerate().filter(|(_, watch)| watch.sites.contains(&at.site))
        {
            (if watch.is_after { &mut self.begun } else { &mut self.due }).push((index, at));
        }
    }

    fn returned(&mut self, at: At) {
        self.finish(at.wave, self.run.kernel.depths[at.site] + 1);
    }

    fn wants_pause(&mut self) -> bool {
        self.has_ended || !self.due.is_empty()
    }
}

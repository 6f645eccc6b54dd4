//! What the debugger shows at one position.

use threadlens_cpu::Place;
use threadlens_plan::inspection::{Binding, Lane, Position, SharedVariable, Stop};
use threadlens_plan::{counted, thousands};

use super::trace::{Replay, Step, Trace};
use crate::evaluate::Expression;
use crate::job::Job;
use crate::memory::nested_arrays;
use crate::scope::Scope;
use crate::subject::Source;
use crate::value::{Value, heat};

struct Viewer<'a> {
    source: &'a Source,
    trace: &'a Trace,
    step: u32,
    /// A local index.
    thread: u32,
}

pub fn describe(source: &Source, trace: &Trace, position: Position, shown: &str, remark: String) -> Stop {
    let (run, here) = (&trace.start.run, trace.get(position.step));
    let viewer =
        Viewer { source, trace, step: position.step, thread: run.launch.local_index(position.thread.thread) };
    let stack = viewer.stack();
    let function = stack.last().map_or("", String::as_str);

    let mut replay = Replay::new(&trace.start);
    let earlier = trace.before(position.step, viewer.thread).map(|step| {
        replay.run_to(step);
        viewer.scope(&replay, step).bindings(function, viewer.thread)
    });
    replay.run_to(position.step);
    let mut variables = viewer.scope(&replay, position.step).bindings(function, viewer.thread);
    for variable in &mut variables {
        variable.is_fresh = earlier.as_ref().is_some_and(|earlier| !earlier.contains(variable));
    }
    let shared =
        (0..run.kernel.info.shared.len()).filter_map(|index| viewer.shared(&replay, index)).collect();

    let lanes = viewer.lanes();
    let is_branch = here.is_some_and(|step| step.taken.is_some());
    let shown = if shown.trim().is_empty() && !is_branch { worth_showing(&variables) } else { shown.trim() }
        .to_owned();
    let (values, error) =
        if shown.is_empty() { (branch_values(&lanes), None) } else { viewer.values(&shown) };
    Stop {
        position,
        launch: run.launch,
        span: here.and_then(|step| trace.start.statements.get(step.at.site)).map(|statement| statement.span),
        summary: viewer.summary(),
        remark: error.filter(|_| remark.is_empty()).unwrap_or(remark),
        stack,
        variables,
        lanes,
        heat: if shown.is_empty() {
            Default::default()
        } else {
            heat(values.iter().map(|&(_, level)| level))
        },
        shown,
        values: values.into_iter().map(|(text, _)| text).collect(),
        shared,
        timeline: trace.timeline(),
    }
}

/// What the last statement changed, or else the latest declaration.
fn worth_showing(variables: &[Binding]) -> &str {
    let fresh = variables.iter().find(|variable| variable.is_fresh);
    fresh.or(variables.first()).map_or("", |variable| &variable.name)
}

fn branch_values(lanes: &[Lane]) -> Vec<(String, f64)> {
    let letter = |lane: &Lane| match lane {
        Lane::Taken => "T",
        Lane::NotTaken => "F",
        _ => "",
    };
    lanes.iter().map(|lane| (letter(lane).to_owned(), f64::NAN)).collect()
}

impl Viewer<'_> {
    /// At the end, the entry point's last statement that the thread ran stands in.
    fn place(&self, step: u32) -> Option<(&Step, bool)> {
        let depths = &self.trace.start.run.kernel.depths;
        let last =
            || self.trace.steps.iter().rfind(|step| step.has(self.thread) && depths[step.at.site] == 1);
        self.trace.get(step).map(|step| (step, false)).or_else(|| Some((last()?, true)))
    }

    fn scope<'a>(&'a self, replay: &'a Job<Replay>, step: u32) -> Scope<'a> {
        let start = &self.trace.start;
        let offset = self.place(step).and_then(|(step, is_past)| {
            let lowered = start.statements.get(step.at.site)?.lowered;
            Some(if is_past { lowered.end } else { lowered.start })
        });
        Scope::new(&replay.cpu, &start.run, &start.statements, &start.globals, offset.unwrap_or(0))
    }

    fn stack(&self) -> Vec<String> {
        let (run, plan) = (&self.trace.start.run, &self.source.plan);
        let sites =
            self.place(self.step).into_iter().flat_map(|(step, _)| run.kernel.info.call_stack(step.at.site));
        let mut names: Vec<_> = sites
            .filter(|site| site.caller.is_some())
            .map(|site| self.source.function_name(&site.function))
            .collect();
        names.push(plan.entry(&plan.passes[run.pass]).name.clone());
        names.reverse();
        // A generated entry point may do no more than call the user's.
        names.dedup();
        names
    }

    fn lanes(&self) -> Vec<Lane> {
        let (run, alongside) = (&self.trace.start.run, self.trace.alongside(self.step));
        let lane = |thread: u32| match alongside
            .get(&(thread / run.wave_size))
            .and_then(|&step| self.trace.get(step))
        {
            _ if self.step == self.trace.end() => Lane::Active,
            None => Lane::Absent,
            Some(step) if !step.has(thread) => Lane::Masked,
            Some(Step { taken: Some(taken), .. }) if taken.contains(thread % run.wave_size) => Lane::Taken,
            Some(Step { taken: Some(_), .. }) => Lane::NotTaken,
            Some(_) => Lane::Active,
        };
        (0..run.group_size()).map(lane).collect()
    }

    /// Each thread's value as its own wave comes to the statement. The error is why none has one.
    fn values(&self, shown: &str) -> (Vec<(String, f64)>, Option<String>) {
        let run = &self.trace.start.run;
        let mut values = vec![(String::new(), f64::NAN); run.group_size() as usize];
        let expression = match Expression::parse(shown) {
            Ok(expression) => expression,
            Err(error) => return (values, Some(error)),
        };
        let mut stops: Vec<_> = self
            .trace
            .alongside(self.step)
            .into_iter()
            .map(|(wave, step)| (step, wave * run.wave_size, run.wave_size))
            .collect();
        stops.extend(stops.is_empty().then_some((self.step, 0, run.group_size())));
        stops.sort_unstable();
        let (mut replay, mut error) = (Replay::new(&self.trace.start), None);
        for (step, first, count) in stops {
            replay.run_to(step);
            let scope = self.scope(&replay, step);
            for (thread, cell) in (first..first + count).zip(&mut values[first as usize..]) {
                match expression.evaluate(&|name| scope.look_up(name, thread)) {
                    Ok(value) => *cell = brief(&value),
                    Err(reason) => error = Some(reason),
                }
            }
        }
        let has_any = values.iter().any(|(text, _)| !text.is_empty());
        (values, error.filter(|_| !has_any))
    }

    fn shared(&self, replay: &Job<Replay>, index: usize) -> Option<SharedVariable> {
        let kernel = &self.trace.start.run.kernel;
        let (variable, memory) = (&kernel.info.shared[index], kernel.memory(Place::Shared(index)));
        let (element, writers) = (nested_arrays(&variable.ty).1, &replay.observer.writers[index]);
        let cell =
            |(bytes, writer): (&[u8], &Option<_>)| match (writer, brief(&Value::read(element, bytes.into())))
            {
                (Some(_), written) => written,
                (None, _) if memory.starts_undefined => ("?".to_owned(), f64::NAN),
                (None, (zero, _)) => (zero, f64::NAN),
            };
        let cells: Vec<_> =
            replay.cpu.shared(index)?.chunks_exact(memory.stride as usize).zip(writers).map(cell).collect();
        Some(SharedVariable {
            name: memory.name.to_string(),
            extent: memory.extent,
            heat: heat(cells.iter().map(|&(_, level)| level)),
            values: cells.into_iter().map(|(text, _)| text).collect(),
            writers: writers.clone(),
        })
    }

    fn summary(&self) -> String {
        let (start, run) = (&self.trace.start, &self.trace.start.run);
        let who = format!("thread {}", run.id(run.local(self.thread).thread));
        let Some(step @ Step { at, taken }) = self.trace.get(self.step) else {
            return self
                .trace
                .cut_short
                .clone()
                .unwrap_or_else(|| format!("The group has finished, and {who} with it."));
        };
        let (active, lanes) = (at.lanes.len(), run.wave_size.min(run.group_size() - at.first_thread));
        let mask = if active == lanes {
            format!("all {} of wave {}", counted(lanes, "lane"), at.wave)
        } else {
            format!("{active} of {lanes} lanes of wave {}", at.wave)
        };
        match taken {
            _ if !step.has(self.thread) => format!("{who} is masked off, and waits while {mask} run this."),
            Some(taken) => {
                let truth = taken.contains(self.thread - at.first_thread);
                let agreeing = if truth { taken.len() } else { active - taken.len() };
                match active - agreeing {
                    0 => format!("{truth} in {who}, as in {mask}."),
                    others => format!(
                        "{truth} in {who} but not in {} of the {active} active lanes, so wave {} diverges.",
                        thousands(others),
                        at.wave
                    ),
                }
            }
            None if start.statements.get(at.site).is_some_and(|statement| statement.is_barrier) => {
                format!("{who} waits here until all {} have arrived.", counted(run.group_size(), "thread"))
            }
            None => format!("{who} runs this next, with {mask}."),
        }
    }
}

fn brief(value: &Value) -> (String, f64) {
    (
        value.spell_briefly(),
        value.level().map_or(0.0, |level| if level.is_nan() { f64::INFINITY } else { level }),
    )
}

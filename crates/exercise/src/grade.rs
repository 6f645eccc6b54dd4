//! Runs an answer beside the solution, trial by trial, and stops at the first fault.

use threadlens_plan::inspection::{Touch, TouchKind, Touches};
use threadlens_plan::{Finding, FindingKind, Plan, ResourceId, Severity, Sketch, Span, ThreadRef};

use crate::trials::{Trial, trials};
use crate::{Lesson, Mismatch, Version};

/// Runs sketches, one after another.
pub trait Runner {
    /// Compiles a text and runs its first frames under every check.
    fn run(&mut self, text: String) -> impl Future<Output = Run>;

    /// All of a resource's bytes after the last run.
    fn read(&mut self, resource: ResourceId) -> impl Future<Output = Option<Vec<u8>>>;

    /// Who wrote that texel or element last in the last run.
    fn writer(&mut self, resource: ResourceId, cell: u64) -> impl Future<Output = Writer>;
}

pub struct Run {
    pub findings: Vec<Finding>,
    /// `None` unless it ran to its end. The findings then say why.
    pub plan: Option<Plan>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Writer {
    /// `id` is its global ID, in words.
    Thread {
        thread: ThreadRef,
        id: String,
        span: Span,
    },
    Nobody,
    /// The engine cannot tell.
    Unknown,
}

impl Writer {
    /// From a cell's history.
    pub fn last_of(touches: Touches) -> Self {
        match touches.listed.into_iter().rfind(|touch| touch.kind != TouchKind::Read) {
            Some(Touch { thread, id, span, .. }) => Self::Thread { thread, id, span },
            None if touches.writes == 0 => Self::Nobody,
            None => Self::Unknown,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Grade {
    Passed {
        trials: usize,
    },
    /// `trial` is empty for the inputs that the lesson's code shows.
    Failed {
        trial: String,
        fault: Box<Fault>,
    },
    /// The exercise itself is at fault, for the reason given.
    Broken(String),
}

/// At least one of the two is there.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Its spans are in the answer.
    pub finding: Option<Finding>,
    /// With the writer of its first wrong cell.
    pub mismatch: Option<(Mismatch, Writer)>,
}

impl Fault {
    pub fn summary(&self) -> String {
        let mismatch = self.mismatch.as_ref().map(|(mismatch, _)| mismatch.summary());
        self.finding.as_ref().map(|finding| finding.message.clone()).or(mismatch).unwrap_or_default()
    }
}

/// A right output does not excuse these: on another GPU it may come out wrong.
fn is_fault(finding: &Finding) -> bool {
    let is_unsafe =
        matches!(finding.kind, FindingKind::Race | FindingKind::OutOfBounds | FindingKind::Uninitialised);
    finding.severity == Severity::Error || (finding.severity == Severity::Warning && is_unsafe)
}

pub async fn grade(runner: &mut impl Runner, lesson: &Lesson, version: &Version, answer: &str) -> Grade {
    let (solution, answer) = (Sketch::parse(version.solution.as_str()), Sketch::parse(answer));
    let trials = match trials(lesson, &solution) {
        Ok(trials) => trials,
        Err(why) => return Grade::Broken(why),
    };
    let mut passed = 0;
    for trial in trials {
        let targets = match targets(runner, &trial, &solution).await {
            Ok(targets) => targets,
            Err(_) if trial.is_automatic => continue,
            Err(why) if trial.changes.is_empty() => {
                return Grade::Broken(format!("The solution fails. {why}"));
            }
            Err(why) => return Grade::Broken(format!("The solution fails with `{}`. {why}", trial.label())),
        };
        let Run { findings, plan } = runner.run(trial.text(&answer, &solution)).await;
        let mut fault = Fault { finding: findings.into_iter().find(is_fault), mismatch: None };
        match plan {
            Some(plan) => match first_mismatch(runner, &plan, targets).await {
                Ok(mismatch) => fault.mismatch = mismatch,
                Err(why) => fault.finding = Some(Finding::compile_error(why)),
            },
            None => {
                _ = fault
                    .finding
                    .get_or_insert_with(|| Finding::compile_error("This code did not run to its end."))
            }
        }
        if let Some(finding) = &mut fault.finding {
            // The trial's own settings follow the answer's text, and its fixes would be for another text.
            finding.spans.retain(|span| span.end as usize <= answer.text.len());
            finding.fix = None;
        }
        if fault.finding.is_some() || fault.mismatch.is_some() {
            return Grade::Failed { trial: trial.label(), fault: Box::new(fault) };
        }
        passed += 1;
    }
    Grade::Passed { trials: passed }
}

/// The solution's plan, and the bytes of each of its outputs.
type Targets = (Plan, Vec<(ResourceId, Vec<u8>)>);

async fn targets(runner: &mut impl Runner, trial: &Trial, solution: &Sketch) -> Result<Targets, String> {
    let Run { findings, plan } = runner.run(trial.text(solution, solution)).await;
    if let Some(finding) = findings.into_iter().find(is_fault) {
        return Err(finding.message);
    }
    let (plan, mut outputs) = (plan.ok_or("It did not run to its end.")?, Vec::new());
    for resource in (0..plan.resources.len()).filter(|&resource| is_output(&plan, resource)) {
        outputs.push((resource, runner.read(resource).await.ok_or("Its output could not be read.")?));
    }
    if outputs.is_empty() { Err("It writes nothing.".to_owned()) } else { Ok((plan, outputs)) }
}

/// What the picture shows, and whatever else the user declared and a pass writes.
fn is_output(plan: &Plan, resource: ResourceId) -> bool {
    let mut uses = plan.passes.iter().flat_map(|pass| &plan.entry(pass).uses);
    let is_written = uses.any(|used| used.resource == resource && used.writes);
    plan.show == Some(resource) || (is_written && plan.resources[resource].declared.span.is_some())
}

async fn first_mismatch(
    runner: &mut impl Runner,
    plan: &Plan,
    (solution, outputs): Targets,
) -> Result<Option<(Mismatch, Writer)>, String> {
    for (theirs, target) in outputs {
        let (name, form) = (&solution.resources[theirs].declared.name, &solution.resources[theirs].form);
        let own = plan.find(name).ok_or_else(|| {
            format!("The exercise expects its result in `{name}`, which this code does not declare.")
        })?;
        let actual = runner.read(own).await.filter(|actual| {
            actual.len() == target.len() && plan.resources[own].form.extent() == form.extent()
        });
        let actual =
            actual.ok_or_else(|| format!("`{name}` has another size or type than the exercise expects."))?;
        if let Some(mismatch) = Mismatch::find(name, form, solution.folded_extent(theirs), target, actual) {
            let writer = match mismatch.wrong.first() {
                Some(&cell) => runner.writer(own, cell).await,
                None => Writer::Unknown,
            };
            return Ok(Some((mismatch, writer)));
        }
    }
    Ok(None)
}

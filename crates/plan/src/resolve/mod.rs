//! Joins a translation with the sketch's settings and the defaults. Links rely on the defaults, so
//! they are part of the format.

mod limits;
mod mesh;
mod model;
mod passes;
mod resources;
mod values;

use threadlens_sketch::{Directive, Name, Order, Recipe, nearest};

pub use self::model::explain_missing_model;
use crate::layout::first_step;
use crate::*;

/// Plans a run on a device with these limits. Nothing may run or be allocated if a finding is an error.
pub fn resolve(
    sketch: &Sketch,
    translation: &Translation,
    device: &Limits,
    assets: &[AssetInfo],
) -> (Plan, Vec<Finding>) {
    let implied = translation.implied.iter().map(|directive| Line { directive, span: None });
    let written = sketch
        .settings
        .iter()
        .map(|setting| Line { directive: &setting.directive, span: Some(setting.span) });
    let mut resolver = Resolver {
        translation,
        assets,
        model: sketch.model().map(|(recipe, _)| recipe),
        lines: implied.chain(written).collect(),
        findings: Vec::new(),
        guesses: Vec::new(),
    };

    let resources = resolver.resources();
    let passes::Passes { kernels, passes, controls } = resolver.passes(&resources);
    let mut plan = Plan {
        language: translation.language,
        resources,
        kernels,
        entry_names: translation
            .entries
            .iter()
            .filter(|entry| !resolver.follows(entry))
            .map(|entry| entry.name.clone())
            .collect(),
        passes,
        show: None,
        animates: false,
        controls,
        keywords: translation.keywords.clone(),
        guesses: Vec::new(),
        budget: 1,
        schedule: Schedule { subgroup_size: 32, order: Order::Forward },
        camera: Camera::of(sketch),
        engine: None,
        draw: None,
        mesh: None,
    };
    resolver.plan_mesh(sketch, &mut plan);
    for line in resolver.lines.clone() {
        match line.directive {
            Directive::Show(name) => plan.show = resolver.data_named(name),
            Directive::Budget(factor) => plan.budget = *factor,
            Directive::Wave(lanes) => plan.schedule.subgroup_size = *lanes,
            Directive::Order(order) => plan.schedule.order = *order,
            Directive::Engine(engine) => plan.engine = Some(*engine),
            _ => {}
        }
    }
    plan.show = plan.show.or_else(|| resolver.guess_show(&plan));
    plan.animates = animates(&plan);
    resolver.check_limits(&plan, device);
    (Plan { guesses: resolver.guesses, ..plan }, resolver.findings)
}

impl Finding {
    /// What is wrong with the settings' own syntax. It needs no translation, so it is never held back.
    pub fn of_settings(sketch: &Sketch) -> impl Iterator<Item = Finding> {
        sketch.problems.iter().map(|problem| {
            let severity = if problem.is_hint { Severity::Note } else { Severity::Error };
            Finding::new(FindingKind::Compile, severity, &problem.message).at(problem.span)
        })
    }
}

/// A setting, with its place unless the front end implied it.
#[derive(Clone, Copy)]
struct Line<'a> {
    directive: &'a Directive,
    span: Option<Span>,
}

struct Resolver<'a> {
    translation: &'a Translation,
    assets: &'a [AssetInfo],
    model: Option<Recipe>,
    lines: Vec<Line<'a>>,
    findings: Vec<Finding>,
    guesses: Vec<Guess>,
}

impl<'a> Resolver<'a> {
    fn report(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    fn error(&mut self, span: impl Into<Option<Span>>, message: String) {
        self.report(Finding::compile_error(message).at(span.into().filter(|span| !span.is_empty())));
    }

    fn guess(&mut self, message: String, setting: Directive) {
        self.guesses.push(Guess { message, settings: vec![setting] });
    }

    /// Reports a name that is none of `known`, and returns nothing for the caller to pass on.
    fn unknown<T>(&mut self, name: &Name, what: &str, known: &[&str]) -> Option<T> {
        let mut finding =
            Finding::compile_error(format!("There is no {what} called `{name}`.")).at(name.span);
        if let Some(near) = nearest(&name.text, known.iter().copied()) {
            finding.message += &format!(" Did you mean `{near}`?");
            finding = finding.with_fix(format!("Change to {near}"), vec![TextEdit::replace(name.span, near)]);
        } else if !known.is_empty() {
            let more = if known.len() > 8 { " and more" } else { "" };
            finding.message +=
                &format!(" The choices are `{}`{more}.", known[..known.len().min(8)].join("`, `"));
        }
        self.report(finding);
        None
    }

    fn resource_named(
        &mut self,
        name: &Name,
        what: &str,
        accepts: fn(&ResourceKind) -> bool,
    ) -> Option<ResourceId> {
        let resources = &self.translation.resources;
        resources.iter().position(|resource| resource.name == name.text && accepts(&resource.kind)).or_else(
            || {
                let known: Vec<&str> = resources
                    .iter()
                    .filter(|resource| accepts(&resource.kind))
                    .map(|resource| resource.name.as_str())
                    .collect();
                self.unknown(name, what, &known)
            },
        )
    }

    fn data_named(&mut self, name: &Name) -> Option<ResourceId> {
        self.resource_named(name, "texture or storage buffer", |kind| {
            matches!(kind, ResourceKind::Storage { .. } | ResourceKind::Texture(_))
        })
    }

    /// Splits `particles.vel` into the resource and the path within it.
    fn part_named(&mut self, name: &'a Name) -> Option<(ResourceId, &'a str)> {
        let (head, path) = first_step(&name.text).unwrap_or_default();
        let span = Span::new(
            name.span.start as usize,
            name.span.end as usize - path.len().min(name.span.range().len()),
        );
        Some((self.data_named(&Name { text: head.to_owned(), span })?, path))
    }

    /// The texture that the last pass writes, or else its buffer, under the name it has once the frame ends.
    fn guess_show(&mut self, plan: &Plan) -> Option<ResourceId> {
        let written = plan.passes.iter().enumerate().flat_map(|(index, pass)| {
            plan.entry(pass)
                .uses
                .iter()
                .rev()
                .filter(|used| {
                    used.writes && !plan.mesh_pipeline().is_some_and(|mesh| mesh.owns(used.resource))
                })
                .map(move |used| (index, used.resource))
        });
        let is_texture = |resource: ResourceId| matches!(plan.resources[resource].form, Form::Texture(_));
        let cells = |resource: ResourceId| volume(plan.resources[resource].form.extent());
        let (pass, mut shown) = written.clone().max_by_key(|&(pass, resource)| {
            (is_texture(resource), pass, if is_texture(resource) { 0 } else { cells(resource) })
        })?;
        let has_rivals =
            written.into_iter().any(|(_, other)| other != shown && is_texture(other) == is_texture(shown));
        for (index, later) in plan.passes.iter().enumerate().skip(pass) {
            let repeats = if index == pass { 1 } else { later.repeat.min(Limits::DISPATCHES_A_FRAME as u32) };
            for &(a, b) in (0..repeats).flat_map(|_| &later.swaps_each_repeat).chain(&later.swaps_after) {
                shown = if shown == a {
                    b
                } else if shown == b {
                    a
                } else {
                    shown
                };
            }
        }
        if has_rivals {
            let name = plan.resources[shown].declared.name.as_str();
            self.guess(format!("The picture shows `{name}`."), Directive::Show(name.into()));
        }
        Some(shown)
    }
}

fn animates(plan: &Plan) -> bool {
    use threadlens_sketch::Live::{Repeat, Resolution};
    let changes = |pass: &Pass| {
        let mut live = pass.uniforms.iter().flat_map(|block| &block.live);
        let reads_mirror =
            |used: &Use| used.reads && plan.resources[used.resource].declared.mirrors.is_some();
        live.any(|field| {
            !matches!(field.source, Repeat | Resolution) && !Camera::VALUES.contains(&field.source)
        }) || !pass.swaps_each_repeat.is_empty()
            || plan.entry(pass).uses.iter().any(reads_mirror)
    };
    plan.passes.iter().any(|pass| !pass.swaps_after.is_empty() || (!pass.once && changes(pass)))
}

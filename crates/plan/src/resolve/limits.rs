//! Names each broken limit with its value, the device's and the portable one.

use threadlens_sketch::Directive;

use super::Resolver;
use crate::*;

/// One quantity, and the limit that applies to it.
struct Demand {
    /// A sentence without its full stop that states the value.
    claim: String,
    value: u128,
    limit: Box<dyn Fn(&Limits) -> u64>,
    is_bytes: bool,
    span: Option<Span>,
    is_guessed: bool,
}

impl Demand {
    fn new(
        claim: String,
        value: impl Into<u128>,
        span: Option<Span>,
        limit: impl Fn(&Limits) -> u64 + 'static,
    ) -> Self {
        Self { claim, value: value.into(), limit: Box::new(limit), is_bytes: false, span, is_guessed: false }
    }

    fn in_bytes(self) -> Self {
        Self { is_bytes: true, ..self }
    }
}

const AXES: [char; 3] = ['x', 'y', 'z'];

impl Resolver<'_> {
    pub(super) fn check_limits(&mut self, plan: &Plan, device: &Limits) {
        // A kernel that the device refuses still runs, split up or on the CPU. A resource does not.
        for kernel in &plan.kernels {
            self.check_first_broken(group_demands(&kernel.entry), plan, device, &Limits::CPU);
            for demand in memory_demands(&kernel.entry, plan) {
                self.check_first_broken([demand], plan, device, &Limits::CPU);
            }
        }
        for pass in &plan.passes {
            self.check_first_broken(pass_demands(pass, plan), plan, device, &Limits::CPU);
        }
        for resource in &plan.resources {
            let demands = resource_demands(resource, self.size_span(resource));
            if let Some(finding) = self.check_first_broken(demands, plan, device, device) {
                finding.resource = Some(resource.declared.name.clone());
            }
        }
        self.check_totals(plan);
    }

    fn size_span(&self, resource: &PlannedResource) -> Option<Span> {
        let sets_size = |directive: &Directive| matches!(directive, Directive::Size(name, _) if name.text == resource.declared.name);
        self.lines
            .iter()
            .rfind(|line| sets_size(line.directive))
            .and_then(|line| line.span)
            .or(resource.declared.span)
    }

    /// Reports the first demand past `ceiling` as an error, or else the first unportable one.
    fn check_first_broken(
        &mut self,
        demands: impl IntoIterator<Item = Demand>,
        plan: &Plan,
        device: &Limits,
        ceiling: &Limits,
    ) -> Option<&mut Finding> {
        let (api, portable) = Limits::portable(plan.language);
        let severity = |demand: &Demand| match [ceiling, &portable]
            .map(|limits| demand.value > (demand.limit)(limits).into())
        {
            [true, _] => Some(Severity::Error),
            [false, true] => Some(if demand.is_guessed { Severity::Note } else { Severity::Warning }),
            [false, false] => None,
        };
        let broken = demands.into_iter().filter_map(|demand| Some((severity(&demand)?, demand)));
        let (severity, demand) = broken.min_by_key(|&(severity, _)| severity)?;
        let allowed = |limits: &Limits| {
            if demand.is_bytes {
                byte_size((demand.limit)(limits))
            } else {
                thousands((demand.limit)(limits))
            }
        };
        let here = if *device == Limits::CPU { "the CPU engine" } else { "this device" };
        let message = format!(
            "{}. {api} guarantees {} everywhere, and {here} allows {}.",
            demand.claim,
            allowed(&portable),
            allowed(device)
        );
        let finding = Finding::new(FindingKind::Limit, severity, message).at(demand.span);
        self.report(finding.clone());
        self.findings.iter_mut().find(|known| **known == finding)
    }

    fn check_totals(&mut self, plan: &Plan) {
        let mut refuse =
            |total: Option<(u128, Option<Span>)>, limit: u64, message: &dyn Fn(u128) -> String| {
                if let Some((total, span)) = total.filter(|&(total, _)| total > limit.into()) {
                    self.findings
                        .push(Finding::new(FindingKind::Limit, Severity::Error, message(total)).at(span));
                }
            };
        let place = |pass: &Pass| pass.span.or(Some(plan.entry(pass).span));
        let threads = |pass: &Pass| {
            plan.launch(pass).map_or(0, |launch| launch.thread_count().saturating_mul(pass.repeat.into()))
        };
        refuse(
            total(plan.passes.iter().map(|pass| (threads(pass), place(pass)))),
            Limits::THREADS_A_FRAME,
            &|total| {
                format!(
                    "{} threads are too many to run; a frame may have {}. You can still browse their IDs.",
                    thousands(total),
                    thousands(Limits::THREADS_A_FRAME)
                )
            },
        );
        refuse(
            total(plan.passes.iter().map(|pass| (pass.repeat.into(), place(pass)))),
            Limits::DISPATCHES_A_FRAME,
            &|total| {
                format!(
                    "A frame has {} dispatches, and may have {}.",
                    thousands(total),
                    thousands(Limits::DISPATCHES_A_FRAME)
                )
            },
        );
        let bytes = total(
            plan.resources
                .iter()
                .map(|resource| (resource.form.byte_size().into(), self.size_span(resource))),
        );
        if let Some((bytes, span)) =
            bytes.filter(|&(bytes, _)| bytes > Limits::TOTAL_BYTES.into() && !has_errors(&self.findings))
        {
            let message = format!(
                "The resources take {} together, and may take {}.",
                byte_size(bytes),
                byte_size(Limits::TOTAL_BYTES)
            );
            self.findings.push(Finding::new(FindingKind::Limit, Severity::Error, message).at(span));
        }
    }
}

/// The sum, with the place of its largest part.
fn total(parts: impl Iterator<Item = (u128, Option<Span>)> + Clone) -> Option<(u128, Option<Span>)> {
    let sum = parts.clone().fold(0u128, |sum, (part, _)| sum.saturating_add(part));
    parts.max_by_key(|&(part, _)| part).map(|(_, span)| (sum, span))
}

fn group_demands(entry: &EntryPoint) -> Vec<Demand> {
    let (size, span) = (entry.group_size.value, Some(entry.group_size.span));
    let sum = if size[1..] == [1, 1] { String::new() } else { format!("{} = ", product(size)) };
    let whole = Demand::new(
        format!("A group has {sum}{} threads", thousands(volume(size))),
        volume(size),
        span,
        |limits| limits.group_threads.into(),
    );
    let along = |axis: usize| {
        let claim = format!("A group has {} threads along {}", thousands(size[axis]), AXES[axis]);
        Demand::new(claim, size[axis], span, move |limits| limits.group_size[axis].into())
    };
    [whole].into_iter().chain((0..3).map(along)).collect()
}

fn memory_demands(entry: &EntryPoint, plan: &Plan) -> [Demand; 3] {
    let (name, span) = (&entry.name, Some(entry.span));
    let count = |is_kind: fn(&ResourceKind) -> bool| {
        entry.uses.iter().filter(|used| is_kind(&plan.resources[used.resource].declared.kind)).count() as u64
    };
    let buffers = count(|kind| matches!(kind, ResourceKind::Storage { .. }));
    let textures = count(|kind| {
        matches!(kind, ResourceKind::Texture(TextureDeclaration { class: TextureClass::Storage { .. }, .. }))
    });
    let shared = format!("`{name}` uses {} of shared memory", byte_size(entry.shared_bytes));
    [
        Demand::new(shared, entry.shared_bytes, span, |limits| limits.shared_bytes.into()).in_bytes(),
        Demand::new(format!("`{name}` uses {buffers} storage buffers"), buffers, span, |limits| {
            limits.storage_buffers.into()
        }),
        Demand::new(format!("`{name}` uses {textures} storage textures"), textures, span, |limits| {
            limits.storage_textures.into()
        }),
    ]
}

fn pass_demands(pass: &Pass, plan: &Plan) -> Vec<Demand> {
    let PassGroups::Direct(groups) = pass.groups else { return Vec::new() };
    let span = pass.span.or(Some(plan.entry(pass).group_size.span));
    let along = |axis: usize| {
        let claim = format!("The dispatch has {} groups along {}", thousands(groups[axis]), AXES[axis]);
        Demand {
            is_guessed: pass.is_guessed,
            ..Demand::new(claim, groups[axis], span, |limits| limits.groups_per_axis.into())
        }
    };
    (0..3).map(along).collect()
}

fn resource_demands(resource: &PlannedResource, span: Option<Span>) -> Vec<Demand> {
    let (name, bytes) = (&resource.declared.name, resource.form.byte_size());
    let takes = |limit: fn(&Limits) -> u64| {
        Demand::new(format!("`{name}` takes {}", byte_size(bytes)), bytes, span, limit).in_bytes()
    };
    let side = |length: u32, limit: fn(&Limits) -> u64| {
        Demand::new(format!("`{name}` has {} texels along a side", thousands(length)), length, span, limit)
    };
    match resource.form {
        Form::Uniform(_) => vec![takes(|limits| limits.uniform_buffer_bytes)],
        Form::Buffer { .. } => vec![takes(|limits| limits.storage_buffer_bytes)],
        Form::Texture(Texture { dimension: Dimension::D3, extent: [width, height, depth], .. }) => {
            vec![side(width.max(height).max(depth), |limits| limits.texture_3d_side.into())]
        }
        Form::Texture(Texture { extent: [width, height, layers], .. }) => vec![
            side(width.max(height), |limits| limits.texture_side.into()),
            Demand::new(format!("`{name}` has {} layers", thousands(layers)), layers, span, |limits| {
                limits.texture_layers.into()
            }),
        ],
        Form::Sampler(_) => Vec::new(),
    }
}

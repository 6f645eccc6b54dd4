//! How many vertices and instances are drawn, and how long that makes each buffer.

use threadlens_plan::sketch::Directive;
use threadlens_plan::*;

use super::Planner;

const DEFAULT_VERTICES: u32 = 1024;
/// One output of one float fills the largest buffer at this count.
const MOST_IN_A_DRAW: u64 = Limits::WEBGL2.storage_buffer_bytes / 4;

impl Planner<'_> {
    /// Sets the draw's counts, and plans it.
    pub(super) fn plan(&mut self, draw: &mut Draw) -> (Translation, Plan) {
        let (_, trial, _) = self.resolve();
        let span = self.count(draw, &trial);
        self.imply_sizes(draw, &trial);
        let (translation, mut plan, findings) = self.resolve();
        if self.check_counts(draw, &plan, span) {
            // Planned as one thread to a group, a long buffer would seem to take too many groups.
            let is_about_groups = |finding: &Finding| {
                finding.kind == FindingKind::Limit && finding.message.contains(" groups along ")
            };
            self.findings.extend(findings.into_iter().filter(|finding| !is_about_groups(finding)));
            self.check_lengths(draw, &plan);
            self.check_swaps(&plan);
        }
        lay_threads(draw, &mut plan);
        (translation, plan)
    }

    /// Without a setting, the shortest buffer that has a size decides. Gives the place that decided.
    fn count(&mut self, draw: &mut Draw, trial: &Plan) -> Option<Span> {
        let instances = self.setting(|directive| match directive {
            Directive::Instances(count) => Some(*count),
            _ => None,
        });
        draw.instances = instances.map_or(1, |(count, _)| count);
        let chosen = self.setting(|directive| match directive {
            Directive::Vertices(count) => Some(*count),
            _ => None,
        });
        let room = |stream: &Stream, instances: u32| {
            let buffer = Some(&trial.resources[stream.resource]).filter(|buffer| !buffer.size_is_guessed)?;
            Some(((length(buffer) / instances).max(1), self.size_span(buffer)))
        };
        let by_inputs =
            draw.attributes.iter().filter(|it| it.divisor == 0).filter_map(|it| room(it, 1)).min();
        let by_outputs = || draw.captured.iter().filter_map(|it| room(it, draw.instances)).min();
        let found = chosen.map(|(count, span)| (count, Some(span))).or(by_inputs).or_else(by_outputs);
        let default = DEFAULT_VERTICES - DEFAULT_VERTICES % draw.primitive.vertices();
        draw.vertices = found.map_or(default, |(count, _)| count);
        if found.is_none() {
            self.guess(
                format!("There are {} vertices.", thousands(default)),
                vec![Directive::Vertices(default)],
            );
        }
        found.and_then(|(_, span)| span).or(instances.map(|(_, span)| span))
    }

    fn size_span(&self, buffer: &PlannedResource) -> Option<Span> {
        let sizes = |directive: &Directive| {
            matches!(directive, Directive::Size(name, _) if name.text == buffer.declared.name).then_some(())
        };
        self.setting(sizes).map(|((), span)| span).or(buffer.declared.span)
    }

    /// A buffer with no size is as long as the draw needs, in the shape of one that is equally long.
    fn imply_sizes(&mut self, draw: &Draw, trial: &Plan) {
        let buffers = || needs(draw).map(|(stream, _)| &trial.resources[stream.resource]);
        for (stream, _) in needs(draw).filter(|(stream, _)| trial.resources[stream.resource].size_is_guessed)
        {
            let shares = |other: usize| {
                let pairs = [(other, stream.resource), (stream.resource, other)];
                other == stream.resource || swaps(trial).any(|swap| pairs.contains(&swap))
            };
            let needed =
                needs(draw).filter(|(other, _)| shares(other.resource)).map(|(_, needed)| needed).max();
            let needed = u32::try_from(needed.unwrap_or(1)).unwrap_or(u32::MAX);
            let model = buffers().find(|buffer| !buffer.size_is_guessed && length(buffer) == needed);
            let lengths = model.map_or(vec![needed], |model| model.form.extent().to_vec());
            self.implied.push(Directive::Size(self.resources[stream.resource].name.as_str().into(), lengths));
        }
    }

    /// Whether the draw is small enough for what else is wrong with it to matter.
    fn check_counts(&mut self, draw: &Draw, plan: &Plan, span: Option<Span>) -> bool {
        let (step, kind) = (draw.primitive.vertices(), draw.primitive.word());
        if !draw.vertices.is_multiple_of(step) {
            let fitting = (draw.vertices - draw.vertices % step).max(step);
            let edits = vec![self.original.write(&Directive::Vertices(fitting))];
            let message = format!(
                "The vertex count, {}, does not make whole {kind}: each takes {step}, and only whole ones are captured.",
                thousands(draw.vertices)
            );
            self.error(span, message).fix =
                Some(Fix { label: format!("Draw {}", thousands(fitting)), edits });
        }
        let draws: u64 = plan.passes.iter().map(|pass| u64::from(pass.repeat)).sum();
        let in_frame = u128::from(draw.count()) * u128::from(draws);
        let demands =
            [("draw", draw.count().into(), MOST_IN_A_DRAW), ("frame", in_frame, Limits::THREADS_A_FRAME)];
        let broken = demands.into_iter().find(|&(_, count, most)| count > most.into());
        if let Some((what, count, most)) = broken {
            let message =
                format!("A {what} has {} vertices, and may have {}.", thousands(count), thousands(most));
            self.error(span, message).kind = FindingKind::Limit;
        }
        broken.is_none()
    }

    fn check_lengths(&mut self, draw: &Draw, plan: &Plan) {
        let mut reported = Vec::new();
        for (stream, needed) in needs(draw) {
            let buffer = &plan.resources[stream.resource];
            if u64::from(length(buffer)) >= needed || reported.contains(&stream.resource) {
                continue;
            }
            reported.push(stream.resource);
            let (name, is_output) = (&buffer.declared.name, draw.captured.contains(stream));
            let (role, verb) = if is_output { ("output", "writes") } else { ("input", "reads") };
            let message = format!(
                "The {role} buffer `{name}` is too small: it has {}, but the draw {verb} {}, which take {}.",
                counted(length(buffer), "element"),
                thousands(needed),
                byte_size(needed * u64::from(stream.stride)),
            );
            let span = self.size_span(buffer);
            let edits = span
                .filter(|&span| Some(span) != buffer.declared.span)
                .map(|span| self.original.remove(span));
            self.error(span, message).fix =
                edits.map(|edit| Fix { label: "Size it to fit".to_owned(), edits: vec![edit] });
        }
    }

    fn check_swaps(&mut self, plan: &Plan) {
        let is_texture = |resource: usize| matches!(plan.resources[resource].form, Form::Texture(_));
        if swaps(plan).any(|(a, b)| is_texture(a) || is_texture(b)) {
            let swaps_texture = |directive: &Directive| match directive {
                Directive::Swap(a, _) => plan.find(&a.text).filter(|&resource| is_texture(resource)),
                _ => None,
            };
            let span = self.setting(swaps_texture).map(|(_, span)| span);
            self.error(
                span,
                "Transform feedback writes only buffers, so only buffers can be swapped.".to_owned(),
            );
        }
    }
}

fn length(buffer: &PlannedResource) -> u32 {
    u32::try_from(volume(buffer.form.extent())).unwrap_or(u32::MAX)
}

fn swaps(plan: &Plan) -> impl Iterator<Item = Swap> {
    plan.passes.iter().flat_map(|pass| pass.swaps_each_repeat.iter().chain(&pass.swaps_after)).copied()
}

/// Each stream with the elements that the draw touches in it.
fn needs(draw: &Draw) -> impl Iterator<Item = (&Stream, u64)> {
    let read = |stream: &Stream| u64::from(stream.element_read(draw.vertices - 1, draw.instances - 1)) + 1;
    let inputs = draw.attributes.iter().map(move |stream| (stream, read(stream)));
    draw.captured.iter().map(|stream| (stream, draw.count())).chain(inputs)
}

/// Makes each instance a group, laid over the first output in that buffer's own shape.
fn lay_threads(draw: &Draw, plan: &mut Plan) {
    let target = draw.captured.first().map(|stream| {
        let buffer = &plan.resources[stream.resource];
        match buffer.form.extent() {
            extent @ [width, _, 1] if draw.vertices.is_multiple_of(width) => {
                Target { resource: stream.resource, extent }
            }
            _ => Target { resource: stream.resource, extent: [length(buffer), 1, 1] },
        }
    });
    let (size, groups) = match target.map(|target| target.extent) {
        Some([width, height, _]) if height > 1 => ([width, draw.vertices / width, 1], [1, draw.instances, 1]),
        _ => ([draw.vertices, 1, 1], [draw.instances, 1, 1]),
    };
    plan.kernels.iter_mut().for_each(|kernel| kernel.entry.group_size.value = size);
    for pass in &mut plan.passes {
        (pass.groups, pass.target, pass.is_guessed) = (PassGroups::Direct(groups), target, false);
    }
}

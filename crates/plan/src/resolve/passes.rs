//! Which entry points run, in what order, on how many groups.

use threadlens_sketch::{Directive, Dispatch, Groups};

use super::values::Values;
use super::{Line, Resolver};
use crate::*;

#[derive(Default)]
pub(super) struct Passes {
    pub kernels: Vec<Kernel>,
    pub passes: Vec<Pass>,
    pub controls: Vec<Control>,
}

impl Resolver<'_> {
    pub(super) fn passes(&mut self, resources: &[PlannedResource]) -> Passes {
        let entries = &self.translation.entries;
        if entries.is_empty() {
            let example = if self.translation.language == Language::Hlsl {
                "[numthreads(8, 8, 1)]"
            } else {
                "@compute @workgroup_size(8, 8)"
            };
            self.error(None, format!("There is nothing to run. Mark a function with `{example}`."));
            return Passes::default();
        }

        // The user's dispatch lines replace the implied ones, and either replace the default.
        let is_dispatch = |line: &Line| matches!(line.directive, Directive::Dispatch(_));
        let user_dispatches = self.lines.iter().any(|line| is_dispatch(line) && line.span.is_some());
        let default = Directive::Dispatch(Dispatch::new(None, Groups::Default));
        let mut lines = self.lines.clone();
        lines.retain(|line| !(user_dispatches && is_dispatch(line) && line.span.is_none()));
        if !lines.iter().any(is_dispatch) {
            lines.push(Line { directive: &default, span: None });
        }
        let first = lines.iter().position(is_dispatch).unwrap_or_default();
        let last = lines.iter().rposition(is_dispatch).unwrap_or_default();
        let outside = || lines[..first].iter().chain(&lines[last + 1..]);

        let mut values = Values::new(self, outside());
        let mut result =
            Passes { controls: values.controls(self, &lines[first..=last]), ..Passes::default() };
        for line in lines[first..=last]
            .iter()
            .chain(outside().filter(|line| matches!(line.directive, Directive::Swap(..))))
        {
            match line.directive {
                Directive::Set(..) => values.set_mid_frame(self, line),
                Directive::Swap(a, b) => {
                    let swap = self.swap(a, b);
                    result.passes.iter_mut().rev().take(1).for_each(|pass| pass.swaps_after.extend(swap));
                }
                Directive::Dispatch(dispatch) => {
                    let launched = self.entries_of(dispatch, line.span, first == last);
                    let stages: Vec<_> =
                        launched.iter().flat_map(|entry| self.stages(entry, dispatch, line.span)).collect();
                    for (entry, dispatch) in &stages {
                        let kernel = Kernel { entry: entry.clone(), constants: values.constants() };
                        let known = result.kernels.iter().position(|known| *known == kernel);
                        let index = known.unwrap_or(result.kernels.len());
                        result.kernels.extend(known.is_none().then_some(kernel));
                        let pass = self.pass(entry, dispatch, line.span, resources);
                        result.passes.push(Pass { kernel: index, uniforms: values.blocks(entry), ..pass });
                    }
                }
                _ => {}
            }
        }
        self.guess_passes(&result, resources);
        result
    }

    fn entries_of(&mut self, dispatch: &Dispatch, span: Option<Span>, is_only_line: bool) -> Vec<EntryPoint> {
        let entries = &self.translation.entries;
        let launchable: Vec<_> = entries.iter().filter(|entry| !self.follows(entry)).cloned().collect();
        let names: Vec<&str> = launchable.iter().map(|entry| entry.name.as_str()).collect();
        match &dispatch.entry {
            Some(name) => {
                let found = entries.iter().find(|entry| entry.name == name.text).cloned();
                found.or_else(|| self.unknown(name, "entry point", &names)).into_iter().collect()
            }
            None if is_only_line || launchable.len() == 1 => launchable.clone(),
            None => {
                self.error(span, format!("Say which entry point this pass runs: `{}`.", names.join("`, `")));
                Vec::new()
            }
        }
    }

    fn pass(
        &mut self,
        entry: &EntryPoint,
        dispatch: &Dispatch,
        span: Option<Span>,
        resources: &[PlannedResource],
    ) -> Pass {
        let size = entry.group_size.value;
        let covered = match &dispatch.groups {
            Groups::Cover(name) => self.data_named(name),
            _ if entry.mesh_stage().is_some() => None,
            _ => default_target(entry, resources),
        };
        let typed = match dispatch.groups {
            Groups::Counts(groups) => Some(Launch { size, groups }),
            _ => None,
        };
        let target =
            covered.map(|resource| Target { resource, extent: fold(&resources[resource].form, size, typed) });
        let groups = match &dispatch.groups {
            Groups::Counts(groups) => PassGroups::Direct(*groups),
            Groups::Indirect(name) => {
                self.indirect(name, resources).map_or(PassGroups::Direct([0; 3]), PassGroups::Indirect)
            }
            Groups::Cover(_) | Groups::Default => PassGroups::Direct(
                Launch::covering(size, target.map_or([1; 3], |target| target.extent)).groups,
            ),
        };
        let is_guessed = match dispatch.groups {
            Groups::Default => true,
            Groups::Cover(_) => covered.is_some_and(|resource| resources[resource].size_is_guessed),
            Groups::Counts(_) | Groups::Indirect(_) => false,
        };
        let needs_name = self.translation.entries.len() > 1
            || dispatch.entry.is_some()
            || dispatch.groups == Groups::Default;
        Pass {
            kernel: 0,
            groups,
            once: dispatch.once,
            repeat: dispatch.repeat,
            swaps_each_repeat: dispatch.swaps.iter().filter_map(|(a, b)| self.swap(a, b)).collect(),
            swaps_after: Vec::new(),
            uniforms: Vec::new(),
            target,
            dispatch: Dispatch { entry: needs_name.then(|| entry.name.as_str().into()), ..dispatch.clone() },
            span,
            is_guessed,
        }
    }

    fn indirect(&mut self, name: &sketch::Name, resources: &[PlannedResource]) -> Option<ResourceId> {
        let buffer =
            self.resource_named(name, "storage buffer", |kind| matches!(kind, ResourceKind::Storage { .. }))?;
        if resources[buffer].form.byte_size() < 12 {
            self.error(
                name.span,
                format!("`{name}` must begin with three 32-bit group counts, but has fewer than 12 bytes."),
            );
        }
        Some(buffer)
    }

    fn guess_passes(&mut self, Passes { kernels, passes, .. }: &Passes, resources: &[PlannedResource]) {
        let (mut sentences, mut settings) = (Vec::new(), Vec::new());
        for pass in passes.iter().filter(|pass| !self.follows(&kernels[pass.kernel].entry)) {
            let mut dispatch = pass.dispatch.clone();
            if dispatch.groups == Groups::Default {
                let covered = pass.target.map(|target| resources[target.resource].declared.name.as_str());
                let how = covered
                    .map_or("as one group".to_owned(), |name| format!("on enough groups to cover `{name}`"));
                sentences.push(format!("`{}` runs {how}.", kernels[pass.kernel].entry.name));
                dispatch.groups = covered.map_or(Groups::Counts([1; 3]), |name| Groups::Cover(name.into()));
            }
            settings.push(Directive::Dispatch(dispatch));
        }
        if !sentences.is_empty() {
            self.guesses.push(Guess { message: sentences.join(" "), settings });
        }
    }
}

/// The first texture that the entry point writes, or else the longest array that it uses.
fn default_target(entry: &EntryPoint, resources: &[PlannedResource]) -> Option<ResourceId> {
    let textures =
        || entry.uses.iter().filter(|used| matches!(resources[used.resource].form, Form::Texture(_)));
    let length = |used: &Use| match &resources[used.resource].form {
        Form::Buffer { ty, .. } => ty.longest_array().map(|array| array.length),
        _ => None,
    };
    let arrays = entry.uses.iter().rev().filter(|used| length(used).is_some());
    let longest = || arrays.max_by_key(|used| (length(used), used.writes));
    textures()
        .find(|used| used.writes)
        .or_else(longest)
        .or_else(|| textures().next())
        .map(|used| used.resource)
}

/// A flat array under a 2D or 3D launch takes that launch's rows, or is a square or cube if none is given.
fn fold(form: &Form, group: [u32; 3], typed: Option<Launch>) -> [u32; 3] {
    let (Form::Buffer { .. }, [length, 1, 1]) = (form, form.extent()) else { return form.extent() };
    let [width, height, depth] = typed.map_or(group, |launch| launch.threads().map(|threads| threads.max(1)));
    let root = |power| (1..=length).find(|&side| u64::from(side).pow(power) >= length.into()).unwrap_or(1);
    let (width, height) = match (typed, height, depth) {
        (_, 1, 1) => return [length, 1, 1],
        (Some(_), _, 1) => (width.min(length), u32::MAX),
        (Some(_), ..) => (width.min(length), height),
        (None, _, 1) => (root(2), u32::MAX),
        (None, ..) => (root(3), root(3)),
    };
    let rows = length.div_ceil(width);
    [width, rows.min(height), rows.div_ceil(height)]
}

//! The values of uniforms and overrides, as `set` lines change them through a frame.

use threadlens_sketch::{Directive, Live, Name, Value};

use super::{Line, Resolver};
use crate::layout::first_step;
use crate::*;

/// Larger arrays are set in the text only.
const MOST_SCALARS_IN_A_CONTROL: u64 = 64;

/// A uniform that nobody sets follows the live value that it is named after.
const LIVE_BY_NAME: [(&str, Live); 5] = [
    ("time", Live::Time),
    ("deltatime", Live::Delta),
    ("frame", Live::Frame),
    ("mouse", Live::Mouse),
    ("resolution", Live::Resolution),
];

#[derive(Clone, PartialEq)]
enum Place {
    Override(usize),
    Uniform { block: usize, scalars: Vec<(usize, Scalar)> },
}

impl Place {
    fn overlaps(&self, other: &Place) -> bool {
        match (self, other) {
            (Self::Uniform { block: a, scalars: these }, Self::Uniform { block: b, scalars: those }) => {
                a == b
                    && these
                        .iter()
                        .any(|(offset, _)| those.binary_search_by_key(offset, |(offset, _)| *offset).is_ok())
            }
            _ => self == other,
        }
    }
}

/// A `set` line that holds when a frame begins.
struct Assignment {
    place: Place,
    value: Value,
    span: Option<Span>,
}

pub(super) struct Values<'a> {
    translation: &'a Translation,
    blocks: Vec<(&'a Type, UniformBlock)>,
    overrides: Vec<Option<f64>>,
    initial: Vec<Assignment>,
}

impl<'a> Values<'a> {
    /// The values as a frame begins, given the settings before the first pass and after the last.
    pub fn new<'l>(resolver: &mut Resolver<'a>, outside: impl Iterator<Item = &'l Line<'l>>) -> Self {
        let translation = resolver.translation;
        let blocks = translation.resources.iter().enumerate().filter_map(|(resource, declared)| {
            match &declared.kind {
                // A larger one is refused by the limits, and must not be allocated first.
                ResourceKind::Uniform(ty) if ty.size <= Limits::CPU.uniform_buffer_bytes => {
                    Some((ty, UniformBlock { resource, bytes: vec![0; ty.size as usize], live: Vec::new() }))
                }
                _ => None,
            }
        });
        let mut values = Self {
            translation,
            blocks: blocks.collect(),
            overrides: vec![None; translation.overrides.len()],
            initial: Vec::new(),
        };
        for line in outside {
            let assignment = values.set(resolver, line);
            values.initial.extend(assignment);
        }
        values
    }

    pub fn set_mid_frame(&mut self, resolver: &mut Resolver, line: &Line) {
        if let Some(Assignment { place: Place::Override(index), .. }) = self.set(resolver, line) {
            let Override { name, shapes_group, .. } = &self.translation.overrides[index];
            if *shapes_group {
                resolver.error(line.span, format!("`{name}` shapes the workgroup, so it cannot change between passes. Set it above the first pass."));
            }
        }
    }

    fn set(&mut self, resolver: &mut Resolver, line: &Line) -> Option<Assignment> {
        let Directive::Set(name, value) = line.directive else { return None };
        let place = self.find(resolver, name)?;
        self.assign(&place, value)
            .map_err(|problem| resolver.error(line.span, format!("`{name}` {problem}.")))
            .ok()?;
        Some(Assignment { place, value: value.clone(), span: line.span })
    }

    /// What `path` can mean: an override, a uniform or a path into it, or a field of any uniform.
    fn candidates(&self, path: &str) -> Vec<Place> {
        if let Some(index) = self.translation.overrides.iter().position(|known| known.name == path) {
            return vec![Place::Override(index)];
        }
        let part = |block: usize, path: &str| {
            let (start, ty) = self.blocks[block].0.find(path)?;
            let scalars = ty.scalars().into_iter().map(|(offset, scalar)| (start as usize + offset, scalar));
            Some(Place::Uniform { block, scalars: scalars.collect() })
        };
        let (head, rest) = first_step(path).unwrap_or_default();
        let blocks = 0..self.blocks.len();
        let qualified = blocks
            .clone()
            .filter(|&block| self.uniform_name(block) == head)
            .find_map(|block| part(block, rest));
        let structs = blocks.filter(|&block| matches!(self.blocks[block].0.shape, Shape::Struct(_)));
        qualified.map_or_else(|| structs.filter_map(|block| part(block, path)).collect(), |place| vec![place])
    }

    fn find(&self, resolver: &mut Resolver, name: &Name) -> Option<Place> {
        match self.candidates(&name.text).as_slice() {
            [place] => Some(place.clone()),
            [Place::Uniform { block, .. }, ..] => {
                resolver.error(
                    name.span,
                    format!(
                        "Several uniforms have `{name}`. Say which, as in `{}.{name}`.",
                        self.uniform_name(*block)
                    ),
                );
                None
            }
            _ => {
                let leaves =
                    (0..self.blocks.len()).flat_map(|block| self.leaves(block)).map(|(name, _)| name);
                let known: Vec<String> =
                    leaves.chain(self.translation.overrides.iter().map(|known| known.name.clone())).collect();
                resolver.unknown(
                    name,
                    "uniform or override",
                    &known.iter().map(String::as_str).collect::<Vec<_>>(),
                )
            }
        }
    }

    fn assign(&mut self, place: &Place, value: &Value) -> Result<(), String> {
        let fits = |scalar: Scalar, value: f64| {
            scalar
                .refusal(value)
                .map_or(Ok(value), |holds| Err(format!("holds {holds}, so it cannot be {value}")))
        };
        match (place, value) {
            (Place::Override(index), Value::Numbers { values, .. }) if values.len() == 1 => {
                self.overrides[*index] = Some(fits(self.translation.overrides[*index].scalar, values[0])?);
            }
            (Place::Override(_), _) => return Err("is an override, so it takes one fixed number".to_owned()),
            (Place::Uniform { block, scalars }, _) => {
                let block = &mut self.blocks[*block].1;
                block.live.retain(|field| !field.scalars.iter().all(|scalar| scalars.contains(scalar)));
                match value {
                    Value::Live(source) => {
                        block.live.push(LiveField { source: *source, scalars: scalars.clone() })
                    }
                    Value::Numbers { values, .. } if values.len() > scalars.len() => {
                        return Err(format!(
                            "takes {}, not {}",
                            counted(scalars.len() as u64, "number"),
                            values.len()
                        ));
                    }
                    Value::Numbers { values, .. } => {
                        // One number fills every lane, as `vec3f(1)` does. A short list leaves the rest.
                        let spread = if values.len() == 1 { scalars.len() } else { values.len() };
                        for (&(offset, scalar), &value) in
                            scalars.iter().zip(values.iter().cycle().take(spread))
                        {
                            scalar.write(fits(scalar, value)?, &mut block.bytes[offset..]);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn uniform_name(&self, block: usize) -> &'a str {
        &self.translation.resources[self.blocks[block].1.resource].name
    }

    /// The parts of a uniform that are not structs, each by its shortest name.
    fn leaves(&self, block: usize) -> Vec<(String, &'a Type)> {
        let (mut leaves, mut open) = (Vec::new(), vec![(String::new(), self.blocks[block].0)]);
        while let Some((path, ty)) = open.pop() {
            if let Shape::Struct(fields) = &ty.shape {
                open.extend(fields.iter().rev().map(|field| (format!("{path}.{}", field.name), &field.ty)));
                continue;
            }
            let full = format!("{}{path}", self.uniform_name(block));
            let short = path.trim_start_matches('.');
            leaves.push((
                if !short.is_empty() && self.candidates(short) == self.candidates(&full) {
                    short.to_owned()
                } else {
                    full
                },
                ty,
            ));
        }
        leaves
    }

    /// The controls, once unset uniforms have been given the live values that their names suggest.
    pub fn controls(&mut self, resolver: &mut Resolver, mid_frame: &[Line]) -> Vec<Control> {
        let set_later: Vec<Place> = (mid_frame.iter())
            .filter_map(|line| match line.directive {
                Directive::Set(name, _) => self.candidates(&name.text).pop(),
                _ => None,
            })
            .collect();
        let uses = || self.translation.entries.iter().flat_map(|entry| &entry.uses);
        let used = (0..self.blocks.len())
            .filter(|&block| uses().any(|used| used.resource == self.blocks[block].1.resource));
        let leaves: Vec<_> = used
            .flat_map(|block| self.leaves(block))
            .filter(|(_, ty)| ty.scalar_count() <= MOST_SCALARS_IN_A_CONTROL)
            .collect();
        let overrides =
            self.translation.overrides.iter().map(|known| (known.name.clone(), "override".to_owned()));

        let mut controls = Vec::new();
        for (name, type_name) in leaves.into_iter().map(|(name, ty)| (name, ty.name.clone())).chain(overrides)
        {
            let Some(place) = self.candidates(&name).pop() else { continue };
            let mut is_set =
                self.initial.iter().map(|set| &set.place).chain(&set_later).any(|set| set.overlaps(&place));
            let plain = name.rsplit('.').next().unwrap_or_default().replace('_', "").to_ascii_lowercase();
            if let Some(&(_, live)) = LIVE_BY_NAME.iter().find(|(known, _)| !is_set && *known == plain)
                && self.assign(&place, &Value::Live(live)).is_ok()
            {
                resolver.guess(
                    format!("`{name}` follows the {}.", live.word()),
                    Directive::Set(name.as_str().into(), Value::Live(live)),
                );
                is_set = true;
            }
            controls.push(self.control(name, type_name, &place, is_set));
        }
        self.point_out_unset(resolver, &controls);
        controls
    }

    fn control(&self, name: String, type_name: String, place: &Place, is_set: bool) -> Control {
        let (scalar, values, live, has_default) = match place {
            Place::Override(index) => {
                let declared = &self.translation.overrides[*index];
                (
                    declared.scalar,
                    vec![self.overrides[*index].unwrap_or(declared.default)],
                    None,
                    declared.has_initialiser,
                )
            }
            Place::Uniform { block, scalars } => {
                let block = &self.blocks[*block].1;
                let values = scalars.iter().map(|&(offset, scalar)| scalar.read(&block.bytes[offset..]));
                let live = block
                    .live
                    .iter()
                    .find(|field| field.scalars.iter().any(|scalar| scalars.contains(scalar)));
                (
                    scalars.first().map_or(Scalar::F32, |&(_, scalar)| scalar),
                    values.collect(),
                    live.map(|field| field.source),
                    false,
                )
            }
        };
        let own =
            self.initial.iter().rfind(|set| set.place.overlaps(place)).filter(|set| set.place == *place);
        let range = own.and_then(|set| match set.value {
            Value::Numbers { range, .. } => range,
            Value::Live(_) => None,
        });
        Control {
            name,
            type_name,
            scalar,
            values,
            range,
            live,
            setting: own.and_then(|set| set.span),
            is_unset: !is_set && !has_default,
        }
    }

    fn point_out_unset(&self, resolver: &mut Resolver, controls: &[Control]) {
        let unset: Vec<&Control> = controls.iter().filter(|control| control.is_unset).collect();
        let Some(first) = unset.first() else { return };
        let names: Vec<&str> = unset.iter().map(|control| control.name.as_str()).collect();
        let value = |control: &Control| Value::Numbers { values: control.values.clone(), range: None };
        let settings = unset
            .iter()
            .map(|control| Directive::Set(control.name.as_str().into(), value(control)))
            .collect();
        let consequence = if unset.len() == 1 {
            format!("it is {}", first.values.first().unwrap_or(&0.0))
        } else {
            "they are zero".to_owned()
        };
        let message = format!("Nothing sets `{}`, so {consequence}.", names.join("`, `"));
        let declaration = match self.candidates(&first.name).pop() {
            Some(Place::Override(index)) => Some(self.translation.overrides[index].span),
            Some(Place::Uniform { block, .. }) => {
                self.translation.resources[self.blocks[block].1.resource].span
            }
            None => None,
        };
        resolver.report(
            Finding::compile_note(format!("{message} Give a value with `//! set {} …`.", first.name))
                .at(declaration),
        );
        resolver.guesses.push(Guess { message, settings });
    }

    pub fn constants(&self) -> Vec<(String, f64)> {
        let declared = self.translation.overrides.iter().zip(&self.overrides);
        declared
            .filter_map(|(known, set)| {
                Some((known.key.clone(), set.or((!known.has_initialiser).then_some(known.default))?))
            })
            .collect()
    }

    pub fn blocks(&self, entry: &EntryPoint) -> Vec<UniformBlock> {
        let blocks = self.blocks.iter().map(|(_, block)| block);
        blocks
            .filter(|block| entry.uses.iter().any(|used| used.resource == block.resource))
            .cloned()
            .collect()
    }
}

//! Sizes, formats and fills.

use threadlens_sketch::{Directive, Fill, Name, Sampler};

use super::Resolver;
use crate::*;

const DEFAULT_LENGTH: u32 = 65_536;

/// What the settings say about one resource.
#[derive(Clone, Default)]
struct Wishes {
    size: Option<(Vec<u32>, Option<Span>)>,
    format: Option<(Format, Span)>,
    fills: Vec<(String, Fill, Option<Span>)>,
    sampler: Option<Sampler>,
}

/// Two resources that exchange or copy their contents, and so must have the same form.
struct Pair {
    ends: [ResourceId; 2],
    span: Option<Span>,
}

impl Resolver<'_> {
    pub(super) fn resources(&mut self) -> Vec<PlannedResource> {
        let wishes = self.wishes();
        let pairs = self.pairs();
        let planned: Vec<_> =
            (0..wishes.len()).map(|id| self.plan_resource(&family(id, &pairs), &wishes)).collect();
        for Pair { ends, span } in pairs {
            let [a, b] = ends.map(|end| &planned[end]);
            let alike = match (&a.form, &b.form) {
                (Form::Texture(a), Form::Texture(b)) => a == b,
                (Form::Buffer { ty: a, .. }, Form::Buffer { ty: b, .. }) => a.size == b.size,
                _ => false,
            };
            if !alike {
                self.error(
                    span,
                    format!(
                        "To be swapped, two resources must be alike, but {} and {}.",
                        describe(a),
                        describe(b)
                    ),
                );
            }
        }
        planned
    }

    fn wishes(&mut self) -> Vec<Wishes> {
        let mut wishes = vec![Wishes::default(); self.translation.resources.len()];
        for line in self.lines.clone() {
            let mut note = || {
                match line.directive {
                    Directive::Size(name, lengths) => {
                        wishes[self.data_named(name)?].size = Some((lengths.clone(), line.span))
                    }
                    Directive::Format(name, format) => {
                        let texture = self.resource_named(name, "texture", |kind| {
                            matches!(kind, ResourceKind::Texture(_))
                        })?;
                        let known = || Format::ALL.iter().map(|format| format.name()).collect::<Vec<_>>();
                        let chosen = Format::from_name(&format.text)
                            .or_else(|| self.unknown(format, "format", &known()))?;
                        wishes[texture].format = Some((chosen, format.span));
                    }
                    Directive::Fill(name, Fill::Model(part)) => {
                        let (resource, path) = self.part_named(name)?;
                        let fill = self.model_fill(resource, path, *part);
                        let fill = fill.map_err(|message| self.error(line.span, message)).ok()?;
                        wishes[resource].fills.push((String::new(), fill, line.span));
                    }
                    Directive::Fill(name, fill) => {
                        let (resource, path) = self.part_named(name)?;
                        wishes[resource].fills.push((path.to_owned(), fill.clone(), line.span));
                    }
                    Directive::Sampler(name, sampler) => {
                        wishes[self
                            .resource_named(name, "sampler", |kind| *kind == ResourceKind::Sampler)?]
                        .sampler = Some(*sampler);
                    }
                    _ => {}
                }
                Some(())
            };
            note();
        }
        wishes
    }

    fn pairs(&mut self) -> Vec<Pair> {
        let resources = self.translation.resources.iter().enumerate();
        let mut pairs: Vec<_> = resources
            .filter_map(|(id, resource)| Some(Pair { ends: [id, resource.mirrors?], span: None }))
            .collect();
        for line in self.lines.clone() {
            let swaps = match line.directive {
                Directive::Swap(a, b) => vec![self.swap(a, b)],
                Directive::Dispatch(dispatch) => {
                    dispatch.swaps.iter().map(|(a, b)| self.swap(a, b)).collect()
                }
                _ => continue,
            };
            pairs.extend(swaps.into_iter().flatten().map(|(a, b)| Pair { ends: [a, b], span: line.span }));
        }
        pairs
    }

    pub(super) fn swap(&mut self, a: &Name, b: &Name) -> Option<Swap> {
        let (a, b) = (self.data_named(a), self.data_named(b));
        a.zip(b)
    }

    /// Plans `family[0]`. What it leaves open comes from the resources that it is paired with.
    fn plan_resource(&mut self, family: &[ResourceId], wishes: &[Wishes]) -> PlannedResource {
        let translation = self.translation;
        let (declared, own) = (&translation.resources[family[0]], &wishes[family[0]]);
        let size = (family
            .iter()
            .find_map(|&id| wishes[id].size.as_ref().map(|(lengths, _)| lengths.clone())))
        .or_else(|| family.iter().find_map(|&id| self.natural_size(&translation.resources[id], &wishes[id])));
        let form = match &declared.kind {
            ResourceKind::Uniform(ty) => Form::Uniform(ty.clone()),
            ResourceKind::Sampler => Form::Sampler(own.sampler.unwrap_or_default()),
            ResourceKind::Storage { ty, .. } => self.plan_buffer(declared, ty, size.as_deref(), own),
            ResourceKind::Texture(texture) => {
                Form::Texture(self.plan_texture(family, texture, size.as_deref(), wishes))
            }
        };
        let name = declared.name.as_str();
        let has_open_size = match &declared.kind {
            ResourceKind::Storage { ty, .. } => ty.has_runtime_length(),
            kind => matches!(kind, ResourceKind::Texture(_)),
        };
        let size_is_guessed = has_open_size && size.is_none();
        let is_used =
            translation.entries.iter().flat_map(|entry| &entry.uses).any(|used| used.resource == family[0]);
        if size_is_guessed && is_used && family.iter().all(|&other| other >= family[0]) {
            let message = format!("`{name}` has {} {}s.", product(form.extent()), form.cell_noun());
            self.guess(message, Directive::Size(name.into(), form.extent()[..form.axes()].to_vec()));
        }

        let mut fills: Vec<_> = (own.fills.iter())
            .filter(|(path, fill, span)| {
                self.check_fill(name, &form, path, fill).map_err(|message| self.error(*span, message)).is_ok()
            })
            .map(|(path, fill, _)| (path.clone(), fill.clone()))
            .collect();
        let is_sampled = matches!(
            declared.kind,
            ResourceKind::Texture(TextureDeclaration { class: TextureClass::Sampled(_), .. })
        );
        if is_sampled && is_used && family.len() == 1 && own.fills.is_empty() {
            let fill = Fill::Image(pictures::DEFAULT.to_owned());
            self.guess(
                format!("`{name}` holds the built-in picture `{}`.", pictures::DEFAULT),
                Directive::Fill(name.into(), fill.clone()),
            );
            fills.push((String::new(), fill));
        }
        let is_bottom_up = translation.language == Language::Hlsl;
        PlannedResource { declared: declared.clone(), form, fills, is_bottom_up, size_is_guessed }
    }

    /// The size that its declaration, or the file that fills it, gives a resource.
    fn natural_size(&self, resource: &Resource, wishes: &Wishes) -> Option<Vec<u32>> {
        let ty = match &resource.kind {
            ResourceKind::Storage { ty, .. } if !ty.has_runtime_length() => {
                return Some(vec![ty.elements().length]);
            }
            ResourceKind::Storage { ty, .. } => Some(ty),
            _ => None,
        };
        wishes.fills.iter().find_map(|(path, fill, _)| {
            let (Fill::Image(name) | Fill::Data(name)) = fill else { return None };
            let (count, measure): (u64, fn(&Type) -> u64) = match self.asset(name)? {
                AssetKind::Picture { width, height } => return Some(vec![width, height]),
                AssetKind::Numbers { count } => (count, Type::scalar_count),
                AssetKind::Bytes { count } => (count, |ty| ty.size),
            };
            let ty = ty?;
            let [header, with_one] =
                [0, 1].map(|length| ty.with_length(length).select(path).map_or(0, |part| measure(&part)));
            let length = count.saturating_sub(header).checked_div(with_one - header)?;
            Some(vec![u32::try_from(length).unwrap_or(u32::MAX).max(1)])
        })
    }

    pub(super) fn asset(&self, name: &str) -> Option<AssetKind> {
        self.assets.iter().find(|asset| asset.name == name).map(|asset| asset.kind)
    }

    fn plan_buffer(&mut self, declared: &Resource, ty: &Type, size: Option<&[u32]>, own: &Wishes) -> Form {
        let asked = padded(size.unwrap_or_default(), [DEFAULT_LENGTH, 1, 1]);
        if ty.has_runtime_length() {
            return Form::Buffer {
                ty: ty.with_length(u32::try_from(volume(asked)).unwrap_or(u32::MAX)),
                extent: asked,
            };
        }
        let length = ty.elements().length;
        if volume(asked) == length.into() {
            return Form::Buffer { ty: ty.clone(), extent: asked };
        }
        if let Some((_, span)) = own.size {
            self.error(
                span,
                format!(
                    "`{}` is declared with {}. Change its type to change its length.",
                    declared.name,
                    counted(length, "element")
                ),
            );
        }
        Form::Buffer { ty: ty.clone(), extent: [length, 1, 1] }
    }

    fn plan_texture(
        &mut self,
        family: &[ResourceId],
        declared: &TextureDeclaration,
        size: Option<&[u32]>,
        wishes: &[Wishes],
    ) -> Texture {
        let (name, own) = (&self.translation.resources[family[0]].name, &wishes[family[0]]);
        let declarations = family.iter().filter_map(|&id| match &self.translation.resources[id].kind {
            ResourceKind::Texture(texture) => Some(texture),
            _ => None,
        });
        let stored_format = declarations.clone().find_map(|texture| match texture.class {
            TextureClass::Storage { format, .. } => Some(format),
            TextureClass::Sampled(_) => None,
        });
        let is_linear_colour = declarations.clone().any(|texture| texture.is_linear_colour);
        let format = match declared.class {
            TextureClass::Storage { format, .. } => format,
            TextureClass::Sampled(kind) => (own.format.map(|(format, _)| format).or(stored_format))
                .filter(|format| format.kind() == kind)
                .unwrap_or(match kind {
                    SampleKind::Float if is_linear_colour => Format::Rgba16Float,
                    SampleKind::Float
                        if own.fills.iter().all(|(_, fill, _)| matches!(fill, Fill::Image(_))) =>
                    {
                        Format::Rgba8Unorm
                    }
                    SampleKind::Float => Format::Rgba32Float,
                    SampleKind::Uint => Format::Rgba32Uint,
                    SampleKind::Sint => Format::Rgba32Sint,
                }),
        };
        if let Some((asked, span)) = own.format.filter(|&(asked, _)| asked != format) {
            self.error(
                span,
                format!(
                    "The declaration of `{name}` does not allow `{}`. Change its type instead.",
                    asked.name()
                ),
            );
        }

        let (default, rule) = match declared.dimension {
            Dimension::D1 => ([256, 1, 1], "a 1D texture, so it has only a width"),
            Dimension::D2 => ([256, 256, 1], "a 2D texture, so it has no depth"),
            Dimension::D2Array => ([256, 256, 4], ""),
            Dimension::D3 => ([64; 3], ""),
            Dimension::Cube => ([256, 256, 6], "a cube, so it has 6 square faces"),
            Dimension::CubeArray => {
                ([256, 256, 6], "an array of cubes, so it has a multiple of 6 square faces")
            }
        };
        let asked @ [width, height, depth] = match (size.unwrap_or_default(), declared.dimension) {
            (&[side], Dimension::D3) => [side; 3],
            (&[side], dimension) if dimension != Dimension::D1 => [side, side, default[2]],
            (lengths, _) => padded(lengths, default),
        };
        let extent = match declared.dimension {
            Dimension::D1 => [width, 1, 1],
            Dimension::D2 => [width, height, 1],
            Dimension::Cube => [width, width, 6],
            Dimension::CubeArray => [width, width, depth.div_ceil(6).saturating_mul(6)],
            Dimension::D2Array | Dimension::D3 => asked,
        };
        if let Some((_, span)) = own.size.as_ref().filter(|_| extent != asked) {
            self.error(*span, format!("`{name}` is {rule}."));
        }
        let levels = if declared.has_mips { extent[0].max(extent[1]).ilog2() + 1 } else { 1 };
        Texture { dimension: declared.dimension, format, extent, levels, is_linear_colour }
    }

    fn check_fill(&self, name: &str, form: &Form, path: &str, fill: &Fill) -> Result<(), String> {
        let (kinds, scalars) = match form {
            Form::Buffer { ty, .. } => ty.select(path).map(|part| (part.scalar_kinds(), part.scalar_count())),
            Form::Texture(Texture { format, extent, .. }) if path.is_empty() => Some((
                vec![format.kind().scalar()],
                (volume(*extent) as u64).saturating_mul(format.channels() as u64),
            )),
            _ => None,
        }
        .ok_or_else(|| format!("`{name}` has no field `{}`.", path.trim_start_matches('.')))?;
        let mismatch = |file: &str, has: String, takes: String| {
            if file.starts_with(sketch::Recipe::PREFIX) {
                return Err(format!("The model gives `{name}` its length, so it takes no `size` setting."));
            }
            Err(format!("`{file}` has {has}, but `{name}{path}` takes {takes}."))
        };
        match fill {
            Fill::Values(values) if values.len() as u64 > scalars => Err(format!(
                "`{name}{path}` has room for {}, not {}.",
                counted(scalars, "value"),
                values.len()
            )),
            Fill::Values(values) => values.iter().try_for_each(|&value| {
                match kinds.iter().map(|kind| kind.refusal(value)).min().flatten() {
                    Some(holds) => Err(format!("`{name}{path}` holds {holds}, so it cannot take {value}.")),
                    None => Ok(()),
                }
            }),
            Fill::Image(file) | Fill::Data(file) => match (fill, self.asset(file)) {
                (Fill::Image(_), Some(AssetKind::Picture { .. })) => Ok(()),
                (Fill::Image(_), None) if pictures::names().any(|known| known == file) => Ok(()),
                (Fill::Image(_), None) => Err(format!(
                    "The picture `{file}` is not attached; a link cannot carry files. Attach it, or use a built-in one: {}.",
                    pictures::names().collect::<Vec<_>>().join(", ")
                )),
                (Fill::Image(_), Some(_)) => {
                    Err(format!("`{file}` is not a picture. Use `fill {name} data {file}`."))
                }
                (_, Some(AssetKind::Picture { .. })) => {
                    Err(format!("`{file}` is a picture. Use `fill {name} image {file}`."))
                }
                (_, Some(AssetKind::Numbers { count })) if count != scalars => {
                    mismatch(file, counted(count, "number"), thousands(scalars))
                }
                (_, Some(AssetKind::Bytes { .. })) if !path.is_empty() => {
                    Err(format!("Raw bytes fill a whole resource. Use `fill {name} data {file}`."))
                }
                (_, Some(AssetKind::Bytes { count })) if count != form.byte_size() => {
                    mismatch(file, counted(count, "byte"), thousands(form.byte_size()))
                }
                (_, Some(_)) => Ok(()),
                (_, None) => Err(format!(
                    "The file `{file}` is not attached; a link cannot carry files. Attach it to the sketch."
                )),
            },
            Fill::Zero | Fill::Index | Fill::Random { .. } | Fill::Model(_) => Ok(()),
        }
    }
}

impl Form {
    /// How many lengths its `size` setting has.
    pub fn axes(&self) -> usize {
        match self {
            Self::Texture(Texture { dimension: Dimension::D1, .. }) => 1,
            Self::Texture(Texture { dimension: Dimension::D2, .. }) => 2,
            Self::Texture(_) => 3,
            _ => self.extent().iter().rposition(|&length| length > 1).map_or(1, |last| last + 1),
        }
    }
}

/// `id`, then every resource that a chain of pairs leads to.
fn family(id: ResourceId, pairs: &[Pair]) -> Vec<ResourceId> {
    let mut family = vec![id];
    let joins = |family: &[ResourceId], pair: &Pair| match pair.ends.map(|end| family.contains(&end)) {
        [true, false] => Some(pair.ends[1]),
        [false, true] => Some(pair.ends[0]),
        _ => None,
    };
    while let Some(member) = pairs.iter().find_map(|pair| joins(&family, pair)) {
        family.push(member);
    }
    family
}

fn padded(lengths: &[u32], default: [u32; 3]) -> [u32; 3] {
    std::array::from_fn(|axis| lengths.get(axis).copied().unwrap_or(default[axis]))
}

fn describe(resource: &PlannedResource) -> String {
    let name = &resource.declared.name;
    match &resource.form {
        Form::Texture(texture) => {
            format!("`{name}` is a {} texture of `{}`", product(texture.extent), texture.format.name())
        }
        form => format!("`{name}` is a buffer of {}", byte_size(form.byte_size())),
    }
}

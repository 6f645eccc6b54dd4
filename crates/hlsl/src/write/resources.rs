//! Buffers, textures, samplers and uniforms: their declarations, and what the plan must know of them.

use std::rc::Rc;

use threadlens_plan::{
    self as plan, Access, Dimension, Format, Resource, ResourceId, ResourceKind, SampleKind, Shape, Span,
    TextureClass, TextureDeclaration,
};
use threadlens_sketch::{Directive, Fill, Filter, Sampler, Value, Wrap};

use super::Writer;
use super::layout::Rules;
use super::names::Names;
use super::stored::{Form, Space, Stored};
use crate::error::{Error, Result, written};
use crate::ir::{Global, GlobalId, GlobalKind};
use crate::types::{Class, Object, Scalar, Type};

/// The sizes that the plan gives where no setting does.
const DEFAULT_LENGTH: u32 = 65_536;
const DEFAULT_SIDE: u32 = 256;

/// What a global has become.
#[derive(Default)]
pub struct Binding {
    /// For a uniform, its block's name and then its own.
    pub name: String,
    /// `None` where it is no memory, or a texture.
    pub stored: Option<Rc<Stored>>,
    pub resource: Option<ResourceId>,
    /// A buffer's counter, or the sampler within a `sampler2D`.
    pub companion: Option<ResourceId>,
    /// The uniform from which each thread fills its own copy, where a kernel assigns to it.
    pub source: Option<(String, Rc<Stored>)>,
    /// The size of a texture that has become a buffer.
    pub extent: Option<[u32; 3]>,
}

/// The name of the resource that holds a buffer's hidden counter.
pub fn counter_name(buffer: &str) -> String {
    format!("{buffer}_count")
}

impl Writer<'_> {
    pub(super) fn declare_resources(&mut self) -> Result<()> {
        let mut names = Names::default();
        let globals = &self.module.globals;
        // The user's own names go first, so that they are never the ones that get a number.
        let own: Vec<_> = globals
            .iter()
            .map(|global| global.ty.object().map(|_| names.unique(global.name.clone())))
            .collect();
        self.declare_uniforms(&mut names);
        for (id, (global, name)) in globals.iter().zip(own).enumerate() {
            let (Some(object), Some(name)) = (global.ty.object(), name) else {
                if global.kind == GlobalKind::Shared {
                    self.globals[id].stored = Some(self.stored_global(id, &global.ty, Space::Shared));
                }
                continue;
            };
            self.globals[id].resource = Some(self.resources.len());
            match object.class {
                Class::Sampler => self.declare_sampler(name, self.globals[id].name.clone(), global.span),
                Class::Texture(dimension) if self.usage.globals[id].needs_old_values => {
                    self.declare_texture_as_buffer(id, name, object, dimension)
                }
                Class::Texture(dimension) => self.declare_texture(id, name, object, dimension)?,
                Class::Combined(dimension) => {
                    let sampler = names.unique(format!("sampler{name}"));
                    self.declare_texture(id, name, object, dimension)?;
                    self.globals[id].companion = Some(self.resources.len());
                    let wgsl_name = self.names.declare(&sampler);
                    self.declare_sampler(sampler, wgsl_name, global.span);
                }
                _ => {
                    self.declare_buffer(id, name.clone(), object);
                    if self.usage.globals[id].has_counter
                        || matches!(object.class, Class::Append | Class::Consume)
                    {
                        self.declare_counter(id, &name, names.unique(counter_name(&name)));
                    }
                }
            }
        }
        Ok(())
    }

    /// `declaration` is the address space in its brackets, and the type.
    fn bind(
        &mut self,
        name: String,
        wgsl_name: String,
        kind: ResourceKind,
        span: Span,
        declaration: (&str, &str),
    ) {
        let (binding, (space, ty)) = (self.resources.len() as u32, declaration);
        self.mapped(span, |writer| {
            writer.push(&format!("@group(0) @binding({binding}) var{space} {wgsl_name}: {ty};"))
        });
        self.push("\n");
        self.resources.push(Resource {
            name,
            wgsl_name,
            group: 0,
            binding,
            kind,
            span: written(span),
            mirrors: None,
        });
    }

    fn stored_global(&mut self, id: GlobalId, ty: &Type, space: Space) -> Rc<Stored> {
        let paths = self.usage.globals[id].atomic_paths.clone();
        self.stored(ty, space, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    fn declare_uniforms(&mut self, names: &mut Names) {
        let mut blocks: Vec<(Option<&str>, Vec<GlobalId>)> = Vec::new();
        for (id, global) in self.module.globals.iter().enumerate() {
            let GlobalKind::Uniform { block, .. } = &global.kind else { continue };
            match blocks.iter_mut().find(|(name, _)| *name == block.as_deref()) {
                _ if global.span.is_empty() && !self.usage.globals[id].touch.is_mentioned => {}
                Some((_, members)) => members.push(id),
                None => blocks.push((block.as_deref(), vec![id])),
            }
        }
        for (name, members) in blocks {
            // `set` would take a block's name for the whole block, so it must be no member's.
            let wanted = name.unwrap_or("Globals");
            let is_taken = self.module.globals.iter().any(|global| global.name == wanted);
            self.declare_block(
                names.unique(if is_taken { format!("{wanted}_block") } else { wanted.to_owned() }),
                &members,
            );
        }
    }

    fn declare_block(&mut self, name: String, members: &[GlobalId]) {
        let globals = &self.module.globals;
        let (wgsl_name, type_name) =
            (self.names.declare(&name), self.names.declare(&format!("{name}_uniforms")));
        let (offsets, layout) = Rules::Uniform.place(members.iter().map(|&id| &globals[id].ty));
        let (mut fields, mut wgsl_members, mut own_members) =
            (Vec::new(), Names::default(), Names::default());
        self.gap();
        self.push(&format!("struct {type_name} {{\n"));
        for (&id, offset) in members.iter().zip(offsets) {
            let global = &globals[id];
            let (member, stored) =
                (wgsl_members.member(&global.name), self.stored(&global.ty, Space::Uniform, &[]));
            self.push("    ");
            self.mapped(global.span, |writer| writer.push(&format!("{member}: {},", stored.wgsl)));
            self.push("\n");
            let path = format!("{wgsl_name}.{member}");
            let resource = Some(self.resources.len());
            self.globals[id] = match self.usage.globals[id].touch.writes {
                true => Binding {
                    name: self.names.declare(&global.name),
                    source: Some((path, stored)),
                    resource,
                    ..Binding::default()
                },
                false => Binding { name: path, stored: Some(stored), resource, ..Binding::default() },
            };
            let own_name = own_members.unique(global.name.clone());
            if let GlobalKind::Uniform { default: Some(values), .. } = &global.kind {
                let value = Value::Numbers { values: values.to_vec(), range: None };
                self.implied.push(Directive::Set(own_name.as_str().into(), value));
            }
            fields.push(plan::Field {
                name: own_name,
                offset,
                ty: Rules::Uniform.describe(&global.ty, &global.type_name, true),
            });
        }
        self.push("}\n");
        let ty =
            plan::Type { name: "cbuffer".to_owned(), size: layout.size.into(), shape: Shape::Struct(fields) };
        let span = members.iter().find_map(|&id| written(globals[id].span)).unwrap_or_default();
        self.bind(name, wgsl_name, ResourceKind::Uniform(ty), span, ("<uniform>", &type_name));
    }

    fn declare_buffer(&mut self, id: GlobalId, name: String, object: &Object) {
        let global = &self.module.globals[id];
        let GlobalKind::Resource { element_name, is_row_major, .. } = &global.kind else { return };
        let stored = self.stored_global(
            id,
            &object.element,
            Space::Buffer { is_aligned: true, is_row_major: *is_row_major },
        );
        let wgsl_type = format!("array<{}>", stored.wgsl);
        self.globals[id].stored = Some(Stored::new(wgsl_type.clone(), Form::Array(stored)));
        let element = Box::new(Rules::Tight.describe(&object.element, element_name, *is_row_major));
        let shape = Shape::Array { stride: element.size as u32, element, length: None };
        let ty = plan::Type { name: global.type_name.clone(), size: 0, shape };
        let kind = ResourceKind::Storage { ty, writable: object.is_writable };
        let space = if object.is_writable { "<storage, read_write>" } else { "<storage, read>" };
        self.bind(name, self.globals[id].name.clone(), kind, global.span, (space, &wgsl_type));
    }

    fn size_setting(&self, resource: &str) -> Option<[u32; 3]> {
        self.sketch.directives().rev().find_map(|directive| match directive {
            Directive::Size(name, lengths) if name.text == resource => {
                Some([0, 1, 2].map(|axis| lengths.get(axis).copied().unwrap_or(1)))
            }
            _ => None,
        })
    }

    fn declare_counter(&mut self, id: GlobalId, buffer: &str, name: String) {
        let used = &self.usage.globals[id];
        if used.counts_down && !used.counts_up {
            let length =
                self.size_setting(buffer).map_or(DEFAULT_LENGTH.into(), plan::volume).min(u32::MAX.into());
            self.implied.push(Directive::Fill(name.as_str().into(), Fill::Values(vec![length as f64])));
        }
        self.globals[id].companion = Some(self.resources.len());
        let kind =
            ResourceKind::Storage { ty: Rules::Tight.describe(&Type::UINT, "uint", false), writable: true };
        let wgsl_name = self.names.declare(&name);
        self.bind(
            name,
            wgsl_name,
            kind,
            self.module.globals[id].span,
            ("<storage, read_write>", "atomic<u32>"),
        );
    }

    fn declare_texture_as_buffer(
        &mut self,
        id: GlobalId,
        name: String,
        object: &Object,
        dimension: Dimension,
    ) {
        let extent = self.size_setting(&name).unwrap_or_else(|| {
            let extent = match dimension {
                Dimension::D1 => [DEFAULT_SIDE, 1, 1],
                Dimension::D2 => [DEFAULT_SIDE, DEFAULT_SIDE, 1],
                Dimension::D3 => [64; 3],
                _ => [DEFAULT_SIDE, DEFAULT_SIDE, 4],
            };
            self.implied.push(Directive::Size(name.as_str().into(), extent.to_vec()));
            extent
        });
        self.globals[id].extent = Some(extent);
        self.declare_buffer(id, name, object);
    }

    fn declare_texture(
        &mut self,
        id: GlobalId,
        name: String,
        object: &Object,
        dimension: Dimension,
    ) -> Result<()> {
        let (global, used) = (&self.module.globals[id], &self.usage.globals[id]);
        let (kind, scalar) = match object.element.scalar() {
            Some(Scalar::Float) => (SampleKind::Float, "f32"),
            Some(Scalar::Int) => (SampleKind::Sint, "i32"),
            _ => (SampleKind::Uint, "u32"),
        };
        let shape = match dimension {
            Dimension::D1 => "1d",
            Dimension::D2 => "2d",
            Dimension::D2Array => "2d_array",
            Dimension::D3 => "3d",
            Dimension::Cube => "cube",
            Dimension::CubeArray => "cube_array",
        };
        let (class, wgsl_type) = if object.is_writable {
            let (access, word) = match (used.touch.reads, used.touch.writes) {
                _ if !used.atomic_paths.is_empty() => (Access::Atomic, "atomic"),
                (true, true) => (Access::ReadWrite, "read_write"),
                (true, false) => (Access::Read, "read"),
                (false, _) => (Access::Write, "write"),
            };
            let format = self.format(&name, global, object, kind, access)?;
            (
                TextureClass::Storage { format, access },
                format!("texture_storage_{shape}<{}, {word}>", format.name()),
            )
        } else {
            (TextureClass::Sampled(kind), format!("texture_{shape}<{scalar}>"))
        };
        let is_swapped = self.sketch.directives().any(|directive| match directive {
            Directive::Swap(a, b) => a.text == name || b.text == name,
            Directive::Dispatch(dispatch) => {
                dispatch.swaps.iter().any(|(a, b)| a.text == name || b.text == name)
            }
            _ => false,
        });
        let has_mips = used.needs_mips && !object.is_writable && !is_swapped && dimension != Dimension::D1;
        let kind =
            ResourceKind::Texture(TextureDeclaration { dimension, class, has_mips, is_linear_colour: false });
        self.bind(name, self.globals[id].name.clone(), kind, global.span, ("", &wgsl_type));
        Ok(())
    }

    /// The format that a setting chooses, or else the one that loses nothing of the declared type.
    fn format(
        &self,
        name: &str,
        global: &Global,
        object: &Object,
        kind: SampleKind,
        access: Access,
    ) -> Result<Format> {
        let setting = self.sketch.directives().rev().find_map(|directive| match directive {
            Directive::Format(texture, format) if texture.text == name => {
                Some((Format::from_name(&format.text)?, format.span))
            }
            _ => None,
        });
        let channels = match object.element.part_count() {
            1 => "r",
            2 => "rg",
            _ => "rgba",
        };
        let encoding = match (kind, &global.kind) {
            (SampleKind::Float, GlobalKind::Resource { normalised: Some(word), .. }) => format!("8{word}"),
            (SampleKind::Float, _) => "32float".to_owned(),
            (SampleKind::Sint, _) => "32sint".to_owned(),
            (SampleKind::Uint, _) => "32uint".to_owned(),
        };
        let default = Format::from_name(&format!("{channels}{encoding}")).unwrap_or(Format::Rgba32Float);
        match setting {
            Some((format, span))
                if format.kind() != kind || (access == Access::Atomic && format != default) =>
            {
                let why = if format.kind() == kind {
                    "`Interlocked` works on it".to_owned()
                } else {
                    format!("it holds `{}`", object.element)
                };
                Err(Error::new(
                    span,
                    format!(
                        "`{name}` cannot be `{}`, because {why}. Use `{}`.",
                        format.name(),
                        default.name()
                    ),
                ))
            }
            _ => Ok(setting.map_or(default, |(format, _)| format)),
        }
    }

    fn declare_sampler(&mut self, name: String, wgsl_name: String, span: Span) {
        self.implied
            .extend(named_sampler(&name).map(|sampler| Directive::Sampler(name.as_str().into(), sampler)));
        self.bind(name, wgsl_name, ResourceKind::Sampler, span, ("", "sampler"));
    }
}

/// Unity reads a sampler's states from words in its name. One that is named after a texture takes
/// that texture's, which are bilinear and repeating unless someone changes them.
fn named_sampler(name: &str) -> Option<Sampler> {
    let name = name.to_ascii_lowercase();
    let filters = [("point", Filter::Nearest), ("trilinear", Filter::Trilinear), ("linear", Filter::Linear)];
    let wraps = [("clamp", Wrap::Clamp), ("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror)];
    let filter = filters.into_iter().find(|(word, _)| name.contains(word));
    match filter.zip(wraps.into_iter().find(|(word, _)| name.contains(word))) {
        Some(((_, filter), (_, wrap))) => Some(Sampler { filter, wrap }),
        None => name.starts_with("sampler").then_some(Sampler { filter: Filter::Linear, wrap: Wrap::Repeat }),
    }
}

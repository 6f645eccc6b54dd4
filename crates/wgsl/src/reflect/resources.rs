//! Resources, and their types as the user wrote them.

use naga::{
    AddressSpace, ArraySize, FastHashMap, GlobalVariable, Handle, ImageClass, ImageDimension, ScalarKind,
    StorageAccess, TypeInner,
};
use threadlens_plan::{
    Access, Dimension, Field, Format, Resource, ResourceKind, SampleKind, Scalar, Shape, TextureClass,
    TextureDeclaration, Type,
};

use super::Reflector;
use crate::syntax::{DeclId, DeclKind, ExprId};

impl Reflector<'_> {
    pub(super) fn variables(&self) -> FastHashMap<&str, &GlobalVariable> {
        self.module
            .global_variables
            .iter()
            .filter_map(|(_, variable)| Some((variable.name.as_deref()?, variable)))
            .collect()
    }

    /// Leaves out the kinds that Threadlens cannot supply, which only other stages may then use.
    pub(super) fn resources(&self) -> Vec<(DeclId, Resource)> {
        let (tree, variables) = (self.tree, self.variables());
        let mut resources = Vec::new();
        for &decl in &tree.globals {
            let name = tree.name(decl);
            let Some((variable, binding)) =
                variables.get(name).and_then(|&variable| Some((variable, variable.binding?)))
            else {
                continue;
            };
            let kind = tree[decl].ty.and_then(|written| self.kind(variable, written));
            let resource = kind.map(|kind| Resource {
                name: name.to_owned(),
                wgsl_name: name.to_owned(),
                group: binding.group,
                binding: binding.binding,
                kind,
                span: self.source_map.source(tree[decl].name),
                mirrors: None,
            });
            resources.extend(resource.map(|resource| (decl, resource)));
        }
        resources
    }

    fn kind(&self, variable: &GlobalVariable, written: ExprId) -> Option<ResourceKind> {
        Some(match (variable.space, &self.module.types[variable.ty].inner) {
            (AddressSpace::Uniform, _) => ResourceKind::Uniform(
                self.layout(variable.ty, written).filter(|ty| !ty.has_runtime_length())?,
            ),
            (AddressSpace::Storage { access }, _) => ResourceKind::Storage {
                ty: self.layout(variable.ty, written)?,
                writable: access.contains(StorageAccess::STORE),
            },
            (_, TypeInner::Sampler { comparison: false }) => ResourceKind::Sampler,
            (_, &TypeInner::Image { dim, arrayed, class }) => ResourceKind::Texture(TextureDeclaration {
                dimension: dimension(dim, arrayed),
                class: self.texture_class(class, written)?,
                has_mips: false,
                is_linear_colour: false,
            }),
            _ => return None,
        })
    }

    fn texture_class(&self, class: ImageClass, written: ExprId) -> Option<TextureClass> {
        Some(match class {
            ImageClass::Sampled { kind, multi: false } => TextureClass::Sampled(match kind {
                ScalarKind::Uint => SampleKind::Uint,
                ScalarKind::Sint => SampleKind::Sint,
                _ => SampleKind::Float,
            }),
            ImageClass::Storage { access, .. } => TextureClass::Storage {
                format: Format::from_name(self.tree.source(self.first_argument(written)?))?,
                access: match access {
                    StorageAccess::LOAD => Access::Read,
                    StorageAccess::STORE => Access::Write,
                    _ if access.contains(StorageAccess::ATOMIC) => Access::Atomic,
                    _ => Access::ReadWrite,
                },
            },
            _ => return None,
        })
    }

    /// The `T` of `array<T, N>`, or a storage texture's format.
    fn first_argument(&self, ty: ExprId) -> Option<ExprId> {
        self.tree.predeclared(self.tree.without_aliases(ty))?.1.first().copied()
    }

    fn layout(&self, handle: Handle<naga::Type>, written: ExprId) -> Option<Type> {
        let (tree, inner) = (self.tree, &self.module.types[handle].inner);
        let shape = match *inner {
            TypeInner::Scalar(kind) | TypeInner::Atomic(kind) => Shape::Scalar(scalar(kind)?),
            TypeInner::Vector { size, scalar: kind } => {
                Shape::Vector { scalar: scalar(kind)?, length: size as u8 }
            }
            TypeInner::Matrix { columns, rows, scalar: kind } => Shape::Matrix {
                scalar: scalar(kind)?,
                columns: columns as u8,
                rows: rows as u8,
                stride: (rows as u32).next_power_of_two() * u32::from(kind.width),
            },
            TypeInner::Array { base, size, stride } => Shape::Array {
                element: Box::new(self.layout(base, self.first_argument(written)?)?),
                length: if let ArraySize::Constant(length) = size { Some(length.get()) } else { None },
                stride,
            },
            TypeInner::Struct { ref members, .. } => {
                let DeclKind::Struct(decls) = &tree[tree.target(tree.without_aliases(written))?].kind else {
                    return None;
                };
                let fields = members.iter().zip(decls).map(|(member, &decl)| {
                    let ty = self.layout(member.ty, tree[decl].ty?)?;
                    Some(Field { name: tree.name(decl).to_owned(), offset: member.offset, ty })
                });
                Shape::Struct(fields.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        let size = inner.try_size(self.module.to_ctx())?.into();
        let mut ty = Type { name: tree.source(written).to_owned(), size, shape };
        if ty.has_runtime_length() {
            ty.size = ty.with_length(0).size;
        }
        Some(ty)
    }
}

pub(crate) fn scalar(scalar: naga::Scalar) -> Option<Scalar> {
    Some(match scalar {
        naga::Scalar::BOOL => Scalar::Bool,
        naga::Scalar::U32 => Scalar::U32,
        naga::Scalar::I32 => Scalar::I32,
        naga::Scalar::F32 => Scalar::F32,
        naga::Scalar::F16 => Scalar::F16,
        _ => return None,
    })
}

fn dimension(dimension: ImageDimension, arrayed: bool) -> Dimension {
    match (dimension, arrayed) {
        (ImageDimension::D1, _) => Dimension::D1,
        (ImageDimension::D2, false) => Dimension::D2,
        (ImageDimension::D2, true) => Dimension::D2Array,
        (ImageDimension::D3, _) => Dimension::D3,
        (ImageDimension::Cube, false) => Dimension::Cube,
        (ImageDimension::Cube, true) => Dimension::CubeArray,
    }
}

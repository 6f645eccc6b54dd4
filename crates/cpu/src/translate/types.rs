//! Types as lists of scalars, and where those lie in each kind of memory.

use std::borrow::Cow;

use naga::common::wgsl::TypeContext;
use naga::proc::IndexableLength;
use naga::{Handle, Module, ScalarKind, TypeInner};
use threadlens_plan::{Field, Scalar, Shape, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// WGSL's, in bytes.
    Host,
    /// With no padding, and this much for each scalar.
    Packed(u32),
}

/// One member or element of a composite.
pub struct Part<'a> {
    pub ty: Cow<'a, TypeInner>,
    pub offset: u32,
}

pub struct Elements<'a> {
    pub ty: Cow<'a, TypeInner>,
    pub stride: u32,
    /// `None` for a runtime array.
    pub count: Option<u32>,
}

pub struct Types<'a> {
    module: &'a Module,
    /// By type.
    lengths: Vec<u32>,
}

/// `None` for the widths that no browser has.
pub fn scalar(scalar: naga::Scalar) -> Option<Scalar> {
    Some(match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Scalar::Bool,
        (ScalarKind::Uint, 4) => Scalar::U32,
        (ScalarKind::Sint, 4) | (ScalarKind::AbstractInt, _) => Scalar::I32,
        (ScalarKind::Float, 4) | (ScalarKind::AbstractFloat, _) => Scalar::F32,
        (ScalarKind::Float, 2) => Scalar::F16,
        _ => return None,
    })
}

/// The kind of a scalar, an atomic, or a vector's or matrix's components.
pub fn component(ty: &TypeInner) -> Scalar {
    let of_type = if let TypeInner::Atomic(scalar) = *ty { Some(scalar) } else { ty.scalar() };
    of_type.and_then(scalar).unwrap_or(Scalar::U32)
}

impl<'a> Types<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut types = Self { module, lengths: Vec::new() };
        for (_, ty) in module.types.iter() {
            types.lengths.push(types.length(&ty.inner));
        }
        types
    }

    pub fn get(&self, handle: Handle<naga::Type>) -> &'a TypeInner {
        &self.module.types[handle].inner
    }

    /// How many scalars it has. It saturates.
    pub fn length(&self, ty: &TypeInner) -> u32 {
        match *ty {
            TypeInner::Vector { size, .. } => size.into(),
            TypeInner::Matrix { columns, rows, .. } => u32::from(columns) * u32::from(rows),
            TypeInner::Array { base, size, .. } => {
                self.lengths[base.index()].saturating_mul(self.count(size).unwrap_or(0))
            }
            TypeInner::Struct { ref members, .. } => {
                members.iter().fold(0, |sum, member| sum.saturating_add(self.lengths[member.ty.index()]))
            }
            _ => 1,
        }
    }

    fn count(&self, size: naga::ArraySize) -> Option<u32> {
        match size.resolve(self.module.to_ctx()) {
            Ok(IndexableLength::Known(count)) => Some(count),
            _ => None,
        }
    }

    pub fn size(&self, ty: &TypeInner, layout: Layout) -> u32 {
        match layout {
            Layout::Host => ty.try_size(self.module.to_ctx()).unwrap_or(u32::MAX),
            Layout::Packed(unit) => unit.saturating_mul(self.length(ty)),
        }
    }

    /// What a pointer points to. Any other type is itself.
    pub fn pointee(&self, ty: &'a TypeInner) -> Cow<'a, TypeInner> {
        match *ty {
            TypeInner::Pointer { base, .. } => Cow::Borrowed(self.get(base)),
            TypeInner::ValuePointer { size: Some(size), scalar, .. } => {
                Cow::Owned(TypeInner::Vector { size, scalar })
            }
            TypeInner::ValuePointer { scalar, .. } => Cow::Owned(TypeInner::Scalar(scalar)),
            _ => Cow::Borrowed(ty),
        }
    }

    /// `None` unless it is a vector, a matrix or an array.
    pub fn elements(&self, ty: &TypeInner, layout: Layout) -> Option<Elements<'a>> {
        let (ty, host_stride, count) = match *ty {
            TypeInner::Vector { size, scalar } => {
                (Cow::Owned(TypeInner::Scalar(scalar)), scalar.width.into(), Some(size.into()))
            }
            TypeInner::Matrix { columns, rows, scalar } => {
                let stride = u32::from(rows).next_power_of_two() * u32::from(scalar.width);
                (Cow::Owned(TypeInner::Vector { size: rows, scalar }), stride, Some(columns.into()))
            }
            TypeInner::Array { base, size, stride } => {
                (Cow::Borrowed(self.get(base)), stride, self.count(size))
            }
            _ => return None,
        };
        let stride = if layout == Layout::Host { host_stride } else { self.size(&ty, layout) };
        Some(Elements { ty, stride, count })
    }

    /// A struct's members. Other types have none.
    pub fn members(&self, ty: &TypeInner, layout: Layout) -> Vec<Part<'a>> {
        let TypeInner::Struct { members, .. } = ty else { return Vec::new() };
        let mut packed = 0u32;
        let part = |member: &naga::StructMember| {
            let (ty, start) = (self.get(member.ty), packed);
            packed = packed.saturating_add(self.size(ty, layout));
            Part { ty: Cow::Borrowed(ty), offset: if layout == Layout::Host { member.offset } else { start } }
        };
        members.iter().map(part).collect()
    }

    /// The offset and kind of each scalar.
    pub fn scalars(&self, ty: &TypeInner, layout: Layout) -> Vec<(u32, Scalar)> {
        let mut scalars = Vec::new();
        self.collect_scalars(ty, layout, 0, &mut scalars);
        scalars
    }

    fn collect_scalars(&self, ty: &TypeInner, layout: Layout, start: u32, scalars: &mut Vec<(u32, Scalar)>) {
        if let Some(Elements { ty, stride, count }) = self.elements(ty, layout) {
            (0..count.unwrap_or(0))
                .for_each(|index| self.collect_scalars(&ty, layout, start + index * stride, scalars));
        } else if let TypeInner::Struct { .. } = ty {
            for Part { ty, offset } in self.members(ty, layout) {
                self.collect_scalars(&ty, layout, start + offset, scalars);
            }
        } else {
            scalars.push((start, component(ty)));
        }
    }

    /// For views, with four bytes for each scalar.
    pub fn describe(&self, ty: &TypeInner) -> Type {
        let (layout, mut name) = (Layout::Packed(4), String::new());
        let scalar = Some(component(ty)).filter(|&scalar| scalar != Scalar::F16).unwrap_or(Scalar::F32);
        let shape = match (ty, self.elements(ty, layout)) {
            (&TypeInner::Vector { size, .. }, _) => Shape::Vector { scalar, length: size.into() },
            (&TypeInner::Matrix { columns, rows, .. }, Some(Elements { stride, .. })) => {
                Shape::Matrix { scalar, columns: columns.into(), rows: rows.into(), stride }
            }
            (_, Some(Elements { ty, stride, count })) => {
                Shape::Array { element: Box::new(self.describe(&ty)), length: count, stride }
            }
            (TypeInner::Struct { members, .. }, _) => {
                let field = |(member, Part { ty, offset }): (&naga::StructMember, Part)| Field {
                    name: member.name.clone().unwrap_or_default(),
                    offset,
                    ty: self.describe(&ty),
                };
                Shape::Struct(members.iter().zip(self.members(ty, layout)).map(field).collect())
            }
            _ => Shape::Scalar(scalar),
        };
        // A struct's name is not in its `TypeInner`, but in the entry that holds it.
        match self.module.types.iter().find(|(_, known)| std::ptr::eq(&known.inner, ty)) {
            Some((handle, _)) => name = self.module.to_ctx().type_to_string(handle),
            None => self.module.to_ctx().write_type_inner(ty, &mut name).unwrap_or_default(),
        }
        Type { name, size: self.size(ty, layout).into(), shape }
    }
}

//! Sizes and offsets: Direct3D's tight ones for buffers, and WGSL's own for everything else.

use threadlens_plan::{self as plan, Shape};

use crate::types::{Scalar, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    /// A structured buffer: no padding at all.
    Tight,
    /// WGSL's for a variable or a storage buffer.
    Natural,
    /// WGSL's for a uniform. Values are set by name, so nothing needs Direct3D's offsets here.
    Uniform,
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u32,
    pub align: u32,
}

impl Rules {
    pub fn layout(self, ty: &Type) -> Layout {
        match ty {
            _ if self == Self::Tight => Layout { size: 4 * ty.scalar_count(), align: 4 },
            Type::Vector(_, length) => {
                Layout { size: 4 * u32::from(*length), align: 4 * u32::from(*length).next_power_of_two() }
            }
            Type::Struct(structure) => self.place(structure.fields.iter().map(|field| &field.ty)).1,
            _ => {
                let element = self.as_element(&ty.part(0));
                Layout { size: element.size * ty.part_count(), ..element }
            }
        }
    }

    fn least_align(self) -> u32 {
        if self == Self::Uniform { 16 } else { 4 }
    }

    fn as_element(self, ty: &Type) -> Layout {
        let own = self.layout(ty);
        let align = own.align.max(self.least_align());
        Layout { size: own.size.next_multiple_of(align), align }
    }

    pub fn stride(self, element: &Type) -> u32 {
        self.as_element(element).size
    }

    /// The offsets of a struct's fields, and its own layout.
    pub fn place<'t>(self, fields: impl Iterator<Item = &'t Type>) -> (Vec<u32>, Layout) {
        let (mut end, mut align) = (0u32, self.least_align());
        let offsets = fields.map(|field| {
            let layout = self.layout(field);
            // Only a block of uniforms can grow this far, and the plan refuses it.
            let offset = end.min(1 << 30).next_multiple_of(layout.align);
            (end, align) = (offset + layout.size, align.max(layout.align));
            offset
        });
        (offsets.collect(), Layout { size: end.next_multiple_of(align), align })
    }

    /// The type as views and settings see it. `base` is the user's name for the innermost type.
    pub fn describe(self, ty: &Type, base: &str, is_row_major: bool) -> plan::Type {
        let shape = match ty {
            Type::Vector(scalar, 1) => Shape::Scalar(stored_scalar(*scalar)),
            &Type::Vector(scalar, length) => Shape::Vector { scalar: stored_scalar(scalar), length },
            &Type::Matrix(scalar, rows, columns) => {
                let (count, length) =
                    if is_row_major || self != Self::Tight { (rows, columns) } else { (columns, rows) };
                let stride = self.stride(&Type::Vector(scalar, length));
                Shape::Matrix { scalar: stored_scalar(scalar), columns: count, rows: length, stride }
            }
            Type::Struct(structure) => {
                let offsets = self.place(structure.fields.iter().map(|field| &field.ty)).0;
                let fields = structure.fields.iter().zip(offsets).map(|(field, offset)| plan::Field {
                    name: field.name.clone(),
                    offset,
                    ty: self.describe(&field.ty, &field.type_name, field.is_row_major),
                });
                Shape::Struct(fields.collect())
            }
            _ => Shape::Array {
                element: Box::new(self.describe(&ty.part(0), base, is_row_major)),
                length: Some(ty.part_count()),
                stride: self.stride(&ty.part(0)),
            },
        };
        plan::Type { name: ty.spell(base), size: self.layout(ty).size.into(), shape }
    }
}

fn stored_scalar(scalar: Scalar) -> plan::Scalar {
    match scalar {
        Scalar::Bool => plan::Scalar::Bool,
        Scalar::Int => plan::Scalar::I32,
        Scalar::Uint => plan::Scalar::U32,
        Scalar::Float => plan::Scalar::F32,
    }
}

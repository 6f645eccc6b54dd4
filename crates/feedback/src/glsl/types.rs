//! GLSL's types, laid out tightly as in vertex buffers, or by `std140` as in uniform blocks.

use threadlens_plan::{Dimension, Field, SampleKind, Scalar, Shape, Type};

/// A scalar, vector or matrix, by its name.
pub fn numeric(name: &str) -> Option<Type> {
    let digit = |text: &str| text.parse::<u8>().ok().filter(|length| (2..=4).contains(length));
    let shape = match (name, name.split_once("vec"), name.strip_prefix("mat")) {
        ("float", ..) => Shape::Scalar(Scalar::F32),
        ("int", ..) => Shape::Scalar(Scalar::I32),
        ("uint", ..) => Shape::Scalar(Scalar::U32),
        ("bool", ..) => Shape::Scalar(Scalar::Bool),
        (_, Some((prefix, length)), _) => {
            let scalars = [("", Scalar::F32), ("i", Scalar::I32), ("u", Scalar::U32), ("b", Scalar::Bool)];
            Shape::Vector {
                scalar: scalars.iter().find(|(known, _)| *known == prefix)?.1,
                length: digit(length)?,
            }
        }
        (_, _, Some(sides)) => {
            let (columns, rows) = sides.split_once('x').unwrap_or((sides, sides));
            let (columns, rows) = (digit(columns)?, digit(rows)?);
            Shape::Matrix { scalar: Scalar::F32, columns, rows, stride: 4 * u32::from(rows) }
        }
        _ => return None,
    };
    let ty = Type { name: name.to_owned(), size: 0, shape };
    Some(Type { size: 4 * ty.scalar_count(), ..ty })
}

pub fn sampler(name: &str) -> Option<(Dimension, SampleKind)> {
    let (prefix, suffix) = name.split_once("sampler")?;
    let kinds = [("", SampleKind::Float), ("i", SampleKind::Sint), ("u", SampleKind::Uint)];
    let dimensions = [
        ("2D", Dimension::D2),
        ("3D", Dimension::D3),
        ("2DArray", Dimension::D2Array),
        ("Cube", Dimension::Cube),
    ];
    let (_, dimension) = dimensions.into_iter().find(|&(known, _)| known == suffix)?;
    Some((dimension, kinds.into_iter().find(|&(known, _)| known == prefix)?.1))
}

/// With no `length`, the plan gives it one.
pub fn array_of(element: Type, length: Option<u32>) -> Type {
    strided(element.size as u32, element, length)
}

pub fn strided(stride: u32, element: Type, length: Option<u32>) -> Type {
    Type {
        name: format!("{}[{}]", element.name, length.map(|length| length.to_string()).unwrap_or_default()),
        size: u64::from(stride) * u64::from(length.unwrap_or(0)),
        shape: Shape::Array { element: Box::new(element), length, stride },
    }
}

pub fn packed_struct(name: &str, members: impl IntoIterator<Item = (String, Type)>) -> Type {
    lay_out(name, members.into_iter().map(|(name, ty)| (name, (ty, 4))), 4)
}

/// Each member comes with whether its matrices are `row_major`.
pub fn std140_struct(name: &str, members: impl IntoIterator<Item = (String, Type, bool)>) -> Type {
    lay_out(name, members.into_iter().map(|(name, ty, is_row_major)| (name, std140(ty, is_row_major))), 16)
}

fn lay_out(name: &str, members: impl Iterator<Item = (String, (Type, u64))>, alignment: u64) -> Type {
    let mut end = 0u64;
    let place = |(name, (ty, alignment)): (String, (Type, u64))| {
        let offset = end.next_multiple_of(alignment);
        end = offset + ty.size;
        Field { name, offset: offset as u32, ty }
    };
    let shape = Shape::Struct(members.map(place).collect());
    Type { name: name.to_owned(), size: end.next_multiple_of(alignment), shape }
}

/// The type with its alignment. A `row_major` matrix is described as it lies in memory: row by row.
fn std140(ty: Type, is_row_major: bool) -> (Type, u64) {
    match ty.shape {
        Shape::Scalar(_) => (ty, 4),
        Shape::Vector { length, .. } => (ty, 4 * u64::from(length).next_power_of_two()),
        Shape::Matrix { scalar, columns, rows, .. } => {
            let (columns, rows) = if is_row_major { (rows, columns) } else { (columns, rows) };
            let shape = Shape::Matrix { scalar, columns, rows, stride: 16 };
            (Type { size: 16 * u64::from(columns), shape, ..ty }, 16)
        }
        Shape::Array { element, length, .. } => {
            let (element, _) = std140(*element, is_row_major);
            (strided(element.size.next_multiple_of(16) as u32, element, length), 16)
        }
        Shape::Struct(fields) => (
            std140_struct(&ty.name, fields.into_iter().map(|field| (field.name, field.ty, is_row_major))),
            16,
        ),
    }
}

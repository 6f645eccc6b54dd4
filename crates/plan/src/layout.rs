//! The types of buffers and uniforms, as the user wrote them and as they lie in memory.

use half::f16;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    /// Stored as a `u32`.
    Bool,
    U32,
    I32,
    F32,
    F16,
}

impl Scalar {
    pub fn size(self) -> usize {
        if self == Self::F16 { 2 } else { 4 }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F16)
    }

    /// Reads the scalar at the start of `bytes`. An `f64` holds every kind exactly.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> f64 {
        let word = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        match self {
            Self::Bool | Self::U32 => u32::from_le_bytes(word()).into(),
            Self::I32 => i32::from_le_bytes(word()).into(),
            Self::F32 => f32::from_le_bytes(word()).into(),
            Self::F16 => f16::from_le_bytes([bytes[0], bytes[1]]).into(),
        }
    }

    /// Writes at the start of `bytes`. Integers round towards zero and saturate.
    #[inline]
    pub fn write(self, value: f64, bytes: &mut [u8]) {
        let word = match self {
            Self::Bool => u32::from(value != 0.0).to_le_bytes(),
            Self::U32 => (value as u32).to_le_bytes(),
            Self::I32 => (value as i32).to_le_bytes(),
            Self::F32 => (value as f32).to_le_bytes(),
            Self::F16 => return bytes[..2].copy_from_slice(&f16::from_f64(value).to_le_bytes()),
        };
        bytes[..4].copy_from_slice(&word);
    }

    /// Why this scalar cannot hold `value`, if it cannot.
    pub fn refusal(self, value: f64) -> Option<&'static str> {
        let whole_within = |low: f64, high: f64| value.fract() == 0.0 && (low..=high).contains(&value);
        let (fits, holds) = match self {
            Self::Bool => (whole_within(0.0, 1.0), "only 0 or 1"),
            Self::U32 => (whole_within(0.0, u32::MAX.into()), "whole numbers from 0 to 4,294,967,295"),
            Self::I32 => {
                (whole_within(i32::MIN.into(), i32::MAX.into()), "whole numbers within ±2,147,483,647")
            }
            Self::F32 => ((value as f32).is_finite(), "numbers within ±3.4e38"),
            Self::F16 => (f16::from_f64(value).is_finite(), "numbers within ±65,504"),
        };
        (!fits).then_some(holds)
    }

    /// The shortest text that reads back as the same value of this type.
    pub fn spell(self, value: f64) -> String {
        if self.is_float() { format!("{:?}", value as f32) } else { value.to_string() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Type {
    /// As the user's language spells it.
    pub name: String,
    /// In bytes. A runtime array counts as empty until [`Type::with_length`] sizes it.
    pub size: u64,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// Atomics too.
    Scalar(Scalar),
    Vector {
        scalar: Scalar,
        length: u8,
    },
    /// `columns` vectors of `rows` scalars each, `stride` bytes apart.
    Matrix {
        scalar: Scalar,
        columns: u8,
        rows: u8,
        stride: u32,
    },
    Array {
        element: Box<Type>,
        length: Option<u32>,
        stride: u32,
    },
    Struct(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub ty: Type,
}

/// An array somewhere within a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArrayAt<'a> {
    pub offset: u64,
    pub stride: u32,
    pub length: u32,
    pub element: &'a Type,
}

impl Type {
    pub fn has_runtime_length(&self) -> bool {
        match &self.shape {
            Shape::Array { length, .. } => length.is_none(),
            Shape::Struct(fields) => fields.last().is_some_and(|last| last.ty.has_runtime_length()),
            _ => false,
        }
    }

    /// This type with its runtime array, if it has one, given a length.
    pub fn with_length(&self, runtime_length: u32) -> Type {
        let mut sized = self.clone();
        match &mut sized.shape {
            Shape::Array { length: length @ None, stride, .. } => {
                *length = Some(runtime_length);
                sized.size = u64::from(runtime_length) * u64::from(*stride);
            }
            Shape::Struct(fields) => {
                if let Some(last) = fields.last_mut().filter(|last| last.ty.has_runtime_length()) {
                    last.ty = last.ty.with_length(runtime_length);
                    sized.size = u64::from(last.offset) + last.ty.size;
                }
            }
            _ => {}
        }
        sized
    }

    /// The longest array in this type. A type with none is an array of one.
    pub fn elements(&self) -> ArrayAt<'_> {
        self.longest_array().unwrap_or(ArrayAt {
            offset: 0,
            stride: self.size as u32,
            length: 1,
            element: self,
        })
    }

    pub fn longest_array(&self) -> Option<ArrayAt<'_>> {
        match &self.shape {
            Shape::Array { element, length, stride } => {
                Some(ArrayAt { offset: 0, stride: *stride, length: length.unwrap_or(0), element })
            }
            Shape::Struct(fields) => fields
                .iter()
                .filter_map(|field| {
                    let array = field.ty.longest_array()?;
                    Some(ArrayAt { offset: array.offset + u64::from(field.offset), ..array })
                })
                .max_by_key(|array| array.length),
            _ => None,
        }
    }

    /// The offset and type of a part such as `lights[2].colour.x`. The empty path is the whole.
    pub fn find(&self, path: &str) -> Option<(u64, Type)> {
        let Some((step, rest)) = first_step(path) else { return Some((0, self.clone())) };
        let lane = |scalar: Scalar| Type {
            name: self.name.clone(),
            size: scalar.size() as u64,
            shape: Shape::Scalar(scalar),
        };
        let (offset, (within, part)) = match &self.shape {
            Shape::Struct(fields) => {
                let field = fields.iter().find(|field| field.name == step)?;
                (field.offset.into(), field.ty.find(rest)?)
            }
            Shape::Array { element, length, stride } => {
                let index = step.parse::<u32>().ok().filter(|&index| Some(index) < *length)?;
                (u64::from(index) * u64::from(*stride), element.find(rest)?)
            }
            Shape::Vector { scalar, length } => {
                let index =
                    ["x", "y", "z", "w"][..usize::from(*length)].iter().position(|&name| name == step)?;
                ((index * scalar.size()) as u64, lane(*scalar).find(rest)?)
            }
            Shape::Scalar(_) | Shape::Matrix { .. } => return None,
        };
        Some((offset + within, part))
    }

    /// The part that `path` names in every element of the arrays on the way, such as `vel` in
    /// `array<Particle>`: this type with everything else left out.
    pub fn select(&self, path: &str) -> Option<Type> {
        let Some((step, rest)) = first_step(path) else { return Some(self.clone()) };
        let shape = match &self.shape {
            Shape::Struct(fields) => {
                let field = fields.iter().find(|field| field.name == step)?;
                Shape::Struct(vec![Field { ty: field.ty.select(rest)?, ..field.clone() }])
            }
            Shape::Array { element, length, stride } => {
                Shape::Array { element: Box::new(element.select(path)?), length: *length, stride: *stride }
            }
            _ => return None,
        };
        Some(Type { name: self.name.clone(), size: self.size, shape })
    }

    pub fn scalar_count(&self) -> u64 {
        match &self.shape {
            Shape::Scalar(_) => 1,
            Shape::Vector { length, .. } => (*length).into(),
            Shape::Matrix { columns, rows, .. } => (columns * rows).into(),
            Shape::Array { element, length, .. } => element.scalar_count() * u64::from(length.unwrap_or(0)),
            Shape::Struct(fields) => fields.iter().map(|field| field.ty.scalar_count()).sum(),
        }
    }

    /// Calls `visit` with each scalar's offset and kind, in order, skipping padding.
    pub fn for_each_scalar(&self, base: usize, visit: &mut impl FnMut(usize, Scalar)) {
        let mut vector = |start: usize, scalar: Scalar, length: u8| {
            (0..usize::from(length)).for_each(|lane| visit(start + lane * scalar.size(), scalar));
        };
        match &self.shape {
            Shape::Scalar(scalar) => vector(base, *scalar, 1),
            Shape::Vector { scalar, length } => vector(base, *scalar, *length),
            Shape::Matrix { scalar, columns, rows, stride } => {
                (0..usize::from(*columns))
                    .for_each(|column| vector(base + column * *stride as usize, *scalar, *rows));
            }
            Shape::Array { element, length, stride } => {
                let starts = (0..length.unwrap_or(0) as usize).map(|index| base + index * *stride as usize);
                match element.shape {
                    Shape::Scalar(scalar) => starts.for_each(|start| visit(start, scalar)),
                    _ => starts.for_each(|start| element.for_each_scalar(start, visit)),
                }
            }
            Shape::Struct(fields) => {
                fields.iter().for_each(|field| field.ty.for_each_scalar(base + field.offset as usize, visit));
            }
        }
    }

    /// Each scalar's offset and kind. For small types: it allocates.
    pub fn scalars(&self) -> Vec<(usize, Scalar)> {
        let mut scalars = Vec::new();
        self.for_each_scalar(0, &mut |offset, scalar| scalars.push((offset, scalar)));
        scalars
    }

    /// The kinds of scalar that occur in this type.
    pub fn scalar_kinds(&self) -> Vec<Scalar> {
        match &self.shape {
            Shape::Scalar(scalar) | Shape::Vector { scalar, .. } | Shape::Matrix { scalar, .. } => {
                vec![*scalar]
            }
            Shape::Array { element, .. } => element.scalar_kinds(),
            Shape::Struct(fields) => fields.iter().flat_map(|field| field.ty.scalar_kinds()).collect(),
        }
    }
}

/// Splits `a[2].b` into `a` and `[2].b`, and that into `2` and `].b`.
pub(crate) fn first_step(path: &str) -> Option<(&str, &str)> {
    const PUNCTUATION: [char; 3] = ['.', '[', ']'];
    let path = path.trim_start_matches(PUNCTUATION);
    (!path.is_empty()).then(|| path.split_at(path.find(PUNCTUATION).unwrap_or(path.len())))
}

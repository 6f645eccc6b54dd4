//! HLSL's types. `half` and the `min16` types are 32 bits wide, as on a desktop GPU.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use threadlens_plan::{Dimension, Span};

/// In the order of the usual conversions: two operands meet at the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Type {
    #[default]
    Void,
    /// A scalar is a vector of one.
    Vector(Scalar, u8),
    /// Rows, then columns.
    Matrix(Scalar, u8, u8),
    Array(Rc<Type>, u32),
    Struct(Rc<Struct>),
    Object(Rc<Object>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Struct {
    pub span: Span,
    pub name: String,
    pub fields: Vec<Field>,
    pub scalar_count: u32,
    /// Its fields, and those of the structs in it.
    pub member_count: u32,
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// How many scalars come before it.
    pub start: u32,
    /// Without array lengths.
    pub type_name: String,
    pub semantic: Option<String>,
    /// WGSL's word for `nointerpolation` or `noperspective`.
    pub interpolation: Option<&'static str>,
    pub is_row_major: bool,
    pub span: Span,
}

/// A buffer, texture or sampler.
#[derive(Debug, PartialEq, Eq)]
pub struct Object {
    pub name: &'static str,
    pub class: Class,
    pub element: Type,
    pub is_writable: bool,
}

impl Object {
    pub fn new(name: &'static str, class: Class, element: Type) -> Self {
        Self { name, class, element, is_writable: name.starts_with("RW") || class == Class::Append }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Buffer,
    Bytes,
    Append,
    Consume,
    Texture(Dimension),
    /// Direct3D 9's texture and sampler in one.
    Combined(Dimension),
    Sampler,
}

pub const OBJECTS: [(&str, Class); 24] = [
    ("StructuredBuffer", Class::Buffer),
    ("RWStructuredBuffer", Class::Buffer),
    ("Buffer", Class::Buffer),
    ("RWBuffer", Class::Buffer),
    ("ByteAddressBuffer", Class::Bytes),
    ("RWByteAddressBuffer", Class::Bytes),
    ("AppendStructuredBuffer", Class::Append),
    ("ConsumeStructuredBuffer", Class::Consume),
    ("Texture1D", Class::Texture(Dimension::D1)),
    ("Texture2D", Class::Texture(Dimension::D2)),
    ("Texture2DArray", Class::Texture(Dimension::D2Array)),
    ("Texture3D", Class::Texture(Dimension::D3)),
    ("TextureCube", Class::Texture(Dimension::Cube)),
    ("TextureCubeArray", Class::Texture(Dimension::CubeArray)),
    ("RWTexture1D", Class::Texture(Dimension::D1)),
    ("RWTexture2D", Class::Texture(Dimension::D2)),
    ("RWTexture2DArray", Class::Texture(Dimension::D2Array)),
    ("RWTexture3D", Class::Texture(Dimension::D3)),
    ("SamplerState", Class::Sampler),
    ("sampler", Class::Sampler),
    ("sampler2D", Class::Combined(Dimension::D2)),
    ("sampler2D_float", Class::Combined(Dimension::D2)),
    ("sampler3D", Class::Combined(Dimension::D3)),
    ("samplerCUBE", Class::Combined(Dimension::Cube)),
];

/// `None` marks a width that WebGPU lacks.
pub const SCALARS: [(&str, Option<Scalar>); 22] = [
    ("float", Some(Scalar::Float)),
    ("int", Some(Scalar::Int)),
    ("uint", Some(Scalar::Uint)),
    ("bool", Some(Scalar::Bool)),
    ("half", Some(Scalar::Float)),
    ("fixed", Some(Scalar::Float)),
    ("dword", Some(Scalar::Uint)),
    ("min16float", Some(Scalar::Float)),
    ("min10float", Some(Scalar::Float)),
    ("min16int", Some(Scalar::Int)),
    ("min12int", Some(Scalar::Int)),
    ("min16uint", Some(Scalar::Uint)),
    ("float32_t", Some(Scalar::Float)),
    ("int32_t", Some(Scalar::Int)),
    ("uint32_t", Some(Scalar::Uint)),
    ("double", None),
    ("float64_t", None),
    ("int64_t", None),
    ("uint64_t", None),
    ("float16_t", None),
    ("int16_t", None),
    ("uint16_t", None),
];

pub const UNSUPPORTED_OBJECTS: [&str; 8] = [
    "Texture1DArray",
    "RWTexture1DArray",
    "Texture2DMS",
    "Texture2DMSArray",
    "SamplerComparisonState",
    "RaytracingAccelerationStructure",
    "RayQuery",
    "TextureBuffer",
];

/// The type that a name such as `half3x2` spells. The inner `None` is a width that WebGPU lacks.
pub fn numeric(name: &str) -> Option<Option<Type>> {
    let (base, rows, columns) = match *name.as_bytes() {
        [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            (&name[..name.len() - 3], Some(rows - b'0'), columns - b'0')
        }
        [.., length @ b'1'..=b'4'] => (&name[..name.len() - 1], None, length - b'0'),
        _ => (name, None, 1),
    };
    let &(_, scalar) = SCALARS.iter().find(|(known, _)| *known == base)?;
    Some(
        scalar.map(|scalar| {
            rows.map_or(Type::Vector(scalar, columns), |rows| Type::Matrix(scalar, rows, columns))
        }),
    )
}

pub fn is_built_in(name: &str) -> bool {
    numeric(name).is_some()
        || matches!(name, "void" | "vector" | "matrix" | "ConstantBuffer")
        || OBJECTS.iter().any(|(known, _)| *known == name)
        || UNSUPPORTED_OBJECTS.contains(&name)
}

impl Type {
    pub const BOOL: Self = Self::Vector(Scalar::Bool, 1);
    pub const INT: Self = Self::Vector(Scalar::Int, 1);
    pub const UINT: Self = Self::Vector(Scalar::Uint, 1);
    pub const FLOAT: Self = Self::Vector(Scalar::Float, 1);

    /// The kind of number in a scalar, vector or matrix.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Self::Vector(scalar, _) | Self::Matrix(scalar, ..) => Some(scalar),
            _ => None,
        }
    }

    pub fn with_scalar(&self, scalar: Scalar) -> Self {
        match *self {
            Self::Vector(_, length) => Self::Vector(scalar, length),
            Self::Matrix(_, rows, columns) => Self::Matrix(scalar, rows, columns),
            _ => self.clone(),
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Vector(_, 1))
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self, Self::Matrix(..))
    }

    /// Whether WGSL has a matrix type for it. The others become arrays of rows.
    pub fn is_native_matrix(&self) -> bool {
        matches!(self, Self::Matrix(Scalar::Float, 2.., 2..))
    }

    pub fn object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn scalar_count(&self) -> u32 {
        match self {
            Self::Void | Self::Object(_) => 0,
            Self::Vector(_, length) => (*length).into(),
            Self::Matrix(_, rows, columns) => (rows * columns).into(),
            Self::Array(element, length) => element.scalar_count().saturating_mul(*length),
            Self::Struct(structure) => structure.scalar_count,
        }
    }

    /// Structs and arrays within one another.
    pub fn depth(&self) -> u32 {
        match self {
            Self::Array(element, _) => element.depth() + 1,
            Self::Struct(structure) => structure.depth,
            _ => 0,
        }
    }

    pub fn member_count(&self) -> u32 {
        if let Self::Struct(structure) = self.innermost() { structure.member_count } else { 0 }
    }

    /// What is left when all array lengths are taken off.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    /// How many lanes, rows, elements or fields it has.
    pub fn part_count(&self) -> u32 {
        match self {
            Self::Void | Self::Object(_) => 0,
            Self::Vector(_, count) | Self::Matrix(_, count, _) => (*count).into(),
            Self::Array(_, length) => *length,
            Self::Struct(structure) => structure.fields.len() as u32,
        }
    }

    pub fn part(&self, index: u32) -> Self {
        match self {
            Self::Void => Self::Void,
            Self::Vector(scalar, _) => Self::Vector(*scalar, 1),
            Self::Matrix(scalar, _, columns) => Self::Vector(*scalar, *columns),
            Self::Array(element, _) => (**element).clone(),
            Self::Struct(structure) => structure.fields[index as usize].ty.clone(),
            Self::Object(object) => object.element.clone(),
        }
    }

    /// How many scalars come before a part.
    pub fn part_start(&self, index: u32) -> u32 {
        match self {
            Self::Struct(structure) => structure.fields[index as usize].start,
            _ => self.part(0).scalar_count() * index,
        }
    }

    /// Its name, where the user called the innermost type `base`.
    pub fn spell(&self, base: &str) -> String {
        let (mut name, mut rest) = (base.to_owned(), self);
        while let Self::Array(element, length) = rest {
            name += &format!("[{length}]");
            rest = element;
        }
        name
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Float => "float",
        })
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Vector(scalar, 1) => scalar.fmt(f),
            Self::Vector(scalar, length) => write!(f, "{scalar}{length}"),
            Self::Matrix(scalar, rows, columns) => write!(f, "{scalar}{rows}x{columns}"),
            Self::Array(..) => f.write_str(&self.spell(&self.innermost().to_string())),
            Self::Struct(structure) => f.write_str(&structure.name),
            Self::Object(object) => match object.class {
                Class::Bytes | Class::Sampler | Class::Combined(_) => f.write_str(object.name),
                _ => write!(f, "{}<{}>", object.name, object.element),
            },
        }
    }
}

/// How many numbers address a texel within a layer, and whether a layer's number follows them.
pub fn coordinates(dimension: Dimension) -> (u8, bool) {
    match dimension {
        Dimension::D1 => (1, false),
        Dimension::D2 => (2, false),
        Dimension::D2Array => (2, true),
        Dimension::D3 | Dimension::Cube => (3, false),
        Dimension::CubeArray => (3, true),
    }
}

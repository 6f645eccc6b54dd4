//! How a plan's data is handed to OpenGL. The engine does it, and exported code says it.

use std::ops::Range;

use threadlens_plan::sketch::{CaptureMode, Filter, Primitive, Sampler, Wrap};
use threadlens_plan::{Dimension, Form, Format, Plan, ResourceId, Scalar, Shape, Stream, Texture, Type};
use web_sys::WebGl2RenderingContext as Gl;

/// One of OpenGL's enumerants.
#[derive(Clone, Copy, PartialEq)]
pub struct Constant {
    pub value: u32,
    /// Without `GL_`.
    pub name: &'static str,
}

macro_rules! constant {
    ($name:ident) => {
        Constant { value: Gl::$name, name: stringify!($name) }
    };
}

pub fn primitive(primitive: Primitive) -> Constant {
    [constant!(POINTS), constant!(LINES), constant!(TRIANGLES)][primitive as usize]
}

pub fn capture_mode(mode: CaptureMode) -> Constant {
    match mode {
        CaptureMode::Separate => constant!(SEPARATE_ATTRIBS),
        CaptureMode::Interleaved => constant!(INTERLEAVED_ATTRIBS),
    }
}

pub fn scalar_type(scalar: Scalar) -> Constant {
    match scalar {
        Scalar::F32 | Scalar::F16 => constant!(FLOAT),
        Scalar::I32 | Scalar::Bool => constant!(INT),
        Scalar::U32 => constant!(UNSIGNED_INT),
    }
}

/// A scalar, vector or matrix as its scalar, columns and rows.
pub fn dimensions(ty: &Type) -> Option<(Scalar, u8, u8)> {
    match ty.shape {
        Shape::Scalar(scalar) => Some((scalar, 1, 1)),
        Shape::Vector { scalar, length } => Some((scalar, 1, length)),
        Shape::Matrix { scalar, columns, rows, .. } => Some((scalar, columns, rows)),
        Shape::Array { .. } | Shape::Struct(_) => None,
    }
}

/// One attribute location. A matrix takes one for each column.
pub struct Pointer {
    pub column: u32,
    pub scalar: Scalar,
    pub length: u8,
    pub offset: u32,
}

pub fn pointers(attribute: &Stream) -> impl Iterator<Item = Pointer> {
    dimensions(&attribute.ty).into_iter().flat_map(move |(scalar, columns, length)| {
        (0..columns.into()).map(move |column| Pointer {
            column,
            scalar,
            length,
            offset: attribute.offset + column * 4 * u32::from(length),
        })
    })
}

/// What one `uniform*` call sets: a scalar, vector or matrix, or an array of them.
pub struct Leaf {
    /// Its name to the driver, such as `lights[1].colour`.
    pub path: String,
    pub bytes: Range<usize>,
    pub scalar: Scalar,
    pub columns: u8,
    pub rows: u8,
}

pub fn leaves(path: &str, ty: &Type, offset: usize) -> Vec<Leaf> {
    let element = if let Shape::Array { element, .. } = &ty.shape { element } else { ty };
    match (&ty.shape, dimensions(element)) {
        (_, Some((scalar, columns, rows))) => {
            vec![Leaf {
                path: path.to_owned(),
                bytes: offset..offset + ty.size as usize,
                scalar,
                columns,
                rows,
            }]
        }
        (Shape::Struct(fields), _) => (fields.iter())
            .flat_map(|field| {
                leaves(&format!("{path}.{}", field.name), &field.ty, offset + field.offset as usize)
            })
            .collect(),
        _ => (0..ty.elements().length as usize)
            .flat_map(|index| {
                leaves(&format!("{path}[{index}]"), element, offset + index * element.size as usize)
            })
            .collect(),
    }
}

/// A binding point of a uniform block. An array of blocks takes one for each element.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// Its name to the driver.
    pub name: String,
    pub resource: ResourceId,
    pub bytes: Range<u32>,
}

/// A sampled texture. Its position among [`units`] is its texture unit.
pub struct Unit<'a> {
    pub name: &'a str,
    pub resource: ResourceId,
    pub texture: &'a Texture,
    pub sampler: Sampler,
}

/// Each sampled texture is followed by a sampler of the same name.
pub fn units(plan: &Plan) -> impl Iterator<Item = Unit<'_>> {
    plan.resources.windows(2).enumerate().filter_map(|(resource, pair)| {
        match (&pair[0].form, &pair[1].form) {
            (Form::Texture(texture), &Form::Sampler(sampler)) => {
                Some(Unit { name: &pair[0].declared.name, resource, texture, sampler })
            }
            _ => None,
        }
    })
}

/// What one `texSubImage*` call fills: a mip level, or one face of it.
pub struct Image {
    pub target: Constant,
    pub level: u32,
    pub extent: [u32; 3],
    pub offset: u64,
}

impl Unit<'_> {
    pub fn target(&self) -> Constant {
        match self.texture.dimension {
            Dimension::D1 | Dimension::D2 => constant!(TEXTURE_2D),
            Dimension::D2Array => constant!(TEXTURE_2D_ARRAY),
            Dimension::D3 => constant!(TEXTURE_3D),
            Dimension::Cube | Dimension::CubeArray => constant!(TEXTURE_CUBE_MAP),
        }
    }

    /// Whether it takes the calls that end in `3D`.
    pub fn has_depth(&self) -> bool {
        matches!(self.texture.dimension, Dimension::D2Array | Dimension::D3)
    }

    pub fn images(&self) -> Vec<Image> {
        let faces = [
            constant!(TEXTURE_CUBE_MAP_POSITIVE_X),
            constant!(TEXTURE_CUBE_MAP_NEGATIVE_X),
            constant!(TEXTURE_CUBE_MAP_POSITIVE_Y),
            constant!(TEXTURE_CUBE_MAP_NEGATIVE_Y),
            constant!(TEXTURE_CUBE_MAP_POSITIVE_Z),
            constant!(TEXTURE_CUBE_MAP_NEGATIVE_Z),
        ];
        let targets = if self.texture.dimension == Dimension::Cube { &faces[..] } else { &[self.target()] };
        let image = |level: u32, (&target, face): (&Constant, u64)| {
            let bytes = self.texture.level_bytes(level);
            let offset = bytes.start + (bytes.end - bytes.start) / targets.len() as u64 * face;
            Image { target, level, extent: self.texture.level_extent(level), offset }
        };
        (0..self.texture.levels)
            .flat_map(|level| targets.iter().zip(0..).map(move |face| image(level, face)))
            .collect()
    }

    /// The pairs for `texParameteri`. A texture that cannot be filtered would read as black.
    pub fn parameters(&self, filters_f32: bool) -> [[Constant; 2]; 5] {
        let format = self.texture.format;
        let can_filter = format.kind().scalar().is_float() && (filters_f32 || format.channel_bits()[0] < 32);
        let (smaller, larger) = match (self.sampler.filter, can_filter) {
            (Filter::Linear, true) => (constant!(LINEAR), constant!(LINEAR)),
            (Filter::Trilinear, true) => (constant!(LINEAR_MIPMAP_LINEAR), constant!(LINEAR)),
            _ => (constant!(NEAREST_MIPMAP_NEAREST), constant!(NEAREST)),
        };
        let wrap = match self.sampler.wrap {
            Wrap::Clamp => constant!(CLAMP_TO_EDGE),
            Wrap::Repeat => constant!(REPEAT),
            Wrap::Mirror => constant!(MIRRORED_REPEAT),
        };
        [
            [constant!(TEXTURE_MIN_FILTER), smaller],
            [constant!(TEXTURE_MAG_FILTER), larger],
            [constant!(TEXTURE_WRAP_S), wrap],
            [constant!(TEXTURE_WRAP_T), wrap],
            [constant!(TEXTURE_WRAP_R), wrap],
        ]
    }
}

/// The internal format, the format and the type, where OpenGL ES 3 has them.
pub fn texel_format(format: Format) -> Option<[Constant; 3]> {
    macro_rules! formats {
        ($($ty:ident: $($variant:ident $internal:ident $layout:ident),*;)*) => {
            match format {
                $($(Format::$variant => Some([constant!($internal), constant!($layout), constant!($ty)]),)*)*
                _ => None,
            }
        };
    }
    formats! {
        UNSIGNED_BYTE: R8Unorm R8 RED, Rg8Unorm RG8 RG, Rgba8Unorm RGBA8 RGBA,
            R8Uint R8UI RED_INTEGER, Rg8Uint RG8UI RG_INTEGER, Rgba8Uint RGBA8UI RGBA_INTEGER;
        BYTE: R8Snorm R8_SNORM RED, Rg8Snorm RG8_SNORM RG, Rgba8Snorm RGBA8_SNORM RGBA,
            R8Sint R8I RED_INTEGER, Rg8Sint RG8I RG_INTEGER, Rgba8Sint RGBA8I RGBA_INTEGER;
        UNSIGNED_SHORT: R16Uint R16UI RED_INTEGER, Rg16Uint RG16UI RG_INTEGER, Rgba16Uint RGBA16UI RGBA_INTEGER;
        SHORT: R16Sint R16I RED_INTEGER, Rg16Sint RG16I RG_INTEGER, Rgba16Sint RGBA16I RGBA_INTEGER;
        HALF_FLOAT: R16Float R16F RED, Rg16Float RG16F RG, Rgba16Float RGBA16F RGBA;
        UNSIGNED_INT: R32Uint R32UI RED_INTEGER, Rg32Uint RG32UI RG_INTEGER, Rgba32Uint RGBA32UI RGBA_INTEGER;
        INT: R32Sint R32I RED_INTEGER, Rg32Sint RG32I RG_INTEGER, Rgba32Sint RGBA32I RGBA_INTEGER;
        FLOAT: R32Float R32F RED, Rg32Float RG32F RG, Rgba32Float RGBA32F RGBA;
    }
}

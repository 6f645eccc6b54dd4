//! How the values between a mesh shader and a pixel shader are matched: by semantic in HLSL, and by
//! location in WGSL.

use crate::ir::MeshShader;
use crate::types::{Field, Scalar, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Port {
    Vertex,
    Primitive,
    Pixel,
}

const POSITION: &str = "SV_POSITION0";

/// Each system value with WGSL's built-in, its type, and where it can stand.
const BUILT_INS: [(&str, &str, Type, &[Port]); 3] = [
    (POSITION, "position", Type::Vector(Scalar::Float, 4), &[Port::Vertex, Port::Pixel]),
    ("SV_CULLPRIMITIVE0", "cull_primitive", Type::BOOL, &[Port::Primitive]),
    ("SV_ISFRONTFACE0", "front_facing", Type::BOOL, &[Port::Pixel]),
];
/// A mesh shader has to write this one itself, so it travels as any other value.
const PRIMITIVE_ID: &str = "SV_PRIMITIVEID0";

/// `Color` and `COLOR0` are the same semantic.
pub fn normalised(semantic: &str) -> String {
    let index = if semantic.ends_with(|last: char| last.is_ascii_digit()) { "" } else { "0" };
    semantic.to_ascii_uppercase() + index
}

fn of(field: &Field) -> Option<String> {
    field.semantic.as_deref().map(normalised)
}

pub fn is_position(field: &Field) -> bool {
    of(field).is_some_and(|semantic| semantic == POSITION)
}

/// Gives the built-in that the field is, if any.
pub fn check(field: &Field, port: Port) -> Result<Option<&'static str>, String> {
    let Field { name, ty, .. } = field;
    let written = field
        .semantic
        .as_ref()
        .ok_or_else(|| format!("`{name}` needs a semantic, such as `: TEXCOORD0`."))?;
    let semantic = normalised(written);
    match BUILT_INS.iter().find(|(known, .., ports)| *known == semantic && ports.contains(&port)) {
        Some((_, built_in, wanted, _)) if ty == wanted => Ok(Some(built_in)),
        Some((_, _, wanted, _)) => Err(format!("`{written}` is a `{wanted}`, not a `{ty}`.")),
        None if semantic.starts_with("SV_") && semantic != PRIMITIVE_ID => {
            Err(format!("`{written}` is not supported here."))
        }
        None if matches!(ty, Type::Vector(scalar, _) if *scalar != Scalar::Bool) => Ok(None),
        None => Err(format!(
            "WebGPU passes only numbers and vectors of them between shaders, and `{name}` is a `{ty}`."
        )),
    }
}

/// The field's WGSL attributes, with a space after each.
pub fn attributes(shaders: &[MeshShader], field: &Field, port: Port) -> Result<String, String> {
    if let Some(built_in) = check(field, port)? {
        return Ok(format!("@builtin({built_in}) "));
    }
    let outputs = shaders.iter().flat_map(|shader| {
        let vertex = shader.vertex.fields.iter().map(|field| (field, Port::Vertex));
        vertex.chain(shader.primitive.fields.iter().map(|field| (field, Port::Primitive)))
    });
    let mut located = outputs.filter(|&(output, port)| check(output, port) == Ok(None)).enumerate();
    let (name, semantic) = (&field.name, field.semantic.as_deref().unwrap_or_default());
    let (location, (output, source)) = (located.find(|(_, (output, _))| of(output) == of(field)))
        .ok_or_else(|| {
            format!("The mesh shader has no output with the semantic `{semantic}`, which `{name}` asks for.")
        })?;
    if port == Port::Pixel && output.ty != field.ty {
        return Err(format!(
            "The mesh shader's `{semantic}` is a `{}`, but `{name}` is a `{}`.",
            output.ty, field.ty
        ));
    }
    let per_primitive = if source == Port::Primitive { "@per_primitive " } else { "" };
    let interpolation =
        if field.ty.scalar() == Some(Scalar::Float) { output.interpolation } else { Some("flat") };
    let interpolation = interpolation.map(|kind| format!("@interpolate({kind}) ")).unwrap_or_default();
    Ok(format!("{per_primitive}@location({location}) {interpolation}"))
}

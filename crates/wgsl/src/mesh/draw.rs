//! The vertex and fragment shaders that draw what the mesh groups have stored.
//!
//! Values that belong to a primitive reach the fragment shader through its first vertex, which is then
//! not shared with any other primitive.

use naga::{Binding, BuiltIn, Handle, Interpolation, Sampling, Scalar, StructMember, Type, TypeInner};
use threadlens_plan::Finding;
use threadlens_plan::mesh::{PALETTE, names_colour};
use threadlens_plan::sketch::Colouring;

use super::Result;
use super::records::{attributes, stored_name};
use super::shaders::{Shader, Shaders, members, name};

const OF_VERTEX: &str = "$drawn_groups[$slot].vertices[$corner]";
const OF_PRIMITIVE: &str = "$drawn_groups[$slot].primitives[$primitive]";

/// A value on its way from the vertex shader to the fragment shader.
struct Varying {
    ty: String,
    interpolation: String,
    value: String,
}

pub(super) struct Draw<'a> {
    shaders: &'a Shaders<'a>,
    varyings: Vec<Varying>,
    /// The fragment shader's further parameters.
    builtins: String,
    /// What follows `->` in its signature, and the value that it returns.
    result: String,
    colour: String,
}

impl<'a> Draw<'a> {
    pub fn new(shaders: &'a Shaders<'a>) -> Result<Self> {
        let result = "@location(0) vec4f".to_owned();
        let mut draw =
            Self { shaders, varyings: Vec::new(), builtins: String::new(), result, colour: String::new() };
        draw.colour = match shaders.fragment {
            Some(fragment) => draw.call(fragment)?,
            None => format!("vec4({}.rgb, 1)", draw.default_colour()),
        };
        Ok(draw)
    }

    pub fn needs_primitives(&self) -> bool {
        self.varyings.iter().any(|varying| varying.value.contains("$primitive"))
    }

    fn pass_on(&mut self, ty: String, interpolation: &str, value: String) -> String {
        self.varyings.push(Varying { ty, interpolation: interpolation.to_owned(), value });
        format!("$in.value{}", self.varyings.len() - 1)
    }

    /// The first output that is `wanted`, a primitive's before a vertex's.
    fn output(&mut self, wanted: impl Fn(&StructMember) -> bool) -> Option<String> {
        let Shaders { module, vertex, primitive, .. } = *self.shaders;
        let (member, record, interpolation) = match attributes(primitive).find(|member| wanted(member)) {
            Some(member) => (member, OF_PRIMITIVE, "flat".to_owned()),
            None => attributes(vertex)
                .find(|member| wanted(member))
                .map(|member| (member, OF_VERTEX, interpolation(member)))?,
        };
        Some(self.pass_on(
            stored_name(module, member.ty),
            &interpolation,
            format!("{record}.{}", name(member)),
        ))
    }

    fn default_colour(&mut self) -> String {
        let module = self.shaders.module;
        let is_colour = |member: &StructMember| {
            let inner = &module.types[member.ty].inner;
            names_colour(name(member))
                && matches!(*inner, TypeInner::Vector { size, scalar: Scalar::F32 } if size as u8 >= 3)
        };
        let colouring = self.shaders.pipeline.colouring;
        let number = match colouring {
            Colouring::Shader if let Some(colour) = self.output(is_colour) => return colour,
            Colouring::Shader | Colouring::Meshlet => "$slot".to_owned(),
            Colouring::Task => "$drawn_groups[$slot].task".to_owned(),
            Colouring::Thread => format!("({OF_PRIMITIVE}.first_vertex_and_thread >> 16)"),
        };
        let palette: String = PALETTE.iter().map(|[r, g, b]| format!("vec3f({r}, {g}, {b}), ")).collect();
        self.pass_on(
            "vec3f".to_owned(),
            "flat",
            format!("array({palette})[{number} % {}] / 255", PALETTE.len()),
        )
    }

    fn call(&mut self, Shader { entry, decl }: Shader) -> Result<String> {
        let (tree, module) = (self.shaders.tree, self.shaders.module);
        let refuse = |message: String| Box::new(Finding::compile_error(message).at(tree[decl].name));
        let is_colour = |binding: &Option<Binding>, ty: Handle<Type>| {
            matches!(binding, Some(Binding::Location { location: 0, .. }))
                && stored_name(module, ty) == "vec4<f32>"
        };
        match (&entry.function.result, tree[decl].ty) {
            (Some(result), _) if is_colour(&result.binding, result.ty) => {}
            (Some(result), Some(written))
                if members(module, result.ty).iter().any(|member| is_colour(&member.binding, member.ty)) =>
            {
                self.result = tree.source(written).to_owned();
            }
            _ => {
                return Err(refuse(
                    "This shader must return the pixel's colour as four floats, for target 0.".to_owned(),
                ));
            }
        }
        let mut arguments = Vec::new();
        for argument in &entry.function.arguments {
            let mut input = |name: &Option<String>, binding, ty| {
                let name = name.as_deref().unwrap_or_default();
                let message = || {
                    format!(
                        "This shader takes `{name}`, but the mesh shader has no such output with that type."
                    )
                };
                self.input(binding, ty).ok_or_else(|| refuse(message()))
            };
            arguments.push(match (&argument.binding, &module.types[argument.ty].name) {
                (None, Some(structure)) => {
                    let values = members(module, argument.ty)
                        .iter()
                        .map(|member| input(&member.name, &member.binding, member.ty));
                    format!("{structure}({})", values.collect::<Result<Vec<_>>>()?.join(", "))
                }
                (binding, _) => input(&argument.name, binding, argument.ty)?,
            });
        }
        Ok(format!("{}({})", entry.name, arguments.join(", ")))
    }

    fn input(&mut self, binding: &Option<Binding>, ty: Handle<Type>) -> Option<String> {
        let (builtin, type_name) = match *binding.as_ref()? {
            Binding::Location { location, .. } => {
                let is_there = |binding: &Option<Binding>| matches!(*binding, Some(Binding::Location { location: own, .. }) if own == location);
                let module = self.shaders.module;
                return self.output(|member| {
                    is_there(&member.binding) && module.types[member.ty].inner == module.types[ty].inner
                });
            }
            Binding::BuiltIn(BuiltIn::Position { .. }) => return Some("$in.position".to_owned()),
            Binding::BuiltIn(BuiltIn::PrimitiveIndex) => {
                let written = self.output(|member| member.binding == *binding);
                return written
                    .or_else(|| Some(self.pass_on("u32".to_owned(), "flat", "$primitive".to_owned())));
            }
            Binding::BuiltIn(BuiltIn::FrontFacing) => ("front_facing", "bool"),
            Binding::BuiltIn(BuiltIn::SampleIndex) => ("sample_index", "u32"),
            Binding::BuiltIn(BuiltIn::SampleMask) => ("sample_mask", "u32"),
            Binding::BuiltIn(_) => return None,
        };
        self.builtins += &format!(", @builtin({builtin}) ${builtin}: {type_name}");
        Some(format!("${builtin}"))
    }

    pub fn wgsl(&self) -> String {
        let (mut members, mut values) = (String::new(), String::new());
        for (index, Varying { ty, interpolation, value }) in self.varyings.iter().enumerate() {
            members += &format!("  @location({index}) @interpolate({interpolation}) value{index}: {ty},\n");
            values += &format!("  $out.value{index} = {value};\n");
        }
        let Self { shaders, builtins, result, colour, .. } = self;
        let (groups, position) =
            (shaders.pipeline.groups, name(&shaders.vertex[shaders.pipeline.output.position]));
        format!(
            "
@group(3) @binding(903) var $picture: texture_storage_2d<rgba8unorm, write>;
// The mesh groups' buffer again, as a vertex shader may bind it.
@group(0) @binding({groups}) var<storage> $drawn_groups: array<$Group>;

struct $Varyings {{
  @builtin(position) position: vec4f,
{members}}}

@vertex
fn $vertex(@builtin(vertex_index) $index: u32) -> $Varyings {{
  var $out: $Varyings;
  $out.position = vec4(2, 2, 2, 1);
  if $index == 0 {{ return $out; }}
  let $slot = ($index - 1) / ($VERTICES + $PRIMITIVES);
  var $corner = ($index - 1) % ($VERTICES + $PRIMITIVES);
  var $primitive = 0u;
  if $corner >= $VERTICES {{
    $primitive = $corner - $VERTICES;
    $corner = {OF_PRIMITIVE}.first_vertex_and_thread & 0xffff;
  }}
  $out.position = {OF_VERTEX}.{position};
{values}  return $out;
}}

@fragment
fn $draw($in: $Varyings{builtins}) -> {result} {{
  return {colour};
}}
"
        )
    }
}

fn interpolation(member: &StructMember) -> String {
    let Some(Binding::Location { interpolation, sampling, .. }) = member.binding else {
        return "flat".to_owned();
    };
    let kind = match interpolation {
        Some(Interpolation::Perspective) => "perspective",
        Some(Interpolation::Linear) => "linear",
        _ => "flat",
    };
    let place = match sampling {
        Some(Sampling::Centroid) => ", centroid",
        Some(Sampling::Sample) => ", sample",
        _ => "",
    };
    format!("{kind}{place}")
}

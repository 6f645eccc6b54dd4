//! Sets a vertex shader beside its twin: a WGSL kernel that does the same work, in a file of the same
//! sketch. The twin needs no settings, as it takes its inputs from what has the same name.

use threadlens_plan::sketch::{Directive, Dispatch, Groups, Name, Value, apply};
use threadlens_plan::*;

use crate::bindings::units;
use crate::glsl::tokens;
use crate::{Capabilities, Recipe, build};

/// Floats agree within this share of the larger, or of 1. GPUs round `sqrt` and `sin` in their own ways.
pub const TOLERANCE: f64 = 1e-3;

/// Two sketches that each make one first frame on the same inputs.
pub struct Trial {
    pub glsl: String,
    pub wgsl: String,
    /// The captured outputs that the twin has a buffer for.
    pub outputs: Vec<String>,
    /// The bytes that hold those on the side of the vertex shader.
    pub captured: Vec<(ResourceId, std::ops::Range<u64>)>,
}

/// A trial with `side` × `side` threads. The error is a sentence.
pub fn trial(sketch: &Sketch, assets: &[AssetInfo], side: u32) -> Result<Trial, String> {
    let twin = sketch.twin_file().ok_or("This sketch has no twin.")?;
    let glsl = resized(sketch, &recipe_of(sketch, assets)?, side);
    let Recipe { plan, draw, .. } = recipe_of(&Sketch::parse(glsl.as_str()), assets)?;
    let words = tokens(&sketch.text, twin.span);
    let has = |name: &str| words.iter().any(|word| name.rsplit('.').next() == Some(word.text));

    let outputs: Vec<_> = draw.captured.iter().map(|it| it.name.clone()).filter(|name| has(name)).collect();
    let first = outputs.first().ok_or_else(|| {
        let names: Vec<&str> = draw.captured.iter().map(|stream| stream.name.as_str()).collect();
        format!("The twin needs a storage buffer named after a captured output: `{}`.", names.join("`, `"))
    })?;
    let mut settings = vec![
        Directive::Dispatch(Dispatch::new(None, Groups::Cover(first.as_str().into()))),
        Directive::Show(first.as_str().into()),
    ];
    for stream in draw.attributes.iter().chain(&draw.captured).filter(|stream| has(&stream.name)) {
        settings.extend(contents(&stream.name, &plan.resources[stream.resource]));
    }
    for unit in units(&plan).filter(|unit| has(unit.name)) {
        settings.extend(contents(unit.name, &plan.resources[unit.resource]));
        settings.push(Directive::Format(unit.name.into(), unit.texture.format.name().into()));
    }
    for control in plan.controls.iter().filter(|control| has(&control.name)) {
        let fixed = || Value::Numbers { values: control.values.clone(), range: control.range };
        settings
            .push(Directive::Set(control.name.as_str().into(), control.live.map_or_else(fixed, Value::Live)));
    }
    // The settings come last, so that the kernel's lines keep their numbers.
    let wgsl = format!("{}\n\n{}", sketch.text[twin.span.range()].trim_end(), lines(&settings));
    let shared = draw.captured.iter().filter(|stream| outputs.contains(&stream.name));
    let mut captured: Vec<_> =
        shared.map(|it| (it.resource, 0..draw.count() * u64::from(it.stride))).collect();
    captured.dedup();
    Ok(Trial { glsl, wgsl, outputs, captured })
}

fn recipe_of(sketch: &Sketch, assets: &[AssetInfo]) -> Result<Recipe, String> {
    let roomy = Capabilities {
        limits: Limits::CPU,
        separate_attributes: 64,
        separate_components: 64,
        ..Capabilities::PORTABLE
    };
    let built = build(sketch, &roomy, assets);
    match built.findings.into_iter().find(|finding| finding.severity == Severity::Error) {
        Some(error) => Err(error.message),
        None => built.recipe.ok_or_else(String::new),
    }
}

/// The sketch as one draw of points that are not rasterised. A picture-shaped output stays square.
fn resized(sketch: &Sketch, Recipe { plan, draw, .. }: &Recipe, side: u32) -> String {
    let is_texture = |name: &Name| units(plan).any(|unit| unit.name == name.text);
    let goes = |directive: &Directive| match directive {
        Directive::Size(name, _) => !is_texture(name),
        Directive::Vertices(_)
        | Directive::Instances(_)
        | Directive::Primitive(_)
        | Directive::Discard(_) => true,
        Directive::Dispatch(_) | Directive::Swap(..) | Directive::Show(_) => true,
        _ => false,
    };
    let gone = sketch.settings.iter().filter(|setting| goes(&setting.directive));
    let edits: Vec<_> = gone.map(|setting| TextEdit::replace(setting.span, "")).collect();
    let first = &draw.captured[0];
    let count = match plan.resources[first.resource].form.extent() {
        [_, 1, 1] => Directive::Vertices(side * side),
        _ => Directive::Size(first.name.as_str().into(), vec![side, side]),
    };
    lines(&[count, Directive::Discard(true)]) + &apply(&sketch.text, &edits)
}

/// The settings that give `name` the size and the contents of `resource`.
fn contents(name: &str, resource: &PlannedResource) -> impl Iterator<Item = Directive> {
    let size = Directive::Size(name.into(), resource.form.extent()[..resource.form.axes()].to_vec());
    let fills = resource.fills.iter().filter(|(path, _)| path.is_empty());
    [size].into_iter().chain(fills.map(move |(_, fill)| Directive::Fill(name.into(), fill.clone())))
}

fn lines(settings: &[Directive]) -> String {
    settings.iter().map(|setting| format!("{setting}\n")).collect()
}

/// The largest difference between a captured output and the twin's buffer, as a share of the value or
/// of 1. The error is a sentence on the first that is too large.
pub fn compare(stream: &Stream, captured: &[u8], twin: &Form, computed: &[u8]) -> Result<f64, String> {
    let Form::Buffer { ty, .. } = twin else {
        return Err(format!("The twin's `{}` is not a buffer.", stream.name));
    };
    let (array, own, name) = (ty.elements(), stream.ty.scalars(), &stream.name);
    let theirs = array.element.scalars();
    if own.len() != theirs.len() {
        return Err(format!(
            "`{name}` is a `{}`, but the twin's holds `{}`.",
            stream.ty.name, array.element.name
        ));
    }
    let ours = captured.chunks_exact(stream.stride as usize).map(|vertex| &vertex[stream.offset as usize..]);
    let elements =
        computed.get(array.offset as usize..).unwrap_or_default().chunks_exact(array.stride as usize);
    if ours.len() != elements.len() {
        return Err(format!("`{name}` has {} elements, but the twin's has {}.", ours.len(), elements.len()));
    }
    let mut worst = 0f64;
    for (index, (ours, element)) in ours.zip(elements).enumerate() {
        for (&(here, scalar), &(there, twin_scalar)) in own.iter().zip(&theirs) {
            let (a, b) = (scalar.read(&ours[here..]), twin_scalar.read(&element[there..]));
            if a == b || (a.is_nan() && b.is_nan()) {
                continue;
            }
            let difference = (a - b).abs() / a.abs().max(b.abs()).max(1.0);
            if !(scalar.is_float() && difference <= TOLERANCE) {
                let (a, b) = (scalar.spell(a), twin_scalar.spell(b));
                return Err(format!(
                    "`{name}[{index}]` has {a} from the vertex shader, but {b} from the twin."
                ));
            }
            worst = worst.max(difference);
        }
    }
    Ok(worst)
}

/// A kernel with the bindings that a twin of this sketch needs, and nothing to do yet.
pub fn outline(Recipe { plan, draw, .. }: &Recipe) -> String {
    let buffers = draw
        .attributes
        .iter()
        .map(|it| (it, "read"))
        .chain(draw.captured.iter().map(|it| (it, "read_write")));
    let buffers = buffers.filter_map(|(it, access)| {
        Some(format!("var<storage, {access}> {}: array<{}>", it.name, wgsl_type(&it.ty)?))
    });
    let uniforms = plan.resources.iter().filter_map(|resource| match &resource.form {
        Form::Uniform(ty) => Some(format!("var<uniform> {}: {}", resource.declared.name, wgsl_type(ty)?)),
        _ => None,
    });
    let mut text = String::new();
    for (binding, declaration) in buffers.chain(uniforms).enumerate() {
        text += &format!("@group(0) @binding({binding}) {declaration};\n");
    }
    let Some(first) = draw.captured.first() else { return text };
    let (name, ty) = (&first.name, wgsl_type(&first.ty).unwrap_or_default());
    text + &format!(
        "\n@compute @workgroup_size(64)\nfn main(@builtin(global_invocation_id) id: vec3u) {{\n  \
         if id.x >= arrayLength(&{name}) {{ return; }}\n  // Do here what the vertex shader does.\n  {name}[id.x] = {ty}();\n}}\n"
    )
}

fn wgsl_type(ty: &Type) -> Option<String> {
    let (scalar, columns, rows) = crate::bindings::dimensions(ty)?;
    let letter = match scalar {
        Scalar::F32 | Scalar::F16 => 'f',
        Scalar::I32 => 'i',
        Scalar::U32 | Scalar::Bool => 'u',
    };
    Some(match (columns, rows) {
        (1, 1) => format!("{letter}32"),
        (1, _) => format!("vec{rows}{letter}"),
        _ => format!("mat{columns}x{rows}f"),
    })
}

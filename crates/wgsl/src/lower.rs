//! From a translation to naga's validated IR.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use threadlens_plan::{Finding, SourceMap, Span, Translation};

use crate::syntax::{Tree, parse};
use crate::{gaps, messages};

/// A translation as the CPU engine takes it. Its overrides are still to be processed.
#[derive(Debug)]
pub struct Lowered {
    pub module: naga::Module,
    pub info: ModuleInfo,
    /// The text that naga's spans refer to.
    pub wgsl: String,
    /// From `wgsl` to the sketch.
    pub source_map: SourceMap,
    /// From `wgsl` to the translation's WGSL.
    pub rewrite: SourceMap,
}

impl Lowered {
    /// Those that `module` was validated with. Browsers lay uniforms out more freely than naga allows.
    pub const FLAGS: ValidationFlags = ValidationFlags::all()
        .difference(ValidationFlags::STRUCT_LAYOUTS)
        .difference(ValidationFlags::CONTROL_FLOW_UNIFORMITY);

    /// WebGPU with its optional features, and what Threadlens emulates.
    pub const CAPABILITIES: Capabilities = Capabilities::SHADER_FLOAT16
        .union(Capabilities::SUBGROUP)
        .union(Capabilities::CUBE_ARRAY_TEXTURES)
        .union(Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS)
        .union(Capabilities::MULTISAMPLED_SHADING)
        .union(Capabilities::LINEAR_INTERPOLATION)
        .union(Capabilities::DUAL_SOURCE_BLENDING)
        .union(Capabilities::CLIP_DISTANCES)
        .union(Capabilities::PRIMITIVE_INDEX)
        .union(Capabilities::TEXTURE_EXTERNAL)
        .union(Capabilities::TEXTURE_ATOMIC)
        .union(Capabilities::MESH_SHADER)
        .union(Capabilities::MESH_SHADER_POINT_TOPOLOGY);

    /// Where a span of the translation's WGSL, such as a note's, lies in `wgsl`.
    pub fn carry(&self, span: Span) -> Option<Span> {
        self.rewrite.output(span)
    }

    /// Where one of naga's spans lies in the sketch, or `None` for generated code.
    pub fn source(&self, span: naga::Span) -> Option<Span> {
        self.source_map.source(span.to_range()?.into())
    }
}

pub fn lower(translation: &Translation) -> Result<Lowered, Vec<Finding>> {
    let written = parse(&translation.wgsl);
    let (compiled, (wgsl, rewrite)) = match gaps::close(&written) {
        Some(closed) => (compile(&parse(&closed.0)), closed),
        None => (compile(&written), (translation.wgsl.clone(), SourceMap::default())),
    };
    let source_map = translation.source_map.clone().then(rewrite.clone());
    let (module, info) = compiled.map_err(|error| vec![relocate(*error, &source_map)])?;
    Ok(Lowered { module, info, wgsl, source_map, rewrite })
}

/// Has naga parse and validate a tree's text. The error's spans are in that text.
pub(crate) fn compile(tree: &Tree) -> Result<(naga::Module, ModuleInfo), Box<Finding>> {
    let module = read(tree)?;
    let info = Validator::new(Lowered::FLAGS, Lowered::CAPABILITIES)
        .validate(&module)
        .map_err(|error| messages::of_validation(&error, &module, tree))?;
    Ok((module, info))
}

/// Has naga parse a tree's text, unless the tree has errors: it may then be nested without limit.
pub(crate) fn read(tree: &Tree) -> Result<naga::Module, Box<Finding>> {
    if let Some(error) = tree.errors.first() {
        return Err(error.clone().into());
    }
    naga::front::wgsl::parse_str(tree.text).map_err(|error| messages::of_parsing(&error, tree).into())
}

/// Moves a finding from the output of a rewrite to its source.
pub(crate) fn relocate(mut finding: Finding, map: &SourceMap) -> Finding {
    finding.spans = finding.spans.iter().filter_map(|&span| map.source(span)).collect();
    finding.fix = finding.fix.take().and_then(|mut fix| {
        for edit in &mut fix.edits {
            edit.span = map.source(edit.span)?;
        }
        Some(fix)
    });
    finding
}

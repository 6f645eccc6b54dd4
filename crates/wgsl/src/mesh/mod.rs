//! Lowers task, mesh and fragment shaders to compute passes and a plain draw.
//!
//! The user's entry points become plain functions, and their payload a workgroup variable. New entry
//! points call them with their true IDs, and carry payloads and outputs to and from the buffers that
//! [`threadlens_plan::mesh`] describes. In the generated text, `$` stands for the prefix of generated names.

mod draw;
mod edits;
mod records;
mod shaders;
mod stages;

use threadlens_plan::mesh::{Pipeline, Stage};
use threadlens_plan::sketch::Directive;
use threadlens_plan::*;

use self::shaders::Shaders;
use crate::lower::{compile, relocate};
use crate::syntax::{Tree, parse};
use crate::writer::{GENERATED, Writer};
use crate::{gaps, translate};

const EXTENSION: &str = "wgpu_mesh_shader";
/// The generated resources, in the order of their IDs, by their names in the WGSL and in settings.
const RESOURCES: [(&str, &str); 4] = [
    ("tasks", "mesh_tasks"),
    ("groups_out", "mesh_groups"),
    ("indices", "mesh_indices"),
    ("picture", "picture"),
];
const PICTURE_SIDE: u32 = 512;

type Result<T> = std::result::Result<T, Box<Finding>>;

/// Lowers a translation whose WGSL enables `wgpu_mesh_shader`. Any other comes back as it is.
pub fn lower_mesh(sketch: &Sketch, translated: Translated) -> Translated {
    let Some(translation) = translated.translation.as_ref().filter(|known| known.wgsl.contains(EXTENSION))
    else {
        return translated;
    };
    let tree = parse(&translation.wgsl);
    if !tree
        .directives
        .iter()
        .flat_map(|directive| &directive.words)
        .any(|&word| tree.slice(word) == EXTENSION)
    {
        return translated;
    }
    let mut findings = translated.findings.clone();
    // No browser knows the extension, so naga has the last word.
    if findings.iter().any(is_refusal) {
        return Translated { translation: None, findings };
    }
    let lowered = lower(sketch, translation, &tree, &mut findings);
    Translated { translation: lowered.map_err(|error| findings.push(*error)).ok(), findings }
}

fn is_refusal(finding: &Finding) -> bool {
    (finding.kind, finding.severity) == (FindingKind::Compile, Severity::Error)
}

fn lower(
    sketch: &Sketch,
    original: &Translation,
    tree: &Tree,
    findings: &mut Vec<Finding>,
) -> Result<Translation> {
    let map = &original.source_map;
    let (module, _) = match gaps::close(tree) {
        Some((closed, closing)) => {
            compile(&parse(&closed)).map_err(|error| relocate(*error, &closing).into())
        }
        None => compile(tree),
    }
    .map_err(|error| relocate(*error, map))?;
    let shaders = Shaders::choose(sketch, original, tree, &module).map_err(|error| relocate(*error, map))?;

    let mut writer = Writer::new(tree.text);
    writer.copy_edited(Span::new(0, tree.text.len()), edits::to_plain_wgsl(tree, shaders.as_ref()));
    if let Some(shaders) = &shaders {
        let draw = draw::Draw::new(shaders).map_err(|error| relocate(*error, map))?;
        generate(&mut writer, &records::declarations(shaders));
        stages::write(&mut writer, shaders, draw.needs_primitives());
        if shaders.pipeline.picture.is_some() {
            generate(&mut writer, &draw.wgsl());
        }
    }
    let (wgsl, rewrite) = writer.finish();
    let reflected = translate::standard(sketch, &wgsl, map.clone().then(rewrite.clone()));
    if let Some(refusal) = reflected.findings.into_iter().find(is_refusal) {
        return Err(refusal.into());
    }
    let reflected =
        reflected.translation.ok_or_else(|| Finding::compile_error("The mesh shader cannot be lowered."))?;

    let mut lowered = carry_over(original, &reflected, &rewrite);
    if let Some(shaders) = shaders {
        add_resources(&mut lowered, &reflected, &shaders.pipeline);
        for stage in shaders.pipeline.stages() {
            lowered.entries.extend(entry(stage, &shaders, original, &reflected, &lowered.resources));
        }
        findings.extend(shaders.limits(&lowered).into_iter().map(|finding| relocate(finding, map)));
        lowered.mesh = Some(shaders.pipeline);
    }
    Ok(lowered)
}

fn generate(writer: &mut Writer, wgsl: &str) {
    writer.generate(&wgsl.replace('$', GENERATED));
}

/// What the front end said, about the lowered text.
fn carry_over(original: &Translation, reflected: &Translation, rewrite: &SourceMap) -> Translation {
    let note = |note: &Note| Some(Note { span: rewrite.output(note.span)?, ..*note });
    let variable = |known: &Variable| {
        Some(Variable { declaration: rewrite.output(known.declaration)?, ..known.clone() })
    };
    let computes =
        |entry: &&EntryPoint| reflected.entries.iter().any(|kept| kept.wgsl_name == entry.wgsl_name);
    Translation {
        wgsl: reflected.wgsl.clone(),
        source_map: reflected.source_map.clone(),
        entries: original.entries.iter().filter(computes).cloned().collect(),
        variables: original.variables.iter().filter_map(variable).collect(),
        notes: original.notes.iter().filter_map(note).collect(),
        ..original.clone()
    }
}

fn add_resources(lowered: &mut Translation, reflected: &Translation, pipeline: &Pipeline) {
    for (wgsl_name, name) in RESOURCES {
        let wgsl_name = format!("{GENERATED}{wgsl_name}");
        let Some(resource) = reflected.resources.iter().find(|known| known.wgsl_name == wgsl_name) else {
            continue;
        };
        let mut name = name.to_owned();
        while lowered.resources.iter().any(|known| known.name == name) {
            name.insert_str(0, "mesh_");
        }
        let is_picture = pipeline.picture == Some(lowered.resources.len());
        let size = if is_picture { vec![PICTURE_SIDE; 2] } else { vec![1] };
        lowered.implied.push(Directive::Size(name.as_str().into(), size));
        lowered.resources.push(Resource { name, span: None, ..resource.clone() });
    }
}

/// A generated entry point, under the name and at the place of the user's function.
fn entry(
    stage: Stage,
    shaders: &Shaders,
    original: &Translation,
    reflected: &Translation,
    resources: &[Resource],
) -> Option<EntryPoint> {
    let mut entry = reflected.entries.iter().find(|entry| entry.mesh_stage() == Some(stage))?.clone();
    let renumber = |used: &Use| {
        let name = &reflected.resources[used.resource].wgsl_name;
        Some(Use { resource: resources.iter().position(|resource| resource.wgsl_name == *name)?, ..*used })
    };
    entry.uses = entry.uses.iter().filter_map(renumber).collect();
    if stage == Stage::Draw {
        let Pipeline { tasks, groups, indices, picture, .. } = shaders.pipeline;
        entry.uses.extend([tasks, groups, indices].map(|resource| Use {
            resource,
            reads: true,
            writes: false,
        }));
        entry.uses.extend(picture.map(|resource| Use { resource, reads: false, writes: true }));
    }
    entry.uses.sort_by_key(|used| used.resource);

    let own = shaders.function(stage);
    let wgsl_name = own.map_or(if stage == Stage::Draw { "draw" } else { "gather" }, |own| &own.entry.name);
    let known = original.entries.iter().find(|known| own.is_some() && known.wgsl_name == wgsl_name);
    entry.name = known.map_or(wgsl_name, |known| &known.name).to_owned();
    let declared = shaders.tree[own.unwrap_or(shaders.mesh).decl].name;
    entry.span = known.map(|known| known.span).or(original.source_map.source(declared)).unwrap_or_default();
    match known.filter(|_| stage != Stage::Draw) {
        Some(known) => entry.group_size = known.group_size.clone(),
        None if matches!(stage, Stage::Gather | Stage::Draw) => entry.group_size.axes.clear(),
        None => {}
    }
    Some(entry)
}

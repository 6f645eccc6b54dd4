//! The front end: from a sketch to a [`Translation`].

use threadlens_plan::{Finding, Language, Sketch, SourceMap, TextEdit, Translated, Translation};

use crate::lower::{compile, relocate};
use crate::syntax::{Collective, DeclKind, Tree, parse};
use crate::{gaps, reflect, toys, uniformity};

/// Translates a sketch in WGSL or in the compute.toys dialect.
pub fn translate(sketch: &Sketch) -> Translated {
    match sketch.language() {
        Language::ComputeToys => toys::translate(sketch),
        _ => crate::lower_mesh(sketch, standard(sketch, &sketch.text, SourceMap::default())),
    }
}

/// Translates standard WGSL, which `source_map` leads back to the sketch.
pub(crate) fn standard(sketch: &Sketch, wgsl: &str, source_map: SourceMap) -> Translated {
    let tree = parse(wgsl);
    if let Some(error) = tree.errors.first() {
        return Translated { translation: None, findings: vec![relocate(error.clone(), &source_map)] };
    }
    let edits = cleaning(&tree);
    if !edits.is_empty() {
        let (cleaned, cleaning) = SourceMap::rewrite(wgsl, edits);
        return standard(sketch, &cleaned, source_map.then(cleaning));
    }
    match gaps::close(&tree) {
        Some((closed, closing)) => {
            check(sketch, &tree, &source_map, &parse(&closed), &source_map.clone().then(closing))
        }
        None => check(sketch, &tree, &source_map, &tree, &source_map),
    }
}

/// Makes odd spaces plain, and immediate data, which few browsers have, a uniform.
fn cleaning(tree: &Tree) -> Vec<TextEdit> {
    /// The last that WebGPU allows.
    const LAST_BINDING: usize = 999;
    let mut edits: Vec<_> = tree.odd_spaces.iter().map(|&span| TextEdit::replace(span, " ")).collect();
    if !edits.is_empty() {
        return edits;
    }
    let immediates = tree.globals.iter().filter(|&&decl| tree.address_space(decl) == Some("immediate"));
    for (&decl, binding) in immediates.zip((0..=LAST_BINDING).rev()) {
        let DeclKind::Var { template } = &tree[decl].kind else { continue };
        edits.push(TextEdit::insert(tree[decl].span.start, format!("@group(0) @binding({binding}) ")));
        edits.push(TextEdit::replace(tree[template[0]].span, "uniform"));
    }
    edits
}

/// `written` is what the browser gets and `closed` what naga gets, each with its way back to the sketch.
fn check(
    sketch: &Sketch,
    written: &Tree,
    map: &SourceMap,
    closed: &Tree,
    closed_map: &SourceMap,
) -> Translated {
    let (module, mut findings): (_, Vec<Finding>) = match compile(closed) {
        Ok((module, _)) => (Some(module), Vec::new()),
        Err(error) => (None, vec![relocate(*error, closed_map)]),
    };
    findings.extend(missing_subgroups(written).map(|error| relocate(error, map)));
    findings.extend(uniformity::findings(sketch, written, map));
    let declarations = reflect::Declarations { tree: closed, source_map: closed_map };
    let translation = match reflect::interface(sketch, written, map, &declarations, module) {
        Ok(reflect::Interface { resources, entries, overrides }) => Some(Translation {
            language: sketch.language(),
            wgsl: written.text.to_owned(),
            source_map: map.clone(),
            resources,
            entries,
            overrides,
            implied: Vec::new(),
            variables: Vec::new(),
            notes: Vec::new(),
            keywords: Vec::new(),
            mesh: None,
        }),
        Err(error) => {
            findings = vec![*error];
            None
        }
    };
    Translated { translation, findings }
}

/// naga takes subgroup operations without the directive, and browsers do not.
fn missing_subgroups(tree: &Tree) -> Option<Finding> {
    let calls =
        tree.collective_calls().filter(|&(kind, _)| kind == Collective::Subgroup).map(|(_, name)| name);
    let values =
        tree.decls().filter_map(|(decl, _)| Some(tree[tree.attribute_argument(decl, "builtin")?].span));
    let first = calls.chain(values.filter(|&name| tree.slice(name).contains("subgroup"))).next()?;
    let mut enabled = tree.directives.iter().flat_map(|directive| &directive.words);
    enabled.all(|&word| tree.slice(word) != "subgroups").then(|| {
        Finding::compile_error(format!("`{}` needs `enable subgroups;` at the top.", tree.slice(first)))
            .at(first)
            .with_fix("Enable subgroups", vec![TextEdit::insert(0, "enable subgroups;\n")])
    })
}

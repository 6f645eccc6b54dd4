//! Rewrites valid WGSL that naga refuses into WGSL that it accepts.
//!
//! Each step looks at the syntax tree and does nothing unless the text needs it.

mod builtins;
mod constants;
mod directives;
mod evaluate;
mod pointers;
mod returns;
mod swizzles;
mod uniforms;

use threadlens_plan::{SourceMap, TextEdit};

pub(crate) use constants::numbers;

use crate::syntax::{Tree, parse};

type Rewritten = (String, SourceMap);
type Step = fn(&Tree) -> Option<Rewritten>;

const STEPS: [Step; 7] = [
    directives::remove,
    builtins::emulate,
    builtins::respell,
    constants::fold,
    swizzles::split,
    returns::complete,
    pointers::specialise,
];

/// The same shader in the WGSL that native wgpu accepts, and a map from that to `wgsl`.
/// Uniform buffers must be bound with their size rounded up to 16 bytes.
pub fn for_naga(wgsl: &str) -> (String, SourceMap) {
    let steps = [&STEPS[..], &[uniforms::unpack]].concat();
    run(&parse(wgsl), &steps).unwrap_or_else(|| (wgsl.to_owned(), SourceMap::default()))
}

/// Enough for naga with [`crate::Lowered::FLAGS`]. `None` where the text needs no change.
pub(crate) fn close(tree: &Tree) -> Option<Rewritten> {
    run(tree, &STEPS)
}

fn run(tree: &Tree, steps: &[Step]) -> Option<Rewritten> {
    if !tree.errors.is_empty() {
        return None;
    }
    let (index, (text, map)) =
        steps.iter().enumerate().find_map(|(index, step)| Some((index, step(tree)?)))?;
    Some(match run(&parse(&text), &steps[index + 1..]) {
        Some((text, later)) => (text, map.then(later)),
        None => (text, map),
    })
}

fn edited(tree: &Tree, edits: Vec<TextEdit>) -> Option<Rewritten> {
    (!edits.is_empty()).then(|| SourceMap::rewrite(tree.text, edits))
}

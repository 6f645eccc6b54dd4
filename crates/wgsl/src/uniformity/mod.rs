//! The specification's uniformity analysis, for barriers and subgroup operations.
//!
//! Each function becomes a graph in which an edge from A to B says that A is the same in all threads
//! only if B is. What must be uniform may not lead to anything that can differ. Callers see a function
//! through its [`graph::Summary`].

mod expressions;
mod graph;
mod statements;

use threadlens_plan::{Finding, FindingKind, Sketch, SourceMap, Span, Translation};

use crate::syntax::{Collective, Tree, parse};
use graph::{Analysis, Divergence};

/// The `divergent-barrier` findings for a translation of any language. The sketch gives the messages
/// their line numbers and names.
pub fn uniformity(sketch: &Sketch, translation: &Translation) -> Vec<Finding> {
    findings(sketch, &parse(&translation.wgsl), &translation.source_map)
}

pub(crate) fn findings(sketch: &Sketch, tree: &Tree, map: &SourceMap) -> Vec<Finding> {
    const MOST_FINDINGS: usize = 20;
    let mut divergences = divergences(tree);
    divergences.sort_by_key(|divergence| (divergence.demand.severity, divergence.demand.call));
    divergences.dedup_by_key(|divergence| divergence.demand.call);
    divergences.iter().take(MOST_FINDINGS).map(|divergence| explain(divergence, sketch, tree, map)).collect()
}

/// Whether a browser's analysis finds no error.
pub(crate) fn is_uniform(tree: &Tree) -> bool {
    divergences(tree).iter().all(|divergence| divergence.demand.severity != threadlens_plan::Severity::Error)
}

fn divergences(tree: &Tree) -> Vec<Divergence> {
    let is_used = |scope| tree.errors.is_empty() && tree.collective_calls().any(|(kind, _)| kind == scope);
    let scopes = [Collective::Barrier, Collective::Subgroup].into_iter().filter(|&scope| is_used(scope));
    scopes.flat_map(|scope| Analysis::run(tree, scope)).collect()
}

fn explain(divergence: &Divergence, sketch: &Sketch, tree: &Tree, map: &SourceMap) -> Finding {
    let Divergence { demand, source } = divergence;
    let place = map.source(demand.call).or(demand.through.and_then(|call| map.source(call)));
    let line = |span: Option<Span>| {
        let location = sketch.locate(map.source(span?)?.start);
        let file = if location.file.is_empty() { String::new() } else { format!(" of {}", location.file) };
        Some(format!(" on line {}{file}", location.line))
    };
    // In another language a name may stand for a whole statement, of which the first word will do.
    let written = |span: Option<Span>| {
        let code = sketch.text.get(span?.range())?;
        Some(code.split('(').next()?.trim())
            .filter(|name| !name.is_empty() && !name.contains(char::is_whitespace))
    };
    let operation = written(place).unwrap_or(tree.slice(demand.call));
    let source = written(map.source(*source)).map_or("a value".to_owned(), |name| format!("`{name}`"));
    let who = match Collective::of(tree.slice(demand.call)) {
        Some(Collective::Subgroup) => "subgroup",
        _ => "workgroup",
    };
    let through = line(demand.through).map_or(String::new(), |line| format!(", through the call{line}"));
    let message = match (demand.branch, demand.is_argument) {
        (None, true) => format!(
            "Every thread of the {who} must give `{operation}` the same argument, but it depends on {source}, which \
             can differ between threads."
        ),
        (branch, _) => format!(
            "Every thread of the {who} must reach `{operation}`, but some may not{through}. The condition{} depends \
             on {source}, which can differ between threads. {}",
            line(branch).unwrap_or_default(),
            match who {
                "subgroup" => "Move the call out of the branch.",
                _ =>
                    "Put the condition around the work only, so that no thread skips the barrier or leaves before it.",
            }
        ),
    };
    Finding::new(FindingKind::DivergentBarrier, demand.severity, message).at(place)
}

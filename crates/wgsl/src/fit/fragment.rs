//! Wraps a mesh pipeline's fragment shader, so that its loops have fuel as a compute shader's do.

use threadlens_plan::{Span, TextEdit};

use super::guards::{Guard, Guards};
use crate::syntax::{DeclId, Function, Tree};

/// The first parameter must be a struct with a `position`.
pub(super) fn wrapper(tree: &Tree, guards: &Guards, decl: DeclId, function: &Function) -> String {
    let name = tree.name(decl);
    let signature =
        tree.slice(Span { start: function.parentheses.start, end: tree[function.body].span.start });
    let arguments: Vec<_> = function.parameters.iter().map(|&parameter| tree.name(parameter)).collect();
    format!(
        "@fragment fn {name}{signature} {{
tlx_begin(vec3u(vec2u({}.position.xy), 0), tlx_controls.share, {});
tlx_listen();
var tlx_turns = tlx_controls.turns;
let tlx_result = tlx_own_{name}({}{});
tlx_end(tlx_turns);
return tlx_result;
}}",
        arguments.first().unwrap_or(&""),
        guards.first_suspect(tree, decl),
        if guards.of(decl) == Guard::Turns { "&tlx_turns, " } else { "" },
        arguments.join(", "),
    )
}

/// A guard makes a loop look as if pixels might leave it at different turns, which they do only in a run
/// that is stopped.
pub(super) fn allow_derivatives(tree: &Tree) -> Option<TextEdit> {
    let mut words = tree.directives.iter().flat_map(|directive| &directive.words);
    let is_unsaid = words.all(|&word| tree.slice(word) != "derivative_uniformity");
    is_unsaid.then(|| TextEdit::insert(0, "diagnostic(off, derivative_uniformity);\n"))
}

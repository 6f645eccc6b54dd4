//! Directives and diagnostic filters that naga does not know.

use threadlens_plan::{Span, TextEdit};

use super::{Rewritten, edited};
use crate::syntax::Tree;

/// The extensions that naga has under no name, or that another step rewrites.
const PROVIDED: [&str; 10] = [
    "subgroups",
    "immediate_address_space",
    "texture_formats_tier1",
    "subgroup_id",
    "subgroup_uniformity",
    "swizzle_assignment",
    "linear_indexing",
    "texture_and_sampler_let",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters",
];

pub(super) fn remove(tree: &Tree) -> Option<Rewritten> {
    let mut edits = Vec::new();
    for directive in &tree.directives {
        let words = directive.words.iter().map(|&word| tree.slice(word));
        let kept: Vec<_> = words.filter(|word| !PROVIDED.contains(word)).collect();
        let keyword = tree.slice(directive.keyword);
        if kept.len() < directive.words.len() {
            let is_spent = kept.is_empty() || keyword == "diagnostic";
            let rest = if is_spent { String::new() } else { format!("{keyword} {};", kept.join(", ")) };
            edits.push(TextEdit::replace(directive.span, rest));
        }
    }
    let on_statements = tree.stmts().flat_map(|(_, statement)| &statement.attributes);
    let filters = on_statements.filter(|attribute| tree.slice(attribute.name) == "diagnostic");
    let spans: Vec<Span> = filters.map(|attribute| attribute.span).collect();
    edits.extend(spans.into_iter().map(|span| TextEdit::replace(span, "")));
    edited(tree, edits)
}

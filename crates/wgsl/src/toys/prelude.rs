//! The declarations that compute.toys gives a shader.

use std::fmt::Write;
use std::sync::LazyLock;

use naga::{FastHashSet, FastIndexSet};

use crate::syntax::lexer::{TokenKind, tokenise, word_length};
use crate::syntax::{Tree, parse};

static PRELUDE: LazyLock<Tree<'static>> = LazyLock::new(|| parse(include_str!("prelude.wgsl")));

/// Shaders older than `#storage` count on these.
const OLD_BUFFERS: [(&str, &str); 2] =
    [("atomic_storage", "array<atomic<i32>>"), ("float_storage", "array<vec4f>")];

pub(super) fn storage_heading(index: usize) -> String {
    format!("@group(0) @binding({index}) var<storage, read_write> ")
}

/// The declarations that `tree` names and does not make itself.
pub(super) fn needed_by(tree: &Tree, has_storage: bool) -> String {
    let open: FastHashSet<&str> = tree.exprs().filter_map(|(id, _)| Some(tree.predeclared(id)?.0)).collect();
    let prelude = &*PRELUDE;
    let mut roots: Vec<_> =
        prelude.globals.iter().copied().filter(|&decl| open.contains(prelude.name(decl))).collect();
    roots.extend(prelude.global("screen"));
    let mut needed = prelude.reachable(&roots);
    // Each of the pair gives the other its size and contents.
    if needed.iter().any(|&decl| prelude.name(decl) == "pass_in") {
        needed = prelude.reachable(&[roots, prelude.global("pass_out").into_iter().collect()].concat());
    }
    let own: FastHashSet<&str> = tree.globals.iter().map(|&decl| tree.name(decl)).collect();
    let mut text = String::from("\n");
    for decl in needed.into_iter().filter(|&decl| !own.contains(prelude.name(decl))) {
        text += "\n";
        text += prelude.slice(prelude[decl].span);
    }
    for (index, (name, ty)) in
        OLD_BUFFERS.iter().enumerate().filter(|(_, (name, _))| !has_storage && open.contains(name))
    {
        _ = write!(text, "\n{}{name}: {ty};", storage_heading(index));
    }
    if open.contains("custom") {
        text += &sliders(tree.text);
    }
    text + "\n"
}

/// Declares `custom`, with a field for each `custom.NAME` in the text.
fn sliders(text: &str) -> String {
    let tokens = tokenise(text).tokens;
    let word = |index: usize| &text[tokens[index].span.range()];
    let is_slider = |&index: &usize| {
        tokens[index].kind == TokenKind::Word
            && tokens[index - 1].kind == TokenKind::Mark(b'.')
            && word(index - 2) == "custom"
            && (index == 2 || tokens[index - 3].kind != TokenKind::Mark(b'.'))
    };
    let names: FastIndexSet<&str> = (2..tokens.len()).filter(is_slider).map(word).collect();
    if names.is_empty() {
        return String::new();
    }
    let fields: String = names.iter().flat_map(|name| ["    ", name, ": f32,\n"]).collect();
    format!(
        "\nstruct ToySliders {{\n{fields}}}\n// Sliders: any `custom.NAME` makes one.\n\
         @group(0) @binding(18) var<uniform> custom: ToySliders;"
    )
}

/// For completion: the whole prelude, and the text's buffers and macros written as declarations.
pub(crate) fn given_names(text: &str) -> String {
    let mut given = PRELUDE.text.to_owned() + &sliders(text) + "\n";
    let built_in = "#define SCREEN_WIDTH\n#define SCREEN_HEIGHT\n#define STRING_MAX_LEN 20";
    for line in text.lines().chain(built_in.lines()).filter_map(|line| line.trim().strip_prefix('#')) {
        let Some((directive, rest)) = line.split_once(char::is_whitespace) else { continue };
        let rest = rest.split("//").next().unwrap_or_default().trim();
        let (name, value) = rest.split_at(word_length(rest));
        _ = match directive {
            "storage" => writeln!(given, "var<storage, read_write> {name}:{value};"),
            "define" | "calcdefine" if value.is_empty() => writeln!(given, "const {name};"),
            "define" | "calcdefine" => writeln!(given, "const {name} ={value};"),
            _ => continue,
        };
    }
    given
}

//! Which of a heap of shader files belong in one sketch.

use threadlens_plan::sketch::{MAX_TEXT_BYTES, apply, included_name};
use threadlens_plan::{Language, Sketch};

use super::decode::has_extension;

const ENTRY_MARKS: [&str; 5] = ["@compute", "@stage(compute)", "numthreads", "#pragma kernel", "#version"];
const DECLARERS: [&str; 6] = ["fn", "struct", "const", "alias", "override", "var"];

pub struct Source {
    /// Within what was dropped.
    pub path: String,
    pub text: String,
}

pub fn has_entry_point(text: &str) -> bool {
    code_lines(text).any(|line| ENTRY_MARKS.iter().any(|mark| line.contains(mark)))
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.split("//").next())
}

fn includes(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(included_name)
}

pub fn is_included(text: &str, source: &Source) -> bool {
    includes(text).any(|name| included(std::slice::from_ref(source), name, "").is_some())
}

/// How many folders and names the two paths end with in common.
fn shared_tail(path: &str, other: &str) -> usize {
    let pairs = path.rsplit(['/', '\\']).zip(other.rsplit(['/', '\\']));
    pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
}

/// Of `paths`, the one that `name` means when the file at `from` says it: the best fit, then the nearest.
pub fn resolve(paths: &[&str], name: &str, from: &str) -> Option<usize> {
    let nearness = |path: &str| path.split('/').zip(from.split('/')).take_while(|(a, b)| a == b).count();
    let fit = |index: &usize| {
        (shared_tail(paths[*index], name), nearness(paths[*index]), usize::MAX - paths[*index].len())
    };
    (0..paths.len()).filter(|&index| shared_tail(paths[index], name) > 0).max_by_key(fit)
}

/// The source that an `#include` means, and its name in a sketch. compute.toys leaves out the extension.
fn included<'a>(sources: &'a [Source], name: &str, from: &str) -> Option<(&'a Source, &'a str)> {
    let is_bare = !name.rsplit('/').next().unwrap_or_default().contains('.');
    let named =
        |source: &'a Source| source.path.strip_suffix(".wgsl").filter(|_| is_bare).unwrap_or(&source.path);
    let names: Vec<&str> = sources.iter().map(named).collect();
    resolve(&names, name, from).map(|index| (&sources[index], names[index]))
}

/// The sources that have an entry point, and that no other includes.
pub fn mains(sources: &[Source]) -> Vec<usize> {
    let all_includes =
        sources.iter().flat_map(|source| includes(&source.text).map(|name| (name, &source.path)));
    let parts: Vec<_> =
        all_includes.filter_map(|(name, from)| Some(&included(sources, name, from)?.0.path)).collect();
    let is_main = |source: &Source| has_entry_point(&source.text) && !parts.contains(&&source.path);
    (0..sources.len()).filter(|&index| is_main(&sources[index])).collect()
}

/// `text`, which is the file at `path`, with what it needs of `sources` as further files.
pub fn complete(text: &str, path: &str, sources: &[Source]) -> String {
    let given = Sketch::parse(text);
    let mut sketch = given.clone();
    while sketch.text.len() <= MAX_TEXT_BYTES
        && let Some((source, name)) =
            next_include(&sketch, &given, path, sources).or_else(|| next_library(&sketch, sources))
    {
        let grown = Sketch::parse(apply(&sketch.text, &[sketch.put_file(name, &source.text)]));
        // A name that a `file` setting cannot spell would be added for ever.
        let is_named = has_file(&grown, name);
        sketch = grown;
        if !is_named {
            break;
        }
    }
    sketch.text
}

fn has_file(sketch: &Sketch, name: &str) -> bool {
    sketch.files.iter().any(|file| file.name == name)
}

fn next_include<'a>(
    sketch: &Sketch,
    given: &Sketch,
    path: &str,
    sources: &'a [Source],
) -> Option<(&'a Source, &'a str)> {
    sketch.files.iter().find_map(|file| {
        let from = if file.name.is_empty() { path } else { &file.name };
        let lacking =
            includes(&sketch.text[file.span.range()]).filter(|name| given.find_file(name).is_none());
        lacking
            .filter_map(|name| included(sources, name, from))
            .find(|(source, name)| source.path != path && !has_file(sketch, name))
    })
}

/// WGSL has no `#include`, so a file is needed if it declares a name that the sketch only uses.
fn next_library<'a>(sketch: &Sketch, sources: &'a [Source]) -> Option<(&'a Source, &'a str)> {
    (sketch.language() == Language::Wgsl).then_some(())?;
    let own: Vec<&str> = code_lines(&sketch.text).filter_map(declared_name).collect();
    let is_needed = |name: &str| {
        !own.contains(&name)
            && sketch.text.contains(name)
            && code_lines(&sketch.text).any(|line| words(line).any(|word| word == name))
    };
    let mut libraries = sources
        .iter()
        .filter(|source| has_extension(&source.path, &["wgsl"]) && !has_entry_point(&source.text));
    let library = libraries.find(|source| {
        let unindented = code_lines(&source.text).filter(|line| !line.starts_with([' ', '\t']));
        let names: Vec<&str> = unindented.filter_map(declared_name).collect();
        names.iter().any(|name| is_needed(name)) && !has_file(sketch, &source.path)
    })?;
    Some((library, &library.path))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn declared_name(line: &str) -> Option<&str> {
    let is_filler =
        |word: &&str| ["storage", "uniform", "workgroup", "private", "read", "read_write"].contains(word);
    let mut words = words(line).skip_while(|word| !DECLARERS.contains(word) && *word != "let").skip(1);
    words.find(|word| !is_filler(word))
}

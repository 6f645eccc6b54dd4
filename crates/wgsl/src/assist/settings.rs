//! Completion and hover in `//!` lines, for any language.

use threadlens_plan::{
    CompletionKind, Completions, Format, Hover, ResourceKind, Shape, Translation, pictures,
};
use threadlens_sketch::{EngineChoice, Filter, Language, Live, ModelPart, Solid, Wrap};

use super::vocabulary::{Section, plain};
use super::word_at;

/// The names in a shader that settings can mention.
#[derive(Clone, Debug, Default)]
pub struct SettingNames<'a> {
    pub entries: Vec<&'a str>,
    /// Storage buffers, textures and samplers.
    pub resources: Vec<&'a str>,
    /// Uniforms, their fields, and overrides.
    pub values: Vec<&'a str>,
    /// What `watch` can name.
    pub variables: Vec<&'a str>,
}

impl<'a> From<&'a Translation> for SettingNames<'a> {
    fn from(translation: &'a Translation) -> Self {
        let mut names = Self::default();
        names.entries.extend(translation.entries.iter().map(|entry| entry.name.as_str()));
        names.values.extend(translation.overrides.iter().map(|known| known.name.as_str()));
        names.variables.extend(translation.variables.iter().map(|variable| variable.name.as_str()));
        for resource in &translation.resources {
            match &resource.kind {
                ResourceKind::Uniform(ty) if let Shape::Struct(fields) = &ty.shape => {
                    names.values.extend(fields.iter().map(|field| field.name.as_str()));
                }
                ResourceKind::Uniform(_) => names.values.push(&resource.name),
                _ => names.resources.push(&resource.name),
            }
        }
        names
    }
}

/// The words of the setting before `offset`, or `None` outside a setting.
fn words_before(text: &str, offset: u32) -> Option<Vec<&str>> {
    let line = text[..offset as usize].rsplit('\n').next()?;
    Some(line.split_once("//")?.1.strip_prefix('!')?.split_whitespace().collect())
}

/// `None` where the byte offset is not in a `//!` line.
pub fn complete_setting(text: &str, offset: usize, names: &SettingNames) -> Option<Completions> {
    let from = word_at(text, offset).start;
    let before = words_before(text, from)?;
    let Some((keyword, rest)) = before.split_first() else {
        return Some(Completions { from, items: Section::Settings.completions() });
    };
    let (own, words): (&[&str], Vec<&str>) = match (keyword.to_ascii_lowercase().as_str(), rest) {
        ("dispatch", []) => (&names.entries, vec!["cover", "indirect"]),
        ("dispatch", [.., "cover" | "indirect" | "swap"] | [.., "swap", _])
        | ("size" | "format" | "fill" | "show" | "sampler" | "swap", [])
        | ("swap", [_]) => (&names.resources, Vec::new()),
        ("dispatch", [entry]) if names.entries.contains(entry) => {
            (&[], vec!["cover", "indirect", "once", "repeat"])
        }
        ("dispatch", _) => (&[], vec!["once", "repeat", "swap"]),
        ("format", [_]) => (&[], Format::ALL.iter().map(|format| format.name()).collect()),
        ("fill", [_]) => (&[], vec!["zero", "index", "random", "values", "image", "data", "model"]),
        ("fill", [_, "model"]) => (&[], ModelPart::ALL.iter().map(|part| part.word()).collect()),
        ("model", []) => (&[], Solid::ALL.iter().map(|solid| solid.word()).collect()),
        ("fill", [_, "image"]) => (&[], pictures::names().collect()),
        ("set", []) => (&names.values, Vec::new()),
        ("set", [_]) => (&[], Live::ALL.iter().map(|live| live.word()).collect()),
        ("set", _) | ("fill", [_, "random", ..]) if !rest.contains(&"range") => (&[], vec!["range"]),
        ("sampler", [_]) => (&[], Filter::ALL.iter().map(|filter| filter.word()).collect()),
        ("sampler", [_, _]) => (&[], Wrap::ALL.iter().map(|wrap| wrap.word()).collect()),
        ("watch", []) => (&names.variables, Vec::new()),
        ("order", []) => (&[], vec!["forward", "reverse", "shuffle"]),
        ("engine", []) => (&[], EngineChoice::ALL.iter().map(|engine| engine.word()).collect()),
        ("language", []) => (&[], Language::ALL.iter().map(|language| language.word()).collect()),
        _ => (&[], Vec::new()),
    };
    let mut items = plain(own, CompletionKind::Variable);
    items.extend(plain(&words, CompletionKind::Keyword));
    Some(Completions { from, items })
}

/// Explains a setting's keyword.
pub fn hover_setting(text: &str, offset: usize) -> Option<Hover> {
    let span = word_at(text, offset);
    words_before(text, span.start).filter(Vec::is_empty)?;
    Section::Settings.hover(&text[span.range()].to_ascii_lowercase(), span)
}

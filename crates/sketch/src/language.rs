//! Tells a sketch's language from its text, so that a paste needs no setting.

use crate::setting::spelled;
use crate::{Directive, Sketch};

spelled! { Language { Wgsl = "wgsl", ComputeToys = "compute.toys", Hlsl = "hlsl", Glsl = "glsl", } }

impl Language {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wgsl | Self::ComputeToys => "wgsl",
            Self::Hlsl => "compute",
            Self::Glsl => "glsl",
        }
    }
}

impl Sketch {
    pub fn language(&self) -> Language {
        let chosen = self.directives().rev().find_map(|directive| match directive {
            Directive::Language(language) => Some(*language),
            _ => None,
        });
        chosen.unwrap_or_else(|| recognise(&self.text))
    }
}

/// Weighs the words that only one language uses. Half-typed text keeps most of them.
fn recognise(text: &str) -> Language {
    let (mut wgsl, mut hlsl, mut toys, mut declares_bindings) = (0, 0, false, false);
    let (mut glsl, mut stores_to_screen, mut declares_screen) = (false, false, false);
    for line in text.split("/*").enumerate().flat_map(|(index, part)| outside_comment(index, part).lines()) {
        let code = line.split("//").next().unwrap_or_default();
        if code.split_once('#').is_some_and(|(_, directive)| directive.trim_start().starts_with("version")) {
            return Language::Glsl;
        }
        toys |= code.trim_start().starts_with('#');
        stores_to_screen |= code.contains("textureStore(screen,");
        declares_screen |= code.contains("screen:") || code.contains("screen :");
        for word in code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            match word {
                "fn" | "var" | "let" | "workgroup_size" => wgsl += 1,
                "binding" => declares_bindings |= code.contains("@binding"),
                "numthreads" | "NumThreads" | "pragma" | "void" | "groupshared" | "cbuffer" => hlsl += 2,
                "RWTexture2D" | "RWStructuredBuffer" | "StructuredBuffer" => hlsl += 2,
                "gl_Position" | "gl_VertexID" => glsl = true,
                "screen" | "passStore" => toys = true,
                _ => {}
            }
        }
    }
    match (hlsl > wgsl, toys && (!declares_bindings || stores_to_screen && !declares_screen)) {
        (true, _) if glsl && !text.contains("numthreads") => Language::Glsl,
        (true, _) => Language::Hlsl,
        (false, true) => Language::ComputeToys,
        (false, false) => Language::Wgsl,
    }
}

/// Of a text cut at each `/*`, what is left of piece `index` once its comment has closed.
fn outside_comment(index: usize, piece: &str) -> &str {
    match piece.split_once("*/") {
        Some((_, code)) if index > 0 => code,
        _ => piece,
    }
}

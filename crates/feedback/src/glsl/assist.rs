//! Completions and hovers.

use std::collections::BTreeSet;

use threadlens_plan::{Completion, CompletionKind, Completions, Hover, Sketch, Span};

use super::{Declared, Module, Storage, Token, Variable, shaders, tokens};

/// Name, type and meaning.
const BUILT_INS: [(&str, &str, &str); 6] = [
    ("gl_VertexID", "int", "Which vertex of its instance this is, from 0. It is the thread's ID."),
    ("gl_InstanceID", "int", "Which instance this vertex belongs to, from 0."),
    ("gl_Position", "vec4", "Where the vertex is drawn, in clip space. It can be captured too."),
    ("gl_PointSize", "float", "The width of a drawn point, in pixels."),
    ("gl_FragCoord", "vec4", "The fragment's place in pixels, from the bottom left."),
    ("gl_PointCoord", "vec2", "The fragment's place within its point, from 0 to 1."),
];

const WORDS: [(CompletionKind, &str); 3] = [
    (
        CompletionKind::Function,
        "abs acos all any asin atan ceil clamp cos cross degrees determinant distance dot equal exp exp2 \
         floatBitsToInt floatBitsToUint floor fract greaterThan intBitsToFloat inverse inversesqrt isinf isnan \
         length lessThan log log2 max min mix mod modf normalize outerProduct packHalf2x16 packUnorm2x16 pow \
         radians reflect refract round sign sin smoothstep sqrt step tan tanh texelFetch texture textureLod \
         textureSize transpose trunc uintBitsToFloat unpackHalf2x16 unpackUnorm2x16",
    ),
    (
        CompletionKind::Type,
        "bool float int uint void vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 mat2 mat3 \
         mat4 sampler2D sampler3D sampler2DArray samplerCube isampler2D usampler2D",
    ),
    (
        CompletionKind::Keyword,
        "break const continue discard do else flat for highp if in inout layout out precision return struct \
         switch uniform while",
    ),
];

pub fn complete(text: &str, offset: u32) -> Completions {
    let tokens = tokens(text, Span::new(0, text.len()));
    let typed = word_at(&tokens, offset).map(|token| token.span);
    let own = tokens.iter().filter(|token| token.is_name() && Some(token.span) != typed);
    let built_ins = BUILT_INS.iter().map(|&(name, ty, _)| (name, CompletionKind::Variable, ty));
    let words = WORDS.iter().flat_map(|&(kind, words)| words.split(' ').map(move |word| (word, kind, "")));
    let mut seen = BTreeSet::new();
    let items = (built_ins.chain(words).chain(own.map(|token| (token.text, CompletionKind::Variable, ""))))
        .filter(|&(label, ..)| seen.insert(label))
        .map(|(label, kind, detail)| Completion { label: label.to_owned(), kind, detail: detail.to_owned() });
    Completions { from: typed.map_or(offset, |span| span.start), items: items.collect() }
}

pub fn hover(text: &str, offset: u32) -> Option<Hover> {
    let Token { text: word, span, .. } = word_at(&tokens(text, Span::new(0, text.len())), offset)?;
    if let Some((_, ty, meaning)) = BUILT_INS.iter().find(|(name, ..)| *name == word) {
        return Some(Hover { span, code: format!("{ty} {word}"), text: meaning.to_string() });
    }
    let sketch = Sketch::parse(text);
    let shader = shaders(&sketch).ok()?.into_iter().find(|shader| shader.span().contains(span))?;
    let Variable { storage, declared, .. } =
        Module::read(&shader).ok()?.variables.into_iter().find(|variable| variable.name == word)?;
    let (Declared::Data(ty) | Declared::Block { ty, .. }) = declared else { return None };
    let storage = match storage {
        Storage::In => "in",
        Storage::Out => "out",
        Storage::Uniform => "uniform",
    };
    Some(Hover {
        span,
        code: format!("{storage} {} {word}", ty.name),
        text: format!("It takes {} bytes.", ty.size),
    })
}

fn word_at<'a>(tokens: &[Token<'a>], offset: u32) -> Option<Token<'a>> {
    tokens.iter().find(|token| token.is_name() && token.span.contains(Span::at(offset as usize))).copied()
}

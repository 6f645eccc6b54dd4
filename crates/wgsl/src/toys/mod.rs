//! The compute.toys front end: expands a shader to standard WGSL, and implies the site's settings.

mod calculate;
mod implied;
mod prelude;
mod preprocess;

use threadlens_plan::{Note, NoteKind, Sketch, SourceMap, Span, TextEdit, Translated, Translation};
use threadlens_sketch::Directive;

pub(crate) use prelude::given_names;
use preprocess::Preprocessor;

use crate::syntax::lexer::{TokenKind, tokenise};
use crate::syntax::parse;
use crate::translate::standard;

/// 16:9, and a multiple of the common group sizes.
const SCREEN: [u32; 2] = [768, 432];

pub(crate) fn translate(sketch: &Sketch) -> Translated {
    let screen = screen_size(sketch);
    let mut preprocessor = match Preprocessor::run(sketch, screen) {
        Ok(preprocessor) => preprocessor,
        Err(error) => return Translated { translation: None, findings: vec![*error] },
    };
    let (expanded, expansion) = std::mem::take(&mut preprocessor.writer).finish();
    let (wgsl, modernising) = SourceMap::rewrite(&expanded, modernise(&expanded));
    let prelude = prelude::needed_by(&parse(&wgsl), preprocessor.buffers > 0);
    let source_map = expansion.then(modernising);
    let with = |prelude: &str| standard(sketch, &format!("{wgsl}{prelude}"), source_map.clone());
    let mut translated = with(&prelude);
    // Older shaders take the mouse's position as unsigned.
    if prelude.contains("pos: vec2i")
        && translated.findings.iter().any(|finding| finding.message.contains("u32"))
    {
        let older = with(&prelude.replace("pos: vec2i", "pos: vec2u"));
        if older.findings.is_empty() {
            translated = older;
        }
    }
    if let Some(translation) = &mut translated.translation {
        let end = translation.wgsl.len();
        translation.notes.push(Note { kind: NoteKind::Generated, span: Span::new(end - prelude.len(), end) });
        follow_macros(translation, sketch, &preprocessor);
        implied::add(translation, screen, &preprocessor.passes);
    }
    translated
}

fn screen_size(sketch: &Sketch) -> [u32; 2] {
    let set = sketch.directives().rev().find_map(|directive| match directive {
        Directive::Size(name, lengths) if name.text == "screen" => {
            Some([*lengths.first()?, *lengths.get(1).or(lengths.first())?])
        }
        _ => None,
    });
    set.unwrap_or(SCREEN)
}

/// Updates the spellings of early WGSL, as the site does, and puts `enable` lines before `#storage`.
fn modernise(text: &str) -> Vec<TextEdit> {
    let tokens = tokenise(text).tokens;
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.span.range()]);
    let (mut edits, mut depth) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        match word(index) {
            "{" => depth += 1,
            "}" => depth -= 1,
            "let" if depth == 0 => edits.push(TextEdit::replace(token.span, "const")),
            "type" if depth == 0 => edits.push(TextEdit::replace(token.span, "alias")),
            "stage" if [1, 2, 3].map(|ahead| word(index + ahead)) == ["(", "compute", ")"] => {
                edits.push(TextEdit::replace(token.span.join(tokens[index + 3].span), "compute"));
            }
            "enable" if index > 0 && word(index + 2) == ";" && tokens[index + 1].kind == TokenKind::Word => {
                edits.push(TextEdit::insert(0, format!("enable {};", word(index + 1))));
                edits.push(TextEdit::replace(token.span.join(tokens[index + 2].span), ""));
            }
            _ => {}
        }
    }
    edits.sort_by_key(|edit| edit.span);
    edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    edits
}

/// Where a group size is a macro, the size control edits the macro's digits.
fn follow_macros(translation: &mut Translation, sketch: &Sketch, preprocessor: &Preprocessor) {
    let written = |span: Span| &sketch.text[span.range()];
    for axis in translation.entries.iter_mut().flat_map(|entry| &mut entry.group_size.axes) {
        let definitions =
            std::iter::successors(Some(axis.digits), |&span| preprocessor.macros.get(written(span))?.written);
        let last = definitions.take(preprocessor.macros.len()).last().unwrap_or(axis.digits);
        let digits = written(last).trim_end_matches(['u', 'i']);
        axis.digits = match digits.parse::<u32>() {
            Ok(_) => Span { start: last.start, end: last.start + digits.len() as u32 },
            Err(_) => axis.argument,
        };
    }
}

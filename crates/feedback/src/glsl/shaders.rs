//! Finds the vertex shader and the fragment shader in a sketch. Each begins at a `#version` line.

use threadlens_plan::{Finding, Sketch, Span, TextEdit};

use super::lexer::{Token, lines, tokens};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Vertex,
    Fragment,
}

pub struct Shader<'a> {
    pub stage: Stage,
    /// The sketch's whole text.
    pub(super) text: &'a str,
    /// Never empty.
    pub(super) tokens: Vec<Token<'a>>,
}

impl Stage {
    pub fn word(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
        }
    }
}

/// The vertex shader, and then the fragment shader if there is one.
pub fn shaders(sketch: &Sketch) -> Result<Vec<Shader<'_>>, Box<Finding>> {
    let mut shaders: Vec<Shader> = Vec::new();
    for file in sketch.files.iter().filter(|file| Some(*file) != sketch.twin_file()) {
        let (tokens, earlier) = (tokens(&sketch.text, file.span), shaders.len());
        for line in lines(&tokens) {
            if is_version(line) {
                check_version(line, &tokens, shaders.len())?;
                shaders.push(Shader { stage: Stage::Vertex, text: &sketch.text, tokens: Vec::new() });
            }
            let shader = shaders[earlier..].last_mut().ok_or_else(|| no_version(line[0].span, &tokens))?;
            shader.tokens.extend(line);
        }
    }
    let is_vertex = |shader: &Shader| shader.mentions(&["gl_Position", "gl_PointSize", "gl_VertexID"]);
    match shaders.as_mut_slice() {
        [] => return Err(no_version(Span::at(0), &[])),
        [only] if only.mentions(&["gl_FragCoord", "gl_PointCoord"]) && !is_vertex(only) => {
            let message =
                "This is a fragment shader. Transform feedback captures the outputs of a vertex shader.";
            return Err(Finding::compile_error(message).at(only.tokens[0].span).into());
        }
        [first, second] if is_vertex(second) && !is_vertex(first) => std::mem::swap(first, second),
        _ => {}
    }
    shaders[1..].iter_mut().for_each(|shader| shader.stage = Stage::Fragment);
    Ok(shaders)
}

fn is_version(line: &[Token]) -> bool {
    matches!(line, [hash, word, ..] if hash.is("#") && word.is("version"))
}

fn check_version(line: &[Token], file: &[Token], earlier_shaders: usize) -> Result<(), Box<Finding>> {
    let span = line[0].span.join(line[line.len() - 1].span);
    let error = |message| Finding::compile_error(message).at(span);
    let finding = match line {
        _ if earlier_shaders == 2 => {
            error("A sketch has one vertex shader and at most one fragment shader, and this begins a third.")
        }
        [_, _, number, profile] if number.is("300") && profile.is("es") => return Ok(()),
        _ if file.iter().any(|token| token.is("local_size_x")) => error(
            "This is a GLSL compute shader, which WebGL2 cannot run. Write it in WGSL or HLSL, or as a \
             `#version 300 es` vertex shader.",
        ),
        _ => error("WebGL2 runs transform feedback only with `#version 300 es`.")
            .with_fix("Change it", vec![TextEdit::replace(span, "#version 300 es")]),
    };
    Err(finding.into())
}

fn no_version(first: Span, file: &[Token]) -> Box<Finding> {
    let finding = if lines(file).any(is_version) {
        Finding::compile_error("Only comments and settings may come before `#version 300 es`.")
    } else {
        Finding::compile_error("A shader must begin with `#version 300 es`.")
            .with_fix("Add it", vec![TextEdit::insert(first.start, "#version 300 es\n")])
    };
    finding.at(first).into()
}

impl Shader<'_> {
    fn mentions(&self, words: &[&str]) -> bool {
        self.tokens.iter().any(|token| words.contains(&token.text))
    }

    pub(super) fn span(&self) -> Span {
        self.tokens[0].span.join(self.tokens[self.tokens.len() - 1].span)
    }

    /// As the user wrote it, from `#version` on, with plain spaces and line breaks.
    pub fn written(&self) -> String {
        let kept =
            self.text[self.span().range()].chars().filter(|c| !matches!(c, '\r' | '\u{feff}' | '\u{200b}'));
        kept.map(|c| if c.is_whitespace() && !c.is_ascii() { ' ' } else { c }).chain(['\n']).collect()
    }

    /// What the driver judges: the same tokens on the same lines, and nothing else.
    pub fn for_verdict(&self) -> String {
        let (mut code, mut end, mut is_directive) = (String::new(), self.tokens[0].span.start, false);
        for token in &self.tokens {
            let gap = &self.text[end as usize..token.span.start as usize];
            let line_break = if is_directive && !token.starts_line { " \\\n" } else { "\n" };
            match gap.matches('\n').count() {
                0 if !gap.is_empty() => code.push(' '),
                breaks => code += &line_break.repeat(breaks),
            }
            code += token.text;
            end = token.span.end;
            is_directive = if token.starts_line { token.is("#") } else { is_directive };
        }
        code + "\n"
    }
}

//! Directives: conditions, definitions and includes.

mod condition;
mod macros;
mod pragmas;
mod stand_ins;

use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use threadlens_plan::{Sketch, Span, thousands};
use threadlens_sketch::included_name;

use crate::error::{Error, Result};
use crate::lex::{self, Token, TokenKind};
use crate::limits;
pub use macros::Define;
use macros::Macro;
pub use pragmas::{KernelPragma, Pragmas};

/// What looking for a file counts as, towards the limit on tokens.
const TOKENS_AN_INCLUDE: usize = 64;

/// A file of the sketch by its offset, or a stand-in by its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    File(Span),
    StandIn(&'static str),
}

/// It can be run several times with different macros, and cuts each file into tokens only once.
pub struct Preprocessor<'a> {
    sketch: &'a Sketch,
    arena: &'a Bump,
    lexed: FxHashMap<Source, Rc<Vec<Token<'a>>>>,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    included_once: Vec<Source>,
    tokens_handled: usize,
    /// Text that waits to be expanded until the macros are about to change.
    pending: Vec<Token<'a>>,
    output: Vec<Token<'a>>,
    /// Passes over directives that are wrong, for the editor's sake.
    is_lenient: bool,
}

struct Conditional {
    span: Span,
    is_active: bool,
    /// An earlier branch was taken, or the whole is within a branch that was not.
    is_settled: bool,
    has_else: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(sketch: &'a Sketch, arena: &'a Bump) -> Self {
        Self {
            sketch,
            arena,
            lexed: FxHashMap::default(),
            macros: FxHashMap::default(),
            included_once: Vec::new(),
            tokens_handled: 0,
            pending: Vec::new(),
            output: Vec::new(),
            is_lenient: false,
        }
    }

    pub fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    /// The main file's tokens, with everything included and expanded.
    pub fn run(&mut self, defines: &[Define<'a>]) -> Result<Vec<Token<'a>>> {
        self.macros.clear();
        self.included_once.clear();
        self.file(Source::StandIn(stand_ins::ALWAYS), 0)?;
        for define in defines {
            self.macros.insert(define.name, Rc::new(Macro::object(define.value.clone())));
        }
        self.file(Source::File(self.sketch.main_file().span), 0)?;
        self.flush()?;
        Ok(std::mem::take(&mut self.output))
    }

    /// The macros that were defined when the last run ended, each with its `#define` line.
    pub fn definitions(&self) -> impl Iterator<Item = (&'a str, String)> {
        self.macros.iter().map(|(&name, definition)| (name, definition.spell(name)))
    }

    fn tokens_of(&mut self, source: Source) -> Rc<Vec<Token<'a>>> {
        let sketch = self.sketch;
        let tokens = self.lexed.entry(source).or_insert_with(|| {
            Rc::new(match source {
                Source::File(span) => lex::tokens(&sketch.text[span.range()], Some(span.start)),
                Source::StandIn(name) => lex::tokens(stand_ins::text(name), None),
            })
        });
        tokens.clone()
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.tokens_handled += tokens;
        if self.tokens_handled > limits::TOKENS {
            let most = thousands(limits::TOKENS as u64);
            return Err(Error::limit(span, format!("Macros and includes make more than {most} tokens.")));
        }
        Ok(())
    }

    fn file(&mut self, source: Source, depth: usize) -> Result<()> {
        let tokens = self.tokens_of(source);
        let mut conditionals: Vec<Conditional> = Vec::new();
        for line in lines(&tokens) {
            self.spend(line.len(), line[0].span)?;
            let is_active = conditionals.last().is_none_or(|innermost| innermost.is_active);
            let outcome = match line {
                [hash, directive @ ..] if hash.text == "#" => match directive.first().map(|word| word.text) {
                    Some("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif") => {
                        self.conditional(directive, is_active, &mut conditionals)
                    }
                    Some(_) if is_active => self.directive(directive, source, depth),
                    _ => Ok(()),
                },
                _ => {
                    self.pending.extend_from_slice(if is_active { line } else { &[] });
                    Ok(())
                }
            };
            if !self.is_lenient {
                outcome?;
            }
        }
        match conditionals.last() {
            Some(open) if !self.is_lenient => Err(Error::new(open.span, "This condition has no `#endif`.")),
            _ => Ok(()),
        }
    }

    fn flush(&mut self) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let mut output = std::mem::take(&mut self.output);
        let outcome = self.expand(&pending, &mut Vec::new(), 0, &mut output);
        self.output = output;
        if self.is_lenient { Ok(()) } else { outcome }
    }

    fn conditional(
        &mut self,
        line: &[Token<'a>],
        is_active: bool,
        open: &mut Vec<Conditional>,
    ) -> Result<()> {
        let (word, span) = (line[0].text, span_of(line));
        if word.starts_with("if") {
            open.push(Conditional { span, is_active: false, is_settled: !is_active, has_else: false });
        }
        let Some(innermost) = open.last_mut() else {
            return Err(Error::new(span, format!("This `#{word}` has no `#if` before it.")));
        };
        if word == "endif" {
            open.pop();
            return Ok(());
        }
        if innermost.has_else {
            return Err(Error::new(span, format!("`#{word}` cannot follow `#else`.")));
        }
        innermost.has_else = word == "else";
        innermost.is_active = !innermost.is_settled
            && match word {
                "else" => true,
                "if" | "elif" => self.condition(&line[1..], span)?,
                _ => self.macros.contains_key(macro_name(line)?) == (word == "ifdef"),
            };
        innermost.is_settled |= innermost.is_active;
        Ok(())
    }

    fn directive(&mut self, line: &[Token<'a>], source: Source, depth: usize) -> Result<()> {
        let span = span_of(line);
        match line[0].text {
            "define" => {
                self.flush()?;
                self.macros.insert(macro_name(line)?, Rc::new(Macro::parse(&line[2..], span)?));
            }
            "undef" => {
                self.flush()?;
                self.macros.remove(macro_name(line)?);
            }
            "include" | "include_with_pragmas" => self.include(&line[1..], span, source, depth)?,
            "error" => {
                return Err(Error::new(span, format!("The shader stops here with `#{}`.", spell(line))));
            }
            "pragma" => match line.get(1).map(|word| word.text) {
                Some("once") => self.included_once.push(source),
                Some("pack_matrix") if line.iter().any(|word| word.text == "row_major") => {
                    let why = "write `row_major` before each matrix instead";
                    return Err(Error::unsupported(span, "`#pragma pack_matrix(row_major)`", why));
                }
                _ => {}
            },
            "line" | "warning" => {}
            word => {
                let known =
                    ["define", "undef", "include", "pragma", "ifdef", "ifndef", "elif", "else", "endif"];
                return Err(Error::new(line[0].span, format!("There is no directive `#{word}`."))
                    .suggesting(word, known));
            }
        }
        Ok(())
    }

    fn include(&mut self, argument: &[Token<'a>], span: Span, includer: Source, depth: usize) -> Result<()> {
        let mut expanded = Vec::new();
        if argument.first().is_some_and(|first| first.kind == TokenKind::Word) {
            self.expand(argument, &mut Vec::new(), 0, &mut expanded)?;
        }
        let line = format!("#include {}", spell(if expanded.is_empty() { argument } else { &expanded }));
        let path = included_name(&line)
            .ok_or_else(|| Error::new(span, "`#include` needs a file's name in quotes."))?;
        self.spend(TOKENS_AN_INCLUDE + 4 * self.sketch.files.len(), span)?;
        let source = self.find(path, includer).ok_or_else(|| {
            let advice = "Drop the file or its folder on the page, or paste it below a `//! file NAME` line.";
            Error::new(span, format!("The included file `{path}` is not in the sketch. {advice}"))
        })?;
        if self.included_once.contains(&source) {
            return Ok(());
        }
        if depth == limits::INCLUDE_DEPTH {
            let message =
                format!("Includes are nested more than {depth} deep. Does `{path}` include itself?");
            return Err(Error::limit(span, message));
        }
        self.file(source, depth + 1)
    }

    /// Of files with the same name, the one beside the includer wins. A stand-in comes last, except that
    /// a package's file is not mistaken for one of the project's own.
    fn find(&self, path: &str, includer: Source) -> Option<Source> {
        let includer = self.sketch.files.iter().find(|file| Source::File(file.span) == includer);
        let mut parts: Vec<&str> = includer.map_or("", |file| &file.name).split(['/', '\\']).collect();
        parts.pop();
        for part in path.split(['/', '\\']) {
            match part {
                "." => {}
                ".." => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        let stand_in = stand_ins::find(path);
        let is_from_package = |name: &str| name.contains("com.unity.");
        let own = (self.sketch.find_file(&parts.join("/")))
            .filter(|file| stand_in.is_none() || !is_from_package(path) || is_from_package(&file.name));
        own.map(|file| Source::File(file.span)).or(stand_in.map(Source::StandIn))
    }
}

fn lines<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.chunk_by(|_, next| !next.starts_line)
}

fn span_of(line: &[Token]) -> Span {
    line[0].span.join(line[line.len() - 1].span)
}

fn macro_name<'a>(line: &[Token<'a>]) -> Result<&'a str> {
    let name = line.get(1).filter(|name| name.kind == TokenKind::Word).map(|name| name.text);
    name.ok_or_else(|| Error::new(span_of(line), format!("`#{}` needs a name.", line[0].text)))
}

fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.text);
    }
    text
}

//! A recursive-descent parser. After an error it goes on at the next statement or declaration, so
//! half-typed text still gives a tree.

mod declarations;
mod expressions;
mod statements;

use bumpalo::Bump;
use rustc_hash::FxHashSet;
use threadlens_plan::Span;

use crate::ast::{Expr, Item, Name};
use crate::error::{Cause, Error, Result};
use crate::lex::{Token, TokenKind};
use crate::limits;

pub const KEYWORDS: [&str; 18] = [
    "break",
    "case",
    "cbuffer",
    "continue",
    "default",
    "discard",
    "do",
    "else",
    "for",
    "if",
    "namespace",
    "register",
    "return",
    "struct",
    "switch",
    "tbuffer",
    "typedef",
    "while",
];

pub use declarations::MODIFIERS;

/// The declarations that could be read, and the first error.
pub fn items<'a>(tokens: &[Token<'a>], arena: &'a Bump) -> (Vec<Item<'a>>, Option<Error>) {
    let mut parser = Parser::new(tokens, arena);
    let mut items = Vec::new();
    while !parser.is_at_end() {
        parser.recovering(|parser| parser.item(&mut items));
    }
    (items, parser.first_error)
}

pub fn lone_expression<'a>(tokens: &[Token<'a>], arena: &'a Bump) -> Result<Expr<'a>> {
    let mut parser = Parser::new(tokens, arena);
    let expr = parser.expression()?;
    if parser.is_at_end() { Ok(expr) } else { Err(parser.unexpected("an operator")) }
}

struct Parser<'t, 'a> {
    tokens: &'t [Token<'a>],
    position: usize,
    end: Token<'a>,
    arena: &'a Bump,
    /// Structs and typedefs, unqualified. They tell a cast from a bracket.
    type_names: FxHashSet<&'a str>,
    /// The namespaces and struct around what is being read, each followed by `::`.
    prefix: String,
    depth: usize,
    /// The first half of a `>>` has closed a template.
    is_within_shift: bool,
    first_error: Option<Error>,
}

impl<'t, 'a> Parser<'t, 'a> {
    fn new(tokens: &'t [Token<'a>], arena: &'a Bump) -> Self {
        let span = tokens.last().map_or(Span::default(), |last| last.span);
        let end = Token {
            kind: TokenKind::End,
            text: "",
            span,
            origin: span,
            starts_line: true,
            follows_space: true,
            is_inert: false,
        };
        Self {
            tokens,
            position: 0,
            end,
            arena,
            type_names: FxHashSet::default(),
            prefix: String::new(),
            depth: 0,
            is_within_shift: false,
            first_error: None,
        }
    }

    fn ahead(&self, distance: usize) -> &Token<'a> {
        self.tokens.get(self.position + distance).unwrap_or(&self.end)
    }

    fn peek(&self) -> &'a str {
        self.ahead(0).text
    }

    fn is_at_end(&self) -> bool {
        self.position >= self.tokens.len()
    }

    fn advance(&mut self) -> Token<'a> {
        let token = *self.ahead(0);
        self.position = (self.position + 1).min(self.tokens.len());
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.position += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            return Ok(());
        }
        let next = self.ahead(0);
        if text == ";" && next.starts_line && next.kind != TokenKind::Unknown {
            let last = &self.tokens[self.position.saturating_sub(1)];
            return Err(Error::new(last.span, format!("A `;` is missing after `{}`.", last.text)));
        }
        Err(self.unexpected(&format!("`{text}`")))
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let Token { kind, text, span, .. } = *self.ahead(0);
        let message = match (kind, text) {
            (TokenKind::End, _) => format!("Expected {wanted}, but the text ends here."),
            (TokenKind::Unknown, "/*") => "This comment has no `*/`.".to_owned(),
            (TokenKind::Unknown, _) => format!("The character `{text}` can stand only in a comment."),
            _ => format!("Expected {wanted}, but found `{text}`."),
        };
        Error::new(span, message)
    }

    fn here(&self) -> Span {
        self.ahead(0).span
    }

    /// From `start` to the last token read.
    fn since(&self, start: Span) -> Span {
        let last = self.tokens.get(self.position.wrapping_sub(1)).map_or(start, |last| last.span);
        if start.is_empty() || last.is_empty() { start } else { start.join(last) }
    }

    fn is_name(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.kind == TokenKind::Word && !KEYWORDS.contains(&token.text)
    }

    fn name(&mut self) -> Result<Name<'a>> {
        if !self.is_name(0) {
            return Err(self.unexpected("a name"));
        }
        let Token { text, span, .. } = self.advance();
        Ok(Name { text, span })
    }

    /// A name with any `::` in it.
    fn path(&mut self) -> Result<Name<'a>> {
        let first = self.name()?;
        if self.peek() != "::" {
            return Ok(first);
        }
        let mut text = first.text.to_owned();
        while self.eat("::") {
            text += "::";
            text += self.name()?.text;
        }
        Ok(Name { text: self.arena.alloc_str(&text), span: self.since(first.span) })
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return Err(Error::limit(
                self.here(),
                format!("This is nested more than {} deep.", limits::NESTING),
            ));
        }
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    /// Items with commas between them, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(read(self)?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
            if close != "}" && self.peek() == close {
                return Err(self.unexpected("something after the comma"));
            }
        }
        Ok(items)
    }

    /// Reads things up to and including the `}` of a `{` that is next.
    fn braced(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let open = self.here();
        self.expect("{")?;
        while !self.eat("}") {
            if self.is_at_end() {
                self.first_error.get_or_insert_with(|| Error::new(open, "This `{` has no `}`."));
                break;
            }
            self.recovering(&mut read);
        }
        Ok(())
    }

    /// On an error, notes it and skips to the next line, statement or closing brace.
    fn recovering(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) {
        let start = self.position;
        let Err(error) = read(self) else { return };
        if error.cause() == Cause::Limit {
            self.position = self.tokens.len();
        }
        self.first_error.get_or_insert(error);
        self.is_within_shift = false;
        let mut depth = 0usize;
        while !self.is_at_end() {
            let is_boundary = self.peek() == "}" || (self.ahead(0).starts_line && self.peek() != "{");
            if depth == 0 && self.position > start && is_boundary {
                break;
            }
            match self.advance().text {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                ";" if depth == 0 => break,
                _ => {}
            }
        }
    }
}

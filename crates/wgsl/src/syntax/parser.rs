//! The parser's state: its place in the tokens, its errors and its scopes.

use naga::FastHashMap;
use threadlens_plan::{Finding, Span, byte_size};
use threadlens_sketch::MAX_TEXT_BYTES;

use super::lexer::{Token, TokenKind, is_line_break, tokenise};
use super::{Decl, DeclId, ExprKind, Tree};

const MAX_ERRORS: usize = 20;

pub fn parse(text: &str) -> Tree<'_> {
    if text.len() > MAX_TEXT_BYTES {
        let message = format!("The code is longer than the limit of {}.", byte_size(MAX_TEXT_BYTES as u64));
        return Tree { text, errors: vec![Finding::compile_error(message)], ..Tree::default() };
    }
    let lexed = tokenise(text);
    let mut parser = Parser {
        tree: Tree { text, comments: lexed.comments, odd_spaces: lexed.odd_spaces, ..Tree::default() },
        tokens: lexed.tokens,
        ..Parser::default()
    };
    parser.module();
    parser.resolve_globals();
    let mut tree = parser.tree;
    if tree.errors.is_empty() {
        tree.find_pointers();
        tree.errors.extend(tree.check_dependencies().err().map(|error| *error));
    }
    tree
}

#[derive(Default)]
pub(super) struct Parser<'a> {
    pub tree: Tree<'a>,
    tokens: Vec<Token>,
    pub position: usize,
    /// Where the last token that was taken ends.
    pub end: u32,
    /// The position of the last error. Others near it are taken to follow from it.
    last_error: Option<usize>,
    locals: FastHashMap<&'a str, DeclId>,
    /// The locals in scope, each with the one that it hides.
    declared: Vec<(DeclId, Option<DeclId>)>,
    pub statement_depth: u32,
    pub bracket_depth: u32,
    /// The height of each expression.
    pub heights: Vec<u32>,
}

impl<'a> Parser<'a> {
    pub fn token(&self) -> Token {
        self.tokens[self.position]
    }

    pub fn kind(&self) -> TokenKind {
        self.token().kind
    }

    pub fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    /// The next token's text.
    pub fn peek(&self) -> &'a str {
        self.tree.slice(self.token().span)
    }

    pub fn at(&self, mark: u8) -> bool {
        self.kind() == TokenKind::Mark(mark)
    }

    pub fn take(&mut self) -> Span {
        let Token { kind, span } = self.token();
        self.position += usize::from(kind != TokenKind::End);
        self.end = span.end;
        span
    }

    /// Takes the first character of a token such as `--`, and leaves the second as a token of `kind`.
    pub fn take_half(&mut self, kind: TokenKind) {
        let token = &mut self.tokens[self.position];
        token.span.start += 1;
        token.kind = kind;
        self.end = token.span.start;
    }

    pub fn eat_kind(&mut self, kind: TokenKind) -> bool {
        let is_there = self.kind() == kind;
        if is_there {
            self.take();
        }
        is_there
    }

    pub fn eat(&mut self, mark: u8) -> bool {
        self.eat_kind(TokenKind::Mark(mark))
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek() == word && self.eat_kind(TokenKind::Word)
    }

    pub fn expect(&mut self, mark: u8) -> bool {
        let is_there = self.eat(mark);
        if !is_there {
            self.expected(&format!("`{}`", char::from(mark)));
        }
        is_there
    }

    /// Takes a name, or gives an empty span.
    pub fn name(&mut self) -> Span {
        if self.at_name() {
            return self.take();
        }
        self.expected("a name");
        Span::at(self.end as usize)
    }

    pub fn at_name(&self) -> bool {
        self.kind() == TokenKind::Word && !is_keyword(self.peek())
    }

    /// From `start` to the last token that was taken.
    pub fn since(&self, start: u32) -> Span {
        Span { start: start.min(self.end), end: self.end }
    }

    pub fn starts_line(&self) -> bool {
        self.tree.slice(Span { start: self.end, end: self.token().span.start }).contains(is_line_break)
    }

    /// What is missing at the end of a line is reported on that line, not on the next.
    pub fn expected(&mut self, what: &str) {
        if self.is_recovering() {
            return;
        }
        let (found, span) = (self.peek(), self.token().span);
        let previous = self.tokens[self.position.saturating_sub(1)].span;
        let ends_line = self.position > 0 && (self.starts_line() || self.kind() == TokenKind::End);
        match self.kind() {
            TokenKind::OpenComment => {
                self.error(Span { end: span.start + 2, ..span }, "This comment has no closing `*/`.".into());
            }
            TokenKind::Mark(b'?') => {
                self.error(span, "WGSL has no `? :`. Write `select(if_false, if_true, condition)`.".into());
            }
            _ if ends_line && !what.starts_with("a declaration") && what != "a statement" => {
                self.error(previous, format!("Expected {what} after `{}`.", self.tree.slice(previous)));
            }
            _ => self.error(span, format!("Expected {what}, but found `{found}`.")),
        }
    }

    fn is_recovering(&self) -> bool {
        self.tree.errors.len() >= MAX_ERRORS || self.last_error.is_some_and(|last| self.position < last + 3)
    }

    pub fn error(&mut self, span: Span, message: String) {
        if !self.is_recovering() {
            self.tree.errors.push(Finding::compile_error(message).at(span));
            self.last_error = Some(self.position);
        }
    }

    /// Reports nesting past a limit, and reads no further.
    pub fn give_up(&mut self, what: &str, limit: u32) {
        let message = format!("{what} more than {limit} deep here, which browsers refuse.");
        self.error(self.token().span, message);
        self.position = self.tokens.len() - 1;
        self.last_error = Some(self.position);
    }

    /// Skips the line that an error began on, such as a preprocessor directive.
    pub fn skip_line(&mut self) {
        self.take();
        while self.kind() != TokenKind::End && !self.starts_line() {
            self.take();
        }
    }

    /// Reads items parted by commas, and the token that closes them.
    pub fn list(&mut self, close: TokenKind, spelling: &str, item: &mut dyn FnMut(&mut Self)) {
        while self.kind() != close {
            item(self);
            if !self.eat(b',') {
                break;
            }
        }
        if !self.eat_kind(close) {
            self.expected(&format!("`,` or `{spelling}`"));
        }
    }

    pub fn add_decl(&mut self, decl: Decl) -> DeclId {
        self.tree.decls.push(decl);
        DeclId(self.tree.decls.len() as u32 - 1)
    }

    pub fn local(&self, name: Span) -> Option<DeclId> {
        self.locals.get(self.tree.slice(name)).copied()
    }

    /// Brings a local into scope from here on.
    pub fn declare(&mut self, decl: DeclId) {
        self.tree.decls[decl.index()].scope = Span::at(self.end as usize);
        let hidden = self.locals.insert(self.tree.name(decl), decl);
        self.declared.push((decl, hidden));
    }

    pub fn open_scope(&self) -> usize {
        self.declared.len()
    }

    /// A scope whose closing brace is missing reaches the next token, as that is where people type.
    pub fn close_scope(&mut self, scope: usize) {
        let is_closed = self.tree.text[..self.end as usize].ends_with('}') && self.tree.errors.is_empty();
        let is_cut_short = !is_closed && (self.kind() == TokenKind::End || self.at_global());
        let end = if is_cut_short { self.token().span.start } else { self.end };
        for (decl, hidden) in self.declared.drain(scope..).rev() {
            self.tree.decls[decl.index()].scope.end = end;
            match hidden {
                Some(hidden) => self.locals.insert(self.tree.name(decl), hidden),
                None => self.locals.remove(self.tree.name(decl)),
            };
        }
    }

    fn resolve_globals(&mut self) {
        let (tree, globals) = (&mut self.tree, &mut self.locals);
        for &decl in tree.globals.iter().rev() {
            globals.insert(tree.name(decl), decl);
        }
        for expr in &mut tree.exprs {
            if let ExprKind::Name { name, decl: decl @ None, .. } = &mut expr.kind {
                *decl = globals.get(&tree.text[name.range()]).copied();
            }
        }
    }
}

pub(crate) const KEYWORDS: [&str; 26] = [
    "alias",
    "break",
    "case",
    "const",
    "const_assert",
    "continue",
    "continuing",
    "default",
    "diagnostic",
    "discard",
    "else",
    "enable",
    "false",
    "fn",
    "for",
    "if",
    "let",
    "loop",
    "override",
    "requires",
    "return",
    "struct",
    "switch",
    "true",
    "var",
    "while",
];

fn is_keyword(word: &str) -> bool {
    word.len() > 1 && KEYWORDS.contains(&word)
}

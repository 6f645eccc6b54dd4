//! Cuts text into tokens, and tells template brackets from comparisons.

use threadlens_plan::Span;

use super::BinaryOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word,
    Number,
    Operator(BinaryOp),
    /// `+=` and the like.
    Compound(BinaryOp),
    /// `++` or `--`.
    Increment(BinaryOp),
    /// Any other single ASCII character.
    Mark(u8),
    Arrow,
    TemplateOpen,
    TemplateClose,
    /// A block comment that is never closed, to the end of the text.
    OpenComment,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Default)]
pub struct Tokens {
    /// The last is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
    pub odd_spaces: Vec<Span>,
}

pub fn tokenise(text: &str) -> Tokens {
    let mut output = Tokens { tokens: Vec::with_capacity(text.len() / 3), ..Tokens::default() };
    let mut templates = Templates::default();
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        if matches!(bytes[at], b' ' | b'\t'..=b'\r') {
            at += 1;
            continue;
        }
        let rest = &text[at..];
        let (kind, length) = match rest.as_bytes() {
            [b'/', b'/', ..] => (None, rest.find(is_line_break).unwrap_or(rest.len())),
            [b'/', b'*', ..] => match block_comment_length(rest.as_bytes()) {
                Some(length) => (None, length),
                None => (Some(TokenKind::OpenComment), rest.len()),
            },
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Some(TokenKind::Number), number_length(rest)),
            [b'>', ..] if templates.close(&mut output.tokens) => (Some(TokenKind::TemplateClose), 1),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => {
                if let Some(blank) = rest.chars().next().filter(|&first| !is_word_character(first)) {
                    output.odd_spaces.push(Span::new(at, at + blank.len_utf8()));
                    at += blank.len_utf8();
                    continue;
                }
                (Some(TokenKind::Word), word_length(rest))
            }
            _ => {
                let (kind, length) = punctuation(rest);
                (Some(kind), length)
            }
        };
        let span = Span::new(at, at + length);
        at += length;
        let Some(kind) = kind else {
            output.comments.push(span);
            continue;
        };
        templates.follow(kind, &output.tokens);
        output.tokens.push(Token { kind, span });
    }
    output.tokens.push(Token { kind: TokenKind::End, span: Span::at(text.len()) });
    output
}

pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Past ASCII this takes all but blanks, and leaves it to naga to refuse what is no letter.
pub fn is_word_character(character: char) -> bool {
    match character {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => true,
        '\0'..='\u{7f}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => false,
        _ => !character.is_whitespace(),
    }
}

/// The length of the word that `text` begins with.
pub fn word_length(text: &str) -> usize {
    let (bytes, mut ascii) = (text.as_bytes(), 0);
    while let Some(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') = bytes.get(ascii) {
        ascii += 1;
    }
    match bytes.get(ascii) {
        Some(0x80..) => text.find(|character| !is_word_character(character)).unwrap_or(text.len()),
        _ => ascii,
    }
}

fn block_comment_length(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match bytes.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let continues = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

fn punctuation(text: &str) -> (TokenKind, usize) {
    use BinaryOp::*;
    let bytes = text.as_bytes();
    let (op, length) = match bytes {
        [b'-', b'>', ..] => return (TokenKind::Arrow, 2),
        [b'+', b'+', ..] => return (TokenKind::Increment(Add), 2),
        [b'-', b'-', ..] => return (TokenKind::Increment(Subtract), 2),
        [b'<' | b'>' | b'=' | b'!', b'=', ..] => (BinaryOp::from_symbol(&text[..2]), 2),
        [first @ (b'<' | b'>' | b'&' | b'|'), second, ..] if first == second => {
            (BinaryOp::from_symbol(&text[..2]), 2)
        }
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>', ..] => {
            (BinaryOp::from_symbol(&text[..1]), 1)
        }
        _ => (None, 1),
    };
    match op {
        Some(op) if bytes.get(length) == Some(&b'=') && !op.is_comparison() && !op.short_circuits() => {
            (TokenKind::Compound(op), length + 1)
        }
        Some(op) => (TokenKind::Operator(op), length),
        None => (TokenKind::Mark(bytes[0]), 1),
    }
}

/// The specification's template list discovery.
#[derive(Default)]
struct Templates {
    /// Each `<` that may yet be closed: its token's index, and the depth of brackets at it.
    pending: Vec<(usize, u32)>,
    depth: u32,
}

impl Templates {
    /// Whether a `>` here closes a template list. If so, marks the `<` that opened it.
    fn close(&mut self, tokens: &mut [Token]) -> bool {
        let opening = self.pending.pop_if(|(_, depth)| *depth == self.depth);
        opening.map(|(index, _)| tokens[index].kind = TokenKind::TemplateOpen).is_some()
    }

    fn follow(&mut self, kind: TokenKind, before: &[Token]) {
        match kind {
            TokenKind::Operator(BinaryOp::Less)
                if before.last().is_some_and(|last| last.kind == TokenKind::Word) =>
            {
                self.pending.push((before.len(), self.depth));
            }
            TokenKind::Mark(b'(' | b'[') => self.depth += 1,
            TokenKind::Mark(b')' | b']') => {
                self.abandon_innermost();
                self.depth = self.depth.saturating_sub(1);
            }
            TokenKind::Operator(BinaryOp::LogicalAnd | BinaryOp::LogicalOr) => self.abandon_innermost(),
            TokenKind::Mark(b'=' | b';' | b'{' | b':') | TokenKind::Compound(_) => {
                self.pending.clear();
                self.depth = 0;
            }
            _ => {}
        }
    }

    fn abandon_innermost(&mut self) {
        while self.pending.pop_if(|(_, depth)| *depth >= self.depth).is_some() {}
    }
}

//! Cuts text into tokens, leaving out comments and every kind of space.

use threadlens_plan::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// For a token that came out of a macro, where that macro is used.
    pub span: Span,
    /// It is the first of its line, where a continued line counts as one.
    pub starts_line: bool,
}

const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "##",
];

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    /// How it changes the depth of brackets.
    fn nesting(&self) -> i32 {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// The tokens within a part of `text`.
pub fn tokens(text: &str, within: Span) -> Vec<Token<'_>> {
    let (mut tokens, mut at, mut starts_line) = (Vec::new(), within.start as usize, true);
    let text = &text[..within.end as usize];
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if let Some(length) = gap(rest, first) {
            starts_line |= first == '\n';
            at += length;
            continue;
        }
        let length = token_length(rest, first);
        tokens.push(Token { text: &rest[..length], span: Span::new(at, at + length), starts_line });
        (at, starts_line) = (at + length, false);
    }
    tokens
}

/// The length of the space, comment or line continuation that `rest` begins with.
fn gap(rest: &str, first: char) -> Option<usize> {
    if first.is_whitespace() || matches!(first, '\u{feff}' | '\u{200b}') {
        Some(first.len_utf8())
    } else if rest.starts_with("//") {
        let mut ends = rest.match_indices('\n').map(|(end, _)| end);
        Some(ends.find(|&end| !rest[..end].trim_end_matches('\r').ends_with('\\')).unwrap_or(rest.len()))
    } else if let Some(inside) = rest.strip_prefix("/*") {
        Some(inside.find("*/").map_or(rest.len(), |end| end + 4))
    } else {
        ["\\\n", "\\\r\n"].into_iter().find(|continuation| rest.starts_with(continuation)).map(str::len)
    }
}

fn token_length(rest: &str, first: char) -> usize {
    let bytes = rest.as_bytes();
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let run =
        |goes_on: &dyn Fn(usize) -> bool| (1..bytes.len()).find(|&at| !goes_on(at)).unwrap_or(bytes.len());
    if first.is_ascii_digit() || (first == '.' && bytes.get(1).is_some_and(u8::is_ascii_digit)) {
        let is_hex = bytes.get(1).is_some_and(|byte| byte.eq_ignore_ascii_case(&b'x'));
        let signs_exponent =
            |at: usize| !is_hex && b"+-".contains(&bytes[at]) && b"eE".contains(&bytes[at - 1]);
        run(&|at| is_word(bytes[at]) || bytes[at] == b'.' || signs_exponent(at))
    } else if is_word(bytes[0]) {
        run(&|at| is_word(bytes[at]))
    } else {
        OPERATORS.into_iter().find(|operator| rest.starts_with(operator)).map_or(first.len_utf8(), str::len)
    }
}

/// What lies within the bracket that `tokens` begin with, and what follows its partner.
pub fn bracketed<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    tokens.first().filter(|first| first.nesting() == 1)?;
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += token.nesting();
        depth == 0
    })?;
    Some((&tokens[1..end], &tokens[end + 1..]))
}

/// The parts between the `separator`s that are outside all brackets.
pub fn split<'t, 'a>(tokens: &'t [Token<'a>], separator: &str) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        depth += token.nesting();
        depth == 0 && token.is(separator)
    });
    parts.collect()
}

pub fn lines<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.chunk_by(|_, next| !next.starts_line)
}

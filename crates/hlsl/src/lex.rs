//! Cuts text into tokens. It never fails: what it cannot read is a token that the parser refuses.

use threadlens_plan::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Word,
    Number,
    Text,
    Symbol,
    Unknown,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// Where it is used. For a token of a macro's body, that is the macro's call.
    pub span: Span,
    /// Where it is spelled.
    pub origin: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It named a macro while that macro was being expanded, so it never expands.
    pub is_inert: bool,
}

const LONG_SYMBOLS: [&str; 23] = [
    "<<=", ">>=", "...", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "##", "::",
];

/// `offset` is where `text` lies in the sketch. Text that lies nowhere gets empty spans.
pub fn tokens(text: &str, offset: Option<u32>) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let (mut position, mut starts_line, mut follows_space) = (0, true, false);
    while position < text.len() {
        let rest = &text[position..];
        if let Some(length) = gap(rest) {
            starts_line |= rest.starts_with(['\n', '\r']);
            follows_space = true;
            position += length;
            continue;
        }
        let (kind, length) = token(rest);
        let span = offset.map_or(Span::default(), |offset| {
            Span::new(offset as usize + position, offset as usize + position + length)
        });
        let text = &rest[..length];
        tokens.push(Token { kind, text, span, origin: span, starts_line, follows_space, is_inert: false });
        if text == "/*" {
            break;
        }
        (position, starts_line, follows_space) = (position + length, false, false);
    }
    tokens
}

/// The length of the space, comment or line continuation that `text` begins with.
fn gap(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b' ' | b'\t' | b'\n' | b'\r', ..] => Some(1),
        [b'/', b'/', ..] => Some(text.find(['\n', '\r']).unwrap_or(text.len())),
        [b'/', b'*', ..] => text[2..].find("*/").map(|length| length + 4),
        [b'\\', ..] => {
            let rest = text[1..].trim_start_matches([' ', '\t', '\u{a0}']);
            let next_line = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r']))?;
            Some(text.len() - next_line.len())
        }
        _ => (text.chars().next())
            .filter(|&c| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
            .map(char::len_utf8),
    }
}

fn token(text: &str) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    match bytes {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (TokenKind::Word, word_end(bytes, 0)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_end(bytes)),
        [b'"', ..] => string_end(text).map_or((TokenKind::Unknown, 1), |end| (TokenKind::Text, end)),
        [b'/', b'*', ..] => (TokenKind::Unknown, 2),
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~', ..] => (TokenKind::Symbol, 1),
        [first, ..] if b"<>=!&|+-*/%^#:.".contains(first) => {
            let long = LONG_SYMBOLS.iter().find(|&symbol| text.starts_with(symbol));
            (TokenKind::Symbol, long.map_or(1, |symbol| symbol.len()))
        }
        _ => (TokenKind::Unknown, text.ceil_char_boundary(1)),
    }
}

/// A string may go on after a line continuation, as root signatures do.
fn string_end(text: &str) -> Option<usize> {
    let mut end = 1;
    loop {
        end += text[end..].find(['"', '\n', '\\'])?;
        match text.as_bytes()[end] {
            b'"' => return Some(end + 1),
            b'\\' => end += gap(&text[end..]).unwrap_or(1),
            _ => return None,
        }
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn word_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| is_word_byte(byte)).count()
}

fn number_end(bytes: &[u8]) -> usize {
    let digits =
        |start: usize| start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits(0);
    match bytes[end..] {
        [b'.', b'#', b'I', b'N', b'F', ..] => return end + 5,
        // A swizzle of an integer, as in `0.xxx`.
        [b'.', b'x' | b'r', ..] => return end,
        [b'.', ..] => end = digits(end + 1),
        _ => {}
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
        end += 2;
    }
    word_end(bytes, end)
}

/// The value of an integer literal, and its suffix.
pub fn integer(text: &str) -> Option<(u64, &str)> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let value = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', b'b' | b'B', ..] => u64::from_str_radix(&digits[2..], 2),
        [b'0', ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    Some((value.ok()?, &text[digits.len()..]))
}

pub fn float(text: &str) -> Option<f64> {
    if text.ends_with(".#INF") {
        return Some(f64::INFINITY);
    }
    text.strip_suffix(['f', 'F', 'h', 'H', 'l', 'L']).unwrap_or(text).parse().ok()
}

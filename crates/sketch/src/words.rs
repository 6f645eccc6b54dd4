//! Cuts one setting into words and numbers.

use crate::{Name, Problem, Span};

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    start: usize,
}

impl Word<'_> {
    fn span(self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }
}

pub(crate) struct Words<'a> {
    line: Word<'a>,
    words: Vec<Word<'a>>,
    next: usize,
}

impl<'a> Words<'a> {
    /// `text` is what follows `//!`, and stands at `start` in the sketch.
    pub fn new(text: &'a str, start: usize) -> Self {
        let text = text.split("//").next().unwrap_or_default().trim_end();
        let word =
            |part: &'a str| Word { text: part, start: start + (part.as_ptr().addr() - text.as_ptr().addr()) };
        let mut words: Vec<Word> = Vec::new();
        for part in text.split(parts_words).filter(|part| !part.is_empty()) {
            let factors = || part.split(['x', 'X']).filter(|factor| !factor.is_empty());
            let follows_number = words.last().is_some_and(|last| number(last.text).is_some());
            let is_product = number(part).is_none()
                && (follows_number || !part.starts_with(['x', 'X']))
                && factors().all(|factor| number(factor).is_some());
            if is_product {
                words.extend(factors().map(word));
            } else {
                words.push(word(part));
            }
        }
        Self { line: word(text), words, next: 0 }
    }

    pub fn end(&self) -> usize {
        self.line.span().end as usize
    }

    pub fn remaining(&self) -> usize {
        self.words.len() - self.next
    }

    pub fn peek(&self, ahead: usize) -> Option<&'a str> {
        self.words.get(self.next + ahead).map(|word| word.text)
    }

    /// Consumes the next word if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let value = read(self.peek(0)?)?;
        self.next += 1;
        Some(value)
    }

    pub fn eat(&mut self, keyword: &str) -> bool {
        self.take(|word| word.eq_ignore_ascii_case(keyword).then_some(())).is_some()
    }

    pub fn name(&mut self, expected: &str) -> Result<Name, Problem> {
        let text = self
            .take(|word| number(word).is_none().then_some(word))
            .ok_or_else(|| self.expected(expected))?;
        Ok(Name { text: text.to_owned(), span: self.words[self.next - 1].span() })
    }

    /// The rest of the line, for file names, which may hold spaces.
    pub fn rest(&mut self, expected: &str) -> Result<Name, Problem> {
        let start = self.words.get(self.next).ok_or_else(|| self.expected(expected))?.start;
        let is_padding = |c: char| c == '"' || parts_words(c);
        let text = self.line.text[start - self.line.start..].trim_matches(is_padding).to_owned();
        if text.is_empty() {
            return Err(self.expected(expected));
        }
        self.next = self.words.len();
        Ok(Name { text, span: Span::new(start, self.end()) })
    }

    pub fn numbers(&mut self) -> Vec<f64> {
        std::iter::from_fn(|| self.take(number)).collect()
    }

    /// Consumes a whole number if one comes next. Any other number is an error.
    pub fn count(&mut self, least: u32) -> Result<Option<u32>, Problem> {
        let Some(value) = self.peek(0).and_then(number) else { return Ok(None) };
        if value.fract() != 0.0 || !(f64::from(least)..=f64::from(u32::MAX)).contains(&value) {
            return Err(self.expected(&format!("a whole number from {least} to {}", u32::MAX)));
        }
        self.next += 1;
        Ok(Some(value as u32))
    }

    /// Up to three whole numbers.
    pub fn counts(&mut self, least: u32) -> Result<Vec<u32>, Problem> {
        std::iter::from_fn(|| self.count(least).transpose()).take(3).collect()
    }

    pub fn expected(&self, what: &str) -> Problem {
        let (span, message) = match self.words.get(self.next) {
            Some(word) => (word.span(), format!("Expected {what}, but found `{}`.", word.text)),
            None => (self.words.last().unwrap_or(&self.line).span(), format!("Expected {what} after this.")),
        };
        Problem { span, message, is_hint: false }
    }
}

fn parts_words(character: char) -> bool {
    character.is_whitespace() || ",，;×".contains(character)
}

/// A number as a shader would spell it: `1.5`, `8u`, `0xff`, `1_000` or `true`.
pub(crate) fn number(word: &str) -> Option<f64> {
    if let Some(position) = ["false", "true"].iter().position(|truth| truth.eq_ignore_ascii_case(word)) {
        return Some(position as f64);
    }
    if !word.starts_with(|c: char| c.is_ascii_digit() || "+-−.".contains(c)) {
        return None;
    }
    let word = word.replace('_', "").replace('−', "-");
    if let Some(digits) = word.strip_prefix("0x") {
        return u32::from_str_radix(digits.trim_end_matches('u'), 16).ok().map(f64::from);
    }
    let digits = word.strip_suffix(['u', 'i', 'f', 'h']).unwrap_or(&word);
    digits.parse().ok().filter(|value: &f64| value.is_finite())
}

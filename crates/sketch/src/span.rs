use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A range of bytes in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// The empty span at `offset`.
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The smallest span that contains both.
    pub fn join(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// Converts between byte offsets and the UTF-16 offsets that editors and browsers count in.
/// Offsets past the end are clamped, and ones inside a character move to its start.
pub trait Utf16Offsets {
    fn utf16_offset(&self, byte: usize) -> usize;
    fn byte_offset(&self, utf16: usize) -> usize;
}

impl Utf16Offsets for str {
    fn utf16_offset(&self, byte: usize) -> usize {
        let before = &self[..self.floor_char_boundary(byte)];
        if before.is_ascii() { before.len() } else { before.chars().map(char::len_utf16).sum() }
    }

    fn byte_offset(&self, utf16: usize) -> usize {
        let mut units = 0;
        for (byte, character) in self.char_indices() {
            units += character.len_utf16();
            if units > utf16 {
                return byte;
            }
        }
        self.len()
    }
}

/// Each line with its offset, without its line break.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |offset, line| {
        let start = *offset;
        *offset += line.len();
        Some((start, line.trim_end_matches(['\n', '\r'])))
    })
}

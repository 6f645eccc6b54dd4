//! The `#` directives, macros and string literals of compute.toys.

use naga::FastHashMap;
use threadlens_plan::{Finding, Sketch, Span, byte_size};
use threadlens_sketch::{File, MAX_TEXT_BYTES, included_name};

use super::calculate::calculate;
use super::prelude::storage_heading;
use crate::syntax::lexer::{is_word_character, word_length};
use crate::writer::Writer;

const STRING_MAX_LEN: usize = 20;
const MAX_BUFFERS: usize = 2;
const MAX_FILES: usize = 100;

type Result<T = ()> = std::result::Result<T, Box<Finding>>;

/// What the directives say about one entry point.
#[derive(Clone, Copy, Default)]
pub(super) struct Pass {
    pub groups: Option<[u32; 3]>,
    pub repeat: Option<u32>,
    pub once: bool,
}

pub(super) struct Macro {
    /// With the macros before it replaced.
    pub text: String,
    /// Where a `#define` gives it.
    pub written: Option<Span>,
}

/// An `#if` that is open.
struct Branch {
    span: Span,
    is_taken: bool,
    /// The lines around it are kept.
    is_reached: bool,
}

pub(super) struct Preprocessor<'a> {
    sketch: &'a Sketch,
    pub writer: Writer<'a>,
    pub macros: FastHashMap<&'a str, Macro>,
    pub passes: FastHashMap<String, Pass>,
    pub buffers: usize,
    branches: Vec<Branch>,
    included: Vec<Span>,
    has_strings: bool,
    comment_depth: u32,
    /// The bytes that macros have expanded to.
    expanded: usize,
}

fn error<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Finding::compile_error(message).at(span).into())
}

impl<'a> Preprocessor<'a> {
    pub fn run(sketch: &'a Sketch, [width, height]: [u32; 2]) -> Result<Self> {
        let given =
            [("SCREEN_WIDTH", width), ("SCREEN_HEIGHT", height), ("STRING_MAX_LEN", STRING_MAX_LEN as u32)];
        let mut preprocessor = Self {
            sketch,
            writer: Writer::new(&sketch.text),
            macros: given
                .into_iter()
                .map(|(name, value)| (name, Macro { text: value.to_string(), written: None }))
                .collect(),
            passes: FastHashMap::default(),
            buffers: 0,
            branches: Vec::new(),
            included: Vec::new(),
            has_strings: false,
            comment_depth: 0,
            expanded: 0,
        };
        preprocessor.file(sketch.main_file())?;
        match preprocessor.branches.last() {
            Some(open) => error(open.span, "This has no `#endif`."),
            None => Ok(preprocessor),
        }
    }

    /// Where a part of the sketch's text lies.
    fn span(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.sketch.text.as_ptr().addr();
        Span::new(start, start + part.len())
    }

    fn is_active(&self) -> bool {
        self.branches.last().is_none_or(|branch| branch.is_reached && branch.is_taken)
    }

    fn file(&mut self, file: &File) -> Result {
        self.included.push(file.span);
        for line in self.sketch.text[file.span.range()].split_inclusive('\n') {
            match trim(line).strip_prefix('#').filter(|_| self.comment_depth == 0) {
                Some(directive) => self.directive(directive, line)?,
                None if self.is_active() => self.code(line)?,
                None => {}
            }
        }
        self.writer.generate("\n");
        Ok(())
    }

    fn directive(&mut self, directive: &'a str, line: &'a str) -> Result {
        let comment = [directive.find("//"), directive.find("/*").filter(|_| !directive.contains("*/"))];
        let (code, comment) =
            directive.split_at(comment.into_iter().flatten().min().unwrap_or(directive.len()));
        let (keyword, rest) = first_word(code);
        let span = self.span(trim(line));
        let is_reached = self.is_active();
        match keyword {
            "if" | "ifdef" | "ifndef" => {
                let is_taken = match keyword {
                    "if" => is_reached && self.number(rest)? != 0.0,
                    _ => self.macros.contains_key(first_word(rest).0) == (keyword == "ifdef"),
                };
                self.branches.push(Branch { span, is_taken, is_reached });
            }
            "else" | "endif" => match self.branches.pop() {
                Some(open) if keyword == "else" => {
                    self.branches.push(Branch { is_taken: !open.is_taken, ..open })
                }
                Some(_) => {}
                None => return error(span, format!("This `#{keyword}` has no `#if`.")),
            },
            _ if !is_reached => {}
            "define" | "calcdefine" => self.define(keyword, rest, span)?,
            "storage" => self.storage(rest, span)?,
            "workgroup_count" | "dispatch_count" | "dispatch_once" => self.pass(keyword, rest, span)?,
            "include" => self.include(line, span)?,
            _ => return error(span, format!("compute.toys has no directive `#{keyword}`.")),
        }
        if comment.starts_with("/*") {
            self.code(comment)?;
        }
        self.writer.generate("\n");
        Ok(())
    }

    fn define(&mut self, keyword: &str, rest: &'a str, span: Span) -> Result {
        let (name, value) = first_word(rest);
        if name.is_empty() || rest[name.len()..].starts_with('(') {
            return error(span, format!("Write `#{keyword} NAME value`. A macro has no parameters."));
        }
        let definition = match keyword {
            "define" => Macro { text: self.expand(value)?, written: Some(self.span(value)) },
            _ => Macro { text: self.number(value)?.to_string(), written: None },
        };
        self.macros.insert(name, definition);
        Ok(())
    }

    fn storage(&mut self, rest: &'a str, span: Span) -> Result {
        let (name, ty) = first_word(rest.trim_end_matches(';'));
        if name.is_empty() || ty.is_empty() {
            return error(span, "Write `#storage name type`.");
        }
        if self.buffers == MAX_BUFFERS {
            return error(span, "compute.toys allows two `#storage` buffers. Join some in a struct.");
        }
        self.writer.replace(span, &storage_heading(self.buffers));
        self.code(name)?;
        self.writer.replace(span, ": ");
        self.code(ty)?;
        self.writer.replace(span, ";");
        self.buffers += 1;
        Ok(())
    }

    fn pass(&mut self, keyword: &str, rest: &'a str, span: Span) -> Result {
        let (entry, counts) = first_word(rest.trim_end_matches(';'));
        let counts = match keyword {
            "dispatch_count" => vec![self.count(counts)?],
            _ => counts.split_whitespace().map(|count| self.count(count)).collect::<Result<_>>()?,
        };
        let entry = self.expand(entry)?;
        let pass = self.passes.entry(entry).or_default();
        match (keyword, &counts[..]) {
            ("workgroup_count", &[x, y, z]) => pass.groups = Some([x, y, z]),
            ("workgroup_count", _) => return error(span, "Write `#workgroup_count entry X Y Z`."),
            ("dispatch_count", &[repeat]) => pass.repeat = Some(repeat),
            _ => pass.once = true,
        }
        Ok(())
    }

    /// A file is read once, however often it is included.
    fn include(&mut self, line: &str, span: Span) -> Result {
        let Some(name) = included_name(line) else { return error(span, "Write `#include \"name\"`.") };
        let sketch = self.sketch;
        self.has_strings |= name == "string";
        match sketch.find_file(name).or_else(|| sketch.find_file(&format!("{name}.wgsl"))) {
            Some(file) if self.included.contains(&file.span) => Ok(()),
            Some(_) if self.included.len() == MAX_FILES => {
                error(span, format!("A sketch may include {MAX_FILES} files."))
            }
            Some(file) => self.file(file),
            None if name == "string" => Ok(()),
            None => error(
                span,
                format!(
                    "The file `{name}` is not in this sketch. Add it, or paste it at the end below a line `//! file {name}`."
                ),
            ),
        }
    }

    fn number(&mut self, expression: &'a str) -> Result<f64> {
        let message =
            || format!("Expected a number, or arithmetic on numbers and macros, but found `{expression}`.");
        calculate(&self.expand(expression)?).map_or_else(|| error(self.span(expression), message()), Ok)
    }

    fn count(&mut self, expression: &'a str) -> Result<u32> {
        self.number(expression).map(|count| count as u32)
    }

    fn replacement(&mut self, word: &str) -> Result<Option<String>> {
        let Some(Macro { text, .. }) = self.macros.get(word) else { return Ok(None) };
        self.expanded += text.len();
        if self.expanded > MAX_TEXT_BYTES {
            return error(
                self.span(word),
                format!("The macros expand to more than {}.", byte_size(MAX_TEXT_BYTES as u64)),
            );
        }
        Ok(Some(text.clone()))
    }

    /// `code` as it would be written to the output.
    fn expand(&mut self, code: &'a str) -> Result<String> {
        let output = std::mem::replace(&mut self.writer, Writer::new(&self.sketch.text));
        self.code(code)?;
        Ok(std::mem::replace(&mut self.writer, output).text)
    }

    /// Writes part of a line, with macros and strings outside comments replaced.
    fn code(&mut self, code: &'a str) -> Result {
        let (mut copied, mut at) = (0, 0);
        while let Some(rest) = code.get(at..).filter(|rest| !rest.is_empty()) {
            let (mut length, mut replacement) = (rest.ceil_char_boundary(1), None);
            match (rest.as_bytes(), self.comment_depth) {
                ([b'/', b'*', ..], depth) => (length, self.comment_depth) = (2, depth + 1),
                ([b'*', b'/', ..], depth @ 1..) => (length, self.comment_depth) = (2, depth - 1),
                ([b'/', b'/', ..], 0) => break,
                ([b'"', ..], 0) if self.has_strings => {
                    let (taken, value) = self.string(rest)?;
                    (length, replacement) = (taken, Some(value));
                }
                (_, 0) if rest.starts_with(is_word_character) => {
                    length = word_length(rest);
                    replacement = self.replacement(&rest[..length])?;
                }
                _ => {}
            }
            if let Some(replacement) = replacement {
                self.writer.copy(self.span(&code[copied..at]));
                self.writer.replace(self.span(&rest[..length]), &replacement);
                copied = at + length;
            }
            at += length;
        }
        self.writer.copy(self.span(&code[copied..]));
        Ok(())
    }

    /// The length of the string literal that `text` begins with, and its value.
    fn string(&self, text: &str) -> Result<(usize, String)> {
        let (mut codes, mut characters) = (Vec::new(), text.char_indices().skip(1));
        while let Some((at, character)) = characters.next().filter(|_| codes.len() <= STRING_MAX_LEN) {
            codes.push(u32::from(match character {
                '"' => {
                    let padded =
                        (0..STRING_MAX_LEN).map(|index| codes.get(index).unwrap_or(&0u32).to_string());
                    let list = padded.collect::<Vec<_>>().join(", ");
                    return Ok((
                        at + 1,
                        format!("String({}, array<u32, {STRING_MAX_LEN}>({list}))", codes.len()),
                    ));
                }
                '\\' => match characters.next() {
                    Some((_, 'n')) => '\n',
                    Some((_, 't')) => '\t',
                    escaped => escaped.map_or(character, |(_, escaped)| escaped),
                },
                _ => character,
            }));
        }
        error(self.span(trim(text)), format!("A string must end within {STRING_MAX_LEN} characters."))
    }
}

fn trim(text: &str) -> &str {
    text.trim_matches(|character: char| character.is_whitespace() || character == '\u{feff}')
}

fn first_word(text: &str) -> (&str, &str) {
    let text = trim(text);
    let (word, rest) = text.split_at(word_length(text));
    (word, trim(rest))
}

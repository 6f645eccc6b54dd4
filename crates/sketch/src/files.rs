//! The files within a sketch's text.

use crate::{Directive, Setting, Sketch, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    /// Empty for the main file.
    pub name: String,
    /// The file's contents, without its `//! file` line.
    pub span: Span,
}

/// A place as people count it: from 1, within its file, in characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

pub(crate) fn divide(text: &str, settings: &[Setting]) -> Vec<File> {
    let mut files = vec![File { name: String::new(), span: Span::new(0, text.len()) }];
    for setting in settings {
        let Directive::File(name) = &setting.directive else { continue };
        let line = crate::edit::whole_line(text, setting.span);
        let last = files.len() - 1;
        files[last].span.end = line.start;
        files.push(File { name: name.text.clone(), span: Span::new(line.end as usize, text.len()) });
    }
    files
}

/// The file that an `#include "NAME"` or `#include <NAME>` line asks for.
pub fn included_name(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches('\u{feff}').trim_start().strip_prefix('#')?;
    let name = rest.trim_start().strip_prefix("include")?.trim_start().strip_prefix(['"', '<'])?;
    name.split(['"', '>']).next()
}

impl Sketch {
    /// The first file that holds anything but settings and blank lines.
    pub fn main_file(&self) -> &File {
        let is_code = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with("//!");
        self.files
            .iter()
            .find(|file| self.text[file.span.range()].lines().any(is_code))
            .unwrap_or(&self.files[0])
    }

    /// The file that `path` means: the one that shares the most trailing folders with it.
    /// Projects move their includes about and Windows ignores case, so neither has to match.
    pub fn find_file(&self, path: &str) -> Option<&File> {
        let shared = |file: &File| {
            let pairs = file.name.rsplit(['/', '\\']).zip(path.rsplit(['/', '\\']));
            pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
        };
        self.files[1..].iter().rev().filter(|file| shared(file) > 0).max_by_key(|file| shared(file))
    }

    /// In a sketch of a vertex shader, the WGSL kernel that does the same work.
    pub fn twin_file(&self) -> Option<&File> {
        self.files.iter().find(|file| file.name.to_ascii_lowercase().ends_with(".wgsl"))
    }

    pub fn locate(&self, offset: u32) -> Location<'_> {
        let file = self.files.iter().rfind(|file| file.span.start <= offset).unwrap_or(&self.files[0]);
        let before = &self.text[file.span.start as usize..self.text.floor_char_boundary(offset as usize)];
        let line_so_far = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
        Location {
            file: &file.name,
            line: before.matches('\n').count() as u32 + 1,
            column: line_so_far.chars().count() as u32 + 1,
        }
    }
}

impl Sketch {
    /// The comment that opens the text, if one does.
    pub fn title(&self) -> Option<&str> {
        let first =
            self.text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("//!"))?;
        let title = first.strip_prefix("//")?.trim_matches(['/', ' ']);
        (!title.is_empty()).then(|| &title[..title.floor_char_boundary(80)])
    }
}

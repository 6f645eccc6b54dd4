//! Unity's pragmas. Unity reads them before it preprocesses, so `#if` has no effect on them.

use threadlens_plan::KeywordSet;
use threadlens_sketch::Directive;

use super::{Define, Preprocessor, Source, lines, span_of};
use crate::ast::Name;
use crate::error::{Error, Result};
use crate::lex::{Token, TokenKind};
use crate::limits;

#[derive(Clone)]
pub struct KernelPragma<'a> {
    pub name: Name<'a>,
    pub defines: Vec<Define<'a>>,
}

#[derive(Default)]
pub struct Pragmas<'a> {
    pub kernels: Vec<KernelPragma<'a>>,
    pub keywords: Vec<KeywordSet>,
    /// The keywords that are on.
    pub defines: Vec<Define<'a>>,
}

impl<'a> Preprocessor<'a> {
    pub fn pragmas(&mut self) -> Result<Pragmas<'a>> {
        let sketch = self.sketch;
        let chosen: Vec<_> = (sketch.directives())
            .filter_map(|directive| match directive {
                Directive::Keyword(name) => Some(name),
                _ => None,
            })
            .collect();
        let (mut pragmas, mut keyword_count, main) = (Pragmas::default(), 0, sketch.main_file());
        // Another kernel file in a dropped folder has pragmas of its own.
        for file in sketch.files.iter().filter(|&file| file == main || !file.name.ends_with(".compute")) {
            for line in lines(&self.tokens_of(Source::File(file.span))) {
                let [hash, pragma, word, rest @ ..] = line else { continue };
                if hash.text != "#" || pragma.text != "pragma" {
                    continue;
                }
                if word.text == "kernel" && file == main {
                    pragmas.kernels.push(kernel(line, rest)?);
                } else if word.text.starts_with("multi_compile") || word.text.starts_with("shader_feature") {
                    keyword_count += line.len() - 2;
                    if keyword_count > limits::KEYWORDS {
                        return Err(Error::limit(
                            span_of(line),
                            format!("There are more than {} keywords.", limits::KEYWORDS),
                        ));
                    }
                    pragmas.add_keywords(line, &chosen);
                }
            }
        }
        let known = || pragmas.keywords.iter().flat_map(|set| &set.names).map(String::as_str);
        if let Some(name) = chosen.iter().find(|name| !known().any(|known| known == name.text)) {
            let message = format!("No `#pragma multi_compile` line has the keyword `{name}`.");
            return Err(Error::new(name.span, message).suggesting(&name.text, known()));
        }
        Ok(pragmas)
    }
}

impl<'a> Pragmas<'a> {
    fn add_keywords(&mut self, line: &[Token<'a>], chosen: &[&threadlens_sketch::Name]) {
        let words = || line[3..].iter().filter(|word| word.kind == TokenKind::Word).map(|word| word.text);
        let is_blank = |word: &str| word.bytes().all(|byte| byte == b'_');
        let names: Vec<&str> = words().filter(|word| !is_blank(word)).collect();
        let is_lone_feature = line[2].text.starts_with("shader_feature") && names.len() == 1;
        let may_be_off = is_lone_feature || words().any(is_blank);
        let active = (chosen.iter().rev())
            .find_map(|name| names.iter().position(|&known| known == name.text))
            .or((!may_be_off).then_some(0));
        if !names.is_empty() {
            self.defines.extend(active.map(|index| Define::flag(names[index])));
            let names = names.into_iter().map(str::to_owned).collect();
            self.keywords.push(KeywordSet { names, may_be_off, active, span: span_of(line) });
        }
    }
}

fn kernel<'a>(line: &[Token<'a>], words: &[Token<'a>]) -> Result<KernelPragma<'a>> {
    let malformed = || {
        Error::new(
            span_of(line),
            "Write `#pragma kernel NAME`, and after it any macros as `MACRO` or `MACRO=VALUE`.",
        )
    };
    let words = words.split(|word| word.text == ";").next().unwrap_or_default();
    let mut parts =
        words.chunk_by(|before, next| !next.follows_space || before.text == "=" || next.text == "=");
    let name = match parts.next() {
        Some([name]) if name.kind == TokenKind::Word => Name { text: name.text, span: name.span },
        _ => return Err(malformed()),
    };
    let define = |part: &[Token<'a>]| match part {
        [name] if name.kind == TokenKind::Word => Ok(Define::flag(name.text)),
        [name, equals, value @ ..] if equals.text == "=" => {
            Ok(Define { name: name.text, value: value.to_vec() })
        }
        _ => Err(malformed()),
    };
    Ok(KernelPragma { name, defines: parts.map(define).collect::<Result<_>>()? })
}

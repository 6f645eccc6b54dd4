//! Macros and conditionals. What runs is made from these tokens, so no macro can hide a loop.

use std::collections::BTreeMap;

use threadlens_plan::{Finding, Span};

use super::Token;
use super::constants::evaluate;
use super::lexer::{lines, split};

const MOST_EXPANDED_TOKENS: usize = 1 << 20;
const DEEPEST_ARGUMENT: u32 = 64;
const PREDEFINED: [(&str, &str); 3] =
    [("GL_ES", "1"), ("GL_FRAGMENT_PRECISION_HIGH", "1"), ("__VERSION__", "300")];

type Outcome<T> = Result<T, Box<Finding>>;

#[derive(Clone)]
struct Macro<'a> {
    parameters: Option<Vec<&'a str>>,
    body: Vec<Token<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// A later one may still be taken.
    Awaited,
    Over,
}

#[derive(Default)]
struct Preprocessor<'a> {
    macros: BTreeMap<&'a str, Macro<'a>>,
    branches: Vec<Branch>,
    extensions: String,
    expanded: usize,
}

/// The code's tokens, and its `#extension` lines.
pub fn preprocess<'a>(tokens: &[Token<'a>]) -> Outcome<(Vec<Token<'a>>, String)> {
    let mut this = Preprocessor::default();
    for (name, text) in PREDEFINED {
        let body = vec![Token { text, span: Span::default(), starts_line: false }];
        this.macros.insert(name, Macro { parameters: None, body });
    }
    let (mut code, mut waiting) = (Vec::new(), Vec::new());
    for line in lines(tokens) {
        match line {
            [hash, directive @ ..] if hash.is("#") => {
                code.extend(this.expand(std::mem::take(&mut waiting), 0)?);
                this.directive(directive)?;
            }
            _ if this.is_active() => waiting.extend(line),
            _ => {}
        }
    }
    code.extend(this.expand(waiting, 0)?);
    Ok((code, this.extensions))
}

impl<'a> Preprocessor<'a> {
    fn is_active(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Taken)
    }

    fn directive(&mut self, line: &[Token<'a>]) -> Outcome<()> {
        let Some((name, rest)) = line.split_first() else { return Ok(()) };
        match (name.text, rest) {
            ("if" | "ifdef" | "ifndef", _) => {
                let branch = if self.is_active() { self.branch(name, rest)? } else { Branch::Over };
                self.branches.push(branch);
            }
            ("elif" | "else", _) => {
                let is_awaited = self.branches.pop() == Some(Branch::Awaited);
                let branch = if is_awaited { self.branch(name, rest)? } else { Branch::Over };
                self.branches.push(branch);
            }
            ("endif", _) => drop(self.branches.pop()),
            _ if !self.is_active() => {}
            ("define", [name, rest @ ..]) => drop(self.macros.insert(name.text, definition(name, rest))),
            ("undef", [name]) => drop(self.macros.remove(name.text)),
            ("extension", [name, _, behaviour]) => {
                self.extensions += &format!("#extension {} : {}\n", name.text, behaviour.text);
            }
            _ => {}
        }
        Ok(())
    }

    fn branch(&mut self, directive: &Token<'a>, mut rest: &[Token<'a>]) -> Outcome<Branch> {
        let is_defined = |name: Option<&Token>| name.is_some_and(|name| self.macros.contains_key(name.text));
        let holds = match directive.text {
            "else" => true,
            "ifdef" => is_defined(rest.first()),
            "ifndef" => !is_defined(rest.first()),
            _ => {
                let mut condition = Vec::new();
                while let Some(&(mut token)) = rest.split_off_first() {
                    if token.is("defined") {
                        let is_bracketed = rest.first().is_some_and(|open| open.is("("));
                        let operand = rest.split_off(..if is_bracketed { 3 } else { 1 }).unwrap_or_default();
                        token.text =
                            if is_defined(operand.get(usize::from(is_bracketed))) { "1" } else { "0" };
                    }
                    condition.push(token);
                }
                let value = evaluate(&self.expand(condition, 0)?, &|_| Some(0));
                value.ok_or_else(|| error(directive, "This condition cannot be worked out."))? != 0
            }
        };
        Ok(if holds { Branch::Taken } else { Branch::Awaited })
    }

    fn expand(&mut self, mut input: Vec<Token<'a>>, depth: u32) -> Outcome<Vec<Token<'a>>> {
        input.reverse();
        let mut output = Vec::new();
        // The macros whose bodies are being read, each with the length of `input` at which it ends.
        let mut open: Vec<(&str, usize)> = Vec::new();
        while let Some(token) = input.pop() {
            open.retain(|&(_, end)| input.len() >= end);
            let is_called = input.last().is_some_and(|next| next.is("("));
            let applies = |found: &&Macro| {
                (is_called || found.parameters.is_none()) && open.iter().all(|&(name, _)| name != token.text)
            };
            let Some(Macro { parameters, body }) = self.macros.get(token.text).filter(applies).cloned()
            else {
                output.push(token);
                continue;
            };
            let call = if parameters.is_some() { take_call(&mut input) } else { Vec::new() };
            self.spend(&token, call.len() + open.len(), depth)?;
            let arguments =
                split(&call, ",").into_iter().map(|argument| self.expand(argument.to_vec(), depth + 1));
            let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
            open.retain(|&(_, end)| input.len() >= end);
            open.push((token.text, input.len()));
            for part in body.iter().rev() {
                let parameter = parameters.iter().flatten().position(|&name| part.is(name));
                let own = [Token { span: token.span, ..*part }];
                let replacement =
                    parameter.and_then(|index| arguments.get(index)).map_or(&own[..], Vec::as_slice);
                self.spend(&token, replacement.len() + 1, depth)?;
                input.extend(replacement.iter().rev());
            }
        }
        Ok(output)
    }

    fn spend(&mut self, used: &Token, tokens: usize, depth: u32) -> Outcome<()> {
        self.expanded += tokens;
        if self.expanded > MOST_EXPANDED_TOKENS || depth > DEEPEST_ARGUMENT {
            return Err(error(used, "The macros here expand to too much code."));
        }
        Ok(())
    }
}

fn error(at: &Token, message: &str) -> Box<Finding> {
    Box::new(Finding::compile_error(message).at(at.span))
}

fn definition<'a>(name: &Token, rest: &[Token<'a>]) -> Macro<'a> {
    let takes_arguments = rest.first().is_some_and(|open| open.is("(") && open.span.start == name.span.end);
    match super::lexer::bracketed(rest).filter(|_| takes_arguments) {
        Some((list, body)) => {
            let names = list.iter().filter(|token| token.is_name()).map(|token| token.text);
            Macro { parameters: Some(names.collect()), body: body.to_vec() }
        }
        None => Macro { parameters: None, body: rest.to_vec() },
    }
}

/// Takes a bracket off the end of `reversed`, and gives what was within it.
fn take_call<'a>(reversed: &mut Vec<Token<'a>>) -> Vec<Token<'a>> {
    let (mut call, mut depth) = (Vec::new(), 1);
    reversed.pop();
    while let Some(token) = reversed.pop() {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        if depth == 0 {
            break;
        }
        call.push(token);
    }
    call
}

//! Macro expansion, by C's rules.

use threadlens_plan::{Span, counted};

use super::{Preprocessor, spell};
use crate::error::{Error, Result};
use crate::lex::{self, Token, TokenKind};
use crate::limits;

const VARIADIC: &str = "__VA_ARGS__";

/// A macro that comes from a `#pragma kernel` line or a keyword.
#[derive(Clone)]
pub struct Define<'a> {
    pub name: &'a str,
    pub value: Vec<Token<'a>>,
}

impl<'a> Define<'a> {
    pub fn flag(name: &'a str) -> Self {
        Self { name, value: lex::tokens("1", None) }
    }
}

impl PartialEq for Define<'_> {
    fn eq(&self, other: &Self) -> bool {
        let origins = |define: &Self| define.value.iter().map(|token| token.origin).collect::<Vec<_>>();
        self.name == other.name && origins(self) == origins(other)
    }
}

pub struct Macro<'a> {
    parameters: Option<Vec<&'a str>>,
    body: Vec<Token<'a>>,
}

impl<'a> Macro<'a> {
    pub fn object(body: Vec<Token<'a>>) -> Self {
        Self { parameters: None, body }
    }

    /// From what follows the name on a `#define` line.
    pub fn parse(tokens: &[Token<'a>], span: Span) -> Result<Self> {
        if !tokens.first().is_some_and(|first| first.text == "(" && !first.follows_space) {
            return Ok(Self::object(tokens.to_vec()));
        }
        let malformed =
            || Error::new(span, "A macro's parameters are names with commas between them, in brackets.");
        let close = tokens.iter().take(256).position(|token| token.text == ")").ok_or_else(malformed)?;
        let parameter = |tokens: &[Token<'a>]| match tokens {
            [name] if name.kind == TokenKind::Word => Ok(name.text),
            [dots] if dots.text == "..." => Ok(VARIADIC),
            _ => Err(malformed()),
        };
        let parameters = match &tokens[1..close] {
            [] => Vec::new(),
            list => list.split(|token| token.text == ",").map(parameter).collect::<Result<_>>()?,
        };
        Ok(Self { parameters: Some(parameters), body: tokens[close + 1..].to_vec() })
    }

    pub fn spell(&self, name: &str) -> String {
        let parameters = self.parameters.as_ref().map(|names| format!("({})", names.join(", ")));
        format!(
            "#define {name}{} {}",
            parameters.unwrap_or_default(),
            spell(&self.body[..self.body.len().min(64)])
        )
    }

    fn parameter(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|&name| name == token.text)
    }
}

/// The text still to be scanned: what macros have made, and then the rest of the original.
struct Input<'t, 'a> {
    /// The next is last. `None` marks the end of the innermost active macro.
    made: Vec<Option<Token<'a>>>,
    rest: std::slice::Iter<'t, Token<'a>>,
}

impl<'a> Input<'_, 'a> {
    fn next(&mut self, active: &mut Vec<&'a str>) -> Option<Token<'a>> {
        while let Some(made) = self.made.pop() {
            match made {
                Some(token) => {
                    return Some(Token { is_inert: token.is_inert || active.contains(&token.text), ..token });
                }
                None => active.pop(),
            };
        }
        self.rest
            .next()
            .map(|&token| Token { is_inert: token.is_inert || active.contains(&token.text), ..token })
    }

    fn opens_arguments(&self) -> bool {
        self.made.iter().rev().flatten().chain(self.rest.clone()).next().is_some_and(|next| next.text == "(")
    }
}

impl<'a> Preprocessor<'a> {
    pub(super) fn expand(
        &mut self,
        tokens: &[Token<'a>],
        active: &mut Vec<&'a str>,
        depth: usize,
        output: &mut Vec<Token<'a>>,
    ) -> Result<()> {
        let mut input = Input { made: Vec::new(), rest: tokens.iter() };
        while let Some(token) = input.next(active) {
            let may_expand = token.kind == TokenKind::Word && !token.is_inert;
            let definition = may_expand.then(|| self.macros.get(token.text)).flatten();
            let Some(definition) =
                definition.filter(|known| known.parameters.is_none() || input.opens_arguments())
            else {
                output.push(if token.text == "__LINE__" { self.line_number(token)? } else { token });
                continue;
            };
            if depth + active.len() >= limits::MACRO_DEPTH {
                let message = format!("Macros are nested more than {} deep here.", limits::MACRO_DEPTH);
                return Err(Error::limit(token.span, message));
            }
            let definition = definition.clone();
            let (arguments, span) = match &definition.parameters {
                Some(parameters) => arguments(&mut input, active, token, parameters)?,
                None => (Vec::new(), token.span),
            };
            self.spend(arguments.iter().map(Vec::len).sum::<usize>() + definition.body.len() + 1, span)?;
            let made = self.substitute(&definition, &arguments, span, active, depth)?;
            active.push(token.text);
            input.made.push(None);
            input.made.extend(made.into_iter().rev().map(Some));
        }
        Ok(())
    }

    fn line_number(&mut self, token: Token<'a>) -> Result<Token<'a>> {
        self.spend(token.span.start as usize / 64, token.span)?;
        let line = self.sketch.locate(token.span.start).line.to_string();
        Ok(Token {
            kind: TokenKind::Number,
            text: self.arena.alloc_str(&line),
            origin: Span::default(),
            ..token
        })
    }

    fn substitute(
        &mut self,
        definition: &Macro<'a>,
        arguments: &[Vec<Token<'a>>],
        span: Span,
        active: &mut Vec<&'a str>,
        depth: usize,
    ) -> Result<Vec<Token<'a>>> {
        let mut made: Vec<Token> = Vec::with_capacity(definition.body.len());
        let mut body = definition.body.iter().peekable();
        // Whether a `##` waits for its right side, and whether its left side was an empty argument.
        let (mut is_pasting, mut was_empty) = (false, true);
        while let Some(token) = body.next() {
            if token.text == "##" {
                is_pasting = true;
                continue;
            }
            let start = made.len();
            let quoted = body.next_if(|next| token.text == "#" && definition.parameter(next).is_some());
            match definition.parameter(quoted.unwrap_or(token)).map(|index| &arguments[index]) {
                Some(argument) if quoted.is_some() => {
                    made.push(self.relex(&format!("\"{}\"", spell(argument).replace('"', "'")), span)?)
                }
                Some(argument) if is_pasting || body.peek().is_some_and(|next| next.text == "##") => {
                    made.extend(argument)
                }
                Some(argument) => self.expand(argument, active, depth + 1, &mut made)?,
                None => made.push(Token { span, ..*token }),
            }
            self.spend(made.len() - start, span)?;
            let is_empty = made.len() == start;
            if is_pasting && !was_empty && !is_empty {
                let joined = format!("{}{}", made[start - 1].text, made[start].text);
                // Direct3D's compiler lets two tokens that make no single one stand side by side.
                if lex::tokens(&joined, None).len() == 1 {
                    made.remove(start);
                    made[start - 1] = self.relex(&joined, span)?;
                }
            }
            was_empty = is_empty && (was_empty || !is_pasting);
            is_pasting = false;
        }
        Ok(made)
    }

    fn relex(&mut self, text: &str, span: Span) -> Result<Token<'a>> {
        self.spend(text.len() / 8, span)?;
        let token =
            (text.len() <= limits::TOKEN_BYTES).then(|| lex::tokens(self.arena.alloc_str(text), None).pop());
        let message = || format!("This macro makes a token of more than {} bytes.", limits::TOKEN_BYTES);
        token.flatten().map(|token| Token { span, ..token }).ok_or_else(|| Error::limit(span, message()))
    }
}

/// Reads a call's brackets. Gives one list of tokens for each parameter, and the whole call's span.
fn arguments<'a>(
    input: &mut Input<'_, 'a>,
    active: &mut Vec<&'a str>,
    name: Token<'a>,
    parameters: &[&str],
) -> Result<(Vec<Vec<Token<'a>>>, Span)> {
    let is_variadic = parameters.last() == Some(&VARIADIC);
    let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0usize);
    input.next(active);
    let span = loop {
        let unclosed =
            || Error::new(name.span, format!("This call of the macro `{}` has no `)`.", name.text));
        let token = input.next(active).ok_or_else(unclosed)?;
        match token.text {
            ")" if depth == 0 => break name.span.join(token.span),
            "," if depth == 0 && !(is_variadic && arguments.len() + 1 == parameters.len()) => {
                arguments.push(std::mem::take(&mut current));
                continue;
            }
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
        current.push(token);
    };
    if !(parameters.is_empty() && arguments.is_empty() && current.is_empty()) {
        arguments.push(current);
    }
    if is_variadic && arguments.len() + 1 == parameters.len() {
        arguments.push(Vec::new());
    }
    if arguments.len() != parameters.len() {
        let takes = counted(parameters.len() as u64, "argument");
        return Err(Error::new(
            span,
            format!("The macro `{}` takes {takes}, not {}.", name.text, arguments.len()),
        ));
    }
    Ok((arguments, span))
}

//! Reads a shader's global `in`s, `out`s and uniforms.

use std::collections::BTreeMap;

use threadlens_plan::{Dimension, SampleKind, Span, Type};

use super::constants::{Constants, evaluate};
use super::lexer::{Token, bracketed, split};
use super::types;

/// No driver takes more, and the bound keeps nested types from growing without end.
const LARGEST_TYPE: u64 = 1 << 20;
const MOST_STRUCTS: usize = 128;
/// The elements of an array of blocks are bound at offsets, which every driver allows at this step.
const BLOCK_ALIGNMENT: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    In,
    Out,
    Uniform,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub storage: Storage,
    pub declared: Declared,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Declared {
    Data(Type),
    Texture(Dimension, SampleKind),
    /// The driver knows a block by `name`, and not by the name of its variable.
    Block {
        name: String,
        ty: Type,
    },
    /// Something for which there is no input to give.
    Other,
}

#[derive(Clone, Copy, Default)]
struct Qualifiers {
    storage: Option<Storage>,
    is_const: bool,
    is_row_major: bool,
}

/// One of the names that a declaration lists.
struct Declarator<'t, 'a> {
    name: Token<'a>,
    /// Within the brackets after the name or the type.
    length: Option<&'t [Token<'a>]>,
    initialiser: &'t [Token<'a>],
}

#[derive(Default)]
struct Reader<'a> {
    variables: Vec<Variable>,
    constants: Constants<'a>,
    structs: BTreeMap<&'a str, Type>,
    /// What `layout(row_major) uniform;` sets.
    is_row_major: bool,
}

pub fn read<'a>(mut tokens: &[Token<'a>]) -> (Vec<Variable>, Constants<'a>) {
    let (mut reader, mut at) = (Reader::default(), 0);
    while let Some(token) = tokens.get(at) {
        let end = bracketed(&tokens[at..]).map(|(_, rest)| tokens.len() - rest.len());
        let is_function = token.is("{") && at > 0 && tokens[at - 1].is(")");
        match end {
            Some(end) if is_function => (tokens, at) = (&tokens[end..], 0),
            Some(end) => at = end,
            None if ["(", "[", "{"].contains(&token.text) => break,
            None if token.is(";") => {
                reader.declaration(&tokens[..at]);
                (tokens, at) = (&tokens[at + 1..], 0);
            }
            None => at += 1,
        }
    }
    (reader.variables, reader.constants)
}

impl<'a> Reader<'a> {
    fn declaration(&mut self, mut tokens: &[Token<'a>]) -> Option<()> {
        let qualifiers = take_qualifiers(&mut tokens, self.is_row_major);
        let Some(&(mut type_name)) = tokens.split_off_first() else {
            self.is_row_major = qualifiers.is_row_major;
            return None;
        };
        let defines_struct = type_name.is("struct");
        if defines_struct && tokens.first()?.is_name() {
            type_name = *tokens.split_off_first()?;
        }
        if tokens.first()?.is("{") {
            let body;
            (body, tokens) = bracketed(tokens)?;
            let members = self.members(body, qualifiers.is_row_major);
            if !defines_struct {
                return self.block(type_name, members, tokens);
            }
            let members =
                members.filter(|_| self.structs.len() < MOST_STRUCTS && !self.is_defined(&type_name));
            let members = members.map(|members| members.into_iter().map(|(name, ty, _)| (name, ty)));
            self.structs.extend(
                members.map(|members| (type_name.text, types::packed_struct(type_name.text, members))),
            );
        }
        for declarator in declarators(tokens) {
            if let Some(storage) = qualifiers.storage {
                let texture = types::sampler(type_name.text).filter(|_| declarator.length.is_none());
                let declared = (texture.map(|(dimension, kind)| Declared::Texture(dimension, kind)))
                    .or_else(|| self.type_of(&type_name, &declarator).map(Declared::Data));
                self.add(declarator.name, storage, declared);
            } else if qualifiers.is_const && ["int", "uint"].contains(&type_name.text) {
                let value = self.evaluate(declarator.initialiser);
                self.constants.extend(value.map(|value| (declarator.name.text, value)));
            }
        }
        Some(())
    }

    fn is_defined(&self, type_name: &Token) -> bool {
        self.structs.contains_key(type_name.text)
    }

    fn add(&mut self, name: Token, storage: Storage, declared: Option<Declared>) {
        let declared = declared.unwrap_or(Declared::Other);
        self.variables.push(Variable { name: name.text.to_owned(), span: name.span, storage, declared });
    }

    fn block(
        &mut self,
        name: Token,
        members: Option<Vec<(String, Type, bool)>>,
        rest: &[Token],
    ) -> Option<()> {
        let instance = declarators(rest).pop();
        let ty = members.map(|members| types::std140_struct(name.text, members));
        let ty = match instance.as_ref().and_then(|instance| instance.length) {
            Some(length) => ty.zip(self.length(length)).map(|(ty, length)| {
                types::strided(ty.size.next_multiple_of(BLOCK_ALIGNMENT) as u32, ty, Some(length))
            }),
            None => ty,
        };
        let block = ty.map(|ty| Declared::Block { name: name.text.to_owned(), ty });
        self.add(instance.map_or(name, |instance| instance.name), Storage::Uniform, block);
        Some(())
    }

    /// Each with whether it is `row_major`. `None` if any has a type that holds no plain data.
    fn members(&self, body: &[Token], is_row_major: bool) -> Option<Vec<(String, Type, bool)>> {
        let (mut members, mut size) = (Vec::new(), 0);
        for mut tokens in split(body, ";").into_iter().filter(|tokens| !tokens.is_empty()) {
            let Qualifiers { is_row_major, .. } = take_qualifiers(&mut tokens, is_row_major);
            let type_name = tokens.split_off_first()?;
            for declarator in declarators(tokens) {
                let ty = self.type_of(type_name, &declarator)?;
                size += ty.size;
                (size <= LARGEST_TYPE)
                    .then(|| members.push((declarator.name.text.to_owned(), ty, is_row_major)))?;
            }
        }
        (!members.is_empty()).then_some(members)
    }

    fn type_of(&self, type_name: &Token, declarator: &Declarator) -> Option<Type> {
        let element = types::numeric(type_name.text).or_else(|| self.structs.get(type_name.text).cloned())?;
        let Some(length) = declarator.length else { return Some(element) };
        Some(types::array_of(element, Some(self.length(length)?))).filter(|ty| ty.size <= LARGEST_TYPE)
    }

    fn length(&self, tokens: &[Token]) -> Option<u32> {
        u32::try_from(self.evaluate(tokens)?).ok().filter(|&length| length > 0)
    }

    fn evaluate(&self, tokens: &[Token]) -> Option<i64> {
        evaluate(tokens, &|name| self.constants.get(name).copied())
    }
}

fn take_qualifiers(tokens: &mut &[Token], is_row_major: bool) -> Qualifiers {
    let mut qualifiers = Qualifiers { is_row_major, ..Qualifiers::default() };
    while let Some((word, mut rest)) = tokens.split_first() {
        match word.text {
            "in" => qualifiers.storage = Some(Storage::In),
            "out" => qualifiers.storage = Some(Storage::Out),
            "uniform" => qualifiers.storage = Some(Storage::Uniform),
            "const" => qualifiers.is_const = true,
            "layout" => {
                let Some((list, after)) = bracketed(rest) else { break };
                let order = list.iter().rfind(|word| word.text.ends_with("_major"));
                qualifiers.is_row_major =
                    order.map_or(qualifiers.is_row_major, |order| order.is("row_major"));
                rest = after;
            }
            "highp" | "mediump" | "lowp" | "flat" | "smooth" | "centroid" | "invariant" => {}
            _ => break,
        }
        *tokens = rest;
    }
    qualifiers
}

/// `tokens` follow a type's name.
fn declarators<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<Declarator<'t, 'a>> {
    let take_length = |tokens: &'t [Token<'a>]| match bracketed(tokens).filter(|_| tokens[0].is("[")) {
        Some((length, rest)) => (Some(length), rest),
        None => (None, tokens),
    };
    let (shared_length, list) = take_length(tokens);
    let declarator = |tokens: &'t [Token<'a>]| {
        let (&name, rest) = tokens.split_first().filter(|(name, _)| name.is_name())?;
        let (length, rest) = take_length(rest);
        Some(Declarator {
            name,
            length: length.or(shared_length),
            initialiser: rest.get(1..).unwrap_or_default(),
        })
    };
    split(list, ",").into_iter().filter_map(declarator).collect()
}

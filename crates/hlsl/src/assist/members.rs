//! What can follow a dot. It goes by the types as they are spelled, because the checker needs whole
//! statements.

use threadlens_plan::CompletionKind;

use super::Choice;
use super::outline::{self, Outline};
use crate::ast::{Function, Item, TypeName, Variable};
use crate::lex::{Token, TokenKind};
use crate::types::{self, OBJECTS, Object, Scalar, Type};
use crate::{intrinsics, limits};

#[derive(Clone)]
enum Spelled<'t, 'a> {
    /// With the number of array lengths after it.
    Named(&'t TypeName<'a>, usize),
    Numeric(Type),
}

impl<'t, 'a> Outline<'t, 'a> {
    /// The members of the expression that `tokens` end with. `word` is what is typed so far.
    pub(super) fn members(&self, tokens: &[Token], word: &str) -> Vec<Choice> {
        match self.type_at_end(tokens, 0) {
            Some(Spelled::Numeric(Type::Vector(scalar, length))) => {
                let is_swizzle = |word: &&str| {
                    ["xyzw", "rgba"]
                        .iter()
                        .any(|letters| word.chars().all(|c| letters[..length.into()].contains(c)))
                };
                let common = ["x", "y", "z", "w", "xy", "xyz", "r", "g", "b", "a", "rgb"];
                let words = common
                    .into_iter()
                    .chain([word])
                    .filter(|word| (1..=4).contains(&word.len()))
                    .filter(is_swizzle);
                words
                    .map(|word| {
                        Choice::new(
                            word,
                            CompletionKind::Property,
                            Type::Vector(scalar, word.len() as u8).to_string(),
                            "",
                        )
                    })
                    .collect()
            }
            Some(Spelled::Numeric(Type::Matrix(scalar, rows, columns))) => {
                let cells =
                    (0..rows).flat_map(|row| (0..columns).map(move |column| format!("_m{row}{column}")));
                cells
                    .map(|cell| Choice::new(&cell, CompletionKind::Property, scalar.to_string(), ""))
                    .collect()
            }
            Some(Spelled::Named(ty, 0)) => match OBJECTS.iter().find(|(name, _)| *name == ty.name.text) {
                Some(&(name, class)) => intrinsics::methods(&Object::new(name, class, Type::Void))
                    .map(Choice::of_intrinsic)
                    .collect(),
                None => {
                    let fields = self
                        .fields(ty)
                        .iter()
                        .map(|field| outline::variable(field, CompletionKind::Property, ""));
                    let prefix = format!("{}::", ty.name.text);
                    let methods = self.functions().filter_map(|method| {
                        Some(outline::function(method, method.name.text.strip_prefix(&prefix)?))
                    });
                    fields.chain(methods).collect()
                }
            },
            _ => Vec::new(),
        }
    }

    fn functions(&self) -> impl Iterator<Item = &'t Function<'a>> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Function(function) = item { Some(function) } else { None })
    }

    fn fields(&self, ty: &TypeName) -> &'t [Variable<'a>] {
        let fields = self.items.iter().find_map(|item| match item {
            Item::Struct(name, fields) if name.text == ty.name.text => Some(&fields[..]),
            _ => None,
        });
        fields.unwrap_or_default()
    }

    fn type_at_end(&self, tokens: &[Token], depth: usize) -> Option<Spelled<'t, 'a>> {
        let (last, before) = tokens.split_last().filter(|_| depth < limits::NESTING)?;
        let inner = |tokens| self.type_at_end(tokens, depth + 1);
        match (last.text, before) {
            ("]", _) => self.element(inner(&before[..opening(before, "[", "]")?])?),
            (")", _) => match &before[..opening(before, "(", ")")?] {
                [object @ .., dot, _] if dot.text == "." => self.element(inner(object)?),
                [.., name] if name.kind == TokenKind::Word && name.text != "return" => {
                    let function = self.functions().find(|function| function.name.text == name.text);
                    let constructed = || types::numeric(name.text).flatten().map(Spelled::Numeric);
                    // Most intrinsics give a value like their arguments.
                    function
                        .map(|function| self.spelled(&function.result, 0))
                        .or_else(constructed)
                        .or_else(|| inner(before))
                }
                _ => inner(before),
            },
            (name, [object @ .., dot]) if dot.text == "." => match inner(object)? {
                Spelled::Named(ty, _) => self
                    .fields(ty)
                    .iter()
                    .find(|field| field.name.text == name)
                    .map(|field| self.type_of(field)),
                Spelled::Numeric(ty) => Some(Spelled::Numeric(Type::Vector(
                    ty.scalar()?,
                    if ty.is_matrix() { 1 } else { name.len().min(4) as u8 },
                ))),
            },
            (name, _) => self
                .locals
                .iter()
                .copied()
                .chain(self.globals())
                .find(|known| known.name.text == name)
                .map(|known| self.type_of(known)),
        }
    }

    fn type_of(&self, variable: &'t Variable<'a>) -> Spelled<'t, 'a> {
        self.spelled(&variable.ty, variable.lengths.len())
    }

    /// Sees through typedefs, each of which can name only an earlier one.
    fn spelled(&self, mut ty: &'t TypeName<'a>, mut lengths: usize) -> Spelled<'t, 'a> {
        for item in self.items.iter().rev() {
            if let Item::Typedef(alias) = item
                && alias.name.text == ty.name.text
            {
                (ty, lengths) = (&alias.ty, lengths + alias.lengths.len());
            }
        }
        let ty = ty.element.as_deref().filter(|_| ty.name.text == "ConstantBuffer").unwrap_or(ty);
        types::numeric(ty.name.text)
            .flatten()
            .filter(|_| lengths == 0)
            .map_or(Spelled::Named(ty, lengths), Spelled::Numeric)
    }

    fn element(&self, whole: Spelled<'t, 'a>) -> Option<Spelled<'t, 'a>> {
        match whole {
            Spelled::Numeric(ty) => Some(Spelled::Numeric(ty.part(0))),
            Spelled::Named(ty, lengths @ 1..) => Some(self.spelled(ty, lengths - 1)),
            Spelled::Named(TypeName { element: Some(element), .. }, _) => Some(self.spelled(element, 0)),
            Spelled::Named(ty, _) => {
                ty.name.text.contains("Texture").then_some(Spelled::Numeric(Type::Vector(Scalar::Float, 4)))
            }
        }
    }
}

/// Where the bracket opens that is closed just after `tokens`.
fn opening(tokens: &[Token], open: &str, close: &str) -> Option<usize> {
    let mut depth = 1;
    tokens.iter().rposition(|token| {
        depth += i32::from(token.text == close) - i32::from(token.text == open);
        depth == 0
    })
}

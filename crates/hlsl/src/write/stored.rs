//! How values lie in buffers, uniforms and group memory where WGSL's own type will not do, and the
//! functions that convert to and from that form.

use std::rc::Rc;

use super::Writer;
use super::layout::Rules;
use crate::types::{Scalar, Struct, Type};

#[derive(PartialEq)]
pub struct Stored {
    /// The WGSL type.
    pub wgsl: String,
    pub form: Form,
    pub has_atomics: bool,
}

#[derive(PartialEq)]
pub enum Form {
    Plain,
    /// Booleans, as `u32`.
    Flags,
    /// A float is held as its bits.
    Atomic,
    /// The start of a `vec4`, because a uniform's elements are 16 bytes apart.
    Padded(Rc<Stored>),
    /// An array of the lanes, rows or elements.
    Array(Rc<Stored>),
    /// A matrix as an array of its columns, which is HLSL's default in a buffer.
    Columns(Rc<Stored>),
    Fields(Vec<Rc<Stored>>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    /// `is_aligned`: the value lies at a multiple of its own size.
    Buffer {
        is_aligned: bool,
        is_row_major: bool,
    },
    Uniform,
    Shared,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Unpack,
    Pack,
}

impl Stored {
    pub fn new(wgsl: String, form: Form) -> Rc<Self> {
        let has_atomics = match &form {
            Form::Plain | Form::Flags | Form::Padded(_) => false,
            Form::Atomic => true,
            Form::Array(part) | Form::Columns(part) => part.has_atomics,
            Form::Fields(fields) => fields.iter().any(|field| field.has_atomics),
        };
        Rc::new(Self { wgsl, form, has_atomics })
    }
}

/// Whether WGSL's type for `ty` can be in a buffer or uniform, with the offsets that `rules` want.
fn fits(ty: &Type, rules: Rules) -> bool {
    match ty {
        Type::Vector(scalar, _) => *scalar != Scalar::Bool,
        Type::Matrix(_, _, columns) => rules == Rules::Uniform && ty.is_native_matrix() && *columns > 2,
        Type::Struct(structure) => {
            let types = || structure.fields.iter().map(|field| &field.ty);
            let ((offsets, wanted), (own_offsets, own)) =
                (rules.place(types()), Rules::Natural.place(types()));
            offsets == own_offsets
                && wanted.size == own.size
                && wanted.align <= own.align
                && types().all(|ty| fits(ty, rules))
        }
        _ => {
            let element = ty.part(0);
            let is_aligned = rules.layout(ty).align <= Rules::Natural.layout(ty).align;
            is_aligned && rules.stride(&element) == Rules::Natural.stride(&element) && fits(&element, rules)
        }
    }
}

impl Writer<'_> {
    /// `atomics` are the paths of fields that lead to atomic scalars.
    pub(super) fn stored(&mut self, ty: &Type, space: Space, atomics: &[&[u32]]) -> Rc<Stored> {
        let is_plain = match space {
            Space::Shared => true,
            Space::Uniform => fits(ty, Rules::Uniform),
            Space::Buffer { is_aligned, .. } => {
                let own = Rules::Natural.layout(ty);
                fits(ty, Rules::Tight)
                    && (own.align == 4 || (is_aligned && own.size.is_multiple_of(own.align)))
            }
        };
        let (part, count) = (ty.part(0), ty.part_count());
        match (ty, space) {
            _ if is_plain && atomics.is_empty() => Stored::new(self.type_name(ty), Form::Plain),
            (Type::Vector(_, 1), _) if !atomics.is_empty() => {
                Stored::new(format!("atomic<{}>", if *ty == Type::INT { "i32" } else { "u32" }), Form::Atomic)
            }
            (Type::Vector(_, 1), _) | (Type::Vector(..), Space::Uniform) => {
                Stored::new(self.type_name(&ty.with_scalar(Scalar::Uint)), Form::Flags)
            }
            (Type::Struct(structure), _) => self.stored_struct(structure, space, atomics),
            (&Type::Matrix(scalar, rows @ 2.., columns @ 2..), Space::Buffer { is_row_major: false, .. }) => {
                let column = self.stored(&Type::Vector(scalar, rows), space, atomics);
                Stored::new(format!("array<{}, {columns}>", column.wgsl), Form::Columns(column))
            }
            _ => {
                let mut element = self.stored(&part, space, atomics);
                if let (Type::Vector(scalar, ..=2), Space::Uniform) = (part, space) {
                    let scalar = if scalar == Scalar::Bool { Scalar::Uint } else { scalar };
                    element = Stored::new(self.type_name(&Type::Vector(scalar, 4)), Form::Padded(element));
                }
                Stored::new(format!("array<{}, {count}>", element.wgsl), Form::Array(element))
            }
        }
    }

    fn stored_struct(&mut self, structure: &Rc<Struct>, space: Space, atomics: &[&[u32]]) -> Rc<Stored> {
        let fields = structure.fields.iter().zip(0..).map(|(field, index)| {
            let within: Vec<&[u32]> = atomics.iter().filter_map(|path| path.strip_prefix(&[index])).collect();
            let space = match space {
                Space::Buffer { .. } => Space::Buffer { is_aligned: false, is_row_major: field.is_row_major },
                other => other,
            };
            self.stored(&field.ty, space, &within)
        });
        let fields: Vec<_> = fields.collect();
        let is_uniform = space == Space::Uniform;
        let members = self
            .struct_names(structure)
            .1
            .iter()
            .zip(&fields)
            .map(|(name, field)| format!("{name}: {},\n", field.wgsl));
        let members = format!(
            "    {}{}",
            if is_uniform { "@align(16) " } else { "" },
            members.collect::<Vec<_>>().join("    ")
        );
        let known = self
            .stored_structs
            .iter()
            .find(|(known, text, _)| Rc::ptr_eq(known, structure) && *text == members);
        if let Some((.., stored)) = known {
            return stored.clone();
        }
        let suffix = match space {
            Space::Buffer { .. } => "packed",
            Space::Uniform => "uniform",
            Space::Shared => "shared",
        };
        let stored =
            Stored::new(self.names.declare(&format!("{}_{suffix}", structure.name)), Form::Fields(fields));
        self.stored_structs.push((structure.clone(), members, stored.clone()));
        stored
    }

    /// The function or constructor that converts between a value and its stored form, which has no
    /// atomics within it. `None` where they are the same.
    pub(super) fn converter(&mut self, stored: &Stored, ty: &Type, direction: Direction) -> Option<String> {
        let value = self.type_name(ty);
        let (verb, from, to) = match direction {
            Direction::Unpack => ("unpack", &stored.wgsl, &value),
            Direction::Pack => ("pack", &value, &stored.wgsl),
        };
        let arguments: Vec<String> = match &stored.form {
            Form::Atomic if *ty == Type::FLOAT => {
                return Some(format!(
                    "bitcast<{}>",
                    if direction == Direction::Pack { "u32" } else { "f32" }
                ));
            }
            Form::Plain | Form::Atomic => return None,
            Form::Flags => return Some(to.clone()),
            Form::Padded(inner) => return self.converter(inner, ty, direction),
            Form::Array(element) if ty.part_count() > 4 => {
                let (length, each) =
                    (ty.part_count(), self.converted("a[i]".to_owned(), element, &ty.part(0), direction));
                let body = format!(
                    "var all: {to};\nfor (var i = 0; i < {length}; i++) {{\n    all[i] = {each};\n}}\nreturn all;"
                );
                return Some(self.helper(&format!("{verb}_{value}"), &format!("(a: {from}) -> {to}"), &body));
            }
            Form::Array(element) => (0..ty.part_count())
                .map(|index| self.converted(format!("a[{index}]"), element, &ty.part(0), direction))
                .collect(),
            Form::Columns(column) => self.transposed(column, ty, direction),
            Form::Fields(fields) => (fields.iter().zip(0..))
                .map(|(field, index)| {
                    self.converted(
                        format!("a.{}", self.field_name(ty, index)),
                        field,
                        &ty.part(index),
                        direction,
                    )
                })
                .collect(),
        };
        let body = format!("return {to}({});", arguments.join(", "));
        Some(self.helper(&format!("{verb}_{value}"), &format!("(a: {from}) -> {to}"), &body))
    }

    pub(super) fn converted(
        &mut self,
        mut text: String,
        stored: &Stored,
        ty: &Type,
        direction: Direction,
    ) -> String {
        text += padding_swizzle(stored, ty);
        match self.converter(stored, ty, direction) {
            Some(function) => format!("{function}({text})"),
            None => text,
        }
    }

    /// The rows of a matrix from its stored columns, or the other way round.
    fn transposed(&mut self, column: &Stored, matrix: &Type, direction: Direction) -> Vec<String> {
        let (row, rows) = (matrix.part(0), matrix.part_count());
        let (line, count, length) = match direction {
            Direction::Unpack => (self.type_name(&row), rows, row.part_count()),
            Direction::Pack => (column.wgsl.clone(), row.part_count(), rows),
        };
        let cast = match (matrix.scalar(), direction) {
            (Some(Scalar::Bool), Direction::Unpack) => "bool",
            (Some(Scalar::Bool), Direction::Pack) => "u32",
            _ => "",
        };
        let cell = |outer: u32, inner: u32| match cast {
            "" => format!("a[{inner}][{outer}]"),
            _ => format!("{cast}(a[{inner}][{outer}])"),
        };
        (0..count)
            .map(|outer| {
                format!(
                    "{line}({})",
                    (0..length).map(|inner| cell(outer, inner)).collect::<Vec<_>>().join(", ")
                )
            })
            .collect()
    }
}

/// What takes the value out of a padded element.
pub fn padding_swizzle(stored: &Stored, ty: &Type) -> &'static str {
    match stored.form {
        Form::Padded(_) if ty.is_scalar() => ".x",
        Form::Padded(_) => ".xy",
        _ => "",
    }
}

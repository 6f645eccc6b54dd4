use super::Parser;
use crate::ast::{Attribute, Expr, Function, Item, Name, TypeName, Variable};
use crate::error::{Error, Result};
use crate::lex::TokenKind;
use crate::types::is_built_in;

pub const MODIFIERS: [&str; 20] = [
    "static",
    "const",
    "uniform",
    "extern",
    "groupshared",
    "shared",
    "volatile",
    "precise",
    "inline",
    "in",
    "out",
    "inout",
    "row_major",
    "column_major",
    "unorm",
    "snorm",
    "globallycoherent",
    "nointerpolation",
    "noperspective",
    "export",
];

/// Modifiers only where a type and a name follow. Elsewhere they are ordinary names.
const SOFT_MODIFIERS: [&str; 8] =
    ["vertices", "indices", "primitives", "payload", "linear", "centroid", "sample", "point"];

impl<'a> Parser<'_, 'a> {
    pub(super) fn item(&mut self, items: &mut Vec<Item<'a>>) -> Result<()> {
        match self.peek() {
            ";" => self.position += 1,
            "cbuffer" | "tbuffer" => self.constant_buffer(items)?,
            "namespace" => {
                self.advance();
                let name = self.name()?;
                self.within(name, |parser| parser.item(items))?;
            }
            word @ ("template" | "enum" | "interface") if self.ahead(1).text != "=" => {
                let why = "Unity's default compiler does not take it in a kernel either";
                return Err(Error::unsupported(self.here(), &format!("`{word}`"), why));
            }
            _ => {
                let attributes = self.attributes()?;
                self.declaration(attributes, items)?;
            }
        }
        Ok(())
    }

    /// Reads the braces of a namespace or struct.
    fn within(&mut self, name: Name, read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.prefix.len();
        self.prefix += name.text;
        self.prefix += "::";
        let outcome = self.nested(|parser| parser.braced(read));
        self.prefix.truncate(outer);
        outcome
    }

    fn qualified(&self, name: Name<'a>) -> Name<'a> {
        if self.prefix.is_empty() {
            return name;
        }
        Name { text: self.arena.alloc_str(&format!("{}{}", self.prefix, name.text)), ..name }
    }

    fn constant_buffer(&mut self, items: &mut Vec<Item<'a>>) -> Result<()> {
        self.advance();
        let name = self.name()?;
        self.annotations()?;
        let mut inner = Vec::new();
        self.nested(|parser| parser.braced(|parser| parser.item(&mut inner)))?;
        let mut members = Vec::new();
        for item in inner {
            match item {
                Item::Variable(variable) => members.push(variable),
                other => items.push(other),
            }
        }
        items.push(Item::ConstantBuffer(name, members));
        Ok(())
    }

    pub(super) fn attributes(&mut self) -> Result<Vec<Attribute<'a>>> {
        let mut attributes = Vec::new();
        while self.peek() == "[" {
            let start = self.advance().span;
            let is_doubled = self.eat("[");
            let name = self.path()?;
            let arguments = if self.eat("(") { self.list(")", Self::assignment)? } else { Vec::new() };
            (0..=u8::from(is_doubled)).try_for_each(|_| self.expect("]"))?;
            attributes.push(Attribute { name, arguments, span: self.since(start) });
        }
        Ok(attributes)
    }

    /// A struct, typedef, function or list of variables.
    pub(super) fn declaration(
        &mut self,
        attributes: Vec<Attribute<'a>>,
        items: &mut Vec<Item<'a>>,
    ) -> Result<()> {
        let start = self.here();
        let is_typedef = self.eat("typedef");
        let modifiers = self.modifiers();
        let defines_struct = matches!(self.peek(), "struct" | "class")
            && (self.ahead(1).text == "{" || matches!(self.ahead(2).text, "{" | ":" | ";"));
        let ty = if defines_struct {
            let name = self.structure(items)?;
            if self.eat(";") {
                return Ok(());
            }
            if self.ahead(0).starts_line && (self.is_type(0) || !self.is_name(0)) {
                return self.expect(";");
            }
            TypeName { modifiers, name, element: None, sizes: Vec::new() }
        } else {
            self.type_after(modifiers)?
        };

        let mut name = self.path()?;
        if self.eat("(") {
            let function = self.function(attributes, ty, name)?;
            items.push(Item::Function(Function { span: self.since(start), ..function }));
            return Ok(());
        }
        loop {
            if is_typedef {
                self.type_names.insert(name.text);
            } else if ty.name.text == "ConstantBuffer" {
                // As in `ConstantBuffer<Light> Light`, it may hide its own type.
                self.type_names.remove(name.text);
            }
            let variable = self.variable(ty.clone(), self.qualified(name))?;
            let variable = Variable { span: self.since(start), ..variable };
            items.push(if is_typedef { Item::Typedef(variable) } else { Item::Variable(variable) });
            if !self.eat(",") {
                return self.expect(";");
            }
            name = self.name()?;
        }
    }

    fn structure(&mut self, items: &mut Vec<Item<'a>>) -> Result<Name<'a>> {
        let keyword = self.advance();
        let name = match self.peek() {
            "{" => {
                Name { text: self.arena.alloc_str(&format!("Unnamed{}", self.position)), span: keyword.span }
            }
            _ => self.name()?,
        };
        self.type_names.insert(name.text);
        match self.peek() {
            ";" => return Ok(name),
            ":" => {
                return Err(Error::unsupported(self.here(), "Inheritance", "make the base a member instead"));
            }
            _ => {}
        }
        let mut inner = Vec::new();
        self.within(name, |parser| parser.item(&mut inner))?;
        let (mut fields, mut later) = (Vec::new(), Vec::new());
        for item in inner {
            match item {
                Item::Variable(mut field) if !field.ty.has("static") => {
                    field.name.text = field.name.text.rsplit("::").next().unwrap_or_default();
                    fields.push(field);
                }
                Item::Function(_) => later.push(item),
                _ => items.push(item),
            }
        }
        let name = self.qualified(name);
        items.push(Item::Struct(name, fields));
        items.extend(later);
        Ok(name)
    }

    fn function(
        &mut self,
        attributes: Vec<Attribute<'a>>,
        result: TypeName<'a>,
        name: Name<'a>,
    ) -> Result<Function<'a>> {
        if self.peek() == "void" && self.ahead(1).text == ")" {
            self.advance();
        }
        let parameters = self.list(")", |parser| {
            let start = parser.here();
            let ty = parser.type_name()?;
            let name = if matches!(parser.peek(), "," | ")") {
                Name { text: "unnamed", span: start }
            } else {
                parser.name()?
            };
            let parameter = parser.variable(ty, name)?;
            Ok(Variable { span: parser.since(start), ..parameter })
        })?;
        let semantic = self.annotations()?;
        let name = self.qualified(name);
        let prefix = std::mem::take(&mut self.prefix);
        let body = (!self.eat(";")).then(|| self.block()).transpose();
        self.prefix = prefix;
        Ok(Function { attributes, result, name, parameters, semantic, body: body?, span: name.span })
    }

    fn variable(&mut self, ty: TypeName<'a>, name: Name<'a>) -> Result<Variable<'a>> {
        let lengths = self.lengths()?;
        let semantic = self.annotations()?;
        if ty.name.text.starts_with("Sampler") && self.peek() == "{" {
            // Unity ignores the states in such a block, and goes by the sampler's name.
            while !matches!(self.advance().text, "}" | "") {}
        }
        let initialiser = self.eat("=").then(|| self.initialiser()).transpose()?;
        Ok(Variable { ty, name, lengths, semantic, initialiser, span: name.span })
    }

    pub(super) fn lengths(&mut self) -> Result<Vec<Option<Expr<'a>>>> {
        let mut lengths = Vec::new();
        while self.eat("[") {
            lengths.push((self.peek() != "]").then(|| self.assignment()).transpose()?);
            self.expect("]")?;
        }
        Ok(lengths)
    }

    /// Skips `register` and `packoffset`, which mean nothing where values are set by name. Gives the semantic.
    fn annotations(&mut self) -> Result<Option<Name<'a>>> {
        let mut semantic = None;
        while self.eat(":") {
            if self.eat("register") || self.eat("packoffset") {
                self.expect("(")?;
                while !matches!(self.peek(), ")" | ";" | "") {
                    self.advance();
                }
                self.expect(")")?;
            } else {
                semantic = Some(self.name()?);
            }
        }
        Ok(semantic)
    }

    fn modifiers(&mut self) -> Vec<&'a str> {
        let mut modifiers = Vec::new();
        while MODIFIERS.contains(&self.peek()) || (SOFT_MODIFIERS.contains(&self.peek()) && self.is_type(1)) {
            let modifier = self.advance().text;
            if !modifiers.contains(&modifier) {
                modifiers.push(modifier);
            }
        }
        modifiers
    }

    /// Whether a type's name begins that far ahead.
    pub(super) fn is_type(&self, mut distance: usize) -> bool {
        while self.ahead(distance + 1).text == "::" {
            distance += 2;
        }
        let token = self.ahead(distance);
        token.kind == TokenKind::Word
            && (token.text == "unsigned" || is_built_in(token.text) || self.type_names.contains(token.text))
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName<'a>> {
        let modifiers = self.modifiers();
        self.type_after(modifiers)
    }

    fn type_after(&mut self, mut modifiers: Vec<&'a str>) -> Result<TypeName<'a>> {
        self.eat("struct");
        if !self.is_name(0) {
            return Err(self.unexpected("a type"));
        }
        let mut name = self.path()?;
        if name.text == "unsigned" {
            let signed =
                if self.peek().starts_with("int") && self.is_type(0) { self.advance().text } else { "int" };
            name = Name { text: self.arena.alloc_str(&format!("u{signed}")), span: self.since(name.span) };
        }
        let (mut element, mut sizes) = (None, Vec::new());
        if self.eat("<") {
            element = Some(Box::new(self.nested(Self::type_name)?));
            while !self.is_within_shift && self.eat(",") {
                sizes.push(self.unary()?);
            }
            self.close_template()?;
        }
        if self.eat("const") {
            modifiers.push("const");
        }
        Ok(TypeName { modifiers, name, element, sizes })
    }

    pub(super) fn close_template(&mut self) -> Result<()> {
        if self.peek() != ">>" {
            return self.expect(">");
        }
        self.position += usize::from(self.is_within_shift);
        self.is_within_shift = !self.is_within_shift;
        Ok(())
    }
}

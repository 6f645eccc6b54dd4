//! Types, structs and variables.

use std::rc::Rc;

use threadlens_plan::{Span, thousands};

use super::{Checker, Frame, Symbol, declared_twice, intern};
use crate::ast::{self, Item, Name, TypeName, Variable};
use crate::error::{Cause, Error, Result};
use crate::ir::{Expr, Global, GlobalId, GlobalKind, Local, Op, StatementKind};
use crate::limits;
use crate::types::{self, Class, Field, Object, Scalar, Struct, Type};

impl<'a> Checker<'_, 'a> {
    pub(super) fn item(&mut self, position: usize, item: &'a Item<'a>) {
        let mut declare = |name: Name<'a>, check: &dyn Fn(&mut Self) -> Result<Symbol>| {
            self.frame = Frame { path: name.text, position, ..Frame::default() };
            let symbol = check(self).unwrap_or_else(|error| self.broken(error));
            match self.symbols.insert(name.text, (position, symbol)) {
                // The user's own declaration replaces a stand-in's.
                Some((_, Symbol::Global(earlier)))
                    if self.program.module.globals[earlier].span.is_empty() => {}
                Some((_, Symbol::Type(ty))) if matches!(item, Item::Variable(own) if own.ty.name.text == "ConstantBuffer") =>
                {
                    self.hidden_types.insert(name.text, ty);
                }
                Some(_) => self.report(declared_twice(name)),
                None => {}
            }
        };
        match item {
            Item::Variable(variable) => declare(variable.name, &|checker| {
                checker.global(variable, None).and_then(|id| checker.symbol_of(variable, id))
            }),
            Item::ConstantBuffer(block, members) => {
                for member in members {
                    declare(member.name, &|checker| {
                        checker.global(member, Some(block.text)).map(Symbol::Global)
                    });
                }
            }
            Item::Struct(name, fields) => {
                declare(*name, &|checker| checker.structure(*name, fields).map(Symbol::Type))
            }
            Item::Typedef(alias) => {
                declare(alias.name, &|checker| checker.declared_type(alias).map(Symbol::Type))
            }
            Item::Function(function) => {
                self.frame = Frame { path: function.name.text, position, ..Frame::default() };
                self.declare_function(function);
            }
        }
    }

    /// What is unsupported is reported only where it is used. Any other error is reported now.
    pub(super) fn broken(&mut self, error: Error) -> Symbol {
        if error.cause() == Cause::Unsupported {
            return Symbol::Broken(error);
        }
        self.report(error);
        Symbol::Broken(Error::echo())
    }

    pub(super) fn local_item(&mut self, item: &'a Item<'a>) -> Result<()> {
        let (name, symbol) = match item {
            Item::Variable(variable) => (variable.name, self.local_variable(variable)),
            Item::Struct(name, fields) => (*name, self.structure(*name, fields).map(Symbol::Type)),
            Item::Typedef(alias) => (alias.name, self.declared_type(alias).map(Symbol::Type)),
            Item::Function(ast::Function { name, .. }) | Item::ConstantBuffer(name, _) => {
                let message = format!(
                    "`{}` cannot be declared inside a function. Is a `}}` missing above it?",
                    name.text
                );
                return Err(Error::new(name.span, message));
            }
        };
        self.bind(name, symbol.as_ref().map_or_else(|_| Symbol::Broken(Error::echo()), Symbol::clone))?;
        symbol.map(drop)
    }

    fn local_variable(&mut self, variable: &'a Variable<'a>) -> Result<Symbol> {
        let is_const = variable.ty.has("const");
        if variable.ty.has("groupshared") {
            return Err(Error::new(variable.span, "Declare `groupshared` variables outside any function."));
        }
        if variable.ty.has("static") && !is_const {
            return self.global(variable, None).map(Symbol::Global);
        }
        let (ty, value) = self.typed_value(variable)?;
        if ty.object().is_some() {
            let why = "give it a global resource where it is declared";
            return (value.and_then(|value| value.global()).map(Symbol::Global)).ok_or_else(|| {
                Error::unsupported(variable.span, "A resource variable that is assigned later", why)
            });
        }
        let local = self.add_local(Local {
            value: value.as_ref().and_then(|value| value.value.clone()).filter(|_| is_const),
            is_const,
            ..declared_local(variable, ty)
        });
        self.push(StatementKind::Declare(local, value), variable.span);
        Ok(Symbol::Local(local))
    }

    fn global(&mut self, variable: &'a Variable<'a>, block: Option<&str>) -> Result<GlobalId> {
        let inner = Frame { path: self.frame.path, position: self.frame.position, ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, inner);
        let declared = self.global_kind(variable, block);
        self.frame = outer;
        let (ty, kind) = declared?;
        // The writer describes each global's type in full.
        let element = ty.object().map_or(&ty, |object| &object.element);
        self.spend(element.member_count() as usize + self.program.module.globals.len() / 512, variable.span)?;
        let Name { text, span } = variable.name;
        let order = if variable.ty.has("row_major") { "row_major " } else { "" };
        let global = Global {
            span,
            name: text.replace("::", "_"),
            type_name: format!("{order}{}", variable.ty.spell()),
            ty,
            kind,
        };
        intern(&mut self.program.module.globals, global, span)
    }

    fn global_kind(&mut self, variable: &'a Variable<'a>, block: Option<&str>) -> Result<(Type, GlobalKind)> {
        let (written, span) = (&variable.ty, variable.span);
        let (ty, value) = match self.buffer_array(variable)?.filter(|_| block.is_none()) {
            Some((ty, _)) => (ty, None),
            None => self.typed_value(variable)?,
        };
        let kind = if let Some(object) = ty.object() {
            if value.is_some() || written.has("static") {
                return Err(Error::unsupported(
                    span,
                    "A `static` resource",
                    "use the resource by its own name",
                ));
            }
            let element = written.element.as_deref();
            GlobalKind::Resource {
                element_name: element.map_or_else(|| object.element.to_string(), TypeName::spell),
                normalised: ["unorm", "snorm"]
                    .into_iter()
                    .find(|word| element.is_some_and(|element| element.has(word))),
                is_row_major: element.is_some_and(|element| element.has("row_major")),
            }
        } else if written.has("groupshared") {
            if value.is_some() {
                return Err(Error::new(
                    span,
                    "A `groupshared` variable cannot have an initialiser. Have a thread write it.",
                ));
            }
            GlobalKind::Shared
        } else if written.has("static") || value.as_ref().is_some_and(|value| value.value.is_none()) {
            // No setting could hold an initialiser that is worked out while running.
            self.static_kind(variable, &ty, value)?
        } else {
            let is_own_block = written.name.text == "ConstantBuffer";
            let block = block
                .map(str::to_owned)
                .or_else(|| is_own_block.then(|| format!("{}_block", variable.name.text)));
            GlobalKind::Uniform { block, default: value.and_then(|value| value.value) }
        };
        Ok((ty, kind))
    }

    fn static_kind(
        &mut self,
        variable: &'a Variable<'a>,
        ty: &Type,
        value: Option<Expr>,
    ) -> Result<GlobalKind> {
        let is_const = variable.ty.has("const");
        let initialiser = match value {
            Some(value) if is_const && value.value.is_some() && self.frame.block.is_empty() => {
                let digits = variable.initialiser.as_ref().and_then(|written| self.digits(written));
                return Ok(GlobalKind::Constant { value, digits });
            }
            Some(value) => {
                self.push(StatementKind::Return(Some(value)), variable.span);
                self.frame.result = ty.clone();
                let name = format!("initial_{}", variable.name.text);
                Some(self.finish_function(
                    Name { text: &name, ..variable.name },
                    variable.span,
                    Vec::new(),
                )?)
            }
            None => None,
        };
        Ok(GlobalKind::Static { initialiser, is_const })
    }

    /// A variable's type and first value. The value may decide the length of an array.
    fn typed_value(&mut self, variable: &'a Variable<'a>) -> Result<(Type, Option<Expr>)> {
        let Some(initialiser) = &variable.initialiser else { return Ok((self.value_type(variable)?, None)) };
        let open_element = match variable.lengths.split_first() {
            Some((None, inner)) => Some(self.array_type(&variable.ty, inner)?),
            _ => None,
        };
        let is_list = matches!(initialiser.kind, ast::ExprKind::List(_));
        let mut pieces = Vec::new();
        self.list_pieces(initialiser, &mut pieces)?;
        let ty = match open_element {
            Some(element) => {
                let scalars = pieces.iter().map(|piece| piece.ty.scalar_count()).fold(0, u32::saturating_add);
                let length = scalars.div_ceil(element.scalar_count().max(1));
                array_of(element, length.into(), variable.span)?
            }
            None => self.value_type(variable)?,
        };
        let value = match pieces.pop_if(|_| !is_list) {
            Some(value) => self.convert(value, &ty)?,
            None => self.assemble(&ty, pieces, initialiser.span)?,
        };
        Ok((ty, Some(value)))
    }

    /// The values in an initialiser. Inner braces mean nothing in HLSL.
    fn list_pieces(&mut self, expr: &'a ast::Expr<'a>, pieces: &mut Vec<Expr>) -> Result<()> {
        if let ast::ExprKind::List(items) = &expr.kind {
            return items.iter().try_for_each(|item| self.list_pieces(item, pieces));
        }
        let captured = self.capture(expr)?;
        self.spend(if captured.prelude.is_empty() { 0 } else { pieces.len() / 16 }, expr.span)?;
        let piece = self.sequence(pieces, captured, false);
        pieces.push(piece);
        Ok(())
    }

    fn structure(&mut self, name: Name<'a>, members: &'a [Variable<'a>]) -> Result<Type> {
        let (mut fields, mut member_count, mut scalar_count) = (Vec::<Field>::new(), 0, 0u32);
        for member in members {
            let ty = self.value_type(member)?;
            if ty.object().is_some() {
                return Err(Error::unsupported(
                    member.span,
                    "A resource in a struct",
                    "pass it as a parameter instead",
                ));
            }
            if fields.iter().any(|field| field.name == member.name.text) {
                return Err(declared_twice(member.name));
            }
            if member.initialiser.is_some() {
                return Err(Error::new(member.span, "A struct's member cannot have an initialiser."));
            }
            let start = scalar_count;
            member_count += 1 + ty.member_count();
            scalar_count = scalar_count.saturating_add(ty.scalar_count());
            if member_count > limits::MEMBERS {
                return Err(Error::limit(
                    name.span,
                    format!("`{}` has more than {} members.", name.text, thousands(limits::MEMBERS)),
                ));
            }
            fields.push(Field {
                name: member.name.text.to_owned(),
                ty,
                start,
                type_name: member.ty.spell(),
                semantic: member.semantic.map(|semantic| semantic.text.to_owned()),
                interpolation: (member.ty.has("nointerpolation").then_some("flat"))
                    .or(member.ty.has("noperspective").then_some("linear")),
                is_row_major: member.ty.has("row_major"),
                span: member.name.span,
            });
        }
        if fields.is_empty() {
            return Err(Error::unsupported(name.span, "A struct with no members", "give it one"));
        }
        let depth = 1 + fields.iter().map(|field| field.ty.depth()).max().unwrap_or(0);
        let structure =
            Struct { span: name.span, name: name.text.to_owned(), fields, scalar_count, member_count, depth };
        let structs = &mut self.program.module.structs;
        let index = intern(structs, Rc::new(structure), name.span)?;
        within_limits(Type::Struct(structs[index].clone()), name.span)
    }

    pub(super) fn value_type(&mut self, variable: &'a Variable<'a>) -> Result<Type> {
        match self.declared_type(variable)? {
            Type::Void => {
                Err(Error::new(variable.span, format!("`{}` cannot be `void`.", variable.name.text)))
            }
            ty => Ok(ty),
        }
    }

    fn declared_type(&mut self, variable: &'a Variable<'a>) -> Result<Type> {
        self.array_type(&variable.ty, &variable.lengths)
    }

    pub(super) fn array_type(
        &mut self,
        name: &'a TypeName<'a>,
        lengths: &'a [Option<ast::Expr<'a>>],
    ) -> Result<Type> {
        lengths.iter().try_rfold(self.named_type(name)?, |element, length| {
            let length =
                length.as_ref().ok_or_else(|| Error::new(name.name.span, "This array needs a length."))?;
            array_of(element, self.constant_number(length, "An array's length")?, length.span)
        })
    }

    /// The whole number that an expression must be before the shader runs.
    pub(super) fn constant_number(&mut self, expr: &'a ast::Expr<'a>, what: &str) -> Result<f64> {
        let value = self.capture(expr)?.value;
        value.number().map(f64::trunc).ok_or_else(|| {
            let hint = match value.op {
                Op::Global(_) => " A global without `static const` before it is a variable or a uniform.",
                _ => "",
            };
            Error::new(expr.span, format!("{what} must be a constant number.{hint}"))
        })
    }

    pub(super) fn named_type(&mut self, written: &'a TypeName<'a>) -> Result<Type> {
        let Name { text, span } = written.name;
        match self.local_symbol(text).or_else(|| self.global_symbol(text)) {
            Some(Symbol::Type(ty)) => return Ok(ty),
            Some(Symbol::Broken(error)) => return Err(error),
            _ => {}
        }
        if let Some(ty) = self.hidden_types.get(text) {
            return Ok(ty.clone());
        }
        if let Some(ty) = types::numeric(text) {
            return ty.ok_or_else(|| {
                Error::unsupported(span, &format!("`{text}`"), "WebGPU has only 32-bit numbers")
            });
        }
        let element = written.element.as_deref().map(|element| self.named_type(element)).transpose()?;
        if let Some(&(name, class)) = types::OBJECTS.iter().find(|(known, _)| *known == text) {
            return object_type(name, class, element, span);
        }
        match (text, element) {
            ("void", _) => Ok(Type::Void),
            ("vector" | "matrix", element) => self.template_type(written, element.unwrap_or(Type::FLOAT)),
            ("ConstantBuffer", Some(element @ Type::Struct(_))) => Ok(element),
            _ if types::UNSUPPORTED_OBJECTS.contains(&text) => {
                Err(Error::unsupported(span, &format!("`{text}`"), "a sketch cannot make such a resource"))
            }
            _ => {
                let common = [
                    "float", "float2", "float3", "float4", "int", "int2", "int3", "uint", "uint2", "uint3",
                    "bool", "void",
                ];
                Err(self.unknown(
                    text,
                    span,
                    "type",
                    common.into_iter().chain(types::OBJECTS.iter().map(|(name, _)| *name)),
                ))
            }
        }
    }

    fn template_type(&mut self, written: &'a TypeName<'a>, element: Type) -> Result<Type> {
        let sizes = written
            .sizes
            .iter()
            .map(|size| self.constant_number(size, "A size"))
            .collect::<Result<Vec<_>>>()?;
        let size = |index: usize| sizes.get(index).map_or(4, |&size| size as u8);
        match (element, size(0), size(1)) {
            (Type::Vector(scalar, 1), length @ 1..=4, _) if written.name.text == "vector" => {
                Ok(Type::Vector(scalar, length))
            }
            (Type::Vector(scalar, 1), rows @ 1..=4, columns @ 1..=4) => {
                Ok(Type::Matrix(scalar, rows, columns))
            }
            _ => Err(Error::new(
                written.name.span,
                "A vector or matrix takes a scalar type, and sizes from 1 to 4.",
            )),
        }
    }
}

pub fn declared_local(variable: &Variable, ty: Type) -> Local {
    let Name { text, span } = variable.name;
    Local { name: text.to_owned(), span, type_name: Some(variable.ty.spell()), ty, ..Local::default() }
}

fn object_type(name: &'static str, class: Class, element: Option<Type>, span: Span) -> Result<Type> {
    let is_structured = name.contains("Structured");
    let element = match (class, element) {
        (Class::Bytes, _) => Type::UINT,
        (Class::Sampler, _) => Type::Void,
        (_, Some(element)) if is_structured && element.scalar_count() > 0 => element,
        (_, _) if is_structured => {
            return Err(Error::new(span, format!("`{name}` needs an element type, as in `{name}<float>`.")));
        }
        (_, None) => Type::Vector(Scalar::Float, 4),
        (_, Some(element @ Type::Vector(..))) => element,
        (_, Some(element)) => {
            return Err(Error::new(span, format!("A `{name}` holds scalars or vectors, not `{element}`.")));
        }
    };
    Ok(Type::Object(Rc::new(Object::new(name, class, element))))
}

fn array_of(element: Type, length: f64, span: Span) -> Result<Type> {
    if element.object().is_some() {
        return Err(Error::unsupported(span, "An array of resources", "WebGPU binds each one by itself"));
    }
    if length < 1.0 || element == Type::Void {
        return Err(Error::new(span, "An array needs at least one element."));
    }
    within_limits(Type::Array(Rc::new(element), length as u32), span)
}

fn within_limits(ty: Type, span: Span) -> Result<Type> {
    if ty.depth() > limits::TYPE_DEPTH {
        return Err(Error::limit(
            span,
            format!("Structs and arrays are nested more than {} deep.", limits::TYPE_DEPTH),
        ));
    }
    if ty.scalar_count() > limits::SCALARS_IN_A_TYPE {
        return Err(Error::limit(
            span,
            format!("This type holds more than {} numbers.", thousands(limits::SCALARS_IN_A_TYPE)),
        ));
    }
    Ok(ty)
}

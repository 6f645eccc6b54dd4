//! Names, literals, members and indices.

use threadlens_plan::Span;

use super::{Checker, Symbol};
use crate::ast::{self, ExprKind, Name};
use crate::error::{Error, Result};
use crate::ir::{Expr, GlobalId, GlobalKind, Helper, Op, StatementKind};
use crate::lex;
use crate::parts::{part, swizzle};
use crate::types::{Class, Scalar, Type};

impl<'a> Checker<'_, 'a> {
    pub(super) fn expression(&mut self, expr: &'a ast::Expr<'a>) -> Result<Expr> {
        let span = expr.span;
        self.nested(span, |checker| match &expr.kind {
            ExprKind::Number { text, .. } => number(text, span),
            ExprKind::Text(_) => Err(Error::new(span, "A shader has no strings.")),
            ExprKind::List(_) => Err(Error::new(span, "Braces can stand only in a declaration.")),
            ExprKind::Name(name) => checker.variable(name, span),
            ExprKind::Unary(op, operand) => checker.unary(*op, operand, span),
            ExprKind::Binary(..) => checker.chain(expr),
            ExprKind::Step { .. } | ExprKind::Assign(..) => checker.assignment(expr, true),
            ExprKind::Conditional(parts) => checker.conditional(parts, span),
            ExprKind::Comma(pair) => checker.effect(&pair[0]).and_then(|()| checker.expression(&pair[1])),
            ExprKind::Cast(ty, lengths, operand) => checker.written_cast(ty, lengths, operand, span),
            ExprKind::Construct(ty, arguments) => checker.construct(ty, arguments, span),
            ExprKind::Call(name, arguments) => checker.call(*name, arguments, span),
            ExprKind::Method(call) => checker.method(call, span),
            ExprKind::Member(base, name) => checker.member(base, *name, span),
            ExprKind::Index(pair) => checker.index(pair, span),
        })
    }

    /// An expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &'a ast::Expr<'a>) -> Result<()> {
        match &expr.kind {
            ExprKind::Step { .. } | ExprKind::Assign(..) => self.assignment(expr, false).map(drop),
            ExprKind::Comma(pair) => {
                self.nested(expr.span, |checker| pair.iter().try_for_each(|side| checker.effect(side)))
            }
            _ => self.expression(expr).map(|value| self.discard(value)),
        }
    }

    pub(super) fn discard(&mut self, value: Expr) {
        if value.has_effects || matches!(value.op, Op::Call(_)) {
            self.frame.changes += 1;
            let span = value.span;
            self.push(StatementKind::Evaluate(value), span);
        }
    }

    fn written_cast(
        &mut self,
        ty: &'a ast::TypeName<'a>,
        lengths: &'a [Option<ast::Expr<'a>>],
        operand: &'a ast::Expr<'a>,
        span: Span,
    ) -> Result<Expr> {
        match self.array_type(ty, lengths)? {
            Type::Void => self.effect(operand).map(|()| Expr::void(span)),
            ty => self.expression(operand).and_then(|value| self.cast(Expr { span, ..value }, &ty)),
        }
    }

    fn construct(
        &mut self,
        ty: &'a ast::TypeName<'a>,
        arguments: &'a [ast::Expr<'a>],
        span: Span,
    ) -> Result<Expr> {
        let ty = self.named_type(ty)?;
        let mut pieces = self.operands(arguments, false)?;
        match pieces.pop_if(|only| arguments.len() == 1 && only.ty.is_scalar()) {
            Some(only) => self.cast(Expr { span, ..only }, &ty),
            None => self.assemble(&ty, pieces, span),
        }
    }

    fn variable(&mut self, name: &'a str, span: Span) -> Result<Expr> {
        if let "true" | "false" = name {
            return Ok(Expr::spread((name == "true").into(), &Type::BOOL, span));
        }
        let local = self.local_symbol(name);
        if let Some(this) = self.frame.this.filter(|_| local.is_none())
            && let Some(field) = field(self.local(this, span), name, span)
        {
            return Ok(field);
        }
        match local.or_else(|| self.global_symbol(name)) {
            Some(Symbol::Local(local)) => Ok(self.local(local, span)),
            Some(Symbol::Global(global)) => Ok(self.global_expr(global, span)),
            Some(Symbol::Broken(error)) => Err(error),
            Some(Symbol::Output(_)) => Err(Error::new(
                span,
                format!("`{name}` is an output. Write to its elements, as in `{name}[i]`."),
            )),
            Some(Symbol::Slices(..)) => Err(Error::unsupported(
                span,
                "This use of an array of buffers",
                "index or `Load` one of them in the same expression",
            )),
            Some(Symbol::Type(_)) => Err(Error::new(span, format!("`{name}` is a type, not a value."))),
            None if self.functions.contains_key(name) => {
                Err(Error::new(span, format!("`{name}` is a function. Call it with brackets.")))
            }
            None => Err(self.unknown(name, span, "variable", ["true", "false"].into_iter())),
        }
    }

    pub(super) fn global_expr(&self, id: GlobalId, span: Span) -> Expr {
        let global = &self.program.module.globals[id];
        let value = match &global.kind {
            GlobalKind::Constant { value, .. } => value.value.clone(),
            _ => None,
        };
        Expr { value, ..Expr::leaf(Op::Global(id), global.ty.clone(), span) }
    }

    fn member(&mut self, base: &'a ast::Expr<'a>, name: Name<'a>, span: Span) -> Result<Expr> {
        let base = self.expression(base)?;
        let ty = base.ty.clone();
        self.spend(ty.member_count() as usize / 128, span)?;
        let missing =
            |hint: &str| Error::new(name.span, format!("`{ty}` has no member `{}`.{hint}", name.text));
        match &ty {
            Type::Struct(structure) => field(base, name.text, span).ok_or_else(|| {
                missing("").suggesting(name.text, structure.fields.iter().map(|field| field.name.as_str()))
            }),
            &Type::Vector(_, length) => match lanes(name.text, length) {
                Some(lanes) => Ok(swizzle(base, &lanes, span)),
                None => Err(missing(&format!(
                    " A swizzle of it has up to four letters from `{}`.",
                    &"xyzw"[..length.into()]
                ))),
            },
            &Type::Matrix(scalar, rows, columns) => {
                let cells = matrix_cells(name.text, rows, columns)
                    .ok_or_else(|| missing(" Write `_m00` or `_11`."))?;
                let mut matrix = if super::is_place(&base) { base } else { self.share(base) };
                self.pin_indices(&mut matrix, false);
                self.build(&Type::Vector(scalar, cells.len() as u8), span, |_, index| {
                    let (row, column) = cells[index as usize];
                    Ok(Expr { span, ..part(&part(&matrix, row), column) })
                })
            }
            Type::Array(_, length) if name.text == "Length" => {
                Ok(Expr::spread((*length).into(), &Type::UINT, span))
            }
            Type::Object(object) if name.text == "Length" && object.class != Class::Sampler => {
                let sizes = self.sizes(&base, None, span);
                let count = sizes.iter().map(|size| size.ty.scalar_count() as u8).sum();
                self.assemble(&Type::Vector(Scalar::Uint, count), sizes, span)
            }
            _ => Err(missing("")),
        }
    }

    fn index(&mut self, pair: &'a [ast::Expr<'a>; 2], span: Span) -> Result<Expr> {
        if let ExprKind::Index(inner) = &pair[0].kind
            && let ExprKind::Member(texture, Name { text: "mips", .. }) = &inner[0].kind
            && let texture = self.capture(texture)?.value
            && texture.ty.object().is_some()
        {
            let level = self.expression(&inner[1]).and_then(|level| self.whole_numbers(level, 1))?;
            let position = self.expression(&pair[1])?;
            return self.texel(&texture, position, Some(level), span);
        }
        if let Some(element) = self.output_element(pair, span)? {
            return Ok(element);
        }
        if let Some((buffer, start)) = self.slice(&pair[0])? {
            let index = self.expression(&pair[1]).and_then(|index| self.within_slice(start, index, span))?;
            return self.element(buffer, index, span);
        }
        let [base, index] = pair_of(self.operands(pair, true)?);
        self.element(base, index, span)
    }

    pub(super) fn element(&mut self, base: Expr, index: Expr, span: Span) -> Result<Expr> {
        let is_buffer = match &base.ty {
            Type::Object(object) if object.class == Class::Buffer => true,
            Type::Object(object) if matches!(object.class, Class::Texture(_)) => {
                return self.texel(&base, index, None, span);
            }
            Type::Vector(..) | Type::Matrix(..) | Type::Array(..) => false,
            ty => return Err(Error::new(span, format!("`{ty}` cannot be indexed."))),
        };
        let mut index = self.whole_numbers(index, 1)?;
        match index.number() {
            _ if is_buffer => index = buffer_index(index),
            Some(number) if !(0.0..base.ty.part_count().into()).contains(&number) => {
                let (ty, last) = (&base.ty, base.ty.part_count() - 1);
                return Err(Error::new(
                    index.span,
                    format!("The index is {number}, but those of `{ty}` go from 0 to {last}."),
                ));
            }
            Some(lane) if matches!(base.ty, Type::Vector(..)) => {
                return Ok(swizzle(base, &[lane as u8], span));
            }
            _ if base.ty.is_scalar() => {
                self.discard(index);
                return Ok(base);
            }
            _ => {}
        }
        if index.has_effects && self.is_in_memory(&base) {
            // The writer may have to load the element in several parts.
            index = self.save(index);
        }
        let ty = base.ty.part(0);
        self.spend(if base.value.is_some() { ty.scalar_count() as usize / 16 } else { 0 }, span)?;
        Ok(Expr::new(Op::Index, vec![base, index], ty, span))
    }

    /// An index or coordinates. A signed one stays signed, so that findings show it as the user would.
    pub(super) fn whole_numbers(&mut self, value: Expr, length: u8) -> Result<Expr> {
        let scalar = if value.ty.scalar() == Some(Scalar::Int) { Scalar::Int } else { Scalar::Uint };
        self.convert(value, &Type::Vector(scalar, length))
    }
}

/// WGSL compilers refuse a constant index that no buffer could have, where Direct3D reads zero.
pub fn buffer_index(index: Expr) -> Expr {
    static AT_RUN_TIME: Helper = Helper { name: "at_run_time", body: "return a;" };
    if index.number().is_none_or(|number| (0.0..16_777_216.0).contains(&number)) {
        return index;
    }
    let (ty, span) = (index.ty.clone(), index.span);
    Expr::new(Op::Helper(&AT_RUN_TIME), vec![index], ty, span)
}

pub fn pair_of(operands: Vec<Expr>) -> [Expr; 2] {
    let mut operands = operands.into_iter();
    [(); 2].map(|()| operands.next().unwrap_or_else(|| Expr::void(Span::default())))
}

fn field(base: Expr, name: &str, span: Span) -> Option<Expr> {
    let Type::Struct(structure) = &base.ty else { return None };
    let index = structure.fields.iter().position(|field| field.name == name)? as u32;
    let ty = base.ty.part(index);
    Some(Expr::new(Op::Field(index), vec![base], ty, span))
}

fn number(text: &str, span: Span) -> Result<Expr> {
    let Some((value, suffix)) = lex::integer(text) else {
        let is_float = text.contains(['.', 'e', 'E', 'f', 'F', 'h', 'H']);
        let value = lex::float(text)
            .filter(|_| is_float)
            .ok_or_else(|| Error::new(span, format!("`{text}` is not a number.")))?;
        return Ok(Expr::spread(value, &Type::FLOAT, span));
    };
    let ty = match value {
        0..0x8000_0000 if !suffix.contains(['u', 'U']) => Type::INT,
        0..=0xffff_ffff => Type::UINT,
        // Too large for any integer, it can only be meant for a float.
        _ if suffix.is_empty() && !text.starts_with('0') => Type::FLOAT,
        // Unity's compiler keeps the low 32 bits.
        _ if !suffix.contains(['l', 'L']) => {
            return Ok(Expr::spread((value as u32).into(), &Type::UINT, span));
        }
        _ => return Err(Error::unsupported(span, &format!("`{text}`"), "WebGPU has only 32-bit numbers")),
    };
    Ok(Expr::spread(value as f64, &ty, span))
}

/// The lanes that a swizzle such as `xy` or `bgr` names.
fn lanes(name: &str, length: u8) -> Option<Vec<u8>> {
    let from = |letters: &str| {
        name.chars()
            .map(|letter| Some(letters[..length.into()].find(letter)? as u8))
            .collect::<Option<Vec<_>>>()
    };
    from("xyzw").or_else(|| from("rgba")).filter(|lanes| lanes.len() <= 4)
}

/// The rows and columns that `_m00_m11` or `_11_22` names.
fn matrix_cells(name: &str, rows: u8, columns: u8) -> Option<Vec<(u32, u32)>> {
    let cell = |text: &str| {
        let (row, column) = match *text.as_bytes() {
            [b'm', row, column] => (row.wrapping_sub(b'0'), column.wrapping_sub(b'0')),
            [row, column] => (row.wrapping_sub(b'1'), column.wrapping_sub(b'1')),
            _ => return None,
        };
        (row < rows && column < columns).then_some((row.into(), column.into()))
    };
    name.strip_prefix('_')?.split('_').map(cell).collect::<Option<Vec<_>>>().filter(|cells| cells.len() <= 4)
}

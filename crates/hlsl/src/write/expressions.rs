use std::fmt::Write as _;

use super::Writer;
use super::names::HELPER_PREFIX;
use crate::ast::{BinaryOp, UnaryOp};
use crate::ir::{Expr, Helper, Op};
use crate::types::{Scalar, Type};

/// Long tables are broken into lines of this many elements.
const ELEMENTS_IN_A_LINE: usize = 16;

impl Writer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) {
        self.mapped(expr.span, |writer| match writer.storage(expr) {
            Some(stored) => writer.load(expr, &stored),
            None => writer.value(expr),
        });
    }

    fn value(&mut self, expr: &Expr) {
        let operands = &expr.operands[..];
        match expr.op {
            Op::Zero if !expr.ty.is_scalar() => self.call(&self.type_name(&expr.ty), &[]),
            Op::Literal | Op::Zero => self.literal(expr.value.as_deref().unwrap_or(&[0.0]), &expr.ty),
            Op::Local(_) | Op::Global(_) | Op::Counter(_) | Op::SamplerOf(_) => self.variable(expr),
            Op::Wave(input) => {
                self.push(&format!("{HELPER_PREFIX}{input}{}", if self.in_kernel { "_in" } else { "" }))
            }
            Op::Texel(texture) => self.texel(texture, expr),
            Op::Extent(id) | Op::Layers(id) => self.size(id, expr),
            Op::Field(_) | Op::Index | Op::Swizzle(_) => {
                self.bracketed(&operands[0], matches!(operands[0].op, Op::Unary(_) | Op::Binary(_)));
                self.step(expr);
            }
            Op::Unary(op) => {
                self.push(match op {
                    UnaryOp::Not => "!",
                    UnaryOp::Complement => "~",
                    UnaryOp::Negate | UnaryOp::Plus => "-",
                });
                self.operand(&operands[0]);
            }
            Op::Binary(op) => {
                self.bracketed(&operands[0], needs_brackets(op, &operands[0], true));
                self.text.extend([" ", op.symbol(), " "]);
                self.bracketed(&operands[1], needs_brackets(op, &operands[1], false));
            }
            Op::Construct => self.call(&self.type_name(&expr.ty), operands),
            Op::Bitcast => self.call(&format!("bitcast<{}>", self.type_name(&expr.ty)), operands),
            Op::BuiltIn(function) => self.call(function, operands),
            Op::Atomic(function) => self.atomic(function, &operands[0], &operands[1]),
            Op::Helper(helper) => self.call_helper(helper, expr),
            Op::Call(id) => self.call(&self.function_names[id].clone(), operands),
            Op::AddressOf => match operands[0].op {
                Op::Local(id) if self.locals[id].is_pointer => self.text.push_str(&self.local_names[id]),
                _ => {
                    self.push("&");
                    self.variable(&operands[0]);
                }
            },
        }
    }

    pub(super) fn variable(&mut self, expr: &Expr) {
        match expr.op {
            Op::Local(id) if self.locals.get(id).is_some_and(|local| local.is_pointer) => {
                self.text.extend(["(*", &self.local_names[id], ")"])
            }
            Op::Local(id) => self.text.push_str(&self.local_names[id]),
            Op::Global(id) => self.text.push_str(&self.globals[id].name),
            Op::Counter(id) | Op::SamplerOf(id) => {
                self.text.extend(
                    self.globals[id].companion.map(|companion| self.resources[companion].wgsl_name.as_str()),
                );
            }
            _ => {}
        }
    }

    /// The field, index or swizzle that follows the base of `expr`.
    pub(super) fn step(&mut self, expr: &Expr) {
        match expr.op {
            Op::Field(index) => self.text.extend([".", &self.field_name(&expr.operands[0].ty, index)]),
            Op::Swizzle(lanes) => {
                self.push(".");
                self.text.extend(
                    lanes[..expr.ty.part_count() as usize]
                        .iter()
                        .map(|&lane| ['x', 'y', 'z', 'w'][usize::from(lane)]),
                );
            }
            _ => self.subscript(&expr.operands[1]),
        }
    }

    pub(super) fn subscript(&mut self, index: &Expr) {
        self.push("[");
        self.expr(index);
        self.push("]");
    }

    /// What follows a unary operator.
    pub(super) fn operand(&mut self, expr: &Expr) {
        let is_negative = expr.op == Op::Literal && expr.number().is_some_and(f64::is_sign_negative);
        self.bracketed(expr, is_negative || matches!(expr.op, Op::Unary(_) | Op::Binary(_)));
    }

    fn bracketed(&mut self, expr: &Expr, needs_brackets: bool) {
        if needs_brackets { self.within("", |writer| writer.expr(expr)) } else { self.expr(expr) }
    }

    pub(super) fn within(&mut self, function: &str, write: impl FnOnce(&mut Self)) {
        self.text.extend([function, "("]);
        write(self);
        self.push(")");
    }

    fn separate(&mut self, index: usize) {
        match index {
            0 => {}
            _ if index.is_multiple_of(ELEMENTS_IN_A_LINE) => {
                self.push(",\n");
                self.text.extend(std::iter::repeat_n("    ", self.indent + 1));
            }
            _ => self.push(", "),
        }
    }

    pub(super) fn call(&mut self, function: &str, arguments: &[Expr]) {
        self.within(function, |writer| {
            for (index, argument) in arguments.iter().enumerate() {
                writer.separate(index);
                // WGSL would read `a < b, c > d` as a template.
                writer.bracketed(
                    argument,
                    argument.op == Op::Binary(BinaryOp::Less) && index + 1 < arguments.len(),
                );
            }
        });
    }

    fn call_helper(&mut self, helper: &Helper, expr: &Expr) {
        let first = &expr.operands[0].ty;
        let [result, own, bits] =
            [&expr.ty, first, &first.with_scalar(Scalar::Uint)].map(|ty| self.type_name(ty));
        let parameters = expr
            .operands
            .iter()
            .zip(["a", "b", "c"])
            .map(|(operand, name)| format!("{name}: {}", self.type_name(&operand.ty)));
        let signature = format!("({}) -> {result}", parameters.collect::<Vec<_>>().join(", "));
        let body = helper.body.replace("$R", &result).replace("$T", &own).replace("$U", &bits);
        let name = self.helper(&format!("{}_{own}", helper.name), &signature, &body);
        self.call(&name, &expr.operands);
    }

    pub(super) fn literal(&mut self, scalars: &[f64], ty: &Type) {
        if let Type::Vector(scalar, 1) = *ty {
            return self.number(scalars[0], scalar);
        }
        let is_spread = matches!(ty, Type::Vector(..))
            && scalars.iter().all(|lane| lane.to_bits() == scalars[0].to_bits());
        self.within(&self.type_name(ty), |writer| {
            let mut rest = scalars;
            for index in 0..if is_spread { 1 } else { ty.part_count() } {
                let part = ty.part(index);
                let own;
                (own, rest) = rest.split_at(part.scalar_count() as usize);
                writer.separate(index as usize);
                if !writer.is_full() {
                    writer.literal(own, &part);
                }
            }
        });
    }

    fn number(&mut self, number: f64, scalar: Scalar) {
        let sign = if number < 0.0 { "-" } else { "" };
        // Writing to a string cannot fail.
        let _ = match scalar {
            Scalar::Bool => write!(self.text, "{}", number != 0.0),
            Scalar::Int => write!(self.text, "{}", number as i32),
            Scalar::Uint => write!(self.text, "{}u", number as u32),
            // Its shortest decimal is a little too large for WGSL.
            Scalar::Float if (number as f32).abs() == f32::MAX => write!(self.text, "{sign}0x1.fffffep+127"),
            Scalar::Float => write!(self.text, "{:?}", number as f32),
        };
    }
}

/// WGSL wants brackets wherever C's order of operators is hard to remember.
fn needs_brackets(outer: BinaryOp, operand: &Expr, is_left: bool) -> bool {
    let Op::Binary(inner) = operand.op else { return false };
    match outer {
        _ if outer.is_arithmetic() => {
            !inner.is_arithmetic() || inner.precedence() + u8::from(is_left) <= outer.precedence()
        }
        _ if outer.is_comparison() => !inner.is_arithmetic(),
        _ if inner == outer && !outer.is_shift() => !is_left,
        _ => !(outer.is_logical() && inner.is_comparison()),
    }
}

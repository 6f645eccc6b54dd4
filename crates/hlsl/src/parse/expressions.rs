use threadlens_plan::Span;

use super::{MODIFIERS, Parser};
use crate::ast::{BinaryOp, Expr, ExprKind, MethodCall, UnaryOp};
use crate::error::{Error, Result};
use crate::lex::TokenKind;
use crate::limits;

impl<'a> Parser<'_, 'a> {
    fn node(&self, start: Span, kind: ExprKind<'a>) -> Result<Expr<'a>> {
        let tallest = |children: &[Expr]| children.iter().map(|child| child.height).max().unwrap_or(0);
        let height = 1 + match &kind {
            ExprKind::Number { .. } | ExprKind::Text(_) | ExprKind::Name(_) => 0,
            ExprKind::Unary(_, child)
            | ExprKind::Step { target: child, .. }
            | ExprKind::Cast(_, _, child)
            | ExprKind::Member(child, _) => child.height,
            ExprKind::Binary(_, pair)
            | ExprKind::Assign(_, pair)
            | ExprKind::Comma(pair)
            | ExprKind::Index(pair) => tallest(&**pair),
            ExprKind::Conditional(parts) => tallest(&**parts),
            ExprKind::Construct(_, list) | ExprKind::Call(_, list) | ExprKind::List(list) => tallest(list),
            ExprKind::Method(call) => call.object.height.max(tallest(&call.arguments)),
        };
        let span = self.since(start);
        if height > limits::EXPRESSION_HEIGHT {
            let most = limits::EXPRESSION_HEIGHT;
            return Err(Error::limit(
                span,
                format!("This expression chains more than {most} operators. Split it."),
            ));
        }
        Ok(Expr { kind, span, height })
    }

    pub(super) fn initialiser(&mut self) -> Result<Expr<'a>> {
        let start = self.here();
        if !self.eat("{") {
            return self.assignment();
        }
        let items = self.nested(|parser| parser.list("}", Self::initialiser))?;
        self.node(start, ExprKind::List(items))
    }

    pub(super) fn expression(&mut self) -> Result<Expr<'a>> {
        let start = self.here();
        let mut expr = self.assignment()?;
        while self.eat(",") {
            let pair = Box::new([expr, self.assignment()?]);
            expr = self.node(start, ExprKind::Comma(pair))?;
        }
        Ok(expr)
    }

    pub(super) fn assignment(&mut self) -> Result<Expr<'a>> {
        self.nested(|parser| {
            let start = parser.here();
            let left = parser.binary(0)?;
            let kind = if parser.eat("?") {
                let accepted = parser.expression()?;
                parser.expect(":")?;
                ExprKind::Conditional(Box::new([left, accepted, parser.assignment()?]))
            } else if let Some(op) = parser.peek().strip_suffix('=') {
                parser.advance();
                ExprKind::Assign(BinaryOp::from_symbol(op), Box::new([left, parser.assignment()?]))
            } else {
                return Ok(left);
            };
            parser.node(start, kind)
        })
    }

    /// Operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Result<Expr<'a>> {
        let start = self.here();
        let mut left = self.unary()?;
        while let Some(op) = BinaryOp::from_symbol(self.peek()).filter(|op| op.precedence() > floor) {
            self.advance();
            let sides = Box::new([left, self.nested(|parser| parser.binary(op.precedence()))?]);
            left = self.node(start, ExprKind::Binary(op, sides))?;
        }
        Ok(left)
    }

    pub(super) fn unary(&mut self) -> Result<Expr<'a>> {
        let start = self.here();
        let op = match self.peek() {
            "+" => UnaryOp::Plus,
            "-" => UnaryOp::Negate,
            "!" => UnaryOp::Not,
            "~" => UnaryOp::Complement,
            "++" | "--" => {
                let op = self.step();
                let target = Box::new(self.nested(Self::unary)?);
                return self.node(start, ExprKind::Step { op, is_prefix: true, target });
            }
            "(" if self.is_cast() => return self.nested(Self::cast),
            _ => return self.postfix(),
        };
        self.advance();
        let operand = Box::new(self.nested(Self::unary)?);
        self.node(start, ExprKind::Unary(op, operand))
    }

    fn step(&mut self) -> BinaryOp {
        if self.advance().text == "++" { BinaryOp::Add } else { BinaryOp::Subtract }
    }

    fn is_cast(&self) -> bool {
        if MODIFIERS.contains(&self.ahead(1).text) || matches!(self.ahead(1).text, "unsigned" | "struct") {
            return true;
        }
        let mut end = 2;
        while self.ahead(end).text == "::" {
            end += 2;
        }
        let is_template = matches!(self.ahead(1).text, "vector" | "matrix") && self.is_type(3);
        if self.ahead(end).text == "<" && is_template {
            end = (end..end + 8)
                .find(|&distance| self.ahead(distance).text == ">")
                .map_or(end, |close| close + 1);
        }
        while self.ahead(end).text == "[" && self.ahead(end + 2).text == "]" {
            end += 3;
        }
        // A variable may have a type's name, so an operand has to follow.
        let next = self.ahead(end + 1);
        let starts_operand =
            next.kind != TokenKind::Symbol || matches!(next.text, "(" | "-" | "+" | "!" | "~" | "++" | "--");
        self.is_type(1) && self.ahead(end).text == ")" && starts_operand
    }

    fn cast(&mut self) -> Result<Expr<'a>> {
        let start = self.advance().span;
        let (ty, lengths) = (Box::new(self.type_name()?), self.lengths()?);
        self.expect(")")?;
        let operand = Box::new(self.unary()?);
        self.node(start, ExprKind::Cast(ty, lengths, operand))
    }

    fn postfix(&mut self) -> Result<Expr<'a>> {
        let start = self.here();
        let mut expr = self.primary()?;
        loop {
            let kind = match self.peek() {
                "." => self.member(expr)?,
                "[" => {
                    self.advance();
                    let pair = Box::new([expr, self.expression()?]);
                    self.expect("]")?;
                    ExprKind::Index(pair)
                }
                "++" | "--" => ExprKind::Step { op: self.step(), is_prefix: false, target: Box::new(expr) },
                _ => return Ok(expr),
            };
            expr = self.node(start, kind)?;
        }
    }

    fn member(&mut self, object: Expr<'a>) -> Result<ExprKind<'a>> {
        self.advance();
        let name = self.name()?;
        let mut template = None;
        if matches!(name.text, "Load" | "Store") && self.is_type(1) && self.eat("<") {
            template = Some(self.type_name()?);
            self.close_template()?;
        }
        if !self.eat("(") {
            return Ok(ExprKind::Member(Box::new(object), name));
        }
        let arguments = self.list(")", Self::assignment)?;
        Ok(ExprKind::Method(Box::new(MethodCall { object, name, template, arguments })))
    }

    fn primary(&mut self) -> Result<Expr<'a>> {
        let token = *self.ahead(0);
        let kind = match token.kind {
            TokenKind::Number => ExprKind::Number { text: self.advance().text, origin: token.origin },
            TokenKind::Text => ExprKind::Text(self.advance().text),
            TokenKind::Word if self.is_name(0) => self.named()?,
            _ if self.eat("(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(inner);
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.node(token.span, kind)
    }

    fn named(&mut self) -> Result<ExprKind<'a>> {
        let is_template =
            matches!(self.peek(), "vector" | "matrix") && self.ahead(1).text == "<" && self.is_type(2);
        if is_template || (self.ahead(1).text == "(" && self.is_type(0)) {
            let ty = Box::new(self.type_name()?);
            self.expect("(")?;
            return Ok(ExprKind::Construct(ty, self.list(")", Self::assignment)?));
        }
        let name = self.path()?;
        Ok(if self.eat("(") {
            ExprKind::Call(name, self.list(")", Self::assignment)?)
        } else {
            ExprKind::Name(name.text)
        })
    }
}

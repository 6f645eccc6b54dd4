//! The value of an `#if` line.

use threadlens_plan::Span;

use super::Preprocessor;
use crate::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::error::{Error, Result};
use crate::lex::{self, Token, TokenKind};
use crate::parse;

impl<'a> Preprocessor<'a> {
    pub(super) fn condition(&mut self, line: &[Token<'a>], span: Span) -> Result<bool> {
        let mut expanded = Vec::new();
        self.expand(&self.answer_defined(line), &mut Vec::new(), 0, &mut expanded)?;
        // A macro's body may hold `defined` too.
        let mut tokens = self.answer_defined(&expanded);
        for word in tokens.iter_mut().filter(|token| token.kind == TokenKind::Word) {
            *word = truth(word.text == "true", word);
        }
        if tokens.is_empty() {
            return Err(Error::new(span, "This line needs a condition."));
        }
        Ok(evaluate(&parse::lone_expression(&tokens, self.arena)?)? != 0)
    }

    fn answer_defined(&self, mut line: &[Token<'a>]) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        while let [first, rest @ ..] = line {
            let asked = match rest {
                _ if first.text != "defined" => None,
                [open, name, close, ..] if open.text == "(" && close.text == ")" => Some((name, 3)),
                [name, ..] => Some((name, 1)),
                [] => None,
            };
            tokens.push(asked.map_or(*first, |(name, _)| truth(self.macros.contains_key(name.text), first)));
            line = &rest[asked.map_or(0, |(_, length)| length)..];
        }
        tokens
    }
}

fn truth<'a>(holds: bool, place: &Token<'a>) -> Token<'a> {
    Token { kind: TokenKind::Number, text: if holds { "1" } else { "0" }, ..*place }
}

fn evaluate(expr: &Expr) -> Result<i64> {
    let refusal = || Error::new(expr.span, "A condition can hold only whole numbers, macros and operators.");
    Ok(match &expr.kind {
        ExprKind::Number { text, .. } => lex::integer(text).ok_or_else(refusal)?.0 as i64,
        ExprKind::Unary(op, operand) => match (op, evaluate(operand)?) {
            (UnaryOp::Plus, value) => value,
            (UnaryOp::Negate, value) => value.wrapping_neg(),
            (UnaryOp::Not, value) => (value == 0).into(),
            (UnaryOp::Complement, value) => !value,
        },
        ExprKind::Conditional(parts) => evaluate(&parts[if evaluate(&parts[0])? != 0 { 1 } else { 2 }])?,
        ExprKind::Binary(op, sides) => match (op, evaluate(&sides[0])?) {
            (BinaryOp::And, 0) => 0,
            (BinaryOp::Or, left) if left != 0 => 1,
            (_, left) => (op.on_integers(left.into(), evaluate(&sides[1])?.into()))
                .ok_or_else(|| Error::new(expr.span, "This condition divides by zero."))?
                as i64,
        },
        _ => return Err(refusal()),
    })
}

//! The arithmetic of `#calcdefine`, `#if` and counts: on real numbers, with `^` or `**` for powers.

use crate::syntax::BinaryOp::{self, *};
use crate::syntax::lexer::{Token, TokenKind, tokenise};

const MAX_DEPTH: u32 = 64;
const POWER: u8 = 5;

/// `None` unless the text is an expression with a finite value.
pub(super) fn calculate(text: &str) -> Option<f64> {
    let text = text.replace("**", "^");
    let tokens = tokenise(&text).tokens;
    let mut calculator = Calculator { text: &text, tokens: &tokens };
    let value = calculator.binary(0, 0)?;
    (calculator.tokens.len() == 1 && value.is_finite()).then_some(value)
}

struct Calculator<'a> {
    text: &'a str,
    tokens: &'a [Token],
}

impl Calculator<'_> {
    fn eat(&mut self, mark: u8) -> Option<()> {
        (self.tokens.first()?.kind == TokenKind::Mark(mark)).then(|| self.tokens = &self.tokens[1..])
    }

    fn binary(&mut self, loosest: u8, depth: u32) -> Option<f64> {
        let mut left = self.operand(depth + 1)?;
        while let TokenKind::Operator(op) = self.tokens.first()?.kind
            && precedence(op) >= loosest
        {
            self.tokens = &self.tokens[1..];
            let right = self.binary((precedence(op) + 1).min(POWER), depth + 1)?;
            left = apply(op, left, right)?;
        }
        Some(left)
    }

    fn operand(&mut self, depth: u32) -> Option<f64> {
        let token = self.tokens.split_off_first().filter(|_| depth < MAX_DEPTH)?;
        let word = &self.text[token.span.range()];
        match word {
            "(" => self.binary(0, depth).filter(|_| self.eat(b')').is_some()),
            "-" => self.binary(POWER, depth).map(|value| -value),
            "!" => self.operand(depth + 1).map(|value| f64::from(value == 0.0)),
            "true" | "false" => Some(f64::from(word == "true")),
            _ if token.kind == TokenKind::Word => self.call(word, depth),
            _ => match word.strip_prefix("0x") {
                Some(digits) => {
                    u32::from_str_radix(digits.trim_end_matches(['u', 'i']), 16).ok().map(f64::from)
                }
                None => word.trim_end_matches(['u', 'i', 'f']).parse().ok(),
            },
        }
    }

    fn call(&mut self, function: &str, depth: u32) -> Option<f64> {
        self.eat(b'(')?;
        let first = self.binary(0, depth)?;
        let second = if self.eat(b',').is_some() { Some(self.binary(0, depth)?) } else { None };
        self.eat(b')')?;
        Some(match (function, second) {
            ("floor", None) => first.floor(),
            ("ceil", None) => first.ceil(),
            ("round", None) => first.round(),
            ("abs", None) => first.abs(),
            ("sqrt", None) => first.sqrt(),
            ("log2", None) => first.log2(),
            ("min", Some(second)) => first.min(second),
            ("max", Some(second)) => first.max(second),
            ("pow", Some(second)) => first.powf(second),
            _ => return None,
        })
    }
}

fn precedence(op: BinaryOp) -> u8 {
    match op {
        LogicalOr => 0,
        LogicalAnd => 1,
        Add | Subtract => 3,
        Multiply | Divide | Remainder => 4,
        Xor => POWER,
        _ => 2,
    }
}

fn apply(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    Some(match op {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide => left / right,
        Remainder => left % right,
        Xor => left.powf(right),
        ShiftLeft => left * 2f64.powf(right),
        ShiftRight => (left / 2f64.powf(right)).floor(),
        Less => f64::from(left < right),
        LessEqual => f64::from(left <= right),
        Greater => f64::from(left > right),
        GreaterEqual => f64::from(left >= right),
        Equal => f64::from(left == right),
        NotEqual => f64::from(left != right),
        LogicalAnd => f64::from(left != 0.0 && right != 0.0),
        LogicalOr => f64::from(left != 0.0 || right != 0.0),
        And | Or => return None,
    })
}

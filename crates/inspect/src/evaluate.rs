//! The expressions of conditions and watches: names, fields, subscripts, operators and a few functions.
//!
//! WGSL and HLSL agree on all of these, so WGSL's parser reads both. Numbers need no conversions or suffixes.

use threadlens_plan::Scalar;
use threadlens_wgsl::syntax::{BinaryOp, ExprId, ExprKind, Tree, UnaryOp, parse};

use crate::value::Value;

/// Keeps the evaluator's recursion shallow.
const LONGEST_TEXT: usize = 500;

/// Unlike a syntax tree, it borrows no text.
#[derive(Clone)]
pub enum Expression {
    Number(Scalar, f64),
    Name(String),
    Member(Box<Expression>, String),
    Index(Box<[Expression; 2]>),
    Unary(UnaryOp, Box<Expression>),
    Binary(BinaryOp, Box<[Expression; 2]>),
    Call(String, Vec<Expression>),
}

impl Expression {
    /// The error is a sentence.
    pub fn parse(text: &str) -> Result<Self, String> {
        let module = format!("const value = {}\n;", disguised(text));
        let tree = (text.len() <= LONGEST_TEXT)
            .then(|| parse(&module))
            .filter(|tree| tree.errors.is_empty() && tree.globals.len() == 1);
        let expression = tree.and_then(|tree| Self::of(&tree, tree[tree.globals[0]].initialiser?));
        expression.ok_or_else(|| format!("`{text}` cannot be read as an expression."))
    }

    pub fn of(tree: &Tree, expr: ExprId) -> Option<Self> {
        let of = |expr| Self::of(tree, expr);
        Some(match &tree[expr].kind {
            ExprKind::Literal => literal(tree.source(expr))?,
            ExprKind::Name { name, .. } => Self::Name(plain(tree.slice(*name))),
            ExprKind::Parenthesised(inner) => of(*inner)?,
            ExprKind::Member { base, name } => Self::Member(of(*base)?.into(), plain(tree.slice(*name))),
            ExprKind::Index { base, index } => Self::Index([of(*base)?, of(*index)?].into()),
            ExprKind::Unary(op, operand) => Self::Unary(*op, of(*operand)?.into()),
            ExprKind::Binary(op, left, right) => Self::Binary(*op, [of(*left)?, of(*right)?].into()),
            ExprKind::Call { callee, arguments } => Self::Call(
                plain(tree.source(*callee)),
                arguments.iter().map(|&argument| of(argument)).collect::<Option<_>>()?,
            ),
            ExprKind::Word | ExprKind::Missing => return None,
        })
    }

    pub fn evaluate<'a>(&self, look_up: &dyn Fn(&str) -> Option<Value<'a>>) -> Result<Value<'a>, String> {
        let numbers = |operand: &Self| match operand.evaluate(look_up)? {
            Value::Numbers(scalar, numbers) => Ok((scalar, numbers)),
            Value::Whole(ty, _) => Err(format!("A `{}` is not a number: choose a part of it.", ty.name)),
        };
        match self {
            Self::Number(scalar, number) => Ok(Value::Numbers(*scalar, vec![*number])),
            Self::Name(name) => look_up(name).ok_or_else(|| format!("`{name}` has no value here.")),
            Self::Member(base, name) => {
                base.evaluate(look_up)?.member(name).ok_or_else(|| format!("There is no `.{name}` here."))
            }
            Self::Index(operands) => {
                let index = numbers(&operands[1])?.1[0];
                operands[0]
                    .evaluate(look_up)?
                    .part(index as usize)
                    .filter(|_| index >= 0.0)
                    .ok_or_else(|| format!("There is no element {index}."))
            }
            Self::Unary(op, operand) => numbers(operand).map(|(scalar, numbers)| unary(*op, scalar, numbers)),
            Self::Binary(op, operands) => {
                let left = numbers(&operands[0])?;
                if op.short_circuits() && (left.1[0] != 0.0) == (*op == BinaryOp::LogicalOr) {
                    return Ok(Value::Numbers(Scalar::Bool, vec![f64::from(left.1[0] != 0.0)]));
                }
                Ok(binary(*op, left, numbers(&operands[1])?))
            }
            Self::Call(name, arguments) => {
                let arguments = arguments.iter().map(numbers).collect::<Result<Vec<_>, _>>()?;
                call(name, arguments)
                    .ok_or_else(|| format!("`{name}` is not among the functions that work here."))
            }
        }
    }

    /// A vector of booleans holds where all of them do.
    pub fn holds<'a>(&self, look_up: &dyn Fn(&str) -> Option<Value<'a>>) -> Result<bool, String> {
        match self.evaluate(look_up)? {
            Value::Numbers(_, numbers) => Ok(numbers.iter().all(|&number| number != 0.0)),
            Value::Whole(ty, _) => Err(format!("A `{}` is neither true nor false.", ty.name)),
        }
    }
}

/// Ends each name that WGSL might take for a keyword, as it would HLSL's `loop` or `target`.
const DISGUISE: &str = "_0disguised";

fn disguised(text: &str) -> String {
    let is_boundary = |character: char| !character.is_alphanumeric() && character != '_';
    let disguise = |piece: &str| {
        let word = piece.trim_end_matches(is_boundary);
        let may_be_keyword =
            word.len() > 1 && word.chars().all(char::is_alphabetic) && word.parse::<bool>().is_err();
        format!("{word}{}{}", if may_be_keyword { DISGUISE } else { "" }, &piece[word.len()..])
    };
    text.split_inclusive(is_boundary).map(disguise).collect()
}

fn plain(name: &str) -> String {
    name.strip_suffix(DISGUISE).unwrap_or(name).to_owned()
}

type Numbers = (Scalar, Vec<f64>);

fn literal(text: &str) -> Option<Expression> {
    let digits = text.trim_end_matches(['u', 'i']);
    Some(match (text.parse::<bool>(), digits.strip_prefix("0x"), digits.parse::<u32>()) {
        (Ok(truth), ..) => Expression::Number(Scalar::Bool, truth.into()),
        (_, Some(hex), _) => Expression::Number(Scalar::I32, u32::from_str_radix(hex, 16).ok()?.into()),
        (.., Ok(whole)) => Expression::Number(Scalar::I32, whole.into()),
        // As an `f32`, so that `x == 0.1` can hold.
        _ => Expression::Number(Scalar::F32, text.trim_end_matches(['f', 'h']).parse::<f32>().ok()?.into()),
    })
}

fn unary(op: UnaryOp, scalar: Scalar, numbers: Vec<f64>) -> Value<'static> {
    let apply = |number: f64| match op {
        UnaryOp::Negate => -number,
        UnaryOp::Not => f64::from(number == 0.0),
        UnaryOp::Complement if scalar == Scalar::U32 => f64::from(!(number as u32)),
        UnaryOp::Complement => -number - 1.0,
        UnaryOp::AddressOf | UnaryOp::Dereference => number,
    };
    Value::Numbers(
        if op == UnaryOp::Not { Scalar::Bool } else { scalar },
        numbers.into_iter().map(apply).collect(),
    )
}

/// Pairs the components, repeating a scalar.
fn zip(left: &[f64], right: &[f64], combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    (0..left.len().max(right.len()))
        .map(|index| combine(left[index % left.len()], right[index % right.len()]))
        .collect()
}

/// Whole numbers do not wrap: `id.x - 1` is -1 in thread 0.
fn binary(op: BinaryOp, (scalar, left): Numbers, (other, right): Numbers) -> Value<'static> {
    use BinaryOp::*;
    let scalar = if other.is_float() { other } else { scalar };
    let round = |number: f64| if scalar.is_float() { f64::from(number as f32) } else { number.trunc() };
    let numbers = zip(&left, &right, |a, b| match op {
        Add => round(a + b),
        Subtract => round(a - b),
        Multiply => round(a * b),
        Divide => round(a / b),
        Remainder => round(a % b),
        ShiftLeft => (a as i64).wrapping_shl(b as u32) as f64,
        ShiftRight => (a as i64).wrapping_shr(b as u32) as f64,
        And => (a as i64 & b as i64) as f64,
        Or => (a as i64 | b as i64) as f64,
        Xor => (a as i64 ^ b as i64) as f64,
        LogicalAnd | LogicalOr => f64::from(b != 0.0),
        Less => f64::from(a < b),
        LessEqual => f64::from(a <= b),
        Greater => f64::from(a > b),
        GreaterEqual => f64::from(a >= b),
        Equal => f64::from(a == b),
        NotEqual => f64::from(a != b),
    });
    Value::Numbers(if op.is_comparison() || op.short_circuits() { Scalar::Bool } else { scalar }, numbers)
}

fn call(name: &str, arguments: Vec<Numbers>) -> Option<Value<'static>> {
    let ((scalar, first), second) = (arguments.first()?, arguments.get(1).map(|(_, numbers)| numbers));
    let each =
        |scalar, apply: fn(f64) -> f64| Value::Numbers(scalar, first.iter().copied().map(apply).collect());
    let truth = |holds: bool| Value::Numbers(Scalar::Bool, vec![holds.into()]);
    Some(match name {
        "abs" => each(*scalar, f64::abs),
        "floor" => each(*scalar, f64::floor),
        "f32" | "float" => each(Scalar::F32, |number| number),
        "u32" | "i32" | "uint" | "int" => each(Scalar::I32, f64::trunc),
        "isnan" => each(Scalar::Bool, |number| number.is_nan().into()),
        "min" => Value::Numbers(*scalar, zip(first, second?, f64::min)),
        "max" => Value::Numbers(*scalar, zip(first, second?, f64::max)),
        "length" => Value::Numbers(Scalar::F32, vec![Value::Numbers(*scalar, first.clone()).level()?.abs()]),
        "all" => truth(first.iter().all(|&number| number != 0.0)),
        "any" => truth(first.iter().any(|&number| number != 0.0)),
        _ if ["vec", "uint", "int", "float"].iter().any(|family| name.starts_with(family)) => {
            Value::Numbers(*scalar, arguments.iter().flat_map(|(_, numbers)| numbers).copied().collect())
        }
        _ => return None,
    })
}

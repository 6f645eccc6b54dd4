//! Integer expressions: those of `#if`, of array lengths and of loop bounds.

use super::Token;

/// Global `const` integers.
pub type Constants<'a> = std::collections::BTreeMap<&'a str, i64>;

const DEEPEST: u32 = 64;
/// The loosest first.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// `None` unless all of `tokens` is one expression, whose every step fits 32 bits.
pub fn evaluate(mut tokens: &[Token], value_of: &dyn Fn(&str) -> Option<i64>) -> Option<i64> {
    binary(&mut tokens, value_of, 0, 0).filter(|_| tokens.is_empty())
}

fn binary(
    tokens: &mut &[Token],
    value_of: &dyn Fn(&str) -> Option<i64>,
    least: usize,
    depth: u32,
) -> Option<i64> {
    let mut left = unary(tokens, value_of, depth)?;
    let level_of = |token: &Token| LEVELS.iter().position(|level| level.contains(&token.text));
    while let Some(level) = tokens.first().and_then(level_of).filter(|&level| level >= least) {
        let operator = tokens.split_off_first()?.text;
        left = apply(operator, left, binary(tokens, value_of, level + 1, depth + 1)?)?;
        i32::try_from(left).ok()?;
    }
    Some(left)
}

fn unary(tokens: &mut &[Token], value_of: &dyn Fn(&str) -> Option<i64>, depth: u32) -> Option<i64> {
    let token = tokens.split_off_first().filter(|_| depth < DEEPEST)?;
    match token.text {
        "(" => binary(tokens, value_of, 0, depth + 1)
            .filter(|_| tokens.split_off_first().is_some_and(|close| close.is(")"))),
        "+" | "int" | "uint" => unary(tokens, value_of, depth + 1),
        "-" => unary(tokens, value_of, depth + 1).map(|value| -value),
        "~" => unary(tokens, value_of, depth + 1).map(|value| !value),
        "!" => unary(tokens, value_of, depth + 1).map(|value| (value == 0).into()),
        name if token.is_name() => value_of(name),
        number => literal(number),
    }
}

fn literal(number: &str) -> Option<i64> {
    let digits = number.trim_end_matches(['u', 'U']);
    let (digits, radix) = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    u32::from_str_radix(digits, radix).ok().map(i64::from)
}

fn apply(operator: &str, a: i64, b: i64) -> Option<i64> {
    let shift = || u32::try_from(b).ok().filter(|&bits| bits < 31);
    Some(match operator {
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "<<" => a << shift()?,
        ">>" => a >> shift()?,
        "+" => a + b,
        "-" => a - b,
        "*" => a.checked_mul(b)?,
        "/" => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    })
}

//! Makes expressions, and works out the values of constant ones.
//!
//! WGSL refuses a constant expression that overflows or is not finite, where HLSL wraps or gives an
//! infinity. Only those are replaced by their values. All others stay as the user wrote them.

use threadlens_plan::Span;

use crate::ast::{BinaryOp, UnaryOp};
use crate::ir::{Expr, Helper, Op};
use crate::types::{Scalar, Type};

/// WGSL allows infinities and NaNs only in values that it works out while running.
static FLOAT_FROM_BITS: Helper = Helper { name: "from_bits", body: "return bitcast<$R>(a);" };

const MOST_SCALARS_IN_A_ZERO: u32 = 1024;

impl Expr {
    pub fn new(op: Op, operands: Vec<Expr>, ty: Type, span: Span) -> Self {
        let has_effects =
            matches!(op, Op::Atomic(_) | Op::AddressOf) || operands.iter().any(|operand| operand.has_effects);
        let is_risky = matches!(op, Op::Texel(_) | Op::Call(_))
            || (op == Op::Index && (operands[1].value.is_none() || operands[0].ty.object().is_some()))
            || operands.iter().any(|operand| operand.is_risky);
        let mut expr = Self { op, operands, ty, span, value: None, has_effects, is_risky };
        let Some((value, is_exact)) = evaluate(&expr) else { return expr };
        if op == Op::Bitcast && value.iter().any(|lane| !is_ordinary(*lane)) {
            return Self::new(Op::Helper(&FLOAT_FROM_BITS), expr.operands, expr.ty, span);
        }
        if !is_exact
            || op == Op::Bitcast
            || (expr.ty.scalar().is_some() && value.iter().any(|&lane| !(lane as f32).is_finite()))
        {
            return Self::literal(&value, expr.ty, span);
        }
        expr.value = Some(value.into());
        expr
    }

    pub fn leaf(op: Op, ty: Type, span: Span) -> Self {
        Self::new(op, Vec::new(), ty, span)
    }

    pub fn literal(value: &[f64], ty: Type, span: Span) -> Self {
        if value.iter().all(|&lane| (lane as f32).is_finite()) {
            return Self { value: Some(value.into()), ..Self::leaf(Op::Literal, ty, span) };
        }
        let bits: Vec<f64> = value.iter().map(|&lane| (lane as f32).to_bits().into()).collect();
        let bits = Self::literal(&bits, ty.with_scalar(Scalar::Uint), span);
        Self::new(Op::Helper(&FLOAT_FROM_BITS), vec![bits], ty, span)
    }

    /// A vector with this number in every lane.
    pub fn spread(number: f64, ty: &Type, span: Span) -> Self {
        Self::literal(&[number; 16][..ty.scalar_count() as usize], ty.clone(), span)
    }

    pub fn void(span: Span) -> Self {
        Self::leaf(Op::Zero, Type::Void, span)
    }
}

/// Whether a float survives being written in decimal.
fn is_ordinary(number: f64) -> bool {
    number.to_bits() == 0 || (number as f32).is_normal()
}

/// A number after a conversion to `scalar`.
pub fn convert(number: f64, from: Scalar, to: Scalar) -> f64 {
    match (from, to) {
        (_, Scalar::Bool) => f64::from(number != 0.0),
        (Scalar::Float, Scalar::Float) => number,
        (_, Scalar::Float) => (number as f32).into(),
        (Scalar::Float, Scalar::Int) => (number as i32).into(),
        (Scalar::Float, Scalar::Uint) => (number as u32).into(),
        _ => wrap(number as i128, to),
    }
}

fn wrap(number: i128, scalar: Scalar) -> f64 {
    if scalar == Scalar::Int { (number as i32).into() } else { (number as u32).into() }
}

/// The value, and whether WGSL would arrive at it too.
fn evaluate(expr: &Expr) -> Option<(Vec<f64>, bool)> {
    if expr.op == Op::Zero && (1..=MOST_SCALARS_IN_A_ZERO).contains(&expr.ty.scalar_count()) {
        return Some((vec![0.0; expr.ty.scalar_count() as usize], true));
    }
    let first = expr.operands.first()?;
    first.value.as_ref()?;
    let values: Vec<&[f64]> =
        expr.operands.iter().map(|operand| operand.value.as_deref()).collect::<Option<_>>()?;
    let count = expr.ty.scalar_count() as usize;
    let part =
        |index: u32| values[0].get(first.ty.part_start(index) as usize..)?.get(..count).map(<[f64]>::to_vec);
    let value = match expr.op {
        Op::Field(index) => part(index)?,
        Op::Index => part(values[1][0] as u32)?,
        Op::Swizzle(lanes) => lanes[..count].iter().map(|&lane| values[0][usize::from(lane)]).collect(),
        Op::Construct if values.len() > 1 || !matches!(expr.ty, Type::Vector(..)) => values.concat(),
        Op::Binary(BinaryOp::Multiply)
            if expr.operands.iter().any(|side| side.ty.is_matrix())
                && values.iter().all(|side| side.len() > 1) =>
        {
            return None;
        }
        Op::BuiltIn(name @ ("dot" | "length" | "distance" | "normalize" | "cross")) => {
            let has_finite_squares = values.concat().iter().all(|lane| lane.abs() < 1e18);
            return Some((geometry(name, &values, first.ty.scalar()?)?, has_finite_squares));
        }
        _ => {
            let (from, to) = (first.ty.scalar()?, expr.ty.scalar()?);
            let mut is_exact = true;
            let lanes = (0..count).map(|lane| {
                let operand = |index: usize| values.get(index).map_or(0.0, |value| value[lane % value.len()]);
                let (number, is_lane_exact) = on_lane(expr.op, [0, 1, 2].map(operand), from, to)?;
                is_exact &= is_lane_exact;
                Some(number)
            });
            return Some((lanes.collect::<Option<_>>()?, is_exact));
        }
    };
    Some((value, true))
}

fn on_lane(op: Op, [a, b, c]: [f64; 3], from: Scalar, to: Scalar) -> Option<(f64, bool)> {
    let whole = |number: i128| (wrap(number, to), wrap(number, to) as i128 == number);
    let number = match op {
        Op::Construct => {
            let converted = convert(a, from, to);
            return Some((converted, to == Scalar::Bool || to == Scalar::Float || converted == a.trunc()));
        }
        Op::Bitcast => {
            let bits = if from == Scalar::Float { (a as f32).to_bits() } else { a as i64 as u32 };
            if to == Scalar::Float { f32::from_bits(bits).into() } else { wrap(bits.into(), to) }
        }
        Op::Unary(UnaryOp::Not) => f64::from(a == 0.0),
        Op::Unary(UnaryOp::Complement) => wrap(!(a as i128), to),
        Op::Unary(_) if to == Scalar::Float => -a,
        Op::Unary(_) => return Some(whole(-(a as i128))),
        Op::Binary(op) if op.is_comparison() => op.compare(a, b).into(),
        Op::Binary(op) if to != Scalar::Float => return Some(whole(op.on_integers(a as i128, b as i128)?)),
        Op::Binary(BinaryOp::Add) => a + b,
        Op::Binary(BinaryOp::Subtract) => a - b,
        Op::Binary(BinaryOp::Multiply) => a * b,
        Op::Binary(BinaryOp::Divide) => a / b,
        Op::Binary(BinaryOp::Remainder) => a % b,
        Op::BuiltIn("abs") if to != Scalar::Float => return Some(whole((a as i128).abs())),
        // WGSL has no value for a negative base, or for zero to the power of zero.
        Op::BuiltIn("pow") => return Some((a.powf(b), a > 0.0)),
        Op::BuiltIn("countOneBits") => (a as u32).count_ones().into(),
        Op::BuiltIn("reverseBits") => (a as u32).reverse_bits().into(),
        Op::BuiltIn("firstLeadingBit") => {
            wrap((if a < 0.0 { !(a as i64) } else { a as i64 }).checked_ilog2().map_or(-1, i128::from), to)
        }
        Op::BuiltIn("firstTrailingBit") => {
            wrap(if a == 0.0 { -1 } else { (a as i64).trailing_zeros().into() }, to)
        }
        Op::BuiltIn(name) => function(name, a, b, c)?,
        _ => return None,
    };
    Some((number, true))
}

fn function(name: &str, a: f64, b: f64, c: f64) -> Option<f64> {
    Some(match name {
        "abs" => a.abs(),
        "acos" => a.acos(),
        "asin" => a.asin(),
        "atan" => a.atan(),
        "atan2" => a.atan2(b),
        "ceil" => a.ceil(),
        "clamp" => a.max(b).min(c),
        "cos" => a.cos(),
        "cosh" => a.cosh(),
        "degrees" => a.to_degrees(),
        "exp" => a.exp(),
        "exp2" => a.exp2(),
        "floor" => a.floor(),
        "fract" => a - a.floor(),
        "inverseSqrt" => a.sqrt().recip(),
        "log" => a.ln(),
        "log2" => a.log2(),
        "max" => a.max(b),
        "min" => a.min(b),
        "mix" => a + (b - a) * c,
        "radians" => a.to_radians(),
        "round" => a.round_ties_even(),
        "saturate" => a.clamp(0.0, 1.0),
        "select" => {
            if c == 0.0 {
                a
            } else {
                b
            }
        }
        "sign" => f64::from(a > 0.0) - f64::from(a < 0.0),
        "sin" => a.sin(),
        "sinh" => a.sinh(),
        "sqrt" => a.sqrt(),
        "step" => f64::from(b >= a),
        "tan" => a.tan(),
        "trunc" => a.trunc(),
        _ => return None,
    })
}

fn geometry(name: &str, values: &[&[f64]], scalar: Scalar) -> Option<Vec<f64>> {
    let (a, b) = (values[0], values[values.len() - 1]);
    let sum = |term: fn(f64, f64) -> f64| a.iter().zip(b).map(|(&a, &b)| term(a, b)).sum::<f64>();
    let dot = sum(|a, b| a * b);
    (scalar == Scalar::Float).then(|| match name {
        "dot" => vec![dot],
        "length" => vec![dot.sqrt()],
        "distance" => vec![sum(|a, b| (a - b) * (a - b)).sqrt()],
        "normalize" => a.iter().map(|lane| lane / dot.sqrt()).collect(),
        _ => [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).to_vec(),
    })
}

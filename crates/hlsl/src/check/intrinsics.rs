//! Calls of HLSL's own functions.

use threadlens_plan::Span;

use super::Checker;
use super::convert::common_type;
use super::expressions::pair_of;
use crate::ast::BinaryOp;
use crate::error::{Error, Result};
use crate::intrinsics::{Domain, Intrinsic, Lowering, Rule};
use crate::ir::{Expr, Helper, Op, StatementKind};
use crate::parts::{change_scalar, part, resize, swizzle};
use crate::types::{Scalar, Type};

const FLOAT4: Type = Type::Vector(Scalar::Float, 4);
const UINT4: Type = Type::Vector(Scalar::Uint, 4);

/// WGSL's own wants rising edges, and shaders often give falling ones.
static SMOOTHSTEP: Helper = Helper {
    name: "smoothstep",
    body: "let t = saturate((c - a) / (b - a));\nreturn t * t * (3.0 - 2.0 * t);",
};
static SQUARE: Helper = Helper { name: "square", body: "return a * a;" };
/// Direct3D's compiler multiplies out a constant whole power, so that a negative base works.
static WHOLE_POWER: Helper = Helper {
    name: "whole_power",
    body: "let a2 = a * a;\nlet a4 = a2 * a2;\nlet one = $T(1.0);\nreturn select(one, a, (b & 1u) != 0u) * select(one, a2, (b & 2u) != 0u) * select(one, a4, (b & 4u) != 0u) * select(one, a4 * a4, (b & 8u) != 0u);",
};
static FROM_HALF: Helper = Helper { name: "f16tof32", body: "return unpack2x16float(a).x;" };
static TO_HALF: Helper = Helper {
    name: "f32tof16",
    body: "let bits = bitcast<u32>(a);\nlet size = bits & 0x7fffffffu;\nlet special = select(0x7c00u, 0x7fffu, size > 0x7f800000u) | ((bits >> 16u) & 0x8000u);\nreturn select(pack2x16float(vec2f(clamp(a, -65504.0, 65504.0), 0.0)), special, size >= 0x7f800000u);",
};
static FRACTION: Helper = Helper { name: "frexp_fraction", body: "return frexp(a).fract;" };
static EXPONENT: Helper = Helper { name: "frexp_exponent", body: "return $R(frexp(a).exp);" };
static LIT: Helper = Helper {
    name: "lit",
    body: "return vec4f(1.0, max(a, 0.0), select(pow(b, c), 0.0, a < 0.0 || b < 0.0), 1.0);",
};
static DST: Helper = Helper { name: "dst", body: "return vec4f(1.0, a.y * b.y, a.z, b.w);" };
static COLOUR_BYTES: Helper = Helper { name: "D3DCOLORtoUBYTE4", body: "return vec4i(a.zyxw * 255.001953);" };
static MSAD4: Helper = Helper {
    name: "msad4",
    body: "let shifts = vec4u(0u, 8u, 16u, 24u);\nlet wanted = (vec4u(a) >> shifts) & vec4u(255u);\nvar sums = c;\nfor (var i = 0u; i < 4u; i++) {\n    let window = (b.x >> (8u * i)) | ((b.y << (31u - 8u * i)) << 1u);\n    let found = (vec4u(window) >> shifts) & vec4u(255u);\n    sums[i] += dot(max(wanted, found) - min(wanted, found), min(wanted, vec4u(1u)));\n}\nreturn sums;",
};

fn built_in(name: &'static str, operands: Vec<Expr>, span: Span) -> Expr {
    let ty = operands[0].ty.clone();
    Expr::new(Op::BuiltIn(name), operands, ty, span)
}

fn helper(helper: &'static Helper, operands: Vec<Expr>, span: Span) -> Expr {
    let ty = operands[0].ty.clone();
    Expr::new(Op::Helper(helper), operands, ty, span)
}

impl Checker<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: &'static Intrinsic,
        values: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        intrinsic.check_support(self.is_in_pixel_shader, span)?;
        intrinsic.check_count(values.len(), span)?;
        let name = intrinsic.name;
        match &intrinsic.rule {
            Rule::Lanes(domain, lowering) => {
                let values = self.unify(values, *domain)?;
                self.by_rows(values, span, &|_, values| Ok(lane_function(lowering, values, span)))
            }
            Rule::Geometry(function, gives_scalar) => self.geometry(function, *gives_scalar, values, span),
            Rule::Atomic(function) => self.atomic(name, Some(function), values, span),
            Rule::Barrier(barrier) => {
                (self.frame.has_effects, self.frame.changes) = (true, self.frame.changes + 1);
                self.push(StatementKind::Barrier(*barrier), span);
                Ok(Expr::void(span))
            }
            Rule::Wave(domain, function) => self.wave_function(function, *domain, values, span),
            Rule::Pixel(function) => self.pixel_function(function, values[0].clone(), span),
            _ if name == "DispatchMesh" => self.dispatch_mesh(values, span),
            _ if name == "SetMeshOutputCounts" => self.set_mesh_output_counts(values, span),
            _ if name.starts_with("Interlocked") => self.atomic(name, None, values, span),
            _ if name.starts_with("Wave") || name.starts_with("Quad") => self.wave_query(name, values, span),
            _ if name.starts_with("tex") => self.sample_combined(values, span),
            _ => self.named_intrinsic(name, values, span),
        }
    }

    /// Converts the arguments to one type within `domain`.
    fn unify(&mut self, values: Vec<Expr>, domain: Domain) -> Result<Vec<Expr>> {
        let common = common_type(&values)?;
        let scalar = match (domain, common.scalar().unwrap_or(Scalar::Int).max(Scalar::Int)) {
            (Domain::Float, _) => Scalar::Float,
            (Domain::Unsigned, _) | (Domain::Integer, Scalar::Float) => Scalar::Uint,
            (_, scalar) => scalar,
        };
        values.into_iter().map(|value| self.convert(value, &common.with_scalar(scalar))).collect()
    }

    fn as_types(&mut self, values: Vec<Expr>, types: &[Type]) -> Result<Vec<Expr>> {
        values.into_iter().zip(types).map(|(value, ty)| self.convert(value, ty)).collect()
    }

    fn vectors(&mut self, values: Vec<Expr>, domain: Domain) -> Result<Vec<Expr>> {
        let mut vectors = Vec::new();
        for value in values {
            vectors.push(match value.ty {
                Type::Matrix(scalar, 1, length) | Type::Matrix(scalar, length, 1) => {
                    self.cast(value, &Type::Vector(scalar, length))?
                }
                Type::Matrix(..) => {
                    return Err(Error::new(
                        value.span,
                        format!("A vector is needed here, not a `{}`.", value.ty),
                    ));
                }
                _ => value,
            });
        }
        self.unify(vectors, domain)
    }

    fn geometry(
        &mut self,
        function: &'static str,
        gives_scalar: bool,
        mut values: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let ratio = values
            .pop_if(|_| function == "refract")
            .map(|ratio| self.convert(ratio, &Type::FLOAT))
            .transpose()?;
        let mut values = self.vectors(values, Domain::Float)?;
        let length = values[0].ty.part_count() as u8;
        if length == 1 {
            // WGSL has most of these only for vectors.
            let widen = |value| {
                Expr::new(
                    Op::Construct,
                    vec![value, Expr::spread(0.0, &Type::FLOAT, span)],
                    Type::Vector(Scalar::Float, 2),
                    span,
                )
            };
            values = values.into_iter().map(widen).collect();
        }
        let ty = if gives_scalar { Type::FLOAT } else { values[0].ty.clone() };
        values.extend(ratio);
        Ok(resize(Expr::new(Op::BuiltIn(function), values, ty, span), if gives_scalar { 1 } else { length }))
    }

    fn named_intrinsic(&mut self, name: &'static str, mut values: Vec<Expr>, span: Span) -> Result<Expr> {
        let mut fixed = |function: &'static Helper, values, types: &[Type], result: Type| {
            Ok(Expr::new(Op::Helper(function), self.as_types(values, types)?, result, span))
        };
        match name {
            "lit" => fixed(&LIT, values, &[Type::FLOAT; 3], FLOAT4),
            "dst" => fixed(&DST, values, &[FLOAT4; 2], FLOAT4),
            "D3DCOLORtoUBYTE4" => fixed(&COLOUR_BYTES, values, &[FLOAT4], Type::Vector(Scalar::Int, 4)),
            "msad4" => fixed(&MSAD4, values, &[Type::UINT, Type::Vector(Scalar::Uint, 2), UINT4], UINT4),
            "cross" => Ok(built_in(
                name,
                self.as_types(values, &[const { Type::Vector(Scalar::Float, 3) }; 2])?,
                span,
            )),
            "refract" => self.geometry(name, false, values, span),
            "select" => self.select(values, span),
            "all" | "any" => self.reduce_truth(name, values, span),
            "asfloat" => self.reinterpret(values, Scalar::Float, span),
            "asint" => self.reinterpret(values, Scalar::Int, span),
            "asuint" => self.reinterpret(values, Scalar::Uint, span),
            "f16tof32" => self.lane_by_lane(&FROM_HALF, Domain::Unsigned, Scalar::Float, values, span),
            "f32tof16" => self.lane_by_lane(&TO_HALF, Domain::Float, Scalar::Uint, values, span),
            "dot" => self.vectors(values, Domain::Number).map(|sides| dot(sides, span)),
            "mul" => self.product(pair_of(values), span),
            "transpose" => self.transpose(values.remove(0), span),
            "determinant" => self.determinant(values.remove(0), span),
            "sincos" | "modf" | "frexp" => self.split(name, values, span),
            "mad" => {
                let addend = values.remove(2);
                let [a, b] = pair_of(values);
                let product = self.binary(BinaryOp::Multiply, a, b, span)?;
                self.binary(BinaryOp::Add, product, addend, span)
            }
            "rcp" => {
                self.binary(BinaryOp::Divide, Expr::spread(1.0, &Type::FLOAT, span), values.remove(0), span)
            }
            "fmod" => {
                let [a, b] = pair_of(self.unify(values, Domain::Float)?);
                self.binary(BinaryOp::Remainder, a, b, span)
            }
            _ => {
                let [a, b] = pair_of(values);
                self.binary(if name == "and" { BinaryOp::And } else { BinaryOp::Or }, a, b, span)
            }
        }
    }

    fn reduce_truth(&mut self, name: &'static str, mut values: Vec<Expr>, span: Span) -> Result<Expr> {
        let ty = common_type(&values)?.with_scalar(Scalar::Bool);
        let mut value = self.convert(values.remove(0), &ty)?;
        let reduce = |value: Expr| match value.ty.is_scalar() {
            true => value,
            false => Expr::new(Op::BuiltIn(name), vec![value], Type::BOOL, span),
        };
        if let Type::Matrix(_, rows, _) = ty {
            let matrix = self.share(value);
            value =
                self.build(&Type::Vector(Scalar::Bool, rows), span, |_, row| Ok(reduce(part(&matrix, row))))?;
        }
        Ok(reduce(value))
    }

    fn reinterpret(&mut self, values: Vec<Expr>, to: Scalar, span: Span) -> Result<Expr> {
        let values = self.unify(values, Domain::Number)?;
        self.by_rows(values, span, &|_, mut values| {
            let ty = values[0].ty.with_scalar(to);
            Ok(if ty == values[0].ty { values.remove(0) } else { Expr::new(Op::Bitcast, values, ty, span) })
        })
    }

    fn lane_by_lane(
        &mut self,
        function: &'static Helper,
        domain: Domain,
        result: Scalar,
        values: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let value = self.vectors(values, domain)?.remove(0);
        let value = if value.ty.is_scalar() { value } else { self.share(value) };
        self.build(&value.ty.with_scalar(result), span, |_, lane| {
            Ok(Expr::new(Op::Helper(function), vec![part(&value, lane)], Type::Vector(result, 1), span))
        })
    }

    /// The intrinsics that give a part of their result through `out` arguments.
    fn split(&mut self, name: &str, mut values: Vec<Expr>, span: Span) -> Result<Expr> {
        let targets = values.split_off(1);
        let x = self.vectors(values, Domain::Float)?.remove(0);
        let x = self.save(x);
        let of_x = |function| built_in(function, vec![x.clone()], span);
        let (result, outputs) = match name {
            "sincos" => (Expr::void(span), vec![of_x("sin"), of_x("cos")]),
            "modf" => (self.binary(BinaryOp::Subtract, x.clone(), of_x("trunc"), span)?, vec![of_x("trunc")]),
            _ => (helper(&FRACTION, vec![x.clone()], span), vec![helper(&EXPONENT, vec![x], span)]),
        };
        targets
            .into_iter()
            .zip(outputs)
            .try_for_each(|(target, value)| self.store_converted(target, value, span))?;
        Ok(result)
    }

    /// `mul`. A WGSL matrix holds HLSL's rows as its columns, so the factors change places.
    fn product(&mut self, [a, b]: [Expr; 2], span: Span) -> Result<Expr> {
        let scalar = a.ty.scalar().max(b.ty.scalar()).unwrap_or(Scalar::Float).max(Scalar::Int);
        let (left, right, result) = match (&a.ty, &b.ty) {
            (Type::Vector(_, 2..), Type::Vector(_, 2..)) => {
                return self.vectors(vec![a, b], Domain::Number).map(|sides| dot(sides, span));
            }
            (&Type::Vector(_, length @ 2..), &Type::Matrix(_, rows, columns)) => {
                let inner = length.min(rows);
                (
                    Type::Vector(scalar, inner),
                    Type::Matrix(scalar, inner, columns),
                    Type::Vector(scalar, columns),
                )
            }
            (&Type::Matrix(_, rows, columns), &Type::Vector(_, length @ 2..)) => {
                let inner = length.min(columns);
                (Type::Matrix(scalar, rows, inner), Type::Vector(scalar, inner), Type::Vector(scalar, rows))
            }
            (&Type::Matrix(_, rows, m), &Type::Matrix(_, n, columns)) => (
                Type::Matrix(scalar, rows, m.min(n)),
                Type::Matrix(scalar, m.min(n), columns),
                Type::Matrix(scalar, rows, columns),
            ),
            _ => return self.binary(BinaryOp::Multiply, a, b, span),
        };
        let is_native = [&left, &right].iter().all(|ty| !ty.is_matrix() || ty.is_native_matrix());
        let [a, b] =
            if a.has_effects || b.has_effects || !is_native { [self.save(a), self.save(b)] } else { [a, b] };
        let (a, b) = (self.convert(a, &left)?, self.convert(b, &right)?);
        if is_native {
            return Ok(Expr::new(Op::Binary(BinaryOp::Multiply), vec![b, a], result, span));
        }
        let b = if right.is_matrix() { self.transpose(b, span)? } else { b };
        let mut lines = |factor: Expr| match self.share(factor) {
            matrix if matrix.ty.is_matrix() => {
                (0..matrix.ty.part_count()).map(|row| part(&matrix, row)).collect()
            }
            vector => vec![vector],
        };
        let (rows, columns): (Vec<Expr>, Vec<Expr>) = (lines(a), lines(b));
        let cells = rows
            .iter()
            .flat_map(|row| columns.iter().map(|column| dot(vec![row.clone(), column.clone()], span)));
        self.assemble(&result, cells.collect(), span)
    }

    fn transpose(&mut self, matrix: Expr, span: Span) -> Result<Expr> {
        let Type::Matrix(scalar, rows, columns) = matrix.ty else {
            return Err(Error::new(span, format!("`transpose` takes a matrix, not a `{}`.", matrix.ty)));
        };
        let ty = Type::Matrix(scalar, columns, rows);
        if ty.is_native_matrix() {
            return Ok(Expr::new(Op::BuiltIn("transpose"), vec![matrix], ty, span));
        }
        let matrix = self.share(matrix);
        self.build(&ty, span, |checker, column| {
            checker.build(&ty.part(0), span, |_, row| Ok(part(&part(&matrix, row), column)))
        })
    }

    fn determinant(&mut self, matrix: Expr, span: Span) -> Result<Expr> {
        match matrix.ty {
            Type::Matrix(_, 1, 1) => self.cast(matrix, &Type::FLOAT),
            Type::Matrix(_, rows, columns) if rows == columns => {
                let matrix = self.convert(matrix, &Type::Matrix(Scalar::Float, rows, rows))?;
                Ok(Expr::new(Op::BuiltIn("determinant"), vec![matrix], Type::FLOAT, span))
            }
            _ => {
                Err(Error::new(span, format!("`determinant` takes a square matrix, not a `{}`.", matrix.ty)))
            }
        }
    }

    /// `function` is WGSL's, or `None` for a compare and exchange.
    fn atomic(
        &mut self,
        name: &str,
        function: Option<&'static str>,
        mut values: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let mut place = values.remove(0);
        if !self.is_in_memory(&place) {
            let message = format!(
                "`{name}` works only on `groupshared` variables, and on elements of `RW` buffers and textures."
            );
            return Err(Error::new(place.span, message));
        }
        let ty = place.ty.clone();
        let is_float = ty == Type::FLOAT && name == "InterlockedExchange";
        if !(is_float || matches!(ty, Type::INT | Type::UINT))
            || (place.is_step() && matches!(place.root().op, Op::Texel(_)))
        {
            return Err(Error::new(
                place.span,
                format!("`{name}` works only on a single `int` or `uint`, and this is a `{ty}`."),
            ));
        }
        self.mark_written(&place)?;
        self.pin_indices(&mut place, values.iter().any(|value| value.has_effects));
        let inputs = if function.is_some() { 1 } else { 2 };
        let target = values.drain(inputs..).next();
        let mut operands = self.as_types(values, &[ty.clone(), ty.clone()])?;
        let original = if is_float {
            let bits = Expr::new(Op::Bitcast, operands, Type::UINT, span);
            let old = Expr::new(Op::Atomic("atomicExchange"), vec![place, bits], Type::UINT, span);
            Expr::new(Op::Bitcast, vec![old], ty, span)
        } else if let Some(function) = function {
            operands.insert(0, place);
            Expr::new(Op::Atomic(function), operands, ty, span)
        } else {
            let [expected, value] = pair_of(operands).map(|operand| self.save(operand));
            let original = self.temporary(ty, None, span);
            self.push(
                StatementKind::CompareExchange(Box::new([place, expected, value, original.clone()])),
                span,
            );
            original
        };
        match target {
            Some(target) => self.store_converted(target, original, span)?,
            None => self.discard(original),
        }
        Ok(Expr::void(span))
    }

    /// Which lanes take part depends on where it stands, so it counts as an effect.
    fn across_wave(&mut self, function: &'static str, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        self.frame.has_effects = true;
        Expr { has_effects: true, ..Expr::new(Op::BuiltIn(function), operands, ty, span) }
    }

    fn wave_function(
        &mut self,
        function: &'static str,
        domain: Domain,
        mut values: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let lane = values.drain(1..).next().map(|lane| self.convert(lane, &Type::UINT)).transpose()?;
        let lane = lane.map(|lane| self.share(lane));
        let values = self.unify(values, domain)?;
        self.by_rows(values, span, &|checker, mut operands| {
            let ty = operands[0].ty.clone();
            operands.extend(lane.clone());
            Ok(checker.across_wave(function, operands, ty, span))
        })
    }

    fn wave_query(&mut self, name: &str, mut values: Vec<Expr>, span: Span) -> Result<Expr> {
        let own_lane = Expr::leaf(Op::Wave("subgroup_invocation_id"), Type::UINT, span);
        match name {
            "WaveGetLaneCount" => return Ok(Expr::leaf(Op::Wave("subgroup_size"), Type::UINT, span)),
            "WaveGetLaneIndex" => return Ok(own_lane),
            "WaveIsFirstLane" => {
                let first =
                    self.across_wave("subgroupBroadcastFirst", vec![own_lane.clone()], Type::UINT, span);
                return self.binary(BinaryOp::Equal, first, own_lane, span);
            }
            "QuadReadLaneAt" => {
                let quad = self.binary(
                    BinaryOp::BitAnd,
                    own_lane,
                    Expr::spread((!3u32).into(), &Type::UINT, span),
                    span,
                )?;
                let lane = self.binary(BinaryOp::Add, quad, values.remove(1), span)?;
                values.push(lane);
                return self.wave_function("subgroupShuffle", Domain::Number, values, span);
            }
            "WaveActiveAllEqual" => {
                let value = self.vectors(values, Domain::Number)?.remove(0);
                let value = self.save(value);
                let first =
                    self.across_wave("subgroupBroadcastFirst", vec![value.clone()], value.ty.clone(), span);
                let same = self.binary(BinaryOp::Equal, first, value, span)?;
                let same = self.save(same);
                return self.build(&same.ty, span, |checker, lane| {
                    Ok(checker.across_wave(
                        "subgroupAll",
                        vec![swizzle(same.clone(), &[lane as u8], span)],
                        Type::BOOL,
                        span,
                    ))
                });
            }
            _ => {}
        }
        let condition = self.convert(values.remove(0), &Type::BOOL)?;
        let (function, operand, ty) = match name {
            "WaveActiveAllTrue" => ("subgroupAll", condition, Type::BOOL),
            "WaveActiveAnyTrue" => ("subgroupAny", condition, Type::BOOL),
            "WaveActiveBallot" => ("subgroupBallot", condition, UINT4),
            "WaveActiveCountBits" => ("subgroupAdd", change_scalar(condition, Scalar::Uint), Type::UINT),
            _ => ("subgroupExclusiveAdd", change_scalar(condition, Scalar::Uint), Type::UINT),
        };
        Ok(self.across_wave(function, vec![operand], ty, span))
    }
}

fn dot(sides: Vec<Expr>, span: Span) -> Expr {
    let op = if sides[0].ty.is_scalar() { Op::Binary(BinaryOp::Multiply) } else { Op::BuiltIn("dot") };
    let ty = sides[0].ty.part(0);
    Expr::new(op, sides, ty, span)
}

/// The arguments are scalars or vectors of one type.
fn lane_function(lowering: &'static Lowering, mut values: Vec<Expr>, span: Span) -> Expr {
    let ty = values[0].ty.clone();
    let function = match lowering {
        Lowering::BuiltIn(function) => *function,
        Lowering::Helper(function, result) => {
            return Expr::new(
                Op::Helper(function),
                values,
                result.map_or(ty.clone(), |scalar| ty.with_scalar(scalar)),
                span,
            );
        }
    };
    let rises = |low: &Expr, high: &Expr| {
        Some(low.value.as_deref()?.iter().zip(high.value.as_deref()?).all(|(low, high)| low < high))
    };
    match (function, &values[..]) {
        ("smoothstep", [low, high, _]) if rises(low, high) != Some(true) => helper(&SMOOTHSTEP, values, span),
        // WGSL refuses or leaves open what happens where the bounds cross.
        ("clamp", [_, low, high]) if rises(low, high) != Some(true) => {
            let high = values.remove(2);
            built_in("min", vec![built_in("max", values, span), high], span)
        }
        ("sign", _) if ty.scalar() == Some(Scalar::Uint) => {
            change_scalar(change_scalar(values.remove(0), Scalar::Bool), Scalar::Int)
        }
        ("sign", _) => change_scalar(built_in(function, values, span), Scalar::Int),
        ("pow", [base, exponent]) if base.value.is_none() => match whole_exponent(exponent) {
            Some(2.0) => helper(&SQUARE, vec![values.remove(0)], span),
            Some(power) => {
                helper(&WHOLE_POWER, vec![values.remove(0), Expr::spread(power, &Type::UINT, span)], span)
            }
            None => built_in(function, values, span),
        },
        _ => built_in(function, values, span),
    }
}

fn whole_exponent(exponent: &Expr) -> Option<f64> {
    let lanes = exponent.value.as_deref()?;
    Some(lanes[0]).filter(|first| {
        first.fract() == 0.0 && (0.0..16.0).contains(first) && lanes.iter().all(|lane| lane == first)
    })
}

//! Proves that a counting loop ends soon, by following its counter.

use crate::syntax::{BinaryOp, DeclId, DeclKind, ExprId, ExprKind, StmtId, StmtKind, Tree, UnaryOp};

/// Bounds the work on constants that are defined in terms of one another.
const MOST_STEPS: u32 = 64;

/// In the order in which one converts to another.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Kind {
    AbstractInt,
    I32,
    U32,
    Float,
}

#[derive(Clone, Copy)]
struct Number(f64, Kind);

/// How often the body of a `for` loop runs at most, if that is sure to be no more than `most`.
pub(super) fn trips(tree: &Tree, statement: StmtId, most: u32) -> Option<u32> {
    let StmtKind::For { initialiser, condition, update, body, .. } = tree[statement].kind else {
        return None;
    };
    let (counter, first) = match tree[initialiser?].kind {
        StmtKind::Declare(decl) => (decl, initial_value(tree, decl, &mut { MOST_STEPS })?),
        StmtKind::Assign { target, op: None, value } => (tree.target(target)?, constant(tree, value)?),
        _ => return None,
    };
    if !is_left_alone(tree, counter, body) {
        return None;
    }
    let kind = initial_value(tree, counter, &mut { MOST_STEPS })?.1;
    let first = Number::new(first.0, if kind == Kind::AbstractInt { Kind::I32 } else { kind })?;
    let (op, step) = step_of(tree, update?, counter)?;
    conjuncts(tree, condition?).into_iter().find_map(|test| {
        let (comparison, bound) = comparison_of(tree, test, counter)?;
        let mut value = first;
        for trips in 0..=most {
            if !holds(comparison, value, bound)? {
                return Some(trips);
            }
            value = value.apply(op, step)?;
        }
        None
    })
}

/// A loop of the form `for (var i = FIRST; i < BOUND; i++)`, whose counter tells how often it has turned.
pub(super) struct Counting {
    pub declaration: StmtId,
    pub counter: DeclId,
    /// The counter's type.
    pub scalar: &'static str,
    pub bound: ExprId,
    /// The test is `<=`.
    pub is_inclusive: bool,
}

/// The counter starts low enough not to wrap within any budget, and testing it has no side effects.
pub(super) fn counting(tree: &Tree, statement: StmtId) -> Option<Counting> {
    let StmtKind::For { initialiser, condition, update, body, .. } = tree[statement].kind else {
        return None;
    };
    let StmtKind::Declare(counter) = tree[initialiser?].kind else { return None };
    let scalar = match initial_value(tree, counter, &mut { MOST_STEPS })? {
        Number(..=1e8, Kind::I32) => "i32",
        Number(..=1e8, Kind::U32) => "u32",
        _ => return None,
    };
    let ExprKind::Binary(op @ (BinaryOp::Less | BinaryOp::LessEqual), left, bound) =
        tree[tree.without_parentheses(condition?)].kind
    else {
        return None;
    };
    let is_pure = tree.exprs_in(tree[bound].span).all(|(id, expr)| {
        !matches!(expr.kind, ExprKind::Call { .. })
            || tree.builtin_call(id).is_some_and(|(name, _)| !name.starts_with("atomic"))
    });
    let is_by_one = matches!(step_of(tree, update?, counter)?, (BinaryOp::Add, Number(1.0, _)));
    (is_pure && is_by_one && is_counter(tree, left, counter) && is_left_alone(tree, counter, body)).then_some(
        Counting {
            declaration: initialiser?,
            counter,
            scalar,
            bound,
            is_inclusive: op == BinaryOp::LessEqual,
        },
    )
}

/// Whether only the loop's header can change the counter.
fn is_left_alone(tree: &Tree, counter: DeclId, body: StmtId) -> bool {
    let is_assigned = tree.stmts_in(tree[body].span).any(|(_, statement)| match statement.kind {
        StmtKind::Assign { target, .. } | StmtKind::Increment { target, .. } => {
            tree.root(target) == Some(counter)
        }
        _ => false,
    });
    let has_pointer = || {
        tree.exprs_in(tree[counter].scope).any(|(id, expr)| {
            matches!(expr.kind, ExprKind::Unary(UnaryOp::AddressOf, _)) && tree.root(id) == Some(counter)
        })
    };
    !tree[counter].is_global && !is_assigned && !has_pointer()
}

fn is_counter(tree: &Tree, expr: ExprId, counter: DeclId) -> bool {
    tree.target(tree.without_parentheses(expr)) == Some(counter)
}

fn step_of(tree: &Tree, update: StmtId, counter: DeclId) -> Option<(BinaryOp, Number)> {
    match tree[update].kind {
        StmtKind::Increment { target, op } if is_counter(tree, target, counter) => {
            Some((op, Number(1.0, Kind::AbstractInt)))
        }
        StmtKind::Assign { target, op, value } if is_counter(tree, target, counter) => {
            match (op, &tree[tree.without_parentheses(value)].kind) {
                (Some(op), _) => Some((op, constant(tree, value)?)),
                (None, &ExprKind::Binary(op, left, right)) if is_counter(tree, left, counter) => {
                    Some((op, constant(tree, right)?))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// The operands of `a && b && c`. The loop ends when any is false.
fn conjuncts(tree: &Tree, condition: ExprId) -> Vec<ExprId> {
    let condition = tree.without_parentheses(condition);
    match tree[condition].kind {
        ExprKind::Binary(BinaryOp::LogicalAnd, left, right) => {
            [conjuncts(tree, left), conjuncts(tree, right)].concat()
        }
        _ => vec![condition],
    }
}

fn comparison_of(tree: &Tree, test: ExprId, counter: DeclId) -> Option<(BinaryOp, Number)> {
    let ExprKind::Binary(op, left, right) = tree[test].kind else { return None };
    is_counter(tree, left, counter).then_some((op, constant(tree, right)?))
}

fn holds(comparison: BinaryOp, Number(value, kind): Number, Number(bound, _): Number) -> Option<bool> {
    match comparison {
        BinaryOp::Less => Some(value < bound),
        BinaryOp::LessEqual => Some(value <= bound),
        BinaryOp::Greater => Some(value > bound),
        BinaryOp::GreaterEqual => Some(value >= bound),
        // A device may round otherwise, and step over the bound.
        BinaryOp::NotEqual if kind != Kind::Float => Some(value != bound),
        _ => None,
    }
}

fn constant(tree: &Tree, expr: ExprId) -> Option<Number> {
    evaluate(tree, expr, &mut { MOST_STEPS })
}

fn evaluate(tree: &Tree, expr: ExprId, steps: &mut u32) -> Option<Number> {
    *steps = steps.checked_sub(1)?;
    match tree[expr].kind {
        ExprKind::Literal => literal(tree.source(expr)),
        ExprKind::Parenthesised(inner) => evaluate(tree, inner, steps),
        ExprKind::Unary(UnaryOp::Negate, operand) => {
            evaluate(tree, operand, steps).and_then(|Number(value, kind)| Number::new(-value, kind))
        }
        ExprKind::Binary(op, left, right) => {
            evaluate(tree, left, steps)?.apply(op, evaluate(tree, right, steps)?)
        }
        ExprKind::Name { decl: Some(decl), .. }
            if matches!(tree[decl].kind, DeclKind::Const | DeclKind::Let) =>
        {
            initial_value(tree, decl, steps)
        }
        ExprKind::Call { callee, ref arguments } if arguments.len() == 1 => {
            Number::new(evaluate(tree, arguments[0], steps)?.0, kind_of(tree, callee)?)
        }
        _ => None,
    }
}

fn initial_value(tree: &Tree, decl: DeclId, steps: &mut u32) -> Option<Number> {
    let value = match tree[decl].initialiser {
        Some(initialiser) => evaluate(tree, initialiser, steps)?,
        None => Number(0.0, Kind::AbstractInt),
    };
    match (tree[decl].ty, value.1) {
        (Some(ty), _) => Number::new(value.0, kind_of(tree, ty)?),
        (None, Kind::AbstractInt) if !matches!(tree[decl].kind, DeclKind::Const) => {
            Number::new(value.0, Kind::I32)
        }
        (None, _) => Some(value),
    }
}

fn kind_of(tree: &Tree, ty: ExprId) -> Option<Kind> {
    match tree.predeclared(tree.without_aliases(ty))?.0 {
        "i32" => Some(Kind::I32),
        "u32" => Some(Kind::U32),
        "f32" => Some(Kind::Float),
        _ => None,
    }
}

fn literal(text: &str) -> Option<Number> {
    let digits = text.trim_end_matches(['u', 'i']);
    let kind = match &text[digits.len()..] {
        "u" => Kind::U32,
        "i" => Kind::I32,
        _ => Kind::AbstractInt,
    };
    let whole = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16));
    match whole {
        Ok(whole) => Number::new(whole.into(), kind),
        Err(_) if text.contains(['.', 'e', 'E', 'f']) => {
            Number::new(text.trim_end_matches('f').parse().ok()?, Kind::Float)
        }
        Err(_) => None,
    }
}

impl Number {
    /// `None` where the value would wrap or overflow.
    fn new(value: f64, kind: Kind) -> Option<Self> {
        let (value, range) = match kind {
            Kind::Float => (f64::from(value as f32), f64::from(f32::MIN)..=f32::MAX.into()),
            Kind::U32 => (value.trunc(), 0.0..=u32::MAX.into()),
            Kind::I32 | Kind::AbstractInt => (value.trunc(), f64::from(i32::MIN)..=i32::MAX.into()),
        };
        range.contains(&value).then_some(Self(value, kind))
    }

    fn apply(self, op: BinaryOp, other: Self) -> Option<Self> {
        let (Self(a, kind), Self(b, other_kind)) = (self, other);
        let power = || (0.0..32.0).contains(&b).then(|| f64::from(1u32 << b as u32));
        let value = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide => a / b,
            BinaryOp::ShiftLeft => return Self::new(a * power()?, kind),
            BinaryOp::ShiftRight => return Self::new((a / power()?).floor(), kind),
            _ => return None,
        };
        Self::new(value, if kind > other_kind { kind } else { other_kind })
    }
}

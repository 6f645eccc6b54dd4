//! Just enough type inference to tell a struct's field from a swizzle, also in half-typed text.

use crate::syntax::{BinaryOp, DeclId, DeclKind, ExprId, ExprKind, Tree};

/// Pointers and atomics have the shape of what they hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Unknown,
    Scalar,
    Vector(u8),
    Matrix {
        columns: u8,
        rows: u8,
    },
    /// Its elements have the shape of that expression.
    Array(ExprId),
    Struct(DeclId),
    /// The result of `frexp`, `modf` or `atomicCompareExchangeWeak`.
    Fields([&'static str; 2]),
}

pub(crate) struct Shapes<'a> {
    tree: &'a Tree<'a>,
    /// For a type expression, the shape of that type.
    table: Vec<Shape>,
}

/// The lanes that a swizzle such as `zyx` or `rg` names.
pub(crate) fn lanes(swizzle: &str) -> Option<Vec<usize>> {
    let lanes =
        |letters: &str| swizzle.chars().map(|letter| letters.find(letter)).collect::<Option<Vec<_>>>();
    lanes("xyzw").or_else(|| lanes("rgba")).filter(|lanes| (1..=4).contains(&lanes.len()))
}

impl<'a> Shapes<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        let mut shapes = Self { tree, table: vec![Shape::Unknown; tree.exprs().len()] };
        for decl in tree.dependency_order().unwrap_or_else(|_| tree.globals.clone()) {
            for (id, expr) in tree.exprs_in(tree[decl].span) {
                shapes.table[id.index()] = shapes.infer(&expr.kind);
            }
        }
        shapes
    }

    pub fn of(&self, expr: ExprId) -> Shape {
        self.table[expr.index()]
    }

    pub fn members(&self, shape: Shape) -> &'a [DeclId] {
        match shape {
            Shape::Struct(decl) if let DeclKind::Struct(members) = &self.tree[decl].kind => members,
            _ => &[],
        }
    }

    pub fn member(&self, base: ExprId, name: &str) -> Option<DeclId> {
        self.members(self.of(base)).iter().copied().find(|&member| self.tree.name(member) == name)
    }

    fn of_decl(&self, id: DeclId) -> Shape {
        match &self.tree[id] {
            decl if matches!(decl.kind, DeclKind::Struct(_)) => Shape::Struct(id),
            decl => decl.ty.or(decl.initialiser).map_or(Shape::Unknown, |expr| self.of(expr)),
        }
    }

    fn infer(&self, expr: &ExprKind) -> Shape {
        match *expr {
            ExprKind::Literal => Shape::Scalar,
            ExprKind::Name { decl: Some(decl), .. } => self.of_decl(decl),
            ExprKind::Name { name, ref template, .. } => self.predeclared(self.tree.slice(name), template),
            ExprKind::Call { callee, ref arguments } => match self.tree.predeclared(callee) {
                Some((name, _)) if self.of(callee) == Shape::Unknown => self.call(name, arguments),
                _ => self.of(callee),
            },
            ExprKind::Parenthesised(inner) | ExprKind::Unary(_, inner) => self.of(inner),
            ExprKind::Binary(op, left, right) => match (op, self.of(left), self.of(right)) {
                (BinaryOp::Multiply, Shape::Matrix { rows, .. }, Shape::Vector(_)) => Shape::Vector(rows),
                (BinaryOp::Multiply, Shape::Vector(_), Shape::Matrix { columns, .. }) => {
                    Shape::Vector(columns)
                }
                (_, Shape::Matrix { rows, .. }, Shape::Matrix { columns, .. }) => {
                    Shape::Matrix { columns, rows }
                }
                (_, Shape::Scalar, shape) | (_, Shape::Unknown, shape @ Shape::Vector(_)) | (_, shape, _) => {
                    shape
                }
            },
            ExprKind::Index { base, .. } => match self.of(base) {
                Shape::Array(element) => self.of(element),
                Shape::Matrix { rows, .. } => Shape::Vector(rows),
                Shape::Vector(_) => Shape::Scalar,
                _ => Shape::Unknown,
            },
            ExprKind::Member { base, name } => match (self.of(base), name.range().len()) {
                (Shape::Vector(_), length @ 2..=4) => Shape::Vector(length as u8),
                (Shape::Vector(_), _) => Shape::Scalar,
                _ => self
                    .member(base, self.tree.slice(name))
                    .map_or(Shape::Unknown, |member| self.of_decl(member)),
            },
            ExprKind::Word | ExprKind::Missing => Shape::Unknown,
        }
    }

    /// A texture has the shape of its size.
    fn predeclared(&self, name: &str, template: &[ExprId]) -> Shape {
        match (name.as_bytes(), template) {
            (b"f32" | b"f16" | b"i32" | b"u32" | b"bool" | b"atomic", _) => Shape::Scalar,
            ([b'v', b'e', b'c', length @ b'2'..=b'4', ..], _) => Shape::Vector(length - b'0'),
            ([b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', ..], _) => {
                Shape::Matrix { columns: columns - b'0', rows: rows - b'0' }
            }
            (b"array", &[element, ..]) => Shape::Array(element),
            (b"ptr", &[_, held, ..]) | (b"bitcast", &[held]) => self.of(held),
            _ if !name.starts_with("texture_") => Shape::Unknown,
            ([.., b'1', b'd'], _) => Shape::Scalar,
            ([.., b'3', b'd'], _) => Shape::Vector(3),
            _ => Shape::Vector(2),
        }
    }

    fn call(&self, name: &str, arguments: &[ExprId]) -> Shape {
        let Some(&first) = arguments.first() else { return Shape::Unknown };
        let begins = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        match (name, self.of(first)) {
            ("array", _) => Shape::Array(first),
            ("frexp", _) => Shape::Fields(["fract", "exp"]),
            ("modf", _) => Shape::Fields(["fract", "whole"]),
            ("atomicCompareExchangeWeak", _) => Shape::Fields(["old_value", "exchanged"]),
            ("transpose", Shape::Matrix { columns, rows }) => Shape::Matrix { columns: rows, rows: columns },
            ("length" | "distance" | "determinant" | "all" | "any" | "arrayLength", _) => Shape::Scalar,
            _ if begins(&["dot", "pack", "textureNum"]) => Shape::Scalar,
            _ if begins(&["unpack2"]) => Shape::Vector(2),
            _ if begins(&["unpack4", "textureLoad", "textureSample", "textureGather", "subgroupBallot"]) => {
                Shape::Vector(4)
            }
            (_, shape) => shape,
        }
    }
}

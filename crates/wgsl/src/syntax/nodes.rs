//! The nodes of a syntax tree.

use threadlens_plan::Span;

use super::{DeclId, ExprId, StmtId};

/// `enable`, `requires` or `diagnostic`.
#[derive(Clone, Debug)]
pub struct Directive {
    /// With its semicolon.
    pub span: Span,
    pub keyword: Span,
    /// The extensions, or the severity and the rule.
    pub words: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    /// From `@` to the closing parenthesis.
    pub span: Span,
    pub name: Span,
    pub arguments: Vec<ExprId>,
}

#[derive(Clone, Debug)]
pub struct Decl {
    pub kind: DeclKind,
    /// From the first attribute on. At module scope it includes the semicolon.
    pub span: Span,
    /// Empty where there is none.
    pub name: Span,
    pub attributes: Vec<Attribute>,
    /// The type that is written: a function's result, or what an alias stands for.
    pub ty: Option<ExprId>,
    pub initialiser: Option<ExprId>,
    /// Where the name can be used. Empty for a member.
    pub scope: Span,
    pub is_global: bool,
    /// A `let` whose value is a pointer.
    pub(super) holds_address: bool,
}

#[derive(Clone, Debug)]
pub enum DeclKind {
    Var {
        /// The address space and access mode, where they are written.
        template: Vec<ExprId>,
    },
    Let,
    Const,
    Override,
    Parameter,
    Alias,
    Struct(Vec<DeclId>),
    Member,
    Function(Function),
    /// `const_assert`, whose condition is the initialiser.
    Assertion,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub parameters: Vec<DeclId>,
    /// The parameter list with its parentheses.
    pub parentheses: Span,
    pub result_attributes: Vec<Attribute>,
    /// A block.
    pub body: StmtId,
}

impl Decl {
    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            DeclKind::Function(function) => Some(function),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// From the first attribute to the semicolon or closing brace. The statements in a `for` header
    /// have no semicolon, and a block's span is exactly its braces.
    pub span: Span,
    pub attributes: Vec<Attribute>,
}

/// Every `body` and `then` is a [`StmtKind::Block`].
#[derive(Clone, Debug)]
pub enum StmtKind {
    Block(Vec<StmtId>),
    Declare(DeclId),
    /// `target = value`, or with an operator `target += value`.
    Assign {
        target: ExprId,
        op: Option<BinaryOp>,
        value: ExprId,
    },
    /// `_ = value`
    Phony(ExprId),
    /// `target++` with [`BinaryOp::Add`], `target--` with [`BinaryOp::Subtract`].
    Increment {
        target: ExprId,
        op: BinaryOp,
    },
    Call(ExprId),
    If {
        condition: ExprId,
        then: StmtId,
        /// A block, or the next `if` of a chain.
        otherwise: Option<StmtId>,
    },
    Switch {
        selector: ExprId,
        cases: Vec<Case>,
    },
    /// A `continuing` is the last statement of the body.
    Loop {
        body: StmtId,
    },
    Continuing {
        body: StmtId,
    },
    For {
        /// The header with its parentheses.
        header: Span,
        initialiser: Option<StmtId>,
        condition: Option<ExprId>,
        update: Option<StmtId>,
        body: StmtId,
    },
    While {
        condition: ExprId,
        body: StmtId,
    },
    Break,
    BreakIf(ExprId),
    Continue,
    Return(Option<ExprId>),
    Discard,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// `None` is `default`.
    pub selectors: Vec<Option<ExprId>>,
    pub body: StmtId,
}

/// Types are expressions too, as in WGSL's grammar.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A number, `true` or `false`.
    Literal,
    Name {
        name: Span,
        template: Vec<ExprId>,
        /// `None` where it names nothing of the user's.
        decl: Option<DeclId>,
    },
    /// A name that only its attribute gives a meaning, as in `@builtin(…)`.
    Word,
    Call {
        /// A [`ExprKind::Name`].
        callee: ExprId,
        arguments: Vec<ExprId>,
    },
    Parenthesised(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Index {
        base: ExprId,
        index: ExprId,
    },
    /// A field or a swizzle. The name is empty where it has yet to be typed.
    Member {
        base: ExprId,
        name: Span,
    },
    /// Stands in for what a syntax error left out.
    Missing,
}

impl ExprKind {
    /// The direct operands, in the order of the text.
    pub fn children(&self) -> impl Iterator<Item = ExprId> {
        let (first, second, rest): (_, _, &[ExprId]) = match self {
            Self::Literal | Self::Word | Self::Missing => (None, None, &[]),
            Self::Name { template, .. } => (None, None, template),
            Self::Call { callee, arguments } => (Some(*callee), None, arguments),
            Self::Parenthesised(base) | Self::Unary(_, base) | Self::Member { base, .. } => {
                (Some(*base), None, &[])
            }
            Self::Binary(_, base, index) | Self::Index { base, index } => (Some(*base), Some(*index), &[]),
        };
        first.into_iter().chain(second).chain(rest.iter().copied())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
    Complement,
    AddressOf,
    Dereference,
}

macro_rules! operators {
    ($($variant:ident $symbol:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOp { $($variant,)* }

        impl BinaryOp {
            pub fn symbol(self) -> &'static str {
                match self { $(Self::$variant => $symbol,)* }
            }

            pub fn from_symbol(symbol: &str) -> Option<Self> {
                match symbol { $($symbol => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

operators! {
    Add "+", Subtract "-", Multiply "*", Divide "/", Remainder "%",
    ShiftLeft "<<", ShiftRight ">>", And "&", Or "|", Xor "^", LogicalAnd "&&", LogicalOr "||",
    Less "<", LessEqual "<=", Greater ">", GreaterEqual ">=", Equal "==", NotEqual "!=",
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual)
    }

    pub fn short_circuits(self) -> bool {
        matches!(self, Self::LogicalAnd | Self::LogicalOr)
    }
}

/// A built-in function that threads must call together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Barrier,
    Subgroup,
}

impl Collective {
    pub fn of(function: &str) -> Option<Self> {
        match function {
            "workgroupBarrier" | "storageBarrier" | "textureBarrier" | "workgroupUniformLoad" => {
                Some(Self::Barrier)
            }
            _ if function.starts_with("subgroup") => Some(Self::Subgroup),
            _ => (function.starts_with("quadSwap") || function == "quadBroadcast").then_some(Self::Subgroup),
        }
    }
}

//! The syntax tree. Names that are declared in a namespace or a struct are qualified, as `Outer::name`.

use threadlens_plan::Span;

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Debug)]
pub enum Item<'a> {
    Variable(Variable<'a>),
    Function(Function<'a>),
    Struct(Name<'a>, Vec<Variable<'a>>),
    Typedef(Variable<'a>),
    ConstantBuffer(Name<'a>, Vec<Variable<'a>>),
}

#[derive(Clone, Debug)]
pub struct TypeName<'a> {
    /// Such as `static`, `inout` or `unorm`.
    pub modifiers: Vec<&'a str>,
    pub name: Name<'a>,
    pub element: Option<Box<TypeName<'a>>>,
    /// The numbers in `vector<float, 3>` or `matrix<float, 3, 3>`.
    pub sizes: Vec<Expr<'a>>,
}

impl TypeName<'_> {
    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    pub fn spell(&self) -> String {
        let sizes = self.sizes.iter().map(|size| match size.kind {
            ExprKind::Number { text, .. } | ExprKind::Name(text) => format!(", {text}"),
            _ => ", …".to_owned(),
        });
        match &self.element {
            Some(element) => format!("{}<{}{}>", self.name.text, element.spell(), sizes.collect::<String>()),
            None => self.name.text.to_owned(),
        }
    }
}

#[derive(Debug)]
pub struct Variable<'a> {
    pub ty: TypeName<'a>,
    pub name: Name<'a>,
    /// Outermost first. `None` is `[]`.
    pub lengths: Vec<Option<Expr<'a>>>,
    pub semantic: Option<Name<'a>>,
    pub initialiser: Option<Expr<'a>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Attribute<'a> {
    pub name: Name<'a>,
    pub arguments: Vec<Expr<'a>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Function<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub result: TypeName<'a>,
    pub name: Name<'a>,
    pub parameters: Vec<Variable<'a>>,
    /// Of the result.
    pub semantic: Option<Name<'a>>,
    /// `None` for a prototype.
    pub body: Option<Vec<Statement<'a>>>,
    pub span: Span,
}

impl<'a> Function<'a> {
    pub fn attribute(&self, name: &str) -> Option<&Attribute<'a>> {
        self.attributes.iter().find(|attribute| attribute.name.text.eq_ignore_ascii_case(name))
    }
}

#[derive(Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind<'a> {
    Declare(Vec<Item<'a>>),
    Expr(Expr<'a>),
    Block(Vec<Statement<'a>>),
    /// The branches of an `if` and its `else if`s, and the last `else`.
    If(Vec<(Expr<'a>, Statement<'a>)>, Option<Box<Statement<'a>>>),
    Loop(Box<Loop<'a>>),
    Switch(Expr<'a>, Vec<Case<'a>>),
    Return(Option<Expr<'a>>),
    Break,
    Continue,
    Discard,
}

#[derive(Debug)]
pub struct Loop<'a> {
    pub start: Option<Statement<'a>>,
    pub condition: Option<Expr<'a>>,
    pub step: Option<Expr<'a>>,
    pub body: Statement<'a>,
    /// A `do` loop.
    pub tests_last: bool,
}

#[derive(Debug)]
pub struct Case<'a> {
    /// `None` is `default`.
    pub labels: Vec<Option<Expr<'a>>>,
    pub body: Vec<Statement<'a>>,
}

#[derive(Clone, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    /// The length of the longest path to a leaf.
    pub height: u16,
}

#[derive(Clone, Debug)]
pub enum ExprKind<'a> {
    /// `origin` is where the digits are, which may be in a macro.
    Number {
        text: &'a str,
        origin: Span,
    },
    /// With its quotes.
    Text(&'a str),
    Name(&'a str),
    Unary(UnaryOp, Box<Expr<'a>>),
    /// `++` or `--`.
    Step {
        op: BinaryOp,
        is_prefix: bool,
        target: Box<Expr<'a>>,
    },
    Binary(BinaryOp, Box<[Expr<'a>; 2]>),
    Assign(Option<BinaryOp>, Box<[Expr<'a>; 2]>),
    Conditional(Box<[Expr<'a>; 3]>),
    Comma(Box<[Expr<'a>; 2]>),
    Cast(Box<TypeName<'a>>, Vec<Option<Expr<'a>>>, Box<Expr<'a>>),
    Construct(Box<TypeName<'a>>, Vec<Expr<'a>>),
    Call(Name<'a>, Vec<Expr<'a>>),
    Method(Box<MethodCall<'a>>),
    Member(Box<Expr<'a>>, Name<'a>),
    Index(Box<[Expr<'a>; 2]>),
    /// An initialiser in braces.
    List(Vec<Expr<'a>>),
}

#[derive(Clone, Debug)]
pub struct MethodCall<'a> {
    pub object: Expr<'a>,
    pub name: Name<'a>,
    /// The `T` of `Load<T>`.
    pub template: Option<TypeName<'a>>,
    pub arguments: Vec<Expr<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
}

macro_rules! binary_ops {
    ($($variant:ident $symbol:literal $precedence:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum BinaryOp { $($variant,)* }

        impl BinaryOp {
            pub fn from_symbol(symbol: &str) -> Option<Self> {
                match symbol { $($symbol => Some(Self::$variant),)* _ => None }
            }

            /// The same in HLSL and WGSL.
            pub fn symbol(self) -> &'static str {
                match self { $(Self::$variant => $symbol,)* }
            }

            /// Higher binds tighter.
            pub fn precedence(self) -> u8 {
                match self { $(Self::$variant => $precedence,)* }
            }
        }
    };
}

binary_ops! {
    Or "||" 1, And "&&" 2, BitOr "|" 3, BitXor "^" 4, BitAnd "&" 5, Equal "==" 6, NotEqual "!=" 6,
    Less "<" 7, LessEqual "<=" 7, Greater ">" 7, GreaterEqual ">=" 7, ShiftLeft "<<" 8, ShiftRight ">>" 8,
    Add "+" 9, Subtract "-" 9, Multiply "*" 10, Divide "/" 10, Remainder "%" 10,
}

impl BinaryOp {
    pub fn is_logical(self) -> bool {
        self.precedence() <= 2
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self.precedence(), 3..=5)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self.precedence(), 6 | 7)
    }

    pub fn is_shift(self) -> bool {
        self.precedence() == 8
    }

    pub fn is_arithmetic(self) -> bool {
        self.precedence() >= 9
    }

    /// The exact result for operands of up to 64 bits, or `None` for a division by zero.
    pub fn on_integers(self, a: i128, b: i128) -> Option<i128> {
        Some(match self {
            Self::Or => (a != 0 || b != 0).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::BitAnd => a & b,
            Self::ShiftLeft => a << (b & 63),
            Self::ShiftRight => a >> (b & 63),
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            _ => self.compare(a, b).into(),
        })
    }

    pub fn compare<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Less => a < b,
            Self::LessEqual => a <= b,
            Self::Greater => a > b,
            Self::GreaterEqual => a >= b,
            Self::NotEqual => a != b,
            _ => a == b,
        }
    }
}

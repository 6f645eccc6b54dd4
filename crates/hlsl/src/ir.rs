//! The checked program. It has WGSL's shape: conversions are explicit, assignments are statements, and
//! an expression changes nothing except through a call or an atomic. How values lie in memory is
//! left to the writer.

use std::rc::Rc;

use threadlens_plan::{GroupSize, Span};

use crate::ast::{BinaryOp, UnaryOp};
use crate::types::{Struct, Type};

pub type GlobalId = usize;
pub type LocalId = usize;
pub type FunctionId = usize;

/// The scalars of a constant, in order. An `f64` holds every kind exactly.
pub type Value = Rc<[f64]>;

/// What all kernels share. Where their macros make no difference they have one copy of a thing.
#[derive(Debug, Default)]
pub struct Module {
    pub structs: Vec<Rc<Struct>>,
    pub globals: Vec<Global>,
    /// Each comes after those that it calls.
    pub functions: Vec<Function>,
    pub kernels: Vec<Kernel>,
    pub payloads: Vec<Payload>,
    pub mesh_shaders: Vec<MeshShader>,
    pub pixel_shaders: Vec<FunctionId>,
}

/// What `DispatchMesh` hands on.
#[derive(Clone, Copy, Debug)]
pub struct Payload {
    pub variable: GlobalId,
    /// Holds the counts of mesh groups until the entry point returns them.
    pub groups: GlobalId,
}

/// What a kernel with `[outputtopology]` has beside its function.
#[derive(Debug)]
pub struct MeshShader {
    /// The function's name.
    pub span: Span,
    /// Holds all its outputs.
    pub variable: GlobalId,
    pub payload: Option<GlobalId>,
    pub outputs: Rc<Struct>,
    pub vertex: Rc<Struct>,
    /// The indices are its last field.
    pub primitive: Rc<Struct>,
}

#[derive(Debug, PartialEq)]
pub struct Global {
    /// Its name's. Empty where a stand-in declares it.
    pub span: Span,
    pub name: String,
    /// Without array lengths.
    pub type_name: String,
    pub ty: Type,
    pub kind: GlobalKind,
}

#[derive(Debug, PartialEq)]
pub enum GlobalKind {
    /// `block` is its `cbuffer`, if it has one.
    Uniform {
        block: Option<String>,
        default: Option<Value>,
    },
    /// `digits` are those of the literal that it is, or that it names.
    Constant {
        value: Expr,
        digits: Option<Span>,
    },
    /// One for each thread. The function gives its first value.
    Static {
        initialiser: Option<FunctionId>,
        is_const: bool,
    },
    Shared,
    /// `element_name` is as the user spelled it, and `normalised` is `unorm` or `snorm`.
    Resource {
        element_name: String,
        normalised: Option<&'static str>,
        is_row_major: bool,
    },
}

#[derive(Debug)]
pub struct Kernel {
    pub name: String,
    pub function: FunctionId,
    pub group_size: GroupSize,
}

#[derive(Debug, PartialEq)]
pub struct Function {
    pub name_span: Span,
    pub span: Span,
    pub name: String,
    pub result: Type,
    pub parameters: Vec<LocalId>,
    pub locals: Vec<Local>,
    pub body: Vec<Statement>,
    /// It writes to something other than its locals, or works with other threads.
    pub has_effects: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Local {
    pub name: String,
    pub span: Span,
    /// Without array lengths. `None` for a variable that the user did not declare.
    pub type_name: Option<String>,
    pub ty: Type,
    pub value: Option<Value>,
    pub is_const: bool,
    /// After its declaration.
    pub is_assigned: bool,
    /// An `out` or `inout` parameter.
    pub is_pointer: bool,
    /// A `for` loop declares it, and code after the loop uses it.
    pub outlives_loop: bool,
    /// The WGSL built-in that a kernel's parameter receives.
    pub built_in: Option<&'static str>,
    /// The WGSL attributes of a pixel shader's input.
    pub attributes: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Declare(LocalId, Option<Expr>),
    /// The target has no effects and no swizzle of several lanes, so it can be written out repeatedly.
    Assign(Expr, Expr),
    Evaluate(Expr),
    Block(Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Loop(Box<Loop>),
    Switch(Expr, Vec<Case>),
    Return(Option<Expr>),
    Break,
    Continue,
    Discard,
    Barrier(Barrier),
    /// The place, what it is compared with, the new value, and the variable that receives the old one.
    CompareExchange(Box<[Expr; 4]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Barrier {
    pub group: bool,
    pub device: bool,
    pub waits: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub start: Vec<Statement>,
    /// What has to run before each test of the condition.
    pub prelude: Vec<Statement>,
    pub condition: Expr,
    pub body: Vec<Statement>,
    pub step: Vec<Statement>,
    pub tests_last: bool,
}

/// It falls through to the next unless its body leaves.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<f64>>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub operands: Vec<Expr>,
    pub ty: Type,
    pub span: Span,
    /// Always finite.
    pub value: Option<Value>,
    pub has_effects: bool,
    /// It indexes, loads or calls, so it may be wrong or slow to evaluate where the user did not ask.
    pub is_risky: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    /// Its `value`, written out.
    Literal,
    Zero,
    Local(LocalId),
    Global(GlobalId),
    /// The hidden counter of a buffer.
    Counter(GlobalId),
    /// The sampler within a `sampler2D`.
    SamplerOf(GlobalId),
    /// The operands are those of `textureLoad`, without the texture.
    Texel(GlobalId),
    /// The width, height and depth of a level, or those that it has. The level is optional.
    Extent(GlobalId),
    Layers(GlobalId),
    /// A WGSL built-in value about the subgroup.
    Wave(&'static str),
    Field(u32),
    Index,
    /// As many lanes as the type has.
    Swizzle([u8; 4]),
    Unary(UnaryOp),
    /// As in WGSL: arithmetic may mix a scalar and a vector, and `*` of matrices is their product.
    Binary(BinaryOp),
    /// WGSL's constructors, which also convert and spread a single operand.
    Construct,
    Bitcast,
    BuiltIn(&'static str),
    /// A WGSL atomic function, on the place that is the first operand.
    Atomic(&'static str),
    Helper(&'static Helper),
    Call(FunctionId),
    AddressOf,
}

/// A function that the writer adds where WGSL has no built-in, once for each list of types.
#[derive(Debug, PartialEq)]
pub struct Helper {
    pub name: &'static str,
    /// The parameters are `a`, `b` and `c`. `$R` is the result's type, `$T` that of `a`, and `$U` is
    /// like `$T` but of `u32`.
    pub body: &'static str,
}

impl Expr {
    /// The variable, texel or counter that a chain of fields, indices and swizzles starts from.
    pub fn root(&self) -> &Expr {
        let mut expr = self;
        while expr.is_step() {
            expr = &expr.operands[0];
        }
        expr
    }

    pub fn is_step(&self) -> bool {
        matches!(self.op, Op::Field(_) | Op::Index | Op::Swizzle(_))
    }

    /// The global that it is, or is a part of.
    pub fn global(&self) -> Option<GlobalId> {
        match self.root().op {
            Op::Global(global) | Op::Texel(global) => Some(global),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        self.value.as_ref().filter(|_| self.ty.is_scalar()).map(|value| value[0])
    }
}

/// Whether control cannot reach the end of these statements.
pub fn leaves(statements: &[Statement]) -> bool {
    statements.last().is_some_and(|last| match &last.kind {
        StatementKind::Return(_) | StatementKind::Break | StatementKind::Continue => true,
        StatementKind::Block(inner) => leaves(inner),
        StatementKind::If(_, accepted, rejected) => leaves(accepted) && leaves(rejected),
        _ => false,
    })
}

//! Errors from naga's validator.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::front::Typifier;
use naga::proc::{ResolveContext, TypeResolution};
use naga::valid::{
    CallError, ComposeError, EntryPointError, ExpressionError, FunctionError, GlobalVariableError,
    LiteralError, LocalVariableError, ValidationError, VaryingError, WidthError,
};
use naga::{Expression, Function, Handle, Module, TypeInner, WithSpan};
use threadlens_plan::{Finding, Span, counted};

use super::{immutable, mixed_kinds, sentence, within};
use crate::syntax::{ExprKind, StmtKind, Tree};

pub(crate) fn of_validation(error: &WithSpan<ValidationError>, module: &Module, tree: &Tree) -> Finding {
    let innermost = error.spans().filter_map(|(span, _)| within(tree, *span)).last();
    let place = |function| Place { module, tree, function, error };
    let entry =
        |name: &str| module.entry_points.iter().find(|entry| entry.name == name).map(|entry| &entry.function);
    let (explained, name) = match error.as_inner() {
        ValidationError::Function { handle, name, source } => {
            (place(&module.functions[*handle]).function(source), name.as_str())
        }
        ValidationError::EntryPoint { name, source, .. } => {
            (entry(name).and_then(|function| place(function).entry_point(source)), name.as_str())
        }
        ValidationError::GlobalVariable { name, source, .. } => (variable(name, source), name.as_str()),
        _ => (None, ""),
    };
    let mut finding = explained.unwrap_or_else(|| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
        Finding::compile_error(sentence(&causes.last().map(ToString::to_string).unwrap_or_default()))
    });
    if finding.spans.is_empty() {
        let declaration = tree.global(name).map(|decl| &tree[decl]);
        let is_whole = |span: &Span| declaration.is_some_and(|decl| span.contains(decl.name));
        finding.spans.extend(innermost.filter(|span| !is_whole(span)).or(declaration.map(|decl| decl.name)));
    }
    finding
}

fn variable(name: &str, error: &GlobalVariableError) -> Option<Finding> {
    let problem = match error {
        GlobalVariableError::InvalidBinding => {
            "needs `@group` and `@binding` if it is a buffer, texture or sampler, and otherwise cannot have them"
        }
        GlobalVariableError::MissingTypeFlags { .. } | GlobalVariableError::InvalidType(_) => {
            "has a type that its address space cannot hold. Buffers hold no `bool`, only storage buffers hold \
             an array with no length, and atomics need storage or workgroup memory"
        }
        GlobalVariableError::InitializerNotAllowed(_) => "cannot have an initial value in its address space",
        GlobalVariableError::UnsupportedCapability(_) => "needs a feature that Threadlens does not have",
        _ => return None,
    };
    Some(Finding::compile_error(format!("`{name}` {problem}.")))
}

/// The function in which validation failed.
struct Place<'a> {
    module: &'a Module,
    tree: &'a Tree<'a>,
    function: &'a Function,
    error: &'a WithSpan<ValidationError>,
}

impl Place<'_> {
    fn spell(&self, ty: &TypeInner) -> String {
        match ty {
            TypeInner::Struct { .. } => "a struct".to_owned(),
            _ => format!(
                "`{}`",
                self.module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty.clone()))
            ),
        }
    }

    fn type_of(&self, expression: Handle<Expression>) -> Option<String> {
        let Function { local_variables, arguments, expressions, .. } = self.function;
        let mut typifier = Typifier::new();
        typifier
            .grow(
                expression,
                expressions,
                &ResolveContext::with_locals(self.module, local_variables, arguments),
            )
            .ok()?;
        Some(match typifier.get(expression, &self.module.types) {
            TypeInner::Pointer { base, .. } => self.named(*base),
            &TypeInner::ValuePointer { size: None, scalar, .. } => self.spell(&TypeInner::Scalar(scalar)),
            _ => format!("`{}`", self.module.to_ctx().type_resolution_to_string(&typifier[expression])),
        })
    }

    fn named(&self, ty: Handle<naga::Type>) -> String {
        format!("`{}`", self.module.to_ctx().type_to_string(ty))
    }

    /// The innermost of the statement and the expression that naga blames. An expression elsewhere is
    /// the initialiser of a `let` that the statement uses.
    fn blamed(&self) -> Option<Span> {
        let spans = self.error.spans().filter_map(|(span, _)| within(self.tree, *span));
        spans.reduce(|outer, inner| if outer.contains(inner) { inner } else { outer })
    }

    /// The smallest statement around what naga blames.
    fn statement(&self) -> Option<&StmtKind> {
        let blamed = self.blamed()?;
        self.tree
            .stmts()
            .find(|(_, statement)| statement.span.contains(blamed))
            .map(|(_, statement)| &statement.kind)
    }

    fn entry_point(&self, error: &EntryPointError) -> Option<Finding> {
        let message = match error {
            EntryPointError::Function(error) => return self.function(error),
            EntryPointError::OutOfRangeWorkgroupSize => {
                let entry = self.tree.global(self.function.name.as_ref()?)?;
                let attribute = self.tree.attribute(&self.tree[entry].attributes, "workgroup_size")?;
                return Some(
                    Finding::compile_error("Each side of a workgroup must be from 1 to 16,384.")
                        .at(attribute.span),
                );
            }
            EntryPointError::ForbiddenStageOperations => {
                "This entry point uses something that belongs to another shader stage. Compute shaders have no \
                 derivatives, `discard` or `textureSample`: use `textureSampleLevel`."
            }
            EntryPointError::InvalidGlobalUsage(variable, _) => {
                let name = self.module.global_variables[*variable].name.as_ref()?;
                let message = format!(
                    "The code reads or writes `{name}` in a way that its access mode does not allow."
                );
                return Some(Finding::compile_error(message).at(self.tree[self.tree.global(name)?].name));
            }
            EntryPointError::BindingCollision(_) => {
                "Two resources of one entry point have the same group and binding."
            }
            EntryPointError::Argument(index, error) => {
                let entry = self.tree.global(self.function.name.as_ref()?)?;
                let parameter = *self.tree[entry].function()?.parameters.get(*index as usize)?;
                let message = match error {
                    VaryingError::InvalidBuiltInType(..) => {
                        "This built-in value has another type: IDs and counts of groups are `vec3u`, and indices `u32`."
                    }
                    VaryingError::MissingBinding | VaryingError::MemberMissingBinding(_) => {
                        "Each parameter of a compute entry point needs `@builtin(…)`."
                    }
                    VaryingError::InvalidBuiltInStage(_) => {
                        "This built-in value belongs to another shader stage."
                    }
                    _ => &sentence(&error.to_string()),
                };
                return Some(Finding::compile_error(message).at(self.tree[parameter].span));
            }
            _ => return None,
        };
        Some(Finding::compile_error(message))
    }

    fn function(&self, error: &FunctionError) -> Option<Finding> {
        let message = match error {
            FunctionError::Expression {
                source: ExpressionError::Literal(LiteralError::Width(WidthError::Abstract)),
                ..
            } => {
                return mixed_kinds(self.tree, self.blamed()?);
            }
            FunctionError::Expression { source, .. } | FunctionError::InvalidImageStore(source) => {
                self.expression(source)?
            }
            FunctionError::InvalidStoreTypes { pointer, value } => {
                format!("This assigns {} to {}.", self.type_of(*value)?, self.type_of(*pointer)?)
            }
            FunctionError::InvalidStorePointer(_) => {
                let (StmtKind::Assign { target, .. } | StmtKind::Increment { target, .. }) =
                    self.statement()?
                else {
                    return None;
                };
                return immutable(self.tree, self.tree[*target].span);
            }
            FunctionError::InvalidStoreValue { actual_ty, expected_ty, .. } => {
                format!("This texture stores {}, not {}.", self.spell(expected_ty), self.spell(actual_ty))
            }
            FunctionError::InvalidIfType(condition) => {
                format!("A condition must be a `bool`, not {}.", self.type_of(*condition)?)
            }
            FunctionError::InvalidReturnType { expression, expected_ty } => {
                let expected = expected_ty.map_or("nothing".to_owned(), |ty| self.named(ty));
                let Some(value) = expression else {
                    return Some(Finding::compile_error(format!(
                        "This function must return {expected} on every path."
                    )));
                };
                format!("This function returns {expected}, not {}.", self.type_of(*value)?)
            }
            FunctionError::InvalidCall { function, error } => {
                let callee = self.module.functions[*function].name.as_ref()?;
                match *error {
                    CallError::ArgumentCount { required, seen } => {
                        format!("`{callee}` takes {}, not {seen}.", counted(required as u64, "argument"))
                    }
                    CallError::ArgumentType { index, required, seen_expression } => format!(
                        "Argument {} of `{callee}` must be {}, not {}.",
                        index + 1,
                        self.named(required),
                        self.type_of(seen_expression)?
                    ),
                    _ => return None,
                }
            }
            FunctionError::LocalVariable { name, source: LocalVariableError::InvalidType(ty), .. } => {
                format!("`{name}` is local, so it cannot hold {}.", self.named(*ty))
            }
            _ => return None,
        };
        let is_declaration =
            |span: &Span| self.tree.globals.iter().any(|&decl| span.contains(self.tree[decl].name));
        Some(Finding::compile_error(message).at(self.blamed().filter(|span| !is_declaration(span))))
    }

    fn expression(&self, error: &ExpressionError) -> Option<String> {
        Some(match error {
            ExpressionError::InvalidBinaryOperandTypes { lhs_type, rhs_type, .. } => {
                let operator =
                    match self.tree.exprs_in(self.blamed()?).next_back().map(|(_, expr)| &expr.kind) {
                        Some(ExprKind::Binary(op, ..)) => format!("`{}`", op.symbol()),
                        _ => "This operator".to_owned(),
                    };
                let (left, right) = (self.spell(lhs_type), self.spell(rhs_type));
                let advice = if left == right { "" } else { " Convert one of them." };
                format!("{operator} cannot combine {left} with {right}.{advice}")
            }
            ExpressionError::InvalidUnaryOperandType(_, operand) => {
                format!("This operator does not work on {}.", self.type_of(*operand)?)
            }
            ExpressionError::InvalidIndexType(index) => {
                format!("An index must be an `i32` or a `u32`, not {}.", self.type_of(*index)?)
            }
            ExpressionError::IndexOutOfBounds(base, index) => {
                format!("Index {index} is past the end of {}.", self.type_of(*base)?)
            }
            ExpressionError::InvalidImageCoordinateType(dimension, coordinate) => format!(
                "This texture takes {}, as integers to load or store and as floats to sample, not {}.",
                counted((*dimension as u32 + 1).min(3), "coordinate"),
                self.type_of(*coordinate)?
            ),
            ExpressionError::InvalidImageClass(_) => {
                "This texture's type or access mode does not allow that.".to_owned()
            }
            ExpressionError::SelectConditionNotABool { actual } => {
                format!("The last argument of `select` must be a `bool`, not {}.", self.spell(actual))
            }
            ExpressionError::Compose(ComposeError::ComponentCount { given, expected }) => {
                format!("This needs {}, not {given}.", counted(*expected, "component"))
            }
            ExpressionError::Compose(ComposeError::ComponentType { index }) => {
                format!("Argument {} has the wrong type. Convert it, as in `f32(…)`.", index + 1)
            }
            _ => return None,
        })
    }
}

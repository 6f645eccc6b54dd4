//! From naga's IR to the scalar IR: calls are inlined, and vectors, matrices, structs and arrays become
//! their scalars, in order.

mod calls;
mod expression;
mod math;
mod operators;
mod packing;
mod pointer;
mod probes;
mod sampling;
mod statement;
mod subgroup;
mod texture;
mod types;
mod wraps;

use std::rc::Rc;

use naga::valid::FunctionInfo;
use naga::{AddressSpace, BuiltIn, Expression, FastHashMap, Function, GlobalVariable, Handle, TypeInner};
use threadlens_plan::{EntryPoint, Finding, NoteKind, Plan, ResourceId, Span};

use self::pointer::{Pointer, Root};
use self::types::Types;
use crate::builder::Builder;
use crate::ir::{Input, Ir, LocalId, Memory, Op, Value};
use crate::machine::AluOp::*;
use crate::{Code, DebugInfo, Probes, SharedVariable, SiteId, VariableKind, stops};

/// These bound the time, the memory and the stack that lowering can take.
const MOST_NODES: usize = 1 << 20;
const MOST_DEPTH: u32 = 300;

pub type Refusal = Box<Finding>;
type Result<T> = std::result::Result<T, Refusal>;
type Values = Rc<[Value]>;
type Expr = Handle<Expression>;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// It has no overrides left.
    pub code: Code<'a>,
    pub plan: &'a Plan,
    pub entry: &'a EntryPoint,
    pub probes: Probes,
    /// A batch may hold several groups.
    pub may_pack: bool,
}

#[derive(Default)]
pub struct KernelIr {
    pub ir: Ir,
    pub tables: Vec<u8>,
    pub shared_bytes: u32,
    pub info: DebugInfo,
    /// By variable.
    pub kept: Vec<Kept>,
}

/// Where the debugger finds a variable.
#[derive(Clone, Copy)]
pub struct Kept {
    pub value: LocalId,
    pub is_declared: LocalId,
}

/// What an expression stands for.
#[derive(Clone)]
enum Item {
    Values(Values),
    Pointer(Pointer),
    /// A texture or a sampler.
    Resource(ResourceId),
}

struct Translator<'a> {
    request: Request<'a>,
    module: &'a naga::Module,
    types: Types<'a>,
    b: Builder,
    out: KernelIr,
    frame: Frame<'a>,
    globals: FastHashMap<Handle<GlobalVariable>, Item>,
    constants: FastHashMap<Expr, Values>,
    table_offsets: FastHashMap<Values, u32>,
    /// By function and declaration, so that all inlined copies of a variable are one to the debugger.
    kept: FastHashMap<(Rc<str>, VariableKey), Kept>,
    /// By local: the one that holds its [`wraps`] marks.
    shadows: FastHashMap<LocalId, LocalId>,
    /// The barriers that make no thread wait, by their places in the sketch.
    fences: Vec<Span>,
    /// The statement or expression at hand.
    span: naga::Span,
    depth: u32,
    statements: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum VariableKey {
    Global(usize),
    Local(usize),
    Named(usize),
}

/// One inlined copy of a function.
struct Frame<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    name: Rc<str>,
    caller: Option<SiteId>,
    items: Vec<Option<Item>>,
    arguments: Vec<Item>,
    marks: FastHashMap<Expr, Values>,
    locals: Vec<Pointer>,
    /// The blocks that `return`, `break` and `continue` leave.
    return_block: usize,
    break_block: usize,
    continue_block: usize,
    result: Option<Pointer>,
}

pub fn translate(request: Request) -> Result<KernelIr> {
    let Code { module, info, translation, .. } = request.code;
    let index = module.entry_points.iter().position(|entry| entry.name == request.entry.wgsl_name);
    let index =
        index.ok_or_else(|| Finding::compile_error(format!("`{}` is missing.", request.entry.name)))?;
    let (function, info) = (&module.entry_points[index].function, info.get_entry_point(index));
    let fences = translation.notes.iter().filter(|note| note.kind == NoteKind::FenceOnly);
    let mut translator = Translator {
        request,
        module,
        types: Types::new(module),
        b: Builder::default(),
        out: KernelIr::default(),
        frame: Frame::new(function, info, None),
        globals: FastHashMap::default(),
        constants: FastHashMap::default(),
        table_offsets: FastHashMap::default(),
        kept: FastHashMap::default(),
        shadows: FastHashMap::default(),
        fences: fences.filter_map(|note| translation.source_map.source(note.span)).collect(),
        span: naga::Span::UNDEFINED,
        depth: 0,
        statements: 0,
    };
    translator.entry_point()?;
    Ok(KernelIr { ir: translator.b.ir, ..translator.out })
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, info: &'a FunctionInfo, caller: Option<SiteId>) -> Self {
        Self {
            function,
            info,
            name: name_of(&function.name),
            caller,
            items: vec![None; function.expressions.len()],
            arguments: Vec::new(),
            marks: FastHashMap::default(),
            locals: Vec::new(),
            return_block: 0,
            break_block: 0,
            continue_block: 0,
            result: None,
        }
    }
}

fn name_of(name: &Option<String>) -> Rc<str> {
    name.as_deref().unwrap_or_default().into()
}

impl<'a> Translator<'a> {
    fn entry_point(&mut self) -> Result<()> {
        for (handle, global) in self.module.global_variables.iter() {
            self.span = self.module.global_variables.get_span(handle);
            let is_used = !self.frame.info[handle].is_empty();
            if let Some(item) = if is_used { self.global(handle, global)? } else { self.resource(global) } {
                self.globals.insert(handle, item);
            }
        }
        for argument in &self.frame.function.arguments {
            let bindings: Vec<_> = match &self.module.types[argument.ty].inner {
                TypeInner::Struct { members, .. } => members.iter().map(|member| &member.binding).collect(),
                _ => vec![&argument.binding],
            };
            let mut values = Vec::new();
            for binding in bindings {
                let Some(naga::Binding::BuiltIn(built_in)) = *binding else {
                    return self.refuse("this input");
                };
                values.extend(self.built_in(built_in)?);
            }
            self.frame.arguments.push(Item::Values(values.into()));
        }
        self.function_body().map(drop)
    }

    fn global(&mut self, handle: Handle<GlobalVariable>, global: &GlobalVariable) -> Result<Option<Item>> {
        let (name, ty) = (name_of(&global.name), &self.module.types[global.ty].inner);
        Ok(Some(Item::Pointer(match global.space {
            AddressSpace::Private => {
                let initial = global.init.map(|init| self.constant(init)).transpose()?;
                let key = VariableKey::Global(handle.index());
                self.variable(name, VariableKind::Private, key, ty, initial.as_deref())?
            }
            AddressSpace::WorkGroup => {
                let (index, offset) = (self.out.info.shared.len(), self.out.shared_bytes);
                let size = 4 * self.length(ty)?;
                let (span, source) = self.spans();
                let ty = self.types.describe(ty);
                self.out.info.shared.push(SharedVariable { name: name.clone(), ty, span, source, offset });
                self.out.shared_bytes = offset.saturating_add(size);
                Pointer::new(
                    Root { memory: Memory::Shared(index), start: offset, size, is_constant: false },
                    name,
                )
            }
            _ => return Ok(self.resource(global)),
        })))
    }

    fn resource(&self, global: &GlobalVariable) -> Option<Item> {
        let resources = &self.request.plan.resources;
        let id = resources
            .iter()
            .position(|resource| Some(&resource.declared.wgsl_name) == global.name.as_ref())?;
        if global.space == AddressSpace::Handle {
            return Some(Item::Resource(id));
        }
        let is_constant = !global.space.access().contains(naga::StorageAccess::STORE);
        Some(Item::Pointer(Pointer::new(self.resource_root(id, is_constant), name_of(&global.name))))
    }

    fn resource_root(&self, id: ResourceId, is_constant: bool) -> Root {
        let size = self.request.plan.resources[id].form.byte_size() as u32;
        Root { memory: Memory::Resource(id), start: 0, size, is_constant }
    }

    fn built_in(&mut self, built_in: BuiltIn) -> Result<Vec<Value>> {
        let (size, wave) = (self.request.entry.group_size.value, self.request.plan.schedule.subgroup_size);
        let may_pack = self.request.may_pack;
        let input = |b: &mut Builder, input, exists: bool| {
            if exists { b.pure(Op::Input(input), &[]) } else { b.word(0) }
        };
        let threads: u32 = size.iter().product();
        let index = input(&mut self.b, Input::LocalIndex, threads > 1);
        let mut by_axis = |value: &dyn Fn(&mut Builder, u8, u32) -> Value| {
            (0..3).map(|axis| value(&mut self.b, axis, size[usize::from(axis)])).collect()
        };
        Ok(match built_in {
            BuiltIn::LocalInvocationId => by_axis(&|b, axis, size| input(b, Input::Local(axis), size > 1)),
            BuiltIn::NumWorkGroups => by_axis(&|b, axis, _| input(b, Input::GroupCount(axis), true)),
            BuiltIn::WorkGroupSize => by_axis(&|b, _, size| b.word(size)),
            BuiltIn::WorkGroupId => by_axis(&|b, axis, _| {
                let (first, offset) =
                    (input(b, Input::FirstGroup(axis), true), input(b, Input::GroupOffset(axis), may_pack));
                b.binary(IAdd, first, offset)
            }),
            BuiltIn::GlobalInvocationId => by_axis(&|b, axis, size| {
                let group = input(b, Input::FirstGroup(axis), true);
                let (first, offset) = (
                    b.with_word(IMul, group, size),
                    input(b, Input::GlobalOffset(axis), may_pack || size > 1),
                );
                b.binary(IAdd, first, offset)
            }),
            BuiltIn::LocalInvocationIndex => vec![index],
            BuiltIn::SubgroupSize => vec![self.b.word(wave)],
            BuiltIn::NumSubgroups => vec![self.b.word(threads.div_ceil(wave))],
            BuiltIn::SubgroupId => vec![self.b.with_word(UDiv, index, wave)],
            BuiltIn::SubgroupInvocationId => vec![self.b.with_word(URem, index, wave)],
            _ => return self.refuse("this built-in value"),
        })
    }

    /// The scalars in a value of this type, if a thread can hold so many.
    fn length(&self, ty: &TypeInner) -> Result<u32> {
        let length = self.types.length(ty);
        self.check_size(length as usize).map(|()| length)
    }

    fn check_size(&self, more_nodes: usize) -> Result<()> {
        let nodes = (self.b.ir.nodes.len() + self.statements).saturating_add(more_nodes);
        if nodes > MOST_NODES || self.depth > MOST_DEPTH {
            return Err(stops::too_much_code(self.request.entry).into());
        }
        Ok(())
    }

    fn refuse<T>(&self, what: &str) -> Result<T> {
        let place = self.spans().1.unwrap_or(self.request.entry.span);
        Err(Finding::compile_error(format!("The CPU engine cannot run {what}.")).at(place).into())
    }

    /// The place at hand, in naga's text and in the sketch.
    fn spans(&self) -> (Span, Option<Span>) {
        let span = self.span.to_range().map(Span::from);
        (span.unwrap_or_default(), span.and_then(|span| self.request.code.source_map.source(span)))
    }

    fn type_of(&self, expression: Expr) -> &'a TypeInner {
        self.frame.info[expression].ty.inner_with(&self.module.types)
    }
}

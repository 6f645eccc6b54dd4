//! Pointers, and the loads, stores and atomics that go through them.
//!
//! What a pointer points into is always known while lowering. Only its indices wait until the run.

use std::rc::Rc;

use naga::{AtomicFunction, TypeInner};
use threadlens_plan::Scalar;

use super::types::{Layout, component};
use super::{Expr, Item, Result, Translator, Values};
use crate::AccessKind;
use crate::ir::{Memory, NOWHERE, Op, Region, Slot, TRUE, Value};
use crate::machine::AluOp::*;
use crate::machine::{AtomicOp, Combine};

#[derive(Clone, Copy)]
pub struct Root {
    pub memory: Memory,
    /// Where the variable lies in that memory.
    pub start: u32,
    pub size: u32,
    pub is_constant: bool,
}

#[derive(Clone)]
pub struct Pointer {
    pub root: Root,
    pub name: Rc<str>,
    /// From the start of the variable, with every step's index at zero.
    pub offset: u32,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub index: Value,
    pub stride: u32,
    pub count: u32,
    pub is_signed: bool,
}

impl Pointer {
    pub fn new(root: Root, name: Rc<str>) -> Self {
        Self { root, name, offset: 0, steps: Vec::new() }
    }

    pub fn layout(&self) -> Layout {
        match self.root.memory {
            Memory::Resource(_) => Layout::Host,
            Memory::Shared(_) | Memory::Tables => Layout::Packed(4),
            Memory::Local(_) => Layout::Packed(1),
        }
    }

    /// The region of `words` scalars at `offset` past the pointer, cut short to lie within the variable.
    pub fn region(&self, step: Step, offset: u32, words: u8, width: u8) -> Region {
        let (offset, size) = (self.offset.saturating_add(offset), u32::from(words * width));
        let room = self.root.size.checked_sub(offset.saturating_add(size));
        let limit = room.map_or(0, |room| step.count.min(room / step.stride.max(1) + 1));
        let offset = if limit == 0 { 0 } else { self.root.start + offset };
        Region { memory: self.root.memory, offset, stride: step.stride, limit, words, width }
    }

    /// Cuts scalars into the runs that one instruction can move: each one's offset, length and width.
    fn runs<'s>(
        &self,
        scalars: &'s [(u32, Scalar)],
    ) -> impl Iterator<Item = (&'s [(u32, Scalar)], u8)> + use<'s> {
        let layout = self.layout();
        let width = move |scalar: Scalar| match layout {
            Layout::Host => scalar.size() as u8,
            Layout::Packed(unit) => unit as u8,
        };
        let runs = scalars.chunk_by(move |a, b| width(a.1) == 4 && width(b.1) == 4 && a.0 + 4 == b.0);
        runs.flat_map(|run| run.chunks(4)).map(move |run| (run, width(run[0].1)))
    }
}

impl Translator<'_> {
    pub(super) fn access_member(&mut self, base: Expr, index: u32) -> Result<Pointer> {
        let (mut pointer, ty) = (self.pointer(base)?, self.types.pointee(self.type_of(base)));
        match self.types.members(&ty, pointer.layout()).get(index as usize) {
            Some(member) => pointer.offset = pointer.offset.saturating_add(member.offset),
            None => {
                let index = self.b.word(index);
                return self.element(pointer, base, index, false);
            }
        }
        Ok(pointer)
    }

    /// `base` has the type of the vector, matrix or array, or of a pointer to it.
    pub(super) fn element(
        &mut self,
        mut pointer: Pointer,
        base: Expr,
        index: Value,
        is_signed: bool,
    ) -> Result<Pointer> {
        let (stride, count) = self.extent(&pointer, base)?;
        match self.b.constant(index) {
            Some(index) if index < count => {
                pointer.offset = pointer.offset.saturating_add(index.saturating_mul(stride))
            }
            _ => pointer.steps.push(Step { index, stride, count, is_signed }),
        }
        Ok(pointer)
    }

    fn extent(&self, pointer: &Pointer, base: Expr) -> Result<(u32, u32)> {
        let ty = self.types.pointee(self.type_of(base));
        let Some(elements) = self.types.elements(&ty, pointer.layout()) else {
            return self.refuse("this index");
        };
        let fitting = || pointer.root.size.saturating_sub(pointer.offset) / elements.stride.max(1);
        Ok((elements.stride, elements.count.unwrap_or_else(fitting)))
    }

    pub(super) fn array_length(&mut self, array: Expr) -> Result<Values> {
        let pointer = self.pointer(array)?;
        let (_, count) = self.extent(&pointer, array)?;
        Ok(Rc::new([self.b.word(count)]))
    }

    /// Puts constants in memory, where they can be indexed.
    pub(super) fn table(&mut self, values: &Values) -> Pointer {
        let tables = &mut self.out.tables;
        let start = *self.table_offsets.entry(values.clone()).or_insert_with(|| {
            let start = tables.len() as u32;
            tables.extend(values.iter().flat_map(|&value| self.b.constant(value).unwrap_or(0).to_le_bytes()));
            start
        });
        Pointer::new(
            Root { memory: Memory::Tables, start, size: 4 * values.len() as u32, is_constant: true },
            Rc::default(),
        )
    }

    /// All of a pointer's steps as one, whose index is out of range if any of theirs is.
    pub(super) fn locate(&mut self, pointer: &Pointer) -> Step {
        match pointer.steps[..] {
            [] => Step { index: self.b.word(0), stride: 0, count: 1, is_signed: false },
            [step] => step,
            [row, column]
                if row.stride == column.stride * column.count && row.count.max(column.count) <= 0xffff =>
            {
                let grid = self.b.word(column.count | row.count << 16);
                let index = self.b.alu(Cell, &[column.index, row.index, grid]);
                Step { index, count: row.count * column.count, ..column }
            }
            [.., last] => {
                let stride = 1
                    << pointer
                        .steps
                        .iter()
                        .fold(last.stride, |bits, step| bits | step.stride)
                        .trailing_zeros();
                let (mut index, mut is_inside) = (self.b.word(0), self.b.word(TRUE));
                for step in &pointer.steps {
                    let scaled = self.b.with_word(IMul, step.index, step.stride / stride);
                    let fits = self.b.with_word(ULt, step.index, step.count);
                    (index, is_inside) =
                        (self.b.binary(IAdd, index, scaled), self.b.binary(And, is_inside, fits));
                }
                let nowhere = self.b.word(NOWHERE);
                Step { index: self.b.select(is_inside, index, nowhere), stride, count: NOWHERE, ..last }
            }
        }
    }

    pub(super) fn load(&mut self, expression: Expr) -> Result<Values> {
        let (pointer, ty) = (self.pointer(expression)?, self.types.pointee(self.type_of(expression)));
        self.load_from(&pointer, &ty)
    }

    pub(super) fn load_from(&mut self, pointer: &Pointer, ty: &TypeInner) -> Result<Values> {
        let values = match ty {
            TypeInner::Atomic(_) => Rc::new([self.update(pointer, AtomicOp::Load, &[])]),
            _ => self.read(pointer, ty)?,
        };
        self.report_load(pointer, ty, &values);
        Ok(values)
    }

    pub(super) fn store(&mut self, expression: Expr, value: Expr) -> Result<()> {
        let (pointer, ty) = (self.pointer(expression)?, self.types.pointee(self.type_of(expression)));
        let values = self.values(value)?;
        self.write(&pointer, &ty, &values);
        self.write_marks(&pointer, &ty, value);
        let kind =
            if matches!(*ty, TypeInner::Atomic(_)) { AccessKind::AtomicStore } else { AccessKind::Store };
        self.report_access(kind, &pointer, &ty, &values);
        Ok(())
    }

    /// A load that no observer sees.
    pub(super) fn read(&mut self, pointer: &Pointer, ty: &TypeInner) -> Result<Values> {
        let length = self.length(ty)?;
        if let Some(first) = self.fixed_slot(pointer) {
            return Ok((0..length)
                .map(|index| self.b.get(Slot { index: first.index + index, ..first }))
                .collect());
        }
        let (step, scalars) = (self.locate(pointer), self.types.scalars(ty, pointer.layout()));
        let mut values = Vec::with_capacity(scalars.len());
        for (run, width) in pointer.runs(&scalars) {
            let region = pointer.region(step, run[0].0, run.len() as u8, width);
            let first = self.b.load(region, step.index, pointer.root.is_constant);
            values.extend(run.iter().zip(first..).map(|(&(_, scalar), word)| match scalar {
                Scalar::F16 if width == 2 => self.b.unary(HalfToF, word),
                Scalar::Bool => self.b.with_word(INe, word, 0),
                _ => word,
            }));
        }
        Ok(values.into())
    }

    /// A store that no observer sees.
    pub(super) fn write(&mut self, pointer: &Pointer, ty: &TypeInner, values: &[Value]) {
        if let Some(first) = self.fixed_slot(pointer) {
            return values
                .iter()
                .zip(first.index..)
                .for_each(|(&value, index)| self.b.set(Slot { index, ..first }, value));
        }
        let (step, scalars) = (self.locate(pointer), self.types.scalars(ty, pointer.layout()));
        let mut values = values.iter();
        for (run, width) in pointer.runs(&scalars) {
            let mut arguments = vec![step.index];
            arguments.extend(run.iter().zip(&mut values).map(|(&(_, scalar), &value)| match scalar {
                Scalar::F16 if width == 2 => self.b.unary(FToHalf, value),
                Scalar::Bool if width == 4 => self.b.with_word(And, value, 1),
                _ => value,
            }));
            self.b.push(Op::Store(pointer.region(step, run[0].0, run.len() as u8, width)), &arguments);
        }
    }

    /// The first slot, if it points into a local and needs no index. A local that does becomes indexed.
    fn fixed_slot(&mut self, pointer: &Pointer) -> Option<Slot> {
        let Memory::Local(local) = pointer.root.memory else { return None };
        self.b.ir.locals[local].is_indexed |= !pointer.steps.is_empty();
        pointer.steps.is_empty().then_some(Slot { local, index: pointer.offset })
    }

    pub(super) fn atomic(
        &mut self,
        pointer: Expr,
        function: AtomicFunction,
        value: Expr,
        result: Option<Expr>,
    ) -> Result<()> {
        let (pointer, ty) = (self.pointer(pointer)?, self.type_of(value));
        let (op, operands) = self.atomic_op(function, value)?;
        let old = self.update(&pointer, op, &operands);
        self.report_access(AccessKind::AtomicUpdate, &pointer, ty, &[old + 1, old]);
        let mut values = vec![old];
        values.extend(operands.get(1).map(|&expected| self.b.binary(IEq, old, expected)));
        result.map_or(Ok(()), |result| self.define(result, Item::Values(values.into())))
    }

    pub(super) fn atomic_op(
        &mut self,
        function: AtomicFunction,
        value: Expr,
    ) -> Result<(AtomicOp, Vec<Value>)> {
        let (operand, scalar) = (self.scalar(value)?, component(self.type_of(value)));
        let combine = |combine, operand| (AtomicOp::Combine(combine), vec![operand]);
        let add = if scalar.is_float() { Combine::FAdd } else { Combine::IAdd };
        Ok(match (function, scalar == Scalar::I32) {
            (AtomicFunction::Add, _) => combine(add, operand),
            (AtomicFunction::Subtract, _) => combine(add, self.negate(operand, scalar)),
            (AtomicFunction::And, _) => combine(Combine::And, operand),
            (AtomicFunction::InclusiveOr, _) => combine(Combine::Or, operand),
            (AtomicFunction::ExclusiveOr, _) => combine(Combine::Xor, operand),
            (AtomicFunction::Min, true) => combine(Combine::IMin, operand),
            (AtomicFunction::Min, false) => combine(Combine::UMin, operand),
            (AtomicFunction::Max, true) => combine(Combine::IMax, operand),
            (AtomicFunction::Max, false) => combine(Combine::UMax, operand),
            (AtomicFunction::Exchange { compare: None }, _) => (AtomicOp::Exchange, vec![operand]),
            (AtomicFunction::Exchange { compare: Some(expected) }, _) => {
                (AtomicOp::CompareExchange, vec![operand, self.scalar(expected)?])
            }
        })
    }

    /// Gives the old value. The new one is the value after it.
    pub(super) fn update(&mut self, pointer: &Pointer, op: AtomicOp, operands: &[Value]) -> Value {
        let step = self.locate(pointer);
        self.b.push(Op::Atomic(pointer.region(step, 0, 1, 4), op), &[&[step.index], operands].concat())
    }
}

//! Builds the scalar IR, and simplifies as it goes: it folds constants, reuses what has been worked out,
//! and hands a stored value straight to the loads that follow.

use naga::FastHashMap;

use crate::SiteId;
use crate::ir::{Ir, Local, LocalId, Op, Region, Slot, TRUE, Value};
use crate::machine::AluOp::{self, *};

/// A longer local is never split into separate registers.
const LONGEST_SPLIT_LOCAL: u32 = 64;

#[derive(Default)]
pub struct Builder {
    pub ir: Ir,
    constants: FastHashMap<u32, Value>,
    worked_out: FastHashMap<(Op, [Value; 3]), Value>,
    /// By node: it is in a construct that has been closed, so its value cannot be relied on.
    is_closed: Vec<bool>,
    /// The nodes that are not closed, in order.
    open_nodes: Vec<usize>,
    constructs: Vec<Construct>,
    /// By cell: what it is known to hold, and the `Get` or `Set` that showed it.
    known: Vec<Option<(Value, usize)>>,
    last_control: usize,
}

struct Construct {
    begin: usize,
    /// The position of the innermost `Loop` that is or encloses it, or 0.
    innermost_loop: usize,
    is_exited: bool,
}

impl Builder {
    pub fn push(&mut self, op: Op, arguments: &[Value]) -> Value {
        let position = self.ir.nodes.len();
        let node = self.ir.node(op, arguments);
        self.ir.nodes.push(node);
        self.is_closed.push(false);
        self.open_nodes.push(position);
        if op.is_control() && op != Op::Block {
            self.last_control = position;
        }
        for _ in 0..op.parts() {
            self.push(Op::Part, &[position]);
        }
        position
    }

    /// For an operation whose result depends on its arguments alone.
    pub fn pure(&mut self, op: Op, arguments: &[Value]) -> Value {
        let key = (op, std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0)));
        if let Some(&value) = self.worked_out.get(&key).filter(|&&value| !self.is_closed[value]) {
            return value;
        }
        let value = self.push(op, arguments);
        self.worked_out.insert(key, value);
        value
    }

    pub fn word(&mut self, bits: u32) -> Value {
        if let Some(&value) = self.constants.get(&bits) {
            return value;
        }
        let value = self.push(Op::Const(bits), &[]);
        self.constants.insert(bits, value);
        value
    }

    pub fn float(&mut self, number: f32) -> Value {
        self.word(number.to_bits())
    }

    pub fn constant(&self, value: Value) -> Option<u32> {
        match self.ir.nodes[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn unary(&mut self, op: AluOp, a: Value) -> Value {
        if op == Not && self.ir.nodes[a].op == Op::Alu(Not) {
            return self.ir.arguments(a)[0];
        }
        self.alu(op, &[a])
    }

    pub fn binary(&mut self, op: AluOp, a: Value, b: Value) -> Value {
        let rank = |value| (self.constant(value).is_some(), value);
        let commutes = matches!(op, IAdd | IMul | FAdd | FMul | And | Or | Xor | IEq | INe | FMin | FMax);
        let (a, b) = if commutes && rank(a) > rank(b) { (b, a) } else { (a, b) };
        const ONE: u32 = 1f32.to_bits();
        match (op, self.constant(b)) {
            (IAdd | ISub | FAdd | FSub | Or | Xor | Shl | UShr | IShr, Some(0)) => a,
            (IMul | UDiv | IDiv, Some(1)) | (FMul | FDiv, Some(ONE)) | (And, Some(TRUE)) => a,
            (IMul | And, Some(0)) | (Or, Some(TRUE)) => b,
            (UDiv, Some(by)) if by.is_power_of_two() => self.with_word(UShr, a, by.ilog2()),
            (URem, Some(by)) if by.is_power_of_two() => self.with_word(And, a, by - 1),
            (FDiv, Some(by)) if by << 9 == 0 && f32::from_bits(by).recip().is_normal() => {
                self.with_float(FMul, a, f32::from_bits(by).recip())
            }
            (FMax | FMin, Some(bound)) if !f32::from_bits(bound).is_nan() => {
                self.alu(if op == FMax { AtLeast } else { AtMost }, &[a, b])
            }
            _ => self.alu(op, &[a, b]),
        }
    }

    pub fn with_word(&mut self, op: AluOp, a: Value, bits: u32) -> Value {
        let b = self.word(bits);
        self.binary(op, a, b)
    }

    pub fn with_float(&mut self, op: AluOp, a: Value, number: f32) -> Value {
        self.with_word(op, a, number.to_bits())
    }

    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        match (self.constant(condition), self.constant(accept), self.constant(reject)) {
            (Some(0), ..) => reject,
            (Some(_), ..) => accept,
            _ if accept == reject => accept,
            (_, _, Some(0)) => self.binary(And, condition, accept),
            (_, Some(TRUE), _) => self.binary(Or, condition, reject),
            _ => self.alu(Select, &[condition, accept, reject]),
        }
    }

    pub fn alu(&mut self, op: AluOp, arguments: &[Value]) -> Value {
        let mut words = [0; 3];
        for (word, &argument) in words.iter_mut().zip(arguments) {
            let Some(bits) = self.constant(argument) else { return self.pure(Op::Alu(op), arguments) };
            *word = bits;
        }
        self.word(op.evaluate(words))
    }

    /// The first of the values that it gives, which are numbered consecutively.
    pub fn load(&mut self, region: Region, index: Value, is_constant: bool) -> Value {
        let op = Op::Load { region, is_constant };
        if is_constant { self.pure(op, &[index]) } else { self.push(op, &[index]) }
    }

    pub fn local(&mut self, length: u32, is_kept: bool) -> LocalId {
        let is_indexed = length > LONGEST_SPLIT_LOCAL;
        self.ir.locals.push(Local { length, cell: self.ir.cell_count, is_indexed, is_kept });
        self.ir.cell_count += if is_indexed { 1 } else { length as usize };
        self.known.resize(self.ir.cell_count, None);
        self.ir.locals.len() - 1
    }

    /// Gives a local its first values, which `None` leaves zero.
    pub fn declare(&mut self, local: LocalId, values: Option<&[Value]>) {
        let (zero, length) = (self.word(0), self.ir.locals[local].length);
        let values = values.filter(|values| values.iter().any(|&value| value != zero));
        if values.is_none() && length > LONGEST_SPLIT_LOCAL {
            self.push(Op::Clear(local), &[]);
            return;
        }
        for index in 0..length {
            let value = values.map_or(zero, |values| values[index as usize]);
            self.assign(Slot { local, index }, value, true);
        }
    }

    pub fn get(&mut self, slot: Slot) -> Value {
        // What was known before a loop began may have changed by its second turn.
        let since = self.constructs.last().map_or(0, |construct| construct.innermost_loop);
        match self.knowledge(slot) {
            Some((value, shown_at)) if shown_at >= since && !self.is_closed[shown_at] => value,
            _ => {
                let value = self.push(Op::Get(slot), &[]);
                self.learn(slot, value, value);
                value
            }
        }
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        self.assign(slot, value, false);
    }

    fn assign(&mut self, slot: Slot, value: Value, mut declares: bool) {
        if let Some((_, earlier)) = self.knowledge(slot)
            && earlier > self.last_control
            && self.constructs.last().is_none_or(|construct| earlier > construct.begin)
            && let Op::Set { declares: declared, .. } = self.ir.nodes[earlier].op
        {
            declares |= declared;
            self.ir.remove(earlier);
        }
        let position = self.push(Op::Set { slot, declares }, &[value]);
        self.learn(slot, value, position);
    }

    fn knowledge(&self, slot: Slot) -> Option<(Value, usize)> {
        self.known[self.ir.cell(slot)].filter(|_| !self.ir.locals[slot.local].is_whole())
    }

    fn learn(&mut self, slot: Slot, value: Value, shown_at: usize) {
        self.known[self.ir.cell(slot)] = Some((value, shown_at));
    }

    /// Opens an `If`, `Loop` or `Block`, and gives its position.
    pub fn begin(&mut self, op: Op, arguments: &[Value]) -> usize {
        let begin = self.push(op, arguments);
        let outer_loop = self.constructs.last().map_or(0, |construct| construct.innermost_loop);
        let innermost_loop = if op == Op::Loop { begin } else { outer_loop };
        self.constructs.push(Construct { begin, innermost_loop, is_exited: false });
        begin
    }

    pub fn otherwise(&mut self) {
        self.close();
        self.begin(Op::Else, &[]);
    }

    pub fn exit(&mut self, block: usize, condition: Value) {
        if let Some(construct) = self.constructs.iter_mut().rfind(|construct| construct.begin == block) {
            construct.is_exited = true;
        }
        self.push(Op::Exit(block), &[condition]);
    }

    pub fn is_exited(&self, block: usize) -> bool {
        self.constructs.iter().any(|construct| construct.begin == block && construct.is_exited)
    }

    pub fn repeat(&mut self, site: SiteId) {
        self.close();
        self.push(Op::Repeat(site), &[]);
    }

    /// Ends an `If`, `Else` or `Block`. A block that nothing exits vanishes.
    pub fn end(&mut self) {
        match self.constructs.last() {
            Some(&Construct { begin, is_exited: false, .. }) if self.ir.nodes[begin].op == Op::Block => {
                self.constructs.pop();
                self.ir.remove(begin);
            }
            _ => {
                self.close();
                self.push(Op::End, &[]);
            }
        }
    }

    fn close(&mut self) {
        let Some(Construct { begin, .. }) = self.constructs.pop() else { return };
        while let Some(node) = self.open_nodes.pop_if(|node| *node > begin) {
            self.is_closed[node] = true;
        }
    }
}

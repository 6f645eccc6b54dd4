//! What kernels do with the module's globals.

use crate::ir::{Expr, FunctionId, GlobalId, GlobalKind, Module, Op, Statement, StatementKind};

#[derive(Clone, Copy, Default)]
pub struct Touch {
    pub is_mentioned: bool,
    pub reads: bool,
    pub writes: bool,
}

#[derive(Clone, Default)]
pub struct GlobalUse {
    pub touch: Touch,
    pub has_counter: bool,
    /// Its counter goes down, so it should start at the buffer's length.
    pub counts_down: bool,
    pub counts_up: bool,
    /// The fields that lead to each scalar on which an atomic works.
    pub atomic_paths: Vec<Vec<u32>>,
    /// An atomic on it gives the old value, or exchanges. WGSL's texture atomics do neither.
    pub needs_old_values: bool,
    pub needs_mips: bool,
}

pub struct Usage<'m> {
    module: &'m Module,
    pub globals: Vec<GlobalUse>,
    pub functions: Vec<bool>,
    pub wave_inputs: Vec<&'static str>,
    pub uses_waves: bool,
    pub has_barrier: bool,
}

const READ: Touch = Touch { is_mentioned: true, reads: true, writes: false };
const WRITE: Touch = Touch { is_mentioned: true, reads: false, writes: true };
const UPDATE: Touch = Touch { is_mentioned: true, reads: true, writes: true };
const MEASURE: Touch = Touch { is_mentioned: true, reads: false, writes: false };

impl<'m> Usage<'m> {
    /// Of these functions and all that they reach.
    pub fn of(module: &'m Module, roots: impl IntoIterator<Item = FunctionId>) -> Self {
        let mut usage = Self {
            module,
            globals: vec![GlobalUse::default(); module.globals.len()],
            functions: vec![false; module.functions.len()],
            wave_inputs: Vec::new(),
            uses_waves: false,
            has_barrier: false,
        };
        roots.into_iter().for_each(|root| usage.functions[root] = true);
        // A function comes after those that it calls, and after the initialisers of the statics that it uses.
        for (id, function) in module.functions.iter().enumerate().rev() {
            if usage.functions[id] {
                usage.statements(&function.body);
            }
        }
        for (id, global) in module.globals.iter().enumerate().rev() {
            if let (GlobalKind::Constant { value, .. }, true) =
                (&global.kind, usage.globals[id].touch.is_mentioned)
            {
                usage.expr(value, READ);
            }
        }
        usage
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Declare(_, value) | StatementKind::Return(value) => {
                    value.iter().for_each(|value| self.expr(value, READ))
                }
                StatementKind::Assign(target, value) => {
                    self.expr(target, WRITE);
                    self.expr(value, READ);
                }
                StatementKind::Evaluate(Expr { op: Op::Atomic(function), operands, .. }) => {
                    self.atomic(function, operands, false)
                }
                StatementKind::Evaluate(value) => self.expr(value, READ),
                StatementKind::CompareExchange(operands) => self.atomic("", &**operands, true),
                StatementKind::Block(inner) => self.statements(inner),
                StatementKind::If(condition, accepted, rejected) => {
                    self.expr(condition, READ);
                    [accepted, rejected].into_iter().for_each(|block| self.statements(block));
                }
                StatementKind::Loop(parts) => {
                    self.expr(&parts.condition, READ);
                    [&parts.start, &parts.prelude, &parts.body, &parts.step]
                        .into_iter()
                        .for_each(|block| self.statements(block));
                }
                StatementKind::Switch(selector, cases) => {
                    self.expr(selector, READ);
                    cases.iter().for_each(|case| self.statements(&case.body));
                }
                StatementKind::Barrier(_) => self.has_barrier = true,
                StatementKind::Break | StatementKind::Continue | StatementKind::Discard => {}
            }
        }
    }

    /// `how` applies to the variable that the expression is a part of.
    fn expr(&mut self, expr: &Expr, how: Touch) {
        let mut operands = &expr.operands[..];
        match expr.op {
            Op::Atomic(function) => return self.atomic(function, operands, true),
            Op::Global(global) => self.touch(global, how),
            Op::Texel(global) => {
                self.touch(global, how);
                self.note_level(global, operands.last().filter(|_| operands.len() > 1));
            }
            Op::Extent(global) | Op::Layers(global) => {
                self.touch(global, MEASURE);
                self.note_level(global, operands.first());
            }
            Op::Call(function) => self.functions[function] = true,
            Op::Wave(input) => {
                self.uses_waves = true;
                if !self.wave_inputs.contains(&input) {
                    self.wave_inputs.push(input);
                }
            }
            Op::BuiltIn(function) => self.built_in(function, operands),
            _ if expr.is_step() => {
                self.expr(&operands[0], how);
                operands = &operands[1..];
            }
            _ => {}
        }
        for operand in operands {
            self.expr(operand, READ);
        }
    }

    fn built_in(&mut self, function: &str, operands: &[Expr]) {
        self.uses_waves |= function.starts_with("subgroup") || function.starts_with("quad");
        if let ("textureSampleLevel" | "textureSampleGrad", Some(texture)) = (function, operands[0].global())
        {
            self.note_level(
                texture,
                operands[3..].iter().find(|operand| operand.ty.scalar() == Some(crate::types::Scalar::Float)),
            );
        }
    }

    fn note_level(&mut self, texture: GlobalId, level: Option<&Expr>) {
        self.globals[texture].needs_mips |= level.is_some_and(|level| level.number() != Some(0.0));
    }

    fn touch(&mut self, global: GlobalId, how: Touch) {
        let touch = &mut self.globals[global].touch;
        *touch =
            Touch { is_mentioned: true, reads: touch.reads || how.reads, writes: touch.writes || how.writes };
        if let GlobalKind::Static { initialiser: Some(function), .. } = self.module.globals[global].kind {
            self.functions[function] = true;
        }
    }

    fn atomic(&mut self, function: &str, operands: &[Expr], needs_old_value: bool) {
        let place = &operands[0];
        if let Op::Counter(buffer) = place.op {
            let used = &mut self.globals[buffer];
            used.has_counter = true;
            used.counts_up |= function == "atomicAdd";
            used.counts_down |= function == "atomicSub";
        } else if let Some(global) = place.global() {
            let steps =
                std::iter::successors(Some(place), |step| step.operands.first().filter(|_| step.is_step()));
            let mut path: Vec<u32> = steps
                .filter_map(|step| if let Op::Field(index) = step.op { Some(index) } else { None })
                .collect();
            path.reverse();
            let used = &mut self.globals[global];
            used.needs_old_values |= needs_old_value || function == "atomicExchange";
            if !used.atomic_paths.contains(&path) {
                used.atomic_paths.push(path);
            }
        }
        self.expr(place, UPDATE);
        operands[1..].iter().for_each(|operand| self.expr(operand, READ));
    }
}

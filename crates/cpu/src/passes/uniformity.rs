//! Finds the values that are the same in all active lanes, and the constructs that part lanes.
//!
//! This only decides how values are stored. It is not WGSL's uniformity analysis, and refuses nothing.

use super::structure::Structure;
use crate::ir::{CellUse, Input, Ir, Op};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// The same in all threads, throughout a dispatch.
    Invariant,
    /// The same in a batch's active lanes.
    Uniform,
    Varying,
}

pub struct Uniformity {
    /// By value.
    pub class: Vec<Class>,
    pub cell_class: Vec<Class>,
    /// By the node that begins a construct: some lanes may wait at its end while others are within it.
    pub diverges: Vec<bool>,
    /// By the node that writes a cell: a waiting lane may yet read what the cell held.
    pub is_partial: Vec<bool>,
}

impl Uniformity {
    pub fn analyse(ir: &Ir, structure: &Structure) -> Self {
        let count = ir.nodes.len();
        let mut this = Self {
            class: vec![Class::Invariant; count],
            cell_class: vec![Class::Uniform; ir.cell_count],
            diverges: vec![false; count],
            is_partial: vec![false; count],
        };
        for local in ir.locals.iter().filter(|local| local.is_kept) {
            this.cell_class[local.cell] = Class::Varying;
        }
        while (0..count).fold(false, |is_stale, node| this.visit(ir, structure, node) | is_stale) {}
        this
    }

    /// Says whether it learnt something that nodes before this one depend on.
    fn visit(&mut self, ir: &Ir, structure: &Structure, node: usize) -> bool {
        let op = ir.nodes[node].op;
        let operands = ir.arguments(node).iter().map(|&value| self.class[value]).max();
        let operands = operands.unwrap_or(Class::Invariant);
        self.class[node] = match (op, ir.cell_use(node)) {
            (_, Some(CellUse::Read(cell))) => operands.max(self.cell_class[cell]),
            (_, Some(CellUse::Write(cell))) => {
                let declares = matches!(op, Op::Set { declares: true, .. } | Op::Clear(_));
                let (rejoin, until) = (self.rejoin(structure, node), structure.live_until[cell]);
                self.is_partial[node] = until > rejoin && (!declares || until == usize::MAX);
                let varies = operands == Class::Varying || self.is_partial[node];
                return varies
                    && std::mem::replace(&mut self.cell_class[cell], Class::Varying) != Class::Varying;
            }
            (Op::If, _) => {
                self.diverges[node] = operands == Class::Varying;
                let closer = structure.partner[node];
                self.diverges[closer] = self.diverges[node] && ir.nodes[closer].op == Op::Else;
                return false;
            }
            (Op::Exit(block), _) => {
                let mut within = structure.around(node).take_while(|&construct| construct != block);
                let parts = operands == Class::Varying || within.any(|construct| self.diverges[construct]);
                return parts && !std::mem::replace(&mut self.diverges[block], true);
            }
            (Op::Input(Input::GroupCount(_)), _) => Class::Invariant,
            (Op::Input(Input::FirstGroup(_)), _) => Class::Uniform,
            (Op::Input(_) | Op::Atomic(..) | Op::Subgroup(_), _) => Class::Varying,
            (Op::Load { is_constant: false, .. }, _) => operands.max(Class::Uniform),
            _ => operands,
        };
        false
    }

    /// The first place after `node` at which waiting lanes may run again.
    fn rejoin(&self, structure: &Structure, node: usize) -> usize {
        let innermost = structure.around(node).find(|&construct| self.diverges[construct]);
        innermost.map_or(usize::MAX, |construct| structure.partner[construct])
    }

    pub fn varies(&self, value: usize) -> bool {
        self.class[value] == Class::Varying
    }
}

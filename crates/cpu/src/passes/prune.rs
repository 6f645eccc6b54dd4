//! Removes whatever no store, atomic, probe or branch depends on.

use crate::ir::{CellUse, Ir, Op};

pub fn prune(ir: &mut Ir) {
    let mut writes = vec![Vec::new(); ir.cell_count];
    let mut pending = Vec::new();
    for (position, node) in ir.nodes.iter().enumerate() {
        match ir.cell_use(position) {
            Some(CellUse::Write(cell)) => writes[cell].push(position),
            _ if !node.op.has_result() || matches!(node.op, Op::Atomic(..)) => pending.push(position),
            _ => {}
        }
    }
    for local in ir.locals.iter().filter(|local| local.is_kept) {
        pending.append(&mut writes[local.cell]);
    }
    let mut is_needed = vec![false; ir.nodes.len()];
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_needed[node], true) {
            pending.extend(ir.arguments(node));
            pending.extend(node + 1..=node + ir.nodes[node].op.parts());
            if let Some(CellUse::Read(cell)) = ir.cell_use(node) {
                pending.append(&mut writes[cell]);
            }
        }
    }
    for node in (0..is_needed.len()).filter(|&node| !is_needed[node]) {
        ir.remove(node);
    }
}

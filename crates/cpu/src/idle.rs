//! Finds the scalars of an access that make no difference, for [`crate::AccessSite::is_idle`].
//!
//! Shaders often load a whole struct for the sake of one field, or store a whole one to change one field.

use std::collections::HashMap;

use crate::ir::{CellUse, Ir, Op, Value};
use crate::machine::Probe;
use crate::{AccessKind, DebugInfo, SiteKind};

pub fn mark_idle_scalars(ir: &Ir, info: &mut DebugInfo) {
    let mut writes = vec![Vec::new(); ir.cell_count];
    for node in 0..ir.nodes.len() {
        if let Some(CellUse::Write(cell)) = ir.cell_use(node) {
            writes[cell].push(node);
        }
    }
    let (is_used, mut loaded_from) = (used_values(ir, writes.clone()), HashMap::new());
    for (node, op) in ir.nodes.iter().map(|node| node.op).enumerate() {
        let Op::Probe(Probe::Access { region, axes, is_texel: false }, site) = op else { continue };
        let SiteKind::Access(access) = &mut info.sites[site].kind else { continue };
        let (index, values) =
            (origin(ir, &writes, ir.arguments(node)[0]), &ir.arguments(node)[1 + 2 * axes..]);
        let places = values.iter().enumerate().map(|(scalar, &value)| (value, (region, index, scalar)));
        let is_idle: Vec<bool> = match access.kind {
            AccessKind::Load => {
                loaded_from.extend(places);
                values.iter().map(|&value| !is_used[value]).collect()
            }
            AccessKind::Store => places
                .map(|(value, place)| loaded_from.get(&origin(ir, &writes, value)) == Some(&place))
                .collect(),
            _ => continue,
        };
        if is_idle.contains(&true) && is_idle.contains(&false) {
            access.is_idle = is_idle;
        }
    }
}

/// What a value is a copy of, through variables that keep their first values.
fn origin(ir: &Ir, writes: &[Vec<usize>], mut value: Value) -> Value {
    while let Op::Get(slot) = ir.nodes[value].op
        && let Some(&last) = writes[ir.cell(slot)].last()
        && matches!(ir.nodes[last].op, Op::Set { declares: true, .. })
        && last < value
        && !ir.locals[slot.local].is_whole()
    {
        value = ir.arguments(last)[0];
    }
    value
}

/// By node: something other than a probe depends on its own value.
fn used_values(ir: &Ir, mut writes: Vec<Vec<usize>>) -> Vec<bool> {
    let has_effect = |&node: &usize| match ir.nodes[node].op {
        Op::Probe(..) => false,
        op => ir.cell_use(node).is_none() && (!op.has_result() || matches!(op, Op::Atomic(..))),
    };
    let (mut pending, mut is_used): (Vec<_>, _) =
        ((0..ir.nodes.len()).filter(has_effect).collect(), vec![false; ir.nodes.len()]);
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_used[node], true) {
            // A further word of a load needs the load's index, and not its first word.
            let owner = if ir.nodes[node].op == Op::Part { ir.arguments(node)[0] } else { node };
            pending.extend(ir.arguments(owner));
            if let Some(CellUse::Read(cell)) = ir.cell_use(owner) {
                pending.append(&mut writes[cell]);
            }
        }
    }
    is_used
}

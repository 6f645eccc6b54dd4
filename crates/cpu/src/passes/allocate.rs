//! Gives values and cells their registers, reusing them so that the working set stays in the cache.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::structure::Structure;
use super::uniformity::{Class, Uniformity};
use crate::ir::{CellUse, Ir, Op};

/// The number of a register among the uniform ones, or among the varying ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub is_varying: bool,
    pub number: usize,
}

pub struct Allocation {
    pub values: Vec<Location>,
    pub cells: Vec<Location>,
    /// By value: the `Set` whose work it does, by being worked out straight into the cell.
    pub does_set: Vec<Option<usize>>,
    pub uniform_count: usize,
    pub varying_count: usize,
    /// The varying registers that are not arrays.
    pub working_set: usize,
}

/// Which values live in a cell's register, so that no copy is needed.
struct Homes {
    /// By value: its cell.
    home: Vec<Option<usize>>,
    does_set: Vec<Option<usize>>,
    /// By cell: the last position at which its register is in use.
    busy_until: Vec<usize>,
}

#[derive(Default)]
struct Pool {
    /// These are indexed by whether the registers vary.
    free: [Vec<usize>; 2],
    counts: [usize; 2],
    in_use: BinaryHeap<Reverse<(usize, Location)>>,
}

impl Pool {
    fn fresh(&mut self, is_varying: bool, length: usize) -> Location {
        let count = &mut self.counts[usize::from(is_varying)];
        let number = std::mem::replace(count, count.saturating_add(length));
        Location { is_varying, number }
    }

    /// An instruction reads each chunk before it writes it, so its target may be a source that dies there.
    fn take(&mut self, is_varying: bool, now: usize, until: usize) -> Location {
        while let Some(&Reverse((_, location))) = self.in_use.peek().filter(|Reverse((end, _))| *end <= now) {
            self.in_use.pop();
            self.free[usize::from(location.is_varying)].push(location.number);
        }
        let reused = self.free[usize::from(is_varying)].pop().map(|number| Location { is_varying, number });
        let location = reused.unwrap_or_else(|| self.fresh(is_varying, 1));
        self.in_use.push(Reverse((until, location)));
        location
    }
}

pub fn allocate(ir: &Ir, structure: &Structure, uniformity: &Uniformity) -> Allocation {
    let mut last_use: Vec<usize> = (0..ir.nodes.len()).collect();
    for node in 0..ir.nodes.len() {
        for &value in ir.arguments(node) {
            last_use[value] = last_use[value].max(structure.needed_until(value, node));
        }
    }
    let Homes { home, does_set, busy_until } = find_homes(ir, uniformity, &last_use);
    let cell_varies = |cell: usize| uniformity.cell_class[cell] == Class::Varying;
    let (mut pool, mut values) = (Pool::default(), vec![Location::default(); ir.nodes.len()]);
    let mut cells = vec![None; ir.cell_count];
    for (node, op) in ir.nodes.iter().map(|node| node.op).enumerate() {
        let set_cell = match op {
            Op::Set { slot, .. } if !ir.locals[slot.local].is_whole() => Some(ir.cell(slot)),
            _ => None,
        };
        if let Some(cell) = home[node].or(set_cell) {
            let until = busy_until[cell].max(structure.live_until[cell]);
            values[node] = *cells[cell].get_or_insert_with(|| pool.take(cell_varies(cell), node, until));
        } else if op.has_result() {
            let is_lasting = uniformity.class[node] == Class::Invariant || matches!(op, Op::Input(_));
            let varies = uniformity.varies(node);
            values[node] =
                if is_lasting { pool.fresh(varies, 1) } else { pool.take(varies, node, last_use[node]) };
        }
    }
    let working_set = pool.counts[1];
    for local in ir.locals.iter().filter(|local| local.is_whole() && structure.live_until[local.cell] > 0) {
        cells[local.cell] = Some(pool.fresh(cell_varies(local.cell), local.length as usize));
    }
    let [uniform_count, varying_count] = pool.counts;
    let cells = cells.into_iter().map(Option::unwrap_or_default).collect();
    Allocation { values, cells, does_set, uniform_count, varying_count, working_set }
}

fn find_homes(ir: &Ir, uniformity: &Uniformity, last_use: &[usize]) -> Homes {
    let count = ir.nodes.len();
    let (mut next_write, mut upcoming) = (vec![usize::MAX; count], vec![usize::MAX; ir.cell_count]);
    for node in (0..count).rev() {
        match ir.cell_use(node) {
            Some(CellUse::Read(cell)) => next_write[node] = upcoming[cell],
            Some(CellUse::Write(cell)) => next_write[node] = std::mem::replace(&mut upcoming[cell], node),
            None => {}
        }
    }
    let mut homes =
        Homes { home: vec![None; count], does_set: vec![None; count], busy_until: vec![0; ir.cell_count] };
    let mut last_control = 0;
    for (node, op) in ir.nodes.iter().map(|node| node.op).enumerate() {
        let (slot, value) = match op {
            Op::Get(slot) => (slot, node),
            Op::Set { slot, .. } => (slot, ir.arguments(node)[0]),
            _ => {
                last_control = if op.is_control() { node } else { last_control };
                continue;
            }
        };
        let cell = ir.cell(slot);
        let can_write_cell = matches!(ir.nodes[value].op, Op::Alu(_))
            && homes.home[value].is_none()
            && value > last_control
            && homes.busy_until[cell] <= value
            && uniformity.class[value] == uniformity.cell_class[cell];
        let is_at_home = (value == node || can_write_cell)
            && last_use[value] <= next_write[node]
            && !ir.locals[slot.local].is_whole();
        if is_at_home {
            homes.home[value] = Some(cell);
            homes.does_set[value] = (value != node).then_some(node);
        }
        homes.busy_until[cell] = homes.busy_until[cell].max(if is_at_home { last_use[value] } else { node });
    }
    homes
}

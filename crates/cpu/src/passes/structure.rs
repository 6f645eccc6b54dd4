//! How constructs nest, and how long each cell's contents matter.

use crate::ir::{CellUse, Ir, Op};

pub struct Structure {
    /// By node: where the innermost construct around it begins. A construct's own two ends lie outside it,
    /// and an `Else` begins a construct of its own.
    pub parent: Vec<Option<usize>>,
    /// By the node that begins a construct: the node that closes it. And the other way round, for an `End`
    /// or a `Repeat`.
    pub partner: Vec<usize>,
    innermost_loop: Vec<Option<usize>>,
    /// By cell: the last position at which a lane may yet read it.
    pub live_until: Vec<usize>,
}

impl Structure {
    /// Also removes the writes that come after a cell's last read.
    pub fn analyse(ir: &mut Ir) -> Self {
        let mut structure = Self::nesting(ir);
        let mut declared_at = vec![usize::MAX; ir.cell_count];
        for node in 0..ir.nodes.len() {
            match ir.cell_use(node) {
                Some(CellUse::Write(cell)) => declared_at[cell] = declared_at[cell].min(node),
                Some(CellUse::Read(cell)) => {
                    let until = structure.needed_until(declared_at[cell], node);
                    structure.live_until[cell] = structure.live_until[cell].max(until);
                }
                None => {}
            }
        }
        for local in ir.locals.iter().filter(|local| local.is_kept) {
            structure.live_until[local.cell] = usize::MAX;
        }
        for node in 0..ir.nodes.len() {
            if matches!(ir.cell_use(node), Some(CellUse::Write(cell)) if node > structure.live_until[cell]) {
                ir.remove(node);
            }
        }
        structure
    }

    fn nesting(ir: &Ir) -> Self {
        let count = ir.nodes.len();
        let (mut parent, mut innermost_loop) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut partner, mut open, mut loops) = (vec![0; count], Vec::new(), Vec::new());
        for (position, node) in ir.nodes.iter().enumerate() {
            if matches!(node.op, Op::Else | Op::End | Op::Repeat(_))
                && let Some(begin) = open.pop()
            {
                (partner[begin], partner[position]) = (position, begin);
                loops.pop_if(|innermost| *innermost == begin);
            }
            parent.push(open.last().copied());
            innermost_loop.push(loops.last().copied());
            if matches!(node.op, Op::If | Op::Else | Op::Loop | Op::Block) {
                open.push(position);
            }
            if node.op == Op::Loop {
                loops.push(position);
            }
        }
        Self { parent, partner, innermost_loop, live_until: vec![0; ir.cell_count] }
    }

    /// The constructs around a node, from the innermost outwards.
    pub fn around(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent[node], |&construct| self.parent[construct])
    }

    pub fn loops_around(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost_loop[node], |&inner| self.innermost_loop[inner])
    }

    /// How long something made at `made` must be kept for its use at `used`: to the end of every loop that
    /// comes back to the use without making it again.
    pub fn needed_until(&self, made: usize, used: usize) -> usize {
        let outermost = self.loops_around(used).take_while(|&begin| begin > made).last();
        outermost.map_or(used, |begin| self.partner[begin])
    }
}

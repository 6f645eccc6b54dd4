//! Joins common pairs of operations, so that the value between them never goes through a register.

use super::uniformity::Uniformity;
use crate::ir::{Ir, Op, Value};
use crate::machine::AluOp::{self, *};

pub fn fuse(ir: &mut Ir, uniformity: &Uniformity) {
    let mut uses = vec![0u32; ir.nodes.len()];
    for node in 0..ir.nodes.len() {
        ir.arguments(node).iter().for_each(|&value| uses[value] += 1);
    }
    let mut last_control = 0;
    for node in 0..ir.nodes.len() {
        let op = match ir.nodes[node].op {
            Op::Alu(op) => op,
            other => {
                last_control = if other.is_control() { node } else { last_control };
                continue;
            }
        };
        let &[a, b] = ir.arguments(node) else { continue };
        // Moving work into a loop or into more lanes would cost more than it saves.
        let feeds = |value: Value, inner: AluOp| {
            ir.nodes[value].op == Op::Alu(inner)
                && uses[value] == 1
                && value > last_control
                && uniformity.class[value] == uniformity.class[node]
        };
        let (fused, inner, other) = match op {
            FAdd if feeds(b, FMul) => (FMulAdd, b, a),
            FAdd if feeds(a, FMul) => (FMulAdd, a, b),
            FSub if feeds(b, FMul) => (FSubMul, b, a),
            FSub if feeds(a, FMul) => (FMulSub, a, b),
            IAdd if feeds(b, IMul) => (IMulAdd, b, a),
            IAdd if feeds(a, IMul) => (IMulAdd, a, b),
            FMul if feeds(b, FMul) => (FMulMul, b, a),
            FMul if feeds(a, FMul) => (FMulMul, a, b),
            AtMost if feeds(a, AtLeast) => (Between, a, b),
            IMin if feeds(a, IMax) => (IClamp, a, b),
            Shl | UShr | IShr if !uniformity.varies(b) => {
                let by_all = match op {
                    Shl => ShlAll,
                    UShr => UShrAll,
                    _ => IShrAll,
                };
                ir.nodes[node].op = Op::Alu(by_all);
                continue;
            }
            _ => continue,
        };
        let operands = [ir.arguments(inner)[0], ir.arguments(inner)[1], other];
        ir.nodes[node] = ir.node(Op::Alu(fused), &operands);
        ir.remove(inner);
    }
}

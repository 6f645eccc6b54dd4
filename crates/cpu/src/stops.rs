//! Why a run was refused or stopped, in words.

use threadlens_plan::{
    EntryPoint, Finding, FindingKind, Fix, Limits, Severity, byte_size, counted, product, thousands,
};

fn error(kind: FindingKind, message: impl Into<String>) -> Finding {
    Finding::new(kind, Severity::Error, message)
}

pub fn endless_loop(more_budget: &Fix) -> Finding {
    let message = "This loop seems endless, so the run was stopped. If it does end, raise the budget.";
    Finding { fix: Some(more_budget.clone()), ..error(FindingKind::EndlessLoop, message) }
}

pub fn waiting_for_another_group(more_budget: &Fix) -> Finding {
    let message = "This loop polls an atomic and never ends, so the run was stopped. Waiting for another \
                   group is not portable: a GPU need not start that group until this one has finished. \
                   Do the later work in a second pass.";
    Finding { fix: Some(more_budget.clone()), ..error(FindingKind::EndlessLoop, message) }
}

pub fn divergent_barrier([x, y, z]: [u32; 3], arrived: u32, threads: u32) -> Finding {
    let message = format!(
        "Only {} of the {} in group ({x}, {y}, {z}) reached this barrier, so the run was stopped. Every \
         thread of a group must reach the same barrier: move it out of the branch, and let no thread \
         return before it.",
        thousands(arrived),
        counted(threads, "thread"),
    );
    error(FindingKind::DivergentBarrier, message)
}

pub fn too_many_groups(groups: [u32; 3], groups_per_axis: u32) -> Finding {
    let message = format!(
        "This pass's buffer asks for {} groups, so the run was stopped. A dispatch may have {} groups along \
         an axis, and a frame {} threads.",
        product(groups),
        thousands(groups_per_axis),
        thousands(Limits::THREADS_A_FRAME)
    );
    error(FindingKind::Limit, message)
}

pub fn too_many_registers(entry: &EntryPoint, most_bytes: u64) -> Finding {
    let message = format!(
        "The variables of one group of `{}` take more than {}, which is the most that the CPU engine allows. \
         Use shorter arrays or a smaller group.",
        entry.name,
        byte_size(most_bytes)
    );
    error(FindingKind::Limit, message).at(entry.span)
}

pub fn too_much_code(entry: &EntryPoint) -> Finding {
    let message = format!(
        "`{}` is too large or too deeply nested for the CPU engine, once its calls and its copies of arrays \
         are written out.",
        entry.name
    );
    error(FindingKind::Limit, message).at(entry.span)
}

pub fn out_of_memory(name: &str, bytes: u64) -> Finding {
    let message = format!("There is not enough memory for `{name}`, which takes {}.", byte_size(bytes));
    error(FindingKind::Limit, message).about(name)
}

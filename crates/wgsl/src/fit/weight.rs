//! Refuses a frame that is too heavy outside its loops, where no guard could stop it.

use threadlens_plan::*;

use super::Job;
use super::costs::call_costs;
use super::launches::FRAME_OPERATIONS;
use crate::syntax::Tree;

/// The estimate counts both arms of every branch, so it may pass a frame's budget by this factor.
const LEEWAY: u128 = 2;

pub(super) fn refusal(job: Job, tree: &Tree) -> Option<Finding> {
    let (plan, is_software) = (job.plan, job.device.is_software);
    let costs = call_costs(tree, &tree.dependency_order().unwrap_or_default());
    let weigh = |pass: &Pass| {
        let each = costs[tree.global(&plan.entry(pass).wgsl_name)?.index()].total(is_software);
        let threads = plan.launch(pass)?.thread_count() * u128::from(pass.repeat);
        Some((threads * u128::from(each), threads, each, pass.span.unwrap_or(plan.entry(pass).span)))
    };
    let weights = || plan.passes.iter().filter_map(weigh);
    let total: u128 = weights().map(|(operations, ..)| operations).sum();
    let needed = total.div_ceil(LEEWAY * FRAME_OPERATIONS[usize::from(is_software)] as u128);
    let (_, threads, each, span) = weights().max().filter(|_| needed > plan.budget.into())?;
    let message = format!(
        "{} threads of up to {} operations each could hold the GPU for so long that the browser drops it. \
         If you mean to run this much, raise the budget.",
        thousands(threads),
        thousands(each)
    );
    Some(Finding::new(FindingKind::Limit, Severity::Error, message).at(span))
}

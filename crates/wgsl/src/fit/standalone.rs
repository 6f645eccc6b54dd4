//! Code for a page that runs by itself: as the user wrote it, wherever WebGPU allows.

use threadlens_plan::sketch::apply;
use threadlens_plan::*;

use super::guards::Guards;
use super::launches::Launches;
use super::{Job, bindings, wrapper};
use crate::syntax::parse;

/// What WebGPU guarantees.
const BIND_GROUPS: u32 = 4;
const BINDINGS_A_GROUP: u32 = 640;

/// Like a [`Fitted`], but for any browser, with its comments and without guards.
pub struct Standalone {
    pub wgsl: String,
    /// Each resource's group and binding. Any controls follow the resources in group 0.
    pub bindings: Vec<[u32; 2]>,
    pub is_in_buffer: Vec<bool>,
    /// Only those that use the controls have them.
    pub kernels: Vec<FittedKernel>,
    pub chunks: Vec<Vec<Chunk>>,
}

/// The error is a sentence that says what WebGPU cannot do.
pub fn standalone(translation: &Translation, plan: &Plan) -> Result<Standalone, String> {
    let mut device = Device::baseline(Compiler::Browser);
    let must_stay_whole = |pass: &Pass| plan.entry(pass).cooperates || plan.launch(pass).is_none();
    if plan.passes.iter().any(|pass| {
        must_stay_whole(pass)
            && !super::needs::fits_one_group(plan.entry(pass).group_size.value, &device.limits)
    }) {
        // Such a page runs only on the devices that take so large a group.
        device.limits = Limits { groups_per_axis: device.limits.groups_per_axis, ..Limits::CPU };
    }
    let (job, written) = (Job { translation, plan, device: &device }, parse(&translation.wgsl));
    let is_in_buffer = bindings::in_buffers(job, &written);
    let bound = apply(written.text, &bindings::rewrite(job, &written, &is_in_buffer)?);
    let tree = parse(&bound);
    let guards = Guards::none(&tree);
    let launches = Launches::new(job, &tree, &guards, &is_in_buffer)?;
    let chunks = launches.chunks(job);

    let controls = tree.global("tlx_controls");
    let kernel = |kernel: &Kernel| {
        let launcher = launches.of(&kernel.entry);
        let has_controls = launcher.is_wrapped
            || controls.is_some_and(|decl| tree.reachable(&[launcher.decl]).contains(&decl));
        FittedKernel {
            control_bytes: if has_controls { launcher.kernel.control_bytes } else { 0 },
            ..launcher.kernel
        }
    };
    let kernels = plan.kernels.iter().map(kernel).collect();
    let is_as_written = !launches.any_is_wrapped() && !is_in_buffer.contains(&true) && can_be_bound(plan);
    let wgsl = match (is_as_written, launches.any_is_wrapped()) {
        (true, _) => translation.wgsl.clone(),
        (false, true) => apply(&bound, &wrapper::edits(job, &tree, &guards, &launches)),
        (false, false) => bound.clone(),
    };
    let place = |(resource, id): (&Resource, u32)| {
        if is_as_written { [resource.group, resource.binding] } else { [0, id] }
    };
    Ok(Standalone {
        wgsl,
        bindings: translation.resources.iter().zip(0..).map(place).collect(),
        is_in_buffer,
        kernels,
        chunks,
    })
}

fn can_be_bound(plan: &Plan) -> bool {
    plan.resources.iter().all(|PlannedResource { declared, form, .. }| {
        let is_carried = matches!(form, Form::Texture(texture) if texture.format.carrier() != texture.format);
        declared.group < BIND_GROUPS && declared.binding < BINDINGS_A_GROUP && !is_carried
    })
}

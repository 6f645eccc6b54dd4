//! Finds what a sketch needs that the device lacks and no rewrite supplies.

use threadlens_plan::sketch::Filter;
use threadlens_plan::*;

use super::{Job, Reason, is_uniform};
use crate::syntax::{Collective, ExprKind, Tree};

/// How many bindings of each kind an entry point takes.
#[derive(Default)]
pub(super) struct Counts {
    pub storage_buffers: u32,
    pub storage_textures: u32,
    sampled_textures: u32,
    samplers: u32,
}

impl Counts {
    pub fn of(job: Job, entry: &EntryPoint, is_in_buffer: &[bool]) -> Self {
        let mut counts = Self::default();
        for used in &entry.uses {
            *match job.translation.resources[used.resource].kind {
                _ if is_in_buffer[used.resource] => &mut counts.storage_buffers,
                ResourceKind::Uniform(_) => continue,
                ResourceKind::Storage { .. } => &mut counts.storage_buffers,
                ResourceKind::Sampler => &mut counts.samplers,
                ResourceKind::Texture(texture) => match texture.class {
                    TextureClass::Sampled(_) => &mut counts.sampled_textures,
                    TextureClass::Storage { .. } => &mut counts.storage_textures,
                },
            } += 1;
        }
        counts
    }
}

pub(super) fn check(job: Job, tree: &Tree, is_in_buffer: &[bool]) -> Result<(), Reason> {
    let Job { plan, device, .. } = job;
    let enables = |extension: &str| {
        tree.directives
            .iter()
            .flat_map(|directive| &directive.words)
            .any(|&word| tree.slice(word) == extension)
    };
    if !device.has_f16 && enables("f16") {
        return Err("This device has no `f16`.".to_owned());
    }
    if !device.has_subgroups && (enables("subgroups") || uses_subgroups(tree)) {
        return Err("This device has no subgroup operations.".to_owned());
    }
    for Kernel { entry, .. } in &plan.kernels {
        check_entry(job, entry, is_in_buffer)?;
    }
    let may_diverge =
        plan.language == Language::Hlsl && plan.kernels.iter().any(|kernel| kernel.entry.cooperates);
    if may_diverge && !is_uniform(tree) {
        return Err(
            "WebGPU refuses a barrier that it cannot prove every thread of a group will reach.".to_owned()
        );
    }
    Ok(())
}

fn uses_subgroups(tree: &Tree) -> bool {
    tree.exprs().any(|(id, expr)| match expr.kind {
        ExprKind::Word => tree.source(id).contains("subgroup_") && !tree.source(id).ends_with("uniformity"),
        _ => {
            tree.builtin_call(id).is_some_and(|(name, _)| Collective::of(name) == Some(Collective::Subgroup))
        }
    })
}

fn check_entry(job: Job, entry: &EntryPoint, is_in_buffer: &[bool]) -> Result<(), Reason> {
    let (Job { plan, device, .. }, name) = (job, &entry.name);
    let (limits, counts, size) =
        (&device.limits, Counts::of(job, entry, is_in_buffer), entry.group_size.value);
    if entry.cooperates && !fits_one_group(size, limits) {
        return Err(format!(
            "A group of {} threads is too large for this device, and cannot be split because its threads work together.",
            product(size)
        ));
    }
    for (used, allowed, what) in [
        (entry.shared_bytes, limits.shared_bytes, "bytes of shared memory"),
        (counts.storage_buffers, limits.storage_buffers, "storage buffers"),
        (counts.storage_textures, limits.storage_textures, "storage textures"),
        (counts.sampled_textures, device.sampled_textures, "sampled textures"),
        (counts.samplers, device.samplers, "samplers"),
    ] {
        if used > allowed {
            return Err(format!(
                "`{name}` needs {} {what}, and this device allows {}.",
                thousands(used),
                thousands(allowed)
            ));
        }
    }
    for &Use { resource, .. } in &entry.uses {
        let PlannedResource { declared, form, .. } = &plan.resources[resource];
        match form {
            Form::Texture(texture)
                if is_in_buffer[resource] && texture.padded_bytes(0) > limits.storage_buffer_bytes =>
            {
                return Err(format!(
                    "`{}` is too large for this device to both read and write.",
                    declared.name
                ));
            }
            Form::Sampler(sampler)
                if sampler.filter != Filter::Nearest && plan.has_unfilterable_texture(entry, device) =>
            {
                return Err("This device cannot filter textures of 32-bit floats.".to_owned());
            }
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn fits_one_group(size: [u32; 3], limits: &Limits) -> bool {
    volume(size) <= limits.group_threads.into()
        && size.iter().zip(limits.group_size).all(|(&length, most)| length <= most)
}

//! Lowers one kernel, and chooses how many threads run side by side.

use std::rc::Rc;

use naga::back::pipeline_constants::process_overrides;
use naga::valid::ModuleInfo;
use naga::{AddressSpace, Module, ShaderStage, StorageAccess};
use threadlens_plan::sketch::Order;
use threadlens_plan::{Finding, Kernel, Plan, Sketch, SourceMap, Translation, volume};

use crate::ir::Slot;
use crate::machine::{CHUNK_LANES, Chunk, MOST_LANES, PADDING, Program};
use crate::passes::allocate::allocate;
use crate::passes::emit::Emitter;
use crate::passes::sharing::Sharing;
use crate::passes::structure::Structure;
use crate::passes::uniformity::Uniformity;
use crate::passes::{fuse::fuse, prune::prune};
use crate::translate::{Refusal, Request, translate};
use crate::{Probes, stops};

/// A batch is narrowed until the registers that it keeps using fit in this much of the nearest cache.
const CACHE_BYTES: usize = 32 << 10;
const FEWEST_WIDE_LANES: usize = 64;
const MOST_REGISTER_BYTES: u64 = 256 << 20;

/// A sketch's code, before it is fitted to any device.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub sketch: &'a Sketch,
    pub translation: &'a Translation,
    /// It has been validated, and may still have overrides.
    pub module: &'a Module,
    pub info: &'a ModuleInfo,
    /// From the module's spans to the sketch.
    pub source_map: &'a SourceMap,
}

/// `probes` is `None` for code that nobody observes.
pub fn lower(code: Code, plan: &Plan, kernel: &Kernel, probes: Option<Probes>) -> Result<Program, Refusal> {
    let processed = without_overrides(code, kernel)?;
    let code = processed.as_ref().map_or(code, |(module, info)| Code { module, info, ..code });
    let threads = volume(kernel.entry.group_size.value) as usize;
    let is_forward = plan.schedule.order == Order::Forward;
    let may_pack = probes.is_none() && is_forward && !kernel.entry.cooperates && threads <= MOST_LANES / 2;
    let probes = probes.unwrap_or_default();

    let mut kernel_ir = translate(Request { code, plan, entry: &kernel.entry, probes, may_pack })?;

    let ir = &mut kernel_ir.ir;
    prune(ir);
    if probes == Probes::CHECKS {
        crate::idle::mark_idle_scalars(ir, &mut kernel_ir.info);
    }
    let structure = &Structure::analyse(ir);
    let uniformity = &Uniformity::analyse(ir, structure);
    let sharing = &Sharing::analyse(ir, structure, uniformity);
    fuse(ir, uniformity);
    let allocation = &allocate(ir, structure, uniformity);

    let wave_size = plan.schedule.subgroup_size;
    let takes_turns = sharing.can_tell || !is_forward || probes.variables;
    let width = if takes_turns { 0 } else { widest(allocation.working_set) }.max(wave_size as usize);
    let groups = if may_pack && sharing.polls.is_empty() { (width / threads).max(1) } else { 1 };
    let lanes = width.min(threads * groups);
    let chunks = lanes.div_ceil(CHUNK_LANES);
    let batch_chunks = allocation.uniform_count as u64 + allocation.varying_count as u64 * chunks as u64;
    if batch_chunks * (threads.div_ceil(lanes) * size_of::<Chunk>()) as u64 > MOST_REGISTER_BYTES {
        return Err(stops::too_many_registers(&kernel.entry, MOST_REGISTER_BYTES).into());
    }

    let emitter = Emitter { ir, structure, uniformity, sharing, allocation, chunks };
    let first_slot = |local| emitter.slot(Slot { local, index: 0 });
    let mut program = Program {
        tables: [kernel_ir.tables, vec![0; PADDING]].concat(),
        shared_bytes: kernel_ir.shared_bytes as usize,
        lanes: lanes as u32,
        groups: groups as u32,
        wave_size,
        info: Rc::new(kernel_ir.info),
        variables: kernel_ir
            .kept
            .iter()
            .map(|kept| (first_slot(kept.value), first_slot(kept.is_declared)))
            .collect(),
        ..Program::default()
    };
    emitter.emit(&mut program);
    Ok(program)
}

/// `None` where the module has no overrides.
fn without_overrides(code: Code, kernel: &Kernel) -> Result<Option<(Module, ModuleInfo)>, Refusal> {
    if code.module.overrides.is_empty() {
        return Ok(None);
    }
    // naga validates the result again, and holds uniforms to a stricter layout than browsers do.
    let mut module = code.module.clone();
    for (_, global) in
        module.global_variables.iter_mut().filter(|(_, global)| global.space == AddressSpace::Uniform)
    {
        global.space = AddressSpace::Storage { access: StorageAccess::LOAD };
    }
    let entry = Some((ShaderStage::Compute, kernel.entry.wgsl_name.as_str()));
    let (module, info) =
        process_overrides(&module, code.info, entry, &kernel.constants.iter().cloned().collect()).map_err(
            |error| {
                let message =
                    format!("`{}` cannot be built with these override values: {error}.", kernel.entry.name);
                Finding::compile_error(message).at(kernel.entry.span)
            },
        )?;
    Ok(Some((module.into_owned(), info.into_owned())))
}

fn widest(working_set: usize) -> usize {
    let fitting = CACHE_BYTES / size_of::<u32>() / working_set.max(1);
    1 << fitting.clamp(FEWEST_WIDE_LANES, MOST_LANES).ilog2()
}

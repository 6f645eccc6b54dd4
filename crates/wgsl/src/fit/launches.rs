//! Cuts launches into dispatches that the device can make, and gives each its budget.

use std::array::from_fn;

use threadlens_plan::*;

use super::guards::{Guard, Guards, UNIT};
use super::needs::{Counts, fits_one_group};
use super::{Job, Reason, textures};
use crate::syntax::{DeclId, Tree};

/// What one thread may do, in operations: a few million turns of a light loop, and a fraction of a
/// second on any device.
const THREAD_OPERATIONS: f64 = (1u64 << 26) as f64;
/// What a frame may do, on a GPU and on a software device. The latter is slower, but has no watchdog.
pub(super) const FRAME_OPERATIONS: [f64; 2] = [(1u64 << 39) as f64, (1u64 << 37) as f64];
/// A frame is stopped once it is this part of its budget ahead of its threads' shares.
const OVERDRAFT: f64 = 1.0 / 32.0;
/// No thread's share is more than this part of its own budget, so that a launch of few threads, all of
/// them under way at once, is stopped as early as any other.
const LARGEST_SHARE: f64 = 1.0 / 8.0;
/// A coin is two to the power of this many units of fuel.
pub(super) const COIN_BITS: u32 = 23;
/// What the threads of one group may do together where a software device takes them in turn.
const SOFTWARE_GROUP_OPERATIONS: f64 = (1u64 << 31) as f64;

pub(super) const RATION: u32 = (1 << 20) / UNIT;
pub(super) const MOST_FUEL: u32 = 1 << 30;

/// A software device spends time even on threads that return at once, so it gets its work in pieces.
const SOFTWARE_CHUNK_THREADS: u32 = 1 << 19;
/// Stands in for the size of an indirect launch.
pub(super) const INDIRECT_THREADS: f64 = 65_536.0;
const FIXED_CONTROL_BYTES: usize = 48;

/// How one entry point is launched.
pub(super) struct Launcher<'a> {
    pub entry: &'a EntryPoint,
    pub decl: DeclId,
    pub kernel: FittedKernel,
    pub is_wrapped: bool,
    pub is_indirect: bool,
    /// Its groups ask as one whether the run has been stopped, which takes a word of shared memory.
    pub leaves_together: bool,
}

pub(super) struct Launches<'a> {
    pub all: Vec<Launcher<'a>>,
    pub report: ReportBinding,
    pub is_in_buffer: &'a [bool],
}

pub(super) fn controls_declaration(job: Job, is_in_buffer: &[bool]) -> String {
    format!(
        "struct tlx_Controls {{ first_group: vec3u, fuel: i32, groups: vec3u, turns: i32, share: i32, overdraft: i32, extents: array<vec4u, {}> }}
@group(0) @binding({}) var<uniform> tlx_controls: tlx_Controls;",
        extent_count(job, is_in_buffer),
        job.plan.resources.len()
    )
}

fn extent_count(job: Job, is_in_buffer: &[bool]) -> usize {
    textures::in_buffers(job, is_in_buffer).count().max(1)
}

impl<'a> Launches<'a> {
    pub fn new(job: Job<'a>, tree: &Tree, guards: &Guards, is_in_buffer: &'a [bool]) -> Result<Self, Reason> {
        let limits = &job.device.limits;
        let report = report_binding(job, tree, guards, is_in_buffer)?;
        let control_bytes = (FIXED_CONTROL_BYTES + 16 * extent_count(job, is_in_buffer)) as u32;
        let launcher = |(entry, decl): (&'a EntryPoint, DeclId)| {
            let (size, guard) = (entry.group_size.value, guards.of(decl));
            let most = limits.group_threads.min(limits.group_size[0]);
            // A group that is only too long along one axis would fit in one part, but must still be laid flat.
            let is_split = job.runs(entry) && !fits_one_group(size, limits);
            let parts = if is_split { (volume(size) as u32).div_ceil(most).max(2) } else { 1 };
            let is_too_long = |pass: &Pass| match pass.groups {
                PassGroups::Direct(groups) => groups.iter().any(|&count| count > limits.groups_per_axis),
                PassGroups::Indirect(_) => false,
            };
            let passes =
                job.plan.passes.iter().filter(|pass| job.plan.entry(pass).wgsl_name == entry.wgsl_name);
            let is_wrapped = guard != Guard::None || is_split || passes.clone().any(is_too_long);
            let is_indirect = passes.into_iter().any(|pass| matches!(pass.groups, PassGroups::Indirect(_)));
            let has_controls = is_wrapped || textures::in_buffers(job, is_in_buffer).next().is_some();
            let kernel = FittedKernel {
                control_bytes: if has_controls { control_bytes } else { 0 },
                report: (guard != Guard::None).then_some(report),
                parts,
            };
            let leaves_together =
                guard == Guard::Turns && entry.shared_bytes.saturating_add(16) <= limits.shared_bytes;
            Launcher { entry, decl, kernel, is_wrapped, is_indirect, leaves_together }
        };
        let all: Vec<_> = job.entries(tree).map(launcher).collect();
        if all.len() < job.translation.entries.len() || !tree.errors.is_empty() {
            return Err("Its code is nested too deeply to be fitted to a GPU.".to_owned());
        }
        Ok(Self { all, report, is_in_buffer })
    }

    pub fn any_is_wrapped(&self) -> bool {
        self.all.iter().any(|launcher| launcher.is_wrapped)
    }

    pub fn of(&self, entry: &EntryPoint) -> &Launcher<'a> {
        let index = self.all.iter().position(|launcher| launcher.entry.wgsl_name == entry.wgsl_name);
        &self.all[index.unwrap_or_default()]
    }

    /// See [`Fitted::chunks`].
    pub fn chunks(&self, job: Job) -> Vec<Vec<Chunk>> {
        let plan = job.plan;
        let threads =
            |pass: &Pass| plan.launch(pass).map_or(INDIRECT_THREADS, |launch| launch.thread_count() as f64);
        let guarded = || plan.passes.iter().filter(|pass| self.of(plan.entry(pass)).kernel.report.is_some());
        let dispatches: f64 = guarded().map(|pass| f64::from(pass.repeat)).sum();
        let all_threads: f64 = guarded().map(|pass| threads(pass) * f64::from(pass.repeat)).sum();
        let chunks = |pass: &Pass| {
            let launcher = self.of(plan.entry(pass));
            let part = (1.0 / dispatches.max(1.0)).max(threads(pass) / all_threads.max(1.0));
            self.cut(job, launcher, pass, Budget::new(job, launcher, threads(pass), part))
        };
        plan.passes.iter().map(chunks).collect()
    }

    fn cut(&self, job: Job, launcher: &Launcher, pass: &Pass, budget: Budget) -> Vec<Chunk> {
        let controls = |first, groups| match launcher.kernel.control_bytes {
            0 => Vec::new(),
            _ => self.controls(job, first, groups, budget),
        };
        let PassGroups::Direct(groups) = pass.groups else {
            return vec![Chunk { groups: [0; 3], controls: controls([0; 3], [0; 3]), is_gated: true }];
        };
        let is_gated = job.device.is_software && launcher.kernel.report.is_some();
        let mut room = if is_gated {
            SOFTWARE_CHUNK_THREADS / volume(launcher.entry.group_size.value) as u32
        } else {
            u32::MAX
        };
        let most: [u32; 3] = from_fn(|axis| {
            let limit = job.device.limits.groups_per_axis / if axis == 2 { launcher.kernel.parts } else { 1 };
            let length = groups[axis].min(limit).min(room).max(1);
            room /= length;
            length
        });
        let grid: [u32; 3] = from_fn(|axis| groups[axis].div_ceil(most[axis]));
        let chunk = |index: u64| {
            let at = unflatten(index, grid);
            let first: [u32; 3] = from_fn(|axis| at[axis] * most[axis]);
            let size = from_fn(|axis| most[axis].min(groups[axis] - first[axis]));
            Chunk { groups: size, controls: controls(first, groups), is_gated: is_gated && index > 0 }
        };
        (0..volume(grid) as u64).map(chunk).collect()
    }

    /// The bytes of `tlx_Controls`. An indirect launch has no `groups`, and takes the device's word.
    fn controls(&self, job: Job, [x, y, z]: [u32; 3], groups: [u32; 3], budget: Budget) -> Vec<u8> {
        let mut rows = vec![
            [x, y, z, budget.fuel],
            [groups[0], groups[1], groups[2], budget.turns],
            [budget.share, budget.overdraft, 0, 0],
        ];
        rows.extend(textures::in_buffers(job, self.is_in_buffer).map(|(_, texture)| {
            let [width, height, depth] = texture.extent;
            [width, height, depth, texture.row_pitch(0) / texture.format.carrier().texel_bytes() as u32]
        }));
        rows.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}

/// What a dispatch may do, in units of fuel.
#[derive(Clone, Copy)]
struct Budget {
    /// For each thread.
    fuel: u32,
    turns: u32,
    share: u32,
    /// For the whole frame, in coins.
    overdraft: u32,
}

impl Budget {
    /// `part` is the dispatch's part of the frame's budget.
    fn new(job: Job, launcher: &Launcher, threads: f64, part: f64) -> Self {
        let units = |operations: f64| operations * f64::from(job.plan.budget) / f64::from(UNIT);
        let count = |operations: f64| units(operations).clamp(1.0, MOST_FUEL.into()) as u32;
        let frame = FRAME_OPERATIONS[usize::from(job.device.is_software)];
        // A loop that counts turns does not hear of a stop, so every thread in flight may use them all.
        let turns = match (launcher.leaves_together, job.device.is_software) {
            (true, true) => SOFTWARE_GROUP_OPERATIONS / volume(launcher.entry.group_size.value) as f64,
            (true, false) => (frame / 4.0 / threads).max(THREAD_OPERATIONS / 16.0),
            (false, _) => frame / 8.0 / threads,
        };
        Self {
            fuel: count(THREAD_OPERATIONS),
            turns: count(turns.min(THREAD_OPERATIONS)),
            share: count((frame * part / threads).min(THREAD_OPERATIONS * LARGEST_SHARE)),
            overdraft: count(frame * OVERDRAFT / f64::from(1u32 << COIN_BITS)),
        }
    }
}

fn report_binding(
    job: Job,
    tree: &Tree,
    guards: &Guards,
    is_in_buffer: &[bool],
) -> Result<ReportBinding, Reason> {
    let guarded =
        job.entries(tree).filter(|&(entry, decl)| job.runs(entry) && guards.of(decl) != Guard::None);
    let counts: Vec<_> = guarded.map(|(entry, _)| Counts::of(job, entry, is_in_buffer)).collect();
    let limits = &job.device.limits;
    if counts.iter().all(|counts| counts.storage_buffers < limits.storage_buffers) {
        Ok(ReportBinding::Buffer)
    } else if counts.iter().all(|counts| counts.storage_textures < limits.storage_textures) {
        Ok(ReportBinding::Texture)
    } else {
        Err("It takes all of this device's storage buffers and textures, which leaves none to guard its loops.".to_owned())
    }
}

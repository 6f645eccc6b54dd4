//! A GPU, and code made to suit it: what the compiler hands to the GPU engine.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    Assets, EntryPoint, Finding, FindingKind, Fix, Form, Format, Limits, Plan, PlannedResource, ResourceKind,
    SampleKind, Severity, SourceMap, Span, Texture, TextureClass, thousands,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    /// May be empty, as browsers keep it to themselves.
    pub name: String,
    pub limits: Limits,
    /// How many of these one entry point may use.
    pub uniform_buffers: u32,
    pub sampled_textures: u32,
    pub samplers: u32,
    pub has_f16: bool,
    pub has_subgroups: bool,
    pub has_timestamps: bool,
    /// It can sample 32-bit float textures with a linear filter.
    pub filters_f32: bool,
    /// It is a program on the CPU, such as SwiftShader or lavapipe.
    pub is_software: bool,
    pub compiler: Compiler,
}

/// What reads the WGSL that a device is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compiler {
    Browser,
    Naga,
}

impl Device {
    /// A device with only what WebGPU guarantees.
    pub fn baseline(compiler: Compiler) -> Self {
        Self {
            name: String::new(),
            limits: Limits::WEBGPU,
            uniform_buffers: 12,
            sampled_textures: 16,
            samplers: 16,
            has_f16: false,
            has_subgroups: false,
            has_timestamps: false,
            filters_f32: false,
            is_software: false,
            compiler,
        }
    }

    pub fn can_filter(&self, format: Format) -> bool {
        format.kind() == SampleKind::Float && (self.filters_f32 || format.carrier().channel_bits()[0] < 32)
    }
}

/// A plan's code and launches as one device can run them.
///
/// Everything is bound in group 0: each resource at its own index, then the controls, then the report.
/// The code has no comments, so that it stays the same while settings change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fitted {
    /// The code on which the browser gives its verdict.
    pub unguarded: String,
    /// From `unguarded` to the sketch's text.
    pub source_map: SourceMap,
    /// The code that runs, where it has loop guards or launches of its own.
    pub guarded: Option<String>,
    /// By resource: whether this uniform or texture is bound as a storage buffer instead. A texture's
    /// buffer holds its [`Format::carrier`], in rows of [`Texture::row_pitch`].
    pub is_in_buffer: Vec<bool>,
    /// One for each of the plan's kernels.
    pub kernels: Vec<FittedKernel>,
    /// For each of the plan's passes, the dispatches that together make one repeat.
    pub chunks: Vec<Vec<Chunk>>,
    /// The guarded loops, by the numbers that a [`Report`] gives them.
    pub loops: Vec<Span>,
    /// Raises `//! budget`.
    pub more_budget: Fix,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedKernel {
    /// The size of the uniform that takes [`Chunk::controls`], or 0 for none.
    pub control_bytes: u32,
    pub report: Option<ReportBinding>,
    /// Each group runs as this many smaller ones, which lie along z.
    pub parts: u32,
}

/// How a guarded kernel reaches the [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ReportBinding {
    Buffer,
    /// A row of `r32uint` texels, for a kernel that has no storage buffer to spare.
    Texture,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    /// Before splitting into parts. An indirect pass has one chunk, and ignores this.
    pub groups: [u32; 3],
    pub controls: Vec<u8>,
    /// It is worth the cost of skipping this chunk altogether once the run has been stopped.
    pub is_gated: bool,
}

/// Three words through which code on the GPU stops a run: a cause, a place, and the guards' count of
/// the work done, which the engine zeroes for each frame.
pub struct Report;

impl Report {
    pub const BYTES: u64 = 12;
    pub const WORK_OFFSET: u64 = 8;

    /// One thread used up its budget. The place is a loop.
    pub const THREAD_OVERRAN: u32 = 1;
    /// The threads together used up the frame's budget. The place is a loop.
    pub const FRAME_OVERRAN: u32 = 2;
    /// Counts read from a buffer were past the limits. The place is a pass.
    pub const TOO_MANY_GROUPS: u32 = 3;
}

impl Fitted {
    pub fn wgsl(&self) -> &str {
        self.guarded.as_deref().unwrap_or(&self.unguarded)
    }

    /// Why a run was stopped, if its report says that it was.
    pub fn stop(&self, plan: &Plan, device: &Device, [cause, place]: [u32; 2]) -> Option<Finding> {
        let message = match cause {
            Report::THREAD_OVERRAN => {
                "This loop seems endless, so the run was stopped. If it does end, raise the budget."
            }
            Report::FRAME_OVERRAN => {
                "This loop is endless, or far too long for so many threads, so the run was stopped. \
                 If you mean it to take this long, raise the budget."
            }
            Report::TOO_MANY_GROUPS => {
                let message = format!(
                    "The counts in this pass's buffer are too large, so the run was stopped. This device \
                     allows {} groups along an axis, and a frame may have {} threads.",
                    thousands(device.limits.groups_per_axis),
                    thousands(Limits::THREADS_A_FRAME)
                );
                let span = plan.passes.get(place as usize).and_then(|pass| pass.span);
                return Some(Finding::new(FindingKind::Limit, Severity::Error, message).at(span));
            }
            _ => return None,
        };
        let finding = Finding::new(FindingKind::EndlessLoop, Severity::Error, message);
        Some(Finding {
            fix: Some(self.more_budget.clone()),
            ..finding.at(self.loops.get(place as usize).copied())
        })
    }
}

impl Format {
    /// The format in which a GPU keeps this one: the narrowest that holds all its values and that every
    /// device can store to.
    pub fn carrier(self) -> Self {
        use Format::*;
        match self {
            R8Unorm | Rg8Unorm | Bgra8Unorm => Rgba8Unorm,
            R8Snorm | Rg8Snorm => Rgba8Snorm,
            R8Uint | Rg8Uint => Rgba8Uint,
            R8Sint | Rg8Sint => Rgba8Sint,
            R16Uint | Rg16Uint | Rgb10a2Uint => Rgba16Uint,
            R16Sint | Rg16Sint => Rgba16Sint,
            R16Float | Rg16Float | Rg11b10Ufloat => Rgba16Float,
            R16Unorm | R16Snorm => R32Float,
            Rg16Unorm | Rg16Snorm => Rg32Float,
            Rgba16Unorm | Rgba16Snorm | Rgb10a2Unorm => Rgba32Float,
            _ => self,
        }
    }

    /// Appends these texels to `output` in another format.
    pub fn convert(self, texels: &[u8], to: Self, output: &mut Vec<u8>) {
        if self == to {
            return output.extend_from_slice(texels);
        }
        for texel in texels.chunks_exact(self.texel_bytes()) {
            let mut converted = [0; 16];
            to.encode(self.decode(texel), &mut converted);
            output.extend_from_slice(&converted[..to.texel_bytes()]);
        }
    }
}

impl PlannedResource {
    /// [`Self::initial_bytes`] as a GPU takes them: whole words, and a texture's carrier in padded rows.
    pub fn initial_gpu_bytes(&self, assets: &Assets) -> Option<Vec<u8>> {
        let Form::Texture(texture @ Texture { format, .. }) = &self.form else {
            let mut bytes = self.initial_bytes(assets)?;
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            return Some(bytes);
        };
        // A format with no alpha reads it as 1, so its carrier is never all zero.
        let gains_alpha = format.channels() < format.carrier().channels();
        let bytes = self
            .initial_bytes(assets)
            .or_else(|| gains_alpha.then(|| vec![0; self.form.byte_size() as usize]))?;
        let mut padded = Vec::new();
        for level in 0..texture.levels {
            let Range { start, end } = texture.level_bytes(level);
            for row in bytes[start as usize..end as usize].chunks_exact(texture.row_bytes(level) as usize) {
                let next_row = padded.len() + texture.row_pitch(level) as usize;
                format.convert(row, format.carrier(), &mut padded);
                padded.resize(next_row, 0);
            }
        }
        Some(padded)
    }
}

impl Texture {
    pub fn row_bytes(&self, level: u32) -> u64 {
        u64::from(self.level_extent(level)[0]) * self.format.texel_bytes() as u64
    }

    /// The bytes from one row to the next when a level's carrier is copied to or from a GPU buffer.
    pub fn row_pitch(&self, level: u32) -> u32 {
        (self.level_extent(level)[0] * self.format.carrier().texel_bytes() as u32).next_multiple_of(256)
    }

    /// The size of a level in such a buffer.
    pub fn padded_bytes(&self, level: u32) -> u64 {
        let [_, height, depth] = self.level_extent(level);
        u64::from(self.row_pitch(level)) * u64::from(height) * u64::from(depth)
    }
}

impl Plan {
    /// Whether `entry` uses a sampled texture of floats that `device` cannot filter.
    pub fn has_unfilterable_texture(&self, entry: &EntryPoint, device: &Device) -> bool {
        entry.uses.iter().map(|used| &self.resources[used.resource]).any(|resource| {
            match (&resource.declared.kind, &resource.form) {
                (ResourceKind::Texture(declared), Form::Texture(texture)) => {
                    declared.class == TextureClass::Sampled(SampleKind::Float)
                        && !device.can_filter(texture.format)
                }
                _ => false,
            }
        })
    }
}

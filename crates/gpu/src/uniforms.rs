//! One buffer that holds every uniform of every dispatch in a frame.

use std::cell::RefCell;

use threadlens_plan::sketch::Live;
use threadlens_plan::{Fitted, Inputs, Plan, ResourceId, UniformBlock};
use wgpu::BufferUsages;

use crate::context::{Buffer, Context};
use crate::gate;

/// The largest alignment that a device may ask of an offset.
const ALIGNMENT: usize = 256;

pub(crate) struct Uniforms {
    pub buffer: Buffer,
    /// By pass and uniform: where the first repeat's copy is, and how far on each further one.
    blocks: Vec<Vec<(ResourceId, usize, usize)>>,
    /// By pass and chunk.
    pub chunks: Vec<Vec<ChunkOffsets>>,
    /// The buffer's first bytes, which hold the blocks that change from frame to frame.
    live_bytes: RefCell<Vec<u8>>,
    live: Vec<Copy>,
}

pub(crate) struct ChunkOffsets {
    pub controls: u32,
    pub gate: Option<u32>,
}

/// A block's bytes for one repeat.
struct Copy {
    pass: usize,
    block: usize,
    repeat: u32,
    offset: usize,
}

impl Uniforms {
    pub fn new(context: &Context, plan: &Plan, fitted: &Fitted) -> Self {
        let (mut bytes, mut live, mut blocks) = (Vec::new(), Vec::new(), vec![Vec::new(); plan.passes.len()]);
        let mut placed: Vec<(&UniformBlock, usize)> = Vec::new();
        let mut live_end = 0;
        for wants_live in [true, false] {
            live_end = bytes.len();
            for (pass, planned) in plan.passes.iter().enumerate() {
                let each = planned.uniforms.iter().enumerate();
                for (block, uniform) in each.filter(|(_, uniform)| uniform.live.is_empty() != wants_live) {
                    let varies = uniform.live.iter().any(|field| field.source == Live::Repeat);
                    let shared =
                        placed.iter().rfind(|(other, _)| !varies && *other == uniform).map(|&(_, at)| at);
                    let first = shared.unwrap_or(bytes.len());
                    let copies = if varies { planned.repeat } else { shared.is_none().into() };
                    for repeat in 0..copies {
                        let offset = append(&mut bytes, &uniform.bytes) as usize;
                        live.extend(wants_live.then_some(Copy { pass, block, repeat, offset }));
                    }
                    placed.push((uniform, first));
                    let stride = if varies { uniform.bytes.len().next_multiple_of(ALIGNMENT) } else { 0 };
                    blocks[pass].push((uniform.resource, first, stride));
                }
            }
        }
        let mut chunks = Vec::new();
        for (pass, of_pass) in fitted.chunks.iter().enumerate() {
            let offsets = of_pass.iter().map(|chunk| ChunkOffsets {
                controls: append(&mut bytes, &chunk.controls),
                gate: gate::request(context, plan, fitted, pass, chunk)
                    .map(|words| append(&mut bytes, &words)),
            });
            chunks.push(offsets.collect());
        }
        let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let buffer = context.buffer(bytes.len() as u64, usage);
        if live_end < bytes.len() {
            context.queue.write_buffer(&buffer, live_end as u64, &bytes[live_end..]);
        }
        bytes.truncate(live_end);
        Self { buffer, blocks, chunks, live_bytes: RefCell::new(bytes), live }
    }

    pub fn offset(&self, pass: usize, resource: ResourceId, repeat: u32) -> u32 {
        let block = self.blocks[pass].iter().find(|(known, ..)| *known == resource);
        block.map_or(0, |(_, first, stride)| first + stride * repeat as usize) as u32
    }

    pub fn upload(&self, context: &Context, plan: &Plan, inputs: &Inputs) {
        let mut bytes = self.live_bytes.borrow_mut();
        for &Copy { pass, block, repeat, offset } in &self.live {
            plan.write_uniform(&plan.passes[pass].uniforms[block], inputs, repeat, &mut bytes[offset..]);
        }
        if !bytes.is_empty() {
            context.queue.write_buffer(&self.buffer, 0, &bytes);
        }
    }
}

fn append(bytes: &mut Vec<u8>, block: &[u8]) -> u32 {
    let offset = bytes.len();
    bytes.extend_from_slice(block);
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
    offset as u32
}

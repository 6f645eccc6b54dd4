//! The pass that draws a mesh pipeline's primitives from its buffers.

use threadlens_plan::Plan;
use threadlens_plan::mesh::{BACKGROUND, Pipeline, Summary, VERTEX_SHADER};
use threadlens_plan::sketch::Primitive;
use wgpu::ShaderStages;

use crate::context::{Buffer, Context};
use crate::pipelines::storage;
use crate::slot::Slot;

const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Makes the bindings that a compute pass would have into the draw's.
pub(crate) fn adapt_bindings(mesh: &Pipeline, bindings: &mut Vec<wgpu::BindGroupLayoutEntry>) {
    let unbound = [Some(mesh.tasks), Some(mesh.indices), mesh.picture];
    bindings.retain(|entry| !unbound.contains(&Some(entry.binding as usize)));
    for entry in bindings {
        (entry.visibility, entry.ty) = match entry.binding as usize == mesh.groups {
            true => (ShaderStages::VERTEX, storage(true)),
            false => (ShaderStages::FRAGMENT, entry.ty),
        };
    }
}

pub(crate) fn pipeline(
    device: &wgpu::Device,
    layout: &wgpu::PipelineLayout,
    topology: Primitive,
    fragment: wgpu::FragmentState,
) -> wgpu::RenderPipeline {
    let topology = match topology {
        Primitive::Points => wgpu::PrimitiveTopology::PointList,
        Primitive::Lines => wgpu::PrimitiveTopology::LineList,
        Primitive::Triangles => wgpu::PrimitiveTopology::TriangleList,
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module: fragment.module,
            entry_point: Some(VERTEX_SHADER),
            compilation_options: fragment.compilation_options.clone(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState { topology, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(fragment),
        multiview_mask: None,
        cache: None,
    })
}

/// Frees its memory when dropped.
pub(crate) struct Depth(wgpu::TextureView);

impl Depth {
    /// `None` where the plan draws nothing.
    pub fn new(context: &Context, plan: &Plan) -> Option<Self> {
        let [width, height, _] = plan.resources[plan.mesh_pipeline()?.picture?].form.extent();
        let texture = context.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: DEPTH_FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Some(Self(texture.create_view(&Default::default())))
    }
}

impl Drop for Depth {
    fn drop(&mut self) {
        self.0.texture().destroy();
    }
}

/// What a draw reads and writes, besides its bind group.
#[derive(Clone, Copy)]
pub(crate) struct Targets<'a> {
    counts: &'a Buffer,
    indices: &'a Buffer,
    picture: &'a wgpu::TextureView,
    depth: &'a Depth,
}

impl<'a> Targets<'a> {
    pub fn new(mesh: &Pipeline, depth: &'a Depth, slot: impl Fn(usize) -> &'a Slot) -> Option<Self> {
        match [mesh.tasks, mesh.indices, mesh.picture?].map(slot) {
            [Slot::Buffer(counts), Slot::Buffer(indices), Slot::Image(picture)] => {
                Some(Self { counts, indices, picture: &picture.view, depth })
            }
            _ => None,
        }
    }

    /// Clears the picture, and draws with the pipeline and bind group that `prepare` sets.
    pub fn draw(
        self,
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
        prepare: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        let [r, g, b, a] = BACKGROUND.map(|level| f64::from(level) / 255.0);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.picture,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth.0,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            timestamp_writes,
            ..Default::default()
        });
        prepare(&mut pass);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed_indirect(self.counts, Summary::DRAW_OFFSET);
    }
}

//! Draws a sketch's own text with real mesh shading.

use pollster::block_on;
use threadlens_plan::mesh::{BACKGROUND, Stage};
use threadlens_plan::sketch::Primitive;
use threadlens_plan::{Form, Inputs};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::Rig;

pub struct Reference {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Reference {
    #[expect(unsafe_code, reason = "wgpu has no other way to ask for mesh shading")]
    pub fn new() -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::EXPERIMENTAL_MESH_SHADER | wgpu::Features::SUBGROUP,
            required_limits: adapter.limits(),
            // SAFETY: at worst, a fault in the experimental feature brings this test down.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        let (device, queue) =
            block_on(adapter.request_device(&descriptor)).expect("this test needs mesh shading");
        Self { device, queue }
    }

    /// The picture of `rig`'s latest frame, from the same uniforms and buffers.
    pub fn picture(&self, rig: &Rig) -> Vec<u8> {
        let (plan, device) = (rig.plan.as_ref().unwrap(), &self.device);
        let pipeline = self.pipeline(rig);
        let buffers = self.buffers(rig);
        let entries = buffers.iter().map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding: *binding,
            resource: buffer.as_entire_binding(),
        });
        let entries: Vec<_> = entries.collect();
        let group = (!entries.is_empty()).then(|| {
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries,
            })
        });

        let [width, height, _] = rig.resource("picture").1.extent();
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let [colour, depth] = [TextureFormat::Rgba8Unorm, TextureFormat::Depth32Float].map(|format| {
            let (dimension, usage) =
                (wgpu::TextureDimension::D2, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension,
                format,
                usage,
                view_formats: &[],
                texture_binding_view_dimension: None,
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        });
        let [r, g, b, a] = BACKGROUND.map(|level| f64::from(level) / 255.0);
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &colour,
                depth_slice: None,
                resolve_target: None,
                ops: cleared(wgpu::Color { r, g, b, a }),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(cleared(1.0)),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        group.iter().for_each(|group| pass.set_bind_group(0, group, &[]));
        let [x, y, z] = plan.launch(&plan.passes[plan.mesh_launch().unwrap()]).unwrap().groups;
        pass.draw_mesh_tasks(x, y, z);
        drop(pass);

        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (4 * width * height).into(),
            usage,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
        encoder.copy_texture_to_buffer(
            colour.texture().as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            size,
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap().to_vec()
    }

    fn pipeline(&self, rig: &Rig) -> wgpu::RenderPipeline {
        let plan = rig.plan.as_ref().unwrap();
        let source = wgpu::ShaderSource::Wgsl(without_primitive_culling(&rig.sketch.text).into());
        let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let name = |stage| plan.mesh_pass(stage).map(|pass| plan.entry(&plan.passes[pass]).name.as_str());
        let topology = match plan.mesh_pipeline().unwrap().topology {
            Primitive::Lines => wgpu::PrimitiveTopology::LineList,
            _ => wgpu::PrimitiveTopology::TriangleList,
        };
        self.device.create_mesh_pipeline(&wgpu::MeshPipelineDescriptor {
            label: None,
            layout: None,
            task: name(Stage::Task).map(|name| wgpu::TaskState {
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
            }),
            mesh: wgpu::MeshState {
                module,
                entry_point: name(Stage::Mesh),
                compilation_options: Default::default(),
            },
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: TextureFormat::Depth32Float,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: name(Stage::Draw),
                compilation_options: Default::default(),
                targets: &[Some(TextureFormat::Rgba8Unorm.into())],
            }),
            multiview: None,
            cache: None,
        })
    }

    /// What the user's stages bind, by binding.
    fn buffers(&self, rig: &Rig) -> Vec<(u32, wgpu::Buffer)> {
        let plan = rig.plan.as_ref().unwrap();
        let passes = || plan.passes.iter().filter(|pass| plan.entry(pass).mesh_stage().is_some());
        let is_used = |id| passes().any(|pass| plan.entry(pass).uses.iter().any(|used| used.resource == id));
        let own = plan
            .resources
            .iter()
            .enumerate()
            .filter(|&(id, resource)| resource.declared.span.is_some() && is_used(id));
        own.map(|(id, resource)| {
            let mut contents = vec![0; resource.form.byte_size().next_multiple_of(16) as usize];
            match (
                &resource.form,
                passes().flat_map(|pass| &pass.uniforms).find(|block| block.resource == id),
            ) {
                (Form::Uniform(_), Some(block)) => {
                    plan.write_uniform(block, &Inputs::at_frame(rig.frame - 1), 0, &mut contents)
                }
                _ => contents = rig.bytes(&resource.declared.name),
            }
            let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE;
            let descriptor = wgpu::util::BufferInitDescriptor { label: None, contents: &contents, usage };
            (resource.declared.binding, self.device.create_buffer_init(&descriptor))
        })
        .collect()
    }
}

fn cleared<T>(value: T) -> wgpu::Operations<T> {
    wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Store }
}

/// Writing `cull_primitive` aborts lavapipe. The examples cull only what cannot be seen, so the reference
/// leaves out the member and each line that assigns to it.
fn without_primitive_culling(text: &str) -> String {
    const BUILTIN: &str = "@builtin(cull_primitive)";
    let Some((member, _)) = text.split_once(BUILTIN).and_then(|(_, rest)| rest.split_once(':')) else {
        return text.to_owned();
    };
    let assignment = format!(".{} = ", member.trim());
    text.lines()
        .filter(|line| !line.contains(BUILTIN) && !line.contains(&assignment))
        .collect::<Vec<_>>()
        .join("\n")
}

//! Draws a window onto a texture or buffer, without its data leaving the device.

use std::cell::RefCell;
use std::rc::Rc;

use threadlens_plan::{Channels, Dimension, Form, SampleKind, Scalar, Texture, View, Window, volume};
use wgpu::{BufferUsages, ShaderStages};

use crate::context::{Buffer, Context, bytes_of, entry};
use crate::image;
use crate::pipelines::{Recipe, binding, layouts, storage, uniform};
use crate::slot::Slot;

const LOOK_BYTES: u64 = 144;
const SURVEY_GROUPS: u32 = 512;

pub(crate) struct Painter {
    look: Buffer,
    extremes: Buffer,
    brushes: RefCell<Vec<Rc<Brush>>>,
}

/// The pipeline for one kind of source and target.
struct Brush {
    source: wgpu::BindingType,
    format: wgpu::TextureFormat,
    wgsl: String,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
}

pub(crate) struct Target<'a> {
    pub texture: &'a wgpu::Texture,
    pub premultiplies: bool,
}

impl Painter {
    pub fn new(context: &Context) -> Self {
        Self {
            look: context.buffer(LOOK_BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            extremes: context.buffer(8, BufferUsages::STORAGE | BufferUsages::COPY_DST),
            brushes: RefCell::default(),
        }
    }

    /// `encoder` must be submitted before the next call.
    pub fn paint(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        (form, slot): (&Form, &Slot),
        view: &View,
        target: Target,
    ) {
        let texels;
        let (texture, source) = match slot {
            Slot::Buffer(buffer) => (None, buffer.as_entire_binding()),
            Slot::Image(image) => {
                let dimension = match image.form.dimension {
                    Dimension::Cube | Dimension::CubeArray => Dimension::D2Array,
                    other => other,
                };
                texels = image::view(&image.texture, dimension);
                (Some(Texture { dimension, ..image.form }), wgpu::BindingResource::TextureView(&texels))
            }
            Slot::Empty => return,
        };
        let brush = self.brush(context, texture, target.texture.format());
        let is_automatic = view.tone.range.is_none() && !form.holds_colour();
        context.queue.write_buffer(&self.look, 0, &look(form, view, is_automatic, target.premultiplies));
        let bind = |layout, extremes| {
            let extremes = entry(extremes, self.extremes.as_entire_binding());
            context.bind_group(
                layout,
                &[entry(0, self.look.as_entire_binding()), entry(2, source.clone()), extremes],
            )
        };

        let survey = is_automatic.then(|| {
            let bindings =
                vec![binding(0, uniform(false)), binding(1, storage(false)), binding(2, brush.source)];
            let recipe = Recipe { entry: "survey".to_owned(), constants: Vec::new(), bindings, draws: None };
            context.pipelines.borrow_mut().pipeline(&context.device, &brush.wgsl, recipe)
        });
        if let Some(survey) = &survey {
            encoder.clear_buffer(&self.extremes, 0, None);
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some("display"),
                ..Default::default()
            });
            survey.set_on(&mut pass);
            pass.set_bind_group(0, &bind(&survey.layout, 1), &[]);
            pass.dispatch_workgroups(SURVEY_GROUPS, 1, 1);
        }

        let attachment = wgpu::RenderPassColorAttachment {
            view: &image::view(target.texture, Dimension::D2),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations::default(),
        };
        let descriptor =
            wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor);
        pass.set_pipeline(&brush.pipeline);
        pass.set_bind_group(0, &bind(&brush.layout, 3), &[]);
        pass.draw(0..3, 0..1);
    }

    fn brush(&self, context: &Context, texture: Option<Texture>, format: wgpu::TextureFormat) -> Rc<Brush> {
        let source = texture.map_or(storage(true), |texture| image::sampled(&texture, false));
        let mut brushes = self.brushes.borrow_mut();
        if let Some(known) = brushes.iter().find(|brush| brush.source == source && brush.format == format) {
            return known.clone();
        }
        let reader = texture.map_or(include_str!("paint_buffer.wgsl").to_owned(), texture_reader);
        let wgsl = reader + include_str!("paint.wgsl");
        let module = &context.pipelines.borrow_mut().module(&context.device, &wgsl);
        let entries = [(0, uniform(false)), (2, source), (3, storage(true))].map(|(number, ty)| {
            wgpu::BindGroupLayoutEntry { visibility: ShaderStages::FRAGMENT, ..binding(number, ty) }
        });
        let (layout, whole) = layouts(&context.device, &entries);
        let pipeline = context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&whole),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        brushes.push_mut(Rc::new(Brush { source, format, wgsl, layout, pipeline })).clone()
    }
}

fn texture_reader(texture: Texture) -> String {
    let (shape, place) = match texture.dimension {
        Dimension::D1 => ("1d", "at.x"),
        Dimension::D2 => ("2d", "at"),
        Dimension::D3 => ("3d", "vec3(at, look.layer)"),
        _ => ("2d_array", "at, look.layer"),
    };
    let scalar = match texture.format.kind() {
        SampleKind::Float => "f32",
        SampleKind::Uint => "u32",
        SampleKind::Sint => "i32",
    };
    format!(
        "@group(0) @binding(2) var source: texture_{shape}<{scalar}>;
        fn cell(at: vec2u) -> vec4f {{ return vec4f(textureLoad(source, {place}, 0)); }}"
    )
}

/// The shader's `Look`.
fn look(form: &Form, view: &View, is_automatic: bool, premultiplies: bool) -> Vec<u8> {
    let (Window { origin, size, step }, survey) = (view.window, view.range_window());
    let (mut offsets, mut kinds) = ([0; 4], [0; 4]);
    if let Form::Buffer { ty, .. } = form {
        for (channel, (offset, scalar)) in ty.elements().element.scalars().into_iter().take(4).enumerate() {
            offsets[channel] = offset as u32;
            kinds[channel] = match scalar {
                Scalar::Bool | Scalar::U32 => 0,
                Scalar::I32 => 1,
                Scalar::F32 => 2,
                Scalar::F16 => 3,
            };
        }
    }
    let [red, green, blue] = match view.tone.channels {
        Channels::Only(channel) => [channel.into(); 3],
        _ if form.channel_count() == 1 => [0; 3],
        _ => [0, 1, 2],
    };
    let (first, [low, high]) = (form.cell_bytes(0..1), view.tone.range.unwrap_or([0.0, 1.0]));
    let is_linear = matches!(form, Form::Texture(texture) if texture.is_linear_colour);
    let rows: [[u32; 4]; LOOK_BYTES as usize / 16] = [
        [origin[0], origin[1], size[0], size[1]],
        [view.extent[0], view.extent[1], step, view.layer],
        [survey.origin[0], survey.origin[1], survey.size[0], survey.size[1]],
        [survey.step, volume(form.extent()) as u32, first.start as u32, (first.end - first.start) as u32],
        offsets,
        kinds,
        [red, green, blue, form.channel_count() as u32],
        [low.to_bits(), high.to_bits(), is_automatic.into(), is_linear.into()],
        [(view.tone.channels == Channels::Rgba).into(), premultiplies.into(), 0, 0],
    ];
    bytes_of(rows.as_flattened())
}

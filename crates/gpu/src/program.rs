//! A plan and its code as objects on the device: everything but the contents of the resources.

use std::rc::Rc;

use threadlens_plan::mesh::Summary;
use threadlens_plan::sketch::{Filter, Sampler, Wrap};
use threadlens_plan::*;
use wgpu::BufferUsages;

use crate::context::{Buffer, Context};
use crate::draw::{self, Depth};
use crate::gate::Gate;
use crate::image::{self, Image};
use crate::pipelines::{Pipeline, Recipe, binding, storage, uniform};
use crate::slot::Initial;
use crate::uniforms::Uniforms;

/// What WebGPU guarantees, less one for the controls.
const MOST_DYNAMIC_UNIFORMS: usize = 7;

pub(crate) struct Program {
    pub plan: Rc<Plan>,
    pub fitted: Fitted,
    /// By kernel.
    pub pipelines: Vec<Rc<Pipeline>>,
    pub uniforms: Uniforms,
    /// By resource.
    pub initials: Vec<Option<Rc<Initial>>>,
    pub samplers: Vec<Option<wgpu::Sampler>>,
    /// Present where something on the device may stop a run. A mesh pipeline's [`Summary`] follows it.
    pub report: Option<Buffer>,
    /// Stands in for `report` during the dispatches that have no buffer to spare for it.
    pub report_texture: Option<Image>,
    pub gate: Option<Gate>,
    pub depth: Option<Depth>,
}

impl Program {
    pub fn new(
        context: &Context,
        plan: Rc<Plan>,
        fitted: Fitted,
        assets: &Assets,
        earlier: Option<&Self>,
    ) -> Self {
        let known = earlier.map_or(&[][..], |earlier| &earlier.initials);
        let initials =
            plan.resources.iter().map(|resource| Initial::of(context, resource, assets, known)).collect();
        Self::with_initials(context, plan, fitted, initials)
    }

    /// The same program, with uniforms and a report of its own.
    pub fn duplicate(&self, context: &Context) -> Self {
        Self::with_initials(context, self.plan.clone(), self.fitted.clone(), self.initials.clone())
    }

    fn with_initials(
        context: &Context,
        plan: Rc<Plan>,
        fitted: Fitted,
        initials: Vec<Option<Rc<Initial>>>,
    ) -> Self {
        let pipelines = plan.kernels.iter().zip(&fitted.kernels).map(|(kernel, fit)| {
            let recipe = Recipe {
                entry: kernel.entry.wgsl_name.clone(),
                constants: kernel.constants.clone(),
                bindings: bindings(&context.description, &plan, &fitted, &kernel.entry, fit),
                draws: plan.mesh_pipeline().filter(|_| kernel.entry.draws()).map(|mesh| mesh.topology),
            };
            context.pipelines.borrow_mut().pipeline(&context.device, fitted.wgsl(), recipe)
        });
        let pipelines = pipelines.collect();
        let sampler = |resource: &PlannedResource| match resource.form {
            Form::Sampler(sampler) => Some(make_sampler(context, sampler)),
            _ => None,
        };
        let uniforms = Uniforms::new(context, &plan, &fitted);
        let has_gate = uniforms.chunks.iter().flatten().any(|chunk| chunk.gate.is_some());
        let reports_to = |to| fitted.kernels.iter().any(|kernel| kernel.report == Some(to));
        let needs_texture = reports_to(ReportBinding::Texture);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self {
            pipelines,
            uniforms,
            initials,
            samplers: plan.resources.iter().map(sampler).collect(),
            report: (has_gate || plan.mesh.is_some() || needs_texture || reports_to(ReportBinding::Buffer))
                .then(|| context.buffer(Report::BYTES + Summary::BYTES, usage)),
            report_texture: needs_texture
                .then(|| Image::new(context, REPORT_TEXTURE, wgpu::TextureUsages::empty())),
            gate: has_gate.then(|| Gate::new(context)),
            depth: Depth::new(context, &plan),
            plan,
            fitted,
        }
    }

    /// Has the report copied at this point. Once `encoder` is submitted, [`Program::check_report`] reads it.
    pub fn copy_report(&self, context: &Context, encoder: &mut wgpu::CommandEncoder) -> Option<Buffer> {
        let report = self.report.as_ref()?;
        let copy = context.readback_buffer(report.size());
        encoder.copy_buffer_to_buffer(report, 0, &copy, 0, report.size());
        Some(copy)
    }

    /// Resolves when what has been submitted so far is done, to whether it ran to its end.
    pub fn check_report(self: &Rc<Self>, context: &Rc<Context>, copy: Option<Buffer>) -> Pending<()> {
        let Some(copy) = copy else { return Box::pin(context.idle()) };
        let (download, program, context) = (context.download(copy), self.clone(), context.clone());
        Box::pin(async move {
            let bytes = download.await?;
            let words = [0, 1].map(|word| u32::from_le_bytes(bytes.as_chunks().0[word]));
            let stop = program.fitted.stop(&program.plan, &context.description, words);
            let stop =
                stop.or_else(|| program.plan.mesh_overflow(&Summary::read(&bytes[Report::BYTES as usize..])));
            stop.map_or(Ok(()), |finding| Err(Halt::Stopped(Box::new(finding))))
        })
    }
}

const REPORT_TEXTURE: Texture = Texture {
    dimension: Dimension::D2,
    format: Format::R32Uint,
    extent: [Report::BYTES as u32 / 4, 1, 1],
    levels: 1,
    is_linear_colour: false,
};

fn bindings(
    device: &Device,
    plan: &Plan,
    fitted: &Fitted,
    entry: &EntryPoint,
    fit: &FittedKernel,
) -> Vec<wgpu::BindGroupLayoutEntry> {
    let filters_all = !plan.has_unfilterable_texture(entry, device);
    let mut uniforms = 0;
    let mut bindings = Vec::new();
    for &Use { resource: id, .. } in &entry.uses {
        let PlannedResource { declared, form, .. } = &plan.resources[id];
        let ty = match (&declared.kind, form) {
            (_, Form::Uniform(_)) if fitted.is_in_buffer[id] => storage(true),
            (_, Form::Texture(_)) if fitted.is_in_buffer[id] => storage(false),
            (ResourceKind::Texture(declared), Form::Texture(texture)) => match declared.class {
                TextureClass::Sampled(_) => image::sampled(texture, device.can_filter(texture.format)),
                TextureClass::Storage { access, .. } => storage_texture(texture, access),
            },
            (ResourceKind::Storage { writable, .. }, _) => storage(!writable),
            (_, Form::Sampler(sampler)) if filters_all || sampler.filter != Filter::Nearest => {
                wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)
            }
            (_, Form::Sampler(_)) => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
            _ => {
                uniforms += 1;
                uniform(uniforms <= MOST_DYNAMIC_UNIFORMS)
            }
        };
        bindings.push(binding(id, ty));
    }
    let controls = plan.resources.len();
    bindings.extend((fit.control_bytes > 0).then(|| binding(controls, uniform(true))));
    bindings.extend(fit.report.map(|report| match report {
        ReportBinding::Buffer => binding(controls + 1, storage(false)),
        ReportBinding::Texture => binding(controls + 1, storage_texture(&REPORT_TEXTURE, Access::ReadWrite)),
    }));
    if let Some(mesh) = plan.mesh_pipeline().filter(|_| entry.draws()) {
        draw::adapt_bindings(mesh, &mut bindings);
    }
    bindings
}

fn storage_texture(texture: &Texture, access: Access) -> wgpu::BindingType {
    wgpu::BindingType::StorageTexture {
        access: match access {
            Access::Read => wgpu::StorageTextureAccess::ReadOnly,
            Access::Write => wgpu::StorageTextureAccess::WriteOnly,
            Access::ReadWrite | Access::Atomic => wgpu::StorageTextureAccess::ReadWrite,
        },
        format: image::carrier(texture.format),
        view_dimension: image::view_dimension(texture.dimension),
    }
}

fn make_sampler(context: &Context, Sampler { filter, wrap }: Sampler) -> wgpu::Sampler {
    use wgpu::{FilterMode, MipmapFilterMode};
    let wrap = match wrap {
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    };
    let (texels, levels) = match filter {
        Filter::Nearest => (FilterMode::Nearest, MipmapFilterMode::Nearest),
        Filter::Linear => (FilterMode::Linear, MipmapFilterMode::Nearest),
        Filter::Trilinear => (FilterMode::Linear, MipmapFilterMode::Linear),
    };
    context.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wrap,
        address_mode_v: wrap,
        address_mode_w: wrap,
        mag_filter: texels,
        min_filter: texels,
        mipmap_filter: levels,
        ..Default::default()
    })
}

//! Keeps recent modules and pipelines, so that only a change to the code builds anything.

use std::rc::Rc;

use threadlens_plan::sketch::Primitive;

const MOST_MODULES: usize = 32;
const MOST_PIPELINES_A_MODULE: usize = 128;

#[derive(Default)]
pub(crate) struct Pipelines {
    /// The most recently used is last.
    modules: Vec<Module>,
    /// How many modules and pipelines have been built.
    pub built: u64,
}

struct Module {
    wgsl: String,
    module: wgpu::ShaderModule,
    pipelines: Vec<Rc<Pipeline>>,
}

#[derive(PartialEq)]
pub(crate) struct Recipe {
    pub entry: String,
    pub constants: Vec<(String, f64)>,
    /// In the order of their numbers.
    pub bindings: Vec<wgpu::BindGroupLayoutEntry>,
    /// Present where the entry point is a fragment shader.
    pub draws: Option<Primitive>,
}

pub(crate) struct Pipeline {
    pub recipe: Recipe,
    pub layout: wgpu::BindGroupLayout,
    pub code: Code,
}

#[derive(PartialEq)]
pub(crate) enum Code {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

impl Pipelines {
    pub fn module(&mut self, device: &wgpu::Device, wgsl: &str) -> wgpu::ShaderModule {
        self.find(device, wgsl).module.clone()
    }

    pub fn pipeline(&mut self, device: &wgpu::Device, wgsl: &str, recipe: Recipe) -> Rc<Pipeline> {
        let Module { module, pipelines, .. } = self.find(device, wgsl);
        let known = take_or_make_room(pipelines, MOST_PIPELINES_A_MODULE, |known| known.recipe == recipe);
        let is_new = known.is_none();
        let pipeline = known.unwrap_or_else(|| Rc::new(Pipeline::new(device, module, recipe)));
        pipelines.push(pipeline.clone());
        self.built += u64::from(is_new);
        pipeline
    }

    /// A device says why it refuses something only once, so what it has refused must be built anew.
    pub fn forget(&mut self, wgsl: &str) {
        self.modules.retain(|module| module.wgsl != wgsl);
    }

    fn find(&mut self, device: &wgpu::Device, wgsl: &str) -> &mut Module {
        let known = take_or_make_room(&mut self.modules, MOST_MODULES, |module| module.wgsl == wgsl);
        self.built += u64::from(known.is_none());
        self.modules.push_mut(known.unwrap_or_else(|| {
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            Module { wgsl: wgsl.to_owned(), module, pipelines: Vec::new() }
        }))
    }
}

fn take_or_make_room<T>(recent: &mut Vec<T>, most: usize, wanted: impl FnMut(&T) -> bool) -> Option<T> {
    let found = recent.iter().rposition(wanted).map(|index| recent.remove(index));
    if recent.len() >= most {
        recent.remove(0);
    }
    found
}

impl Pipeline {
    /// Leaves the pass as it is where this is a render pipeline.
    pub fn set_on(&self, pass: &mut wgpu::ComputePass) {
        if let Code::Compute(pipeline) = &self.code {
            pass.set_pipeline(pipeline);
        }
    }

    fn new(device: &wgpu::Device, module: &wgpu::ShaderModule, recipe: Recipe) -> Self {
        let (layout, whole) = layouts(device, &recipe.bindings);
        let constants: Vec<_> = recipe.constants.iter().map(|(key, value)| (key.as_str(), *value)).collect();
        let compilation_options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let entry_point = Some(recipe.entry.as_str());
        let code = match recipe.draws {
            Some(topology) => {
                let targets = &[Some(wgpu::TextureFormat::Rgba8Unorm.into())];
                let fragment = wgpu::FragmentState { module, entry_point, compilation_options, targets };
                Code::Render(crate::draw::pipeline(device, &whole, topology, fragment))
            }
            None => Code::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&whole),
                module,
                entry_point,
                compilation_options,
                cache: None,
            })),
        };
        Self { recipe, layout, code }
    }
}

/// The layout of one bind group, and of a pipeline that has only that group.
pub(crate) fn layouts(
    device: &wgpu::Device,
    entries: &[wgpu::BindGroupLayoutEntry],
) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let whole = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&group)],
        immediate_size: 0,
    });
    (group, whole)
}

pub(crate) fn binding(number: usize, ty: wgpu::BindingType) -> wgpu::BindGroupLayoutEntry {
    wgpu::BindGroupLayoutEntry {
        binding: number as u32,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    }
}

pub(crate) fn storage(read_only: bool) -> wgpu::BindingType {
    let ty = wgpu::BufferBindingType::Storage { read_only };
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(crate) fn uniform(has_dynamic_offset: bool) -> wgpu::BindingType {
    wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset,
        min_binding_size: None,
    }
}

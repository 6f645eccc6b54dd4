//! The device, and the small things that everything on it needs.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use futures::channel::{mpsc, oneshot};
use threadlens_plan::{Device, Halt, Limits};
use wgpu::{BufferUsages, Features};

use crate::host;
use crate::pipelines::Pipelines;

/// Holds at least one row of the widest texture.
const ZERO_BYTES: u64 = 4 << 20;

type LossHandler = Box<dyn FnOnce(String)>;

pub(crate) struct Context {
    #[cfg(target_arch = "wasm32")]
    pub instance: wgpu::Instance,
    #[cfg(target_arch = "wasm32")]
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub description: Device,
    /// Never written.
    pub zeros: Buffer,
    pub pipelines: RefCell<Pipelines>,
    pub on_lost: Cell<Option<LossHandler>>,
    loss: Arc<OnceLock<String>>,
}

impl Context {
    pub async fn request() -> Result<Rc<Self>, String> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // Indirect counts pass through the gate, which checks them.
        descriptor.flags = wgpu::InstanceFlags::empty();
        #[cfg(not(target_arch = "wasm32"))]
        let descriptor = descriptor.with_env();
        let instance = wgpu::Instance::new(descriptor);
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| host::why_no_adapter())?;
        let useful = Features::SHADER_F16
            | Features::SUBGROUP
            | Features::SUBGROUP_BARRIER
            | Features::TIMESTAMP_QUERY
            | Features::FLOAT32_FILTERABLE;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & useful,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = (adapter.request_device(&descriptor).await)
            .map_err(|error| format!("The GPU could not be opened: {error}"))?;
        // Whatever can fail runs under `Context::checked`. wgpu's own handler would panic.
        device.on_uncaptured_error(Arc::new(drop));

        let loss = Arc::new(OnceLock::new());
        let (tell, _told) = mpsc::unbounded();
        let written = loss.clone();
        device.set_device_lost_callback(move |_, reason| {
            written.get_or_init(|| reason);
            let _ = tell.unbounded_send(());
        });
        let context = Rc::new(Self {
            #[cfg(target_arch = "wasm32")]
            instance,
            description: describe(adapter.get_info(), &device),
            #[cfg(target_arch = "wasm32")]
            adapter,
            zeros: Buffer::new(&device, ZERO_BYTES, BufferUsages::COPY_SRC | BufferUsages::STORAGE),
            device,
            queue,
            pipelines: RefCell::default(),
            on_lost: Cell::default(),
            loss,
        });
        #[cfg(target_arch = "wasm32")]
        {
            let context = Rc::downgrade(&context);
            wasm_bindgen_futures::spawn_local(async move {
                let _ = futures::StreamExt::into_future(_told).await;
                let _ = context.upgrade().map(|context| context.check_alive());
            });
        }
        Ok(context)
    }

    pub fn check_alive(&self) -> Result<(), Halt> {
        let Some(reason) = self.loss.get() else { return Ok(()) };
        if let Some(handler) = self.on_lost.take() {
            handler(reason.clone());
        }
        Err(Halt::Lost(reason.clone()))
    }

    /// Does `work` at once. The future gives the first error that it caused.
    pub fn checked<T>(&self, work: impl FnOnce() -> T) -> (T, Outcome) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [outer, middle, inner] =
            [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = work();
        (result, first_error([inner, middle, outer].map(wgpu::ErrorScopeGuard::pop)))
    }

    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        Buffer::new(&self.device, size, usage)
    }

    pub fn readback_buffer(&self, size: u64) -> Buffer {
        self.buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
    }

    pub fn bind_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        entries: &[wgpu::BindGroupEntry],
    ) -> wgpu::BindGroup {
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) {
        self.queue.submit([encoder.finish()]);
    }

    /// Resolves when what has been submitted so far is done.
    pub fn idle(self: &Rc<Self>) -> impl Future<Output = Result<(), Halt>> + use<> {
        let (sender, receiver) = oneshot::channel();
        self.queue.on_submitted_work_done(move || sender.send(true).unwrap_or_default());
        self.clone().wait(receiver)
    }

    /// The contents of a readback buffer once what has been submitted so far is done.
    pub fn download(self: &Rc<Self>, buffer: Buffer) -> impl Future<Output = Result<Vec<u8>, Halt>> + use<> {
        let (sender, receiver) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |mapped| {
            sender.send(mapped.is_ok()).unwrap_or_default()
        });
        let mapped = self.clone().wait(receiver);
        async move {
            mapped.await?;
            buffer.get_mapped_range(..).map(|bytes| bytes.to_vec()).map_err(|_| no_answer())
        }
    }

    async fn wait(self: Rc<Self>, succeeded: oneshot::Receiver<bool>) -> Result<(), Halt> {
        host::drive(&self.device);
        let succeeded = succeeded.await == Ok(true);
        self.check_alive()?;
        if succeeded { Ok(()) } else { Err(no_answer()) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.device.destroy();
    }
}

/// The device's objection to some work, if it has one.
pub(crate) type Outcome = std::pin::Pin<Box<dyn Future<Output = Option<wgpu::Error>>>>;

fn first_error(scopes: [impl Future<Output = Option<wgpu::Error>> + 'static; 3]) -> Outcome {
    Box::pin(async move {
        for scope in scopes {
            if let Some(error) = scope.await {
                return Some(error);
            }
        }
        None
    })
}

fn no_answer() -> Halt {
    Halt::Lost("the GPU gave no answer".to_owned())
}

fn describe(info: wgpu::AdapterInfo, device: &wgpu::Device) -> Device {
    let (limits, features) = (device.limits(), device.features());
    Device {
        limits: Limits {
            group_threads: limits.max_compute_invocations_per_workgroup,
            group_size: [
                limits.max_compute_workgroup_size_x,
                limits.max_compute_workgroup_size_y,
                limits.max_compute_workgroup_size_z,
            ],
            groups_per_axis: limits.max_compute_workgroups_per_dimension,
            shared_bytes: limits.max_compute_workgroup_storage_size,
            storage_buffers: limits.max_storage_buffers_per_shader_stage,
            storage_textures: limits.max_storage_textures_per_shader_stage,
            storage_buffer_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
            uniform_buffer_bytes: limits.max_uniform_buffer_binding_size,
            texture_side: limits.max_texture_dimension_2d.min(limits.max_texture_dimension_1d),
            texture_3d_side: limits.max_texture_dimension_3d,
            texture_layers: limits.max_texture_array_layers,
        },
        uniform_buffers: limits.max_uniform_buffers_per_shader_stage,
        sampled_textures: limits.max_sampled_textures_per_shader_stage,
        samplers: limits.max_samplers_per_shader_stage,
        has_f16: features.contains(Features::SHADER_F16),
        has_subgroups: features.contains(Features::SUBGROUP),
        has_timestamps: features.contains(Features::TIMESTAMP_QUERY),
        filters_f32: features.contains(Features::FLOAT32_FILTERABLE),
        is_software: info.device_type == wgpu::DeviceType::Cpu
            || ["SwiftShader", "llvmpipe"].iter().any(|name| info.name.contains(name)),
        compiler: host::COMPILER,
        name: info.name,
    }
}

/// Frees its memory when dropped. A browser would otherwise wait for the garbage collector.
pub(crate) struct Buffer(wgpu::Buffer);

impl Buffer {
    fn new(device: &wgpu::Device, size: u64, usage: BufferUsages) -> Self {
        let size = size.max(1).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT);
        Self(device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    pub fn part(&self, offset: u64, size: u64) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: self,
            offset,
            size: size.try_into().ok(),
        })
    }
}

impl Deref for Buffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.0
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

pub(crate) fn entry(binding: usize, resource: wgpu::BindingResource<'_>) -> wgpu::BindGroupEntry<'_> {
    wgpu::BindGroupEntry { binding: binding as u32, resource }
}

pub(crate) fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

//! The engine that runs a plan on a GPU, through wgpu: in a browser, and natively.
//!
//! It takes code that is already [`Fitted`] to its [`Device`], and knows no source language. In a
//! browser no call waits; natively a frame has finished when `run` returns.

#[cfg(target_arch = "wasm32")]
mod canvas;
mod context;
mod draw;
mod frame;
mod gate;
mod host;
mod image;
mod paint;
mod pipelines;
mod program;
mod record;
mod slot;
mod stage;
mod state;
mod timing;
mod uniforms;
mod verdict;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use futures::channel::oneshot;
use threadlens_plan::*;

use crate::context::Context;
use crate::image::Image;
use crate::paint::{Painter, Target};
use crate::program::Program;
use crate::stage::Stage;
use crate::state::{Loaded, State};
pub use crate::timing::{Clock, PassTime, Timing};

pub struct Gpu {
    context: Rc<Context>,
    state: Rc<RefCell<State>>,
    painter: Rc<Painter>,
    #[cfg(target_arch = "wasm32")]
    canvas: Rc<RefCell<Option<canvas::Canvas>>>,
}

impl Gpu {
    /// Opens the fastest adapter, with its own limits. The error is a sentence that says why not.
    pub async fn request() -> Result<Self, String> {
        let context = Context::request().await?;
        Ok(Self::empty(Rc::new(Painter::new(&context)), context))
    }

    fn empty(painter: Rc<Painter>, context: Rc<Context>) -> Self {
        Self {
            context,
            state: Rc::default(),
            painter,
            #[cfg(target_arch = "wasm32")]
            canvas: Rc::default(),
        }
    }

    pub fn device(&self) -> &Device {
        &self.context.description
    }

    /// `handler` gets the reason if the device is lost. Only a new engine can go on from there.
    pub fn on_lost(&self, handler: impl FnOnce(String) + 'static) {
        self.context.on_lost.set(Some(Box::new(handler)));
    }

    /// Puts a program in force. Its first frame tells whether the device accepts it.
    ///
    /// With `keep_state`, a plan that [`Plan::continues`] the one before goes on from its resources,
    /// but for pure outputs. That also holds after a program whose very first frame was stopped.
    /// Where a program is replaced before its turn has come, its calls end as [`Halt::Cancelled`].
    pub fn load(&self, plan: Rc<Plan>, fitted: Fitted, assets: &Assets, keep_state: bool) {
        let (context, mut state) = (&self.context, self.state.borrow_mut());
        let (program, built) =
            context.checked(|| Program::new(context, plan, fitted, assets, state.newest_program()));
        state.load(context, Loaded { program: Rc::new(program), built, keeps_state: keep_state });
    }

    /// The errors and warnings of the device's own compiler, on the sketch's text.
    pub fn verdict(&self, fitted: &Fitted) -> Pending<Vec<Finding>> {
        let findings = verdict::verdict(&self.context, fitted);
        Box::pin(async { Ok(findings.await) })
    }

    /// A second engine on this device, with a copy of the run as the frames started so far leave it.
    /// Nothing that is done with either disturbs the other.
    pub fn fork(&self) -> Pending<Gpu> {
        self.with_stage(|gpu, stage| {
            let fork = Self::empty(gpu.painter.clone(), gpu.context.clone());
            fork.state.borrow_mut().adopt(stage.duplicate(&gpu.context));
            Box::pin(std::future::ready(Ok(fork)))
        })
    }

    /// What `present` would draw, with straight alpha.
    pub fn picture(&self, view: View) -> Pending<Picture> {
        self.with_stage(move |Self { context, painter, .. }, stage| {
            let [width, height] = view.window.size;
            let (dimension, format, extent) = (Dimension::D2, Format::Rgba8Unorm, [width, height, 1]);
            let form = Texture { dimension, format, extent, levels: 1, is_linear_colour: false };
            let image = Image::new(context, form, wgpu::TextureUsages::RENDER_ATTACHMENT);
            let mut encoder = stage.open(context);
            if let Some((resource, slot)) =
                stage.plan().resources.get(view.resource).zip(stage.slot(view.resource))
            {
                let target = Target { texture: &image.texture, premultiplies: false };
                painter.paint(context, &mut encoder, (&resource.form, slot), &view, target);
            }
            let rgba = image.read(context, encoder, form.level_bytes(0));
            Box::pin(async move { Ok(Picture { width, height, rgba: rgba.await? }) })
        })
    }

    /// How many shader modules and compute pipelines have been built on this device.
    pub fn builds(&self) -> u64 {
        self.context.pipelines.borrow().built
    }

    /// Another handle to this same engine.
    fn share(&self) -> Self {
        Self {
            context: self.context.clone(),
            state: self.state.clone(),
            painter: self.painter.clone(),
            #[cfg(target_arch = "wasm32")]
            canvas: self.canvas.clone(),
        }
    }

    /// Makes a call now, or else when the program that was loaded last comes into force.
    fn in_turn<T: 'static>(&self, call: impl FnOnce(&Self) -> Pending<T> + 'static) -> Pending<T> {
        if let Some(waiting) = &mut self.state.borrow_mut().waiting {
            let (sender, receiver) = oneshot::channel();
            waiting.calls.push(Box::new(|gpu| drop(sender.send(call(gpu)))));
            return Box::pin(async { receiver.await.map_err(|_| Halt::Cancelled)?.await });
        }
        call(self)
    }

    /// Starts `work` in its turn. The result stands only if the device has no objection to it.
    fn with_stage<T: 'static>(&self, work: impl FnOnce(&Self, &Stage) -> Pending<T> + 'static) -> Pending<T> {
        self.in_turn(|gpu| {
            let state = gpu.state.borrow();
            let (result, outcome) = gpu.context.checked(|| state.stage().map(|stage| work(gpu, stage)));
            Box::pin(async {
                match outcome.await {
                    Some(error) => Err(Halt::Refused(vec![verdict::objection(error)])),
                    None => result.ok_or(Halt::Cancelled)?.await,
                }
            })
        })
    }
}

impl Engine for Gpu {
    fn run(&self, inputs: &Inputs) -> Pending<Ran> {
        let inputs = *inputs;
        self.in_turn(move |gpu| gpu.run_now(&inputs))
    }

    fn cancel(&self) {
        let mut state = self.state.borrow_mut();
        state.cancellations += 1;
        state.waiting.iter_mut().for_each(|waiting| waiting.calls.clear());
    }

    fn reset(&self) {
        self.state.borrow_mut().reset();
    }

    fn read(&self, resource: ResourceId, bytes: Range<u64>) -> Pending<Vec<u8>> {
        self.with_stage(move |Self { context, .. }, stage| {
            let size = stage.plan().resources.get(resource).map_or(0, |resource| resource.form.byte_size());
            let encoder = stage.open(context);
            let slot = stage.slot(resource).unwrap_or(&slot::Slot::Empty);
            slot.read(context, encoder, bytes.start.min(size)..bytes.end.min(size))
        })
    }
}

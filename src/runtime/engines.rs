//! Which engine holds the sketch. Nothing outside the runtime needs to know.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use threadlens_gpu::Gpu;
use threadlens_plan::{Assets, Engine, Fitted, Form, Picture, ResourceId, View};
use web_sys::HtmlCanvasElement;

use super::cpu::CpuWorker;
use super::feedback::WebGlWorker;
use super::{Activity, Built, Runtime};
use crate::browser::{create, put_picture, spawn};

#[derive(Clone)]
pub(super) enum Active {
    Gpu(Rc<Gpu>),
    Cpu(Rc<CpuWorker>),
    WebGl(Rc<CpuWorker>),
}

/// What a plan is to run on.
pub(super) enum Code {
    Gpu(Fitted),
    Cpu { reason: String },
    WebGl,
}

/// For the badge.
#[derive(Clone, PartialEq)]
pub enum EngineInUse {
    Gpu,
    Cpu { reason: String },
    WebGl,
}

pub(super) struct Engines {
    pub gpu: RefCell<Option<Rc<Gpu>>>,
    pub cpu: Rc<CpuWorker>,
    pub webgl: WebGlWorker,
    pub active: RefCell<Option<Active>>,
    /// False while the engine holds a plan that views have not been told of.
    pub is_readable: Cell<bool>,
    /// The assets that the CPU worker has a copy of.
    pub sent_assets: RefCell<Option<Arc<Assets>>>,
    /// A canvas keeps its first kind of context for good, so WebGPU has one of its own.
    gpu_canvas: HtmlCanvasElement,
    picture_canvas: HtmlCanvasElement,
}

impl Active {
    pub fn engine(&self) -> &dyn Engine {
        match self {
            Self::Gpu(gpu) => &**gpu,
            Self::Cpu(worker) | Self::WebGl(worker) => &**worker,
        }
    }

    pub fn is(&self, other: &Active) -> bool {
        std::ptr::addr_eq(self.engine(), other.engine())
    }
}

impl Engines {
    pub fn new(cpu: CpuWorker, webgl: WebGlWorker) -> Self {
        Self {
            gpu: RefCell::default(),
            cpu: Rc::new(cpu),
            webgl,
            active: RefCell::default(),
            is_readable: Cell::new(false),
            sent_assets: RefCell::default(),
            gpu_canvas: create("canvas"),
            picture_canvas: create("canvas"),
        }
    }

    /// `None` where the code is for a GPU that has since been lost.
    pub fn choose(&self, code: &Code) -> Option<Active> {
        match code {
            Code::Gpu(_) => self.gpu.borrow().clone().map(Active::Gpu),
            Code::Cpu { .. } => Some(Active::Cpu(self.cpu.clone())),
            Code::WebGl => Some(Active::WebGl(self.webgl.engine.clone())),
        }
    }

    pub fn load(&self, engine: &Active, built: &Built, code: Code, assets: Arc<Assets>, keep_state: bool) {
        match (engine, code) {
            (Active::Gpu(gpu), Code::Gpu(fitted)) => {
                gpu.load(Rc::new(built.plan.clone()), fitted, &assets, keep_state)
            }
            (Active::WebGl(_), _) => self.webgl.load(built, assets, keep_state),
            _ => {
                let is_sent = self
                    .sent_assets
                    .replace(Some(assets.clone()))
                    .is_some_and(|sent| Arc::ptr_eq(&sent, &assets));
                self.cpu.load(built.program.clone(), (!is_sent).then(|| Assets::clone(&assets)), keep_state);
            }
        }
    }

    fn readable(&self) -> Option<Active> {
        self.active.borrow().clone().filter(|_| self.is_readable.get())
    }
}

impl Runtime {
    /// Asks for a GPU, at the start and after each loss of one. Compiling waits for the answer.
    pub(super) fn connect(&'static self) {
        self.queue.is_connecting.set(true);
        spawn(async move {
            let gpu = Gpu::request().await.map(Rc::new);
            match &gpu {
                Ok(gpu) => {
                    // The page is also compiled natively, for its unit tests, and wgpu has no canvas there.
                    #[cfg(target_arch = "wasm32")]
                    gpu.attach(self.engines.gpu_canvas.clone());
                    gpu.on_lost(move |reason| self.lose_gpu(&reason));
                }
                Err(_) => self.engines.cpu.warm_up(),
            }
            self.device.set(Some(gpu.as_ref().map(|gpu| gpu.device().clone()).map_err(String::clone)));
            self.engines.gpu.replace(gpu.ok());
            self.queue.is_connecting.set(false);
            self.compile_next();
        });
    }

    fn lose_gpu(&'static self, reason: &str) {
        self.engines.gpu.replace(None);
        if !matches!(*self.engines.active.borrow(), Some(Active::Cpu(_) | Active::WebGl(_))) {
            self.hold(format!(
                "The GPU was lost while this sketch ran ({}).",
                reason.trim().trim_end_matches('.')
            ));
        }
        self.connect();
    }

    /// The GPU, while it is what holds the loaded plan.
    pub fn gpu_in_use(&self) -> Option<Rc<Gpu>> {
        match self.engines.readable()? {
            Active::Gpu(gpu) => Some(gpu),
            Active::Cpu(_) | Active::WebGl(_) => None,
        }
    }

    /// Bytes of a resource of the loaded plan. `None` while another is being loaded, after which
    /// `contents` fires.
    pub async fn read(&self, resource: ResourceId, bytes: Range<u64>) -> Option<Vec<u8>> {
        self.engines.readable()?.engine().read(resource, bytes).await.ok()
    }

    /// A view as pixels, with the values that it shows as black and as full.
    pub async fn picture(&self, view: View) -> Option<(Picture, [f32; 2])> {
        if let Active::Cpu(worker) | Active::WebGl(worker) = self.engines.readable()? {
            return worker.paint(view).await.ok();
        }
        let loaded = self.loaded.get_untracked()?;
        let form = &loaded.plan.resources.get(view.resource)?.form;
        Some(view.picture(form, &self.read(view.resource, view.bytes(form)).await?))
    }

    /// A view on a canvas. What is on the GPU is drawn there, with no readback and no waiting.
    pub async fn image(&self, view: View) -> Option<HtmlCanvasElement> {
        (self.activity.get_untracked() != Activity::Stopped).then_some(())?;
        let is_folded_texture =
            |form: &Form| matches!(form, Form::Texture(_)) && view.extent != form.extent();
        let loaded = self.loaded.get_untracked()?;
        if let Some(gpu) = self.gpu_in_use().filter(|_| {
            loaded
                .plan
                .resources
                .get(view.resource)
                .is_some_and(|resource| !is_folded_texture(&resource.form))
        }) {
            #[cfg(target_arch = "wasm32")]
            gpu.present(&view);
            #[cfg(not(target_arch = "wasm32"))]
            drop(gpu);
            return Some(self.engines.gpu_canvas.clone());
        }
        put_picture(&self.engines.picture_canvas, &self.picture(view).await?.0);
        Some(self.engines.picture_canvas.clone())
    }
}

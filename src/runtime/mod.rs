//! Takes each new text through the compiler to an engine, and says what came of it.
//!
//! Texts queue for the compiler and builds queue for the engine. Each queue holds only the newest,
//! so typing never piles up work.

mod compiler;
mod cpu;
mod engines;
mod feedback;
mod model;
mod player;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use send_wrapper::SendWrapper;
use threadlens_plan::*;
use threadlens_protocol::Packed;
use threadlens_protocol::compiler::{Compiled, Program};

use self::compiler::Compilers;
pub use self::cpu::CpuWorker;
pub use self::engines::EngineInUse;
use self::engines::{Code, Engines};
use self::feedback::WebGlWorker;
pub use self::feedback::ask;
use self::model::Models;
pub use self::model::files;
use self::player::Player;
use crate::browser::{recall, remember, spawn};

/// The preference that holds the text which last brought an engine down.
const CULPRIT: &str = "culprit";

/// A text that got as far as a plan.
pub struct Built {
    pub sketch: Arc<Sketch>,
    pub plan: Plan,
    pub program: Packed<Program>,
}

/// The findings on one version of the text.
pub struct Report {
    pub sketch: Arc<Sketch>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, PartialEq)]
pub enum Activity {
    Idle,
    /// A long frame is under way, and this share of it is done.
    Working(f32),
    /// The last run was cut short, so there is no result.
    Stopped,
    /// This text brought an engine down, and does not run again unasked.
    Held(String),
}

pub struct Runtime {
    /// The newest plan, even one that cannot run.
    pub built: RwSignal<Option<Arc<Built>>>,
    /// The plan that the engine holds.
    pub loaded: RwSignal<Option<Arc<Built>>>,
    pub report: RwSignal<Report>,
    /// The text has changed since what is loaded, and cannot run.
    pub is_old: RwSignal<bool>,
    pub activity: RwSignal<Activity>,
    /// Fires when the resources hold something new.
    pub contents: Trigger,
    /// The GPU or why there is none, once that is known.
    pub device: RwSignal<Option<Result<Device, String>>>,
    pub engine: RwSignal<Option<EngineInUse>>,
    pub assets: RwSignal<Arc<Assets>>,
    /// The share of the model that is built, while that goes on.
    pub modelling: RwSignal<Option<f32>>,
    pub player: Player,
    pub compilers: SendWrapper<Compilers>,
    engines: SendWrapper<Engines>,
    models: SendWrapper<Models>,
    queue: SendWrapper<Queue>,
}

#[derive(Default)]
struct Queue {
    newest: RefCell<Option<Arc<Sketch>>>,
    text: RefCell<Option<Arc<Sketch>>>,
    build: RefCell<Option<(Arc<Built>, Code)>>,
    /// The build in its first frame, until the engine is known to have accepted it.
    unconfirmed: RefCell<Option<Arc<Built>>>,
    is_connecting: Cell<bool>,
    awaits_assets: Cell<bool>,
    is_compiling: Cell<bool>,
    is_starting: Cell<bool>,
    edited_at: Cell<f64>,
    /// Counts opened documents, so that late answers about an earlier one are dropped.
    document: Cell<u32>,
}

impl Runtime {
    pub fn start() -> &'static Self {
        let this = Rc::new(OnceCell::<&'static Self>::new());
        let reporter = this.clone();
        let cpu =
            CpuWorker::new(move |share| reporter.get().into_iter().for_each(|this| this.progress(share)));
        let compilers = Compilers::start();
        let webgl = WebGlWorker::new(compilers.front_end(Language::Glsl));
        let runtime = Box::leak(Box::new(Self {
            built: RwSignal::new(None),
            loaded: RwSignal::new(None),
            report: RwSignal::new(Report { sketch: Arc::new(Sketch::parse("")), findings: Vec::new() }),
            is_old: RwSignal::new(false),
            activity: RwSignal::new(Activity::Idle),
            contents: Trigger::new(),
            device: RwSignal::new(None),
            engine: RwSignal::new(None),
            assets: RwSignal::default(),
            modelling: RwSignal::new(None),
            player: Player::default(),
            compilers: SendWrapper::new(compilers),
            engines: SendWrapper::new(Engines::new(cpu, webgl)),
            models: SendWrapper::new(Models::default()),
            queue: SendWrapper::new(Queue::default()),
        }));
        let runtime = *this.get_or_init(|| runtime);
        runtime.connect();
        runtime
    }

    /// Starts on another document, with nothing left of the one before.
    pub fn open(&'static self, sketch: Arc<Sketch>) {
        self.queue.document.update(|count| count + 1);
        self.unload();
        self.built.set(None);
        self.player.is_paused_by_user.set(false);
        self.player.reset_camera();
        self.compile(sketch.clone());
        if recall(CULPRIT).is_some_and(|culprit| !culprit.is_empty() && culprit == sketch.text) {
            self.activity.set(Activity::Held("The engine was lost when this sketch last ran.".to_owned()));
        }
    }

    pub fn compile(&'static self, sketch: Arc<Sketch>) {
        if matches!(self.activity.get_untracked(), Activity::Held(_)) {
            self.activity.set(Activity::Idle);
        }
        self.queue.edited_at.set(crate::browser::now());
        self.queue.newest.replace(Some(sketch.clone()));
        self.queue.text.replace(Some(sketch));
        self.compile_next();
    }

    /// Compiles the present text and runs it from its first frame, also where it was held.
    pub fn restart(&'static self) {
        remember(CULPRIT, "");
        self.player.has_state.set(false);
        let newest = self.queue.newest.borrow().clone();
        newest.into_iter().for_each(|sketch| self.compile(sketch));
    }

    /// For the next document. Where it has assets, compiling waits for [`Self::set_assets`].
    pub fn forget_assets(&self, awaits_others: bool) {
        self.assets.set(Arc::default());
        self.forget_model();
        self.queue.awaits_assets.set(awaits_others);
    }

    /// Runs the present text from its first frame with these.
    pub fn set_assets(&'static self, assets: Assets) {
        self.assets.set(Arc::new(assets));
        self.forget_model();
        self.queue.awaits_assets.set(false);
        self.player.has_state.set(false);
        self.queue.text.replace(self.queue.newest.borrow().clone());
        self.compile_next();
    }

    /// Tells, whenever it is asked, whether the engine still holds the frame that it holds now.
    pub fn watch_frame(&'static self) -> impl Fn() -> bool {
        let present = || (self.loaded.get_untracked(), self.player.inputs.get_untracked().frame);
        let (loaded, frame) = present();
        move || matches!((present(), &loaded), ((Some(now), shown), Some(then)) if Arc::ptr_eq(&now, then) && shown == frame)
    }

    pub fn is_compiling(&self) -> bool {
        self.queue.is_compiling.get() || self.queue.text.borrow().is_some()
    }

    /// Whether the present text has yet to give its first frame or its error.
    pub fn is_busy(&self) -> bool {
        self.is_compiling() || self.queue.is_starting.get()
    }

    /// The newest plan, or `None` where there has been none.
    pub fn with_plan<T>(&self, read: impl FnOnce(&Plan) -> Option<T>) -> Option<T> {
        read(&self.built.get()?.plan)
    }

    /// Whether the text is too broken to have a plan, so that controls cannot edit it.
    pub fn is_unplanned(&self) -> bool {
        !self.built.get().is_some_and(|built| Arc::ptr_eq(&built.sketch, &self.report.read().sketch))
    }

    fn compile_next(&'static self) {
        let queue = &self.queue;
        if queue.is_connecting.get() || queue.awaits_assets.get() || queue.is_compiling.get() {
            return;
        }
        if !queue.text.borrow().as_ref().is_some_and(|sketch| self.has_model(sketch)) {
            return;
        }
        let Some(sketch) = queue.text.take() else { return };
        let refusal = self.model_refusal(&sketch);
        let device = self.engines.gpu.borrow().as_ref().map(|gpu| gpu.device().clone());
        let answer = self.compilers.compile(&sketch, device, AssetInfo::of(&self.assets.get_untracked()));
        let document = queue.document.get();
        queue.is_compiling.set(true);
        spawn(async move {
            let Compiled { mut findings, plan, mut route } = answer.await;
            if let Some(refusal) = refusal {
                explain_missing_model(&mut findings, refusal);
                route = Route::Nowhere;
            }
            let code = self.settle_route(route, &mut findings).await;
            queue.is_compiling.set(false);
            if document == queue.document.get() {
                let built =
                    plan.map(|(plan, program)| Arc::new(Built { sketch: sketch.clone(), plan, program }));
                self.accept(Report { sketch, findings }, built, code);
            }
            self.compile_next();
        });
    }

    /// Where only naga objects to the code, the browser has the last word.
    async fn settle_route(&self, route: Route, findings: &mut Vec<Finding>) -> Option<Code> {
        let fitted = match route {
            Route::Nowhere => return None,
            Route::WebGl => return Some(Code::WebGl),
            Route::Cpu { reason } => return Some(Code::Cpu { reason }),
            Route::Gpu(fitted) => return Some(Code::Gpu(fitted)),
            Route::GpuIfAccepted(fitted) => fitted,
        };
        let gpu = self.engines.gpu.borrow().clone()?;
        let verdict = gpu.verdict(&fitted).await.ok()?;
        if has_errors(&verdict) {
            findings.retain(|finding| finding.severity != Severity::Error);
            findings.extend(verdict);
            return None;
        }
        for objection in findings.iter_mut().filter(|finding| finding.severity == Severity::Error) {
            objection.severity = Severity::Note;
            objection.message = format!(
                "This runs on your browser's GPU, but not on the CPU engine or in the inspector, whose compiler says: {}",
                objection.message
            );
        }
        Some(Code::Gpu(fitted))
    }

    fn accept(&'static self, report: Report, built: Option<Arc<Built>>, code: Option<Code>) {
        let is_held = matches!(self.activity.get_untracked(), Activity::Held(_));
        let runnable = built.clone().zip(code).filter(|_| !is_held);
        self.is_old.set(runnable.is_none());
        if runnable.is_some() {
            self.queue.build.replace(runnable);
            self.abandon_long_frame();
            self.start_next();
        }
        if built.is_some() {
            self.built.set(built);
        }
        self.report.set(report);
    }

    /// Adds what running found, unless the text has moved on.
    fn add_findings(&self, built: &Built, findings: Vec<Finding>) {
        self.report.maybe_update(|report| {
            let known = report.findings.len();
            for finding in findings.into_iter().filter(|_| Arc::ptr_eq(&report.sketch, &built.sketch)) {
                if !report.findings.contains(&finding) {
                    report.findings.push(finding);
                }
            }
            report.findings.len() > known
        });
    }

    fn hold(&'static self, reason: String) {
        let running = self.queue.unconfirmed.borrow().clone().or(self.loaded.get_untracked());
        remember(CULPRIT, running.as_ref().map_or("", |built| &built.sketch.text));
        self.unload();
        self.activity.set(Activity::Held(reason));
    }

    fn unload(&self) {
        self.engines.active.take().inspect(|active| active.engine().cancel());
        self.queue.build.take();
        self.queue.unconfirmed.take();
        self.player.stop();
        self.loaded.set(None);
        self.activity.set(Activity::Idle);
    }
}

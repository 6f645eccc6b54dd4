//! Runs recipes on a WebGL2 context of its own.
//!
//! Every call issues its GL commands before it returns, so calls take effect in order. What follows
//! them is a wait on a fence, during which the thread is free.

pub mod clock;
mod context;
mod frame;
mod program;
mod slots;
mod stage;
mod timeline;
mod watch;

use std::cell::{Cell, RefCell};
use std::future::ready;
use std::ops::Range;
use std::rc::Rc;

use threadlens_plan::*;
use web_sys::WebGl2RenderingContext as Gl;

use self::context::Context;
use self::stage::Stage;
pub use self::timeline::Timeline;
use crate::{Built, Capabilities, Recipe, build, shaders};

pub struct WebGl {
    context: Rc<Context>,
    stage: RefCell<Option<Stage>>,
    /// What has been loaded, until its first frame shows whether the driver takes it.
    candidate: RefCell<Option<Result<Stage, Halt>>>,
    cancellations: Rc<Cell<u32>>,
}

impl WebGl {
    /// The error is a sentence that says why there is no context.
    pub fn new() -> Result<Self, String> {
        let context = Rc::new(Context::new()?);
        Ok(Self {
            context,
            stage: RefCell::default(),
            candidate: RefCell::default(),
            cancellations: Rc::default(),
        })
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.context.capabilities
    }

    /// Only a new engine can go on from a lost context.
    pub fn is_lost(&self) -> bool {
        self.context.gl.is_context_lost()
    }

    /// [`build`], with what the driver has to say. Code that it refuses gets no plan.
    pub fn compile(&self, sketch: &Sketch, assets: &[AssetInfo]) -> Built {
        let shaders = shaders(sketch).unwrap_or_default();
        let mut findings: Vec<_> = shaders.iter().flat_map(|shader| self.context.verdict(shader)).collect();
        if has_errors(&findings) {
            findings.extend(Finding::of_settings(sketch));
            return Built { findings, recipe: None };
        }
        let mut built = build(sketch, self.capabilities(), assets);
        if let Some(recipe) = built.recipe.as_ref().filter(|_| !has_errors(&built.findings)) {
            findings.extend(self.context.programs(recipe).err().map(|error| *error));
        }
        built.findings.splice(0..0, findings);
        built
    }

    /// Puts a recipe that came with no error in force, from its first frame on. With `keep_state`, a
    /// plan that [`Plan::continues`] the one before goes on from its buffers.
    pub fn load(&self, recipe: Rc<Recipe>, assets: Rc<Assets>, keep_state: bool) {
        let earlier = self.stage.borrow();
        let earlier =
            earlier.as_ref().filter(|earlier| keep_state && recipe.plan.continues(&earlier.recipe.plan));
        self.candidate.replace(Some(Stage::new(&self.context, recipe, assets, earlier)));
    }

    /// Sets the engine up to be timed on one frame, run over and over: fences are polled in haste,
    /// and loops are watched in the first run only.
    pub fn set_timed(&self, is_timed: bool) {
        self.context.is_timed.set(is_timed);
    }

    /// The recipe that is in force.
    pub fn recipe(&self) -> Option<Rc<Recipe>> {
        self.stage.borrow().as_ref().map(|stage| stage.recipe.clone())
    }

    /// Times a first frame on buffers of its own. Unlike all else, this does block its thread.
    pub fn timeline(&self) -> Pending<Timeline> {
        let copy = self.stage.borrow().as_ref().ok_or(Halt::Cancelled).and_then(Stage::restarted);
        Box::pin(async { timeline::measure(copy?).await })
    }

    fn start_frame(&self, inputs: &Inputs) -> Result<Pending<()>, Halt> {
        self.context.check_alive()?;
        let mut stage = self.stage.borrow_mut();
        let Some(candidate) = self.candidate.take() else {
            let stage =
                stage.as_mut().ok_or_else(|| Halt::Lost("The WebGL2 engine was restarted.".to_owned()))?;
            stage.frame(inputs, !self.context.is_timed.get());
            return Ok(stage.outcome());
        };
        let mut candidate = candidate?;
        candidate.frame(inputs, true);
        let reason = match self.context.gl.get_error() {
            Gl::NO_ERROR | Gl::CONTEXT_LOST_WEBGL => return Ok(stage.insert(candidate).outcome()),
            Gl::OUT_OF_MEMORY => "The GPU has no room for these buffers and textures.",
            _ => {
                "WebGL2 refuses this draw. Where the rasteriser is on, the fragment shader needs one `out vec4`."
            }
        };
        Err(Halt::Refused(vec![
            Finding::compile_error(reason).at(candidate.recipe.plan.kernels[0].entry.span),
        ]))
    }
}

impl Engine for WebGl {
    fn run(&self, inputs: &Inputs) -> Pending<Ran> {
        let (began, cancellations, earlier) =
            (clock::now(), self.cancellations.clone(), self.cancellations.get());
        let outcome = self.start_frame(inputs);
        Box::pin(async move {
            outcome?.await?;
            let ran = Ran { milliseconds: clock::now() - began, findings: Vec::new() };
            if cancellations.get() == earlier { Ok(ran) } else { Err(Halt::Cancelled) }
        })
    }

    fn cancel(&self) {
        self.cancellations.update(|count| count + 1);
    }

    fn reset(&self) {
        let mut stage = self.stage.borrow_mut();
        *stage = stage.take().and_then(|stage| stage.restarted().ok());
    }

    fn read(&self, resource: ResourceId, bytes: Range<u64>) -> Pending<Vec<u8>> {
        let read = self.stage.borrow().as_ref().and_then(|stage| stage.read(resource, bytes));
        read.unwrap_or_else(|| Box::pin(ready(Err(Halt::Cancelled))))
    }
}

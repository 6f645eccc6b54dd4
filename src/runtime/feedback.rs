//! Transform feedback, by way of the GLSL worker. That takes the CPU worker's calls, but for loading.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use threadlens_plan::{Assets, Language};
use threadlens_protocol::Call;
use threadlens_protocol::cpu::Attach;
use threadlens_protocol::glsl::LoadText;

use super::cpu::CpuWorker;
use super::{Built, Runtime};
use crate::browser::Worker;

pub(super) struct WebGlWorker {
    worker: Worker,
    pub engine: Rc<CpuWorker>,
    /// The assets that the worker has a copy of.
    pub sent_assets: RefCell<Option<Arc<Assets>>>,
}

impl WebGlWorker {
    pub fn new(worker: &Worker) -> Self {
        let engine = Rc::new(CpuWorker::webgl(worker.clone()));
        Self { worker: worker.clone(), engine, sent_assets: RefCell::default() }
    }

    pub fn load(&self, built: &Built, assets: Arc<Assets>, keep_state: bool) {
        if !self.sent_assets.replace(Some(assets.clone())).is_some_and(|sent| Arc::ptr_eq(&sent, &assets)) {
            drop(self.worker.call(&Attach(Assets::clone(&assets))));
        }
        drop(self.worker.call(&LoadText { text: built.sketch.text.clone(), keep_state }));
    }
}

/// A call to a GLSL worker, whose every failure is a sentence.
pub async fn ask<T, C: Call<Reply = Result<T, String>>>(worker: &Worker, call: &C) -> Result<T, String> {
    worker.call(call).await.map_err(|crash| format!("The WebGL2 engine {}", crash.describe()))?
}

impl Runtime {
    /// Asks the worker that holds the loaded vertex shader.
    pub async fn ask_webgl<T, C: Call<Reply = Result<T, String>>>(&self, call: &C) -> Result<T, String> {
        ask(self.compilers.front_end(Language::Glsl), call).await
    }
}

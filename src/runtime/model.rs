//! Has a worker build the sketch's model before the text is compiled, once for each recipe.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::sketch::{Model, Recipe};
use threadlens_plan::{Asset, Assets, Finding, Sketch};
use threadlens_protocol::models::BuildModel;

use super::Runtime;
use crate::browser::{Worker, spawn};

#[derive(Default)]
pub(super) struct Models {
    /// Only while it works, since a worker never gives its memory back.
    worker: RefCell<Option<Worker>>,
    /// What is being built, or was built last.
    recipe: RefCell<Option<Recipe>>,
    refusal: RefCell<Option<String>>,
    builds: Cell<u32>,
}

/// The assets that are the user's own files.
pub fn files(assets: &Assets) -> impl Iterator<Item = (&String, &Asset)> {
    assets.iter().filter(|(name, _)| !name.starts_with(Recipe::PREFIX))
}

fn copy_files(assets: &Assets) -> Assets {
    let mut copy = Assets::new();
    copy.extend(files(assets).map(|(name, asset)| (name.clone(), asset.clone())));
    copy
}

impl Runtime {
    /// Whether compiling can go ahead. If not, it is tried again when the model is built.
    pub(super) fn has_model(&'static self, sketch: &Sketch) -> bool {
        match sketch.model() {
            Some((recipe, _)) if self.models.recipe.borrow().as_ref() != Some(&recipe) => {
                self.build_model(recipe)
            }
            None if self.models.worker.borrow().is_some() => self.forget_model(),
            _ => {}
        }
        self.models.worker.borrow().is_none()
    }

    /// Why the model could not be built.
    pub(super) fn model_refusal(&self, sketch: &Sketch) -> Option<Finding> {
        Some(Finding::compile_error(self.models.refusal.borrow().as_ref()?).at(sketch.model()?.1))
    }

    /// Stops any work on it. The next text that has a model builds it anew.
    pub(super) fn forget_model(&self) {
        let models = &self.models;
        models.builds.update(|count| count + 1);
        models.recipe.take();
        models.refusal.take();
        models.worker.take();
        self.modelling.set(None);
    }

    fn build_model(&'static self, recipe: Recipe) {
        self.forget_model();
        let (models, worker) = (&self.models, Worker::new("models"));
        let files = match recipe.model {
            Model::File(_) => copy_files(&self.assets.get_untracked()),
            Model::Generated(..) => Assets::new(),
        };
        let call = BuildModel { recipe: recipe.clone(), files };
        let reply = worker.call_with_progress(&call, Some(Rc::new(|share| self.modelling.set(Some(share)))));
        models.worker.replace(Some(worker));
        models.recipe.replace(Some(recipe));
        self.modelling.set(Some(0.0));
        let build = models.builds.get();
        spawn(async move {
            let reply = reply.await;
            if build != models.builds.get() {
                return;
            }
            let has_crashed = reply.is_err();
            match reply.unwrap_or_else(|crash| Err(format!("The model builder {}", crash.describe()))) {
                Ok(parts) => self.replace_parts(parts),
                Err(refusal) => {
                    self.replace_parts(Assets::new());
                    models.refusal.replace(Some(refusal));
                }
            }
            models.worker.take();
            self.modelling.set(None);
            self.compile_next();
            if has_crashed {
                // The next edit tries again.
                models.recipe.take();
            }
        });
    }

    fn replace_parts(&self, parts: Assets) {
        let mut assets = copy_files(&self.assets.get_untracked());
        assets.extend(parts);
        self.assets.set(Arc::new(assets));
    }
}

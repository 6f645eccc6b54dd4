//! The state that all panels share, and the one path by which text becomes a run.

use std::cell::RefCell;
use std::sync::Arc;

use leptos::prelude::*;
use send_wrapper::SendWrapper;
use threadlens_plan::sketch::Directive;
use threadlens_plan::sketch::link::Link;
use threadlens_plan::{Language, Plan, Sketch, TextEdit};

use crate::browser::{Worker, sleep, spawn};
use crate::data::Data;
use crate::document::{self, Document};
use crate::editor::Editor;
use crate::inspector::Inspector;
use crate::projector::Projector;
use crate::runtime::Runtime;
use crate::shell::{Layout, Notices};
use crate::threads::Threads;
use crate::widgets::effect;

/// The parts live as long as the page, so every closure can hold this one pointer.
pub type App = &'static Parts;

type PlanEdit = Box<dyn FnOnce(&Sketch, &Plan) -> Vec<TextEdit>>;

pub struct Parts {
    /// The editor's text, at all times.
    pub sketch: RwSignal<Arc<Sketch>>,
    /// Fires when another sketch takes the place of the one that was open.
    pub opened: Trigger,
    pub editor: Editor,
    pub document: Document,
    pub runtime: &'static Runtime,
    pub threads: Threads,
    pub data: Data,
    pub inspector: Inspector,
    pub layout: Layout,
    pub notices: Notices,
    pub projector: Projector,
    pub tools: SendWrapper<Worker>,
    /// Owns the signals and effects that are made after start-up and live as long as the page.
    pub owner: Owner,
    /// A control's edit that came while the compiler was still behind the text.
    waiting_edit: SendWrapper<RefCell<Option<PlanEdit>>>,
}

impl Parts {
    pub fn start() -> App {
        let runtime = Runtime::start();
        let app: App = Box::leak(Box::new(Self {
            sketch: RwSignal::new(Arc::new(Sketch::parse(""))),
            opened: Trigger::new(),
            editor: Editor::default(),
            document: Document::default(),
            runtime,
            threads: Threads::new(runtime),
            data: Data::default(),
            inspector: Inspector::default(),
            layout: Layout::new(),
            notices: Notices::default(),
            projector: Projector::default(),
            tools: SendWrapper::new(Worker::new("tools")),
            owner: Owner::current().unwrap_or_default(),
            waiting_edit: SendWrapper::new(RefCell::new(None)),
        }));
        app.editor.start(app);
        document::start(app);
        effect(move || {
            runtime.report.track();
            if let Some(edit) = RefCell::take(&app.waiting_edit) {
                untrack(|| app.apply_plan_edit(edit));
            }
        });
        app
    }

    /// Waits until nothing can compete with the first frame, or with the compiler's download.
    pub async fn first_frame(&self) {
        let compiler = self.runtime.compilers.front_end(Language::Wgsl);
        while !compiler.is_ready() || self.runtime.is_busy() {
            sleep(50).await;
        }
    }

    pub fn after_first_frame(&'static self, action: fn(App)) {
        spawn(async move {
            self.first_frame().await;
            action(self);
        });
    }

    /// Called for each change in the editor, whether typed or made by a control.
    pub fn text_changed(&'static self, text: String) {
        let sketch = Arc::new(Sketch::parse(text));
        self.runtime.compile(sketch.clone());
        self.sketch.set(sketch);
        document::keep(self);
    }

    /// Replaces the sketch, its run and its undo history.
    pub fn load(&'static self, text: &str) {
        // The editor drops these too, and spans must count the same characters as it does.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let sketch = Arc::new(Sketch::parse(text));
        self.runtime.open(sketch.clone());
        self.editor.load(&sketch.text);
        self.sketch.set(sketch);
        self.threads.forget_selection();
        self.data.forget_selection();
        self.opened.notify();
    }

    /// Shows what a link's view names, and leaves the rest as it is.
    pub fn adopt_view(&'static self, link: &Link) {
        self.threads.adopt_view(link);
        self.layout.adopt_view(link);
        self.inspector.adopt_view(self, link);
    }

    pub fn edit(&self, edits: impl FnOnce(&Sketch) -> Vec<TextEdit>) {
        let sketch = self.sketch.get_untracked();
        self.editor.apply(&sketch.text, &edits(&sketch));
    }

    /// Writes one setting, in place of any on the same subject.
    pub fn write(&self, setting: Directive) {
        self.edit(|sketch| vec![sketch.write(&setting)]);
    }

    /// An edit that needs the plan's spans. It waits for the plan of the present text, and is dropped
    /// if that text has none.
    pub fn edit_plan(&self, edits: impl FnOnce(&Sketch, &Plan) -> Vec<TextEdit> + 'static) {
        self.apply_plan_edit(Box::new(edits));
    }

    fn apply_plan_edit(&self, edits: PlanEdit) {
        let sketch = self.sketch.get_untracked();
        match self.runtime.built.get_untracked().filter(|built| Arc::ptr_eq(&built.sketch, &sketch)) {
            Some(built) => self.edit(|sketch| edits(sketch, &built.plan)),
            None if self.runtime.is_compiling() => *self.waiting_edit.borrow_mut() = Some(edits),
            None => {}
        }
    }
}

//! The page's side of the inspector. This file is what the rest of the page sees of it, and the only part
//! that the first frame waits for.

pub mod checking;
pub mod cost;
pub mod debugger;
mod frame;
mod heat;
pub mod watch;
pub mod writers;

use std::sync::Arc;

use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use threadlens_plan::inspection::Breakpoint;
use threadlens_plan::sketch::Directive;
use threadlens_plan::sketch::link::Link;
use threadlens_plan::{Hover, ResourceId, Span, ThreadRef, View};

use self::writers::Overlay;
use crate::app::App;
use crate::board::{Cell, Scene};
use crate::browser::Worker;
use crate::runtime::{Built, Report};

pub const WRITERS: &str = "writers";
pub const WATCH: &str = "watch";
pub const DEBUGGER: &str = "debugger";

/// Draws over the picture of a resource that is laid out in the given extent.
pub type Layer = Arc<dyn Fn(&mut Scene, ResourceId, Cell) + Send + Sync>;
/// The value of the name at an offset in the text.
pub type Peek = Arc<dyn Fn(&str, usize) -> Option<Hover> + Send + Sync>;
/// Stands in for the engine's picture.
pub type Painter = fn(App, View) -> LocalBoxFuture<'static, Option<web_sys::HtmlCanvasElement>>;

/// The frame that the worker holds.
struct Subject {
    built: Arc<Built>,
    frame: u32,
    /// It was run from the engine's state, and not from the sketch's start.
    is_resumed: bool,
}

pub struct Inspector {
    /// The check's findings. For a moment after a keystroke they are those of the text before.
    pub report: RwSignal<Option<Report>>,
    /// What was checked, or how far the check has got.
    pub status: RwSignal<String>,
    /// The texel or element that was picked. While none is, the chosen thread's own stands in.
    pub cell: RwSignal<Option<(ResourceId, u64)>>,
    pub breakpoints: RwSignal<Vec<Breakpoint>>,
    /// Drawn while the Writers tab is open.
    overlay: RwSignal<Overlay>,
    // The code that is loaded later supplies these three.
    pub layer: RwSignal<Option<Layer>>,
    pub peek: RwSignal<Option<Peek>>,
    pub painter: RwSignal<Option<Painter>>,
    worker: SendWrapper<Worker>,
    subject: RwSignal<Option<Arc<Subject>>>,
    /// Which repeat of the chosen pass is meant.
    repeat: RwSignal<u32>,
    /// Where the debugger is to go as soon as it can.
    goal: RwSignal<Option<(ThreadRef, Vec<Span>)>>,
}

impl Default for Inspector {
    fn default() -> Self {
        Self {
            report: RwSignal::new(None),
            status: RwSignal::new("Not checked yet.".to_owned()),
            cell: RwSignal::new(None),
            breakpoints: RwSignal::default(),
            overlay: RwSignal::new(Overlay::None),
            layer: RwSignal::new(None),
            peek: RwSignal::new(None),
            painter: RwSignal::new(None),
            worker: SendWrapper::new(Worker::new("inspector")),
            subject: RwSignal::new(None),
            repeat: RwSignal::new(0),
            goal: RwSignal::new(None),
        }
    }
}

impl Inspector {
    pub fn describe_view(&self, app: App, link: &mut Link) {
        if app.layout.panel.get_untracked() == WRITERS {
            link.view.push(("overlay".to_owned(), self.overlay.get_untracked().word().to_owned()));
        }
    }

    pub fn adopt_view(&self, app: App, link: &Link) {
        if let Some(overlay) = link.get("overlay").and_then(Overlay::from_word) {
            self.overlay.set(overlay);
            app.layout.panel.set(WRITERS);
        }
    }

    /// Chooses a thread, and opens the debugger where it first runs the code at one of `spans`.
    pub fn debug(&self, app: App, thread: ThreadRef, spans: Vec<Span>) {
        self.choose(app, thread);
        self.goal.set(Some((thread, spans)));
        app.layout.panel.set(DEBUGGER);
    }

    fn choose(&self, app: App, ThreadRef { pass, repeat, thread }: ThreadRef) {
        if app.threads.pass.get_untracked() != pass {
            app.threads.choose_pass(pass);
        }
        self.repeat.set(repeat);
        app.threads.choose_thread(thread);
    }
}

pub fn has_watches(app: App) -> bool {
    app.sketch.read().directives().any(|directive| matches!(directive, Directive::Watch(_)))
}

//! Hands each build to the inspector's worker and has it checked. On the CPU engine its first frame
//! comes first.

use std::cell::RefCell;
use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::inspection::{Checked, Progress};
use threadlens_plan::{Assets, FindingKind};
use threadlens_protocol::cpu::Attach;
use threadlens_protocol::inspector::{Check, Open};

use super::{DEBUGGER, Subject, WATCH, has_watches};
use crate::app::App;
use crate::browser::spawn;
use crate::runtime::{Activity, Built, EngineInUse, Report};
use crate::widgets::effect;

thread_local! {
    /// The assets that the worker has a copy of.
    static SENT_ASSETS: RefCell<Option<Arc<Assets>>> = const { RefCell::new(None) };
}

pub fn start(app: App) {
    let (runtime, inspector) = (app.runtime, &app.inspector);
    effect(move || {
        let (loaded, activity, is_old) = (runtime.loaded.get(), runtime.activity.get(), runtime.is_old.get());
        let is_open = |built| {
            inspector.subject.get_untracked().is_some_and(|subject| Arc::ptr_eq(&subject.built, built))
        };
        // A GPU takes its time over a pipeline on another thread, so the check need not wait for it.
        let is_on_gpu = loaded.is_some() && runtime.engine.get() == Some(EngineInUse::Gpu);
        let newest = if is_on_gpu { runtime.built.get() } else { loaded.clone() };
        let excuse = match &newest {
            _ if is_old => "Not checked: this code cannot run.",
            _ if activity == Activity::Stopped => "Not checked: the run was stopped.",
            Some(built) if built.plan.draw.is_some() => "",
            Some(built) if is_open(built) => return,
            Some(built) if activity == Activity::Idle => return open(app, built.clone()),
            _ => "Not checked yet.",
        };
        inspector.status.set(excuse.to_owned());
        inspector.report.set(None);
        // While the text is broken, the panels stay with the picture of the last code that ran.
        if !is_old || !loaded.as_ref().is_some_and(is_open) {
            inspector.subject.set(None);
        }
    });
    effect(move || {
        let sketch = app.sketch.get();
        let is_behind = inspector
            .subject
            .get_untracked()
            .is_some_and(|subject| !Arc::ptr_eq(&subject.built.sketch, &sketch));
        if is_behind && !runtime.is_old.get_untracked() {
            inspector.status.set("Checking…".to_owned());
        }
    });
    follow_page(app);
    super::frame::take_over_picture(app);
}

/// Opens the panel that the user has just made a use for.
fn follow_page(app: App) {
    let inspector = &app.inspector;
    effect(move || {
        app.opened.track();
        inspector.cell.set(None);
        inspector.repeat.set(0);
    });
    effect(move || {
        app.data
            .chosen
            .get()
            .into_iter()
            .for_each(|row| inspector.cell.set(Some((row.resource, row.element))))
    });
    let when_it_begins = |panel: &'static str, holds: fn(App) -> bool| {
        let held = std::cell::Cell::new(untrack(|| holds(app)));
        effect(move || {
            if !held.replace(holds(app)) && held.get() {
                app.layout.panel.set(panel);
            }
        });
    };
    when_it_begins(DEBUGGER, |app| !app.inspector.breakpoints.read().is_empty());
    when_it_begins(WATCH, has_watches);
}

fn open(app: App, built: Arc<Built>) {
    let (worker, assets) = (&app.inspector.worker, app.runtime.assets.get_untracked());
    if !SENT_ASSETS.replace(Some(assets.clone())).is_some_and(|sent| Arc::ptr_eq(&sent, &assets)) {
        drop(worker.call(&Attach(Assets::clone(&assets))));
    }
    drop(worker.call(&Open(built.program.clone())));
    check(app, Subject { built, frame: 0, is_resumed: false });
}

/// Asks for slice after slice, until the check ends or the text moves on.
pub(super) fn check(app: App, subject: Subject) {
    let (inspector, subject) = (&app.inspector, Arc::new(subject));
    inspector.subject.set(Some(subject.clone()));
    spawn(async move {
        loop {
            let Checked { mut findings, progress, coverage } =
                inspector.worker.call(&Check).await.unwrap_or_else(|crash| {
                    SENT_ASSETS.take();
                    let coverage = format!("Not checked: the inspector {}", crash.describe());
                    Checked { findings: Vec::new(), progress: Progress::Incomplete, coverage }
                });
            let sketch = subject.built.sketch.clone();
            if !holds(app, &subject) || !Arc::ptr_eq(&sketch, &app.sketch.get_untracked()) {
                return;
            }
            let is_clean = progress == Progress::Complete && findings.is_empty();
            // The picture's engine got to the end, so such a loop is only too long for this one.
            findings
                .retain(|finding| finding.kind != FindingKind::EndlessLoop && finding.message != coverage);
            inspector.status.set(coverage + if is_clean { " Nothing found." } else { "" });
            // Rebuilding the list for each growing count would pull its buttons from under the pointer.
            let is_known = |known: &Report| {
                let is_alike = if progress == Progress::Running {
                    known.findings.len() == findings.len()
                } else {
                    known.findings == findings
                };
                is_alike && (findings.is_empty() || Arc::ptr_eq(&known.sketch, &sketch))
            };
            if !inspector.report.read_untracked().as_ref().is_some_and(is_known) {
                inspector.report.set(Some(Report { sketch, findings }));
            }
            if progress != Progress::Running {
                return;
            }
        }
    });
}

pub(super) fn holds(app: App, subject: &Arc<Subject>) -> bool {
    app.inspector.subject.get_untracked().is_some_and(|now| Arc::ptr_eq(&now, subject))
}

//! How long each pass takes, and how that changes with the size of a group.

mod bench;
mod chart;
mod sweep;

use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use threadlens_plan::{Plan, product};

use self::bench::Bench;
use self::chart::{Bar, Chart};
use crate::app::App;
use crate::browser::spawn;
use crate::runtime::{Built, EngineInUse};
use crate::widgets::{button, changing_button, effect, element, live, live_text, nothing, text, when};

const ON_THE_CPU: &str = "This sketch runs on the CPU engine, whose times say nothing about a GPU's. It can time whole frames, and a sweep still finds the sizes at which the output changes.";

/// One measurement at a time, and what the last one found.
#[derive(Clone, Copy)]
struct Session {
    app: App,
    chart: RwSignal<Option<Chart>>,
    /// The plan that the chart is about.
    subject: RwSignal<Option<Arc<Built>>>,
    /// Present while measuring.
    running: RwSignal<Option<AbortHandle>>,
}

impl Session {
    fn stop(self) {
        self.running.try_with_untracked(|running| running.iter().for_each(AbortHandle::abort));
    }

    /// The text is the one that was measured.
    fn is_current(self) -> bool {
        self.subject.read().as_ref().is_some_and(|built| Arc::ptr_eq(&built.sketch, &self.app.sketch.read()))
    }

    fn show(self, change: impl FnOnce(&mut Chart)) {
        self.chart.try_update(|chart| change(chart.get_or_insert_default()));
    }

    fn start(self, is_sweep: bool) {
        let runtime = self.app.runtime;
        if self.running.read_untracked().is_some() {
            return;
        }
        self.chart.set(None);
        self.subject.set(runtime.loaded.get_untracked());
        let Some(built) = self.subject.get_untracked().filter(|_| untrack(|| self.is_current())) else {
            self.subject.set(None);
            return self.show(|chart| {
                chart.remarks.push("The present code has not run, so there is nothing to time.".to_owned())
            });
        };
        // An animation would compete for the engine.
        let was_playing = runtime.player.is_playing.get_untracked();
        if was_playing {
            runtime.pause();
        }
        let (pass, is_open) =
            (self.app.threads.pass.get_untracked(), self.app.document.attachments.watch_sketch());
        let (measuring, handle) = abortable(async move {
            if is_sweep { sweep::run(self, &built, pass).await } else { time_passes(self, &built).await }
        });
        self.running.set(Some(handle));
        spawn(async move {
            if let Err(why) = measuring.await.unwrap_or_else(|_| Err("Stopped before the end.".to_owned())) {
                self.show(|chart| chart.remarks.push(why));
            }
            self.running.try_set(None);
            if was_playing && is_open() && !runtime.player.is_playing.get_untracked() {
                runtime.toggle_play();
            }
        });
    }
}

pub fn panel(app: App) -> AnyView {
    let session = Session {
        app,
        chart: RwSignal::new(None),
        subject: RwSignal::new(None),
        running: RwSignal::new(None),
    };
    on_cleanup(move || session.stop());
    effect(move || {
        if !session.is_current() {
            session.stop();
        }
    });
    let is_busy = move || session.running.read().is_some();
    let is_on_cpu = move || matches!(app.runtime.engine.get(), Some(EngineInUse::Cpu { .. }));
    let time = changing_button(move || {
        button(if is_on_cpu() { "Time a frame" } else { "Time the passes" }, move || session.start(false))
    });
    let stop = when(is_busy, move || button("Stop", move || session.stop()).view());
    let status = live_text(move || {
        let is_old = session.subject.read().is_some() && !session.is_current();
        match (is_busy(), is_old) {
            (true, _) => "Measuring…",
            (false, true) => "The sketch has changed since this was measured.",
            (false, false) => "",
        }
        .to_owned()
    });
    let status = view! { <span class="muted" role="status">{status}</span> }.into_any();
    let bar = element(
        "div",
        "row",
        [time, button("Sweep group sizes", move || session.start(true)).view(), stop, status],
    );
    let introduction = when(
        move || session.chart.read().is_none(),
        || {
            text(
                "p",
                "muted",
                "Both work on a copy of the run. A sweep runs the chosen pass in groups of many sizes, over the same threads, and marks the sizes at which the output changes.",
            )
        },
    );
    let chart =
        live(move || session.chart.read().as_ref().map_or_else(nothing, |chart| chart::view(session, chart)));
    element(
        "div",
        "stack timing",
        [bar, introduction, chart, when(is_on_cpu, || text("p", "muted", ON_THE_CPU))],
    )
}

fn pass_name(plan: &Plan, index: usize) -> String {
    format!("{}. {}", index + 1, plan.entry(&plan.passes[index]).name)
}

async fn time_passes(session: Session, built: &Built) -> Result<(), String> {
    let (plan, bench) = (&built.plan, Bench::copy_of(session.app, built).await?);
    let times = bench.time(plan, &session.app.runtime.player.inputs.get_untracked()).await?;
    let bar = |(index, time): (usize, _)| match bench {
        Bench::Gpu(_) => {
            let pass = &plan.passes[index];
            let repeats =
                if pass.repeat > 1 { format!(", all {} repeats", pass.repeat) } else { String::new() };
            let once = if pass.once { ", first frame only" } else { "" };
            let note = format!("groups of {}{repeats}{once}", product(plan.entry(pass).group_size.value));
            Bar { label: pass_name(plan, index), time, note, ..Bar::default() }
        }
        Bench::Cpu(_) => Bar { label: "frame".to_owned(), time, ..Bar::default() },
    };
    session.show(|chart| {
        *chart = Chart {
            title: String::new(),
            bars: times.passes.into_iter().enumerate().map(bar).collect(),
            remarks: vec![times.method],
        }
    });
    Ok(())
}

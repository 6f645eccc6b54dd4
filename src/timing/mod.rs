//! How long each pass takes, and how that changes with the size of a group.

mod bench;
mod chart;
mod sweep;

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::{Plan, product};

use self::bench::Bench;
use self::chart::{Bar, Chart};
use crate::app::App;
use crate::browser::spawn;
use crate::runtime::{Built, EngineInUse};
use crate::widgets::{button, changing_button, element, live, live_text, nothing, text, when};

const ON_THE_CPU: &str = "This sketch runs on the CPU engine, whose times say nothing about a GPU's. It can time whole frames, and a sweep still finds the sizes at which the output changes.";

/// One measurement at a time, and what the last one found.
#[derive(Clone, Copy)]
struct Session {
    app: App,
    chart: RwSignal<Option<Chart>>,
    /// The plan that the chart is about.
    subject: RwSignal<Option<Arc<Built>>>,
    is_busy: RwSignal<bool>,
    is_cancelled: StoredValue<bool>,
}

impl Session {
    /// The user has not stopped it, left the panel or changed the sketch.
    fn is_wanted(self) -> bool {
        self.is_cancelled.try_get_value() == Some(false) && untrack(|| self.is_current())
    }

    fn is_current(self) -> bool {
        self.subject.read().as_ref().is_some_and(|built| Arc::ptr_eq(&built.sketch, &self.app.sketch.read()))
    }

    fn show(self, change: impl FnOnce(&mut Chart)) {
        self.chart.try_update(|chart| change(chart.get_or_insert_default()));
    }

    fn start(self, is_sweep: bool) {
        let runtime = self.app.runtime;
        if self.is_busy.get_untracked() {
            return;
        }
        self.chart.set(None);
        self.subject.set(runtime.loaded.get_untracked());
        self.is_cancelled.set_value(false);
        let Some(built) = self.subject.get_untracked().filter(|_| self.is_wanted()) else {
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
        self.is_busy.set(true);
        let (pass, is_open) =
            (self.app.threads.pass.get_untracked(), self.app.document.attachments.watch_sketch());
        spawn(async move {
            let outcome =
                if is_sweep { sweep::run(self, &built, pass).await } else { time_passes(self, &built).await };
            if let Err(why) = outcome {
                self.show(|chart| chart.remarks.push(why));
            }
            self.is_busy.try_set(false);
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
        is_busy: RwSignal::new(false),
        is_cancelled: StoredValue::new(false),
    };
    let is_on_cpu = move || matches!(app.runtime.engine.get(), Some(EngineInUse::Cpu { .. }));
    let time = changing_button(move || {
        button(if is_on_cpu() { "Time a frame" } else { "Time the passes" }, move || session.start(false))
    });
    let stop = when(
        move || session.is_busy.get(),
        move || button("Stop", move || session.is_cancelled.set_value(true)).view(),
    );
    let status = live_text(move || {
        let is_old = session.subject.read().is_some() && !session.is_current();
        match (session.is_busy.get(), is_old) {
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

//! Runs frames: the first after each edit, and those of an animation.

use std::cell::Cell;
use std::sync::Arc;

use leptos::prelude::*;
use send_wrapper::SendWrapper;
use threadlens_plan::{Halt, Inputs, Ran};

use super::engines::{Active, Code, EngineInUse};
use super::{Activity, Built, Runtime};
use crate::browser::{next_animation_frame, now, sleep, spawn};

/// Enough to keep an engine busy while the page draws, and few enough to stay responsive.
const MOST_FRAMES_IN_FLIGHT: u32 = 2;
/// A hidden tab or a hiccup must not make a simulation jump.
const LONGEST_DELTA: f32 = 0.1;
/// A browser draws nothing while it builds a pipeline, and from about this length a typist sees that.
const LONG_CODE_BYTES: usize = 16 << 10;
const TYPING_PAUSE_MILLISECONDS: i32 = 200;

pub struct Player {
    pub is_playing: RwSignal<bool>,
    /// What the latest frame was given. The mouse and keys in it are the present ones.
    pub inputs: RwSignal<Inputs>,
    pub(super) is_paused_by_user: RwSignal<bool>,
    /// The engine holds whole frames of this document, which an edit may carry on from.
    pub(super) has_state: RwSignal<bool>,
    in_flight: SendWrapper<Cell<u32>>,
    is_looping: SendWrapper<Cell<bool>>,
    wants_redraw: SendWrapper<Cell<bool>>,
}

impl Default for Player {
    fn default() -> Self {
        Self {
            is_playing: RwSignal::new(false),
            inputs: RwSignal::new(Inputs::at_frame(0)),
            is_paused_by_user: RwSignal::new(false),
            has_state: RwSignal::new(false),
            in_flight: SendWrapper::new(Cell::new(0)),
            is_looping: SendWrapper::new(Cell::new(false)),
            wants_redraw: SendWrapper::new(Cell::new(false)),
        }
    }
}

impl Player {
    pub(super) fn stop(&self) {
        self.is_playing.set(false);
        self.has_state.set(false);
    }

    pub fn reset_camera(&self) {
        let Inputs { turn, zoom, .. } = Inputs::at_frame(0);
        self.inputs.update_untracked(|inputs| *inputs = Inputs { turn, zoom, ..*inputs });
    }

    fn advanced(&self, delta: f32) -> Inputs {
        let inputs = self.inputs.get_untracked();
        Inputs { time: inputs.time + delta, delta, frame: inputs.frame + 1, ..inputs }
    }

    fn rewound(&self) -> Inputs {
        let Inputs { time, delta, frame, .. } = Inputs::at_frame(0);
        Inputs { time, delta, frame, ..self.inputs.get_untracked() }
    }
}

impl Runtime {
    pub fn toggle_play(&'static self) {
        let was_playing = self.player.is_playing.get_untracked();
        self.player.is_paused_by_user.set(was_playing);
        if was_playing { self.player.is_playing.set(false) } else { self.play() }
    }

    pub fn pause(&self) {
        self.player.is_paused_by_user.set(true);
        self.player.is_playing.set(false);
    }

    pub fn step(&'static self) {
        self.pause();
        self.next_frame(Inputs::at_frame(0).delta);
    }

    /// Shows a move of the camera with one more frame, unless frames are coming anyway.
    pub fn redraw(&'static self) {
        let player = &self.player;
        if player.wants_redraw.replace(true) {
            return;
        }
        spawn(async move {
            while player.wants_redraw.get() {
                next_animation_frame().await;
                let is_needed = player.has_state.get_untracked() && !player.is_playing.get_untracked();
                player.wants_redraw.set(is_needed && (player.in_flight.get() > 0 || !self.next_frame(0.0)));
            }
        });
    }

    fn play(&'static self) {
        let player = &self.player;
        player.is_playing.set(player.has_state.get_untracked());
        if player.is_looping.replace(true) {
            return;
        }
        spawn(async move {
            let mut last = now();
            while player.is_playing.get_untracked() {
                next_animation_frame().await;
                let (time, delta) = (now(), ((now() - last) / 1000.0) as f32);
                if player.is_playing.get_untracked() && self.next_frame(delta.min(LONGEST_DELTA)) {
                    last = time;
                }
            }
            player.is_looping.set(false);
        });
    }

    /// Starts a frame unless the engine is too busy, and shows it without waiting for it.
    fn next_frame(&'static self, delta: f32) -> bool {
        let player = &self.player;
        let is_free = !self.queue.is_starting.get()
            && player.in_flight.get() < MOST_FRAMES_IN_FLIGHT
            && player.has_state.get_untracked();
        let running = self.engines.active.borrow().clone().zip(self.loaded.get_untracked());
        let Some((active, built)) = running.filter(|_| is_free) else { return false };
        let inputs = player.advanced(delta);
        let outcome = active.engine().run(&inputs);
        player.inputs.set(Inputs { drag_delta: [0.0; 2], ..inputs });
        player.in_flight.update(|count| count + 1);
        self.contents.notify();
        spawn(async move {
            let outcome = outcome.await;
            player.in_flight.update(|count| count - 1);
            if self.loaded.get_untracked().is_some_and(|loaded| Arc::ptr_eq(&loaded, &built)) {
                self.conclude(&built, outcome);
            }
        });
        true
    }

    /// A frame that the CPU engine gives up is rolled back, so an edit need never wait for one.
    pub(super) fn abandon_long_frame(&self) {
        if let Some(Active::Cpu(cpu)) = &*self.engines.active.borrow() {
            threadlens_plan::Engine::cancel(&**cpu);
        }
    }

    /// Loads the waiting build and runs its first frame. Views hear of it once the engine has
    /// accepted it, so that code which the browser refuses leaves the last good picture alone.
    pub(super) fn start_next(&'static self) {
        let (queue, engines, player) = (&self.queue, &self.engines, &self.player);
        if self.awaits_pause_in_typing() {
            return spawn(async move {
                sleep(TYPING_PAUSE_MILLISECONDS / 4).await;
                self.start_next();
            });
        }
        let Some((built, code)) = (!queue.is_starting.get()).then(|| queue.build.take()).flatten() else {
            return;
        };
        let Some(active) = engines.choose(&code) else { return self.restart() };
        let earlier = engines.active.replace(Some(active.clone()));
        let keep_state = player.has_state.get_untracked()
            && earlier.as_ref().is_some_and(|earlier| earlier.is(&active))
            && (built.plan.animates || player.is_playing.get_untracked())
            && self.loaded.get_untracked().is_some_and(|loaded| built.plan.continues(&loaded.plan));
        let inputs = if keep_state { player.advanced(0.0) } else { player.rewound() };
        let in_use = match &code {
            Code::Gpu(_) => EngineInUse::Gpu,
            Code::WebGl => EngineInUse::WebGl,
            Code::Cpu { reason } => EngineInUse::Cpu { reason: reason.clone() },
        };

        engines.load(&active, &built, code, self.assets.get_untracked(), keep_state);
        let outcome = active.engine().run(&inputs);
        engines.is_readable.set(false);
        queue.is_starting.set(true);
        queue.unconfirmed.replace(Some(built.clone()));
        if self.engine.get_untracked().as_ref() != Some(&in_use) {
            self.engine.set(Some(in_use));
        }
        spawn(async move {
            let outcome = outcome.await;
            queue.is_starting.set(false);
            if engines.active.borrow().as_ref().is_some_and(|now| now.is(&active)) {
                self.finish_start(&built, inputs, keep_state, earlier, outcome);
            }
            self.start_next();
        });
    }

    /// Resolves once no build is in its first frame, during which nothing can be read.
    pub async fn started(&self) {
        while self.queue.is_starting.get() {
            next_animation_frame().await;
        }
    }

    /// Long code goes to the GPU between bursts of typing. A changed setting builds nothing, so goes at once.
    fn awaits_pause_in_typing(&self) -> bool {
        fn code_lines(built: &Built) -> impl Iterator<Item = &str> {
            built.sketch.text.lines().filter(|line| !line.starts_with("//!"))
        }
        let Some((built, Code::Gpu(_))) = &*self.queue.build.borrow() else { return false };
        built.sketch.text.len() > LONG_CODE_BYTES
            && now() - self.queue.edited_at.get() < TYPING_PAUSE_MILLISECONDS.into()
            && self.loaded.get_untracked().is_some_and(|loaded| !code_lines(&loaded).eq(code_lines(built)))
    }

    fn finish_start(
        &'static self,
        built: &Built,
        inputs: Inputs,
        kept_state: bool,
        earlier: Option<Active>,
        outcome: Result<Ran, Halt>,
    ) {
        let player = &self.player;
        match &outcome {
            Err(Halt::Refused(_)) => {
                self.queue.unconfirmed.take();
                self.engines.active.replace(earlier);
                self.engines.is_readable.set(true);
                self.contents.notify();
            }
            Err(Halt::Cancelled) => player.has_state.set(kept_state),
            Err(Halt::Lost(_)) => {}
            Ok(_) | Err(Halt::Stopped(_)) => {
                let stopped_animating =
                    self.loaded.get_untracked().is_some_and(|loaded| loaded.plan.animates)
                        && !built.plan.animates;
                self.confirm();
                player.has_state.set(true);
                player.inputs.update(|now| *now = Inputs { time: inputs.time, frame: inputs.frame, ..*now });
                self.set_activity(Activity::Idle);
                if stopped_animating {
                    player.is_playing.set(false);
                } else if built.plan.animates && !player.is_paused_by_user.get_untracked() {
                    self.play();
                }
            }
        }
        self.conclude(built, outcome);
    }

    fn confirm(&self) {
        if let Some(built) = self.queue.unconfirmed.take() {
            self.loaded.set(Some(built));
        }
        self.engines.is_readable.set(true);
        self.contents.notify();
    }

    pub(super) fn progress(&self, share: f32) {
        if matches!(*self.engines.active.borrow(), Some(Active::Cpu(_))) {
            self.confirm();
            self.set_activity(Activity::Working(share));
        }
    }

    fn conclude(&'static self, built: &Built, outcome: Result<Ran, Halt>) {
        match outcome {
            Ok(ran) => {
                if matches!(self.activity.get_untracked(), Activity::Working(_)) {
                    self.set_activity(Activity::Idle);
                    self.contents.notify();
                }
                self.add_findings(built, ran.findings);
            }
            Err(Halt::Refused(findings)) => {
                if Arc::ptr_eq(&self.report.read_untracked().sketch, &built.sketch) {
                    self.is_old.set(true);
                }
                self.add_findings(built, findings);
            }
            Err(Halt::Stopped(finding)) => {
                self.player.stop();
                self.set_activity(Activity::Stopped);
                self.add_findings(built, vec![*finding]);
            }
            Err(Halt::Cancelled) => {}
            // A lost GPU is reported once, by its own callback.
            Err(Halt::Lost(_)) if matches!(*self.engines.active.borrow(), Some(Active::Gpu(_))) => {}
            Err(Halt::Lost(reason)) => {
                self.engines.sent_assets.take();
                self.engines.webgl.sent_assets.take();
                self.hold(reason);
            }
        }
    }

    fn set_activity(&self, activity: Activity) {
        if self.activity.get_untracked() != activity {
            self.activity.set(activity);
        }
    }
}

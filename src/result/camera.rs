//! The orbit camera's controls.

use leptos::prelude::*;
use threadlens_plan::Camera;
use threadlens_plan::sketch::{Directive, Live, Orbit};
use web_sys::KeyboardEvent;

use super::inputs::reads;
use crate::app::App;
use crate::widgets::{button, when};

pub const DEGREES_A_PIXEL: f32 = 0.4;
const DEGREES_A_KEY: f32 = 10.0;

/// Turns it as a drag to the right and down by these degrees would.
pub fn turn(app: App, [right, down]: [f32; 2]) {
    if let Some(loaded) = app.runtime.loaded.get_untracked().filter(|_| reads(app, &Camera::VALUES)) {
        app.runtime.player.inputs.update_untracked(|inputs| loaded.plan.camera.turn(inputs, [-right, down]));
        app.runtime.redraw();
    }
}

/// W, A, S and D, since the arrows choose a cell.
pub fn press(app: App, event: &KeyboardEvent) {
    let step = match event.code().as_str() {
        _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
        "KeyA" => [1.0, 0.0],
        "KeyD" => [-1.0, 0.0],
        "KeyW" => [0.0, 1.0],
        "KeyS" => [0.0, -1.0],
        _ => return,
    };
    turn(app, step.map(|along| along * DEGREES_A_KEY));
}

/// Shown where the sketch culls.
pub fn freeze_switch(app: App) -> AnyView {
    let culls = move || {
        app.runtime.loaded.track();
        reads(app, &[Live::CullPlanes, Live::CullEye])
    };
    let toggle = move || {
        app.edit(|sketch| {
            let camera = Camera::of(sketch);
            let Orbit { yaw, pitch, distance } = camera.orbit(&app.runtime.player.inputs.get_untracked());
            let [yaw, pitch, distance] = [yaw, pitch, distance].map(|value| (value * 100.0).round() / 100.0);
            let line = camera.frozen.is_none().then_some(Directive::Freeze(Orbit { yaw, pitch, distance }));
            sketch.replace_all(&|directive| matches!(directive, Directive::Freeze(_)), line)
        })
    };
    let is_frozen = move || Camera::of(&app.sketch.read()).frozen.is_some();
    when(culls, move || button("Freeze culling", toggle).pressed(is_frozen).view())
}

//! Feeds the mouse and the keyboard to a sketch that reads them.

use leptos::prelude::*;
use threadlens_plan::sketch::Live;
use threadlens_plan::{Camera, Inputs};
use wasm_bindgen::JsValue;
use web_sys::{Element, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::{Picture, camera};
use crate::app::App;
use crate::board::point_of;
use crate::browser::{listen, listen_first};
use crate::widgets::effect;

pub(super) fn reads(app: App, sources: &[Live]) -> bool {
    let Some(loaded) = app.runtime.loaded.get_untracked() else { return false };
    let mut fields = loaded.plan.passes.iter().flat_map(|pass| &pass.uniforms).flat_map(|block| &block.live);
    fields.any(|field| sources.contains(&field.source))
}

pub fn wants_drags(app: App) -> bool {
    reads(app, &[Live::Mouse, Live::Drag, Live::DragStart, Live::DragDelta, Live::Button])
        || reads(app, &Camera::VALUES)
}

pub(super) fn wrap(picture: Picture, board: AnyView) -> AnyView {
    let node = NodeRef::<leptos::html::Div>::new();
    effect(move || node.get().into_iter().for_each(|node| attach(picture, &node)));
    view! { <div class="inputs" node_ref=node>{board}</div> }.into_any()
}

fn attach(Picture { app, viewport, .. }: Picture, element: &Element) {
    let change = move |change: &dyn Fn(&mut Inputs)| app.runtime.player.inputs.update_untracked(change);
    let last = StoredValue::new([0; 2]);
    for name in ["pointerdown", "pointermove", "pointerup", "pointercancel"] {
        let target = element.clone();
        listen(element, name, move |event: PointerEvent| {
            let sheet = viewport.board.get_untracked().sheet(&viewport.camera.get_untracked(), 0);
            let position = sheet.locate(point_of(&target, &event)).map(|along| along as f32);
            change(&|inputs| point(inputs, position, if event.shift_key() { 0 } else { event.buttons() }));
            let now = [event.client_x(), event.client_y()];
            if event.is_primary() {
                if name == "pointermove" && event.buttons() == 1 && !event.shift_key() {
                    let moved = |axis: usize| (now[axis] - last.get_value()[axis]) as f32;
                    camera::turn(app, [0, 1].map(|axis| moved(axis) * camera::DEGREES_A_PIXEL));
                }
                last.set_value(now);
            }
        });
    }
    listen(element, "contextmenu", move |event: MouseEvent| {
        if reads(app, &[Live::Button]) {
            event.prevent_default();
        }
    });
    listen_first(element, "wheel", move |event: WheelEvent| {
        if (reads(app, &[Live::Zoom]) || reads(app, &Camera::VALUES)) && !event.ctrl_key() {
            event.prevent_default();
            event.stop_propagation();
            change(&|inputs| inputs.zoom *= if event.delta_y() < 0.0 { 1.1 } else { 1.0 / 1.1 });
            camera::turn(app, [0.0; 2]);
        }
    });
    for (name, is_down) in [("keydown", true), ("keyup", false)] {
        listen_first(element, name, move |event: KeyboardEvent| {
            if reads(app, &[Live::Keys]) && event.key() != "Tab" && !event.ctrl_key() && !event.meta_key() {
                event.prevent_default();
                event.stop_propagation();
                let (word, bit) = ((event.key_code() as usize / 32) % 8, 1 << (event.key_code() % 32));
                change(&|inputs| {
                    inputs.keys[word] =
                        if is_down { inputs.keys[word] | bit } else { inputs.keys[word] & !bit }
                });
            }
        });
    }
    listen(element, "keydown", move |event: KeyboardEvent| camera::press(app, &event));
    listen(element, "focusout", move |_: JsValue| change(&|inputs| inputs.keys = [0; 8]));
}

fn point(inputs: &mut Inputs, position: [f32; 2], buttons: u16) {
    // The DOM's bits are left, right, middle; shaders count left, middle, right.
    let button = [1, 4, 2].iter().position(|bit| buttons & bit != 0).map_or(0, |index| index as u8 + 1);
    match (inputs.button, button) {
        (_, 0) => {}
        (0, _) => (inputs.drag_start, inputs.drag) = (position, position),
        _ => {
            inputs.drag_delta =
                [0, 1].map(|axis| inputs.drag_delta[axis] + position[axis] - inputs.drag[axis]);
            inputs.drag = position;
        }
    }
    (inputs.mouse, inputs.button) = (position, button);
}

//! Picking, panning and zooming, by mouse, touch and keyboard.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::geometry::{Arrangement, Cell, Point, is_within};
use super::{BoardView, ZOOM_STEP};
use crate::browser::listen;

/// A press that strays less than this many CSS pixels is a click.
const CLICK_SLACK: f64 = 5.0;

#[derive(Default)]
struct Touches {
    /// Each pointer that is down, and where it last was.
    down: Vec<(i32, Point)>,
    travelled: f64,
}

/// Where an event happened within `element`, in device pixels.
pub fn point_of(element: &Element, event: &MouseEvent) -> Point {
    let area = element.get_bounding_client_rect();
    [f64::from(event.client_x()) - area.left(), f64::from(event.client_y()) - area.top()]
        .map(|along| along * window().device_pixel_ratio())
}

pub fn attach(view: &Rc<BoardView>, element: &Element) {
    let touches = Rc::new(RefCell::new(Touches::default()));
    let on_pointer = |name, handle: fn(&BoardView, &mut Touches, &PointerEvent, Point)| {
        let (view, touches, target) = (view.clone(), touches.clone(), element.clone());
        listen(element, name, move |event: PointerEvent| {
            handle(&view, &mut touches.borrow_mut(), &event, point_of(&target, &event))
        });
    };
    on_pointer("pointerdown", press);
    on_pointer("pointermove", drag);
    on_pointer("pointerup", release);
    on_pointer("pointercancel", |_, touches, _, _| touches.down.clear());
    on_pointer("pointerleave", |view, _, _, _| view.hovered.set(None));

    let (viewport, target) = (view.viewport, element.clone());
    listen(element, "wheel", move |event: WheelEvent| {
        event.prevent_default();
        let pixels =
            event.delta_y() * if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        // A pinch on a touchpad arrives as small steps with Ctrl held.
        let speed = if event.ctrl_key() { 0.012 } else { 0.003 };
        viewport.zoom(js_sys::Math::exp((-pixels * speed).clamp(-0.7, 0.7)), Some(point_of(&target, &event)));
    });
    let view = view.clone();
    listen(element, "keydown", move |event: KeyboardEvent| {
        if !event.ctrl_key() && !event.meta_key() && !event.alt_key() && key(&view, &event).is_some() {
            event.prevent_default();
        }
    });
}

fn press(_: &BoardView, touches: &mut Touches, event: &PointerEvent, point: Point) {
    drop(event_target::<Element>(event).set_pointer_capture(event.pointer_id()));
    touches.travelled = if touches.down.is_empty() { 0.0 } else { f64::INFINITY };
    touches.down.push((event.pointer_id(), point));
}

fn drag(view: &BoardView, touches: &mut Touches, event: &PointerEvent, point: Point) {
    let viewport = view.viewport;
    let hovered = viewport.pick(point);
    if hovered != view.hovered.get_untracked() {
        view.hovered.set(hovered);
    }
    let Some(index) = touches.down.iter().position(|&(id, _)| id == event.pointer_id()) else { return };
    let last = std::mem::replace(&mut touches.down[index].1, point);
    let distance = |from: Point, to: Point| ((to[0] - from[0]).powi(2) + (to[1] - from[1]).powi(2)).sqrt();
    touches.travelled += distance(last, point) / window().device_pixel_ratio();
    if let [(_, first), (_, second)] = touches.down[..] {
        let other = if index == 0 { second } else { first };
        viewport.zoom(distance(other, point).max(1.0) / distance(other, last).max(1.0), Some(other));
    } else if touches.travelled > CLICK_SLACK && (event.shift_key() || !untrack(&*view.keeps_still)) {
        viewport.pan([point[0] - last[0], point[1] - last[1]]);
    }
}

fn release(view: &BoardView, touches: &mut Touches, event: &PointerEvent, point: Point) {
    let was_down = touches.down.iter().any(|&(id, _)| id == event.pointer_id());
    touches.down.retain(|&(id, _)| id != event.pointer_id());
    if was_down && touches.travelled <= CLICK_SLACK {
        view.viewport.pick(point).into_iter().for_each(&view.choose);
    }
}

/// `None` for a key that is not the board's.
fn key(view: &BoardView, event: &KeyboardEvent) -> Option<()> {
    let (viewport, board) = (view.viewport, view.viewport.board.get_untracked());
    let from: Cell =
        std::array::from_fn(|axis| view.chosen.get_untracked()[axis].min(board.extent[axis] - 1));
    let stride = if event.shift_key() { 8 } else { 1 };
    let (down_axis, down) = match board.arrangement {
        Arrangement::Folded(width) => (0, i64::from(width)),
        _ => (1, if board.y_up { -1 } else { 1 }),
    };
    let (axis, by) = match event.key().as_str() {
        "ArrowLeft" => (0, -stride),
        "ArrowRight" => (0, stride),
        "ArrowUp" => (down_axis, -down * stride),
        "ArrowDown" => (down_axis, down * stride),
        "PageUp" => (2, -stride),
        "PageDown" => (2, stride),
        other => {
            match other {
                "Home" => (view.choose)([0; 3]),
                "End" => (view.choose)(board.extent.map(|length| length - 1)),
                "+" | "=" => viewport.zoom_on(ZOOM_STEP, from),
                "-" => viewport.zoom_on(1.0 / ZOOM_STEP, from),
                "0" => viewport.fit(),
                _ => return None,
            }
            return Some(());
        }
    };
    let mut to = from;
    to[axis] = u32::try_from(i64::from(from[axis]) + by).unwrap_or(u32::MAX);
    (view.choose)(if is_within(to, board.extent) { to } else { from });
    Some(())
}

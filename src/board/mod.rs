//! A grid of cells that can be browsed and picked from, however large it is.

mod geometry;
mod gestures;
mod paint;
mod scene;
mod svg;
mod viewport;

use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

pub use self::geometry::{Arrangement, Board, Camera, Cell, fold_width, is_within};
pub use self::gestures::point_of;
pub use self::paint::paint;
pub use self::scene::{Paint, Palette, Scene, Shape};
pub use self::svg::svg;
use self::viewport::Screen;
pub use self::viewport::Viewport;
use crate::app::App;
use crate::browser::{create, listen, on_resize};
use crate::widgets::{Icon, Numbers, button, effect, element, live, nothing, number_field, slider, text};

const ZOOM_STEP: f64 = 2.0;

pub struct BoardView {
    /// Names it to a screen reader.
    pub label: &'static str,
    pub viewport: Viewport,
    pub chosen: Memo<Cell>,
    pub choose: Box<dyn Fn(Cell)>,
    pub hovered: RwSignal<Option<Cell>>,
    /// Read reactively, as is all that it draws from.
    pub draw: Box<dyn Fn(&mut Scene)>,
    /// A plain drag is somebody else's, and only one with Shift pans.
    pub keeps_still: Box<dyn Fn() -> bool>,
}

impl BoardView {
    /// The board's canvas, over whatever `beneath` holds.
    pub fn view(self, app: App, beneath: AnyView) -> AnyView {
        let Self { label, viewport, chosen, .. } = self;
        let (this, frame) = (Rc::new(self), NodeRef::<leptos::html::Div>::new());
        let canvas: HtmlCanvasElement = create("canvas");
        let (attached, overlay) = (this.clone(), canvas.clone());
        effect(move || {
            let Some(frame) = frame.get() else { return };
            frame.append_child(&overlay).unwrap_throw();
            gestures::attach(&attached, &frame);
            watch_size(&frame, viewport.screen);
        });
        effect(move || viewport.reveal(chosen.get()));
        effect(move || {
            let Screen { size, unit, ratio } = viewport.screen.get();
            if size.iter().all(|&length| length > 0.0) {
                let mut scene = Scene::new(
                    viewport.board.get(),
                    &viewport.camera.get(),
                    size,
                    unit,
                    Palette::new(app.layout.is_dark.get()),
                );
                (this.draw)(&mut scene);
                paint(&canvas, size, unit, &scene.shapes);
                drop(canvas.set_attribute(
                    "style",
                    &format!("width:{}px;height:{}px", size[0] / ratio, size[1] / ratio),
                ));
            }
        });
        let class = move || if viewport.is_fitted() { "board" } else { "board steered" };
        view! { <div class=class node_ref=frame tabindex="0" role="application" aria-label=label aria-describedby="board-help">{beneath}</div> }.into_any()
    }
}

fn watch_size(frame: &web_sys::Element, screen: RwSignal<Screen>) {
    let target = frame.clone();
    let measure = move || {
        let measured = Screen::measure(&target);
        if screen.try_get_untracked().is_some_and(|known| known != measured) {
            screen.set(measured);
        }
    };
    measure();
    // Moving to a screen with another pixel ratio resizes no element.
    let again = measure.clone();
    listen(&window(), "resize", move |_: JsValue| again());
    on_resize(frame, measure);
}

pub fn zoom_buttons(viewport: Viewport, chosen: Memo<Cell>) -> AnyView {
    let zoom = move |factor| move || viewport.zoom_on(factor, chosen.get_untracked());
    let buttons = [
        button("Zoom out", zoom(1.0 / ZOOM_STEP)).icon_only(Icon::Minus),
        button("Zoom in", zoom(ZOOM_STEP)).icon_only(Icon::Plus),
        button("Fit", move || viewport.fit()).icon_only(Icon::Fit),
    ];
    element("span", "zoom", buttons.map(|button| button.view()))
}

/// Chooses the z slice, where there are several.
pub fn slice_control(
    label: &'static str,
    viewport: Viewport,
    chosen: Memo<Cell>,
    choose: impl Fn(Cell) + Copy + Send + Sync + 'static,
) -> AnyView {
    let depth = Memo::new(move |_| viewport.board.get().extent[2]);
    let slice = move || f64::from(chosen.get()[2]);
    let set = move |z: f64| {
        let [x, y, _] = chosen.get_untracked();
        choose([x, y, (z as u32).min(depth.get_untracked() - 1)]);
    };
    live(move || match depth.get() {
        1 => nothing(),
        depth => {
            let controls = [
                slider(label.to_owned(), [0.0, f64::from(depth - 1), 1.0], slice, set),
                number_field(label.to_owned(), Numbers::WholeFrom(0), slice, set),
            ];
            element("div", "bar slice", [text("span", "muted", "z")].into_iter().chain(controls))
        }
    })
}

/// Read out once for each board that gets the focus.
pub fn help() -> AnyView {
    view! { <p id="board-help" hidden>"Arrow keys choose a cell, Page Up and Page Down a slice. Plus and minus zoom, and 0 fits the view."</p> }.into_any()
}

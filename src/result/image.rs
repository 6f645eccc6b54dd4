//! Keeps the engine's image of the visible texels in place beneath the board.

use leptos::prelude::*;
use threadlens_plan::{View, Window};
use wasm_bindgen::UnwrapThrowExt;

use super::{Picture, Shown};
use crate::board::{Arrangement, Board};
use crate::browser::follow;
use crate::runtime::Activity;
use crate::widgets::effect;

/// Windows start and end on blocks about this many pixels wide, so that most pans need no new image.
const BLOCK_PIXELS: f64 = 256.0;

impl Shown {
    /// The extent in which the engine is to lay the resource out.
    pub(super) fn laid_out(&self, board: &Board) -> [u32; 3] {
        let [width, height] = board.flat(self.extent);
        [width, height, self.extent[2]]
    }
}

pub(super) fn layer(board: &Board) -> u32 {
    if let Arrangement::Slice(z) = board.arrangement { z } else { 0 }
}

pub(super) fn view(picture: Picture, wanted: Memo<Option<View>>) -> AnyView {
    let Picture { app, viewport, .. } = picture;
    let (holder, placed) = (NodeRef::<leptos::html::Div>::new(), RwSignal::new(None::<Window>));
    follow(move || {
        app.runtime.contents.track();
        let (holder, view, painter) = (holder.get()?, wanted.get(), app.inspector.painter.get());
        Some(Box::pin(async move {
            let Some(view) = view else { return placed.set(None) };
            let image = match painter {
                Some(paint) => paint(app, view).await,
                None => app.runtime.image(view).await,
            };
            let Some(canvas) = image else { return };
            if canvas.parent_element().is_none() {
                holder.replace_children_with_node_1(&canvas);
            }
            // A folded array's window may have lost its last rows, where they hold no element.
            let window = Window { size: [canvas.width(), canvas.height()], ..view.window };
            if placed.get_untracked() != Some(window) {
                placed.set(Some(window));
            }
        }))
    });
    effect(move || {
        let Some(holder) = holder.get() else { return };
        let style = placed.get().filter(|_| app.runtime.activity.get() != Activity::Stopped).map(
            |Window { origin, size, step }| {
                let board = viewport.board.get();
                let end = [0, 1].map(|axis| origin[axis] + size[axis] * step);
                let [first, _, last, _] =
                    board.sheet(&viewport.camera.get(), 0).corners(&[origin[0]..end[0], origin[1]..end[1]]);
                let [left, top, width, height] =
                    [first[0], first[1].min(last[1]), last[0] - first[0], (last[1] - first[1]).abs()]
                        .map(|pixels| pixels / viewport.screen.get().ratio);
                let flip = if board.y_up { "transform:scaleY(-1)" } else { "" };
                format!("left:{left}px;top:{top}px;width:{width}px;height:{height}px;{flip}")
            },
        );
        holder.set_attribute("style", style.as_deref().unwrap_or("display:none")).unwrap_throw();
    });
    view! { <div class=move || if app.runtime.is_old.get() { "image old" } else { "image" } node_ref=holder /> }.into_any()
}

pub(super) fn wanted_view(Picture { shown, viewport, tone, .. }: Picture) -> Option<View> {
    let (shown, board, camera, screen) =
        (shown.get()?, viewport.board.get(), viewport.camera.get(), viewport.screen.get());
    let (extent, layer) = (shown.laid_out(&board), layer(&board));
    let visible = board.sheet(&camera, 0).visible(screen.size);
    let step = 1 << ((1.0 / camera.scale) as u32).clamp(1, 1 << 20).ilog2();
    let block = ((BLOCK_PIXELS / camera.scale) as u32).clamp(1, 1 << 30).next_power_of_two();
    let origin = [0, 1].map(|axis| visible[axis].start / block * block);
    let size = [0, 1].map(|axis| {
        visible[axis]
            .end
            .min(extent[axis])
            .next_multiple_of(block)
            .min(extent[axis])
            .saturating_sub(origin[axis])
            .div_ceil(step)
    });
    let is_seen = layer < extent[2] && screen.size[0] > 0.0 && !size.contains(&0);
    is_seen.then(|| View {
        resource: shown.resource,
        extent,
        layer,
        window: Window { origin, size, step },
        tone: tone.get(),
    })
}

//! Draws points as dots or as a line, pixel by pixel. As paths, so many would cost an animation its frames.

use leptos::prelude::*;
use threadlens_plan::Picture;

use crate::browser::{on_resize, put_picture};
use crate::widgets::effect;

/// A blue that shows on both themes.
const INK: [u8; 4] = [0x2b, 0x8c, 0xcb, 0xff];

/// `points` run from 0 to 1, with y up.
pub(super) fn view(points: RwSignal<Vec<[f32; 2]>>, is_line: bool) -> AnyView {
    let (node, resized) = (NodeRef::<leptos::html::Canvas>::new(), Trigger::new());
    effect(move || node.get().into_iter().for_each(|canvas| on_resize(&canvas, move || resized.notify())));
    effect(move || {
        resized.track();
        let (points, Some(canvas)) = (points.read(), node.get()) else { return };
        let ratio = window().device_pixel_ratio();
        let pixels = |length: i32| (f64::from(length) * ratio).round() as u32;
        let pen = pixels(if is_line || points.len() > 2000 { 2 } else { 3 }).max(1);
        let [width, height] =
            [canvas.client_width(), canvas.client_height()].map(|length| pixels(length).max(pen));
        let mut sheet = Picture { width, height, rgba: vec![0; width as usize * height as usize * 4] };
        let place = |[x, y]: [f32; 2]| [x * (width - pen) as f32, (1.0 - y) * (height - pen) as f32];
        for (index, &point) in points.iter().enumerate() {
            let from = if is_line { points[index.saturating_sub(1)] } else { point };
            stroke(&mut sheet, place(from), place(point), pen as usize);
        }
        put_picture(&canvas, &sheet);
    });
    view! { <canvas role="img" aria-label="Plot" node_ref=node /> }.into_any()
}

fn stroke(sheet: &mut Picture, from: [f32; 2], to: [f32; 2], pen: usize) {
    let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).ceil() as u32;
    let (width, pixels) = (sheet.width as usize, sheet.rgba.as_chunks_mut().0);
    for step in 0..=steps {
        let share = step as f32 / steps.max(1) as f32;
        let [x, y] = [0, 1].map(|axis| (from[axis] + (to[axis] - from[axis]) * share + 0.5) as usize);
        (y..y + pen).for_each(|row| pixels[row * width + x..][..pen].fill(INK));
    }
}

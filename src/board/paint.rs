//! Draws shapes on a canvas.

use threadlens_plan::Picture;
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::{CanvasPattern, CanvasRenderingContext2d, HtmlCanvasElement};

use super::geometry::Point;
use super::scene::{Paint, Shape};
use crate::browser::{context_2d, create, put_picture, resize};

thread_local! {
    static SCRATCH: HtmlCanvasElement = create("canvas");
}

pub fn paint(canvas: &HtmlCanvasElement, size: Point, unit: f64, shapes: &[Shape]) {
    resize(canvas, size.map(|length| length as u32));
    let context = context_2d(canvas);
    context.clear_rect(0.0, 0.0, size[0], size[1]);
    context.set_image_smoothing_enabled(false);
    context.set_text_align("center");
    context.set_text_baseline("middle");
    let mut font_size = 0.0;
    shapes.iter().try_for_each(|shape| draw(&context, shape, unit, &mut font_size)).unwrap_throw();
}

fn draw(
    context: &CanvasRenderingContext2d,
    shape: &Shape,
    unit: f64,
    font_size: &mut f64,
) -> Result<(), JsValue> {
    match shape {
        Shape::Fill { corners, paint } => {
            match paint {
                Paint::Solid(colour) => context.set_fill_style_str(colour),
                _ => context.set_fill_style_canvas_pattern(&pattern(context, *paint, unit)?),
            }
            context.begin_path();
            corners.iter().for_each(|&[x, y]| context.line_to(x, y));
            context.fill();
        }
        Shape::Lines { paths, colour, width } => {
            // A line of odd width is sharp only through the middle of a pixel.
            let sharp = |along: f64| (along - width / 2.0).round() + width / 2.0;
            context.begin_path();
            for path in paths {
                context.move_to(sharp(path[0][0]), sharp(path[0][1]));
                path[1..].iter().for_each(|&[x, y]| context.line_to(sharp(x), sharp(y)));
            }
            context.set_stroke_style_str(colour);
            context.set_line_width(*width);
            context.set_line_join("miter");
            context.stroke();
        }
        Shape::Cells { picture, origin, sides: [across, down] } => {
            let scratch = SCRATCH.with(Clone::clone);
            put_picture(&scratch, picture);
            context.set_transform(across[0], across[1], down[0], down[1], origin[0], origin[1])?;
            context.draw_image_with_html_canvas_element(&scratch, 0.0, 0.0)?;
            context.reset_transform()?;
        }
        Shape::Label { at: [x, y], text, size, colour, halo } => {
            if std::mem::replace(font_size, *size) != *size {
                context.set_font(&format!(
                    "{}px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace",
                    size.round() as u32
                ));
            }
            if let Some(halo) = halo {
                context.set_stroke_style_str(halo);
                context.set_line_width(3.0 * unit);
                context.set_line_join("round");
                context.stroke_text(text, *x, *y)?;
            }
            context.set_fill_style_str(colour);
            context.fill_text(text, *x, *y)?;
        }
    }
    Ok(())
}

fn pattern(context: &CanvasRenderingContext2d, paint: Paint, unit: f64) -> Result<CanvasPattern, JsValue> {
    let tile = SCRATCH.with(Clone::clone);
    put_picture(&tile, &pattern_tile(paint, unit));
    context.create_pattern_with_html_canvas_element(&tile, "repeat")?.ok_or(JsValue::NULL)
}

pub fn pattern_tile(paint: Paint, unit: f64) -> Picture {
    let side = (6.0 * unit).round() as u32;
    let pixel = |x: u32, y: u32| match paint {
        Paint::Spare => [230, 159, 0, if (x + y) % side < side / 3 { 170 } else { 40 }],
        _ if x.max(y) < side / 3 => [86, 180, 233, 255],
        _ => [16, 32, 46, 230],
    };
    let rgba = (0..side * side).flat_map(|index| pixel(index % side, index / side)).collect();
    Picture { width: side, height: side, rgba }
}

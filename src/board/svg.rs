//! Writes shapes as SVG.

use std::fmt::Write;

use threadlens_plan::Picture;

use super::geometry::Point;
use super::paint::pattern_tile;
use super::scene::{Colour, Paint, Shape};
use crate::browser::{create, put_picture};

/// Slide programs blur an enlarged bitmap, so up to this many cells are written as shapes.
const MOST_CELLS_AS_SHAPES: u32 = 4096;

pub fn svg([width, height]: Point, unit: f64, shapes: &[Shape]) -> String {
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" text-anchor="middle">"#
    );
    for (id, paint) in [("spare", Paint::Spare), ("left-out", Paint::LeftOut)] {
        let tile = pattern_tile(paint, unit);
        _ = write!(
            svg,
            r#"<pattern id="{id}" width="{0}" height="{0}" patternUnits="userSpaceOnUse">{1}</pattern>"#,
            tile.width,
            bitmap(&tile)
        );
    }
    shapes.iter().for_each(|shape| _ = writeln!(svg, "{}", element(shape, unit)));
    svg + "</svg>\n"
}

fn element(shape: &Shape, unit: f64) -> String {
    match shape {
        Shape::Fill { corners, paint } => {
            let fill = match paint {
                Paint::Solid(colour) => painted("fill", colour),
                Paint::Spare => r#"fill="url(#spare)""#.to_owned(),
                Paint::LeftOut => r#"fill="url(#left-out)""#.to_owned(),
            };
            format!(r#"<path d="{}" {fill}/>"#, path(corners))
        }
        Shape::Lines { paths, colour, width } => {
            let data: String = paths.iter().map(|points| path(points)).collect();
            format!(r#"<path d="{data}" fill="none" {} stroke-width="{width}"/>"#, painted("stroke", colour))
        }
        Shape::Cells { picture, origin: [x, y], sides: [[a, b], [c, d]] } => {
            let cells = if picture.width * picture.height <= MOST_CELLS_AS_SHAPES {
                squares(picture)
            } else {
                bitmap(picture)
            };
            format!(
                r#"<g transform="matrix({a} {b} {c} {d} {x} {y})" shape-rendering="crispEdges">{cells}</g>"#
            )
        }
        Shape::Label { at: [x, y], text, size, colour, halo } => {
            let halo = halo.map_or(String::new(), |halo| {
                format!(
                    r#" stroke="{halo}" stroke-width="{}" stroke-linejoin="round" paint-order="stroke""#,
                    3.0 * unit
                )
            });
            let text = text.replace('&', "&amp;").replace('<', "&lt;");
            format!(
                r#"<text x="{x}" y="{}" font-size="{}" fill="{colour}"{halo}>{text}</text>"#,
                (y + size * 0.35).round(),
                size.round()
            )
        }
    }
}

/// Many programs do not read an alpha within a colour.
fn painted(property: &str, colour: Colour) -> String {
    let (rgb, alpha) = colour.split_at(colour.len().min(7));
    let opacity = f32::from(u8::from_str_radix(alpha, 16).unwrap_or(u8::MAX)) / 255.0;
    format!(r#"{property}="{rgb}" {property}-opacity="{opacity}""#)
}

fn path(points: &[Point]) -> String {
    points
        .iter()
        .enumerate()
        .map(|(index, [x, y])| format!("{}{} {}", if index == 0 { 'M' } else { 'L' }, x.round(), y.round()))
        .collect()
}

fn squares(Picture { width, rgba, .. }: &Picture) -> String {
    let square = |(&[r, g, b, a], index): (&[u8; 4], u32)| {
        let (x, y, opacity) = (index % width, index / width, f32::from(a) / 255.0);
        format!(
            r#"<rect x="{x}" y="{y}" width="1" height="1" fill="rgb({r},{g},{b})" fill-opacity="{opacity}"/>"#
        )
    };
    rgba.as_chunks().0.iter().zip(0..).filter(|(pixel, _)| pixel[3] > 0).map(square).collect()
}

fn bitmap(picture: &Picture) -> String {
    let canvas = create("canvas");
    put_picture(&canvas, picture);
    let (Picture { width, height, .. }, address) = (picture, canvas.to_data_url().unwrap_or_default());
    format!(
        r#"<image width="{width}" height="{height}" style="image-rendering:pixelated" href="{address}"/>"#
    )
}

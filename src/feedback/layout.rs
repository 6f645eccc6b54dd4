//! The captured bytes of the first vertices, interleaved against separate.

use leptos::prelude::*;
use threadlens_plan::sketch::CaptureMode;
use threadlens_plan::{Draw, Stream};

use super::block;
use crate::widgets::{element, text};

/// The blocks that the interleaved bar has room for.
const MOST_BLOCKS: usize = 8;
/// The colours that outputs take in turn.
const HUES: usize = 4;

pub fn view(draw: &Draw) -> AnyView {
    let outputs: Vec<_> = draw.captured.iter().enumerate().collect();
    let vertices = (MOST_BLOCKS / outputs.len().max(1)).clamp(2, 3) as u64;
    let scale = vertices * outputs.iter().map(|(_, stream)| stream.ty.size).sum::<u64>();
    let figure = |mode: CaptureMode, buffers: Vec<&[(usize, &Stream)]>| {
        let is_used = mode == draw.mode;
        let caption = format!("{}{}", mode.word(), if is_used { " (in use)" } else { "" });
        let bars = buffers.into_iter().map(|outputs| bar(outputs, vertices, scale));
        element(
            "figure",
            if is_used { "in-use" } else { "" },
            [text("figcaption", "", caption)].into_iter().chain(bars),
        )
    };
    let figures = [
        figure(CaptureMode::Interleaved, vec![&outputs]),
        figure(CaptureMode::Separate, outputs.chunks(1).collect()),
    ];
    element("div", "layouts", figures)
}

/// One buffer. Each block has its offset at its left edge.
fn bar(outputs: &[(usize, &Stream)], vertices: u64, scale: u64) -> AnyView {
    let (mut blocks, mut offset) = (Vec::new(), 0);
    for vertex in 0..vertices {
        for &(index, Stream { name, ty, .. }) in outputs {
            let title =
                format!("{} {name} of vertex {vertex}: bytes {offset} to {}", ty.name, offset + ty.size - 1);
            let label = element(
                "span",
                "",
                [text("i", "", offset.to_string()), text("code", "", format!("{name}[{vertex}]"))],
            );
            blocks.push(block(format!("hue-{}", index % HUES), ty.size as f64 / scale as f64, title, label));
            offset += ty.size;
        }
    }
    let holds = if let [(_, only)] = outputs { only.name.as_str() } else { "all" };
    let label = [text("code", "", holds), text("span", "muted", format!("stride {}", offset / vertices))];
    element("div", "buffer", [element("span", "label", label), element("div", "blocks", blocks)])
}

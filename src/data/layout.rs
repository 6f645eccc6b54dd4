//! A diagram of where a type's parts lie in memory, and of the padding between them.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::{Form, Shape, Type, counted, product, thousands};

use super::Part;
use crate::app::App;
use crate::widgets::{element, prose, text};

const MOST_BLOCKS: usize = 200;
/// An array shows two elements, or as many as fill this.
const BYTES_SHOWN_OF_AN_ARRAY: u32 = 32;
/// Blocks are as wide as they are long up to this, unless their text needs more room.
const MOST_BYTES_TO_SCALE: u64 = 16;

struct Block {
    class: &'static str,
    offset: u64,
    size: u64,
    name: String,
    detail: String,
}

#[derive(Default)]
struct Diagram {
    blocks: Vec<Block>,
    /// Where the last block ends.
    end: u64,
}

pub(super) fn view(_: App, part: Arc<Part>) -> AnyView {
    let ty = match &*part.whole {
        Form::Uniform(ty) | Form::Buffer { ty, .. } => ty,
        Form::Texture(texture) => {
            let (format, bytes) =
                (texture.format.name(), counted(texture.format.texel_bytes() as u64, "byte"));
            let summary = format!(
                "{} texels of `{format}`, {bytes} each. A GPU arranges them as it likes; the table and the raw bytes run along x first, with no padding.",
                product(texture.extent)
            );
            return element("p", "", [prose(&summary)]);
        }
        Form::Sampler(_) => return crate::widgets::nothing(),
    };
    let mut diagram = Diagram::default();
    diagram.add("", 0, ty);
    let is_cut = diagram.blocks.len() >= MOST_BLOCKS;
    if !is_cut {
        diagram.pad_to(ty.size);
    }
    let blocks = diagram.blocks.into_iter().map(block).chain(is_cut.then(|| text("li", "more", "…")));
    element(
        "div",
        "layout",
        [element("p", "", [prose(&summary(&part.resource_name, ty))]), element("ol", "", blocks)],
    )
}

fn summary(name: &str, ty: &Type) -> String {
    let describe = |ty: &Type, size: u64| match size - data_bytes(ty) {
        0 => format!("{}, with no padding", counted(size, "byte")),
        padding => format!("{}, of which {} padding", counted(size, "byte"), thousands(padding)),
    };
    let mut summary = format!("`{name}: {}` takes {}.", ty.name, describe(ty, ty.size));
    if let Some(array) = ty.longest_array() {
        let stride = describe(array.element, array.stride.into());
        summary += &format!(
            " Its {} of `{}` have a stride of {stride}.",
            counted(array.length, "element"),
            array.element.name
        );
    }
    summary
}

fn data_bytes(ty: &Type) -> u64 {
    match &ty.shape {
        Shape::Scalar(scalar) | Shape::Vector { scalar, .. } | Shape::Matrix { scalar, .. } => {
            ty.scalar_count() * scalar.size() as u64
        }
        Shape::Array { element, length, .. } => data_bytes(element) * u64::from(length.unwrap_or(0)),
        Shape::Struct(fields) => fields.iter().map(|field| data_bytes(&field.ty)).sum(),
    }
}

impl Diagram {
    fn push(&mut self, class: &'static str, offset: u64, size: u64, name: String, detail: String) {
        self.pad_to(offset);
        self.blocks.push(Block { class, offset, size, name, detail });
        self.end = offset + size;
    }

    fn pad_to(&mut self, offset: u64) {
        if let Some(size) = offset.checked_sub(self.end).filter(|&size| size > 0) {
            self.push("padding", self.end, size, "padding".to_owned(), counted(size, "byte"));
        }
    }

    fn add(&mut self, path: &str, offset: u64, ty: &Type) {
        match &ty.shape {
            _ if self.blocks.len() >= MOST_BLOCKS => {}
            Shape::Scalar(_) | Shape::Vector { .. } => self.push(
                "value",
                offset,
                data_bytes(ty),
                path.trim_start_matches('.').to_owned(),
                ty.name.clone(),
            ),
            Shape::Matrix { scalar, columns, rows, stride } => {
                for column in 0..u64::from(*columns) {
                    let (name, size) = (
                        format!("{}[{column}]", path.trim_start_matches('.')),
                        u64::from(*rows) * scalar.size() as u64,
                    );
                    self.push(
                        "value",
                        offset + column * u64::from(*stride),
                        size,
                        name,
                        format!("of {}", ty.name),
                    );
                }
            }
            Shape::Struct(fields) => fields.iter().for_each(|field| {
                self.add(&format!("{path}.{}", field.name), offset + u64::from(field.offset), &field.ty)
            }),
            Shape::Array { element, length, stride } => {
                let (length, start) =
                    (length.unwrap_or(0), |index: u32| offset + u64::from(index) * u64::from(*stride));
                let shown = (BYTES_SHOWN_OF_AN_ARRAY / (*stride).max(1)).max(2).min(length);
                (0..shown).for_each(|index| self.add(&format!("{path}[{index}]"), start(index), element));
                if shown < length && self.blocks.len() < MOST_BLOCKS {
                    let name = format!("{} more", thousands(length - shown));
                    self.push(
                        "more",
                        start(shown),
                        start(length) - start(shown),
                        name,
                        format!("stride {stride}"),
                    );
                }
            }
        }
    }
}

fn block(Block { class, offset, size, name, detail }: Block) -> AnyView {
    let (style, title) = (
        format!("--bytes:{}", size.min(MOST_BYTES_TO_SCALE)),
        format!("{name}: {} at offset {}", counted(size, "byte"), thousands(offset)),
    );
    let lines = [text("small", "", thousands(offset)), text("b", "", name), text("span", "", detail)];
    view! { <li class=class style=style title=title>{Vec::from(lines)}</li> }.into_any()
}

//! The memory behind buffers and textures, and what it holds at first.

use std::ops::Range;
use std::rc::Rc;

use threadlens_plan::sketch::Fill;
use threadlens_plan::{Asset, Assets, Dimension, Form, Format, Pending, PlannedResource};
use wgpu::BufferUsages;

use crate::context::{Buffer, Context};
use crate::image::Image;

pub(crate) enum Slot {
    Buffer(Buffer),
    Image(Image),
    /// For a uniform or a sampler.
    Empty,
}

impl Slot {
    pub fn new(context: &Context, form: &Form) -> Self {
        let usage = BufferUsages::STORAGE
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST
            | BufferUsages::INDEX
            | BufferUsages::INDIRECT;
        match form {
            Form::Buffer { ty, .. } => Self::Buffer(context.buffer(ty.size, usage)),
            Form::Texture(texture) => {
                let mut usage = wgpu::TextureUsages::empty();
                let may_be_drawn = (texture.dimension, texture.format) == (Dimension::D2, Format::Rgba8Unorm);
                usage.set(wgpu::TextureUsages::RENDER_ATTACHMENT, may_be_drawn);
                Self::Image(Image::new(context, *texture, usage))
            }
            Form::Uniform(_) | Form::Sampler(_) => Self::Empty,
        }
    }

    pub fn suits(&self, form: &Form) -> bool {
        match (self, form) {
            (Self::Buffer(buffer), Form::Buffer { ty, .. }) => buffer.size() == ty.size.next_multiple_of(4),
            (Self::Image(image), Form::Texture(texture)) => image.form == *texture,
            _ => false,
        }
    }

    pub fn fill(&self, context: &Context, encoder: &mut wgpu::CommandEncoder, initial: Option<&Initial>) {
        match (self, initial) {
            (Self::Buffer(buffer), None) => encoder.clear_buffer(buffer, 0, None),
            (Self::Buffer(buffer), Some(initial)) => copy_buffer(encoder, &initial.bytes, buffer),
            (Self::Image(image), None) => image.clear(context, encoder),
            (Self::Image(image), Some(initial)) => image.copy_from_buffer(encoder, &initial.bytes),
            (Self::Empty, _) => {}
        }
    }

    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, other: &Slot) {
        match (self, other) {
            (Self::Buffer(from), Self::Buffer(to)) => copy_buffer(encoder, from, to),
            (Self::Image(from), Self::Image(to)) => from.copy_to(encoder, to),
            _ => {}
        }
    }

    /// Submits `encoder`, followed by a reading of these bytes, which must exist.
    pub fn read(
        &self,
        context: &Rc<Context>,
        mut encoder: wgpu::CommandEncoder,
        bytes: Range<u64>,
    ) -> Pending<Vec<u8>> {
        match self {
            Self::Image(image) if !bytes.is_empty() => Box::pin(image.read(context, encoder, bytes)),
            Self::Buffer(buffer) if !bytes.is_empty() => {
                let skipped = bytes.start % wgpu::COPY_BUFFER_ALIGNMENT;
                let copy = context.readback_buffer(skipped + bytes.end - bytes.start);
                encoder.copy_buffer_to_buffer(buffer, bytes.start - skipped, &copy, 0, copy.size());
                context.submit(encoder);
                let download = context.download(copy);
                Box::pin(async move {
                    let mut read = download.await?;
                    read.drain(..skipped as usize);
                    read.truncate((bytes.end - bytes.start) as usize);
                    Ok(read)
                })
            }
            _ => {
                context.submit(encoder);
                Box::pin(std::future::ready(Ok(Vec::new())))
            }
        }
    }
}

fn copy_buffer(encoder: &mut wgpu::CommandEncoder, from: &wgpu::Buffer, to: &wgpu::Buffer) {
    encoder.copy_buffer_to_buffer(from, 0, to, 0, to.size());
}

/// A resource's first contents, where they are not zero. They stay on the device, so that starting
/// afresh after each keystroke costs one copy there.
pub(crate) struct Initial {
    form: Form,
    fills: Vec<(String, Fill)>,
    is_bottom_up: bool,
    files: Vec<Asset>,
    bytes: Buffer,
}

impl Initial {
    pub fn of(
        context: &Context,
        resource: &PlannedResource,
        assets: &Assets,
        known: &[Option<Rc<Self>>],
    ) -> Option<Rc<Self>> {
        let files = resource.fills.iter().filter_map(|(_, fill)| match fill {
            Fill::Image(name) | Fill::Data(name) => assets.get(name),
            _ => None,
        });
        let is_same = |known: &&Rc<Self>| {
            known.form == resource.form
                && known.is_bottom_up == resource.is_bottom_up
                && known.fills == resource.fills
                && known.files.iter().eq(files.clone())
        };
        if let Some(known) = known.iter().flatten().find(is_same) {
            return Some(known.clone());
        }
        let contents = resource.initial_gpu_bytes(assets)?;
        let bytes = context.buffer(contents.len() as u64, BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        context.queue.write_buffer(&bytes, 0, &contents);
        let (form, fills) = (resource.form.clone(), resource.fills.clone());
        Some(Rc::new(Self {
            form,
            fills,
            is_bottom_up: resource.is_bottom_up,
            files: files.cloned().collect(),
            bytes,
        }))
    }
}

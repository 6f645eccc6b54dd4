//! What holds a resource's data on the GPU.

use std::ops::Range;

use threadlens_plan::{Assets, Form, Pending, ResourceId};
use web_sys::{WebGl2RenderingContext as Gl, WebGlFramebuffer, WebGlRenderbuffer, WebGlTexture};

use super::context::{Buffer, Context, Owned, Staged};
use crate::Recipe;
use crate::bindings::{Image, Unit, texel_format, units};

pub enum Slot {
    Buffer(Buffer),
    /// Nothing writes a sampled texture, so its bytes are read from this copy.
    Texture {
        object: Owned<WebGlTexture>,
        bytes: Vec<u8>,
    },
    Picture(Surface),
    Empty,
}

/// Something to draw on, in `rgba8unorm`.
pub struct Surface {
    framebuffer: Owned<WebGlFramebuffer>,
    _storage: Owned<WebGlRenderbuffer>,
    pub size: [u32; 2],
}

impl Slot {
    pub fn new(context: &Context, recipe: &Recipe, resource: ResourceId, assets: &Assets) -> Self {
        let planned = &recipe.plan.resources[resource];
        if let Some(unit) = units(&recipe.plan).find(|unit| unit.resource == resource) {
            let bytes =
                planned.initial_bytes(assets).unwrap_or_else(|| vec![0; planned.form.byte_size() as usize]);
            return Self::Texture { object: texture(context, &unit, &bytes), bytes };
        }
        match planned.form {
            Form::Texture(texture) => {
                Self::Picture(Surface::new(&context.gl, [texture.extent[0], texture.extent[1]]))
            }
            Form::Sampler(_) => Self::Empty,
            Form::Uniform(_) if recipe.blocks.iter().all(|block| block.resource != resource) => Self::Empty,
            Form::Uniform(_) | Form::Buffer { .. } => {
                let usage = if planned.form.holds_data() { Gl::DYNAMIC_COPY } else { Gl::DYNAMIC_DRAW };
                let slot =
                    Self::Buffer(context.buffer(Gl::COPY_WRITE_BUFFER, planned.form.byte_size(), usage));
                slot.write(&context.gl, &planned.initial_bytes(assets).unwrap_or_default());
                slot
            }
        }
    }

    pub fn buffer(&self) -> Option<&web_sys::WebGlBuffer> {
        if let Self::Buffer(buffer) = self { buffer.get() } else { None }
    }

    /// Overwrites the start of a buffer.
    pub fn write(&self, gl: &Gl, bytes: &[u8]) {
        if !bytes.is_empty() {
            gl.bind_buffer(Gl::COPY_WRITE_BUFFER, self.buffer());
            gl.buffer_sub_data_with_i32_and_u8_array(Gl::COPY_WRITE_BUFFER, 0, bytes);
        }
        gl.bind_buffer(Gl::COPY_WRITE_BUFFER, None);
    }

    /// `bytes` lie within the resource.
    pub fn read(&self, context: &Context, bytes: Range<u64>) -> Pending<Vec<u8>> {
        let (start, end) = (bytes.start as usize, bytes.end as usize);
        match self {
            Self::Buffer(buffer) if !bytes.is_empty() => context.download(context.stage_bytes(buffer, bytes)),
            Self::Texture { bytes, .. } => Box::pin(std::future::ready(Ok(bytes[start..end].to_vec()))),
            Self::Picture(surface) if !bytes.is_empty() => {
                // GL's rows run upwards, and a resource's downwards.
                let ([width, height], row) = (surface.size, surface.size[0] as usize * 4);
                surface.bind(&context.gl);
                let rows = height - end.div_ceil(row) as u32..height - (start / row) as u32;
                let pixels = context.download(context.stage_rows(width, rows));
                Box::pin(async move {
                    let mut pixels = pixels.await?.rchunks_exact(row).collect::<Vec<_>>().concat();
                    pixels.drain(..start % row);
                    pixels.truncate(end - start);
                    Ok(pixels)
                })
            }
            _ => Box::pin(std::future::ready(Ok(Vec::new()))),
        }
    }
}

impl Surface {
    pub fn new(gl: &Gl, size: [u32; 2]) -> Self {
        let storage = Owned::new(gl, gl.create_renderbuffer(), Gl::delete_renderbuffer);
        gl.bind_renderbuffer(Gl::RENDERBUFFER, storage.get());
        gl.renderbuffer_storage(Gl::RENDERBUFFER, Gl::RGBA8, size[0] as i32, size[1] as i32);
        let framebuffer = Owned::new(gl, gl.create_framebuffer(), Gl::delete_framebuffer);
        gl.bind_framebuffer(Gl::FRAMEBUFFER, framebuffer.get());
        gl.framebuffer_renderbuffer(Gl::FRAMEBUFFER, Gl::COLOR_ATTACHMENT0, Gl::RENDERBUFFER, storage.get());
        Self { framebuffer, _storage: storage, size }
    }

    /// Makes it what is drawn on and read from.
    pub fn bind(&self, gl: &Gl) {
        gl.bind_framebuffer(Gl::FRAMEBUFFER, self.framebuffer.get());
        gl.viewport(0, 0, self.size[0] as i32, self.size[1] as i32);
        gl.disable(Gl::RASTERIZER_DISCARD);
    }

    /// To opaque black.
    pub fn clear(&self, gl: &Gl) {
        self.bind(gl);
        gl.clear_color(0.0, 0.0, 0.0, 1.0);
        gl.clear(Gl::COLOR_BUFFER_BIT);
    }

    pub fn stage(&self, context: &Context) -> Staged {
        self.bind(&context.gl);
        context.stage_rows(self.size[0], 0..self.size[1])
    }
}

/// The texels go through a buffer, which takes bytes of any type.
fn texture(context: &Context, unit: &Unit, bytes: &[u8]) -> Owned<WebGlTexture> {
    let (gl, target) = (&context.gl, unit.target().value);
    let object = Owned::new(gl, gl.create_texture(), Gl::delete_texture);
    let Some([internal, format, ty]) =
        texel_format(unit.texture.format).map(|parts| parts.map(|it| it.value))
    else {
        return object;
    };
    gl.bind_texture(target, object.get());
    let (levels, [width, height, depth]) =
        (unit.texture.levels as i32, unit.texture.extent.map(|side| side as i32));
    if unit.has_depth() {
        gl.tex_storage_3d(target, levels, internal, width, height, depth);
    } else {
        gl.tex_storage_2d(target, levels, internal, width, height);
    }
    let _texels = context.buffer(Gl::PIXEL_UNPACK_BUFFER, bytes.len() as u64, Gl::STREAM_DRAW);
    gl.buffer_sub_data_with_i32_and_u8_array(Gl::PIXEL_UNPACK_BUFFER, 0, bytes);
    for Image { target, level, extent, offset } in unit.images() {
        let ([w, h, d], target, level, at) =
            (extent.map(|side| side as i32), target.value, level as i32, offset as f64);
        drop(if unit.has_depth() {
            gl.tex_sub_image_3d_with_f64(target, level, 0, 0, 0, w, h, d, format, ty, at)
        } else {
            gl.tex_sub_image_2d_with_i32_and_i32_and_u32_and_type_and_f64(
                target, level, 0, 0, w, h, format, ty, at,
            )
        });
    }
    gl.bind_buffer(Gl::PIXEL_UNPACK_BUFFER, None);
    object
}

//! The context, the objects made on it, and waiting for it.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use threadlens_plan::{Halt, Limits, Pending};
use wasm_bindgen::prelude::*;
use web_sys::{OffscreenCanvas, WebGl2RenderingContext as Gl, WebGlBuffer};

use super::clock;
use super::program::Program;
use crate::Capabilities;

/// `WEBGL_debug_renderer_info`'s name for the driver.
const UNMASKED_RENDERER: u32 = 0x9246;
/// For how many milliseconds a timed wait polls without rest, on a GPU and on a driver that needs the CPU.
const HASTE: [f64; 2] = [20.0, 2.0];

pub struct Context {
    pub gl: Gl,
    pub capabilities: Capabilities,
    pub is_timed: Cell<bool>,
    /// The programs of the latest recipe, so that a change of settings links nothing.
    pub linked: RefCell<Vec<Rc<Program>>>,
}

/// A GL object that is deleted when it is dropped. A lost context makes none.
pub struct Owned<T> {
    gl: Gl,
    object: Option<T>,
    delete: fn(&Gl, Option<&T>),
}

impl<T> Owned<T> {
    pub fn new(gl: &Gl, object: Option<T>, delete: fn(&Gl, Option<&T>)) -> Self {
        Self { gl: gl.clone(), object, delete }
    }

    pub fn get(&self) -> Option<&T> {
        self.object.as_ref()
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        (self.delete)(&self.gl, self.object.as_ref());
    }
}

pub type Buffer = Owned<WebGlBuffer>;

/// A copy of some bytes, which the GPU has been told to make.
pub struct Staged {
    buffer: Buffer,
    length: usize,
}

impl Context {
    pub fn new() -> Result<Self, String> {
        let context = OffscreenCanvas::new(1, 1).ok().and_then(|canvas| {
            let options = js_sys::Object::new();
            js_sys::Reflect::set(&options, &"powerPreference".into(), &"high-performance".into()).ok()?;
            canvas.get_context_with_context_options("webgl2", &options).ok()?
        });
        let gl: Gl = context
            .ok_or("This browser gives no WebGL2, which transform feedback needs. It may be turned off, or blocked after a crash until the browser restarts.")?
            .unchecked_into();
        gl.pixel_storei(Gl::UNPACK_ALIGNMENT, 1);
        gl.disable(Gl::DITHER);
        Ok(Self {
            capabilities: capabilities(&gl),
            gl,
            is_timed: Cell::new(false),
            linked: RefCell::default(),
        })
    }

    pub fn check_alive(&self) -> Result<(), Halt> {
        if self.gl.is_context_lost() { Err(lost()) } else { Ok(()) }
    }

    /// A buffer of zeros, left bound to `target`.
    pub fn buffer(&self, target: u32, size: u64, usage: u32) -> Buffer {
        let buffer = Owned::new(&self.gl, self.gl.create_buffer(), Gl::delete_buffer);
        self.gl.bind_buffer(target, buffer.get());
        self.gl.buffer_data_with_f64(target, size as f64, usage);
        buffer
    }

    /// Resolves once the GPU has done all that has been issued.
    pub fn fence(&self) -> Pending<()> {
        let haste = HASTE[usize::from(self.capabilities.is_software())];
        let (gl, rests_from) =
            (self.gl.clone(), clock::now() + if self.is_timed.get() { haste } else { 0.0 });
        let fence = Owned::new(&gl, gl.fence_sync(Gl::SYNC_GPU_COMMANDS_COMPLETE, 0), Gl::delete_sync);
        gl.flush();
        Box::pin(async move {
            let turns = clock::Turns::new();
            loop {
                // A fence's state changes only between tasks.
                if clock::now() >= rests_from {
                    clock::sleep(1.0).await;
                }
                turns.next().await;
                match gl.client_wait_sync_with_u32(fence.get().ok_or_else(lost)?, 0, 0) {
                    _ if gl.is_context_lost() => return Err(lost()),
                    Gl::TIMEOUT_EXPIRED => {}
                    Gl::WAIT_FAILED => return Err(lost()),
                    _ => return Ok(()),
                }
            }
        })
    }

    /// A buffer that transform feedback has bound must never be read directly: some drivers crash.
    pub fn stage_bytes(&self, source: &Buffer, bytes: Range<u64>) -> Staged {
        let (gl, length) = (&self.gl, bytes.end - bytes.start);
        let buffer = self.buffer(Gl::COPY_WRITE_BUFFER, length, Gl::STREAM_READ);
        gl.bind_buffer(Gl::COPY_READ_BUFFER, source.get());
        let (from, to) = (Gl::COPY_READ_BUFFER, Gl::COPY_WRITE_BUFFER);
        gl.copy_buffer_sub_data_with_f64_and_f64_and_f64(from, to, bytes.start as f64, 0.0, length as f64);
        [from, to].into_iter().for_each(|target| gl.bind_buffer(target, None));
        Staged { buffer, length: length as usize }
    }

    /// Whole rows of the framebuffer that is bound, the lowest first.
    pub fn stage_rows(&self, width: u32, rows: Range<u32>) -> Staged {
        let (gl, length) = (&self.gl, u64::from(width) * rows.len() as u64 * 4);
        let buffer = self.buffer(Gl::PIXEL_PACK_BUFFER, length, Gl::STREAM_READ);
        let (first, height) = (rows.start as i32, rows.len() as i32);
        drop(gl.read_pixels_with_i32(0, first, width as i32, height, Gl::RGBA, Gl::UNSIGNED_BYTE, 0));
        gl.bind_buffer(Gl::PIXEL_PACK_BUFFER, None);
        Staged { buffer, length: length as usize }
    }

    pub fn download(&self, staged: Staged) -> Pending<Vec<u8>> {
        let fence = self.fence();
        Box::pin(async move { fence.await.map(|()| staged.take()) })
    }
}

impl Staged {
    /// Blocks until the copy has been made.
    pub fn take(self) -> Vec<u8> {
        let (gl, mut bytes) = (&self.buffer.gl, vec![0; self.length]);
        gl.bind_buffer(Gl::COPY_READ_BUFFER, self.buffer.get());
        gl.get_buffer_sub_data_with_i32_and_u8_array(Gl::COPY_READ_BUFFER, 0, &mut bytes);
        gl.bind_buffer(Gl::COPY_READ_BUFFER, None);
        bytes
    }
}

fn lost() -> Halt {
    Halt::Lost("The WebGL2 context was lost while this sketch ran.".to_owned())
}

fn capabilities(gl: &Gl) -> Capabilities {
    let has = |extension| gl.get_extension(extension).is_ok_and(|found| found.is_some());
    let number = |name| gl.get_parameter(name).ok().and_then(|value| value.as_f64()).unwrap_or(0.0) as u32;
    let renderer = if has("WEBGL_debug_renderer_info") { UNMASKED_RENDERER } else { Gl::RENDERER };
    Capabilities {
        renderer: gl.get_parameter(renderer).ok().and_then(|name| name.as_string()).unwrap_or_default(),
        limits: Limits {
            uniform_buffer_bytes: number(Gl::MAX_UNIFORM_BLOCK_SIZE).into(),
            texture_side: number(Gl::MAX_TEXTURE_SIZE).min(number(Gl::MAX_RENDERBUFFER_SIZE)),
            texture_3d_side: number(Gl::MAX_3D_TEXTURE_SIZE),
            texture_layers: number(Gl::MAX_ARRAY_TEXTURE_LAYERS),
            ..Limits::WEBGL2
        },
        separate_attributes: number(Gl::MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS),
        separate_components: number(Gl::MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS),
        interleaved_components: number(Gl::MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS),
        filters_f32: has("OES_texture_float_linear"),
    }
}

//! Textures on the device, and the way of their bytes there and back.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use threadlens_plan::{Dimension, Format, Halt, Texture};
use wgpu::{BufferUsages, TextureUsages};

use crate::context::{Buffer, Context};

/// A texture, kept in its format's carrier.
pub(crate) struct Image {
    pub form: Texture,
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    twin: OnceCell<Buffer>,
}

/// Whole rows of one layer or slice of one level.
struct Band {
    level: u32,
    z: u32,
    rows: Range<u32>,
}

impl Image {
    pub fn new(context: &Context, form: Texture, more_usage: TextureUsages) -> Self {
        let texture = context.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(form.extent),
            mip_level_count: form.levels,
            sample_count: 1,
            dimension: view_dimension(form.dimension).compatible_texture_dimension(),
            format: carrier(form.format),
            usage: TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST
                | TextureUsages::TEXTURE_BINDING
                | TextureUsages::STORAGE_BINDING
                | more_usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self { form, view: view(&texture, form.dimension), texture, twin: OnceCell::new() }
    }

    /// The buffer in which kernels work on this texture where the device would not let them.
    /// Between frames, only the texture is up to date.
    pub fn twin(&self, context: &Context) -> &Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.twin.get_or_init(|| context.buffer(self.form.padded_bytes(0), usage))
    }

    pub fn copy_from_buffer(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer) {
        let mut offset = 0;
        for level in 0..self.form.levels {
            let size = extent(self.form.level_extent(level));
            encoder.copy_buffer_to_texture(self.rows_in(buffer, offset, level), self.at(level, 0, 0), size);
            offset += self.form.padded_bytes(level);
        }
    }

    /// Copies the first level.
    pub fn copy_to_buffer(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer) {
        encoder.copy_texture_to_buffer(
            self.at(0, 0, 0),
            self.rows_in(buffer, 0, 0),
            extent(self.form.extent),
        );
    }

    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, other: &Image) {
        for level in 0..self.form.levels {
            let size = extent(self.form.level_extent(level));
            encoder.copy_texture_to_texture(self.at(level, 0, 0), other.at(level, 0, 0), size);
        }
    }

    /// Sets the carrier's bytes to zero. WebGPU has no command for that.
    pub fn clear(&self, context: &Context, encoder: &mut wgpu::CommandEncoder) {
        for Band { level, z, rows } in self.bands(0..u64::MAX) {
            let most = (context.zeros.size() / u64::from(self.form.row_pitch(level))) as u32;
            for y in rows.clone().step_by(most as usize) {
                let size = extent([self.form.level_extent(level)[0], most.min(rows.end - y), 1]);
                encoder.copy_buffer_to_texture(
                    self.rows_in(&context.zeros, 0, level),
                    self.at(level, y, z),
                    size,
                );
            }
        }
    }

    /// Submits `encoder`, followed by a reading of these bytes, which must exist.
    pub fn read(
        &self,
        context: &Rc<Context>,
        mut encoder: wgpu::CommandEncoder,
        bytes: Range<u64>,
    ) -> impl Future<Output = Result<Vec<u8>, Halt>> + use<> {
        let (form, bands) = (self.form, self.bands(bytes.clone()));
        let size = |band: &Band| u64::from(form.row_pitch(band.level)) * band.rows.len() as u64;
        let buffer = context.readback_buffer(bands.iter().map(size).sum());
        let mut offset = 0;
        for band @ Band { level, z, rows } in &bands {
            let area = extent([form.level_extent(*level)[0], rows.len() as u32, 1]);
            encoder.copy_texture_to_buffer(
                self.at(*level, rows.start, *z),
                self.rows_in(&buffer, offset, *level),
                area,
            );
            offset += size(band);
        }
        context.submit(encoder);
        let download = context.download(buffer);
        async move {
            let padded = download.await?;
            let (mut packed, mut rest, carrier) = (Vec::new(), padded.as_slice(), form.format.carrier());
            for Band { level, rows, .. } in &bands {
                let used = form.level_extent(*level)[0] as usize * carrier.texel_bytes();
                for _ in rows.clone() {
                    carrier.convert(&rest[..used], form.format, &mut packed);
                    rest = &rest[form.row_pitch(*level) as usize..];
                }
            }
            if let Some(Band { level, .. }) = bands.first() {
                packed.drain(
                    ..((bytes.start - form.level_bytes(*level).start) % form.row_bytes(*level)) as usize,
                );
            }
            packed.truncate((bytes.end - bytes.start) as usize);
            Ok(packed)
        }
    }

    /// The rows that hold any of these bytes.
    fn bands(&self, bytes: Range<u64>) -> Vec<Band> {
        let mut bands = Vec::new();
        for level in 0..self.form.levels {
            let (whole, row) = (self.form.level_bytes(level), self.form.row_bytes(level));
            let within = |byte: u64| byte.clamp(whole.start, whole.end) - whole.start;
            let (mut next, end) =
                ((within(bytes.start) / row) as u32, within(bytes.end).div_ceil(row) as u32);
            let height = self.form.level_extent(level)[1];
            while next < end {
                let (z, y) = (next / height, next % height);
                let count = (height - y).min(end - next);
                bands.push(Band { level, z, rows: y..y + count });
                next += count;
            }
        }
        bands
    }

    fn at(&self, mip_level: u32, y: u32, z: u32) -> wgpu::TexelCopyTextureInfo<'_> {
        wgpu::TexelCopyTextureInfo {
            mip_level,
            origin: wgpu::Origin3d { x: 0, y, z },
            ..self.texture.as_image_copy()
        }
    }

    fn rows_in<'a>(
        &self,
        buffer: &'a wgpu::Buffer,
        offset: u64,
        level: u32,
    ) -> wgpu::TexelCopyBufferInfo<'a> {
        let layout = wgpu::TexelCopyBufferLayout {
            offset,
            bytes_per_row: Some(self.form.row_pitch(level)),
            rows_per_image: Some(self.form.level_extent(level)[1]),
        };
        wgpu::TexelCopyBufferInfo { buffer, layout }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        self.texture.destroy();
    }
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

pub(crate) fn view(texture: &wgpu::Texture, dimension: Dimension) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(view_dimension(dimension)),
        ..Default::default()
    })
}

pub(crate) fn view_dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    use wgpu::TextureViewDimension as View;
    match dimension {
        Dimension::D1 => View::D1,
        Dimension::D2 => View::D2,
        Dimension::D2Array => View::D2Array,
        Dimension::D3 => View::D3,
        Dimension::Cube => View::Cube,
        Dimension::CubeArray => View::CubeArray,
    }
}

pub(crate) fn carrier(format: Format) -> wgpu::TextureFormat {
    macro_rules! same_name {
        ($($name:ident)*) => {
            match format.carrier() {
                $(Format::$name => wgpu::TextureFormat::$name,)*
                _ => wgpu::TextureFormat::Rgba32Float,
            }
        };
    }
    same_name! {
        Rgba8Unorm Rgba8Snorm Rgba8Uint Rgba8Sint Rgba16Uint Rgba16Sint Rgba16Float
        R32Uint R32Sint R32Float Rg32Uint Rg32Sint Rg32Float Rgba32Uint Rgba32Sint
    }
}

pub(crate) fn sampled(form: &Texture, filterable: bool) -> wgpu::BindingType {
    let sample_type = match form.format.kind() {
        threadlens_plan::SampleKind::Float => wgpu::TextureSampleType::Float { filterable },
        threadlens_plan::SampleKind::Uint => wgpu::TextureSampleType::Uint,
        threadlens_plan::SampleKind::Sint => wgpu::TextureSampleType::Sint,
    };
    wgpu::BindingType::Texture {
        sample_type,
        view_dimension: view_dimension(form.dimension),
        multisampled: false,
    }
}

use serde::{Deserialize, Serialize};

use crate::Language;

/// What a device, an engine or a graphics API allows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub group_threads: u32,
    pub group_size: [u32; 3],
    pub groups_per_axis: u32,
    pub shared_bytes: u32,
    pub storage_buffers: u32,
    pub storage_textures: u32,
    pub storage_buffer_bytes: u64,
    pub uniform_buffer_bytes: u64,
    pub texture_side: u32,
    pub texture_3d_side: u32,
    pub texture_layers: u32,
}

impl Limits {
    /// What every WebGPU device offers.
    pub const WEBGPU: Self = Self {
        group_threads: 256,
        group_size: [256, 256, 64],
        groups_per_axis: 65_535,
        shared_bytes: 16 << 10,
        storage_buffers: 8,
        storage_textures: 4,
        storage_buffer_bytes: 128 << 20,
        uniform_buffer_bytes: 64 << 10,
        texture_side: 8192,
        texture_3d_side: 2048,
        texture_layers: 256,
    };

    /// Direct3D 11.1, which Unity's compute shaders are written against.
    pub const DIRECT3D: Self = Self {
        group_threads: 1024,
        group_size: [1024, 1024, 64],
        shared_bytes: 32 << 10,
        storage_buffers: 128,
        storage_textures: 64,
        storage_buffer_bytes: 1 << 31,
        texture_side: 16_384,
        texture_layers: 2048,
        ..Self::WEBGPU
    };

    /// What every WebGL2 context offers. It has no groups, and states no limit on a buffer.
    pub const WEBGL2: Self = Self {
        storage_buffers: 128,
        storage_buffer_bytes: 256 << 20,
        uniform_buffer_bytes: 16 << 10,
        texture_side: 2048,
        texture_3d_side: 256,
        ..Self::WEBGPU
    };

    /// The CPU engine. It is the last resort, so nothing runs past these.
    pub const CPU: Self = Self {
        group_threads: 4096,
        group_size: [4096; 3],
        groups_per_axis: u32::MAX,
        shared_bytes: 1 << 20,
        storage_buffers: 256,
        storage_textures: 256,
        storage_buffer_bytes: 1 << 30,
        uniform_buffer_bytes: 1 << 20,
        texture_side: 16_384,
        texture_3d_side: 2048,
        texture_layers: 2048,
    };

    /// The most that all of a sketch's resources may take. A wasm module addresses 4 GiB.
    pub const TOTAL_BYTES: u64 = 2 << 30;
    pub const THREADS_A_FRAME: u64 = 1 << 32;
    pub const DISPATCHES_A_FRAME: u64 = 10_000;

    /// The limits that a shader in this language can count on, and whose they are.
    pub fn portable(language: Language) -> (&'static str, Self) {
        match language {
            Language::Wgsl | Language::ComputeToys => ("WebGPU", Self::WEBGPU),
            Language::Hlsl => ("Direct3D", Self::DIRECT3D),
            Language::Glsl => ("WebGL2", Self::WEBGL2),
        }
    }
}

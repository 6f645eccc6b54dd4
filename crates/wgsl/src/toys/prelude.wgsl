// What compute.toys gives a shader. Only the declarations that it uses are added to it, and each
// comment is shown on hover.

struct ToyTime {
    elapsed: f32, // Seconds since the start.
    delta: f32, // Seconds since the last frame.
    frame: u32, // Counts from 0.
}

struct ToyMouse {
    pos: vec2i, // In texels from the top left. It moves only while a button is down.
    start: vec2i, // Where the button went down.
    delta: vec2i, // How far the drag moved in this frame.
    zoom: f32, // Starts at 1, and follows the wheel.
    click: i32, // 0 for none, 1 left, 2 middle, 3 right.
}

struct ToyDispatch {
    id: u32, // Counts the repeats of `#dispatch_count` from 0.
}

alias Time = ToyTime;
alias Mouse = ToyMouse;

// The picture, in linear colour.
@group(0) @binding(2) var screen: texture_storage_2d<rgba16float, write>;
// The clock.
@group(0) @binding(3) var<uniform> time: ToyTime;
// The pointer.
@group(0) @binding(4) var<uniform> mouse: ToyMouse;
// The pass that is running.
@group(0) @binding(5) var<uniform> dispatch: ToyDispatch;
// One bit for each key. Read it with `keyDown`.
@group(0) @binding(6) var<uniform> _keyboard: array<vec4u, 2>;
// Four layers, as `pass_out` was after the last dispatch.
@group(0) @binding(7) var pass_in: texture_2d_array<f32>;
// Four layers the size of the screen, which the next dispatch reads as `pass_in`.
@group(0) @binding(8) var pass_out: texture_storage_2d_array<rgba16float, write>;
// A picture with mip levels. Choose it with `//! fill channel0 image NAME`.
@group(0) @binding(9) var channel0: texture_2d<f32>;
// A picture with mip levels. Choose it with `//! fill channel1 image NAME`.
@group(0) @binding(10) var channel1: texture_2d<f32>;
@group(0) @binding(11) var nearest: sampler;
@group(0) @binding(12) var bilinear: sampler;
@group(0) @binding(13) var trilinear: sampler;
@group(0) @binding(14) var nearest_repeat: sampler;
@group(0) @binding(15) var bilinear_repeat: sampler;
@group(0) @binding(16) var trilinear_repeat: sampler;
// How often each `assert` has failed.
@group(0) @binding(17) var<storage, read_write> failed_asserts: array<atomic<u32>, 10>;

// Whether the key with this JavaScript key code is down.
fn keyDown(code: u32) -> bool {
    return extractBits(_keyboard[code / 128u][code / 32u % 4u], code % 32u, 1u) == 1u;
}

// Writes a texel of `pass_out`.
fn passStore(layer: i32, texel: vec2i, value: vec4f) {
    textureStore(pass_out, texel, layer, value);
}

// Reads a texel of `pass_in`.
fn passLoad(layer: i32, texel: vec2i, level: i32) -> vec4f {
    return textureLoad(pass_in, texel, layer, level);
}

// Samples `pass_in`, wrapping at its edges.
fn passSampleLevelBilinearRepeat(layer: i32, uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(pass_in, bilinear_repeat, uv, layer, level);
}

// Counts a failure in `failed_asserts[index]` unless the condition holds.
fn assert(index: i32, condition: bool) {
    if !condition {
        atomicAdd(&failed_asserts[index], 1u);
    }
}

// What a string literal becomes after `#include <string>`.
struct String {
    len: u32,
    chars: array<u32, 20>,
}

// The characters in the opposite order.
fn strrev(text: String) -> String {
    var reversed = text;
    for (var at = 0u; at < min(text.len, 20u); at++) {
        reversed.chars[at] = text.chars[text.len - at - 1u];
    }
    return reversed;
}

// A number in decimal digits.
fn itoa(number: i32) -> String {
    var text = String(u32(number < 0), array<u32, 20>());
    text.chars[0] = 45u;
    let size = u32(abs(number));
    for (var place = 1000000000u; place > 0u; place /= 10u) {
        if size >= place || place == 1u {
            text.chars[text.len] = 48u + size / place % 10u;
            text.len++;
        }
    }
    return text;
}

alias int = i32;
alias uint = u32;
alias float = f32;
alias int2 = vec2<i32>;
alias uint2 = vec2<u32>;
alias float2 = vec2<f32>;
alias bool2 = vec2<bool>;
alias int3 = vec3<i32>;
alias uint3 = vec3<u32>;
alias float3 = vec3<f32>;
alias bool3 = vec3<bool>;
alias int4 = vec4<i32>;
alias uint4 = vec4<u32>;
alias float4 = vec4<f32>;
alias bool4 = vec4<bool>;
alias float2x2 = mat2x2f;
alias float2x3 = mat2x3f;
alias float2x4 = mat2x4f;
alias float3x2 = mat3x2f;
alias float3x3 = mat3x3f;
alias float3x4 = mat3x4f;
alias float4x2 = mat4x2f;
alias float4x3 = mat4x3f;
alias float4x4 = mat4x4f;

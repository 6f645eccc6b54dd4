//! lesson Uniforms, storage and fragment passes
//| A **uniform** is small, read-only and the same for every thread, so the GPU fetches it once for a whole wave.
//| **Storage** is large and writable, and each thread may read its own part.
//|
//| This filter takes one pixel to one pixel, and threads share nothing. A plain fragment pass does that at least
//| as fast, above all on phones. Compute earns its place with shared memory, atomics and scattered writes.
//|
//| **Task.** The tint is a constant, so changing it means compiling again. Make it a uniform called `tint`, then
//| try its sliders under [Inputs](#panel=inputs).
//! hint
//| Replace the constant by `@group(0) @binding(2) var<uniform> tint: vec3f; <> float3 tint;`
//! hint
//| It is zero until something sets it. Add the line `//! set tint 1 0.7 0.4`.
//! trial set tint 0.2 0.9 0.5; fill photo image rings
//! starter
//! size photo 64 64
//! size image 64 64
//! fill photo image landscape
//! dispatch cover image

@group(0) @binding(0)
var image: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var photo: texture_2d<f32>;
const tint = vec3f(1, 0.7, 0.4);

@compute @workgroup_size(8, 8, 1)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let colour = textureLoad(photo, id.xy, 0).rgb;
  textureStore(image, id.xy, vec4f(colour * tint, 1));
}
//! solution
//| //! size photo 64 64
//| //! size image 64 64
//| //! fill photo image landscape
//| //! set tint 1 0.7 0.4
//| //! dispatch cover image
//|
//| @group(0) @binding(0)
//| var image: texture_storage_2d<rgba8unorm, write>;
//| @group(0) @binding(1) var photo: texture_2d<f32>;
//| @group(0) @binding(2) var<uniform> tint: vec3f;
//|
//| @compute @workgroup_size(8, 8, 1)
//| fn main(@builtin(global_invocation_id) id: vec3u) {
//|   let colour = textureLoad(photo, id.xy, 0).rgb;
//|   textureStore(image, id.xy, vec4f(colour * tint, 1));
//| }
//! starter
//| //! size photo 64 64
//| //! size image 64 64
//| //! fill photo image landscape
//| //! dispatch cover image
//|
//| #pragma kernel Main
//|
//| RWTexture2D<float4> image;
//| Texture2D<float4> photo;
//| static const float3 tint = float3(1, 0.7, 0.4);
//|
//| [numthreads(8, 8, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     image[id.xy] = float4(photo[id.xy].rgb * tint, 1);
//| }
//! solution
//| //! size photo 64 64
//| //! size image 64 64
//| //! fill photo image landscape
//| //! set tint 1 0.7 0.4
//| //! dispatch cover image
//|
//| #pragma kernel Main
//|
//| RWTexture2D<float4> image;
//| Texture2D<float4> photo;
//| float3 tint;
//|
//| [numthreads(8, 8, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     image[id.xy] = float4(photo[id.xy].rgb * tint, 1);
//| }

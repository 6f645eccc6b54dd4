//! lesson One thread, one pixel
//| There is no loop over the pixels. The function runs once for **each thread**, and every thread runs the same
//| code. All that tells them apart is an ID, `global_invocation_id <> SV_DispatchThreadID`.
//|
//| Here [the thread with ID (12, 5)](#thread=12,5,0) paints texel (12, 5). Click any texel to meet its thread.
//|
//| **Task.** Red already grows with x. Make green grow with y in the same way, for a texture of any size.
//! hint
//| Copy the idea from [the line that works out red](<#code=red =>).
//! hint
//| Use `id.y` and `size.y`.
//! trial size image 24 40
//! starter
//! size image 32 32
//! dispatch cover image

@group(0) @binding(0)
var image: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8, 1)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = vec2f(textureDimensions(image));
  let red = f32(id.x) / size.x;
  let green = 0.0;
  textureStore(image, id.xy, vec4f(red, green, 0.4, 1));
}
//! solution
//| //! size image 32 32
//| //! dispatch cover image
//|
//| @group(0) @binding(0)
//| var image: texture_storage_2d<rgba8unorm, write>;
//|
//| @compute @workgroup_size(8, 8, 1)
//| fn main(@builtin(global_invocation_id) id: vec3u) {
//|   let size = vec2f(textureDimensions(image));
//|   let red = f32(id.x) / size.x;
//|   let green = f32(id.y) / size.y;
//|   textureStore(image, id.xy, vec4f(red, green, 0.4, 1));
//| }
//! starter
//| //! size image 32 32
//| //! dispatch cover image
//|
//| #pragma kernel Main
//|
//| RWTexture2D<float4> image;
//|
//| [numthreads(8, 8, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     float2 size;
//|     image.GetDimensions(size.x, size.y);
//|     float red = id.x / size.x;
//|     float green = 0;
//|     image[id.xy] = float4(red, green, 0.4, 1);
//| }
//! solution
//| //! size image 32 32
//| //! dispatch cover image
//|
//| #pragma kernel Main
//|
//| RWTexture2D<float4> image;
//|
//| [numthreads(8, 8, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     float2 size;
//|     image.GetDimensions(size.x, size.y);
//|     float red = id.x / size.x;
//|     float green = id.y / size.y;
//|     image[id.xy] = float4(red, green, 0.4, 1);
//| }

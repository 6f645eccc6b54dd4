//! lesson Three dimensions
//| Every ID has a z, and it works just as x and y do. These groups are cubes of 4 × 4 × 4 threads, shown exploded
//| into floors. Step through the volume with the z slider, or with Page Up and Page Down:
//| [the front slice](#thread=8,8,0), [the middle one](#thread=8,8,8).
//|
//| Every slice looks the same, so the shape is a cylinder.
//|
//| **Task.** Make it a ball.
//! hint
//| [The distance](#code=length) ignores one axis.
//! hint
//| Take the length of all of `offset`, not of `offset.xy`.
//! trial size volume 8 12 20
//! starter
//! size volume 16 16 16
//! dispatch cover volume

@group(0) @binding(0)
var volume: texture_storage_3d<rgba8unorm, write>;

@compute @workgroup_size(4, 4, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = vec3f(textureDimensions(volume));
  let offset = (vec3f(id) + 0.5) / size * 2 - 1;
  let glow = saturate(1 - length(offset.xy));
  textureStore(volume, id, vec4f(glow * 2, glow, 0.2, 1));
}
//! solution
//| //! size volume 16 16 16
//| //! dispatch cover volume
//|
//| @group(0) @binding(0)
//| var volume: texture_storage_3d<rgba8unorm, write>;
//|
//| @compute @workgroup_size(4, 4, 4)
//| fn main(@builtin(global_invocation_id) id: vec3u) {
//|   let size = vec3f(textureDimensions(volume));
//|   let offset = (vec3f(id) + 0.5) / size * 2 - 1;
//|   let glow = saturate(1 - length(offset));
//|   textureStore(volume, id, vec4f(glow * 2, glow, 0.2, 1));
//| }
//! starter
//| //! size volume 16 16 16
//| //! dispatch cover volume
//|
//| #pragma kernel Main
//|
//| RWTexture3D<float4> volume;
//|
//| [numthreads(4, 4, 4)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     float3 size;
//|     volume.GetDimensions(size.x, size.y, size.z);
//|     float3 offset = (id + 0.5) / size * 2 - 1;
//|     float glow = saturate(1 - length(offset.xy));
//|     volume[id] = float4(glow * 2, glow, 0.2, 1);
//| }
//! solution
//| //! size volume 16 16 16
//| //! dispatch cover volume
//|
//| #pragma kernel Main
//|
//| RWTexture3D<float4> volume;
//|
//| [numthreads(4, 4, 4)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     float3 size;
//|     volume.GetDimensions(size.x, size.y, size.z);
//|     float3 offset = (id + 0.5) / size * 2 - 1;
//|     float glow = saturate(1 - length(offset));
//|     volume[id] = float4(glow * 2, glow, 0.2, 1);
//| }

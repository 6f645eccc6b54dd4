//! lesson The four IDs
//| - `workgroup_id <> SV_GroupID`: [which group](#colour=group).
//| - `local_invocation_id <> SV_GroupThreadID`: [where in that group](#colour=local).
//| - `local_invocation_index <> SV_GroupIndex`: the same place, [as one number](#colour=index).
//| - `global_invocation_id <> SV_DispatchThreadID`: [where in the whole dispatch](#colour=global).
//|
//| This shader takes the local ID for its texel, so all groups fight over [one corner](#colour=none&overlay=overwritten).
//|
//| **Task.** Work out the global ID yourself, from `group` and `local`.
//! hint
//| Pick a thread, and read its formula in the [Thread IDs](#panel=ids) tab.
//! hint
//| Skip the whole groups before this one, then add the place within it: `group.xy * 8 + local.xy`.
//! trial size image 16 40
//! starter
//! size image 32 32
//! dispatch cover image

@group(0) @binding(0)
var image: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8, 1)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) local: vec3u,
) {
  let texel = local.xy;
  let colour = vec3f(vec2f(local.xy) / 7, f32(group.x) / 3);
  textureStore(image, texel, vec4f(colour, 1));
}
//! solution
//| //! size image 32 32
//| //! dispatch cover image
//|
//| @group(0) @binding(0)
//| var image: texture_storage_2d<rgba8unorm, write>;
//|
//| @compute @workgroup_size(8, 8, 1)
//| fn main(
//|   @builtin(workgroup_id) group: vec3u,
//|   @builtin(local_invocation_id) local: vec3u,
//| ) {
//|   let texel = group.xy * 8 + local.xy;
//|   let colour = vec3f(vec2f(local.xy) / 7, f32(group.x) / 3);
//|   textureStore(image, texel, vec4f(colour, 1));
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
//| void Main(uint3 group : SV_GroupID,
//|           uint3 local : SV_GroupThreadID)
//| {
//|     uint2 texel = local.xy;
//|     image[texel] = float4(local.xy / 7.0, group.x / 3.0, 1);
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
//| void Main(uint3 group : SV_GroupID,
//|           uint3 local : SV_GroupThreadID)
//| {
//|     uint2 texel = group.xy * 8 + local.xy;
//|     image[texel] = float4(local.xy / 7.0, group.x / 3.0, 1);
//| }

//! lesson Why threads come in groups
//| A GPU is dozens of **compute units**. Each takes a whole **group** of threads, gives it a little fast
//| memory, and runs it in **waves**: 32 or so lanes that all do the same instruction at the same moment.
//|
//| This shader's groups have one thread each. [Colour the grids by wave](#colour=wave): 31 of every 32 lanes
//| sit idle.
//|
//| **Task.** Make each group 8 threads wide and 4 high, so that it fills a wave exactly. Each thread paints
//| its place in the group, so you will see the groups as tiles.
//! hint
//| The size of a group is in [`@workgroup_size <> numthreads`](#code=@workgroup_size|[numthreads). The numthreads fields above the picture edit it too.
//! hint
//| The three numbers are the width, height and depth: 8, 4, 1.
//! trial size image 48 16
//! starter
//! size image 32 32
//! dispatch cover image

@group(0) @binding(0)
var image: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(1, 1, 1)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let shade = f32(lane) / 31;
  textureStore(image, id.xy, vec4f(shade, shade, 0.5, 1));
}
//! solution
//| //! size image 32 32
//| //! dispatch cover image
//|
//| @group(0) @binding(0)
//| var image: texture_storage_2d<rgba8unorm, write>;
//|
//| @compute @workgroup_size(8, 4, 1)
//| fn main(
//|   @builtin(global_invocation_id) id: vec3u,
//|   @builtin(local_invocation_index) lane: u32,
//| ) {
//|   let shade = f32(lane) / 31;
//|   textureStore(image, id.xy, vec4f(shade, shade, 0.5, 1));
//| }
//! starter
//| //! size image 32 32
//| //! dispatch cover image
//|
//| #pragma kernel Main
//|
//| RWTexture2D<float4> image;
//|
//| [numthreads(1, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID,
//|           uint lane : SV_GroupIndex)
//| {
//|     float shade = lane / 31.0;
//|     image[id.xy] = float4(shade, shade, 0.5, 1);
//| }
//! solution
//| //! size image 32 32
//| //! dispatch cover image
//|
//| #pragma kernel Main
//|
//| RWTexture2D<float4> image;
//|
//| [numthreads(8, 4, 1)]
//| void Main(uint3 id : SV_DispatchThreadID,
//|           uint lane : SV_GroupIndex)
//| {
//|     float shade = lane / 31.0;
//|     image[id.xy] = float4(shade, shade, 0.5, 1);
//| }

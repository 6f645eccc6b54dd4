//! lesson Groups and numthreads
//| Two triples set how many threads run. `@workgroup_size <> numthreads` is the size of **one group**. The dispatch is the
//| **number of groups**, not of threads. Multiply them to get the threads along each axis.
//|
//| Here 2 × 2 groups of 16 × 8 make 32 × 16 threads. The dotted texels, such as [this one](#thread=40,20,0), have none.
//|
//| **Task.** Change the group counts so that all 48 × 32 texels get a thread, and no thread is spare.
//! hint
//| The counts are on [the dispatch line](<#code=//! dispatch>), and in the groups fields above the picture.
//! hint
//| 48 ÷ 16 groups across, and 32 ÷ 8 down.
//! trial set blue 0.2
//! starter
//! size image 48 32
//! set blue 0.7
//! dispatch 2 2 1

@group(0) @binding(0)
var image: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var<uniform> blue: f32;

@compute @workgroup_size(16, 8, 1)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
) {
  let place = vec2f(group.xy + 1) / vec2f(groups.xy);
  textureStore(image, id.xy, vec4f(place, blue, 1));
}
//! solution
//| //! size image 48 32
//| //! set blue 0.7
//| //! dispatch 3 4 1
//|
//| @group(0) @binding(0)
//| var image: texture_storage_2d<rgba8unorm, write>;
//| @group(0) @binding(1) var<uniform> blue: f32;
//|
//| @compute @workgroup_size(16, 8, 1)
//| fn main(
//|   @builtin(global_invocation_id) id: vec3u,
//|   @builtin(workgroup_id) group: vec3u,
//|   @builtin(num_workgroups) groups: vec3u,
//| ) {
//|   let place = vec2f(group.xy + 1) / vec2f(groups.xy);
//|   textureStore(image, id.xy, vec4f(place, blue, 1));
//| }
//! starter
//| //! size image 48 32
//| //! set blue 0.7
//| //! dispatch 2 2 1
//|
//| #pragma kernel Main
//|
//| RWTexture2D<float4> image;
//| float blue;
//|
//| [numthreads(16, 8, 1)]
//| void Main(uint3 id : SV_DispatchThreadID,
//|           uint3 group : SV_GroupID)
//| {
//|     float2 place = (group.xy + 1) / float2(3, 4);
//|     image[id.xy] = float4(place, blue, 1);
//| }
//! solution
//| //! size image 48 32
//| //! set blue 0.7
//| //! dispatch 3 4 1
//|
//| #pragma kernel Main
//|
//| RWTexture2D<float4> image;
//| float blue;
//|
//| [numthreads(16, 8, 1)]
//| void Main(uint3 id : SV_DispatchThreadID,
//|           uint3 group : SV_GroupID)
//| {
//|     float2 place = (group.xy + 1) / float2(3, 4);
//|     image[id.xy] = float4(place, blue, 1);
//| }

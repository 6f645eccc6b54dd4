//! lesson Shared memory and barriers
//| The threads of one group share a small, fast memory: `var<workgroup> <> groupshared`. Here each thread puts a
//| value in, then takes out the one that its mirror image put in.
//|
//| But the group's two waves take turns. The first reads before the second has written, so
//| [half the values are missing](#thread=5,0,0). A **barrier** makes every thread of the group wait until all
//| have got that far.
//|
//| **Task.** Add one barrier in the right place.
//! hint
//| Every write to `tile` must be over before any read of it begins.
//! hint
//| Put `workgroupBarrier(); <> GroupMemoryBarrierWithGroupSync();` between the two lines.
//! trial size values 64; size mirrored 64; fill values random 3
//! starter
//! size values 256
//! size mirrored 256
//! fill values index
//! dispatch cover mirrored

@group(0) @binding(0)
var<storage> values: array<u32>;
@group(0) @binding(1)
var<storage, read_write> mirrored: array<u32>;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) slot: u32,
) {
  tile[slot] = values[id.x];
  mirrored[id.x] = tile[63 - slot];
}
//! solution
//| //! size values 256
//| //! size mirrored 256
//| //! fill values index
//| //! dispatch cover mirrored
//|
//| @group(0) @binding(0)
//| var<storage> values: array<u32>;
//| @group(0) @binding(1)
//| var<storage, read_write> mirrored: array<u32>;
//| var<workgroup> tile: array<u32, 64>;
//|
//| @compute @workgroup_size(64)
//| fn main(
//|   @builtin(global_invocation_id) id: vec3u,
//|   @builtin(local_invocation_index) slot: u32,
//| ) {
//|   tile[slot] = values[id.x];
//|   workgroupBarrier();
//|   mirrored[id.x] = tile[63 - slot];
//| }
//! starter
//| //! size values 256
//| //! size mirrored 256
//| //! fill values index
//| //! dispatch cover mirrored
//|
//| #pragma kernel Main
//|
//| StructuredBuffer<uint> values;
//| RWStructuredBuffer<uint> mirrored;
//| groupshared uint tile[64];
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID,
//|           uint slot : SV_GroupIndex)
//| {
//|     tile[slot] = values[id.x];
//|     mirrored[id.x] = tile[63 - slot];
//| }
//! solution
//| //! size values 256
//| //! size mirrored 256
//| //! fill values index
//| //! dispatch cover mirrored
//|
//| #pragma kernel Main
//|
//| StructuredBuffer<uint> values;
//| RWStructuredBuffer<uint> mirrored;
//| groupshared uint tile[64];
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID,
//|           uint slot : SV_GroupIndex)
//| {
//|     tile[slot] = values[id.x];
//|     GroupMemoryBarrierWithGroupSync();
//|     mirrored[id.x] = tile[63 - slot];
//| }

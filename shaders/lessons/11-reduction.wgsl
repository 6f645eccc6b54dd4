//! lesson Reduction
//| One thread would need 63 steps to add 64 numbers. A group needs 6. In each step the first half adds the second
//| half to itself: 32 additions at once, then 16, 8, 4, 2 and 1.
//|
//| Follow `tile` from barrier to barrier in the [debugger](#panel=debugger).
//|
//| **Task.** Write the body of the loop, so that `tile[0]` ends as the group's sum.
//! hint
//| Only the threads with `slot < reach` have work. Each adds the value that is `reach` further on.
//! hint
//| The next step reads what this one wrote, so end each with a barrier. All threads must reach it: keep it outside the `if`.
//! trial size values 128; size sums 2; fill values random 8 range 0 999
//! starter
//! size values 512
//! fill values random 1 range 0 9
//! size sums 8
//! dispatch cover values

@group(0) @binding(0)
var<storage> values: array<u32>;
@group(0) @binding(1)
var<storage, read_write> sums: array<u32>;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) slot: u32,
) {
  tile[slot] = values[id.x];
  workgroupBarrier();
  for (var reach = 32u; reach > 0; reach /= 2) {
    // Fold the second half onto the first.
  }
  if slot == 0 { sums[id.x / 64] = tile[0]; }
}
//! solution
//| //! size values 512
//| //! fill values random 1 range 0 9
//| //! size sums 8
//| //! dispatch cover values
//|
//| @group(0) @binding(0)
//| var<storage> values: array<u32>;
//| @group(0) @binding(1)
//| var<storage, read_write> sums: array<u32>;
//| var<workgroup> tile: array<u32, 64>;
//|
//| @compute @workgroup_size(64)
//| fn main(
//|   @builtin(global_invocation_id) id: vec3u,
//|   @builtin(local_invocation_index) slot: u32,
//| ) {
//|   tile[slot] = values[id.x];
//|   workgroupBarrier();
//|   for (var reach = 32u; reach > 0; reach /= 2) {
//|     if slot < reach { tile[slot] += tile[slot + reach]; }
//|     workgroupBarrier();
//|   }
//|   if slot == 0 { sums[id.x / 64] = tile[0]; }
//| }
//! starter
//| //! size values 512
//| //! fill values random 1 range 0 9
//| //! size sums 8
//| //! dispatch cover values
//|
//| #pragma kernel Main
//|
//| StructuredBuffer<uint> values;
//| RWStructuredBuffer<uint> sums;
//| groupshared uint tile[64];
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID,
//|           uint slot : SV_GroupIndex)
//| {
//|     tile[slot] = values[id.x];
//|     GroupMemoryBarrierWithGroupSync();
//|     for (uint reach = 32; reach > 0; reach /= 2)
//|     {
//|         // Fold the second half onto the first.
//|     }
//|     if (slot == 0) sums[id.x / 64] = tile[0];
//| }
//! solution
//| //! size values 512
//| //! fill values random 1 range 0 9
//| //! size sums 8
//| //! dispatch cover values
//|
//| #pragma kernel Main
//|
//| StructuredBuffer<uint> values;
//| RWStructuredBuffer<uint> sums;
//| groupshared uint tile[64];
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID,
//|           uint slot : SV_GroupIndex)
//| {
//|     tile[slot] = values[id.x];
//|     GroupMemoryBarrierWithGroupSync();
//|     for (uint reach = 32; reach > 0; reach /= 2)
//|     {
//|         if (slot < reach) tile[slot] += tile[slot + reach];
//|         GroupMemoryBarrierWithGroupSync();
//|     }
//|     if (slot == 0) sums[id.x / 64] = tile[0];
//| }

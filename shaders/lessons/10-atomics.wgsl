//! lesson Races and atomics
//| `+= 1` is three steps: read, add, write. When 32 lanes read the same 0, they all write 1, and 31 counts are
//| lost. That is a **race**. These [bins](#panel=data) should add up to 512.
//|
//| A barrier cannot help, since it holds only one group. An **atomic** does the three steps as one.
//|
//| **Task.** Count the dice with an atomic add.
//! hint
//| The function is `atomicAdd(&bins[i], 1) <> InterlockedAdd(bins[i], 1)`.
//! hint
//| In WGSL the bins must also be declared as `atomic<u32>`. HLSL needs no such change.
//! trial size dice 128; fill dice random 9 range 0 5
//! starter
//! size dice 512
//! fill dice random 1 range 0 5
//! size bins 6
//! dispatch cover dice

@group(0) @binding(0)
var<storage> dice: array<u32>;
@group(0) @binding(1)
var<storage, read_write> bins: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let face = dice[id.x];
  bins[face] += 1;
}
//! solution
//| //! size dice 512
//| //! fill dice random 1 range 0 5
//| //! size bins 6
//| //! dispatch cover dice
//|
//| @group(0) @binding(0)
//| var<storage> dice: array<u32>;
//| @group(0) @binding(1)
//| var<storage, read_write> bins: array<atomic<u32>>;
//|
//| @compute @workgroup_size(64)
//| fn main(@builtin(global_invocation_id) id: vec3u) {
//|   let face = dice[id.x];
//|   atomicAdd(&bins[face], 1);
//| }
//! starter
//| //! size dice 512
//| //! fill dice random 1 range 0 5
//| //! size bins 6
//| //! dispatch cover dice
//|
//| #pragma kernel Main
//|
//| StructuredBuffer<uint> dice;
//| RWStructuredBuffer<uint> bins;
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     uint face = dice[id.x];
//|     bins[face] += 1;
//| }
//! solution
//| //! size dice 512
//| //! fill dice random 1 range 0 5
//| //! size bins 6
//| //! dispatch cover dice
//|
//| #pragma kernel Main
//|
//| StructuredBuffer<uint> dice;
//| RWStructuredBuffer<uint> bins;
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     uint face = dice[id.x];
//|     InterlockedAdd(bins[face], 1);
//| }

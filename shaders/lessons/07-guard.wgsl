//! lesson Rounding up and guarding
//| 100 elements do not divide into groups of 64. Round down, and [36 get no thread](#thread=80,0,0). Round up,
//| and 28 threads are **spare**: they run all the same, and reach past the end.
//|
//| This shader also writes to the element that mirrors its own, so a spare thread's index goes below zero.
//|
//| **Task.** Cover the array, whatever its length, and send the spare threads home before they touch it.
//! hint
//| Tick "cover the array" above the picture. It rounds up, as `(count + 63) / 64` does in host code.
//! hint
//| Begin with `if id.x >= count { return; } <> if (id.x >= count) return;`
//! trial size squares 7
//! trial size squares 130
//! starter
//! size squares 100
//! set count resolution
//! dispatch 1 1 1

@group(0) @binding(0)
var<storage, read_write> squares: array<u32>;
@group(0) @binding(1) var<uniform> count: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  squares[count - 1 - id.x] = id.x * id.x;
}
//! solution
//| //! size squares 100
//| //! set count resolution
//| //! dispatch cover squares
//|
//| @group(0) @binding(0)
//| var<storage, read_write> squares: array<u32>;
//| @group(0) @binding(1) var<uniform> count: u32;
//|
//| @compute @workgroup_size(64)
//| fn main(@builtin(global_invocation_id) id: vec3u) {
//|   if id.x >= count { return; }
//|   squares[count - 1 - id.x] = id.x * id.x;
//| }
//! starter
//| //! size squares 100
//| //! set count resolution
//| //! dispatch 1 1 1
//|
//| #pragma kernel Main
//|
//| RWStructuredBuffer<uint> squares;
//| uint count;
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     squares[count - 1 - id.x] = id.x * id.x;
//| }
//! solution
//| //! size squares 100
//| //! set count resolution
//| //! dispatch cover squares
//|
//| #pragma kernel Main
//|
//| RWStructuredBuffer<uint> squares;
//| uint count;
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     if (id.x >= count) return;
//|     squares[count - 1 - id.x] = id.x * id.x;
//| }

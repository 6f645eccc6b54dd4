//! lesson Flattening an index
//| A buffer has one index, and a grid has two. So lay the rows end to end: to reach (x, y), skip y whole rows,
//| then go x further.
//|
//| This shader gets that wrong. Some cells are [written twice, and some never](#overlay=overwritten). On a square
//| grid you would not have noticed.
//|
//| **Task.** Fix the index, so that every cell holds x + y.
//! hint
//| How many elements does one whole row take?
//! hint
//| A row is as long as the grid is wide: `id.y * size.x + id.x`.
//! trial size cells 8 24
//! trial size cells 40 8
//! starter
//! size cells 32 16
//! set size resolution
//! dispatch cover cells

@group(0) @binding(0)
var<storage, read_write> cells: array<u32>;
@group(0) @binding(1) var<uniform> size: vec2u;

@compute @workgroup_size(8, 8, 1)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = id.y * size.y + id.x;
  cells[index] = id.x + id.y;
}
//! solution
//| //! size cells 32 16
//| //! set size resolution
//| //! dispatch cover cells
//|
//| @group(0) @binding(0)
//| var<storage, read_write> cells: array<u32>;
//| @group(0) @binding(1) var<uniform> size: vec2u;
//|
//| @compute @workgroup_size(8, 8, 1)
//| fn main(@builtin(global_invocation_id) id: vec3u) {
//|   let index = id.y * size.x + id.x;
//|   cells[index] = id.x + id.y;
//| }
//! starter
//| //! size cells 32 16
//| //! set size resolution
//| //! dispatch cover cells
//|
//| #pragma kernel Main
//|
//| RWStructuredBuffer<uint> cells;
//| uint2 size;
//|
//| [numthreads(8, 8, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     uint index = id.y * size.y + id.x;
//|     cells[index] = id.x + id.y;
//| }
//! solution
//| //! size cells 32 16
//| //! set size resolution
//| //! dispatch cover cells
//|
//| #pragma kernel Main
//|
//| RWStructuredBuffer<uint> cells;
//| uint2 size;
//|
//| [numthreads(8, 8, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     uint index = id.y * size.x + id.x;
//|     cells[index] = id.x + id.y;
//| }

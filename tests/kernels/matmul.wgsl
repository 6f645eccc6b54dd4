// Product of two 192x192 matrices, in tiles of 16x16.
//! dispatch 12 12 1
//! size dst 36864
//! size a 36864
//! size b 36864
//! fill a random 1
//! fill b random 2
@group(0) @binding(0) var<storage, read_write> dst: array<f32>;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;

const N = 192u;
const TILE = 16u;
var<workgroup> tile_a: array<array<f32, TILE>, TILE>;
var<workgroup> tile_b: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) lid: vec3u) {
  var sum = 0.0;
  for (var start = 0u; start < N; start += TILE) {
    tile_a[lid.y][lid.x] = a[id.y * N + start + lid.x];
    tile_b[lid.y][lid.x] = b[(start + lid.y) * N + id.x];
    workgroupBarrier();
    for (var k = 0u; k < TILE; k++) {
      sum += tile_a[lid.y][k] * tile_b[k][lid.x];
    }
    workgroupBarrier();
  }
  dst[id.y * N + id.x] = sum;
}

// Tiled matrix product
// Groups multiply two 128 × 128 matrices, sharing one 16 × 16 tile of each at a time.

//! size a 128 128
//! size b 128 128
//! size product 128 128
//! size image 128 128
//! fill a random 1
//! fill b random 2
//! dispatch 8 8 1

const N = 128;
const TILE = 16;

@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2)
var<storage, read_write> product: array<f32>;
@group(0) @binding(3)
var image: texture_storage_2d<rgba8unorm, write>;

var<workgroup> tile_a: array<array<f32, TILE>, TILE>;
var<workgroup> tile_b: array<array<f32, TILE>, TILE>;

// A thread works out one element: row y of a, times
// column x of b.
@compute @workgroup_size(TILE, TILE)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_id) local: vec3u,
) {
  var sum = 0.0;
  for (var start = 0u; start < N; start += TILE) {
    // It loads one number of each tile, which 16
    // threads then use.
    tile_a[local.y][local.x] =
      a[id.y * N + start + local.x];
    tile_b[local.y][local.x] =
      b[(start + local.y) * N + id.x];
    workgroupBarrier(); // The tiles are full.
    for (var k = 0u; k < TILE; k++) {
      sum += tile_a[local.y][k] * tile_b[k][local.x];
    }
    workgroupBarrier(); // All have finished with them.
  }
  product[id.y * N + id.x] = sum;

  // A large row of a, or column of b, shows as a bright
  // line.
  let level = smoothstep(0.2 * N, 0.3 * N, sum);
  let colour = mix(vec3f(0.05, 0.15, 0.4),
    vec3f(1, 0.8, 0.35), level);
  textureStore(image, id.xy, vec4f(colour, 1));
}

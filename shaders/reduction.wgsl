// Reduction
// Each group adds up 256 colours in 8 steps and paints their mean; one more group adds up the sums.

//! size photo 256 256
//! fill photo image landscape
//! size image 256 256
//! dispatch sum_tiles 16 16 1
//! dispatch sum_all 1 1 1

@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1)
var image: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2)
var<storage, read_write> tile_sums: array<vec4u, 256>;
@group(0) @binding(3)
var<storage, read_write> total: vec4u;

var<workgroup> partial: array<vec4u, 256>;

// Every thread brings one value, and gets the sum of
// all 256.
fn group_sum(index: u32, value: vec4u) -> vec4u {
  partial[index] = value;
  workgroupBarrier();
  // Each step adds the upper half to the lower half.
  for (var half = 128u; half > 0; half /= 2) {
    if (index < half) {
      partial[index] += partial[index + half];
    }
    // Outside the `if`, because every thread must reach
    // it.
    workgroupBarrier();
  }
  return partial[0];
}

@compute @workgroup_size(16, 16)
fn sum_tiles(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) index: u32,
) {
  let colour =
    vec4u(round(textureLoad(photo, id.xy, 0) * 255));
  let sum = group_sum(index, colour);
  textureStore(image, id.xy, vec4f(sum) / (256 * 255));
  if (index == 0) {
    tile_sums[group.y * 16 + group.x] = sum;
  }
}

// Groups cannot wait for each other, so this is a
// second pass.
@compute @workgroup_size(256)
fn sum_all(
  @builtin(local_invocation_index) index: u32,
) {
  let sum = group_sum(index, tile_sums[index]);
  if (index == 0) {
    total = sum;
  }
}

// Histogram
// Atomics let 65,536 threads count into 64 bins without losing a count.

//! size photo 256 256
//! fill photo image landscape
//! size image 256 256
//! dispatch clear 1 1 1
//! dispatch count cover photo
//! dispatch draw cover image

const BINS = 64;

@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1)
var<storage, read_write> bins: array<atomic<u32>, BINS>;
@group(0) @binding(2)
var image: texture_storage_2d<rgba8unorm, write>;

// WGSL starts shared memory at zero. HLSL and GLSL do
// not.
var<workgroup> group_bins: array<atomic<u32>, BINS>;

@compute @workgroup_size(BINS)
fn clear(@builtin(local_invocation_index) index: u32) {
  atomicStore(&bins[index], 0);
}

// Atomics on one address take turns. So each group
// counts by itself first, and then adds to each bin
// only once.
@compute @workgroup_size(16, 16)
fn count(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) index: u32,
) {
  if (all(id.xy < textureDimensions(photo))) {
    let colour =
      vec4u(round(textureLoad(photo, id.xy, 0) * 255));
    let bin =
      (colour.r + colour.g + colour.b) * BINS / 768;
    atomicAdd(&group_bins[bin], 1);
  }
  workgroupBarrier();
  if (index < BINS) {
    atomicAdd(&bins[index],
      atomicLoad(&group_bins[index]));
  }
}

// The bars, from dark to bright, over the photo.
@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
  let extent = textureDimensions(image);
  if (any(id.xy >= extent)) { return; }
  let bar =
    atomicLoad(&bins[id.x * BINS / extent.x]) / 24;
  let is_bar = id.y + bar >= extent.y && id.x % 4 != 3;
  let place = id.xy * textureDimensions(photo) / extent;
  let behind = textureLoad(photo, place, 0).rgb * 0.6;
  let colour =
    select(behind, vec3f(1, 0.95, 0.85), is_bar);
  textureStore(image, id.xy, vec4f(colour, 1));
}

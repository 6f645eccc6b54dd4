// Prefix sum
// Three passes turn 4,096 random steps into the running total of a walk.

//! fill steps random 3 range -5 5
//! size image 256 256
//! dispatch scan_blocks 64 1 1
//! dispatch scan_totals 1 1 1
//! dispatch add_offsets 64 1 1
//! dispatch draw cover image

const BLOCK = 64;
const COUNT = BLOCK * BLOCK;

@group(0) @binding(0)
var<storage> steps: array<i32, COUNT>;
@group(0) @binding(1)
var<storage, read_write> sums: array<i32, COUNT>;
@group(0) @binding(2)
var<storage, read_write> offsets: array<i32, BLOCK>;
@group(0) @binding(3)
var image: texture_storage_2d<rgba8unorm, write>;

var<workgroup> partial: array<i32, BLOCK>;

// The sum of this thread's value and those of all
// before it. Each step doubles how far back a thread's
// sum reaches.
fn scan(index: u32, value: i32) -> i32 {
  var sum = value;
  for (var reach = 1u; reach < BLOCK; reach *= 2) {
    partial[index] = sum;
    workgroupBarrier(); // All have written.
    if (index >= reach) {
      sum += partial[index - reach];
    }
    workgroupBarrier(); // All have read.
  }
  return sum;
}

// 1. Each group scans its own block, as if it were the
// first.
@compute @workgroup_size(BLOCK)
fn scan_blocks(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) index: u32,
) {
  sums[id.x] = scan(index, steps[id.x]);
}

// 2. One group works out what comes before each block.
@compute @workgroup_size(BLOCK)
fn scan_totals(
  @builtin(local_invocation_index) index: u32,
) {
  let total = sums[index * BLOCK + BLOCK - 1];
  offsets[index] = scan(index, total) - total;
}

// 3. Each element gets its block's offset.
@compute @workgroup_size(BLOCK)
fn add_offsets(
  @builtin(global_invocation_id) id: vec3u,
) {
  sums[id.x] += offsets[id.x / BLOCK];
}

// A chart of the sums, with every other block a little
// darker.
@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
  let extent = textureDimensions(image);
  if (any(id.xy >= extent)) { return; }
  let element = id.x * COUNT / extent.x;
  let height = 2 * (i32(extent.y / 2) - i32(id.y));
  var colour = vec3f(0.07, 0.09, 0.16);
  if (height >= 0 && height <= sums[element]) {
    colour = vec3f(1, 0.7, 0.25);
  } else if (height < 0 && height >= sums[element]) {
    colour = vec3f(0.3, 0.65, 1);
  }
  let shade =
    select(1.0, 0.85, element / BLOCK % 2 == 1);
  textureStore(image, id.xy, vec4f(colour * shade, 1));
}

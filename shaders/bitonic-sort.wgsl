// Bitonic sort
// 256 keys are sorted in 36 steps, with one row of the picture for each step.

//! size rows 256 37
//! fill rows random 1 range 0 999
//! size image 256 259
//! set step repeat
//! dispatch compare 4 1 1 repeat 36
//! dispatch draw cover image

const COUNT = 256;

// Row 0 is unsorted. A step reads one row and writes
// the next.
@group(0) @binding(0)
var<storage, read_write> rows: array<u32>;
@group(0) @binding(1) var<uniform> step: u32;
@group(0) @binding(2)
var image: texture_storage_2d<rgba8unorm, write>;

// Who is compared with whom never depends on the keys,
// which is why this sort suits a GPU. Each step is a
// dispatch of its own, because partners may be in
// different groups.
@compute @workgroup_size(64)
fn compare(@builtin(global_invocation_id) id: vec3u) {
  // Round n takes n steps, and leaves sorted runs of 2ⁿ
  // keys.
  var round = 1u;
  var step_in_round = step;
  while (step_in_round >= round) {
    step_in_round -= round;
    round++;
  }
  let gap = 1u << (round - 1 - step_in_round);

  let own = rows[step * COUNT + id.x];
  let partner = rows[step * COUNT + (id.x ^ gap)];
  // Runs rise and fall in turn, so that the next round
  // can merge them.
  let rises = (id.x & (1u << round)) == 0;
  let is_left = (id.x & gap) == 0;
  let low = min(own, partner);
  let high = max(own, partner);
  rows[(step + 1) * COUNT + id.x] =
    select(high, low, is_left == rises);
}

@compute @workgroup_size(8, 7)
fn draw(@builtin(global_invocation_id) id: vec3u) {
  let extent = textureDimensions(image);
  if (any(id.xy >= extent)) { return; }
  let table = vec2u(COUNT, arrayLength(&rows) / COUNT);
  let cell = id.xy * table / extent;
  let key = f32(rows[cell.y * COUNT + cell.x]) / 999;
  let colour = vec3f(sqrt(key), key * key,
    0.45 + 0.3 * sin(key * 5));
  textureStore(image, id.xy, vec4f(colour, 1));
}

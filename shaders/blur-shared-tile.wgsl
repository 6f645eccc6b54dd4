// Blur with a shared tile
// A group copies its part of the photo to shared memory, so a thread loads 2 texels, not 49.

//! size photo 256 256
//! fill photo image landscape
//! size image 256 256
//! dispatch cover image

@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1)
var image: texture_storage_2d<rgba8unorm, write>;

const RADIUS = 3;
const WIDTH = 2 * RADIUS + 1;
const GROUP = 16;
const THREADS = GROUP * GROUP;
// The group's own texels, with a border for their
// neighbours.
const TILE = GROUP + 2 * RADIUS;
const CELLS = TILE * TILE;

var<workgroup> tile: array<vec4f, CELLS>;

@compute @workgroup_size(GROUP, GROUP)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) local: vec3u,
  @builtin(local_invocation_index) index: u32,
) {
  // The tile has more cells than the group has threads,
  // so a thread takes every 256th.
  let corner = vec2i(group.xy) * GROUP - RADIUS;
  let last = vec2i(textureDimensions(photo)) - 1;
  for (var at = i32(index); at < CELLS; at += THREADS) {
    let place = corner + vec2i(at % TILE, at / TILE);
    tile[at] = textureLoad(photo,
      clamp(place, vec2i(0), last), 0);
  }

  // Nobody may read the tile until everybody has filled
  // it.
  workgroupBarrier();

  // Spare threads leave only now: all must reach the
  // barrier.
  if (any(id.xy >= textureDimensions(image))) {
    return;
  }
  var sum = vec4f(0);
  for (var y = 0u; y < WIDTH; y++) {
    for (var x = 0u; x < WIDTH; x++) {
      sum += tile[(local.y + y) * TILE + local.x + x];
    }
  }
  textureStore(image, id.xy, sum / (WIDTH * WIDTH));
}

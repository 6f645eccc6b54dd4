// Game of Life
// One thread for each cell reads this generation and writes the next; drag to sow new cells.

//! size now 128 128
//! size next 128 128
//! size image 128 128
//! fill now random 1 range 0 2
//! set mouse mouse
//! dispatch cover image
//! swap now next

// For each cell, how many generations ago it lived. 0
// is alive.
@group(0) @binding(0) var<storage> now: array<u32>;
@group(0) @binding(1)
var<storage, read_write> next: array<u32>;
@group(0) @binding(2)
var image: texture_storage_2d<rgba8unorm, write>;
// x, y, and the button that is down.
@group(0) @binding(3) var<uniform> mouse: vec3f;

// With one buffer, a thread could read a neighbour that
// has already moved on. So there are two, swapped after
// each frame.
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let extent = textureDimensions(image);
  if (any(id.xy >= extent)) { return; }

  // The edges wrap round. Adding `extent` keeps x - 1
  // above zero.
  var living = 0u;
  for (var y = 0u; y < 3; y++) {
    for (var x = 0u; x < 3; x++) {
      let near =
        (id.xy + extent + vec2u(x, y) - 1) % extent;
      living +=
        u32(now[near.y * extent.x + near.x] == 0);
    }
  }

  // `living` counts the cell itself as well as its
  // neighbours.
  let cell = id.y * extent.x + id.x;
  let is_sown =
    mouse.z > 0 && distance(vec2f(id.xy), mouse.xy) < 3;
  let lives = living == 3
    || (living == 4 && now[cell] == 0) || is_sown;
  let age = select(min(now[cell] + 1, 255), 0, lives);
  next[cell] = age;

  let afterglow =
    vec3f(0.1, 0.35, 0.7) * exp2(-f32(age) / 12) + 0.04;
  let colour =
    select(afterglow, vec3f(1, 0.95, 0.75), lives);
  textureStore(image, id.xy, vec4f(colour, 1));
}

// The cost of a loop
// Two passes stir the same picture, with a loop and with its turns written out: compare their times.

//! size looped 256 256
//! size unrolled 256 256
//! set turns 8 range 0 16
//! dispatch with_loop cover looped
//! dispatch written_out cover unrolled
//! show looped

@group(0) @binding(0)
var looped: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1)
var unrolled: texture_storage_2d<rgba8unorm, write>;
// Were this a constant, the compiler could unroll the
// loop itself.
@group(0) @binding(2) var<uniform> turns: u32;

fn stir(point: vec2f, turn: f32) -> vec2f {
  let swirl = sin(turn * point.yx + vec2f(turn, 2));
  return point + 0.9 / turn * swirl;
}

fn colour(point: vec2f) -> vec4f {
  let phase = point.x + point.y + vec3f(0, 0.7, 1.9);
  return vec4f(0.55 + 0.45 * sin(phase), 1);
}

// Each turn also counts, compares, jumps and divides.
// On a GPU, Threadlens adds a counter that would stop
// an endless loop.
@compute @workgroup_size(8, 8)
fn with_loop(@builtin(global_invocation_id) id: vec3u) {
  var point = vec2f(id.xy) / 40;
  for (var turn = 1u; turn <= turns; turn++) {
    point = stir(point, f32(turn));
  }
  textureStore(looped, id.xy, colour(point));
}

// No counting, and the compiler works out each 0.9 /
// turn. The price is longer code, which can do only 8
// turns.
@compute @workgroup_size(8, 8)
fn written_out(
  @builtin(global_invocation_id) id: vec3u,
) {
  var point = vec2f(id.xy) / 40;
  point = stir(point, 1);
  point = stir(point, 2);
  point = stir(point, 3);
  point = stir(point, 4);
  point = stir(point, 5);
  point = stir(point, 6);
  point = stir(point, 7);
  point = stir(point, 8);
  textureStore(unrolled, id.xy, colour(point));
}

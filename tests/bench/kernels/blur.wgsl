// A 5 × 5 Gaussian blur of 512² packed colours.
@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@group(0) @binding(1) var<storage> src: array<u32>;
const WEIGHTS = array(0.0625, 0.25, 0.375, 0.25, 0.0625);
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = vec4f(0);
  for (var y = 0; y < 5; y++) {
    for (var x = 0; x < 5; x++) {
      let near = clamp(vec2i(id.xy) + vec2i(x, y) - 2, vec2i(0), vec2i(511));
      sum += WEIGHTS[x] * WEIGHTS[y] * unpack4x8unorm(src[near.y * 512 + near.x] * 2654435761);
    }
  }
  dst[id.y * 512 + id.x] = u32(dot(sum, vec4f(54, 183, 18, 0)));
}

// 7x7 Gaussian blur of a 256x256 colour image, clamped at the edges.
//! dispatch 16 16 1
//! size dst 65536
//! size src 65536
//! fill src random
@group(0) @binding(0) var<storage, read_write> dst: array<vec4f>;
@group(0) @binding(1) var<storage, read> src: array<vec4f>;

const SIDE = 256;
const RADIUS = 3;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let centre = vec2i(id.xy);
  var sum = vec4f(0.0);
  var total = 0.0;
  for (var dy = -RADIUS; dy <= RADIUS; dy++) {
    for (var dx = -RADIUS; dx <= RADIUS; dx++) {
      let p = clamp(centre + vec2i(dx, dy), vec2i(0), vec2i(SIDE - 1));
      let weight = exp(-f32(dx * dx + dy * dy) / 4.5);
      sum += weight * src[p.y * SIDE + p.x];
      total += weight;
    }
  }
  dst[centre.y * SIDE + centre.x] = sum / total;
}

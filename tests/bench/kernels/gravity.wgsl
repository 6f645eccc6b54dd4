// The pull on each of 2,048 particles from all the others.
@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@group(0) @binding(1) var<storage> src: array<u32>;
fn position(index: u32) -> vec3f {
  let bits = src[index] * 2654435761;
  return vec3f(vec3u(bits, bits >> 10, bits >> 20) & vec3u(1023)) / 1024;
}
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = position(id.x);
  var pull = vec3f(0);
  for (var other = 0u; other < arrayLength(&src); other++) {
    let offset = position(other) - own;
    let nearness = inverseSqrt(dot(offset, offset) + 0.01);
    pull += offset * nearness * nearness * nearness;
  }
  dst[id.x] = u32(length(pull));
}

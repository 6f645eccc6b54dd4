// One Jacobi step on a square grid that wraps round, as a fluid solver takes many of in a frame.
@group(0) @binding(0) var<storage> now: array<f32>;
@group(0) @binding(1) var<storage, read_write> next: array<f32>;
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let side = groups.x * 16;
  let before = (id.xy + side - 1) & vec2u(side - 1);
  let after = (id.xy + 1) & vec2u(side - 1);
  let around = now[id.y * side + before.x] + now[id.y * side + after.x]
    + now[before.y * side + id.x] + now[after.y * side + id.x];
  next[id.y * side + id.x] = around * 0.249 + f32((id.x ^ id.y) & 63) / 64;
}

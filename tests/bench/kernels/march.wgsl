// Ray marching at 256²: a lattice of rounded boxes and rings, lit by its normals.
@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
fn scene(point: vec3f) -> f32 {
  let cell = point - 3 * floor(point / 3) - 1.5;
  let box = length(max(abs(cell) - 0.4, vec3f(0))) - 0.15;
  let ring = length(vec2f(length(cell.xz) - 0.9, cell.y)) - 0.1;
  return min(min(box, ring), point.y + 2.5 + 0.2 * sin(point.x) * cos(point.z));
}
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let ray = normalize(vec3f(vec2f(id.xy) / 128 - 1, 1.5));
  var point = vec3f(0.2, 0.3, 0);
  for (var step = 0; step < 48; step++) {
    let gap = scene(point);
    if (gap < 0.002) { break; }
    point += ray * gap;
  }
  let nudge = vec2f(0.01, 0);
  let slope = vec3f(scene(point + nudge.xyy), scene(point + nudge.yxy), scene(point + nudge.yyx)) - scene(point);
  let light = max(dot(normalize(slope + 1e-9), vec3f(0.48, 0.6, -0.64)), 0.1);
  dst[id.y * 256 + id.x] = u32(255 * pow(light, 0.45) * exp(-0.03 * length(point)));
}

// The square of a 192 × 192 matrix, in shared tiles.
@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@group(0) @binding(1) var<storage> src: array<u32>;
const N = 192;
var<workgroup> rows: array<array<f32, 16>, 16>;
var<workgroup> columns: array<array<f32, 16>, 16>;
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
  var sum = 0.0;
  for (var start = 0u; start < N; start += 16) {
    rows[local.y][local.x] = f32(src[id.y * N + start + local.x] % 97);
    columns[local.y][local.x] = f32(src[(start + local.y) * N + id.x] % 97);
    workgroupBarrier();
    for (var k = 0u; k < 16; k++) {
      sum += rows[local.y][k] * columns[k][local.x];
    }
    workgroupBarrier();
  }
  dst[id.y * N + id.x] = u32(sum);
}

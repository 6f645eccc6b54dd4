// A bitonic sort of 256 keys in each group's shared memory.
@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@group(0) @binding(1) var<storage> src: array<u32>;
var<workgroup> keys: array<u32, 256>;
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) own: u32) {
  keys[own] = src[id.x] * 2654435761;
  for (var run = 2u; run <= 256; run *= 2) {
    for (var gap = run / 2; gap > 0; gap /= 2) {
      workgroupBarrier();
      let partner = own ^ gap;
      if (partner > own && (keys[own] > keys[partner]) == ((own & run) == 0)) {
        let kept = keys[own];
        keys[own] = keys[partner];
        keys[partner] = kept;
      }
    }
  }
  workgroupBarrier();
  dst[id.x] = keys[own];
}

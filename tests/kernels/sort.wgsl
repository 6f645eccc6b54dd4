// Bitonic sort of 64 blocks of 512 keys, each in workgroup memory.
//! dispatch 64 1 1
//! size dst 32768
//! size src 32768
//! fill src random
@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@group(0) @binding(1) var<storage, read> src: array<u32>;
var<workgroup> keys: array<u32, 512>;

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) lid: u32, @builtin(workgroup_id) wid: vec3u) {
  let base = wid.x * 512u;
  keys[lid] = src[base + lid];
  keys[lid + 256u] = src[base + lid + 256u];
  workgroupBarrier();
  for (var run = 2u; run <= 512u; run *= 2u) {
    for (var gap = run / 2u; gap > 0u; gap /= 2u) {
      let low = 2u * lid - (lid & (gap - 1u));
      let a = keys[low];
      let b = keys[low + gap];
      let ascending = (low & run) == 0u;
      if ((a > b) == ascending) {
        keys[low] = b;
        keys[low + gap] = a;
      }
      workgroupBarrier();
    }
  }
  dst[base + lid] = keys[lid];
  dst[base + lid + 256u] = keys[lid + 256u];
}

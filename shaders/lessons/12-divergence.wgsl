//! lesson Divergence, and choosing a size
//| A wave does one instruction at a time. When its lanes disagree at an `if`, it runs **both** sides, with some
//| lanes switched off in each. The [Cost](#panel=cost) tab shows half the lanes active on each side here.
//|
//| So keep [each wave](#colour=wave) to one side, and make groups a multiple of the wave size. 64 threads suit
//| nearly every GPU; beyond that, measure.
//|
//| **Task.** Half the threads still do each job, but deal the jobs by wave: the first 32 threads take job 0, the
//| next 32 job 1, and so on in turn.
//! hint
//| `id.x / 32` is the number of the wave.
//! hint
//| `(id.x / 32) % 2`
//! trial size results 64
//! starter
//! size results 512
//! dispatch cover results

@group(0) @binding(0)
var<storage, read_write> results: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let job = id.x % 2;
  if job == 0 {
    results[id.x] = sqrt(f32(id.x));
  } else {
    results[id.x] = -log2(f32(id.x));
  }
}
//! solution
//| //! size results 512
//| //! dispatch cover results
//|
//| @group(0) @binding(0)
//| var<storage, read_write> results: array<f32>;
//|
//| @compute @workgroup_size(64)
//| fn main(@builtin(global_invocation_id) id: vec3u) {
//|   let job = (id.x / 32) % 2;
//|   if job == 0 {
//|     results[id.x] = sqrt(f32(id.x));
//|   } else {
//|     results[id.x] = -log2(f32(id.x));
//|   }
//| }
//! starter
//| //! size results 512
//| //! dispatch cover results
//|
//| #pragma kernel Main
//|
//| RWStructuredBuffer<float> results;
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     uint job = id.x % 2;
//|     if (job == 0)
//|         results[id.x] = sqrt(id.x);
//|     else
//|         results[id.x] = -log2(id.x);
//| }
//! solution
//| //! size results 512
//| //! dispatch cover results
//|
//| #pragma kernel Main
//|
//| RWStructuredBuffer<float> results;
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     uint job = (id.x / 32) % 2;
//|     if (job == 0)
//|         results[id.x] = sqrt(id.x);
//|     else
//|         results[id.x] = -log2(id.x);
//| }

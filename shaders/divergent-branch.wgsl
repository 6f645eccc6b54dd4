// The cost of a divergent branch
// Two passes do the same work, but in one the threads of a wave disagree: compare their times.

//! size mixed 256 256
//! size tiled 256 256
//! dispatch threads_disagree cover mixed
//! dispatch groups_agree cover tiled
//! show tiled

@group(0) @binding(0)
var mixed: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1)
var tiled: texture_storage_2d<rgba8unorm, write>;

// Raise this until the two times stand well apart.
const TERMS = 16;

// A wave's lanes all run the same instruction. If some
// take each side of a branch, the wave runs both, with
// some lanes idle.
fn paint(place: vec2u, is_warm: bool) -> vec4f {
  let point = vec2f(place) / 128 - 1;
  var sum = 0.0;
  if (is_warm) {
    let phase = length(point) * 9;
    for (var term = 1; term <= TERMS; term++) {
      sum += sin(phase * f32(term)) / f32(term);
    }
    return vec4f(vec3f(0.85, 0.5, 0.2) + sum * 0.12, 1);
  } else {
    let phase = point.x * point.y * 14;
    for (var term = 1; term <= TERMS; term++) {
      sum += cos(phase * f32(term)) / f32(term);
    }
    return vec4f(vec3f(0.2, 0.4, 0.75) + sum * 0.12, 1);
  }
}

// Neighbouring threads take turns, so every wave runs
// both loops.
@compute @workgroup_size(16, 16)
fn threads_disagree(
  @builtin(global_invocation_id) id: vec3u,
) {
  let is_warm = (id.x + id.y) % 2 == 0;
  textureStore(mixed, id.xy, paint(id.xy, is_warm));
}

// Whole groups take turns, so every wave skips one
// loop.
@compute @workgroup_size(16, 16)
fn groups_agree(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) group: vec3u,
) {
  let is_warm = (group.x + group.y) % 2 == 0;
  textureStore(tiled, id.xy, paint(id.xy, is_warm));
}

// ID colours
// Each quarter of the picture shows one of a thread's four IDs as a colour.

//! size image 256 256
//! dispatch 16 16 1

@group(0) @binding(0)
var image: texture_storage_2d<rgba8unorm, write>;

// Try 32, 8, 1 here, with 8 32 1 in the dispatch line.
@compute @workgroup_size(16, 16, 1)
fn main(
  @builtin(global_invocation_id) global: vec3u,
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) local: vec3u,
  @builtin(local_invocation_index) index: u32,
  @builtin(num_workgroups) groups: vec3u,
) {
  let extent = textureDimensions(image);
  if (any(global.xy >= extent)) { return; }
  let is_left = global.x < extent.x / 2;
  let is_top = global.y < extent.y / 2;

  var colour: vec3f;
  if (is_top && is_left) {
    // Different for every thread, so it changes
    // smoothly.
    colour =
      vec3f(vec2f(global.xy) / vec2f(extent / 2), 0.6);
  } else if (is_top) {
    // The same for a whole group, so it makes flat
    // tiles.
    let share = vec2f(group.xy) / vec2f(groups.xy);
    colour = vec3f(fract(2 * share), 0.6);
  } else if (is_left) {
    // It starts again in each group, so it repeats.
    colour = vec3f(vec2f(local.xy) / 15, 0.6);
  } else {
    // The local ID as one number, counted row by row.
    colour = vec3f(vec2f(f32(index) / 255), 0.6);
  }
  textureStore(image, global.xy, vec4f(colour, 1));
}

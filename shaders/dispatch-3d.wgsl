// A 3D dispatch
// Groups of 4 × 4 × 4 threads fill a volume, which you can browse slice by slice.

//! size volume 24 16 12
//! size owners 24 16 12
//! dispatch 6 4 3
//! show volume

@group(0) @binding(0)
var volume: texture_storage_3d<rgba8unorm, write>;
@group(0) @binding(1)
var<storage, read_write> owners: array<u32>;

// A buffer has one dimension, so a place in a box must
// become one number: whole slices first, then whole
// rows, then x.
fn flatten(place: vec3u, box: vec3u) -> u32 {
  return (place.z * box.y + place.y) * box.x + place.x;
}

@compute @workgroup_size(4, 4, 4)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
) {
  let extent = textureDimensions(volume);
  if (any(id >= extent)) { return; }

  // Red grows with x, green with y and blue with z.
  // Every other group is darker, like a chessboard in
  // 3D.
  let is_dark = (group.x + group.y + group.z) % 2 == 1;
  let colour = 0.25 + 0.75 * vec3f(id) / vec3f(extent);
  textureStore(volume, id,
    vec4f(colour * select(1.0, 0.7, is_dark), 1));

  owners[flatten(id, extent)] = flatten(group, groups);
}

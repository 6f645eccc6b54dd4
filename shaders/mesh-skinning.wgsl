// Skinning with the rasteriser off
// A mesh shader bends a model into a buffer, and a later pass plots it.

//! model knot 8000
//! fill vertices model vertices
//! fill skinned model vertices
//! size image 384 384
//! set camera camera
//! set time time
//! discard on
//! dispatch skin cover vertices
//! dispatch clear cover image
//! dispatch plot cover skinned
//! show image

enable wgpu_mesh_shader;

struct Vertex { position: vec3f, normal: vec3f }
struct View { camera: mat4x4f, time: f32 }
@group(0) @binding(0) var<storage> vertices: array<Vertex>;
@group(0) @binding(1) var<storage, read_write> skinned: array<Vertex>;
@group(0) @binding(2) var<uniform> view: View;
@group(0) @binding(3) var image: texture_storage_2d<rgba8unorm, write>;

// A mesh shader must declare outputs, even if it fills none.
struct Corner { @builtin(position) position: vec4f }
struct Triangle { @builtin(triangle_indices) indices: vec3u }
struct Output {
  @builtin(vertices) vertices: array<Corner, 3>,
  @builtin(primitives) primitives: array<Triangle, 1>,
  @builtin(vertex_count) vertex_count: u32,
  @builtin(primitive_count) primitive_count: u32,
}
var<workgroup> output: Output;

fn bone(angle: f32) -> mat3x3f {
  let c = cos(angle);
  let s = sin(angle);
  return mat3x3f(c, s, 0, -s, c, 0, 0, 0, 1);
}

// The top follows one bone, the bottom another, and the middle both.
@mesh(output) @workgroup_size(64)
fn skin(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&vertices) { return; }
  let rest = vertices[id.x];
  let weight = smoothstep(-0.5, 0.5, rest.position.y);
  let swing = 0.5 * cos(2 * view.time);
  let blend = bone(swing) * weight + bone(-swing) * (1 - weight);
  skinned[id.x] = Vertex(blend * rest.position, normalize(blend * rest.normal));
}

@compute @workgroup_size(8, 8)
fn clear(@builtin(global_invocation_id) id: vec3u) {
  textureStore(image, id.xy, vec4f(0.06, 0.07, 0.1, 1));
}

// Any number of passes can use the cached vertices, with no more skinning.
@compute @workgroup_size(64)
fn plot(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&skinned) { return; }
  let clip = view.camera * vec4f(skinned[id.x].position, 1);
  if any(abs(clip.xy) >= clip.ww) { return; }
  let place = 0.5 + vec2f(0.5, -0.5) * clip.xy / clip.w;
  let texel = vec2u(place * vec2f(textureDimensions(image)));
  textureStore(image, texel, vec4f(1, 0.85, 0.4, 1));
}

// Meshlets as an index buffer
// The fallback for older hardware: three indices a triangle, and no meshlets.

//! model knot 12000
//! fill vertices model vertices
//! fill indices model indices
//! set camera camera
//! dispatch assemble cover indices

enable wgpu_mesh_shader;

struct Vertex { position: vec3f, normal: vec3f }
@group(0) @binding(0) var<storage> vertices: array<Vertex>;
@group(0) @binding(1) var<storage> indices: array<u32>;
@group(0) @binding(2) var<uniform> camera: mat4x4f;

struct Corner {
  @builtin(position) position: vec4f,
  @location(0) colour: vec3f,
}

// All that a vertex shader knows is its index. It cannot drop a meshlet.
fn vertex_shader(index: u32) -> Corner {
  let vertex = vertices[index];
  let light = 0.65 + 0.35 * dot(vertex.normal, vec3f(0.36, 0.8, 0.48));
  let position = camera * vec4f(vertex.position, 1);
  return Corner(position, light * vec3f(0.95, 0.7, 0.4));
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4f {
  return vec4f(corner.colour, 1);
}

// The rest stands in for the part of a GPU that reads an index buffer.
// It shades a shared vertex again for each triangle, where a GPU has a cache.
struct Triangle { @builtin(triangle_indices) indices: vec3u }
struct Output {
  @builtin(vertices) vertices: array<Corner, 96>,
  @builtin(primitives) primitives: array<Triangle, 32>,
  @builtin(vertex_count) vertex_count: u32,
  @builtin(primitive_count) primitive_count: u32,
}
var<workgroup> output: Output;

@mesh(output) @workgroup_size(96)
fn assemble(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let first = 96 * group.x;
  let count = min(96, arrayLength(&indices) - first);
  if thread == 0 {
    output.vertex_count = count;
    output.primitive_count = count / 3;
  }
  if thread < count {
    output.vertices[thread] = vertex_shader(indices[first + thread]);
  }
  if thread < count / 3 {
    output.primitives[thread].indices = 3 * thread + vec3u(0, 1, 2);
  }
}

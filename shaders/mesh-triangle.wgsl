// Mesh shader: one triangle
// Three threads each write a vertex, and the first of them joins the three into a triangle.
//! dispatch 1

enable wgpu_mesh_shader;

struct Vertex {
  @builtin(position) position: vec4f,
  @location(0) colour: vec3f,
}

struct Triangle {
  @builtin(triangle_indices) corners: vec3u,
}

// All that one group hands to the rasteriser.
struct Output {
  @builtin(vertex_count) vertex_count: u32,
  @builtin(primitive_count) triangle_count: u32,
  @builtin(vertices) vertices: array<Vertex, 3>,
  @builtin(primitives) triangles: array<Triangle, 1>,
}

var<workgroup> output: Output;

const PLACES = array(vec2f(0, 0.8), vec2f(-0.85, -0.7), vec2f(0.85, -0.7));
const COLOURS = array(vec3f(1, 0.8, 0.1), vec3f(0.1, 0.6, 1), vec3f(1, 0.3, 0.5));

@mesh(output) @workgroup_size(3)
fn build(@builtin(local_invocation_index) thread: u32) {
  output.vertices[thread] = Vertex(vec4(PLACES[thread], 0.5, 1), COLOURS[thread]);
  if thread == 0 {
    output.vertex_count = 3;
    output.triangle_count = 1;
    output.triangles[0].corners = vec3(0, 1, 2);
  }
}

@fragment
fn shade(vertex: Vertex) -> @location(0) vec4f {
  return vec4(vertex.colour, 1);
}

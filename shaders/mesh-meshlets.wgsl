// A model in meshlets
// Each group draws one patch of a knot. Drag to turn it, or drop in a model.

//! model knot 12000
//! meshlets 64 124
//! fill vertices model vertices
//! fill meshlets model meshlets
//! fill meshlet_vertices model meshlet-vertices
//! fill meshlet_triangles model meshlet-triangles
//! set camera camera
//! dispatch launch cover meshlets

enable wgpu_mesh_shader;

struct Vertex { position: vec3f, normal: vec3f }
struct Meshlet {
  centre: vec3f, radius: f32,
  cone_axis: vec3f, cone_cutoff: f32,
  first_vertex: u32, vertex_count: u32,
  first_triangle: u32, triangle_count: u32,
}
@group(0) @binding(0) var<storage> vertices: array<Vertex>;
@group(0) @binding(1) var<storage> meshlets: array<Meshlet>;
@group(0) @binding(2) var<storage> meshlet_vertices: array<u32>;
@group(0) @binding(3) var<storage> meshlet_triangles: array<u32>;
@group(0) @binding(4) var<uniform> camera: mat4x4f;

struct Corner {
  @builtin(position) position: vec4f,
  @location(0) colour: vec3f,
}
struct Triangle { @builtin(triangle_indices) indices: vec3u }
struct Output {
  @builtin(vertices) vertices: array<Corner, 64>,
  @builtin(primitives) primitives: array<Triangle, 124>,
  @builtin(vertex_count) vertex_count: u32,
  @builtin(primitive_count) primitive_count: u32,
}
var<workgroup> output: Output;

struct Payload { first_meshlet: u32 }
var<task_payload> payload: Payload;

// Each task group launches a mesh group for each of 32 meshlets.
@task @payload(payload) @workgroup_size(32)
fn launch(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) thread: u32,
) -> @builtin(mesh_task_size) vec3u {
  let first = 32 * group.x;
  if thread == 0 { payload.first_meshlet = first; }
  return vec3u(min(32, arrayLength(&meshlets) - first), 1, 1);
}

fn shade(number: u32, normal: vec3f) -> vec3f {
  let hue = 0.6 + 0.35 * cos(f32(number) * 2.4 + vec3f(0, 2, 4));
  return hue * (0.65 + 0.35 * dot(normal, vec3f(0.36, 0.8, 0.48)));
}

// A thread makes at most one vertex and one triangle.
@mesh(output) @payload(payload) @workgroup_size(128)
fn draw_meshlet(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let number = payload.first_meshlet + group.x;
  let meshlet = meshlets[number];
  if thread == 0 {
    output.vertex_count = meshlet.vertex_count;
    output.primitive_count = meshlet.triangle_count;
  }
  if thread < meshlet.vertex_count {
    let vertex = vertices[meshlet_vertices[meshlet.first_vertex + thread]];
    let position = camera * vec4f(vertex.position, 1);
    output.vertices[thread] = Corner(position, shade(number, vertex.normal));
  }
  if thread < meshlet.triangle_count {
    let bytes = unpack4xU8(meshlet_triangles[meshlet.first_triangle + thread]);
    output.primitives[thread].indices = bytes.xyz;
  }
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4f {
  return vec4f(corner.colour, 1);
}

// Instances with levels of detail
// Each task group places a ring and picks its level, shown by the colour.

//! model torus 4000
//! meshlets 64 124 levels 4
//! fill vertices model vertices
//! fill meshlets model meshlets
//! fill meshlet_vertices model meshlet-vertices
//! fill meshlet_triangles model meshlet-triangles
//! fill levels model levels
//! camera 25 25 10
//! set camera camera
//! set eye cull-eye
//! set tolerance 0.0042 range 0 0.02
//! dispatch choose_level 5 5

enable wgpu_mesh_shader;

struct Vertex { position: vec3f, normal: vec3f }
struct Meshlet {
  centre: vec3f, radius: f32,
  cone_axis: vec3f, cone_cutoff: f32,
  first_vertex: u32, vertex_count: u32,
  first_triangle: u32, triangle_count: u32,
}
struct Level { first_meshlet: u32, meshlet_count: u32, error: f32 }
struct View { camera: mat4x4f, eye: vec3f, tolerance: f32 }
@group(0) @binding(0) var<storage> vertices: array<Vertex>;
@group(0) @binding(1) var<storage> meshlets: array<Meshlet>;
@group(0) @binding(2) var<storage> meshlet_vertices: array<u32>;
@group(0) @binding(3) var<storage> meshlet_triangles: array<u32>;
@group(0) @binding(4) var<storage> levels: array<Level>;
@group(0) @binding(5) var<uniform> view: View;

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

struct Payload { place: vec3f, level: u32, first_meshlet: u32 }
var<task_payload> payload: Payload;

// Takes the coarsest level whose error looks small from here.
@task @payload(payload) @workgroup_size(1)
fn choose_level(
  @builtin(workgroup_id) group: vec3u,
) -> @builtin(mesh_task_size) vec3u {
  let place = 2.4 * vec3f(f32(group.x) - 2, 0, f32(group.y) - 2);
  let allowed = view.tolerance * distance(place, view.eye);
  var level = 0u;
  for (var next = 1u; next < 4; next++) {
    if levels[next].error <= allowed { level = next; }
  }
  payload = Payload(place, level, levels[level].first_meshlet);
  return vec3u(levels[level].meshlet_count, 1, 1);
}

fn shade(number: u32, normal: vec3f) -> vec3f {
  let hue = 0.6 + 0.35 * cos(f32(number) * 2.4 + vec3f(0, 2, 4));
  return hue * (0.65 + 0.35 * dot(normal, vec3f(0.36, 0.8, 0.48)));
}

@mesh(output) @payload(payload) @workgroup_size(128)
fn draw_meshlet(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let meshlet = meshlets[payload.first_meshlet + group.x];
  if thread == 0 {
    output.vertex_count = meshlet.vertex_count;
    output.primitive_count = meshlet.triangle_count;
  }
  if thread < meshlet.vertex_count {
    let vertex = vertices[meshlet_vertices[meshlet.first_vertex + thread]];
    let position = view.camera * vec4f(vertex.position + payload.place, 1);
    output.vertices[thread] = Corner(position, shade(payload.level, vertex.normal));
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

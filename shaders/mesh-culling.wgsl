// Frustum and cone culling
// A task shader drops unseen meshlets. Freeze culling, then drag to see.

//! model torus 24000
//! fill vertices model vertices
//! fill meshlets model meshlets
//! fill meshlet_vertices model meshlet-vertices
//! fill meshlet_triangles model meshlet-triangles
//! camera 30 35 2
//! set camera camera
//! set planes cull-planes
//! set eye cull-eye
//! set cull_frustum 1 range 0 1
//! set cull_cones 1 range 0 1
//! dispatch cull cover meshlets

enable wgpu_mesh_shader;

struct Vertex { position: vec3f, normal: vec3f }
struct Meshlet {
  centre: vec3f, radius: f32,
  cone_axis: vec3f, cone_cutoff: f32,
  first_vertex: u32, vertex_count: u32,
  first_triangle: u32, triangle_count: u32,
}
struct View {
  camera: mat4x4f,
  planes: array<vec4f, 6>,
  eye: vec3f,
  cull_frustum: u32,
  cull_cones: u32,
}
@group(0) @binding(0) var<storage> vertices: array<Vertex>;
@group(0) @binding(1) var<storage> meshlets: array<Meshlet>;
@group(0) @binding(2) var<storage> meshlet_vertices: array<u32>;
@group(0) @binding(3) var<storage> meshlet_triangles: array<u32>;
@group(0) @binding(4) var<uniform> view: View;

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

struct Payload { meshlets: array<u32, 32> }
var<task_payload> payload: Payload;
var<workgroup> kept: atomic<u32>;

fn is_visible(meshlet: Meshlet) -> bool {
  for (var side = 0; side < 6; side++) {
    let inside = dot(view.planes[side], vec4f(meshlet.centre, 1));
    if view.cull_frustum != 0 && inside < -meshlet.radius { return false; }
  }
  let ray = meshlet.centre - view.eye;
  let limit = meshlet.cone_cutoff * length(ray) + meshlet.radius;
  return view.cull_cones == 0 || dot(ray, meshlet.cone_axis) < limit;
}

// Each thread judges one meshlet, and the group launches those that are left.
@task @payload(payload) @workgroup_size(32)
fn cull(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) thread: u32,
) -> @builtin(mesh_task_size) vec3u {
  // Not every driver zeroes a task shader's workgroup memory.
  if thread == 0 { atomicStore(&kept, 0); }
  workgroupBarrier();
  if id.x < arrayLength(&meshlets) && is_visible(meshlets[id.x]) {
    payload.meshlets[atomicAdd(&kept, 1)] = id.x;
  }
  workgroupBarrier();
  return vec3u(atomicLoad(&kept), 1, 1);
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
  let number = payload.meshlets[group.x];
  let meshlet = meshlets[number];
  if thread == 0 {
    output.vertex_count = meshlet.vertex_count;
    output.primitive_count = meshlet.triangle_count;
  }
  if thread < meshlet.vertex_count {
    let vertex = vertices[meshlet_vertices[meshlet.first_vertex + thread]];
    let position = view.camera * vec4f(vertex.position, 1);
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

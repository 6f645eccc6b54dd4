// A landscape of 96 × 112 meshlets, each 8 × 8 vertices and 98 triangles: 1,053,696 triangles in all.
//! size vertices 688128
//! size meshlets 10752
//! size picture 1024 1024
//! dispatch build cover vertices once
//! dispatch cull cover meshlets

enable wgpu_mesh_shader;

struct Source { position: vec3f, normal: vec3f }
struct Payload { meshlets: array<u32, 32> }
struct Vertex { @builtin(position) position: vec4f, @location(0) normal: vec3f }
struct Triangle { @builtin(triangle_indices) corners: vec3u }
struct Output {
  @builtin(vertex_count) vertex_count: u32,
  @builtin(primitive_count) triangle_count: u32,
  @builtin(vertices) vertices: array<Vertex, 64>,
  @builtin(primitives) triangles: array<Triangle, 98>,
}

@group(0) @binding(0) var<storage, read_write> vertices: array<Source>;
// Each is a centre and a radius.
@group(0) @binding(1) var<storage, read_write> meshlets: array<vec4f>;
@group(0) @binding(2) var<uniform> zoom: f32;

var<task_payload> payload: Payload;
var<workgroup> kept: atomic<u32>;
var<workgroup> output: Output;

@compute @workgroup_size(64)
fn build(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = vec2f(vec2(group.x % 96, group.x / 96));
  let place = (tile + vec2f(vec2(thread % 8, thread / 8)) / 7) / vec2(48, 56) - 1;
  vertices[group.x * 64 + thread] = Source(vec3(place, 0.5), vec3(sin(place * 20), 1));
  if thread == 0 { meshlets[group.x] = vec4((tile + 0.5) / vec2(48, 56) - 1, 0.5, 0.008); }
}

@task @payload(payload) @workgroup_size(32)
fn cull(@builtin(global_invocation_id) id: vec3u) -> @builtin(mesh_task_size) vec3u {
  let bounds = meshlets[id.x];
  if all((abs(bounds.xy) - bounds.w) * zoom < vec2(1)) { payload.meshlets[atomicAdd(&kept, 1)] = id.x; }
  workgroupBarrier();
  return vec3(atomicLoad(&kept), 1, 1);
}

@mesh(output) @payload(payload) @workgroup_size(64)
fn expand(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  if thread == 0 {
    output.vertex_count = 64;
    output.triangle_count = 98;
  }
  let source = vertices[payload.meshlets[group.x] * 64 + thread];
  output.vertices[thread] = Vertex(vec4(source.position.xy * zoom, source.position.z, 1), source.normal);
  if thread < 49 {
    let corner = thread / 7 * 8 + thread % 7;
    output.triangles[2 * thread].corners = corner + vec3(0, 1, 8);
    output.triangles[2 * thread + 1].corners = corner + vec3(1, 9, 8);
  }
}

@fragment
fn shade(vertex: Vertex) -> @location(0) vec4f {
  return vec4(normalize(vertex.normal) * 0.5 + 0.5, 1);
}

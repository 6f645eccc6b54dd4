//! lesson Amplification and mesh groups
//| A **mesh** group is a compute group whose output is geometry. Here each has three threads, one for each corner
//| of a triangle, and its `workgroup_id` says which petal it makes.
//|
//| A **task** group, or amplification group, runs first. It decides how many mesh groups to launch, and hands them
//| a **payload**. That is how a GPU culls, and picks a level of detail, with no help from the CPU. Follow the launch
//| in the [Mesh](#panel=mesh) tab.
//|
//| **Task.** Launch one mesh group for each petal.
//! hint
//| What [the task shader returns](<#code=return vec3>) is a dispatch: group counts along x, y and z.
//! hint
//| `return vec3(petals, 1, 1);`
//! trial set petals 11
//! starter
//! size picture 192 192
//! set petals 6 range 3 24
//! dispatch 1

enable wgpu_mesh_shader;

struct Vertex { @builtin(position) position: vec4f }
struct Triangle { @builtin(triangle_indices) corners: vec3u }
struct Output {
  @builtin(vertex_count) vertex_count: u32,
  @builtin(primitive_count) triangle_count: u32,
  @builtin(vertices) vertices: array<Vertex, 3>,
  @builtin(primitives) triangles: array<Triangle, 1>,
}
struct Payload { turn: f32 }

@group(0) @binding(0) var<uniform> petals: u32;
var<task_payload> payload: Payload;
var<workgroup> output: Output;

@task @payload(payload) @workgroup_size(1)
fn plan() -> @builtin(mesh_task_size) vec3u {
  payload.turn = radians(360) / f32(petals);
  return vec3(1, 1, 1);
}

@mesh(output) @payload(payload) @workgroup_size(3)
fn petal(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) corner: u32,
) {
  let angle = payload.turn * (f32(group.x) + f32(corner) * 0.7);
  let reach = select(0.9, 0.0, corner == 2);
  let place = reach * vec2(cos(angle), sin(angle));
  output.vertices[corner].position = vec4(place, 0.5, 1);
  if corner == 0 {
    output.vertex_count = 3;
    output.triangle_count = 1;
    output.triangles[0].corners = vec3(0, 1, 2);
  }
}
//! solution
//| //! size picture 192 192
//| //! set petals 6 range 3 24
//| //! dispatch 1
//|
//| enable wgpu_mesh_shader;
//|
//| struct Vertex { @builtin(position) position: vec4f }
//| struct Triangle { @builtin(triangle_indices) corners: vec3u }
//| struct Output {
//|   @builtin(vertex_count) vertex_count: u32,
//|   @builtin(primitive_count) triangle_count: u32,
//|   @builtin(vertices) vertices: array<Vertex, 3>,
//|   @builtin(primitives) triangles: array<Triangle, 1>,
//| }
//| struct Payload { turn: f32 }
//|
//| @group(0) @binding(0) var<uniform> petals: u32;
//| var<task_payload> payload: Payload;
//| var<workgroup> output: Output;
//|
//| @task @payload(payload) @workgroup_size(1)
//| fn plan() -> @builtin(mesh_task_size) vec3u {
//|   payload.turn = radians(360) / f32(petals);
//|   return vec3(petals, 1, 1);
//| }
//|
//| @mesh(output) @payload(payload) @workgroup_size(3)
//| fn petal(
//|   @builtin(workgroup_id) group: vec3u,
//|   @builtin(local_invocation_index) corner: u32,
//| ) {
//|   let angle = payload.turn * (f32(group.x) + f32(corner) * 0.7);
//|   let reach = select(0.9, 0.0, corner == 2);
//|   let place = reach * vec2(cos(angle), sin(angle));
//|   output.vertices[corner].position = vec4(place, 0.5, 1);
//|   if corner == 0 {
//|     output.vertex_count = 3;
//|     output.triangle_count = 1;
//|     output.triangles[0].corners = vec3(0, 1, 2);
//|   }
//| }

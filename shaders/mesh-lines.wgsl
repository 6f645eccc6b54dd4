// Mesh shader: lines
// Each group draws one closed curve, with a thread for each point and the line that leaves it.
//! dispatch 24
//! set time time
//! set petals 5 range 2 9

enable wgpu_mesh_shader;

const POINTS = 128u;
const TURN = 6.2831853;

struct Vertex {
  @builtin(position) position: vec4f,
}

struct Line {
  @builtin(line_indices) ends: vec2u,
  @per_primitive @location(0) colour: vec3f,
}

struct Output {
  @builtin(vertex_count) vertex_count: u32,
  @builtin(primitive_count) line_count: u32,
  @builtin(vertices) vertices: array<Vertex, POINTS>,
  @builtin(primitives) lines: array<Line, POINTS>,
}

var<workgroup> output: Output;

@group(0) @binding(0) var<uniform> time: f32;
@group(0) @binding(1) var<uniform> petals: u32;

@mesh(output) @workgroup_size(POINTS)
fn curve(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  if thread == 0 {
    output.vertex_count = POINTS;
    output.line_count = POINTS;
  }
  let ring = f32(group.x + 1) / f32(groups.x);
  let angle = TURN * f32(thread) / f32(POINTS);
  let radius = ring * (0.8 + 0.15 * sin(f32(petals) * angle + 4 * ring - time));
  output.vertices[thread].position = vec4(radius * cos(angle), radius * sin(angle), 0.5, 1);

  let colour = mix(vec3(1, 0.85, 0.3), vec3(0.3, 0.7, 1), ring);
  output.lines[thread] = Line(vec2(thread, (thread + 1) % POINTS), colour);
}

struct Pixel {
  @per_primitive @location(0) colour: vec3f,
}

@fragment
fn shade(pixel: Pixel) -> @location(0) vec4f {
  return vec4(pixel.colour, 1);
}

// Mesh shader: grass
// Each task group looks at one plot of a meadow, and launches more tufts the nearer it is, or none.
//! dispatch 12 12
//! size mesh_groups 600
//! set time time
//! set cull 1 range 0 1

enable wgpu_mesh_shader;

const BLADES = 32u;
const EYE = vec3f(0, 1.3, -0.5);
const ZOOM = 1.6;

struct Plot {
  corner: vec2f,
  blade_width: f32,
}

struct Vertex {
  @builtin(position) position: vec4f,
  @location(0) colour: vec3f,
}

struct Triangle {
  @builtin(triangle_indices) corners: vec3u,
}

struct Tuft {
  @builtin(vertex_count) vertex_count: u32,
  @builtin(primitive_count) triangle_count: u32,
  @builtin(vertices) vertices: array<Vertex, BLADES * 5>,
  @builtin(primitives) triangles: array<Triangle, BLADES * 3>,
}

var<task_payload> plot: Plot;
var<workgroup> tuft: Tuft;

@group(0) @binding(0) var<uniform> time: f32;
@group(0) @binding(1) var<uniform> cull: u32;

// The camera looks along z, with the horizon high in the picture.
fn project(place: vec3f) -> vec4f {
  let seen = place - EYE;
  return vec4(ZOOM * seen.x, ZOOM * seen.y + 0.75 * seen.z, seen.z - 0.1, seen.z);
}

fn random(seed: u32) -> f32 {
  var bits = seed * 747796405 + 2891336453;
  bits = (bits ^ (bits >> 15)) * 2246822519;
  return f32((bits ^ (bits >> 13)) >> 8) / 16777216;
}

@task @payload(plot) @workgroup_size(1)
fn survey(@builtin(workgroup_id) group: vec3u) -> @builtin(mesh_task_size) vec3u {
  let corner = vec2f(group.xy) - vec2(6, 0);
  let side = select(select(1u, 2u, corner.y < 7), 3u, corner.y < 3);
  plot = Plot(corner, 0.05 / f32(side));

  // A blade can lean a little way out of its plot.
  let gap = abs(corner.x + 0.5) - 0.9;
  let is_outside = ZOOM * gap > corner.y + 1.2 - EYE.z;
  return select(vec3(side, side, 1), vec3(0), is_outside && cull != 0);
}

@mesh(tuft) @payload(plot) @workgroup_size(BLADES)
fn grow(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) blade: u32,
) {
  if blade == 0 {
    tuft.vertex_count = BLADES * 5;
    tuft.triangle_count = BLADES * 3;
  }
  let cell = vec2u(plot.corner + 6) * 4 + group.xy;
  let seed = ((cell.y * 128 + cell.x) * BLADES + blade) * 4;
  let root = plot.corner + (vec2f(group.xy) + vec2(random(seed), random(seed + 1))) / vec2f(groups.xy);
  let height = 0.35 + 0.35 * random(seed + 2);
  let lean = 0.3 * random(seed + 3) - 0.15 + 0.15 * sin(1.5 * time + root.x + 0.6 * root.y);
  let tip = mix(vec3(0.45, 0.8, 0.2), vec3(0.85, 0.85, 0.35), random(seed + 3));

  // Two vertices at the root, two half-way up, and one at the tip.
  for (var i = 0u; i < 5; i++) {
    let up = f32(i / 2) / 2;
    let across = (f32(i % 2) * 2 - 1) * (1 - up * up) * plot.blade_width;
    let place = vec3(root.x + across + lean * up * up, height * up, root.y);
    tuft.vertices[blade * 5 + i] = Vertex(project(place), mix(vec3(0.03, 0.18, 0.08), tip, up));
  }
  for (var i = 0u; i < 3; i++) {
    tuft.triangles[blade * 3 + i].corners = blade * 5 + i + vec3(0, 1, 2);
  }
}

@fragment
fn shade(vertex: Vertex) -> @location(0) vec4f {
  return vec4(vertex.colour, 1);
}

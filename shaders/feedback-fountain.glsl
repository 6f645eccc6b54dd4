// A particle fountain by transform feedback
// Each frame's outputs are the next frame's inputs, and the same draw paints the particles.
//! vertices 20000
//! capture separate next_position next_velocity
//! swap position next_position
//! swap velocity next_velocity
//! fill position random 1 range -1 1
//! fill velocity zero
//! set gravity 1.6 range 0 4
//! set spread 0.3 range 0 1
//! set frame frame
#version 300 es

in vec2 position;
in vec2 velocity;
out vec2 next_position;
out vec2 next_velocity;

uniform float gravity;
uniform float spread;
uniform uint frame;

const float STEP = 1.0 / 60.0;

// A number from 0 to 1.
float random(uint seed) {
  seed = (seed ^ (seed >> 16)) * 0x7feb352du;
  seed = (seed ^ (seed >> 15)) * 0x846ca68bu;
  return float(seed >> 8) / 16777216.0;
}

void main() {
  next_velocity = velocity - vec2(0.0, gravity * STEP);
  next_position = position + next_velocity * STEP;
  if (position.y < -1.0) {
    uint seed = 3u * uint(gl_VertexID) + frame * 0x9e3779b9u;
    float sideways = random(seed) - random(seed + 1u);
    next_position = vec2(0.0, -1.0);
    next_velocity = vec2(spread * sideways, 1.7 + 0.75 * random(seed + 2u));
  }
  gl_Position = vec4(next_position, 0.0, 1.0);
  gl_PointSize = 1.5;
}

//! file paint.frag
#version 300 es
precision highp float;

in vec2 next_velocity;
out vec4 colour;

void main() {
  float rise = smoothstep(-2.0, 2.0, next_velocity.y);
  colour = vec4(mix(vec3(0.1, 0.35, 0.9), vec3(0.85, 0.95, 1.0), rise), 1.0);
}

//! file twin.wgsl
@group(0) @binding(0) var<storage, read> position: array<vec2f>;
@group(0) @binding(1) var<storage, read> velocity: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> next_position: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> next_velocity: array<vec2f>;

struct Params { gravity: f32, spread: f32, frame: u32 }
@group(0) @binding(4) var<uniform> params: Params;

const STEP = 1.0 / 60.0;

fn random(seed: u32) -> f32 {
  var bits = (seed ^ (seed >> 16)) * 0x7feb352du;
  bits = (bits ^ (bits >> 15)) * 0x846ca68bu;
  return f32(bits >> 8) / 16777216.0;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= arrayLength(&position) { return; }
  next_velocity[i] = velocity[i] - vec2f(0.0, params.gravity * STEP);
  next_position[i] = position[i] + next_velocity[i] * STEP;
  if position[i].y < -1.0 {
    let seed = 3u * i + params.frame * 0x9e3779b9u;
    let sideways = random(seed) - random(seed + 1u);
    next_position[i] = vec2f(0.0, -1.0);
    next_velocity[i] = vec2f(params.spread * sideways, 1.7 + 0.75 * random(seed + 2u));
  }
}

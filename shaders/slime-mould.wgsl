// Slime mould
// Agents follow the scent that the others leave, and a network of veins grows.

//! size agents 12288
//! fill agents.position random 1 range 0 256
//! fill agents.heading random 2 range 0 6.283
//! size scent 256 256
//! size next_scent 256 256
//! size visits 256 256
//! size image 256 256
//! set reach 9 range 1 30
//! set turn 0.45 range 0 1.5
//! set keep 0.9 range 0.5 0.99
//! dispatch walk cover agents
//! dispatch spread cover image
//! swap scent next_scent

struct Agent { position: vec2f, heading: f32 }
struct Habits { reach: f32, turn: f32, keep: f32 }

@group(0) @binding(0)
var<storage, read_write> agents: array<Agent>;
@group(0) @binding(1) var<storage> scent: array<f32>;
@group(0) @binding(2)
var<storage, read_write> next_scent: array<f32>;
@group(0) @binding(3)
var<storage, read_write> visits: array<atomic<u32>>;
@group(0) @binding(4) var<uniform> habits: Habits;
@group(0) @binding(5)
var image: texture_storage_2d<rgba8unorm, write>;

// A power of two, so that a mask wraps positions round.
const WORLD = 256;

fn cell_at(place: vec2i) -> i32 {
  let wrapped = place & vec2i(WORLD - 1);
  return wrapped.y * WORLD + wrapped.x;
}

fn direction(angle: f32) -> vec2f {
  return vec2f(cos(angle), sin(angle));
}

fn sniff(agent: Agent, angle: f32) -> f32 {
  let nose = agent.position
    + habits.reach * direction(agent.heading + angle);
  return scent[cell_at(vec2i(floor(nose)))];
}

// One thread for each agent.
@compute @workgroup_size(64)
fn walk(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&agents)) { return; }
  var agent = agents[id.x];
  let left = sniff(agent, -0.5);
  let right = sniff(agent, 0.5);
  if (max(left, right) > sniff(agent, 0)) {
    agent.heading +=
      select(-habits.turn, habits.turn, right > left);
  }
  agent.position += direction(agent.heading) + WORLD;
  agent.position %= WORLD;
  agents[id.x] = agent;
  // Many agents may land on one cell. A plain += would
  // lose some.
  atomicAdd(&visits[cell_at(vec2i(agent.position))], 1);
}

// One thread for each cell: the scent blurs, fades and
// is topped up.
@compute @workgroup_size(8, 8)
fn spread(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= vec2u(WORLD))) { return; }
  let place = vec2i(id.xy);
  let around = scent[cell_at(place + vec2i(1, 0))]
    + scent[cell_at(place - vec2i(1, 0))]
    + scent[cell_at(place + vec2i(0, 1))]
    + scent[cell_at(place - vec2i(0, 1))];
  let cell = cell_at(place);
  let fresh = f32(atomicExchange(&visits[cell], 0));
  let blurred = scent[cell] / 2 + around / 8;
  let amount = blurred * habits.keep + fresh;
  next_scent[cell] = amount;

  let glow = 1 - exp(-amount * vec3f(0.16, 0.1, 0.03));
  let colour = glow + vec3f(0.02, 0.03, 0.08);
  textureStore(image, id.xy, vec4f(colour, 1));
}

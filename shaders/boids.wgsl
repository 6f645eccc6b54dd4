// Boids
// Each thread steers one bird by its neighbours, and flocks form by themselves.

//! size flock 384
//! size moved 384
//! fill flock.position random 1 range 0 256
//! fill flock.velocity random 2 range -1 1
//! size trails 256 256
//! size image 256 256
//! set separation 1.5 range 0 4
//! set alignment 0.06 range 0 0.3
//! set cohesion 0.012 range 0 0.05
//! dispatch fly cover flock
//! dispatch draw cover image
//! swap flock moved

struct Boid { position: vec2f, velocity: vec2f }
struct Rules {
  separation: f32,
  alignment: f32,
  cohesion: f32,
}

@group(0) @binding(0) var<storage> flock: array<Boid>;
@group(0) @binding(1)
var<storage, read_write> moved: array<Boid>;
@group(0) @binding(2) var<uniform> rules: Rules;
// Brightness × 256 + hue, for each texel.
@group(0) @binding(3)
var<storage, read_write> trails: array<atomic<u32>>;
@group(0) @binding(4)
var image: texture_storage_2d<rgba8unorm, write>;

const WORLD = 256;
const SIGHT = 22;
const TAU = 6.2831853;

@compute @workgroup_size(64)
fn fly(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&flock)) { return; }
  let own = flock[id.x];

  var steering = vec2f(0);
  var weights = 0.0;
  for (var i = 0u; i < arrayLength(&flock); i++) {
    let other = flock[i];
    // The world wraps round, so take the shorter way.
    var offset = other.position - own.position;
    offset -= WORLD * round(offset / WORLD);
    // Nearer birds count for more, and those out of
    // sight for nothing.
    let weight = max(0, 1 - length(offset) / SIGHT);
    let away = -offset / (dot(offset, offset) + 1);
    let along = other.velocity - own.velocity;
    steering += weight * (rules.separation * away
      + rules.alignment * along
      + rules.cohesion * offset);
    weights += weight;
  }

  let velocity =
    normalize(own.velocity + steering / weights);
  let position =
    (own.position + velocity + WORLD) % WORLD;
  moved[id.x] = Boid(position, velocity);

  // Two birds may be over one texel, so this store is
  // atomic.
  let heading = atan2(velocity.y, velocity.x) / TAU;
  let hue = u32(fract(heading) * 255);
  let texel = vec2u(position) % WORLD;
  let cell = texel.y * WORLD + texel.x;
  atomicMax(&trails[cell], 16 * 256 + hue);
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= vec2u(WORLD))) { return; }
  let cell = id.y * WORLD + id.x;
  let trail = atomicLoad(&trails[cell]);
  atomicStore(&trails[cell], max(trail, 256) - 256);

  let hue = f32(trail % 256) / 256;
  let tint =
    0.7 + 0.3 * cos(TAU * (hue + vec3f(0, 0.33, 0.67)));
  let colour = mix(vec3f(0.03, 0.04, 0.1), tint,
    f32(trail / 256) / 16);
  textureStore(image, id.xy, vec4f(colour, 1));
}

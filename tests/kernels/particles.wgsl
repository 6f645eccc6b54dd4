// One step of 65536 particles that 16 attractors pull, and that bounce in a box and are born again.
//! dispatch 1024 1 1
//! size particles 65536
//! size attractors 16
//! fill particles random 1
//! fill attractors random 2
struct Particle {
  position: vec3f,
  life: f32,
  velocity: vec3f,
  mass: f32,
}
@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(1) var<storage, read> attractors: array<vec4f>;

const STEP = 0.02;

fn random(state: ptr<function, u32>) -> f32 {
  *state = *state * 747796405u + 2891336453u;
  let word = ((*state >> ((*state >> 28u) + 4u)) ^ *state) * 277803737u;
  return f32((word >> 22u) ^ word) / 4294967296.0;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&particles)) { return; }
  var p = particles[id.x];
  var force = vec3f(0.0, -0.5, 0.0);
  for (var i = 0u; i < arrayLength(&attractors); i++) {
    let towards = attractors[i].xyz - p.position;
    let inverse = inverseSqrt(dot(towards, towards) + 0.05);
    force += towards * (attractors[i].w * inverse * inverse * inverse);
  }
  p.velocity = 0.99 * p.velocity + force * STEP / (p.mass + 0.5);
  p.position += p.velocity * STEP;
  let outside = (p.position < vec3f(0.0)) | (p.position > vec3f(1.0));
  p.velocity = select(p.velocity, -0.8 * p.velocity, outside);
  p.position = saturate(p.position);
  p.life -= STEP;
  if (p.life <= 0.0) {
    var state = id.x;
    p.position = vec3f(random(&state), random(&state), random(&state));
    p.velocity = vec3f(0.0);
    p.life = 0.5 + random(&state);
  }
  particles[id.x] = p;
}

// Particles that swirl round the origin.
struct Particle { position: vec3f, velocity: vec3f }
@group(0) @binding(0) var<storage> now: array<Particle>;
@group(0) @binding(1) var<storage, read_write> next: array<Particle>;
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let particle = now[id.x];
  let wind = sin(particle.position.yzx * 3 + f32(id.x % 1024) / 163);
  let velocity = particle.velocity * 0.98 + (wind - particle.position) * 0.01;
  next[id.x] = Particle(particle.position + velocity, velocity);
}

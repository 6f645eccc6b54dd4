//! lesson Buffers and layout
//| A buffer is only bytes, and the host must agree with the shader on where each field lies. Open the layout in
//| the [Data](#panel=data) tab.
//|
//| In WGSL a `vec3f` starts on a multiple of 16 bytes, so this struct has gaps and takes 48. Unity packs it into 32.
//|
//| **Task.** Each thread owns one particle. Move it by its velocity times `dt`, and add `dt` to its age.
//! hint
//| Change the copy in `particle`. The last line stores it.
//! hint
//| `particle.position += particle.velocity * dt;`, and likewise for the age.
//! trial size particles 192; fill particles random 5; set dt 0.1
//! starter
//! size particles 64
//! fill particles random 1
//! set dt 0.5
//! dispatch cover particles

struct Particle {
  mass: f32,
  position: vec3f,
  velocity: vec3f,
  age: f32,
}

@group(0) @binding(0)
var<storage, read_write> particles: array<Particle>;
@group(0) @binding(1) var<uniform> dt: f32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var particle = particles[id.x];
  // Move it, and age it.
  particles[id.x] = particle;
}
//! solution
//| //! size particles 64
//| //! fill particles random 1
//| //! set dt 0.5
//| //! dispatch cover particles
//|
//| struct Particle {
//|   mass: f32,
//|   position: vec3f,
//|   velocity: vec3f,
//|   age: f32,
//| }
//|
//| @group(0) @binding(0)
//| var<storage, read_write> particles: array<Particle>;
//| @group(0) @binding(1) var<uniform> dt: f32;
//|
//| @compute @workgroup_size(64)
//| fn main(@builtin(global_invocation_id) id: vec3u) {
//|   var particle = particles[id.x];
//|   particle.position += particle.velocity * dt;
//|   particle.age += dt;
//|   particles[id.x] = particle;
//| }
//! starter
//| //! size particles 64
//| //! fill particles random 1
//| //! set dt 0.5
//| //! dispatch cover particles
//|
//| #pragma kernel Main
//|
//| struct Particle
//| {
//|     float mass;
//|     float3 position;
//|     float3 velocity;
//|     float age;
//| };
//|
//| RWStructuredBuffer<Particle> particles;
//| float dt;
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     Particle particle = particles[id.x];
//|     // Move it, and age it.
//|     particles[id.x] = particle;
//| }
//! solution
//| //! size particles 64
//| //! fill particles random 1
//| //! set dt 0.5
//| //! dispatch cover particles
//|
//| #pragma kernel Main
//|
//| struct Particle
//| {
//|     float mass;
//|     float3 position;
//|     float3 velocity;
//|     float age;
//| };
//|
//| RWStructuredBuffer<Particle> particles;
//| float dt;
//|
//| [numthreads(64, 1, 1)]
//| void Main(uint3 id : SV_DispatchThreadID)
//| {
//|     Particle particle = particles[id.x];
//|     particle.position += particle.velocity * dt;
//|     particle.age += dt;
//|     particles[id.x] = particle;
//| }

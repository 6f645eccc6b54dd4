// Two outputs, captured both ways
// Switch the capture between interleaved and separate, and see the same values move to other bytes.
//! vertices 64
//! capture interleaved square powers
//! fill n index
#version 300 es

in int n;
flat out int square;
out vec3 powers;

void main() {
  square = n * n;
  float x = float(n) / 8.0;
  powers = vec3(x, x * x, x * x * x);
}

//! file twin.wgsl
// A captured vec3 takes 12 bytes, but the elements of this array are 16 apart.
@group(0) @binding(0) var<storage, read> n: array<i32>;
@group(0) @binding(1) var<storage, read_write> square: array<i32>;
@group(0) @binding(2) var<storage, read_write> powers: array<vec3f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= arrayLength(&n) { return; }
  square[i] = n[i] * n[i];
  let x = f32(n[i]) / 8.0;
  powers[i] = vec3f(x, x * x, x * x * x);
}

// Square roots by transform feedback
// The least it takes to compute with a vertex shader: one number in, one number out.
//! vertices 256
//! fill value index
#version 300 es

in float value;
out float root;

// Each vertex is a thread. Nothing is drawn: `root` is captured into a buffer.
void main() {
  root = sqrt(value);
}

//! file twin.wgsl
@group(0) @binding(0) var<storage, read> value: array<f32>;
@group(0) @binding(1) var<storage, read_write> root: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&root) { return; }
  root[id.x] = sqrt(value[id.x]);
}

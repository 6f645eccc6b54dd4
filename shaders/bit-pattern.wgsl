// Bit pattern
// Each thread colours the texel at its own ID.

//! size image 256 256
//! dispatch 32 32 1

@group(0) @binding(0)
var image: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8, 1)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let red = f32(id.x & id.y);
  let green = f32(id.x & 15) / 15;
  let blue = f32(id.y & 15) / 15;
  textureStore(image, id.xy, vec4f(red, green, blue, 1));
}

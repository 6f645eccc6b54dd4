// The first screen's picture, with no loop.
@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  textureStore(image, id.xy, vec4f(f32(id.x & id.y), vec2f(id.xy & vec2u(15)) / 15, 1));
}

// The Mandelbrot set. Its tight `while` loop has no provable bound, so it gets a guard.
@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let c = vec2f(id.xy) / vec2f(textureDimensions(image)) * 3 - vec2f(2, 1.5);
  var z = c;
  var turns = 0u;
  while (dot(z, z) < 4 && turns < 500) {
    z = vec2f(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    turns++;
  }
  textureStore(image, id.xy, vec4f(vec3f(sqrt(f32(turns) / 500)), 1));
}

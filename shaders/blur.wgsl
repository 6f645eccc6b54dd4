// Blur
// Each thread averages the 7 × 7 texels around its own, reading them all itself.

//! size photo 256 256
//! fill photo image landscape
//! size image 256 256
//! dispatch cover image

@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1)
var image: texture_storage_2d<rgba8unorm, write>;

const RADIUS = 3;
const WIDTH = 2 * RADIUS + 1;

// The result goes to a second texture. Blurring in
// place would be a race: a neighbour might be blurred
// already, or not yet.
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= textureDimensions(image))) {
    return;
  }
  let last = vec2i(textureDimensions(photo)) - 1;

  var sum = vec4f(0);
  for (var y = -RADIUS; y <= RADIUS; y++) {
    for (var x = -RADIUS; x <= RADIUS; x++) {
      // Signed numbers, because 0u - 1u is four
      // billion.
      let near = vec2i(id.xy) + vec2i(x, y);
      sum += textureLoad(photo,
        clamp(near, vec2i(0), last), 0);
    }
  }
  textureStore(image, id.xy, sum / (WIDTH * WIDTH));
}

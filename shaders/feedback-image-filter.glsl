// An image filter in a vertex shader
// One vertex for each pixel finds the edges in a texture, and the captured buffer is the picture.
//! size colour 256 256
//! fill source image landscape
//! set resolution resolution
//! set strength 2 range 0 8
#version 300 es

uniform highp sampler2D source;
uniform ivec2 resolution;
uniform float strength;
out vec3 colour;

vec3 texel(ivec2 at) {
  return texelFetch(source, clamp(at, ivec2(0), textureSize(source, 0) - 1), 0).rgb;
}

void main() {
  // There are no attributes: the vertex's ID says which pixel it is.
  ivec2 pixel = ivec2(gl_VertexID % resolution.x, gl_VertexID / resolution.x);
  ivec2 at = pixel * textureSize(source, 0) / resolution;
  vec3 across = vec3(0.0), down = vec3(0.0);
  for (int i = -1; i <= 1; i++) {
    float weight = i == 0 ? 2.0 : 1.0;
    across += weight * (texel(at + ivec2(1, i)) - texel(at + ivec2(-1, i)));
    down += weight * (texel(at + ivec2(i, 1)) - texel(at + ivec2(i, -1)));
  }
  float edge = min(strength * (length(across) + length(down)), 1.0);
  colour = mix(0.4 * texel(at), vec3(1.0), edge);
}

//! file twin.wgsl
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> colour: array<vec3f>;

struct Params { resolution: vec2i, strength: f32 }
@group(0) @binding(2) var<uniform> params: Params;

fn texel(at: vec2i) -> vec3f {
  return textureLoad(source, clamp(at, vec2i(0), vec2i(textureDimensions(source)) - 1), 0).rgb;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = vec2i(id.xy);
  if any(pixel >= params.resolution) { return; }
  let at = pixel * vec2i(textureDimensions(source)) / params.resolution;
  var across = vec3f(0);
  var down = vec3f(0);
  for (var i = -1; i <= 1; i++) {
    let weight = select(1.0, 2.0, i == 0);
    across += weight * (texel(at + vec2i(1, i)) - texel(at + vec2i(-1, i)));
    down += weight * (texel(at + vec2i(i, 1)) - texel(at + vec2i(i, -1)));
  }
  let edge = min(params.strength * (length(across) + length(down)), 1.0);
  colour[pixel.y * params.resolution.x + pixel.x] = mix(0.4 * texel(at), vec3f(1), edge);
}

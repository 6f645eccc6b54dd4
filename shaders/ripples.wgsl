// Mouse, time and sliders
// Ripples from the middle cross ripples from the mouse, with uniforms for you to change.

//! size image 256 256
//! set time time
//! set mouse mouse
//! set wavelength 22 range 4 80
//! set speed 1 range -4 4
//! set colour 0.2 0.65 1
//! dispatch cover image

// A uniform is the same for every thread. The `set`
// lines above give each field a value, and its control
// edits that line.
struct Controls {
  mouse: vec2f,
  time: f32,
  wavelength: f32,
  colour: vec3f,
  speed: f32,
}

@group(0) @binding(0)
var image: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var<uniform> controls: Controls;

fn ripple(point: vec2f, source: vec2f) -> f32 {
  let crests =
    distance(point, source) / controls.wavelength;
  let travelled = controls.time * controls.speed;
  return sin(6.2831853 * (crests - travelled));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let extent = textureDimensions(image);
  if (any(id.xy >= extent)) { return; }
  let point = vec2f(id.xy);
  let both = ripple(point, vec2f(extent) / 2)
    + ripple(point, controls.mouse);
  let height = 0.5 + both / 4;
  let foam = smoothstep(0.8, 1.1, height);
  textureStore(image, id.xy,
    vec4f(controls.colour * height + foam, 1));
}

// Path tracer
// Each thread follows one random ray of light a frame, and the noise averages away.

//! size image 192 192
//! size light 192 192
//! set frame frame
//! dispatch cover image

@group(0) @binding(0)
var image: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1)
var<storage, read_write> light: array<vec3f>;
@group(0) @binding(2) var<uniform> frame: u32;

struct Ball {
  centre: vec3f,
  radius: f32,
  colour: vec3f,
  roughness: f32,
}

const RED = vec3f(0.9, 0.3, 0.15);
const BLUE = vec3f(0.15, 0.45, 0.9);
const BALLS = array(
  Ball(vec3f(0, -100, 0), 100, vec3f(0.4), 1),
  Ball(vec3f(-0.8, 0.5, 0), 0.5, RED, 1),
  Ball(vec3f(0.45, 0.75, 0.6), 0.75, vec3f(0.9), 0),
  Ball(vec3f(0.55, 0.27, -0.8), 0.27, BLUE, 1),
);

// Every thread has its own copy of a private variable.
var<private> seed: u32;

fn random() -> f32 {
  seed = seed * 747796405 + 2891336453;
  let mixed = (seed ^ (seed >> 15)) * 2246822519;
  return f32((mixed ^ (mixed >> 13)) >> 8) / 16777216;
}

fn random_direction() -> vec3f {
  let height = 2 * random() - 1;
  let angle = 6.2831853 * random();
  let around = vec2f(cos(angle), sin(angle));
  let radius = sqrt(1 - height * height);
  return vec3f(radius * around, height);
}

fn sky(ray: vec3f) -> vec3f {
  let sun = smoothstep(0.85, 0.95,
    dot(ray, vec3f(-0.64, 0.6, -0.48)));
  let air = mix(vec3f(0.9, 0.75, 0.6),
    vec3f(0.15, 0.3, 0.7), saturate(ray.y * 3));
  return air + sun * vec3f(7, 6, 4.5);
}

// Rays of one wave bounce different numbers of times,
// and those that finish early wait for the rest.
fn trace(eye: vec3f, first_ray: vec3f) -> vec3f {
  var origin = eye;
  var ray = first_ray;
  var tint = vec3f(1);
  for (var bounce = 0; bounce < 5; bounce++) {
    var nearest = 1000.0;
    var hit = -1;
    for (var index = 0; index < 4; index++) {
      let offset = BALLS[index].centre - origin;
      let along = dot(offset, ray);
      let radius = BALLS[index].radius;
      let inside = radius * radius + along * along
        - dot(offset, offset);
      let travel = along - sqrt(max(inside, 0));
      let is_ahead = inside > 0 && travel > 0.001;
      if (is_ahead && travel < nearest) {
        nearest = travel;
        hit = index;
      }
    }
    if (hit < 0) { return tint * sky(ray); }

    let ball = BALLS[hit];
    origin += nearest * ray;
    let normal = normalize(origin - ball.centre);
    let scattered = normal + 0.999 * random_direction();
    let mirrored = reflect(ray, normal);
    ray = mix(mirrored, scattered, ball.roughness);
    ray = normalize(ray);
    tint *= ball.colour;
  }
  return vec3f(0);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let extent = textureDimensions(image);
  if (any(id.xy >= extent)) { return; }
  let cell = id.y * extent.x + id.x;
  seed = (cell * 2654435761) ^ (frame * 3266489917);

  let spot = vec2f(id.xy) + vec2f(random(), random());
  let point = spot / vec2f(extent) - 0.5;
  let ray = normalize(vec3f(point.x, -point.y, 1.2));
  let arrived = trace(vec3f(0, 0.8, -3.4), ray);

  // A running mean that slowly forgets, so that edits
  // show.
  let share = 1 / f32(min(frame + 1, 128));
  let mean = mix(light[cell], arrived, share);
  light[cell] = mean;
  textureStore(image, id.xy, vec4f(sqrt(mean), 1));
}

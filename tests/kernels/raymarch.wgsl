// 256x256 ray march of a few blended shapes over a floor, with a soft shadow and fog.
//! dispatch 32 32 1
//! size dst 65536
@group(0) @binding(0) var<storage, read_write> dst: array<vec4f>;

fn rounded_box(p: vec3f, half: vec3f, radius: f32) -> f32 {
  let q = abs(p) - half;
  return length(max(q, vec3f(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0) - radius;
}

fn torus(p: vec3f, major: f32, minor: f32) -> f32 {
  return length(vec2f(length(p.xz) - major, p.y)) - minor;
}

fn blend(a: f32, b: f32, width: f32) -> f32 {
  let h = clamp(0.5 + 0.5 * (b - a) / width, 0.0, 1.0);
  return mix(b, a, h) - width * h * (1.0 - h);
}

fn scene(p: vec3f) -> f32 {
  let ball = length(p - vec3f(-0.7, 0.1, 0.0)) - 0.6;
  let cube = rounded_box(p - vec3f(0.6, -0.1, 0.2), vec3f(0.35), 0.08);
  let ring = torus(p - vec3f(0.0, -0.35, -0.6), 0.7, 0.12);
  let floor = p.y + 0.6 + 0.03 * sin(4.0 * p.x) * sin(4.0 * p.z);
  return min(blend(blend(ball, cube, 0.4), ring, 0.2), floor);
}

fn normal(p: vec3f) -> vec3f {
  let e = vec2f(0.002, 0.0);
  return normalize(vec3f(
    scene(p + e.xyy) - scene(p - e.xyy),
    scene(p + e.yxy) - scene(p - e.yxy),
    scene(p + e.yyx) - scene(p - e.yyx)));
}

fn shadow(origin: vec3f, direction: vec3f) -> f32 {
  var light = 1.0;
  var t = 0.03;
  for (var i = 0; i < 24; i++) {
    let d = scene(origin + t * direction);
    if (d < 0.001) { return 0.0; }
    light = min(light, 8.0 * d / t);
    t += d;
    if (t > 4.0) { break; }
  }
  return light;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let uv = (vec2f(id.xy) + 0.5) / 128.0 - 1.0;
  let origin = vec3f(0.0, 0.6, -3.0);
  let direction = normalize(vec3f(uv.x, -uv.y - 0.3, 1.6));
  var t = 0.0;
  var hit = false;
  for (var i = 0; i < 96 && t < 12.0; i++) {
    let d = scene(origin + t * direction);
    if (d < 0.001) {
      hit = true;
      break;
    }
    t += d;
  }
  var colour = vec3f(0.55, 0.7, 0.95) - 0.4 * direction.y;
  if (hit) {
    let p = origin + t * direction;
    let n = normal(p);
    let sun = normalize(vec3f(0.6, 0.8, -0.4));
    let diffuse = max(dot(n, sun), 0.0) * shadow(p, sun);
    let shine = pow(max(dot(reflect(direction, n), sun), 0.0), 24.0);
    let lit = vec3f(0.9, 0.6, 0.4) * (0.15 + diffuse) + shine * diffuse;
    colour = mix(colour, lit, exp(-0.02 * t * t));
  }
  dst[id.y * 256u + id.x] = vec4f(pow(colour, vec3f(0.4545)), 1.0);
}

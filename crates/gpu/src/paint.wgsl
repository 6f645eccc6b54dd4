// Mirrors `View::picture`. The code before this declares `source`, at binding 2, and `cell`.

struct Look {
  origin: vec2u,
  size: vec2u,
  extent: vec2u,
  step: u32,
  layer: u32,
  // The grid of cells from which an automatic range is taken.
  survey_origin: vec2u,
  survey_size: vec2u,
  survey_step: u32,
  // How many cells there are in all, and for a buffer where they lie.
  cells: u32,
  first_byte: u32,
  stride: u32,
  scalar_offsets: vec4u,
  scalar_kinds: vec4u,
  // The channels that are shown as red, green and blue.
  shown: vec3u,
  channels: u32,
  range: vec2f,
  is_automatic: u32,
  is_linear: u32,
  has_alpha: u32,
  premultiplies: u32,
}

@group(0) @binding(0) var<uniform> look: Look;
// The bits of the greatest magnitude below zero, and above it.
@group(0) @binding(1) var<storage, read_write> found: array<atomic<u32>, 2>;
@group(0) @binding(3) var<storage> extremes: vec2f;

const INFINITY = 0x7f800000u;

fn flat_index(at: vec2u) -> u32 {
  return (look.layer * look.extent.y + at.y) * look.extent.x + at.x;
}

fn exists(at: vec2u) -> bool {
  return all(at < look.extent) && flat_index(at) < look.cells;
}

fn values(at: vec2u) -> vec4f {
  let texel = select(vec4f(0, 0, 0, 1), cell(at), vec4u(0, 1, 2, 3) < vec4(look.channels));
  return vec4(texel[look.shown.x], texel[look.shown.y], texel[look.shown.z], texel.w);
}

fn magnitudes(value: vec4f) -> vec4u {
  return bitcast<vec4u>(value) & vec4(0x7fffffffu);
}

@compute @workgroup_size(64)
fn survey(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  var most = vec2u();
  for (var index = id.x; index < look.survey_size.x * look.survey_size.y; index += groups.x * 64) {
    let at = look.survey_origin + vec2(index % look.survey_size.x, index / look.survey_size.x) * look.survey_step;
    if exists(at) {
      let value = values(at);
      let size = select(vec4u(), magnitudes(value), magnitudes(value) < vec4(INFINITY));
      for (var channel = 0; channel < 3; channel++) {
        most = max(most, select(vec2(0, size[channel]), vec2(size[channel], 0), value[channel] < 0));
      }
    }
  }
  atomicMax(&found[0], most.x);
  atomicMax(&found[1], most.y);
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4(vec2f(vec2(index & 1, index >> 1)) * 4 - 1, 0, 1);
}

@fragment
fn pixel(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let at = look.origin + vec2u(position.xy) * look.step;
  if !exists(at) {
    return vec4f();
  }
  var range = look.range;
  if look.is_automatic != 0 {
    range = vec2(-extremes.x, select(1.0, extremes.y, any(extremes > vec2f())));
  }
  let value = values(at);
  var level = saturate((value.rgb - range.x) / (range.y - range.x));
  if look.is_linear != 0 {
    level = select(1.055 * pow(level, vec3(1 / 2.4)) - 0.055, level * 12.92, level <= vec3(0.0031308));
  }
  let is_nan = magnitudes(value) > vec4(INFINITY);
  let colour = floor(select(vec4(level, saturate(value.a)), vec4f(), is_nan) * 255 + 0.5) / 255;
  let alpha = select(1.0, colour.a, look.has_alpha != 0);
  return vec4(colour.rgb * select(1.0, alpha, look.premultiplies != 0), alpha);
}

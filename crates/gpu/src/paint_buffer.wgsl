@group(0) @binding(2) var<storage> source: array<u32>;

fn cell(at: vec2u) -> vec4f {
  var scalars = vec4f();
  for (var channel = 0u; channel < look.channels; channel++) {
    let byte = look.first_byte + flat_index(at) * look.stride + look.scalar_offsets[channel];
    let word = source[byte / 4];
    let readings = vec4(f32(word), f32(bitcast<i32>(word)), bitcast<f32>(word), unpack2x16float(word)[byte / 2 % 2]);
    scalars[channel] = readings[look.scalar_kinds[channel]];
  }
  return scalars;
}

// Fireflies, for compute.toys
// A shader in the compute.toys dialect declares no bindings, and runs here as pasted.

//! size screen 256 256
//! set custom.trail 0.96 range 0 0.99

#define FLIES 12
#storage flies array<float2, FLIES>
#workgroup_count fly 1 1 1

// `time`, `mouse`, `custom`, `screen` and the pass
// layers are given.
@compute @workgroup_size(FLIES)
fn fly(@builtin(global_invocation_id) id: uint3) {
  let number = float(id.x);
  let speeds = float2(1.1, 1.7) + 0.13 * number;
  let angles = time.elapsed * speeds + number;
  let extent = float2(SCREEN_WIDTH, SCREEN_HEIGHT);
  flies[id.x] = extent * (0.5 + 0.42 * sin(angles));
  if (id.x == 0 && mouse.click > 0) {
    flies[0] = float2(mouse.pos);
  }
}

// With no `#workgroup_count`, an entry point covers the
// screen.
@compute @workgroup_size(16, 16)
fn main_image(
  @builtin(global_invocation_id) id: uint3,
) {
  if (id.x >= SCREEN_WIDTH || id.y >= SCREEN_HEIGHT) {
    return;
  }

  // A pass layer holds what the last frame stored in
  // it.
  var light =
    passLoad(0, int2(id.xy), 0).rgb * custom.trail;
  for (var index = 0; index < FLIES; index++) {
    let offset = float2(id.xy) - flies[index];
    let tint =
      0.55 + 0.45 * cos(float(index) + float3(0, 2, 4));
    light +=
      tint * 4 / pow(3 + dot(offset, offset) / 3, 2);
  }
  passStore(0, int2(id.xy), float4(light, 1));
  textureStore(screen, id.xy, float4(light, 1));
}

// Work that both Threadlens and a hand-written page can be given.

import { source } from "../../support/index.ts";

export interface Resource {
  name: string;
  /** The length of an array, or the side of a square `rgba8unorm` texture. */
  size: number;
  /** Bytes for each element. A texture has none. */
  stride?: number;
  /** Each `u32` starts as its own index. */
  isIndexed?: boolean;
}

export interface Workload {
  /** Its entry point is `main`. */
  code: string;
  /** In the order of their bindings. */
  resources: Resource[];
  groups: [number, number, number];
  /** Dispatches in each frame. */
  passes: number;
  /** The first two resources change places after each dispatch. */
  swaps?: boolean;
}

/** A file under `tests/`, without its settings. */
export function kernel(path: string): string {
  return source(`tests/${path}.wgsl`).replaceAll(/^\/\/!.*\n/gm, "");
}

export function sketchOf({ code, resources, groups, passes, swaps }: Workload): string {
  const sizes = resources.map(({ name, size, stride }) => `size ${name} ${size}${stride ? "" : ` ${size}`}`);
  const fills = resources.filter(({ isIndexed }) => isIndexed).map(({ name }) => `fill ${name} index`);
  const swap = swaps ? ` swap ${resources[0]!.name} ${resources[1]!.name}` : "";
  const settings = [...sizes, ...fills, `dispatch ${groups.join(" ")} repeat ${passes}${swap}`];
  return `${settings.map((setting) => `//! ${setting}\n`).join("")}${code}`;
}

/** A loop-free shader of about this many lines, all of them used, that paints `image`. */
export function longShader(lines: number): string {
  const steps = Array.from({ length: Math.round((lines - 8) / 7) }, (_, index) => index);
  const functions = steps.map(
    (step) => `fn step_${step}(point: vec2f) -> vec2f {
  let turned = vec2f(point.y * ${1 + step / 64}, -point.x);
  let size = max(dot(turned, turned), ${1 + step / 32});
  return mix(point, turned / size, SEED);
}
`,
  );
  return `const SEED = 0.5;
@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
${functions.join("\n")}
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var point = vec2f(id.xy) / 64;
${steps.map((step) => `  point = step_${step}(point);\n`).join("")}  textureStore(image, id.xy, vec4f(fract(point), SEED, 1));
}
`;
}

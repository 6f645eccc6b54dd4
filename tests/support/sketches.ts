// Small sketches that many tests start from.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Rgb } from "./pixels.ts";
import { REPOSITORY } from "./server.ts";

export const RED: Rgb = [255, 0, 0];
export const GREEN: Rgb = [0, 255, 0];
export const BLUE: Rgb = [0, 0, 255];

/** A file of the repository, such as `tests/cases/missing_guard.wgsl`. */
export function source(path: string): string {
  return readFileSync(join(REPOSITORY, path), "utf8");
}

/** A sketch in which each thread gives its texel `colour`, an expression that may use `id`. */
export function painting(colour: string, { settings = "//! size image 32 32", before = "", format = "rgba8unorm" } = {}): string {
  return `${settings}
@group(0) @binding(0) var image: texture_storage_2d<${format}, write>;
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  ${before}
  textureStore(image, id.xy, ${colour});
}
`;
}

/** The first screen's pixel. */
export function bitPattern(x: number, y: number): Rgb {
  return [x & y ? 255 : 0, (x & 15) * 17, (y & 15) * 17];
}

// Starts Chromium as each kind of visitor has it.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "@playwright/test";

/** A name for loopback that the browser does not trust, as it would not trust a teacher's laptop. */
export const CLASSROOM_HOST = "classroom.test";

const COMMON = `--disable-background-networking --disable-component-update --disable-sync --no-first-run
  --disable-quic --no-proxy-server`;

const GRAPHICS = {
  /** WebGL2, and no WebGPU adapter. */
  none: "",
  swiftshader: `--enable-unsafe-webgpu --use-webgpu-adapter=swiftshader --enable-features=Vulkan
    --use-vulkan=swiftshader --use-angle=swiftshader`,
  nvidia: `--enable-unsafe-webgpu --ignore-gpu-blocklist --enable-gpu --use-angle=vulkan
    --enable-features=Vulkan,VulkanFromANGLE,DefaultANGLEVulkan`,
};

export type Graphics = keyof typeof GRAPHICS;

/** With none named or on the path, Playwright uses its own. */
function executable(): string | undefined {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, "chromium"));
  return process.env.CHROMIUM || onPath.find(existsSync);
}

export function launchOptions(graphics: Graphics) {
  const flags = `${COMMON} ${GRAPHICS[graphics]}`.trim().split(/\s+/);
  return {
    executablePath: executable(),
    args: [...flags, `--host-resolver-rules=MAP ${CLASSROOM_HOST} 127.0.0.1`],
  };
}

export function launch(graphics: Graphics): Promise<Browser> {
  return chromium.launch(launchOptions(graphics));
}

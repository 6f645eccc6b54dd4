// Watches what a page asks of WebGPU, from outside it.

import type { Page } from "@playwright/test";

export interface GpuSpy {
  /** How often each watched method has been called. */
  calls: Record<string, number>;
  devices: GPUDevice[];
  /** Everything that a device has created, unless it has been destroyed. */
  objects: Set<WeakRef<object>>;
  /** Called after each submission that holds a compute pass. */
  onCompute?: (queue: GPUQueue) => void;
}

declare global {
  var gpuSpy: GpuSpy;
}

/** The page is sent this function alone. */
function install() {
  const spy: GpuSpy = (globalThis.gpuSpy = { calls: {}, devices: [], objects: new Set() });
  if (!navigator.gpu) return;
  const watch = <Owner extends object>(prototype: Owner, name: string, after?: (owner: Owner, result: never, first: never) => void) => {
    const original = Reflect.get(prototype, name) as (...parts: unknown[]) => never;
    spy.calls[name] = 0;
    Reflect.set(prototype, name, function (this: Owner, ...parts: unknown[]) {
      spy.calls[name]!++;
      const result = original.apply(this, parts);
      after?.(this, result, parts[0] as never);
      return result;
    });
  };

  const references = new WeakMap<object, WeakRef<object>>();
  for (const kind of ["Buffer", "Texture", "Sampler", "QuerySet", "BindGroup", "BindGroupLayout", "ShaderModule", "ComputePipeline", "RenderPipeline"]) {
    watch(GPUDevice.prototype, `create${kind}`, (_, made: object) => {
      references.set(made, new WeakRef(made));
      spy.objects.add(references.get(made)!);
    });
  }
  for (const { prototype } of [GPUBuffer, GPUTexture, GPUQuerySet]) {
    watch(prototype, "destroy", (owner) => spy.objects.delete(references.get(owner)!));
  }

  // Showing a buffer takes a pass of its own, which is not a frame of the sketch.
  let hasComputed = false;
  watch(GPUCommandEncoder.prototype, "beginComputePass", (_, __, pass?: GPUComputePassDescriptor) => (hasComputed ||= pass?.label !== "display"));
  watch(GPUQueue.prototype, "submit", (queue) => {
    if (hasComputed) spy.onCompute?.(queue);
    hasComputed = false;
  });
  watch(GPUQueue.prototype, "writeBuffer");
  watch(GPUBuffer.prototype, "mapAsync");
  watch(GPUAdapter.prototype, "requestDevice", async (_, device: Promise<GPUDevice>) => spy.devices.push(await device));
}

/** Call it before the page is visited. */
export async function spyOnGpu(page: Page) {
  await page.addInitScript(install);
}

export function gpuCalls(page: Page): Promise<Record<string, number>> {
  return page.evaluate(() => gpuSpy.calls);
}

/** The calls that a page makes in so many animation frames. */
export function gpuCallsDuring(page: Page, frames: number): Promise<Record<string, number>> {
  return page.evaluate(async (count) => {
    const before = { ...gpuSpy.calls };
    for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
    const made = Object.entries(gpuSpy.calls).map(([name, calls]) => [name, calls - before[name]!] as const);
    return Object.fromEntries(made.filter(([, calls]) => calls > 0));
  }, frames);
}

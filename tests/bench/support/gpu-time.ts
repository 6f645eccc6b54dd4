// Times any page's frames in the same way, by adding timestamps to its compute passes.

import type { Page } from "@playwright/test";

/** Milliseconds from the start of the first compute pass to the end of the last, for the next frames. */
export function timeFrames(page: Page, frames: number): Promise<number[]> {
  return page.evaluate(async (count) => {
    const device = gpuSpy.devices.at(-1)!;
    const querySet = device.createQuerySet({ type: "timestamp", count: 2 * count });
    const { beginComputePass } = GPUCommandEncoder.prototype;
    let [frame, isFirst] = [0, true];
    GPUCommandEncoder.prototype.beginComputePass = function (descriptor) {
      if (descriptor?.label === "display") return beginComputePass.call(this, descriptor);
      const beginningOfPassWriteIndex = isFirst ? 2 * frame : undefined;
      isFirst = false;
      return beginComputePass.call(this, {
        ...descriptor,
        timestampWrites: { querySet, beginningOfPassWriteIndex, endOfPassWriteIndex: 2 * frame + 1 },
      });
    };
    await new Promise<void>((finished) => {
      gpuSpy.onCompute = () => {
        isFirst = true;
        if (++frame < count) return;
        GPUCommandEncoder.prototype.beginComputePass = beginComputePass;
        gpuSpy.onCompute = undefined;
        finished();
      };
    });

    const size = 16 * count;
    const resolved = device.createBuffer({ size, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
    const copy = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.resolveQuerySet(querySet, 0, 2 * count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, copy, 0, size);
    device.queue.submit([encoder.finish()]);
    await copy.mapAsync(GPUMapMode.READ);
    const stamps = new BigUint64Array(copy.getMappedRange());
    return Array.from({ length: count }, (_, index) => Number(stamps[2 * index + 1]! - stamps[2 * index]!) / 1e6);
  }, frames);
}

export function awaitFrames(page: Page, frames: number): Promise<void> {
  return page.evaluate((count) => new Promise((finished) => (gpuSpy.onCompute = () => --count === 0 && finished())), frames);
}

export function gpuIdle(page: Page): Promise<void> {
  return page.evaluate(() => gpuSpy.devices.at(-1)!.queue.onSubmittedWorkDone());
}

export interface Latency {
  submitted: number;
  done: number;
}

/** Milliseconds from a key going down until the compute work that it causes is submitted, and done. */
export async function timeKeystroke(page: Page, key: string): Promise<Latency> {
  const watch = await page.evaluateHandle(() => ({
    took: new Promise<Latency>((resolve) => {
      const keyDown = () => {
        const began = performance.now();
        gpuSpy.onCompute = async (queue) => {
          const submitted = performance.now() - began;
          gpuSpy.onCompute = undefined;
          await queue.onSubmittedWorkDone();
          resolve({ submitted, done: performance.now() - began });
        };
      };
      addEventListener("keydown", keyDown, { capture: true, once: true });
    }),
  }));
  await page.keyboard.press(key);
  return watch.evaluate(({ took }) => took);
}

// The peer: a WebGPU page with nothing in it but the work. It draws no picture.

import type { JSHandle, Page } from "@playwright/test";
import { spyOnGpu } from "../../support/index.ts";
import type { Workload } from "./workload.ts";

export interface HandWritten {
  /** Runs a frame on each animation frame, with two at most in flight, or stops doing so. */
  setPlaying(on: boolean): void;
  /** An element of the first resource, as a `u32`. */
  read(index: number): Promise<number>;
}

/** The page is sent this function alone. Its text area builds and runs the code on each input. */
async function start({ code, resources, groups, passes, swaps }: Workload): Promise<HandWritten> {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  const device = await adapter!.requestDevice({ requiredFeatures: ["timestamp-query"] });
  device.addEventListener("uncapturederror", ({ error }) => console.error(error.message));

  const memory = resources.map(({ size, stride, isIndexed }) => {
    if (!stride) {
      return device.createTexture({ size: [size, size], format: "rgba8unorm", usage: GPUTextureUsage.STORAGE_BINDING });
    }
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const buffer = device.createBuffer({ size: size * stride, usage });
    if (isIndexed) device.queue.writeBuffer(buffer, 0, new Uint32Array((size * stride) / 4).map((_, index) => index));
    return buffer;
  });

  const build = (text: string) => {
    const compute = { module: device.createShaderModule({ code: text }) };
    const pipeline = device.createComputePipeline({ layout: "auto", compute });
    const orders = swaps ? [memory, [memory[1]!, memory[0]!, ...memory.slice(2)]] : [memory];
    const bindGroups = orders.map((order) => {
      const entries = order.map((each, binding) => ({ binding, resource: "mapState" in each ? { buffer: each } : each.createView() }));
      return device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    });
    return { pipeline, bindGroups };
  };
  let [built, turn, inFlight, isPlaying] = [build(code), 0, 0, false];

  const frame = async () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(built.pipeline);
    for (let count = 0; count < passes; count++) {
      pass.setBindGroup(0, built.bindGroups[turn++ % built.bindGroups.length]!);
      pass.dispatchWorkgroups(...groups);
    }
    pass.end();
    device.queue.submit([encoder.finish()]);
    inFlight++;
    await device.queue.onSubmittedWorkDone();
    inFlight--;
  };
  const play = () => {
    if (!isPlaying) return;
    if (inFlight < 2) void frame();
    requestAnimationFrame(play);
  };

  const editor = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: code }));
  editor.addEventListener("input", () => {
    built = build(editor.value);
    void frame();
  });
  await frame();

  return {
    setPlaying(on) {
      isPlaying = on;
      play();
    },
    async read(index) {
      const copy = device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(memory[0] as GPUBuffer, index * 4, copy, 0, 4);
      device.queue.submit([encoder.finish()]);
      await copy.mapAsync(GPUMapMode.READ);
      return new Uint32Array(copy.getMappedRange())[0]!;
    },
  };
}

export async function handWritten(page: Page, blankUrl: string, workload: Workload): Promise<JSHandle<HandWritten>> {
  await spyOnGpu(page);
  await page.goto(blankUrl);
  return page.evaluateHandle(start, workload);
}

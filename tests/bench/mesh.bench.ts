// A million triangles through the lowered mesh pipeline, beside a hand-written plain indexed draw.

import type { Page } from "@playwright/test";
import { gpuIdle } from "./support/gpu-time.ts";
import { expect, IS_REAL_GPU, median, source, spyOnGpu, test } from "./support/index.ts";

const FRAMES = IS_REAL_GPU ? 41 : 3;

/** The page is sent this function alone. It draws the kernel's landscape, with shared vertices, in every frame. */
async function plainDraw(zoom: number) {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  const device = await adapter!.requestDevice({ requiredFeatures: ["timestamp-query"] });
  const [columns, rows] = [96 * 7 + 1, 112 * 7 + 1];
  const [vertices, indices] = [new Float32Array(columns * rows * 6), new Uint32Array(96 * 112 * 49 * 6)];
  for (let vertex = 0; vertex < columns * rows; vertex++) {
    const [x, y] = [(vertex % columns) / 336 - 1, Math.floor(vertex / columns) / 392 - 1];
    vertices.set([x, y, 0.5, Math.sin(x * 20), Math.sin(y * 20), 1], vertex * 6);
  }
  // Meshlet by meshlet, which suits a vertex cache.
  for (let quad = 0; quad < indices.length / 6; quad++) {
    const tile = Math.floor(quad / 49);
    const corner = (Math.floor(tile / 96) * 7 + Math.floor((quad % 49) / 7)) * columns + (tile % 96) * 7 + (quad % 7);
    indices.set([0, 1, columns, 1, columns + 1, columns].map((step) => corner + step), quad * 6);
  }
  const upload = (data: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>, usage: number) => {
    const buffer = device.createBuffer({ size: data.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, data);
    return buffer;
  };
  const [vertexBuffer, indexBuffer] = [upload(vertices, GPUBufferUsage.VERTEX), upload(indices, GPUBufferUsage.INDEX)];
  const module = device.createShaderModule({
    code: `struct Vertex { @builtin(position) position: vec4f, @location(0) normal: vec3f }
      @vertex fn place(@location(0) position: vec3f, @location(1) normal: vec3f) -> Vertex {
        return Vertex(vec4(position.xy * ${zoom}, position.z, 1), normal);
      }
      @fragment fn shade(vertex: Vertex) -> @location(0) vec4f { return vec4(normalize(vertex.normal) * 0.5 + 0.5, 1); }`,
  });
  const attributes = [0, 1].map((shaderLocation) => ({ shaderLocation, offset: 12 * shaderLocation, format: "float32x3" as const }));
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module, buffers: [{ arrayStride: 24, attributes }] },
    fragment: { module, targets: [{ format: "rgba8unorm" }] },
    depthStencil: { format: "depth32float", depthWriteEnabled: true, depthCompare: "less-equal" },
  });
  const target = (format: GPUTextureFormat) =>
    device.createTexture({ size: [1024, 1024], format, usage: GPUTextureUsage.RENDER_ATTACHMENT }).createView();
  const [colour, depth] = [target("rgba8unorm"), target("depth32float")];
  const play = async () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: colour, loadOp: "clear", storeOp: "store" }],
      depthStencilAttachment: { view: depth, depthClearValue: 1, depthLoadOp: "clear", depthStoreOp: "discard" },
    });
    pass.setPipeline(pipeline);
    pass.setVertexBuffer(0, vertexBuffer);
    pass.setIndexBuffer(indexBuffer, "uint32");
    pass.drawIndexed(indices.length);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
    requestAnimationFrame(() => void play());
  };
  void play();
}

/** Median milliseconds in the compute pass and in the pass with depth, over the frames that a page is playing. */
async function timePasses(page: Page): Promise<{ compute: number; draw: number }> {
  const frames = await page.evaluate(async (count) => {
    const device = gpuSpy.devices.at(-1)!;
    const querySet = device.createQuerySet({ type: "timestamp", count: 4 * count });
    const { beginComputePass, beginRenderPass } = GPUCommandEncoder.prototype;
    let frame = 0;
    const stamped = (first: number) => ({
      timestampWrites: { querySet, beginningOfPassWriteIndex: 4 * frame + first, endOfPassWriteIndex: 4 * frame + first + 1 },
    });
    await new Promise<void>((finished) => {
      GPUCommandEncoder.prototype.beginComputePass = function (descriptor) {
        return beginComputePass.call(this, { ...descriptor, ...stamped(0) });
      };
      GPUCommandEncoder.prototype.beginRenderPass = function (descriptor) {
        if (!descriptor.depthStencilAttachment) return beginRenderPass.call(this, descriptor);
        const pass = beginRenderPass.call(this, { ...descriptor, ...stamped(2) });
        if (++frame === count) {
          Object.assign(GPUCommandEncoder.prototype, { beginComputePass, beginRenderPass });
          setTimeout(finished);
        }
        return pass;
      };
    });
    const size = 32 * count;
    const resolved = device.createBuffer({ size, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
    const copy = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.resolveQuerySet(querySet, 0, 4 * count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, copy, 0, size);
    device.queue.submit([encoder.finish()]);
    await copy.mapAsync(GPUMapMode.READ);
    const stamps = new BigUint64Array(copy.getMappedRange());
    const took = (first: number) => Number(stamps[first + 1]! - stamps[first]!) / 1e6;
    return Array.from({ length: count }, (_, index) => ({ compute: took(4 * index), draw: took(4 * index + 2) }));
  }, FRAMES);
  return { compute: median(frames.map(({ compute }) => compute)), draw: median(frames.map(({ draw }) => draw)) };
}

const CASES = [
  { name: "nothing culled", zoom: 1, culled: "0", ratio: 2 },
  { name: "three quarters culled", zoom: 2, culled: "8,064", ratio: 1 },
];

for (const { name, zoom, culled, ratio } of CASES) {
  test(`a million triangles, ${name}`, async ({ app, page, freshProfile, blankUrl, record }) => {
    await spyOnGpu(page);
    await app.run(`//! set zoom ${zoom}\n${source("tests/bench/kernels/terrain.wgsl")}`);
    await expect(app.badge).toHaveText("GPU");
    await app.openPanel("Mesh");
    await expect(app.panel).toContainText(`meshlets culled${culled}`);
    await app.openPanel("Thread IDs");
    await app.button("Play").click();
    const { compute, draw } = await timePasses(page);
    await app.button("Pause").click();
    await gpuIdle(page);

    const other = await (await freshProfile()).newPage();
    await spyOnGpu(other);
    await other.goto(blankUrl);
    await other.evaluate(plainDraw, zoom);
    const peer = { name: "plain indexed draw", value: (await timePasses(other)).draw };
    await other.close();

    await record({ name: `Mesh frame, ${name}`, value: compute + draw, unit: "ms", peer, ...(IS_REAL_GPU && { target: { ratio } }) });
    await record({ name: `Mesh compute passes, ${name}`, value: compute, unit: "ms" });
    await record({ name: `Mesh draw, ${name}`, value: draw, unit: "ms", peer });
  });
}

// Whether a long session leaves anything behind.

import type { Page } from "@playwright/test";
import { folder, serve, SITE } from "../support/server.ts";
import { expect, linkTo, painting, Playground, source, spyOnGpu, test } from "./support/index.ts";

const EXAMPLES = ["id-colours", "dispatch-3d", "prefix-sum", "bitonic-sort", "life"];
const EDITED = painting("vec4f(vec2f(id.xy) / 32, 0.5, 1)");
const EDITS_A_VISIT = 50;

declare global {
  var wasmMemory: WebAssembly.Memory | undefined;
}

/** Goes in front of every script, since an init script reaches no worker. */
function noteMemory() {
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = async (...parts) => {
    const made = await instantiateStreaming(...parts);
    globalThis.wasmMemory ??= Object.values(made.instance.exports).find((each) => each instanceof WebAssembly.Memory);
    return made;
  };
}

/** Five switches of sketch, and 50 edits of which each builds a pipeline. */
async function work(app: Playground, round: number) {
  const { page } = app;
  for (let step = 0; step < 4; step++) {
    const name = EXAMPLES[(4 * round + step) % EXAMPLES.length]!;
    await switchTo(page, `#example=${name}`, source(`shaders/${name}.wgsl`));
  }
  await switchTo(page, linkTo(`// Edited\n${EDITED}`), "// Edited");
  await app.select("/ 32, 0.");
  await page.keyboard.press("ArrowRight");
  await page.evaluate(async (edits) => {
    for (let edit = 0; edit < edits; edit++) {
      document.execCommand("insertText", false, String(edit % 10));
      await new Promise((ran) => (gpuSpy.onCompute = ran));
    }
  }, EDITS_A_VISIT);
}

function switchTo(page: Page, fragment: string, text: string) {
  return page.evaluate(
    async ([address, title]) => {
      location.hash = address;
      await new Promise<void>((ran) => (gpuSpy.onCompute = () => document.title.startsWith(title) && ran()));
      await gpuSpy.devices.at(-1)!.queue.onSubmittedWorkDone();
    },
    [fragment, text.split("\n")[0]!.slice(3)] as const,
  );
}

const memoryBytes = () => globalThis.wasmMemory?.buffer.byteLength ?? 0;

async function measure(page: Page) {
  const session = await page.context().newCDPSession(page);
  // Finalisers run between collections, and let go of more.
  for (let round = 0; round < 4; round++) {
    await page.waitForTimeout(200);
    await session.send("HeapProfiler.collectGarbage");
  }
  const inWorkers = await Promise.all(page.workers().map((worker) => worker.evaluate(memoryBytes)));
  const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
  const gpuObjects = await page.evaluate(() => {
    for (const each of gpuSpy.objects) if (!each.deref()) gpuSpy.objects.delete(each);
    return gpuSpy.objects.size;
  });
  await session.send("HeapProfiler.collectGarbage");
  return {
    "the page's wasm memory": [(await page.evaluate(memoryBytes)) / 1e6, "MB"],
    "the workers' wasm memory": [inWorkers.reduce((sum, bytes) => sum + bytes, 0) / 1e6, "MB"],
    "JavaScript heap": [(await session.send("Runtime.getHeapUsage")).usedSize / 1e6, "MB"],
    "DOM nodes": [nodes, ""],
    "event listeners": [jsEventListeners, ""],
    "GPU objects": [gpuObjects, ""],
  } satisfies Record<string, [number, string]>;
}

test("2,000 edits and 200 switches", async ({ page, record }) => {
  test.slow();
  const server = await serve(async (path) => {
    const { body } = await folder(SITE)(path);
    return { body: path.endsWith(".js") ? Buffer.concat([Buffer.from(`(${noteMemory})();`), body]) : body };
  });
  const app = new Playground(page, server.url);
  await spyOnGpu(page);
  await app.run(EDITED);
  // Caches fill, and every example is seen, before the first count.
  for (let round = 0; round < 3; round++) await work(app, round);
  const before = await measure(page);
  for (let round = 0; round < 2000 / EDITS_A_VISIT; round++) await work(app, round);
  const after = await measure(page);
  await server.close();

  for (const [name, [value, unit]] of Object.entries(after)) {
    const peer = { name: "before", value: before[name as keyof typeof before][0] };
    expect(peer.value, name).toBeGreaterThan(0);
    // An allocator or a JIT may settle a little higher; a leak on each edit would go far past this.
    await record({ name: `After 2,000 edits and 200 switches: ${name}`, value, unit, peer, target: { ratio: 1.1 } });
  }
});

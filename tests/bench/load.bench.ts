// A cold load over a slow connection. The server does the throttling, so it holds for workers too.

import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync } from "node:zlib";
import { folder, serve, SITE } from "../support/server.ts";
import { linkTo, source, spyOnGpu, test } from "./support/index.ts";

const BYTES_A_MILLISECOND = 1_600_000 / 8 / 1000;
const LATENCY = 150;
const PACKET = 1460;
/** Measured once in the same way, since a benchmark reaches no other site. */
const PEER = "compute.toys, recorded";

const compressed = new Map<string, Buffer>();

async function brotli(path: string): Promise<Buffer> {
  if (!compressed.has(path)) compressed.set(path, brotliCompressSync((await folder(SITE)(path)).body));
  return compressed.get(path)!;
}

/** One line, on which all downloads take turns. */
class Connection {
  readonly packets: { arrived: number; bytes: number }[] = [];
  private freeAt = 0;

  async *send(body: Buffer) {
    let due = Date.now();
    for (let start = 0; start < body.length; start += PACKET) {
      const packet = body.subarray(start, start + PACKET);
      due = this.freeAt = Math.max(this.freeAt, due) + packet.length / BYTES_A_MILLISECOND;
      await sleep(Math.max(0, due - Date.now()));
      this.packets.push({ arrived: Date.now(), bytes: packet.length });
      yield packet;
    }
  }
}

declare global {
  /** Milliseconds since the visit began. */
  var firstFrame: Promise<number>;
}

function watchForFirstFrame() {
  globalThis.firstFrame = (async () => {
    while (!document.querySelector(".cm-content") || !document.querySelector(".image canvas")) {
      await new Promise(requestAnimationFrame);
    }
    await gpuSpy.devices[0]?.queue.onSubmittedWorkDone();
    return performance.now();
  })();
}

const VISITS = [
  { name: "first screen", fragment: "", platform: "webgpu" },
  { name: "shared link", fragment: linkTo(source("shaders/id-colours.wgsl")), platform: "webgpu" },
  { name: "first screen, no WebGPU", fragment: "", platform: "no-webgpu" },
] as const;

for (const { name, fragment, platform } of VISITS) {
  test.describe(() => {
    test.use({ platform });

    test(`cold load: ${name}`, async ({ freshProfile, record }) => {
      const visit = async (connection?: Connection) => {
        const server = await serve(async (path) => {
          const [body] = await Promise.all([brotli(path), connection && sleep(LATENCY)]);
          // GitHub Pages lets its files be kept for this long.
          const headers = { "content-encoding": "br", "cache-control": "max-age=600" };
          return { body: connection?.send(body) ?? body, headers };
        });
        const profile = await freshProfile();
        const page = await profile.newPage();
        await spyOnGpu(page);
        await page.addInitScript(watchForFirstFrame);
        await page.goto(server.url + fragment, { waitUntil: "commit" });
        const times = await page.evaluate(async () => ({ began: performance.timeOrigin, took: await firstFrame }));
        await profile.close();
        await server.close();
        return times;
      };
      // This has the files compressed before the clock runs.
      await visit();

      const connection = new Connection();
      const { began, took } = await visit(connection);
      const bytes = connection.packets.reduce((sum, packet) => sum + (packet.arrived <= began + took ? packet.bytes : 0), 0);
      const hasPeer = platform === "webgpu";
      await record({
        name: `Cold load, ${name}: Brotli bytes by the first frame`,
        value: bytes / 1000,
        unit: "KB",
        ...(hasPeer && { peer: { name: PEER, value: 2030 }, target: { most: 550 } }),
      });
      await record({
        name: `Cold load, ${name}: at 1.6 Mbit/s and 150 ms`,
        value: took / 1000,
        unit: "s",
        ...(hasPeer && { peer: { name: PEER, value: 12 }, target: { most: 4 } }),
      });
    });
  });
}

// GPU time and page time of playing sketches, beside a hand-written page, in alternating rounds.

import type { Page } from "@playwright/test";
import { awaitFrames, gpuIdle, timeFrames } from "./support/gpu-time.ts";
import { handWritten } from "./support/hand-written.ts";
import { busyTime, expect, gpuCallsDuring, IS_REAL_GPU, median, spyOnGpu, test } from "./support/index.ts";
import { kernel, sketchOf, type Workload } from "./support/workload.ts";

const [ROUNDS, FRAMES] = IS_REAL_GPU ? [3, 30] : [3, 3];

const CASES: (Workload & { name: string; ratio: number; isForRealGpu?: boolean })[] = [
  {
    name: "loop-free at 4096²",
    code: kernel("bench/kernels/pattern"),
    resources: [{ name: "image", size: 4096 }],
    groups: [256, 256, 1],
    passes: 1,
    ratio: 1.03,
  },
  {
    name: "a guarded loop",
    code: kernel("bench/kernels/escape"),
    resources: [{ name: "image", size: IS_REAL_GPU ? 4096 : 512 }],
    groups: IS_REAL_GPU ? [256, 256, 1] : [32, 32, 1],
    passes: 1,
    ratio: 1.15,
  },
  {
    name: "1M particles",
    code: kernel("bench/kernels/swarm"),
    resources: ["now", "next"].map((name) => ({ name, size: 1 << 20, stride: 32 })),
    groups: [4096, 1, 1],
    passes: 1,
    swaps: true,
    ratio: 1.05,
    isForRealGpu: true,
  },
  {
    name: "40 passes",
    code: kernel("bench/kernels/relax"),
    resources: ["now", "next"].map((name) => ({ name, size: IS_REAL_GPU ? 1 << 20 : 1 << 16, stride: 4 })),
    groups: IS_REAL_GPU ? [64, 64, 1] : [16, 16, 1],
    passes: 40,
    swaps: true,
    ratio: 1.05,
    isForRealGpu: true,
  },
];

interface Side {
  page: Page;
  setPlaying(on: boolean): Promise<void>;
  gpuTimes: number[];
  pageTimes: number[];
}

async function playRound({ page, setPlaying, gpuTimes, pageTimes }: Side) {
  await setPlaying(true);
  gpuTimes.push(...(await timeFrames(page, FRAMES)));
  if (IS_REAL_GPU) pageTimes.push((await busyTime(page, () => awaitFrames(page, FRAMES))) / FRAMES);
  await setPlaying(false);
  await gpuIdle(page);
}

for (const { name, ratio, isForRealGpu, ...workload } of CASES) {
  test(name, async ({ app, page, freshProfile, blankUrl, record }) => {
    await spyOnGpu(page);
    await app.run(sketchOf(workload));
    await expect(app.badge).toHaveText("GPU");
    const setPlaying = async (on: boolean) => {
      const button = app.button(on ? "Play" : "Pause");
      if (await button.isVisible()) await button.click();
    };
    await setPlaying(false);
    const other = await (await freshProfile()).newPage();
    const written = await handWritten(other, blankUrl, workload);
    const own: Side = { page, setPlaying, gpuTimes: [], pageTimes: [] };
    const peer: Side = {
      page: other,
      setPlaying: (on) => written.evaluate((it, playing) => it.setPlaying(playing), on),
      gpuTimes: [],
      pageTimes: [],
    };
    for (let round = 0; round < ROUNDS; round++) for (const side of [own, peer]) await playRound(side);

    await record({
      name: `GPU time a frame, ${name}`,
      value: median(own.gpuTimes),
      unit: "ms",
      peer: { name: "hand-written", value: median(peer.gpuTimes) },
      ...((IS_REAL_GPU || !isForRealGpu) && { target: { ratio } }),
    });
    // Where frames are slow, the page's time between them would count too.
    if (IS_REAL_GPU) {
      const value = median(own.pageTimes);
      const handPeer = { name: "hand-written", value: median(peer.pageTimes) };
      await record({ name: `Page time a frame, ${name}`, value, unit: "ms", peer: handPeer, target: { most: 1 } });
    }
  });
}

test("idle", async ({ app, page, record }) => {
  await spyOnGpu(page);
  await app.openExample("bit-pattern");
  await expect(app.readout).toContainText("=");
  await gpuCallsDuring(page, 10);
  const value = Object.values(await gpuCallsDuring(page, 60)).reduce((sum, calls) => sum + calls, 0);
  await record({ name: "GPU work in an idle second", value, unit: "calls", target: { most: 0 } });
});

// The three linked views, and the IDs that they work out.

import type { Locator } from "@playwright/test";
import { type Cell, expect, painting, Pixels, type Playground, test } from "../support/index.ts";

type Triple = [number, number, number];

const NAMES = ["num_workgroups", "workgroup_id", "local_invocation_id", "global_invocation_id", "local_invocation_index"];

/** Each thread stores its built-ins in its own texel, with three digits for each axis. */
function reporter(size: Triple, groups: Triple): string {
  const threads = size.map((length, axis) => length * groups[axis]!);
  return `//! size ids ${threads.join(" ")}
//! dispatch ${groups.join(" ")}
struct Ids { groups: u32, group: u32, local: u32, global: u32, index: u32 }
@group(0) @binding(0) var<storage, read_write> ids: array<Ids>;
fn digits(id: vec3u) -> u32 { return dot(id, vec3u(1000000, 1000, 1)); }
@compute @workgroup_size(${size.join(", ")})
fn main(@builtin(num_workgroups) groups: vec3u, @builtin(workgroup_id) group: vec3u,
        @builtin(local_invocation_id) local: vec3u, @builtin(global_invocation_id) global: vec3u,
        @builtin(local_invocation_index) index: u32) {
  ids[dot(global, vec3u(1, ${threads[0]}, ${threads[0]! * threads[1]!}))] =
    Ids(digits(groups), digits(group), digits(local), digits(global), index);
}
`;
}

function row(app: Playground, name: string): Locator {
  return app.panel.getByRole("row").filter({ has: app.page.locator("th", { hasText: name }) });
}

function shown(app: Playground, name: string): Locator {
  return row(app, name).locator(".value");
}

function board(app: Playground, name: "Groups" | "One group"): Locator {
  return app.page.getByRole("application", { name, exact: true });
}

async function look(app: Playground, view: Locator): Promise<Pixels> {
  return Pixels.decode(app.page, await view.screenshot());
}

const LAUNCHES: [size: Triple, groups: Triple, threads: (Cell | [number])[]][] = [
  [[24, 1, 1], [5, 1, 1], [[0], [25], [119]]],
  [[8, 4, 1], [3, 5, 1], [[9, 6], [23, 19]]],
  [[5, 3, 2], [2, 4, 3], [[7, 4, 3], [4, 9, 4], [9, 11, 5]]],
  // More threads than the device allows in a group, so the GPU runs it in parts.
  [[16, 8, 4], [2, 2, 2], [[17, 9, 7], [15, 3, 2]]],
];

for (const [size, groups, threads] of LAUNCHES) {
  test(`the panel agrees with the shader, for ${groups.join("×")} groups of ${size.join("×")}`, async ({ app }) => {
    await app.run(reporter(size, groups));
    await expect(app.badge).toHaveText("GPU");
    for (const thread of threads) {
      const reported = await app.valueAt(thread);
      for (const [index, name] of NAMES.entries()) {
        const value = reported[index]!;
        const axes = [1e6, 1e3, 1].map((place) => Math.floor(value / place) % 1000);
        await expect(shown(app, name)).toHaveText(index === 4 ? String(value) : `(${axes.join(", ")})`);
      }
    }
  });
}

test("the formulas are worked in the thread's numbers, under each language's names", async ({ app }) => {
  await app.run(reporter([5, 3, 2], [2, 4, 3]), { thread: "7,4,3" });
  await expect(row(app, "global_invocation_id")).toContainText("(1, 1, 1) × (5, 3, 2) + (2, 1, 1)");
  await expect(row(app, "local_invocation_index")).toContainText("1 × 5 × 3 + 1 × 5 + 2");
  const languages = {
    HLSL: { SV_GroupID: "(1, 1, 1)", SV_GroupThreadID: "(2, 1, 1)", SV_GroupIndex: "22", SV_DispatchThreadID: "(7, 4, 3)" },
    GLSL: { gl_NumWorkGroups: "(2, 4, 3)", gl_LocalInvocationIndex: "22", gl_GlobalInvocationID: "(7, 4, 3)" },
    CUDA: { gridDim: "(2, 4, 3)", blockIdx: "(1, 1, 1)", threadIdx: "(2, 1, 1)" },
  };
  for (const [language, values] of Object.entries(languages)) {
    await app.field("Names").selectOption(language);
    for (const [name, value] of Object.entries(values)) await expect(shown(app, name)).toHaveText(value);
  }
});

test("picking in any view, by mouse or keys, moves the others", async ({ app, page }) => {
  await app.run(painting("vec4f(1)", { settings: "//! size image 24 24" }));
  const { x, y } = await app.pointOf([2, 21]);
  await page.mouse.click(x, y);
  await expect(page.locator(".grid")).toContainText(["group (0, 2, 0)", "thread (2, 5, 0)"]);

  await board(app, "Groups").click();
  await expect(shown(app, "global_invocation_id")).toHaveText("(10, 13, 0)");
  await page.keyboard.press("ArrowRight");
  await expect(shown(app, "global_invocation_id")).toHaveText("(18, 13, 0)");
  await board(app, "One group").press("ArrowUp");
  await expect(app.readout).toContainText("(18, 12) =");
  await board(app, "One group").click();
  await expect(shown(app, "local_invocation_id")).toHaveText(/\([34], [34], 0\)/);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true });

  test("nothing is wider than the screen, a tap picks, and a pinch zooms", async ({ app, page, context }) => {
    await app.run(painting("vec4f(1)", { settings: "//! size image 24 24" }));
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await app.result.scrollIntoViewIfNeeded();
    const { x, y } = await app.pointOf([13, 10]);
    await page.touchscreen.tap(x, y);
    await expect(shown(app, "global_invocation_id")).toHaveText("(13, 10, 0)");

    const before = (await app.picture.boundingBox())!.width;
    const session = await context.newCDPSession(page);
    for (const [type, apart] of [["touchStart", 20], ["touchMove", 40], ["touchMove", 60]] as const) {
      await session.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: x - apart, y }, { x: x + apart, y }] });
    }
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(async () => (await app.picture.boundingBox())!.width).toBeGreaterThan(1.5 * before);
    await expect(shown(app, "global_invocation_id")).toHaveText("(13, 10, 0)");
  });
});

test("colours follow the chosen ID or the wave, and idle lanes are counted", async ({ app }) => {
  await app.run(painting("vec4f(0)", { settings: "//! size image 18 18" }).replace("(8, 8)", "(6, 6)"), { thread: "17,17" });
  const areAlike = async (...cells: Cell[]) => {
    const [shot, box] = [await look(app, app.result), (await app.result.boundingBox())!];
    const points = await Promise.all(cells.map((cell) => app.pointOf(cell)));
    return new Set(points.map(({ x, y }) => String(shot.at(Math.floor(x - box.x), Math.floor(y - box.y))))).size === 1;
  };
  await app.field("Colour by").selectOption("workgroup_id");
  await expect.poll(() => areAlike([1, 1], [7, 1])).toBe(false);
  expect(await areAlike([1, 1], [4, 4])).toBe(true);
  await app.field("Colour by").selectOption("local_invocation_id");
  await expect.poll(() => areAlike([1, 1], [7, 1])).toBe(true);
  expect(await areAlike([1, 1], [4, 4])).toBe(false);

  await app.field("Colour by").selectOption("SIMD wave");
  await expect(app.panel).toContainText("lane 3 of wave 1. The group takes 2 waves of 32 lanes, and 28 of 64 lanes are idle");
  await expect.poll(() => areAlike([1, 1], [1, 5])).toBe(true);
  expect(await areAlike([1, 5], [2, 5])).toBe(false);
  await app.field("Lanes").selectOption("4");
  await expect(app.panel).toContainText("9 waves of 4 lanes, and no lane is idle");
});

test("spare threads and texels left out look different, and are explained", async ({ app }) => {
  await app.run(painting("vec4f(0, 0, 0, 1)", { settings: "//! size image 16 32\n//! dispatch 4 2 1" }));
  const [shot, box] = [await look(app, app.result), (await app.result.boundingBox())!];
  const meanAround = async (cell: Cell) => {
    const { x, y } = await app.pointOf(cell);
    const pixels = Array.from({ length: 400 }, (_, at) => shot.at(Math.floor(x - box.x) + (at % 20), Math.floor(y - box.y + at / 20)));
    return [0, 1, 2].map((channel) => pixels.reduce((sum, pixel) => sum + pixel[channel]!, 0) / 400);
  };
  const looks = [await meanAround([2, 2]), await meanAround([26, 2]), await meanAround([2, 26])];
  for (const [index, one] of looks.entries()) {
    expect(Math.hypot(...one.map((level, channel) => level - looks[(index + 1) % 3]![channel]!))).toBeGreaterThan(25);
  }
  await app.choose([16, 0]);
  await expect(app.panel).toContainText("This thread is spare");
  await app.choose([0, 16]);
  await expect(app.panel).toContainText("No thread has the ID (0, 16, 0)");
});

test("a 3D launch has z slices and an exploded view", async ({ app, page }) => {
  await app.openExample("dispatch-3d");
  await app.choose([0, 0, 0]);
  await page.getByRole("slider", { name: "Slice of the result" }).fill("8");
  await expect(shown(app, "workgroup_id")).toHaveText("(0, 0, 2)");
  await app.expectColour([64, 64, 191], [0, 0]);

  const card = page.locator(".grid").filter({ has: board(app, "One group") });
  const exploded = await look(app, board(app, "One group"));
  await card.getByRole("button", { name: "Exploded view" }).click();
  await card.getByRole("slider").fill("3");
  await expect(shown(app, "global_invocation_id")).toHaveText("(0, 0, 11)");
  expect((await look(app, board(app, "One group"))).mismatches((x, y) => exploded.at(x, y))).not.toEqual([]);
});

test("65,535 × 65,535 groups are too many to run, and can be browsed", async ({ app }) => {
  await app.open(painting("vec4f(1)", { settings: "//! dispatch 65535 65535 1" }));
  await expect(app.findings).toContainText(["274,869,518,400 threads are too many to run"]);
  await board(app, "Groups").press("End");
  await board(app, "One group").press("End");
  for (let step = 0; step < 14; step++) await board(app, "Groups").press("+");
  await board(app, "Groups").press("ArrowLeft");
  await expect(shown(app, "global_invocation_id")).toHaveText("(524271, 524279, 0)");
  await board(app, "Groups").click();
  await expect(shown(app, "workgroup_id")).toHaveText(/\(655\d\d, 655\d\d, 0\)/);
});

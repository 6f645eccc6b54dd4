// Views of far more than fits on a screen.

import { busyTime, expect, longestStall, median, painting, type Playground, test, timeUntil } from "./support/index.ts";

const STEPS = 60;
const FRAME = 1000 / 60;

/** Zooms in on the groups by wheel, dragging at each scale. Each move waits for its frame. */
async function browse({ page }: Playground) {
  const box = (await page.getByRole("application", { name: "Groups", exact: true }).boundingBox())!;
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  await page.mouse.move(x, y);
  await page.mouse.down();
  for (let step = 0; step < STEPS; step += 2) {
    await page.mouse.wheel(0, -150);
    await page.mouse.move(x + 40 * Math.cos(step), y + 40 * Math.sin(step));
  }
  await page.mouse.up();
}

test("browsing 65,535 × 65,535 groups", async ({ newTab, record }) => {
  const measure = async (groups: number) => {
    const app = await newTab();
    await app.open(painting("vec4f(1)", { settings: `//! dispatch ${groups} ${groups} 1` }), { colour: "group" });
    await expect(app.field("Groups X")).toHaveValue(String(groups));
    const step = (await busyTime(app.page, () => browse(app))) / STEPS;
    await app.page.keyboard.press("0");
    const stall = await longestStall(app.page, () => browse(app));
    await app.page.close();
    return { step, stall };
  };
  const [few, many] = [await measure(32), await measure(65_535)];
  const name = "Browsing 65,535² groups";
  await record({ name: `${name}: page time a move`, value: many.step, unit: "ms", peer: { name: "32² groups", value: few.step }, target: { most: FRAME } });
  await record({ name: `${name}: longest stall`, value: many.stall, unit: "ms", peer: { name: "32² groups", value: few.stall }, target: { most: 50 } });
});

test("a table of 16M elements", async ({ newTab, record }) => {
  const measure = async (length: number) => {
    const app = await newTab();
    await app.run(`//! size numbers ${length}
//! dispatch ${length / 512}
@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  numbers[2 * id.x] = 2 * id.x + 700000000;
  numbers[2 * id.x + 1] = 2 * id.x + 700000001;
}`);
    await expect(app.readout).toContainText("=");
    const opening = [];
    for (let round = 0; round < 5; round++) {
      opening.push(await timeUntil(app.page, ".data-table td", /^700000001$/, () => app.openPanel("Data")));
      await app.openPanel("Thread IDs");
    }
    await app.openPanel("Data");
    const last = new RegExp(`^${700_000_000 + length - 1}$`);
    const jump = await timeUntil(app.page, ".data-table td", last, () => app.field("Go to index").fill(String(length - 1)));
    await app.page.close();
    return { first: opening[0]!, again: median(opening.slice(1)), jump };
  };
  const [few, many] = [await measure(1024), await measure(1 << 24)];
  for (const [key, name] of [["first", "first opening"], ["again", "opening again"], ["jump", "going to its end"]] as const) {
    const peer = { name: "1,024 elements", value: few[key] };
    await record({ name: `Table of 16M elements: ${name}`, value: many[key], unit: "ms", peer, target: { most: 100 } });
  }
});

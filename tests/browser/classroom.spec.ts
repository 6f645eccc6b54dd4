// The projector view, figures for slides, embedding, and use offline.

import { expect, linkTo, Pixels, Playground, test } from "../support/index.ts";
import { folder, serve, SITE } from "../support/server.ts";

const ramp = (size: number, groups: number) => `//! size image ${size} ${size}
//! dispatch ${groups} ${groups}
@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(4, 4)
fn main(@builtin(global_invocation_id) id: vec3u) { textureStore(image, id.xy, vec4f(1, 0, 0, 1)); }
`;

const value = (app: Playground, name: string) => app.panel.getByRole("row", { name: new RegExp(`^${name}`) }).locator(".value");
const fontSize = (app: Playground) => app.editor.evaluate((editor) => parseFloat(getComputedStyle(editor).fontSize));

test("the projector view has large type, and arrow keys step through threads and groups", async ({ app, page }) => {
  await app.run(ramp(8, 2), { thread: "3,3,0" });
  const usual = await fontSize(app);
  await app.button("Projector view").click();
  await expect(app.button("Share")).toBeHidden();
  expect(await fontSize(app)).toBeGreaterThan(usual * 1.2);

  await page.keyboard.press("ArrowRight");
  await expect(value(app, "workgroup_id")).toHaveText("(1, 0, 0)");
  await expect(value(app, "local_invocation_index")).toHaveText("0");
  await page.keyboard.press("Shift+ArrowRight");
  await expect(value(app, "global_invocation_id")).toHaveText("(0, 4, 0)");
  await page.keyboard.press("ArrowLeft");
  await expect(value(app, "global_invocation_id")).toHaveText("(7, 3, 0)");

  await page.keyboard.press("Escape");
  await expect(app.button("Share")).toBeVisible();
});

test("the dispatch fills the picture group by group, then gives the chosen thread back", async ({ app }) => {
  await app.run(ramp(16, 4), { thread: "13,14,0" });
  const lastGroupIsRed = async () => {
    const { x, y } = await app.pointOf([14, 13]);
    const shot = await app.page.screenshot({ clip: { x, y, width: 1, height: 1 } });
    return (await Pixels.decode(app.page, shot)).at(0, 0).join() === "255,0,0";
  };
  expect(await lastGroupIsRed()).toBe(true);
  await app.button("Group by group").click();
  await expect.poll(lastGroupIsRed).toBe(false);
  await expect(app.button("Group by group")).toBeVisible();
  await expect(value(app, "global_invocation_id")).toHaveText("(13, 14, 0)");
  expect(await lastGroupIsRed()).toBe(true);
});

test("a grid is saved as SVG with its labels, and the result as PNG with its picture", async ({ app, page }) => {
  await app.run(ramp(8, 2));
  await app.button("Figures").click();
  const svg = await app.download(app.button("One group as SVG"));
  const labels = await page.evaluate((text) => {
    const figure = new DOMParser().parseFromString(text, "image/svg+xml");
    return [...figure.querySelectorAll("text")].map((label) => label.textContent);
  }, svg.bytes.toString());
  expect(labels).toEqual(expect.arrayContaining(["15", "3,3", "6", "2,1"]));

  const png = await Pixels.decode(page, (await app.download(app.button("Result as PNG"))).bytes);
  expect(png.width).toBeGreaterThanOrEqual(1400);
  const near = Array.from({ length: 60 }, (_, step) => png.at(Math.floor(png.width * 0.3) + step, Math.floor(png.height * 0.3) + step));
  expect(near).toContainEqual([255, 0, 0]);
});

test("the embedding HTML gives a compact view that runs in another page", async ({ app, page }) => {
  await app.run(ramp(8, 2));
  await app.button("Share").click();
  await page.getByRole("checkbox", { name: "As HTML" }).check();
  await expect(app.field("Link")).toHaveValue(/^<iframe/);
  const html = await app.field("Link").inputValue();
  const blog = await serve(async () => ({ body: Buffer.from(`<link rel="icon" href="data:,">${html}`) }));
  await page.goto(blog.url);
  const frame = page.frameLocator("iframe");
  await expect(frame.locator(".result output.readout")).toContainText("= 1.0, 0.0, 0.0, 1.0");
  await expect(frame.getByRole("link", { name: "Open in Threadlens" })).toHaveAttribute("href", /#v1=[\w-]+$/);
  await expect(frame.getByRole("tablist")).toBeHidden();
  await blog.close();
});

const isStored = (app: Playground) => app.page.evaluate(() => navigator.serviceWorker.controller !== null);

test("after one visit everything works offline, parts that were never used too", async ({ freshProfile, newTab, expectedErrors }) => {
  expectedErrors.push(/ERR_CONNECTION_REFUSED/);
  const server = await serve();
  const app = new Playground((await newTab(await freshProfile({ serviceWorkers: "allow" }))).page, server.url);
  await app.visit();
  await expect.poll(() => isStored(app)).toBe(true);
  await server.close();

  await app.page.reload();
  await app.openExample("life");
  await app.visit(linkTo(`//! engine cpu\n${ramp(8, 2)}`));
  await expect(app.badge).toHaveText("CPU");
  await expect(app.readout).toContainText("= 1.0, 0.0, 0.0, 1.0");
  await app.button("Share").click();
  await expect(app.page.getByRole("img", { name: "QR code" })).toBeVisible();
});

test("an update mixes no files of two versions, and keeps the draft", async ({ freshProfile, newTab }) => {
  const files = folder(SITE);
  const first = /<base href="\.\/(\w+)\/"/.exec((await files("index.html")).body.toString())![1]!;
  let version = first;
  // A later deployment: the same files in another folder, and the earlier folder gone.
  const server = await serve(async (path) => {
    if (version !== first && path.startsWith(first)) throw new Error("gone");
    const { body } = await files(path.replace(version, first));
    return { body: path.includes("/") ? body : Buffer.from(body.toString().replaceAll(first, version)) };
  });
  const app = new Playground((await newTab(await freshProfile({ serviceWorkers: "allow" }))).page, server.url);
  const versionsInUse = () =>
    app.page.evaluate(() => [...new Set(performance.getEntriesByType("resource").flatMap(({ name }) => /\/(\w+)\/\w+\.(?:js|wasm)$/.exec(name)?.[1] ?? []))]);
  await app.run(ramp(8, 2));
  await expect.poll(() => isStored(app)).toBe(true);
  await app.append("// my work");

  version = "second";
  await app.page.reload();
  await expect(app.notices).toContainText("A new version");
  await app.button("Share").click();
  await expect(app.page.getByRole("img", { name: "QR code" })).toBeVisible();
  expect(await versionsInUse()).toEqual([first]);

  await app.page.reload();
  await app.finished();
  expect(await versionsInUse()).toEqual(["second"]);
  expect(await app.text()).toContain("// my work");
  await server.close();
});

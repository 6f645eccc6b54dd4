// The course, as a learner does it, and a lesson as a teacher writes and shares it.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, linkTo, type Playground, test } from "../support/index.ts";
import { REPOSITORY } from "../support/server.ts";

const LESSONS = readdirSync(join(REPOSITORY, "shaders/lessons")).length;

const pane = (app: Playground) => app.page.getByRole("region", { name: "Lesson" });
const response = (app: Playground) => pane(app).locator(".response");

async function check(app: Playground, verdict: RegExp | string) {
  await app.button("Check").click();
  await expect(response(app)).toContainText(verdict);
}

async function showSolution(app: Playground) {
  const hints = pane(app).locator(".hints > *");
  for (const count of [1, 2]) {
    await app.button("Hint").click();
    await expect(hints).toHaveCount(count);
  }
  await app.button("Show the solution").click();
}

for (const [platform, language] of [["webgpu", "wgsl"], ["plain-http", "hlsl"]] as const) {
  test.describe(() => {
    test.use({ platform });

    test(`the whole course in ${language} with ${platform}: each starter fails and each solution passes`, async ({ app }) => {
      test.slow();
      await app.visit(`#lesson=groups&in=${language}`);
      for (let number = 1; number <= LESSONS; number++) {
        await expect(pane(app).getByRole("heading")).toContainText(`${number}. `);
        await check(app, "Not yet");
        await showSolution(app);
        await check(app, "Correct");
        await app.finished();
        if (number < LESSONS) await app.button("Next lesson").click();
      }
      await app.page.reload();
      await app.button("Lessons").click();
      await expect(app.page.getByRole("dialog").getByText("✓ done")).toHaveCount(LESSONS);
    });
  });
}

test.describe(() => {
  test.use({ platform: "no-webgpu" });

  test("a wrong answer names its thread, and racy and hard-coded ones fail", async ({ app }) => {
    await app.visit("#lesson=one-pixel");
    await check(app, "image[0, 1] should be (0.0, 0.0314, 0.4, 1.0), and is (0.0, 0.0, 0.4, 1.0).");
    await expect(response(app).getByRole("img")).toHaveCount(3);
    await app.button("Thread (0, 1)").click();
    await expect(app.readout).toContainText("(0, 1) =");
    await app.replace("0.0;", "f32(id.y) / 32;");
    await check(app, "not with size image 24 40");

    await app.visit("#lesson=reduction");
    await expect(pane(app).getByRole("heading")).toContainText("Reduction");
    await app.replace("// Fold", "if slot < reach { tile[slot] += tile[slot + reach]; } //");
    await check(app, "The output is right here, but another GPU may get it wrong.");
  });

  test("answers are kept for each lesson and language, and text points at threads and lines", async ({ app, page }) => {
    await app.visit("#lesson=one-pixel");
    await app.button("the thread with ID (12, 5)").click();
    await expect(app.readout).toContainText("(12, 5) =");
    await app.button("Hint").click();
    await app.button("the line that works out red").click();
    expect(await page.evaluate(() => getSelection()!.toString())).toContain("let red");

    await app.append("// mine");
    await app.field("Language").selectOption("HLSL");
    await expect(app.editor).toContainText("numthreads");
    await expect(pane(app)).toContainText("SV_DispatchThreadID");
    await app.visit("#lesson=one-pixel&in=wgsl");
    await expect(app.editor).toContainText("// mine");
    await page.reload();
    await expect(pane(app)).toContainText("One thread, one pixel");
    await expect(app.editor).toContainText("// mine");
    await app.button("Share").click();
    await expect(app.field("Link")).toHaveValue(`${app.url}#lesson=one-pixel&in=wgsl`);
  });

  test("a question is made from the launch, and hides its answer", async ({ app }) => {
    await app.visit("#lesson=guard");
    await app.finished();
    await app.field("Groups X").fill("2");
    await expect(app.arithmetic).toContainText("28 spare");
    await app.button("Quiz me").click();
    await expect(response(app)).toContainText("Click the thread with group");
    const [, group, index] = /group \((\d+), 0, 0\) and index (\d+)/.exec(await response(app).innerText())!;
    await app.choose([64 * Number(group) + Number(index), 0]);
    await app.button("Answer").click();
    await expect(response(app)).toContainText("✓ Right");

    await app.button("Quiz me").click();
    await expect(app.arithmetic).toBeHidden();
    await app.field("Your answer").fill("27");
    await app.button("Answer").click();
    await expect(response(app)).toContainText("No: it is 28.");
  });

  test("a teacher writes an exercise, and a learner solves it from the link in a fresh profile", async ({ app, page, freshProfile, newTab }) => {
    const code = (value: string) => `//! size out 8\n@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) { out[id.x] = ${value}; }`;
    await app.open(code("0"));
    await app.button("Lessons").click();
    await app.button("Write your own").click();
    await page.getByRole("textbox", { name: "Title" }).fill("Doubles");
    await page.getByRole("textbox", { name: "Text and task" }).fill("Store **twice** the ID.");
    await page.getByRole("textbox", { name: "Hints" }).fill("Multiply.");
    await app.button("Test it").click();
    await expect(page.getByRole("dialog")).toContainText("The starter already passes.");
    await page.getByRole("textbox", { name: "Solution" }).fill(code("id.x * 2"));
    await app.button("Test it").click();
    await expect(page.getByRole("dialog")).toContainText("Every solution passes");
    await app.button("Open it as a learner").click();
    await app.button("Share").click();
    await expect(app.field("Link")).toHaveValue(/&lesson=1/);

    const learner = await newTab(await freshProfile());
    await learner.page.goto(await app.field("Link").inputValue());
    await expect(pane(learner).locator("strong")).toHaveText("twice");
    await check(learner, "7 of the 8 elements of out are wrong");
    await learner.replace("= 0", "= id.x + id.x");
    await check(learner, "Correct");
  });

  test("text from a link stays text, and makes no request", async ({ app, page }) => {
    const elsewhere: string[] = [];
    page.on("request", (request) => request.url().startsWith(app.url) || elsewhere.push(request.url()));
    const markup = "<img src=x onerror=alert(1)> <script>alert(2)</script>";
    await app.visit(linkTo(`//! lesson <b>Bold</b>\n//| Hi ${markup} ![alt](http://localhost:9/a.png) [go](javascript:alert(3))\n//! starter\n`));
    await expect(pane(app)).toContainText(`Hi ${markup} alt go`);
    await expect(pane(app).getByRole("heading")).toHaveText("<b>Bold</b>");
    await expect(pane(app).locator("img, script, a, b")).toHaveCount(0);
    expect(elsewhere).toEqual([]);
  });

  for (const colorScheme of ["light", "dark"] as const) {
    test(`axe finds no serious fault in any panel or dialog, ${colorScheme}`, async ({ app, page }) => {
      test.slow();
      const faults: string[] = [];
      const audit = async (where: string, scope = "body") => {
        const { violations } = await new AxeBuilder({ page }).include(scope).setLegacyMode().analyze();
        const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
        faults.push(...serious.map(({ id, nodes }) => `${where}: ${id} at ${nodes[0]!.html.slice(0, 120)}`));
      };
      await page.emulateMedia({ colorScheme });
      await app.visit("#lesson=atomics");
      await check(app, "Not yet");
      await audit("the page");
      for (const tab of await page.getByRole("tab").all()) {
        await tab.click();
        await expect(app.panel).not.toBeEmpty();
        await audit(await tab.innerText(), ".panels");
      }
      for (const name of ["Lessons", "Examples", "Share"]) {
        await app.button(name).click();
        await expect(page.getByRole("dialog").getByRole("button").nth(1)).toBeVisible();
        await audit(name, "dialog");
        await page.keyboard.press("Escape");
      }
      expect(faults).toEqual([]);
    });
  }
});

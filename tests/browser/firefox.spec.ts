// The main path in a second browser, which on Linux has no WebGPU.

import { firefox } from "@playwright/test";
import { expect, linkTo, painting, Playground, test } from "../support/index.ts";

test("in Firefox: the first screen, an edit, a finding, a link, HLSL and an exercise", async ({ siteUrl }) => {
  test.slow();
  const browser = await firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX });
  try {
    const page = await (await browser.newContext({ viewport: { width: 1366, height: 768 } })).newPage();
    const app = new Playground(page, siteUrl);
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));

    await app.visit();
    await app.finished();
    expect(await app.valueAt([3, 0])).toEqual([0, 0.2, 0, 1]);

    await app.field("Groups X").press("ArrowDown");
    await expect(app.arithmetic).toContainText("2,048 texels left out");
    await expect(app.findings).toContainText(["2,048 texels of image are never written"]);
    await app.append("oops");
    await expect(app.status).toContainText("Old picture");
    await page.reload();
    await expect(app.editor).toContainText("oops");

    await app.visit(linkTo(painting("vec4f(0, 1, 0, 1)")));
    await app.expectColour([0, 255, 0]);

    await app.visit("#lesson=barriers&in=hlsl");
    await app.button("Add GroupMemoryBarrierWithGroupSync()").click();
    await app.button("Check").click();
    await expect(page.getByRole("region", { name: "Lesson" })).toContainText("Correct");
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});

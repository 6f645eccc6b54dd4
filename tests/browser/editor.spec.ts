import { BLUE, expect, GREEN, painting, type Playground, RED, test } from "../support/index.ts";

const SKETCH = painting("vec4f(1, 0, 0, 1)");

function underlined(app: Playground) {
  return app.editor.locator(".cm-lintRange-error");
}

test("every keystroke runs, and the last good picture stays, marked as old", async ({ app, page }) => {
  await app.run(SKETCH);
  await app.select("1, 0, 0");
  await page.keyboard.type("0, 1");
  await expect(app.status).toContainText("Old picture");
  await expect(app.findings).toHaveText([/error.*line 6/]);
  const [red, green] = await app.colourAt([3, 3]);
  expect(red).toBeGreaterThan(green + 40);
  await page.keyboard.type(", 0");
  await app.expectColour(GREEN);
  await expect(app.findings).toHaveCount(0);
  await expect(underlined(app)).toHaveCount(0);
});

test("errors are underlined at the right column after Chinese, Japanese and emoji", async ({ app, page }) => {
  const comment = "/* 线程组 スレッド 🧵👩‍👩‍👧 𠮷 */";
  await app.open(`${comment}\n${painting("vec4f(1)", { before: `${comment} let 颜色 = missing + 1;` })}`);
  await expect(underlined(app)).toHaveText(["missing"]);
  await app.findings.getByRole("button", { name: "line 6" }).click();
  await expect.poll(() => page.evaluate(() => String(getSelection()))).toBe("missing");

  // Only the browser objects to equal edges.
  await app.setText(painting("vec4f(1)", { before: `${comment} let x = smoothstep(1.0, 1.0, f32(id.x));` }));
  await expect(app.findings).toHaveText([/error.*line 5.*Smoothstep/]);
  await expect.poll(async () => (await underlined(app).allInnerTexts()).join("")).toBe("smoothstep(1.0, 1.0, f32(id.x))");
});

test("an input method can compose text", async ({ app, page, context }) => {
  await app.run(SKETCH);
  await app.append("// ");
  const session = await context.newCDPSession(page);
  for (const text of ["n", "に", "にh", "にほ", "にほん"]) {
    await session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    await app.expectText(`${SKETCH}// ${text}`);
  }
  await session.send("Input.insertText", { text: "日本" });
  await app.expectText(`${SKETCH}// 日本`);
  await app.expectColour(RED);
});

test("keywords, numbers and comments are highlighted", async ({ app }) => {
  await app.run(`${SKETCH}// A remark\n`);
  const colours = ["fn", "8", "// A remark"].map((token) =>
    app.editor.getByText(token, { exact: true }).first().evaluate((span) => getComputedStyle(span).color),
  );
  const plain = app.editor.evaluate((content) => getComputedStyle(content).color);
  expect(new Set(await Promise.all([plain, ...colours])).size).toBe(4);
});

test("built-ins and the user's own names complete, and say what they are on hover", async ({ app, page }) => {
  await app.run(painting("vec4f(1)", { before: "let brightness = 0.5; let copy = 42;" }));
  await app.select("42");
  await page.keyboard.type("brig");
  await page.getByRole("option", { name: "brightness" }).click();
  await page.keyboard.type(" * inverseS");
  await page.getByRole("option", { name: "inverseSqrt" }).click();
  await page.keyboard.type("(4.0)");
  await app.expectText(/let copy = brightness \* inverseSqrt\(4\.0\);/);

  for (const [name, said] of [["textureStore", /textureStore\(/], ["image,", /texture_storage_2d/]] as const) {
    await app.select(name);
    const { x, y } = await page.evaluate(() => getSelection()!.getRangeAt(0).getBoundingClientRect().toJSON());
    await page.mouse.move(x + 9, y + 6);
    await expect(page.locator(".cm-tooltip .hover")).toContainText(said);
  }
});

test("search, comment toggling and undo", async ({ app, page }) => {
  await app.run(SKETCH);
  await app.editor.press("ControlOrMeta+f");
  await page.keyboard.type("textureStore");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await page.keyboard.press("ControlOrMeta+/");
  await app.expectText(SKETCH.replace("textureStore", "// textureStore"));
  await page.keyboard.press("ControlOrMeta+z");
  await app.expectText(SKETCH);
  await app.expectColour(RED);
});

test("a file opens as people really save it, and downloads under its name", async ({ app }) => {
  await app.visit();
  const fromWindows = `\uFEFF${SKETCH.replaceAll("\n", "\r\n")}`;
  await app.upload(app.button("Open"), { "MINE.WGSL": fromWindows });
  await app.expectText(SKETCH);
  await app.expectColour(RED);
  const { name, bytes } = await app.download(app.button("Download"));
  expect([name, bytes.toString()]).toEqual(["MINE.wgsl", SKETCH]);

  const fromWebPage = painting("vec4f(0,\u00A01,\u00A00, 1)");
  await app.upload(app.button("Open"), { "wide.wgsl": Buffer.from(`\uFEFF${fromWebPage}`, "utf16le") });
  await app.expectColour(GREEN);

  await app.upload(app.button("Open"), { "huge.wgsl": "//\n".repeat(1_000_000) });
  await expect(app.notices).toContainText("huge.wgsl is larger than");
  await app.expectColour(GREEN);
});

test("a dropped file opens, and Back returns to what was there", async ({ app, page }) => {
  await app.run(SKETCH);
  const dropped = painting("vec4f(0, 0, 1, 1)");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "dropped.wgsl"));
    return transfer;
  }, dropped);
  await app.editor.dispatchEvent("drop", { dataTransfer });
  await app.expectText(dropped);
  await app.expectColour(BLUE);
  await page.goBack();
  await app.expectText(SKETCH);
});

test("a long sketch runs after typing, and the next sketch opens at its top", async ({ app, page }) => {
  await app.run(`${"// A line of remarks.\n".repeat(2000)}${SKETCH}`);
  await app.editor.press("ControlOrMeta+End");
  await expect(app.editor).toContainText("textureStore");
  await app.select("1, 0, 0");
  await page.keyboard.type("0, 1, 0");
  await app.expectColour(GREEN);
  await app.openExample("boids");
  await expect(app.editor.getByText("// Boids")).toBeInViewport();
});

test("markup in a sketch stays text", async ({ app, page }) => {
  const markup = "<b id=made>bold</b>";
  await app.open(`// ${markup}\n//! fill image image ${markup}\n${SKETCH}`);
  await expect(app.findings).toContainText([markup]);
  await expect(page.locator("header.top")).toContainText(markup);
  await expect(page.locator("#made")).toHaveCount(0);
});

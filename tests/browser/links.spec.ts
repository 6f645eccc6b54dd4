// Links, and drafts.

import { randomBytes } from "node:crypto";
import { BLUE, expect, GREEN, linkTo, painting, type Playground, RED, source, test, textIn } from "../support/index.ts";

const SKETCH = `// Mine 线程 🧵\n${painting("vec4f(1, 0, 0, 1)")}`;

async function expectAddress(app: Playground, text: string) {
  await expect.poll(() => textIn(app.page.url())).toBe(text);
  expect(app.page.url().split("#")[0]).toBe(app.url);
}

/** The titles under Recent. */
async function recent(app: Playground): Promise<string[]> {
  await app.button("Recent").click();
  const titles = app.page.getByRole("dialog").locator("li .link");
  await titles.first().waitFor();
  const found = await titles.allInnerTexts();
  await app.page.keyboard.press("Escape");
  return found.toSorted();
}

test("the address follows the text, with far fewer changes than keystrokes", async ({ app, page }) => {
  await app.run(SKETCH);
  let changes = 0;
  page.on("framenavigated", () => changes++);
  const typed = "// one two three four five six";
  await app.append(typed);
  await expectAddress(app, SKETCH + typed);
  expect(changes).toBeLessThan(typed.length / 3);
});

test("Share copies a link that gives the same picture and thread in a fresh profile", async ({ app, page, context, freshProfile, newTab }) => {
  await context.grantPermissions(["clipboard-read"]);
  await app.openExample("unrolled-loop");
  await app.replace("set turns 8", "set turns 3");
  await app.choose([9, 2]);
  await app.button("Share").click();
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  await app.field("Include the chosen thread, colours and panel").check();
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(copied).toContain("&thread=9,2,0");
  const link = await copied();
  await page.keyboard.press("Escape");

  const other = await newTab(await freshProfile());
  await other.page.goto(link);
  await other.finished();
  await other.expectText(source("shaders/unrolled-loop.wgsl").replace("set turns 8", "set turns 3"));
  await expect(other.readout).toContainText("(9, 2) =");
  const [mine, theirs] = [await app.savedPng(), await other.savedPng()];
  expect(theirs.mismatches((x, y) => mine.at(x, y))).toEqual([]);
  expect(mine.at(0, 0)).not.toEqual(mine.at(99, 99));
});

test("a link that is too long for a QR code says so", async ({ app, page }) => {
  await app.run(`${SKETCH}// ${randomBytes(3000).toString("hex")}`);
  await app.button("Share").click();
  await expect(page.getByRole("dialog")).toContainText("a QR code holds 2,953 at most");
});

test("a link of format 1 opens, whatever further keys it has", async ({ app }) => {
  const packed =
    "eJw1jU0KwjAQRveeYpYJBKk_i9KK5A4eICTtNAy2mZImbVW8u1Zw8_jgwfe0j5xHUUjQjkJLwW97thG4goRryhHNlDhaj-bYXqJ3tsyB46BgiZTwWu90w8OYE4JeON5_h2aiJ4pSQSmhC9AJ7TL1iYLwPTvbGwozNzYRB0OtBKpgxuaUJbz-1ds3ioIV0H59qE2fO1EoOCjYKGUN7w-_-T_4";
  await app.visit(`#v1=${packed}&thread=3,4&unknown=key&lanes=nonsense`);
  await app.expectColour(GREEN);
  await expect(app.readout).toHaveText("(3, 4) = 0.0, 1.0, 0.0, 1.0");
});

test("a cut, damaged or unknown link says so, and what was open stays", async ({ app }) => {
  const whole = linkTo(SKETCH);
  await app.visit(whole.slice(0, -3));
  await expect(app.notices).toContainText("cut short or damaged");
  const links = {
    [whole.slice(0, 60) + whole.slice(64)]: "cut short or damaged",
    "#v1=": "cut short or damaged",
    "#v2=abc": "a later version",
    "#example=nothing": "no example called nothing",
    [linkTo(" ".repeat(3_000_000))]: "more than 2 MiB",
  };
  await app.open(SKETCH);
  await app.expectColour(RED);
  await expect(app.notices).toHaveCount(0);
  for (const [link, message] of Object.entries(links)) {
    await app.visit(link);
    await expect(app.notices).toContainText(message);
    await app.button("Dismiss").click();
    await app.expectText(SKETCH);
  }
});

test("work survives a reload that comes before the address has followed", async ({ app, page }) => {
  await app.run(SKETCH);
  await app.replace("1, 0, 0", "0, 0, 1");
  await page.reload();
  await app.expectText(SKETCH.replace("1, 0, 0", "0, 0, 1"));
  await app.expectColour(BLUE);
});

test("work survives a crash of the tab", async ({ app, page, context, newTab }) => {
  await app.run(SKETCH);
  await app.append("// the last words");
  const session = await context.newCDPSession(page);
  await Promise.all([page.waitForEvent("crash"), void session.send("Page.crash").catch(() => {})]);
  const reopened = await newTab();
  await reopened.visit();
  await reopened.expectText(`${SKETCH}// the last words`);
});

test("two tabs keep their own work, and opening a link overwrites neither", async ({ app, newTab }) => {
  await app.run(SKETCH);
  await app.replace("Mine 线程 🧵", "First");
  const second = await newTab();
  await second.visit();
  await second.replace("First", "Second");
  await app.append("// more");
  await Promise.all([app.page.reload(), second.page.reload()]);
  await app.expectText(/^\/\/ First\n.*\/\/ more$/s);
  await second.expectText(/^\/\/ Second\n.*}\n$/s);

  await second.open(`// Linked\n${painting("vec4f(0, 0, 1, 1)")}`);
  await second.expectColour(BLUE);
  await second.append("// edited");
  expect(await recent(second)).toEqual(["First", "Linked", "Second"]);
  await second.button("Recent").click();
  await second.button("Second").click();
  await second.expectText(/^\/\/ Second\n/);
  await second.expectColour(RED);
});

test("a stored draft of format 1 opens", async ({ app, page }) => {
  await page.addInitScript((text) => {
    localStorage.setItem("threadlens.draft.1-1", JSON.stringify({ format: 1, saved: 1, name: "", text }));
  }, SKETCH);
  await app.visit();
  await app.expectText(SKETCH);
});

const STORAGE_FAULTS = {
  "is full": () => {
    for (let size = 1 << 22; size >= 1; size >>= 1) {
      try {
        localStorage.setItem(`${size}`, "x".repeat(size));
      } catch {
        // A smaller piece may still fit.
      }
    }
  },
  "is turned off": () => {
    for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("Access is denied for this document.", "SecurityError");
        },
      });
    }
  },
};

for (const [fault, cause] of Object.entries(STORAGE_FAULTS)) {
  test(`where storage ${fault} the page says so, and editing goes on`, async ({ app, page }) => {
    await page.addInitScript(cause);
    await app.run(SKETCH);
    await app.replace("1, 0, 0", "0, 1, 0");
    await expect(app.notices).toContainText(`storage ${fault}`);
    await app.expectColour(GREEN);
    await expectAddress(app, SKETCH.replace("1, 0, 0", "0, 1, 0"));
    await page.reload();
    await app.expectColour(GREEN);
  });
}

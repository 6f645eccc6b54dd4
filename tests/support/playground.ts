// The page, as a user sees and works it. Nothing here reaches into the app.

import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";
import { linkTo } from "./links.ts";
import { Pixels, type Rgb } from "./pixels.ts";

export type Cell = [x: number, y: number, z?: number];

export interface Download {
  name: string;
  bytes: Buffer;
}

export class Playground {
  readonly editor: Locator;
  /** One row for each finding, such as "error line 3 …". Guesses are not among them. */
  readonly findings: Locator;
  readonly guesses: Locator;
  /** The board that holds the result, with all threads over it. */
  readonly result: Locator;
  /** The engine's image, beneath that board. */
  readonly picture: Locator;
  /** Empty while the picture is the finished result of the present text. */
  readonly status: Locator;
  /** Such as "(3, 4) = 1.0, 0.0, 0.5, 1.0". */
  readonly readout: Locator;
  readonly arithmetic: Locator;
  readonly badge: Locator;
  readonly notices: Locator;
  readonly panel: Locator;

  constructor(
    readonly page: Page,
    /** The site's address, with no fragment. */
    readonly url: string,
  ) {
    this.editor = page.getByRole("textbox", { name: "Shader code" });
    this.findings = page.getByRole("log", { name: "Findings" }).locator("li:not(.guess)");
    this.guesses = page.getByRole("log", { name: "Findings" }).locator("li.guess");
    this.result = page.getByRole("application", { name: "The result" });
    this.picture = this.result.locator(".image canvas");
    this.status = page.locator(".stage-of-picture > [role=status]");
    this.readout = page.locator(".result output.readout");
    this.arithmetic = page.locator(".arithmetic");
    this.badge = page.locator("button.badge");
    this.notices = page.locator(".notice");
    this.panel = page.getByRole("tabpanel");
  }

  /** Goes to the site, and waits for the editor. From the site itself, this changes the fragment alone. */
  async visit(fragment = "") {
    await this.page.goto(this.url + fragment);
    await this.editor.waitFor();
  }

  /** Follows a link to a sketch, which need not be able to run. */
  async open(text: string, view: Record<string, string> = {}) {
    await this.visit(linkTo(text, view));
  }

  /** Follows a link to a sketch, and waits for its picture. */
  async run(text: string, view: Record<string, string> = {}) {
    await this.open(text, view);
    await this.finished();
  }

  async openExample(name: string) {
    await this.visit(`#example=${name}`);
    await this.finished();
  }

  /** Waits for a picture that is not marked. After an edit, wait for the new value instead. */
  async finished() {
    await expect(this.picture).toBeVisible();
    await expect(this.status).toBeEmpty();
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** A number field, list, slider or checkbox. */
  field(label: string | RegExp): Locator {
    return this.page.getByLabel(label, { exact: true });
  }

  async openPanel(title: string) {
    await this.page.getByRole("tab", { name: title }).click();
  }

  /** The whole text. The editor draws only part of a long one, which is therefore downloaded. */
  async text(): Promise<string> {
    const drawn = await this.editor.evaluate((content) =>
      content.querySelector(".cm-gap") ? undefined : [...content.querySelectorAll(".cm-line")].map((line) => line.textContent),
    );
    return drawn?.join("\n") ?? (await this.download(this.button("Download"))).bytes.toString();
  }

  /** Replaces everything in one step, as pasting does. */
  async setText(text: string) {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /** Selects the first occurrence of `target`, which must be on a line that is drawn. */
  async select(target: string) {
    await this.editor.focus();
    await this.editor.evaluate((content, wanted) => {
      const walker = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
      const places: [Node, number][] = [];
      while (walker.nextNode()) {
        for (let at = 0; at < walker.currentNode.textContent!.length; at++) places.push([walker.currentNode, at]);
      }
      const start = content.textContent.indexOf(wanted);
      if (start < 0) throw new Error(`The editor does not show "${wanted}"`);
      const [first, last] = [places[start]!, places[start + wanted.length - 1]!];
      getSelection()!.setBaseAndExtent(first[0], first[1], last[0], last[1] + 1);
      // The browser would tell the editor too, but maybe only after the next key.
      document.dispatchEvent(new Event("selectionchange"));
    }, target);
  }

  /** Puts `replacement` in place of the first occurrence of `target`, in one step. */
  async replace(target: string, replacement: string) {
    await this.select(target);
    await (replacement ? this.page.keyboard.insertText(replacement) : this.page.keyboard.press("Delete"));
  }

  /** Types key by key at the end of the text. */
  async append(keys: string) {
    await this.editor.press("ControlOrMeta+End");
    await this.page.keyboard.type(keys);
  }

  /** Chooses a thread with the keyboard, so that the readout and the ID panel show it. */
  async choose([x, y, z = 0]: Cell) {
    await this.page.mouse.move(0, 0);
    await this.result.press("Home");
    const down = (await this.isYUp()) ? "ArrowUp" : "ArrowDown";
    for (const [key, cells] of [["ArrowRight", x], [down, y], ["PageDown", z]] as const) {
      for (let left = cells; left > 0; left -= left >= 8 ? 8 : 1) {
        await this.page.keyboard.press(left >= 8 ? `Shift+${key}` : key);
      }
    }
  }

  /** The exact values of a texel, or of element `[index]` of an array, while nothing is playing. */
  async valueAt(cell: Cell | [index: number]): Promise<number[]> {
    await this.choose([cell[0], cell[1] ?? 0, cell[2]]);
    const place = cell.length === 1 ? `[${cell[0]}]` : `(${cell.join(", ")})`;
    await expect(this.readout).toContainText(`${place} = `);
    return (await this.readout.innerText()).split(" = ")[1]!.split(", ").map(Number);
  }

  /** Where the middle of a texel is on the page, while the whole picture is in view at full detail. */
  async pointOf([x, y]: Cell): Promise<{ x: number; y: number }> {
    const [across, down] = await this.shareOf([x, y]);
    const box = (await this.picture.boundingBox())!;
    return { x: box.x + across * box.width, y: box.y + down * box.height };
  }

  /** The colour that a screenshot shows for a texel, under the same condition. */
  async colourAt(cell: Cell): Promise<Rgb> {
    const [across, down] = await this.shareOf(cell);
    const shot = await this.screenshot();
    return shot.at(Math.floor(across * shot.width), Math.floor(down * shot.height));
  }

  /** Waits until a texel on screen has this colour, and nothing marks the picture. */
  async expectColour(colour: Rgb, cell: Cell = [3, 3]) {
    await expect(async () => expect(await this.colourAt(cell)).toEqual(colour)).toPass({ timeout: 15_000 });
    await expect(this.status).toBeEmpty();
  }

  /** Waits until the editor holds this text, or text that matches. */
  async expectText(text: string | RegExp) {
    const polled = expect.poll(() => this.text());
    await (typeof text === "string" ? polled.toBe(text) : polled.toMatch(text));
  }

  /** The picture as it is on screen, in device pixels, without what is drawn over it. */
  async screenshot(): Promise<Pixels> {
    const style = ".result .board > canvas, .stage-of-picture > [role=status] { visibility: hidden }";
    return Pixels.decode(this.page, await this.page.screenshot({ clip: (await this.picture.boundingBox())!, style }));
  }

  async savedPng(): Promise<Pixels> {
    return Pixels.decode(this.page, (await this.download(this.button("Save as PNG"))).bytes);
  }

  async download(button: Locator): Promise<Download> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  /** Picks files in the dialog that `button` opens. */
  async upload(button: Locator, files: Record<string, string | Buffer>) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), button.click()]);
    await chooser.setFiles(Object.entries(files).map(([name, data]) => ({ name, mimeType: "", buffer: Buffer.from(data) })));
  }

  private async shareOf([x, y]: Cell): Promise<[across: number, down: number]> {
    const { width, height } = await this.picture.evaluate((canvas: HTMLCanvasElement) => ({
      width: canvas.width,
      height: canvas.height,
    }));
    const down = (y + 0.5) / height;
    return [(x + 0.5) / width, (await this.isYUp()) ? 1 - down : down];
  }

  private async isYUp(): Promise<boolean> {
    return (await this.result.locator(".image").getAttribute("style"))?.includes("scaleY(-1)") ?? false;
  }
}

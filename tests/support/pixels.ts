import type { Page } from "@playwright/test";

export type Rgb = [red: number, green: number, blue: number];

/** A decoded image, eight bits a channel. */
export class Pixels {
  constructor(
    readonly width: number,
    readonly height: number,
    readonly rgba: Uint8Array,
  ) {}

  /** Decodes with the browser's own decoder. */
  static async decode(page: Page, png: Buffer): Promise<Pixels> {
    const { width, height, rgba } = await page.evaluate(async (bytes) => {
      const image = await createImageBitmap(new Blob([bytes]), { colorSpaceConversion: "none" });
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true })!;
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, image.width, image.height);
      return { width: image.width, height: image.height, rgba: new Uint8Array(data.buffer) };
    }, new Uint8Array(png));
    return new Pixels(width, height, rgba);
  }

  at(x: number, y: number): Rgb {
    const start = 4 * (y * this.width + x);
    return [...this.rgba.subarray(start, start + 3)] as Rgb;
  }

  /** The first few pixels that differ from `expected`, in words. Compare it with `[]`. */
  mismatches(expected: (x: number, y: number) => Rgb, tolerance = 0): string[] {
    const found: string[] = [];
    for (let index = 0; index < this.width * this.height && found.length < 5; index++) {
      const [x, y] = [index % this.width, Math.floor(index / this.width)];
      const [actual, wanted] = [this.at(x, y), expected(x, y)];
      if (actual.some((value, channel) => Math.abs(value - wanted[channel]!) > tolerance)) {
        found.push(`(${x}, ${y}) is ${actual}, not ${wanted}`);
      }
    }
    return found;
  }
}

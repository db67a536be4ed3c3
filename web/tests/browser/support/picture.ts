import { expect, type Page } from "@playwright/test";
import { PNG } from "pngjs";

export interface Spot {
  readonly x: number;
  readonly y: number;
  readonly area: number;
}

const CHANNELS = { red: 0, green: 1, blue: 2 } as const;

/** Pixels, and the measurements that the tests make on them. */
export class Picture {
  readonly width: number;
  readonly height: number;
  private readonly rgba: Buffer;

  constructor(png: Buffer) {
    ({ width: this.width, height: this.height, data: this.rgba } = PNG.sync.read(png));
  }

  /** The centre and area of what has this pure colour. Fails if nothing has. */
  spot(colour: keyof typeof CHANNELS): Spot {
    let [x, y, area] = [0, 0, 0];
    for (let i = 0; i < this.width * this.height; i++) {
      const own = this.rgba.readUInt8(4 * i + CHANNELS[colour]);
      if (own < 128 || this.sum(i) - own > 64) continue;
      x += (i % this.width) + 0.5;
      y += Math.floor(i / this.width) + 0.5;
      area++;
    }
    expect(area, `the number of ${colour} pixels`).toBeGreaterThan(0);
    return { x: x / area, y: y / area, area };
  }

  /** The mean of all colour values, from 0 to 255. */
  get light(): number {
    let total = 0;
    for (let i = 0; i < this.width * this.height; i++) total += this.sum(i);
    return total / (3 * this.width * this.height);
  }

  /** How many pixels are not the same in `other`. */
  differences(other: Picture): number {
    expect([other.width, other.height]).toEqual([this.width, this.height]);
    let count = 0;
    for (let i = 0; i < this.rgba.length; i += 4) {
      if (this.rgba.readUInt32LE(i) !== other.rgba.readUInt32LE(i)) count++;
    }
    return count;
  }

  private sum(pixel: number): number {
    return (
      this.rgba.readUInt8(4 * pixel) + this.rgba.readUInt8(4 * pixel + 1) + this.rgba.readUInt8(4 * pixel + 2)
    );
  }
}

/** The canvas, without the controls over it, once it shows the final frame of the newest view. */
export async function finalPicture(page: Page): Promise<Picture> {
  // Input and resizing reach the page by its next animation frame.
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const canvas = page.locator("canvas");
  await expect(canvas).toHaveAttribute("aria-busy", "false");
  const url = await canvas.evaluate((element: HTMLCanvasElement) => element.toDataURL());
  return new Picture(Buffer.from(url.slice(url.indexOf(",") + 1), "base64"));
}

export async function openPicture(page: Page, url: string): Promise<Picture> {
  await page.goto(url);
  return finalPicture(page);
}

/** Drags by (dx, dy) from the middle of the page, and gives the picture that results. */
export async function drag(
  page: Page,
  button: "left" | "middle" | "right",
  dx: number,
  dy: number,
): Promise<Picture> {
  const [x, y] = await page.evaluate(() => [innerWidth / 2, innerHeight / 2] as const);
  await page.mouse.move(x, y);
  await page.mouse.down({ button });
  await page.mouse.move(x + dx, y + dy, { steps: 5 });
  await page.mouse.up({ button });
  return finalPicture(page);
}

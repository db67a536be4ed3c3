import { expect, type Page } from "@playwright/test";
import { test } from "./support/fixtures";
import { finalPicture, openPicture } from "./support/picture";
import { markersView } from "./support/volumes";

interface Bitmaps {
  made: number;
  open: number;
}
declare const bitmaps: Bitmaps;

/** Runs in the page. A bitmap's pixels lie outside the heap, so bitmaps are counted separately. */
function countBitmaps(): void {
  const counts: Bitmaps = { made: 0, open: 0 };
  const create = createImageBitmap.bind(globalThis);
  const counting = async (source: Blob, options: ImageBitmapOptions): Promise<ImageBitmap> => {
    const bitmap = await create(source, options);
    const close = bitmap.close.bind(bitmap);
    bitmap.close = () => {
      counts.open--;
      close();
    };
    counts.made++;
    counts.open++;
    return bitmap;
  };
  Object.assign(globalThis, { bitmaps: counts, createImageBitmap: counting });
}

async function dragFor(page: Page, frames: number): Promise<void> {
  const made = () => page.evaluate(() => bitmaps.made);
  const last = (await made()) + frames;
  await page.mouse.move(200, 180);
  await page.mouse.down();
  for (let turn = 0; (await made()) < last; turn++) {
    await page.mouse.move(turn % 2 ? 200 : 280, 160 + (turn % 40), { steps: 20 });
  }
  await page.mouse.up();
  // The orientation cube has an element for each face in sight, so the camera is reset before elements are
  // counted.
  await page.keyboard.press("r");
  await finalPicture(page);
}

test("a thousand frames leave nothing behind in the tab", async ({ page, server }) => {
  test.slow();
  await page.addInitScript(countBitmaps);
  await openPicture(page, server.link({ view: markersView() }));
  const devtools = await page.context().newCDPSession(page);
  const held = async () => {
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize } = await devtools.send("Runtime.getHeapUsage");
    return { usedSize, ...(await devtools.send("Memory.getDOMCounters")) };
  };

  // The first drag lets the browser compile the code, which takes room in the heap too.
  await dragFor(page, 500);
  const before = await held();
  await dragFor(page, 1000);
  const after = await held();

  expect(await page.evaluate(() => bitmaps.open)).toBe(0);
  expect(after.nodes).toBeLessThanOrEqual(before.nodes);
  expect(after.jsEventListeners).toBeLessThanOrEqual(before.jsEventListeners);
  expect(after.usedSize - before.usedSize).toBeLessThan(300_000);
});

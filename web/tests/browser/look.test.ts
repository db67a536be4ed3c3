import { expect, type Page } from "@playwright/test";
import { click, DESKTOP, type, viewInAddress } from "./support/controls";
import { test } from "./support/fixtures";
import { drag, dragFrom, finalPicture, openPicture, placeIn } from "./support/picture";
import { CLOUD, MARKERS, markersView } from "./support/volumes";

/**
 * This look is faint, and brighter with the value, so that every key changes the picture in a known
 * direction.
 */
const greyCloud = {
  samples: 1,
  lighting: "none",
  layers: [
    {
      window: [0, 255],
      opacity: [
        [0, 0],
        [255, 0.03],
      ],
      color: [
        [0, 0, 0, 0],
        [255, 1, 1, 1],
      ],
    },
  ],
};

const keys = [
  { key: "+", shown: "Density 1.20", brighter: true },
  { key: "=", shown: "Density 1.20", brighter: true },
  { key: "-", shown: "Density 0.80", brighter: false },
  { key: "]", shown: "Brightness 1.10", brighter: true },
  { key: "[", shown: "Brightness 0.90", brighter: false },
  { key: ";", shown: "Transfer offset 0.01", brighter: false },
  { key: "'", shown: "Transfer offset -0.01", brighter: true },
  { key: ".", shown: "Transfer scale 1.01", brighter: true },
  { key: ",", shown: "Transfer scale 0.99", brighter: false },
];

/** An announcement is soon gone, so the page itself watches for it. */
async function pressAndHear(page: Page, key: string, announcement: string): Promise<void> {
  const watch = await page.evaluateHandle((text) => {
    const heard = new Promise<void>((done) => {
      const observer = new MutationObserver(() => document.body.innerText.includes(text) && done());
      observer.observe(document.body, {
        subtree: true,
        childList: true,
        characterData: true,
        attributes: true,
      });
    });
    return { heard };
  }, announcement);
  await page.keyboard.press(key);
  await watch.evaluate(({ heard }) => heard);
}

test("the keys of the classic sample change the look", async ({ page, server }) => {
  const before = await openPicture(page, server.link({ volume: CLOUD, view: greyCloud }));
  for (const { key, shown, brighter } of keys) {
    await pressAndHear(page, key, shown);
    const gain = (await finalPicture(page)).light / before.light;
    if (brighter) expect(gain, shown).toBeGreaterThan(1.005);
    else expect(gain, shown).toBeLessThan(0.995);
    await page.keyboard.press("Control+z");
  }
});

for (const view of [{}, { preset: "classic" }]) {
  test(`the f key switches filtering and nothing else in ${JSON.stringify(view)}`, async ({
    page,
    server,
  }) => {
    const linear = await openPicture(page, server.link({ volume: CLOUD, view }));
    await pressAndHear(page, "f", "Filtering nearest");
    expect((await finalPicture(page)).differences(linear)).toBeGreaterThan(500);
    await pressAndHear(page, "f", "Filtering linear");
    expect((await finalPicture(page)).differences(linear)).toBe(0);
  });
}

test.describe("the panel", () => {
  test.use(DESKTOP);

  test("presets are thumbnails of this volume, and keep the camera", async ({ page, server }) => {
    await openPicture(page, server.link({ volume: CLOUD, view: { samples: 1 } }));
    const thumbnail = page.getByRole("button", { name: "Classic" }).locator("img");
    await expect(thumbnail).toHaveJSProperty("naturalWidth", 144);
    const plain = await drag(page, "middle", 60, 0);
    await click(page, "Classic");
    expect((await finalPicture(page)).differences(plain)).toBeGreaterThan(500);
    await click(page, "Automatic");
    expect((await finalPicture(page)).differences(plain)).toBe(0);
  });

  test("the editor drags, types, adds, deletes, colours and shifts", async ({ page, server }) => {
    await openPicture(page, server.link({ volume: MARKERS, view: { ...markersView(), samples: 1 } }));
    const shown = async () => {
      const picture = await finalPicture(page);
      return (["red", "green", "blue"] as const).filter((colour) => picture.area(colour) > 100);
    };
    const point = (name: string) => page.getByRole("button", { name });
    const plot = page.locator(".plot");
    await plot.scrollIntoViewIfNeeded();
    const pixelsPerValue = ((await plot.boundingBox())?.width ?? 0) / 240;

    await dragFrom(page, await placeIn(point("Opacity point 2")), 0, 200);
    expect(await shown()).toEqual([]);
    await type(page, "Point opacity", "1");
    await type(page, "Point value", "150");
    await point("Opacity point 1").click();
    await type(page, "Point value", "100");
    expect(await shown()).toEqual(["green", "blue"]);

    await plot.dblclick({ position: { x: 215 * pixelsPerValue, y: 119 } });
    await type(page, "Point opacity", "0");
    expect(await shown()).toEqual(["green"]);
    await point("Opacity point 3").press("Delete");
    expect(await shown()).toEqual(["green", "blue"]);

    await point("Colour point 3").click();
    await page.getByLabel("Point colour").fill("#ff0000");
    expect(await shown()).toEqual(["red", "green"]);

    // Only the brightest marker is left, with the colour that the middle one had.
    await dragFrom(page, await placeIn(plot, [20, 40]), 80 * pixelsPerValue, 0);
    expect(await shown()).toEqual(["green"]);
  });

  test("mode, lighting and background change the picture, and no default gets into the link", async ({
    page,
    server,
  }) => {
    await page.setViewportSize({ width: 900, height: 300 });
    const lit = await openPicture(page, server.link({ volume: CLOUD }));
    await click(page, "Flat");
    expect((await finalPicture(page)).differences(lit)).toBeGreaterThan(500);
    await page.getByLabel("Mode").selectOption("Maximum (MIP)");
    await page.getByLabel("Background", { exact: true }).fill("#0000ff");
    const projection = await finalPicture(page);
    expect(projection.at(0, 0)).toEqual([0, 0, 255]);
    expect(projection.spot("white").area).toBeGreaterThan(500);
    await expect
      .poll(() => viewInAddress(page))
      .toEqual({
        version: 1,
        viewer: { version: 1 },
        volume: CLOUD,
        camera: { fit: "content" },
        lighting: "none",
        mode: "mip",
        background: [0, 0, 1],
      });
  });
});

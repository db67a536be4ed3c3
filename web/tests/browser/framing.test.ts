/** The fitted camera, the lens, and the options of cinematic pictures. */

import { expect, type Page } from "@playwright/test";
import type { View } from "../../src/document/view";
import { click, type, unfold, viewInAddress } from "./support/controls";
import { test } from "./support/fixtures";
import { drag, finalPicture, openPicture, paneOf, Picture, placeIn } from "./support/picture";
import { CT, MARKERS, markersView, PATIENT, writeKinds } from "./support/volumes";

test.use({ viewport: { width: 900, height: 300 } });

/** The width of what shows in the middle row, as a share of the picture's height. */
function width(picture: Picture): number {
  const [first, last] = picture.extent(picture.height / 2, 12);
  return (last - Math.max(first, 0)) / picture.height;
}

const cameraIn = (page: Page) => (viewInAddress(page) as View | null)?.camera;

test("the content fills the pane and its thumbnail, but a stored link keeps its box", async ({
  page,
  server,
  folder,
}) => {
  writeKinds(folder);
  const fitted = await openPicture(page, server.link({ volume: CT }));
  expect(width(fitted)).toBeGreaterThan(0.85);
  const thumbnail = page.getByRole("button", { name: "Automatic" }).locator("img");
  await expect(thumbnail).toHaveJSProperty("naturalWidth", 144);
  expect(width(new Picture(await thumbnail.screenshot()))).toBeGreaterThan(0.85);

  const stored = { version: 1, viewer: { version: 1 }, volume: CT };
  await page.goto("about:blank");
  expect(width(await openPicture(page, server.link({ view: stored })))).toBeLessThan(0.65);
  await click(page, "Reset the camera");
  expect((await finalPicture(page)).differences(fitted)).toBe(0);
});

test("the camera stays while the look changes, and a reset fits it again", async ({ page, server }) => {
  const view = { samples: 1, camera: { fit: "content" } };
  const cube = await openPicture(page, server.link({ volume: PATIENT, view }));
  await unfold(page, "Values");
  // Only the small ball is left, at the top right.
  await type(page, "Threshold value", "150");
  expect(width(await finalPicture(page))).toBe(0);
  await click(page, "Undo");
  expect((await finalPicture(page)).differences(cube)).toBe(0);
  await expect.poll(() => cameraIn(page)).toEqual(view.camera);
  await click(page, "Redo");
  await click(page, "Reset the camera");
  expect(width(await finalPicture(page))).toBeGreaterThan(0.6);
});

test("a crop does not move the camera, and a slice still gets its own", async ({ page, server }) => {
  const whole = await openPicture(page, server.link({ volume: PATIENT }));
  await click(page, "Tools");
  await page
    .getByRole("textbox", { name: / from$/ })
    .first()
    .fill("0");
  await page.keyboard.press("Enter");
  const half = await finalPicture(page);
  const [[, right], [left, sameRight]] = [
    whole.extent(whole.height / 2, 12),
    half.extent(half.height / 2, 12),
  ];
  expect([Math.abs(left - half.width / 2) < 2, sameRight]).toEqual([true, right]);

  await click(page, "Look");
  await page.getByLabel("Mode").selectOption("Slice");
  await expect(page.getByLabel("Orthographic")).toBeChecked();
});

test("a point that is in focus stays so when the camera moves", async ({ page, server }) => {
  const picture = await openPicture(
    page,
    server.link({ volume: MARKERS, view: { ...markersView(), samples: 1 } }),
  );
  await unfold(page, "Advanced");
  await type(page, "Lens blur value", "4");
  await click(page, "Focus on a point");
  const { x, y } = picture.spot("red");
  await page.mouse.click(...(await placeIn(paneOf(page), [x, y])));
  // The camera is 100 from the middle, and the red marker's front is 14 before that.
  const focus = expect.poll(() => cameraIn(page)?.focus ?? 0);
  await focus.toBeCloseTo(86, -0.3);

  await drag(page, "left", picture.height / 2, 0);
  await focus.toBeCloseTo(100, -0.3);
  await page.mouse.wheel(0, -Math.log(2) / Math.log(1.0015));
  await focus.toBeCloseTo(50, -0.3);

  await click(page, "Focus on the centre");
  await focus.toBe(0);
  await click(page, "Reset the camera");
  await expect.poll(() => cameraIn(page)).toMatchObject({ aperture: 4, position: [15.5, 15.5, 115.5] });
});

test("the server takes the cinematic options, and the link holds them", async ({ page, server }) => {
  await openPicture(page, server.link({ volume: MARKERS, view: { samples: 1 } }));
  for (const title of ["Light", "Advanced"]) await unfold(page, title);
  await expect(page.getByLabel("Surroundings").or(page.getByLabel("Remove grain"))).toHaveCount(0);
  await click(page, "Cinematic");
  await page.getByLabel("Surroundings").selectOption("Softbox");
  await page.getByLabel("Remove grain").uncheck();
  await page.getByLabel("Gradient background").check();
  await page.getByLabel("Colour at the top").fill("#0000ff");
  await finalPicture(page);
  const link = expect.poll(() => viewInAddress(page));
  await link.toMatchObject({ light: { environment: "softbox" }, denoise: false, backgroundTop: [0, 0, 1] });
  await page.getByLabel("Gradient background").uncheck();
  await link.not.toHaveProperty("backgroundTop");
});

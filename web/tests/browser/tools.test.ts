import { expect, type Page } from "@playwright/test";
import { click, DESKTOP } from "./support/controls";
import { test } from "./support/fixtures";
import { drag, dragFrom, finalPicture, openPicture, paneOf, placeIn } from "./support/picture";
import { markersView, PATIENT } from "./support/volumes";

async function measured(page: Page, pane: string, unit: string): Promise<number> {
  const label = paneOf(page, pane).locator('[data-role="measurement"]').last();
  await expect(label).toContainText(unit);
  return parseFloat((await label.textContent()) ?? "");
}

for (const ratio of [1, 2]) {
  test.describe(`at device pixel ratio ${ratio}`, () => {
    test.use({ deviceScaleFactor: ratio });

    test("the side of a 40 mm cube measures 40 mm on a slice, and only there", async ({ page, server }) => {
      const picture = await openPicture(
        page,
        server.link({ volume: PATIENT, view: { viewer: { layout: "slice" } } }),
        "slice0",
      );
      const [first, last] = picture.extent(picture.height / 2, 30);
      await click(page, "Measure a distance");
      await dragFrom(
        page,
        await placeIn(paneOf(page, "slice0"), [first / ratio, 120]),
        (last - first) / ratio,
        0,
      );
      expect(Math.abs((await measured(page, "slice0", "mm")) - 40)).toBeLessThan(0.4);
      await page.mouse.wheel(0, 100);
      await expect(page.locator('[data-role="measurement"]')).toHaveCount(0);
    });

    test("the distance between two surfaces in 3D has its depth", async ({ page, server }) => {
      const picture = await openPicture(
        page,
        server.link({ view: { ...markersView({ height: 40 }), samples: 1 } }),
      );
      await page.keyboard.press("d");
      for (const colour of ["red", "green"] as const) {
        const { x, y } = picture.spot(colour);
        await page.mouse.click(...(await placeIn(paneOf(page), [x / ratio, y / ratio])));
      }
      // Until the server has found the second point, the page shows a draft with another length.
      await expect.poll(() => measured(page, "main", "units")).toBeCloseTo(Math.hypot(9, 10, 19), 0);
      await expect(page.locator(".overlay circle")).toHaveCount(2);
    });
  });
}

test("an angle takes three points, which can be moved, and it can be deleted", async ({ page, server }) => {
  await openPicture(page, server.link({ volume: PATIENT, view: { viewer: { layout: "slice" } } }), "slice0");
  const [x, y] = await placeIn(paneOf(page, "slice0"));
  await page.keyboard.press("a");
  for (const [dx, dy] of [
    [60, 0],
    [0, 0],
    [0, 60],
  ] as const)
    await page.mouse.click(x + dx, y + dy);
  expect(await measured(page, "slice0", "°")).toBe(90);
  await page.keyboard.press("Escape");
  await page.mouse.click(x + 30, y);
  await dragFrom(page, [x, y + 60], 60, 0);
  expect(await measured(page, "slice0", "°")).toBe(45);
  await click(page, "Tools");
  await click(page, "Delete measurement 1");
  await expect(page.getByText("45.0°")).toHaveCount(0);
});

test.describe("cuts", () => {
  test.use(DESKTOP);
  const view = { ...markersView({ height: 40 }), samples: 1 };

  test("a crop handle takes its face to the pointer", async ({ page, server }) => {
    const whole = await openPicture(page, server.link({ view }));
    await click(page, "Crop box");
    const handle = await placeIn(page.locator('[data-handle="crop max 0"]'));
    const [middle] = await placeIn(paneOf(page));
    await dragFrom(page, handle, middle - handle[0], 0);
    const half = await finalPicture(page);
    expect(half.area("green")).toBe(0);
    expect(half.area("red") / whole.area("red")).toBeCloseTo(0.5, 1);
    expect(half.area("blue")).toBe(whole.area("blue"));
    await click(page, "Tools");
    await click(page, "Undo the crop");
    expect((await finalPicture(page)).differences(whole)).toBe(0);
  });

  test("a clip plane cuts away the front, and moves, tilts and flips", async ({ page, server }) => {
    await openPicture(page, server.link({ view }));
    const shown = async () => {
      const picture = await finalPicture(page);
      return (["red", "green", "blue"] as const).filter((colour) => picture.area(colour) > 100);
    };
    await click(page, "Clip plane");
    expect(await shown()).toEqual(["green", "blue"]);
    await dragFrom(page, await placeIn(page.locator('[data-handle="clip"]')), 0, -42);
    expect(await shown()).toEqual(["green"]);
    // After a quarter turn, what is cut away is on the right.
    await dragFrom(page, await placeIn(page.locator('[data-handle="tilt"]')), 110, 0);
    expect(await shown()).toEqual(["red", "blue"]);
    await click(page, "Tools");
    await click(page, "Keep the other side");
    expect(await shown()).toEqual(["red", "green"]);
  });
});

test("undo and redo take one gesture at a time", async ({ page, server }) => {
  const start = await openPicture(page, server.link({ view: markersView() }));
  await expect(page.getByRole("button", { name: "Undo" })).toBeDisabled();
  const turned = await drag(page, "left", 50, 10);
  const moved = await drag(page, "middle", 30, 0);
  for (const [key, expected] of [
    ["Control+z", turned],
    ["Control+z", start],
    ["Control+Shift+z", turned],
  ] as const) {
    await page.keyboard.press(key);
    expect((await finalPicture(page)).differences(expected)).toBe(0);
  }
  await click(page, "Redo");
  expect((await finalPicture(page)).differences(moved)).toBe(0);

  // Some systems repeat a Shift that is held.
  await page.mouse.move(80, 200);
  await page.keyboard.down("Shift");
  await page.mouse.down();
  for (const x of [100, 120, 140]) {
    await page.keyboard.down("Shift");
    await page.mouse.move(x, 200);
  }
  await page.mouse.up();
  await page.keyboard.up("Shift");
  expect((await finalPicture(page)).differences(moved)).toBeGreaterThan(1000);
  await click(page, "Undo");
  expect((await finalPicture(page)).differences(moved)).toBe(0);
});

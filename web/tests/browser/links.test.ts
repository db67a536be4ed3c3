import { expect } from "@playwright/test";
import { click, viewInAddress } from "./support/controls";
import { test } from "./support/fixtures";
import { finalPicture, openPicture, Picture } from "./support/picture";
import { CLOUD, MARKERS, markersView } from "./support/volumes";

test("#view opens at that view, and ui=none shows nothing else", async ({ page, server }) => {
  // This height gives ten pixels to a voxel.
  const view = { ...markersView({ height: 36 }), volume: MARKERS };
  const picture = await openPicture(page, server.link({ volume: CLOUD, view, ui: "none" }));
  for (const [colour, x, y] of [
    ["red", 240, 180],
    ["green", 330, 280],
    ["blue", 160, 90],
  ] as const) {
    expect(Math.hypot(picture.spot(colour).x - x, picture.spot(colour).y - y), colour).toBeLessThan(1);
  }
  expect(new Picture(await page.screenshot()).differences(picture)).toBe(0);
});

test("a new fragment takes effect in an open page", async ({ page, server }) => {
  await openPicture(page, server.printedUrl);
  await expect(page.getByRole("navigation")).toBeVisible();
  await page.goto(server.link({ view: markersView(), ui: "none" }));
  await expect(page.getByRole("navigation")).toHaveCount(0);
  expect((await finalPicture(page)).spot("green").x).toBeGreaterThan(280);
  expect(page.url()).not.toContain("token");
});

test("a view that the server refuses is explained, with a way out", async ({ page, server }) => {
  await page.goto(server.link({ view: { densty: 2 } }));
  await expect(page.getByRole("alert")).toContainText("densty");
  await page.getByRole("button", { name: "Use the default view" }).click();
  expect((await finalPicture(page)).light).toBeGreaterThan(0.2);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(page).not.toHaveURL(/densty/);
});

test("a view that is not JSON gives the default one, and says so", async ({ page, server }) => {
  const picture = await openPicture(page, server.link({ view: '{"density":' }));
  expect(picture.light).toBeGreaterThan(0.2);
  await expect(page.getByRole("alert")).toContainText("not a JSON object");
});

test("a link from a newer release shows its picture, says what is left out, and keeps it", async ({
  page,
  server,
}) => {
  const viewer = { version: 2, layout: "nine" };
  const picture = await openPicture(page, server.link({ view: { ...markersView(), viewer } }));
  expect(picture.spot("red").area).toBeGreaterThan(500);
  await expect(page.getByRole("alert")).toContainText("newer release");
  await page.keyboard.press("]");
  await expect.poll(() => viewInAddress(page)).toMatchObject({ brightness: 1.1, viewer });
});

test("malformed layers are the server's to explain", async ({ page, server }) => {
  await page.goto(server.link({ view: { layers: [3], crop: "all" } }));
  await expect(page.getByRole("alert")).toContainText("crop");
  for (const panel of ["Look", "Layers", "Tools", "Share"]) await click(page, panel);
});

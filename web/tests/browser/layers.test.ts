import { expect } from "@playwright/test";
import type { Layer, View } from "../../src/document/view";
import { click, DESKTOP, saved, type, viewInAddress } from "./support/controls";
import { test } from "./support/fixtures";
import { finalPicture, openPicture } from "./support/picture";
import { ATLAS, CHANNELS, PATIENT, SERIES } from "./support/volumes";

test.use(DESKTOP);

test("channels have a switch, a colour and a range, in 3D and on slices", async ({ page, server }) => {
  await openPicture(
    page,
    server.link({ volume: CHANNELS, view: { mode: "mip", viewer: { layout: "four" } } }),
  );
  await click(page, "Layers");
  const expectColours = async (expected: string[]) => {
    for (const pane of ["main", "slice0"]) {
      const picture = await finalPicture(page, pane);
      expect(
        (["red", "green", "magenta"] as const).filter((colour) => picture.area(colour) > 200),
        pane,
      ).toEqual(expected);
    }
  };
  await expectColours(["green", "magenta"]);
  await click(page, "Show Channel 0");
  await expectColours(["magenta"]);
  await page.getByLabel("Colour of Channel 1").fill("#ff0000");
  await click(page, "Show Channel 0");
  await expectColours(["red", "green"]);

  const { x, y } = (await finalPicture(page, "slice0")).spot("red");
  await type(page, "Range of Channel 1 to", "400");
  await expectColours(["green"]);
  expect((await finalPicture(page, "slice0")).at(x, y)).toEqual([64, 0, 0]);
});

test("a label map lies over the scan, and each label has a switch and a colour", async ({ page, server }) => {
  await openPicture(page, server.link({ volume: PATIENT, view: { samples: 1 } }));
  for (const name of ["Layers", "Add a volume, labels or a mesh", "Label map", `atlas.nrrd ${ATLAS}`])
    await click(page, name);
  await expect(page.getByLabel("On slices value")).toBeInViewport();
  await type(page, "On slices value", "1");
  await expect(page.getByLabel("Colour of Label 1")).not.toHaveValue("#4d4d4d");
  await page.getByLabel("Colour of Label 1").fill("#ff0000");
  await page.getByLabel("Colour of Label 2").fill("#0000ff");
  const both = await finalPicture(page, "slice0");
  expect(both.spot("red").x).toBeLessThan(both.width / 2);
  expect(both.spot("blue").x).toBeGreaterThan(both.width / 2);

  await page.getByRole("checkbox", { name: "Label 1" }).uncheck();
  const one = await finalPicture(page, "slice0");
  expect([one.area("red"), one.area("blue")]).toEqual([0, both.area("blue")]);
  await click(page, "Show none of the labels");
  await page.getByRole("checkbox", { name: "Label 1" }).check();
  await click(page, "Show patient.nrrd");
  for (const pane of ["slice0", "main"]) {
    const other = await finalPicture(page, pane);
    expect([other.area("red") > 200, other.area("blue")], pane).toEqual([true, 0]);
  }
});

test.describe("on a screen of twice the density", () => {
  test.use({ deviceScaleFactor: 2 });

  test("labels are outlines or blocks only by their own controls, in links and in Undo", async ({
    page,
    server,
  }) => {
    const sent = new Map<string, readonly Layer[]>();
    page.on("websocket", (socket) => {
      socket.on("framesent", ({ payload }) => {
        const { pane = "main", view } = JSON.parse(String(payload)) as { pane?: string; view?: View };
        if (view?.layers) sent.set(pane, view.layers);
      });
    });
    const expectLabels = (pane: string, fields: Layer) =>
      expect.poll(() => sent.get(pane)?.[1]).toEqual({ volume: ATLAS, labels: {}, ...fields });
    const [outlines, smooth] = [page.getByLabel("Outlines on slices"), page.getByLabel("Smooth surfaces")];
    const view = { samples: 1, layers: [{}, { volume: ATLAS, labels: {} }], viewer: { layout: "four" } };
    await openPicture(page, server.link({ volume: PATIENT, view }));
    await click(page, "Layers");
    await expect(smooth).toBeChecked();

    await page.keyboard.press("f");
    await expect.poll(() => sent.get("main")?.[0]).toEqual({ interpolation: "nearest" });
    await expectLabels("main", {});
    await type(page, "On slices value", "0.2");
    const filled = { labels: { default: { opacity: 0.2 } } };
    await expectLabels("slice0", filled);

    await outlines.check();
    await smooth.uncheck();
    await page.keyboard.press("f");
    const outlined: Layer = { interpolation: "nearest", outline: 4, labels: { default: { opacity: 1 } } };
    await expect.poll(() => sent.get("main")?.[0]).toEqual({ interpolation: "linear" });
    await expectLabels("main", { interpolation: "nearest", outline: 2 });
    await expectLabels("slice0", outlined);
    await expect(page.getByLabel("On slices value")).toBeHidden();
    await expect
      .poll(() => viewInAddress(page))
      .toMatchObject({ layers: [{}, { interpolation: "nearest", outline: 2 }] });
    const link = page.url();

    for (let step = 0; step < 3; step++) await click(page, "Undo");
    await expectLabels("slice0", filled);
    await expect(outlines).not.toBeChecked();

    await page.goto("about:blank");
    await openPicture(page, link);
    await expectLabels("slice0", outlined);

    // The lines of a figure follow its own size, and not the screen's density.
    for (const name of ["One slice", "Share"]) await click(page, name);
    for (const side of ["Width", "Height"]) await type(page, side, "840");
    const request = page.waitForRequest(/api\/render/);
    await saved(page, "Save PNG");
    expect((await request).postDataJSON()).toMatchObject({ layers: [{}, { outline: 3 }] });
  });
});

test("a mask shows the scan inside or outside the labels, and outlives their layer", async ({
  page,
  server,
}) => {
  const view = {
    mode: "mip",
    layers: [{ window: [0, 60] }, { volume: ATLAS, labels: {} }],
    viewer: { layout: "four", layers: [{ window: [0, 60] }] },
  };
  await openPicture(page, server.link({ volume: PATIENT, view }));
  for (const name of ["Layers", "Show atlas.nrrd"]) await click(page, name);
  const mask = page.getByLabel("Show", { exact: true });
  const white = async (pane: string) => (await finalPicture(page, pane)).area("white");
  const [slice, projection] = [await white("slice0"), await white("main")];

  await mask.selectOption("Inside atlas.nrrd");
  // The mask leaves two discs of radius 5, less what sticks out of the square of side 20.
  const inside = await white("slice0");
  expect(inside / slice).toBeCloseTo(0.37, 1);
  expect((await white("main")) / projection).toBeCloseTo(0.37, 1);
  await mask.selectOption("Outside atlas.nrrd");
  expect((inside + (await white("slice0"))) / slice).toBeCloseTo(1, 2);

  await click(page, "Remove atlas.nrrd");
  await expect(mask.locator("option:checked")).toHaveText("Outside atlas.nrrd");
  await mask.selectOption("Everywhere");
  expect(await white("slice0")).toBe(slice);
});

test("another volume and a mesh can be added and removed", async ({ page, server }) => {
  const alone = await openPicture(page, server.link({ volume: PATIENT, view: { samples: 1 } }));
  for (const name of ["Layers", "Add a volume, labels or a mesh", `atlas.nrrd ${ATLAS}`, "One slice"])
    await click(page, name);
  const card = page.getByRole("region", { name: "atlas.nrrd" });
  await card.getByLabel("Kind of data").selectOption("Anatomy");
  await card.getByLabel("Colour map").selectOption("Green");
  await type(page, "On slices value", "1");
  const slice = await finalPicture(page, "slice0");
  expect(slice.spot("green").x).toBeGreaterThan(slice.width / 2);

  for (const name of [
    "Remove atlas.nrrd",
    "3D alone",
    "Add a volume, labels or a mesh",
    "Mesh",
    "triangle.obj",
  ])
    await click(page, name);
  await page.getByLabel("Colour of triangle.obj").fill("#0000ff");
  const withMesh = await finalPicture(page);
  const [red = 0, , blue = 0] = withMesh.at(withMesh.width / 2, withMesh.height / 2);
  expect(blue).toBeGreaterThan(red + 100);
  await click(page, "Remove triangle.obj");
  expect((await finalPicture(page)).differences(alone)).toBe(0);
});

test("the time slider shows each point, and play goes round", async ({ page, server }) => {
  const first = await openPicture(page, server.link({ volume: SERIES, view: { mode: "mip" } }));
  const slider = page.getByLabel("Time point");
  await slider.fill("2");
  expect((await finalPicture(page)).spot("white").x).toBeCloseTo(first.width - first.spot("white").x, 0);
  await click(page, "Play");
  await page.waitForFunction(() => document.querySelector(".time-bar span")?.textContent === "2 / 3");
  await click(page, "Pause");
  const last = await finalPicture(page);
  const step = first.width / 2 - first.spot("white").x;
  expect(last.spot("white").x).toBeCloseTo(
    first.spot("white").x + step * Number(await slider.inputValue()),
    0,
  );
});

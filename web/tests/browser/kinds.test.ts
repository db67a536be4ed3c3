/** The looks that the server chooses, and the edits that go on from them. */

import { expect, type Page } from "@playwright/test";
import { click, type, unfold, viewInAddress } from "./support/controls";
import { test } from "./support/fixtures";
import { dragFrom, finalPicture, openPicture, placeIn } from "./support/picture";
import { ATLAS, CHANNELS, CLOUD, CT, DECADES, PATIENT, PET, SIGNED, writeKinds } from "./support/volumes";

test.use({ viewport: { width: 900, height: 340 } });
test.beforeEach(({ folder }) => writeKinds(folder));

const FOUR = { samples: 1, viewer: { layout: "four" } };

const both = async (page: Page) => [await finalPicture(page), await finalPicture(page, "slice0")] as const;
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });

/** Types a number that is hardly different, so that the look is written out but should stay as it is. */
async function expectNoJump(page: Page, label: string): Promise<void> {
  const before = await both(page);
  const shown = Number(await field(page, label).inputValue());
  expect(shown, label).not.toBe(0);
  await type(page, label, String(1.001 * shown));
  const after = await both(page);
  for (const i of [0, 1] as const)
    expect(after[i].distance(before[i]), `${label} in pane ${i}`).toBeLessThan(8);
}

test("a PET glows inside the bones, and edits go on from that", async ({ page, server }) => {
  const bones = await openPicture(page, server.link({ volume: CT, view: FOUR }));
  for (const name of ["Layers", "Add a volume, labels or a mesh", PET]) await click(page, name);
  await expect.poll(() => viewInAddress(page)).toHaveProperty("layers", [{}, { volume: PET }]);
  const [glowing, slice] = await both(page);
  expect(bones.temperatures.warm).toBeLessThan(glowing.temperatures.warm);
  expect(slice.temperatures.warm).toBeGreaterThan(100);

  for (const label of ["On slices value", `Range of ${PET} to`]) {
    await expectNoJump(page, label);
    await click(page, "Undo");
  }
  await click(page, "Look");
  await page.getByRole("button", { name: "Opacity point 4" }).focus();
  await expectNoJump(page, "Point opacity");
  await expect.poll(() => viewInAddress(page)).toMatchObject({ layers: [{}, { kind: "pet" }] });

  await page.getByLabel("Colours").selectOption("Blue");
  for (const picture of await both(page)) expect(picture.temperatures.warm).toBe(0);
  expect((await finalPicture(page, "slice0")).temperatures.cool).toBeGreaterThan(50);
  await click(page, "Automatic");
  expect((await finalPicture(page)).distance(glowing)).toBe(0);
});

test("a signed map over a scan is warm and cool beyond a threshold", async ({ page, server }) => {
  await page.goto(server.link({ volume: CT, view: { ...FOUR, layers: [{}, { volume: SIGNED }] } }));
  for (const { temperatures } of await both(page))
    expect(Math.min(temperatures.warm, temperatures.cool)).toBeGreaterThan(30);
  await click(page, "Layers");
  await expectNoJump(page, `Range of ${SIGNED} to`);
  expect(await field(page, `Range of ${SIGNED} from`).inputValue()).toBe(
    `-${await field(page, `Range of ${SIGNED} to`).inputValue()}`,
  );

  await type(page, "Threshold value", "5.5");
  for (const { temperatures } of await both(page))
    expect([temperatures.warm > 5, temperatures.cool]).toEqual([true, 0]);
});

test("a signed map on its own keeps its colours and its threshold through edits", async ({
  page,
  server,
}) => {
  const slice = await openPicture(page, server.link({ volume: SIGNED, view: FOUR }), "slice0");
  expect(slice.temperatures.cool).toBeGreaterThan(50);
  await expectNoJump(page, "Window to");
  await expectNoJump(page, "Point opacity");
  await expect
    .poll(() => viewInAddress(page))
    .toMatchObject({ layers: [{ kind: "signed", threshold: expect.any(Number) }] });

  // The values run from about -5 to 8, and the band lies from -2 to 2.
  await unfold(page, "Values");
  await type(page, "Threshold value", "2");
  const [plot, band] = await Promise.all(
    [".plot", ".plot .clear"].map((part) => page.locator(part).boundingBox()),
  );
  const ends = await page.locator(".transfer .row.hint span").allTextContents();
  expect((band?.width ?? 0) / (plot?.width ?? 0)).toBeCloseTo(4 / (Number(ends[1]) - Number(ends[0])), 2);
});

test("a plain mask opens as labels, and its kind can be corrected", async ({ page, server }) => {
  const labels = await openPicture(page, server.link({ volume: ATLAS, view: FOUR }), "slice0");
  await click(page, "Layers");
  await expect(page.getByRole("checkbox", { name: /^Label \d/ })).toHaveCount(2);
  await field(page, "Kind of data").selectOption("Anatomy");
  await expect(page.getByRole("checkbox", { name: /^Label \d/ })).toHaveCount(0);
  expect((await finalPicture(page, "slice0")).area("white")).toBeGreaterThan(200);
  await click(page, "Undo");
  expect((await finalPicture(page, "slice0")).distance(labels)).toBe(0);
});

test("a mask takes the labels that are switched on", async ({ page, server }) => {
  await openPicture(page, server.link({ volume: PATIENT, view: { samples: 1 } }));
  for (const name of ["Layers", "Add a volume, labels or a mesh", `atlas.nrrd ${ATLAS}`])
    await click(page, name);
  await page.getByRole("checkbox", { name: "Label 1" }).uncheck();
  for (const side of ["Inside", "Outside"]) await field(page, "Show").selectOption(`${side} atlas.nrrd`);
  await expect
    .poll(() => viewInAddress(page))
    .toHaveProperty("layers.0.mask", { volume: ATLAS, invert: true, labels: [2] });
});

test("fourteen decades are edited on a logarithmic axis", async ({ page, server }) => {
  const slice = await openPicture(page, server.link({ volume: DECADES, view: FOUR }), "slice0");
  const grey = async () =>
    (await finalPicture(page, "slice0")).at(slice.width / 2, slice.height / 2)[0] ?? NaN;
  expect(Math.abs((await grey()) - 128)).toBeLessThan(6);
  await expectNoJump(page, "Window to");
  await expectNoJump(page, "Point value");

  // A value of 1 lies in the middle of the axis, and a seventh of the axis is two decades.
  await type(page, "Point value", "1");
  const [plot, point] = [page.locator(".plot"), page.getByRole("button", { name: "Opacity point 1" })];
  await point.scrollIntoViewIfNeeded();
  expect((await placeIn(point))[0]).toBeCloseTo((await placeIn(plot))[0], 0);
  await dragFrom(page, await placeIn(point), -((await plot.boundingBox())?.width ?? 0) / 7, 0);
  expect(Math.log10(Number(await field(page, "Point value").inputValue()))).toBeCloseTo(-2, 1);

  await unfold(page, "Values");
  await click(page, "Linear");
  expect(await grey()).toBe(0);
});

test("gamma and threshold reach slices and 3D, the editor, Undo and the link", async ({ page, server }) => {
  const layers = [
    {
      window: [0, 240],
      color: "gray",
      opacity: [
        [0, 0],
        [30, 1],
      ],
    },
  ];
  const viewer = { layout: "four", layers: [{ window: [0, 240] }] };
  await page.goto(
    server.link({
      volume: PATIENT,
      view: {
        samples: 1,
        lighting: "none",
        viewer,
        layers: layers.map((layer) => ({ ...layer, interpolation: "nearest" })),
      },
    }),
  );
  const greys = async () =>
    (await both(page)).map((picture) => picture.at(picture.width / 2 - 20, picture.height / 2 + 20)[0]);
  expect(await greys()).toEqual([64, 64]);
  await unfold(page, "Values");
  await type(page, "Gamma value", "0.5");
  expect(await greys()).toEqual([expect.closeTo(127.5, -0.5), expect.closeTo(127.5, -0.5)]);

  // A colour that is put in a quarter of the way along has the shade that is drawn there.
  const track = page.locator(".color-track");
  await track.dblclick({ position: { x: (((await track.boundingBox())?.width ?? 0) * 60) / 255, y: 8 } });
  expect(Math.abs(Number(await field(page, "Point value").inputValue()) - 60)).toBeLessThan(2);
  await expect(field(page, "Point colour")).toHaveValue(/^#(7[d-f]|8[0-2])/);

  await type(page, "Threshold value", "100");
  expect(await greys()).toEqual([0, 0]);
  await expect.poll(() => viewInAddress(page)).toMatchObject({ layers: [{ gamma: 0.5, threshold: 100 }] });
  await click(page, "Undo");
  expect(Math.min(...(await greys()).map(Number))).toBeGreaterThan(120);
});

test("the logarithmic scale never leaves a window that the server refuses", async ({ page, server }) => {
  await openPicture(page, server.link({ volume: CT, view: { ...FOUR, preset: "ct-bone" } }));
  await type(page, "Window from", "-500");
  await unfold(page, "Values");
  for (const step of [
    () => click(page, "Logarithmic"),
    () => type(page, "Window from", "0"),
    () => type(page, "Window to", "-3"),
    () => field(page, "Mode").selectOption("Maximum (MIP)"),
    () => type(page, "Range from", "-1"),
  ]) {
    await step();
    // A pane whose view is refused never gets a final frame.
    await both(page);
  }
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(Number(await field(page, "Range from").inputValue())).toBeGreaterThan(0);
});

test("a diverging colour map is centred on zero", async ({ page, server }) => {
  await openPicture(page, server.link({ volume: CT, view: { viewer: { layout: "slice" } } }), "slice0");
  await field(page, "Colour map").selectOption("Blue red");
  await expect(field(page, "Window from")).toHaveValue("-240");
  await type(page, "Window to", "1000");
  await expect(field(page, "Window from")).toHaveValue("-1000");
});

test("a scan's projection and its 3D look leave each other alone", async ({ page, server }) => {
  await openPicture(page, server.link({ volume: CLOUD, view: { samples: 1 } }));
  // A typed number goes to its own point, even if a click on another ends the typing.
  await field(page, "Point value").fill("20");
  await page.getByRole("button", { name: "Opacity point 2" }).click();
  await expect.poll(() => viewInAddress(page)).toHaveProperty("layers.0.opacity.0", [20, 0]);
  const solid = await finalPicture(page);
  await expect(page.getByRole("button", { name: "Automatic" })).toHaveAttribute("aria-pressed", "false");

  await field(page, "Mode").selectOption("Maximum (MIP)");
  const projection = await finalPicture(page);
  expect(new Set(projection.at(projection.width / 2 + 40, projection.height / 2)).size).toBe(1);
  await type(page, "Range to", "100");
  await field(page, "Mode").selectOption("Volume");
  expect((await finalPicture(page)).distance(solid)).toBe(0);
});

test("the automatic look comes back to channels whose ranges were set", async ({ page, server }) => {
  const first = await openPicture(page, server.link({ volume: CHANNELS, view: { samples: 1 } }));
  for (const name of [
    "Layers",
    "Auto range of Channel 0",
    "Auto range of Channel 1",
    "Look",
    "Fluorescence",
    "Automatic",
  ])
    await click(page, name);
  expect((await finalPicture(page)).distance(first)).toBe(0);
});

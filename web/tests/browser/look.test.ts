import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { drag, finalPicture, openPicture } from "./support/picture";
import { CLOUD, MARKERS, MARKUP_NAME, TRUNCATED } from "./support/volumes";

/** Faint, and brighter with the value, so that every key has a known direction. */
const greyCloud = {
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

for (const { key, shown, brighter } of keys) {
  test(`the ${key} key gives ${shown}`, async ({ page, server }) => {
    const before = await openPicture(page, server.link({ volume: CLOUD, view: greyCloud }));
    await page.keyboard.press(key);
    await expect(page.getByText(shown)).toBeVisible();
    const gain = (await finalPicture(page)).light / before.light;
    if (brighter) expect(gain).toBeGreaterThan(1.005);
    else expect(gain).toBeLessThan(0.995);
  });
}

for (const view of [{}, { preset: "classic" }]) {
  test(`the f key switches filtering and nothing else in ${JSON.stringify(view)}`, async ({
    page,
    server,
  }) => {
    const linear = await openPicture(page, server.link({ volume: CLOUD, view }));
    await page.keyboard.press("f");
    await expect(page.getByText("Filtering nearest")).toBeVisible();
    expect((await finalPicture(page)).differences(linear)).toBeGreaterThan(500);
    await page.keyboard.press("f");
    await expect(page.getByText("Filtering linear")).toBeVisible();
    expect((await finalPicture(page)).differences(linear)).toBe(0);
  });
}

test("the list of controls shows the values, and its buttons change them", async ({ page, server }) => {
  await openPicture(page, server.link({ volume: CLOUD, view: { density: 0.3 } }));
  await page.getByRole("button", { name: "Controls" }).click();
  const panel = page.getByRole("region", { name: "Controls" });
  await expect(panel).toContainText("Density0.30");
  await panel.getByRole("button", { name: "Lower density" }).click({ clickCount: 2 });
  await expect(panel).toContainText("Density0.00");
  expect((await finalPicture(page)).light).toBe(0);
});

test("a preset changes the look and keeps the camera", async ({ page, server }) => {
  await openPicture(page, server.link({ volume: CLOUD }));
  const plain = await drag(page, "middle", 60, 0);
  await page.getByLabel("Preset").selectOption("classic");
  expect((await finalPicture(page)).differences(plain)).toBeGreaterThan(500);
  await page.getByLabel("Preset").selectOption("none");
  expect((await finalPicture(page)).differences(plain)).toBe(0);
});

test("choosing a volume shows it afresh, and the address remembers it", async ({ page, server }) => {
  const markers = await openPicture(page, server.printedUrl);
  const chooser = page.getByLabel("Volume", { exact: true });
  await expect(chooser).toHaveValue(MARKERS);
  await drag(page, "left", 60, 0);

  const opening = page.waitForEvent("websocket");
  await chooser.selectOption(CLOUD);
  expect((await opening).url()).toContain(`/ws?volume=${CLOUD}`);
  const cloud = await finalPicture(page);
  expect(cloud.differences(markers)).toBeGreaterThan(500);

  await page.reload();
  expect((await finalPicture(page)).differences(cloud)).toBe(0);
  await expect(chooser).toHaveValue(CLOUD);
});

test("a file name that looks like markup is shown as text, and opens", async ({ page, server }) => {
  const cloud = await openPicture(page, server.link({ volume: CLOUD }));
  const chooser = page.getByLabel("Volume", { exact: true });
  await chooser.selectOption(MARKUP_NAME);
  await expect(chooser.locator(":checked")).toContainText('<img src=x onerror="alert(1)"> &amp;');
  expect((await finalPicture(page)).differences(cloud)).toBe(0);
  await expect(page.locator('img[src="x"]')).toHaveCount(0);
});

for (const volume of [TRUNCATED, "<b>missing.nrrd"]) {
  test(`${volume} gives an error that names it, and another volume still opens`, async ({ page, server }) => {
    await page.goto(server.link({ volume }));
    await expect(page.getByRole("alert")).toContainText(volume);
    await page.getByLabel("Volume", { exact: true }).selectOption(CLOUD);
    expect((await finalPicture(page)).light).toBeGreaterThan(1);
    await expect(page.getByRole("alert")).toHaveCount(0);
  });
}

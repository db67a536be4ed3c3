import { setTimeout } from "node:timers/promises";
import { expect } from "@playwright/test";
import { PNG } from "pngjs";
import { click, saved } from "./support/controls";
import { test } from "./support/fixtures";
import { drag, dragFrom, finalPicture, openPicture, paneOf, Picture, placeIn } from "./support/picture";
import { interceptFrames, type WireFrame } from "./support/relay";
import { CHANNELS, CLOUD, markersView } from "./support/volumes";

for (const ratio of [1, 2]) {
  test.describe(`at device pixel ratio ${ratio}`, () => {
    test.use({ deviceScaleFactor: ratio });

    test("the picture follows the window's size", async ({ page, server }) => {
      const wide = await openPicture(page, server.link({ view: markersView(), ui: "none" }));
      expect([wide.width, wide.height]).toEqual([480 * ratio, 360 * ratio]);

      await page.setViewportSize({ width: 300, height: 400 });
      const tall = await finalPicture(page);
      expect([tall.width, tall.height]).toEqual([300 * ratio, 400 * ratio]);
      expect(tall.spot("red").x).toBeCloseTo(150 * ratio, 0);
      expect(tall.spot("red").y).toBeCloseTo(200 * ratio, 0);
    });
  });
}

test("a window wider than the server's limit is filled by a smaller picture", async ({ page, server }) => {
  let imageSide = 0;
  page.on("websocket", (socket) =>
    socket.once("framereceived", ({ payload }) => {
      imageSide = (JSON.parse(payload.toString()) as { limits: { imageSide: number } }).limits.imageSide;
    }),
  );
  await openPicture(page, server.link({ view: markersView(), ui: "none" }));

  const width = 1.25 * imageSide;
  await page.setViewportSize({ width, height: 100 });
  const picture = await finalPicture(page);
  expect([picture.width, picture.height]).toEqual([imageSide, 80]);
  const shown = new Picture(await page.screenshot()).spot("red");
  expect(Math.hypot(shown.x - width / 2, shown.y - 50)).toBeLessThan(1.5);
});

test("a link with a bare view shows exactly what the server renders of it", async ({
  page,
  request,
  serve,
}) => {
  const server = await serve({ args: ["--no-auth"] });
  await page.setViewportSize({ width: 200, height: 150 });
  const modes = ["mip", "minip", "average", "isosurface", "slice"].map((mode) => ({
    mode,
    background: [0, 0, 0.5],
  }));
  for (const view of [{ preset: "fluorescence" }, ...modes]) {
    await page.goto("about:blank");
    const shown = await openPicture(page, server.link({ volume: CHANNELS, view, ui: "none" }));
    const response = await request.post(`${server.base}api/render?volume=${CHANNELS}`, {
      data: { ...view, size: [200, 150], format: "png" },
    });
    expect(shown.light).toBeGreaterThan(1);
    expect(shown.differences(new Picture(await response.body())), JSON.stringify(view)).toBe(0);
  }
});

test("a small frame is stretched, and strips then refine it in place", async ({ page, server }) => {
  const whole = await openPicture(page, server.link({ view: markersView(), ui: "none" }));

  const held: (() => void)[] = [];
  const source = PNG.sync.read(whole.png);
  await interceptFrames(page, (frame, send) => {
    if (!frame.header.final) {
      send(frame);
      return;
    }
    const strip = (y: number, final: boolean): WireFrame => {
      const part = new PNG({ width: 480, height: 180 });
      PNG.bitblt(source, part, 0, y, 480, 180, 0, 0);
      return { header: { ...frame.header, final, region: [0, y, 480, 180] }, image: PNG.sync.write(part) };
    };
    const green = new PNG({ width: 4, height: 3 });
    green.data.fill(Buffer.from([0, 255, 0, 255]));
    send({
      header: { ...frame.header, final: false, width: 4, height: 3, region: undefined },
      image: PNG.sync.write(green),
    });
    held.push(
      () => send(strip(0, false)),
      () => send(strip(180, true)),
    );
  });
  await page.reload();

  const greenOnScreen = async () => new Picture(await page.screenshot()).spot("green");
  await expect(async () => expect((await greenOnScreen()).area).toBe(480 * 360)).toPass();
  held.shift()?.();
  await expect.poll(greenOnScreen).toEqual({ x: 240, y: 270, area: 480 * 180 });
  held.shift()?.();
  expect((await finalPicture(page)).differences(whole)).toBe(0);
});

test("over a slow link the server's strips make its picture, and a still is whole meanwhile", async ({
  page,
  request,
  serve,
}) => {
  const server = await serve({ args: ["--no-auth"] });
  const bytesPerMs = 50;
  const strips: WireFrame[] = [];
  let release: () => void = () => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  let link = Promise.resolve();
  await interceptFrames(page, (frame, send) => {
    link = link.then(async () => {
      if (frame.header.format === "png" && frame.header.region) strips.push(frame);
      if (strips.length > 1) await released;
      await setTimeout(50 + frame.image.length / bytesPerMs);
      send(frame);
    });
  });
  await page.setViewportSize({ width: 900, height: 600 });
  const view = { samples: 1, background: [0, 0, 0.5] };
  await page.goto(server.link({ volume: CLOUD, view }));
  await expect.poll(() => strips.length).toBe(2);

  await click(page, "Share");
  const meanwhile = new Picture(await saved(page, "Save PNG"));
  release();
  const shown = await finalPicture(page);
  expect(meanwhile.differences(new Picture(await saved(page, "Save PNG")))).toBe(0);
  const response = await request.post(`${server.base}api/render?volume=${CLOUD}`, {
    data: { ...view, size: [shown.width, shown.height], format: "png" },
  });
  expect(shown.differences(new Picture(await response.body()))).toBe(0);
});

test("a frame that cannot be decoded is reported and acknowledged", async ({ page, server }) => {
  let damagedFrame: number | undefined;
  const acknowledged = await interceptFrames(page, (frame, send) => {
    damagedFrame ??= frame.header.frame;
    if (frame.header.frame === damagedFrame) frame.image.fill(0);
    send(frame);
  });

  await page.goto(server.link({ view: markersView() }));
  await expect(page.getByRole("alert")).toContainText("could not be read");
  await expect.poll(() => acknowledged).toContain(damagedFrame);
  await page.getByRole("button", { name: "Dismiss" }).click();
  expect((await drag(page, "left", 20, 0)).spot("red").area).toBeGreaterThan(500);
});

test("loading shows its progress until the first frame", async ({ page, server }) => {
  let release: () => void = () => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await interceptFrames(page, (frame, send) => void released.then(() => send(frame)));

  await page.goto(server.printedUrl);
  await expect(page.getByRole("status")).toHaveText(/Loading… \d+%/);
  release();
  expect((await finalPicture(page)).light).toBeGreaterThan(0.2);
  await expect(page.getByRole("status")).toHaveCount(0);
});

test("lines wait for the frame that they belong to", async ({ page, server }) => {
  const held: (() => void)[] = [];
  let holding = false;
  await interceptFrames(page, (frame, send) => {
    if (holding) held.push(() => send(frame));
    else send(frame);
  });
  const viewer = {
    measurements: [
      {
        points: [
          [7.5, 24.5, 15.5],
          [20, 20, 20],
        ],
      },
    ],
  };
  const before = await openPicture(page, server.link({ view: { ...markersView(), viewer } }));
  const dot = page.locator(".overlay circle").first();
  const offsetFrom = async (picture: Picture) =>
    Number(await dot.getAttribute("cx")) - picture.spot("blue").x;
  expect(Math.abs(await offsetFrom(before))).toBeLessThan(1);

  holding = true;
  await dragFrom(page, await placeIn(paneOf(page)), 60, 0, "middle");
  await expect.poll(() => held.length).toBeGreaterThan(0);
  expect(Math.abs(await offsetFrom(before))).toBeLessThan(1);
  holding = false;
  for (const release of held) release();
  const after = await finalPicture(page);
  expect(after.spot("blue").x - before.spot("blue").x).toBeGreaterThan(55);
  expect(Math.abs(await offsetFrom(after))).toBeLessThan(1);
});

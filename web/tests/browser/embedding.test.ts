import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { expect, type Frame, type Page } from "@playwright/test";
import { test as base } from "./support/fixtures";
import { finalPicture } from "./support/picture";
import { MARKERS, markersView } from "./support/volumes";

/** `site` starts a web site with an origin of its own. Its page notes every message that it hears. */
const test = base.extend<{ site: () => Promise<string> }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  site: async ({}, use) => {
    const hosts: http.Server[] = [];
    await use(async () => {
      const host = http.createServer((_request, response) =>
        response
          .writeHead(200, { "Content-Type": "text/html" })
          .end("<body><script>heard = []; onmessage = (event) => heard.push(event.data)</script>"),
      );
      hosts.push(host);
      await once(host.listen(0, "127.0.0.1"), "listening");
      return `http://127.0.0.1:${(host.address() as AddressInfo).port}`;
    });
    for (const host of hosts) host.close();
  },
});

const BLUE = { type: "view", view: { background: [0, 0, 1] } };

const heard = (page: Page | Frame) => page.evaluate<object[]>("heard");
const post = (page: Page, message: object) =>
  page.evaluate((data) => frames[0]?.postMessage(data, "*"), message);

/** Resolves once the frame has loaded, or has been refused. */
async function embed(page: Page, src: string): Promise<Frame> {
  const attached = page.waitForEvent("frameattached");
  await page.evaluate(
    (fields) =>
      new Promise((onload) =>
        document.body.append(Object.assign(document.createElement("iframe"), fields, { onload })),
      ),
    { src, width: "300", height: "200" },
  );
  return attached;
}

/** Has `sender` ask for a blue background, and resolves once the viewer's own listener has had its turn. */
async function askForBlue(sender: Page | Frame, target: string, viewer: Page | Frame): Promise<void> {
  await viewer.evaluate("void (arrived = new Promise((done) => addEventListener('message', () => done())))");
  await sender.evaluate(`${target}.postMessage(${JSON.stringify(BLUE)}, "*")`);
  await viewer.evaluate("arrived");
}

test("an allowed page embeds the viewer and exchanges view and pick", async ({ page, serve, site }) => {
  const origin = await site();
  const server = await serve({ args: ["--allow-origin", origin] });
  await page.goto(origin);
  const viewer = await embed(page, server.link({ volume: MARKERS, ui: "none" }));
  const messages = expect.poll(() => heard(page));
  await messages.toContainEqual({ type: "ready" });
  await post(page, { type: "view", view: markersView({ height: 40 }), replace: true });
  await messages.toContainEqual({ type: "view", view: { volume: MARKERS, ...markersView({ height: 40 }) } });
  const canvas = viewer.locator("canvas");
  await expect(canvas).toHaveAttribute("aria-busy", "false");

  await post(page, { type: "pick", id: 7, pixel: [110, 55] });
  await messages.toContainEqual(expect.objectContaining({ type: "pick", id: 7, values: [240] }));
  await canvas.click();
  await messages.toContainEqual(expect.objectContaining({ type: "pick", values: [80] }));
});

test("a foreign page can neither embed the viewer nor drive one that it opens", async ({
  browser,
  serve,
  site,
}) => {
  const server = await serve({ args: ["--allow-origin", await site()] });
  const link = server.link({ volume: MARKERS, view: { samples: 1 } });
  // The fixture's context would count the refusal as a fault, so this test makes its own.
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(await site());
  const refusal = page.waitForEvent("console", (message) => message.text().includes("frame-ancestors"));
  const frame = await embed(page, link);
  await refusal;
  expect(frame.url()).not.toContain(server.base);

  const opened = page.waitForEvent("popup");
  await page.evaluate(`void (viewer = open(${JSON.stringify(link)}))`);
  const popup = await opened;
  await expect(popup.locator("canvas")).toHaveAttribute("aria-busy", "false");
  await askForBlue(page, "viewer", popup);
  expect((await finalPicture(popup)).at(0, 0)).toEqual([0, 0, 0]);
  expect(await heard(page)).toEqual([]);
  await context.close();
});

test("a foreign frame in an allowed page cannot drive the viewer beside it", async ({
  page,
  serve,
  site,
}) => {
  const origin = await site();
  const server = await serve({ args: ["--allow-origin", origin] });
  await page.goto(origin);
  const viewer = await embed(page, server.link({ volume: MARKERS, ui: "none" }));
  const foreign = await embed(page, await site());
  await askForBlue(foreign, "parent.frames[0]", viewer);
  await post(page, { type: "get", id: 1 });
  await expect
    .poll(() => heard(page))
    .toContainEqual({ type: "get", id: 1, view: { volume: MARKERS, camera: { fit: "content" } } });
  expect(await heard(foreign)).toEqual([]);
});

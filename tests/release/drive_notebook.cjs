// Usage: node drive_notebook.cjs HUB FOLDER
// Signs in, runs viewer.ipynb, and saves each cell's picture before and after a drag. It prints the address of
// each cell's frame and link.
const { existsSync } = require("node:fs");
const { chromium } = require("@playwright/test");

const [hub, folder] = process.argv.slice(2);

async function runNotebook(page) {
  await page.goto(`${hub}/hub/login`);
  await page.fill("[name=username]", "ada");
  await page.fill("[name=password]", process.env.HUB_PASSWORD);
  await page.keyboard.press("Enter");
  await page.waitForFunction(
    () => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === "idle",
  );
  await page.evaluate(async () => {
    await window.jupyterapp.commands.execute("notebook:run-all-cells");
    await window.jupyterapp.shell.currentWidget.context.save();
  });
}

async function turnPicture(page, output, name) {
  const frame = await (await output.locator("iframe").elementHandle()).contentFrame();
  const finished = frame.locator('[data-pane="main"] canvas[aria-busy="false"]');
  await finished.screenshot({ path: `${folder}/${name}-before.png` });
  const before = await finished.evaluate((canvas) => canvas.toDataURL());
  const { x, y, width, height } = await finished.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + height / 3, y + height / 2, { steps: 4 });
  await page.mouse.up();
  await frame.waitForFunction((old) => {
    const canvas = document.querySelector('[data-pane="main"] canvas[aria-busy="false"]');
    return canvas && canvas.toDataURL() !== old;
  }, before);
  await finished.screenshot({ path: `${folder}/${name}-after.png` });
  return [frame.url(), await output.locator("a").evaluate((link) => link.href)];
}

async function main() {
  const onPath = process.env.PATH.split(":").map((place) => `${place}/chromium`);
  const browser = await chromium.launch({
    executablePath: process.env.VOXCAST_CHROMIUM || onPath.find((file) => existsSync(file)),
    args: ["--disable-gpu", "--disable-quic"],
  });
  const page = await browser.newPage({ viewport: { width: 1200, height: 1100 } });
  page.setDefaultTimeout(180_000);
  try {
    await runNotebook(page);
    const seen = [];
    for (const cell of [0, 1])
      seen.push(await turnPicture(page, page.locator(".jp-RenderedHTML").nth(cell), cell));
    console.log(JSON.stringify(seen));
  } finally {
    await page.screenshot({ path: `${folder}/notebook.png` });
    await browser.close();
  }
}

main();

import { renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { finalPicture, openPicture } from "./support/picture";
import { ball, nrrd } from "./support/volumes";

function replace(folder: string, content: Buffer): void {
  writeFileSync(path.join(folder, ".new"), content);
  renameSync(path.join(folder, ".new"), path.join(folder, "live.nrrd"));
}

test("a resting viewer follows its file as it changes, goes and returns", async ({ page, folder, serve }) => {
  replace(folder, nrrd(ball(-8, 200)));
  const server = await serve();
  const before = await openPicture(page, server.link({ volume: "live.nrrd" }));
  const difference = async () => (await finalPicture(page)).differences(before);
  await page.getByRole("button", { name: "Volumes" }).click();
  await page.getByText("About this volume").click();
  await expect(page.getByText("0 to 200 (uint8)")).toBeVisible();

  replace(folder, nrrd(ball(8, 90)));
  await expect.poll(difference).toBeGreaterThan(500);
  await expect(page.getByText("0 to 90 (uint8)")).toBeVisible();

  rmSync(path.join(folder, "live.nrrd"));
  await expect(page.getByText("there is no volume").first()).toBeVisible();
  replace(folder, nrrd(ball(-8, 200)));
  await expect(page.getByText("there is no volume")).toHaveCount(0);
  await expect.poll(difference).toBe(0);
});

import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";

/** The smallest window that has a panel beside the picture. */
export const DESKTOP = { viewport: { width: 900, height: 440 } };

export async function click(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
}

export async function type(page: Page, label: string, text: string): Promise<void> {
  const field = page.getByLabel(label, { exact: true });
  await field.fill(text);
  await field.press("Enter");
  await field.blur();
}

export async function unfold(page: Page, title: string): Promise<void> {
  await page.locator("summary", { hasText: title }).click();
}

/** Clicks a button, and gives the file that it saves. */
export async function saved(page: Page, button: string): Promise<Buffer> {
  const download = page.waitForEvent("download");
  await click(page, button);
  return readFile(await (await download).path());
}

export function viewInAddress(page: Page): unknown {
  return JSON.parse(new URLSearchParams(new URL(page.url()).hash.slice(1)).get("view") ?? "null");
}

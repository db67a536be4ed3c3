/** What the page's URL says: `?volume=ID#view=JSON&ui=none&token=TOKEN`. */

import { parseObject, type JsonObject } from "../protocol/json";
import { applyPatch } from "../protocol/merge-patch";

export interface Address {
  readonly volume: string | null;
  readonly view: JsonObject;
  readonly viewUnreadable: boolean;
  readonly showControls: boolean;
  readonly token: string | null;
}

function parseView(text: string): JsonObject | null {
  try {
    return parseObject(text, "the view");
  } catch {
    return null;
  }
}

/** Drops what a paste brings along and a header cannot carry. Null if nothing is left. */
export function cleanToken(text: string): string | null {
  return text.replace(/\p{Cc}/gu, "").trim() || null;
}

export function readAddress(url: URL): Address {
  const fragment = new URLSearchParams(url.hash.slice(1));
  const view = parseView(fragment.get("view") ?? "{}");
  const ownVolume = typeof view?.volume === "string" ? view.volume : null;
  return {
    volume: ownVolume ?? url.searchParams.get("volume"),
    // The connection names the volume, and the window sets the size.
    view: applyPatch(applyPatch({}, view ?? {}), { volume: null, size: null }),
    viewUnreadable: view === null,
    showControls: fragment.get("ui") !== "none",
    token: cleanToken(fragment.get("token") ?? ""),
  };
}

/** The fragment's other fields keep their spelling. */
export function withoutFragmentField(url: URL, name: string): URL {
  const result = new URL(url);
  result.hash = url.hash
    .slice(1)
    .split("&")
    .filter((field) => field.split("=")[0] !== name)
    .join("&");
  return result;
}

/** Drops the view, which belongs to the volume that the address named before. */
export function withVolume(url: URL, volume: string): URL {
  const result = withoutFragmentField(url, "view");
  result.searchParams.set("volume", volume);
  return result;
}

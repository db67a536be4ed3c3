/** Talks to the page that frames the viewer. The server's `frame-ancestors` decides which page may. */

import { effect } from "@preact/signals";
import { check, numbers, reasonOf } from "../protocol/check";
import { asObject, isObject, type Json, type JsonObject } from "../protocol/json";
import { applyPatch } from "../protocol/merge-patch";
import type { Viewer } from "./viewer";

async function answer({ store, display }: Viewer, message: JsonObject): Promise<JsonObject | null> {
  if (message.type === "view") {
    // A structured clone can hold what JSON cannot.
    const view = asObject(JSON.parse(JSON.stringify(message.view ?? null)) as Json, "view");
    const patch = { ...view, size: null };
    if (message.replace === true) store.replace(applyPatch({ volume: display.volume.value }, patch));
    else store.edit(patch);
    return null;
  }
  if (message.type === "get") return { type: "get", view: store.document.value };
  if (message.type !== "pick") return null;
  const picked = await display.shownPanes.at(-1)?.pick(check(numbers(2), message.pixel, "pixel"));
  if (!picked) throw new Error("There is no picture to pick from.");
  return { type: "pick", ...picked };
}

export function listenToParent(viewer: Viewer): void {
  if (parent === window) return;
  const post = (message: JsonObject) => parent.postMessage(JSON.parse(JSON.stringify(message)), "*");

  addEventListener("message", ({ source, data }: MessageEvent<Json>) => {
    if (source !== parent || !isObject(data)) return;
    void answer(viewer, data)
      .catch((error: unknown) => ({ type: "error", message: reasonOf(error) }))
      .then((reply) => reply && post({ ...reply, id: data.id }));
  });
  viewer.onPick = (picked) => post({ type: "pick", ...picked });
  post({ type: "ready" });
  effect(() => post({ type: "view", view: viewer.store.document.value }));
  effect(() => {
    const message = viewer.display.main.problem.value;
    if (message !== null) post({ type: "error", message });
  });
}

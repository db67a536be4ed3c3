import { SETTINGS } from "../state/look";
import type { Viewer } from "../state/viewer";

export const FILTERING_KEY = "f";
export const RESET_KEY = "r";

function keyActions(viewer: Viewer): Map<string, () => void> {
  const actions = new Map([
    [FILTERING_KEY, () => viewer.toggleFiltering()],
    [RESET_KEY, () => viewer.reset()],
  ]);
  for (const setting of SETTINGS) {
    actions.set(setting.raiseKey, () => viewer.stepSetting(setting, 1));
    actions.set(setting.lowerKey, () => viewer.stepSetting(setting, -1));
  }
  return actions;
}

function isBrowserShortcut(event: KeyboardEvent): boolean {
  // Many layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
  return event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
}

export function listenForKeys(viewer: Viewer): void {
  const actions = keyActions(viewer);
  addEventListener("keydown", (event) => {
    if (event.target instanceof HTMLInputElement || isBrowserShortcut(event)) return;
    // "=" is "+" without Shift.
    const action = actions.get(event.key === "=" ? "+" : event.key.toLowerCase());
    if (!action) return;
    // Otherwise a list that still has the focus would jump to the entry with this initial.
    event.preventDefault();
    action();
  });
}

import { signal } from "@preact/signals";

/** While the tab is hidden, the viewer asks nothing of the server. */
export const tabHidden = signal(document.hidden);

document.addEventListener("visibilitychange", () => (tabHidden.value = document.hidden));

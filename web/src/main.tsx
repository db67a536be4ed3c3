import { render } from "preact";
import { listenForKeys } from "./input/keys";
import { Viewer } from "./state/viewer";
import { App } from "./ui/app";

const viewer = new Viewer();
viewer.openAddress();
// Going to an address that differs only in its fragment does not load the page again.
addEventListener("hashchange", () => viewer.openAddress());
listenForKeys(viewer);
render(<App viewer={viewer} />, document.body);

import { draggedWindow } from "../document/transfer";
import { MIDDLE_BUTTON, RIGHT_BUTTON, type Drag, type Gestures } from "../input/pointer";
import { orbit, pan, zoom } from "../math/camera";
import { gap, type Pixel, type Vector } from "../math/vector";
import { handlesOf, pointAt, type Handle } from "../overlay/handles";
import type { Pane } from "../state/pane";
import type { Viewer } from "../state/viewer";

const RADIANS_PER_SHORT_SIDE = Math.PI;
const ZOOM_PER_HEIGHT = 8;
const ZOOM_PER_WHEEL_PIXEL = 1.0015;
/**
 * A trackpad sends many small wheel events, which add up to this. One notch of a mouse wheel is more, but
 * still moves only one slice.
 */
const WHEEL_PIXELS_PER_SLICE = 30;
const REACH = { mouse: 11, finger: 24 };
const ARROW_PIXELS = 20;
const ARROWS: Readonly<Record<string, Pixel | undefined>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** What the pointer and the keys do in one pane. */
export class PaneGestures implements Gestures {
  private wheelRest = 0;
  private hoverAt: Pixel | null = null;
  private picking = false;

  constructor(
    private readonly viewer: Viewer,
    private readonly pane: Pane,
    private readonly element: HTMLElement,
  ) {}

  drag(at: Pixel, press: PointerEvent): Drag {
    const { tools, lookEditor, valueEditor, display } = this.viewer;
    const { clientWidth, clientHeight } = this.element;
    this.hover(null);
    if (press.button === RIGHT_BUTTON)
      return { move: (from, to) => this.zoom(ZOOM_PER_HEIGHT ** ((to[1] - from[1]) / clientHeight), null) };
    // Shift stands in for the middle button, which a trackpad lacks.
    if (press.button === MIDDLE_BUTTON || press.shiftKey) return { move: (from, to) => this.pan(from, to) };

    const handle = this.handleAt(at, press.pointerType === "mouse" ? REACH.mouse : REACH.finger);
    if (handle) return handle.drag(at);
    if (this.pane.plane === null) return { move: (from, to) => this.orbit(to[0] - from[0], to[1] - from[1]) };
    if (tools.measuring) {
      if (tools.draft.value.length === 0) this.tap(at);
      return { move: (_from, to) => this.hover(to), end: (to) => this.tap(to) };
    }
    const entry = lookEditor.selected.value;
    const start = entry && { window: display.windowOf(entry, true), scale: display.scaleOf(entry, true) };
    return {
      move: (_from, to) => {
        const [right, down] = [(to[0] - at[0]) / clientWidth, (to[1] - at[1]) / clientHeight];
        if (start) valueEditor.setDraggedWindow(draggedWindow(start.window, right, down, start.scale));
      },
    };
  }

  pinch(from: Pixel, to: Pixel, factor: number): void {
    this.pan(from, to);
    this.zoom(factor, to);
  }

  tap(at: Pixel): void {
    const { tools, navigation, display, onPick } = this.viewer;
    this.hover(at);
    if (onPick) void this.pane.pick(at).then((picked) => picked && onPick(picked));
    const missed = () => this.viewer.announce("There is no surface there");
    if (tools.measuring) {
      pointAt(this.pane, at, (point) => tools.addPoint(point), missed);
    } else if (tools.active.value === "focus") {
      const focus = (point: Vector) => {
        navigation.focusOn(point);
        tools.choose("navigate");
      };
      pointAt(this.pane, at, focus, missed);
    } else if (this.pane.plane !== null || display.layout.value === "four") {
      pointAt(this.pane, at, (point) => navigation.setCrosshair(point));
    }
  }

  doubleTap(at: Pixel): void {
    if (this.viewer.tools.measuring) this.tap(at);
    else pointAt(this.pane, at, (point) => this.viewer.navigation.centre(this.pane, point));
  }

  wheel(at: Pixel, pixels: number, event: WheelEvent): void {
    const { plane } = this.pane;
    // Browsers report a pinch on a trackpad as the wheel with Ctrl.
    if (plane === null || event.ctrlKey || event.metaKey) {
      this.zoom(
        ZOOM_PER_WHEEL_PIXEL ** -(event.ctrlKey && Math.abs(pixels) < 30 ? 6 * pixels : pixels),
        at,
        "zoom",
      );
      return;
    }
    this.wheelRest += pixels;
    if (Math.abs(this.wheelRest) < WHEEL_PIXELS_PER_SLICE) return;
    const step = -Math.sign(this.wheelRest);
    this.wheelRest = 0;
    this.viewer.navigation.goToSlice(plane, (index) => index + step, "scroll");
  }

  hover(at: Pixel | null): void {
    this.hoverAt = at;
    this.element.classList.toggle("over-handle", Boolean(at && this.handleAt(at, REACH.mouse)));
    if (at) void this.pickUnderPointer();
    else this.viewer.hover.value = null;
  }

  /**
   * Asks what lies under the pointer, one request at a time and always for the newest position. It is also
   * called when the picture changes under a still pointer.
   */
  async pickUnderPointer(): Promise<void> {
    const { pane, hoverAt: at } = this;
    if (this.picking || !at || !this.viewer.showControls.value) return;
    this.picking = true;
    const picked = await pane.pick(at);
    this.picking = false;
    if (!this.hoverAt) return;
    const inPlane = pane.plane === null ? null : pane.lens.value?.unproject(at);
    this.viewer.hover.value = { pane, picked, point: inPlane ?? picked?.world ?? null };
    if (this.hoverAt !== at) await this.pickUnderPointer();
  }

  /** Handles a key, and returns false if it has no meaning in a pane. */
  key({ key, shiftKey }: KeyboardEvent): boolean {
    const { plane } = this.pane;
    const { navigation } = this.viewer;
    const [x = 0, y = 0] = ARROWS[key] ?? [];
    if (key === "PageUp" || key === "PageDown") this.zoom(key === "PageUp" ? 1.2 : 1 / 1.2, null, "zoom");
    else if (key === "Enter") this.tap([this.element.clientWidth / 2, this.element.clientHeight / 2]);
    else if (!ARROWS[key]) return false;
    else if (shiftKey) this.pan([0, 0], [x * ARROW_PIXELS, y * ARROW_PIXELS], "pan");
    else if (plane === null) this.orbit(x * ARROW_PIXELS, y * ARROW_PIXELS, "orbit");
    else if (y !== 0) navigation.goToSlice(plane, (index) => index - y, "scroll");
    else navigation.turnSlices(plane, (x * Math.PI) / 90, "turn");
    return true;
  }

  private handleAt(at: Pixel, reach: number): Handle | undefined {
    const lens = this.pane.lens.value;
    const near = (lens ? handlesOf(this.viewer, this.pane, lens) : []).filter(
      (handle) => gap(handle.at, at) <= reach,
    );
    return near.sort((a, b) => gap(a.at, at) - gap(b.at, at))[0];
  }

  private orbit(x: number, y: number, series = ""): void {
    const radians = RADIANS_PER_SHORT_SIDE / Math.min(this.element.clientWidth, this.element.clientHeight);
    this.viewer.navigation.moveCamera(this.pane, (camera) => orbit(camera, x * radians, y * radians), series);
  }

  private pan(from: Pixel, to: Pixel, series = ""): void {
    const height = this.element.clientHeight;
    this.viewer.navigation.moveCamera(
      this.pane,
      (camera) => pan(camera, (to[0] - from[0]) / height, (to[1] - from[1]) / height),
      series,
    );
  }

  private zoom(factor: number, at: Pixel | null, series = ""): void {
    const { clientWidth, clientHeight } = this.element;
    const [x, y] = at ? [(at[0] - clientWidth / 2) / clientHeight, at[1] / clientHeight - 0.5] : [0, 0];
    this.viewer.navigation.moveCamera(
      this.pane,
      (camera, scale) => zoom(camera, factor, scale, x, y),
      series,
    );
  }
}

/** Turns drags and the wheel into camera moves. Distances are CSS pixels, whatever the frame's size. */

import { orbit, pan, zoom } from "../camera/camera";
import type { Pane } from "../state/pane";

const RADIANS_PER_SHORT_SIDE = Math.PI;
const ZOOM_PER_HEIGHT = 8;
const ZOOM_PER_WHEEL_PIXEL = 1.0015;
const PIXELS_PER_WHEEL_LINE = 33;

const MIDDLE_BUTTON = 1;
const RIGHT_BUTTON = 2;

type DragAction = (dx: number, dy: number) => void;

function dragAction(start: PointerEvent, { clientWidth, clientHeight }: HTMLElement, pane: Pane): DragAction {
  if (start.button === RIGHT_BUTTON) {
    return (_dx, dy) =>
      pane.moveCamera((camera, home) => zoom(camera, ZOOM_PER_HEIGHT ** (dy / clientHeight), home));
  }
  // A trackpad has no middle button.
  if (start.button === MIDDLE_BUTTON || start.shiftKey) {
    return (dx, dy) => pane.moveCamera((camera) => pan(camera, dx / clientHeight, dy / clientHeight));
  }
  const radiansPerPixel = RADIANS_PER_SHORT_SIDE / Math.min(clientWidth, clientHeight);
  return (dx, dy) => pane.moveCamera((camera) => orbit(camera, dx * radiansPerPixel, dy * radiansPerPixel));
}

function wheelPixels(event: WheelEvent, element: HTMLElement): number {
  if (event.deltaMode === WheelEvent.DOM_DELTA_LINE) return event.deltaY * PIXELS_PER_WHEEL_LINE;
  if (event.deltaMode === WheelEvent.DOM_DELTA_PAGE) return event.deltaY * element.clientHeight;
  return event.deltaY;
}

export function listenForPointer(element: HTMLElement, pane: Pane, signal: AbortSignal): void {
  let drag: { pointerId: number; x: number; y: number; action: DragAction } | null = null;

  const start = (event: PointerEvent) => {
    if (!event.isPrimary || event.button > RIGHT_BUTTON) return;
    element.setPointerCapture(event.pointerId);
    drag = {
      pointerId: event.pointerId,
      x: event.clientX,
      y: event.clientY,
      action: dragAction(event, element, pane),
    };
  };
  const move = (event: PointerEvent) => {
    if (drag?.pointerId !== event.pointerId) return;
    drag.action(event.clientX - drag.x, event.clientY - drag.y);
    drag = { ...drag, x: event.clientX, y: event.clientY };
  };
  const end = (event: PointerEvent) => {
    if (drag?.pointerId === event.pointerId) drag = null;
  };
  const wheel = (event: WheelEvent) => {
    event.preventDefault();
    const factor = ZOOM_PER_WHEEL_PIXEL ** -wheelPixels(event, element);
    pane.moveCamera((camera, home) => zoom(camera, factor, home));
  };
  const stopAutoScroll = (event: MouseEvent) => {
    if (event.button === MIDDLE_BUTTON) event.preventDefault();
  };

  element.addEventListener("pointerdown", start, { signal });
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", end, { signal });
  element.addEventListener("pointercancel", end, { signal });
  element.addEventListener("wheel", wheel, { signal, passive: false });
  element.addEventListener("mousedown", stopAutoScroll, { signal });
  element.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
}

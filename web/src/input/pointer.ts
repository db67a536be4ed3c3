/** Turns pointer events into drags, pinches, taps and wheel turns. Positions are CSS pixels in the element. */

import { gap, midpoint, type Pixel } from "../math/vector";

export interface Drag {
  move(from: Pixel, to: Pixel): void;
  end?(at: Pixel): void;
}

export interface Gestures {
  /** Is called once the pointer has moved far enough from where it was pressed to count as a drag. */
  drag(at: Pixel, press: PointerEvent): Drag;
  pinch(from: Pixel, to: Pixel, factor: number): void;
  tap(at: Pixel): void;
  doubleTap(at: Pixel): void;
  wheel(at: Pixel, pixels: number, event: WheelEvent): void;
  hover(at: Pixel | null): void;
}

export const MIDDLE_BUTTON = 1;
export const RIGHT_BUTTON = 2;

const PIXELS_PER_WHEEL_LINE = 33;
const DOUBLE_TAP_MS = 400;
const slop = ({ pointerType }: PointerEvent) => (pointerType === "mouse" ? 3 : 8);

function pixelIn(element: Element, { clientX, clientY }: MouseEvent): Pixel {
  const { left, top } = element.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

function wheelPixels(event: WheelEvent, element: HTMLElement): number {
  if (event.deltaMode === WheelEvent.DOM_DELTA_LINE) return event.deltaY * PIXELS_PER_WHEEL_LINE;
  if (event.deltaMode === WheelEvent.DOM_DELTA_PAGE) return event.deltaY * element.clientHeight;
  return event.deltaY;
}

export function listenForPointer(element: HTMLElement, gestures: Gestures, signal: AbortSignal): void {
  const pointers = new Map<number, Pixel>();
  /** The press of a single pointer. It is null from when a second finger comes down until all have lifted. */
  let single: { press: PointerEvent; drag: Drag | null } | null = null;
  let lastTap: { at: Pixel; time: number } | null = null;

  const down = (event: PointerEvent) => {
    if (event.button > RIGHT_BUTTON) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelIn(element, event));
    single = pointers.size === 1 ? { press: event, drag: null } : null;
  };

  const move = (event: PointerEvent) => {
    const [from, to] = [pointers.get(event.pointerId), pixelIn(element, event)];
    if (!from) {
      gestures.hover(to);
      return;
    }
    if (single && !single.drag && gap(from, to) < slop(event)) return;
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, to);
    if (single) (single.drag ??= gestures.drag(from, single.press)).move(from, to);
    else if (other)
      gestures.pinch(
        midpoint(from, other),
        midpoint(to, other),
        (gap(to, other) || 1) / (gap(from, other) || 1),
      );
  };

  const up = (event: PointerEvent) => {
    const at = pointers.get(event.pointerId);
    const ended = single;
    pointers.delete(event.pointerId);
    single = null;
    if (!at || !ended || event.type === "pointercancel") return;
    if (ended.drag) ended.drag.end?.(at);
    else if (ended.press.button === 0) {
      const again =
        lastTap && event.timeStamp - lastTap.time < DOUBLE_TAP_MS && gap(at, lastTap.at) < 3 * slop(event);
      lastTap = again ? null : { at, time: event.timeStamp };
      if (again) gestures.doubleTap(at);
      else gestures.tap(at);
    }
  };

  const wheel = (event: WheelEvent) => {
    event.preventDefault();
    gestures.wheel(pixelIn(element, event), wheelPixels(event, element), event);
  };
  const leave = ({ pointerType }: PointerEvent) => {
    if (pointerType !== "touch") gestures.hover(null);
  };
  const stopAutoScroll = (event: MouseEvent) => {
    if (event.button === MIDDLE_BUTTON) event.preventDefault();
  };

  element.addEventListener("pointerdown", down, { signal });
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", up, { signal });
  element.addEventListener("pointercancel", up, { signal });
  element.addEventListener("pointerleave", leave, { signal });
  element.addEventListener("wheel", wheel, { signal, passive: false });
  element.addEventListener("mousedown", stopAutoScroll, { signal });
  element.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
}

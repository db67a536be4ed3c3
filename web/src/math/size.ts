/** The size of a picture. */

export type Size = readonly [width: number, height: number];

export interface Box {
  readonly css: Size;
  readonly device: Size;
}

/** Shrinks `size`, keeping its shape, until neither side is longer than `maxSide`. */
export function fitWithin([width, height]: Size, maxSide: number): Size {
  const scale = Math.min(1, maxSide / Math.max(width, height));
  return [Math.max(1, Math.round(width * scale)), Math.max(1, Math.round(height * scale))];
}

/** Reports the element's size now and whenever it changes, until `signal` aborts. */
export function watchBox(element: Element, report: (box: Box) => void, signal: AbortSignal): void {
  const measure = () => {
    const box = element.getBoundingClientRect();
    const width = Math.round(box.width * devicePixelRatio);
    const height = Math.round(box.height * devicePixelRatio);
    if (width > 0 && height > 0) report({ css: [box.width, box.height], device: [width, height] });
  };

  // Moving the window to another screen changes the ratio without resizing anything.
  const watchRatio = () => {
    const changed = () => {
      measure();
      watchRatio();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, {
      once: true,
      signal,
    });
  };
  watchRatio();

  const observer = new ResizeObserver(measure);
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}

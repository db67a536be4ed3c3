import type { Box } from "../math/size";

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

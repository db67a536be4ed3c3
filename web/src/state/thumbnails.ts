import { effect, signal, type ReadonlySignal, type Signal } from "@preact/signals";
import { FIRST_VIEW } from "../document/view";
import { HttpError, type Api } from "../net/api";
import type { JsonObject } from "../protocol/json";

export type Thumbnail = { readonly url: string } | "waiting" | "failed";

const SIDE = 144;
const MOST_KEPT = 400;
const REFRESH_AFTER_MS = 1000;

interface Order {
  readonly volume: string;
  readonly view: JsonObject;
  readonly result: Signal<Thumbnail>;
  watchers: number;
  /** Whether the volume has changed since the result was asked for. */
  outdated?: boolean;
}

/**
 * Fetches thumbnails one at a time, and only while they are on the screen and no pane is waiting for a frame.
 */
export class Thumbnails {
  private readonly orders = new Map<string, Order>();
  private running = false;
  private refreshTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly api: Api,
    private readonly idle: ReadonlySignal<boolean>,
  ) {
    effect(() => {
      if (idle.value) void this.work();
    });
  }

  of(volume: string, view: JsonObject): { result: ReadonlySignal<Thumbnail>; watch: () => () => void } {
    const key = JSON.stringify([volume, view]);
    const order = this.orders.get(key) ?? { volume, view, result: signal<Thumbnail>("waiting"), watchers: 0 };
    this.orders.set(key, order);
    const watch = () => {
      order.watchers++;
      this.orders.set(key, order);
      void this.work();
      return () => void order.watchers--;
    };
    return { result: order.result, watch };
  }

  /** Has a volume's thumbnails fetched again. The old ones stay on the page until then. */
  outdate(volume: string): void {
    for (const order of this.orders.values()) if (order.volume === volume) order.outdated = true;
    // The wait keeps a volume that changes all the time from being drawn for its thumbnails all the time.
    clearTimeout(this.refreshTimer);
    this.refreshTimer = setTimeout(() => {
      this.refreshTimer = undefined;
      void this.work();
    }, REFRESH_AFTER_MS);
  }

  private async work(): Promise<void> {
    const order = [...this.orders.values()].find(
      ({ watchers, result, outdated }) =>
        watchers > 0 && (result.peek() === "waiting" || (outdated && this.refreshTimer === undefined)),
    );
    if (!order || this.running || !this.idle.peek()) return;
    this.running = true;
    order.outdated = false;
    const before = order.result.peek();
    order.result.value = await this.api
      .render(order.volume, { ...FIRST_VIEW, ...order.view, size: [SIDE, SIDE], samples: 2, format: "jpeg" })
      .then(
        (image) => ({ url: URL.createObjectURL(image) }),
        // A thumbnail that failed with the connection is tried again when the server is back.
        (error: unknown) => (error instanceof HttpError ? "failed" : "waiting"),
      );
    if (typeof before === "object") URL.revokeObjectURL(before.url);
    this.running = false;
    this.forgetOldest();
    if (order.result.peek() !== "waiting") await this.work();
  }

  private forgetOldest(): void {
    for (const [key, { watchers, result }] of this.orders) {
      if (this.orders.size <= MOST_KEPT) return;
      if (watchers > 0) continue;
      const thumbnail = result.peek();
      if (typeof thumbnail === "object") URL.revokeObjectURL(thumbnail.url);
      this.orders.delete(key);
    }
  }
}

import { signal } from "@preact/signals";

const WINDOW_MS = 1000;
const REFRESH_MS = 250;

/** Counts the frames and bytes of the last second. No timer runs while nothing arrives. */
export class Traffic {
  readonly perSecond = signal({ frames: 0, bytes: 0 });
  /** The time from sending the latest change to showing its first frame. */
  readonly delayMs = signal<number | null>(null);
  private arrivals: { time: number; frames: number; bytes: number }[] = [];

  count(frames: number, bytes: number): void {
    this.arrivals.push({ time: performance.now(), frames, bytes });
    if (this.arrivals.length === 1) this.refresh();
  }

  private refresh(): void {
    const oldest = performance.now() - WINDOW_MS;
    this.arrivals = this.arrivals.filter(({ time }) => time > oldest);
    const total = (field: "frames" | "bytes") =>
      this.arrivals.reduce((sum, arrival) => sum + arrival[field], 0);
    this.perSecond.value = { frames: total("frames"), bytes: total("bytes") };
    if (this.arrivals.length > 0) setTimeout(() => this.refresh(), REFRESH_MS);
  }
}

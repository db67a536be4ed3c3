import { signal } from "@preact/signals";

const WINDOW_MS = 1000;
const REFRESH_MS = 250;

/** Counts the pictures drawn in the last second. No timer runs while the count is zero. */
export class FrameRate {
  readonly perSecond = signal(0);
  private times: number[] = [];

  count(): void {
    this.times.push(performance.now());
    if (this.times.length === 1) this.refresh();
  }

  private refresh(): void {
    const oldest = performance.now() - WINDOW_MS;
    this.times = this.times.filter((time) => time > oldest);
    this.perSecond.value = this.times.length;
    if (this.times.length > 0) setTimeout(() => this.refresh(), REFRESH_MS);
  }
}

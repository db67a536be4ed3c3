import { signal } from "@preact/signals";
import { viewLimits } from "#view-schema";
import { wholeCrop } from "../document/cuts";
import type { Store } from "../document/store";
import type { Plane } from "../document/view";
import { screenAxes } from "../math/camera";
import { distance, tidy, type Vector } from "../math/vector";
import type { Display } from "./display";

export type Tool = "navigate" | "distance" | "angle" | "crop" | "clip" | "focus";

export const MOST_CLIP_PLANES = viewLimits.clip.maxItems;

/** Measurements and cuts. */
export class Tools {
  readonly active = signal<Tool>("navigate");
  /** The points that have been placed for an unfinished measurement. */
  readonly draft = signal<readonly Vector[]>([]);

  constructor(
    private readonly store: Store,
    private readonly display: Display,
  ) {}

  get measuring(): boolean {
    return this.active.value === "distance" || this.active.value === "angle";
  }

  get pointsNeeded(): number {
    return this.active.value === "angle" ? 3 : 2;
  }

  get measurements() {
    return this.store.workspace.value.measurements ?? [];
  }

  get planes(): readonly Plane[] {
    return this.store.view.value.clip ?? [];
  }

  get crop() {
    const grid = this.display.grid.value;
    return this.store.view.value.crop ?? (grid && wholeCrop(grid));
  }

  choose(tool: Tool): void {
    this.active.value = tool;
    this.draft.value = [];
    // Cuts show only in the 3D picture, so it must be on the page.
    if ((tool === "crop" || tool === "clip") && this.display.layout.value === "slice")
      this.store.edit({ viewer: { layout: "four" } });
    if (tool === "clip" && this.planes.length === 0) this.addPlane();
  }

  /** Activates a tool, or returns to navigating if that tool is already active. */
  toggle(tool: Tool): void {
    this.choose(this.active.value === tool ? "navigate" : tool);
  }

  addPoint(point: Vector): void {
    const last = this.draft.value.at(-1);
    if (last && distance(last, tidy(point)) === 0) return;
    const points = [...this.draft.value, tidy(point)];
    const done = points.length === this.pointsNeeded;
    this.draft.value = done ? [] : points;
    if (done) this.store.edit({ viewer: { measurements: [...this.measurements, { points }] } });
  }

  movePoint(measurement: number, index: number, to: Vector, series = ""): void {
    const measurements = this.measurements.map((old, i) =>
      i === measurement
        ? { ...old, points: old.points.map((point, j) => (j === index ? tidy(to) : point)) }
        : old,
    );
    this.store.edit({ viewer: { measurements } }, series);
  }

  removeMeasurement(index: number): void {
    this.store.edit({ viewer: { measurements: this.measurements.filter((_, i) => i !== index) } });
  }

  /** Adds a plane through the volume's middle that faces the camera, so that the cut shows at once. */
  addPlane(): void {
    const [camera, grid] = [this.display.main.camera.value, this.display.grid.value];
    if (!grid || this.planes.length === MOST_CLIP_PLANES) return;
    const normal = camera ? screenAxes(camera).forward : grid.axes[1];
    this.store.edit({ clip: [...this.planes, { point: tidy(grid.centre), normal: tidy(normal) }] });
  }

  setPlane(index: number, { point, normal }: Plane): void {
    const plane = { point: tidy(point), normal: tidy(normal) };
    this.store.edit({ clip: this.planes.map((old, i) => (i === index ? plane : old)) });
  }

  removePlane(index: number): void {
    const clip = this.planes.filter((_, i) => i !== index);
    this.store.edit({ clip: clip.length > 0 ? clip : null });
    if (clip.length === 0 && this.active.value === "clip") this.choose("navigate");
  }
}

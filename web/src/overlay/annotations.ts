/** Orientation letters, the scale bar and measurements. */

import type { Lens } from "../math/lens";
import { directionLetters, formatMeasurement, formatNumber, roundLength } from "../math/measure";
import { dot, midpoint, minus, scaled, type Pixel, type Vector } from "../math/vector";
import type { Pane } from "../state/pane";
import type { Viewer } from "../state/viewer";
import { COLORS, worldLine, type Shape } from "./shapes";

const MARGIN = 14;
/** Half a label's width in pixels. A label is raised until a sloping line passes below its ends too. */
const HALF_A_LABEL = 30;

/** Draws a letter at each edge. `inset` moves the right-hand letter clear of a slider. */
export function orientationLetters(
  { axes: { right, up }, size: [width, height] }: Lens,
  patient: boolean,
  inset = 0,
): Shape[] {
  const letter = (direction: Vector, at: Pixel, align: "start" | "middle" | "end", side: string): Shape => ({
    kind: "text",
    at,
    align,
    role: side,
    color: COLORS.plain,
    text: directionLetters(direction, patient),
  });
  return [
    letter(scaled(right, -1), [MARGIN / 2, height / 2], "start", "left"),
    letter(right, [width - MARGIN / 2 - inset, height / 2], "end", "right"),
    letter(up, [width / 2, MARGIN], "middle", "top"),
    letter(scaled(up, -1), [width / 2, height - MARGIN], "middle", "bottom"),
  ];
}

/** In perspective the scale bar holds only at the target's depth, so its label is marked as approximate. */
export function scaleBar({ camera, worldPerPixel, size: [width, height] }: Lens, unit: string): Shape[] {
  const span = roundLength(Math.min(width / 3.5, 160) * worldPerPixel);
  const [left, right, y] = [MARGIN, MARGIN + span / worldPerPixel, height - MARGIN + 4];
  const text = `${"fov" in camera ? "≈ " : ""}${formatNumber(span)} ${unit}`;
  const points: Pixel[] = [
    [left, y],
    [right, y],
  ];
  return [
    { kind: "line", points, color: "#0008", width: 5 },
    { kind: "line", points, color: COLORS.plain, width: 3 },
    { kind: "text", at: [left, y - 13], align: "start", role: "scale", color: COLORS.plain, text },
  ];
}

/** The 3D picture shows every measurement, and a slice only those that lie in it. */
export function shownIn(
  { display, store }: Viewer,
  { plane }: Pane,
  lens: Lens,
  points: readonly Vector[],
): boolean {
  if (plane === null) return true;
  const thickness = Math.max(display.stack(plane)?.pitch ?? 0, store.workspace.value.slab?.thickness ?? 0);
  return points.every(
    (point) => Math.abs(dot(minus(point, lens.camera.target), lens.axes.forward)) <= thickness / 2,
  );
}

export function measurement(lens: Lens, points: readonly Vector[], label: string): Shape[] {
  const color = COLORS.measurement;
  const pixels = points.map((point) => lens.project(point)).filter((pixel) => pixel !== null);
  const shapes: Shape[] = [
    ...worldLine(lens, points, { color: "#0008", width: 3.5 }),
    ...worldLine(lens, points, { color, width: 1.5 }),
    ...pixels.map((at): Shape => ({ kind: "dot", at, color, radius: 3 })),
  ];
  const [first, second, third] = pixels;
  if (!first || !second || pixels.length < points.length) return shapes;
  const [x, y] = third ? second : midpoint(first, second);
  const slope = third ? 0 : Math.abs(second[1] - first[1]) / Math.max(Math.abs(second[0] - first[0]), 1);
  const steep = slope > 0.5;
  const above = !third || midpoint(first, third)[1] >= y;
  const at: Pixel = steep
    ? [x + 12, y + 6 * Math.sign((first[1] - second[1]) * (second[0] - first[0]))]
    : [x, y + (above ? -15 - slope * HALF_A_LABEL : 17)];
  return [
    ...shapes,
    { kind: "text", at, align: steep ? "start" : "middle", role: "measurement", color, text: label },
  ];
}

export function measurements(viewer: Viewer, pane: Pane, lens: Lens): Shape[] {
  return viewer.tools.measurements
    .filter(({ points }) => shownIn(viewer, pane, lens, points))
    .flatMap(({ points }) => measurement(lens, points, formatMeasurement(points, viewer.display.unit.value)));
}

/** Draws the unfinished measurement, as far as the pointer. */
export function draft({ tools, hover, display }: Viewer, pane: Pane, lens: Lens): Shape[] {
  const placed = tools.draft.value;
  if (placed.length === 0) return [];
  const next = hover.value?.pane === pane ? hover.value.point : null;
  const points = next ? [...placed, next] : placed;
  const labelled = points.length === tools.pointsNeeded;
  return measurement(lens, points, labelled ? formatMeasurement(points, display.unit.value) : "");
}

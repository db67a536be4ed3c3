/** Edits of a transfer function, whose points are at physical values and in ascending order. */

import { clamp, perAxis, rounded } from "../math/vector";
import type { Color, ColorPoint, Interval, Layer, OpacityPoint } from "./view";

export type Point = OpacityPoint | ColorPoint;

export type Transfer = Readonly<{
  window: Interval;
  opacity: readonly OpacityPoint[];
  color: readonly ColorPoint[];
}>;

const DIGITS = 7;

/** Returns null unless the layer gives its window and both curves in physical values. */
export function transferOf({ window, opacity, color, relative }: Layer): Transfer | null {
  return window && opacity && typeof color === "object" && !relative ? { window, opacity, color } : null;
}

/**
 * Returns the curve's point at `value`. A curve is linear between its points and constant beyond its ends.
 */
export function pointAt<P extends Point>(points: readonly P[], value: number): P {
  const after = points.find((point) => point[0] > value);
  const before = points.filter((point) => point[0] <= value).at(-1);
  const [from, to] = [before ?? after, after ?? before];
  if (!from || !to) throw new Error("A curve has no points.");
  const share = from === to ? 0 : (value - from[0]) / (to[0] - from[0]);
  return from.map((component, i) =>
    i === 0 ? value : component + share * ((to[i] ?? component) - component),
  ) as P;
}

export function colorAt(points: readonly ColorPoint[], value: number): Color {
  const [, ...color] = pointAt(points, value);
  return color;
}

/** Inserts a point in order, and returns the new curve and the point's index. */
export function withPoint<P extends Point>(points: readonly P[], point: P): [P[], number] {
  const index = points.filter(([value]) => value <= point[0]).length;
  const added = [...points.slice(0, index), point, ...points.slice(index)];
  return [withPointMoved(added, index, point), index];
}

/** Moves a point, but not past its neighbours. */
export function withPointMoved<P extends Point>(
  points: readonly P[],
  index: number,
  [value, ...components]: P,
): P[] {
  const kept = clamp(
    rounded(value, DIGITS),
    points[index - 1]?.[0] ?? -Infinity,
    points[index + 1]?.[0] ?? Infinity,
  );
  const moved = [kept, ...components.map((component) => rounded(clamp(component, 0, 1), 4))] as P;
  return points.map((point, i) => (i === index ? moved : point));
}

/** Removes a point, unless it is the only one. */
export function withoutPoint<P extends Point>(points: readonly P[], index: number): readonly P[] {
  return points.length > 1 ? points.filter((_, i) => i !== index) : points;
}

function mapValues<P extends Point>(points: readonly P[], map: (value: number) => number): P[] {
  return points.map(([value, ...components]) => [rounded(map(value), DIGITS + 3), ...components] as P);
}

/** Moves and stretches a layer's own points along with its window. */
export function withWindow<L extends Layer>(layer: L, from: Interval, window: Interval): L {
  const map = (value: number) =>
    window[0] + ((value - from[0]) * (window[1] - window[0])) / (from[1] - from[0]);
  const { opacity, color, isovalue, relative } = layer;
  return {
    ...layer,
    window,
    ...(opacity && !relative && { opacity: mapValues(opacity, map) }),
    ...(typeof color === "object" && !relative && { color: mapValues(color, map) }),
    ...(isovalue !== undefined && { isovalue: map(isovalue) }),
  };
}

export function shifted<L extends Layer & { window: Interval }>(layer: L, by: number): L {
  return withWindow(layer, layer.window, [rounded(layer.window[0] + by), rounded(layer.window[1] + by)]);
}

/** Spreads a colour map's points, which run from 0 to 1, over an interval. */
export function spread(points: readonly ColorPoint[], [low, high]: Interval): ColorPoint[] {
  return mapValues(points, (fraction) => low + fraction * (high - low));
}

/** Rounds a window's ends to three digits of its width. */
function roundedWindow([low, high]: Interval): Interval {
  const grain = 10 ** (Math.floor(Math.log10(high - low)) - 2);
  const snap = (value: number) => rounded(Math.round(value / grain) * grain, 12);
  return [snap(low), snap(high)];
}

/**
 * Dragging right widens the window, and dragging down darkens the picture. Distances are fractions of the
 * picture's size.
 */
export function draggedWindow([low, high]: Interval, right: number, down: number): Interval {
  const width = (high - low) * 8 ** right;
  const centre = (low + high) / 2 + down * 2 * (high - low);
  const window = roundedWindow([centre - width / 2, centre + width / 2]);
  return window[0] < window[1] ? window : [low, high];
}

/** Returns the values below which the shares `from` and `to` of a histogram lie. */
export function quantiles(
  histogram: readonly number[],
  [low, high]: Interval,
  from: number,
  to: number,
): Interval {
  const total = histogram.reduce((sum, count) => sum + count, 0);
  const binOf = (share: number) => {
    let sum = 0;
    return histogram.findIndex((count) => (sum += count) >= share * total);
  };
  const edge = (bin: number) => low + (bin * (high - low)) / histogram.length;
  return roundedWindow([edge(binOf(from)), edge(binOf(to) + 1)]);
}

export function toHex(color: readonly number[]): string {
  return `#${color
    .slice(0, 3)
    .map((component) =>
      Math.round(255 * clamp(component, 0, 1))
        .toString(16)
        .padStart(2, "0"),
    )
    .join("")}`;
}

export function fromHex(hex: string): Color {
  return perAxis((i) => rounded(parseInt(hex.slice(1 + 2 * i, 3 + 2 * i), 16) / 255, 3));
}

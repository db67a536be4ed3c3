/** What is drawn over the live picture. */

import type { Lens } from "../math/lens";
import type { Pixel, Vector } from "../math/vector";

export type Shape =
  | {
      readonly kind: "line";
      readonly points: readonly Pixel[];
      readonly color: string;
      readonly width?: number;
      readonly dashed?: boolean;
    }
  | { readonly kind: "dot"; readonly at: Pixel; readonly color: string; readonly radius: number }
  | {
      readonly kind: "text";
      readonly at: Pixel;
      readonly color: string;
      readonly text: string;
      readonly align: "start" | "middle" | "end";
      readonly role: string;
    };

export const TEXT_SIZE = 13;
export const LINE_WIDTH = 1.25;
export const DASHES = [4, 4];
/** Text and dots are outlined in this colour, so that they show on any picture. */
export const HALO = "rgb(0 0 0 / 85%)";

export const COLORS = {
  plain: "#e4e8ee",
  measurement: "#ffd666",
  cut: "#6ccbdb",
  planes: ["#ef8a80", "#8fd18a", "#8ab4f8"],
} as const;

/** Draws a line through world points, or nothing if one of them lies behind the camera. */
export function worldLine(
  lens: Lens,
  points: readonly Vector[],
  style: { color: string; width?: number; dashed?: boolean },
): Shape[] {
  const pixels = points.map((point) => lens.project(point)).filter((pixel) => pixel !== null);
  return pixels.length === points.length && pixels.length > 1
    ? [{ kind: "line", points: pixels, ...style }]
    : [];
}

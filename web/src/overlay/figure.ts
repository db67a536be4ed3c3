/**
 * Makes a figure to save. The server renders the picture afresh at the figure's size, and the page draws over
 * it.
 */

import { colorAt, pointAt, toHex, transferOf } from "../document/transfer";
import type { Color, Interval } from "../document/view";
import { Lens } from "../math/lens";
import { formatNumber } from "../math/measure";
import type { Size } from "../math/size";
import { scaled, type Pixel } from "../math/vector";
import type { Pane } from "../state/pane";
import type { Viewer } from "../state/viewer";
import { measurements, orientationLetters, scaleBar } from "./annotations";
import { COLORS, paint, type Shape } from "./shapes";

export interface FigureOptions {
  readonly size: Size;
  readonly scaleBar: boolean;
  readonly colorBar: boolean;
  readonly measurements: boolean;
  readonly letters: boolean;
  readonly transparent: boolean;
}

/** Lines and text are sized as on a pane with this short side, however many pixels the figure has. */
const NOMINAL_SIDE = 560;
/**
 * The default of eight rays a pixel would take a CPU minutes at the size of a figure, whose pixels are small
 * anyway.
 */
const RAYS_ON_A_CPU = 2;
const BAR = { width: 130, height: 8, pitch: 50, margin: 14, steps: 130 };

function colorBar(
  name: string,
  colorOf: (value: number) => Color,
  [low, high]: Interval,
  [right, y]: Pixel,
): Shape[] {
  const left = right - BAR.width;
  const text = (at: Pixel, align: "start" | "end", content: string): Shape => ({
    kind: "text",
    at,
    align,
    text: content,
    role: "colour bar",
    color: COLORS.plain,
  });
  // Each shade runs to the end of the bar and the next is painted over it, so there are no seams.
  const shades = Array.from({ length: BAR.steps }, (_, i): Shape => ({
    kind: "line",
    points: [
      [left + (i * BAR.width) / BAR.steps, y],
      [right, y],
    ],
    width: BAR.height,
    color: toHex(colorOf(low + ((i + 0.5) * (high - low)) / BAR.steps)),
  }));
  return [
    {
      kind: "line",
      points: [
        [left - 1, y],
        [right + 1, y],
      ],
      width: BAR.height + 2,
      color: "#777",
    },
    ...shades,
    text([right, y - 14], "end", name),
    text([left, y + 15], "start", formatNumber(low)),
    text([right, y + 15], "end", formatNumber(high)),
  ];
}

function colorBars({ display, lookEditor }: Viewer, pane: Pane, [width, height]: Size): Shape[] {
  const entries = lookEditor.adjustable.value;
  return entries.flatMap((entry, i) => {
    const transfer = transferOf(display.completeLayer(entry, pane) ?? {});
    if (!transfer) return [];
    const { color, opacity, window } = transfer;
    // In a composite, nearly clear matter adds almost none of its colour, so the bar fades with the opacity.
    const fades = pane.complete.value?.mode === "composite";
    const densest = Math.max(...opacity.map(([, alpha]) => alpha)) || 1;
    const colorOf = (value: number) =>
      scaled(colorAt(color, value), fades ? pointAt(opacity, value)[1] / densest : 1);
    const y = height - BAR.margin - 15 - (entries.length - 1 - i) * BAR.pitch;
    return colorBar(entries.length > 1 ? display.nameOf(entry) : "", colorOf, window, [
      width - BAR.margin,
      y,
    ]);
  });
}

/** Several panes are laid out two by two. */
export async function drawFigure(
  viewer: Viewer,
  panes: readonly Pane[],
  options: FigureOptions,
  signal: AbortSignal,
): Promise<Blob> {
  const { display } = viewer;
  const across = panes.length > 1 ? 2 : 1;
  const [width, height] = options.size;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser cannot draw a picture of that size.");
  const scale = Math.max(Math.min(width, height) / NOMINAL_SIDE / Math.sqrt(across), 1);

  // Everything is read from the state before the first `await`, because the user may go on changing it.
  const tiles = panes.map((pane, i) => {
    const edge = (index: number, side: number) => Math.round((index * side) / across);
    const [column, row] = [i % across, Math.floor(i / across)];
    const corner: Pixel = [edge(column, width), edge(row, height)];
    const size: Size = [edge(column + 1, width) - corner[0], edge(row + 1, height) - corner[1]];
    const camera = pane.camera.value;
    if (!camera) throw new Error("There is no picture to save yet.");
    const lens = new Lens(camera, [size[0] / scale, size[1] / scale]);
    const shapes = [
      ...(options.letters ? orientationLetters(lens, display.patient.value) : []),
      ...(options.scaleBar ? scaleBar(lens, display.unit.value) : []),
      ...(options.colorBar && (i === 0 || pane.plane === null) ? colorBars(viewer, pane, lens.size) : []),
      ...(options.measurements ? measurements(viewer, pane, lens) : []),
    ];
    const rays = pane.complete.value?.samples;
    const hurried = viewer.onCpu.value && pane.complete.value?.lighting !== "cinematic";
    const view = {
      samples: hurried ? Math.min(rays ?? 1, RAYS_ON_A_CPU) : undefined,
      ...pane.viewAt(scale),
      camera,
      size,
      format: "png",
      ...(options.transparent && { background: [0, 0, 0, 0] }),
    };
    return { corner, size, shapes, view };
  });

  for (const { corner, size, shapes, view } of tiles) {
    const image = await viewer.api.render(display.volume.value ?? "", view, signal);
    const bitmap = await createImageBitmap(image, { colorSpaceConversion: "none" });
    context.save();
    context.translate(...corner);
    context.beginPath();
    context.rect(0, 0, ...size);
    context.clip();
    context.drawImage(bitmap, 0, 0);
    bitmap.close();
    context.scale(scale, scale);
    paint(context, shapes);
    context.restore();
  }
  const figure = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, "image/png"));
  if (!figure) throw new Error("This browser cannot draw a picture of that size.");
  return figure;
}

/** The layers as the user sees them: the view's own, and those that are switched off, in one list. */

import { layerLimits, viewLimits } from "#view-schema";
import { clamp } from "../math/vector";
import type { JsonObject } from "../protocol/json";
import type { Facts, Preset } from "../protocol/replies";
import { shifted } from "./transfer";
import { isFlat, type Color, type ColorPoint, type Interval, type Layer, type View } from "./view";
import type { Extras, Workspace } from "./workspace";

export interface Entry {
  readonly layer: Layer;
  readonly visible: boolean;
  readonly extras: Omit<Extras, "hidden">;
}

/** How a layer appears on the slices, beyond what its entry says. */
export interface Slicing {
  readonly overlay: boolean;
  /** Whether the slices are projections of a slab, which have no outlines. */
  readonly slab: boolean;
  /** How many of the picture's pixels span one CSS pixel. */
  readonly pixelRatio: number;
}

export const MOST_LAYERS = viewLimits.layers.maxItems;
/** The width of a label's outline, in CSS pixels. */
export const OUTLINE_WIDTH = 2;
const SOFT_TISSUE: Interval = [-160, 240];

export function isRgb({ channelInfo }: Facts): boolean {
  return (
    channelInfo.length <= 4 && ["red", "green", "blue"].every((name, i) => channelInfo[i]?.name === name)
  );
}

/** Returns the layers that the server draws for a view without `layers`. */
function defaultLayers(facts: Facts): Layer[] {
  if (facts.channels === 1) return [{}];
  return facts.channelInfo.flatMap(({ shown }, channel) => (shown ? [{ channel }] : []));
}

/**
 * Merges the view's layers with the hidden ones. The server draws a channel that is left on its own in
 * grey, so the channels get their colours here, before an edit writes the list out.
 */
export function entriesOf(view: View, workspace: Workspace, facts: Facts): Entry[] {
  const shown = [...(view.layers ?? defaultLayers(facts))];
  const entries: Entry[] = [];
  for (const { hidden, ...extras } of workspace.layers ?? []) {
    const layer = hidden ?? shown.shift();
    if (layer) entries.push({ layer, visible: !hidden, extras });
  }
  entries.push(...shown.map((layer) => ({ layer, visible: true, extras: {} })));
  if (view.layers || facts.labels) return entries;
  return entries.map((entry) => {
    const tint = facts.channels > 1 && facts.channelInfo[entry.layer.channel ?? 0]?.color;
    return tint && isFlat(view) ? tinted(entry, tint, true) : entry;
  });
}

export function extrasPatch(entries: readonly Entry[]): JsonObject {
  const list = entries.map(({ layer, visible, extras }) => (visible ? extras : { ...extras, hidden: layer }));
  const needed = list.some((extras) => Object.values<unknown>(extras).some((value) => value !== undefined));
  return { viewer: { layers: needed ? list : null } };
}

export function entriesPatch(entries: readonly Entry[]): JsonObject {
  return {
    ...extrasPatch(entries),
    layers: entries.filter(({ visible }) => visible).map(({ layer }) => layer),
  };
}

export function ramp(color: Color, [low, high]: Interval): ColorPoint[] {
  return [
    [low, 0, 0, 0],
    [high, ...color],
  ];
}

/**
 * Gives a layer a colour. In 3D all its matter takes that colour, while a slice or projection fades from it
 * to black.
 */
export function tinted(entry: Entry, tint: Color, flat: boolean): Entry {
  const { layer } = entry;
  const absolute = layer.opacity && !layer.relative && layer.window;
  const faded = absolute ? { color: ramp(tint, absolute) } : { color: ramp(tint, [0, 1]), relative: true };
  const look = flat ? faded : { color: [[0, ...tint] as ColorPoint] };
  return { ...entry, layer: { ...layer, ...look }, extras: { ...entry.extras, tint, color: undefined } };
}

/** Returns the fields that stay when a layer gets another look. */
function besideLook(layer: Layer): Layer {
  const { volume, channel, time, matrix, interpolation, outline, mask, blend } = layer;
  return { volume, channel, time, matrix, interpolation, outline, mask, blend };
}

/** Gives a layer the preset's look. */
export function withPreset(entry: Entry, preset: Preset | null, facts: Facts, flat: boolean): Entry {
  const { channel } = entry.layer;
  const look = preset?.view.layers?.[0];
  const layer = { ...besideLook(entry.layer), preset: preset?.name };
  const tint = entry.extras.tint ?? (flat && facts.channels > 1 && facts.channelInfo[channel ?? 0]?.color);
  return tint && !look?.color ? tinted({ ...entry, layer }, tint, flat) : { ...entry, layer };
}

export function isLabelMap({ layer }: Entry, facts: Facts | undefined): boolean {
  return Boolean(layer.labels ?? (facts?.labels && !layer.opacity && !layer.color));
}

/** Drops `interpolation`, which filters an image but decides whether labels are smooth or blocks. */
export function asLabelMap(entry: Entry, labelled: boolean): Entry {
  return { ...entry, layer: { ...entry.layer, labels: labelled ? {} : undefined, interpolation: undefined } };
}

/** A volume that the server has not described yet may be a label map, which filtering must leave alone. */
export function takesFiltering(entry: Entry, facts: Facts | undefined): boolean {
  return facts !== undefined && !isLabelMap(entry, facts);
}

export function isOutlined(entry: Entry, facts: Facts | undefined, slab: boolean): boolean {
  return !slab && isLabelMap(entry, facts) && (entry.layer.outline ?? 0) > 0;
}

/**
 * Returns the layer as a slice shows it. `facts` is undefined until the server has described the layer's
 * volume.
 */
export function sliceLayer(
  entry: Entry,
  facts: Facts | undefined,
  { overlay, slab, pixelRatio }: Slicing,
): Layer {
  const { channel, labels, outline = 0 } = entry.layer;
  const outlined = isOutlined(entry, facts, slab);
  const width = clamp(Math.round(outline * pixelRatio), 1, layerLimits.outline.maximum);
  const data = { ...besideLook(entry.layer), outline: outlined ? width : undefined };
  // An outline hides too little of the image to need fading.
  const opacity = outlined ? 1 : sliceOpacity(entry, overlay);
  if (isLabelMap(entry, facts)) {
    const styles = Object.entries({ ...labels, default: { opacity: 1, ...labels?.default } });
    const dimmed = styles.map(
      ([id, style]) => [id, { ...style, opacity: style.opacity && opacity }] as const,
    );
    return { ...data, labels: Object.fromEntries(dimmed) };
  }
  const water = facts?.water ?? null;
  const usual = water === null ? undefined : shifted({ window: SOFT_TISSUE }, water).window;
  const tint = entry.extras.tint ?? (facts && facts.channels > 1 && facts.channelInfo[channel ?? 0]?.color);
  return {
    ...data,
    window: entry.extras.window ?? usual,
    relative: true,
    color: entry.extras.color ?? (tint ? ramp(tint, [0, 1]) : undefined),
    opacity: overlay
      ? [
          [0, 0],
          [0.25, opacity],
        ]
      : undefined,
  };
}

export function sliceOpacity({ extras }: Entry, overlay: boolean): number {
  return extras.opacity ?? (overlay ? 0.5 : 1);
}

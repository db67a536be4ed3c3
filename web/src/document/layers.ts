/** The layers as the user sees them: the view's own, and those that are switched off, in one list. */

import { viewLimits } from "#view-schema";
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

export const MOST_LAYERS = viewLimits.layers.maxItems;
const DEFAULT_CHANNELS = 4;
/** Some scanners' files hold Hounsfield units plus this offset, and do not say so. */
const UNSIGNED_CT_OFFSET = 1024;
const SOFT_TISSUE: Interval = [-160, 240];

export function isRgb({ channelInfo }: Facts): boolean {
  return (
    channelInfo.length <= 4 && ["red", "green", "blue"].every((name, i) => channelInfo[i]?.name === name)
  );
}

/**
 * Returns what must be added to Hounsfield units to get the volume's values, or null if the volume is not a
 * CT.
 */
export function hounsfieldOffset({ modality, range, channels }: Facts): number | null {
  if (!range || channels > 1 || (modality ?? "CT") !== "CT") return null;
  if (range[0] <= -900 && range[0] >= -3100 && range[1] >= 500) return 0;
  if (modality === null) return null;
  return range[0] >= 0 && range[1] > 2 * UNSIGNED_CT_OFFSET ? UNSIGNED_CT_OFFSET : 0;
}

/** Returns the layers that the server draws for a view without `layers`. */
function defaultLayers(facts: Facts): Layer[] {
  const count = isRgb(facts) ? 3 : Math.min(facts.channels, facts.labels ? MOST_LAYERS : DEFAULT_CHANNELS);
  return Array.from({ length: count }, (_, channel) => (facts.channels > 1 ? { channel } : {}));
}

/**
 * Merges the view's layers with the hidden ones. The server colours a projection's channels only while the
 * view has no `layers`, so they get their colours here, before an edit writes the list out.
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

/** Gives a layer the preset's look, shifted into the volume's own values. */
export function withPreset(entry: Entry, preset: Preset | null, facts: Facts, flat: boolean): Entry {
  const { volume, channel, time, matrix, interpolation, mask, blend } = entry.layer;
  const look = preset?.view.layers?.[0];
  const offset = look?.window && hounsfieldOffset(facts);
  const layer = {
    ...{ volume, channel, time, matrix, interpolation, mask, blend, preset: preset?.name },
    ...(offset && shifted({ ...look, window: look.window }, offset)),
  };
  const tint = entry.extras.tint ?? (flat && facts.channels > 1 && facts.channelInfo[channel ?? 0]?.color);
  return tint && !look?.color ? tinted({ ...entry, layer }, tint, flat) : { ...entry, layer };
}

export function isLabelMap({ layer }: Entry, facts: Facts | undefined): boolean {
  return Boolean(layer.labels ?? (facts?.labels && !layer.opacity && !layer.color));
}

/**
 * Returns the layer as a slice shows it. `facts` is undefined until the server has described the layer's
 * volume.
 */
export function sliceLayer(entry: Entry, facts: Facts | undefined, overlay: boolean): Layer {
  const { volume, channel, time, matrix, interpolation, mask, blend, labels } = entry.layer;
  const data = { volume, channel, time, matrix, interpolation, mask, blend };
  const opacity = sliceOpacity(entry, overlay);
  if (isLabelMap(entry, facts)) {
    const styles = Object.entries({ ...labels, default: { opacity: 1, ...labels?.default } });
    const dimmed = styles.map(
      ([id, style]) => [id, { ...style, opacity: style.opacity && opacity }] as const,
    );
    return { ...data, labels: Object.fromEntries(dimmed) };
  }
  const offset = facts ? hounsfieldOffset(facts) : null;
  const usual = offset === null ? undefined : shifted({ window: SOFT_TISSUE }, offset).window;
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

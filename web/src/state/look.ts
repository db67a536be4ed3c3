/** Changes to how a volume looks: the stepped settings, filtering and presets. */

import type { Preset } from "../net/api";
import { asArray, asNumber, asObject, type JsonObject } from "../protocol/json";
import { applyPatch } from "../protocol/merge-patch";

export interface Setting {
  readonly field: string;
  readonly label: string;
  readonly step: number;
  readonly min: number;
  readonly max: number;
  readonly lowerKey: string;
  readonly raiseKey: string;
}

/** The keys and steps of NVIDIA's volumeRender sample. Its density of 0.05 is 1 here. */
export const SETTINGS: readonly Setting[] = [
  {
    field: "density",
    label: "Density",
    step: 0.2,
    min: 0,
    max: 1000,
    lowerKey: "-",
    raiseKey: "+",
  },
  {
    field: "brightness",
    label: "Brightness",
    step: 0.1,
    min: 0,
    max: 1000,
    lowerKey: "[",
    raiseKey: "]",
  },
  {
    field: "transferOffset",
    label: "Transfer offset",
    step: 0.01,
    min: -1000,
    max: 1000,
    lowerKey: "'",
    raiseKey: ";",
  },
  {
    field: "transferScale",
    label: "Transfer scale",
    step: 0.01,
    min: -1000,
    max: 1000,
    lowerKey: ",",
    raiseKey: ".",
  },
];

export function settingOf(complete: JsonObject, setting: Setting): number {
  return asNumber(complete[setting.field], setting.field);
}

export function formatSetting(value: number): string {
  return value.toFixed(2);
}

export function steppedSetting(complete: JsonObject, setting: Setting, steps: number): number {
  // Rounding keeps five steps of 0.2 down from 1 at exactly 0.
  const value = Number((settingOf(complete, setting) + steps * setting.step).toFixed(6));
  return Math.min(Math.max(value, setting.min), setting.max);
}

function layersOf(view: JsonObject): JsonObject[] {
  return asArray(view.layers, "layers").map((layer) => asObject(layer, "a layer"));
}

export function filteringOf(complete: JsonObject): string {
  const interpolation = layersOf(complete)[0]?.interpolation;
  return typeof interpolation === "string" ? interpolation : "linear";
}

/** A patch that sets every layer's interpolation, and leaves the rest of its look to the defaults. */
export function filteringPatch(view: JsonObject, complete: JsonObject, interpolation: string): JsonObject {
  const layers = view.layers ? layersOf(view) : layersOf(complete).map(({ channel }) => ({ channel }));
  return { layers: layers.map((layer) => ({ ...layer, interpolation })) };
}

/** Removes whatever in `view` would override the preset's look, but not the camera. */
export function withPreset(view: JsonObject, preset: Preset | null): JsonObject {
  const overrides = ["layers", ...SETTINGS.map(({ field }) => field), ...Object.keys(preset?.view ?? {})];
  const removals = overrides.filter((field) => field !== "camera").map((field) => [field, null] as const);
  return applyPatch(view, { ...Object.fromEntries(removals), preset: preset?.name ?? null });
}

import { viewLimits } from "#view-schema";

/** The keys and steps are those of NVIDIA's volumeRender sample, whose density of 0.05 is 1 here. */
export const SETTINGS = [
  { field: "density", label: "Density", step: 0.2, keys: ["-", "+"] },
  { field: "brightness", label: "Brightness", step: 0.1, keys: ["[", "]"] },
  { field: "transferOffset", label: "Transfer offset", step: 0.01, keys: ["'", ";"] },
  { field: "transferScale", label: "Transfer scale", step: 0.01, keys: [",", "."] },
] as const;

export type Setting = (typeof SETTINGS)[number];

export function rangeOf({ field }: Setting): [minimum: number, maximum: number] {
  return [viewLimits[field].minimum, viewLimits[field].maximum];
}

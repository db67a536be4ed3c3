/** The keys and steps of NVIDIA's volumeRender sample. Its density of 0.05 is 1 here. */
export const SETTINGS = [
  { field: "density", label: "Density", usual: 1, step: 0.2, min: 0, keys: ["-", "+"] },
  { field: "brightness", label: "Brightness", usual: 1, step: 0.1, min: 0, keys: ["[", "]"] },
  { field: "transferOffset", label: "Transfer offset", usual: 0, step: 0.01, min: -1000, keys: ["'", ";"] },
  { field: "transferScale", label: "Transfer scale", usual: 1, step: 0.01, min: -1000, keys: [",", "."] },
] as const;

export type Setting = (typeof SETTINGS)[number];

export const LARGEST_SETTING = 1000;

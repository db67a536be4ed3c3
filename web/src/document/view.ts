/** The fields of a view that the viewer reads. The server checks the rest, which pass through untouched. */

import { isSound, type Camera } from "../math/camera";
import type { Vector } from "../math/vector";
import {
  asBoolean,
  asPair,
  asQuad,
  asTriple,
  listOf,
  recordOf,
  shape,
  type Check,
  type Checked,
} from "../protocol/check";
import { asNumber, asString, type Json } from "../protocol/json";

export type Color = Vector;
export type Interval = [low: number, high: number];
export type OpacityPoint = [value: number, opacity: number];
export type ColorPoint = [value: number, r: number, g: number, b: number];

export const asMatrix = listOf(asQuad, 4, 4);

/** A colour map's name, or points. */
const asColoring: Check<string | readonly ColorPoint[]> = (value, name) =>
  typeof value === "string" ? value : listOf(asQuad, 1)(value, name);

const asIntensity: Check<number | Color> = (value, name) =>
  typeof value === "number" ? value : asTriple(value, name);

const asLabelStyle = shape({}, { color: asTriple, opacity: asNumber });

export const asLayer = shape(
  {},
  {
    volume: asString,
    channel: asNumber,
    time: asNumber,
    matrix: asMatrix,
    preset: asString,
    window: asPair,
    opacity: listOf(asPair, 1),
    gradientOpacity: listOf(asPair, 1),
    color: asColoring,
    relative: asBoolean,
    isovalue: asNumber,
    interpolation: asString,
    blend: asString,
    labels: recordOf(asLabelStyle),
    mask: shape({ volume: asString }, { labels: listOf(asNumber), invert: asBoolean }),
  },
);

const asCrop = shape({ min: asTriple, max: asTriple }, { matrix: asMatrix });
const asPlane = shape({ point: asTriple, normal: asTriple }, {});
const asMesh = shape({ mesh: asString }, { color: asTriple, opacity: asNumber });

export const asView = shape(
  {},
  {
    volume: asString,
    camera: shape(
      {},
      { position: asTriple, target: asTriple, up: asTriple, fov: asNumber, height: asNumber },
    ),
    mode: asString,
    lighting: asString,
    light: shape(
      {},
      {
        direction: asTriple,
        key: asIntensity,
        ambient: asIntensity,
        specular: asNumber,
        angle: asNumber,
        bounces: asNumber,
      },
    ),
    preset: asString,
    layers: listOf(asLayer),
    meshes: listOf(asMesh),
    crop: asCrop,
    clip: listOf(asPlane),
    background: listOf(asNumber, 3, 4),
    mix: asString,
    outside: asString,
    slab: asNumber,
    step: asNumber,
    samples: asNumber,
    time: asNumber,
    opacityDistance: asNumber,
    maxOpacity: asNumber,
    density: asNumber,
    brightness: asNumber,
    transferOffset: asNumber,
    transferScale: asNumber,
  },
);

export type View = Checked<typeof asView>;
export type Layer = Checked<typeof asLayer>;
export type LabelStyle = Checked<typeof asLabelStyle>;
export type Crop = Checked<typeof asCrop>;
export type Plane = Checked<typeof asPlane>;

/** Empty for a malformed view, which the server refuses with a better message than could be given here. */
export function readable(view: Json | undefined): View {
  try {
    return asView(view, "view");
  } catch {
    return {};
  }
}

/** A range of one value gets a width, so that it can be a window. */
export function nonEmpty([low, high]: Interval): Interval {
  return [low, high > low ? high : low + 1];
}

/** Null unless the view leaves nothing of its camera to the server. */
export function cameraOf(view: View): Camera | null {
  const { position, target, up, fov, height } = view.camera ?? {};
  const projection = height === undefined ? fov !== undefined && { fov } : { height };
  if (!position || !target || !up || !projection) return null;
  const camera = { position, target, up, ...projection };
  return isSound(camera) ? camera : null;
}

/** Slices and projections show values, with no light or depth. */
export function isFlat(view: View): boolean {
  return ["mip", "minip", "average", "slice"].includes(view.mode ?? "");
}

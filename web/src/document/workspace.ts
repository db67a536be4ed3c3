/**
 * A view's `viewer` field. Links and saved files hold it, so every later release must read what this one
 * writes: add optional fields, and change none. docs/viewer.md describes them.
 */

import { cross, length, unit } from "../math/vector";
import {
  asPair,
  asPositive,
  asTriple,
  listOf,
  oneOf,
  shape,
  type Check,
  type Checked,
} from "../protocol/check";
import { asNumber, asObject, asString, mismatch, type Json } from "../protocol/json";
import { asLayer } from "./view";

export const WORKSPACE_VERSION = 1;

const asPoseFields = shape({ forward: asTriple, up: asTriple, centre: asTriple }, { height: asPositive });

const asPose: Check<Checked<typeof asPoseFields>> = (value, name) => {
  const pose = asPoseFields(value, name);
  if (!(length(cross(unit(pose.forward), unit(pose.up))) > 1e-6))
    throw mismatch(name, "a slice whose forward and up differ in direction", value);
  return pose;
};

/** What goes with a layer, beyond what the 3D picture takes. `hidden` holds a layer that is switched off. */
const asExtras = shape(
  {},
  { hidden: asLayer, tint: asTriple, window: asPair, color: asString, opacity: asNumber },
);

const asFields = shape(
  {},
  {
    layout: oneOf("3d", "slice", "four"),
    plane: oneOf(0, 1, 2),
    crosshair: asTriple,
    slices: listOf(asPose, 3, 3),
    slab: shape({ mode: oneOf("mip", "minip", "average"), thickness: asPositive }, {}),
    layers: listOf(asExtras),
    measurements: listOf(shape({ points: listOf(asTriple, 2, 3) }, {})),
  },
);

export type Workspace = Checked<typeof asFields>;
export type Extras = Checked<typeof asExtras>;
export type Layout = NonNullable<Workspace["layout"]>;

export function asWorkspace(value: Json | undefined): Workspace {
  const version = asNumber(asObject(value, "viewer").version ?? WORKSPACE_VERSION, "viewer.version");
  if (version > WORKSPACE_VERSION) throw new Error("they come from a newer release of voxcast");
  if (version !== WORKSPACE_VERSION) throw mismatch("viewer.version", String(WORKSPACE_VERSION), version);
  return asFields(value, "viewer");
}

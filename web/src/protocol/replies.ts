/** The answers of the HTTP routes, with the fields that the viewer uses. */

import { asMatrix, asView } from "../document/view";
import { asBoolean, asPair, asQuad, asTriple, listOf, orNull, shape, type Checked } from "./check";
import { asNumber, asString } from "./json";

const asEntry = shape({ id: asString, name: asString, format: asString }, { uploaded: asBoolean });

export const asListing = shape(
  { volumes: listOf(asEntry) },
  { meshes: listOf(asEntry), canUpload: asBoolean, maxUploadBytes: asNumber },
);

const asPreset = shape({ name: asString, description: asString, view: asView }, {});

export const asLooks = shape(
  { presets: listOf(asPreset), colorMaps: listOf(shape({ name: asString, color: listOf(asQuad, 1) }, {})) },
  {},
);

export const asAccess = shape(
  { role: asString },
  { needsToken: asBoolean, viewToken: orNull(asString), allowedOrigins: listOf(asString) },
);

const asChannel = shape(
  { name: asString, color: asTriple, range: orNull(asPair), histogram: listOf(asNumber) },
  {},
);

export const asFacts = shape(
  {
    format: asString,
    type: asString,
    size: asTriple,
    channels: asNumber,
    timepoints: asNumber,
    spacing: asTriple,
    unit: orNull(asString),
    space: orNull(asString),
    modality: orNull(asString),
    indexToWorld: asMatrix,
    range: orNull(asPair),
    channelInfo: listOf(asChannel),
    labels: orNull(listOf(shape({ channel: asNumber, label: asNumber, name: asString }, {}))),
    warnings: listOf(asString),
  },
  { levels: asNumber },
);

export type ListEntry = Checked<typeof asEntry>;
export type Listing = Checked<typeof asListing>;
export type Preset = Checked<typeof asPreset>;
export type Looks = Checked<typeof asLooks>;
export type Access = Checked<typeof asAccess>;
export type Channel = Checked<typeof asChannel>;
export type Facts = Checked<typeof asFacts>;

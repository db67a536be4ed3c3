/** Small volumes whose pictures show which way they are turned, and a view that colours them. */

import { writeFileSync } from "node:fs";
import path from "node:path";

const SIDE = 32;

type Field = (x: number, y: number, z: number) => number;

/** `field` takes coordinates from the volume's centre. */
function nrrd(field: Field): Buffer {
  const header = `NRRD0004\ntype: uint8\ndimension: 3\nsizes: ${SIDE} ${SIDE} ${SIDE}\nspacings: 1 1 1\nencoding: raw\n\n`;
  const centred = (index: number) => (index % SIDE) - (SIDE - 1) / 2;
  const voxels = Uint8Array.from({ length: SIDE ** 3 }, (_, i) =>
    field(centred(i), centred(Math.floor(i / SIDE)), centred(Math.floor(i / SIDE ** 2))),
  );
  return Buffer.concat([Buffer.from(header), voxels]);
}

/** Seen from +z: red in front, green behind at the bottom right, blue at the top left. */
const markers: Field = (x, y, z) => {
  if (Math.hypot(x, y, z - 10) < 4) return 80;
  if (Math.hypot(x - 9, y + 10, z + 9) < 4) return 160;
  if (Math.hypot(x + 8, y - 9, z) < 3) return 240;
  return 0;
};

/** Off centre and fading outwards, so that every change of the transfer function shows. */
const cloud: Field = (x, y, z) => Math.max(0, 255 - 19 * Math.hypot(x - 2, y + 1, z - 1));

export const MARKERS = "a-markers.nrrd";
export const CLOUD = "cloud.nrrd";
export const TRUNCATED = "truncated.nrrd";
export const MARKUP_NAME = `x <img src=x onerror="alert(1)"> &amp; #?%+.nrrd`;

export function writeVolumes(folder: string): void {
  const files = {
    [MARKERS]: nrrd(markers),
    [CLOUD]: nrrd(cloud),
    [TRUNCATED]: nrrd(cloud).subarray(0, 1000),
    [MARKUP_NAME]: nrrd(cloud),
  };
  for (const [name, bytes] of Object.entries(files)) writeFileSync(path.join(folder, name), bytes);
}

/** The markers in pure colours, from +z. */
export function markersView(projection: { fov: number } | { height: number } = { fov: 30 }): object {
  return {
    camera: { position: [15.5, 15.5, 115.5], target: [15.5, 15.5, 15.5], up: [0, 1, 0], ...projection },
    lighting: "none",
    layers: [
      {
        interpolation: "nearest",
        opacity: [
          [40, 0],
          [80, 1],
        ],
        color: [
          [80, 1, 0, 0],
          [160, 0, 1, 0],
          [240, 0, 0, 1],
        ],
      },
    ],
  };
}

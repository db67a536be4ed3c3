/** The binary WebSocket message: a little-endian uint32 length, a JSON header, then the image. */

import { asNumber, asNumbers, asString, parseObject } from "./json";

export type Region = readonly [x: number, y: number, width: number, height: number];

export interface FrameHeader {
  /** What to acknowledge. */
  readonly frame: number;
  /** The newest view message that the picture shows. */
  readonly id: number;
  readonly pane: string;
  /** The size of the whole picture, also when the image is only a region of it. */
  readonly width: number;
  readonly height: number;
  readonly format: string;
  readonly final: boolean;
  /** 0 is the full resolution. */
  readonly level: number;
  readonly region: Region | null;
}

export interface Frame {
  readonly header: FrameHeader;
  readonly image: Uint8Array<ArrayBuffer>;
}

const LENGTH_BYTES = 4;

export function parseFrame(message: ArrayBuffer): Frame {
  if (message.byteLength < LENGTH_BYTES) throw new Error("the frame has no header");
  const imageStart = LENGTH_BYTES + new DataView(message).getUint32(0, true);
  if (imageStart > message.byteLength) throw new Error("the frame ends inside its header");

  const text = new TextDecoder().decode(message.slice(LENGTH_BYTES, imageStart));
  const fields = parseObject(text, "the frame's header");
  return {
    header: {
      frame: asNumber(fields.frame, "frame"),
      id: asNumber(fields.id, "id"),
      pane: asString(fields.pane, "pane"),
      width: asNumber(fields.width, "width"),
      height: asNumber(fields.height, "height"),
      format: asString(fields.format, "format"),
      final: fields.final === true,
      level: asNumber(fields.level ?? 0, "level"),
      region: fields.region ? asNumbers(fields.region, "region", 4) : null,
    },
    image: new Uint8Array(message, imageStart),
  };
}

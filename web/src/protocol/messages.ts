/** The text messages of the WebSocket, with the fields that the viewer uses. */

import type { Pixel, Vector } from "../math/vector";
import { asTriple, listOf, orNull } from "./check";
import { asNumber, asObject, asString, parseObject, type JsonObject } from "./json";

export const PROTOCOL_VERSION = 1;

export interface Hello {
  readonly type: "hello";
  readonly protocol: number;
  readonly backend: string;
  readonly device: string;
  readonly imageSide: number;
}

/** What a pixel shows. All is null on the background. */
export type Picked = Readonly<{
  world: Vector | null;
  values: readonly (number | null)[];
  layers: readonly (number | null)[];
}>;

/** What the server says about an earlier request. An error's id is null if it concerns none. */
export type Reply =
  | { readonly type: "get"; readonly id: number; readonly view: JsonObject }
  | { readonly type: "pick"; readonly id: number; readonly picked: Picked }
  | { readonly type: "progress"; readonly id: number; readonly fraction: number }
  | { readonly type: "error"; readonly id: number | null; readonly message: string };

export type Request =
  | {
      readonly type: "view";
      readonly pane: string;
      readonly view: JsonObject;
      readonly replace: boolean;
    }
  | { readonly type: "pick"; readonly pane: string; readonly pixel: Pixel }
  | { readonly type: "get" | "close"; readonly pane: string };

const asValues = listOf(orNull(asNumber));

/** Null for a type that this viewer does not know, which the protocol says to ignore. */
export function parseMessage(text: string): Hello | Reply | null {
  const fields = parseObject(text, "the message");
  switch (fields.type) {
    case "hello":
      return {
        type: "hello",
        protocol: asNumber(fields.protocol, "protocol"),
        backend: asString(fields.backend, "backend"),
        device: asString(fields.device ?? "", "device"),
        imageSide: asNumber(asObject(fields.limits, "limits").imageSide, "limits.imageSide"),
      };
    case "get":
      return { type: "get", id: asNumber(fields.id, "id"), view: asObject(fields.view, "view") };
    case "pick":
      return {
        type: "pick",
        id: asNumber(fields.id, "id"),
        picked: {
          world: orNull(asTriple)(fields.world, "world"),
          values: asValues(fields.values ?? [], "values"),
          layers: asValues(fields.layers ?? [], "layers"),
        },
      };
    case "progress":
      return {
        type: "progress",
        id: asNumber(fields.id, "id"),
        fraction: asNumber(fields.fraction, "fraction"),
      };
    case "error":
      return {
        type: "error",
        id: typeof fields.id === "number" ? fields.id : null,
        message: asString(fields.message, "message"),
      };
    default:
      return null;
  }
}

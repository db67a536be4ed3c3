/** The HTTP routes. Their URLs are relative, so that the page works under a proxy's sub-path. */

import { asArray, asObject, asString, parseObject, type JsonObject } from "../protocol/json";
import { authorizationHeaders } from "./token";

export interface VolumeEntry {
  readonly id: string;
  readonly name: string;
}

export interface Preset {
  readonly name: string;
  readonly description: string;
  readonly view: JsonObject;
}

export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

function errorMessage(status: number, body: string): string {
  try {
    return asString(asObject(parseObject(body, "the body").error, "error").message, "message");
  } catch {
    // A proxy's error page, not ours.
    return `The server answered with status ${status}.`;
  }
}

async function getList(route: string, field: string, token: string | null): Promise<JsonObject[]> {
  const response = await fetch(route, { headers: authorizationHeaders(token), cache: "no-store" });
  const body = await response.text();
  if (!response.ok) throw new HttpError(response.status, errorMessage(response.status, body));
  return asArray(parseObject(body, route)[field], field).map((item) => asObject(item, `each of ${field}`));
}

export async function listVolumes(token: string | null): Promise<VolumeEntry[]> {
  const entries = await getList("api/volumes", "volumes", token);
  return entries.map((entry) => ({
    id: asString(entry.id, "id"),
    name: asString(entry.name, "name"),
  }));
}

export async function listPresets(token: string | null): Promise<Preset[]> {
  const entries = await getList("api/presets", "presets", token);
  return entries.map((entry) => ({
    name: asString(entry.name, "name"),
    description: asString(entry.description, "description"),
    view: asObject(entry.view, "view"),
  }));
}

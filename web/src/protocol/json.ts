/** The types of JSON values, and the ways to tell them apart. */

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isArray(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

export function mismatch(name: string, expected: string, value: Json | undefined): Error {
  const found = value === undefined ? "nothing" : JSON.stringify(value).slice(0, 60);
  return new Error(`${name} should be ${expected}, but is ${found}`);
}

export function asObject(value: Json | undefined, name: string): JsonObject {
  if (!isObject(value)) throw mismatch(name, "an object", value);
  return value;
}

export function parseObject(text: string, name: string): JsonObject {
  return asObject(JSON.parse(text) as Json, name);
}

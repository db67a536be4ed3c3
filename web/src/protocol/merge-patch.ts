/** JSON merge patches (RFC 7386), the form in which a view changes. */

import { isArray, isObject, type Json, type JsonObject } from "./json";

// A plain lookup would also find what every object inherits, such as `constructor`.
function own(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (isArray(a) && isArray(b)) return a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (isObject(a) && isObject(b))
    return Object.keys({ ...a, ...b }).every((key) => equal(own(a, key), own(b, key)));
  return a === b;
}

/** A copy of `target` with `patch` applied: null removes a field, and a list is replaced whole. */
export function applyPatch(target: JsonObject, patch: JsonObject): JsonObject {
  const result = new Map(Object.entries(target));
  for (const [key, value] of Object.entries(patch)) {
    const old = result.get(key);
    if (value === null) result.delete(key);
    else if (isObject(value)) result.set(key, applyPatch(isObject(old) ? old : {}, value));
    else if (value !== undefined) result.set(key, value);
  }
  return Object.fromEntries(result);
}

/** The smallest patch that turns `from` into `to`. */
export function patchBetween(from: JsonObject, to: JsonObject): JsonObject {
  const patch = new Map<string, Json>();
  for (const key of Object.keys({ ...from, ...to })) {
    const before = own(from, key);
    const after = own(to, key);
    if (equal(before, after)) continue;
    patch.set(key, isObject(before) && isObject(after) ? patchBetween(before, after) : (after ?? null));
  }
  return Object.fromEntries(patch);
}

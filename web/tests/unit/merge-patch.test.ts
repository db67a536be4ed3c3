import { expect, test } from "@playwright/test";
import { parseObject, type JsonObject } from "../../src/protocol/json";
import { applyPatch, patchBetween } from "../../src/protocol/merge-patch";

const cases: [name: string, target: JsonObject, patch: JsonObject, result: JsonObject][] = [
  [
    "adds and changes fields",
    { step: 1, time: 0 },
    { step: 2, density: 3 },
    { step: 2, time: 0, density: 3 },
  ],
  ["removes a field", { preset: "classic", step: 1 }, { preset: null }, { step: 1 }],
  [
    "replaces a list whole",
    { layers: [{ channel: 0 }, {}] },
    { layers: [{ time: 1 }] },
    { layers: [{ time: 1 }] },
  ],
  [
    "merges nested objects",
    { camera: { up: [0, 1, 0], fov: 30 } },
    { camera: { fov: null, height: 5 } },
    { camera: { up: [0, 1, 0], height: 5 } },
  ],
  ["puts an object in place of a value", { viewer: 1 }, { viewer: { a: 2 } }, { viewer: { a: 2 } }],
  [
    "changes nothing",
    { size: [1, 2], layers: [{ channel: 0 }] },
    {},
    { size: [1, 2], layers: [{ channel: 0 }] },
  ],
];

for (const [name, target, patch, result] of cases) {
  test(`a patch ${name}`, () => {
    const original = structuredClone(target);
    expect(applyPatch(target, patch)).toEqual(result);
    expect(target).toEqual(original);
    expect(patchBetween(target, result)).toEqual(patch);
  });
}

test("nulls inside a new object are dropped", () => {
  expect(applyPatch({}, { camera: { fov: 20, height: null } })).toEqual({ camera: { fov: 20 } });
});

test("fields named like inherited properties are ordinary fields", () => {
  const text = '{"__proto__":{"a":1},"constructor":2}';
  const odd = parseObject(text, "the view");
  expect(JSON.stringify(applyPatch({}, odd))).toBe(text);
  expect(JSON.stringify(patchBetween(odd, {}))).toBe('{"__proto__":null,"constructor":null}');
});

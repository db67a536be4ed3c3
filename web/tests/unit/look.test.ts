import { expect, test } from "@playwright/test";
import { filteringPatch, SETTINGS, steppedSetting, withPreset } from "../../src/state/look";

for (const setting of SETTINGS) {
  test(`${setting.field} steps exactly and stays in the server's range`, () => {
    let value = 1;
    for (let i = 0; i < Math.round(1 / setting.step); i++)
      value = steppedSetting({ [setting.field]: value }, setting, -1);
    expect(value).toBe(0);
    expect(steppedSetting({ [setting.field]: setting.min }, setting, -1)).toBe(setting.min);
    expect(steppedSetting({ [setting.field]: setting.max }, setting, 1)).toBe(setting.max);
  });
}

test("filtering keeps layers that were chosen, and does not pin the default ones' look", () => {
  const complete = { layers: [0, 1].map((channel) => ({ channel, window: [0, 9] })) };
  expect(filteringPatch({}, complete, "nearest")).toEqual({
    layers: [0, 1].map((channel) => ({ channel, interpolation: "nearest" })),
  });
  expect(filteringPatch({ layers: [{ window: [2, 3] }] }, complete, "nearest")).toEqual({
    layers: [{ window: [2, 3], interpolation: "nearest" }],
  });
});

test("a preset displaces the look, but not the camera or unrelated fields", () => {
  const kept = { camera: { fov: 20 }, format: "png" };
  const preset = { name: "flat", description: "", view: { lighting: "none", camera: { fov: 50 } } };
  const view = withPreset({ ...kept, lighting: "phong", density: 3, layers: [{}] }, preset);
  expect(view).toEqual({ ...kept, preset: "flat" });
  expect(withPreset(view, null)).toEqual(kept);
});

import { expect, test } from "@playwright/test";
import { cropCorners, section, wholeCrop, withFaceAt } from "../../src/document/cuts";
import { Grid } from "../../src/math/grid";
import { directionLetters, formatMeasurement, roundLength } from "../../src/math/measure";
import { Stack, turnedPoses, usualPoses } from "../../src/math/slices";
import { distance, dot, WORLD_AXES, type Matrix } from "../../src/math/vector";
import { expectNear } from "./near";

const plain = new Grid(
  [10, 20, 5],
  [
    [1, 0, 0, 0],
    [0, 1, 0, 0],
    [0, 0, 3, 0],
    [0, 0, 0, 1],
  ],
  true,
);

test("a patient's slices follow the anatomy, however the file orders and flips its axes", () => {
  const permuted: Matrix = [
    [0, 0, -2, 0],
    [1, 0, 0, 0],
    [0, -1, 0, 0],
    [0, 0, 0, 1],
  ];
  const grid = new Grid([4, 5, 6], permuted, true);
  for (const [i, axis] of grid.axes.entries()) expectNear(axis, WORLD_AXES[i] ?? []);
  expect(new Stack(grid, [1, 0, 0])).toMatchObject({ count: 6, pitch: 2 });
});

test("a tilted gantry's slices are the stored ones", () => {
  const grid = new Grid(
    [8, 8, 3],
    [
      [1, 0, 0, 0],
      [0, 0.8, 0, 0],
      [0, -0.6, 5, 0],
      [0, 0, 0, 1],
    ],
    true,
  );
  const [axial] = usualPoses(grid);
  expectNear(axial.forward, [0, 0.6, 0.8]);
  const stack = new Stack(grid, axial.forward);
  expect([stack.count, stack.indexOf([0, 0, 10])]).toEqual([3, 2]);
  expect(dot(stack.movedTo([0, 0, 0], 1), axial.forward)).toBeCloseTo(4, 9);
});

test("paging lands on voxel centres and stops at the ends", () => {
  const stack = new Stack(plain, [0, 0, 1]);
  expectNear(stack.movedTo([1, 2, 4], 3), [1, 2, 9]);
  expectNear(stack.movedTo([1, 2, 4], 99), [1, 2, 12]);
  expectNear(plain.confined([-5, 7, 99]), [0, 7, 12]);
});

test("turning about one slice keeps it, and keeps the others square", () => {
  const usual = usualPoses(plain);
  const [axial, coronal, sagittal] = turnedPoses(usual, 0, plain.middle, Math.PI / 6);
  expect(axial).toEqual(usual[0]);
  expectNear(coronal.forward, [-0.5, Math.sqrt(0.75), 0]);
  expect(dot(coronal.forward, sagittal.forward)).toBeCloseTo(0, 8);
});

test("the crop box of an oblique volume fits it", () => {
  const grid = new Grid(
    [4, 6, 8],
    [
      [0.8, -0.6, 0, 50],
      [0.6, 0.8, 0, 0],
      [0, 0, 1, 0],
      [0, 0, 0, 1],
    ],
    false,
  );
  for (const [i, corner] of cropCorners(wholeCrop(grid)).entries())
    expect(distance(corner, grid.corners[i] ?? [0, 0, 0])).toBeLessThan(1e-6);
});

test("a face stays within the volume and short of the opposite one", () => {
  const whole = wholeCrop(plain);
  expect(withFaceAt(whole, plain, 0, "min", -99).min[0]).toBe(-0.5);
  expect(withFaceAt(whole, plain, 0, "min", 99).min[0]).toBe(9.4);
  expect(withFaceAt(whole, plain, 0, "max", -99).max[0]).toBe(-0.4);
});

test("a plane cuts a box in a polygon whose corners are in order", () => {
  const polygon = section(plain.corners, { point: [0, 0, 1], normal: [0, 0, 2] });
  const sides = polygon.map((corner, i) => distance(corner, polygon[(i + 1) % 4] ?? corner));
  expectNear(sides.sort(), [10, 10, 20, 20]);
  expect(section(plain.corners, { point: [0, 0, 99], normal: [0, 0, 1] })).toEqual([]);
});

test("measurements, scale bars and directions read as they should", () => {
  expect(
    formatMeasurement(
      [
        [0, 0, 0],
        [3, 4, 12],
      ],
      "mm",
    ),
  ).toBe("13.0 mm");
  expect(
    formatMeasurement(
      [
        [0, 0, 0],
        [0.03, 0.04, 0],
      ],
      "µm",
    ),
  ).toBe("0.0500 µm");
  expect(
    formatMeasurement(
      [
        [5, 0, 0],
        [0, 0, 0],
        [-1, 1, 0],
      ],
      "mm",
    ),
  ).toBe("135.0°");
  expect([0.19, 49, 50, 999].map(roundLength)).toEqual([0.1, 20, 50, 500]);
  expect(directionLetters([0.6, -0.8, 0], true)).toBe("AL");
  expect(directionLetters([0, 0.1, -0.99], false)).toBe("−Z");
});

import { expect, test } from "@playwright/test";
import { mirrored, positive, roundValueAt } from "../../src/document/scale";
import {
  draggedWindow,
  drawnOpacity,
  lookupOf,
  pointAt,
  valueWithLookup,
  withWindow,
  type Transfer,
} from "../../src/document/transfer";

const transfer: Transfer = {
  window: [1e-28, 1e-14],
  scale: "log",
  opacity: [
    [1e-24, 0],
    [1e-20, 1],
  ],
  color: [[1e-28, 1, 1, 1]],
};

test("a logarithmic curve is straight in the logarithm, and moves with its window by decades", () => {
  expect(pointAt(transfer.opacity, 1e-23, "log")[1]).toBeCloseTo(0.25);
  expect(withWindow(transfer, transfer.window, [1, 1e7]).opacity).toEqual([
    [100, 0],
    [1e4, 1],
  ]);
});

test("a pointer chooses small values as finely as large ones", () => {
  expect([0, 0.25, 1].map((share) => roundValueAt(share, transfer.window, "log"))).toEqual([
    1e-28, 3.162e-25, 1e-14,
  ]);
  expect(roundValueAt(0.5, [1000, 1001], "log")).toBeCloseTo(1000.5, 3);
});

test("a drag keeps a logarithmic window positive and finite", () => {
  expect(draggedWindow([1, 100], 1 / 3, 0, "log")).toEqual([0.1, 1000]);
  expect(draggedWindow([1, 100], 0, -0.5, "log")).toEqual([0.01, 1]);
  expect(draggedWindow([1, 100], 9, 0, "log")).toEqual([1, 100]);
  expect([positive([-160, 240]), positive([-5, -1]), positive([2, 3])]).toEqual([
    [0.24, 240],
    [0.001, 1],
    [2, 3],
  ]);
});

test("the gamma moves colours within the window only", () => {
  const bent: Transfer = { ...transfer, window: [0, 100], scale: "linear", gamma: 0.5 };
  expect([-5, 25, 200].map((value) => lookupOf(bent, value))).toEqual([-5, 50, 200]);
  expect(valueWithLookup(bent, 50)).toBe(25);
});

test("the threshold cuts a gap about zero out of the drawn opacity", () => {
  const even: Transfer = { ...transfer, scale: "linear", opacity: [[0, 0.5]], threshold: 2 };
  expect(drawnOpacity(even, [-5, 5]).flat()).toEqual([-5, 0.5, -2, 0.5, -2, 0, 2, 0, 2, 0.5, 5, 0.5]);
  expect(drawnOpacity(even, [3, 5]).flat()).toEqual([3, 0.5, 5, 0.5]);
});

test("a centred window follows whichever end has moved", () => {
  expect([mirrored([-4, 4], [-1, 4]), mirrored([-4, 4], [-4, 6]), mirrored([-4, 4], [0, 4])]).toEqual([
    [-1, 1],
    [-6, 6],
    [-4, 4],
  ]);
});

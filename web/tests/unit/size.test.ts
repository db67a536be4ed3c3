import { expect, test } from "@playwright/test";
import { fitWithin } from "../../src/math/size";

test("a size within the server's limit is kept", () => {
  expect(fitWithin([4096, 100], 4096)).toEqual([4096, 100]);
});

test("a larger one shrinks in proportion, but never to nothing", () => {
  expect(fitWithin([3000, 8192], 4096)).toEqual([1500, 4096]);
  expect(fitWithin([100_000, 1], 4096)).toEqual([4096, 1]);
});

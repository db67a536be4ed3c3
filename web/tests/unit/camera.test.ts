import { expect, test } from "@playwright/test";
import { vec3 } from "gl-matrix";
import { cameraOf } from "../../src/document/view";
import { orbit, pan, visibleHeight, withProjection, zoom, type Camera } from "../../src/math/camera";
import { Lens } from "../../src/math/lens";
import { plus, unit, type Vector } from "../../src/math/vector";
import { expectNear } from "./near";

// Both cameras look down -z with +x to the right, and see 20 units from top to bottom.
const pose: Record<"position" | "target" | "up", Vector> = {
  position: [1, 2, 13],
  target: [1, 2, 3],
  up: [0, 1, 0],
};
const perspective: Camera = { ...pose, fov: 90 };
const orthographic: Camera = { ...pose, height: 20 };

for (const [name, camera] of Object.entries({ perspective, orthographic })) {
  test.describe(name, () => {
    test("turning to the right takes the camera to the left", () => {
      const turned = orbit(camera, Math.PI / 2, 0);
      expectNear(turned.position, [-9, 2, 3]);
      expectNear(turned.up, [0, 1, 0]);
      expect(turned.target).toEqual(camera.target);
    });

    test("turning down takes the camera over the top, with no pole to stop at", () => {
      const above = orbit(camera, 0, Math.PI / 2);
      expectNear(above.position, [1, 12, 3]);
      expectNear(above.up, [0, 0, -1]);
      expectNear(orbit(above, 0, Math.PI / 2).position, [1, 2, -7]);
    });

    test("panning moves the camera against the pointer, in picture heights", () => {
      const panned = pan(camera, 0.25, 0.5);
      expectNear(panned.target, [-4, 12, 3]);
      expectNear(panned.position, [-4, 12, 13]);
    });

    test("zooming in by two halves what is visible", () => {
      const zoomed = zoom(camera, 2, 20);
      expect(visibleHeight(zoomed)).toBeCloseTo(10, 9);
      expect(zoomed.target).toEqual(camera.target);
      expectNear(zoomed.position, [1, 2, "fov" in camera ? 8 : 13]);
    });

    test("zooming stops before the camera degenerates", () => {
      expect(visibleHeight(zoom(camera, Infinity, 20))).toBeCloseTo(0.1, 9);
      expect(visibleHeight(zoom(camera, 0, 20))).toBeCloseTo(4000, 6);
    });

    test("zooming towards the pointer keeps what is under it", () => {
      const under = new Lens(camera, [400, 200]).unproject([300, 50]);
      expectNear(under, [11, 7, 3]);
      expectNear(new Lens(zoom(camera, 3, 20, 0.5, -0.25), [400, 200]).project(under), [300, 50]);
    });

    test("the other projection shows the target at the same size", () => {
      const other = withProjection(camera, "fov" in camera, 100);
      expect("fov" in other).toBe(!("fov" in camera));
      expectNear(new Lens(other, [400, 200]).project([11, 7, 3]), [300, 50]);
    });

    test("a handle that is dragged along a slanting axis stays under the pointer", () => {
      const lens = new Lens(camera, [400, 200]);
      const [origin, direction]: [Vector, Vector] = [[3, 1, 0], unit([2, 1, 2])];
      const [from, to] = [lens.project(origin), lens.project(plus(origin, direction, 4))];
      expect(from && to && lens.dragAlong(origin, direction, from, to)).toBeCloseTo(4, 9);
    });

    test("is read from a view", () => {
      expect(cameraOf({ camera })).toEqual(camera);
    });
  });
}

test("an up vector that leans towards the viewer moves like an upright one", () => {
  const leaning: Camera = { ...perspective, up: [0, 3, 4] };
  expectNear(pan(leaning, 0, 0.5).target, [1, 12, 3]);
  expectNear(orbit(leaning, 0.3, 0.4).position, orbit(perspective, 0.3, 0.4).position);
});

test("a turn of nothing changes nothing", () => {
  expect(orbit(perspective, 0, 0)).toEqual(perspective);
});

for (const distance of [1e-9, 1, 1e6]) {
  test(`ten thousand turns at a distance of ${distance}, far from the origin, do not drift`, () => {
    const far = 1e5 * distance;
    let camera: Camera = {
      position: [far, far, far + distance],
      target: [far, far, far],
      up: [0, 1, 0],
      fov: 30,
    };
    for (let i = 0; i < 10_000; i++) camera = orbit(camera, 0.1 * Math.sin(i), 0.03);
    expect(vec3.distance(camera.position, camera.target) / distance).toBeCloseTo(1, 6);
    expect(vec3.length(camera.up)).toBeCloseTo(1, 9);
  });
}

test("a camera that leaves something to the server, or has no direction, is not taken from a view", () => {
  expect(cameraOf({ camera: pose })).toBeNull();
  expect(cameraOf({ camera: { ...perspective, up: [0, 0, 1] } })).toBeNull();
});

test("perspective shrinks what is further away, and does not project what is behind", () => {
  const lens = new Lens(perspective, [400, 200]);
  expectNear(lens.project([11, 2, -7]), [250, 100]);
  expect(lens.project([1, 2, 14])).toBeNull();
});

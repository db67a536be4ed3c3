import { expect, test } from "@playwright/test";
import { vec3 } from "gl-matrix";
import {
  orbit,
  pan,
  parseCamera,
  visibleHeight,
  zoom,
  type Camera,
  type Vector,
} from "../../src/camera/camera";

// Both look down -z with +x to the right, and see 20 units from top to bottom.
const pose: Record<"position" | "target" | "up", Vector> = {
  position: [1, 2, 13],
  target: [1, 2, 3],
  up: [0, 1, 0],
};
const perspective: Camera = { ...pose, fov: 90 };
const orthographic: Camera = { ...pose, height: 20 };

function expectVector(actual: Vector, expected: Vector): void {
  expect(actual).toEqual(expected.map((value) => expect.closeTo(value, 9)));
}

for (const [name, camera] of Object.entries({ perspective, orthographic })) {
  test.describe(name, () => {
    test("turning to the right takes the camera to the left", () => {
      const turned = orbit(camera, Math.PI / 2, 0);
      expectVector(turned.position, [-9, 2, 3]);
      expectVector(turned.up, [0, 1, 0]);
      expect(turned.target).toEqual(camera.target);
    });

    test("turning down takes the camera over the top, with no pole to stop at", () => {
      const above = orbit(camera, 0, Math.PI / 2);
      expectVector(above.position, [1, 12, 3]);
      expectVector(above.up, [0, 0, -1]);
      expectVector(orbit(above, 0, Math.PI / 2).position, [1, 2, -7]);
    });

    test("panning moves the camera against the pointer, in picture heights", () => {
      const panned = pan(camera, 0.25, 0.5);
      expectVector(panned.target, [-4, 12, 3]);
      expectVector(panned.position, [-4, 12, 13]);
    });

    test("zooming in by two halves what is visible", () => {
      const zoomed = zoom(camera, 2, camera);
      expect(visibleHeight(zoomed)).toBeCloseTo(10, 9);
      expect(zoomed.target).toEqual(camera.target);
      expectVector(zoomed.position, [1, 2, "fov" in camera ? 8 : 13]);
    });

    test("zooming stops before the camera degenerates", () => {
      expect(visibleHeight(zoom(camera, Infinity, camera))).toBeCloseTo(0.1, 9);
      expect(visibleHeight(zoom(camera, 0, camera))).toBeCloseTo(4000, 6);
    });

    test("is read from a view", () => {
      expect(parseCamera(camera)).toEqual(camera);
    });
  });
}

test("an up vector that leans towards the viewer moves like an upright one", () => {
  const leaning: Camera = { ...perspective, up: [0, 3, 4] };
  expectVector(pan(leaning, 0, 0.5).target, [1, 12, 3]);
  expectVector(orbit(leaning, 0.3, 0.4).position, orbit(perspective, 0.3, 0.4).position);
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

test("a malformed camera is refused by the name of its field", () => {
  expect(() => parseCamera({ ...perspective, up: [0, 1] })).toThrow("camera.up should be 3 numbers");
  expect(() => parseCamera(pose)).toThrow("camera.fov should be a number");
});

/**
 * Camera moves. Each returns a new camera. Screen distances have x to the right and y down.
 *
 * Results go into plain arrays: gl-matrix's own are single precision, too coarse for a small
 * volume far from the origin.
 */

import { quat, vec3 } from "gl-matrix";
import { asNumber, asNumbers, asObject, type Json } from "../protocol/json";

export type Vector = [number, number, number];

/** As in the view: perspective with a vertical `fov` in degrees, or orthographic with a `height`. */
export type Camera = Readonly<
  Record<"position" | "target" | "up", Vector> & ({ fov: number } | { height: number })
>;

/** How far zooming may go either way. Beyond it the picture is empty and precision runs out. */
const ZOOM_RANGE = 200;

export function parseCamera(value: Json | undefined): Camera {
  const fields = asObject(value, "camera");
  const pose = {
    position: asNumbers(fields.position, "camera.position", 3),
    target: asNumbers(fields.target, "camera.target", 3),
    up: asNumbers(fields.up, "camera.up", 3),
  };
  return typeof fields.height === "number"
    ? { ...pose, height: fields.height }
    : { ...pose, fov: asNumber(fields.fov, "camera.fov") };
}

function vector(write: (out: Vector) => unknown): Vector {
  const out: Vector = [0, 0, 0];
  write(out);
  return out;
}

function offsetFromTarget(camera: Camera): Vector {
  return vector((out) => vec3.subtract(out, camera.position, camera.target));
}

/** Unit vectors along the screen's axes; the camera's own `up` need not be square to its view. */
function screenAxes(camera: Camera): { right: Vector; up: Vector } {
  const back = offsetFromTarget(camera);
  const right = vector((out) => vec3.normalize(out, vec3.cross(out, camera.up, back)));
  const up = vector((out) => vec3.normalize(out, vec3.cross(out, back, right)));
  return { right, up };
}

function combine(a: Vector, timesA: number, b: Vector, timesB: number): Vector {
  return vector((out) => vec3.scaleAndAdd(out, vec3.scale(out, a, timesA), b, timesB));
}

/** The world length that the picture's height covers at the target. */
export function visibleHeight(camera: Camera): number {
  if ("height" in camera) return camera.height;
  return 2 * vec3.distance(camera.position, camera.target) * Math.tan((camera.fov * Math.PI) / 360);
}

/** Turns about the target, so that the near side of the volume moves by (x, y) radians. */
export function orbit(camera: Camera, x: number, y: number): Camera {
  const angle = Math.hypot(x, y);
  if (angle === 0) return camera;
  const { right, up } = screenAxes(camera);
  const turn = quat.setAxisAngle([0, 0, 0, 1], combine(up, x / angle, right, y / angle), -angle);
  const offset = vector((out) => vec3.transformQuat(out, offsetFromTarget(camera), turn));
  return {
    ...camera,
    position: combine(camera.target, 1, offset, 1),
    up: vector((out) => vec3.transformQuat(out, up, turn)),
  };
}

/** Slides sideways, so that what lies at the target's depth moves by (x, y) picture heights. */
export function pan(camera: Camera, x: number, y: number): Camera {
  const { right, up } = screenAxes(camera);
  const shift = combine(right, -x, up, y);
  const scale = visibleHeight(camera);
  return {
    ...camera,
    position: combine(camera.position, 1, shift, scale),
    target: combine(camera.target, 1, shift, scale),
  };
}

/** Magnifies what lies at the target by `factor`, within a range around the scale of `home`. */
export function zoom(camera: Camera, factor: number, home: Camera): Camera {
  const before = visibleHeight(camera);
  const usual = visibleHeight(home);
  const after = Math.min(Math.max(before / factor, usual / ZOOM_RANGE), usual * ZOOM_RANGE);
  if ("height" in camera) return { ...camera, height: after };
  return {
    ...camera,
    position: combine(camera.target, 1, offsetFromTarget(camera), after / before),
  };
}

import {
  AXES,
  bestAxis,
  column,
  cross,
  distance,
  dot,
  inverse,
  minus,
  perAxis,
  scaled,
  transformed,
  unit,
  WORLD_AXES,
  type Axis,
  type Matrix,
  type Vector,
} from "./vector";

/** Reorders and flips three perpendicular unit vectors, so that they come closest to the world's axes. */
function nearestToWorld(axes: [Vector, Vector, Vector]): [Vector, Vector, Vector] {
  const third = bestAxis((i) => Math.abs(axes[i][2]));
  const first = bestAxis(
    (i) => Math.abs(axes[i][0]),
    AXES.filter((i) => i !== third),
  );
  const x = scaled(axes[first], Math.sign(axes[first][0]));
  const z = scaled(axes[third], Math.sign(axes[third][2]));
  return [x, cross(z, x), z];
}

export function boxCorners(low: Vector, high: Vector): Vector[] {
  return Array.from({ length: 8 }, (_, corner) => perAxis((i) => ((corner >> i) & 1 ? high[i] : low[i])));
}

/** Where a volume's voxels lie in the world. */
export class Grid {
  readonly corners: readonly Vector[];
  readonly centre: Vector;
  /** The centre of the middle voxel. */
  readonly middle: Vector;
  readonly diagonal: number;
  /**
   * Perpendicular, right-handed axes that follow the stored planes. For a patient they are ordered to point
   * nearest to left, back and up.
   */
  readonly axes: [Vector, Vector, Vector];
  private readonly worldToIndex: Matrix;

  constructor(
    readonly size: Vector,
    indexToWorld: Matrix,
    readonly patient: boolean,
  ) {
    const toWorld = (index: Vector) => transformed(indexToWorld, index);
    this.corners = boxCorners(
      [-0.5, -0.5, -0.5],
      perAxis((i) => size[i] - 0.5),
    ).map(toWorld);
    this.centre = toWorld(perAxis((i) => (size[i] - 1) / 2));
    this.middle = toWorld(perAxis((i) => Math.floor(size[i] / 2)));
    this.diagonal = 2 * Math.max(...this.corners.map((corner) => distance(corner, this.centre)));
    this.worldToIndex = inverse(indexToWorld);

    const x = unit(column(indexToWorld, 0));
    const z = unit(cross(x, column(indexToWorld, 1)));
    this.axes = patient ? nearestToWorld([x, cross(z, x), z]) : [x, cross(z, x), z];
  }

  get alignedWithWorld(): boolean {
    return AXES.every((i) => distance(this.axes[i], WORLD_AXES[i]) < 1e-6);
  }

  /** The lowest and highest coordinate of the volume along a unit vector. */
  span(direction: Vector): [number, number] {
    const coordinates = this.corners.map((corner) => dot(corner, direction));
    return [Math.min(...coordinates), Math.max(...coordinates)];
  }

  /** Returns the stored axis whose planes are perpendicular to `normal`, if there is one. */
  storedAxis(normal: Vector): Axis | undefined {
    return AXES.find((i) => Math.abs(dot(unit(this.indexGradient(i)), normal)) > 0.99999);
  }

  /** The distance from one slice to the next. */
  pitch(normal: Vector): number {
    const rate = (i: Axis) => Math.abs(dot(this.indexGradient(i), normal));
    return 1 / rate(this.storedAxis(normal) ?? bestAxis(rate));
  }

  /** Returns the point nearest to `point` that lies within the volume along each of its axes. */
  confined(point: Vector): Vector {
    return this.axes.reduce((inside, axis) => {
      const [low, high] = this.span(axis);
      const margin = this.pitch(axis) / 2;
      const along = dot(inside, axis);
      const excess = Math.max(along - high + margin, 0) + Math.min(along - low - margin, 0);
      return minus(inside, scaled(axis, excess));
    }, point);
  }

  private indexGradient(axis: Axis): Vector {
    return perAxis((i) => this.worldToIndex[axis]?.[i] ?? 0);
  }
}

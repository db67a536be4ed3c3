/** The places in a picture that can be dragged. */

import { cropFace, SIDES, withFaceAt } from "../document/cuts";
import type { Drag } from "../input/pointer";
import type { Lens } from "../math/lens";
import { AXES, dot, gap, plus, rotated, scaled, unit, type Pixel, type Vector } from "../math/vector";
import type { Pane } from "../state/pane";
import type { Viewer } from "../state/viewer";
import { shownIn } from "./annotations";
import { crossings, NORMAL_PIXELS } from "./guides";
import { COLORS } from "./shapes";

export interface Handle {
  readonly name: string;
  readonly at: Pixel;
  /** The dot that shows the handle. A handle on something that is already drawn needs none. */
  readonly mark?: { readonly color: string; readonly radius: number; readonly hollow?: boolean };
  drag(start: Pixel): Drag;
}

const CUT_MARK = { color: COLORS.cut, radius: 6 };

/** Finds the world point of a pixel: at once in a slice's plane, and by asking the server in 3D. */
export function pointAt(pane: Pane, at: Pixel, found: (point: Vector) => void, missed?: () => void): void {
  const lens = pane.lens.value;
  if (pane.plane === null)
    void pane.pick(at).then((picked) => (picked?.world ? found(picked.world) : missed?.()));
  else if (lens) found(lens.unproject(at));
}

function handleAt(lens: Lens, point: Vector, rest: Omit<Handle, "at">): Handle[] {
  const at = lens.project(point);
  return at ? [{ at, ...rest }] : [];
}

function measurementHandles(viewer: Viewer, pane: Pane, lens: Lens): Handle[] {
  const { tools } = viewer;
  if (tools.draft.value.length > 0 || (pane.plane === null && !tools.measuring)) return [];
  return tools.measurements.flatMap(({ points }, measurement) =>
    (shownIn(viewer, pane, lens, points) ? points : []).flatMap((point, index) => {
      const moveTo = (to: Pixel) =>
        pointAt(pane, to, (moved) => tools.movePoint(measurement, index, moved, "point"));
      return handleAt(lens, point, { name: "point", drag: () => ({ move: (_from, to) => moveTo(to) }) });
    }),
  );
}

function crosshairHandles(viewer: Viewer, pane: Pane, lens: Lens): Handle[] {
  const { navigation, display, tools } = viewer;
  const [centre, lines, { plane }] = [display.crosshair.value, crossings(viewer, pane, lens), pane];
  const pivot = centre && lens.project(centre);
  if (!pivot || plane === null || lines.length === 0 || tools.active.value !== "navigate") return [];
  const bearing = ([x, y]: Pixel) => Math.atan2(y - pivot[1], x - pivot[0]);
  const turn = {
    move: (from: Pixel, to: Pixel) => navigation.turnSlices(plane, bearing(to) - bearing(from)),
  };
  const reach = Math.min(0.36 * Math.min(...lens.size), Math.min(...lens.size) / 2 - 40) * lens.worldPerPixel;
  return [
    {
      name: "crosshair",
      at: pivot,
      drag: () => ({ move: (_from, to) => navigation.setCrosshair(lens.unproject(to)) }),
    },
    ...lines.flatMap(({ other, direction }) =>
      [-reach, reach].flatMap((along) =>
        handleAt(lens, plus(centre, direction, along), {
          name: "turn",
          mark: { color: COLORS.planes[other], radius: 3.5 },
          drag: () => turn,
        }),
      ),
    ),
  ];
}

function cropHandles({ tools, display, store }: Viewer, lens: Lens): Handle[] {
  const [{ crop }, grid] = [tools, display.grid.value];
  if (!crop || !grid) return [];
  return AXES.flatMap((axis) =>
    SIDES.flatMap((side) => {
      const { centre, direction, scale } = cropFace(crop, axis, side);
      if (lens.seesEndOn(centre, direction)) return [];
      const drag = (start: Pixel): Drag => ({
        move(_from, to) {
          const coordinate = crop[side][axis] + lens.dragAlong(centre, direction, start, to) / scale;
          store.edit({ crop: withFaceAt(crop, grid, axis, side, coordinate) });
        },
      });
      const behind = (side === "max" ? 1 : -1) * dot(direction, lens.sightTo(centre)) > 0.3;
      return handleAt(lens, centre, {
        name: `crop ${side} ${axis}`,
        mark: { ...CUT_MARK, hollow: behind },
        drag,
      });
    }),
  );
}

function clipHandles({ tools }: Viewer, lens: Lens): Handle[] {
  return tools.planes.flatMap(({ point, normal: given }, index) => {
    const normal = unit(given);
    const slide = (start: Pixel): Drag => ({
      move: (_from, to) =>
        tools.setPlane(index, {
          normal,
          point: plus(point, normal, lens.dragAlong(point, normal, start, to)),
        }),
    });
    const tilt = (start: Pixel): Drag => ({
      move(_from, to) {
        const [x, y] = [to[0] - start[0], to[1] - start[1]];
        const axis = plus(scaled(lens.axes.up, x), lens.axes.right, y);
        const sense = dot(normal, lens.axes.forward) < -0.1 ? -1 : 1;
        tools.setPlane(index, {
          point,
          normal: rotated(normal, axis, (sense * Math.hypot(x, y)) / NORMAL_PIXELS),
        });
      },
    });
    const [foot] = handleAt(lens, point, { name: "clip", mark: CUT_MARK, drag: slide });
    const tip = lens.project(plus(point, normal, -NORMAL_PIXELS * lens.worldPerPixel));
    if (!foot || !tip) return [];
    // When the normal is seen end on, its tip would hide its foot, so the tip's handle moves aside.
    const at: Pixel = gap(tip, foot.at) < 28 ? [foot.at[0] + 28, foot.at[1]] : tip;
    return [foot, { name: "tilt", at, mark: { ...CUT_MARK, hollow: true }, drag: tilt }];
  });
}

export function handlesOf(viewer: Viewer, pane: Pane, lens: Lens): Handle[] {
  const tool = viewer.tools.active.value;
  if (tool === "crop") return cropHandles(viewer, lens);
  if (tool === "clip" && pane.plane === null) return clipHandles(viewer, lens);
  return [...measurementHandles(viewer, pane, lens), ...crosshairHandles(viewer, pane, lens)];
}

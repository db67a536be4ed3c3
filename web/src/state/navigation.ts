import type { Store } from "../document/store";
import type { Layout } from "../document/workspace";
import { centreOn, lookAlong, tidyCamera, visibleHeight, withProjection, type Camera } from "../math/camera";
import { turnedPoses } from "../math/slices";
import { AXES, scaled, tidy, WORLD_AXES, type Axis, type Vector } from "../math/vector";
import type { Json } from "../protocol/json";
import type { Display } from "./display";
import type { Pane } from "./pane";

/** Where the panes look: their cameras, the crosshair and the layout. */
export class Navigation {
  /**
   * The camera that `reset` returns to. It comes from a link that was written by hand; otherwise it is
   * undefined, and the server fits one.
   */
  home: Json | undefined;

  constructor(
    private readonly store: Store,
    private readonly display: Display,
  ) {}

  /** Applies `move` to a pane's camera. `move` also receives the volume's diagonal as `scale`. */
  moveCamera(pane: Pane, move: (camera: Camera, scale: number) => Camera, series = ""): void {
    const [before, grid, poses] = [pane.camera.value, this.display.grid.value, this.display.poses.value];
    if (!before) return;
    const camera = tidyCamera(move(before, grid?.diagonal ?? visibleHeight(before)));
    if (pane.plane === null) this.store.edit({ camera }, series);
    else if (poses && "height" in camera) {
      const moved = { centre: camera.target, height: camera.height };
      const slices = poses.map((pose, plane) => (plane === pane.plane ? { ...pose, ...moved } : pose));
      this.store.edit({ viewer: { slices } }, series);
    }
  }

  /** Looks at the side of the volume that faces `side`, which is one of the world's axes. */
  viewFrom(side: Vector): void {
    const [, y, z] = WORLD_AXES;
    const up = side[2] === 0 ? z : scaled(y, this.display.patient.value ? -1 : side[2]);
    this.moveCamera(this.display.main, (camera) => lookAlong(camera, scaled(side, -1), up));
  }

  toggleOrthographic(): void {
    this.moveCamera(this.display.main, (camera, scale) => withProjection(camera, "fov" in camera, scale));
  }

  centre(pane: Pane, point: Vector): void {
    this.store.beginGesture();
    this.moveCamera(pane, (camera) => centreOn(camera, point));
    this.setCrosshair(point);
    this.store.endGesture();
  }

  /**
   * Snaps the crosshair to the stored planes where a slice follows them, so that the slice shows no mixture
   * of two.
   */
  setCrosshair(point: Vector): void {
    const grid = this.display.grid.value;
    if (!grid) return;
    const crosshair = AXES.reduce((moved, plane) => {
      const stack = this.display.stack(plane);
      return stack?.stored ? stack.movedTo(moved, stack.indexOf(moved)) : moved;
    }, grid.confined(point));
    this.store.edit({ viewer: { crosshair: tidy(crosshair) } });
  }

  goToSlice(plane: Axis, index: (current: number) => number, series = ""): void {
    const [stack, crosshair] = [this.display.stack(plane), this.display.crosshair.value];
    if (!stack || !crosshair) return;
    this.store.edit(
      { viewer: { crosshair: tidy(stack.movedTo(crosshair, index(stack.indexOf(crosshair)))) } },
      series,
    );
  }

  turnSlices(about: Axis, radians: number, series = ""): void {
    const [poses, crosshair] = [this.display.poses.value, this.display.crosshair.value];
    if (poses && crosshair)
      this.store.edit({ viewer: { slices: turnedPoses(poses, about, crosshair, radians) } }, series);
  }

  setLayout(layout: Layout, plane?: Axis): void {
    this.store.edit({ viewer: { layout, plane } });
  }

  /** Switches between this pane alone and all four panes. */
  toggleEnlarged({ plane }: Pane): void {
    if (this.display.layout.value !== "four") this.setLayout("four");
    else if (plane === null) this.setLayout("3d");
    else this.setLayout("slice", plane);
  }

  reset(): void {
    const { slices, crosshair } = this.store.workspace.value;
    this.store.beginGesture();
    this.store.edit({
      camera: null,
      ...((slices ?? crosshair) && { viewer: { slices: null, crosshair: null } }),
    });
    this.store.edit({ camera: this.home });
    this.store.endGesture();
  }
}

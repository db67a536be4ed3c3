import { computed, signal } from "@preact/signals";
import { viewLimits } from "#view-schema";
import {
  entriesPatch,
  extrasPatch,
  isLabelMap,
  isRgb,
  MOST_LAYERS,
  takesFiltering,
  tinted,
  withPreset,
  type Entry,
} from "../document/layers";
import { rangeOf, SETTINGS, type Setting } from "../document/settings";
import type { Store } from "../document/store";
import { shifted, transferOf, withWindow, type Transfer } from "../document/transfer";
import {
  isFlat,
  type Color,
  type ColorMap,
  type Interpolation,
  type Interval,
  type Layer,
  type Mode,
  type OpacityPoint,
} from "../document/view";
import { clamp, rounded } from "../math/vector";
import type { JsonObject } from "../protocol/json";
import type { Facts, Preset } from "../protocol/replies";
import type { Display } from "./display";

const VEIL: Layer = {
  preset: "mr-translucent",
  relative: true,
  opacity: [
    [0.08, 0],
    [0.4, 0.04],
  ],
};
const CHANNEL_RAMP: OpacityPoint[] = [
  [0.2, 0],
  [1, 0.3],
];
const OVERLAY_COLORS = "hot";

const besideLayers = (preset: Preset | undefined) =>
  Object.entries(preset?.view ?? {}).filter(([field]) => field !== "layers");

/** Makes the user's changes to the list of layers and to their looks. */
export class LookEditor {
  /** The layer that the editor and a drag on a slice work on. */
  readonly selectedIndex = signal(0);
  readonly adjustable = computed(() =>
    this.display.entries.value.filter(
      (entry) => entry.visible && !isLabelMap(entry, this.display.factsOf(entry)),
    ),
  );
  readonly selected = computed(() => {
    const entry = this.display.entries.value[this.selectedIndex.value];
    return entry && this.adjustable.value.includes(entry) ? entry : this.adjustable.value[0];
  });

  constructor(
    private readonly store: Store,
    private readonly display: Display,
  ) {}

  setEntries(entries: readonly Entry[], more: JsonObject = {}, series = ""): void {
    const view = this.store.document.value;
    const fromPreset = besideLayers(this.display.preset.value).filter(([field]) => view[field] === undefined);
    this.store.edit(
      { ...Object.fromEntries(fromPreset), preset: null, ...entriesPatch(entries), ...more },
      series,
    );
  }

  replace(entry: Entry, replacement: Entry, series = ""): void {
    this.setEntries(this.replaced(entry, replacement), {}, series);
  }

  editLayer(entry: Entry, fields: Layer, series = ""): void {
    this.replace(entry, { ...entry, layer: { ...entry.layer, ...fields } }, series);
  }

  /** Changes only what `viewer` holds about the layer, so the 3D picture stays as it is. */
  editExtras(entry: Entry, extras: Entry["extras"], series = ""): void {
    this.store.edit(
      extrasPatch(this.replaced(entry, { ...entry, extras: { ...entry.extras, ...extras } })),
      series,
    );
  }

  add(layer: Layer, extras: Entry["extras"] = {}): void {
    const entries = this.display.entries.value;
    this.setEntries([...entries, { layer, extras, visible: this.hasRoom }]);
    this.selectedIndex.value = entries.length;
  }

  /** Adds a volume in a colour map that stands out from a grey scan. A segmentation keeps its own colours. */
  addVolume(volume: string, facts: Facts | undefined): void {
    if (facts?.labels) this.add({ volume });
    else this.add({ volume, color: OVERLAY_COLORS }, { color: OVERLAY_COLORS });
  }

  /**
   * Adds a label map. A scan that still has its default look turns translucent, since it would hide the
   * labels inside it.
   */
  addLabels(volume: string): void {
    const [facts, first] = [this.display.facts.value, this.display.entries.value[0]];
    const automatic = first && !first.layer.preset && !first.layer.opacity && !isLabelMap(first, facts);

    if (automatic && facts?.channels === 1 && facts.water === null && !isFlat(this.store.view.value))
      this.editLayer(first, VEIL);
    this.add({ volume, labels: {} });
  }

  addChannel(channel: number): void {
    const tint = this.display.facts.value?.channelInfo[channel]?.color ?? [1, 1, 1];
    const { layer, extras } = tinted(
      { layer: { channel }, visible: true, extras: {} },
      tint,
      isFlat(this.store.view.value),
    );
    this.add(this.display.facts.value?.labels ? { channel } : layer, extras);
  }

  get hasRoom(): boolean {
    return this.display.shownEntries.value.length < MOST_LAYERS;
  }

  remove(entry: Entry): void {
    this.setEntries(this.display.entries.value.filter((other) => other !== entry));
  }

  /** Sets the window on the slices, and in 3D too if the layer has one look everywhere. */
  setWindow(entry: Entry, window: Interval): void {
    if (this.display.hasOneLook(entry)) this.setWindowIn3d(entry, window);
    else this.editExtras(entry, { window });
  }

  /**
   * Sets the selected layer's window. The channels of an RGB volume change together, or its colours would
   * shift.
   */
  setDraggedWindow(window: Interval): void {
    const [selected, facts] = [this.selected.value, this.display.facts.value];
    const together = selected && facts && isRgb(facts) && !this.display.isOverlay(selected);
    for (const [i, before] of this.display.entries.value.entries()) {
      const entry = this.display.entries.value[i];
      if (entry && (together ? !this.display.isOverlay(entry) : before === selected))
        this.setWindow(entry, window);
    }
  }

  setWindowIn3d(entry: Entry, window: Interval): void {
    const from = this.display.windowOf(entry, false);
    // The preset's points are copied into the layer, or they would not move with the window.
    const look = this.display.presetNamed(entry.layer.preset)?.view.layers?.[0];
    const water = this.display.factsOf(entry)?.water;
    const preset = look?.window && water ? shifted({ ...look, window: look.window }, water) : look;
    const layer = withWindow(
      {
        ...(!preset?.relative && !entry.layer.relative && preset),
        ...entry.layer,
        ...this.keptRamp(entry, from),
      },
      from,
      window,
    );
    this.replace(entry, { ...entry, layer, extras: this.extrasWith(entry, window) });
  }

  setTint(entry: Entry, tint: Color): void {
    this.replace(entry, tinted(entry, tint, isFlat(this.store.view.value)), "tint");
  }

  setColorMap(entry: Entry, color: ColorMap | undefined): void {
    const extras = { ...entry.extras, color, tint: undefined };
    this.replace(entry, { ...entry, extras, layer: { ...entry.layer, color } });
  }

  transferOf(entry: Entry): Transfer | null {
    return transferOf(entry.layer) ?? transferOf(this.display.completeLayer(entry, this.display.main) ?? {});
  }

  setTransfer(entry: Entry, transfer: Transfer, series = ""): void {
    const { layer } = entry;
    // `relative` applies to the gradient curve too, so that curve must also change to physical values.
    const gradientOpacity =
      layer.gradientOpacity && this.display.completeLayer(entry, this.display.main)?.gradientOpacity;
    const edited = { ...layer, ...transfer, gradientOpacity, relative: undefined };
    const moved = transfer.window !== this.transferOf(entry)?.window;
    this.replace(
      entry,
      { ...entry, layer: edited, extras: moved ? this.extrasWith(entry, transfer.window) : entry.extras },
      series,
    );
  }

  /**
   * Makes uniform matter clear, which is matter whose values change by less than a hundredth of the window
   * from voxel to voxel.
   */
  showOnlyEdges(entry: Entry, only: boolean): void {
    const [low, high] = this.display.windowOf(entry, false);
    const voxel = Math.cbrt(
      this.display.factsOf(entry)?.spacing.reduce((product, side) => product * side) ?? 1,
    );
    const scale = entry.layer.relative ? 1 : (high - low) / voxel;
    const curve: OpacityPoint[] = [
      [rounded(0.01 * scale, 4), 0],
      [rounded(0.12 * scale, 4), 1],
    ];
    this.editLayer(entry, { gradientOpacity: only ? curve : undefined });
  }

  setMode(mode: Mode): void {
    const flat = isFlat({ mode });
    const facts = this.display.facts.value;
    if (!this.store.view.value.layers || !facts || flat === isFlat(this.store.view.value)) {
      this.store.edit({ mode });
      return;
    }
    const entries = this.display.entries.value.map((entry) => {
      if (isLabelMap(entry, this.display.factsOf(entry))) return entry;
      const ofChannel = flat && !entry.layer.color && (this.display.factsOf(entry)?.channels ?? 1) > 1;
      const tint = entry.extras.tint ?? (ofChannel && this.display.channelOf(entry)?.color);
      return tint ? tinted(entry, tint, flat) : entry;
    });
    this.setEntries(entries, { mode });
  }

  /**
   * Returns the merge patch that gives the volume's own layers a preset's look. A null preset stands for the
   * default look.
   */
  presetPatch(preset: Preset | null): JsonObject {
    const facts = this.display.facts.value;
    const entries = this.display.entries.value;
    const before = this.display.presetNamed(entries[0]?.layer.preset);
    const displaced = [
      ...SETTINGS.map(({ field }) => field),
      ...[before, preset ?? undefined].flatMap(besideLayers).map(([field]) => field),
    ];
    const cleared = Object.fromEntries(displaced.map((field) => [field, null]));
    const flat = isFlat(this.store.view.value);
    if (!facts || (!this.store.view.value.layers && facts.channels === 1))
      return { ...cleared, preset: preset?.name ?? null };

    const restyled = entries.map((entry) => {
      if (this.display.isOverlay(entry) || isLabelMap(entry, facts)) return entry;
      const styled = withPreset(entry, preset, facts, flat);
      const window = facts.channels > 1 ? entry.extras.window : styled.layer.window;
      return { ...styled, layer: { ...styled.layer, window } };
    });
    return {
      ...cleared,
      ...Object.fromEntries(besideLayers(preset ?? undefined)),
      preset: null,
      ...entriesPatch(restyled),
    };
  }

  valueOf({ field }: Setting): number {
    return (
      this.store.view.value[field] ?? this.display.preset.value?.view[field] ?? viewLimits[field].default
    );
  }

  stepSetting(setting: Setting, steps: number): void {
    // Rounding keeps five steps of 0.2 down from 1 at exactly 0.
    const value = rounded(Number((this.valueOf(setting) + steps * setting.step).toFixed(6)));
    this.store.edit({ [setting.field]: clamp(value, ...rangeOf(setting)) });
  }

  /** The filtering of the images, or undefined if there are only label maps. */
  get interpolation(): Interpolation | undefined {
    const entry = this.adjustable.value[0] ?? this.display.entries.value.find((entry) => this.filters(entry));
    return entry && (entry.layer.interpolation ?? "linear");
  }

  setInterpolation(interpolation: Interpolation): void {
    this.setEntries(
      this.display.entries.value.map((entry) =>
        this.filters(entry) ? { ...entry, layer: { ...entry.layer, interpolation } } : entry,
      ),
    );
  }

  private filters(entry: Entry): boolean {
    return takesFiltering(entry, this.display.factsOf(entry));
  }

  /**
   * Returns the fields that keep a channel's present opacity ramp when it first gets a window. The server's
   * default ramp would start at the window's low end, and turn the channel's background to fog.
   */
  private keptRamp(entry: Entry, [low, high]: Interval): Layer {
    const { layer } = entry;
    const facts = this.display.factsOf(entry);
    const hasPhysicalPoints =
      !layer.relative &&
      (layer.gradientOpacity ?? (typeof layer.color === "object" && layer.color.length > 1));
    if (
      layer.opacity ||
      layer.preset ||
      layer.window ||
      hasPhysicalPoints ||
      !facts ||
      isRgb(facts) ||
      !this.display.hasOneLook(entry)
    )
      return {};
    const shown = isFlat(this.store.view.value)
      ? undefined
      : this.display.completeLayer(entry, this.display.main)?.opacity;
    const opacity = shown?.map(([value, alpha]): OpacityPoint => [
      rounded((value - low) / (high - low), 4),
      alpha,
    ]);
    return { relative: true, opacity: opacity ?? CHANNEL_RAMP };
  }

  private extrasWith(entry: Entry, window: Interval): Entry["extras"] {
    return this.display.hasOneLook(entry) ? { ...entry.extras, window } : entry.extras;
  }

  private replaced(entry: Entry, replacement: Entry): Entry[] {
    return this.display.entries.value.map((other) => (other === entry ? replacement : other));
  }
}

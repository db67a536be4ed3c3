import { computed, signal } from "@preact/signals";
import { viewLimits } from "#view-schema";
import {
  entriesPatch,
  extrasPatch,
  MOST_LAYERS,
  takesFiltering,
  tinted,
  withKind,
  withOtherLook,
  withPreset,
  withSoundWindows,
  type Entry,
} from "../document/layers";
import { rangeOf, SETTINGS, type Setting } from "../document/settings";
import type { Store } from "../document/store";
import {
  isFlat,
  type Interpolation,
  type Kind,
  type Layer,
  type Mode,
  type OpacityPoint,
} from "../document/view";
import { clamp, rounded } from "../math/vector";
import type { JsonObject } from "../protocol/json";
import { equal } from "../protocol/merge-patch";
import type { Preset } from "../protocol/replies";
import type { Display } from "./display";

const besideLayers = (preset: Preset | undefined) =>
  Object.entries(preset?.view ?? {}).filter(([field]) => field !== "layers");

/** Makes the user's changes to the list of layers, and those that replace a whole look. */
export class LookEditor {
  /** The layer that the editor and a drag on a slice work on. */
  readonly selectedIndex = signal(0);
  readonly adjustable = computed(() =>
    this.display.entries.value.filter((entry) => entry.visible && !this.display.isLabelMap(entry)),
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

  /** A change to only what `viewer` holds about the layer leaves the 3D picture's view as it is. */
  replace(entry: Entry, replacement: Entry, series = ""): void {
    const sound = this.sound(replacement);
    const entries = this.display.entries.value.map((other) => (other === entry ? sound : other));
    if (sound.visible === entry.visible && equal(sound.layer, entry.layer))
      this.store.edit(extrasPatch(entries), series);
    else this.setEntries(entries, {}, series);
  }

  editLayer(entry: Entry, fields: Layer, series = ""): void {
    this.replace(entry, { ...entry, layer: { ...entry.layer, ...fields } }, series);
  }

  add(layer: Layer, extras: Entry["extras"] = {}): void {
    const entries = this.display.entries.value;
    this.setEntries([...entries, { layer, extras, visible: this.hasRoom }]);
    this.selectedIndex.value = entries.length;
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

  setKind(entry: Entry, kind: Kind | "labels" | undefined): void {
    const fresh = withKind(entry, kind, this.display.factsOf(entry));
    const tint = kind !== "labels" && this.channelTint(fresh, isFlat(this.store.view.value));
    this.replace(entry, tint ? tinted(fresh, tint, true) : fresh);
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
      if (this.display.isLabelMap(entry)) return entry;
      const extras = { ...entry.extras, tint: this.channelTint(entry, flat) ?? entry.extras.tint };
      return this.sound(withOtherLook({ ...entry, extras }, this.display.hasOneLook(entry), flat));
    });
    this.setEntries(entries, { mode });
  }

  /** The overlay that a preset would go to. Without one, it goes to the volume's own layers. */
  get presetOverlay(): Entry | undefined {
    const entry = this.selected.value;
    return entry && this.display.isOverlay(entry) ? entry : undefined;
  }

  /** A null preset stands for the default look. */
  applyPreset(preset: Preset | null): void {
    const entry = this.presetOverlay;
    const facts = entry && this.display.factsOf(entry);
    if (!entry || !facts) this.store.edit(this.presetPatch(preset));
    else {
      const fresh = this.display.hasOneLook(entry) ? { ...entry, extras: {} } : entry;
      this.replace(entry, withPreset(fresh, preset, facts, isFlat(this.store.view.value)));
    }
  }

  private presetPatch(preset: Preset | null): JsonObject {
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
      if (this.display.isOverlay(entry) || this.display.isLabelMap(entry)) return entry;
      const styled = withPreset(entry, preset, facts, flat);
      if (facts.channels === 1) return styled;
      // A preset is spread over a channel's window. Over a window, the default ramp would turn to fog.
      const window = preset ? entry.extras.window : undefined;
      return { ...styled, layer: { ...styled.layer, window }, extras: { ...styled.extras, window } };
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

  private sound(entry: Entry): Entry {
    return withSoundWindows(entry, this.display.presetOf(entry));
  }

  private filters(entry: Entry): boolean {
    return takesFiltering(entry, this.display.factsOf(entry));
  }

  /** Returns the colour that a channel needs in a flat mode, where the server would draw it grey on its own. */
  private channelTint(entry: Entry, flat: boolean) {
    const needed = flat && !entry.layer.color && (this.display.factsOf(entry)?.channels ?? 1) > 1;
    return needed ? (entry.extras.tint ?? this.display.channelOf(entry)?.color) : undefined;
  }
}

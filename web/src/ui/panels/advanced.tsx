import { lightLimits, viewLimits } from "#view-schema";
import { isFlat, type Interpolation, type View } from "../../document/view";
import { useViewer } from "../context";
import { Folded, type Options } from "../controls/buttons";
import { Check, Select, Slider } from "../controls/fields";
import { Settings, useFilledView } from "./settings";

const FILTERS: Options<Interpolation> = [
  ["nearest", "Nearest"],
  ["linear", "Linear"],
  ["cubic", "Cubic"],
];
const OUTSIDES: Options<View["outside"]> = [
  ["empty", "Empty"],
  ["clamp", "Stretched"],
  ["repeat", "Repeated"],
  ["mirror", "Mirrored"],
];

function Level() {
  const { store, display } = useViewer();
  const { level } = store.document.value;
  const chosen = typeof level === "number" ? level : null;
  const counts = display.entries.value.map((entry) => display.factsOf(entry)?.levels ?? 1);
  const levels = Array.from({ length: Math.max(1, ...counts) }, (_, n) => n);
  if (chosen !== null && !levels.includes(chosen)) levels.push(chosen);
  return (
    <Select
      label="Resolution"
      options={[
        [null, "Automatic"],
        ...levels.map((n) => [n, n === 0 ? "Level 0 (full)" : `Level ${n}`] as const),
      ]}
      value={chosen}
      onChange={(next) => store.edit({ level: next })}
    />
  );
}

function Opacity() {
  const { store, display } = useViewer();
  const view = useFilledView();
  const size = display.grid.value?.diagonal ?? 1;
  return (
    <>
      <Slider
        label={`Opacity over, ${display.unit.value}`}
        min={size / 2000}
        max={size / 20}
        limits={[size / 1e6, 1000 * size]}
        value={view.opacityDistance ?? size / 200}
        onChange={(opacityDistance) => store.edit({ opacityDistance })}
      />
      <Slider
        label="Rays stop at"
        min={viewLimits.maxOpacity.minimum}
        max={viewLimits.maxOpacity.maximum}
        step={0.01}
        value={view.maxOpacity ?? 1}
        onChange={(maxOpacity) => store.edit({ maxOpacity })}
      />
    </>
  );
}

export function Advanced() {
  const { store, lookEditor } = useViewer();
  const view = useFilledView();
  const entry = lookEditor.selected.value;
  return (
    <Folded title="Advanced">
      {lookEditor.interpolation && (
        <Select
          label="Filtering"
          options={FILTERS}
          value={lookEditor.interpolation}
          onChange={(name) => lookEditor.setInterpolation(name)}
        />
      )}
      <Level />
      <Select
        label="Layers mix by"
        options={[
          ["share", "Sharing colour"],
          ["add", "Adding colour"],
        ]}
        value={view.mix}
        onChange={(mix) => store.edit({ mix })}
      />
      <Slider
        label="Step"
        min={0.1}
        max={4}
        step={0.05}
        value={view.step ?? 1}
        onChange={(step) => store.edit({ step })}
      />
      <Slider
        label="Rays a pixel"
        min={1}
        max={256}
        step={1}
        limits={[viewLimits.samples.minimum, viewLimits.samples.maximum]}
        value={view.samples ?? 1}
        onChange={(samples) => store.edit({ samples: Math.round(samples) })}
      />
      {view.lighting === "cinematic" && !isFlat(view) && (
        <Slider
          label="Bounces"
          min={1}
          max={16}
          step={1}
          limits={[lightLimits.bounces.minimum, lightLimits.bounces.maximum]}
          value={view.light.bounces ?? 1}
          onChange={(bounces) => store.edit({ light: { bounces: Math.round(bounces) } })}
        />
      )}
      {view.mode === "composite" && <Opacity />}
      <Settings from={2} to={4} />
      {view.mode === "slice" && (
        <Select
          label="Outside"
          options={OUTSIDES}
          value={view.outside}
          onChange={(outside) => store.edit({ outside })}
        />
      )}
      {entry && view.mode === "composite" && (
        <Check
          label="Show only the edges of this layer"
          checked={Boolean(entry.layer.gradientOpacity)}
          onChange={(checked) => lookEditor.showOnlyEdges(entry, checked)}
        />
      )}
    </Folded>
  );
}

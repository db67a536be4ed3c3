/** The controls for what a layer's values are. They apply to the slices and to the 3D picture alike. */

import { layerLimits } from "#view-schema";
import type { Entry } from "../../document/layers";
import type { Scale } from "../../document/scale";
import type { Kind } from "../../document/view";
import { useViewer } from "../context";
import { Folded, Segments, type Options } from "../controls/buttons";
import { Select, Slider } from "../controls/fields";
import { useAxis } from "../controls/interval";

const KINDS: Readonly<Record<Kind | "labels", string>> = {
  anatomy: "Anatomy",
  ct: "CT",
  pet: "PET",
  dose: "Dose",
  signed: "Signed map",
  fluorescence: "Fluorescence",
  micrograph: "Micrograph",
  density: "Density map",
  industrial: "Industrial CT",
  field: "Field",
  labels: "Labels",
};
const SCALES: Options<Scale> = [
  ["linear", "Linear"],
  ["log", "Logarithmic"],
];

export function KindField({ entry }: { entry: Entry }) {
  const { display, lookEditor } = useViewer();
  const chosen = entry.layer.labels ? "labels" : entry.layer.kind;
  const found = display.isLabelMap(entry) ? "labels" : display.kindOf(entry);
  const kinds = (Object.keys(KINDS) as (keyof typeof KINDS)[]).filter(
    (kind) => kind !== "labels" || display.factsOf(entry)?.channels === 1,
  );
  return (
    <Select<Kind | "labels" | undefined>
      label="Kind of data"
      options={[
        [undefined, found && !chosen ? `Automatic (${KINDS[found]})` : "Automatic"],
        ...kinds.map((kind) => [kind, KINDS[kind]] as const),
      ]}
      value={chosen}
      onChange={(kind) => lookEditor.setKind(entry, kind)}
    />
  );
}

export function ThresholdField({ entry }: { entry: Entry }) {
  const { display, valueEditor } = useViewer();
  const scale = display.scaleOf(entry, false);
  const [low, high] = useAxis(display.channelOf(entry), scale, display.windowOf(entry, false));
  return (
    <Slider
      label="Threshold"
      scale={scale}
      min={Math.max(low, 0)}
      max={Math.max(-low, high)}
      limits={[0, layerLimits.threshold.maximum]}
      value={valueEditor.thresholdOf(entry)}
      onChange={(threshold) => valueEditor.setThreshold(entry, threshold)}
    />
  );
}

export function Values() {
  const { display, lookEditor, valueEditor } = useViewer();
  const entry = lookEditor.selected.value;
  if (!entry) return null;
  return (
    <Folded title="Values">
      <KindField entry={entry} />
      <Segments
        label="Scale"
        options={SCALES}
        value={display.scaleOf(entry, false)}
        onChange={(scale) => lookEditor.editLayer(entry, { scale })}
      />
      <Slider
        label="Gamma"
        scale="log"
        min={0.1}
        max={10}
        limits={[layerLimits.gamma.minimum, layerLimits.gamma.maximum]}
        value={entry.layer.gamma ?? layerLimits.gamma.default}
        onChange={(gamma) => valueEditor.setGamma(entry, gamma)}
      />
      <ThresholdField entry={entry} />
    </Folded>
  );
}

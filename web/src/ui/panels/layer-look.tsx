/** The controls for a layer's look that several panels share. */

import type { Entry } from "../../document/layers";
import { quantiles, shifted } from "../../document/transfer";
import type { ColorMap, Interval } from "../../document/view";
import { equal } from "../../protocol/merge-patch";
import { useViewer } from "../context";
import { Select } from "../controls/fields";
import { domainOf, IntervalField } from "../controls/interval";
import { titleOf, WINDOW_PREFIX } from "./presets";

/** The shares of the voxels that "Auto" leaves below the two ends of a window. Most of a channel is background. */
const AUTO_SHARES: Record<"scan" | "channel", Interval> = { scan: [0.05, 0.998], channel: [0.5, 0.9995] };

export function AutoWindow({ entry }: { entry: Entry }) {
  const { display, lookEditor } = useViewer();
  const channel = display.channelOf(entry);
  return (
    <button
      type="button"
      class="quiet"
      aria-label={`Auto range of ${display.nameOf(entry)}`}
      title="Fit the range to the bulk of the values"
      onClick={() =>
        channel &&
        lookEditor.setWindow(
          entry,
          quantiles(
            channel.histogram,
            domainOf(channel),
            ...AUTO_SHARES[display.hasOneLook(entry) ? "channel" : "scan"],
          ),
        )
      }
    >
      Auto
    </button>
  );
}

export function WindowField({ entry, label, onSlices }: { entry: Entry; label: string; onSlices: boolean }) {
  const { display, lookEditor } = useViewer();
  const channel = display.channelOf(entry);
  return (
    <IntervalField
      {...{ label, channel }}
      domain={domainOf(channel)}
      value={display.windowOf(entry, onSlices)}
      onChange={(window) =>
        onSlices ? lookEditor.setWindow(entry, window) : lookEditor.setWindowIn3d(entry, window)
      }
    />
  );
}

export function WindowPresets({ entry }: { entry: Entry }) {
  const { display, lookEditor, library } = useViewer();
  const water = display.factsOf(entry)?.water ?? null;
  if (water === null) return null;
  const windows = library.looks.value.presets.flatMap(({ name, view }) => {
    const window = name.startsWith(WINDOW_PREFIX) && view.layers?.[0]?.window;
    return window ? [[shifted({ window }, water).window, titleOf(name)] as const] : [];
  });
  const current = windows.find(([window]) => equal(window, display.windowOf(entry, true)))?.[0] ?? null;
  return (
    <Select
      label="Window"
      value={current}
      options={[[null, "Custom"], ...windows]}
      onChange={(window) => window && lookEditor.setWindow(entry, window)}
    />
  );
}

export function ColorMapField({ entry, onSlices }: { entry: Entry; onSlices: boolean }) {
  const { display, lookEditor, library } = useViewer();
  const own = onSlices ? entry.extras.color : entry.layer.color;
  const choose = (color: ColorMap | undefined) => {
    if (display.hasOneLook(entry)) lookEditor.setColorMap(entry, color);
    else if (onSlices) lookEditor.editExtras(entry, { color });
    else lookEditor.editLayer(entry, { color });
  };
  return (
    <Select
      label="Colour map"
      value={typeof own === "string" ? own : undefined}
      options={[
        [undefined, "None"],
        ...library.looks.value.colorMaps.map(({ name }) => [name, titleOf(name)] as const),
      ]}
      onChange={choose}
    />
  );
}

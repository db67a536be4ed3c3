/** The controls for a layer's look that several panels share. */

import type { Entry } from "../../document/layers";
import { quantiles, shifted } from "../../document/transfer";
import type { Interval } from "../../document/view";
import { equal } from "../../protocol/merge-patch";
import { useViewer } from "../context";
import { Select } from "../controls/fields";
import { domainOf, IntervalField, useAxis } from "../controls/interval";
import { titleOf, WINDOW_PREFIX } from "./presets";

/** The shares of the voxels that "Auto" leaves below the two ends of a window. Most of a channel is background. */
const AUTO_SHARES: Record<"scan" | "channel", Interval> = { scan: [0.05, 0.998], channel: [0.5, 0.9995] };

export function AutoWindow({ entry }: { entry: Entry }) {
  const { display, valueEditor } = useViewer();
  const channel = display.channelOf(entry);
  // The histogram's even bins cannot tell the lower decades apart.
  if (display.scaleOf(entry, true) === "log") return null;
  return (
    <button
      type="button"
      class="quiet"
      aria-label={`Auto range of ${display.nameOf(entry)}`}
      title="Fit the range to the bulk of the values"
      onClick={() =>
        channel &&
        valueEditor.setWindow(
          entry,
          true,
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
  const { display, valueEditor } = useViewer();
  const [channel, scale] = [display.channelOf(entry), display.scaleOf(entry, onSlices)];
  const window = display.windowOf(entry, onSlices);
  const domain = useAxis(channel, scale, window);
  return (
    <IntervalField
      {...{ label, channel, scale, domain }}
      value={window}
      onChange={(changed) => valueEditor.setWindow(entry, onSlices, changed)}
    />
  );
}

export function WindowPresets({ entry }: { entry: Entry }) {
  const { display, valueEditor, library } = useViewer();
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
      onChange={(window) => window && valueEditor.setWindow(entry, true, window)}
    />
  );
}

export function ColorMapField({ entry, onSlices }: { entry: Entry; onSlices: boolean }) {
  const { display, valueEditor, library } = useViewer();
  const shared = display.hasOneLook(entry) ? entry.layer.color : undefined;
  const own = onSlices ? (entry.extras.color ?? shared) : entry.layer.color;
  return (
    <Select
      label="Colour map"
      value={typeof own === "string" ? own : undefined}
      options={[
        [undefined, typeof own === "object" ? "Custom" : "Automatic"],
        ...library.looks.value.colorMaps.map(({ name }) => [name, titleOf(name)] as const),
      ]}
      onChange={(name) => valueEditor.setColorMap(entry, onSlices, name)}
    />
  );
}

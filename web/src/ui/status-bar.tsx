import { useState } from "preact/hooks";
import { formatNumber } from "../math/measure";
import { clamp } from "../math/vector";
import type { Viewer } from "../state/viewer";
import { useViewer } from "./context";
import { Icon } from "./controls/icon";

const TOOL_HINTS = {
  distance: "Pick two points, on a slice or on a surface",
  angle: "Pick three points; the second is the corner",
  crop: "Drag the dots to crop the 3D picture",
  clip: "Drag the dot to move the plane, and the ring to tilt it",
  focus: "Pick the point that should be sharp",
};

function hintFor({ tools, display }: Viewer): string {
  const tool = tools.active.value;
  if (tool !== "navigate") return TOOL_HINTS[tool];
  const touch = matchMedia("(pointer: coarse)").matches;
  if (display.layout.value === "3d")
    return touch
      ? "One finger turns, two pan and zoom"
      : "Drag to turn · Shift-drag to pan · Scroll to zoom · Double-click to centre";
  return touch
    ? "Drag a slice for window and level"
    : "On a slice: scroll to page · Drag for window and level · Click to place the crosshair · Ctrl-scroll to zoom";
}

function Readout() {
  const viewer = useViewer();
  const { display, hover } = viewer;
  const { world, layers = [] } = hover.value?.picked ?? {};
  if (!world || viewer.tools.active.value !== "navigate")
    return <p class="readout hint">{hintFor(viewer)}</p>;
  const decimals = clamp(
    1 - Math.floor(Math.log10(Math.min(...(display.facts.value?.spacing ?? [1])))),
    0,
    20,
  );
  const entries = display.shownEntries.value;
  const values = entries.flatMap((entry, i) => {
    const value = layers[i];
    if (typeof value !== "number") return [];
    const facts = display.factsOf(entry);
    if (!display.isLabelMap(entry))
      return [`${entries.length > 1 ? `${display.nameOf(entry)}:` : "Value"} ${formatNumber(value, 5)}`];
    const named = facts?.labels?.find(
      ({ label, channel }) => label === value && channel === (entry.layer.channel ?? 0),
    );
    return value === 0 ? [] : [`Label ${value} ${named?.name ?? ""}`];
  });
  return (
    <p class="readout">
      <strong>{values.join(" · ")}</strong> at{" "}
      {world.map((coordinate) => coordinate.toFixed(decimals)).join(", ")} {display.unit.value}
    </p>
  );
}

function Reduction() {
  const { display } = useViewer();
  const reduced = display.shownPanes.filter((pane) => pane.level.value > 0);
  if (reduced.length === 0) return null;
  const levels = reduced.map((pane) => `${display.titleOf(pane)}: level ${pane.level.value}`).join(", ");
  return (
    <p
      class="reduction"
      title={`${levels}. With automatic resolution, crop or zoom a slice for finer voxels.`}
    >
      Reduced<span class="if-room"> to level {Math.max(...reduced.map((pane) => pane.level.value))}</span>
    </p>
  );
}

function Statistics() {
  const { session } = useViewer();
  const status = session.status.value;
  const { frames, bytes } = session.traffic.perSecond.value;
  const delay = session.traffic.delayMs.value;
  return (
    <dl class="facts statistics" aria-label="Connection">
      <dt>State</dt>
      <dd>{status.kind === "connected" ? "Connected" : "Not connected"}</dd>
      <dt>Renderer</dt>
      <dd>{status.kind === "connected" ? status.hello.device : "–"}</dd>
      <dt>Frame rate</dt>
      <dd>{frames} frames/s</dd>
      <dt>Delay</dt>
      <dd>{delay === null ? "–" : `${Math.round(delay)} ms`}</dd>
      <dt>Bandwidth</dt>
      <dd>{((8 * bytes) / 1e6).toFixed(2)} Mbit/s</dd>
    </dl>
  );
}

export function StatusBar() {
  const viewer = useViewer();
  const { display, onCpu } = viewer;
  const [open, setOpen] = useState(false);
  const connected = viewer.connected.value;
  const refining = display.shownPanes.some((pane) => !pane.settled.value && pane.problem.value === null);
  return (
    <footer class="status-bar">
      <Readout />
      <Reduction />
      <button
        type="button"
        class={!connected ? "offline" : refining ? "refining" : ""}
        aria-expanded={open}
        title="Frame rate, delay and bandwidth"
        onClick={() => setOpen(!open)}
      >
        {!connected ? (
          "Not connected"
        ) : onCpu.value ? (
          <span>
            <span class="if-room">Rendering on the </span>CPU
          </span>
        ) : (
          "Connected"
        )}
        <Icon name="signal" />
      </button>
      {open && <Statistics />}
    </footer>
  );
}

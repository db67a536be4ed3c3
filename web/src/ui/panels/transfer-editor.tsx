import { useRef, useState } from "preact/hooks";
import type { Entry } from "../../document/layers";
import {
  colorAt,
  pointAt,
  shifted,
  spread,
  toHex,
  withoutPoint,
  withPoint,
  withPointMoved,
  type Point,
  type Transfer,
} from "../../document/transfer";
import type { Interval } from "../../document/view";
import { formatNumber } from "../../math/measure";
import { clamp, rounded } from "../../math/vector";
import { useViewer } from "../context";
import { IconButton } from "../controls/buttons";
import { NumberField, Select, Swatch } from "../controls/fields";
import { domainOf, Histogram } from "../controls/interval";
import { titleOf } from "./presets";

type Curve = "opacity" | "color";

const GRADIENT_STOPS = 96;
const ARROW_STEP = 0.01;

/** Edits opacity points over the histogram, and colour points on the track below it. */
export function TransferEditor({ entry, transfer }: { entry: Entry; transfer: Transfer }) {
  const { lookEditor, display, library } = useViewer();
  const plot = useRef<HTMLDivElement>(null);
  const [choice, setChoice] = useState<{ curve: Curve; index: number }>({ curve: "opacity", index: 0 });
  const [zoomed, setZoomed] = useState<Interval | null>(null);
  const dragged = useRef<((event: PointerEvent) => void) | null>(null);

  const channel = display.channelOf(entry);
  const domain = zoomed ?? domainOf(channel);
  const [low, high] = domain;
  const share = (value: number) => clamp((value - low) / (high - low), 0, 1);
  const set = (changed: Transfer, series = "") => lookEditor.setTransfer(entry, changed, series);
  // Each change replaces the entry, so a drag must look up the current one and not keep the one that it began
  // with.
  const setWhileDragging = (changed: Transfer) =>
    lookEditor.selected.value && lookEditor.setTransfer(lookEditor.selected.value, changed);
  const moved = (curve: Curve, index: number, point: Point): Transfer => ({
    ...transfer,
    [curve]: withPointMoved<Point>(transfer[curve], index, point),
  });

  const locate = ({ clientX, clientY }: MouseEvent) => {
    const box = plot.current?.getBoundingClientRect() ?? new DOMRect();
    const grain = 10 ** (Math.floor(Math.log10(high - low)) - 3);
    const value = low + ((clientX - box.left) / box.width) * (high - low);
    return {
      value: rounded(Math.round(value / grain) * grain),
      opacity: Math.round((100 * (box.bottom - clientY)) / box.height) / 100,
    };
  };
  const beginDrag = (event: PointerEvent, follow: (by: number, opacity: number) => Transfer) => {
    event.stopPropagation();
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    const start = locate(event);
    dragged.current = (next) =>
      setWhileDragging(follow(locate(next).value - start.value, locate(next).opacity - start.opacity));
  };
  const add = (curve: Curve, point: Point) => {
    const [points, index] = withPoint<Point>(transfer[curve], point);
    set({ ...transfer, [curve]: points });
    setChoice({ curve, index });
  };
  const remove = (curve: Curve, index: number) =>
    set({ ...transfer, [curve]: withoutPoint<Point>(transfer[curve], index) });
  const nudged = (curve: Curve, index: number, point: Point, by: number, opacity: number) =>
    moved(
      curve,
      index,
      point.length === 2
        ? [point[0] + by, point[1] + opacity]
        : [point[0] + by, point[1], point[2], point[3]],
    );

  const handle = (curve: Curve, point: Point, index: number) => (
    <button
      key={index}
      type="button"
      class="point"
      aria-label={`${curve === "color" ? "Colour" : "Opacity"} point ${index + 1}`}
      aria-pressed={choice.curve === curve && choice.index === index}
      style={{
        left: `${100 * share(point[0])}%`,
        top: curve === "color" ? "50%" : `${100 * (1 - point[1])}%`,
        color: toHex(curve === "color" ? point.slice(1) : [1, 1, 1]),
      }}
      onFocus={() => setChoice({ curve, index })}
      onDblClick={(event) => {
        event.stopPropagation();
        remove(curve, index);
      }}
      onPointerDown={(event) => {
        setChoice({ curve, index });
        beginDrag(event, (by, opacity) =>
          nudged(curve, index, point, by + clamp(point[0], low, high) - point[0], opacity),
        );
      }}
      onKeyDown={(event) => {
        const sign = (less: string, more: string) =>
          ARROW_STEP * (Number(event.key === more) - Number(event.key === less));
        if (event.key === "Delete" || event.key === "Backspace") remove(curve, index);
        else if (event.key.startsWith("Arrow"))
          set(
            nudged(
              curve,
              index,
              point,
              sign("ArrowLeft", "ArrowRight") * (high - low),
              sign("ArrowDown", "ArrowUp"),
            ),
            "nudge",
          );
        else return;
        event.preventDefault();
      }}
    />
  );

  const outline = [
    pointAt(transfer.opacity, low),
    ...transfer.opacity.filter(([value]) => value > low && value < high),
    pointAt(transfer.opacity, high),
  ].map(([value, opacity]) => [100 * share(value), 100 * (1 - opacity)] as const);
  const stops = Array.from({ length: GRADIENT_STOPS }, (_, i) =>
    toHex(colorAt(transfer.color, low + (i * (high - low)) / (GRADIENT_STOPS - 1))),
  );
  const background = `linear-gradient(to right, ${stops.join()})`;
  const { curve } = choice;
  const points: readonly Point[] = transfer[curve];
  const index = Math.min(choice.index, points.length - 1);
  const point = points[index] ?? [low, 0];
  const values = transfer.opacity.map(([value]) => value);
  const [first, last] = [Math.min(...values), Math.max(...values)];
  const ramp: Interval = last > first ? [first, last] : transfer.window;
  const margin = (ramp[1] - ramp[0]) / 2;

  return (
    <div
      class="transfer"
      onPointerMove={(event) => dragged.current?.(event)}
      onLostPointerCapture={() => (dragged.current = null)}
    >
      <div
        class="plot"
        ref={plot}
        title="Drag to shift the whole ramp. Double-click to add or delete a point."
        onPointerDown={(event) => beginDrag(event, (by) => (by === 0 ? transfer : shifted(transfer, by)))}
        onDblClick={(event) => add("opacity", [locate(event).value, locate(event).opacity])}
      >
        <Histogram channel={channel} domain={domain} />
        <div
          class="fill"
          style={{
            background,
            clipPath: `polygon(0 100%, ${outline.map(([x, y]) => `${x}% ${y}%`).join()}, 100% 100%)`,
          }}
        />
        <svg class="curve" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <polyline points={outline.join(" ")} />
        </svg>
        {transfer.opacity.map((opacity, i) => handle("opacity", opacity, i))}
      </div>
      <div
        class="color-track"
        style={{ background }}
        title="Double-click to add or delete a colour"
        onDblClick={(event) => add("color", pointAt(transfer.color, locate(event).value))}
      >
        {transfer.color.map((color, i) => handle("color", color, i))}
      </div>
      <div class="row hint">
        <span>{formatNumber(low)}</span>
        <button
          type="button"
          class="quiet"
          onClick={() => setZoomed(zoomed ? null : [ramp[0] - margin, ramp[1] + margin])}
        >
          {zoomed ? "Show all values" : "Zoom to the ramp"}
        </button>
        <span>{formatNumber(high)}</span>
      </div>
      <div class="row">
        <span class="hint">Value</span>
        <NumberField
          label="Point value"
          value={point[0]}
          onChange={(value) => set(nudged(curve, index, point, value - point[0], 0))}
        />
        <span class="hint">{point.length === 2 ? "Opacity" : "Colour"}</span>
        {point.length === 2 ? (
          <NumberField
            label="Point opacity"
            value={point[1]}
            onChange={(opacity) => set(moved(curve, index, [point[0], opacity]))}
          />
        ) : (
          <Swatch
            label="Point colour"
            color={point.slice(1)}
            onChange={(color) => set(moved(curve, index, [point[0], ...color]), "colour")}
          />
        )}
        <IconButton
          icon="plus"
          label="Add a point"
          onClick={() =>
            add(curve, pointAt(points, (point[0] + (points[index + 1]?.[0] ?? Math.max(high, point[0]))) / 2))
          }
        />
        <IconButton
          icon="trash"
          label="Delete the point"
          disabled={points.length === 1}
          onClick={() => remove(curve, index)}
        />
      </div>
      <Select
        label="Colours"
        value={null}
        options={[
          [null, "Use a map…"],
          ...library.looks.value.colorMaps.map((map) => [map, titleOf(map.name)] as const),
        ]}
        onChange={(map) => map && set({ ...transfer, color: spread(map.color, ramp) })}
      />
    </div>
  );
}

import { useEffect, useState } from "preact/hooks";
import { OUTLINE_WIDTH, type Entry } from "../../document/layers";
import type { LabelStyle, Layer } from "../../document/view";
import type { Facts } from "../../protocol/replies";
import { useViewer } from "../context";
import { Check, matches, Search, Slider, Swatch } from "../controls/fields";

const MOST_ROWS = 256;

/**
 * Lists the labels that the file names. If it names none, lists the whole numbers in the histogram's occupied
 * bins.
 */
function labelsIn(facts: Facts, channel: number): { id: string; name: string }[] {
  const named = facts.labels?.filter((segment) => segment.channel === channel && segment.label !== 0) ?? [];
  if (named.length > 0)
    return named.map(({ label, name }) => ({ id: String(label), name: name || `Label ${label}` }));
  const { range, histogram = [] } = facts.channelInfo[channel] ?? {};
  const [low, high] = range ?? [0, 0];
  const binOf = (id: number) =>
    Math.min(Math.floor(((id - low) * histogram.length) / (high - low || 1)), histogram.length - 1);
  return Array.from({ length: Math.min(Math.floor(high - low) + 1, 65536) }, (_, i) => Math.ceil(low) + i)
    .filter((id) => id !== 0 && histogram[binOf(id)])
    .map((id) => ({ id: String(id), name: `Label ${id}` }));
}

/** Returns the labels of a label map that are switched on, or undefined if all are. */
export function shownLabels(
  { layer: { labels = {}, channel = 0 } }: Entry,
  facts: Facts,
): number[] | undefined {
  const ids = new Set([...labelsIn(facts, channel).map(({ id }) => id), ...Object.keys(labels)]);
  ids.delete("default");
  const shown = [...ids].filter((id) => isShown(labels, id));
  return shown.length < ids.size ? shown.map(Number) : undefined;
}

function isShown(labels: NonNullable<Layer["labels"]>, id: string): boolean {
  return (labels[id]?.opacity ?? labels.default?.opacity ?? 1) > 0;
}

export function LabelShape({ entry }: { entry: Entry }) {
  const { lookEditor } = useViewer();
  const { outline = 0, interpolation } = entry.layer;
  return (
    <div class="pairs">
      <Check
        label="Outlines on slices"
        checked={outline > 0}
        onChange={(on) => lookEditor.editLayer(entry, { outline: on ? OUTLINE_WIDTH : undefined })}
      />
      <Check
        label="Smooth surfaces"
        checked={interpolation !== "nearest"}
        onChange={(on) => lookEditor.editLayer(entry, { interpolation: on ? undefined : "nearest" })}
      />
    </div>
  );
}

export function Labels({ entry, facts }: { entry: Entry; facts: Facts }) {
  const { lookEditor, session, display, connected } = useViewer();
  const [search, setSearch] = useState("");
  const [usual, setUsual] = useState<Layer["labels"]>({});
  const { volume, channel = 0, labels = {} } = entry.layer;
  const all = labelsIn(facts, channel);
  const found = all.filter(({ id, name }) => matches(`${id} ${name}`, search));
  // An id too large to be listed can still be typed.
  const rows =
    found.length === 0 && /^[1-9]\d{0,17}$/.test(search)
      ? [{ id: search, name: `Label ${search}` }]
      : found.slice(0, MOST_ROWS);

  // Only the server knows the palette. It reports the colours of the labels that a view lists, so this asks
  // about such a view.
  useEffect(() => {
    const listed = Object.fromEntries(rows.map(({ id }) => [id, {}]));
    void session
      .complete({
        volume: volume ?? display.volume.value,
        mode: "slice",
        layers: [{ channel, labels: listed }],
      })
      .then((view) => view && setUsual((known) => ({ ...known, ...view.layers?.[0]?.labels })));
  }, [volume, channel, search, connected.value]);

  // Every label that shows has the same opacity in 3D.
  const styles = Object.entries<LabelStyle>({ ...labels, default: { opacity: 1, ...labels.default } });
  const opacity = Math.max(...styles.map(([, style]) => style.opacity ?? 0)) || 1;
  const setOpacity = (alpha: number) => {
    const faded = styles.map(([id, style]) => [id, { ...style, opacity: style.opacity && alpha }] as const);
    lookEditor.editLayer(entry, { labels: Object.fromEntries(faded) });
  };
  const restyle = (id: string, style: LabelStyle, series = "") =>
    lookEditor.editLayer(entry, { labels: { ...labels, [id]: { ...labels[id], ...style } } }, series);
  const showAll = (alpha: number) => {
    const colored = Object.entries(labels).flatMap(([id, style]) =>
      style?.color ? [[id, { color: style.color }] as const] : [],
    );
    lookEditor.editLayer(entry, {
      labels: { ...Object.fromEntries(colored), default: { color: labels.default?.color, opacity: alpha } },
    });
  };

  return (
    <>
      <Slider label="In 3D" min={0.01} max={1} step={0.01} value={opacity} onChange={setOpacity} />
      <div class="row">
        <Search label={`Search ${all.length} labels`} value={search} onChange={setSearch} />
        <button type="button" class="quiet" aria-label="Show all labels" onClick={() => showAll(opacity)}>
          All
        </button>
        <button type="button" class="quiet" aria-label="Show none of the labels" onClick={() => showAll(0)}>
          None
        </button>
      </div>
      <ul class="labels">
        {rows.map(({ id, name }) => (
          <li key={id} class="row">
            <Check
              label={name}
              checked={isShown(labels, id)}
              onChange={(on) => restyle(id, { opacity: on ? opacity : 0 })}
            />
            <Swatch
              label={`Colour of ${name}`}
              color={labels[id]?.color ?? labels.default?.color ?? usual?.[id]?.color ?? [0.3, 0.3, 0.3]}
              onChange={(color) => restyle(id, { color }, "label")}
            />
          </li>
        ))}
        {found.length > rows.length && (
          <li class="hint">Search to find the other {found.length - rows.length}.</li>
        )}
      </ul>
    </>
  );
}

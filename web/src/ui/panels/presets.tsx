import { useState } from "preact/hooks";
import type { Facts, Preset } from "../../protocol/replies";
import { useViewer } from "../context";
import { Section } from "../controls/buttons";
import { Thumbnail } from "../controls/thumbnail";

export const WINDOW_PREFIX = "window-";

export function titleOf(name: string): string {
  const words = name
    .replace(/^(ct|window)-/, "")
    .replace(/\b(ct|mr)\b/, (initials) => initials.toUpperCase())
    .replaceAll("-", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A preset with a window of its own is in Hounsfield units, and the others fit any values. */
function suits({ view }: Preset, facts: Facts): boolean {
  const [layer] = view.layers ?? [];
  if (facts.water !== null) return layer?.window !== undefined;
  return !layer?.window && (facts.channels === 1 || !layer?.color);
}

export function Presets({ volume, facts }: { volume: string; facts: Facts }) {
  const { library, display, store, lookEditor, thumbnails } = useViewer();
  const [all, setAll] = useState(false);
  const chosen = display.entries.value[0]?.layer.preset;
  const presets = library.looks.value.presets.filter(
    (preset) =>
      !preset.name.startsWith(WINDOW_PREFIX) && (all || preset.name === chosen || suits(preset, facts)),
  );
  const toggle = (
    <button type="button" class="quiet" onClick={() => setAll(!all)}>
      {all ? "Show fewer" : "Show all"}
    </button>
  );
  return (
    <Section title="Presets" action={toggle}>
      <div class="presets">
        {[null, ...presets].map((preset) => (
          <button
            key={preset?.name}
            type="button"
            title={preset?.description ?? "Found from the volume's values"}
            aria-pressed={preset?.name === chosen}
            onClick={() => store.edit(lookEditor.presetPatch(preset))}
          >
            <Thumbnail thumbnails={thumbnails} volume={volume} view={{ preset: preset?.name }} wanted />
            {preset ? titleOf(preset.name) : "Automatic"}
          </button>
        ))}
      </div>
      {Boolean(facts.water) && (
        <p class="hint">This CT stores water as {facts.water}, and the presets allow for that.</p>
      )}
    </Section>
  );
}

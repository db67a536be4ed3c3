import { useState } from "preact/hooks";
import type { ListEntry } from "../../protocol/replies";
import { useViewer } from "../context";
import { IconButton, Section, Segments } from "../controls/buttons";
import { matches, Search } from "../controls/fields";

type Kind = "volume" | "labels" | "mesh";

const MOST_CHOICES = 50;

export function LayerChooser({ onDone }: { onDone: () => void }) {
  const { library, display, store, lookEditor, navigation } = useViewer();
  const [kind, setKind] = useState<Kind>("volume");
  const [search, setSearch] = useState("");
  const offered = library.listing.value?.[kind === "mesh" ? "meshes" : "volumes"] ?? [];
  const found = offered.filter(
    ({ id, name }) => id !== display.volume.value && matches(`${id} ${name}`, search),
  );
  const add = ({ id }: ListEntry) => {
    onDone();
    store.beginGesture();
    if (kind === "mesh") store.edit({ meshes: [...(store.view.value.meshes ?? []), { mesh: id }] });
    else lookEditor.add({ volume: id, ...(kind === "labels" && { labels: {} }) });
    // Only slices show how well labels fit the scan, so they come onto the page.
    if (kind === "labels" && display.layout.value === "3d") navigation.setLayout("four");
    store.endGesture();
  };
  return (
    <Section title="Add a layer" action={<IconButton icon="close" label="Cancel" onClick={onDone} />}>
      <Segments<Kind>
        label="Kind"
        options={[
          ["volume", "Volume"],
          ["labels", "Label map"],
          ["mesh", "Mesh"],
        ]}
        value={kind}
        onChange={setKind}
      />
      <Search label="Search the library" value={search} onChange={setSearch} />
      <ul class="tree">
        {found.slice(0, MOST_CHOICES).map((entry) => (
          <li key={entry.id} class="volume">
            <button type="button" onClick={() => add(entry)}>
              <span class="names">
                <span>{entry.name}</span>
                {entry.id !== entry.name && <small>{entry.id}</small>}
              </span>
            </button>
          </li>
        ))}
      </ul>
      {found.length > MOST_CHOICES && (
        <p class="hint">Search to find the other {found.length - MOST_CHOICES}.</p>
      )}
      {found.length === 0 && (
        <p class="hint">
          {kind === "mesh" && !search ? "The server has no STL, PLY or OBJ files." : "Nothing matches that."}
        </p>
      )}
    </Section>
  );
}

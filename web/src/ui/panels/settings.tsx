import { rangeOf, SETTINGS } from "../../document/settings";
import { useViewer } from "../context";
import { Slider } from "../controls/fields";

const SLIDER_RANGES = {
  density: [0, 4],
  brightness: [0, 4],
  transferOffset: [-1, 1],
  transferScale: [0, 4],
} as const;

/** Returns the view that the user chose, with the server's defaults for all other fields. */
export function useFilledView() {
  const { store, display } = useViewer();
  const [own, filled] = [store.view.value, display.main.complete.value];
  return { ...filled, ...own, mode: own.mode ?? "composite", light: { ...filled?.light, ...own.light } };
}

export function Settings({ from, to }: { from: number; to: number }) {
  const { lookEditor, store } = useViewer();
  return SETTINGS.slice(from, to).map((setting) => {
    const [min, max] = SLIDER_RANGES[setting.field];
    return (
      <Slider
        key={setting.field}
        label={setting.label}
        {...{ min, max }}
        limits={rangeOf(setting)}
        value={lookEditor.valueOf(setting)}
        onChange={(value) => store.edit({ [setting.field]: value })}
      />
    );
  });
}

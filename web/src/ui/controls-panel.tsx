import { useComputed } from "@preact/signals";
import { FILTERING_KEY, RESET_KEY } from "../input/keys";
import { filteringOf, formatSetting, settingOf, SETTINGS, type Setting } from "../state/look";
import type { Viewer } from "../state/viewer";

interface KeyButtonProps {
  label: string;
  shortcut: string;
  /** Shown in place of the shortcut on a touch screen. */
  symbol: string;
  onClick: () => void;
}

function KeyButton({ label, shortcut, symbol, onClick }: KeyButtonProps) {
  return (
    <button type="button" class="key" aria-label={label} title={label} onClick={onClick}>
      <kbd class="with-mouse">{shortcut}</kbd>
      <span class="with-touch">{symbol}</span>
    </button>
  );
}

function SettingRow({ viewer, setting }: { viewer: Viewer; setting: Setting }) {
  const value = useComputed(() => {
    const complete = viewer.pane.complete.value;
    return complete ? formatSetting(settingOf(complete, setting)) : "";
  });
  const name = setting.label.toLowerCase();
  return (
    <div class="row">
      <dt>{setting.label}</dt>
      <dd>
        <span class="value">{value}</span>
        <KeyButton
          label={`Lower ${name}`}
          shortcut={setting.lowerKey}
          symbol="−"
          onClick={() => viewer.stepSetting(setting, -1)}
        />
        <KeyButton
          label={`Raise ${name}`}
          shortcut={setting.raiseKey}
          symbol="+"
          onClick={() => viewer.stepSetting(setting, 1)}
        />
      </dd>
    </div>
  );
}

function FilteringRow({ viewer }: { viewer: Viewer }) {
  const value = useComputed(() => {
    const complete = viewer.pane.complete.value;
    return complete ? filteringOf(complete) : "";
  });
  return (
    <div class="row">
      <dt>Filtering</dt>
      <dd>
        <span class="value">{value}</span>
        <KeyButton
          label="Switch filtering"
          shortcut={FILTERING_KEY}
          symbol="Switch"
          onClick={() => viewer.toggleFiltering()}
        />
      </dd>
    </div>
  );
}

const MOUSE_HINTS = [
  ["Rotate", "Left drag"],
  ["Pan", "Middle or Shift drag"],
  ["Zoom", "Right drag or wheel"],
  ["Reset", RESET_KEY],
] as const;

export function ControlsPanel({ viewer }: { viewer: Viewer }) {
  return (
    <section class="panel" aria-label="Controls">
      <dl>
        {SETTINGS.map((setting) => (
          <SettingRow key={setting.field} viewer={viewer} setting={setting} />
        ))}
        <FilteringRow viewer={viewer} />
      </dl>
      <dl class="hints with-mouse">
        {MOUSE_HINTS.map(([action, how]) => (
          <div key={action} class="row">
            <dt>{action}</dt>
            <dd>{how}</dd>
          </div>
        ))}
      </dl>
      <p class="hints with-touch">Drag with one finger to rotate.</p>
    </section>
  );
}

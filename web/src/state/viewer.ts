import { signal } from "@preact/signals";
import type { JsonObject } from "../protocol/json";
import { readAddress, withoutFragmentField, withVolume } from "./address";
import { filteringOf, filteringPatch, formatSetting, steppedSetting, withPreset, type Setting } from "./look";
import { Pane } from "./pane";
import { Session } from "./session";

export interface Change {
  readonly label: string;
  readonly value: string;
}

const CHANGE_SHOWN_MS = 2000;

/** The application's state, and everything that a control or a key can do to it. */
export class Viewer {
  readonly pane = new Pane("main");
  readonly session = new Session([this.pane]);
  readonly showControls = signal(true);
  /** The value that has just changed, for a moment. */
  readonly lastChange = signal<Change | null>(null);

  /** What `reset` returns to. */
  private home: JsonObject = {};
  private changeTimer: ReturnType<typeof setTimeout> | undefined;

  openAddress(): void {
    const url = new URL(location.href);
    const address = readAddress(url);
    if (address.token !== null) this.session.setToken(address.token);
    history.replaceState(null, "", withoutFragmentField(url, "token"));

    this.showControls.value = address.showControls;
    this.session.notice.value = address.viewUnreadable
      ? "The view in this link is not a JSON object, so this is the default view."
      : null;
    this.open(address.volume, address.view);
  }

  signIn(token: string): void {
    this.session.setToken(token);
    this.session.open(this.session.volume.value);
  }

  /** Only the preset carries over: a camera or a window means nothing in another volume. */
  chooseVolume(id: string): void {
    history.replaceState(null, "", withVolume(new URL(location.href), id));
    const { preset } = this.pane.view.value;
    this.open(id, preset === undefined ? {} : { preset });
  }

  choosePreset(name: string): void {
    const preset = this.session.presets.value.find((entry) => entry.name === name) ?? null;
    this.home = withPreset(this.home, preset);
    this.pane.replace(withPreset(this.pane.view.value, preset));
  }

  reset(): void {
    this.pane.replace(this.home);
  }

  /** The way out of a view that the server refuses. */
  showDefaultView(): void {
    history.replaceState(null, "", withoutFragmentField(new URL(location.href), "view"));
    this.home = {};
    this.reset();
  }

  stepSetting(setting: Setting, steps: number): void {
    this.pane.edit((complete) => {
      const value = steppedSetting(complete, setting, steps);
      this.announce({ label: setting.label, value: formatSetting(value) });
      return { [setting.field]: value };
    });
  }

  toggleFiltering(): void {
    this.pane.edit((complete) => {
      const value = filteringOf(complete) === "nearest" ? "linear" : "nearest";
      this.announce({ label: "Filtering", value });
      return filteringPatch(this.pane.view.value, complete, value);
    });
  }

  private open(volume: string | null, view: JsonObject): void {
    this.home = view;
    this.session.open(volume);
    this.pane.open(view);
  }

  private announce(change: Change): void {
    this.lastChange.value = change;
    clearTimeout(this.changeTimer);
    this.changeTimer = setTimeout(() => (this.lastChange.value = null), CHANGE_SHOWN_MS);
  }
}

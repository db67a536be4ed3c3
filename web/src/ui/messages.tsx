/** What the viewer says over the picture. It shows with `ui=none` too: a blank page explains nothing. */

import { useComputed } from "@preact/signals";
import type { Viewer } from "../state/viewer";

function Waiting({ text, fraction }: { text: string; fraction: number | null }) {
  return (
    <div class="waiting" role="status">
      <p>{fraction === null ? text : `${text} ${Math.floor(100 * fraction)}%`}</p>
      <progress aria-label={text} {...(fraction !== null && { value: fraction })} />
    </div>
  );
}

function Problem({ viewer, message }: { viewer: Viewer; message: string }) {
  const customised = useComputed(() => Object.keys(viewer.pane.view.value).length > 0);
  return (
    <div class="card" role="alert">
      <h2>This cannot be shown</h2>
      <p>{message}</p>
      <button type="button" class="action" onClick={() => viewer.showDefaultView()}>
        {customised.value ? "Use the default view" : "Try again"}
      </button>
    </div>
  );
}

function MainMessage({ viewer }: { viewer: Viewer }) {
  const { pane, session } = viewer;
  const status = session.status.value;
  if (status.kind === "retrying" || status.kind === "stopped") {
    return (
      <div class="card" role="alert">
        <h2>{status.kind === "retrying" ? "Reconnecting…" : "Disconnected"}</h2>
        <p>{status.reason}</p>
      </div>
    );
  }
  if (status.kind === "connecting") return <Waiting text="Connecting…" fraction={null} />;
  if (pane.problem.value !== null) return <Problem viewer={viewer} message={pane.problem.value} />;
  if (pane.progress.value !== null || !pane.hasPicture.value) {
    return <Waiting text="Loading…" fraction={pane.progress.value} />;
  }
  return null;
}

export function Messages({ viewer }: { viewer: Viewer }) {
  const { notice } = viewer.session;
  return (
    <div class="centre">
      <MainMessage viewer={viewer} />
      {notice.value !== null && (
        <div class="card" role="alert">
          <p>{notice.value}</p>
          <button type="button" class="action" onClick={() => (notice.value = null)}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}

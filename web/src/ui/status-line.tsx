import type { Session } from "../state/session";
import type { Viewer } from "../state/viewer";

export function StatusLine({ session }: { session: Session }) {
  const status = session.status.value;
  if (status.kind !== "connected") return null;
  return (
    <footer class="status-line">
      {status.hello.backend === "cpu" ? (
        <span class="caution" title="The server is not using a GPU, so pictures come more slowly.">
          Rendering on the CPU
        </span>
      ) : (
        <span>{status.hello.device}</span>
      )}
      <span class="frame-rate">{session.frameRate.perSecond} frames/s</span>
    </footer>
  );
}

export function LastChange({ viewer }: { viewer: Viewer }) {
  const change = viewer.lastChange.value;
  // The live region stays in the page, or screen readers would miss its first text.
  return (
    <div class="last-change" aria-live="polite">
      {change && (
        <p>
          {change.label} <strong>{change.value}</strong>
        </p>
      )}
    </div>
  );
}

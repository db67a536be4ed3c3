import { useSignal } from "@preact/signals";
import type { Viewer } from "../state/viewer";
import { ControlsPanel } from "./controls-panel";
import { Messages } from "./messages";
import { Picture } from "./picture";
import { LastChange, StatusLine } from "./status-line";
import { TokenPrompt } from "./token-prompt";
import { Toolbar } from "./toolbar";

/** Where the panel fits beside the volume instead of over it. */
const ROOM_FOR_PANEL = "(min-width: 1100px) and (min-height: 520px)";

export function App({ viewer }: { viewer: Viewer }) {
  const panelOpen = useSignal(matchMedia(ROOM_FOR_PANEL).matches);
  const status = viewer.session.status.value;
  return (
    <main>
      <Picture pane={viewer.pane} />
      {status.kind === "needs-token" ? (
        <TokenPrompt refused={status.refused} onToken={(token) => viewer.signIn(token)} />
      ) : (
        <Messages viewer={viewer} />
      )}
      {viewer.showControls.value && status.kind !== "needs-token" && (
        <>
          <Toolbar viewer={viewer} panelOpen={panelOpen} />
          {panelOpen.value && <ControlsPanel viewer={viewer} />}
          <LastChange viewer={viewer} />
          <StatusLine session={viewer.session} />
        </>
      )}
    </main>
  );
}

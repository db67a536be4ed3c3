import { useComputed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { listenForPointer } from "../input/pointer";
import { watchDeviceSize } from "../picture/size";
import { Surface } from "../picture/surface";
import type { Pane } from "../state/pane";

export function Picture({ pane }: { pane: Pane }) {
  const canvasRef = useRef<HTMLCanvasElement>(null);
  const busy = useComputed(() => !pane.settled.value);

  useLayoutEffect(() => {
    const canvas = canvasRef.current;
    if (!canvas) return undefined;
    const lifetime = new AbortController();
    pane.surface = new Surface(canvas);
    watchDeviceSize(canvas, (size) => pane.resize(size), lifetime.signal);
    listenForPointer(canvas, pane, lifetime.signal);
    return () => {
      lifetime.abort();
      pane.surface = null;
    };
  }, [pane]);

  return (
    <canvas ref={canvasRef} class="picture" role="img" aria-label="The rendered volume" aria-busy={busy} />
  );
}

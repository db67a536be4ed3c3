import { draft, measurements, orientationLetters, scaleBar } from "../overlay/annotations";
import { guides } from "../overlay/guides";
import { handlesOf } from "../overlay/handles";
import { DASHES, HALO, LINE_WIDTH, TEXT_SIZE, type Shape } from "../overlay/shapes";
import type { Pane } from "../state/pane";
import { useViewer } from "./context";

const SCROLLER_WIDTH = 12;

function Drawn({ shape }: { shape: Shape }) {
  if (shape.kind === "line") {
    const { points, color, width = LINE_WIDTH, dashed } = shape;
    return (
      <polyline
        points={points.join(" ")}
        fill="none"
        stroke={color}
        stroke-width={width}
        stroke-dasharray={dashed ? DASHES.join(" ") : undefined}
      />
    );
  }
  const [x, y] = shape.at;
  if (shape.kind === "dot") return <circle cx={x} cy={y} r={shape.radius} fill={shape.color} />;
  return (
    <text x={x} y={y} fill={shape.color} text-anchor={shape.align} data-role={shape.role}>
      {shape.text}
    </text>
  );
}

/** The overlay uses the camera of the frame on the canvas, so that it never runs ahead of the picture. */
export function Overlay({ pane }: { pane: Pane }) {
  const viewer = useViewer();
  const { display, showControls } = viewer;
  const lens = pane.lens.value;
  if (!lens || !display.facts.value) return null;
  const annotated = showControls.value || pane.plane !== null;
  const lettered = annotated && (pane.plane !== null || pane.shownView.value.mode === "slice");
  const shapes = [
    ...guides(viewer, pane, lens),
    ...(lettered
      ? orientationLetters(lens, display.patient.value, showControls.value ? SCROLLER_WIDTH : 0)
      : []),
    ...(annotated ? scaleBar(lens, display.unit.value) : []),
    ...measurements(viewer, pane, lens),
    ...draft(viewer, pane, lens),
  ];
  return (
    <svg class="overlay" font-size={TEXT_SIZE} stroke={HALO}>
      {shapes.map((shape, i) => (
        <Drawn key={i} shape={shape} />
      ))}
      {handlesOf(viewer, pane, lens).map(
        ({ name, at: [x, y], mark }, i) =>
          mark && (
            <circle
              key={`handle${i}`}
              data-handle={name}
              cx={x}
              cy={y}
              r={mark.radius}
              {...(mark.hollow
                ? { stroke: mark.color, "stroke-width": 5, fill: "#000" }
                : { fill: mark.color })}
            />
          ),
      )}
    </svg>
  );
}

import { boundsIn, withFaceAt } from "../../document/cuts";
import type { Plane } from "../../document/view";
import { directionLetters, formatMeasurement } from "../../math/measure";
import { AXES, column, dot, mean, plus, scaled, unit, WORLD_AXES } from "../../math/vector";
import { MOST_CLIP_PLANES, type Tool } from "../../state/tools";
import { useViewer } from "../context";
import { Button, IconButton, Section, Segments } from "../controls/buttons";
import { Slider } from "../controls/fields";
import { Icon } from "../controls/icon";
import { IntervalField } from "../controls/interval";

function ToolButton({ tool, label }: { tool: Exclude<Tool, "focus">; label: string }) {
  const { tools } = useViewer();
  const pressed = tools.active.value === tool;
  return <Button icon={tool} {...{ label, pressed }} onClick={() => tools.toggle(tool)} />;
}

function Measurements() {
  const { tools, display, navigation } = useViewer();
  return (
    <Section title="Measurements">
      <div class="buttons">
        <ToolButton tool="distance" label="Distance" />
        <ToolButton tool="angle" label="Angle" />
      </div>
      {tools.measurements.length === 0 && (
        <p class="hint">Choose one, then pick points on a slice or on a surface in 3D.</p>
      )}
      <ul class="tree">
        {tools.measurements.map(({ points }, i) => (
          <li key={i} class="volume">
            <button
              type="button"
              title="Move the slices here"
              onClick={() => navigation.setCrosshair(mean(points))}
            >
              <Icon name={points.length === 2 ? "distance" : "angle"} />
              {formatMeasurement(points, display.unit.value)}
            </button>
            <IconButton
              icon="trash"
              label={`Delete measurement ${i + 1}`}
              onClick={() => tools.removeMeasurement(i)}
            />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function CropBox() {
  const { tools, display, store } = useViewer();
  const [{ crop }, grid] = [tools, display.grid.value];
  if (!crop || !grid) return null;
  const bounds = boundsIn(grid, crop.matrix);
  return (
    <Section title="Crop">
      <div class="buttons">
        <ToolButton tool="crop" label="Show handles" />
        <Button
          label="Undo the crop"
          disabled={!store.view.value.crop}
          onClick={() => store.edit({ crop: null })}
        />
      </div>
      {AXES.map((axis) => {
        const direction = crop.matrix ? unit(column(crop.matrix, axis)) : WORLD_AXES[axis];
        const name = display.patient.value
          ? [-1, 1].map((sign) => directionLetters(scaled(direction, sign), true).charAt(0)).join("–")
          : "XYZ".charAt(axis);
        return (
          <div key={axis} class="row">
            <span class="axis">{name}</span>
            <IntervalField
              label={`Crop ${name}`}
              domain={[bounds.min[axis], bounds.max[axis]]}
              value={[crop.min[axis], crop.max[axis]]}
              onChange={([min, max]) =>
                store.edit({
                  crop: withFaceAt(withFaceAt(crop, grid, axis, "min", min), grid, axis, "max", max),
                })
              }
            />
          </div>
        );
      })}
    </Section>
  );
}

function ClipPlane({ plane: { point, normal: given }, index }: { plane: Plane; index: number }) {
  const { tools, display } = useViewer();
  const grid = display.grid.value;
  if (!grid) return null;
  const normal = unit(given);
  const [min, max] = grid.span(normal);
  const depth = dot(point, normal);
  return (
    <div class="stack" role="group" aria-label={`Plane ${index + 1}`}>
      <div class="row">
        <Segments
          label="Direction"
          options={display.slices.map(
            (pane, i) => [grid.axes[2 - i] ?? normal, display.titleOf(pane)] as const,
          )}
          value={grid.axes.find((axis) => Math.abs(dot(axis, normal)) > 0.9999)}
          onChange={(axis) => tools.setPlane(index, { point, normal: scaled(axis, -1) })}
        />
        <IconButton
          icon="flip"
          label="Keep the other side"
          onClick={() => tools.setPlane(index, { point, normal: scaled(normal, -1) })}
        />
        <IconButton icon="trash" label="Remove the plane" onClick={() => tools.removePlane(index)} />
      </div>
      <Slider
        label="Depth"
        min={0}
        max={max - min}
        value={depth - min}
        onChange={(to) => tools.setPlane(index, { normal, point: plus(point, normal, to + min - depth) })}
      />
    </div>
  );
}

export function ToolsPanel() {
  const { tools } = useViewer();
  const add = () => {
    if (tools.planes.length > 0) tools.addPlane();
    tools.choose("clip");
  };
  return (
    <>
      <Measurements />
      <CropBox />
      <Section title="Clip planes">
        <div class="buttons">
          {tools.planes.length > 0 && <ToolButton tool="clip" label="Show handles" />}
          <Button
            icon="plus"
            label="Add a plane"
            disabled={tools.planes.length === MOST_CLIP_PLANES}
            onClick={add}
          />
        </div>
        {tools.planes.map((plane, index) => (
          <ClipPlane key={index} plane={plane} index={index} />
        ))}
      </Section>
    </>
  );
}

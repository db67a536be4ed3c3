import { nonEmpty, type Interval } from "../../document/view";
import { clamp } from "../../math/vector";
import type { Channel } from "../../protocol/replies";
import { NumberField, RangeInput } from "./fields";

/**
 * Draws a histogram over the values in `domain`, with counts on a logarithmic scale. It stretches to fill its
 * parent.
 */
export function Histogram({
  channel,
  domain: [low, high],
}: {
  channel: Channel | undefined;
  domain: Interval;
}) {
  if (!channel?.range) return null;
  const {
    histogram,
    range: [first, last],
  } = channel;
  const tallest = Math.log1p(Math.max(...histogram));
  const x = (bin: number) =>
    clamp((first + (bin * (last - first)) / histogram.length - low) / (high - low), 0, 1).toFixed(4);
  // Where there are fewer distinct values than bins, the empty bins between them would make the plot a comb.
  const count = (bin: number) =>
    Math.max(histogram[bin] ?? 0, Math.min(histogram[bin - 1] ?? 0, histogram[bin + 1] ?? 0));
  const steps = histogram.map(
    (_, bin) => `V${(1 - (0.92 * Math.log1p(count(bin))) / tallest).toFixed(3)}H${x(bin + 1)}`,
  );
  return (
    <svg class="histogram" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
      <path d={`M${x(0)} 1${steps.join("")}V1z`} />
    </svg>
  );
}

interface IntervalProps {
  readonly label: string;
  readonly value: Interval;
  readonly domain: Interval;
  readonly channel?: Channel;
  readonly onChange: (value: Interval) => void;
}

/** Edits an interval with two thumbs on one track, and a number field at each end. */
export function IntervalField({ label, value: [low, high], domain, channel, onChange }: IntervalProps) {
  const [min, max] = domain;
  const step = (max - min) / 500;
  const percent = (value: number) => `${100 * clamp((value - min) / (max - min), 0, 1)}%`;
  // If one end is typed past the other, the other moves so that the interval keeps its width.
  const typeLow = (value: number) => onChange([value, value < high ? high : value + (high - low)]);
  const typeHigh = (value: number) => onChange([value > low ? low : value - (high - low), value]);
  return (
    <div class="interval" role="group" aria-label={label}>
      <NumberField label={`${label} from`} value={low} onChange={typeLow} />
      <div class={channel ? "track tall" : "track"}>
        <div class="inset">
          <Histogram channel={channel} domain={domain} />
          <div class="chosen" style={{ left: percent(low), right: `calc(100% - ${percent(high)})` }} />
        </div>
        <RangeInput
          label={`${label} low end`}
          value={low}
          {...{ min, max, step }}
          onChange={(value) => onChange([Math.min(value, high - step), high])}
        />
        <RangeInput
          label={`${label} high end`}
          value={high}
          {...{ min, max, step }}
          onChange={(value) => onChange([low, Math.max(value, low + step)])}
        />
      </div>
      <NumberField label={`${label} to`} value={high} onChange={typeHigh} />
    </div>
  );
}

/** Returns the range of a channel's values, widened if it is a single value. */
export function domainOf(channel: Channel | undefined): Interval {
  return nonEmpty(channel?.range ?? [0, 1]);
}

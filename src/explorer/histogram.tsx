// Counts over time. Dragging across it, or Shift with the arrow keys and then Enter, narrows the filter.
import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { timeMs } from '../value/time.js';
import { counted } from '../wording.js';
import { isUnreachable } from './api.js';
import { histogramOf, HISTOGRAM_MARGINS } from './chart.js';
import { isValid, rangeIn, withRange, type Range } from './filter-edits.js';
import { Drawing } from './parts.js';
import type { KindProps } from './props.js';
import { timesIn } from './sample.js';
import { axisOver, extentOf } from './time-axis.js';
import { useAnswer } from './use-answer.js';
import { useSize } from './use-size.js';

const HEIGHT = 104;

function rangeText(range: Range): string {
  const texts = range.map((ms) => new Date(ms).toISOString().replace('T', ' ').replace('Z', ''));
  const zeros = [' 00:00:00.000', ':00.000', '.000'].find((end) =>
    texts.every((text) => text.endsWith(end)),
  );
  return `${texts.map((text) => text.slice(0, text.length - (zeros?.length ?? 0))).join(' to ')} UTC`;
}

function Buckets({
  collection,
  view,
  change,
  time,
  times,
}: KindProps & { time: string; times: string[] }): JSX.Element {
  const { filter } = view;
  const extent = useAnswer(time, (signal) => extentOf(collection, time, signal));
  const range = useMemo(() => rangeIn(filter, time), [filter, time]);
  // The axis spans all the rows, so that it stays put while values are clicked.
  const whole = extent.pending ? undefined : extent.value;
  const span: Range | undefined = whole
    ? [Math.max(whole[0], range[0]), Math.min(whole[1], range[1])]
    : undefined;
  const asks = span && span[0] < span[1] && isValid(filter);
  const { value, error, pending } = useAnswer(asks ? [filter, time] : undefined, async (signal) => {
    const axis = axisOver(span!);
    const summary = { by: `bucket(${time}, ${axis.unit}) as start` };
    const rows = await collection.rows({ filter, summary }, signal);
    const counts = new Map(
      rows.map(({ start, count }) => [timeMs(String(start)), count as number]),
    );
    return { ...axis, counts: axis.edges.slice(0, -1).map((start) => counts.get(start) ?? 0) };
  });

  const area = useRef<HTMLDivElement>(null);
  const { width } = useSize(area);
  const drawing = useMemo(
    () => (value && width > 0 ? histogramOf(value.edges, value.counts, width, HEIGHT) : undefined),
    [value, width],
  );
  /** The buckets under the pointer or the keys: where the selection began, and where it is now. */
  const [picked, setPicked] = useState<readonly [anchor: number, head: number] | undefined>(
    undefined,
  );
  const { edges = [], counts = [] } = value ?? {};
  const [first, last] =
    picked && Math.max(...picked) < counts.length ? picked.toSorted((a, b) => a - b) : [];
  const { left, right } = HISTOGRAM_MARGINS;
  const xOf = (edge: number): number =>
    left + ((edges[edge]! - edges[0]!) / (edges.at(-1)! - edges[0]!)) * (width - left - right);
  const bucketAt = ({ clientX }: PointerEvent): number => {
    const x = clientX - area.current!.getBoundingClientRect().left;
    return Math.max(
      0,
      counts.findLastIndex((_, i) => xOf(i) <= x),
    );
  };
  const narrow = (...ends: number[]): void => {
    if (!value) return;
    const chosen = [edges[Math.min(...ends)]!, edges[Math.max(...ends) + 1]!] as const;
    // A bucket may reach past the range that is set already.
    change({
      filter: withRange(filter, time, [
        Math.max(chosen[0], range[0]),
        Math.min(chosen[1], range[1]),
      ]),
    });
    setPicked(undefined);
  };
  const dragFrom = useRef<number | undefined>(undefined);
  const onPointerDown = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    area.current!.setPointerCapture(event.pointerId);
    dragFrom.current = bucketAt(event);
  };
  const onPointerMove = (event: PointerEvent): void =>
    setPicked([dragFrom.current ?? bucketAt(event), bucketAt(event)]);
  const onPointerUp = (event: PointerEvent): void => {
    if (dragFrom.current !== undefined) narrow(dragFrom.current, bucketAt(event));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === 'Enter' && first !== undefined) narrow(first, last!);
    if (event.key === 'Escape') setPicked((dragFrom.current = undefined));
    if (step === undefined) return;
    const head = Math.max(0, Math.min(counts.length - 1, picked ? picked[1] + step : 0));
    setPicked([event.shiftKey && picked ? picked[0] : head, head]);
  };

  const failure = extent.error ?? error;
  const isBusy = extent.pending || pending;
  const total = counts.slice(first, (last ?? 0) + 1).reduce((sum, count) => sum + count, 0);
  return (
    <section class="histogram" aria-label="Histogram" aria-busy={isBusy}>
      <header>
        <select
          aria-label="Time field"
          value={time}
          onChange={(event) => change({ time: event.currentTarget.value })}
        >
          {[...new Set([...times, time])].map((each) => (
            <option key={each} value={each}>
              {each}
            </option>
          ))}
        </select>
        {value && <span class="note">per {value.unit}</span>}
        <span class="readout" role="status">
          {first !== undefined ? (
            <>
              <b>{counted(total, 'row')}</b> {rangeText([edges[first]!, edges[last! + 1]!])}
            </>
          ) : (
            value && rangeText([edges[0]!, edges.at(-1)!])
          )}
        </span>
        {range.some(Number.isFinite) && (
          <button
            class="link"
            onClick={() => change({ filter: withRange(filter, time, undefined) })}
          >
            All time
          </button>
        )}
      </header>
      <div
        class="plot"
        ref={area}
        tabIndex={0}
        role="application"
        aria-label="Time range. Arrow keys move, Shift extends, Enter narrows the filter."
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onLostPointerCapture={() => (dragFrom.current = undefined)}
        onPointerLeave={() => setPicked(undefined)}
        onBlur={() => dragFrom.current === undefined && setPicked(undefined)}
        onKeyDown={onKeyDown}
      >
        {first !== undefined && (
          <div
            class="brush"
            style={{ left: `${xOf(first)}px`, width: `${xOf(last! + 1) - xOf(first)}px` }}
          />
        )}
        <Drawing of={drawing} />
        {!value && (
          <p class="note">
            {isBusy
              ? 'Counting…'
              : failure && !isUnreachable(failure)
                ? failure.message.split('\n')[0]
                : 'There is nothing to draw.'}
          </p>
        )}
      </div>
    </section>
  );
}

export function Histogram(props: KindProps): JSX.Element | null {
  const times = useMemo(() => timesIn(props.sample), [props.sample]);
  const time = props.view.time ?? times[0];
  return time === undefined ? null : <Buckets {...props} time={time} times={times} />;
}

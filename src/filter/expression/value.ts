import { numberOf } from '../../value/number.js';
import { timeText } from '../../value/time-text.js';
import { FIRST_MS, LAST_MS, parseTime, type Instant } from '../../value/time.js';
import type { Reached } from '../../value/values-at.js';

/** A computed time. It becomes text only as a result, since writing and reading text is slow. */
class Time implements Instant {
  constructor(
    readonly ms: number,
    readonly ns: number,
  ) {}
}

/** What passes from one part of an expression to the next. */
export type Value = Reached | Time;

/** A function of one value. */
export type Mapper = (value: Value) => Value | Value[] | undefined;

/** An instant as a value, unless it lies outside the years 1 to 9999. */
export function timeValue(instant: Instant | undefined): Value | undefined {
  if (!instant || !(instant.ms >= FIRST_MS && instant.ms <= LAST_MS)) return undefined;
  return new Time(instant.ms, instant.ns);
}

export function asInstant(value: Value): Instant | undefined {
  if (value instanceof Time) return value;
  return typeof value === 'string' ? parseTime(value) : undefined;
}

/** A number, an integer text or a decimal text as a double. */
export function asNumber(value: Value): number | undefined {
  const number = numberOf(value);
  return Number.isNaN(number) ? undefined : number;
}

/** The last time written. Buckets give the same one many times in a row. */
const last = { ms: NaN, ns: 0, text: '' };

export function asReached(value: Value): Reached {
  if (!(value instanceof Time)) return value;
  if (value.ms !== last.ms || value.ns !== last.ns) {
    last.ms = value.ms;
    last.ns = value.ns;
    last.text = timeText(value);
  }
  return last.text;
}

import {
  bucketsOf,
  bucketsOfLength,
  INTERVALS,
  isoWeeks,
  type Buckets,
} from '../../value/buckets.js';
import { addDuration, parseDuration } from '../../value/duration.js';
import { DAY_MS, FIRST_MS, type Instant } from '../../value/time.js';
import { DATE_ORDERS, readTime } from '../../value/written.js';
import type { Options } from './options.js';
import { asInstant, asNumber, asReached, timeValue, type Mapper, type Value } from './value.js';

const NANOSECONDS = { s: 1e9, ms: 1e6, us: 1e3, ns: 1 };
export const EPOCH_UNITS = ['s', 'ms', 'us', 'ns'] as const;
const EPOCH: Instant = { ms: 0, ns: 0 };

function fromEpoch(value: Value, unit: (typeof EPOCH_UNITS)[number]): Instant | undefined {
  const number = asNumber(value);
  if (number === undefined) return undefined;
  if (Number.isSafeInteger(number) && number >= 0) {
    if (unit === 's') return { ms: number * 1000, ns: 0 };
    const perMs = 1e6 / NANOSECONDS[unit];
    // `%` of doubles is slow. The quotient of a safe integer never rounds up to a whole number.
    const ms = Math.floor(number / perMs);
    return { ms, ns: (number - ms * perMs) * NANOSECONDS[unit] };
  }
  // The digits give a fraction, or an integer past 2^53, exactly.
  const digits = String(value).includes('e') ? number.toFixed(9) : String(value);
  const nanoseconds = parseDuration(digits + unit);
  return nanoseconds === undefined ? undefined : addDuration(EPOCH, nanoseconds);
}

export function time(options: Options): Mapper {
  const form = options.word([...EPOCH_UNITS, ...DATE_ORDERS]);
  if (form !== 'dmy' && form !== 'mdy' && form !== 'ymd') {
    return (value) => timeValue(fromEpoch(value, form));
  }
  const zone = options.zone();
  return (value) => {
    const written = asReached(value);
    return typeof written === 'object'
      ? undefined
      : timeValue(readTime(String(written), form, zone));
  };
}

const BUCKET_UNITS = [...INTERVALS, 'isoweek'];

export function bucketsNamed(text: string): Buckets | undefined {
  const unit = text.toLowerCase();
  const interval = INTERVALS.find((name) => name === unit);
  if (interval) return bucketsOf({ interval, size: 1 });
  if (unit === 'isoweek') return isoWeeks();
  const ms = Number(parseDuration(text)) / 1e6;
  return Number.isSafeInteger(ms) && ms > 0 ? bucketsOfLength(ms) : undefined;
}

export function bucket(options: Options): Mapper {
  const expected = `one of ${BUCKET_UNITS.join(', ')}, or a duration such as 15m`;
  const buckets = options.next(expected, bucketsNamed, () => BUCKET_UNITS);
  const zone = options.zone();
  const short = (buckets.length ?? Infinity) < DAY_MS;
  return (value) => {
    const ms = asInstant(value)?.ms;
    if (ms === undefined) return undefined;
    const offset = zone.offsetAt(ms);
    const start = buckets.startOf(buckets.indexOf(ms + offset));
    // An hour that the clocks repeat is two buckets, but the day that holds it is one.
    const sameOffset = short && zone.offsetAt(start - offset) === offset;
    const utc = sameOffset ? start - offset : zone.firstReaching(start);
    // No bucket starts before the year 1, whatever a zone's clocks showed then.
    return timeValue({ ms: utc < FIRST_MS || utc > ms ? FIRST_MS : utc, ns: 0 });
  };
}

/** How many whole units have passed in the present cycle of `count` units. */
function inCycle(ms: number, unitMs: number, count: number): number {
  const units = Math.floor(ms / unitMs);
  return units - count * Math.floor(units / count);
}

/** Each takes the local time in milliseconds. */
const PARTS = {
  year: (ms: number) => new Date(ms).getUTCFullYear(),
  month: (ms: number) => new Date(ms).getUTCMonth() + 1,
  day: (ms: number) => new Date(ms).getUTCDate(),
  hour: (ms: number) => inCycle(ms, 3_600_000, 24),
  minute: (ms: number) => inCycle(ms, 60_000, 60),
  // 1970 began on a Thursday.
  weekday: (ms: number) => inCycle(ms + 3 * DAY_MS, DAY_MS, 7) + 1,
};

export function part(options: Options): Mapper {
  const read = PARTS[options.word(Object.keys(PARTS) as (keyof typeof PARTS)[])];
  const zone = options.zone();
  return (value) => {
    const ms = asInstant(value)?.ms;
    return ms === undefined ? undefined : read(ms + zone.offsetAt(ms));
  };
}

// Times as text. A fraction of a second has no trailing zeros.
import { DAY_MS, FIRST_MS, LAST_MS, type Instant } from './time.js';

const MILLION = 1_000_000n;
const BILLION = 1_000_000_000n;

const twoDigits = (number: number): string => (number < 10 ? '0' : '') + number;

function fractionText(nanoseconds: number): string {
  if (nanoseconds === 0) return '';
  let digits = 9;
  for (; nanoseconds % 10 === 0; digits--) nanoseconds /= 10;
  return `.${String(nanoseconds).padStart(digits, '0')}`;
}

/** A `Date` is slow to write, and times that follow one another mostly share their day. */
let last = { day: NaN, text: '' };

/** A time in RFC 3339, in UTC. */
export function timeText({ ms, ns }: Instant): string {
  const day = Math.floor(ms / DAY_MS);
  if (day !== last.day) last = { day, text: new Date(ms).toISOString().split('T')[0]! };
  const inDay = (ms - day * DAY_MS) | 0;
  const seconds = (inDay / 1000) | 0;
  const minutes = (seconds / 60) | 0;
  const clock = `${twoDigits((minutes / 60) | 0)}:${twoDigits(minutes % 60)}:${twoDigits(seconds % 60)}`;
  // `join` gives a flat string, which a column holds in less room than a concatenation.
  return [last.text, 'T', clock, fractionText((inDay % 1000) * 1e6 + ns), 'Z'].join('');
}

/** Some files mark an open end with a time past the year 9999, which becomes the last there is. */
const clamped = (ms: number): number => Math.min(Math.max(ms, FIRST_MS), LAST_MS);

/** The same for nanoseconds since 1970. */
export function timestampText(nanoseconds: bigint): string {
  const ns = ((nanoseconds % MILLION) + MILLION) % MILLION;
  const ms = Number((nanoseconds - ns) / MILLION);
  return timeText({ ms: clamped(ms), ns: ms === clamped(ms) ? Number(ns) : 0 });
}

/** The date some days after 1970. */
export const dateText = (days: number): string =>
  new Date(clamped(days * DAY_MS)).toISOString().slice(0, 10);

/** A time of day or a length of time, such as `08:30:00` or `36:00:00`. */
export function clockText(nanoseconds: bigint): string {
  const seconds = nanoseconds / BILLION;
  const parts = [seconds / 3600n, (seconds / 60n) % 60n, seconds % 60n];
  return (
    parts.map((part) => String(part).padStart(2, '0')).join(':') +
    fractionText(Number(nanoseconds % BILLION))
  );
}

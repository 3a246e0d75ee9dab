// Times as text. A fraction of a second has no trailing zeros.
import { DAY_MS, FIRST_MS, LAST_MS, type Instant } from './time.js';

const MILLION = 1_000_000n;
const BILLION = 1_000_000_000n;

const fractionText = (nanoseconds: number | bigint): string =>
  `.${String(nanoseconds).padStart(9, '0')}`.replace(/\.?0*$/, '');

/** A time in RFC 3339, in UTC. */
export function timeText({ ms, ns }: Instant): string {
  const date = new Date(ms);
  return `${date.toISOString().slice(0, -5)}${fractionText(date.getUTCMilliseconds() * 1e6 + ns)}Z`;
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
    fractionText(nanoseconds % BILLION)
  );
}

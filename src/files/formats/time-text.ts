// RFC 3339 text for the times of binary formats.
import { DAY_MS, FIRST_MS, LAST_MS } from '../../value/time.js';

const BILLION = 1_000_000_000n;

/** Some writers mark an open end with a time past the year 9999, which becomes the last there is. */
const isoOf = (ms: number): string =>
  new Date(Math.min(Math.max(ms, FIRST_MS), LAST_MS)).toISOString();

export const dateText = (days: number): string => isoOf(days * DAY_MS).slice(0, 10);

/** With no trailing zeros. */
const fractionText = (nanoseconds: bigint): string =>
  `.${String(nanoseconds).padStart(9, '0')}`.replace(/\.?0*$/, '');

/** In UTC. */
export function timeText(nanoseconds: bigint): string {
  const fraction = ((nanoseconds % BILLION) + BILLION) % BILLION;
  const seconds = isoOf(Number((nanoseconds - fraction) / BILLION) * 1000).slice(0, 19);
  return `${seconds}${fractionText(fraction)}Z`;
}

/** A time of day or a length of time, such as `08:30:00` or `36:00:00`. */
export function clockText(nanoseconds: bigint): string {
  const seconds = nanoseconds / BILLION;
  const parts = [seconds / 3600n, (seconds / 60n) % 60n, seconds % 60n];
  return (
    parts.map((part) => String(part).padStart(2, '0')).join(':') +
    fractionText(nanoseconds % BILLION)
  );
}

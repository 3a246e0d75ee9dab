import { wrongOption } from '../errors.js';
import { FIRST_MS, LAST_MS } from './time.js';

/** The time by a caller's `now` option, or by the system's clock where there is none. */
export function readClock(now: (() => Date) | Date | undefined): Date {
  const date = typeof now === 'function' ? now() : (now ?? new Date());
  if (date instanceof Date && date.getTime() >= FIRST_MS && date.getTime() <= LAST_MS) return date;
  throw wrongOption('now', 'now must give a Date in the years 1 to 9999.');
}

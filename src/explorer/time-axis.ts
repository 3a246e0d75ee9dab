import { bucketsNamed } from '../filter/expression/time-functions.js';
import { timeMs } from '../value/time.js';
import type { Collection } from './api.js';
import type { Range } from './filter-edits.js';

// prettier-ignore
const UNITS = [
  '10ms', '100ms', 'second', '5s', '15s', 'minute', '5m', '15m', '30m', 'hour', '3h', '6h', '12h',
  'day', 'week', 'month', 'quarter', 'year',
];
const MOST_BUCKETS = 100;

export interface Axis {
  readonly unit: string;
  /** Where each bucket starts, and where the last ends. */
  readonly edges: readonly number[];
}

/** The smallest buckets of which few enough cover a range. */
export function axisOver([from, to]: Range): Axis {
  const spanned = (unit: string): number =>
    bucketsNamed(unit)!.indexOf(to - 1) - bucketsNamed(unit)!.indexOf(from) + 1;
  const unit = UNITS.find((each) => spanned(each) <= MOST_BUCKETS) ?? UNITS.at(-1)!;
  const buckets = bucketsNamed(unit)!;
  const first = buckets.indexOf(from);
  return {
    unit,
    edges: Array.from({ length: spanned(unit) + 1 }, (_, i) => buckets.startOf(first + i)),
  };
}

/** From the earliest time of any row to the latest, or `null` if no row has one. */
export async function extentOf(
  collection: Collection,
  time: string,
  signal: AbortSignal,
): Promise<Range | null> {
  // A range holds only for times, so other text cannot pass for the least or the greatest.
  const filter = `${time} >= date(0001-01-01)`;
  const summary = { measures: `min(${time}) as first, max(${time}) as last` };
  const [{ first, last } = {}] = await collection.rows({ filter, summary }, signal);
  const range = [timeMs(String(first)), timeMs(String(last)) + 1] as const;
  return range.some(Number.isNaN) ? null : range;
}

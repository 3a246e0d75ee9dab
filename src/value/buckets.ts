import { DAY_MS, FIRST_MS, monthStart } from './time.js';

export const INTERVALS = [
  'year',
  'quarter',
  'month',
  'week',
  'day',
  'hour',
  'minute',
  'second',
] as const;
export type Interval = (typeof INTERVALS)[number];

const ORIGIN_YEAR = 2000;
const WEEK_MS = 7 * DAY_MS;
const ORIGIN_MS = monthStart(ORIGIN_YEAR, 0);

/** Each interval is a number of months or of milliseconds. */
const LENGTHS: Record<Interval, { months: number } | { ms: number }> = {
  year: { months: 12 },
  quarter: { months: 3 },
  month: { months: 1 },
  week: { ms: WEEK_MS },
  day: { ms: DAY_MS },
  hour: { ms: 3_600_000 },
  minute: { ms: 60_000 },
  second: { ms: 1000 },
};

/** Numbers time buckets, in time order, from the one that starts at the origin. */
export interface Buckets {
  /** In milliseconds, where all are equally long. */
  readonly length?: number;
  indexOf(ms: number): number;
  startOf(index: number): number;
}

/** Months from the origin to a time, by the usual sums on 400-year eras that start in March. */
function monthsTo(ms: number): number {
  const days = Math.floor(ms / DAY_MS) + 719_468;
  const era = Math.floor(days / 146_097);
  const day = days - era * 146_097;
  const leapDays = Math.floor(day / 1460) - Math.floor(day / 36_524) + Math.floor(day / 146_096);
  const year = Math.floor((day - leapDays) / 365);
  const dayOfYear = day - (365 * year + Math.floor(year / 4) - Math.floor(year / 100));
  return (era * 400 + year - ORIGIN_YEAR) * 12 + Math.floor((5 * dayOfYear + 2) / 153) + 2;
}

class MonthBuckets implements Buckets {
  constructor(readonly months: number) {}

  indexOf(ms: number): number {
    return Math.floor(monthsTo(ms) / this.months);
  }

  startOf(index: number): number {
    const month = Math.max(12, ORIGIN_YEAR * 12 + index * this.months);
    return monthStart(Math.floor(month / 12), month % 12);
  }
}

class EvenBuckets implements Buckets {
  constructor(
    readonly origin: number,
    readonly length: number,
  ) {}

  indexOf(ms: number): number {
    return Math.floor((ms - this.origin) / this.length);
  }

  startOf(index: number): number {
    return Math.max(FIRST_MS, this.origin + index * this.length);
  }
}

/** Buckets count from 2000-01-01, and weeks from the next day, a Sunday. */
export function bucketsOf({ interval, size }: { interval: Interval; size: number }): Buckets {
  const length = LENGTHS[interval];
  if ('months' in length) return new MonthBuckets(length.months * size);
  return new EvenBuckets(ORIGIN_MS + (interval === 'week' ? DAY_MS : 0), length.ms * size);
}

/** Weeks that start on a Monday. */
export const isoWeeks = (): Buckets => new EvenBuckets(ORIGIN_MS + 2 * DAY_MS, WEEK_MS);

/** Buckets of some milliseconds each. Whole weeks start on a Sunday. */
export function bucketsOfLength(ms: number): Buckets {
  if (ms % WEEK_MS === 0) return bucketsOf({ interval: 'week', size: ms / WEEK_MS });
  return new EvenBuckets(ORIGIN_MS, ms);
}

import { collationOf, type Signature } from '../filter/expression/functions.js';
import type { Options } from '../filter/expression/options.js';
import type { Subject } from '../filter/tree.js';
import { sortInSteps } from '../arrays/sort.js';
import { STEP, type Work } from '../pace.js';
import type { Json } from '../value/json.js';
import { numberOf } from '../value/number.js';
import { compareRanked, ranked, type Ranked } from '../value/order.js';
import { compareText } from '../value/text.js';
import type { Accumulator } from './accumulator.js';
import { Collect } from './accumulators/collect.js';
import { Count } from './accumulators/count.js';
import { Distinct } from './accumulators/distinct.js';
import { Extreme } from './accumulators/extreme.js';
import { Sum } from './accumulators/sum.js';
import type { Dictionary, Entry, Input } from './vector.js';

/** What a measure is taken of. */
interface MeasureArguments extends Subject {
  /** The kind's own order for the path's values. */
  readonly declared: readonly string[];
  /** What its `prepare` has read, such as the 90 of a percentile. */
  readonly option?: number | undefined;
}

/** One thing that a query computes for each group. */
export interface Measure extends MeasureArguments {
  readonly name: MeasureName;
}

interface AccumulatorContext {
  readonly measure: MeasureArguments;
  /** For the `distinct` view: the dictionary whose codes `add` is given. */
  readonly dictionary: Dictionary;
  /** These two only size buffers. */
  readonly expectedRows: number;
  readonly expectedGroups: number;
}

/** A summary may call the measures that have a `usage`. The others serve `group` and `group_by_time`. */
export interface MeasureDefinition extends Partial<Signature>, Pick<Input, 'view' | 'mask'> {
  readonly prepare?: (options: Options) => number;
  start(context: AccumulatorContext): Accumulator;
  /** For a measure that gives a list: puts the list in order. */
  sort?(items: Json[], measure: MeasureArguments): Work<Json[]>;
  /** Its result is made of the values themselves, and so sorts as they do. */
  readonly keepsValues?: boolean;
  /** Its accumulator uses a vector's `numbers`. */
  readonly readsNumbers?: boolean;
}

function* sortValues(values: Json[], measure: MeasureArguments): Work<Json[]> {
  const collation = collationOf(measure);
  const items: Ranked[] = [];
  for (const value of values) if (items.push(ranked(value, collation)) % STEP === 0) yield;
  return (yield* sortInSteps(items, compareRanked)).map((item) => item.value);
}

function numeric(entry: Entry): number | undefined {
  const number = numberOf(entry);
  return Number.isNaN(number) ? undefined : number;
}

/** Exact, interpolating between neighbours. */
function percentile(percent: number): Accumulator {
  return new Collect(numeric, (numbers) => {
    if (numbers.length === 0) return null;
    const sorted = Float64Array.from(numbers).sort();
    const rank = (percent * (sorted.length - 1)) / 100;
    const [low, high, share] = [sorted[Math.floor(rank)]!, sorted[Math.ceil(rank)]!, rank % 1];
    // Adding 0 turns -0 into 0.
    if (Number.isFinite(high - low)) return low + (high - low) * share + 0;
    return low * (1 - share) + high * share;
  });
}

const TABLE = {
  count: {
    usage: 'count() or count(x)',
    operands: [0, 1],
    view: 'elements',
    mask: [],
    start: () => new Count(),
  },
  distinct: {
    usage: 'distinct(x)',
    view: 'distinct',
    start: ({ dictionary, expectedRows }) => new Distinct('count', dictionary, expectedRows),
  },
  values: {
    usage: 'values(x)',
    view: 'distinct',
    keepsValues: true,
    start: ({ dictionary, expectedRows }) => new Distinct('list', dictionary, expectedRows),
    sort: sortValues,
  },
  sum: {
    usage: 'sum(x)',
    readsNumbers: true,
    view: 'reached',
    start: () => new Sum((sum, count) => (count ? sum : null)),
  },
  avg: {
    usage: 'avg(x)',
    readsNumbers: true,
    view: 'reached',
    start: () => new Sum((sum, count) => (count ? sum / count : null)),
  },
  min: {
    usage: 'min(x)',
    readsNumbers: true,
    view: 'reached',
    keepsValues: true,
    start: ({ measure, expectedGroups }) => new Extreme(1, collationOf(measure), expectedGroups),
  },
  max: {
    usage: 'max(x)',
    readsNumbers: true,
    view: 'reached',
    keepsValues: true,
    start: ({ measure, expectedGroups }) => new Extreme(-1, collationOf(measure), expectedGroups),
  },
  median: { usage: 'median(x)', view: 'reached', start: () => percentile(50) },
  percentile: {
    usage: 'percentile(x, 90)',
    view: 'reached',
    prepare: (options) => options.number('a number from 0 to 100', (n) => n >= 0 && n <= 100),
    start: ({ measure }) => percentile(measure.option!),
  },
  minNumber: {
    view: 'reached',
    readsNumbers: true,
    start: ({ expectedGroups }) => new Extreme(1, [], expectedGroups, numeric),
  },
  maxNumber: {
    view: 'reached',
    readsNumbers: true,
    start: ({ expectedGroups }) => new Extreme(-1, [], expectedGroups, numeric),
  },
  uuids: {
    view: 'reached',
    start: () =>
      new Collect(
        (uuid) => (typeof uuid === 'string' ? uuid : undefined),
        (uuids) => [...uuids],
      ),
    sort: (uuids) => sortInSteps(uuids as string[], compareText),
  },
} satisfies Record<string, MeasureDefinition>;

export type MeasureName = keyof typeof TABLE;

/** Every measure, for every executor. */
export const MEASURES: Readonly<Record<MeasureName, MeasureDefinition>> = TABLE;

import { sortInSteps, STEP, type Work } from '../pace.js';
import { canonicalJson, type Json, type Scalar } from '../value/json.js';
import { compareKeys, sortKey } from '../value/order.js';
import type { Path } from '../value/path.js';
import { compareText } from '../value/text.js';
import type { Accumulator } from './accumulator.js';
import { Collect } from './accumulators/collect.js';
import { Distinct } from './accumulators/distinct.js';
import { ExtremeNumber } from './accumulators/extreme-number.js';
import { Sum } from './accumulators/sum.js';
import type { Dictionary, ValueView } from './vector.js';

/** What a measure is taken of. */
interface MeasureArguments {
  readonly path: Path;
  /** The kind's own order for the path's values. */
  readonly declared: readonly string[];
}

/** One thing that a query computes for each group. */
export interface Measure extends MeasureArguments {
  readonly name: MeasureName;
}

interface AccumulatorContext {
  readonly measure: MeasureArguments;
  /** For the `distinct` view: the dictionary whose codes `add` is given. */
  readonly dictionary: Dictionary;
  readonly expectedRows: number;
}

export interface MeasureDefinition {
  /** What it reads of each row. */
  readonly view: ValueView;
  start(context: AccumulatorContext): Accumulator;
  /** For a measure that gives a list: puts the list in order. */
  sort?(items: Json[], measure: MeasureArguments): Work<Json[]>;
}

/** Values in sort order, maps last, and equal keys by their JSON text. */
function* sortValues(values: Json[], { declared }: MeasureArguments): Work<Json[]> {
  const items = [];
  for (const value of values) {
    const key = typeof value === 'object' ? undefined : sortKey(value as Scalar, declared);
    if (items.push({ json: canonicalJson(value), value, key }) % STEP === 0) yield;
  }
  const sorted = yield* sortInSteps(items, (a, b) => {
    const order = a.key && b.key ? compareKeys(a.key, b.key) : Number(!a.key) - Number(!b.key);
    return order || compareText(a.json, b.json);
  });
  return sorted.map((item) => item.value);
}

const TABLE = {
  sum: { view: 'reached', start: () => new Sum((sum, count) => (count ? sum : null)) },
  avg: { view: 'reached', start: () => new Sum((sum, count) => (count ? sum / count : null)) },
  minNumber: { view: 'reached', start: () => new ExtremeNumber(1) },
  maxNumber: { view: 'reached', start: () => new ExtremeNumber(-1) },
  distinct: {
    view: 'distinct',
    start: ({ dictionary, expectedRows }) => new Distinct('count', dictionary, expectedRows),
  },
  values: {
    view: 'distinct',
    start: ({ dictionary, expectedRows }) => new Distinct('list', dictionary, expectedRows),
    sort: sortValues,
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
